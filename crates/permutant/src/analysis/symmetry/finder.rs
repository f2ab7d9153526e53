//! The search for automorphisms of a diagram.
//!
//! Giving a vertex a colour of its own, and refining, splits the others by how they lie to it.
//! Doing so until all colours differ makes a path. Another path with the same colours at every
//! level pairs the vertices, and that pairing may be an automorphism. Moves are singled out first,
//! so the deeper levels hold only maps that commute with every move, which are not wanted.

use std::collections::HashSet;

use super::diagram::Diagram;
use super::reflected;
use crate::perm::add_twists;

/// The links and vertices that one search may look at.
const QUOTA: usize = 1 << 23;
const MOST_LEVELS: usize = 64;
/// The vertices that are tried at each level of the first path.
const CANDIDATES: usize = 4;

/// Where a symmetry takes each cell and each move, and how it twists the piece from each cell.
#[derive(Clone)]
pub(super) struct Element {
    pub cells: Vec<usize>,
    pub twists: Vec<u8>,
    pub mirrors: bool,
    moves: Vec<usize>,
}

impl Element {
    fn identity(diagram: &Diagram) -> Self {
        let (cells, moves) = (diagram.moves.start, (0..diagram.moves.len()).collect());
        Self { cells: (0..cells).collect(), twists: vec![0; cells], mirrors: false, moves }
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

pub(super) struct Finder<'a> {
    diagram: &'a Diagram,
    accepts: &'a dyn Fn(&Element) -> bool,
    /// The colours at each level of the first path, and the vertex singled out to leave it.
    path: Vec<(Vec<u64>, Option<usize>)>,
    quota: usize,
}

impl<'a> Finder<'a> {
    /// What `accepts` is true of must be closed under products.
    pub fn group(
        diagram: &'a Diagram,
        most: usize,
        accepts: &'a dyn Fn(&Element) -> bool,
    ) -> Vec<Element> {
        let mut finder = Self { diagram, accepts, path: Vec::new(), quota: QUOTA };
        let mut group = vec![Element::identity(diagram)];
        // Without the quota to finish, the group found so far stands.
        let _ = finder.descend().and_then(|()| finder.enlarge(&mut group, most));
        group
    }

    fn spend(&mut self, quota: usize) -> Option<()> {
        let left = self.quota.checked_sub(quota);
        self.quota = left.unwrap_or(0);
        left.map(drop)
    }

    fn descend(&mut self) -> Option<()> {
        let mut colours = self.refine(self.diagram.colours.clone())?;
        while self.path.len() < MOST_LEVELS {
            // A choice that splits little is shown wrong only deep below, after many others.
            let candidates = self.undecided(&colours).into_iter();
            let tried = |vertex| Some((vertex, self.single_out(&colours, vertex)?));
            let tried: Vec<_> = candidates.map(tried).collect::<Option<_>>()?;
            let splits = |(_, next): &(usize, Vec<u64>)| next.iter().collect::<HashSet<_>>().len();
            let Some((vertex, next)) = tried.into_iter().rev().max_by_key(splits) else {
                self.path.push((colours, None));
                return Some(());
            };
            self.path.push((colours, Some(vertex)));
            colours = next;
        }
        None
    }

    /// Works up from the deepest level, so that `group` fixes every vertex singled out above.
    fn enlarge(&mut self, group: &mut Vec<Element>, most: usize) -> Option<()> {
        let (moves, mut generators) = (self.diagram.moves.clone(), Vec::new());
        for level in (0..self.path.len()).rev() {
            let (colours, vertex) = self.path[level].clone();
            let Some(vertex) = vertex.filter(|vertex| moves.contains(vertex)) else { continue };
            for other in moves.clone().filter(|&other| colours[other] == colours[vertex]) {
                let is_known = |e: &Element| e.moves[vertex - moves.start] == other - moves.start;
                if group.len() * 2 > most || group.iter().any(is_known) {
                    continue;
                }
                generators.extend(self.follow(level, &colours, other)?);
                match self.closure(&generators, most)? {
                    larger if larger.len() <= most => *group = larger,
                    _ => drop(generators.pop()),
                }
            }
        }
        Some(())
    }

