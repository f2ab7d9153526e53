//! What a puzzle's moves imply, gathered for a caller.

use num_bigint::BigUint;

use crate::analysis::{Anatomy, Groupoid, Orbit, Structure, count_symmetries};
use crate::bfs::{ClosedSet, Origin};
use crate::error::Result;
use crate::options::Options;
use crate::puzzle::{Puzzle, State};
use crate::resources::{Activity, Halt, Quota, Stop};
use crate::solver::Engines;
use crate::space::{Measure, Space, Way};

/// Words of successors made in counting states one by one: a second's worth or so.
const MOST_WORK: u64 = 1 << 26;
/// The steps that counting symmetries may take.
const SYMMETRY_STEPS: u64 = 1 << 29;
const SHAPE_STEPS: u64 = 1 << 31;

/// The structure of a puzzle, as far as it was found within the limits.
///
/// ```
/// use permutant::{Options, Puzzle};
///
/// let puzzle = Puzzle::builtin("lrx:5")?;
/// let info = puzzle.info(puzzle.solved(), &Options::default())?;
/// assert_eq!(info.states.as_deref(), Some("120"));
/// assert_eq!(info.symmetries.as_deref(), Some("2"));
/// assert_eq!(info.halt, None);
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Info {
    /// The exact number of states that can be reached, in decimal; `None` if it is not known.
    pub states: Option<String>,
    /// The pieces that move, in the order of their first cells; `None` if a limit came first, or the
    /// pieces have shapes, glide or are stacked.
    /// Where moves can be blocked, these are the orbits that the pieces would have otherwise.
    pub orbits: Option<Vec<Orbit>>,
    /// In decimal, the ways in which renumbering the cells and their orientations can permute the
    /// moves, costs kept; on a sliding board, its edges. Mirrors count, and the labels play no
    /// part. `None` if it is not known, or if rules can forbid a move.
    pub symmetries: Option<String>,
    /// For people: the lower bounds that a search would come to use on endless hard inputs, within
    /// the memory allowed. Empty for a sliding board, and for a puzzle that is small enough without.
    pub bounds: Vec<String>,
    /// The caller's limit that left something unknown, if one did.
    pub halt: Option<Halt>,
}

impl Puzzle {
    /// Finds the pieces and their orbits, and counts the states that `start` reaches. It takes some
    /// seconds at most, and leaves unknown what would take longer.
    ///
    /// ```
    /// use permutant::{Options, Puzzle};
    ///
    /// let puzzle = Puzzle::builtin("slide:4x4")?;
    /// let info = puzzle.info(puzzle.solved(), &Options::default())?;
    /// assert_eq!(info.states.as_deref(), Some("10461394944000"));
    /// # Ok::<(), permutant::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `start` belongs to another puzzle. Reaching a limit is no error.
    pub fn info(&self, start: &State, options: &Options) -> Result<Info> {
        self.check_state(start)?;
        let engines = Engines::new(self, options.clone());
        let (context, _busy) = (&engines.context, engines.context.threads.occupy());
        let quota = Quota::new(Structure::MOST_STEPS, &context.budget, context.deadline());
        quota.deadline.control.report(Activity::Counting, 0);
        let orbits = Anatomy::of(self, &mut quota.clone()).map(|anatomy| anatomy.orbits());
        let states = match self.count_by_structure(start, &mut quota.clone()) {
            Err(Stop::Spent | Stop::Halted(Halt::Memory)) => self.count_one_by_one(start, &quota),
            states => states,
        };
        let symmetries = match self.has_rules() {
            true => Err(Stop::Spent),
            false => count_symmetries(self, &mut quota.with_steps(SYMMETRY_STEPS)),
        };
        let bounds = match engines.describe_bounds(quota.deadline) {
            Err(Halt::Memory) => Ok(Vec::new()),
            bounds => bounds.map_err(Stop::Halted),
        };
        let stops = [states.as_ref().err(), symmetries.as_ref().err(), orbits.as_ref().err()];
        let halt = stops.into_iter().chain([bounds.as_ref().err()]).find_map(|stop| match stop {
            Some(&Stop::Halted(halt)) => Some(halt),
            _ => None,
        });
        let [states, symmetries] = [states, symmetries].map(|count| Some(count.ok()?.to_string()));
        Ok(Info {
            states,
            symmetries,
            orbits: orbits.ok(),
            bounds: bounds.unwrap_or_default(),
            halt,
        })
    }

    fn count_by_structure(&self, start: &State, quota: &mut Quota<'_>) -> Result<BigUint, Stop> {
        match Structure::new(self).class(start, quota)? {
            Some(class) => class.count(quota),
            None => Groupoid::new(self, start, &mut quota.with_steps(SHAPE_STEPS))?.count(quota),
        }
    }

    fn count_one_by_one(&self, start: &State, quota: &Quota<'_>) -> Result<BigUint, Stop> {
        let encoding = Origin::From(start).encoding(self);
        // With three stacks or more, every way to deal out the discs can be reached.
        if let Some(discs) = encoding
            .graph
            .as_ref()
            .and_then(|graph| graph.as_discs())
            .filter(|discs| discs.stacks > 2)
        {
            return Ok(BigUint::from(discs.stacks).pow(discs.count() as u32));
        }
        let (budget, deadline) = (quota.budget, quota.deadline);
        let space =
            Space::for_listing(self, &encoding, (Way::Forward, Measure::Count), budget, deadline)?;
        let words = space.words() as u64;
        let mut closed_set = ClosedSet::new(&space.into(), budget)?;
        closed_set.seed(&encoding.pack(start), deadline)?;
        while !closed_set.is_complete() {
            if (closed_set.work() + closed_set.backlog()) * words > MOST_WORK {
                return Err(Stop::Spent);
            }
            closed_set.grow(deadline)?;
        }
        Ok((0..closed_set.len()).filter(|&number| closed_set.is_first_visit(number)).count().into())
    }
}
