//! The faces of a solid, laid flat.

use super::solid::{Point3, blend, dot, turned, unit};
use super::stickers::{Face, Surface};
use crate::puzzle::setup::{Generator, OUTLINE_STEPS, Setup};

/// How much farther apart faces are than they need be.
const SPACING: f64 = 1.06;

/// Right and down.
pub(super) type Point2 = [f64; 2];

/// Where the middle of a face is drawn, and the ways in space that are then right and down.
#[derive(Clone, Copy)]
struct Frame {
    middle: Point2,
    axes: [Point3; 2],
}

impl Frame {
    fn new(face: &Face, down: Point3, middle: Point2) -> Self {
        Self { middle, axes: [turned(down, face.normal, -0.25), down] }
    }

    fn flat(&self, point: Point3) -> Point2 {
        [0, 1].map(|axis| self.middle[axis] + dot(point, self.axes[axis]))
    }
}

/// The way along `face` that leads to `other`.
fn towards(face: &Face, other: &Face) -> Point3 {
    unit(blend(&[(1.0, other.normal), (-dot(face.normal, other.normal), face.normal)]))
}

/// The least and the greatest on each axis.
fn bounds(points: impl Iterator<Item = Point2> + Clone) -> [Point2; 2] {
    let end = |pick: fn(f64, f64) -> f64| {
        [0, 1].map(|axis| points.clone().map(|own| own[axis]).reduce(pick).unwrap_or(0.0))
    };
    [end(f64::min), end(f64::max)]
}

impl Surface<'_> {
    /// [`Surface::setup`] with outlines. Faces lie as in the net of text, but `stretch` times as far apart.
    pub fn drawn(
        &self,
        name: &str,
        generators: Vec<Generator>,
        rotations: [&str; 2],
        stretch: Point2,
    ) -> Setup {
        let outline = |(face, sticker): &(&Face, super::stickers::Sticker)| {
            let frame = self.frame(face, stretch);
            sticker.outline.iter().map(|&point| frame.flat(point)).collect()
        };
        Setup {
            outlines: outlines(self.stickers.iter().map(outline).collect()),
            ..self.setup(name, generators, rotations)
        }
    }

    fn frame(&self, face: &Face, stretch: Point2) -> Frame {
        let base = self.faces.iter().find(|own| own.name == face.base).expect("a base is a face");
        let down = towards(face, base);
        if face.is_hinged {
            let (frame, cos) = (self.frame(base, stretch), dot(face.normal, base.normal));
            let [right, below] = frame.axes.map(|axis| dot(towards(base, face), axis));
            let apart = 2.0 * SPACING * ((1.0 - cos) / (1.0 + cos)).sqrt();
            // Its base must be drawn on the side from which it hangs.
            let down = blend(&[(-below, down), (right, turned(down, face.normal, -0.25))]);
            return Frame::new(
                face,
                down,
                [frame.middle[0] + apart * right, frame.middle[1] + apart * below],
            );
        }
        let frame = Frame::new(
            face,
            down.map(|part| if face.is_inverted { -part } else { part }),
            [0.0; 2],
        );
        let stickers = self.stickers.iter().filter(|own| own.0.name == face.name).map(|own| &own.1);
        let [least, most] =
            bounds(stickers.clone().flat_map(|own| &own.outline).map(|&point| frame.flat(point)));
        let [first, last] = bounds(stickers.map(|own| [own.place.1 as f64, own.place.0 as f64]));
        let middle = |axis: usize| {
            let pitch = (most[axis] - least[axis]) / (last[axis] - first[axis] + 1.0);
            first[axis] * pitch * SPACING * stretch[axis] - least[axis]
        };
        Frame { middle: [0, 1].map(middle), ..frame }
    }
}

/// From the top left, at a scale that gives a polygon about the area of a square cell.
pub(super) fn outlines(polygons: Vec<Vec<Point2>>) -> Vec<Vec<[u32; 2]>> {
    let area = |own: &Vec<Point2>| {
        own.iter()
            .zip(own.iter().cycle().skip(1))
            .map(|(a, b)| a[0] * b[1] - a[1] * b[0])
            .sum::<f64>()
            .abs()
            / 2.0
    };
    let scale = f64::from(OUTLINE_STEPS)
        / (polygons.iter().map(area).sum::<f64>() / polygons.len() as f64).sqrt();
    let [least, _] = bounds(polygons.iter().flatten().copied());
    let point =
        |point: &Point2| [0, 1].map(|axis| ((point[axis] - least[axis]) * scale).round() as u32);
    polygons.iter().map(|own| own.iter().map(point).collect()).collect()
}