    /// A symmetry that takes the vertex singled out at `level` to `vertex`, if there is one.
    fn follow(&mut self, level: usize, colours: &[u64], vertex: usize) -> Option<Option<Element>> {
        let colours = self.single_out(colours, vertex)?;
        let (first, next) = &self.path[level + 1];
        let sum = |colours: &[u64]| colours.iter().fold(0u64, |sum, &c| sum.wrapping_add(c));
        if sum(first) != sum(&colours) {
            return Some(None);
        }
        let Some(wanted) = next.map(|next| first[next]) else {
            let element = self.element(first, &colours);
            return self.spend(8 * self.diagram.links.len()).map(|()| element);
        };
        for other in (0..colours.len()).filter(|&other| colours[other] == wanted) {
            if let Some(element) = self.follow(level + 1, &colours, other)? {
                return Some(Some(element));
            }
        }
        Some(None)
    }

    fn element(&self, first: &[u64], second: &[u64]) -> Option<Element> {
        let (diagram, mut images) = (self.diagram, vec![0; first.len()]);
        by_colour(first).into_iter().zip(by_colour(second)).for_each(|(a, b)| images[a] = b);
        let cells = diagram.moves.start;
        let with_twists = |mirrors| {
            let twists = diagram.twists(&images, mirrors)?;
            let moves = images[diagram.moves.clone()].iter().map(|image| image - cells).collect();
            Some(Element { cells: images[..cells].to_vec(), twists, mirrors, moves })
        };
        let ways = diagram.is_kept_by(&images).then_some([false, true])?;
        ways.into_iter().filter_map(with_twists).find(self.accepts)
    }

    /// The products of `generators`; it stops soon after there are more than `most`.
    fn closure(&mut self, generators: &[Element], most: usize) -> Option<Vec<Element>> {
        let mut group = vec![Element::identity(self.diagram)];
        let mut seen = HashSet::from([group[0].moves.clone()]);
        let mut done = 0;
        while done < group.len() && group.len() <= most {
            self.spend(generators.len() * self.diagram.moves.end)?;
            for generator in generators {
                let product = group[done].then(generator, &self.diagram.orientations);
                if seen.insert(product.moves.clone()) {
                    group.push(product);
                }
            }
            done += 1;
        }
        Some(group)
    }

    /// A vertex of each of the largest sets of moves that share a colour; or else any one that does.
    fn undecided(&self, colours: &[u64]) -> Vec<usize> {
        let order = by_colour(colours);
        let shared = order.chunk_by(|&a, &b| colours[a] == colours[b]).filter(|c| c.len() > 1);
        let (mut moves, others): (Vec<_>, Vec<_>) =
            shared.partition(|class| self.diagram.moves.contains(&class[0]));
        moves.sort_by_key(|class| std::cmp::Reverse(class.len()));
        if moves.is_empty() {
            moves.extend(others.into_iter().min_by_key(|class| class.len()));
        }
        moves.into_iter().take(CANDIDATES).map(|class| class[0]).collect()
    }

    fn single_out(&mut self, colours: &[u64], vertex: usize) -> Option<Vec<u64>> {
        let mut colours = colours.to_vec();
        colours[vertex] = mix(colours[vertex], 0);
        self.refine(colours)
    }

    /// Mixes the colours around each vertex into its own, until that splits no colour.
    fn refine(&mut self, mut colours: Vec<u64>) -> Option<Vec<u64>> {
        let mut classes = 0;
        loop {
            self.spend(self.diagram.links.len() + 4 * colours.len())?;
            let mut next: Vec<u64> = colours.iter().map(|&colour| mix(colour, 1)).collect();
            for &(relation, ends) in &self.diagram.links {
                let link = ends.iter().fold(relation as u64, |link, &end| mix(link, colours[end]));
                for (role, end) in (2..).zip(ends) {
                    next[end] = next[end].wrapping_add(mix(link, role));
                }
            }
            colours.clone_from(&next);
            next.sort_unstable();
            next.dedup();
            if std::mem::replace(&mut classes, next.len()) == next.len() {
                return Some(colours);
            }
        }
    }
}

fn by_colour(colours: &[u64]) -> Vec<usize> {
    let mut vertices: Vec<usize> = (0..colours.len()).collect();
    vertices.sort_by_key(|&vertex| colours[vertex]);
    vertices
}

fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x9e37_79b9_7f4a_7c15) * u128::from(b ^ 0xd6e8_feb8_6659_fd93);
    (product >> 64) as u64 ^ product as u64
}
