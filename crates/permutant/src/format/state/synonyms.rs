//! States in other words than the puzzle's labels: numbers that count from 0, and faces in lower
//! case or by their colours. Only a whole state shows these, so they are tried after its words.

use super::arrange::Spot;
use super::line::{Meaning, number};
use super::read::Role;
use super::vocabulary::Vocabulary;
use crate::format::definition::COLOURS;
use crate::puzzle::{Label, Piece, Puzzle, State, Want};

impl Puzzle {
    /// Whether its pieces are 1 to n, and nothing else in it speaks of those numbers.
    pub(super) fn is_numbered(&self) -> bool {
        let is_label = |number: usize| self.pieces().label(&number.to_string()).is_some();
        self.board().is_none()
            && !self.has_label_rules()
            && self.setup().goals.is_empty()
            && (1..=self.cells()).all(is_label)
    }
}

/// `word` with `by` added to its number, whatever sign or turn is around that.
pub(super) fn renumbered(word: &str, by: isize) -> Option<String> {
    let (sign, rest) = word.split_at(word.starts_with('-').into());
    let (digits, turn) = rest.split_at(rest.find('^').unwrap_or(rest.len()));
    Some(format!("{sign}{}{turn}", number(digits)?.checked_add_signed(by)?))
}

impl Vocabulary {
    /// The state that `spots` give if they count from 0.
    pub fn counted_from_zero(&self, spots: &[Spot]) -> Option<State> {
        let piece = |spot: &Spot| match self.exact(&renumbered(spot.word(), 1)?) {
            Meaning::Want(Want::Piece(piece)) => Some(piece),
            _ => None,
        };
        let pieces = spots.iter().map(piece).collect::<Option<_>>()?;
        self.puzzle.is_numbered().then(|| self.puzzle.state(pieces).ok())?
    }

    /// The meanings of `spots` as a net's faces. A goal's colours could be held another way than
    /// its start's, so only a state may have them.
    pub fn as_faces(&self, spots: &[Spot], role: Role) -> Option<Vec<Meaning>> {
        self.face?;
        let upright = |label| Meaning::Want(Want::Piece(Piece { label, orientation: 0 }));
        let by_letter = Vec::from_iter(spots.iter().map(|s| self.exact(&s.word().to_uppercase())));
        let unknown = |all: &[Meaning]| all.iter().filter(|&&one| one == Meaning::Unknown).count();
        if role == Role::Goal || unknown(&by_letter) == 0 {
            return Some(by_letter);
        }
        let centres = self.centres(spots);
        let face = |spot: &Spot| match &centres {
            Some(centres) => centres.iter().position(|c| *c == spot.word().to_lowercase()),
            None => self.coloured(spot.word()).map(usize::from),
        };
        let meaning = |spot| face(spot).map_or(Meaning::Unknown, |face| upright(face as Label));
        // Of two readings that both fail, the nearer gives the better message.
        [by_letter, spots.iter().map(meaning).collect()].into_iter().min_by_key(|all| unknown(all))
    }

    /// The word on the centre of each face, if those differ, and only a rotation or a slice moves them.
    fn centres(&self, spots: &[Spot]) -> Option<Vec<String>> {
        let face = self.face.filter(|face| face % 2 == 1)?;
        let cells = (face / 2..self.cells()).step_by(face);
        let mut turns = self.puzzle.setup().generators.iter().filter(|turn| turn.searched);
        let move_centres = turns.any(|turn| cells.clone().any(|cell| turn.transform.touches(cell)));
        let words = Vec::from_iter(cells.map(|cell| spots[cell].word().to_lowercase()));
        let is_sound = |(at, word): (usize, &String)| {
            word.starts_with(char::is_alphabetic) && !words[..at].contains(word)
        };
        (!move_centres && words.iter().enumerate().all(is_sound)).then_some(words)
    }

    /// The label that the definition gives the colour with this name or initial.
    fn coloured(&self, word: &str) -> Option<Label> {
        let is_meant = |name: &str| [name, &name[..1]].iter().any(|n| n.eq_ignore_ascii_case(word));
        let (_, colour) = COLOURS.iter().find(|(name, _)| is_meant(name))?;
        let mut labels = self.puzzle.setup().colours.iter().filter(|(_, its)| its == colour);
        self.puzzle.pieces().label(&labels.next().filter(|_| labels.next().is_none())?.0)
    }

    /// Whether `word` is a face in another case, or the name or the initial of a colour.
    pub fn may_be_face(&self, word: &str) -> bool {
        let is_letter = || self.puzzle.pieces().label(&word.to_uppercase()).is_some();
        self.face.is_some() && (is_letter() || self.coloured(word).is_some())
    }
}
