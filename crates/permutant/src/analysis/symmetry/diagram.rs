//! A puzzle as coloured vertices and edges between them, so that its symmetries are automorphisms.

use std::collections::HashMap;
use std::ops::Range;

use super::refinement::{Hyperedge, Relation};
use crate::perm::{Change, Transform, add_twists, reflected};
use crate::puzzle::{Capabilities, Effect, Label, Puzzle, State};

/// Larger puzzles would use up the search's quota before it found anything.
const MOST_CHANGES: usize = 1 << 17;

/// Vertices of different kinds never trade places.
#[derive(PartialEq, Eq, Hash)]
enum VertexKind {
    /// With its orientations.
    Cell(u8),
    /// With its cost.
    Move(u32),
    /// With its orientations, and whether it is the blank.
    Label(u8, bool),
    /// With its number of pieces.
    Block(usize),
    Forbidden,
    /// A cell that nothing touches, or a label found only in such cells, by its vertex.
    Alone(usize),
}

/// The vertices are the cells, the moves, and then all else.
pub(super) struct Diagram {
    pub colours: Vec<u64>,
    /// In order.
    pub edges: Vec<Hyperedge>,
    pub moves: Range<usize>,
    /// The cells that some move touches.
    pub touched: Vec<usize>,
    pub orientations: Vec<u8>,
    transforms: Vec<Transform>,
    kinds: HashMap<VertexKind, u64>,
}

impl Diagram {
    /// `None` if the puzzle is too large, or has what a diagram cannot show.
    pub fn of(puzzle: &Puzzle, fixed: Option<&State>) -> Option<Self> {
        let Capabilities { is_cellwise, is_unguarded, is_unpriced, .. } = puzzle.capabilities();
        (is_cellwise && is_unguarded && is_unpriced && puzzle.successions().are_free())
            .then_some(())?;
        let effects = effects(puzzle)?;
        let orientations = puzzle.pieces().cell_orientations.clone();
        let mut is_touched = vec![false; puzzle.cells()];
        for change in effects.iter().flat_map(|((transform, _), _)| transform.changes()) {
            is_touched[change.to] = true;
            if orientations[change.to] != orientations[change.from] {
                return None;
            }
        }
        let mut this = Self {
            colours: Vec::new(),
            edges: Vec::new(),
            moves: puzzle.cells()..puzzle.cells() + effects.len(),
            touched: (0..puzzle.cells()).filter(|&cell| is_touched[cell]).collect(),
            orientations,
            transforms: Vec::new(),
            kinds: HashMap::new(),
        };
        for (cell, &is_touched) in is_touched.iter().enumerate() {
            this.add(if is_touched {
                VertexKind::Cell(this.orientations[cell])
            } else {
                VertexKind::Alone(cell)
            });
        }
        for ((transform, blank), cost) in effects {
            let vertex = this.add(VertexKind::Move(cost));
            let carries = |change: &Change| (Relation::Carries, [vertex, change.from, change.to]);
            this.edges.extend(transform.changes().iter().map(carries));
            this.edges.extend(blank.map(|[cell, _]| (Relation::Needs, [vertex, cell, cell])));
            this.transforms.push(transform);
        }
        if let Some(state) = fixed {
            this.add_pieces(puzzle, state, &is_touched);
        }
        this.edges.sort_unstable();
        this.edges.dedup();
        Some(this)
    }

    fn add(&mut self, kind: VertexKind) -> usize {
        let unused = self.kinds.len() as u64;
        self.colours.push(*self.kinds.entry(kind).or_insert(unused));
        self.colours.len() - 1
    }

