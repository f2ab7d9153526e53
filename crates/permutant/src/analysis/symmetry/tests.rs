use std::collections::{BTreeSet, HashSet};

use super::*;
use crate::analysis::tests::with_quota;
use crate::perm::Transform;
use crate::puzzle::setup::{Generator, Setup};
use crate::testing::{Case, layers_from};

/// A random case. In most, each written move is joined by its mirror image, or by its conjugates
/// under the first.
pub(crate) fn symmetric_case(seed: u64) -> Case {
    let mut case = Case::random(seed);
    let orientations = &case.puzzle.pieces().cell_orientations;
    let mirrored =
        |c: &Change| Change { twist: reflected(c.twist, true, orientations[c.to]), ..*c };
    let add_images = |setup: &mut Setup| {
        let Some(turn) = setup.generators.first().map(|g| g.transform.clone()) else { return };
        let image = |t: &Transform| match seed % 3 {
            0 => Transform::from_changes(t.changes().iter().map(mirrored)).unwrap(),
            _ => turn.inverse(orientations).then(t, orientations).then(&turn, orientations),
        };
        for original in setup.generators.clone() {
            let images =
                std::iter::successors(Some(image(&original.transform)), |t| Some(image(t)));
            for (transform, name) in images.zip(["x", "y", "z"]) {
                let name = format!("{}{name}", original.name);
                setup.generators.push(Generator { name, transform, ..original.clone() });
            }
        }
    };
    if !seed.is_multiple_of(5) {
        case.puzzle = case.puzzle.edited(add_images).unwrap();
    }
    case
}

#[test]
fn known_puzzles_have_their_known_groups() {
    let cases = [
        ("lrx:9", 2, 2),
        ("lx:9", 1, 1),
        ("pancake:7", 1, 1),
        ("slide:4x4", 8, 2),
        ("slide:3x5", 4, 1),
        ("loopover:4x4", 128, 128),
        ("cube:2", 6, 6),
        ("cube:3", 48, 48),
    ];
    for (name, of_moves, of_solved) in cases {
        let puzzle = Puzzle::builtin(name).unwrap();
        let sizes = [None, Some(puzzle.solved())].map(|s| Symmetry::group(&puzzle, s, 500).len());
        assert_eq!(sizes, [of_moves, of_solved], "{name}");
    }
}

#[test]
fn powers_of_the_moves_do_not_hide_symmetries() {
    let puzzle = Puzzle::builtin("loopover:4x4").unwrap();
    let squared = |g: &Generator| Generator {
        name: format!("{}x", g.name),
        transform: g.transform.repeated(2, &[1; 16]),
        ..g.clone()
    };
    let add_squares = |setup: &mut Setup| {
        setup.generators.extend(setup.generators.clone().iter().map(squared));
    };
    let puzzle = puzzle.edited(add_squares).unwrap();
    assert_eq!(Symmetry::group(&puzzle, Some(puzzle.solved()), 128).len(), 128);
}

#[test]
fn a_group_too_large_gives_way_to_a_subgroup() {
    let swaps: String = (2..=12).map(|cell| format!("to{cell}x = '(1 {cell})'\n")).collect();
    let star = Puzzle::from_definition(&format!("[moves]\n{swaps}")).unwrap();
    assert_eq!(Symmetry::group(&star, Some(star.solved()), 128).len(), 120);
}

#[test]
fn symmetries_are_a_group_that_keeps_every_layer() {
    let (mut symmetric, mut mirrored) = (0, 0);
    for seed in 0..700 {
        let Case { puzzle, start, .. } = symmetric_case(seed);
        let group = Symmetry::group(&puzzle, Some(&start), 24);
        if group.len() == 1 {
            continue;
        }
        symmetric += 1;
        mirrored += usize::from(group.iter().any(|symmetry| symmetry.mirrors));
        let orbit = |state: &State| -> BTreeSet<State> {
            group.iter().map(|symmetry| symmetry.image(&puzzle, state)).collect()
        };
        for layer in layers_from(&puzzle, &start) {
            let members: HashSet<_> = layer.iter().collect();
            for state in layer.iter().take(5) {
                assert_eq!(group[0].image(&puzzle, state), *state, "seed {seed}");
                let own = orbit(state);
                let is_alike = |other: &State| members.contains(other) && orbit(other) == own;
                assert!(own.iter().all(is_alike), "seed {seed}");
            }
        }
    }
    assert!(symmetric > 100 && mirrored > 3, "{symmetric}, {mirrored}");
}

#[test]
fn large_groups_are_counted_in_few_steps() {
    // A torus has two dihedral groups, and may be transposed.
    for (name, order) in [("pancake:7", 1u32), ("cube:7", 48), ("loopover:12x12", 2 * 24 * 24)] {
        let puzzle = Puzzle::builtin(name).unwrap();
        let count = with_quota(|quota| count_symmetries(&puzzle, &mut quota.with_steps(1 << 25)));
        assert_eq!(count, Ok(order.into()), "{name}");
    }
}
