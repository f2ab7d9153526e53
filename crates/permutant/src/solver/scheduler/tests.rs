use std::cell::RefCell;

use super::*;
use crate::puzzle::Puzzle;
use crate::resources::{Control, Work};

const SLICE: u64 = 10 * MILLISECOND;

/// What has happened: `a` for a step of the run `a`, and `A` for its release.
type Log = RefCell<String>;

/// An engine that takes a slice at a time, and ends in some way after so many.
struct Fake<'a> {
    name: &'static str,
    log: &'a Log,
    bound: u64,
    slices: u64,
    end: Result<Step, Halt>,
    holds_memory: bool,
}

impl Run for Fake<'_> {
    fn step(&mut self, deadline: Deadline<'_>, _quota: u64) -> Result<Step, Halt> {
        deadline.count(1, SLICE);
        self.log.borrow_mut().push_str(self.name);
        self.slices = self.slices.saturating_sub(1);
        if self.slices > 0 { Ok(Step::Paused) } else { self.end.clone() }
    }

    fn lower_bound(&self) -> u64 {
        self.bound
    }

    fn forecast(&self) -> u64 {
        SLICE
    }

    fn release(&mut self) -> bool {
        let had_any = std::mem::take(&mut self.holds_memory);
        self.log.borrow_mut().extend(had_any.then(|| self.name.to_uppercase()));
        had_any
    }
}

fn solved() -> Finding {
    Finding::Solved(Vec::new())
}

fn fake<'a>(name: &'static str, log: &'a Log, bound: u64, slices: u64) -> Fake<'a> {
    Fake { name, log, bound, slices, end: Ok(Step::Done(solved())), holds_memory: false }
}

fn racing(fake: Fake<'_>) -> Entry<'_> {
    Entry { shares: Some([1.0, 3.0]), ..Entry::new(fake.name, Box::new(fake)) }
}

/// The finding of each call, for which it has so many slices.
fn run(entries: Vec<Entry<'_>>, calls: &[u64]) -> Vec<Finding> {
    let (puzzle, control, work) =
        (Puzzle::builtin("lx:3").unwrap(), Control::default(), Work::default());
    let (best, admission, threads) = (Best::new(&puzzle), Admission::default(), Threads::new(None));
    let (_busy, deadline) = (threads.occupy(), Deadline::new(&control, None).metered(&work));
    let mut scheduler = Scheduler::new(entries, &best, &admission, &threads);
    calls.iter().map(|slices| scheduler.run(deadline.counted(slices * SLICE))).collect()
}

#[test]
fn the_leader_gets_its_share_and_a_limit_loses_no_work() {
    for calls in [&[100][..], &[2, 3, 100]] {
        let log = &Log::default();
        let findings =
            run(vec![racing(fake("a", log, 5, 99)), racing(fake("b", log, 6, 7))], calls);
        let (last, earlier) = findings.split_last().unwrap();
        assert!(earlier.iter().all(|f| *f == Finding::Halted { halt: Halt::Time, lower_bound: 6 }));
        assert_eq!((last, &*log.take()), (&solved(), "bbabbbabb"));
    }
}

#[test]
fn a_run_waits_until_it_is_due_or_no_other_is_left() {
    let log = &Log::default();
    let late = |delay| Entry { delay, ..Entry::new("b", Box::new(fake("b", log, 0, 2))) };
    assert_eq!(run(vec![racing(fake("a", log, 1, 99)), late(3 * SLICE)], &[100]), [solved()]);
    assert_eq!(log.take(), "aaabb");
    let declining = Fake { end: Ok(Step::Declined("no")), ..fake("a", log, 1, 4) };
    assert_eq!(run(vec![racing(declining), late(u64::MAX)], &[100]), [solved()]);
    assert_eq!(log.take(), "aaaabb");
}

#[test]
fn a_run_that_lacks_memory_gets_that_of_the_others_once() {
    let log = &Log::default();
    let hungry = Fake { end: Err(Halt::Memory), ..fake("a", log, 7, 1) };
    let optional = Fake { holds_memory: true, ..fake("b", log, 2, 99) };
    let entries = vec![racing(hungry), Entry { is_optional: true, ..racing(optional) }];
    assert_eq!(run(entries, &[100]), [Finding::Halted { halt: Halt::Memory, lower_bound: 7 }]);
    assert_eq!(log.take(), "aBa");
}

#[test]
fn a_run_that_lacks_memory_while_behind_tries_again_when_no_other_is_left() {
    let log = &Log::default();
    let hungry =
        |name, bound, slices| Fake { end: Err(Halt::Memory), ..fake(name, log, bound, slices) };
    run(vec![racing(hungry("a", 1, 1)), racing(hungry("b", 7, 5))], &[100]);
    assert_eq!(log.take(), "bbabbba");
}

#[test]
fn a_run_that_is_far_behind_yields_its_memory() {
    for yields_memory in [false, true] {
        let log = &Log::default();
        let behind =
            Entry { yields_memory, ..racing(Fake { holds_memory: true, ..fake("a", log, 1, 99) }) };
        run(vec![behind, racing(fake("b", log, 9, 30))], &[100]);
        let before = log.take().split_once('A').map(|(before, _)| before.matches('b').count());
        assert_eq!(before, yields_memory.then_some(25));
    }
}
