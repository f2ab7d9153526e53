//! Completes a partial solution, a word that leaves only cycles of three to be made, by inserting them
//! where they cancel most. A beam of words is kept, each of which gets one cycle more in each round.

mod scan;
pub(super) mod sorting;

use std::collections::HashSet;
use std::rc::Rc;
use std::time::Duration;

use rand::Rng;

use super::alphabet::Word;
use super::basis::Basis;
use super::cycles::CycleTable;
use super::library::CycleLibrary;
use super::target::Target;
use crate::perm::ColdSort;
use crate::resources::{Deadline, Quota, Stop};
use scan::{Candidate, Scan, Shortlist};
use sorting::{Prices, Sorting};

/// With more orbits unsolved, only so many are worked on at once.
const MOST_ORBITS: usize = 6;
/// The letters on either side of a cycle that may cancel, beyond its own length.
const MARGIN: usize = 24;

/// A word, and what it leaves of each orbit that has cycles.
#[derive(Clone)]
pub(super) struct Partial<'a> {
    pub word: Word,
    cost: u64,
    sortings: Vec<Rc<Sorting<'a>>>,
    /// The cost in units, and the forecast for the rest.
    pub score: f32,
}

impl Partial<'_> {
    /// The best first.
    pub fn sort(drafts: &mut [Self]) {
        drafts.cold_sort_by(|a, b| a.score.total_cmp(&b.score));
    }
}

pub(super) struct Inserter<'a> {
    basis: &'a Basis,
    target: &'a Target,
    orbits: Vec<(usize, &'a CycleTable, Prices)>,
}

impl<'a> Inserter<'a> {
    pub fn new(basis: &'a Basis, library: &'a CycleLibrary, target: &'a Target) -> Self {
        let priced = |(orbit, cycles): (usize, &'a Option<CycleTable>)| {
            let base = (cycles.as_ref()?.least_cost() / basis.unit) as f32;
            Some((orbit, cycles.as_ref()?, Prices::new(&target.orbits[orbit], base)))
        };
        Self {
            basis,
            target,
            orbits: library.cycles.iter().enumerate().filter_map(priced).collect(),
        }
    }

