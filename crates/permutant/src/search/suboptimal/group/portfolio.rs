//! Beam search, annealing and then insertion, again and again. Each round is larger than the last, and drops
//! the weightings that have done worst.

use std::time::Duration;

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use super::alphabet::Word;
use super::basis::Basis;
use super::element::then;
use super::insertion::{Inserter, Partial, RoundSchedule};
use super::library::CycleLibrary;
use super::score::{Adjacency, ScoreWeights, Scorer, elements, word_of};
use super::target::Target;
use crate::perm::ColdSort;
use crate::resources::{Halt, Quota, Stop};
use crate::search::suboptimal::beam::{self, BeamLayer};
use crate::search::suboptimal::best::Best;

const WRONG_PIECES: ScoreWeights = ScoreWeights { wrong: 1.0, ..ScoreWeights::NONE };
/// On a large puzzle there may be time for the first alone.
const WEIGHTINGS: [ScoreWeights; 6] = [
    ScoreWeights::SQUARES,
    WRONG_PIECES,
    ScoreWeights { wrong: 0.3, distance: 0.7, ..ScoreWeights::NONE },
    ScoreWeights::GAPS,
    ScoreWeights { wrong: 0.3, ..ScoreWeights::GAPS },
    ScoreWeights { distance: 0.4, ..ScoreWeights::GAPS },
];

/// Of the time that the beam leaves.
const ANNEALING_SHARE: f64 = 0.6;
/// A draft takes far longer than a narrow layer, so a deep beam makes one only once in this part of its depth.
const DRAFT_PARTS: usize = 64;
const LONGEST_SLICE: Duration = Duration::from_secs(600);

pub(super) struct Portfolio<'a> {
    pub basis: &'a Basis,
    pub library: &'a CycleLibrary,
    pub adjacency: &'a Adjacency,
    /// Each with a word after which it takes only cycles of three.
    pub targets: &'a [(Target, Word)],
    pub best: &'a Best<'a>,
}

struct Entrant {
    weighting: ScoreWeights,
    anneals: bool,
    /// The width of its last beam, and the seconds that it took.
    last: Option<(usize, f64)>,
    cost: u64,
    /// Whether the beam did more for the solution than insertion.
    is_beam_led: bool,
}

impl Portfolio<'_> {
    pub fn run(&self, seed: u64, quota: &mut Quota<'_>) -> Result<(), Stop> {
        let (rng, schedule) = (&mut ChaCha8Rng::seed_from_u64(seed), &mut RoundSchedule::default());
        let weightings = WEIGHTINGS.into_iter().filter(|own| own.suits(self.basis, self.adjacency));
        let entrant = |weighting, anneals| Entrant {
            weighting,
            anneals,
            last: None,
            cost: u64::MAX,
            is_beam_led: false,
        };
        let mut entrants =
            Vec::from_iter(self.library.annealer.iter().map(|_| entrant(WRONG_PIECES, true)));
        if entrants.is_empty() || !self.basis.has_many_orbits() {
            entrants.extend(weightings.map(|weighting| entrant(weighting, false)));
        }
        let mut slice = (quota.deadline.remaining() / 500).min(Duration::from_millis(10));
        while !self.best.is_optimal() {
            let began = quota.deadline.elapsed();
            for entrant in &mut entrants {
                self.attempt(entrant, slice, rng, schedule, quota)?;
            }
            let taken = slice.max((quota.deadline.elapsed() - began) / entrants.len() as u32);
            let left = quota.deadline.remaining();
            entrants.cold_sort_by_key(|entrant| entrant.cost);
            if taken > left / 200 {
                entrants.truncate(if taken > left / 30 { 1 } else { entrants.len().div_ceil(2) });
            }
            let room = left.mul_f64(0.9) / entrants.len() as u32;
            slice = if taken > room / 20 { room } else { 4 * taken }.min(LONGEST_SLICE);
        }
        Ok(())
    }

    /// One beam and one insertion, planned to take `time` together.
    fn attempt(
        &self,
        entrant: &mut Entrant,
        time: Duration,
        rng: &mut impl Rng,
        schedule: &mut RoundSchedule,
        quota: &mut Quota<'_>,
    ) -> Result<(), Stop> {
        let share = match (entrant.anneals, entrant.is_beam_led) {
            (true, _) => 0.1,
            (_, true) => 0.75,
            (_, false) => 0.3,
        };
        let scaled = |(width, took): (usize, f64)| width as f64 * share * time.as_secs_f64() / took;
        let width = entrant.last.map_or(2.0, scaled).clamp(1.0, 1e7) as usize;
        let (target, partial) = self.targets.choose(rng).expect("there is a target");
        let inserter = &Inserter::new(self.basis, self.library, target);
        let drafts = inserter.draft(&self.basis.alphabet.element(partial), || partial.clone());
        let (drafts, room) = (Vec::from_iter(drafts), 4 + width / 8);
        let drafted_at = (entrant.weighting == ScoreWeights::SQUARES).then_some(0);
        let mut partials = Partials {
            portfolio: self,
            target,
            inserter,
            drafts,
            room,
            drafted_at,
            solved: u64::MAX,
        };
        let turn = quota.deadline.within(time);
        let scorer =
            &mut Scorer::new(self.basis, self.adjacency, target, entrant.weighting, quota)?;
        let longest = time
            .mul_f64(share + 0.2)
            .max(quota.deadline.remaining() / if width > 4 { 50 } else { 8 });
        let (began, limit) = (quota.deadline.elapsed(), quota.deadline.within(longest));
        let gather = |layer: &BeamLayer<'_, u16>, quota: &mut Quota<'_>| {
            Ok(partials.gather(layer, quota)? || limit.check().is_err())
        };
        let Basis { alphabet, places, .. } = self.basis;
        let for_drafts = quota
            .budget
            .reserve((width * (4 * alphabet.places + 100 * places.spans.len() + 100)) as u64);
        let searched = for_drafts
            .map_err(Stop::from)
            .and_then(|_memory| beam::search(scorer, (width, None), rng, quota, gather));
        entrant.last = match searched {
            // The next beam is then narrower.
            Err(Stop::Halted(Halt::Memory)) => Some((width / 4, time.as_secs_f64())),
            result => {
                result.map(|_| Some((width, (limit.elapsed() - began).as_secs_f64().max(1e-6))))?
            }
        };
        let Partials { mut drafts, solved, .. } = partials;
        Partial::sort(&mut drafts);
        if let (Some(annealer), Some(draft)) =
            (self.library.annealer.as_ref().filter(|_| entrant.anneals), drafts.first())
        {
            let time = turn.remaining().mul_f64(ANNEALING_SHARE);
            let word = annealer.run(self.basis, target, &draft.word, time, rng, quota)?;
            let contents = self.basis.alphabet.element(&word);
            drafts = inserter.draft(&contents, || word).map_or(drafts, |draft| vec![draft]);
        }
        let outlined = drafts.first().map_or(0, |draft| self.basis.alphabet.cost(&draft.word));
        let forecast = drafts
            .first()
            .map_or(u64::MAX, |draft| (draft.score as u64).saturating_mul(self.basis.unit));
        // Cycles cannot match a beam that went the whole way by itself.
        drafts.retain(|draft| (draft.score as u64).saturating_mul(self.basis.unit) / 2 < solved);
        schedule.allow(turn);
        let cost = inserter
            .complete(drafts, schedule, rng, quota)?
            .map_or(u64::MAX, |word| self.basis.offer(self.best, &word));
        entrant.is_beam_led =
            solved <= cost || outlined > cost / 2 || self.library.is_dear(self.basis);
        // What insertion makes of a partial solution is partly luck, so the forecast counts as much.
        entrant.cost = cost.min(solved).midpoint(forecast.min(solved));
        Ok(())
    }
}

