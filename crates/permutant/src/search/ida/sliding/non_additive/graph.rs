//! The moves of the blank, and which may follow which.

use crate::analysis::SlidingBoard;
use crate::perm::ColdSort;
use crate::puzzle::{Action, Direction, Move};

/// A move from one particular cell.
#[derive(Debug)]
pub(super) struct Leg {
    pub made: Move,
    /// Its number among the moves from that cell, in move order.
    pub step: u8,
    /// The cells of the blank, first to last.
    pub path: Vec<usize>,
    /// The legs that may follow it in a shortest solution, in move order.
    pub onward: Vec<u16>,
}

impl Leg {
    pub fn ends(&self) -> (usize, usize) {
        (self.path[0], self.path[self.path.len() - 1])
    }
}

#[derive(Debug)]
pub(super) struct LegGraph {
    pub legs: Vec<Leg>,
    /// The legs from each cell, in move order.
    from: Vec<Vec<u16>>,
    /// The straight runs of cells along each axis, if a move slides a whole line.
    pub lines: Vec<Vec<usize>>,
}

impl LegGraph {
    pub fn new(board: &SlidingBoard) -> Self {
        let mut this = Self { legs: Vec::new(), from: Vec::new(), lines: Vec::new() };
        let grid = board.puzzle.board().filter(|_| board.slides_lines());
        for cell in 0..board.cells() {
            let slides = board.moves[cell].iter().zip(&board.neighbours[cell]);
            let mut moves: Vec<_> = slides.map(|(&made, &to)| (made, vec![cell, to])).collect();
            for (grid, way) in grid.into_iter().flat_map(|g| Direction::ALL.map(|way| (g, way))) {
                let line: Vec<usize> = grid.line(cell, way).collect();
                let made = |tiles| board.puzzle.moves().doing(&Action::Line(way, tiles));
                moves.extend((2..line.len()).filter_map(|n| Some((made(n)?, line[..=n].to_vec()))));
                let is_onward = matches!(way, Direction::Down | Direction::Right);
                if is_onward && grid.beside(cell, way.opposite()).is_none() {
                    this.lines.push(line);
                }
            }
            moves.cold_sort();
            this.from.push((this.legs.len() as u16..).take(moves.len()).collect());
            let leg = |(step, (made, path))| Leg { made, step, path, onward: Vec::new() };
            this.legs.extend((0..).zip(moves).map(leg));
        }
        for index in 0..this.legs.len() {
            let (before, blank) = this.legs[index].ends();
            let mut onward = this.from[blank].clone();
            onward.retain(|&leg| {
                let next = this.leg(leg).ends().1;
                next != before && !this.are_in_line(before, next)
            });
            this.legs[index].onward = onward;
        }
        this
    }

    #[inline(always)]
    pub fn leg(&self, leg: u16) -> &Leg {
        &self.legs[usize::from(leg)]
    }

    fn are_in_line(&self, one: usize, other: usize) -> bool {
        self.lines.iter().any(|line| line.contains(&one) && line.contains(&other))
    }

    /// The legs from a cell, a list for each site that they start in.
    pub fn openings(&self, blank: usize) -> Vec<Vec<u16>> {
        let end = |leg: u16| self.leg(leg).ends().1;
        let is_like_first = |&leg: &u16| {
            self.lines.is_empty() || self.are_in_line(end(self.from[blank][0]), end(leg))
        };
        let (some, others): (Vec<_>, Vec<_>) =
            self.from[blank].iter().partition(|l| is_like_first(l));
        [some, others].into_iter().filter(|legs| !legs.is_empty()).collect()
    }

    /// The legs of a walk.
    pub fn follow(&self, mut blank: usize, steps: &[u8]) -> impl Iterator<Item = u16> {
        steps.iter().map(move |&step| {
            let leg = self.from[blank][usize::from(step)];
            blank = self.leg(leg).ends().1;
            leg
        })
    }
}
