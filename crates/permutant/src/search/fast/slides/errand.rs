//! Places the tiles at which the beam stalls on a board that is no rectangle. Each gets a beam of its
//! own, which sees only that tile and those before it.

use std::ops::Range;

use super::beam::Layer;
use super::descent::Descent;
use super::score::{Pull, Scorer};
use crate::resources::Halt;

/// The widths that are tried, each with its layers beyond those that a clear way takes. A tile that is
/// given up leaves another shut in at its home, so the first few are worth much effort.
const EFFORTS: [(usize, u32); 3] = [(100, 40), (1000, 70), (8000, 100)];
/// After each so many tiles are given up, so is the greatest effort.
const FAILURES: usize = 3;

impl Descent<'_> {
    /// Takes the tiles of `ranks` home, or else out of the order. Gives the number of the latter.
    pub fn run_errands(&mut self, scorer: &mut Scorer<'_>, ranks: Range<u16>) -> Result<u16, Halt> {
        let (mut rank, mut skipped) = (ranks.start, 0);
        while rank < ranks.end - skipped {
            if !self.errand(scorer, rank)? {
                scorer.skip(rank.into());
                skipped += 1;
            }
            rank = scorer.placed(&self.position, rank);
        }
        Ok(skipped)
    }

    /// Nothing is moved unless it succeeds.
    fn errand(&mut self, scorer: &mut Scorer<'_>, rank: u16) -> Result<bool, Halt> {
        let (tile, watch) = (scorer.order[usize::from(rank)], self.limits.watch);
        let (blank, place) = (self.position.blank, self.position.place(tile));
        let way = self.gauge.distance(blank, place) + 8 * self.gauge.distance(place, tile);
        let efforts = EFFORTS.len().saturating_sub(scorer.skipped / FAILURES).max(1);
        scorer.pull = Pull::Errand { rank };
        for &(width, slack) in &EFFORTS[..efforts] {
            let mut position = self.position.clone();
            self.beam.restart(&position, scorer.root(&position, rank));
            for _ in 0..way + slack {
                watch.check()?;
                match self.beam.advance(&mut position, scorer, width, || watch.check())? {
                    Layer::Grown(_) => {}
                    Layer::Spent => break,
                    Layer::Solved => {
                        self.position = position;
                        return Ok(true);
                    }
                }
            }
        }
        Ok(false)
    }
}
