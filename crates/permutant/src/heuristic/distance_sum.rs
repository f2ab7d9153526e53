//! The sum of the pieces' distances from cells that want them, over the most that one move gains. On a
//! grid with slides this is the Manhattan distance.

use super::{Heuristic, Subject};
use crate::puzzle::{Action, Pattern, Puzzle, Want};
use crate::perm::ColdSort;

const MOST_PATTERNS: usize = 24;
/// The most entries of its tables, and the most steps to fill them.
const MOST_ENTRIES: usize = 1 << 21;
const MOST_STEPS: usize = 1 << 25;

struct DistanceSum {
    /// The values that a field can have.
    fields: usize,
    patterns: Vec<Distances>,
    /// The cost of a move, and the pieces that it takes along: those of the move that costs least
    /// for each piece.
    rate: (u64, u64),
}

struct Distances {
    /// By cell, and then by field.
    entries: Vec<u16>,
    /// How many pieces wildcards may leave where they are.
    spared: usize,
}

pub(super) fn build(subject: Subject<'_>) -> Option<Box<dyn Heuristic>> {
    let Subject { puzzle, goal, encoding } = subject;
    let fields = encoding.fields.mask() as usize + 1;
    let patterns = Some(goal.patterns.len()).filter(|&count| count <= MOST_PATTERNS)?;
    let sources = (patterns * fields * puzzle.cells() <= MOST_ENTRIES).then(|| sources(puzzle))?;
    let edges: usize = sources.iter().map(Vec::len).sum();
    let rates = puzzle.moves().searched().map(|(_, rule)| {
        let pieces = match &rule.action {
            Action::Permute(transform) => {
                transform.changes().iter().filter(|c| c.from != c.to).count()
            }
            Action::Slide { .. } | Action::Step(_) => 1,
            &Action::Line(_, tiles) => tiles,
        };
        (u64::from(rule.cost), pieces as u64)
    });
    let rate = rates.min_by(|a, b| (a.0 * b.1).cmp(&(b.0 * a.1))).filter(|rate| rate.1 > 0)?;
    (patterns * puzzle.pieces().labels.len() * edges <= MOST_STEPS).then(|| {
        let distances = |pattern| Distances::to(pattern, &sources, subject);
        Box::new(DistanceSum {
            fields,
            patterns: goal.patterns.iter().map(distances).collect(),
            rate,
        }) as _
    })
}

/// For each cell, those from which one move may bring a piece.
fn sources(puzzle: &Puzzle) -> Vec<Vec<usize>> {
    let mut sources = vec![Vec::new(); puzzle.cells()];
    let mut slides = false;
    for (_, rule) in puzzle.moves().searched() {
        match &rule.action {
            Action::Permute(transform) => {
                transform.changes().iter().for_each(|c| sources[c.to].push(c.from))
            }
            Action::Slide { .. } | Action::Step(_) | Action::Line(..) => slides = true,
        }
    }
    for (cell, from) in sources.iter_mut().enumerate() {
        from.extend(
            puzzle.board().filter(|_| slides).iter().flat_map(|board| &board.neighbours[cell]),
        );
        from.sort_unstable();
        from.dedup();
    }
    sources
}

impl Distances {
    fn to(
        pattern: &Pattern,
        sources: &[Vec<usize>],
        Subject { puzzle, goal, encoding }: Subject<'_>,
    ) -> Self {
        let fields = encoding.fields.mask() as usize + 1;
        let mut entries = vec![0; fields * pattern.len()];
        let wanted =
            pattern.iter().enumerate().filter_map(|(cell, want)| Some((want.label()?, cell)));
        let mut wanted = Vec::from_iter(wanted);
        wanted.cold_sort();
        for homes in wanted.chunk_by(|a, b| a.0 == b.0) {
            let (label, info) = (homes[0].0, puzzle.pieces().info(homes[0].0));
            // A slide moves the blank for nothing, and a spare piece may stay where it is.
            if homes.len() < info.count || puzzle.board().is_some_and(|board| board.blank == label)
            {
                continue;
            }
            let mut reached = Vec::from_iter(homes.iter().map(|&(_, cell)| cell));
            let mut distances = vec![None; pattern.len()];
            reached.iter().for_each(|&cell| distances[cell] = Some(0));
            for next in 0..pattern.len() {
                let Some(&cell) = reached.get(next) else { break };
                for &from in &sources[cell] {
                    if distances[from].is_none() {
                        distances[from] = distances[cell].map(|distance| distance + 1);
                        reached.push(from);
                    }
                }
            }
            let class = encoding.class(label);
            for turn in 0..encoding.alphabet.orientations[class as usize] {
                let own = entries
                    .iter_mut()
                    .skip(encoding.fields.join(class, turn) as usize)
                    .step_by(fields);
                own.zip(&distances).for_each(|(entry, distance)| *entry = distance.unwrap_or(0));
            }
        }
        // A wrong cell frees the piece in it, and with a `?` to go to, the piece that it wants.
        Self {
            entries,
            spared: goal.wildcards.saturating_mul(1 + usize::from(pattern.contains(&Want::Any))),
        }
    }

    #[inline]
    fn sum(&self, state: &[u32], fields: usize) -> u64 {
        let rows = self.entries.chunks_exact(fields);
        let each = rows.zip(state).map(|(row, &field)| u64::from(row[field as usize]));
        let (mut sum, mut left, mut below) = (each.clone().sum::<u64>(), self.spared, u64::MAX);
        while left > 0 && sum > 0 {
            below = each.clone().filter(|&distance| distance < below).max().unwrap_or(0);
            let dropped = each.clone().filter(|&distance| distance == below).count().min(left);
            (sum, left) = (sum - below * dropped as u64, left - dropped);
        }
        sum
    }
}

impl Heuristic for DistanceSum {
    fn estimate(&self, fields: &[u32]) -> u64 {
        let sum = self.patterns.iter().map(|pattern| pattern.sum(fields, self.fields)).min();
        (sum.unwrap_or(0) * self.rate.0).div_ceil(self.rate.1)
    }
}