    /// `None` unless `word`, which makes `contents`, is a partial solution.
    pub fn draft(&self, contents: &[u16], word: impl FnOnce() -> Word) -> Option<Partial<'_>> {
        let matching = |(orbit, ..): &(usize, _, _)| {
            self.target.orbits[*orbit].matchings[self.basis.residue(*orbit, contents).number()]
                .as_ref()
        };
        let matchings: Vec<_> = self.orbits.iter().map(matching).collect::<Option<_>>()?;
        let mut sortings = Vec::new();
        for ((orbit, _, prices), matching) in self.orbits.iter().zip(matchings) {
            let goal = &self.target.orbits[*orbit];
            let own =
                contents[goal.span.places()].iter().map(|origin| origin - goal.span.first as u16);
            sortings.push(Rc::new(Sorting::new(goal, prices, own.collect(), matching.clone())));
        }
        let wrong_cells: usize = sortings.iter().map(|sorting| sorting.wrong_cells).sum();
        (wrong_cells == self.target.wrong_cells(contents)).then(|| {
            let word = word();
            self.scored(self.basis.alphabet.cost(&word), word, sortings)
        })
    }

    fn scored<'s>(&self, cost: u64, word: Word, sortings: Vec<Rc<Sorting<'s>>>) -> Partial<'s> {
        let forecast: f32 = sortings.iter().map(|sorting| sorting.forecast).sum();
        Partial { score: cost as f32 / self.basis.unit as f32 + forecast, word, cost, sortings }
    }

    fn is_solved(&self, draft: &Partial<'_>) -> bool {
        draft.sortings.iter().map(|sorting| sorting.wrong_cells).sum::<usize>() <= self.target.spare
    }

    /// The cheapest solution met by a beam as wide as `schedule` allows.
    pub fn complete<'s>(
        &'s self,
        mut beam: Vec<Partial<'s>>,
        schedule: &mut RoundSchedule,
        rng: &mut impl Rng,
        quota: &mut Quota<'_>,
    ) -> Result<Option<Word>, Stop> {
        let (mut best, mut memory) = (None::<Partial<'_>>, quota.budget.reserve(0)?);
        // Many candidates turn out to be the same, or no better.
        let mut surplus = 3.0;
        loop {
            for solved in beam.extract_if(.., |draft| self.is_solved(draft)) {
                best = best.filter(|best| best.cost <= solved.cost).or(Some(solved));
            }
            beam.retain(|draft| best.as_ref().is_none_or(|best| draft.cost < best.cost));
            let Some(first) = beam.first() else { return Ok(best.map(|best| best.word)) };
            let rounds = first.sortings.iter().map(|sorting| sorting.need.div_ceil(4)).sum();
            let (mut width, reach) =
                schedule.next_round(rounds, first.word.len(), quota.deadline.elapsed());
            let each = 8 * (2 * first.word.len() + 8 * self.orbits.len() + 4000);
            while let Err(halt) = memory.resize((width * each) as u64) {
                width = width.checked_div(2).filter(|&half| half > 0).ok_or(halt)?;
            }
            beam.truncate(width);
            let first = &beam[0];
            schedule.count(beam.len());
            let mut shortlist = Shortlist::new((surplus * width as f32) as usize + 2, rng);
            for (parent, draft) in beam.iter().enumerate() {
                for (number, sorting) in Self::open_orbits(draft) {
                    let ((orbit, cycles, _), word) = (&self.orbits[number], &draft.word[..]);
                    // Scores are kept small, so that they keep their fractions.
                    let score = draft.score - first.score;
                    let (position, there, at_end) = (0, [0; 3], [0; 3]);
                    let blank = Candidate {
                        score,
                        parent,
                        orbit: *orbit,
                        position,
                        there,
                        at_end,
                        letters: None,
                    };
                    let scan = Scan { basis: self.basis, cycles, sorting, word, blank };
                    quota.spend(scan.run(reach, &mut shortlist, rng))?;
                }
            }
            let (mut children, mut seen) = (Vec::new(), HashSet::new());
            let candidates = shortlist.into_sorted();
            let tried = candidates.len();
            for candidate in candidates {
                quota.spend(4000 + first.word.len())?;
                let child = self.child(&beam[candidate.parent], &candidate, rng);
                children.extend(child.filter(|child| {
                    let hashes = child.sortings.iter().map(|sorting| sorting.hash);
                    seen.insert(hashes.fold(child.cost, |sum, hash| sum.rotate_left(7) ^ hash))
                }));
            }
            let kept = children.len().max(1) as f32 / tried.max(1) as f32;
            surplus = (1.5 / kept).min(6.0);
            if children.is_empty() {
                let (number, sorting) = Self::open_orbits(first).next().expect("it is unsolved");
                let (orbit, there, position) =
                    (self.orbits[number].0, sorting.sure_cycle(), first.word.len());
                let sure = Candidate {
                    score: 0.0,
                    parent: 0,
                    orbit,
                    position,
                    there,
                    at_end: there,
                    letters: None,
                };
                children.extend(self.child(first, &sure, rng));
            }
            Partial::sort(&mut children);
            beam = children;
        }
    }

    fn open_orbits<'d, 's>(
        draft: &'d Partial<'s>,
    ) -> impl Iterator<Item = (usize, &'d Sorting<'s>)> {
        let sortings = draft.sortings.iter().map(|sorting| &**sorting).enumerate();
        sortings.filter(|(_, sorting)| sorting.wrong_cells > 0).take(MOST_ORBITS)
    }

    /// `None` if the cycle turns out not to lower the need.
    fn child<'s>(
        &self,
        parent: &Partial<'s>,
        cycle: &Candidate<'_>,
        rng: &mut impl Rng,
    ) -> Option<Partial<'s>> {
        let alphabet = &self.basis.alphabet;
        let number = self.orbits.partition_point(|(orbit, ..)| *orbit < cycle.orbit);
        let sorting = parent.sortings[number].after(cycle.at_end);
        if sorting.need >= parent.sortings[number].need {
            return None;
        }
        let letters = cycle
            .letters
            .map_or_else(|| self.orbits[number].1.word(alphabet, cycle.there), Vec::from);
        let (before, after) = parent.word.split_at(cycle.position);
        let (start, left) = before.split_at(before.len().saturating_sub(letters.len() + MARGIN));
        let (right, end) = after.split_at(after.len().min(letters.len() + MARGIN));
        let middle = alphabet.respelt(left.iter().chain(&letters).chain(right).copied(), rng);
        let cost = parent.cost.saturating_add(alphabet.cost(&middle))
            - alphabet.cost(left)
            - alphabet.cost(right);
        let mut sortings = parent.sortings.clone();
        sortings[number] = Rc::new(sorting);
        Some(self.scored(cost, [start, &middle, end].concat(), sortings))
    }
}

/// The positions at the end of a word that are tried however little time there is.
const LEAST_REACH: usize = 12;
/// What a word costs beyond its positions, in positions.
const OVERHEAD: usize = 30;
const MOST_WIDTH: f64 = 1e6;

/// Fits insertion into the time that it is given, by measuring each round.
pub(super) struct RoundSchedule {
    /// As the time that will have elapsed.
    end: Duration,
    /// Seconds for each position of each word.
    rate: f64,
    /// When the last round began, and its positions.
    round: Option<(Duration, usize)>,
}

impl Default for RoundSchedule {
    fn default() -> Self {
        Self { end: Duration::ZERO, rate: 5e-6, round: None }
    }
}

impl RoundSchedule {
    pub fn allow(&mut self, deadline: Deadline<'_>) {
        (self.end, self.round) = (deadline.elapsed() + deadline.remaining(), None);
    }

    /// The words to keep and the positions to try in each, if so many rounds are left.
    fn next_round(&mut self, rounds: u32, length: usize, now: Duration) -> (usize, usize) {
        if let Some((began, positions)) = self.round {
            self.rate = 0.5 * self.rate + 0.5 * (now - began).as_secs_f64() / positions as f64;
        }
        // Later words are longer, but fewer cycles are of use in them.
        let time = self.end.saturating_sub(now).as_secs_f64() / (0.85 * f64::from(rounds) + 0.5);
        let positions = time / self.rate;
        let reach = (positions.min(length as f64) as usize).max(LEAST_REACH);
        self.round = Some((now, reach.min(length) + OVERHEAD));
        ((positions / (length + OVERHEAD) as f64).clamp(1.0, MOST_WIDTH) as usize, reach)
    }

    /// Notes how many words this round has.
    fn count(&mut self, words: usize) {
        self.round.iter_mut().for_each(|(_, positions)| *positions *= words);
    }
}
