//! A puzzle reduced to its moving pieces. A state is a byte for each slot: a code that says which
//! kind of piece lies there, and how it is turned. Definitions by stickers and by pieces give the
//! same skeleton, and what no move touches is left out.

use std::ops::Range;

use super::Anatomy;
use crate::perm::{Change, Perm, Transform, add_twists};
use crate::puzzle::{Move, Piece, Puzzle, State};

/// A kind of piece at one of its turns.
pub(crate) type Code = u8;
const MOST_CODES: usize = 256;
const MOST_SLOTS: usize = 256;
/// Slides count once for each place of the blank.
const MOST_MOVES: usize = 4096;

/// Pieces of one orbit that look the same.
#[derive(Clone, Debug)]
pub(crate) struct PieceKind {
    pub orbit: usize,
    /// One for each turn that shows. The next code is the piece turned once more.
    pub codes: Range<usize>,
    pub count: usize,
    pub is_blank: bool,
}

/// What a move does where it is legal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SlotMove {
    pub id: Move,
    /// For each slot, the one whose piece it gets, and the turns added to that.
    pub sources: Vec<(u8, u8)>,
    /// For a slide, the slot that must be blank and the one that must not.
    pub guard: Option<(u8, u8)>,
}

impl SlotMove {
    /// The sources of the move that undoes one. Each orbit is its slots and its turns.
    pub fn inverse_sources(
        orbits: impl Iterator<Item = (Range<usize>, usize)>,
        sources: &[(u8, u8)],
    ) -> Vec<(u8, u8)> {
        let mut inverse = sources.to_vec();
        for (slots, turns) in orbits {
            for slot in slots {
                let (source, twist) = sources[slot];
                inverse[usize::from(source)] =
                    (slot as u8, ((turns - usize::from(twist)) % turns) as u8);
            }
        }
        inverse
    }
}

#[derive(Debug)]
pub(crate) struct Skeleton {
    /// The slots of each orbit, and the turns in which a piece can lie there.
    pub orbits: Vec<(Range<usize>, usize)>,
    pub kinds: Vec<PieceKind>,
    /// The searched moves, in move order.
    pub moves: Vec<SlotMove>,
    /// The state that the skeleton was made from. It can hold only states with the same pieces.
    pub origin: Vec<Code>,
    /// Each code after each number of turns.
    turned: Vec<[Code; MOST_CODES]>,
    kind_of: Vec<u8>,
    /// For each code, what the points of its slot show.
    faces: Vec<Vec<Piece>>,
    /// For each slot, its points as a cell and a turn of that cell.
    pub(super) points: Vec<Vec<(usize, u8)>>,
    pub puzzle: Puzzle,
    state: State,
}

impl Skeleton {
    /// `None` if the puzzle is too large for codes, or has rules that they cannot express.
    pub fn of(anatomy: &Anatomy, state: &State) -> Option<Self> {
        if anatomy.points.puzzle.has_rules() { None } else { Self::without_rules(anatomy, state) }
    }

    /// The skeleton that the puzzle would have if nothing forbade a move.
    pub fn without_rules(anatomy: &Anatomy, state: &State) -> Option<Self> {
        let Anatomy { points, orbits } = anatomy;
        let puzzle = &points.puzzle;
        if orbits.list.iter().map(|o| o.slots).sum::<usize>() > MOST_SLOTS {
            return None;
        }
        let most_turns = orbits.list.iter().map(|orbit| orbit.turns).max().unwrap_or(1);
        let mut this = Self {
            orbits: Vec::new(),
            kinds: Vec::new(),
            moves: Vec::new(),
            origin: Vec::new(),
            turned: vec![[0; MOST_CODES]; most_turns],
            kind_of: Vec::new(),
            faces: Vec::new(),
            points: Vec::new(),
            puzzle: puzzle.clone(),
            state: state.clone(),
        };
        for orbit in &orbits.list {
            this.orbits.push((this.slots()..this.slots() + orbit.slots, orbit.turns));
            for slot in 0..orbit.slots {
                this.points.push(orbit.points(slot).map(|p| points.places[p as usize]).collect());
                this.add_piece(state)?;
            }
        }
        this.moves = this.list_moves()?;
        Some(this)
    }

