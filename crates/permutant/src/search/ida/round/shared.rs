//! A round whose parts are entered in a subtree log. Each search cuts the round up for itself, takes the
//! parts that nobody has, and waits for the verdicts on the rest.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::{MOST_PREFIX, Meter, Round, RoundStop, Tree};
use crate::perm::ColdSort;
use crate::runtime::{Instant, lock, sleep};
use crate::search::subtree_log::{
    Claim, Marks, PartStatus, ProgressStore, RoundId, Steps, SubtreeResult, Tally,
};

/// A round is cut into no more parts than this, unless there are threads for more.
const MOST_PARTS: u64 = 1 << 14;
const PARTS_FOR_A_THREAD: u64 = 16;
/// What a part takes for each tree, with its marks here and with the progress store.
const BYTES_FOR_A_PART: u64 = 300;
/// A search that waits for others asks again after this part of the round's time so far.
const PAUSES: u32 = 256;
const PAUSE: std::ops::RangeInclusive<Duration> =
    Duration::from_micros(200)..=Duration::from_secs(1);

/// A round's page in a subtree log.
#[derive(Clone, Copy)]
pub(in crate::search::ida) struct RoundLog<'a> {
    progress_store: &'a dyn ProgressStore,
    steps: Steps,
    /// About how many parts the round should have.
    parts: u64,
}

/// The walks that start with a prefix, in the trees that have any.
struct Branch<'t, R> {
    prefix: Vec<u8>,
    trees: Vec<&'t dyn Tree<R>>,
}

/// One look at all the parts that are not known to be exhausted.
struct PartScan<'a, 't, R> {
    progress_store: &'a dyn ProgressStore,
    id: RoundId,
    marks: &'a Marks,
    /// Parts up to here are left for the next pass.
    contested: Mutex<Option<Vec<u8>>>,
    left: Mutex<Vec<Branch<'t, R>>>,
}

impl<'a> RoundLog<'a> {
    /// `None` if a round of `expected` nodes is not worth entering.
    pub fn new(
        progress_store: Option<&'a dyn ProgressStore>,
        steps: Steps,
        expected: u64,
    ) -> Option<Self> {
        let parts = expected / progress_store?.part_nodes();
        progress_store.filter(|_| parts > 1).map(|progress_store| Self {
            progress_store,
            steps,
            parts,
        })
    }
}

