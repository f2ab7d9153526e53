//! The translation between a puzzle's states and goals, and packed ones.

use std::cmp::Ordering;
use std::sync::Arc;

use super::Way;
use super::fields::{Fields, PieceClass, Spot};
use super::graph::{self, Graph};
use super::guards::Guards;
use crate::perm::{ColdSort, add_twists};
use crate::puzzle::{Block, Goal, Label, Piece, Puzzle, State, Want};

/// The class of the blank, if the puzzle has one.
pub(super) const BLANK: PieceClass = 0;

/// All that the compiled moves need to know of an [`Encoding`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Alphabet {
    /// For each class, the orientations that it shows.
    pub orientations: Vec<u8>,
    /// The puzzle's forbidden arrangements.
    pub forbidden: Vec<Vec<(usize, PieceClass)>>,
    pub blocks: Vec<Bandage>,
    pub guards: Guards,
}

/// How much of a label's pieces a search must see.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Interest {
    Nothing,
    Place,
    PlaceAndOrientation,
}

#[derive(Clone, Copy, Debug)]
struct LabelCode {
    class: PieceClass,
    /// Added to the orientation of each piece.
    turn: u8,
}

/// A class for every label.
#[derive(Debug)]
pub(crate) struct Encoding {
    codes: Vec<LabelCode>,
    pub alphabet: Alphabet,
    pub fields: Fields,
    /// Where the puzzle is not cellwise, this packs and moves the states instead.
    pub graph: Option<Arc<dyn Graph>>,
}

impl Encoding {
    /// Keeps every label and orientation, so that states can be unpacked again.
    pub fn faithful(puzzle: &Puzzle) -> Self {
        let interests = vec![Interest::PlaceAndOrientation; puzzle.pieces().labels.len()];
        Self::new(puzzle, &interests, std::iter::empty())
    }

    /// For visiting every state in this `way`. Pieces of one shape that `goal` does not tell apart are identical.
    pub fn for_listing(puzzle: &Puzzle, goal: &Goal, way: Way) -> Self {
        let graph =
            (!puzzle.capabilities().is_cellwise).then(|| graph::for_listing(puzzle, goal, way));
        Self { graph, ..Self::faithful(puzzle) }
    }

    /// The words in a state.
    pub fn words(&self) -> usize {
        self.graph.as_ref().map_or(self.fields.words(), |graph| graph.words())
    }

    /// Keeps only what `goal`, the blank, the rules and the costs tell apart.
    ///
    /// Classes are numbered, and called upright, as `anchor` first shows them. Moves do not care
    /// what pieces are called, so anchors that differ only in that become the same packed state.
    pub fn merging(puzzle: &Puzzle, goal: &Goal, anchor: impl Iterator<Item = Want>) -> Self {
        let mut interests = vec![Interest::Nothing; puzzle.pieces().labels.len()];
        let forbidden = puzzle.forbidden().iter().flatten().map(|&(_, label)| label);
        let bound = puzzle.blocks().iter().flat_map(|block| block.labels.iter().copied());
        let blank = puzzle.board().map(|board| board.blank);
        let costly = (0..interests.len() as Label).filter(|&label| puzzle.piece_cost(label) != 1);
        let placed = forbidden.chain(bound).chain(blank).chain(costly).map(Want::Label);
        let guarded =
            if puzzle.capabilities().is_unguarded { &[][..] } else { &puzzle.moves().rules };
        let guards = guarded.iter().map(|rule| &rule.guard).chain(puzzle.forbidden_turns());
        for want in placed
            .chain(guards.flat_map(|guard| guard.wants()))
            .chain(goal.patterns.iter().flatten().copied())
        {
            let (label, interest) = match want {
                Want::Any => continue,
                Want::Label(label) => (label, Interest::Place),
                Want::Piece(piece) => (piece.label, Interest::PlaceAndOrientation),
            };
            let known = &mut interests[usize::from(label)];
            *known = interest.max(*known);
        }
        Self::new(puzzle, &interests, anchor)
    }

    fn new(puzzle: &Puzzle, interests: &[Interest], anchor: impl Iterator<Item = Want>) -> Self {
        let mut classes: Vec<Option<PieceClass>> = vec![None; interests.len()];
        let mut turns: Vec<Option<u8>> = vec![None; interests.len()];
        let mut orientations = Vec::with_capacity(interests.len());
        let mut class_of_the_rest = None;
        let blank = puzzle.board().map(|board| Want::Label(board.blank));
        let every_label = (0..interests.len()).map(|label| Want::Label(label as Label));
        for want in blank.into_iter().chain(anchor).chain(every_label) {
            let Some(label) = want.label() else { continue };
            let index = usize::from(label);
            let shown = match interests[index] {
                Interest::PlaceAndOrientation => puzzle.pieces().info(label).orientations,
                _ => 1,
            };
            let mut new_class = || {
                orientations.push(shown);
                (orientations.len() - 1) as PieceClass
            };
            classes[index].get_or_insert_with(|| match interests[index] {
                Interest::Nothing => *class_of_the_rest.get_or_insert_with(new_class),
                _ => new_class(),
            });
            if let Want::Piece(piece) = want {
                turns[index].get_or_insert(shown.saturating_sub(piece.orientation));
            }
        }
        let code =
            |(class, turn): (PieceClass, Option<u8>)| LabelCode { class, turn: turn.unwrap_or(0) };
        let codes: Vec<LabelCode> = classes.into_iter().flatten().zip(turns).map(code).collect();
        let rule = |pairs: &Vec<(usize, Label)>| {
            pairs.iter().map(|&(cell, label)| (cell, codes[usize::from(label)].class)).collect()
        };
        let forbidden = puzzle.forbidden().iter().map(rule).collect();
        let bandage = |Block { labels, size }: &Block| {
            let mut classes: Vec<_> = labels.iter().map(|&l| codes[usize::from(l)].class).collect();
            classes.cold_sort();
            Bandage { classes, size: *size }
        };
        let blocks = puzzle.blocks().iter().map(bandage).collect();
        let fields = Fields::new(puzzle.cells(), &orientations, !puzzle.successions().are_free());
        let alphabet = Alphabet { orientations, forbidden, blocks, guards: Guards::default() };
        let mut this = Self { codes, alphabet, fields, graph: None };
        this.alphabet.guards = Guards::of(puzzle, &this);
        this
    }

