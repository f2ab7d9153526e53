//! The Square-1. Its pieces change its shape, so a cell is no sticker, but a wedge of 30 degrees of
//! the top or the bottom. An edge is one wedge, and a corner two.

use std::f64::consts::SQRT_2;

use super::cube_faces;
use super::outlines::{Point2, outlines};
use super::solid::{Solid, direction, dot};
use super::stickers::{Face, net};
use crate::error::Result;
use crate::puzzle::setup::{Colour, Facet, Generator, NamedPiece, OUTLINE_STEPS, Setup};

/// The wedges of a layer, from the back cut by way of the left. Six lie on each side of the slice.
const WEDGES: usize = 12;
/// The height of the top layer's cells. Any between 0 and 1 would do.
const HEIGHT: f64 = 0.5;
/// The middle layer shows whether its right half is turned over by the stickers at these wedges.
const MIDDLE: [usize; 2] = [6, 11];
/// How many times as far from the axis the sides are drawn out to.
const SIDES: f64 = 1.4;

/// Round from the front towards the right.
fn degrees(wedge: usize) -> f64 {
    180.0 + 30.0 * wedge as f64
}

/// As in the WCA's count, `(a,b)` is one move, and so is `/`.
pub(in crate::catalog) fn square_one() -> Result<Setup> {
    let layer = |row: usize| (0..WEDGES).map(move |wedge| (row, wedge));
    let cells = Vec::from_iter(layer(0).chain(MIDDLE.map(|wedge| (1, wedge))).chain(layer(2)));
    let point =
        |&(row, wedge): &(usize, usize)| direction(HEIGHT * (1.0 - row as f64), degrees(wedge));
    let solid = Solid::new(cells.iter().map(point).collect());

    // A label names the top or the bottom, then the side that the wedge shows, and for half of a
    // corner, the side that the other half shows.
    let faces = cube_faces(1);
    let side = |wedge: usize| {
        let nearness = |face: &Face| dot(face.normal, direction(0.0, degrees(wedge)));
        *faces.iter().find(|face| nearness(face) > 0.8).expect("a wedge is near one side")
    };
    let label = |&(row, wedge): &(usize, usize)| {
        let other = ["", side(wedge + 1).name, side(wedge + WEDGES - 1).name][wedge % 3];
        let (own, layer) = (side(wedge).name, ["U", "", "D"][row]);
        format!("{layer}{own}{}", if row == 1 { "" } else { other })
    };

    let turns = |way: f64| {
        let turn = |amount: i32| {
            let axis = solid.axis([0.0, way, 0.0], f64::from(amount) / WEDGES as f64);
            Ok((amount, axis.turn("", |height| height > HEIGHT / 2.0)?.transform))
        };
        (-5..=6).map(turn).collect::<Result<Vec<_>>>()
    };
    let (bottoms, mut generators) = (turns(-1.0)?, Vec::new());
    for (a, top) in turns(1.0)? {
        for (b, bottom) in bottoms.iter().filter(|(b, _)| (a, *b) != (0, 0)) {
            let both = top.then(bottom, &[1; 2 * WEDGES + MIDDLE.len()]);
            generators.push(Generator::new(format!("({a},{b})"), both));
        }
    }
    generators.push(solid.axis(direction(0.0, 75.0), 0.5).turn("/", |height| height > 0.0)?);

    // No corner may lie across the slice: its leading half is never the last wedge before a cut.
    // The slice turns pieces over, so the bottom counts the other way round.
    let leads = |&&(row, wedge): &&(usize, usize)| matches!((row, wedge % 3), (0, 1) | (2, 2));
    let is_at_cut = |&cell: &usize| matches!((cells[cell].0, cells[cell].1 % 6), (0, 5) | (2, 0));
    let halves = |cell| cells.iter().filter(leads).map(move |half| vec![(cell, label(half))]);
    let drawn = |cell: (usize, usize)| {
        let colours = [faces[if cell.0 == 0 { 0 } else { 3 }].colour, side(cell.1).colour];
        (label(&cell), facets(colours, !cell.1.is_multiple_of(3), leads(&&cell)))
    };
    Ok(Setup {
        name: "square-1".into(),
        solved: cells.iter().map(label).map(NamedPiece::upright).collect(),
        layout: Some(net(cells.iter().map(|&(row, wedge)| (row, wedge + wedge / 6)))),
        colours: cells.iter().map(|cell| (label(cell), side(cell.1).colour)).collect(),
        forbidden: (0..cells.len()).filter(is_at_cut).flat_map(halves).collect(),
        outlines: outlines(cells.iter().map(|&(row, wedge)| outline(row, wedge)).collect()),
        facets: layer(0).chain(layer(2)).map(drawn).collect(),
        generators,
        ..Setup::default()
    })
}

/// The top from above and the bottom from below, side by side with their fronts down; and under them, the middle.
fn outline(row: usize, wedge: usize) -> Vec<Point2> {
    if row == 1 {
        let left = if wedge == MIDDLE[0] { 0.45 } else { 1.1 };
        return vec![[left, 1.0], [left + 0.65, 1.0], [left + 0.65, 1.35], [left, 1.35]];
    }
    let (middle, mirror) = if row == 0 { (0.0, 1.0) } else { (2.2, -1.0) };
    let rim = |offset: f64| {
        let [right, _, front] = direction(0.0, degrees(wedge) + offset);
        [middle + mirror * right, front]
    };
    vec![[middle, 0.0], rim(15.0 * mirror), rim(0.0), rim(-15.0 * mirror)]
}

/// A piece's part of the top or the bottom, and round that, its side. A corner's whole kite goes with the
/// half that does not lead, so that no line crosses it.
fn facets([face, side]: [Colour; 2], is_corner: bool, leads: bool) -> Vec<Facet> {
    let (near, tip) = (1.0 / 15_f64.to_radians().cos(), SQRT_2);
    let point = |radius: f64, degrees: f64| {
        let (sin, cos) = degrees.to_radians().sin_cos();
        [cos, sin]
            .map(|part| (part * radius / (tip * SIDES) * f64::from(OUTLINE_STEPS)).round() as u32)
    };
    let [first, last] = [leads, is_corner && !leads].map(|is_tip| if is_tip { tip } else { near });
    let rim = |scale: f64| [point(scale * first, 0.0), point(scale * last, 30.0)];
    let ([a, b], [c, d]) = (rim(1.0), rim(SIDES));
    let top = [[0, 0], a, b].into_iter().chain(is_corner.then(|| point(near, 60.0)));
    (!leads).then(|| (face, top.collect())).into_iter().chain([(side, vec![a, c, d, b])]).collect()
}
