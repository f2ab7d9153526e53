//! Places the tiles at which the beam stalls on a board that is no rectangle. Each gets a beam of its
//! own, which sees only that tile and those before it.

use std::ops::Range;

use super::beam::Layer;
use super::descent::Descent;
use super::score::{Pull, Scorer};
use crate::resources::Halt;

/// The widths that are tried, each with its layers beyond those that a clear way takes. A tile that is
/// given up leaves another shut in at its home, so the first few are worth much effort.
const QUOTAS: [(usize, u32); 3] = [(100, 40), (1000, 70), (8000, 100)];
/// After each so many tiles are given up, so is the greatest effort.
const FAILURES: usize = 3;

impl Descent<'_> {
    /// Takes the tiles of `ranks` home, or else out of the order. Gives the number of the latter.
    pub fn run_tile_beams(
        &mut self,
        scorer: &mut Scorer<'_>,
        ranks: Range<u16>,
    ) -> Result<u16, Halt> {
        let (mut rank, mut skipped) = (ranks.start, 0);
        while rank < ranks.end - skipped {
            if !self.tile_beam(scorer, rank)? {
                scorer.skip(rank.into());
                skipped += 1;
            }
            rank = scorer.placed(&self.position, rank);
        }
        Ok(skipped)
    }

    /// Nothing is moved unless it succeeds.
    fn tile_beam(&mut self, scorer: &mut Scorer<'_>, rank: u16) -> Result<bool, Halt> {
        let (tile, deadline) = (scorer.order[usize::from(rank)], self.limits.deadline);
        let (blank, place) = (self.position.blank, self.position.place(tile));
        let way = self.cell_distances.distance(blank, place)
            + 8 * self.cell_distances.distance(place, tile);
        let quotas = QUOTAS.len().saturating_sub(scorer.skipped / FAILURES).max(1);
        scorer.pull = Pull::TileBeam { rank };
        for &(width, slack) in &QUOTAS[..quotas] {
            let mut position = self.position.clone();
            self.beam.restart(&position, scorer.root(&position, rank));
            for _ in 0..way + slack {
                deadline.check()?;
                match self.beam.advance(&mut position, scorer, width, || deadline.check())? {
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
