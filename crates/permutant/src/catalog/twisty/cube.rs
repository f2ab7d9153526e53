//! Cubes of any size.

use std::ops::RangeInclusive;

use super::solid::{Axis, Point, Solid, blend, for_scrambles};
use super::{Face, grid, stickered};
use crate::catalog::size::Size;
use crate::error::Result;
use crate::puzzle::Puzzle;
use crate::puzzle::limits::MAX_CELLS;
use crate::puzzle::setup::{Colour, Generator, Setup};

const LARGEST: usize = (MAX_CELLS / 6).isqrt();

pub(super) const FACES: [Face; 6] = [
    Face { letter: "U", colour: Colour::WHITE, place: (0, 1) },
    Face { letter: "R", colour: Colour::RED, place: (1, 2) },
    Face { letter: "F", colour: Colour::GREEN, place: (1, 1) },
    Face { letter: "D", colour: Colour::YELLOW, place: (2, 1) },
    Face { letter: "L", colour: Colour::ORANGE, place: (1, 0) },
    Face { letter: "B", colour: Colour::BLUE, place: (1, 3) },
];

/// For each face: the way that it looks, and the ways that are down and right in the net.
const FRAMES: [[Point; 3]; 6] = [
    [[0, 1, 0], [0, 0, 1], [1, 0, 0]],
    [[1, 0, 0], [0, -1, 0], [0, 0, -1]],
    [[0, 0, 1], [0, -1, 0], [1, 0, 0]],
    [[0, -1, 0], [0, 0, -1], [1, 0, 0]],
    [[-1, 0, 0], [0, -1, 0], [0, 0, 1]],
    [[0, 0, -1], [0, -1, 0], [-1, 0, 0]],
];

/// A cube of `side` rows and columns a face, with stickers at `spots`. Neighbours are 2 apart.
pub(super) fn solid(side: usize, spots: &[(usize, usize)]) -> Solid {
    let offset = |index: usize| 2 * index as i32 + 1 - side as i32;
    let face = |[out, down, right]: [Point; 3]| {
        spots.iter().map(move |&(row, column)| {
            blend([(side as i32, out), (offset(row), down), (offset(column), right)])
        })
    };
    Solid::new(FRAMES.into_iter().flat_map(face).collect())
}

/// x, y and z, which follow R, U and F.
pub(super) fn rotations(solid: &Solid) -> Result<Vec<Generator>> {
    let axes = [("x", [1, 0, 0]), ("y", [0, 1, 0]), ("z", [0, 0, 1])];
    axes.into_iter().map(|(name, axis)| solid.axis(axis).rotation(name)).collect()
}

/// Search turns a face with any number of the layers behind it, up to the middle. On an even cube,
/// turning one half is turning the other and rotating, so only U, R and F take a whole half.
pub(in crate::catalog) fn cube(size: Size) -> Result<Setup> {
    let side = size.side(2..=LARGEST)?;
    // For each of six faces: its wide turns, its slices, and a share of the other moves.
    let (face, ring, half) = (side * side, 4 * side, side / 2);
    let changes = half * face + ring * half * (half + 1) / 2 + ring * (half + 2) + 4 * face;
    // Each has three powers.
    Puzzle::check_size(6 * face, 3 * 6 * (side + 2), 3 * 6 * changes)?;
    let spots = grid(side, side);
    let solid = solid(side, &spots);
    let axes = FRAMES.map(|[out, ..]| solid.axis(out));
    let faces = || FACES.iter().map(|face| face.letter).zip(&axes);
    let turn = |name: String, axis: &Axis, layers: RangeInclusive<usize>| {
        axis.turn(name, |height| layers.contains(&(((side as i32 - 1 - height) / 2 + 1) as usize)))
    };
    let mut moves = Vec::new();
    let deepest = if side == 3 { 2 } else { side / 2 };
    for depth in 1..=deepest {
        for (index, (letter, axis)) in faces().enumerate() {
            let name = match depth {
                1 => letter.to_owned(),
                2 => format!("{letter}w"),
                _ => format!("{depth}{letter}w"),
            };
            let searched = 2 * depth < side || (2 * depth == side && index < 3);
            moves.push(Generator { searched, ..turn(name, axis, 1..=depth)? });
        }
    }
    // The notation makes every other turn out of those. These have moves of their own so that
    // search can be given them.
    let mut others = Vec::new();
    for (letter, axis) in faces().filter(|_| side > 2) {
        others.push(turn(letter.to_lowercase(), axis, 1..=2)?);
    }
    // On the 3x3x3, a move `2U` would give `R2U` two readings.
    for layer in (2..=side.div_ceil(2)).filter(|_| side > 3) {
        for (letter, axis) in faces() {
            others.push(turn(format!("{layer}{letter}"), axis, layer..=layer)?);
        }
    }
    for (name, face) in [("M", 4), ("E", 3), ("S", 2)].into_iter().filter(|_| side % 2 == 1) {
        others.push(axes[face].turn(name, |height| height == 0)?);
    }
    moves.extend(others.into_iter().map(for_scrambles).chain(rotations(&solid)?));
    Ok(Setup {
        layers: Some(side),
        ..stickered(size.name(side), &FACES, &spots, moves, ["x", "y"])
    })
}