impl<R: Sync> Round<'_, R> {
    /// Sets `tally` to the work of all the exhausted parts, whoever searched them.
    pub(super) fn share(
        &self,
        trees: Vec<&dyn Tree<R>>,
        RoundLog { progress_store, steps, parts }: RoundLog<'_>,
        tally: &mut Tally,
    ) -> Result<(), RoundStop> {
        let (id, began) = (RoundId { steps, bound: self.bound }, Instant::now());
        let mut marks = progress_store.marks(id, self.deadline)?;
        *tally = marks.tally;
        if marks.standing(&[]) == PartStatus::Exhausted {
            return Ok(());
        }
        let mut memory = self.context.budget.reserve(0)?;
        let mut branches = vec![Branch { prefix: Vec::new(), trees }];
        let parts = parts.min(MOST_PARTS.max(PARTS_FOR_A_THREAD * marks.threads));
        let parts = parts.max(PARTS_FOR_A_THREAD * self.context.threads.total() as u64);
        for _ in 1..self.bound.min(MOST_PREFIX) {
            let held: usize = branches.iter().map(|branch| branch.trees.len()).sum();
            let _ = memory.resize(BYTES_FOR_A_PART * held as u64);
            // One step more may give some twenty times as many.
            if !(1..parts).contains(&(branches.len() as u64))
                || (held > 64 && !self.context.budget.allows(20 * BYTES_FOR_A_PART * held as u64))
            {
                break;
            }
            let forks = branches.iter().map(|branch| self.fork(branch));
            branches = forks.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect();
        }
        while !branches.is_empty() {
            let (contested, left) = Default::default();
            let pass = PartScan { progress_store, id, marks: &marks, contested, left };
            let before = self.nodes.load(Relaxed);
            self.context.threads.for_each(branches, |branch| self.take(branch, &pass))?;
            branches = std::mem::take(&mut *lock(&pass.left));
            branches.cold_sort_by(|a, b| a.prefix.cmp(&b.prefix));
            if !branches.is_empty() && self.nodes.load(Relaxed) == before {
                sleep((began.elapsed() / PAUSES).clamp(*PAUSE.start(), *PAUSE.end()));
                self.deadline.check()?;
            }
            marks = progress_store.marks(id, self.deadline)?;
            *tally = marks.tally;
        }
        if lock(&self.found).is_empty() {
            progress_store.settle(id, &[], SubtreeResult::Exhausted(Tally::default()));
        }
        Ok(())
    }

    /// The branches that are one step longer, in order. One that is a solution stays as it is.
    fn fork<'t>(&self, branch: &Branch<'t, R>) -> Result<Vec<Branch<'t, R>>, RoundStop> {
        let (mut forks, meter) = (BTreeMap::<_, Vec<_>>::new(), &mut Meter::new(self, &[]));
        for &tree in &branch.trees {
            tree.walk(&branch.prefix, branch.prefix.len() as u32 + 1, meter, &mut |steps, _| {
                forks.entry(steps.to_vec()).or_default().push(tree);
                Ok(())
            })?;
        }
        Ok(forks.into_iter().map(|(prefix, trees)| Branch { prefix, trees }).collect())
    }

    fn take<'t>(&self, branch: Branch<'t, R>, pass: &PartScan<'_, 't, R>) -> Result<(), RoundStop> {
        let (PartScan { progress_store, id, marks, contested, left }, prefix) =
            (pass, &branch.prefix[..]);
        if !lock(&self.found).has_room_for(prefix) {
            return Ok(());
        }
        match marks.standing(prefix) {
            PartStatus::Exhausted => return Ok(()),
            PartStatus::Divided => {
                let can_fork = prefix.len() as u32 + 1 < self.bound;
                let forks = can_fork.then(|| self.fork(&branch)).transpose()?;
                return match forks.filter(|forks| forks.iter().all(|fork| fork.prefix != prefix)) {
                    Some(forks) => forks.into_iter().try_for_each(|fork| self.take(fork, pass)),
                    None => self.search_branch(&branch).map(drop),
                };
            }
            PartStatus::Open if lock(contested).as_deref().is_none_or(|last| prefix > last) => {
                let claim = progress_store.claim(*id, prefix, self.deadline);
                if let Ok(Claim::Refused(last)) = claim {
                    *lock(contested) = Some(last);
                } else {
                    let subtree_result =
                        claim.map_err(RoundStop::from).and_then(|_| self.search_branch(&branch));
                    progress_store.settle(
                        *id,
                        prefix,
                        subtree_result.unwrap_or(SubtreeResult::Unfinished),
                    );
                    return subtree_result.map(drop);
                }
            }
            PartStatus::Open | PartStatus::Taken => {}
        }
        lock(left).push(branch);
        Ok(())
    }

    fn search_branch(
        &self,
        Branch { prefix, trees }: &Branch<'_, R>,
    ) -> Result<SubtreeResult, RoundStop> {
        let meter = &mut Meter::new(self, prefix);
        for (number, tree) in trees.iter().enumerate() {
            self.search(*tree, meter, true, self.pause[usize::from(number > 0)])?;
        }
        Ok(match (meter.has_found, lock(&self.found).has_room_for(prefix)) {
            (true, _) => SubtreeResult::Solved,
            (false, true) => SubtreeResult::Exhausted(meter.hand_in()),
            // It may have been broken off, as enough solutions come before it.
            (false, false) => SubtreeResult::Unfinished,
        })
    }
}
