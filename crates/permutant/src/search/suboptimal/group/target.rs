//! One pattern of a goal, as the pieces of one start are to meet it.

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use super::aim::Aim;
use super::alphabet::Word;
use super::element::identity;
use super::{Basis, CycleLibrary};
use crate::puzzle::{State, Want};
use crate::resources::{Quota, Reservation, Stop};

/// The choices of cells for the wildcards that are tried where the pattern is out of reach.
const MOST_EXCUSES: usize = 100;

#[derive(Debug)]
pub(super) struct Target {
    pub aims: Vec<Aim>,
    /// The wildcards that are left.
    pub spare: usize,
    _memory: Reservation,
}

impl Target {
    /// The target, and a word after which it takes only cycles of three. Wildcards are spent on
    /// opening cells only if the pattern cannot be reached otherwise.
    pub fn reachable(
        (basis, library): (&Basis, &CycleLibrary),
        start: &State,
        (pattern, wildcards): (&[Want], usize),
        quota: &mut Quota<'_>,
    ) -> Result<Option<(Self, Word)>, Stop> {
        let (places, rng) = (&basis.places, &mut ChaCha8Rng::seed_from_u64(0));
        let is_wrong = |&cell: &usize| !pattern[cell].accepts(start.pieces[cell]);
        let stuck: Vec<usize> = places.fixed.iter().copied().filter(is_wrong).collect();
        let Some(wildcards) = wildcards.checked_sub(stuck.len()) else { return Ok(None) };
        for attempt in 0..if wildcards > 0 { MOST_EXCUSES } else { 1 } {
            let (mut opened, mut spare) = (pattern.to_vec(), wildcards);
            let mut wanted: Vec<usize> = Vec::new();
            for _ in 0..rng.random_range(attempt.min(1)..=attempt.min(4)) {
                let span = places.spans.choose(rng).expect("some move does something");
                for _ in 0..rng.random_range(1..=2) {
                    let mut cells =
                        Vec::from_iter(places.cells(span, rng.random_range(0..span.slots)));
                    cells.shuffle(rng);
                    cells.truncate(rng.random_range(1..=4 * cells.len().max(1)));
                    wanted.extend(cells);
                }
            }
            loop {
                for cell in wanted.drain(..) {
                    if spare > 0 && std::mem::replace(&mut opened[cell], Want::Any) != Want::Any {
                        spare -= 1;
                    }
                }
                match Self::new(basis, start, &opened, spare, quota)? {
                    Ok(target) => {
                        let contents = identity(places.count());
                        match library.quotient.solve(basis, &target, &contents, quota)? {
                            Some(word) => return Ok(Some((target, word))),
                            None => break,
                        }
                    }
                    Err(mut cells) => {
                        cells.retain(|&cell| opened[cell] != Want::Any && spare > 0);
                        let Some(&cell) = cells.choose(rng) else { break };
                        wanted.push(cell);
                    }
                }
            }
        }
        Ok(None)
    }

    /// The inner error has the cells of a slot for which no piece is left.
    fn new(
        basis: &Basis,
        start: &State,
        pattern: &[Want],
        spare: usize,
        quota: &mut Quota<'_>,
    ) -> Result<Result<Self, Vec<usize>>, Stop> {
        let places = &basis.places;
        let bytes: usize = places.spans.iter().map(|span| span.slots * span.size()).sum();
        let (_memory, mut aims) = (quota.budget.reserve(bytes as u64)?, Vec::new());
        for span in &places.spans {
            quota.spend(4 * span.size() * span.size())?;
            match Aim::new(*span, places.misfits(span, start, pattern)) {
                Ok(aim) => aims.push(aim),
                Err(slot) => return Ok(Err(places.cells(span, slot).collect())),
            }
        }
        Ok(Ok(Self { aims, spare, _memory }))
    }

    /// How many cells are wrong, if each place has what `contents` names.
    pub fn wrong_cells(&self, contents: &[u16]) -> usize {
        let wrong = |aim: &Aim| {
            let origins = contents[aim.span.places()].iter().step_by(aim.span.turns).enumerate();
            let misfit = |(slot, &origin)| aim.misfit(slot, usize::from(origin) - aim.span.first);
            origins.map(|slot| usize::from(misfit(slot))).sum::<usize>()
        };
        self.aims.iter().map(wrong).sum()
    }
}
