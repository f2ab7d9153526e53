//! Stickers as points in space, and the moves that come of turning some of them about an axis.

use std::collections::HashMap;

use crate::catalog::families::generator;
use crate::error::Result;
use crate::puzzle::setup::Generator;

/// Rightwards, upwards, and towards the viewer. Whole numbers keep every turn exact.
pub(super) type Point3 = [i32; 3];

pub(super) fn dot(a: Point3, b: Point3) -> i32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// The sum of the points, each times its weight.
pub(super) fn blend(parts: [(i32, Point3); 3]) -> Point3 {
    [0, 1, 2].map(|i| parts.iter().map(|(weight, point)| weight * point[i]).sum())
}

/// `point` turned anticlockwise, as seen from the tip of `axis`: by a quarter about a face of the
/// cube, such as `[1, 0, 0]`, or by a third about a corner, such as `[1, 1, -1]`. This is
/// Rodrigues' formula for those two angles.
fn turned_back(point: Point3, axis: Point3) -> Point3 {
    let ([a, b, c], [x, y, z]) = (axis, point);
    let across = [b * z - c * y, c * x - a * z, a * y - b * x];
    let about_corner = i32::from(dot(axis, axis) == 3);
    let sum = blend([(dot(axis, point), axis), (1, across), (-about_corner, point)]);
    sum.map(|part| part / (1 + about_corner))
}

pub(super) struct Solid {
    /// In cell order.
    stickers: Vec<Point3>,
    cells: HashMap<Point3, usize>,
}

impl Solid {
    pub fn new(stickers: Vec<Point3>) -> Self {
        Self { cells: stickers.iter().copied().zip(0..).collect(), stickers }
    }

    /// The solid must look the same after a turn about `axis`.
    pub fn axis(&self, axis: Point3) -> TurnAxis {
        let sticker = |&point: &Point3| (self.cells[&turned_back(point, axis)], dot(axis, point));
        TurnAxis(self.stickers.iter().map(sticker).collect())
    }
}

/// For each cell, the cell whose sticker a clockwise turn brings to it, and its height on the axis.
pub(super) struct TurnAxis(Vec<(usize, i32)>);

impl TurnAxis {
    /// A clockwise turn of the stickers at some heights.
    pub fn turn(&self, name: impl Into<String>, turns: impl Fn(i32) -> bool) -> Result<Generator> {
        let cells = self.0.iter().enumerate().filter(|(_, (_, height))| turns(*height));
        generator(name, cells.map(|(to, &(from, _))| (from, to)))
    }

    /// A turn of the whole puzzle.
    pub fn rotation(&self, name: impl Into<String>) -> Result<Generator> {
        self.turn(name, |_| true).map(for_scrambles)
    }
}

pub(super) fn for_scrambles(generator: Generator) -> Generator {
    Generator { searched: false, ..generator }
}
