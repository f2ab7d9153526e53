//! The stickers of a regular solid: their outlines in space, and their places in a net of text.

use std::f64::consts::PI;

use super::solid::{Point3, Solid, blend, dot, turned, unit};
use crate::perm::ColdSort;
use crate::puzzle::setup::{Colour, Generator, NamedPiece, Setup};
use crate::puzzle::{Closure, Layout};

/// A row and a column of the net.
type Place = (usize, usize);

/// It lies at a distance of 1 from the centre.
#[derive(Clone, Copy)]
pub(super) struct Face {
    pub name: &'static str,
    pub colour: Colour,
    /// The unit vector that points out of it.
    pub normal: Point3,
    /// The face beyond its base, which is its lowest edge when it is upright.
    pub base: &'static str,
    /// Of its top left in the net.
    pub place: Place,
    /// Whether the net shows it upside down.
    pub is_inverted: bool,
    /// Whether a drawing joins it to the face beyond its base, whatever its place.
    pub is_hinged: bool,
}

impl Face {
    pub fn new(name: &'static str, colour: Colour, normal: Point3, base: &'static str) -> Self {
        Self {
            name,
            colour,
            normal: unit(normal),
            base,
            place: (0, 0),
            is_inverted: false,
            is_hinged: false,
        }
    }

    pub fn upright_at(self, row: usize, column: usize) -> Self {
        Self { place: (row, column), ..self }
    }

    pub fn inverted_at(self, row: usize, column: usize) -> Self {
        Self { is_inverted: true, ..self.upright_at(row, column) }
    }

    pub fn hinged(self) -> Self {
        Self { is_hinged: true, ..self }
    }

    /// Clockwise as seen from outside, from the left end of the base.
    fn corners<const SIDES: usize>(&self, faces: &[Face]) -> [Point3; SIDES] {
        let beyond = faces.iter().find(|face| face.name == self.base).expect("a base is a face");
        let cos = dot(self.normal, beyond.normal);
        let down = unit(blend(&[(1.0, beyond.normal), (-cos, self.normal)]));
        let radius = ((1.0 - cos) / (1.0 + cos)).sqrt() / (PI / SIDES as f64).cos();
        std::array::from_fn(|corner| {
            let outwards = turned(down, self.normal, (corner as f64 + 0.5) / SIDES as f64);
            blend(&[(1.0, self.normal), (radius, outwards)])
        })
    }
}

pub(super) struct Sticker {
    /// A convex polygon, clockwise as seen from outside.
    pub outline: Vec<Point3>,
    pub place: Place,
}

/// The stickers of an upright square: `side` rows of as many.
pub(super) fn squares([low, origin, right, _]: [Point3; 4], side: usize) -> Vec<Sticker> {
    let point = |(row, column): Place| {
        let (down, across) = (row as f64 / side as f64, column as f64 / side as f64);
        blend(&[(1.0 - down - across, origin), (down, low), (across, right)])
    };
    let square = |(r, c): Place| Sticker {
        outline: [(r, c), (r, c + 1), (r + 1, c + 1), (r + 1, c)].map(point).into(),
        place: (r, c),
    };
    (0..side * side).map(|index| square((index / side, index % side))).collect()
}

/// The point at `part` of the way from `a` to `b`.
fn between(a: Point3, b: Point3, part: f64) -> Point3 {
    blend(&[(1.0 - part, a), (part, b)])
}

/// Four corners round a diamond.
pub(super) fn diamond(corners: [Point3; 4]) -> Vec<Sticker> {
    let middle = |side: usize| between(corners[side % 4], corners[(side + 1) % 4], 0.5);
    let corner =
        |(at, place)| Sticker { outline: vec![corners[at], middle(at), middle(at + 3)], place };
    let centre = Sticker { outline: (0..4).map(middle).collect(), place: (1, 1) };
    [(2, 0), (0, 0), (0, 2), (2, 2)].into_iter().enumerate().map(corner).chain([centre]).collect()
}

/// Rows of one, three and five triangles.
pub(super) fn triangles([left, apex, right]: [Point3; 3]) -> Vec<Sticker> {
    let point = |(row, step): Place| {
        let (down, across) = (row as f64 / 3.0, step as f64 / 3.0);
        blend(&[(1.0 - down, apex), (down - across, left), (across, right)])
    };
    let triangle = |row: usize, index: usize| {
        let step = index / 2;
        let second = (row + 1 - index % 2, step + 1);
        let outline = [(row, step), second, (row + 1, step + index % 2)].map(point).into();
        Sticker { outline, place: (row, 2 - row + index) }
    };
    (0..3).flat_map(|row| (0..=2 * row).map(move |index| triangle(row, index))).collect()
}

