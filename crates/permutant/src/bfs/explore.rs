//! Counting the states at each distance, by the engine that suits the size of the puzzle.

use super::census::{
    DENSE_SPEEDUP, MOST_NUMBERED, STEPS_FOR_STRUCTURE, foresee, unless_too_costly,
};
use super::dense::{Dense, DenseCount, Reach};
use super::packed::PackedCount;
use super::{Census, Origin, external};
use crate::analysis::Structure;
use crate::error::Result;
use crate::options::{Context, Options};
use crate::puzzle::Puzzle;
use crate::resources::{Deadline, Halt, Quota};
use crate::runtime::CpuLevel;
use crate::scale::{Scale, share_machine};

/// This many are counted in about the time that it takes to set up a dense search.
const FEW_STATES: u64 = 50_000;

impl Puzzle {
    /// Counts the states at each distance, and lists at most `farthest` of those that lie farthest.
    ///
    /// ```
    /// use permutant::{Options, Origin, Puzzle};
    ///
    /// let puzzle = Puzzle::builtin("pancake:4")?;
    /// let census = puzzle.explore(Origin::From(puzzle.solved()), 10, &Options::default())?;
    /// assert_eq!(census.counts, [1, 3, 6, 11, 3]);
    /// # Ok::<(), permutant::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `origin` belongs to another puzzle. Reaching a limit is no error.
    pub fn explore(
        &self,
        origin: Origin<'_>,
        farthest: usize,
        options: &Options,
    ) -> Result<Census> {
        self.explore_at_scale(origin, farthest, options, &Scale::default())
    }

    /// As [`Puzzle::explore`], with the help of a disk. With a folder, every finished layer is a
    /// checkpoint, and the same call carries on from the last, also under other limits.
    ///
    /// ```
    /// use permutant::{Options, Origin, Puzzle, Scale};
    ///
    /// let folder = tempfile::tempdir()?;
    /// let (mut scale, mut options) = (Scale::default(), Options::default());
    /// (scale.work, options.max_depth) = (Some(folder.path().into()), Some(1));
    /// let puzzle = Puzzle::builtin("pancake:3")?;
    /// let origin = Origin::From(puzzle.solved());
    /// assert_eq!(puzzle.explore_at_scale(origin, 0, &options, &scale)?.counts, [1, 2]);
    /// options.max_depth = None;
    /// assert_eq!(puzzle.explore_at_scale(origin, 0, &options, &scale)?.counts, [1, 2, 2, 1]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// Also if the folder is in use, is for other work, is damaged or cannot be written; or if a
    /// rank is lost.
    pub fn explore_at_scale(
        &self,
        origin: Origin<'_>,
        farthest: usize,
        options: &Options,
        scale: &Scale,
    ) -> Result<Census> {
        match origin {
            Origin::From(start) => self.check_state(start)?,
            Origin::To(goal) => self.check_goal(goal)?,
        }
        let context = Context::new(share_machine(options.clone(), scale.transport.as_deref()));
        if !scale.is_plain() {
            return external::lead(self, origin, farthest, &context, scale);
        }
        let (deadline, _busy) = (context.deadline(), context.threads.occupy());
        let mut packed = PackedCount::new(self, origin, &context, deadline);
        match choose(self, origin, &mut packed, &context, deadline) {
            Ok(Choice::Finished) => Ok(packed.into_census(None, farthest)),
            Ok(Choice::Dense(dense)) => {
                let known = packed.into_counts();
                dense.count(known, farthest, CpuLevel::best(), &context, deadline)
            }
            Ok(Choice::TooLarge(bytes)) => {
                let census = packed.into_census(Some(Halt::Memory), farthest);
                Ok(Census { memory_needed: Some(context.cap_for(bytes)), ..census })
            }
            Err(halt) => Ok(packed.into_census(Some(halt), farthest)),
        }
    }
}

enum Choice {
    /// The search over packed states has finished the count.
    Finished,
    Dense(Box<DenseCount>),
    /// The bytes needed.
    TooLarge(f64),
}

/// The search over packed states goes first, so that a small count never waits for the structure.
fn choose(
    puzzle: &Puzzle,
    origin: Origin<'_>,
    packed: &mut PackedCount<'_>,
    context: &Context,
    deadline: Deadline<'_>,
) -> Result<Choice, Halt> {
    // Where not even so few fit, the structure may still tell what would.
    let mut fill = match packed.fill(FEW_STATES) {
        Ok(true) => return Ok(Choice::Finished),
        Err(halt) if halt != Halt::Memory => return Err(halt),
        first => move |most| first.and_then(|_| packed.fill(most)),
    };
    let Context { options, budget, threads, .. } = context;
    let quota = &mut Quota::new(STEPS_FOR_STRUCTURE, budget, deadline);
    let structure = Structure::new(puzzle);
    if let Some((start, states)) = unless_too_costly(foresee(&structure, origin, quota))? {
        let mut needed = None;
        if states < MOST_NUMBERED && budget.could_allow(Dense::least_bytes(states) as u64) {
            if options.max_depth.is_some() && fill((states / DENSE_SPEEDUP) as u64)? {
                return Ok(Choice::Finished);
            }
            let dense = structure.anatomy(quota).and_then(|anatomy| {
                let reach =
                    Reach { anatomy, origin: &start, way: origin.way(), states: states as u64 };
                DenseCount::new(reach, threads, quota)
            });
            if let Some(dense) = unless_too_costly(dense)? {
                let bytes = dense.bytes();
                if budget.could_allow(bytes) {
                    return Ok(Choice::Dense(Box::new(dense)));
                }
                needed = Some(bytes as f64);
            }
        } else {
            needed = Some(Dense::usual_bytes(states));
        }
        // With either limit the user asks for the first layers, whether or not all would fit.
        if let Some(bytes) =
            needed.filter(|_| options.max_depth.is_none() && options.time.is_none())
        {
            return Ok(Choice::TooLarge(bytes));
        }
    }
    fill(u64::MAX).map(|_| Choice::Finished)
}
