//! The twisty puzzles. Each cell is a sticker, labelled with the letter of its face.

mod names;
mod solid;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;

use super::families::SizeText;
use crate::error::Result;
use crate::puzzle::limits::MAX_CELLS;
use crate::puzzle::setup::{Colour, Generator, NamedPiece, Setup};
use crate::puzzle::{Closure, Layout, Puzzle};
use solid::{Point3, Solid, TurnAxis, blend, for_scrambles};

/// A face, and the row and column of the net at which it is drawn, counted in faces.
#[derive(Clone, Copy)]
struct Face {
    letter: &'static str,
    colour: Colour,
    place: (usize, usize),
}

/// A puzzle whose faces each have stickers at `spots`, which are rows and columns in reading order.
fn stickered(
    name: String,
    faces: &[Face],
    spots: &[(usize, usize)],
    generators: Vec<Generator>,
    rotations: [&str; 2],
) -> Setup {
    let (height, width) = spots.last().map_or((0, 0), |&(row, column)| (row + 1, column + 1));
    let stickers = faces.iter().flat_map(|face| spots.iter().map(move |spot| (face, spot)));
    let mut rows: Vec<Vec<Option<usize>>> = Vec::new();
    for (cell, (face, (row, column))) in stickers.clone().enumerate() {
        let (row, column) = (face.place.0 * height + row, face.place.1 * width + column);
        rows.resize(rows.len().max(row + 1), Vec::new());
        let places = &mut rows[row];
        places.resize(places.len().max(column + 1), None);
        places[column] = Some(cell);
    }
    Setup {
        name,
        solved: stickers.map(|(face, _)| NamedPiece::upright(face.letter)).collect(),
        layout: Some(Layout { rows }),
        colours: faces.iter().map(|face| (face.letter.into(), face.colour)).collect(),
        closure: Closure::Powers,
        generators,
        rotations: rotations.map(String::from).into(),
        ..Setup::default()
    }
}

fn grid(rows: usize, columns: usize) -> Vec<(usize, usize)> {
    (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))).collect()
}

const LARGEST_CUBE: usize = (MAX_CELLS / 6).isqrt();

const CUBE_FACES: [Face; 6] = [
    Face { letter: "U", colour: Colour::WHITE, place: (0, 1) },
    Face { letter: "R", colour: Colour::RED, place: (1, 2) },
    Face { letter: "F", colour: Colour::GREEN, place: (1, 1) },
    Face { letter: "D", colour: Colour::YELLOW, place: (2, 1) },
    Face { letter: "L", colour: Colour::ORANGE, place: (1, 0) },
    Face { letter: "B", colour: Colour::BLUE, place: (1, 3) },
];

/// For each face: the way that it looks, and the ways that are down and right in the net.
const CUBE_FRAMES: [[Point3; 3]; 6] = [
    [[0, 1, 0], [0, 0, 1], [1, 0, 0]],
    [[1, 0, 0], [0, -1, 0], [0, 0, -1]],
    [[0, 0, 1], [0, -1, 0], [1, 0, 0]],
    [[0, -1, 0], [0, 0, -1], [1, 0, 0]],
    [[-1, 0, 0], [0, -1, 0], [0, 0, 1]],
    [[0, 0, -1], [0, -1, 0], [-1, 0, 0]],
];

/// A cube of `side` rows and columns a face, with stickers at `spots`. Neighbours are 2 apart.
fn cube_solid(side: usize, spots: &[(usize, usize)]) -> Solid {
    let offset = |index: usize| 2 * index as i32 + 1 - side as i32;
    let face = |[out, down, right]: [Point3; 3]| {
        spots.iter().map(move |&(row, column)| {
            blend([(side as i32, out), (offset(row), down), (offset(column), right)])
        })
    };
    Solid::new(CUBE_FRAMES.into_iter().flat_map(face).collect())
}

/// x, y and z, which follow R, U and F.
fn cube_rotations(solid: &Solid) -> Result<Vec<Generator>> {
    let axes = [("x", [1, 0, 0]), ("y", [0, 1, 0]), ("z", [0, 0, 1])];
    axes.into_iter().map(|(name, axis)| solid.axis(axis).rotation(name)).collect()
}

