//! The search for automorphisms, by individualising and refining (McKay's method).
//!
//! Giving a vertex a colour of its own, and refining, splits the others by how they lie to it.
//! Doing so until all colours differ makes a path. Another path with the same colours at every
//! level pairs the vertices, and that pairing may be an automorphism. Moves are singled out first,
//! so the deeper levels hold only maps that commute with every move, which are not wanted.

use std::ops::Range;

use crate::perm::{ColdSort, sorted_indices};
use crate::resources::Stop;

/// The vertices that are tried at each level of the first path.
const CANDIDATES: usize = 4;

/// What an edge says of its three vertices.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Relation {
    /// A move takes a piece from a cell to a cell.
    Carries,
    /// A move needs a blank in a cell, which is given twice.
    Needs,
    /// A label, and twice a cell that holds it or a block that has it.
    LiesIn,
    /// A forbidden state has, in a cell, a label.
    Forbids,
}

pub(super) type Hyperedge = (Relation, [usize; 3]);

/// Counts edges and vertices that have been looked at.
pub(super) type Spend<'a> = &'a mut dyn FnMut(usize) -> Result<(), Stop>;

/// Makes an automorphism of the colours at the ends of two paths, if there is one.
type Leaf<'a, T> = &'a dyn Fn(&[u64], &[u64], Spend<'_>) -> Result<Option<T>, Stop>;

pub(super) struct Refiner<'a> {
    pub edges: &'a [Hyperedge],
    /// The vertices that are moves.
    pub moves: Range<usize>,
    /// Whether a path ends as soon as the moves all differ, which leaves the rest to the leaf.
    pub stops_at_moves: bool,
    pub spend: Spend<'a>,
}

/// The colours at each level of a path, and the vertex singled out to leave it.
pub(super) type FirstPath = [(Vec<u64>, Option<usize>)];

impl Refiner<'_> {
    /// `admit` is asked before each level, with the number of those above it.
    pub fn first_path(
        &mut self,
        colours: Vec<u64>,
        admit: Spend<'_>,
    ) -> Result<Box<FirstPath>, Stop> {
        let (mut colours, mut path) = (self.refine(colours)?, Vec::new());
        loop {
            admit(path.len())?;
            // A choice that splits little is shown wrong only deep below, after many others.
            let mut tried = Vec::new();
            for vertex in self.undecided(&colours) {
                tried.push((vertex, self.single_out(&colours, vertex)?));
            }
            let Some((vertex, next)) = tried.into_iter().rev().max_by_key(|next| variety(&next.1))
            else {
                path.push((colours, None));
                return Ok(path.into());
            };
            path.push((std::mem::replace(&mut colours, next), Some(vertex)));
        }
    }

    /// An automorphism that takes the vertex singled out just above `below` to `vertex`, if any does.
    pub fn follow<T>(
        &mut self,
        below: &FirstPath,
        colours: &[u64],
        vertex: usize,
        leaf: Leaf<'_, T>,
    ) -> Result<Option<T>, Stop> {
        let (colours, (first, next)) = (self.single_out(colours, vertex)?, &below[0]);
        let sum = |colours: &[u64]| colours.iter().fold(0u64, |sum, &c| sum.wrapping_add(c));
        if sum(first) != sum(&colours) {
            return Ok(None);
        }
        let Some(next) = *next else { return leaf(first, &colours, self.spend) };
        for other in (0..colours.len()).filter(|&other| colours[other] == first[next]) {
            if let Some(found) = self.follow(&below[1..], &colours, other, leaf)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// A vertex of each of the largest sets of moves that share a colour; or else any one that does.
    fn undecided(&self, colours: &[u64]) -> Vec<usize> {
        let order = by_colour(colours);
        let shared = order.chunk_by(|&a, &b| colours[a] == colours[b]).filter(|c| c.len() > 1);
        let (mut moves, others): (Vec<_>, Vec<_>) =
            shared.partition(|class| self.moves.contains(&class[0]));
        moves.cold_sort_by_key(|class| std::cmp::Reverse(class.len()));
        if moves.is_empty() && !self.stops_at_moves {
            moves.extend(others.into_iter().min_by_key(|class| class.len()));
        }
        moves.into_iter().take(CANDIDATES).map(|class| class[0]).collect()
    }

    fn single_out(&mut self, colours: &[u64], vertex: usize) -> Result<Vec<u64>, Stop> {
        let mut colours = colours.to_vec();
        colours[vertex] = mix(colours[vertex], 0);
        self.refine(colours)
    }

    /// Mixes the colours around each vertex into its own, until that splits no colour.
    fn refine(&mut self, mut colours: Vec<u64>) -> Result<Vec<u64>, Stop> {
        let mut classes = 0;
        while !self.stops_at_moves || variety(&colours[self.moves.clone()]) < self.moves.len() {
            (self.spend)(self.edges.len() + 4 * colours.len())?;
            let mut next: Vec<u64> = colours.iter().map(|&colour| mix(colour, 1)).collect();
            for &(relation, ends) in self.edges {
                let edge = ends.iter().fold(relation as u64, |edge, &end| mix(edge, colours[end]));
                for (role, end) in (2..).zip(ends) {
                    next[end] = next[end].wrapping_add(mix(edge, role));
                }
            }
            colours = next;
            if std::mem::replace(&mut classes, variety(&colours)) == classes {
                break;
            }
        }
        Ok(colours)
    }
}

fn variety(colours: &[u64]) -> usize {
    let mut sorted = colours.to_vec();
    sorted.sort_unstable();
    sorted.chunk_by(|a, b| a == b).count()
}

/// For each vertex coloured as in `first`, the one of its colour in `second`.
pub(super) fn pairing(first: &[u64], second: &[u64]) -> Vec<usize> {
    let mut images = vec![0; first.len()];
    by_colour(first).into_iter().zip(by_colour(second)).for_each(|(a, b)| images[a] = b);
    images
}

fn by_colour(colours: &[u64]) -> Vec<usize> {
    sorted_indices(colours.len(), &|a, b| colours[a].cmp(&colours[b]))
}

fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x9e37_79b9_7f4a_7c15) * u128::from(b ^ 0xd6e8_feb8_6659_fd93);
    (product >> 64) as u64 ^ product as u64
}
