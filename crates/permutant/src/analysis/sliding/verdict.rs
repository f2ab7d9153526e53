//! Whether sliding takes a state to a goal.
//!
//! For one blank the verdict is exact, on any graph and for any goal. Slides can be undone, so the
//! blanks of both the start and the goal are taken to the root, and each block is judged alone.
//!
//! For more it is exact on a line, on a ring, and on any other biconnected board, where every state
//! reaches every other (Kornhauser, Miller and Spirakis, 1984). That covers every rectangle.

use super::SlidingBoard;
use super::blocks::{Biconnected, BlockGroup, BlockTree};
use super::states::Mobility;
use crate::analysis::Verdict;
use crate::perm::{ColdSort, is_odd};
use crate::puzzle::{Goal, Label, Pattern, State};

/// The steps that matching may take before the question is left to a search.
const MOST_STEPS: usize = 1 << 28;

/// Why a goal is out of reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Obstacle {
    /// No tile of this label can get to a cell that wants one.
    Stranded(Label),
    Parity,
    Line,
    Ring,
    /// The one graph of seven cells on which only a sixth of the orders can be reached.
    Theta,
}

impl SlidingBoard {
    pub fn verdict(&self, start: &State, goal: &Goal) -> Verdict {
        let tiles: Vec<Label> = start.pieces.iter().map(|piece| piece.label).collect();
        let judge = |pattern: &Pattern| self.verdict_on(&tiles, pattern);
        // Two arrangements of the same tiles never differ in just one cell.
        let is_exact = || !goal.patterns.iter().flatten().any(|want| want.label().is_none());
        match Verdict::any(goal.patterns.iter().map(judge)) {
            Verdict::Unsolvable(_) if goal.wildcards > usize::from(is_exact()) => Verdict::Unknown,
            verdict => verdict,
        }
    }

    fn verdict_on(&self, tiles: &[Label], pattern: &Pattern) -> Verdict {
        let wants: Vec<Option<Label>> = pattern.iter().map(|want| want.label()).collect();
        let result = match self.has_one_blank() {
            true => Some(self.blocks.judge_one_blank(tiles, &wants, self.blank)),
            false => self.judge_several_blanks(tiles, &wants),
        };
        match result {
            None => Verdict::Unknown,
            Some(Ok(())) => Verdict::Solvable,
            Some(Err(obstacle)) => Verdict::Unsolvable(self.explain(obstacle)),
        }
    }

    /// Whether `tiles`, one of which is `blank`, can be slid to match `wants`. The labels need not
    /// be the puzzle's, but must be less than the number of cells.
    pub fn can_reach(&self, tiles: &[Label], wants: &[Option<Label>], blank: Label) -> bool {
        self.blocks.judge_one_blank(tiles, wants, blank).is_ok()
    }

    fn explain(&self, obstacle: Obstacle) -> String {
        match obstacle {
            Obstacle::Stranded(label) if label == self.blank => {
                "no blank can get to the cell where the goal has one".into()
            }
            Obstacle::Stranded(_) | Obstacle::Line if self.is_line() => {
                "tiles in a single line cannot pass each other, and the goal has them in another \
                 order"
                    .into()
            }
            Obstacle::Stranded(label) => {
                let tile = self.puzzle.pieces().describe(label);
                format!("{tile} can never get to where the goal has it")
            }
            Obstacle::Parity => "the parity is wrong: two tiles would have to swap places while \
                                 all the others keep theirs, and sliding can never do that"
                .into(),
            Obstacle::Line | Obstacle::Ring => "tiles that can only go round a ring keep their \
                                                order round it, and the goal has another order"
                .into(),
            Obstacle::Theta => "six of the tiles share a hexagon with a path across it, which \
                                allows only 120 of their 720 orders, and the goal's is not one"
                .into(),
        }
    }

    /// `None` if only a search would tell.
    fn judge_several_blanks(
        &self,
        tiles: &[Label],
        wants: &[Option<Label>],
    ) -> Option<Result<(), Obstacle>> {
        if !self.is_connected() {
            return self.check_each_part(tiles, wants).err().map(Err);
        }
        let (cells, obstacle) = match self.freedom()? {
            Mobility::Line(cells) => (cells, Obstacle::Line),
            Mobility::Ring(cells) => (cells, Obstacle::Ring),
            Mobility::Full => return Some(Ok(())),
        };
        let wants: Vec<_> = cells.iter().map(|&cell| wants[cell]).collect();
        let mut order: Vec<_> = cells.iter().map(|&cell| tiles[cell]).collect();
        order.retain(|&tile| tile != self.blank);
        let turns = if obstacle == Obstacle::Ring { order.len().max(1) } else { 1 };
        let mut steps = 0;
        for _ in 0..turns {
            if self.can_spread(&order, &wants, &mut steps)? {
                return Some(Ok(()));
            }
            order.rotate_left(1);
        }
        Some(Err(obstacle))
    }

    fn check_each_part(&self, tiles: &[Label], wants: &[Option<Label>]) -> Result<(), Obstacle> {
        let root = &self.blocks.root;
        let mut cells: Vec<usize> = (0..self.cells()).collect();
        cells.cold_sort_by_key(|&cell| root[cell]);
        let mut spare = vec![0; self.cells()];
        let mut parts = cells.chunk_by(|&a, &b| root[a] == root[b]);
        parts.try_for_each(|part| check_supply(part, tiles, wants, &mut spare))
    }