/// Search turns a face with any number of the layers behind it, up to the middle. On an even cube,
/// turning one half is turning the other and rotating, so only U, R and F take a whole half.
pub(super) fn cube(size: SizeText) -> Result<Setup> {
    let side = size.side(2..=LARGEST_CUBE)?;
    // For each of six faces: its wide turns, its slices, and a share of the other moves.
    let (face, ring, half) = (side * side, 4 * side, side / 2);
    let changes = half * face + ring * half * (half + 1) / 2 + ring * (half + 2) + 4 * face;
    // Each has three powers.
    Puzzle::check_size(6 * face, 3 * 6 * (side + 2), 3 * 6 * changes)?;
    let spots = grid(side, side);
    let solid = cube_solid(side, &spots);
    let axes = CUBE_FRAMES.map(|[out, ..]| solid.axis(out));
    let faces = || CUBE_FACES.iter().map(|face| face.letter).zip(&axes);
    let turn = |name: String, axis: &TurnAxis, layers: RangeInclusive<usize>| {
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
    moves.extend(others.into_iter().map(for_scrambles).chain(cube_rotations(&solid)?));
    let mut setup = stickered(size.name(side), &CUBE_FACES, &spots, moves, ["x", "y"]);
    setup.layers = Some(side);
    setup.cell_names =
        names::cell_names(&setup, &setup.generators[..6], &["U", "D", "F", "B", "R", "L"]);
    setup.named_goals = if side == 3 { names::cube_stages(&setup) } else { Vec::new() };
    Ok(setup)
}

/// Four corners round a centre.
const SKEWB_SPOTS: [(usize, usize); 5] = [(0, 0), (0, 2), (1, 1), (2, 0), (2, 2)];

/// A cube whose halves turn about its corners.
/// As in WCA notation, no move turns the corner between U, R and F.
pub(super) fn skewb() -> Result<Setup> {
    let solid = cube_solid(3, &SKEWB_SPOTS);
    let corners = [("U", [-1, 1, -1]), ("L", [-1, -1, 1]), ("R", [1, -1, -1]), ("B", [-1, -1, -1])];
    let turns = corners.map(|(name, corner)| solid.axis(corner).turn(name, |height| height > 0));
    let mut moves = turns.into_iter().collect::<Result<Vec<_>>>()?;
    moves.extend(cube_rotations(&solid)?);
    Ok(stickered("skewb".into(), &CUBE_FACES, &SKEWB_SPOTS, moves, ["x", "y"]))
}

const UP: Point3 = [1, 1, 1];
const LEFT: Point3 = [1, -1, -1];
const RIGHT: Point3 = [-1, 1, -1];
const BACK: Point3 = [-1, -1, 1];

const PYRAMINX_FACES: [Face; 4] = [
    Face { letter: "F", colour: Colour::GREEN, place: (0, 1) },
    Face { letter: "L", colour: Colour::RED, place: (0, 0) },
    Face { letter: "R", colour: Colour::BLUE, place: (0, 2) },
    Face { letter: "D", colour: Colour::YELLOW, place: (1, 1) },
];

/// The two rows of a face, the one nearer `apex` first. Each sticker is the centroid of its
/// triangle, in ninths of the face's corners.
fn rows(apex: Point3, left: Point3, right: Point3) -> [[Point3; 3]; 2] {
    let weights = [[[4, 4, 1], [5, 2, 2], [4, 1, 4]], [[2, 5, 2], [1, 4, 4], [2, 2, 5]]];
    weights.map(|row| row.map(|[a, l, r]| blend([(a, apex), (l, left), (r, right)])))
}

/// It has no tips, which turn on their own and are no part of the puzzle.
pub(super) fn pyraminx() -> Result<Setup> {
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
    Ok(stickered("pyraminx".into(), &PYRAMINX_FACES, &grid(2, 3), moves, ["Uv", "Lv"]))
}
