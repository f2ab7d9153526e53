//! Goals that are subgroups, as goals that the engines take.
//!
//! The pieces that a subgroup shuffles freely get one label. If that leaves it few states, and no
//! other state looks like one of them, those are the goal of a puzzle with the same moves. Both are
//! shown by counting: the merged puzzle must have as many cosets as the real one. Otherwise all the
//! pieces that can take each other's places are merged, which gives a lower bound.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, OnceLock};

use num_bigint::BigUint;

use super::group::Group;
use super::{Places, Structure, Verdict};
use crate::error::{Error, ErrorKind, Result};
use crate::perm::{Change, ColdSort, DisjointSets, Transform, add_twists, identity};
use crate::puzzle::setup::{NamedPiece, Setup};
use crate::puzzle::{Goal, Label, Move, Pattern, Piece, Puzzle, State, Subgroup};
use crate::resources::{Budget, Control, Deadline, Quota, Stop};

/// The states that the searched moves can solve. The puzzle must be a group, with no `?` in its goal.
pub(crate) fn subgroup(puzzle: &Puzzle, most_states: usize) -> Result<Subgroup> {
    let control = Control::default();
    let budget = Budget::new(None, &control);
    let quota = Quota::new(Structure::MOST_STEPS, &budget, Deadline::new(&control, None));
    let group = Group::of(puzzle, &mut quota.clone()).map_err(|_| too_large())?;
    let mut is_moved = vec![false; puzzle.cells()];
    puzzle.search_transforms().flat_map(|own| own.2.cells()).for_each(|cell| is_moved[cell] = true);
    let patterns = puzzle.goal().patterns.clone();
    drop(quota);
    let known = AssertUnwindSafe((group, budget, control));
    let contains = move |state: &State| {
        let (group, budget, control) = &*known;
        let suits = |pattern: &&Pattern| {
            let mut cells = pattern.iter().zip(&state.pieces).zip(&is_moved);
            cells.all(|((want, &piece), &is_moved)| is_moved || want.accepts(piece))
        };
        let goal = Goal::new(patterns.iter().filter(suits).cloned().collect());
        let quota = &mut Quota::new(u64::MAX, budget, Deadline::new(control, None));
        !goal.patterns.is_empty() && group.verdict(state, &goal, quota) == Ok(Verdict::Solvable)
    };
    let (own, moves) = (AssertUnwindSafe(puzzle.clone()), puzzle.search_moves());
    Ok(Subgroup {
        moves,
        most_states,
        contains: Arc::new(move |state| own.check_state(state).is_ok() && contains(state)),
    })
}

pub(crate) fn too_large() -> Error {
    Error::new(ErrorKind::Limit, "the puzzle is too large to work out this subgroup")
}

/// One subgroup within the group of all the moves that a solution may have.
#[derive(Debug)]
pub(crate) struct Cosets {
    pub subgroup: Subgroup,
    pub free: Vec<Move>,
    real: Puzzle,
    /// The same moves on a cell for each turn of each cell, with a label of its own in each.
    points: Puzzle,
    whole: Group,
    part: Group,
    places: Places,
    /// For each state of the puzzle's own goal, as points.
    goals: Vec<(State, OnceLock<Arc<Merging>>)>,
}

/// The puzzle in which the subgroup of one of those states has few states.
#[derive(Debug)]
pub(crate) struct Merging {
    pub puzzle: Puzzle,
    /// It includes what the free moves can solve.
    pub goal: Goal,
    /// If not, states outside the subgroup meet the goal too.
    pub is_exact: bool,
    labels: HashMap<Look, Label>,
}

/// The orbit of a piece, and what it shows from one of its turns.
type Look = (usize, Vec<Piece>);

impl Cosets {
    /// `Stop::Spent` if the puzzle is too large.
    pub fn new(
        real: &Puzzle,
        subgroup: &Subgroup,
        free: &[Move],
        quota: &mut Quota<'_>,
    ) -> Result<Self, Stop> {
        let moves = &subgroup.moves[..];
        let points = real.edited(|setup| on_points(setup, real)).map_err(|_| Stop::Spent)?;
        let mut group = |moves: &[Move]| {
            let names = Vec::from_iter(real.move_names(moves));
            Group::of(&points.with_moves(&names).map_err(|_| Stop::Spent)?, quota)
        };
        let (whole, part) = (group(&[&real.search_moves(), moves, free].concat())?, group(moves)?);
        let goals = real.goal().patterns.iter().filter_map(|pattern| State::of_pattern(pattern));
        Ok(Self {
            subgroup: subgroup.clone(),
            free: free.into(),
            places: Places::of(&whole).ok_or(Stop::Spent)?,
            goals: goals.map(|goal| (shown(real, &goal), OnceLock::new())).collect(),
            real: real.clone(),
            points,
            whole,
            part,
        })
    }