    /// Adds the piece that `state` has in the last slot, which is in the last orbit.
    fn add_piece(&mut self, state: &State) -> Option<()> {
        let (orbit, mut face) = (self.orbits.len() - 1, self.face(state, self.origin.len()));
        let code = self.code_of(orbit, &face).map_or(self.faces.len(), usize::from);
        if code == self.faces.len() {
            let is_blank = self.puzzle.board().is_some_and(|board| board.blank == face[0].label);
            let tracks = face.len() / self.orbits[orbit].1;
            while self.faces.get(code) != Some(&face) {
                self.faces.push(face.clone());
                self.kind_of.push(self.kinds.len() as u8);
                face.rotate_left(tracks);
            }
            let codes = code..self.faces.len();
            for (turns, turned) in self.turned.iter_mut().enumerate() {
                for (turn, turned) in turned.get_mut(codes.clone())?.iter_mut().enumerate() {
                    *turned = (code + (turn + turns) % codes.len()) as Code;
                }
            }
            self.kinds.push(PieceKind { orbit, codes, count: 0, is_blank });
        }
        self.kinds[usize::from(self.kind_of[code])].count += 1;
        self.origin.push(code as Code);
        Some(())
    }

    pub(super) fn face(&self, state: &State, slot: usize) -> Vec<Piece> {
        let shown =
            |&(cell, turn): &(usize, u8)| self.puzzle.pieces().turned(state.pieces[cell], turn);
        self.points[slot].iter().map(shown).collect()
    }

    pub(super) fn code_of(&self, orbit: usize, face: &[Piece]) -> Option<Code> {
        let kinds = self.kinds.iter().filter(|kind| kind.orbit == orbit);
        let mut codes = kinds.flat_map(|kind| kind.codes.clone());
        codes.find(|&code| self.faces[code] == face).map(|code| code as Code)
    }

    fn list_moves(&self) -> Option<Vec<SlotMove>> {
        let mut moves = Vec::new();
        for (id, rule) in self.puzzle.moves().searched() {
            for (transform, guard) in self.puzzle.effects(&rule.action)? {
                let slot = |cell| self.points.iter().position(|points| *points == [(cell, 0)]);
                let guard = match guard {
                    Some([blank, tile]) => Some((slot(blank)? as u8, slot(tile)? as u8)),
                    None => None,
                };
                moves.push(SlotMove { id, sources: self.sources(&transform)?, guard });
            }
            if moves.len() > MOST_MOVES {
                return None;
            }
        }
        Some(moves)
    }

    fn sources(&self, transform: &Transform) -> Option<Vec<(u8, u8)>> {
        let mut sources = Vec::new();
        for (slots, turns) in &self.orbits {
            for slot in slots.clone() {
                let (cell, turn) = self.points[slot][0];
                let Change { from, twist, .. } = transform.change_into(cell);
                let modulus = self.puzzle.pieces().cell_orientations[cell];
                let point = (from, add_twists(turn, twist, modulus));
                let within = |source: usize| {
                    let index = self.points[source].iter().position(|&other| other == point)?;
                    Some((source as u8, (index * turns / self.points[source].len()) as u8))
                };
                sources.push(within(slot).or_else(|| slots.clone().find_map(within))?);
            }
        }
        Some(sources)
    }

    pub fn slots(&self) -> usize {
        self.points.len()
    }

    pub fn kind_number(&self, code: Code) -> usize {
        self.kind_of[usize::from(code)].into()
    }

    pub fn kind(&self, code: Code) -> &PieceKind {
        &self.kinds[self.kind_number(code)]
    }

