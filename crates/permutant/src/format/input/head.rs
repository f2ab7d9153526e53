//! Looks at the first lines of a stream, before the puzzle is settled, and leaves them to be read.

use std::collections::HashSet;
use std::io::Read;

use super::Columns;
use super::source::Source;
use super::window::Lexer;
use crate::error::{Error, ErrorKind, Result};
use crate::format::state::line::{Line, is_border, narrow, number};
use crate::format::state::named::is_named;
use crate::format::state::shape::{Shape, not_square, shape_of, side, stated_shape};
use crate::format::state::vocabulary::{BLANK_MARKS, Vocabulary};

/// How far the search for a shape or for labels may look: every cell of the largest board on a
/// line of its own, with room for brackets.
const MAX_HEAD_LINES: usize = 1 << 17;
const MAX_HEAD_BYTES: usize = 1 << 24;
/// The inputs that may fail to show a shape before the search for one ends.
const MAX_ATTEMPTS: usize = 8;

pub(super) struct Head<'a, R> {
    source: &'a mut Source<R>,
    lexer: Lexer,
    /// Without comments and borders.
    lines: Vec<Line>,
    peeked: usize,
    bytes: usize,
}

/// The cells of a line: tiles by number, and 0 for any mark of the blank. `None` is another word.
fn tiles(line: &Line) -> Vec<Option<usize>> {
    let tile = |word: &str| number(word).or(BLANK_MARKS.contains(&word).then_some(0));
    let digit = |c: char| {
        narrow(c).to_digit(16).map(|digit| digit as usize).or_else(|| tile(&c.to_string()))
    };
    let words = line.tokens.iter().map(|token| line.word(token));
    let is_packed = line.rows().all(|row| row.len() == 1) && !line.continues;
    if is_packed {
        words.flat_map(str::chars).map(digit).collect()
    } else {
        words.map(tile).collect()
    }
}

/// Whether `tiles` are those of a whole board, with 0 or the highest number as the blank.
fn is_whole(tiles: &[Option<usize>]) -> bool {
    let places = tiles.iter().flatten().filter(|&&tile| tile <= tiles.len());
    places.map(|tile| tile % tiles.len()).collect::<HashSet<_>>().len() == tiles.len()
}

/// Whether `line` is a whole sliding board of some shape.
pub(super) fn is_board(line: &Line) -> bool {
    let tiles = tiles(line);
    tiles.len() >= 4 && is_whole(&tiles)
}

fn is_prose(line: &Line) -> bool {
    let tiles = tiles(line);
    let known = tiles.iter().flatten().count() + line.content().matches('?').count();
    let has_digit = line.content().contains(|c| narrow(c).is_ascii_digit() || c == '?');
    is_named(line.content()) || 2 * known <= tiles.len() || (!has_digit && known < tiles.len())
}

impl<'a, R: Read> Head<'a, R> {
    pub fn new(source: &'a mut Source<R>, open: Option<Vocabulary>, at: Option<Columns>) -> Self {
        Self { source, lexer: Lexer::new(open, at), lines: Vec::new(), peeked: 0, bytes: 0 }
    }

    fn get(&mut self, index: usize) -> Option<&Line> {
        while self.lines.len() <= index {
            if self.peeked == MAX_HEAD_LINES || self.bytes > MAX_HEAD_BYTES {
                return None;
            }
            for line in self.lexer.lines(self.source.peek(self.peeked)?.clone()) {
                self.bytes += line.text.len();
                if !line.decoration && !is_border(&line) {
                    self.lines.push(line);
                }
            }
            self.peeked += 1;
        }
        self.lines.get(index)
    }

    /// The first line from `index` on that is not blank, whether or not it exists.
    fn past_blanks(&mut self, mut index: usize) -> usize {
        while self.get(index).is_some_and(Line::is_blank) {
            index += 1;
        }
        index
    }

