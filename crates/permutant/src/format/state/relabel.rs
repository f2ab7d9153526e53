//! A goal may bring labels of its own, which the puzzle then takes.

use std::collections::HashMap;

use super::arrange::Spot;
use super::line::{Line, Meaning, narrow, number};
use super::named::is_named;
use super::vocabulary::{BLANK_MARKS, Vocabulary};
use crate::error::{Error, ErrorKind, Result};
use crate::puzzle::Puzzle;
use crate::puzzle::setup::{NamedPiece, NamedWant};

impl Puzzle {
    /// This puzzle with the labels that `goals` bring, such as repeated tiles, a second blank or
    /// other words; `None` if they use its own. The first goal that brings any becomes the
    /// solved state.
    ///
    /// `state` is a state that is to be solved, if one is known. It tells which pieces fill a
    /// goal's `?` cells, and it tells new labels from a slip of the finger: where it has the
    /// puzzle's own pieces, the goal's fault is returned.
    ///
    /// ```
    /// let numbered = permutant::Puzzle::builtin("slide:2x3")?;
    /// let in_rows = numbered.with_labels_of(&["1 1 1/2 2 0"], Some("1 1 1/2 0 2"))?.unwrap();
    /// assert_eq!(in_rows.format_state(in_rows.solved()), "1 1 1 2 2 0");
    /// assert!(numbered.with_labels_of(&["0 1 2/3 4 5"], None)?.is_none());
    /// # Ok::<(), permutant::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a goal has the wrong shape, or the goals do not agree on their labels.
    #[doc(hidden)]
    pub fn with_labels_of<S: AsRef<str>>(
        &self,
        goals: &[S],
        state: Option<&str>,
    ) -> Result<Option<Self>> {
        self.relabel(goals, || state.map(str::to_owned))
    }

    /// Asks for the state only if a goal brings labels.
    pub(crate) fn relabel<S: AsRef<str>>(
        &self,
        goals: &[S],
        state: impl FnOnce() -> Option<String>,
    ) -> Result<Option<Self>> {
        let goals = || goals.iter().map(AsRef::as_ref);
        let misfit = |text| Some((text, self.parse_goal(text).err()?));
        let Some((goal, fault)) = goals().find_map(misfit) else { return Ok(None) };
        if let Some(relabelled) = self.with_labels_of_foreign(goal) {
            let relabelled = relabelled?;
            return match goals().find_map(|text| relabelled.parse_goal(text).err()) {
                Some(fault) => Err(disagreement(fault)),
                None => Ok(Some(relabelled)),
            };
        }
        let open = Vocabulary::open(self);
        let Some(goal) = open.own_words(goal).filter(|_| !self.has_label_rules()) else {
            return Err(fault);
        };
        let state = state().filter(|text| !is_named(text));
        if state.as_ref().is_some_and(|text| self.parse_state(text).is_ok()) {
            return Err(fault);
        }
        let mut supply = state.as_deref().into_iter().chain(goals());
        let supply = supply
            .find_map(|text| open.own_words(text).filter(|wants| !wants.contains(&NamedWant::Any)));
        let Some(solved) = fill(&goal, supply.as_deref()) else {
            let help = "a goal with `?` may bring its own labels only if the state has them too";
            return Err(fault.with_help(help));
        };
        let relabelled = self.edited(|setup| {
            let kept = |name: &String| solved.iter().any(|piece| piece.label == *name);
            setup.piece_orientations.retain(|(name, _)| kept(name));
            setup.colours.retain(|(name, _)| kept(name));
            setup.goals.clear();
            setup.solved = solved;
        });
        let relabelled = relabelled.map_err(|error| match error.kind() {
            ErrorKind::Usage => error,
            _ => fault.clone(),
        })?;
        if goals().any(|text| relabelled.parse_goal(text).is_err()) {
            return Err(disagreement(fault));
        }
        Ok(Some(relabelled))
    }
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
    /// The words of `text` in cell order, whatever they are; `None` if they do not fit the cells.
    fn own_words(&self, text: &str) -> Option<Vec<NamedWant>> {
        let lines = self.body(text).ok().filter(|_| !is_named(text))?;
        let spots = self.arrange(&Spot::all(&lines)).ok()?;
        let plain = |spot: &Spot| match number(spot.word()) {
            Some(value) if spot.word().contains('.') || !spot.word().is_ascii() => {
                value.to_string()
            }
            _ => spot.word().chars().map(narrow).collect(),
        };
        let want = |spot: &Spot| match spot.token.meaning {
            Meaning::Want(want) => self.puzzle.named_want(want),
            _ => self.named_want(&plain(spot)),
        };
        let mut wants: Vec<_> = spots.iter().map(want).collect();
        if let Some(board) = self.puzzle.board() {
            let upright = |name: &str| NamedWant::Piece(NamedPiece::upright(name));
            let (own, highest) = (&self.puzzle.pieces().info(board.blank).name, self.cells());
            let highest = highest.to_string();
            let marks = [own.as_str()].into_iter().chain(BLANK_MARKS).chain([highest.as_str()]);
            let is_free = |mark: &&str| mark == own || self.puzzle.pieces().label(mark).is_none();
            let mark = marks.filter(is_free).map(upright).find(|mark| wants.contains(mark));
            let blanks = wants.iter_mut().filter(|want| Some(&**want) == mark.as_ref());
            blanks.for_each(|want| *want = upright(own));
        }
        Some(wants)
    }

    /// Whether `lines` have one word for each cell, whatever the words.
    pub fn fits(&self, lines: &[Line]) -> bool {
        self.arrange(&Spot::all(lines)).is_ok()
    }
}
