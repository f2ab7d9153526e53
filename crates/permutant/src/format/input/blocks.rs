//! Finds the lines that make one state, and where the next starts after a bad one.

use std::io::Read;

use super::heading::{lacks_values, resembles_state};
use super::window::Window;
use crate::error::Result;
use crate::format::state::arrange::PlacedWord;
use crate::format::state::line::{Line, Meaning, leading_number};
use crate::format::state::read::{Reading, Role};
use crate::format::state::synonyms::Counting;
use crate::format::state::template::Template;
use crate::format::state::vocabulary::Vocabulary;

#[derive(Debug)]
pub(super) struct Blocks<R> {
    pub window: Window<R>,
    pub vocabulary: Vocabulary,
    /// The index that continues a numbered list.
    pub due: Option<usize>,
    pub counting: Counting,
    /// Of the last input, if nothing has been read since.
    pub template: Option<Template>,
    /// The last state was a line of separate words without an index.
    was_plain: bool,
    /// The window starts with a bad board that has been reported. Where it ends is decided only
    /// when the next input is wanted, so that the report does not wait for that input.
    spoilt: bool,
}

/// Alone on its line, an index may have been split into cells.
fn index_of(line: &Line) -> Option<usize> {
    leading_number(line).or(line.lone_number())
}

impl<R: Read> Blocks<R> {
    pub fn new(window: Window<R>, vocabulary: Vocabulary) -> Self {
        let counting = Counting::default();
        Self {
            window,
            vocabulary,
            due: None,
            counting,
            template: None,
            was_plain: false,
            spoilt: false,
        }
    }

    /// Moves to the next line that has words. False at the end.
    pub fn seek(&mut self) -> bool {
        if std::mem::take(&mut self.spoilt) {
            let length = self.spoilt_length();
            self.window.advance(length);
        }
        while self.window.is(0, Line::is_blank) {
            self.window.advance(1);
        }
        self.window.get(0).is_some()
    }

    /// Reads the state that starts at the line that [`Self::seek`] found.
    pub fn take(&mut self, role: Role) -> Result<Reading> {
        let line = &self.window.seen()[0];
        let (is_named, place) =
            (self.vocabulary.names_a_state(line), line.place(line.content.clone()));
        let reading = self.take_lines(role)?;
        if is_named { Ok(reading) } else { self.counting.keep(reading, Some(&place)) }
    }

    fn take_lines(&mut self, role: Role) -> Result<Reading> {
        let was_plain = std::mem::take(&mut self.was_plain);
        let unusual = self.bracketed(role).or_else(|| self.spaced_out(role));
        if let Some((length, reading)) = unusual.or_else(|| self.by_faces(role)) {
            self.window.advance(length);
            return Ok(reading);
        }
        let starts_board =
            self.is_row(0, 0) && self.window.is(0, |line| resembles_state(&self.vocabulary, line));
        let is_in_turn = self.due.is_some() && index_of(&self.window.seen()[0]) == self.due;
        if !starts_board || (is_in_turn && !self.is_board(0)) {
            let reading = self.one_line(role, was_plain);
            self.window.advance(1);
            return reading;
        }
        let length = self.rows_at(0, true);
        let reading = self.vocabulary.read(&self.window.seen()[..length], role, false);
        match reading {
            Ok(_) => self.window.advance(length),
            Err(_) => self.spoilt = true,
        }
        reading
    }

    fn one_line(&mut self, role: Role, was_plain: bool) -> Result<Reading> {
        let (vocabulary, due) = (&self.vocabulary, self.due.take());
        let has_columns = self.window.has_columns();
        let lines @ [line] = &self.window.seen()[..1] else { unreachable!("it is one line") };
        let has_index = vocabulary.may_have_index(line);
        if !has_index && due.is_none() {
            self.was_plain = was_plain || (line.rows().count() == 1 && line.cells() > 1);
            return vocabulary.read(lines, role, false);
        }
        let index = index_of(line);
        let following = |index: Option<usize>| index.and_then(|index| index.checked_add(1));
        let is_in_turn = index.is_some() && index == due;
        if is_in_turn && line.cells() == vocabulary.cells() {
            self.due = following(index);
            let cause = "the lines before have an index first, and then this one lacks a cell";
            return Err(line.error(cause).with_help("add the cell, or an index"));
        }
        let mut reading = vocabulary.read(lines, role, is_in_turn);
        if has_index && !is_in_turn && !line.word(&line.tokens[0]).ends_with(':') {
            let is_piece = line.tokens[0].meaning != Meaning::Unknown;
            if reading.is_ok() && (has_columns || (was_plain && is_piece)) {
                let other = "one of the pieces is there by mistake";
                reading = Err(vocabulary.doubtful_index(&PlacedWord::all(lines), other));
            }
            // Where the first word may or may not be an index, the next line can settle it.
            if reading.is_err()
                && let Ok(numbered) = vocabulary.read(lines, role, true)
            {
                let next = self.window.past_blank(1);
                let counts_on = |line: &Line| {
                    vocabulary.may_have_index(line)
                        && leading_number(line) == following(index)
                        && vocabulary.read(std::slice::from_ref(line), role, true).is_ok()
                };
                if self.window.is(next, counts_on) {
                    reading = Ok(numbered);
                }
            }
        }
        self.due = following(index).filter(|_| is_in_turn || (has_index && reading.is_ok()));
        self.was_plain = was_plain && self.due.is_none();
        reading
    }

