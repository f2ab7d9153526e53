//! Which tiles each table sees, and how a board is read through a table.
//!
//! Tiles whose goals lie close together get in each other's way the most, so a table sees a compact
//! group. Groups overlap as little as they can, as a state must then be near the goal in several
//! unrelated ways to survive.

use std::sync::Arc;
use std::time::Duration;

use super::pattern::arrangements;
use super::{
    ANY, BLANK, CellCode, Cells, Network, NonAdditiveTable, TableKey, TilePattern, UNSEEN,
};
use crate::heuristic::sliding::frame::image;
use crate::heuristic::sliding::{BoardShape, CellMap, Frame, MOST_CELLS, TableSpec, TierSpec};
use crate::perm::{ColdSort, members};
use crate::puzzle::Label;

pub(crate) const MOST_VIEWS: usize = 8;
/// More groups are chosen until there are this many views, even if all tiles are seen by then.
const ENOUGH_VIEWS: usize = 4;
const MOST_TABLES: usize = 4;
/// The tables of a tier are as large as those of so many distinct tiles.
const SIZES: std::ops::RangeInclusive<usize> = 2..=8;
const WORTH_SAVING: Duration = Duration::from_millis(100);
/// A tile that another group has counts as this many steps further away.
const STEPS_IF_SEEN: i32 = 8;

/// A goal, in the numbering of a [`BoardShape`] and with no names for its tiles.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Aim {
    network: Arc<Network>,
    shape: BoardShape,
    /// For each label that is wanted, but not the blank: its cells, and how many tiles have it.
    kinds: Vec<(u32, u8)>,
    wants_blank: bool,
    /// The symmetries of the network that keep the goal.
    symmetries: Vec<CellMap>,
}

/// One way to read a board through a table.
#[derive(Clone, Debug)]
pub(crate) struct NonAdditiveLookup {
    pub table: Arc<NonAdditiveTable>,
    pub view: CellMap,
    /// The label of each of the table's classes.
    labels: Vec<Label>,
}

impl Aim {
    /// Also gives the views of the board in which it has this aim. `frame` must be that of the cell
    /// which wants the blank, if one does. `count` tells how many tiles have a label.
    pub fn new(
        frame: &Frame,
        lines: &[Vec<usize>],
        wants: &[Option<Label>],
        blank: Label,
        count: &dyn Fn(Label) -> usize,
    ) -> (Self, Vec<CellMap>) {
        let seen_in = |view: &CellMap| {
            let mut kinds: Vec<(u32, u8)> = Vec::new();
            for &label in wants.iter().flatten().filter(|&&label| label != blank) {
                let cells = (0..wants.len()).filter(|&cell| wants[cell] == Some(label));
                kinds.push((cells.map(|cell| 1 << view[cell]).sum(), count(label) as u8));
            }
            kinds.cold_sort();
            kinds.dedup();
            let network = Network::new(&frame.shape, lines, view);
            ((network.bytes(), kinds), network, *view)
        };
        let mut all: Vec<_> = frame.views.iter().map(seen_in).collect();
        all.cold_sort_by(|a, b| a.0.cmp(&b.0));
        let views: Vec<CellMap> =
            all.iter().filter(|one| one.0 == all[0].0).map(|one| one.2).collect();
        let from_first = |view: &CellMap| {
            let mut map = [0; MOST_CELLS];
            (0..wants.len()).for_each(|cell| map[usize::from(views[0][cell])] = view[cell]);
            map
        };
        let mut symmetries: Vec<CellMap> = views.iter().map(from_first).collect();
        symmetries.cold_sort();
        let ((_, kinds), network, _) = all.swap_remove(0);
        let (shape, wants_blank) = (frame.shape.clone(), wants.contains(&Some(blank)));
        (Self { network: network.into(), shape, kinds, wants_blank, symmetries }, views)
    }

    /// Ever stronger sets of tables.
    pub fn specs(&self) -> Vec<TierSpec<TilePattern>> {
        let mut specs: Vec<TierSpec<TilePattern>> = Vec::new();
        for size in SIZES {
            let recipes = self.patterns(size);
            let time = |pattern: &TilePattern| Some(pattern.forecast()?.build_time);
            if let Some(time) = recipes.iter().map(time).sum::<Option<Duration>>()
                && !recipes.is_empty()
                && specs.last().is_none_or(|spec| spec.recipes != recipes)
            {
                let is_saved = time > WORTH_SAVING;
                specs.push(TierSpec { recipes, is_stopgap: false, is_saved });
            }
        }
        specs
    }

