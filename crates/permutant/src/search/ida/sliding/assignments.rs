//! Tables know each tile by its goal cell. Where a goal has `?` or identical tiles, there are
//! several ways to give the tiles their cells, and each is searched as a start of its own. Where
//! there are too many, the tables must know which tiles are alike.

use crate::analysis::SlidingBoard;
use crate::perm::{ColdSort, log_factorial};
use crate::puzzle::Label;

/// For each label, how many cells want it.
fn demand(board: &SlidingBoard, wants: &[Option<Label>]) -> Vec<usize> {
    let mut demand = vec![0; board.puzzle.pieces().labels.len()];
    wants.iter().flatten().for_each(|&label| demand[usize::from(label)] += 1);
    demand
}

/// About how many ways there are, and how many arrangements of the tiles the goal tells apart.
pub(super) fn count(board: &SlidingBoard, wants: &[Option<Label>]) -> (f64, f64) {
    let mut ways = log_factorial(wants.iter().filter(|want| want.is_none()).count());
    let (mut states, mut ignored) = (log_factorial(wants.len()), 0);
    let labels = board.puzzle.pieces().labels.iter().zip(demand(board, wants));
    for (label, (info, wanted)) in labels.enumerate() {
        ways += log_factorial(info.count) - log_factorial(info.count - wanted);
        match wanted == 0 && label != usize::from(board.blank) {
            true => ignored += info.count,
            false => states -= log_factorial(info.count),
        }
    }
    (ways.exp().round(), (states - log_factorial(ignored)).exp())
}

/// The sets of two or more cells that want the same label, and that of the `?`s. `None` unless the
/// goal is as good as one state: the tiles that it does not place are of labels that it never wants.
pub(super) fn kinds(board: &SlidingBoard, wants: &[Option<Label>]) -> Option<Vec<u32>> {
    let mut labels = board.puzzle.pieces().labels.iter().zip(demand(board, wants));
    let like = |want| (0..wants.len()).filter(|&c| wants[c] == want).map(|cell| 1 << cell).sum();
    let mut sets: Vec<u32> = wants.iter().map(|&want| like(want)).collect();
    sets.retain(|set| set.count_ones() > 1);
    sets.cold_sort();
    sets.dedup();
    labels.all(|(info, wanted)| wanted == 0 || wanted == info.count).then_some(sets)
}

/// One way to meet a goal that has [`kinds`], solvable or not.
pub(super) fn any(tiles: &[Label], wants: &[Option<Label>]) -> Vec<u8> {
    let mut free: Vec<usize> = (0..wants.len()).collect();
    let home = |&tile: &Label| {
        let want = Some(tile).filter(|_| wants.contains(&Some(tile)));
        let index = free.iter().take_while(|&&cell| wants[cell] != want).count();
        free.remove(index) as u8
    };
    tiles.iter().map(home).collect()
}

/// Every solvable way, as the goal cell of the tile in each cell. `wants` must place the blank.
pub(super) fn list(board: &SlidingBoard, tiles: &[Label], wants: &[Option<Label>]) -> Vec<Vec<u8>> {
    let counts = board.puzzle.pieces().labels.iter().map(|info| info.count);
    let spare = counts.zip(demand(board, wants)).map(|(count, wanted)| count - wanted).collect();
    let mut lister = WayLister { tiles, wants, spare, homes: Vec::new(), ways: Vec::new() };
    lister.extend(0);
    if lister.ways.len() > 1 {
        let in_order: Vec<_> = (0..tiles.len() as Label).map(Some).collect();
        let blank = wants.iter().position(|&want| want == Some(board.blank)).unwrap_or(0);
        lister.ways.retain(|homes| {
            let tiles: Vec<Label> = homes.iter().map(|&home| home.into()).collect();
            board.can_reach(&tiles, &in_order, blank as Label)
        });
    }
    lister.ways
}

struct WayLister<'a> {
    tiles: &'a [Label],
    wants: &'a [Option<Label>],
    /// For each label, how many more tiles are to go to a `?`.
    spare: Vec<usize>,
    homes: Vec<u8>,
    ways: Vec<Vec<u8>>,
}

impl WayLister<'_> {
    fn extend(&mut self, taken: u32) {
        let Some(&tile) = self.tiles.get(self.homes.len()) else {
            return self.ways.push(self.homes.clone());
        };
        for (home, want) in self.wants.iter().enumerate() {
            let is_spare = usize::from(want.is_none());
            let fits = want.map_or(self.spare[usize::from(tile)] > 0, |label| label == tile);
            if fits && (taken >> home) & 1 == 0 {
                self.spare[usize::from(tile)] -= is_spare;
                self.homes.push(home as u8);
                self.extend(taken | 1 << home);
                self.homes.pop();
                self.spare[usize::from(tile)] += is_spare;
            }
        }
    }
}
