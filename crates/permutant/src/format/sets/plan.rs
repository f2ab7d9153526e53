//! Any puzzle as sets of numbered pieces, and as moves that bring all their powers: what the
//! writers of twsearch's and KPuzzle's formats share.

use std::collections::{HashMap, HashSet};

use super::ranked;
use super::rotations::is_rotation_name;
use crate::format::writing::{Unsupported, effects, joined, orbits, permutations, rotation_remark};
use crate::perm::Transform;
use crate::puzzle::{Action, Metric, Puzzle};

/// Both programs keep a piece's number in a byte.
const MOST_PIECES: usize = 255;

pub(crate) struct PlannedSet<'p> {
    pub name: String,
    pub cells: Vec<usize>,
    pub orientations: u8,
    /// The number of each label, from 0.
    pub numbers: HashMap<&'p str, usize>,
}

pub(crate) struct SetPlan<'p> {
    puzzle: &'p Puzzle,
    pub sets: Vec<PlannedSet<'p>>,
    /// For each cell, its set and its place there.
    pub places: Vec<(usize, usize)>,
    /// The moves to write, rotations last.
    pub moves: Vec<(&'p str, &'p Transform)>,
    /// Moves that only scrambles may use, and that are no rotations.
    pub others: Vec<(&'p str, &'p Transform)>,
}

/// A piece of the solved state.
pub(crate) struct Numbered {
    pub number: usize,
    pub orientation: u8,
    pub shown: u8,
}

impl<'p> SetPlan<'p> {
    pub fn of(puzzle: &'p Puzzle, lacks: &mut Unsupported) -> Self {
        let mut plan = Self {
            puzzle,
            sets: Vec::new(),
            places: Vec::new(),
            moves: Vec::new(),
            others: Vec::new(),
        };
        plan.choose_moves(lacks);
        plan.places = vec![(0, 0); puzzle.cells()];
        for (name, cells) in plan.partition() {
            let labels = ranked(cells.iter().map(|&cell| &*puzzle.setup().solved[cell].label));
            for (place, &cell) in cells.iter().enumerate() {
                plan.places[cell] = (plan.sets.len(), place);
            }
            let orientations = puzzle.pieces().cell_orientations[cells[0]];
            let numbers = labels.into_iter().zip(0..).collect();
            plan.sets.push(PlannedSet { name, cells, orientations, numbers });
        }
        if let Some(size) = plan.sets.iter().map(|set| set.cells.len()).find(|&n| n > MOST_PIECES) {
            lacks.add(format!(
                "more than {MOST_PIECES} cells that share their pieces (here {size})"
            ));
        }
        plan
    }

    fn choose_moves(&mut self, lacks: &mut Unsupported) {
        let (puzzle, effects) = (self.puzzle, effects(self.puzzle));
        let orientations = &puzzle.pieces().cell_orientations;
        let mut powers = HashMap::<(&str, bool), HashSet<Transform>>::new();
        let (mut partial, mut rotations) = (Vec::new(), Vec::new());
        for (rule, transform) in permutations(puzzle) {
            let name = rule.name.as_str();
            let is_amount = |c: char| c.is_ascii_digit() || c == '\'';
            let stems =
                (name.trim_end_matches(is_amount).len()..name.len()).map(|end| &name[..end]);
            let mut stems = stems.chain(name.strip_prefix('-'));
            let has =
                |stem| powers.get(&(stem, rule.searched)).is_some_and(|p| p.contains(transform));
            if stems.any(has) {
                continue;
            }
            let is_move = |power: &Transform| match rule.searched {
                true => effects.contains(power),
                false => puzzle.moves().doing(&Action::Permute(power.clone())).is_some(),
            };
            let (mut own, mut power) = (HashSet::new(), transform.clone());
            while !power.is_identity() && is_move(&power) {
                let next = power.then(transform, orientations);
                own.insert(std::mem::replace(&mut power, next));
            }
            let inverse = transform.inverse(orientations);
            if rule.searched && !power.is_identity() && effects.contains(&inverse) {
                partial.push(name);
            }
            own.insert(inverse);
            powers.insert((name, rule.searched), own);
            match rule.searched {
                true => self.moves.push((name, transform)),
                false if is_rotation_name(name) => rotations.push((name, transform)),
                false => self.others.push((name, transform)),
            }
        }
        let names = self.moves.iter().map(|&(name, _)| name);
        lacks.add_names(
            "moves named as its rotations are",
            names.filter(|name| is_rotation_name(name)),
        );
        if !partial.is_empty() {
            lacks.remedy = Some(match puzzle.setup().metric {
                Some(Metric::Quarter) => {
                    "export with --metric half, and pick the metric in that tool"
                }
                _ => "--closure powers makes every power of a move one move",
            });
        }
        lacks.add_names("moves whose powers are not single moves", partial.into_iter());
        self.moves.extend(rotations);
    }

    /// The puzzle's own sets, or else as few as keep the cells in order, or else its orbits.
    fn partition(&self) -> Vec<(String, Vec<usize>)> {
        if let Some(sets) = self.puzzle.sets() {
            return sets.list.iter().map(|s| (s.name.clone(), s.cells.clone().collect())).collect();
        }
        let orientations = &self.puzzle.pieces().cell_orientations;
        let mut parts: Vec<Vec<usize>> = Vec::new();
        for orbit in orbits(self.puzzle.cells(), self.moves.iter().map(|&(_, turn)| turn)) {
            match parts.last_mut() {
                Some(last)
                    if orientations[last[0]] == orientations[orbit[0]]
                        && last.len() + orbit.len() <= MOST_PIECES
                        && (orientations.len() <= MOST_PIECES || orbit.len() == 1) =>
                {
                    last.extend(orbit);
                }
                _ => parts.push(orbit),
            }
        }
        parts.iter_mut().for_each(|cells| cells.sort_unstable());
        let is_alone = parts.len() == 1;
        let name =
            |number: usize| if is_alone { "PIECES".into() } else { format!("PIECES{number}") };
        parts.into_iter().zip(1..).map(|(cells, number)| (name(number), cells)).collect()
    }

    pub fn solved(&self, set: &PlannedSet) -> Vec<Numbered> {
        let numbered = |&cell: &usize| {
            let piece = self.puzzle.solved().pieces[cell];
            let info = self.puzzle.pieces().info(piece.label);
            let number = set.numbers[info.name.as_str()];
            Numbered { number, orientation: piece.orientation, shown: info.orientations }
        };
        set.cells.iter().map(numbered).collect()
    }

    /// For each cell of `set`, the place from which its piece comes, and its twist on arrival.
    pub fn arrivals(&self, set: &PlannedSet, transform: &Transform) -> Vec<(usize, u8)> {
        let changes = set.cells.iter().map(|&cell| transform.change_into(cell));
        changes.map(|change| (self.places[change.from].1, change.twist)).collect()
    }

    /// What a reader of the file could not tell from it.
    pub fn remarks(&self, left_out: &[&str]) -> Vec<String> {
        let mut remarks = Vec::from_iter(rotation_remark(self.puzzle));
        if !self.places.is_sorted() {
            remarks.extend(self.sets.iter().map(|set| {
                format!(
                    "{} has the cells {}",
                    set.name,
                    joined(set.cells.iter().map(|c| c + 1), " ")
                )
            }));
        }
        if !left_out.is_empty() {
            remarks.push(format!("Left out, as only scrambles use them: {}", left_out.join(" ")));
        }
        remarks
    }
}
