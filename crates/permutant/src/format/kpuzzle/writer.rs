//! A puzzle as a KPuzzle definition, with each list on one line.

use crate::format::sets::plan::{PlannedSet, SetPlan};
use crate::format::writing::{Unsupported, joined};
use crate::puzzle::Puzzle;

pub(crate) fn write(puzzle: &Puzzle, lacks: &mut Unsupported) -> String {
    let plan = SetPlan::of(puzzle, lacks);
    lacks.add_if(!puzzle.forbidden().is_empty(), "forbidden states");
    let orientations = &puzzle.pieces().cell_orientations;
    let misnamed = plan.moves.iter().filter(|&&(name, transform)| {
        // An amount makes the key stand for itself alone, with no powers.
        let family = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let stands_alone = || {
            transform.order(orientations) == Some(2) && plan.moves.iter().all(|(n, _)| *n != family)
        };
        !is_family(family) || (family != name && !stands_alone())
    });
    let what = "move names other than letters and `_`, with at most a layer number before them";
    lacks.add_names(what, misnamed.map(|&(name, _)| name));

    let orbit = |PlannedSet { name, cells, orientations, .. }: &PlannedSet| {
        let (name, size) = (quoted(name), cells.len());
        format!(
            "    {{ \"orbitName\": {name}, \"numPieces\": {size}, \"numOrientations\": {orientations} }}"
        )
    };
    let solved = plan.sets.iter().map(|set| (&*set.name, pattern(&plan, set)));
    let moves = plan.moves.iter().map(|&(name, transform)| {
        let part = |set| {
            let arrivals = plan.arrivals(set, transform);
            let sources = ("permutation", list(arrivals.iter().map(|(from, _)| from)));
            object(
                3,
                [sources, ("orientationDelta", list(arrivals.iter().map(|(_, twist)| twist)))],
            )
        };
        (name, object(2, plan.sets.iter().map(|set| (&*set.name, part(set)))))
    });
    let remarks = plan.remarks(&Vec::from_iter(plan.others.iter().map(|&(name, _)| name)));
    let comment = (!remarks.is_empty()).then(|| ("$comment", quoted(&remarks.join(". "))));
    let entries = [
        ("name", quoted(puzzle.name())),
        ("orbits", format!("[\n{}\n  ]", joined(plan.sets.iter().map(orbit), ",\n"))),
        ("defaultPattern", object(1, solved)),
        ("moves", object(1, moves)),
    ];
    object(0, comment.into_iter().chain(entries)) + "\n"
}

/// `R`, `2R` or `2-3Rw`.
fn is_family(name: &str) -> bool {
    let letters = name.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-');
    let layers = &name[..name.len() - letters.len()];
    let is_range = layers.split('-').count() <= 2 && !layers.split('-').any(str::is_empty);
    (layers.is_empty() || is_range)
        && !letters.is_empty()
        && letters.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
}

fn pattern(plan: &SetPlan, set: &PlannedSet) -> String {
    let pieces = plan.solved(set);
    let moduli = pieces.iter().map(|piece| piece.shown % set.orientations);
    let is_coarser = moduli.clone().any(|modulus| modulus != 0);
    let lists = [
        ("pieces", list(pieces.iter().map(|piece| piece.number))),
        ("orientation", list(pieces.iter().map(|piece| piece.orientation))),
    ];
    object(2, lists.into_iter().chain(is_coarser.then(|| ("orientationMod", list(moduli)))))
}

fn object<'a>(depth: usize, entries: impl IntoIterator<Item = (&'a str, String)>) -> String {
    let indent = "  ".repeat(depth);
    let line = |(key, value)| format!("{indent}  {}: {value}", quoted(key));
    format!("{{\n{}\n{indent}}}", joined(entries.into_iter().map(line), ",\n"))
}

fn list(items: impl Iterator<Item = impl ToString>) -> String {
    format!("[{}]", joined(items, ", "))
}

/// JSON itself leaves the controls above ASCII as they are, but a terminal would act on them.
fn quoted(text: &str) -> String {
    let escape = |c: char| match c.is_control() {
        true => format!("\\u{:04x}", u32::from(c)),
        false => c.to_string(),
    };
    serde_json::Value::from(text).to_string().chars().map(escape).collect()
}