    #[inline]
    pub fn turned(&self, code: Code, turns: u8) -> Code {
        self.turned[usize::from(turns)][usize::from(code)]
    }

    /// Makes `step` on `state`. False if it is illegal there.
    #[inline]
    pub fn make(&self, step: &SlotMove, state: &[Code], next: &mut [Code]) -> bool {
        let is_blank = |slot: u8| self.kind(state[usize::from(slot)]).is_blank;
        if step.guard.is_some_and(|(blank, tile)| !is_blank(blank) || is_blank(tile)) {
            return false;
        }
        for (code, &(source, turns)) in next.iter_mut().zip(&step.sources) {
            *code = self.turned(state[usize::from(source)], turns);
        }
        true
    }

    /// The moves that undo this skeleton's, under the same numbers.
    pub fn inverse_moves(&self) -> Vec<SlotMove> {
        let inverse = |step: &SlotMove| {
            let sources = SlotMove::inverse_sources(self.orbits.iter().cloned(), &step.sources);
            // The blank goes back, and the last tile to have moved is the first to return.
            let guard = step.guard.map(|(blank, _)| {
                let end = sources[usize::from(blank)].0;
                (end, sources[usize::from(end)].0)
            });
            SlotMove { id: step.id, sources, guard }
        };
        self.moves.iter().map(inverse).collect()
    }

    /// `None` if `state` has other pieces than the origin in some orbit, or in a cell that never moves.
    pub fn encode(&self, state: &State) -> Option<Vec<Code>> {
        let mut codes = Vec::with_capacity(self.slots());
        let mut spare: Vec<usize> = self.kinds.iter().map(|kind| kind.count).collect();
        for (orbit, (slots, _)) in self.orbits.iter().enumerate() {
            for slot in slots.clone() {
                let code = self.code_of(orbit, &self.face(state, slot))?;
                let spare = &mut spare[self.kind_number(code)];
                *spare = spare.checked_sub(1)?;
                codes.push(code);
            }
        }
        (self.decode(&codes) == *state).then_some(codes)
    }

    pub fn decode(&self, codes: &[Code]) -> State {
        let mut state = self.state.clone();
        for (slot, &code) in codes.iter().enumerate() {
            self.shown(slot, code).for_each(|(cell, piece)| state.pieces[cell] = piece);
        }
        state
    }

    /// The cells of `slot`, each with what it holds when the slot has `code`.
    pub fn shown(&self, slot: usize, code: Code) -> impl Iterator<Item = (usize, Piece)> {
        let points = self.points[slot].iter().zip(&self.faces[usize::from(code)]);
        points.filter(|((_, turn), _)| *turn == 0).map(|(&(cell, _), &piece)| (cell, piece))
    }

    /// For each cell, its slot, unless no move touches it.
    pub fn slots_of_cells(&self) -> Vec<Option<usize>> {
        let mut slots = vec![None; self.puzzle.cells()];
        for (slot, points) in self.points.iter().enumerate() {
            points.iter().for_each(|&(cell, _)| slots[cell] = Some(slot));
        }
        slots
    }

    pub fn on_places(&self, step: &SlotMove) -> Perm {
        on_places(self.orbits.iter().cloned(), &step.sources)
    }
}

/// A move as a permutation of places, a place being a slot at a turn: for each place, the one whose
/// content it gets. Each orbit is its slots and its turns.
pub(crate) fn on_places(
    orbits: impl Iterator<Item = (Range<usize>, usize)>,
    sources: &[(u8, u8)],
) -> Perm {
    let mut images = Vec::new();
    for (slots, turns) in orbits {
        let first = images.len();
        for &(source, twist) in &sources[slots.clone()] {
            let source = first + (usize::from(source) - slots.start) * turns;
            images.extend((0..turns).map(|turn| (source + (turn + twist as usize) % turns) as u32));
        }
    }
    images
}
