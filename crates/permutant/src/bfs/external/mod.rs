//! External breadth-first search: a count in [slabs](super::slabs), on disk or shared among ranks.
//! Rank 0 opens the folder, and tells the others what to count.

mod checkpoint;
mod count;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

use crate::bfs::slabs::{SlabContext, SlabStore};
use crate::bfs::{Census, Origin};
use crate::error::Result;
use crate::options::{Context, Options};
use crate::puzzle::Puzzle;
use crate::scale::{Assignment, Folder, Names, Purpose, Scale, Team, wire};

#[derive(Serialize, Deserialize)]
struct CountJob {
    definition: String,
    purpose: Purpose,
    farthest: usize,
    max_depth: Option<u64>,
    is_timed: bool,
    memory: u64,
    names: Option<Names>,
}

/// The count of rank 0, or of a process that is alone.
pub(super) fn lead(
    puzzle: &Puzzle,
    origin: Origin<'_>,
    farthest: usize,
    context: &Context,
    scale: &Scale,
) -> Result<Census> {
    let team = Team::lead(scale.transport.clone())?;
    let Options { max_depth, time, ref control, .. } = context.options;
    let purpose = match origin {
        Origin::From(start) => Purpose::CountFrom(start.clone().into()),
        Origin::To(goal) => Purpose::CountTo(goal.clone().into()),
    };
    let open = |path| Folder::open(path, puzzle, purpose.clone(), control);
    let folder = scale.work.as_deref().map(open).transpose()?;
    let names = folder.as_ref().map(|folder| folder.names.clone());
    let job = CountJob {
        definition: puzzle.to_bare_definition(),
        is_timed: time.is_some(),
        memory: context.budget.limit(),
        purpose,
        farthest,
        max_depth,
        names,
    };
    team.send_to_all(&wire::encode(&Assignment::Count(wire::encode(&job))));
    take_part(job, context, &team, folder.as_ref())
}

/// The share of any other rank. Rank 0 reports whatever goes wrong once the count has begun.
pub(crate) fn follow(job: &[u8], options: &Options, team: &Team) -> Result<()> {
    let job: CountJob = wire::received(job)?;
    let options = Options { max_depth: job.max_depth, time: None, ..options.clone() };
    drop(take_part(job, &Context::new(options), team, None));
    Ok(())
}

/// Even rank 0 reads the puzzle from the job, so that all have the very same.
fn take_part(
    job: CountJob,
    context: &Context,
    team: &Team,
    folder: Option<&Folder>,
) -> Result<Census> {
    let CountJob { definition, purpose, farthest, is_timed, memory, names, .. } = job;
    let puzzle = Puzzle::from_definition(&definition)?;
    let (start, goal);
    let origin = match purpose {
        Purpose::CountFrom(state) => {
            start = state.into_state();
            Origin::From(&start)
        }
        Purpose::CountTo(patterns) => {
            goal = patterns.into_goal();
            Origin::To(&goal)
        }
        Purpose::Solve => return Err(wire::garbled()),
    };
    let (deadline, _busy) = (context.deadline(), context.threads.occupy());
    let slab_store = names.map(|names| SlabStore::new(names, team.rank()));
    let site = &SlabContext { context, deadline, team, slab_store, memory, farthest };
    count::undertake(&puzzle, origin, is_timed, site, folder)
}
