//! Unsolvable states: random arrangements, kept if they are proved to be so.

use rand::Rng;
use rand::seq::SliceRandom;

use super::dealer::Dealer;
use super::pool::if_affordable;
use crate::analysis::{Anatomy, Structure, Verdict};
use crate::error::{Error, ErrorKind, Result};
use crate::puzzle::{Piece, Puzzle, State};
use crate::resources::{Deadline, Halt};

/// Tries that keep each piece whole and in its orbit, as when a cube is put together wrongly.
/// Where that can spoil a group's state at all, at least every other try does.
const REASSEMBLIES: usize = 40;
const MOST_TRIES: usize = 2000;

pub(super) struct Spoiler {
    anatomy: Option<Anatomy>,
}

impl Spoiler {
    pub fn new(dealer: &Dealer, deadline: Deadline<'_>) -> Result<Self, Halt> {
        Ok(Self {
            anatomy: if_affordable(Anatomy::of(dealer.puzzle(), &mut dealer.quota(deadline)))?,
        })
    }

    pub fn draw(
        &self,
        dealer: &Dealer,
        rng: &mut impl Rng,
        waiting: usize,
        deadline: Deadline<'_>,
    ) -> Result<State> {
        let (puzzle, start) = (dealer.puzzle(), &dealer.anchors[0]);
        for tries in 0..MOST_TRIES {
            deadline.check()?;
            let pieces = match self.anatomy.as_ref().filter(|_| tries < REASSEMBLIES) {
                Some(anatomy) => anatomy.reassemble(start, rng).pieces,
                None => jumbled(puzzle, start, rng),
            };
            let Ok(state) = puzzle.state(pieces) else { continue };
            let verdict = dealer.with_query(&state, waiting, deadline, |query| {
                if_affordable(dealer.engines.verdict(query, Structure::MOST_STEPS))
            });
            match verdict? {
                Some(Verdict::Solvable) => {}
                Some(Verdict::Unsolvable(_)) => return Ok(state),
                _ if dealer.distance(&state, waiting, deadline)?.is_none() => return Ok(state),
                _ => {}
            }
        }
        let cause = format!("none of {MOST_TRIES} random arrangements of the pieces is unsolvable");
        Err(Error::new(ErrorKind::Limit, cause).with_help("this puzzle may have no such state"))
    }
}

/// Each piece anywhere that has as many orientations as its own cell, and turned anyhow.
fn jumbled(puzzle: &Puzzle, start: &State, rng: &mut impl Rng) -> Vec<Piece> {
    let orientations = &puzzle.pieces().cell_orientations;
    let mut cells: Vec<usize> = (0..puzzle.cells()).collect();
    cells.sort_by_key(|&cell| orientations[cell]);
    let mut pieces = start.pieces.clone();
    for alike in cells.chunk_by(|&a, &b| orientations[a] == orientations[b]) {
        let mut sources = alike.to_vec();
        sources.shuffle(rng);
        for (&to, from) in alike.iter().zip(sources) {
            let label = start.pieces[from].label;
            let orientation = rng.random_range(0..puzzle.pieces().info(label).orientations);
            pieces[to] = Piece { label, orientation };
        }
    }
    pieces
}
