//! Shares the work on one input among its engines. It decides by counted steps alone.
//!
//! Runs that race get steps in proportion to their shares, and each next step goes to the run that
//! would then have had the least for its share (weighted fair queueing).

#[cfg(test)]
mod tests;

use super::admission::Admission;
use crate::perm::ColdSort;
use crate::resources::{Deadline, Halt, MILLISECOND, Threads};
use crate::search::{Best, Finding, Run, Step};

/// A run that has led for this long may want the memory of those behind it.
const FAR_AHEAD: u64 = 240 * MILLISECOND;

/// A run, and its place in the plan.
pub(super) struct Entry<'a> {
    pub name: &'static str,
    pub run: Box<dyn Run + 'a>,
    /// Its share while it has not proved the highest bound, and while it has. `None` if it does not
    /// race, but takes a step whenever one is due.
    pub shares: Option<[f64; 2]>,
    /// The steps of all runs before its first. A run that is never due still gets a step when no
    /// other is left.
    pub delay: u64,
    /// Whether the search ends when only it is left, unless it has proved the highest bound.
    pub is_optional: bool,
    /// Whether it gives up its memory while it is far behind.
    pub yields_memory: bool,
    spent: u64,
    is_out: bool,
    has_retried: bool,
    /// Whether it lacked memory while it was behind. It then tries again if no other is left.
    is_put_off: bool,
}

pub(super) struct Scheduler<'a> {
    entries: Vec<Entry<'a>>,
    best: &'a Best<'a>,
    admission: &'a Admission,
    threads: &'a Threads,
    /// Whether the best solution known will do, so that only a cheaper one is searched for.
    pub takes_best: bool,
    spent: u64,
    /// The run that gave the finding.
    pub decider: Option<&'static str>,
    /// Why the last of the racing runs that declined did so.
    pub objection: Option<&'static str>,
}

impl<'a> Entry<'a> {
    pub fn new(name: &'static str, run: Box<dyn Run + 'a>) -> Self {
        let (shares, delay, is_optional, yields_memory, spent, is_out, has_retried, is_put_off) =
            Default::default();
        Self {
            name,
            run,
            shares,
            delay,
            is_optional,
            yields_memory,
            spent,
            is_out,
            has_retried,
            is_put_off,
        }
    }
}

impl<'a> Scheduler<'a> {
    /// Where several `entries` are due at once, the earliest goes first.
    pub fn new(
        entries: Vec<Entry<'a>>,
        best: &'a Best<'a>,
        admission: &'a Admission,
        threads: &'a Threads,
    ) -> Self {
        let (takes_best, spent, decider, objection) = Default::default();
        Self { entries, best, admission, threads, takes_best, spent, decider, objection }
    }

    /// Searches until there is a finding or a limit. It goes on from there if it is called again.
    pub fn run(&mut self, deadline: Deadline<'_>) -> Finding {
        self.search(deadline)
            .unwrap_or_else(|halt| Finding::Halted { halt, lower_bound: self.best.floor() })
    }

    /// Whether there was any memory to free.
    pub fn release(&mut self) -> bool {
        self.entries.iter_mut().fold(false, |any, entry| entry.run.release() | any)
    }

    fn search(&mut self, deadline: Deadline<'_>) -> Result<Finding, Halt> {
        let (mut ticket, mut latest) = (self.admission.together(deadline)?, None);
        let mut retrying = None::<usize>;
        loop {
            if let Some(index) = retrying.take() {
                let name = self.entries[index].name;
                deadline.explain(|| format!("{name} lacks memory, and tries again with all of it"));
                drop(ticket);
                ticket = self.threads.resting(|| self.admission.alone(deadline))?;
                self.release();
                let entry = &mut self.entries[index];
                (entry.has_retried, entry.is_out) = (true, false);
            }
            let most_cost =
                if self.takes_best { self.best.cost().saturating_sub(1) } else { u64::MAX };
            let deadline = deadline.up_to(most_cost);
            if self.best.floor() > deadline.most_cost {
                return Err(Halt::Depth);
            }
            let Some((index, quota)) = self.next(deadline) else {
                let waits = |entry: &Entry<'_>| entry.is_put_off && !entry.has_retried;
                retrying = Some(self.entries.iter().position(waits).ok_or(Halt::Memory)?);
                continue;
            };
            // The first steps give a lower bound, however little time there is.
            if self.spent > MILLISECOND {
                deadline.check()?;
            }
            if latest.replace(index) != Some(index) {
                deadline.explain(|| self.reason_for(index));
            }
            let name = self.entries[index].name;
            match self.step(index, deadline, quota) {
                Ok(Step::Paused) => self.make_room_for(index),
                Ok(Step::Done(finding)) => {
                    self.decider = Some(name);
                    return Ok(finding);
                }
                Ok(Step::Declined(reason)) => {
                    deadline.explain(|| format!("{name} is out: {reason}"));
                    self.entries[index].is_out = true;
                    self.objection =
                        self.entries[index].shares.and(Some(reason)).or(self.objection);
                }
                Err(Halt::Memory)
                    if self.may_retry(index) && (self.release() || ticket.had_company()) =>
                {
                    retrying = Some(index);
                }
                Err(Halt::Memory) => {
                    deadline.explain(|| format!("{name} is out: it lacks memory"));
                    self.entries[index].is_put_off = !self.may_retry(index);
                    (self.entries[index].is_out, self.objection) = (true, None);
                    self.entries[index].run.release();
                }
                Err(halt) => return Err(halt),
            }
        }
    }