    /// Tables that are no larger than those of `size` distinct tiles.
    pub fn patterns(&self, size: usize) -> Vec<TilePattern> {
        let (cells, distances) = (self.shape.cells(), self.shape.distances());
        let limit: f64 = (1..cells).rev().take(size).map(|free| free as f64).product();
        let few_orders = (1..=size.min(cells - 1).min(5)).product::<usize>() as f64;
        let fits = |group: u32| {
            let counts: Vec<u8> = members(group).map(|kind| self.kinds[kind].1).collect();
            let (sets, orders) = arrangements(cells, &counts);
            // A cohort costs about as much as this many orders, however few it has.
            sets * orders.max(few_orders) <= limit
        };
        let (mut seen, mut views) = (vec![0; self.kinds.len()], Vec::new());
        let mut patterns = Vec::new();
        for _ in 0..MOST_TABLES {
            let mut group = 0;
            while let Some(kind) = (0..self.kinds.len())
                .filter(|&kind| (group >> kind) & 1 == 0 && fits(group | 1 << kind))
                .min_by_key(|&kind| self.gap(kind, group, seen[kind], &distances))
            {
                group |= 1 << kind;
            }
            members(group).for_each(|kind| seen[kind] += 1);
            let occupied: u32 = members(group).map(|kind| self.kinds[kind].0).sum();
            if group != 0 && !views.contains(&occupied) {
                patterns.push(self.pattern(group));
                let images = self.symmetries.iter().map(|map| image(occupied, map));
                views.extend(images);
                views.cold_sort();
                views.dedup();
            }
            let unseen = seen.iter().filter(|&&times| times == 0).count();
            if views.len() >= ENOUGH_VIEWS && 3 * unseen < size {
                break;
            }
        }
        patterns
    }

    /// How badly a kind suits a group. Of kinds that suit it alike, those far from the blank's goal
    /// take longest to solve.
    fn gap(&self, kind: usize, group: u32, seen: i32, distances: &[Vec<i32>]) -> (i32, i32) {
        let (own, home) = (self.kinds[kind].0, 1 << self.shape.home);
        let mean = |others: u32| {
            let pairs = members(own).flat_map(|a| members(others).map(move |b| distances[a][b]));
            100 * pairs.sum::<i32>() / (own.count_ones() * others.count_ones()).max(1) as i32
        };
        let others = members(group).map(|kind| self.kinds[kind].0).sum();
        (mean(others) + 100 * STEPS_IF_SEEN * seen, -mean(home))
    }

    /// The table that sees this set of kinds.
    fn pattern(&self, group: u32) -> TilePattern {
        let mut classes: Vec<(u32, u8)> = members(group).map(|kind| self.kinds[kind]).collect();
        classes.cold_sort_by_key(|&(_, count)| count);
        let mut wants = vec![ANY; self.shape.cells()];
        self.kinds.iter().flat_map(|kind| members(kind.0)).for_each(|cell| wants[cell] = UNSEEN);
        for (code, &(cells, _)) in (0..).zip(&classes) {
            members(cells).for_each(|cell| wants[cell] = code);
        }
        if self.wants_blank {
            wants[self.shape.home] = BLANK;
        }
        let counts = classes.iter().map(|&(_, count)| count).collect();
        TilePattern { network: self.network.clone(), wants, counts }
    }
}

impl NonAdditiveLookup {
    /// The different ways to read these tables, which must be for the aim that `wants` has in each
    /// of `views`.
    pub fn all(
        tables: &[Arc<NonAdditiveTable>],
        views: &[CellMap],
        wants: &[Option<Label>],
    ) -> Vec<Self> {
        let mut lenses: Vec<Self> = Vec::new();
        for (view, table) in views.iter().flat_map(|view| tables.iter().map(move |t| (view, t))) {
            let pattern = &table.pattern;
            let label = |code: CellCode| {
                let is_home = |&cell: &usize| pattern.wants[usize::from(view[cell])] == code;
                wants[(0..wants.len()).find(is_home)?]
            };
            let labels: Vec<Label> =
                (0..pattern.counts.len() as CellCode).filter_map(label).collect();
            let adds_to = |known: &Self| labels.iter().any(|label| !known.labels.contains(label));
            if lenses.len() < MOST_VIEWS && lenses.iter().all(adds_to) {
                lenses.push(Self { table: table.clone(), view: *view, labels });
            }
        }
        lenses
    }

    /// The mark of a board that is about to move its blank from one cell to another, for walks of
    /// this parity. `None` if no such walk reaches the goal.
    pub fn measure(
        &self,
        tiles: &[Label],
        (from, to): (usize, usize),
        parity: u16,
    ) -> Option<TableKey> {
        let mut cells: Cells = [UNSEEN; MOST_CELLS];
        for (tile, &cell) in tiles.iter().zip(&self.view) {
            let class = self.labels.iter().position(|label| label == tile);
            cells[usize::from(cell)] = class.map_or(UNSEEN, |class| class as CellCode);
        }
        cells[usize::from(self.view[from])] = BLANK;
        self.table.measure(cells, self.exit((from, to)).0, self.view[from], parity)
    }

    /// The site in which the blank's move between these cells starts, and the number of its exit.
    pub fn exit(&self, (from, to): (usize, usize)) -> (usize, usize) {
        let exit = self.table.pattern.network.exit(self.view[from], self.view[to]);
        exit.expect("every move of the board is one of its network")
    }
}
