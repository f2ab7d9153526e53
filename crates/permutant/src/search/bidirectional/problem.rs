//! One input, packed, and the end of it that other inputs may share.

use std::sync::Arc;

use crate::bfs::ClosedSet;
use crate::puzzle::{Goal, Puzzle, State, Want};
use crate::resources::{Budget, Deadline, Halt};
use crate::space::{
    Alphabet, Completed, Completions, Encoding, GoalTest, Measure, Orbits, Space, Stock, Way,
};

/// The seeds of a shared closed set.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Anchor {
    Start(Vec<u64>),
    /// Only those arrangements that keep each orbit's pieces within it.
    Goal(GoalTest, Stock),
}

/// The moves, compiled both ways.
#[derive(Clone, Debug)]
pub(super) struct Spaces {
    pub forward: Arc<Space>,
    pub backward: Arc<Space>,
}

impl Spaces {
    pub fn new(
        puzzle: &Puzzle,
        alphabet: &Alphabet,
        budget: &Budget,
        deadline: Deadline<'_>,
    ) -> Result<Self, Halt> {
        let compile =
            |way| Space::new(puzzle, alphabet, way, Measure::Cost, budget, deadline).map(Arc::new);
        Ok(Self { forward: compile(Way::Forward)?, backward: compile(Way::Backward)? })
    }
}

pub(super) struct SearchProblem<'a> {
    pub puzzle: &'a Puzzle,
    orbits: &'a Orbits,
    pub encoding: Encoding,
    pub start: Vec<u64>,
    target: GoalTest,
    stock: Stock,
    /// The way in which the shared closed set grows.
    pub shared: Way,
}

impl<'a> SearchProblem<'a> {
    pub fn new(
        puzzle: &'a Puzzle,
        orbits: &'a Orbits,
        start: &State,
        goal: &Goal,
        shared: Way,
    ) -> Self {
        let encoding = match shared {
            Way::Forward => {
                Encoding::merging(puzzle, goal, start.pieces.iter().copied().map(Want::Piece))
            }
            Way::Backward => {
                Encoding::merging(puzzle, goal, goal.patterns.iter().flatten().copied())
            }
        };
        Self {
            start: encoding.pack(start),
            target: GoalTest::new(&encoding, goal),
            stock: Stock::of(start, orbits, &encoding),
            puzzle,
            orbits,
            encoding,
            shared,
        }
    }

    pub fn anchor(&self) -> Anchor {
        match self.shared {
            Way::Forward => Anchor::Start(self.start.clone()),
            Way::Backward => Anchor::Goal(self.target.clone(), self.stock.clone()),
        }
    }

    pub fn has_anchor(&self, anchor: &Anchor) -> bool {
        match (self.shared, anchor) {
            (Way::Forward, Anchor::Start(start)) => *start == self.start,
            (Way::Backward, Anchor::Goal(target, stock)) => {
                *target == self.target && *stock == self.stock
            }
            _ => false,
        }
    }

    pub fn is_solved(&self, state: &[u64]) -> bool {
        self.target.accepts(&self.encoding.fields, state)
    }

    /// No more states than this can be reached.
    pub fn most_states(&self) -> f64 {
        self.stock.arrangements(&self.encoding.alphabet)
            * self.puzzle.successions().classes() as f64
    }

    fn completions(&self) -> Completions<'_> {
        Completions::new(self.puzzle, &self.encoding, &self.target, self.orbits, &self.stock)
    }

    /// A closed set that holds only the start, or only the states that meet the goal.
    pub fn seeded(
        &self,
        way: Way,
        spaces: &Spaces,
        budget: &Budget,
        deadline: Deadline<'_>,
    ) -> Result<ClosedSet, Halt> {
        let mut closed_set;
        if way == Way::Forward {
            closed_set = ClosedSet::new(&spaces.forward, budget)?;
            closed_set.seed(&self.start, deadline)?;
        } else {
            closed_set = ClosedSet::new(&spaces.backward, budget)?;
            closed_set.seed_all(self.completions(), deadline)?;
        }
        Ok(closed_set)
    }
}

/// Runs through the states that meet the goal without storing them, to learn if they are few.
pub(super) struct GoalCount<'a> {
    completions: Completions<'a>,
    /// Steps that are taken unasked: enough for patterns that leave little open.
    free_steps: u64,
    steps: u64,
    pub found: u64,
}

impl<'a> GoalCount<'a> {
    pub fn new(problem: &'a SearchProblem<'a>) -> Self {
        let free_steps = 256 + 8 * (problem.puzzle.cells() * problem.target.patterns()) as u64;
        Self { completions: problem.completions(), free_steps, steps: 0, found: 0 }
    }

    /// Goes on until it has done, in all, a small part of `work`.
    pub fn finishes_within(&mut self, work: u64, deadline: Deadline<'_>) -> Result<bool, Halt> {
        while self.steps < self.free_steps + work / 4 {
            self.steps += 1;
            if self.steps.is_multiple_of(1 << 14) {
                deadline.check()?;
            }
            match self.completions.step() {
                Completed::Found(_) => self.found += 1,
                Completed::Working => {}
                Completed::Finished => return Ok(true),
            }
        }
        Ok(false)
    }
}
