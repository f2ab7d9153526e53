//! What all the methods know of the moves.

use super::alphabet::{Letter, MoveAlphabet};
use crate::analysis::{Places, Residue, Structure};
use crate::puzzle::Puzzle;
use crate::resources::{Quota, Stop};
use crate::search::suboptimal::best::Best;

#[derive(Debug)]
pub(super) struct Basis {
    pub puzzle: Puzzle,
    pub places: Places,
    pub alphabet: MoveAlphabet,
    /// The first place of each slot.
    pub slots: Vec<u16>,
    /// For each orbit, the letters that change it; and the same as a mark for each letter.
    pub movers: Vec<Vec<Letter>>,
    pub is_mover: Vec<Vec<bool>>,
    /// For each letter, the slots that it changes.
    pub moved: Vec<Vec<u16>>,
    pub savings: Savings,
    /// The cost of the cheapest move.
    pub unit: u64,
}

impl Basis {
    /// `None` if the puzzle is too large.
    pub fn of(
        puzzle: &Puzzle,
        structure: &Structure,
        quota: &mut Quota<'_>,
    ) -> Result<Option<Self>, Stop> {
        let group = structure.group(&quota.with_steps(Structure::MOST_STEPS))?;
        let Some(places) = Places::of(group) else { return Ok(None) };
        let Some(alphabet) = MoveAlphabet::of(puzzle, &places, quota)? else { return Ok(None) };
        let (mut slots, mut movers, mut is_mover) = (Vec::new(), Vec::new(), Vec::new());
        for span in &places.spans {
            quota.spend(span.size() * alphabet.infos.len())?;
            slots.extend(span.places().step_by(span.turns).map(|place| place as u16));
            let moves =
                |letter| span.places().any(|p| usize::from(alphabet.info(letter).sources[p]) != p);
            movers.push(alphabet.letters().filter(|&letter| moves(letter)).collect());
            is_mover.push(alphabet.letters().map(moves).collect());
        }
        let own = |letter| {
            let sources = &alphabet.info(letter).sources;
            slots.iter().copied().filter(|&slot| sources[usize::from(slot)] != slot).collect()
        };
        let moved = alphabet.letters().map(own).collect();
        let (savings, unit) = (Savings::of(&alphabet), alphabet.unit());
        Ok(Some(Self {
            puzzle: puzzle.clone(),
            places,
            alphabet,
            slots,
            movers,
            is_mover,
            moved,
            savings,
            unit,
        }))
    }

    /// With so many, as on a big cube, commutators and annealing have no rival that is worth its time.
    pub fn has_many_orbits(&self) -> bool {
        self.places.spans.len() > 12
    }

    /// Offers the word once it is tidied, and gives its cost.
    pub fn offer(&self, best: &Best<'_>, word: &[Letter]) -> u64 {
        // The moves of two slices may cancel.
        let moves = self.alphabet.moves(&self.alphabet.tidied(word.iter().copied()));
        let word = self.alphabet.tidied(moves.into_iter().filter_map(|m| self.alphabet.letter(m)));
        let cost = self.alphabet.cost(&word);
        if cost < best.cost() {
            best.offer(self.alphabet.moves(&word));
        }
        cost
    }

    pub fn residue(&self, orbit: usize, element: &[u16]) -> Residue {
        let span = &self.places.spans[orbit];
        let sources = element[span.places()].iter().step_by(span.turns);
        span.residue(sources.map(|&source| usize::from(source) - span.first))
    }
}

/// What letters save where they meet, in units, by their low bytes.
#[derive(Debug)]
pub(super) struct Savings {
    /// By the inverse of a letter of the word, and a letter of the cycle.
    pub merged: Vec<[u8; 256]>,
    pub cancelled: [f32; 256],
    /// Whether letters that differ ever save anything.
    pub merges: bool,
}

impl Savings {
    pub fn of(alphabet: &MoveAlphabet) -> Self {
        let mut this = Self { merged: vec![[0; 256]; 256], cancelled: [0.0; 256], merges: false };
        let in_units = |cost: u64| cost as f32 / alphabet.unit() as f32;
        let letters = || alphabet.letters().take(254);
        this.cancelled.fill(2.0);
        for undoing in letters() {
            let letter = alphabet.info(undoing).inverse;
            this.cancelled[usize::from(undoing)] = in_units(alphabet.cost(&[letter, undoing]));
            for next in
                letters().filter(|&next| alphabet.info(next).root == alphabet.info(letter).root)
            {
                let saved = alphabet.cost(&[letter, next])
                    - alphabet.cost(&alphabet.tidied([letter, next]));
                this.merged[usize::from(undoing)][usize::from(next)] = in_units(saved) as u8;
                this.merges |= saved > 0 && next != undoing;
            }
        }
        this
    }
}
