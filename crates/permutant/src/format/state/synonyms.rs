//! States in other words than the puzzle's labels: numbers that count from 0, and faces in lower
//! case or by their colours. Only a whole state shows these, so they are tried after its words.

use super::arrange::PlacedWord;
use super::line::{Meaning, number};
use super::read::{Reading, Role};
use super::vocabulary::Vocabulary;
use crate::error::{Error, ErrorKind, Place, Result};
use crate::puzzle::setup::Colour;
use crate::puzzle::{Label, Piece, Puzzle, State, Want};

/// The ways in which a corner of a dodecahedron can lie.
const MOST_CORNER_PLACES: usize = 60;

/// Whether a batch counts from 0, and the line that showed it. Counting another way is then a slip.
#[derive(Debug, Default)]
pub(crate) struct Counting(Option<(bool, Option<usize>)>);

impl Counting {
    pub fn keep(&mut self, reading: Reading, place: Option<&Place>) -> Result<Reading> {
        let from_zero = matches!(reading, Reading::FromZero(_));
        let (first, line) = *self.0.get_or_insert((from_zero, place.map(|place| place.line)));
        if from_zero == first {
            return Ok(reading);
        }
        let earlier = line.map_or("an earlier row".into(), |line| format!("line {line}"));
        let (own, other) = (u8::from(first), u8::from(from_zero));
        let cause = format!("this counts from {own}, but {earlier} counts from {other}");
        let help = "count all states alike; where a target has `?`, from 1";
        let error = Error::new(ErrorKind::State, cause).with_help(help);
        Err(place.cloned().into_iter().fold(error, Error::at))
    }
}

impl Puzzle {
    /// Where every piece is labelled 0, a state shows each by its orientation. This is their number.
    pub(super) fn counter_values(&self) -> Option<u8> {
        match &self.pieces().labels[..] {
            [only] if only.name == "0" => Some(only.orientations),
            _ => None,
        }
    }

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
    pub fn counted_from_zero(&self, spots: &[PlacedWord]) -> Option<State> {
        let piece = |spot: &PlacedWord| match self.exact(&renumbered(spot.word(), 1)?) {
            Meaning::Want(Want::Piece(piece)) => Some(piece),
            _ => None,
        };
        let pieces = spots.iter().map(piece).collect::<Option<_>>()?;
        self.puzzle.is_numbered().then(|| self.puzzle.state(pieces).ok())?
    }

    /// The meanings of `spots` as a net's faces. A goal's colours could be held another way than
    /// its start's, so only a state may have them.
    pub fn as_faces(&self, spots: &[PlacedWord], role: Role) -> Option<Vec<Meaning>> {
        self.face?;
        let upright = |label| Meaning::Want(Want::Piece(Piece { label, orientation: 0 }));
        let by_letter = Vec::from_iter(spots.iter().map(|s| self.exact(&s.word().to_uppercase())));
        let unknown = |all: &[Meaning]| all.iter().filter(|&&one| one == Meaning::Unknown).count();
        if role == Role::Goal || unknown(&by_letter) == 0 {
            return Some(by_letter);
        }
        let centres = self.centres(spots);
        let face = |spot: &PlacedWord| match &centres {
            Some(centres) => centres.iter().position(|c| *c == spot.word().to_lowercase()),
            None => self.coloured(spot.word()).map(usize::from),
        };
        let mut faces = Vec::from_iter(spots.iter().map(face));
        if let Some(scheme) = centres.is_none().then(|| self.scheme(&faces)).flatten() {
            faces.iter_mut().flatten().for_each(|face| *face = scheme[*face]);
        }
        let meaning =
            |face: Option<_>| face.map_or(Meaning::Unknown, |face| upright(face as Label));
        // Of two readings that both fail, the nearer gives the better message.
        let by_colour = faces.into_iter().map(meaning).collect();
        [by_letter, by_colour].into_iter().min_by_key(|all| unknown(all))
    }

    /// The face that each of the `usual` ones must become for the corners to be the puzzle's own.
    /// Of the ways to hold that scheme, it is the one that changes fewest colours.
    fn scheme(&self, usual: &[Option<usize>]) -> Option<Vec<usize>> {
        let faces =
            Some(self.puzzle.pieces().labels.len()).filter(|&n| n <= Colour::NAMED.len())?;
        let (corners, solved) = (self.corners()?, &self.puzzle.solved().pieces);
        let own = corners.iter().map(|corner| corner.map(|cell| Some(solved[cell].label.into())));
        let own = Vec::from_iter(own);
        let fits = |scheme: &Vec<usize>| {
            let face = |cell: usize| usual[cell].map(|face| scheme[face]);
            corners.iter().all(|corner| own.contains(&corner.map(face)))
        };
        let longer = |scheme: Vec<usize>| {
            let unused = (0..faces).filter(|face| !scheme.contains(face));
            Vec::from_iter(unused.map(|face| [&scheme[..], &[face]].concat()))
        };
        let changed = |scheme: &Vec<usize>| (0..faces).filter(|&face| scheme[face] != face).count();
        Some(Vec::from_iter(0..faces)).filter(fits).or_else(|| {
            let all =
                (0..faces).fold(vec![vec![]], |all, _| all.into_iter().flat_map(longer).collect());
            all.into_iter().filter(fits).min_by_key(changed)
        })
    }

    /// The cells of a corner, in every place and twist that the moves give it, and so never mirrored.
    /// A corner is three cells that no move parts; each net has one in its first two cells.
    fn corners(&self) -> Option<Vec<[usize; 3]>> {
        let turns = || self.puzzle.setup().generators.iter().map(|turn| &turn.transform);
        let piece = |cell: usize| {
            let is_with = |&other: &usize| turns().all(|t| t.touches(other) == t.touches(cell));
            Vec::from_iter((0..self.cells()).filter(is_with)).try_into().ok()
        };
        let mut corners: Vec<[usize; 3]> = vec![(0..2).find_map(piece)?];
        for next in 0..=MOST_CORNER_PLACES {
            let Some(&corner) = corners.get(next) else { return Some(corners) };
            for moved in turns().map(|turn| corner.map(|cell| turn.change_into(cell).from)) {
                if !corners.contains(&moved) {
                    corners.push(moved);
                }
            }
        }
        None
    }

    /// The word on the centre of each face, if those differ, and only a rotation or a slice moves them.
    fn centres(&self, spots: &[PlacedWord]) -> Option<Vec<String>> {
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
        let (_, colour) = Colour::NAMED.iter().find(|(name, _)| is_meant(name))?;
        let mut labels = self.puzzle.setup().colours.iter().filter(|(_, its)| its == colour);
        self.puzzle.pieces().label(&labels.next().filter(|_| labels.next().is_none())?.0)
    }

    /// Whether `word` is a face in another case, or the name or the initial of a colour.
    pub fn may_be_face(&self, word: &str) -> bool {
        let is_letter = || self.puzzle.pieces().label(&word.to_uppercase()).is_some();
        self.face.is_some() && (is_letter() || self.coloured(word).is_some())
    }
}
