//! The twisty puzzles. Each cell is a sticker, labelled with the letter of its face.

mod cube;
mod pyraminx;
mod skewb;
mod solid;
#[cfg(test)]
mod tests;

pub(super) use cube::cube;
pub(super) use pyraminx::pyraminx;
pub(super) use skewb::skewb;

use crate::puzzle::setup::{Colour, Generator, NamedPiece, Setup};
use crate::puzzle::{Closure, Layout};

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