    /// Whether blanks can be put between the tiles of `order` so that `wants` are met.
    fn can_spread(
        &self,
        order: &[Label],
        wants: &[Option<Label>],
        steps: &mut usize,
    ) -> Option<bool> {
        // How many tiles the cells so far may have taken, in ascending order.
        let mut taken = vec![0];
        for want in wants {
            *steps += taken.len();
            if *steps > MOST_STEPS {
                return None;
            }
            let accepts = |label: &Label| want.is_none_or(|wanted| wanted == *label);
            let fill = |&count: &usize| {
                let with_tile = order.get(count).is_some_and(accepts).then_some(count + 1);
                accepts(&self.blank).then_some(count).into_iter().chain(with_tile)
            };
            taken = taken.iter().flat_map(fill).collect();
            taken.dedup();
            if taken.is_empty() {
                break;
            }
        }
        Some(taken.last() == Some(&order.len()))
    }
}

impl BlockTree {
    fn judge_one_blank(
        &self,
        tiles: &[Label],
        wants: &[Option<Label>],
        blank: Label,
    ) -> Result<(), Obstacle> {
        let at = tiles.iter().position(|&tile| tile == blank).unwrap_or(0);
        let (root, cells) = (self.root[at], 0..tiles.len());
        for cell in cells.clone().filter(|&cell| self.root[cell] != root) {
            if let Some(label) = wants[cell].filter(|&label| label != tiles[cell]) {
                return Err(Obstacle::Stranded(label));
            }
        }
        let tiles = self.slid_to_root(tiles, at);
        let mut spare = vec![0; tiles.len()];
        let mut judge = |end: usize| {
            let wants = self.slid_to_root(wants, end);
            let blocks = self.blocks.iter().filter(|block| self.root[block.entry] == root);
            blocks.clone().try_for_each(|b| check_supply(&b.cells, &tiles, &wants, &mut spare))?;
            blocks.clone().try_for_each(|block| block.check_order(&tiles, &wants))
        };
        if let Some(end) = wants.iter().position(|&want| want == Some(blank)) {
            return judge(end);
        }
        let mut first_obstacle = None;
        for end in cells.filter(|&cell| self.root[cell] == root && wants[cell].is_none()) {
            let Err(obstacle) = judge(end) else { return Ok(()) };
            first_obstacle.get_or_insert(obstacle);
        }
        // With no cell left for the blank, the goal wants more tiles here than there are.
        let part: Vec<usize> = (0..tiles.len()).filter(|&cell| self.root[cell] == root).collect();
        first_obstacle.map_or_else(|| check_supply(&part, &tiles, wants, &mut spare), Err)
    }
}

impl Biconnected {
    /// The block must hold all the tiles that it wants.
    fn check_order(&self, tiles: &[Label], wants: &[Option<Label>]) -> Result<(), Obstacle> {
        let size = self.cells.len();
        let fits = |to: usize, from: usize| {
            wants[self.cells[to]].is_none_or(|label| label == tiles[self.cells[from]])
        };
        let (possible, obstacle) = match &self.group {
            BlockGroup::All => return Ok(()),
            BlockGroup::Even => (self.can_be_even(tiles, wants), Obstacle::Parity),
            BlockGroup::Rotations => {
                let fits_turned = |turn| (0..size).all(|to| fits(to, (to + turn) % size));
                ((0..size).any(fits_turned), Obstacle::Ring)
            }
            BlockGroup::Listed(orders) => {
                let fits_order = |order: &Vec<usize>| (0..size).all(|to| fits(to, order[to]));
                (orders.iter().any(fits_order), Obstacle::Theta)
            }
        };
        if possible { Ok(()) } else { Err(obstacle) }
    }

    /// Whether some even permutation of the tiles meets the wants.
    fn can_be_even(&self, tiles: &[Label], wants: &[Option<Label>]) -> bool {
        // A tile that is wanted nowhere goes to the cell that wants nothing.
        let in_order = |label_of: &dyn Fn(usize) -> Option<Label>| {
            let mut keyed: Vec<_> = self.cells.iter().map(|&c| label_of(c)).zip(0usize..).collect();
            keyed.cold_sort();
            keyed
        };
        let targets = in_order(&|cell| wants[cell]);
        let is_wanted = |tile: &Label| targets.binary_search_by_key(&Some(*tile), |t| t.0).is_ok();
        let sources = in_order(&|cell| Some(tiles[cell]).filter(is_wanted));
        // Two tiles that may swap unnoticed change the parity at will.
        if sources.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            return true;
        }
        let mut destination = vec![0; sources.len()];
        for (source, target) in sources.iter().zip(&targets) {
            destination[source.1] = target.1;
        }
        !is_odd(destination)
    }
}

/// Checks that the tiles in `cells` include all that are wanted there. `spare` must hold a zero for
/// every label, and is left so.
fn check_supply(
    cells: &[usize],
    tiles: &[Label],
    wants: &[Option<Label>],
    spare: &mut [i32],
) -> Result<(), Obstacle> {
    let wanted = cells.iter().filter_map(|&cell| wants[cell]);
    let present = cells.iter().map(|&cell| tiles[cell]);
    present.clone().for_each(|label| spare[usize::from(label)] += 1);
    wanted.clone().for_each(|label| spare[usize::from(label)] -= 1);
    let lacking = wanted.clone().find(|&label| spare[usize::from(label)] < 0);
    present.chain(wanted).for_each(|label| spare[usize::from(label)] = 0);
    lacking.map_or(Ok(()), |label| Err(Obstacle::Stranded(label)))
}
