//! Random states: solvable ones, ones at an exact distance, or unsolvable ones.
//!
//! Each draw has a stream of random numbers to itself, and takes nothing from the solver but a
//! distance and a number of solutions. So a seed gives the same states whatever the threads and the
//! tables, and unless they are to rise, asking for more only adds to the end.

mod arrangements;
mod cosets;
mod dealer;
mod levels;
mod listing;
mod open;
mod pack;
mod reduced_walk;
mod rising;
mod sampler;
mod sequences;
mod stream;
#[cfg(test)]
mod tests;
mod walk;

use std::fmt;

use crate::bfs::Origin;
use crate::error::{Error, ErrorKind, Result};
use crate::options::Options;
use crate::puzzle::Puzzle;
use dealer::Dealer;
use sequences::Sequences;
use stream::{Source, Stream};

pub use dealer::{Deal, Scramble};
pub use pack::{Dealt, Pack};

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
#[derive(Debug)]
pub struct Scrambles {
    dealing: Dealing,
}

/// Yields the states of a [`Pack`]. It ends after an error.
pub struct Dealing {
    dealer: Dealer,
    pack: Pack,
    sequences: Sequences,
    supply: Supply,
    /// The states still to be yielded.
    owed: usize,
}

enum Supply {
    Drawn(Box<Stream>),
    /// Their order is known only once all have been drawn.
    Sorted(std::vec::IntoIter<Result<Dealt>>),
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
        let pack = Pack { deal: deal.clone(), ..Pack::default() };
        self.deal(origin, &pack, &Options { effort: None, ..options.clone() })
            .map(|dealing| Scrambles { dealing })
    }

    /// As [`Puzzle::scramble`], with the conditions and the moves of a [`Pack`]. Every sequence is replayed.
    /// `options.effort` is for each short one, and the same seed and effort give the same sequences, unless
    /// time or memory cuts a search short.
    ///
    /// ```
    /// use std::num::NonZeroUsize;
    ///
    /// use permutant::{Cache, Options, Origin, Pack, Puzzle};
    ///
    /// let puzzle = Puzzle::builtin("slide:2x3")?;
    /// let (mut pack, mut options) = (Pack::default(), Options::default());
    /// (pack.deal.count, pack.deal.distance, options.cache) = (3, Some(5..=15), Cache::Off);
    /// (pack.solutions, pack.rising, pack.with_moves) = (NonZeroUsize::new(1), true, true);
    /// for (dealt, distance) in puzzle.deal(Origin::To(puzzle.goal()), &pack, &options)?.zip([5, 10, 15]) {
    ///     let dealt = dealt?;
    ///     assert_eq!(dealt.distance, Some(distance));
    ///     assert_eq!(puzzle.apply(puzzle.solved(), &dealt.moves.unwrap())?, dealt.state);
    /// }
    /// # Ok::<(), permutant::Error>(())
    /// ```
    ///
    /// # Errors
    /// Also if moves are wanted for a state that the solved state does not reach.
    pub fn deal(&self, origin: Origin<'_>, pack: &Pack, options: &Options) -> Result<Dealing> {
        pack.check(options.effort.is_some())?;
        let Options { time, memory, threads, cache, control, effort, .. } = options.clone();
        let max_depth = pack.deal.distance.as_ref().map(|range| *range.end());
        let options =
            Options { max_depth, time, memory, threads, cache, control, ..Options::default() };
        let mut dealer = Dealer::new(self, origin, &pack.deal, options)?;
        check_start(&dealer, pack)?;
        let sequences = Sequences::new(&dealer, pack, effort);
        let supply = if let Some(distances) = pack.deal.distance.clone().filter(|_| pack.rising) {
            Supply::Sorted(rising::rising(&mut dealer, (pack, &sequences), distances)?.into_iter())
        } else {
            let sampler = pack.walk.is_none().then(|| dealer.sampler()).transpose()?;
            Supply::Drawn(Stream::new(&dealer, sampler, 0)?.into())
        };
        Ok(Dealing { dealer, pack: pack.clone(), sequences, supply, owed: pack.deal.count })
    }
}

/// Checks that moves from the solved state can lead to the states that are wanted.
fn check_start(dealer: &Dealer, pack: &Pack) -> Result<()> {
    let (puzzle, is_solved) = (dealer.puzzle(), dealer.goal.accepts(dealer.source()));
    let is_level = !dealer.outwards && puzzle.is_family();
    if pack.with_moves && pack.walk.is_none() && is_level {
        let cause = "levels are arranged at random, so no moves make them of another";
        return Err(
            Error::new(ErrorKind::Usage, cause).with_help("ask for a walk, or for their solutions")
        );
    } else if pack.walk.is_some() && !is_solved && dealer.goal != *puzzle.goal() {
        let cause = "a walk begins at the solved state, which does not meet this goal";
        return Err(
            Error::new(ErrorKind::Usage, cause).with_help("give the goal as the start instead")
        );
    } else if pack.walk.is_some() {
        let warning = "each state is the end of a random walk, so they are not uniform: some are more likely than others";
        dealer.context().options.control.warn(warning.into());
    }
    Ok(())
}

impl Iterator for Dealing {
    type Item = Result<Dealt>;

    fn next(&mut self) -> Option<Self::Item> {
        let Self { dealer, pack, sequences, supply, owed } = self;
        let dealt = match supply {
            _ if *owed == 0 => return None,
            Supply::Drawn(stream) => {
                stream.take(Source { dealer, pack, sequences }, *owed).flatten()
            }
            Supply::Sorted(states) => states.next()?,
        };
        let dealt = dealt
            .and_then(|mut dealt| sequences.complete((dealer, pack), &mut dealt).map(|()| dealt));
        *owed = if dealt.is_ok() { *owed - 1 } else { 0 };
        Some(dealt)
    }
}

impl Iterator for Scrambles {
    type Item = Result<Scramble>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.dealing.next()?.map(|Dealt { state, distance, .. }| Scramble { state, distance }))
    }
}

impl fmt::Debug for Dealing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Dealing").field("owed", &self.owed).finish_non_exhaustive()
    }
}
