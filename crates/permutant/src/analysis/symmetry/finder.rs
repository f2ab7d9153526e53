//! Lists a group of automorphisms of a diagram.

use std::collections::HashSet;

use super::diagram::Diagram;

use super::refinement::{Refiner, Spend, pairing};
use crate::perm::{add_twists, reflected};
use crate::resources::Stop;

/// The edges and vertices that one search may look at.
const QUOTA: usize = 1 << 23;
const MOST_LEVELS: usize = 64;

/// Where a symmetry takes each cell and each move, and how it twists the piece from each cell.
#[derive(Clone)]
pub(super) struct Automorphism {
    pub cells: Vec<usize>,
    pub twists: Vec<u8>,
    pub mirrors: bool,
    moves: Vec<usize>,
}

impl Automorphism {
    fn identity(diagram: &Diagram) -> Self {
        let (cells, moves) = (diagram.moves.start, (0..diagram.moves.len()).collect());
        Self { cells: (0..cells).collect(), twists: vec![0; cells], mirrors: false, moves }
    }

    /// The element that pairs the vertices by these colours, if `accepts` takes one.
    fn pairing(
        diagram: &Diagram,
        first: &[u64],
        second: &[u64],
        accepts: &dyn Fn(&Self) -> bool,
    ) -> Option<Self> {
        let (images, cells) = (pairing(first, second), diagram.moves.start);
        let with_twists = |mirrors| {
            let twists = diagram.twists(&images, mirrors)?;
            let moves = images[diagram.moves.clone()].iter().map(|image| image - cells).collect();
            Some(Self { cells: images[..cells].to_vec(), twists, mirrors, moves })
        };
        let ways = diagram.is_kept_by(&images).then_some([false, true])?;
        ways.into_iter().filter_map(with_twists).find(accepts)
    }

    fn then(&self, next: &Self, orientations: &[u8]) -> Self {
        let twist = |((&cell, &twist), &modulus): ((&usize, &u8), &u8)| {
            add_twists(reflected(twist, next.mirrors, modulus), next.twists[cell], modulus)
        };
        Self {
            cells: self.cells.iter().map(|&cell| next.cells[cell]).collect(),
            twists: self.cells.iter().zip(&self.twists).zip(orientations).map(twist).collect(),
            mirrors: self.mirrors != next.mirrors,
            moves: self.moves.iter().map(|&step| next.moves[step]).collect(),
        }
    }
}

/// A group of at most `most` elements. What `accepts` is true of must be closed under products.
pub(super) fn find_group(
    diagram: &Diagram,
    most: usize,
    accepts: &dyn Fn(&Automorphism) -> bool,
) -> Vec<Automorphism> {
    let mut group = vec![Automorphism::identity(diagram)];
    // Without the quota to finish, the group found so far stands.
    let _ = enlarge(&mut group, diagram, most, accepts);
    group
}

/// Works up from the deepest level, so that `group` fixes every vertex singled out above.
fn enlarge(
    group: &mut Vec<Automorphism>,
    diagram: &Diagram,
    most: usize,
    accepts: &dyn Fn(&Automorphism) -> bool,
) -> Result<(), Stop> {
    let (Diagram { edges, moves, .. }, mut left) = (diagram, QUOTA);
    let spend = &mut |steps| left.checked_sub(steps).map(|rest| left = rest).ok_or(Stop::Spent);
    let mut refiner = Refiner { edges, moves: moves.clone(), stops_at_moves: false, spend };
    let admit = &mut |levels| if levels < MOST_LEVELS { Ok(()) } else { Err(Stop::Spent) };
    let path = refiner.first_path(diagram.colours.clone(), admit)?;
    let leaf = |first: &[u64], second: &[u64], spend: Spend<'_>| {
        spend(8 * edges.len()).map(|()| Automorphism::pairing(diagram, first, second, accepts))
    };
    let mut generators = Vec::new();
    for (level, (colours, vertex)) in path.iter().enumerate().rev() {
        let Some(vertex) = vertex.filter(|vertex| moves.contains(vertex)) else { continue };
        for other in moves.clone().filter(|&other| colours[other] == colours[vertex]) {
            let is_known = |e: &Automorphism| e.moves[vertex - moves.start] == other - moves.start;
            if group.len() * 2 > most || group.iter().any(is_known) {
                continue;
            }
            generators.extend(refiner.follow(&path[level + 1..], colours, other, &leaf)?);
            match closure(diagram, &generators, most, refiner.spend)? {
                larger if larger.len() <= most => *group = larger,
                _ => drop(generators.pop()),
            }
        }
    }
    Ok(())
}

/// The products of `generators`; it stops soon after there are more than `most`.
fn closure(
    diagram: &Diagram,
    generators: &[Automorphism],
    most: usize,
    spend: Spend<'_>,
) -> Result<Vec<Automorphism>, Stop> {
    let mut group = vec![Automorphism::identity(diagram)];
    let mut seen = HashSet::from([group[0].moves.clone()]);
    let mut done = 0;
    while done < group.len() && group.len() <= most {
        spend(generators.len() * diagram.moves.end)?;
        for generator in generators {
            let product = group[done].then(generator, &diagram.orientations);
            if seen.insert(product.moves.clone()) {
                group.push(product);
            }
        }
        done += 1;
    }
    Ok(group)
}