    pub fn class(&self, label: Label) -> PieceClass {
        self.codes[usize::from(label)].class
    }

    pub fn field(&self, piece: Piece) -> u64 {
        let LabelCode { class, turn } = self.codes[usize::from(piece.label)];
        let orientation = match self.alphabet.orientations[class as usize] {
            1 => 0,
            shown => add_twists(piece.orientation, turn, shown),
        };
        self.fields.join(class, orientation)
    }

    /// The bits of a cell's field that matter to `want`, and what they must be.
    pub fn test(&self, want: Want) -> (u64, u64) {
        match want {
            Want::Any => (0, 0),
            Want::Label(label) => {
                (self.fields.class_mask(), self.fields.join(self.class(label), 0))
            }
            Want::Piece(piece) => (self.fields.mask(), self.field(piece)),
        }
    }

    pub fn pack(&self, state: &State) -> Vec<u64> {
        match &self.graph {
            Some(graph) => graph.pack(state),
            None => self.fields.pack(state.pieces.iter().map(|&piece| self.field(piece))),
        }
    }
}

/// Reads the states of a [faithful](Encoding::faithful) encoding, or of one [for listing](Encoding::for_listing).
pub(crate) struct Decoding<'a> {
    fields: &'a Fields,
    graph: Option<&'a dyn Graph>,
    /// For each class, its label.
    labels: Vec<Label>,
}

impl<'a> Decoding<'a> {
    pub fn new(encoding: &'a Encoding) -> Self {
        let mut labels = vec![0; encoding.codes.len()];
        for (label, code) in encoding.codes.iter().enumerate() {
            labels[code.class as usize] = label as Label;
        }
        Self { fields: &encoding.fields, graph: encoding.graph.as_deref(), labels }
    }

    fn piece(&self, state: &[u64], spot: Spot) -> Piece {
        self.piece_of(self.fields.get(state, spot))
    }

    pub fn piece_of(&self, field: u64) -> Piece {
        let (class, orientation) = self.fields.split(field);
        Piece { label: self.labels[class as usize], orientation }
    }

    pub fn unpack(&self, state: &[u64]) -> State {
        if let Some(graph) = self.graph {
            return graph.unpack(state);
        }
        let spots = (0..self.fields.cells()).map(|cell| self.fields.spot(cell));
        State::new(spots.map(|spot| self.piece(state, spot)).collect())
    }

    /// The order of the unpacked states.
    pub fn compare(&self, a: &[u64], b: &[u64]) -> Ordering {
        if let Some(graph) = self.graph {
            return graph.unpack(a).cmp(&graph.unpack(b));
        }
        let Some(word) = (0..a.len()).find(|&word| a[word] != b[word]) else {
            return Ordering::Equal;
        };
        let top = self.fields.nonzero(a[word] ^ b[word]).trailing_zeros();
        let (_, spot) = self.fields.cell_with_top(word, top);
        self.piece(a, spot).cmp(&self.piece(b, spot))
    }
}

/// A block of pieces: its classes in order, and how many pieces it has.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Bandage {
    pub classes: Vec<PieceClass>,
    pub size: usize,
}

impl Bandage {
    /// By a move whose cells hold these classes. They hold the same before it as after.
    pub(super) fn is_split_by(&self, moved: impl Iterator<Item = PieceClass>) -> bool {
        (1..self.size)
            .contains(&moved.filter(|class| self.classes.binary_search(class).is_ok()).count())
    }
}

/// One pattern of a goal: a state matches where it equals `values` under `masks`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct MaskedPattern {
    pub masks: Vec<u64>,
    pub values: Vec<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct GoalTest {
    pub(super) patterns: Vec<MaskedPattern>,
    pub(super) wildcards: usize,
}

impl GoalTest {
    pub fn new(encoding: &Encoding, goal: &Goal) -> Self {
        let fields = &encoding.fields;
        let pattern = |pattern: &Vec<Want>| MaskedPattern {
            masks: fields.pack(pattern.iter().map(|&want| encoding.test(want).0)),
            values: fields.pack(pattern.iter().map(|&want| encoding.test(want).1)),
        };
        let patterns = goal.patterns.iter().map(pattern).collect();
        Self { patterns, wildcards: goal.wildcards.min(fields.cells()) }
    }

    pub fn patterns(&self) -> usize {
        self.patterns.len()
    }

    #[inline]
    pub fn accepts(&self, fields: &Fields, state: &[u64]) -> bool {
        self.patterns.iter().any(|MaskedPattern { masks, values }| {
            let mut differing = 0;
            state.iter().zip(masks).zip(values).all(|((word, mask), value)| {
                let difference = (word ^ value) & mask;
                if self.wildcards == 0 {
                    return difference == 0;
                }
                differing += fields.nonzero(difference).count_ones() as usize;
                differing <= self.wildcards
            })
        })
    }
}