/// The best words of a beam from which to insert.
struct Partials<'a> {
    portfolio: &'a Portfolio<'a>,
    target: &'a Target,
    inserter: &'a Inserter<'a>,
    drafts: Vec<Partial<'a>>,
    room: usize,
    /// The depth of the latest drafts, if a better score displaces them. A forecast counts cycles, and does not
    /// see that those of near pieces are cheap.
    drafted_at: Option<usize>,
    /// The cost of a word that needs no cycles.
    solved: u64,
}

impl Partials<'_> {
    /// True once the beam can give nothing better.
    fn gather(&mut self, layer: &BeamLayer<'_, u16>, quota: &mut Quota<'_>) -> Result<bool, Stop> {
        let (&Portfolio { basis, library, best, .. }, mut drafted) = (self.portfolio, 0);
        let is_due = layer.depth().is_multiple_of(1 + layer.depth() / DRAFT_PARTS);
        if is_due && self.drafted_at.is_some_and(|depth| depth < layer.least_at) {
            self.drafted_at = Some(layer.depth());
            self.drafts.clear();
        }
        for (state, contents) in elements(basis, layer).take(4 * self.room) {
            quota.spend(8 * contents.len())?;
            if self.target.wrong_cells(contents) <= self.target.spare {
                self.solved = basis.offer(best, &word_of(layer, state));
                return Ok(true);
            }
            if is_due && drafted <= self.room / 4 {
                let draft = self.inserter.draft(contents, || word_of(layer, state));
                drafted += usize::from(draft.is_some());
                self.drafts.extend(draft);
            }
        }
        if let Some((state, contents)) =
            elements(basis, layer).next().filter(|_| is_due && drafted == 0)
            && let Some(rest) = library.quotient.solve(basis, self.target, contents, quota)?
        {
            let contents = then(contents, &basis.alphabet.element(&rest));
            let word = || basis.alphabet.tidied(word_of(layer, state).into_iter().chain(rest));
            self.drafts.extend(self.inserter.draft(&contents, word));
        }
        if self.drafts.len() > 2 * self.room {
            Partial::sort(&mut self.drafts);
            self.drafts.truncate(self.room);
        }
        Ok(layer.depth() as u64 * basis.unit >= best.cost())
    }
}