    /// One for each state of the puzzle's own goal that the whole group makes of `start`.
    pub fn mergings(
        &self,
        start: &State,
        quota: &mut Quota<'_>,
    ) -> Result<Vec<Arc<Merging>>, Stop> {
        let (start, mut found) = (shown(&self.real, start), Vec::new());
        for (goal, merging) in &self.goals {
            if self.places.fixed.iter().all(|&cell| goal.pieces[cell] == start.pieces[cell])
                && self.whole.verdict(&start, &goal.into(), quota)? == Verdict::Solvable
            {
                let new = merging.get().is_none().then(|| self.merging(goal, quota)).transpose()?;
                new.into_iter().for_each(|new| _ = merging.set(new.into()));
                found.extend(merging.get().cloned());
            }
        }
        Ok(found)
    }

    /// `state` in the merged puzzle. The start that `merging` was given for must reach it.
    pub fn merged(&self, merging: &Merging, state: &State) -> State {
        let state = shown(&self.real, state);
        self.labelled(
            |place| merging.labels[&self.look(&state, place)],
            merging.puzzle.solved().clone(),
        )
    }

    fn look(&self, state: &State, place: usize) -> Look {
        let points = self.places.points(place).flatten();
        (self.places.orbit_of(place as u16), points.map(|&(cell, _)| state.pieces[cell]).collect())
    }

    fn labelled(&self, label: impl Fn(usize) -> Label, mut state: State) -> State {
        for place in 0..self.places.count() {
            let piece = Piece { label: label(place), orientation: 0 };
            self.places
                .points(place)
                .take(1)
                .flatten()
                .for_each(|&(cell, _)| state.pieces[cell] = piece);
        }
        state
    }

    fn merging(&self, goal: &State, quota: &mut Quota<'_>) -> Result<Merging, Stop> {
        let (count, mut known) = (self.places.count(), HashMap::new());
        let alike = |place| *known.entry(self.look(goal, place)).or_insert(place as u32);
        let finest = Vec::from_iter((0..count).map(alike));
        let joined = |classes: &[u32], pairs: &[(usize, usize)]| {
            let mut sets = DisjointSets(classes.into());
            pairs.iter().for_each(|&(a, b)| sets.join(a, b));
            sets.into_least()
        };
        let state_of = |classes: &[u32]| {
            self.labelled(|place| classes[place] as Label, self.points.solved().clone())
        };
        let mut counts = |classes: &[u32]| {
            let state = state_of(classes);
            Ok::<_, Stop>([self.whole.count(&state, quota)?, self.part.count(&state, quota)?])
        };
        let [all, solvable] = counts(&finest)?;
        let mut size_if_exact = |classes: &[u32]| {
            let [own_all, own_solvable] = counts(classes)?;
            Ok::<_, Stop>((&own_all * &solvable == &own_solvable * &all).then_some(own_solvable))
        };
        let joins = self.joins();
        let coarsest =
            joins.iter().fold(finest.clone(), |classes, [whole, _]| joined(&classes, whole));
        let mut best = size_if_exact(&coarsest)?
            .map_or((finest, solvable.clone()), |size| (coarsest.clone(), size));
        for pairs in joins.iter().flatten() {
            let classes = joined(&best.0, pairs);
            if classes != best.0
                && let Some(size) = size_if_exact(&classes)?
            {
                best = (classes, size);
            }
        }
        let is_exact = best.1 <= BigUint::from(self.subgroup.most_states);
        let classes = if is_exact { best.0 } else { coarsest };
        let solved = state_of(&classes).pieces;
        // Named by where they first lie, so that goals which differ by a rotation share a puzzle.
        let (mut firsts, mut is_fixed) = (HashMap::new(), vec![false; solved.len()]);
        self.places.fixed.iter().for_each(|&cell| is_fixed[cell] = true);
        let name = |cell: usize| {
            NamedPiece::upright(firsts.entry((is_fixed[cell], solved[cell])).or_insert(cell + 1))
        };
        let solved = (0..solved.len()).map(name).collect();
        let puzzle = self.points.edited(|setup| setup.solved = solved).map_err(|_| Stop::Spent)?;
        let label = |place| {
            Some(puzzle.solved().pieces[self.places.points(place).flatten().next()?.0].label)
        };
        let labels =
            (0..count).filter_map(|place| Some((self.look(goal, place), label(place)?))).collect();
        let patterns = [&self.subgroup.moves, &self.free]
            .into_iter()
            .try_fold(puzzle.goal().patterns.clone(), |patterns, moves| {
                puzzle.closure(patterns, moves, usize::MAX).ok_or(Stop::Spent)
            })?;
        Ok(Merging { goal: Goal::new(patterns), puzzle, is_exact, labels })
    }

