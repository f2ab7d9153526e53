//! Beams that need no cycles. Gaps lead all the way for reversals, and squared distances for exchanges of
//! neighbours. A narrow beam shows whether either does.

use std::sync::Arc;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::GroupSolver;
use super::basis::Basis;
use super::score::{ScoreWeights, Scorer, elements, word_of};
use super::target::Target;
use crate::resources::{Quota, Stop};
use crate::search::Query;
use crate::search::suboptimal::beam;
use crate::search::suboptimal::best::Best;

pub(super) const NARROW: usize = 2;
const GROWTH: f64 = 4.0;
/// With fewer places in each orbit, cycles are soon found, and the portfolio has these beams too.
const LEAST_ORBIT: usize = 25;

impl GroupSolver {
    /// Whether a narrow beam reaches the first pattern of the goal. Wider ones then follow, up to a width of `most`.
    pub(super) fn by_beams_alone(
        &self,
        basis: &Arc<Basis>,
        query: Query<'_>,
        best: &Best<'_>,
        most: usize,
    ) -> Result<bool, Stop> {
        if basis.places.spans.iter().all(|span| span.size() < LEAST_ORBIT) {
            return Ok(false);
        }
        let (pattern, quota) = (&query.goal.patterns[0], &mut self.quota(query.deadline));
        let is_wrong = |&&cell: &&usize| !pattern[cell].accepts(query.start.pieces[cell]);
        let spare =
            query.goal.wildcards.checked_sub(basis.places.fixed.iter().filter(is_wrong).count());
        let target = spare.map(|spare| Target::new(basis, query.start, pattern, spare, quota));
        let Some(Ok(target)) = target.transpose()? else { return Ok(false) };
        for weighting in [ScoreWeights::SQUARES, ScoreWeights::GAPS] {
            let guide = self.precomputation.guide(basis, weighting, query.deadline)?;
            let Some(guide) = guide else { continue };
            let mut scorer = Scorer::new(basis, &target, guide, quota)?;
            if widen(basis, &mut scorer, (&target, best), most, quota)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn widen(
    basis: &Basis,
    scorer: &mut Scorer<'_>,
    (target, best): (&Target, &Best<'_>),
    most: usize,
    quota: &mut Quota<'_>,
) -> Result<bool, Stop> {
    let (rng, mut width) = (&mut ChaCha8Rng::seed_from_u64(best.cost()), NARROW);
    while width <= most && !best.is_optimal() {
        let (began, mut is_solved) = (quota.deadline.elapsed(), false);
        beam::search(scorer, (width, None), rng, quota, |layer, quota| {
            quota.spend(8 * basis.alphabet.places)?;
            let solved = elements(basis, layer)
                .take(4)
                .find(|own| target.wrong_cells(own.1) <= target.spare);
            is_solved =
                solved.map(|(state, _)| basis.offer(best, &word_of(layer, state))).is_some();
            Ok(is_solved)
        })?;
        if !is_solved && width == NARROW {
            return Ok(false);
        }
        let times = quota.deadline.remaining().div_duration_f64(quota.deadline.elapsed() - began);
        // The last beam takes most of the time that is left.
        let growth = if times < GROWTH * (GROWTH + 1.0) { (0.8 * times).max(1.0) } else { GROWTH };
        width = (width as f64 * growth) as usize;
    }
    Ok(true)
}
