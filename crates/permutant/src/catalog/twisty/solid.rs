//! Cells as points in space, and the moves that come of turning some of them about an axis.

use std::collections::HashMap;
use std::f64::consts::{FRAC_1_PI, TAU};

use crate::catalog::families::generator;
use crate::error::Result;
use crate::puzzle::setup::Generator;

/// Rightwards, upwards, and towards the viewer.
pub(super) type Point3 = [f64; 3];

pub(super) fn dot(a: Point3, b: Point3) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// The sum of the points, each times its weight.
pub(super) fn blend(parts: &[(f64, Point3)]) -> Point3 {
    [0, 1, 2].map(|i| parts.iter().map(|(weight, point)| weight * point[i]).sum())
}

pub(super) fn unit(point: Point3) -> Point3 {
    point.map(|part| part / dot(point, point).sqrt())
}

/// The unit vector at this height, so many degrees round from the front towards the right.
pub(super) fn direction(height: f64, degrees: f64) -> Point3 {
    let ((sin, cos), radius) = (degrees.to_radians().sin_cos(), (1.0 - height * height).sqrt());
    [radius * sin, height, radius * cos]
}

/// `point` after this part of a full turn, clockwise as seen from the tip of the unit vector `axis`.
/// This is Rodrigues' formula.
pub(super) fn turned(point: Point3, axis: Point3, part: f64) -> Point3 {
    let ([a, b, c], [x, y, z], (sin, cos)) = (axis, point, (part * TAU).sin_cos());
    let across = [b * z - c * y, c * x - a * z, a * y - b * x];
    blend(&[(cos, point), (-sin, across), (dot(axis, point) * (1.0 - cos), axis)])
}

/// The irrational offset keeps every coordinate far from a step, so rounding errors never show.
fn rounded(point: Point3) -> [i32; 3] {
    point.map(|part| (part * 4096.0 + FRAC_1_PI).floor() as i32)
}

pub(super) struct Solid {
    /// In cell order.
    points: Vec<Point3>,
    cells: HashMap<[i32; 3], usize>,
}

impl Solid {
    pub fn new(points: Vec<Point3>) -> Self {
        Self { cells: points.iter().copied().map(rounded).zip(0..).collect(), points }
    }

    /// For turns by `part` of a full one.
    pub fn axis(&self, axis: Point3, part: f64) -> TurnAxis {
        let axis = unit(axis);
        let cell = |&point: &Point3| {
            (self.cells.get(&rounded(turned(point, axis, part))).copied(), dot(axis, point))
        };
        TurnAxis(self.points.iter().map(cell).collect())
    }
}

/// For each cell, the cell to which a clockwise turn takes it, if any, and its height on the axis.
pub(super) struct TurnAxis(Vec<(Option<usize>, f64)>);

impl TurnAxis {
    /// A clockwise turn of the cells at some heights. They must fill each other's places.
    pub fn turn(&self, name: impl Into<String>, turns: impl Fn(f64) -> bool) -> Result<Generator> {
        let cells = self.0.iter().enumerate().filter(|(_, (_, height))| turns(*height));
        generator(name, cells.map(|(from, &(to, _))| (from, to.unwrap_or(usize::MAX))))
    }

    /// A turn of the whole puzzle.
    pub fn rotation(&self, name: impl Into<String>) -> Result<Generator> {
        self.turn(name, |_| true).map(for_scrambles)
    }
}

pub(super) fn for_scrambles(generator: Generator) -> Generator {
    Generator { searched: false, ..generator }
}