    /// The text of the first input that has a word for each cell.
    pub fn first_state(&mut self, open: &Vocabulary) -> Option<String> {
        let mut start = 0;
        for _ in 0..MAX_ATTEMPTS + super::heading::MAX_TITLES {
            start = self.past_blanks(start);
            let (mut end, mut cells) = (start, 0);
            while cells < open.cells() {
                cells += self.get(end)?.cells();
                end += 1;
            }
            let lines = &self.lines[start..end];
            if open.fits(lines) && !lines.iter().all(|line| is_header(open, line)) {
                let text = |line: &Line| line.content().to_owned();
                return Some(lines.iter().map(text).collect::<Vec<_>>().join("\n"));
            }
            start += 1;
        }
        None
    }

    /// The shape of the first input that shows one.
    pub fn shape(&mut self, pairs: bool) -> Result<Shape> {
        let (mut start, mut attempts, mut size) = (0, 0, None);
        let mut doubtful = None;
        while attempts < MAX_ATTEMPTS {
            start = self.past_blanks(start);
            let Some(line) = self.get(start).cloned() else { break };
            if line.fault.is_some() || is_prose(&line) || self.is_number(start) {
                size = line.lone_number();
                doubtful = doubtful.or(line.fault.filter(|_| size.is_none()).map(Err));
                start += 1;
                continue;
            }
            if let Some(shape) = self.stated_shape(start).or_else(|| paired(&line, pairs)) {
                return Ok(shape);
            }
            let (end, tiles) = self.board_at(start, size);
            let mut lines = self.lines[start..end].to_vec();
            lines.retain(|line| !line.is_blank());
            let shape = shape_of(&lines).unwrap_or_else(|| Err(not_square(&line, tiles.len())));
            let is_plausible = shape.as_ref().is_ok_and(|&shape| suits(shape, &tiles));
            // `1 2 3/4 5 6` may have 6 as its blank, or have lost its last row.
            let may_be_cut = !tiles.contains(&Some(0))
                && !tiles.contains(&None)
                && !shape.as_ref().is_ok_and(|(height, width)| height == width)
                && doubtful.as_ref() != Some(&shape);
            if (is_whole(&tiles) || is_plausible) && !may_be_cut {
                return shape;
            }
            doubtful = if matches!(doubtful, Some(Ok(_))) || shape.is_err() && attempts > 0 {
                doubtful
            } else {
                Some(shape)
            };
            (start, attempts) = (end, attempts + 1);
        }
        doubtful.unwrap_or_else(|| {
            Err(Error::new(ErrorKind::Usage, "the input has no board to take the shape from")
                .with_help("name the shape, as in slide:4x4"))
        })
    }

    /// Whether that line is a size or a count, and not a packed row or state.
    fn is_number(&mut self, index: usize) -> bool {
        let line = &self.lines[index];
        let digits = tiles(line);
        if line.lone_number().is_none() || line.continues || digits.len() > 8 {
            return false;
        }
        if digits.len() == 1 {
            return true;
        }
        let next = self.past_blanks(index + 1);
        self.get(next).is_some_and(|next| {
            let cells = tiles(next).len();
            let is_alike = next.tokens.len() == 1 && cells == digits.len();
            let is_board = digits.len() == 4 && is_whole(&digits) && matches!(cells, 2 | 4);
            !is_alike && !is_board
        }) || self.precedes_packed_square(index)
    }

    /// Whether a number such as `100` is followed by a whole square in packed rows as long as
    /// itself, and cannot be a row of one.
    fn precedes_packed_square(&mut self, index: usize) -> bool {
        let side = tiles(&self.lines[index]).len();
        let mut is_square_at = |start: usize| {
            let mut row = |at| self.get(at).map(tiles).filter(|row| row.len() == side);
            let rows: Option<Vec<_>> = (start..start + side).map(&mut row).collect();
            rows.is_some_and(|rows| is_whole(&rows.concat()))
        };
        matches!(side, 3 | 4) && !is_square_at(index) && is_square_at(index + 1)
    }

    /// The shape that a line such as `2 3` gives for the rows or the flat list after it.
    fn stated_shape(&mut self, index: usize) -> Option<Shape> {
        if self.lines[index].tokens.len() != 2 || self.lines[index].content.len() > 8 {
            return None;
        }
        let next = self.past_blanks(index + 1);
        let cells = tiles(self.get(next)?).len();
        stated_shape(&self.lines[index], cells)
    }

