//! Every way in which each kind of shaped piece can lie on the empty board.

use std::collections::VecDeque;
use std::ops::Range;

use super::{DEAD, has_named_rules};
use crate::puzzle::setup::Metric;
use crate::puzzle::shapes::Stride;
use crate::puzzle::{Condition, Direction, Goal, Label, Pattern, Piece, Puzzle, Shapes, State};

/// What a step leads to, where that is no placement.
pub(super) const STOPPED: usize = usize::MAX;
pub(super) const FALLS: usize = usize::MAX - 1;
pub(super) const LOST: usize = usize::MAX - 2;

#[derive(Debug)]
pub(super) struct Placements {
    pub puzzle: Puzzle,
    pub kinds: Vec<Kind>,
    /// By kind, and then by first cell.
    pub all: Vec<Placement>,
    /// For each label of a piece.
    kind_of: Vec<usize>,
}

/// Pieces that nothing tells apart.
#[derive(Debug)]
pub(super) struct Kind {
    /// One for each piece.
    pub labels: Vec<Label>,
    pub cost: u32,
    pub placements: Range<usize>,
}

#[derive(Debug)]
pub(super) struct Placement {
    pub kind: usize,
    /// In reading order.
    pub cells: Vec<usize>,
    /// For each direction.
    pub steps: [usize; 4],
}

impl Placements {
    /// `None` unless the puzzle has shapes.
    pub fn new(puzzle: &Puzzle, goal: &Goal) -> Option<Self> {
        let (shapes, labels) = (puzzle.shapes()?, &puzzle.pieces().labels);
        let compares_labels =
            goal.conditions.iter().any(|own| matches!(own.1, Condition::Alike(_)));
        let mut is_told =
            vec![
                compares_labels || has_named_rules(puzzle) || puzzle.setup().selection.is_some();
                labels.len()
            ];
        goal.patterns
            .iter()
            .flatten()
            .filter_map(|want| want.label())
            .for_each(|label| is_told[usize::from(label)] = true);
        let mut this = Self {
            puzzle: puzzle.clone(),
            kinds: Vec::new(),
            all: Vec::new(),
            kind_of: vec![0; labels.len()],
        };
        let key = |label: Label| {
            (
                is_told[usize::from(label)].then_some(label),
                shapes.slider(label),
                puzzle.piece_cost(label),
            )
        };
        for (label, info) in (0..).zip(labels) {
            let Some(slider) = shapes.slider(label) else { continue };
            let kind = this
                .kinds
                .iter()
                .position(|kind| key(kind.labels[0]) == key(label))
                .unwrap_or(this.kinds.len());
            if kind == this.kinds.len() {
                let (first, lying) = (
                    this.all.len(),
                    (0..puzzle.cells()).filter_map(|cell| shapes.lying(slider, cell)),
                );
                this.all.extend(lying.map(|cells| Placement { kind, cells, steps: [STOPPED; 4] }));
                this.kinds.push(Kind {
                    labels: Vec::new(),
                    cost: puzzle.piece_cost(label),
                    placements: first..this.all.len(),
                });
            }
            this.kinds[kind]
                .labels
                .extend(std::iter::repeat_n(label, info.count / slider.shape.len()));
            this.kind_of[usize::from(label)] = kind;
        }
        for number in 0..this.all.len() {
            let Placement { kind, ref cells, .. } = this.all[number];
            this.all[number].steps = Direction::ALL.map(|way| {
                match shapes.stride(this.kinds[kind].labels[0], cells, way) {
                    Stride::To(cells) => this.find(kind, cells[0]).unwrap_or(STOPPED),
                    Stride::Falls => FALLS,
                    Stride::Lost => LOST,
                    Stride::Stopped => STOPPED,
                }
            });
        }
        Some(this)
    }

    pub fn shapes(&self) -> &Shapes {
        self.puzzle.shapes().expect("it was made of them")
    }

    pub fn find(&self, kind: usize, first_cell: usize) -> Option<usize> {
        let own = self.kinds[kind].placements.clone();
        Some(own.start + self.all[own].binary_search_by_key(&first_cell, |own| own.cells[0]).ok()?)
    }

    /// Those of the pieces of `state`, in order.
    pub fn locate(&self, state: &State) -> Vec<usize> {
        let find = |(label, cell)| self.find(self.kind_of[usize::from(label)], cell);
        let mut numbers = Vec::from_iter(self.shapes().first_cells(state).filter_map(find));
        numbers.sort_unstable();
        numbers
    }