    fn step(&mut self, index: usize, deadline: Deadline<'_>, quota: u64) -> Result<Step, Halt> {
        let (entry, before) = (&mut self.entries[index], deadline.steps());
        let step = entry.run.step(deadline, quota);
        let steps = (deadline.steps() - before).max(1);
        entry.spent += steps;
        entry.delay = 0;
        self.spent += steps;
        if entry.run.lower_bound() > self.best.floor() {
            self.best.raise_floor(entry.run.lower_bound());
        }
        step
    }

    fn highest_other(&self, index: usize) -> u64 {
        let others = self.entries.iter().enumerate().filter(|&(other, _)| other != index);
        others.map(|(_, entry)| entry.run.lower_bound()).max().unwrap_or(0)
    }

    fn leads(&self, index: usize) -> bool {
        self.entries[index].run.lower_bound() > self.highest_other(index)
    }

    fn share(&self, index: usize) -> Option<f64> {
        Some(self.entries[index].shares?[usize::from(self.leads(index))])
    }

    /// The run to take a step, and its quota; `None` if none is left that could end the search.
    fn next(&self, deadline: Deadline<'_>) -> Option<(usize, u64)> {
        let (mut racing, mut later, mut essential) = (Vec::new(), u64::MAX, None);
        let (mut at_once, mut is_contested) = (None, false);
        for (index, entry) in self.entries.iter().enumerate().filter(|(_, entry)| !entry.is_out) {
            let is_essential = !entry.is_optional || self.leads(index);
            essential = essential.or(is_essential.then_some(index));
            let wait =
                entry.delay.max(entry.run.due(self.spent, deadline)).saturating_sub(self.spent);
            match self.share(index) {
                _ if wait > 0 => later = later.min(wait),
                Some(share) => {
                    racing.push((
                        (entry.spent + entry.run.forecast()) as f64 / share,
                        index,
                        share,
                    ));
                    is_contested |= is_essential;
                }
                None => at_once = at_once.or(Some(index)),
            }
        }
        let essential = essential?;
        if at_once.is_some() || !is_contested {
            return Some((at_once.unwrap_or(essential), later));
        }
        racing.cold_sort_by(|a, b| a.0.total_cmp(&b.0));
        let ((_, index, share), entry) = (racing[0], &self.entries[racing[0].1]);
        let until_passed = racing.get(1).map_or(u64::MAX, |rival| (rival.0 * share) as u64);
        let least = entry.run.forecast() * if self.leads(index) { 2 } else { 1 };
        Some((index, until_passed.saturating_sub(entry.spent).max(least).min(later)))
    }

    fn reason_for(&self, index: usize) -> String {
        let (Entry { name, spent, .. }, floor) = (&self.entries[index], self.best.floor());
        let is_racing = |entry: &&Entry<'_>| {
            !entry.is_out && entry.delay <= self.spent && entry.shares.is_some()
        };
        let reason = match self.share(index) {
            None => "its step is due",
            Some(_) if self.entries.iter().filter(is_racing).count() < 2 => "it has no rival now",
            Some(_) if self.leads(index) => "it has proved the highest bound",
            Some(_) => "it has had the least for its share",
        };
        let [own, all] = [*spent, self.spent].map(|steps| steps as f64 / MILLISECOND as f64);
        format!(
            "{name} runs, as {reason} (it has had {own:.1} of {all:.1} ms; the bound is {floor})"
        )
    }

    /// Waiting for all the memory holds up other inputs, so a racer that is behind does not.
    fn may_retry(&self, index: usize) -> bool {
        let Entry { run, shares, has_retried, .. } = &self.entries[index];
        !has_retried && (shares.is_none() || run.lower_bound() >= self.highest_other(index))
    }

    fn make_room_for(&mut self, index: usize) {
        let Entry { ref run, spent, shares, is_optional, .. } = self.entries[index];
        if spent > FAR_AHEAD
            && shares.is_some()
            && !is_optional
            && run.lower_bound() >= self.highest_other(index)
        {
            let others = self.entries.iter_mut().enumerate().filter(|(other, _)| *other != index);
            others
                .filter(|(_, entry)| entry.yields_memory)
                .for_each(|(_, entry)| _ = entry.run.release());
        }
    }
}

impl Drop for Scheduler<'_> {
    fn drop(&mut self) {
        self.entries.iter_mut().for_each(|entry| entry.run.finish(self.spent));
    }
}
