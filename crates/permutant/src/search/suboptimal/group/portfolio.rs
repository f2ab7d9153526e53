//! Beam search, annealing and then insertion, again and again. Each round is larger than the last, and drops
//! the weightings that have done worst.

use std::time::Duration;

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use super::alphabet::Word;
use super::basis::Basis;
use super::insertion::{Inserter, RoundSchedule};
use super::library::CycleLibrary;
use super::partials::Partials;
use super::score::{Guide, ScoreWeights, Scorer};
use super::target::Target;
use crate::perm::ColdSort;
use crate::resources::{Halt, Quota, Stop};
use crate::search::suboptimal::beam::{self, BeamLayer};
use crate::search::suboptimal::best::Best;

const WRONG_PIECES: ScoreWeights = ScoreWeights { wrong: 1.0, ..ScoreWeights::NONE };
/// On a large puzzle there may be time for the first alone.
pub(super) const WEIGHTINGS: [ScoreWeights; 7] = [
    ScoreWeights::SQUARES,
    WRONG_PIECES,
    ScoreWeights { wrong: 0.3, distance: 0.7, ..ScoreWeights::NONE },
    ScoreWeights::GAPS,
    ScoreWeights { distance: 0.4, ..ScoreWeights::GAPS },
    ScoreWeights::GRADED_GAPS,
    ScoreWeights { is_trusted: true, ..ScoreWeights::GRADED_GAPS },
];

/// Of the time that the beam leaves.
const ANNEALING_SHARE: f64 = 0.6;
const LONGEST_SLICE: Duration = Duration::from_secs(600);

pub(super) struct Portfolio<'a> {
    pub basis: &'a Basis,
    pub library: &'a CycleLibrary,
    pub guides: &'a [Guide<'a>],
    /// Each with a word after which it takes only cycles of three.
    pub targets: &'a [(Target, Word)],
    pub best: &'a Best<'a>,
}

struct Entrant<'a> {
    guide: Guide<'a>,
    anneals: bool,
    /// The width of its last beam, and the seconds that it took.
    last: Option<(usize, f64)>,
    cost: u64,
    /// Whether the beam did more for the solution than insertion.
    is_beam_led: bool,
}

impl<'a> Portfolio<'a> {
    pub fn run(&self, seed: u64, quota: &mut Quota<'_>) -> Result<(), Stop> {
        let (rng, schedule) = (&mut ChaCha8Rng::seed_from_u64(seed), &mut RoundSchedule::default());
        let entrant = |guide: Guide<'a>, anneals| Entrant {
            guide,
            anneals,
            last: None,
            cost: u64::MAX,
            is_beam_led: guide.0.has_graded_gaps(),
        };
        let mut entrants = Vec::from_iter(
            self.library.annealer.iter().map(|_| entrant((WRONG_PIECES, None), true)),
        );
        entrants.extend(self.guides.iter().map(|&guide| entrant(guide, false)));
        let mut slice = (quota.deadline.remaining() / 500).min(Duration::from_millis(10));
        while !self.best.is_optimal() {
            let began = quota.deadline.elapsed();
            for entrant in &mut entrants {
                self.attempt(entrant, slice, rng, schedule, quota)?;
            }
            let taken = slice.max((quota.deadline.elapsed() - began) / entrants.len() as u32);
            let left = quota.deadline.remaining();
            entrants.cold_sort_by_key(|entrant| entrant.cost);
            // The rounds before the last take about a quarter of the time.
            let most = |entrants: usize| left / (6 * entrants as u32);
            if taken > most(entrants.len()) / 2 {
                entrants.truncate(1);
            } else if taken > left / 200 {
                let (half, mut places) = (entrants.len().div_ceil(2), 0..);
                // Graded gaps gain the most from a wider beam.
                let graded = entrants.iter().position(|own| own.guide.0.has_graded_gaps());
                entrants
                    .retain(|_| places.next().is_some_and(|at| at < half || Some(at) == graded));
            }
            slice = match entrants.len() {
                1 if taken > left / 22 => left.mul_f64(0.9),
                count => most(count).min(4 * taken),
            }
            .min(LONGEST_SLICE);
        }
        Ok(())
    }

    /// One beam and one insertion, planned to take `time` together.
    fn attempt(
        &self,
        entrant: &mut Entrant<'_>,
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
        let mut partials =
            Partials::new(self, (target, inserter), partial, width, entrant.guide.0.is_trusted);
        let turn = quota.deadline.within(time);
        let scorer = &mut Scorer::new(self.basis, target, entrant.guide, quota)?;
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
        let (solved, mut drafts) = (partials.solved, partials.into_drafts(quota)?);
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
        // It goes by the cheapest cycle, and so is far too low where most need long setups.
        let cost = cost.min(solved);
        entrant.cost = cost.midpoint(forecast.max(cost - cost / 4).min(solved));
        Ok(())
    }
}
