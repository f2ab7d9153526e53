//! The draws of one sampler, in order, less those that fail a condition or repeat another.

use std::collections::{HashSet, VecDeque};
use std::sync::OnceLock;

use super::dealer::{Dealer, Scramble};
use super::pack::{Dealt, Pack};
use super::sampler::Sampler;
use super::sequences::Sequences;
use crate::error::{Error, ErrorKind, Result};
use crate::puzzle::{Piece, State};
use crate::resources::Reservation;

/// The most cells that are drawn ahead of the caller.
const MOST_CELLS_AHEAD: usize = 1 << 12;
/// Repeats in a row after which it gives up, where the number of states is not known. Each state that has
/// been seen allows 20 more.
const MOST_REPEATS: usize = 1000;
/// New states in a row that may fail a condition: if each takes a search to draw, and if not.
const MOST_MISSES: [usize; 2] = [1000, 20_000];
/// Of a list of at most so many, every state is tried.
const MOST_TRIED: u64 = 200_000;

/// What all the streams of a pack share.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub dealer: &'a Dealer,
    pub pack: &'a Pack,
    pub sequences: &'a Sequences,
}

pub(super) struct Stream {
    /// `None` for walks.
    pub sampler: Option<Sampler>,
    /// The number of the next draw.
    drawn: u64,
    ahead: usize,
    /// Each with whether it meets the conditions.
    ready: VecDeque<Result<(Dealt, bool)>>,
    /// The states that may not be dealt, or not again.
    seen: HashSet<State>,
    seen_memory: Reservation,
    dealt: usize,
}

impl Stream {
    /// Streams with different numbers share no draw.
    pub fn new(dealer: &Dealer, sampler: Option<Sampler>, number: u64) -> Result<Self> {
        let (ready, seen, dealt) = Default::default();
        let seen_memory = dealer.context().budget.reserve(0)?;
        Ok(Self { sampler, drawn: number << 48, ahead: 1, ready, seen, seen_memory, dealt })
    }

    /// The next state, of which `owed` are still wanted. The inner error tells that it has no more.
    pub fn take(&mut self, source: Source<'_>, owed: usize) -> Result<Result<Dealt>> {
        let Source { dealer, pack, .. } = source;
        let (deadline, mut repeats, mut misses) = (dealer.context().deadline(), 0, 0);
        loop {
            let Some((dealt, is_wanted)) = self.ready.pop_front().transpose()? else {
                // Draws that are passed over count towards the time of the state that is dealt.
                if misses > 0 {
                    deadline.check()?;
                }
                self.draw_ahead(source, owed);
                continue;
            };
            let is_new = !self.seen.contains(&dealt.state);
            if is_new && (!is_wanted || pack.deal.unique || pack.rising) {
                let bytes = 4 * size_of::<State>() + dealt.state.pieces.len() * size_of::<Piece>();
                self.seen.insert(dealt.state.clone());
                self.seen_memory.resize((self.seen.len() * bytes) as u64)?;
            }
            if is_new && is_wanted {
                self.dealt += 1;
                return Ok(Ok(dealt));
            }
            (repeats, misses) = if is_new { (0, misses + 1) } else { (repeats + 1, misses) };
            if let Some(shortage) = self.shortage(pack, repeats, misses) {
                return Ok(Err(shortage));
            }
        }
    }

    /// Why it is no use to draw on, if it is not.
    fn shortage(&self, pack: &Pack, repeats: usize, misses: usize) -> Option<Error> {
        let supply = match &self.sampler {
            Some(Sampler::Listed(listing)) => Some(listing.len() as u64),
            Some(Sampler::Layered(layered)) => Some(layered.len()),
            Some(Sampler::Solved(levels)) => Some(levels.len() as u64),
            _ => None,
        };
        let is_proved = supply == Some(self.seen.len() as u64);
        let has_missed = misses > MOST_MISSES[usize::from(!self.searches())]
            && supply.is_none_or(|supply| supply > MOST_TRIED);
        (is_proved || has_missed || repeats > MOST_REPEATS + 20 * self.seen.len()).then_some(())?;
        let condition = match (pack.solutions.map(|wanted| wanted.get()), pack.walk) {
            (Some(1), _) => " with 1 shortest solution".into(),
            (Some(wanted), _) => format!(" with {wanted} shortest solutions"),
            (None, Some(_)) if self.dealt == 0 => " that can be solved".into(),
            (None, _) => String::new(),
        };
        let found = match (self.dealt, is_proved) {
            (0, true) => "there is no such state".into(),
            (0, false) => "no state was found".into(),
            (1, true) => "there is only 1 such state".into(),
            (dealt, true) => format!("there are only {dealt} such states"),
            (dealt, false) => format!("only {dealt} different states were found"),
        };
        let error = Error::new(
            if is_proved { ErrorKind::Usage } else { ErrorKind::Limit },
            found + &condition,
        );
        Some(if self.dealt > 0 { error.with_help("ask for fewer") } else { error })
    }

    fn searches(&self) -> bool {
        self.sampler.as_ref().is_some_and(Sampler::searches)
    }

    /// `None` if the sampler found nothing.
    fn draw(
        &self,
        source: Source<'_>,
        number: u64,
        waiting: usize,
    ) -> Result<Option<(Dealt, bool)>> {
        let Source { dealer, pack, sequences } = source;
        let deadline =
            if number == 0 { dealer.first_deadline() } else { dealer.context().deadline() };
        let (mut dealt, is_solvable) = match &self.sampler {
            Some(sampler) => match dealer.draw(sampler, number, waiting)? {
                Some(Scramble { state, distance }) => {
                    (Dealt { state, distance, moves: None, solution: None }, true)
                }
                None => return Ok(None),
            },
            None => dealer.walk(pack.walk.unwrap_or(0), number, deadline)?,
        };
        let is_wanted = (is_solvable || sequences.is_solvable(dealer, &dealt.state, deadline)?)
            && !self.seen.contains(&dealt.state)
            && sequences.grade((dealer, pack), &mut dealt, waiting, deadline)?;
        Ok(Some((dealt, is_wanted)))
    }

    /// Makes the next few draws on all threads: one at first, so that it is soon shown.
    fn draw_ahead(&mut self, source: Source<'_>, owed: usize) {
        let Source { dealer, pack, .. } = source;
        let threads = &dealer.context().threads;
        let most = (MOST_CELLS_AHEAD / dealer.puzzle().cells()).max(8 * threads.total());
        let count = owed.min(most).min(self.ahead);
        let results: Vec<_> = (0..count).map(|_| OnceLock::new()).collect();
        let shift = threads.occupy();
        let draw = |(ahead, result): (usize, &OnceLock<_>)| {
            let draw = self.draw(source, self.drawn + ahead as u64, owed - ahead - 1);
            matches!(result.get_or_init(|| draw), Ok(Some(_))).then_some(()).ok_or(())
        };
        // A failure is among the results, after all the draws before it.
        let _ = match self.searches() || pack.solutions.is_some() || pack.with_solution {
            true => threads.for_each(results.iter().enumerate(), draw),
            false => results.iter().enumerate().try_for_each(draw),
        };
        drop(shift);
        self.ahead = 5 * count;
        for result in results.into_iter().map_while(OnceLock::into_inner) {
            let Some(result) = result.transpose() else {
                match dealer.last_resort() {
                    Ok(sampler) => self.sampler = Some(sampler),
                    Err(error) => self.ready.push_back(Err(error)),
                }
                return;
            };
            self.drawn += 1;
            self.ready.push_back(result);
        }
    }
}
