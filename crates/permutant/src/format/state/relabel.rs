//! A goal may bring labels of its own, which the puzzle then takes.

use std::collections::HashMap;

use super::arrange::{PlacedWord, blame_all};
use super::line::{Line, Meaning, narrow, number};
use super::named::is_named;
use super::read::{Reading, Role};
use super::synonyms::renumbered;
use super::vocabulary::{BLANK_MARKS, Vocabulary};
use crate::error::{Error, ErrorKind, Result};
use crate::puzzle::Puzzle;
use crate::puzzle::setup::{NamedPiece, NamedWant};

/// The label of the blank where `0` is a tile.
const OTHER_BLANK: &str = "_";

impl Puzzle {
    /// [`Puzzle::with_labels_for`], where `state` is a start.
    pub(crate) fn with_labels_of<S: AsRef<str>>(
        &self,
        goals: &[S],
        state: Option<&str>,
    ) -> Result<Option<Self>> {
        self.relabel(goals, || state.map(str::to_owned))
    }

    /// The same for the target of moves that start at `from`. Its faults are told when it is read.
    pub(crate) fn with_labels_of_target(&self, from: &str, target: &str) -> Option<Self> {
        // A start such as `solved` does not vouch for new labels, which may then be a slip.
        Vocabulary::strict(self).read_text(from, Role::State).err()?;
        self.with_labels_of(&[target], Some(from)).ok().flatten()
    }

    /// Asks for the state only if it may matter.
    pub(crate) fn relabel<S: AsRef<str>>(
        &self,
        goals: &[S],
        state: impl FnOnce() -> Option<String>,
    ) -> Result<Option<Self>> {
        let shows_labels = |text: &&str| {
            self.named_goal(text).is_none()
                && !self.may_name_a_goal(text)
                && self.subgroup_of(text).is_none()
        };
        let (goals, mut state) =
            (Vec::from_iter(goals.iter().map(AsRef::as_ref).filter(shows_labels)), Some(state));
        self.relabelled(&goals, &mut || state.take()?())
    }

    fn relabelled(
        &self,
        goals: &[&str],
        state: &mut dyn FnMut() -> Option<String>,
    ) -> Result<Option<Self>> {
        if self.is_pictured() {
            return Ok(None);
        }
        let (goals, own) = (|| goals.iter().copied(), Vocabulary::strict(self));
        let misfit = |text| Some((text, own.read_text(text, Role::Goal).err()?));
        let Some((goal, fault)) = goals().find_map(misfit) else {
            // Only a whole state shows where its numbers start.
            let follow_state = goals().next().is_none() || goals().any(|goal| goal.contains('?'));
            let state = (follow_state && self.is_numbered()).then(state).flatten();
            return match state.map(|text| Vocabulary::of(self).read_text(&text, Role::State)) {
                Some(Ok(Reading::FromZero(_))) => self.counted_from_zero().map(Some),
                _ => Ok(None),
            };
        };
        if let Some(relabelled) = self.with_labels_of_foreign(goal) {
            let relabelled = relabelled?;
            return match goals().find_map(|text| relabelled.read_goal(text).err()) {
                Some(fault) => Err(disagreement(fault)),
                None => Ok(Some(relabelled)),
            };
        }
        let open = Vocabulary::open(self);
        let Some(goal) = open.own_words(goal).filter(|_| !self.has_label_rules()).transpose()?
        else {
            return Err(fault);
        };
        let state = state().filter(|text| !is_named(text));
        if state.as_ref().is_some_and(|text| own.read_text(text, Role::State).is_ok()) {
            return Err(fault);
        }
        let mut supply = state.as_deref().into_iter().chain(goals());
        let supply = supply.find_map(|text| {
            open.own_words(text)?.ok().filter(|words| !words.wants.contains(&NamedWant::Any))
        });
        let blank = goal.blank.or(supply.as_ref().and_then(|words| words.blank));
        let Some(solved) = fill(&goal.wants, supply.as_ref().map(|words| &words.wants[..])) else {
            let help = "a goal with `?` may bring its own labels only if the state has them too";
            return Err(fault.with_help(help));
        };
        let relabelled = self.edited(|setup| {
            let kept = |name: &String| solved.iter().any(|piece| piece.label == *name);
            setup.piece_orientations.retain(|(name, _)| kept(name));
            setup.colours.retain(|(name, _)| kept(name));
            setup.goals.clear();
            if let (Some(slide), Some(blank)) = (&mut setup.slide, blank) {
                slide.blank = blank.into();
            }
            setup.solved = solved;
        });
        let relabelled = relabelled.map_err(|error| match error.kind() {
            ErrorKind::Usage => error,
            _ => fault.clone(),
        })?;
        if goals().any(|text| relabelled.read_goal(text).is_err()) {
            return Err(disagreement(fault));
        }
        Ok(Some(relabelled))
    }

