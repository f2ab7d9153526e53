use super::round::{Meter, RoundStop, Visit};
use super::*;
use crate::options::Options;
use crate::search::Finding;

/// A tree whose only solution, if it has one, is the step 0.
struct Leaf(bool);

impl Tree for Leaf {
    fn least_bound(&self, floor: u32) -> u32 {
        floor
    }

    fn walk(
        &self,
        _: &[u8],
        _: u32,
        meter: &mut Meter<'_>,
        visit: Visit<'_>,
    ) -> Result<(), RoundStop> {
        if self.0 { visit(&[0], meter) } else { Ok(()) }
    }

    fn sift(&self, _: &[u8], meter: &mut Meter<'_>, hit: Visit<'_>) -> Result<(), RoundStop> {
        hit(&[], meter)
    }
}

/// It exchanges its trees once, and then meets a limit.
struct Fickle(Units, [Leaf; 2], Halt);

impl IdaKernel for Fickle {
    type Rules = ();

    fn units(&self) -> &Units {
        &self.0
    }

    fn improve(&mut self, _: Demand, _: Deadline<'_>) -> Result<Option<WorkLeft>, Halt> {
        if self.1[0].0 {
            return Ok(None);
        }
        self.1.reverse();
        Err(self.2)
    }

    fn with_trees<T>(&self, search: impl FnOnce(&(), &[&dyn Tree]) -> T) -> T {
        search(&(), &[&self.1[0], &self.1[1]])
    }

    fn moves(&self, _: &[u8]) -> Vec<Move> {
        vec![Move(0)]
    }
}

#[test]
fn a_paused_round_starts_again_if_its_trees_may_have_changed() {
    let (context, puzzle) =
        (Context::new(Options::default()), crate::Puzzle::builtin("lrx:4").unwrap());
    let query = Query::new(puzzle.solved(), puzzle.goal(), context.deadline());
    for halt in [Halt::Time, Halt::Memory] {
        let units = || Units::new(Steps::Moves, &[1], 1, 2.0);
        let mut ida =
            Ida::new(&context, query, |_| Ok(Ok(Fickle(units(), [Leaf(false), Leaf(true)], halt))));
        (ida.done.steps, ida.left) = (1e9, Some(vec![(1, Vec::new())]));
        // With no memory for larger tables, it goes straight on.
        if halt == Halt::Time {
            assert!(matches!(ida.step(query.deadline, u64::MAX), Err(Halt::Time)));
        }
        assert!(matches!(ida.step(query.deadline, u64::MAX), Ok(Step::Done(Finding::Solved(_)))));
    }
}

#[test]
fn a_round_may_grow_by_any_factor() {
    let puzzle = crate::Puzzle::builtin("pancake:70").unwrap();
    let start = puzzle.parse_state("moves:R5 R9 R30").unwrap();
    for engine in [crate::Engine::IdaPermutation, crate::Engine::IdaGeneral] {
        let options = Options { engine, cache: crate::Cache::Off, ..Options::default() };
        let answer = crate::Solver::new(&puzzle, options).solve(&start, puzzle.goal()).unwrap();
        assert_eq!(answer.moves().map(<[Move]>::len), Some(3));
    }
}