/// The two rows of three that are left of [`triangles`] without those at the corners.
pub(super) fn triangles_without_tips(corners: [Point3; 3]) -> Vec<Sticker> {
    let inner = |Sticker { outline, place: (row, column) }| {
        (row > 0 && (1..4).contains(&column))
            .then(|| Sticker { outline, place: (row - 1, column - 1) })
    };
    triangles(corners).into_iter().filter_map(inner).collect()
}

/// Five corners and five edges round a centre. Each cut meets an edge at `part` of its length.
pub(super) fn pentagons(corners: [Point3; 5], part: f64) -> Vec<Sticker> {
    const CORNERS: [Place; 5] = [(2, 1), (1, 0), (0, 2), (1, 4), (2, 3)];
    const EDGES: [Place; 5] = [(1, 1), (0, 1), (0, 3), (1, 3), (2, 2)];
    let at = |corner: usize| corners[corner % 5];
    let after = |corner: usize| between(at(corner), at(corner + 1), part);
    let before = |corner: usize| between(at(corner), at(corner + 4), part);
    let inner = |corner| blend(&[(1.0, after(corner)), (1.0, before(corner)), (-1.0, at(corner))]);
    let corner_and_edge = |k: usize| {
        let edge = vec![after(k), before(k + 1), inner(k + 1), inner(k)];
        let corner = vec![at(k), after(k), inner(k), before(k)];
        [Sticker { outline: corner, place: CORNERS[k] }, Sticker { outline: edge, place: EDGES[k] }]
    };
    let centre = Sticker { outline: (0..5).map(inner).collect(), place: (1, 2) };
    (0..5).flat_map(corner_and_edge).chain([centre]).collect()
}

/// Each cell's sticker, with the face that it is on: the faces in turn, each as the net is read.
pub(super) struct Surface<'a> {
    pub faces: &'a [Face],
    pub stickers: Vec<(&'a Face, Sticker)>,
}

impl<'a> Surface<'a> {
    /// `cut` gives the stickers of an upright face with these corners.
    pub fn new<const SIDES: usize>(
        faces: &'a [Face],
        cut: impl Fn([Point3; SIDES]) -> Vec<Sticker>,
    ) -> Self {
        let placed = |face: &'a Face| {
            let mut stickers = cut(face.corners(faces));
            let places = stickers.iter().map(|sticker| sticker.place);
            let last = places.fold((0, 0), |last, own| (own.0.max(last.0), own.1.max(last.1)));
            for Sticker { place, .. } in &mut stickers {
                let own =
                    if face.is_inverted { (last.0 - place.0, last.1 - place.1) } else { *place };
                *place = (face.place.0 + own.0, face.place.1 + own.1);
            }
            stickers.cold_sort_by_key(|sticker| sticker.place);
            stickers.into_iter().map(move |sticker| (face, sticker))
        };
        Self { faces, stickers: faces.iter().flat_map(placed).collect() }
    }

    pub fn solid(&self) -> Solid {
        let centre = |(_, Sticker { outline, .. }): &(_, Sticker)| {
            [0, 1, 2]
                .map(|i| outline.iter().map(|point| point[i]).sum::<f64>() / outline.len() as f64)
        };
        Solid::new(self.stickers.iter().map(centre).collect())
    }

    pub fn setup(&self, name: &str, generators: Vec<Generator>, rotations: [&str; 2]) -> Setup {
        Setup {
            name: name.into(),
            solved: self.stickers.iter().map(|(face, _)| NamedPiece::upright(face.name)).collect(),
            layout: Some(net(self.stickers.iter().map(|(_, sticker)| sticker.place))),
            colours: self.faces.iter().map(|face| (face.name.into(), face.colour)).collect(),
            closure: Closure::Powers,
            generators,
            rotations: rotations.map(String::from).into(),
            ..Setup::default()
        }
    }
}

/// The layout that has each cell at its place.
pub(super) fn net(places: impl Iterator<Item = Place>) -> Layout {
    let mut rows: Vec<Vec<Option<usize>>> = Vec::new();
    for (cell, (row, column)) in places.enumerate() {
        rows.resize(rows.len().max(row + 1), Vec::new());
        let places = &mut rows[row];
        places.resize(places.len().max(column + 1), None);
        places[column] = Some(cell);
    }
    Layout { rows }
}
