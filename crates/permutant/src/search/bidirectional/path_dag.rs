//! Which states lie on a cheapest solution, once two closed sets have met.

use super::meeting::{Ends, Meeting};
use crate::bfs::{ClosedSet, UNBOUNDED};
use crate::resources::{Halt, Held};

const UNKNOWN: u8 = 0;
const LEADS_ON: u8 = 1;
const DEAD_END: u8 = 2;

pub(super) struct PathDag<'a> {
    meeting: &'a Meeting<'a>,
    /// Takes the place of the backward closed set, and reaches all the way to the start.
    traced: Option<ClosedSet>,
    /// What is known of each state of the forward closed set. Made when it is first needed.
    marks: Option<Held<u8>>,
}

impl<'a> PathDag<'a> {
    pub fn new(meeting: &'a Meeting<'a>) -> Self {
        Self { meeting, traced: None, marks: None }
    }

    /// Where the forward closed set is much the larger, tracing back through it from the goal is
    /// quicker than trying its dead ends.
    pub fn trace_back_if_quicker(&mut self) -> Result<(), Halt> {
        let Meeting { ends: Ends { forward, backward, best, .. }, context, deadline, .. } =
            self.meeting;
        let Some(backward) = backward.as_ref().filter(|b| b.len() < forward.len() / 8) else {
            return Ok(());
        };
        let mut traced = ClosedSet::new(backward.space(), &context.budget)?;
        if let Some((_, seeds)) = backward.layers().next() {
            traced.seed(backward.set().states(seeds), *deadline)?;
        }
        let may_lie_on_one = |state: &[u64], rest: u64| {
            best.checked_sub(rest).is_some_and(|spent| {
                spent >= forward.frontier() || forward.distance(state) == Some(spent)
            })
        };
        while traced.frontier() <= *best {
            traced.grow_within(Some(&may_lie_on_one), *deadline)?;
        }
        self.traced = Some(traced);
        Ok(())
    }

    /// Whether a cheapest solution can go on from `state`, which was reached at cost `spent`.
    pub fn holds(&mut self, state: &[u64], spent: u64) -> Result<bool, Halt> {
        let mut unknown = Vec::new();
        if self.any_leads_on(state, spent, &mut unknown) {
            return Ok(true);
        }
        // Depth first through the forward closed set. A state stays on the stack, flagged, while its
        // successors are tried.
        let Meeting { ends: Ends { forward, .. }, deadline, .. } = self.meeting;
        let (space, mut stack) = (forward.space(), unknown);
        while let Some((number, tried)) = stack.pop() {
            if tried {
                self.mark(number, DEAD_END)?;
            } else if self.known(number) == UNKNOWN {
                stack.push((number, true));
                let parent = forward.set().states(number..number + 1);
                let (spent, mut leads_on) = (forward.distance_of(number), false);
                for cost_class in space.cost_classes() {
                    space.expand(cost_class, parent, &mut |batch| {
                        leads_on |= self.any_leads_on(batch, spent + cost_class.cost, &mut stack);
                        deadline.check()
                    })?;
                }
                if leads_on {
                    let mut path = stack.into_iter().filter(|&(_, tried)| tried);
                    return path.try_for_each(|(n, _)| self.mark(n, LEADS_ON)).map(|()| true);
                }
            }
        }
        Ok(false)
    }

    /// Whether one of `batch` is known to lead on. Those that only a search can judge are stacked.
    fn any_leads_on(&self, batch: &[u64], spent: u64, stack: &mut Vec<(usize, bool)>) -> bool {
        let Meeting { problem, ends: Ends { forward, backward, best, .. }, .. } = self.meeting;
        let Some(rest) = best.checked_sub(spent) else { return false };
        let reach =
            if self.traced.is_some() { UNBOUNDED } else { self.meeting.backward_frontier() };
        let mut any = false;
        if rest >= reach {
            forward.set().find_all(batch, &mut |_, number| match self.known(number) {
                _ if forward.distance_of(number) != spent => {}
                UNKNOWN => stack.push((number, false)),
                known => any |= known == LEADS_ON,
            });
        } else if let Some(closed_set) = self.traced.as_ref().or(backward.as_deref()) {
            closed_set
                .set()
                .find_all(batch, &mut |_, number| any |= closed_set.distance_of(number) == rest);
        } else {
            any =
                rest == 0 && batch.chunks_exact(problem.start.len()).any(|s| problem.is_solved(s));
        }
        any
    }

    fn known(&self, number: usize) -> u8 {
        self.marks.as_ref().map_or(UNKNOWN, |marks| marks[number])
    }

    fn mark(&mut self, number: usize, mark: u8) -> Result<(), Halt> {
        let Meeting { ends: Ends { forward, .. }, context, .. } = self.meeting;
        let marks = match &mut self.marks {
            Some(marks) => marks,
            None => self.marks.insert(context.budget.zeroed(forward.len())?),
        };
        marks[number] = mark;
        Ok(())
    }
}
