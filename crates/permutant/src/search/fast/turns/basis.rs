//! What all the methods know of the moves.

use super::alphabet::{Alphabet, Letter};
use super::insertion::Savings;
use crate::analysis::{Places, Residue, Structure};
use crate::puzzle::Puzzle;
use crate::resources::{Effort, Stop};

#[derive(Debug)]
pub(super) struct Basis {
    pub puzzle: Puzzle,
    pub places: Places,
    pub alphabet: Alphabet,
    /// The first place of each slot.
    pub slots: Vec<u16>,
    /// For each orbit, the letters that change it; and the same as a mark for each letter.
    pub movers: Vec<Vec<Letter>>,
    pub is_mover: Vec<Vec<bool>>,
    pub savings: Savings,
    /// The cost of the cheapest move.
    pub unit: u64,
}

impl Basis {
    /// `None` if the puzzle is too large.
    pub fn of(
        puzzle: &Puzzle,
        structure: &Structure,
        effort: &mut Effort<'_>,
    ) -> Result<Option<Self>, Stop> {
        let group = structure.group(&effort.with_steps(Structure::MOST_STEPS))?;
        let Some(places) = Places::of(group) else { return Ok(None) };
        let Some(alphabet) = Alphabet::of(puzzle, &places, effort)? else { return Ok(None) };
        let (mut slots, mut movers, mut is_mover) = (Vec::new(), Vec::new(), Vec::new());
        for span in &places.spans {
            effort.spend(span.size() * alphabet.glyphs.len())?;
            slots.extend(span.places().step_by(span.turns).map(|place| place as u16));
            let moves =
                |letter| span.places().any(|p| usize::from(alphabet.glyph(letter).sources[p]) != p);
            movers.push(alphabet.letters().filter(|&letter| moves(letter)).collect());
            is_mover.push(alphabet.letters().map(moves).collect());
        }
        let (savings, unit) = (Savings::of(&alphabet), alphabet.unit());
        Ok(Some(Self {
            puzzle: puzzle.clone(),
            places,
            alphabet,
            slots,
            movers,
            is_mover,
            savings,
            unit,
        }))
    }

    pub fn residue(&self, orbit: usize, element: &[u16]) -> Residue {
        let span = &self.places.spans[orbit];
        let sources = element[span.places()].iter().step_by(span.turns);
        span.residue(sources.map(|&source| usize::from(source) - span.first))
    }
}
