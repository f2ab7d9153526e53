//! A batch of states, goals or pairs.

use std::io::Read;

use super::blocks::Blocks;
use super::heading::{Heading, has_numeric_id, resembles_state};
use super::{Input, InputKind};
use crate::error::{Error, ErrorKind, Result};
use crate::format::state::arrange::Spot;
use crate::format::state::line::{Line, number};
use crate::format::state::read::{Reading, Role};

impl<R: Read> Blocks<R> {
    /// Reads one input, or one line that stands before it. False at the end.
    pub fn step(&mut self, kind: InputKind, heading: &mut Heading) -> bool {
        if !self.seek() {
            return false;
        }
        if !self.take_heading(heading) {
            let input = match kind {
                InputKind::Goals => self.take(Role::Goal).map(|goal| Input::Goal(goal.into_goal())),
                InputKind::Pairs => self.take_pair(),
                _ => self.take(Role::State).and_then(Reading::into_state).map(Input::State),
            };
            heading.add_input(input);
        }
        true
    }

    fn take_heading(&mut self, heading: &mut Heading) -> bool {
        if self.window.seen()[0].tokens.is_empty() {
            return false;
        }
        let names_columns = heading.allows_count() && self.numbers_columns();
        let (vocabulary, has_columns) = (&self.vocabulary, self.window.has_columns());
        let line = &self.window.seen()[0];
        if names_columns {
            heading.add_title(line.number, &line.text, line.error("this is a header"));
        } else if has_columns && has_numeric_id(&line.text) {
            return false;
        } else if !resembles_state(vocabulary, line) {
            let lines = std::slice::from_ref(line);
            match vocabulary.read(lines, Role::State, false) {
                Err(fault) if heading.allows_title(&line.text) => {
                    heading.add_title(line.number, &line.text, fault);
                }
                _ => return false,
            }
        } else if !self.take_number(heading) {
            return false;
        }
        self.window.advance(1);
        true
    }

    /// Whether the first line is the header `0,1,2` of a data frame. It is also a sound state, but
    /// not of the form of the next.
    fn numbers_columns(&mut self) -> bool {
        let line = &self.window.seen()[0];
        let counts =
            line.tokens.iter().zip(0..).all(|(token, due)| number(line.word(token)) == Some(due));
        let is_whole = counts && line.tokens.len() == self.vocabulary.cells();
        let Some(delimiter) = line.delimiter().filter(|_| is_whole) else { return false };
        let (vocabulary, is_over_index) = (&self.vocabulary, line.text.starts_with(delimiter));
        let read = |line: &Line| vocabulary.read(std::slice::from_ref(line), Role::State, false);
        let is_from_zero = matches!(read(line), Ok(Reading::FromZero(_)));
        self.window.has_arrived(1)
            && self.window.is(1, |next| {
                (is_over_index && has_numeric_id(&next.text))
                    || (is_from_zero && matches!(read(next), Ok(Reading::State(_))))
            })
    }

    /// Notes the first line as a size or a count, if it is one.
    fn take_number(&mut self, heading: &mut Heading) -> bool {
        let line = &self.window.seen()[0];
        let is_size = self.vocabulary.is_size(line);
        let count = line.lone_number().filter(|_| heading.allows_count());
        let count = count.filter(|_| !is_mistyped(line, self.vocabulary.cells()));
        // In a numbered list, it is an index whose state is missing.
        let is_index = self.index.is_some_and(|last| line.lone_number() == last.checked_add(1));
        if (!is_size && count.is_none()) || line.continues || is_index {
            return false;
        }
        let place = line.place(line.content.clone());
        let is_state = self.vocabulary.read(std::slice::from_ref(line), Role::Goal, false).is_ok();
        if is_state || self.is_first_row() {
            return false;
        }
        match count {
            Some(count) => heading.add_count(count, place, is_size),
            None => heading.add_size(),
        }
        true
    }

    /// Whether a lone number is rather a packed row, such as `413`, or a row of one cell.
    fn is_first_row(&mut self) -> bool {
        let Some(width) = self.vocabulary.rows.first().map(|row| row.cells) else { return false };
        let line = &self.window.seen()[0];
        let (cells, is_packed) = (line.cells(), line.tokens[0].packed);
        let next = self.window.past_blank(1);
        let is_alike = |next: &Line| !is_packed || next.tokens[0].packed;
        (cells == width || (is_packed && cells + 1 == width && next == 1))
            && self.is_row(next, 1)
            && self.window.is(next, is_alike)
            && (self.is_board(0) || !self.is_board(next))
    }

    /// A start and its target: on one line, or one after the other.
    fn take_pair(&mut self) -> Result<Input> {
        let vocabulary = &self.vocabulary;
        let lines = &self.window.seen()[..1];
        let place = lines[0].place(lines[0].content.clone());
        let (start, target) = if 2 * lines[0].cells() > 3 * vocabulary.cells()
            && lines[0].fault.is_none()
            && !vocabulary.names_a_state(&lines[0])
            && !vocabulary.may_have_index(&lines[0])
        {
            let mut spots = Spot::all(lines);
            let is_label = |word| vocabulary.puzzle.pieces().label(word).is_some();
            spots.retain(|spot| !["->", "→", "to"].contains(&spot.word()) || is_label(spot.word()));
            let (start, target) = spots.split_at(spots.len() / 2);
            let start = vocabulary.read_spots(start, Role::State);
            let target = vocabulary.read_spots(target, Role::Goal);
            self.window.advance(1);
            (start, target)
        } else {
            let missing = lines[0].error("this start has no target after it");
            let start = self.take(Role::State);
            while self.seek() && self.window.is(0, |line| self.vocabulary.is_size(line)) {
                if self.vocabulary.cells() == 1 || self.is_first_row() {
                    break;
                }
                self.window.advance(1);
            }
            (start, if self.seek() { self.take(Role::Goal) } else { Err(missing) })
        };
        match (start?, target?) {
            (Reading::FromZero(_), Reading::Pattern(_)) => {
                let cause = "the start counts from 0, and its target may count from 0 or from 1";
                Err(Error::new(ErrorKind::State, cause).at(place).with_help("count both from 1"))
            }
            (start, target) => Ok(Input::Pair(start.into_state()?, target.into_goal())),
        }
    }
}

/// Whether a lone number is more likely a packed state with a slip in it than a count.
fn is_mistyped(line: &Line, cells: usize) -> bool {
    let digits = line.content().as_bytes();
    let are_distinct = || (1..digits.len()).all(|at| !digits[..at].contains(&digits[at]));
    line.tokens[0].packed
        && (digits[0] == b'0'
            || line.tokens.len() >= (cells - 1).clamp(4, 9)
            || (digits.len() > (cells / 2).max(4) && are_distinct()))
}
