//! The twisty puzzles. Each cell is a sticker, labelled with the name of its face.

mod names;
mod outlines;
mod solid;
mod square_one;
mod stickers;
#[cfg(test)]
mod tests;

use std::f64::consts::SQRT_2;
use std::ops::RangeInclusive;

use super::families::SizeText;
use crate::error::Result;
use crate::puzzle::Puzzle;
use crate::puzzle::limits::MAX_CELLS;
use crate::puzzle::setup::{Colour, Generator, Setup};
use names::{cell_names, cube_stages};
use solid::{Solid, TurnAxis, direction, for_scrambles};
pub(super) use square_one::square_one;
use stickers::{Face, Surface, diamond, pentagons, squares, triangles, triangles_without_tips};

const LARGEST_CUBE: usize = (MAX_CELLS / 6).isqrt();

/// The order in which the name of a piece lists its faces.
const CUBE_ORDER: [&str; 6] = ["U", "D", "F", "B", "R", "L"];

const PURPLE: Colour = Colour([135, 0, 215]);
const GREY: Colour = Colour([138; 3]);
const CREAM: Colour = Colour([255, 255, 175]);
const PINK: Colour = Colour([255, 135, 215]);
const LIGHT_GREEN: Colour = Colour([135, 255, 95]);
const LIGHT_BLUE: Colour = Colour([135, 215, 255]);

/// In a net whose faces have `side` rows and columns.
fn cube_faces(side: usize) -> [Face; 6] {
    [
        Face::new("U", Colour::WHITE, [0.0, 1.0, 0.0], "F").upright_at(0, side),
        Face::new("R", Colour::RED, [1.0, 0.0, 0.0], "D").upright_at(side, 2 * side),
        Face::new("F", Colour::GREEN, [0.0, 0.0, 1.0], "D").upright_at(side, side),
        Face::new("D", Colour::YELLOW, [0.0, -1.0, 0.0], "B").upright_at(2 * side, side),
        Face::new("L", Colour::ORANGE, [-1.0, 0.0, 0.0], "D").upright_at(side, 0),
        Face::new("B", Colour::BLUE, [0.0, 0.0, -1.0], "D").upright_at(side, 3 * side),
    ]
}

/// x, y and z, which follow R, U and F.
fn cube_rotations(solid: &Solid) -> Result<Vec<Generator>> {
    let axes = [("x", [1.0, 0.0, 0.0]), ("y", [0.0, 1.0, 0.0]), ("z", [0.0, 0.0, 1.0])];
    axes.into_iter().map(|(name, axis)| solid.axis(axis, 0.25).rotation(name)).collect()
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
    let faces = cube_faces(side);
    let surface = Surface::new(&faces, |corners| squares(corners, side));
    let solid = surface.solid();
    let axes = faces.map(|face| solid.axis(face.normal, 0.25));
    let faces = || faces.iter().map(|face| face.name).zip(&axes);
    let layer_at = |height: f64| side.min(((1.0 - height) * side as f64 / 2.0) as usize + 1);
    let turn = |name: String, axis: &TurnAxis, layers: RangeInclusive<usize>| {
        axis.turn(name, |height| layers.contains(&layer_at(height)))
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
        others.push(turn(name.into(), &axes[face], half + 1..=half + 1)?);
    }
    moves.extend(others.into_iter().map(for_scrambles).chain(cube_rotations(&solid)?));
    let mut setup = surface.setup(&size.name(side), moves, ["x", "y"]);
    setup.layers = Some(side);
    setup.cell_names = cell_names(&setup, &setup.generators[..6], &CUBE_ORDER);
    setup.named_goals = if side == 3 { cube_stages(&setup) } else { Vec::new() };
    Ok(setup)
}

/// A cube whose halves turn about its corners.
/// As in WCA notation, no move turns the corner between U, R and F.
pub(super) fn skewb() -> Result<Setup> {
    let faces = cube_faces(3);
    let surface = Surface::new(&faces, diamond);
    let solid = surface.solid();
    let corners = [("U", [-1, 1, -1]), ("L", [-1, -1, 1]), ("R", [1, -1, -1]), ("B", [-1, -1, -1])];
    let axes = corners.map(|(name, corner)| (name, solid.axis(corner.map(f64::from), 1.0 / 3.0)));
    let mut moves = turns(&axes, str::to_owned, 0.0)?;
    moves.extend(cube_rotations(&solid)?);
    let setup = surface.drawn("skewb", moves, ["x", "y"], [1.0, 1.0]);
    Ok(Setup { cell_names: cell_names(&setup, &setup.generators, &CUBE_ORDER), ..setup })
}

/// About each axis, a turn of all that lies above the height `cut`.
fn turns(axes: &[(&str, TurnAxis)], name: fn(&str) -> String, cut: f64) -> Result<Vec<Generator>> {
    axes.iter().map(|(own, axis)| axis.turn(name(own), |height| height > cut)).collect()
}

/// `Uv` and so on.
fn rotations(axes: &[(&str, TurnAxis)]) -> Result<Vec<Generator>> {
    axes.iter().map(|(name, axis)| axis.rotation(format!("{name}v"))).collect()
}