    fn counted_from_zero(&self) -> Result<Self> {
        self.edited(|setup| {
            let labels = setup.solved.iter_mut().map(|piece| &mut piece.label);
            let labels = labels.chain(setup.piece_orientations.iter_mut().map(|(label, _)| label));
            for label in labels.chain(setup.colours.iter_mut().map(|(label, _)| label)) {
                *label = renumbered(label, -1).unwrap_or_default();
            }
        })
    }
}

/// The words of a state in cell order, whatever they are.
struct OwnWords {
    wants: Vec<NamedWant>,
    /// The label of the blank, if it cannot keep its own.
    blank: Option<&'static str>,
}

/// Whether `mark` is one of a series of labels: a letter among letters, or -1 beside -2.
fn has_kin(mark: &str, words: &[String]) -> bool {
    let is_kin = |word: &String| match mark {
        "x" | "X" => word.starts_with(char::is_alphabetic),
        "-1" | "-" | "*" | "." => word.starts_with(['-', '+']),
        _ => false,
    };
    words.iter().any(|word| word != mark && is_kin(word))
}

fn disagreement(fault: Error) -> Error {
    fault.with_help("goals that bring their own labels must all have the same ones")
}

/// `goal`, with its `?` cells filled by the pieces of `supply` that it does not name.
fn fill(goal: &[NamedWant], supply: Option<&[NamedWant]>) -> Option<Vec<NamedPiece>> {
    let piece = |want: &NamedWant| match want {
        NamedWant::Any => None,
        NamedWant::Label(label) => Some(NamedPiece::upright(label)),
        NamedWant::Piece(piece) => Some(piece.clone()),
    };
    if !goal.contains(&NamedWant::Any) {
        return goal.iter().map(piece).collect();
    }
    let mut named = HashMap::<String, usize>::new();
    goal.iter().filter_map(piece).for_each(|piece| *named.entry(piece.label).or_default() += 1);
    let mut spare: Vec<_> = supply?.iter().filter_map(piece).collect();
    spare.retain(|piece| match named.get_mut(&piece.label) {
        Some(count @ 1..) => {
            *count -= 1;
            false
        }
        _ => true,
    });
    if named.values().any(|&count| count > 0) {
        return None;
    }
    let mut spare = spare.into_iter();
    goal.iter().map(|want| piece(want).or_else(|| spare.next())).collect()
}

impl Vocabulary {
    /// `None` if the words of `text` do not fit the cells.
    fn own_words(&self, text: &str) -> Option<Result<OwnWords>> {
        let lines = self.body(text).ok().filter(|_| !is_named(text))?;
        let spots = self.arrange(&PlacedWord::all(&lines)).ok()?;
        let plain = |spot: &PlacedWord| match number(spot.word()) {
            Some(value) if spot.word().contains('.') || !spot.word().is_ascii() => {
                value.to_string()
            }
            _ => spot.word().chars().map(narrow).collect(),
        };
        let want = |spot: &PlacedWord| match spot.token.meaning {
            Meaning::Want(want) => self.puzzle.named_want(want),
            _ => self.named_want(&plain(spot)),
        };
        let mut wants: Vec<_> = spots.iter().map(want).collect();
        let Some(board) = self.puzzle.board() else {
            return Some(Ok(OwnWords { wants, blank: None }));
        };
        let upright = |name: &str| NamedWant::Piece(NamedPiece::upright(name));
        let (own, highest) =
            (&*self.puzzle.pieces().info(board.blank).name, self.cells().to_string());
        let words = Vec::from_iter(spots.iter().map(plain));
        let count = |mark: &str| words.iter().filter(|word| *word == mark).count();
        let is_mark = |mark: &&str| self.puzzle.pieces().label(mark).is_none() && count(mark) > 0;
        let marks = || BLANK_MARKS.into_iter().filter(is_mark);
        let rival = marks().find(|mark| own == "0" && !has_kin(mark, &words));
        let (mark, blank) = match (count(own), rival.map(|mark| (mark, count(mark)))) {
            (0, _) => (marks().chain(Some(&*highest).filter(is_mark)).next(), None),
            // These are often a goal's way of saying that some tiles are alike.
            (_, None) | (1, Some(("x" | "X" | "*", 2..))) => (None, None),
            (1, Some((mark, 2..))) | (_, Some((mark @ ("x" | "X" | "*"), 2..))) => {
                let cause = format!("either 0 or {mark} may be the blank, and the other a tile");
                let help = "write each blank as 0, and give the tiles other labels";
                return Some(Err(blame_all(&spots, cause).with_help(help)));
            }
            (_, Some((mark, _))) => (Some(mark), Some(OTHER_BLANK)),
        };
        let blanks = wants.iter_mut().zip(&words).filter(|(_, word)| Some(word.as_str()) == mark);
        blanks.for_each(|(want, _)| *want = upright(blank.unwrap_or(own)));
        Some(Ok(OwnWords { wants, blank }))
    }

    /// Whether `lines` have one word for each cell, whatever the words.
    pub fn fits(&self, lines: &[Line]) -> bool {
        self.arrange(&PlacedWord::all(lines)).is_ok()
    }
}
