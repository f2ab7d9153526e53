//! One state in another tool's spelling: a KPuzzle pattern, a block of a scramble file, or a GAP
//! element.

use super::draft::Text;
use super::json::Json;
use super::kpuzzle;
use super::sets::no_sets;
use super::sets::position::SetPosition;
use super::state::read::{Reading, Role};
use super::text::tidied;
use super::tws::lines::content;
use super::tws::scramble;
use crate::error::{ErrorKind, Result};
use crate::puzzle::Puzzle;

/// Whether `text` starts as a JSON object of objects does. A list of labels in braces does not.
pub(super) fn is_pattern(text: &str) -> bool {
    let inside = text.trim_start().strip_prefix('{').map(str::trim_start);
    let after_key = inside.and_then(|inside| inside.strip_prefix('"')?.split_once('"'));
    after_key.is_some_and(|(_, rest)| rest.trim_start().starts_with(':'))
}

impl Puzzle {
    /// `None` if `text` is in none of these spellings.
    pub(super) fn read_foreign(&self, text: &str, role: Role) -> Option<Result<Reading>> {
        let state = if self.is_gap_element(text) {
            self.gap_state(&tidied(text))
        } else {
            self.with_position(text, |position| match role {
                Role::State => position.state(self),
                Role::Goal => position.goal(self),
            })?
        };
        Some(state.map(Reading::State))
    }

    /// This puzzle with the labels of a goal that is given set by set; `None` if it is not.
    pub(super) fn with_labels_of_foreign(&self, goal: &str) -> Option<Result<Self>> {
        let sets = self.sets()?;
        self.with_position(goal, |position| position.relabel(self, sets))
    }

    fn with_position<T>(
        &self,
        text: &str,
        then: impl FnOnce(SetPosition) -> Result<T>,
    ) -> Option<Result<T>> {
        let text = text.trim_start_matches('\u{feff}');
        let first = text.split(['\n', '\r']).map(content).find(|line| !line.is_empty())?;
        let is_pattern = is_pattern(text);
        if !is_pattern && !scramble::starts_file(first, self) {
            return None;
        }
        let all = &tidied(text);
        let position = match self.sets() {
            _ if !is_pattern => scramble::single(Text { all, kind: ErrorKind::State }, self),
            Some(sets) => {
                Json::parse(all, ErrorKind::State).and_then(|json| kpuzzle::pattern(json, sets))
            }
            None => Err(no_sets(ErrorKind::State)),
        };
        Some(position.and_then(then))
    }
}
