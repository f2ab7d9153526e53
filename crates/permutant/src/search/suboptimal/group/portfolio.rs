//! Beam search, annealing and then insertion, again and again. The weightings race in rounds, and
//! the worse half drops out of each.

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
use crate::search::suboptimal::beam::{self, BeamLayer, BeamSpace};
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
/// A round of several entrants takes one part in this many of the time.
const ROUND_PARTS: u32 = 12;
/// What a state of a beam takes beside the scores of its moves.
const STEPS_FOR_A_PLACE: usize = 15;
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
    cost: Option<u64>,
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
            cost: None,
            is_beam_led: false,
        };
        let mut entrants = Vec::from_iter(
            self.library.annealer.iter().map(|_| entrant((WRONG_PIECES, None), true)),
        );
        entrants.extend(self.guides.iter().map(|&guide| entrant(guide, false)));
        while !self.best.is_optimal() {
            let left = quota.deadline.remaining();
            let slice = match &entrants[..] {
                [Entrant { last: Some(_), .. }] => left.mul_f64(0.9),
                all => left / (ROUND_PARTS * all.len() as u32),
            };
            for entrant in entrants.iter_mut().take_while(|_| !self.best.is_optimal()) {
                self.attempt(entrant, slice.min(LONGEST_SLICE), rng, schedule, quota)?;
            }
            entrants.cold_sort_by_key(|entrant| entrant.cost);
            // On a large puzzle, even the least attempts overrun their round.
            let is_late = quota.deadline.remaining() < left - left / 4;
            entrants.truncate(if is_late { 1 } else { entrants.len().div_ceil(2) });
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
        let share = match (entrant.anneals, entrant.is_beam_led || entrant.guide.0.is_trusted) {
            (true, _) => 0.1,
            (_, true) => 0.75,
            (_, false) => 0.3,
        };
        let (turn, (target, partial)) =
            (quota.deadline.within(time), self.targets.choose(rng).expect("there is a target"));
        let scorer = &mut Scorer::new(self.basis, target, entrant.guide, quota)?;
        // Until it is measured, a beam is taken to have two layers for each piece.
        let steps = 2
            * self.basis.slots.len()
            * (scorer.work() + STEPS_FOR_A_PLACE * self.basis.alphabet.places);
        let (width, took) = entrant.last.unwrap_or((1, steps as f64 * 1e-9));
        let width = (width as f64 * share * time.as_secs_f64() / took).clamp(2.0, 1e7) as usize;
        let inserter = &Inserter::new(self.basis, self.library, target);
        let mut partials =
            Partials::new(self, (target, inserter), partial, width, entrant.guide.0.is_trusted);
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
        // Cycles cannot match a beam that went the whole way by itself.
        drafts.retain(|draft| (draft.score as u64).saturating_mul(self.basis.unit) / 2 < solved);
        schedule.allow(turn);
        let cost = inserter
            .complete(drafts, schedule, rng, quota)?
            .map_or(u64::MAX, |word| self.basis.offer(self.best, &word));
        entrant.is_beam_led =
            solved <= cost || outlined > cost / 2 || self.library.is_dear(self.basis);
        // What insertion makes of a partial solution is partly luck, so earlier rounds count too.
        let cost = cost.min(solved);
        entrant.cost = Some(entrant.cost.map_or(cost, |earlier| earlier.midpoint(cost)));
        Ok(())
    }
}
