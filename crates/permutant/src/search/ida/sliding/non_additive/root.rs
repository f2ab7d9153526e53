//! The trees of walks towards one pattern.

use std::sync::{Arc, RwLock};

use super::graph::LegGraph;
use super::transpositions::{Packing, TranspositionTable};
use super::walk::Walk;
use crate::heuristic::sliding::non_additive::{NonAdditiveLookup, TableKey};
use crate::puzzle::Label;
use crate::search::ida::round::{Meter, RoundStop, Tree, Visit};

/// What the trees of one pattern share, whatever their tables.
pub(super) struct LegProblem<'a> {
    pub graph: &'a LegGraph,
    pub tiles: Vec<Label>,
    pub blank: usize,
    pub wants: Vec<Option<Label>>,
    pub packing: Option<Packing>,
    /// Replaced only between rounds.
    pub transpositions: RwLock<Option<TranspositionTable>>,
    /// Whether more solutions than the first are wanted.
    pub keeps_twins: bool,
}

impl LegProblem<'_> {
    /// Tables may not see every tile, so they cannot tell.
    pub fn is_solved_by(&self, steps: &[u8]) -> bool {
        let mut tiles = self.tiles.to_vec();
        for leg in self.graph.follow(self.blank, steps) {
            self.graph.leg(leg).path.windows(2).for_each(|pair| tiles.swap(pair[0], pair[1]));
        }
        self.wants.iter().zip(tiles).all(|(want, tile)| want.is_none_or(|label| label == tile))
    }
}

/// The walks that start with one of some legs, all from one site.
pub(super) struct LegRoot<'a> {
    pub field: Arc<LegProblem<'a>>,
    /// Each with the exit that each leg takes.
    pub lenses: Arc<[(NonAdditiveLookup, Vec<u8>)]>,
    pub opening: Vec<u16>,
    /// For an even and for an odd number of exits, a mark for each lens; `None` if no such walk
    /// reaches the goal.
    pub marks: [Option<Vec<TableKey>>; 2],
}

impl<'a> LegRoot<'a> {
    /// Leaves out those in which the tables show that there is no solution.
    pub fn all(field: &Arc<LegProblem<'a>>, lenses: Vec<NonAdditiveLookup>) -> Vec<Self> {
        let with_exits = |lens: NonAdditiveLookup| {
            let exits = field.graph.legs.iter().map(|leg| lens.exit(leg.ends()).1 as u8).collect();
            (lens, exits)
        };
        let lenses: Arc<[_]> = lenses.into_iter().map(with_exits).collect();
        let root = |opening: Vec<u16>| {
            let first = field.graph.leg(opening[0]).ends();
            let marks = [0, 1].map(|parity| {
                lenses.iter().map(|(lens, _)| lens.measure(&field.tiles, first, parity)).collect()
            });
            Self { field: field.clone(), lenses: lenses.clone(), opening, marks }
        };
        let roots = field.graph.openings(field.blank).into_iter().map(root);
        roots.filter(|root| root.marks != [None, None]).collect()
    }

    /// The moves of a solution that take no exit: the last move along a line stays in its site.
    pub fn lag(&self) -> u32 {
        (!self.field.graph.lines.is_empty()).into()
    }
}

impl Tree for LegRoot<'_> {
    fn least_bound(&self, floor: u32) -> u32 {
        let least = |(parity, marks): (u32, &Option<Vec<TableKey>>)| {
            let exits = marks.as_ref()?.iter().map(|mark| mark.distance).max().unwrap_or(0);
            let bound = floor.max(self.lag() + u32::from(exits)).max(1);
            Some(bound + ((bound - self.lag()) ^ parity) % 2)
        };
        (0..).zip(&self.marks).filter_map(least).min().unwrap_or(u32::MAX)
    }

    fn walk(
        &self,
        prefix: &[u8],
        length: u32,
        meter: &mut Meter<'_>,
        visit: Visit<'_>,
    ) -> Result<(), RoundStop> {
        Walk::visit_all(self, prefix, length, meter, visit)
    }

    /// A walk is as fast in order as out of it.
    fn sift(&self, _prefix: &[u8], meter: &mut Meter<'_>, hit: Visit<'_>) -> Result<(), RoundStop> {
        hit(&[], meter)
    }
}