    fn add_pieces(&mut self, puzzle: &Puzzle, state: &State, is_touched: &[bool]) {
        let first = self.colours.len();
        let vertex = |label: Label| first + usize::from(label);
        let mut does_move = vec![false; puzzle.pieces().labels.len()];
        for &cell in &self.touched {
            let label = state.pieces[cell].label;
            does_move[usize::from(label)] = true;
            self.edges.push((Relation::LiesIn, [vertex(label), cell, cell]));
        }
        for (label, info) in puzzle.pieces().labels.iter().enumerate() {
            let is_blank = puzzle.board().is_some_and(|board| usize::from(board.blank) == label);
            self.add(match does_move[label] {
                true => VertexKind::Label(info.orientations, is_blank),
                false => VertexKind::Alone(first + label),
            });
        }
        for block in puzzle.blocks() {
            let own = self.add(VertexKind::Block(block.size));
            let labels = block.labels.iter().filter(|&&label| does_move[usize::from(label)]);
            self.edges.extend(labels.map(|&label| (Relation::LiesIn, [vertex(label), own, own])));
        }
        // What a rule says of a cell that nothing touches is always true, or never.
        let may_hold =
            |&(cell, label): &(usize, Label)| is_touched[cell] || state.pieces[cell].label == label;
        for rule in puzzle.forbidden().iter().filter(|rule| rule.iter().all(may_hold)) {
            let own = self.add(VertexKind::Forbidden);
            let pairs = rule.iter().filter(|&&(cell, _)| is_touched[cell]);
            self.edges.extend(pairs.map(|&(cell, l)| (Relation::Forbids, [own, cell, vertex(l)])));
        }
    }

    /// Whether this permutation of the vertices keeps every colour and edge.
    pub fn is_kept_by(&self, images: &[usize]) -> bool {
        let is_kept = |&(relation, ends): &Hyperedge| {
            self.edges.binary_search(&(relation, ends.map(|end| images[end]))).is_ok()
        };
        images.iter().zip(&self.colours).all(|(&image, &colour)| self.colours[image] == colour)
            && self.edges.iter().all(is_kept)
    }

    /// A twist for each cell with which an automorphism maps the moves' twists too, if there is one.
    pub fn twists(&self, images: &[usize], mirrors: bool) -> Option<Vec<u8>> {
        // For each cell, its neighbours, with how much more than it they must be twisted.
        let mut steps = vec![Vec::new(); self.orientations.len()];
        for (vertex, transform) in self.moves.clone().zip(&self.transforms) {
            let image = &self.transforms[images[vertex] - self.moves.start];
            for &Change { to, from, twist } in transform.changes() {
                let modulus = self.orientations[to];
                let undone = reflected(twist, !mirrors, modulus);
                let more = add_twists(image.change_into(images[to]).twist, undone, modulus);
                steps[from].push((to, more));
            }
        }
        let mut twists = vec![None; steps.len()];
        for root in 0..steps.len() {
            let mut pending = vec![(root, twists[root].unwrap_or(0))];
            while let Some((cell, twist)) = pending.pop() {
                let modulus = self.orientations[cell];
                let next = |&(to, more): &(usize, u8)| (to, add_twists(twist, more, modulus));
                match twists[cell].replace(twist) {
                    None => pending.extend(steps[cell].iter().map(next)),
                    Some(known) if known != twist => return None,
                    Some(_) => {}
                }
            }
        }
        twists.into_iter().collect()
    }
}

/// The distinct effects of the searched moves, each with its least cost.
fn effects(puzzle: &Puzzle) -> Option<Vec<(Effect, u32)>> {
    let (mut effects, mut places) = (Vec::<(Effect, u32)>::new(), HashMap::new());
    let mut changes = 0;
    for (_, rule) in puzzle.moves().searched() {
        for effect in puzzle.effects(&rule.action)? {
            changes += effect.0.changes().len();
            let place = *places.entry(effect.clone()).or_insert(effects.len());
            match effects.get_mut(place) {
                Some((_, cost)) => *cost = rule.cost.min(*cost),
                None => effects.push((effect, rule.cost)),
            }
        }
        if changes > MOST_CHANGES {
            return None;
        }
    }
    Some(effects)
}
