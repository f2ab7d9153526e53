//! What one table sees of a goal.

use std::sync::Arc;

use super::links::MOST_TILES;
use super::network::slide;
use super::{ANY, BLANK, CellCode, Cells, Network, UNSEEN};
use crate::resources::Halt;

/// An order's number must fit two bytes.
const MOST_ORDERS: f64 = 65_535.0;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct TilePattern {
    pub(super) network: Arc<Network>,
    /// What the goal has in each cell.
    pub(super) wants: Vec<CellCode>,
    /// The tiles of each class. Those that no cell wants may end in any cell that is open.
    pub(super) counts: Vec<u8>,
}

type GoalVisitor<'a> = &'a mut dyn FnMut(usize, &Cells) -> Result<(), Halt>;

/// The sets of cells that tiles in these numbers can occupy beside the blank, and their orders.
pub(super) fn arrangements(cells: usize, counts: &[u8]) -> (f64, f64) {
    let factorial = |count: usize| (2..=count).map(|factor| factor as f64).product::<f64>();
    let tiles: usize = counts.iter().map(|&count| usize::from(count)).sum();
    let repeats: f64 = counts.iter().map(|&count| factorial(count.into())).product();
    let orders = factorial(tiles) / repeats;
    match tiles <= MOST_TILES && orders <= MOST_ORDERS {
        true => (num_integer::binomial(cells - 1, tiles) as f64, orders),
        false => (f64::INFINITY, orders),
    }
}

impl TilePattern {
    /// Whether a state whose blank is in the anchor of `site` is a goal, or one move along that
    /// site from one.
    pub(super) fn is_met(&self, site: usize, cells: &Cells) -> bool {
        self.network.sites[site].iter().any(|&blank| {
            let mut cells = *cells;
            slide(&mut cells, &self.network.path(site, self.network.anchor(site), blank));
            self.wants.iter().zip(cells).all(|(&want, code)| want == ANY || want == code)
        })
    }

    /// Visits each site and state of which [`TilePattern::is_met`] is true, some more than once.
    pub(super) fn each_goal(&self, visit: GoalVisitor<'_>) -> Result<(), Halt> {
        let mut cells: Cells = std::array::from_fn(|cell| *self.wants.get(cell).unwrap_or(&UNSEEN));
        let mut spare = Vec::new();
        for (code, &count) in (0..).zip(&self.counts).chain([(BLANK, &1)]) {
            let wanted = self.wants.iter().filter(|&&want| want == code).count();
            spare.extend(std::iter::repeat_n(code, usize::from(count) - wanted));
        }
        self.place(&spare, 0, &mut cells, visit)
    }

    /// Puts `spare` in the open cells in every way, the first of them in none before `first`.
    fn place(
        &self,
        spare: &[CellCode],
        first: usize,
        cells: &mut Cells,
        visit: GoalVisitor<'_>,
    ) -> Result<(), Halt> {
        let network = &*self.network;
        let Some((&code, rest)) = spare.split_first() else {
            let blank = cells.iter().take_while(|&&code| code != BLANK).count() as u8;
            return network.sites_of(blank).try_for_each(|site| {
                let mut cells = cells.map(|code| if code == ANY { UNSEEN } else { code });
                slide(&mut cells, &network.path(site, blank, network.anchor(site)));
                visit(site, &cells)
            });
        };
        for cell in first..network.cells {
            if cells[cell] == ANY {
                cells[cell] = code;
                self.place(rest, if rest.first() == Some(&code) { cell } else { 0 }, cells, visit)?;
                cells[cell] = ANY;
            }
        }
        Ok(())
    }
}