    /// The pieces of a kind get its labels in the order of their placements.
    pub fn state(&self, numbers: impl IntoIterator<Item = usize>) -> State {
        let (mut pieces, mut used) = (self.shapes().background.clone(), vec![0; self.kinds.len()]);
        for Placement { kind, cells, .. } in numbers.into_iter().map(|number| &self.all[number]) {
            let label = self.kinds[*kind].labels[used[*kind]];
            cells.iter().for_each(|&cell| pieces[cell] = Piece { label, orientation: 0 });
            used[*kind] += 1;
        }
        State::new(pieces)
    }

    /// The placements that one move could take a piece to if it could stop anywhere, and whether it could fall.
    pub fn range(&self, start: usize) -> (Vec<usize>, bool) {
        let Shapes { metric, glide, .. } = *self.shapes();
        let is_placement = |number: &usize| *number < LOST;
        let mut reached = Vec::with_capacity(32);
        if metric == Metric::Piece {
            let (mut is_seen, mut done) = (vec![false; self.all.len()], 0);
            reached.push(start);
            while let Some(&number) = reached.get(done) {
                let steps = self.all.get(number).into_iter().flat_map(|own| own.steps);
                reached.extend(steps.filter(|&next| {
                    next == FALLS || next < LOST && !std::mem::replace(&mut is_seen[next], true)
                }));
                done += 1;
            }
        }
        for way in (0..4).filter(|_| metric != Metric::Piece) {
            let next = |number: &usize| is_placement(number).then(|| self.all[*number].steps[way]);
            let line = std::iter::successors(next(&start), next);
            reached.extend(line.take(if metric == Metric::Single && glide.is_none() {
                1
            } else {
                usize::MAX
            }));
        }
        let falls = reached.contains(&FALLS);
        reached.retain(is_placement);
        (reached, falls)
    }

    /// For each placement, the least that it costs its piece alone to be as some pattern of `goal` wants it.
    pub fn distances(&self, goal: &Goal) -> Vec<u64> {
        let mut distances = vec![if goal.wildcards > 0 { 0 } else { DEAD }; self.all.len()];
        for Kind { labels, cost, placements } in self.kinds.iter().filter(|_| goal.wildcards == 0) {
            let falls = |number: usize| {
                goal.conditions.iter().any(|own| {
                    own.0 == number
                        && matches!(own.1, Condition::Without(_, label) if label == labels[0])
                })
            };
            let mut pending = VecDeque::new();
            for (number, pattern) in goal.patterns.iter().enumerate() {
                let wanted = pattern.iter().filter(|want| want.label() == Some(labels[0])).count();
                // A kind that the pattern does not name is left out, as it would only be told to step aside.
                let suits = |&own: &usize| {
                    !falls(number) && (wanted == 0 || self.suits(own, pattern, wanted))
                };
                pending.extend(placements.clone().filter(suits).map(|own| (own, 0)));
            }
            let settled = pending
                .iter()
                .filter(|own| std::mem::replace(&mut distances[own.0], 0) != 0)
                .count();
            if settled == placements.len() {
                continue;
            }
            let cost = u64::from(*cost);
            if self.shapes().slider(labels[0]).is_some_and(|own| !own.holes.is_empty()) {
                pending.extend(
                    placements.clone().filter(|&own| self.range(own).1).map(|own| (own, cost)),
                );
                pending
                    .iter()
                    .for_each(|&(own, distance)| distances[own] = distances[own].min(distance));
            }
            // A move that may stop anywhere can be undone, so this may go outwards.
            while let Some((number, distance)) = pending.pop_front() {
                for next in self.range(number).0 {
                    if distance + cost < distances[next] {
                        distances[next] = distance + cost;
                        pending.push_back((next, distance + cost));
                    }
                }
            }
        }
        distances
    }

    /// Whether a piece may end so, if `wanted` cells of `pattern` want its label.
    fn suits(&self, number: usize, pattern: &Pattern, wanted: usize) -> bool {
        let Placement { kind, cells, .. } = &self.all[number];
        let labels = &self.kinds[*kind].labels;
        let covered =
            cells.iter().filter(|&&cell| pattern[cell].label() == Some(labels[0])).count();
        let of_others = (labels.len() - 1) * cells.len();
        cells.iter().all(|&cell| pattern[cell].label().is_none_or(|own| own == labels[0]))
            && covered + of_others >= wanted
    }
}
