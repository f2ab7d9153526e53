//! The lines ahead, split into words, read only as far as somebody looks.

use std::collections::VecDeque;
use std::io::Read;

use super::head::is_board;
use super::source::{RawLine, Source};
use super::{Columns, list};
use crate::format::state::line::{Line, is_border};
use crate::format::state::splitter::Splitter;
use crate::format::state::vocabulary::Vocabulary;

/// Turns the text of a line into words.
#[derive(Debug)]
pub(super) struct Lexer {
    splitter: Splitter,
    columns: Option<Columns>,
    /// `None` while the puzzle is not known.
    vocabulary: Option<Vocabulary>,
}

impl Lexer {
    pub fn new(vocabulary: Option<Vocabulary>, columns: Option<Columns>) -> Self {
        let splitter = vocabulary.as_ref().map_or_else(Splitter::default, Vocabulary::splitter);
        Self { splitter, columns, vocabulary }
    }

    /// The line; or, if it lists whole states, a line for each of them.
    pub fn lines(&mut self, raw: RawLine) -> impl Iterator<Item = Line> + use<> {
        let line = self.line(raw);
        let states = self.listed_states(&line);
        states.is_none().then_some(line).into_iter().chain(states.into_iter().flatten())
    }

    fn listed_states(&mut self, line: &Line) -> Option<Vec<Line>> {
        let cells = self.vocabulary.as_ref().map(Vocabulary::cells);
        if self.columns.is_some() || Some(line.cells()) == cells {
            return None;
        }
        let item = |text: &str| self.line(RawLine { number: line.number, text: Ok(text.into()) });
        let items: Vec<Line> = list::items(&line.text)?.into_iter().map(item).collect();
        let are_states = match cells {
            Some(cells) => items.iter().any(|item| item.cells() == cells),
            // The first row of a board may look like a small board, but no second row does.
            None => items.iter().filter(|item| is_board(item)).count() >= items.len().clamp(1, 2),
        };
        are_states.then_some(items)
    }

    fn line(&mut self, RawLine { number, text }: RawLine) -> Line {
        let text = match text {
            Ok(text) => text,
            Err(fault) => return Line { number, fault: Some(fault), ..Line::default() },
        };
        let length = text.len();
        let mut whole = self.splitter.split(number, text, 0..length);
        let Some(columns) = self.columns.filter(|_| !whole.is_blank() && !is_border(&whole)) else {
            return self.interpreted(whole);
        };
        // Each way of parting fields is tried, and the one that finds most cells is taken.
        let cells = self.vocabulary.as_ref().map(Vocabulary::cells);
        let mut best: Option<Line> = None;
        let mut empty = usize::MAX;
        for span in columns.spans(&whole.text) {
            // An empty field does not hand its place to the next.
            if span.start > empty {
                continue;
            }
            let line = self.splitter.clone().split(number, whole.text.clone(), span.clone());
            empty = if line.is_blank() { span.start } else { empty };
            let line = Line { continues: false, ..self.interpreted(line) };
            if Some(line.cells()) == cells {
                return line;
            }
            best = best.filter(|best| best.cells() >= line.cells()).or(Some(line));
        }
        best.filter(|line| !line.is_blank()).unwrap_or_else(|| {
            whole.fault = Some(whole.error(columns.shortfall()));
            self.interpreted(whole)
        })
    }

    fn interpreted(&self, mut line: Line) -> Line {
        match &self.vocabulary {
            Some(vocabulary) => vocabulary.interpret(&mut line),
            None => line.add_empty_field_of_square(),
        }
        line
    }
}

/// Comments and borders are left out, and a run of blank lines is one.
#[derive(Debug)]
pub(super) struct Window<R> {
    pub source: Source<R>,
    lexer: Lexer,
    lines: VecDeque<Line>,
    /// The lines that it last advanced over.
    pub passed: Vec<Line>,
}

impl<R: Read> Window<R> {
    pub fn new(source: Source<R>, lexer: Lexer) -> Self {
        Self { source, lexer, lines: VecDeque::new(), passed: Vec::new() }
    }

    pub fn get(&mut self, ahead: usize) -> Option<&Line> {
        while self.lines.len() <= ahead {
            for line in self.lexer.lines(self.source.next()?) {
                let repeats_blank =
                    line.is_blank() && self.lines.back().is_some_and(Line::is_blank);
                if !(line.decoration && line.fault.is_none() || repeats_blank) {
                    self.lines.push_back(line);
                }
            }
        }
        self.lines.get(ahead)
    }

    /// Whether `--columns` has picked the words of each line.
    pub fn has_columns(&self) -> bool {
        self.lexer.columns.is_some()
    }

    /// Whether that line could be looked at without a wait.
    pub fn has_arrived(&self, ahead: usize) -> bool {
        ahead < self.lines.len() || self.source.has_arrived(ahead - self.lines.len())
    }

    /// Whether that line exists and passes `test`.
    pub fn is(&mut self, ahead: usize, test: impl FnOnce(&Line) -> bool) -> bool {
        self.get(ahead).is_some_and(test)
    }

    /// The first line from `ahead` on that is not blank, whether or not it exists.
    pub fn past_blank(&mut self, ahead: usize) -> usize {
        ahead + usize::from(self.is(ahead, Line::is_blank))
    }

    /// The lines that have been looked at.
    pub fn seen(&mut self) -> &[Line] {
        self.lines.make_contiguous()
    }

    pub fn advance(&mut self, count: usize) {
        self.passed = self.lines.drain(..count.min(self.lines.len())).collect();
    }
}