    /// For each orbit of pieces under the subgroup, the largest first: the pairs of places whose joining
    /// merges its pieces, and those whose joining hides only the turns that the subgroup can give one.
    fn joins(&self) -> Vec<[Vec<(usize, usize)>; 2]> {
        let count = self.places.count();
        let mut orbits = DisjointSets(identity(count));
        for transform in self.subgroup.moves.iter().filter_map(|&step| self.points.transform(step))
        {
            (0..)
                .zip(self.places.sources(transform))
                .for_each(|(to, from)| orbits.join(to, from.into()));
        }
        let (orbits, mut joins) = (orbits.into_least(), vec![[Vec::new(), Vec::new()]; count]);
        for span in &self.places.spans {
            for place in span.places() {
                let turns =
                    (0..span.turns).map(|turn| span.first + span.turned(place - span.first, turn));
                let own =
                    &mut joins[turns.clone().map(|turn| orbits[turn]).min().unwrap_or(0) as usize];
                own[0].push((place, orbits[place] as usize));
                own[1].extend(
                    turns.filter(|&turn| orbits[turn] == orbits[place]).map(|turn| (place, turn)),
                );
            }
        }
        joins.retain(|own| !own[0].is_empty());
        joins.cold_sort_by_key(|own| std::cmp::Reverse(own[0].len()));
        joins
    }
}

/// What `state` shows at each turn of each cell, with a label for each turn of each label.
fn shown(puzzle: &Puzzle, state: &State) -> State {
    let pieces = puzzle.pieces();
    let firsts = running_sums(pieces.labels.iter().map(|info| info.orientations));
    let points = state
        .pieces
        .iter()
        .zip(&pieces.cell_orientations)
        .flat_map(|(&piece, &turns)| (0..turns).map(move |turn| pieces.turned(piece, turn)));
    let point = |own: Piece| Piece {
        label: (firsts[usize::from(own.label)] + usize::from(own.orientation)) as Label,
        orientation: 0,
    };
    State::new(points.map(point).collect())
}

/// From 0 up to the sum of all.
fn running_sums(counts: impl Iterator<Item = u8>) -> Vec<usize> {
    let mut sums = vec![0];
    counts.for_each(|count| sums.push(sums[sums.len() - 1] + usize::from(count)));
    sums
}

/// The moves act faithfully on the points, so they keep their numbers.
fn on_points(setup: &mut Setup, puzzle: &Puzzle) {
    let turns = &puzzle.pieces().cell_orientations;
    let firsts = &running_sums(turns.iter().copied());
    for generator in &mut setup.generators {
        let changes =
            generator.transform.changes().iter().flat_map(|&Change { to, from, twist }| {
                (0..turns[to]).map(move |turn| Change {
                    to: firsts[to] + usize::from(turn),
                    from: firsts[from] + usize::from(add_twists(turn, twist, turns[to])),
                    twist: 0,
                })
            });
        generator.transform = Transform::from_changes(changes).unwrap_or_default();
    }
    let Setup { name, dialect, generators, closure, metric, selection, .. } = std::mem::take(setup);
    let solved = (0..firsts[turns.len()]).map(NamedPiece::upright).collect();
    *setup =
        Setup { name, dialect, generators, closure, metric, selection, solved, ..Setup::default() };
}