    /// A list that is broken over lines within its brackets.
    fn bracketed(&mut self, role: Role) -> Option<(usize, Reading)> {
        let (mut length, mut cells) = (0, 0);
        while cells < self.vocabulary.cells() {
            let line = self.window.get(length).filter(|line| !line.is_blank())?;
            (length, cells) = (length + 1, cells + line.cells());
            if !line.continues && (length == 1 || cells < self.vocabulary.cells()) {
                return None;
            }
        }
        Some((length, self.vocabulary.read(&self.window.seen()[..length], role, false).ok()?))
    }

    /// A twisty puzzle with each face on a line.
    fn by_faces(&mut self, role: Role) -> Option<(usize, Reading)> {
        let face = self.vocabulary.face?;
        let length = self.vocabulary.cells() / face;
        if !(0..length).all(|ahead| self.window.is(ahead, |line| line.cells() == face)) {
            return None;
        }
        Some((length, self.vocabulary.read(&self.window.seen()[..length], role, false).ok()?))
    }

    /// A sound board with blank lines between some of its rows.
    fn spaced_out(&mut self, role: Role) -> Option<(usize, Reading)> {
        let height = self.vocabulary.rows.len();
        let mut length = 0;
        for row in 0..height {
            let ahead = self.window.past_blank(length);
            length = self.is_full_row(ahead, row).then_some(ahead + 1)?;
        }
        if length == height {
            return None;
        }
        let reading = self.vocabulary.read(&self.window.seen()[..length], role, false).ok()?;
        // Otherwise its last row may be the first of the next board.
        (!self.is_row(length, 1)).then_some((length, reading))
    }

    /// Whether the line at `ahead` is more like that row of the board than like a whole state.
    pub fn is_row(&mut self, ahead: usize, row: usize) -> bool {
        let vocabulary = &self.vocabulary;
        let Some(drawn) = vocabulary.rows.get(row).filter(|_| vocabulary.rows.len() > 1) else {
            return false;
        };
        self.window.is(ahead, |line| {
            let cells = line.cells();
            line.fault.is_none()
                && cells.abs_diff(drawn.cells) < cells.abs_diff(vocabulary.cells())
                && line.rows().count() == 1
                && !vocabulary.names_a_state(line)
                && (cells == drawn.cells || row == 0 || !vocabulary.is_size(line))
        })
    }

    fn is_full_row(&mut self, ahead: usize, row: usize) -> bool {
        self.is_row(ahead, row)
            && self.window.is(ahead, |line| line.cells() == self.vocabulary.rows[row].cells)
    }

    /// How many lines from `ahead` on are rows of one board. With `until_fault`, a row of the
    /// wrong length is the last.
    fn rows_at(&mut self, ahead: usize, until_fault: bool) -> usize {
        let mut row = 0;
        while self.is_row(ahead + row, row) {
            row += 1;
            if until_fault && !self.is_full_row(ahead + row - 1, row - 1) {
                break;
            }
        }
        row
    }

    /// Whether a sound board in rows starts at `ahead`.
    pub fn is_board(&mut self, ahead: usize) -> bool {
        let height = self.vocabulary.rows.len();
        height > 1 && self.rows_at(ahead, true) == height && {
            let lines = &self.window.seen()[ahead..ahead + height];
            self.vocabulary.read(lines, Role::Goal, false).is_ok()
        }
    }

    /// The lines in the bad board at the start of the window. That is the board's height, unless
    /// the boards after it are sound only if it has a row or more too few, or one too many.
    fn spoilt_length(&mut self) -> usize {
        let height = self.vocabulary.rows.len();
        // Lines without values are inputs of their own, however many stand together.
        let is_void = |line: &Line| line.cells() == 1 || lacks_values(line.content());
        if self.window.is(0, is_void) && !self.is_full_row(0, 0) && !self.is_full_row(1, 1) {
            return 1;
        }
        let length = self.rows_at(0, false).max(1);
        if length < height || self.is_board(height) {
            return length;
        }
        if self.is_row(height, 0) && !self.is_row(height + 1, 0) && !self.is_board(1) {
            return height + 1;
        }
        let resumes_at = |ahead: &usize| {
            let end = ahead + height;
            (*ahead < height || self.is_row(height, 0))
                && self.is_board(*ahead)
                && (!self.is_row(end, 0) || self.is_board(end))
        };
        // Each try reads a whole board, so a tall one gets only the likely ones.
        let is_likely = |rows: &usize| *rows.min(&(height - rows)) <= 4;
        (1..height).rev().filter(is_likely).chain([height + 1]).find(resumes_at).unwrap_or(height)
    }
}