    /// Where the board that starts at `start` ends, and its tiles.
    fn board_at(&mut self, start: usize, size: Option<usize>) -> (usize, Vec<Option<usize>>) {
        let first = &self.lines[start];
        let (mut all, mut end) = (tiles(first), start + 1);
        let (width, is_packed) = (all.len(), first.tokens.len() == 1);
        let mut seen: HashSet<usize> = all.iter().flatten().copied().collect();
        if first.continues {
            while self.lines[end - 1].continues
                && let Some(line) = self.get(end).filter(|line| !line.is_blank())
            {
                let more = tiles(line);
                if more.iter().flatten().all(|tile| seen.contains(tile)) && !more.contains(&None) {
                    break;
                }
                seen.extend(more.iter().flatten());
                all.extend(more);
                end += 1;
            }
            return (end, all);
        }
        let is_indexed = side(width - 1).is_some() && is_whole(&all[1..]) && !is_whole(&all);
        if first.rows().count() > 1 || (is_packed && width > 8) || (is_indexed && width > 5) {
            return (end, all);
        }
        let mut is_spaced = false;
        loop {
            let height = all.len().div_ceil(width);
            let is_square = height == width || (height == 1 && width > 4 && side(width).is_some());
            let is_bounded = seen.iter().all(|&tile| tile <= all.len());
            // Waiting for another row would leave a program that sent one board without its answer.
            let looks_done = is_square && is_bounded && seen.contains(&0);
            let is_awaited = size == Some(width) && height < width;
            if looks_done && !is_awaited && end == self.lines.len() && !self.has_more() {
                break;
            }
            let lacks_rows = !is_bounded || (seen.contains(&0) && seen.contains(&all.len()));
            let next =
                if height == 1 || is_spaced || lacks_rows { self.past_blanks(end) } else { end };
            is_spaced |= next > end;
            let Some(line) = self.get(next).filter(|line| !line.is_blank()) else { break };
            let row = tiles(line);
            let fresh = row.iter().filter(|tile| tile.is_none_or(|t| !seen.contains(&t))).count();
            let is_new = if is_bounded { fresh == row.len() } else { 2 * fresh > row.len() };
            let is_row = row.len().abs_diff(width) <= 1 && line.rows().count() == 1;
            if !is_new || !is_row || is_prose(line) || (row.len() == 1 && width > 1) {
                break;
            }
            seen.extend(row.iter().flatten());
            all.extend(row);
            end = next + 1;
        }
        (end, all)
    }

    fn has_more(&self) -> bool {
        self.source.has_arrived(self.peeked)
    }
}

/// Whether `line` is a header such as `c1,c2,c3`: all words that the puzzle lacks, with one stem.
fn is_header(open: &Vocabulary, line: &Line) -> bool {
    let stem = |token| line.word(token).trim_end_matches(|c: char| c.is_ascii_digit());
    let stems: HashSet<_> = line.tokens.iter().map(stem).collect();
    line.tokens.len() == open.cells() && stems.len() == 1 && !stems.contains("")
}

/// The shape of a line that holds two boards.
fn paired(line: &Line, pairs: bool) -> Option<Shape> {
    let is_cell = |word: &&str| !["->", "→", "to"].contains(word);
    let words: Vec<_> = line.tokens.iter().map(|token| line.word(token)).filter(is_cell).collect();
    let cells = match words[..] {
        _ if !pairs => return None,
        [start, target] if start.len() == target.len() => start.chars().count(),
        _ if words.len().is_multiple_of(2) && is_whole(&tiles(line)[..words.len() / 2]) => {
            words.len() / 2
        }
        _ => return None,
    };
    let is_repeated = words.len() == 2 || !is_whole(&tiles(line));
    match line.rows().next().map(<[_]>::len) {
        _ if !is_repeated || cells < 4 => None,
        Some(width) if width < cells && words.len() > 2 && cells.is_multiple_of(width) => {
            Some((cells / width, width))
        }
        _ => side(cells).map(|side| (side, side)),
    }
}

/// Whether a board of that shape could hold `tiles`, but for one slip.
fn suits((height, width): Shape, tiles: &[Option<usize>]) -> bool {
    tiles.iter().flatten().filter(|&&tile| tile > height * width).count() <= 1
        && tiles.len() + 1 >= height * width
}
