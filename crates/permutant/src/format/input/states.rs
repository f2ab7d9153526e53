//! A batch of states, goals or pairs.

use std::io::Read;

use super::blocks::Blocks;
use super::heading::{Heading, MAX_TITLES, filled_fields, has_numeric_id, resembles_state};
use super::{Input, InputKind};
use crate::error::Result;
use crate::format::state::arrange::PlacedWord;
use crate::format::state::line::{Line, leading_number, number};
use crate::format::state::read::{Reading, Role};
use crate::format::state::template::{Template, after_line_end};
use crate::puzzle::Piece;

impl<R: Read> Blocks<R> {
    /// Reads one input, or one line that stands before it. False at the end.
    pub fn step(&mut self, kind: InputKind, heading: &mut Heading) -> bool {
        let earlier = self.template.take();
        if !self.seek() {
            return false;
        }
        if !self.take_heading(heading) {
            let input = match kind {
                InputKind::Goals => {
                    self.take_model(Role::Goal, earlier).map(|goal| Input::Goal(goal.into_goal()))
                }
                InputKind::Pairs => self.take_pair(),
                _ => self
                    .take_model(Role::State, earlier)
                    .and_then(Reading::into_state)
                    .map(Input::State),
            };
            heading.add_input(input);
        }
        true
    }

    /// Reads a state, and learns from it how the next may be written.
    fn take_model(&mut self, role: Role, earlier: Option<Template>) -> Result<Reading> {
        let (reading, lines) = (self.take(role)?, std::mem::take(&mut self.window.passed));
        if self.due.is_none() && !self.window.has_columns() {
            self.template = Template::learn(&self.vocabulary, &lines, &reading, earlier);
        }
        Ok(reading)
    }

    /// Adds to `pieces` up to `most` states that have arrived and fit the template, and counts them.
    pub fn take_alike(
        &mut self,
        most: usize,
        heading: &mut Heading,
        pieces: &mut Vec<Piece>,
    ) -> usize {
        let is_next = heading.ready.is_empty() && self.window.seen().is_empty();
        let Some(template) = self.template.as_mut().filter(|_| is_next) else { return 0 };
        let (most, arrived) =
            (most.min(heading.inputs_before_count()), self.window.source.arrived());
        let (mut rest, mut lines, mut states) = (arrived, 0, 0);
        while states < most {
            let (mut text, mut blank_lines) = (rest, 0);
            while let Some(next) = after_line_end(text) {
                (text, blank_lines) = (next, blank_lines + 1);
            }
            let Some(after) = template.read(text, pieces, after_line_end) else { break };
            (rest, lines, states) = (after, lines + blank_lines + template.lines, states + 1);
        }
        let bytes = arrived.len() - rest.len();
        self.window.source.pass(bytes, lines);
        heading.count_inputs(states);
        states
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
            let read = vocabulary.read(std::slice::from_ref(line), Role::State, false);
            let Some(fault) = read.err().filter(|_| heading.allows_title(&line.text)) else {
                return false;
            };
            let Line { number, text, fault: lacks_field, .. } = line.clone();
            let next = || Some(self.window.get(1)?.text.clone());
            if has_columns && heading.is_row(&text, lacks_field.is_some(), next) {
                return false;
            }
            heading.add_title(number, &text, fault);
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
        if let Some(index) = self.bare_index(heading) {
            self.due = Some(index);
            return false;
        }
        let line = &self.window.seen()[0];
        let is_size = self.vocabulary.is_size(line);
        let count = line.lone_number().filter(|_| heading.allows_count());
        let count = count.filter(|_| !is_mistyped(line, self.vocabulary.cells()));
        if (!is_size && count.is_none()) || line.continues {
            return false;
        }
        let place = line.place(line.content.clone());
        let is_state = self.vocabulary.read(std::slice::from_ref(line), Role::Goal, false).is_ok();
        if is_state || self.is_first_row() {
            return false;
        }
        // A list that starts at 0 or 1 has no row before that.
        let starts_late =
            |next: &Line| self.vocabulary.may_have_index(next) && leading_number(next) > Some(1);
        if filled_fields(&place.text).is_some() && self.window.is(1, starts_late) {
            let note =
                format!("line {} was taken as a count or a size, not as an index", place.line);
            heading.ready.push_back(Ok(Input::Note(note)));
        }
        match count {
            Some(count) => heading.add_count(count, place, is_size),
            None => heading.add_size(),
        }
        true
    }

    /// The number that is alone on the first line, if the lines around show it to be an index whose
    /// state is missing. Its own separators do not, as a spreadsheet pads a count with them too.
    fn bare_index(&mut self, heading: &Heading) -> Option<usize> {
        let cells = self.vocabulary.cells();
        let bare = |line: &Line| line.lone_number().filter(|_| line.cells() < cells);
        let line = &self.window.seen()[0];
        let index = bare(line).filter(|_| !line.continues)?;
        if self.due == Some(index) {
            return Some(index);
        }
        let is_listed =
            if self.due.is_some() { !heading.allows_count() } else { heading.has_header };
        let is_in_table = is_listed && filled_fields(&line.text).is_some();
        if self.window.has_columns() || !(is_in_table || heading.allows_count()) || self.is_board(0)
        {
            return None;
        }
        let is_bare = |line: &Line| line.is_blank() || bare(line).is_some();
        let mut ahead = 1;
        while ahead < MAX_TITLES && self.window.is(ahead, is_bare) && !self.is_board(ahead) {
            ahead += 1;
        }
        let passed = self.window.seen()[..ahead].iter().filter(|line| !line.is_blank()).count();
        let counts_on = |next: &Line| {
            (self.vocabulary.may_have_index(next) || is_bare(next))
                && leading_number(next).or(bare(next)) == index.checked_add(passed)
        };
        let is_index = self.window.is(ahead, counts_on);
        let is_plain = self.is_board(ahead) || self.window.is(ahead, |next| next.cells() == cells);
        (!is_plain && (is_index || is_in_table)).then_some(index)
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
            let mut spots = PlacedWord::all(lines);
            let is_label = |word| vocabulary.puzzle.pieces().label(word).is_some();
            spots.retain(|spot| !["->", "→", "to"].contains(&spot.word()) || is_label(spot.word()));
            let (start, target) = spots.split_at(spots.len() / 2);
            let start = vocabulary.read_spots(start, Role::State);
            let target = vocabulary.read_spots(target, Role::Goal);
            self.window.advance(1);
            let mut keep = |reading| self.counting.keep(reading, Some(&place));
            (start.and_then(&mut keep), target.and_then(keep))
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
        Ok(Input::Pair(start?.into_state()?, target?.into_goal()))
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
