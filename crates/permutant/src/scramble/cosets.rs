//! Draws at a distance from a subgroup: a state of the merged puzzle at that distance, whose solution is
//! then undone from a fair draw of the subgroup. Every coset has as many states, so that is as fair as the first draw.

use rand::Rng;

use super::dealer::{Deal, Dealer, Scramble};
use super::sampler::Sampler;
use crate::analysis::{Cosets, Structure, too_large};
use crate::bfs::Origin;
use crate::error::{Error, ErrorKind, Result};
use crate::options::{Options, Wanted};
use crate::resources::{Deadline, Stop};
use crate::solver::Engines;

pub(super) struct CosetDraws {
    subgroup: Structure,
    /// `None` at distance 0. The engines give the first solution, which no table changes.
    merged: Option<(Dealer, Sampler, Engines)>,
}

fn failure(stop: Stop) -> Error {
    if let Stop::Halted(halt) = stop { halt.into() } else { too_large() }
}

impl CosetDraws {
    /// `None` if the puzzle's own goal gives the same states.
    pub fn new(dealer: &Dealer) -> Result<Option<Self>> {
        let Some(subgroup) = dealer.subgroup.iter().flat_map(|goal| &goal.subgroups).next() else {
            return Ok(None);
        };
        let (puzzle, deal, context) = (dealer.puzzle(), &dealer.deal, dealer.context());
        let searched = puzzle.search_moves();
        let refusal = |cause: &str, help| Error::new(ErrorKind::Usage, cause).with_help(help);
        if deal.distance.is_none()
            && !deal.hardest
            && subgroup.moves.iter().all(|step| searched.contains(step))
        {
            return Ok(None);
        } else if deal.unsolvable {
            return Err(refusal(
                "the subgroup has moves that search may not use",
                "allow them, or deal solvable states",
            ));
        }
        let part = Structure::new(
            &puzzle.with_moves(&Vec::from_iter(puzzle.move_names(&subgroup.moves)))?,
        );
        if deal.distance == Some(0..=0) {
            return Ok(Some(Self { subgroup: part, merged: None }));
        }
        let quota = &mut dealer.quota(dealer.first_deadline());
        let mergings = Cosets::new(puzzle, subgroup, &[], quota)
            .and_then(|cosets| cosets.mergings(&dealer.anchors[0], quota));
        let mergings = mergings.map_err(failure)?;
        let [merging] = &mergings[..] else {
            return Err(refusal(
                "the puzzle can be solved facing several ways, so distances from a subgroup are not dealt",
                "ask for distance 0",
            ));
        };
        if !merging.is_exact {
            return Err(refusal(
                "distances from this subgroup take too long to deal",
                "ask for distance 0",
            ));
        }
        let own = Deal { unique: false, ..deal.clone() };
        let merged =
            Dealer::new(&merging.puzzle, Origin::To(&merging.goal), &own, context.options.clone())?;
        let first =
            merged.context().beside(Options { wanted: Wanted::First, ..context.options.clone() });
        let (sampler, engines) = (merged.sampler()?, Engines::within(&merging.puzzle, first));
        Ok(Some(Self { subgroup: part, merged: Some((merged, sampler, engines)) }))
    }

    pub fn draw(
        &self,
        dealer: &Dealer,
        (number, waiting): (u64, usize),
        rng: &mut impl Rng,
        deadline: Deadline<'_>,
    ) -> Result<Scramble> {
        let (mut moves, mut distance) = (Vec::new(), Some(0));
        if let Some((merged, sampler, engines)) = &self.merged {
            let none = || Error::new(ErrorKind::Limit, "no state was found at that distance");
            // The other stream keeps this draw apart from that of the subgroup.
            let dealt = merged.draw(sampler, !number, waiting)?.ok_or_else(none)?;
            let mut outcome = merged
                .with_query(&dealt.state, waiting, deadline, |query| engines.answer(query))?;
            outcome.status.halt().map_or(Ok(()), Err)?;
            (moves, distance) = (outcome.solutions.pop().ok_or_else(none)?, dealt.distance);
        }
        let class =
            self.subgroup.class(&dealer.anchors[0], &dealer.quota(deadline)).map_err(failure)?;
        let end = class.ok_or_else(too_large)?.draw(rng);
        let state = moves
            .iter()
            .rev()
            .try_fold(end, |state, &step| dealer.puzzle().predecessors(&state, step).pop());
        Ok(Scramble { state: state.ok_or_else(too_large)?, distance })
    }
}
