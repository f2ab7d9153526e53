//! One phase's view of a groupoid: its moves, and tables of distances for parts of the state.

use hashbrown::HashMap;

use crate::analysis::{Groupoid, ShapeEdge};
use crate::perm::Perm;
use crate::resources::{Quota, Reservation, Stop};

/// The moves among the first shapes of a groupoid, with only the elements that they need.
#[derive(Debug)]
pub(super) struct Region {
    pub edges: Vec<Vec<ShapeEdge>>,
    pub elements: Vec<Perm>,
    _memory: Reservation,
}

impl Region {
    pub fn of(groupoid: &Groupoid, shapes: usize, quota: &mut Quota<'_>) -> Result<Self, Stop> {
        let count: usize = groupoid.edges[..shapes].iter().map(Vec::len).sum();
        quota.spend(10 * count)?;
        let bytes = count.min(groupoid.elements.len()) * (4 * groupoid.group.degree() + 32);
        let _memory = quota.budget.reserve((bytes + count * size_of::<ShapeEdge>()) as u64)?;
        let (mut numbers, mut elements) = (vec![None; groupoid.elements.len()], Vec::new());
        let mut renumbered = |edge: &ShapeEdge| {
            let element = *numbers[edge.element as usize].get_or_insert_with(|| {
                elements.push(groupoid.elements[edge.element as usize].clone());
                elements.len() as u32 - 1
            });
            ShapeEdge { element, ..*edge }
        };
        let inside = |own: &Vec<ShapeEdge>| {
            own.iter().filter(|edge| (edge.to as usize) < shapes).map(&mut renumbered).collect()
        };
        let edges = groupoid.edges[..shapes].iter().map(inside).collect();
        Ok(Self { edges, elements, _memory })
    }

    /// The most values that a coordinate may have, if its tables are to take some 50 ms.
    pub fn most_values(&self) -> usize {
        let edges: usize = self.edges.iter().map(Vec::len).sum();
        ((1 << 25) / edges.max(1)).min((1 << 21) / self.elements.len().max(8))
    }
}

/// Numbers the places to which the elements of a region can take some points.
#[derive(Debug)]
pub(super) struct Coordinate {
    pub numbers: HashMap<Vec<u32>, u32>,
    /// For each value and element.
    pub next: Vec<u32>,
    /// For each value and shape: the moves to the value 0, in a shape that ends the phase.
    pub distances: Vec<u8>,
    _memory: Reservation,
}

impl Coordinate {
    /// `normalise` makes equal the lists of places that are to be one value. The first `ends` shapes end
    /// the phase.
    pub fn new(
        Region { edges, elements, .. }: &Region,
        mut points: Vec<u32>,
        normalise: impl Fn(&mut Vec<u32>),
        ends: usize,
        quota: &mut Quota<'_>,
    ) -> Result<Self, Stop> {
        normalise(&mut points);
        let (shapes, length, mut memory) = (edges.len(), points.len(), quota.budget.reserve(0)?);
        let (mut numbers, mut lists) = (HashMap::from([(points.clone(), 0)]), points.clone());
        let (mut next, mut done) = (Vec::new(), 0);
        while done < numbers.len() {
            quota.spend(elements.len() * (length * length / 2 + 20))?;
            let bytes_each = 12 * length + 8 * elements.len() + 9 * shapes + 80;
            memory.resize((numbers.len().next_power_of_two() * bytes_each) as u64)?;
            for element in elements {
                let list = &lists[done * length..][..length];
                points.iter_mut().zip(list).for_each(|(to, &from)| *to = element[from as usize]);
                normalise(&mut points);
                let count = numbers.len() as u32;
                next.push(*numbers.entry_ref(&points[..]).or_insert_with(|| {
                    lists.extend(&points);
                    count
                }));
            }
            done += 1;
        }
        // Every move can be undone, so the distances from the ends are those to them.
        let mut distances = vec![u8::MAX; done * shapes];
        distances[..ends].fill(0);
        let (mut open, mut head) = (Vec::from_iter((0..ends as u32).map(|shape| (0, shape))), 0);
        while let Some(&(value, shape)) = open.get(head).filter(|_| open.len() < distances.len()) {
            let (leaving, row) = (&edges[shape as usize], &next[value as usize * elements.len()..]);
            quota.spend(2 * leaving.len())?;
            let farther = distances[value as usize * shapes + shape as usize] + 1;
            (farther < u8::MAX).then_some(()).ok_or(Stop::Spent)?;
            for edge in leaving {
                let value = row[edge.element as usize];
                let distance = &mut distances[value as usize * shapes + edge.to as usize];
                if *distance == u8::MAX {
                    *distance = farther;
                    open.push((value, edge.to));
                }
            }
            head += 1;
        }
        Ok(Self { numbers, next, distances, _memory: memory })
    }
}
