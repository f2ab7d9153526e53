//! A batch of [pictures](crate::format::picture): which lines make each one.

use std::io::Read;

use super::heading::Heading;
use super::source::{RawLine, Source};
use super::{Columns, InputKind};
use crate::catalog::pictured::usual_height;
use crate::error::{Error, ErrorKind, Result};
use crate::format::item::{Input, Problem};
use crate::format::picture::TextLine;
use crate::format::state::named::is_named;
use crate::format::state::read::Role;
use crate::puzzle::limits::{MAX_SHAPED_CELLS, MAX_STACKS};
use crate::puzzle::setup::Family;
use crate::puzzle::{Goal, Puzzle};

pub(super) struct Pictures<'a, R> {
    pub source: &'a mut Source<R>,
    pub puzzle: &'a Puzzle,
    pub columns: Option<Columns>,
}

impl<R: Read> Pictures<'_, R> {
    /// Gives `heading` the next input, title or count. False at the end of the stream.
    pub fn step(&mut self, kind: InputKind, heading: &mut Heading) -> bool {
        let Some(line) = self.seek() else { return false };
        let line = match line {
            Ok(line) => line,
            Err(fault) => {
                self.source.next();
                heading.add_input(Err(fault));
                return true;
            }
        };
        if let Some(count) = self.count(0).filter(|_| heading.allows_count()) {
            heading.add_count(count, line.place(), self.puzzle.stacks().is_none());
        } else if heading.allows_title(&line.text) && self.is_title(0) {
            heading.add_title(
                line.number,
                &line.text,
                Error::new(ErrorKind::State, "this is no state").at(line.place()),
            );
        } else {
            heading.add_input(self.input(kind));
            return true;
        }
        self.source.next().is_some()
    }

    /// The text of the first input, which stays to be read.
    pub fn first(&mut self) -> Option<String> {
        let mut ahead = 0;
        while self.line(ahead)?.is_ok_and(|line| line.content().is_empty())
            || self.count(ahead).is_some()
            || self.is_title(ahead)
        {
            ahead = Some(ahead + 1).filter(|&ahead| ahead < MAX_SHAPED_CELLS)?;
        }
        Some(
            Vec::from_iter(self.picture(ahead, Role::State).iter().map(TextLine::content))
                .join("\n"),
        )
    }

    fn input(&mut self, kind: InputKind) -> Result<Input> {
        let lines = self.take(if kind == InputKind::Goals { Role::Goal } else { Role::State });
        if kind == InputKind::Goals {
            return Ok(Input::Goal(self.puzzle.read_input(&lines, Role::Goal)?.1.into_goal()));
        }
        let start = self.puzzle.read_input(&lines, Role::State);
        let target = match kind {
            InputKind::Pairs if self.seek().is_some_and(|line| line.is_ok()) => {
                Some(self.take(Role::State))
            }
            InputKind::Pairs => {
                return Err(Error::new(ErrorKind::State, "this start has no target after it")
                    .at(lines[0].place()));
            }
            _ => None,
        };
        let (own, start) = start.and_then(|(own, reading)| Ok((own, reading.into_state()?)))?;
        let puzzle = own.as_ref().unwrap_or(self.puzzle);
        let target: Option<Goal> = target
            .map(|lines| puzzle.read_input(&lines, Role::Goal).map(|read| read.1.into_goal()))
            .transpose()?;
        Ok(match target {
            _ if puzzle.is_family() => {
                let goal = Some(target.unwrap_or_else(|| puzzle.goal().clone()));
                Input::Problem(Problem { goal, ..Problem::new(None, puzzle, start) }.into())
            }
            Some(target) => Input::Pair(start, target),
            None => Input::State(start),
        })
    }

    fn take(&mut self, role: Role) -> Vec<TextLine> {
        let lines = self.picture(0, role);
        lines.iter().for_each(|_| drop(self.source.next()));
        lines
    }

    /// Passes blank lines, and shows the next.
    fn seek(&mut self) -> Option<Result<TextLine>> {
        while self.line(0)?.is_ok_and(|line| line.content().is_empty()) {
            self.source.next();
        }
        self.line(0)
    }

    fn line(&mut self, ahead: usize) -> Option<Result<TextLine>> {
        let RawLine { number, text } = self.source.peek(ahead)?;
        let mut line = match text {
            Ok(text) => TextLine::new(*number, text),
            Err(fault) => return Some(Err(fault.clone())),
        };
        if let Some(columns) = self.columns.filter(|_| !line.content().is_empty()) {
            // The splitter of fields would take a wall for a comment.
            let Some(span) = columns.spans(&line.text[line.span.clone()].replace('#', "x")).next()
            else {
                return Some(Err(
                    Error::new(ErrorKind::State, columns.shortfall()).at(line.place())
                ));
            };
            line.span = span;
        }
        Some(Ok(line))
    }

    /// A line that has something in it.
    fn filled(&mut self, ahead: usize) -> Option<TextLine> {
        self.line(ahead)?.ok().filter(|line| !line.content().is_empty())
    }

    /// Whether a line holds a state, or was meant to, rather than one row.
    fn is_whole(&self, line: &TextLine) -> bool {
        let field = line
            .without_numbers()
            .filter(|_| self.puzzle.stacks().is_none())
            .unwrap_or_else(|| line.clone());
        let text = field.content();
        let cells = text.chars().filter(|&c| !c.is_whitespace() && c != ',').count();
        let is_flat = match self.puzzle.setup().family {
            Some(Family::Klotski | Family::RushHour) => cells > 16,
            Some(Family::Tilt) => text.split_whitespace().filter(|row| row.len() > 2).count() > 2,
            Some(Family::BallSort | Family::WaterSort) => false,
            None => {
                let words = text.split([' ', ',', '\t']).filter(|word| !word.is_empty()).count();
                let widest = self.puzzle.layout().map_or(0, |layout| layout.width());
                if words == 1 {
                    cells >= self.puzzle.cells()
                        && self.puzzle.pieces().label(text).is_none()
                        && cells > widest
                } else {
                    words >= self.puzzle.cells()
                }
            }
        };
        is_flat
            || is_named(text)
            || text.contains(['/', '／']) && (!text.ends_with('/') || text.matches('/').count() > 1)
    }

    /// The number of inputs, if this line gives one: no rows follow it, but a whole state or a size.
    fn count(&mut self, ahead: usize) -> Option<usize> {
        let &[count] = &self.filled(ahead).filter(|line| !self.is_whole(line))?.numbers()?[..]
        else {
            return None;
        };
        let next = self.filled(ahead + 1).or_else(|| self.filled(ahead + 2))?;
        let is_size = next.numbers().is_some_and(|numbers| match self.puzzle.stacks() {
            None => {
                numbers.len() == 2 && self.puzzle.layout().is_some_and(|layout| layout.width() > 2)
            }
            Some(_) => self.puzzle.is_family() && (numbers.len() == 1 && numbers[0] < 100),
        });
        (is_size || self.is_whole(&next)).then_some(count)
    }

    fn is_title(&mut self, ahead: usize) -> bool {
        let Some(line) = self.filled(ahead).filter(|line| !line.content().contains('/')) else {
            return false;
        };
        let is_prose = |word: &str| {
            let letters = std::collections::HashSet::<char>::from_iter(word.chars());
            letters.len() >= 4
                && word.chars().all(char::is_alphabetic)
                && word.chars().skip(1).all(char::is_lowercase)
        };
        let words = || line.content().split(|c: char| !c.is_alphanumeric());
        let may_be_a_stack = self.puzzle.stacks().is_some()
            && !line.content().ends_with(':')
            && !self.filled(ahead + 1).is_some_and(|next| self.is_whole(&next));
        !may_be_a_stack
            && !is_named(line.content())
            && words().any(|word| is_prose(word) && self.puzzle.pieces().label(word).is_none())
            && self.puzzle.read_input(std::slice::from_ref(&line), Role::State).is_err()
    }

    /// The lines of the picture that starts so far ahead, with its size line if it has one.
    fn picture(&mut self, ahead: usize, role: Role) -> Vec<TextLine> {
        let mut lines = Vec::from_iter(self.filled(ahead));
        let Some(first) = lines.first().filter(|line| !self.is_whole(line)).cloned() else {
            return lines;
        };
        let (puzzle, size) =
            (self.puzzle, first.numbers().filter(|numbers| numbers[0] <= MAX_SHAPED_CELLS));
        let reads = |lines: &[TextLine]| puzzle.read_input(lines, role).is_ok();
        let Some(family) = puzzle.setup().family.filter(|_| role == Role::State) else {
            let rows = puzzle.layout().map_or(1, |layout| {
                layout.rows.iter().filter(|row| row.iter().any(Option::is_some)).count()
            });
            self.extend(&mut lines, ahead, rows, |_| false);
            let is_size = size.is_some_and(|size| size.contains(&rows)) && !reads(&lines);
            self.extend(&mut lines, ahead, rows + usize::from(is_size), |_| false);
            return lines;
        };
        if puzzle.stacks().is_some() {
            self.extend(&mut lines, ahead, MAX_STACKS + 2, |_| false);
            // Tubes may be of digits, so a size ends them only if nothing else is right.
            let stated = size.map(|size| 1 + size[0]).filter(|end| (3..lines.len()).contains(end));
            match stated.filter(|&end| !reads(&lines) && reads(&lines[..end])) {
                Some(end) => lines.truncate(end),
                None => self.extend(&mut lines, ahead, MAX_SHAPED_CELLS, |_| false),
            }
            return lines;
        }
        let is_size = |line: &TextLine| line.numbers().is_some_and(|numbers| numbers.len() == 2);
        let width = |line: &TextLine| {
            line.content().chars().filter(|&c| !c.is_whitespace() && c != ',').count()
        };
        let is_wall =
            |line: &TextLine| line.content().chars().all(|c| c == '#' || c.is_whitespace());
        let usual = match (&size, self.filled(ahead + 1)) {
            (Some(size), Some(next)) if size.len() == 2 || size[0] > 2 => {
                let rows =
                    if size.len() == 2 && size[1] != width(&next) { size[1] } else { size[0] };
                self.extend(&mut lines, ahead, 1 + rows, is_size);
                if reads(&lines) {
                    return lines;
                }
                None
            }
            _ if family == Family::Tilt => {
                self.extend(&mut lines, ahead, MAX_SHAPED_CELLS, |line| {
                    is_wall(line) || is_size(line)
                });
                Some(lines.len() + 1)
            }
            _ => (1..=16)
                .map(|height| (height, height * width(&first)))
                .find(|&(height, cells)| usual_height(family, cells) == Some(height))
                .map(|own| own.0),
        };
        // Boards may follow each other with nothing between.
        self.extend(&mut lines, ahead, usual.map_or(0, |rows| 2 * rows), is_size);
        if let Some(rows) = usual.filter(|&rows| {
            lines.len() > rows
                // Two boards for marbles make one too, but with a ball that can never get out.
                && (!reads(&lines) || (family == Family::Tilt && is_wall(&lines[rows])))
                && (lines.len() == 2 * rows || reads(&lines[..rows]))
        }) {
            lines.truncate(rows);
        } else {
            self.extend(&mut lines, ahead, MAX_SHAPED_CELLS + 1, is_size);
        }
        lines
    }

    /// Adds rows until there are `most` lines, or one is blank, a whole state, or one that `ends` them.
    fn extend(
        &mut self,
        lines: &mut Vec<TextLine>,
        ahead: usize,
        most: usize,
        ends: impl Fn(&TextLine) -> bool,
    ) {
        while lines.len() < most
            && let Some(line) =
                self.filled(ahead + lines.len()).filter(|line| !self.is_whole(line) && !ends(line))
        {
            lines.push(line);
        }
    }
}
