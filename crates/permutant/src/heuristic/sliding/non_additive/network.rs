//! Where the blank can be, as far as a table needs to know.
//!
//! Where a move slides one tile, a site is a cell. Where it slides a whole line, a site is a line,
//! and the states that differ only by a move along it are one. Such moves alternate between the two
//! axes, so a solution is a walk from line to crossing line. That makes a table smaller by the
//! length of a line, and lets it see a move ahead.

use crate::heuristic::sliding::{BoardShape, CellMap};
use crate::perm::{ColdSort, members};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Network {
    pub(super) cells: usize,
    /// The cells of each site, in order along it.
    pub(super) sites: Vec<Vec<u8>>,
    /// The ways out of each site.
    pub(super) exits: Vec<Vec<Exit>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Exit {
    /// The cell in which the move leaves the blank.
    pub through: u8,
    pub site: usize,
    /// The blank's cells, from the anchor of one site to that of the other.
    pub path: Vec<u8>,
}

impl Network {
    /// `lines` must be empty, or have each cell twice: in a run of cells along each axis.
    pub fn new(shape: &BoardShape, lines: &[Vec<usize>], view: &CellMap) -> Self {
        let cells = shape.cells();
        if lines.is_empty() {
            let exits = |cell: usize| {
                let to = move |site: usize| Exit {
                    through: site as u8,
                    site,
                    path: vec![cell as u8, site as u8],
                };
                members(shape.touching[cell]).map(to).collect()
            };
            let sites = (0..cells as u8).map(|cell| vec![cell]).collect();
            return Self { cells, sites, exits: (0..cells).map(exits).collect() };
        }
        let seen = |line: &Vec<usize>| {
            let line: Vec<u8> = line.iter().map(|&cell| view[cell]).collect();
            line.iter().rev().copied().collect::<Vec<u8>>().min(line)
        };
        let mut this = Self { cells, sites: lines.iter().map(seen).collect(), exits: Vec::new() };
        this.sites.cold_sort();
        let exits = |from: usize| {
            let at = |&through: &u8| {
                let site = this.sites_of(through).find(|&site| site != from)?;
                let mut path = this.path(from, this.anchor(from), through);
                path.extend(&this.path(site, through, this.anchor(site))[1..]);
                Some(Exit { through, site, path })
            };
            this.sites[from].iter().filter_map(at).collect()
        };
        this.exits = (0..this.sites.len()).map(exits).collect();
        this
    }

    /// The cell of a site in which a table has the blank.
    pub(super) fn anchor(&self, site: usize) -> u8 {
        self.sites[site][self.sites[site].len() / 2]
    }

    pub(super) fn sites_of(&self, cell: u8) -> impl Iterator<Item = usize> {
        (0..self.sites.len()).filter(move |&site| self.sites[site].contains(&cell))
    }

    /// The cells of a site from one to another, both included.
    pub(super) fn path(&self, site: usize, from: u8, to: u8) -> Vec<u8> {
        let cells = &self.sites[site];
        let [from, to] = [from, to].map(|end| cells.iter().take_while(|&&c| c != end).count());
        match from <= to {
            true => cells[from..=to].to_vec(),
            false => cells[to..=from].iter().rev().copied().collect(),
        }
    }

    /// The most exits that a site has.
    pub(super) fn degree(&self) -> usize {
        self.exits.iter().map(Vec::len).max().unwrap_or(0)
    }

    /// The site in which a move between these cells starts, and the number of its exit.
    pub(super) fn exit(&self, from: u8, to: u8) -> Option<(usize, usize)> {
        self.sites_of(from).find_map(|site| {
            Some((site, self.exits[site].iter().position(|exit| exit.through == to)?))
        })
    }

    /// Tells any two networks apart.
    pub(super) fn bytes(&self) -> Vec<u8> {
        let mut bytes = vec![self.cells as u8, self.sites.len() as u8];
        for (cells, exits) in self.sites.iter().zip(&self.exits) {
            bytes.extend([cells.len() as u8, exits.len() as u8].iter().chain(cells));
            bytes.extend(exits.iter().map(|exit| exit.site as u8));
        }
        bytes
    }
}

/// Takes the blank along a path.
pub(super) fn slide(cells: &mut [u8], path: &[u8]) {
    path.windows(2).for_each(|pair| cells.swap(pair[0].into(), pair[1].into()));
}
