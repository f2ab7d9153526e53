//! A puzzle as the generators of a GAP group. A piece that turns is a point for each orientation.

use std::collections::{HashMap, HashSet};

use super::parser::is_name_letter;
use crate::format::writing::{Unsupported, joined, plain, rotation_remark, searched};
use crate::perm::{Change, ColdSort, Transform, add_twists};
use crate::puzzle::Puzzle;

/// A comment that gives the number of points, for GAP has no way to mention one that never moves.
pub(super) const POINTS: &str = "# points:";

const KEYWORDS: &str = "and atomic break continue do elif else end false fi for function if in \
    local mod not od or quit QUIT readonly readwrite rec repeat return then true until while \
    Assert Info IsBound TryNextMethod Unbind";

pub(crate) fn write(puzzle: &Puzzle, lacks: &mut Unsupported) -> String {
    lacks.add_if(!puzzle.forbidden().is_empty(), "forbidden states");
    let alike = puzzle.pieces().labels.iter().filter(|info| info.count > 1);
    if alike.clone().next().is_some() && !are_told_apart(puzzle) {
        lacks.add_names("identical pieces", alike.map(|info| &*info.name));
    }
    let points = GapPoints::of(puzzle, lacks);

    let orientations = &puzzle.pieces().cell_orientations;
    let (mut moves, mut covered) = (Vec::new(), HashSet::new());
    for (rule, transform) in searched(puzzle) {
        let name = rule.name.as_str();
        if covered.insert(transform.clone()) {
            covered.insert(transform.inverse(orientations));
            moves.push((name, points.cycles(transform)));
        }
    }
    let names = || moves.iter().map(|&(name, _)| name);
    lacks.add_names("move names that are no variables", names().filter(|name| !is_name(name)));

    let mut lines =
        vec![format!("# {}", plain(puzzle.name())), format!("{POINTS} {}", points.count)];
    lines.extend(rotation_remark(puzzle).map(|remark| format!("# {remark}")));
    if points.count > puzzle.cells() {
        lines.push("# Each cell, in order, has a point for each orientation of its piece.".into());
    }
    if names().any(may_be_taken) {
        let fields = moves.iter().map(|(name, cycles)| format!("  {name} := {cycles}"));
        lines.push(format!("moves := rec(\n{}\n);", joined(fields, ",\n")));
        lines.push(format!(
            "puzzle := Group({});",
            joined(names().map(|n| format!("moves.{n}")), ", ")
        ));
    } else {
        lines.extend(moves.iter().map(|(name, cycles)| format!("{name} := {cycles};")));
        lines.push(format!("puzzle := Group({});", joined(names(), ", ")));
    }
    lines.join("\n") + "\n"
}

fn is_name(name: &str) -> bool {
    name.chars().all(is_name_letter)
        && !name.bytes().all(|byte| byte.is_ascii_digit())
        && !KEYWORDS.split_whitespace().any(|keyword| keyword == name)
}

/// GAP's own variables, such as `E` and `Size`, cannot be assigned to. Fields of a record can.
fn may_be_taken(name: &str) -> bool {
    let letters = name.matches(char::is_alphabetic).count();
    matches!(name, "E" | "X" | "Z") || letters > 2 || (letters == 2 && name != name.to_lowercase())
}

struct GapPoints {
    /// For each cell, its first point and how many it has.
    of_cell: Vec<(usize, u8)>,
    count: usize,
}

impl GapPoints {
    fn of(puzzle: &Puzzle, lacks: &mut Unsupported) -> Self {
        let mut points = Self { of_cell: Vec::new(), count: 0 };
        for piece in &puzzle.solved().pieces {
            let shown = puzzle.pieces().info(piece.label).orientations;
            points.of_cell.push((points.count, shown));
            points.count += usize::from(shown);
        }
        let mut changes = searched(puzzle).flat_map(|(_, transform)| transform.changes());
        let differ = changes.any(|c| points.of_cell[c.from].1 != points.of_cell[c.to].1);
        lacks.add_if(differ, "pieces that share cells, but differ in their orientations");
        points
    }

    fn cycles(&self, transform: &Transform) -> String {
        let changes = transform.changes().iter().flat_map(|change| {
            let ((from, shown), (to, _)) = (self.of_cell[change.from], self.of_cell[change.to]);
            (0..shown).map(move |turn| Change {
                from: from + usize::from(turn),
                to: to + usize::from(add_twists(turn, change.twist, shown)),
                twist: 0,
            })
        });
        let cycles = Transform::from_changes(changes).unwrap_or_default().cycles();
        let cycle =
            |cycle: &Vec<Change>| format!("({})", joined(cycle.iter().map(|c| c.from + 1), ","));
        if cycles.is_empty() { "()".into() } else { joined(cycles.iter().map(cycle), "") }
    }
}

/// Pairs of cells times moves. Beyond this, no proof is tried.
const MOST_WORK: usize = 1 << 24;

/// Whether the moves themselves tell alike pieces apart, as a cube's stickers are told apart by
/// the colours beside them. Numbering such pieces changes no count and no distance.
///
/// True only if no sequence exchanges alike pieces and leaves the solved state looking the same.
/// Such a sequence would keep each pair of cells in its orbit, and so keep every class that colour
/// refinement (Weisfeiler and Leman, 1968) finds.
fn are_told_apart(puzzle: &Puzzle) -> bool {
    let cells = puzzle.cells();
    if (cells * cells).saturating_mul(searched(puzzle).count().max(8)) > MOST_WORK {
        return false;
    }
    let orbits = pair_orbits(puzzle);
    let mut classes: Vec<usize> = puzzle.solved().pieces.iter().map(|p| p.label.into()).collect();
    let mut count = puzzle.pieces().labels.len();
    for _round in 0..8 {
        let mut numbers = HashMap::new();
        let refined = orbits.chunks(cells).zip(&classes).map(|(row, &own)| {
            let mut view: Vec<_> = row.iter().copied().zip(classes.iter().copied()).collect();
            view.cold_sort();
            let next = numbers.len();
            *numbers.entry((own, view)).or_insert(next)
        });
        classes = refined.collect();
        if std::mem::replace(&mut count, numbers.len()) == count {
            break;
        }
    }
    count == cells
}

/// For each ordered pair of cells, the first pair of its orbit.
fn pair_orbits(puzzle: &Puzzle) -> Vec<usize> {
    let cells = puzzle.cells();
    let moves: Vec<Vec<usize>> = searched(puzzle)
        .map(|(_, transform)| (0..cells).map(|cell| transform.change_into(cell).from).collect())
        .collect();
    let mut orbits = vec![usize::MAX; cells * cells];
    for first in 0..orbits.len() {
        let mut waiting = vec![first];
        while let Some(pair) = waiting.pop() {
            if orbits[pair] == usize::MAX {
                orbits[pair] = first;
                waiting.extend(moves.iter().map(|to| to[pair / cells] * cells + to[pair % cells]));
            }
        }
    }
    orbits
}
