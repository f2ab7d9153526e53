//! The pyraminx without its tips, which turn on their own and are no part of the puzzle.

use super::solid::{Point, Solid, blend};
use super::{Face, grid, stickered};
use crate::error::Result;
use crate::puzzle::setup::{Colour, Setup};

const UP: Point = [1, 1, 1];
const LEFT: Point = [1, -1, -1];
const RIGHT: Point = [-1, 1, -1];
const BACK: Point = [-1, -1, 1];

const FACES: [Face; 4] = [
    Face { letter: "F", colour: Colour::GREEN, place: (0, 1) },
    Face { letter: "L", colour: Colour::RED, place: (0, 0) },
    Face { letter: "R", colour: Colour::BLUE, place: (0, 2) },
    Face { letter: "D", colour: Colour::YELLOW, place: (1, 1) },
];

/// The two rows of a face, the one nearer `apex` first. Each sticker is the centroid of its
/// triangle, in ninths of the face's corners.
fn rows(apex: Point, left: Point, right: Point) -> [[Point; 3]; 2] {
    let weights = [[[4, 4, 1], [5, 2, 2], [4, 1, 4]], [[2, 5, 2], [1, 4, 4], [2, 2, 5]]];
    weights.map(|row| row.map(|[a, l, r]| blend([(a, apex), (l, left), (r, right)])))
}

pub(in crate::catalog) fn pyraminx() -> Result<Setup> {
    // D hangs from F, so it points down.
    let mut below = rows(BACK, LEFT, RIGHT);
    below.reverse();
    let faces = [rows(UP, LEFT, RIGHT), rows(UP, BACK, LEFT), rows(UP, RIGHT, BACK), below];
    let solid = Solid::new(faces.as_flattened().as_flattened().to_vec());
    let corners = [("U", UP), ("L", LEFT), ("R", RIGHT), ("B", BACK)];
    let axes = corners.map(|(name, corner)| (name, solid.axis(corner)));
    let turns = axes.iter().map(|(name, axis)| axis.turn(*name, |height| height > 0));
    let rotations = axes.iter().map(|(name, axis)| axis.rotation(format!("{name}v")));
    let moves = turns.chain(rotations).chain([axes[0].1.rotation("y")]).collect::<Result<_>>()?;
    Ok(stickered("pyraminx".into(), &FACES, &grid(2, 3), moves, ["Uv", "Lv"]))
}
