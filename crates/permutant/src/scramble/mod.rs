//! Random states: solvable ones, ones at an exact distance, or unsolvable ones.
//!
//! Each draw has a stream of random numbers to itself, and takes nothing from the solver but a
//! distance. So a seed gives the same states whatever the threads and the tables, and asking for
//! more only adds to the end.

mod arrangements;
mod dealer;
mod levels;
mod listing;
mod open;
mod sampler;
#[cfg(test)]
mod tests;
mod walk;

use std::collections::{HashSet, VecDeque};
use std::fmt;
use std::ops::RangeInclusive;
use std::sync::OnceLock;

use crate::bfs::Origin;
use crate::error::{Error, ErrorKind, Result};
use crate::options::{Options, Wanted};
use crate::puzzle::{Piece, Puzzle, State};
use crate::resources::Reservation;
use dealer::Dealer;
use sampler::Sampler;

pub use dealer::{Deal, Scramble};

/// The most cells that are drawn ahead of the caller.
const MOST_CELLS_AHEAD: usize = 1 << 12;
/// Repeats in a row after which `unique` gives up, where the number of states is not known. Each
/// state already dealt allows 20 more.
const MOST_REPEATS: usize = 1000;

/// Yields the states of a [`Deal`]. It ends after an error.
///
/// ```
/// use std::collections::HashSet;
///
/// use permutant::{Cache, Deal, Options, Origin, Puzzle};
///
/// let puzzle = Puzzle::builtin("pancake:4")?;
/// let (mut deal, mut options) = (Deal::default(), Options::default());
/// (deal.count, deal.unique, options.cache) = (10, true, Cache::Off);
/// let mut states = HashSet::new();
/// for scramble in puzzle.scramble(Origin::To(puzzle.goal()), &deal, &options)? {
///     states.insert(scramble?.state);
/// }
/// assert_eq!(states.len(), 10);
/// # Ok::<(), permutant::Error>(())
/// ```
pub struct Scrambles {
    dealer: Dealer,
    sampler: Sampler,
    /// The states still to be yielded, and the draws made so far.
    owed: usize,
    drawn: u64,
    ready: VecDeque<Result<Scramble>>,
    seen: HashSet<State>,
    seen_memory: Reservation,
    repeats: usize,
}

impl Puzzle {
    /// Deals random states that can reach a goal, or that a state can reach. Each is as likely as
    /// any other; where that is out of reach, a warning in `options.control` says what was done
    /// instead. `options.time` is for each state, and `options.max_depth` is not used.
    ///
    /// ```
    /// use permutant::{Cache, Deal, Options, Origin, Puzzle};
    ///
    /// let puzzle = Puzzle::builtin("slide:2x3")?;
    /// let (mut deal, mut options) = (Deal::default(), Options::default());
    /// (deal.count, deal.distance, options.cache) = (5, Some(12..=12), Cache::Off);
    /// for scramble in puzzle.scramble(Origin::To(puzzle.goal()), &deal, &options)? {
    ///     assert_eq!(scramble?.distance, Some(12));
    /// }
    /// # Ok::<(), permutant::Error>(())
    /// ```
    ///
    /// # Errors
    /// Here or from the iterator: of the kind [`ErrorKind::Usage`] if it is proved that there are
    /// no such states, or too few, and [`ErrorKind::Limit`] if none was found within the limits.
    pub fn scramble(
        &self,
        origin: Origin<'_>,
        deal: &Deal,
        options: &Options,
    ) -> Result<Scrambles> {
        if deal.unsolvable && deal.distance.is_some() {
            return Err(Error::new(ErrorKind::Usage, "an unsolvable state has no distance"));
        }
        if deal.hardest && (deal.unsolvable || deal.distance.is_some()) {
            return Err(Error::new(
                ErrorKind::Usage,
                "the hardest states are solvable, and have a distance of their own",
            ));
        }
        if deal.distance.as_ref().is_some_and(RangeInclusive::is_empty) {
            let error = Error::new(ErrorKind::Usage, "the range of distances is empty");
            return Err(error.with_help("put the smaller first"));
        }
        let max_depth = deal.distance.as_ref().map(|range| *range.end());
        let options = Options { wanted: Wanted::Any, max_depth, ..options.clone() };
        let dealer = Dealer::new(self, origin, deal, options)?;
        let sampler = dealer.sampler()?;
        Ok(Scrambles {
            seen_memory: dealer.context().budget.reserve(0)?,
            dealer,
            sampler,
            owed: deal.count,
            drawn: 0,
            ready: VecDeque::new(),
            seen: HashSet::new(),
            repeats: 0,
        })
    }
}

impl Scrambles {
    /// Makes the next few draws on all threads: one at first, so that it is soon shown.
    fn draw_ahead(&mut self) {
        let Self { dealer, sampler, .. } = &*self;
        let threads = &dealer.context().threads;
        let most = (MOST_CELLS_AHEAD / dealer.puzzle().cells()).max(8 * threads.total());
        let count = self.owed.min(most).min(1 + 4 * self.drawn as usize);
        let results: Vec<_> = (0..count).map(|_| OnceLock::new()).collect();
        let shift = threads.occupy();
        let draw = |(ahead, result): (usize, &OnceLock<_>)| {
            let draw = dealer.draw(sampler, self.drawn + ahead as u64, self.owed - ahead - 1);
            matches!(result.get_or_init(|| draw), Ok(Some(_))).then_some(()).ok_or(())
        };
        // A failure is among the results, after all the draws before it.
        let _ = match sampler.searches() {
            true => threads.for_each(results.iter().enumerate(), draw),
            false => results.iter().enumerate().try_for_each(draw),
        };
        drop(shift);
        for result in results.into_iter().map_while(OnceLock::into_inner) {
            let Some(result) = result.transpose() else {
                match self.dealer.last_resort() {
                    Ok(sampler) => self.sampler = sampler,
                    Err(error) => self.ready.push_back(Err(error)),
                }
                return;
            };
            self.drawn += 1;
            self.ready.push_back(result);
        }
    }

    fn is_new(&mut self, state: &State) -> Result<bool> {
        if !self.dealer.deal.unique {
            return Ok(true);
        }
        if self.seen.insert(state.clone()) {
            let bytes = 4 * size_of::<State>() + state.pieces.len() * size_of::<Piece>();
            self.seen_memory.resize((self.seen.len() * bytes) as u64)?;
            self.repeats = 0;
            return Ok(true);
        }
        self.repeats += 1;
        if self.repeats > MOST_REPEATS + 20 * self.seen.len() {
            let cause = format!("only {} different states were found", self.seen.len());
            return Err(Error::new(ErrorKind::Limit, cause).with_help("ask for fewer"));
        }
        Ok(false)
    }

    fn take(&mut self) -> Result<Scramble> {
        loop {
            let Some(scramble) = self.ready.pop_front().transpose()? else {
                self.draw_ahead();
                continue;
            };
            if self.is_new(&scramble.state)? {
                return Ok(scramble);
            }
        }
    }
}

impl Iterator for Scrambles {
    type Item = Result<Scramble>;

    fn next(&mut self) -> Option<Self::Item> {
        let result = (self.owed > 0).then(|| self.take())?;
        self.owed = if result.is_ok() { self.owed - 1 } else { 0 };
        Some(result)
    }
}

impl fmt::Debug for Scrambles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scrambles").field("owed", &self.owed).finish_non_exhaustive()
    }
}
