//! Goals as users ask for them: as states, by name, or as the subgroup that some moves generate.

use crate::analysis::subgroup;
use crate::error::{Error, ErrorKind, Result, nearest};
use crate::puzzle::{Goal, Puzzle};

/// A subgroup of at most so many states is listed, so that every engine and command takes it.
const MOST_LISTED: usize = 1024;
/// Once pieces are merged, it may have as many as a table's goal can.
const MOST_MERGED: usize = 4096;

impl Puzzle {
    /// Reads a goal: a state in which `?` may stand for any piece, and `label^?` for a piece
    /// however it is turned; one of the [names](Puzzle::goal_names) in the definition; or moves such as
    /// `<U,R>`, for any state that they can solve.
    ///
    /// ```
    /// let puzzle = permutant::Puzzle::builtin("slide:2x3")?;
    /// let top_row = puzzle.parse_goal("1 2 3/? ? ?")?;
    /// assert!(top_row.accepts(&puzzle.parse_state("1 2 3/0 4 5")?));
    ///
    /// let cube = permutant::Puzzle::builtin("cube:3")?;
    /// let state = cube.parse_state("moves:z2 R U R'")?;
    /// assert!(cube.parse_goal("cross")?.accepts(&state));
    /// assert!(cube.parse_goal("<U,R>")?.accepts(&state));
    /// assert!(!cube.parse_goal("<U,F>")?.accepts(&state));
    /// # Ok::<(), permutant::Error>(())
    /// ```
    ///
    /// # Errors
    /// If no arrangement of this puzzle's pieces matches the text.
    pub fn parse_goal(&self, text: &str) -> Result<Goal> {
        if self.is_family() && text.trim().eq_ignore_ascii_case("solved") {
            return self.own_goal();
        }
        let Some((name, texts)) = self.named_goal(text) else {
            return self.parse_subgroup(text).unwrap_or_else(|| {
                self.read_goal(text).map_err(|error| self.with_names(error, text))
            });
        };
        let read = |text: &String| {
            self.parse_subgroup(text).unwrap_or_else(|| {
                let patterns = self.however_held(&self.read_goal(text)?.patterns);
                patterns
                    .map(Goal::new)
                    .ok_or_else(|| too_large("the rotations make too many goals of it"))
            })
        };
        let goal =
            texts.iter().try_fold(Goal::new(Vec::new()), |goal, text| Ok(goal.or(read(text)?)));
        let in_name = |error: Error| {
            let help = "it was written for the definition's own moves and labels";
            Error::new(error.kind(), format!("the goal {name} cannot be read: {}", error.cause()))
                .with_help(help)
        };
        Ok(Goal { name: Some(name.as_str().into()), ..goal.map_err(in_name)? })
    }

    /// The "solved" state of a family is only the level that it was read from.
    pub(crate) fn own_goal(&self) -> Result<Goal> {
        if self.is_family() && self.goal().only_state().is_some() {
            let error = Error::new(ErrorKind::State, "no piece of this board must get out");
            return Err(error.with_help("draw the goal, with `?` for any piece"));
        }
        Ok(self.goal().clone())
    }

    /// A lone word that is no state was likely meant as a name.
    fn with_names(&self, error: Error, text: &str) -> Error {
        let word = text.trim();
        if !self.may_name_a_goal(text) {
            return error;
        }
        let help = match nearest(word, self.goal_names().chain(["solved"])) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("it names {}", Vec::from_iter(self.goal_names()).join(", ")),
        };
        Error::new(ErrorKind::State, format!("the puzzle has no goal named {word:?}"))
            .with_help(help)
    }

    fn parse_subgroup(&self, text: &str) -> Option<Result<Goal>> {
        let name = Some(text.trim().into());
        let goal =
            |solving: Self| Ok(Goal { name, ..solving.solvable_states(MOST_LISTED, MOST_MERGED)? });
        Some(self.subgroup_of(text)?.and_then(goal))
    }

    /// The states that the searched moves can solve, as patterns if `most_listed` are enough.
    pub(crate) fn solvable_states(&self, most_listed: usize, most_merged: usize) -> Result<Goal> {
        if !self.capabilities().is_group {
            let cause = "a subgroup needs a puzzle whose moves are permutations that can always be made, and whose goal has no `alike`";
            return Err(Error::new(ErrorKind::Usage, cause)
                .with_help("give the goal as states, with `?` for any piece"));
        }
        let own = &self.goal().patterns;
        let are_whole = own.iter().flatten().all(|want| want.piece().is_some());
        let most = if are_whole { most_listed } else { usize::MAX };
        match self.closure(own.clone(), &self.search_moves(), most) {
            Some(patterns) => Ok(Goal::new(patterns)),
            None if are_whole => {
                Ok(Goal { subgroups: vec![subgroup(self, most_merged)?], ..Goal::new(Vec::new()) })
            }
            None => Err(too_large(
                "the puzzle's own goal has `?`, and these moves make too many goals of it",
            )),
        }
    }
}

fn too_large(cause: &str) -> Error {
    Error::new(ErrorKind::Usage, cause).with_help("give the goal as states")
}
