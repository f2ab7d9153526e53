//! Which moves turn the whole puzzle. These formats mark them only by their names, which an ordinary
//! move may have too.

use std::collections::HashSet;

use super::derived::DerivedMove;
use crate::perm::{Change, Transform, add_twists};
use crate::puzzle::setup::{Generator, Setup};

/// A puzzle with fewer cells is too small for it to mean anything that a move changes most of them.
const FEWEST_CELLS: usize = 8;
/// The symmetries of a dodecahedron, and the greatest order of one that a puzzle is likely to have.
const MOST_ORIENTATIONS: usize = 120;
const GREATEST_ORDER: u64 = 6;

/// twsearch's rule: `x`, `y` and `z`, also with `2` or `'`, and names such as `Fv` and `D_BRv`.
pub(crate) fn is_rotation_name(name: &str) -> bool {
    let is_axis = |axis: &str| {
        !axis.is_empty() && axis.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_')
    };
    matches!(name.strip_suffix(['2', '\'']).unwrap_or(name), "x" | "y" | "z")
        || name.strip_suffix('v').is_some_and(is_axis)
}

/// Takes out of the search, and names, the moves that are named as rotations and act as such.
///
/// A rotation takes each move to a move, and changes most of the cells that those change. Where a file
/// lists only some of a puzzle's turns, it may not.
/// There, those that change most cells are rotations if one derives a move or takes some move to a
/// move, or if together they generate no more than the orientations of a solid.
pub(crate) fn leave_out_rotations(
    setup: &mut Setup,
    derived: &[DerivedMove],
    is_named: impl Fn(&str) -> bool,
) -> Vec<String> {
    let orientations = &setup.orientations;
    let searched = setup.generators.iter().filter(|generator| generator.searched);
    let (named, turns): (Vec<_>, Vec<_>) =
        searched.partition(|generator| is_named(&generator.name));
    if named.is_empty() || turns.is_empty() {
        return Vec::new();
    }
    let both_ways =
        |turn: &&Generator| [turn.transform.clone(), turn.transform.inverse(orientations)];
    let effects: HashSet<_> = turns.iter().flat_map(both_ways).collect();
    let derivations = derived.iter().filter(|derived| derived.searched && !is_named(&derived.name));
    let words = derivations
        .flat_map(|derived| derived.sequence.split(|c: char| !c.is_alphabetic() && c != '_'));
    let deriving: HashSet<_> = words.collect();

    let turning: HashSet<_> = turns.iter().flat_map(|turn| turn.transform.cells()).collect();
    let is_sizeable = orientations.len() >= FEWEST_CELLS;
    let (mut rotations, mut large, mut is_twisty) = (Vec::new(), Vec::new(), false);
    for generator @ Generator { name, transform, .. } in named {
        let mut leaving =
            Vec::from_iter((0..orientations.len()).map(|to| Change { to, from: to, twist: 0 }));
        transform.changes().iter().for_each(|&change| leaving[change.from] = change);
        let met =
            turns.iter().filter(|turn| turn.transform.cells().any(|cell| transform.touches(cell)));
        let is_kept = |turn: &&Generator| {
            let image = conjugate(&turn.transform, &leaving, orientations);
            // To reverse a turn where it is takes a mirror.
            image == turn.transform
                || (effects.contains(&image) && image != turn.transform.inverse(orientations))
        };
        let kept = Vec::from_iter(met.map(is_kept));
        let is_wide =
            2 * transform.cells().filter(|cell| turning.contains(cell)).count() > turning.len();
        rotations.extend((is_wide && !kept.contains(&false)).then(|| name.clone()));
        if 4 * transform.changes().len() >= 3 * orientations.len() {
            let is_short =
                transform.order(orientations).is_some_and(|order| order <= GREATEST_ORDER);
            is_twisty |= deriving.contains(name.trim_end_matches(['2', '\'']))
                || (is_sizeable && is_short && kept.contains(&true));
            large.push(generator);
        }
    }
    if is_twisty || (is_sizeable && large.len() > 1 && generate_few(&large, orientations)) {
        rotations.extend(large.into_iter().map(|generator| generator.name.clone()));
    }
    let rotations: HashSet<_> = rotations.into_iter().collect();
    let turned =
        setup.generators.iter_mut().filter(|generator| rotations.contains(&generator.name));
    let leave_out = |generator: &mut Generator| {
        generator.searched = false;
        generator.name.clone()
    };
    turned.map(leave_out).collect()
}

fn generate_few(generators: &[&Generator], orientations: &[u8]) -> bool {
    let (mut seen, mut waiting) = (HashSet::new(), vec![Transform::default()]);
    while let Some(element) = waiting.pop().filter(|_| seen.len() <= MOST_ORIENTATIONS) {
        let next =
            generators.iter().map(|generator| element.then(&generator.transform, orientations));
        waiting.extend(next.filter(|next| seen.insert(next.clone())));
    }
    seen.len() <= MOST_ORIENTATIONS
}

/// What `turn` becomes once the puzzle is rotated. `leaving` has the rotation's change from each cell.
fn conjugate(turn: &Transform, leaving: &[Change], orientations: &[u8]) -> Transform {
    let moved = |change: &Change| {
        let (to, from, ways) = (leaving[change.to], leaving[change.from], orientations[change.to]);
        let twist = add_twists(add_twists(change.twist, to.twist, ways), ways - from.twist, ways);
        Change { to: to.to, from: from.to, twist }
    };
    Transform::from_changes(turn.changes().iter().map(moved)).expect("a conjugate is a permutation")
}