pub(super) fn pyraminx(has_tips: bool) -> Result<Setup> {
    let (rows, columns) = if has_tips { (3, 5) } else { (2, 3) };
    let side = |name, colour, degrees| Face::new(name, colour, direction(1.0 / 3.0, degrees), "D");
    let faces = [
        side("F", Colour::GREEN, 0.0).upright_at(0, columns),
        side("L", Colour::RED, 240.0).upright_at(0, 0),
        side("R", Colour::BLUE, 120.0).upright_at(0, 2 * columns),
        Face::new("D", Colour::YELLOW, [0.0, -1.0, 0.0], "F").inverted_at(rows, columns),
    ];
    let surface = Surface::new(&faces, if has_tips { triangles } else { triangles_without_tips });
    let solid = surface.solid();
    // Each corner is opposite a face, at a height of 3.
    let axes = [("U", 3), ("L", 2), ("R", 1), ("B", 0)]
        .map(|(name, face)| (name, solid.axis(faces[face].normal.map(|part| -part), 1.0 / 3.0)));
    let mut moves = turns(&axes, str::to_owned, 1.0 / 3.0)?;
    if has_tips {
        moves.extend(turns(&axes, str::to_lowercase, 5.0 / 3.0)?);
    }
    moves.extend(rotations(&axes)?.into_iter().chain([axes[0].1.rotation("y")?]));
    Ok(surface.drawn(
        if has_tips { "pyraminx:tips" } else { "pyraminx" },
        moves,
        ["Uv", "Lv"],
        [1.0, 1.0],
    ))
}

/// The face-turning octahedron, held with the corner between U, R, F and L in front.
pub(super) fn fto() -> Result<Setup> {
    let faces = [
        Face::new("U", Colour::WHITE, [0.0, SQRT_2, 1.0], "L").upright_at(0, 4),
        Face::new("F", Colour::GREEN, [0.0, -SQRT_2, 1.0], "D").upright_at(3, 8),
        Face::new("R", Colour::RED, [SQRT_2, 0.0, 1.0], "U").inverted_at(3, 12),
        Face::new("L", PURPLE, [-SQRT_2, 0.0, 1.0], "U").inverted_at(3, 4),
        Face::new("D", Colour::YELLOW, [0.0, -SQRT_2, -1.0], "F").inverted_at(6, 8),
        Face::new("B", Colour::BLUE, [0.0, SQRT_2, -1.0], "U").inverted_at(3, 20),
        Face::new("BR", GREY, [SQRT_2, 0.0, -1.0], "D").upright_at(3, 16),
        Face::new("BL", Colour::ORANGE, [-SQRT_2, 0.0, -1.0], "D").upright_at(3, 0),
    ];
    let surface = Surface::new(&faces, triangles);
    let solid = surface.solid();
    let axes = faces.map(|face| (face.name, solid.axis(face.normal, 1.0 / 3.0)));
    let mut moves = turns(&axes, str::to_owned, 1.0 / 3.0)?;
    moves.extend(
        turns(&axes, |name| format!("{name}w"), -1.0 / 3.0)?.into_iter().map(for_scrambles),
    );
    moves.extend(rotations(&axes)?);
    moves.push(solid.axis([0.0, 0.0, 1.0], 0.25).rotation("T")?);
    Ok(surface.drawn("fto", moves, ["Uv", "T"], [0.65, 1.0]))
}

pub(super) fn megaminx() -> Result<Setup> {
    /// How far along its edges a face is cut, and about the height of the plane that does so.
    const CUT: (f64, f64) = (0.4, 0.69);
    let height = 0.2f64.sqrt();
    // Two rings of five, each from the left of the net.
    let upper = |name, colour, step: usize| {
        let normal = direction(height, 216.0 + 72.0 * step as f64);
        Face::new(name, colour, normal, "U").inverted_at(3, 5 * step).hinged()
    };
    let lower = |name, colour, step: usize| {
        let normal = direction(-height, 252.0 + 72.0 * step as f64);
        Face::new(name, colour, normal, "D").upright_at(6, 5 * step + 2).hinged()
    };
    let faces = [
        Face::new("U", Colour::WHITE, [0.0, 1.0, 0.0], "F").upright_at(0, 10),
        upper("F", Colour::GREEN, 2),
        upper("R", Colour::RED, 3),
        upper("BR", Colour::BLUE, 4),
        upper("BL", Colour::YELLOW, 0),
        upper("L", PURPLE, 1),
        lower("FR", CREAM, 2),
        lower("DR", PINK, 3),
        lower("B", LIGHT_GREEN, 4),
        lower("DL", Colour::ORANGE, 0),
        lower("FL", LIGHT_BLUE, 1),
        Face::new("D", GREY, [0.0, -1.0, 0.0], "FR").inverted_at(9, 12),
    ];
    let surface = Surface::new(&faces, |corners| pentagons(corners, CUT.0));
    let solid = surface.solid();
    let axes = faces.map(|face| (face.name, solid.axis(face.normal, 0.2)));
    let mut moves = turns(&axes, str::to_owned, CUT.1)?;
    // A scramble holds L or U still, and turns all the rest by two fifths.
    for (name, held) in [("R", faces[5]), ("D", faces[0])] {
        for (signs, part) in [("++", -0.4), ("--", 0.4)] {
            let axis = solid.axis(held.normal, part);
            moves
                .push(for_scrambles(axis.turn(format!("{name}{signs}"), |height| height < CUT.1)?));
        }
    }
    moves.extend(rotations(&axes)?.into_iter().chain([axes[0].1.rotation("y")?]));
    // Drawn as two rosettes, side by side.
    let setup = surface.drawn("megaminx", moves, ["Uv", "Fv"], [6.2, 0.0]);
    let order = [0, 11, 1, 8, 2, 5, 3, 4, 6, 10, 7, 9].map(|face| faces[face].name);
    Ok(Setup { cell_names: cell_names(&setup, &setup.generators[..faces.len()], &order), ..setup })
}
