//! The grammar of a sequence: separators, comments, words and brackets.

use super::layers::LayerTurn;
use super::tree::{Algebra, Body, Brackets, Parsed, Sequence, SpanError};
use super::words::{MoveNames, clipped, raised, signed_terms, suffixes};
use crate::puzzle::limits::MAX_SEQUENCE_NESTING;
use crate::puzzle::{Move, Puzzle};

const BRACKETS_HELP: &str = "write (A B) for a group, [A, B] for A B A' B', or [A: B] for A B A'";

pub(super) struct SequenceParser<'a, 'p> {
    puzzle: &'p Puzzle,
    names: MoveNames<'p>,
    algebra: &'a mut Algebra<'p>,
    text: &'a str,
    at: usize,
    depth: usize,
}

impl<'a, 'p> SequenceParser<'a, 'p> {
    pub fn new(puzzle: &'p Puzzle, algebra: &'a mut Algebra<'p>, text: &'a str) -> Self {
        Self { puzzle, names: MoveNames::of(puzzle), algebra, text, at: 0, depth: 0 }
    }

    pub fn parse(mut self) -> Parsed<Sequence> {
        let sequence = self.sequence(false)?;
        self.rest().chars().next().map_or(Ok(sequence), |mark| Err(self.misplaced(mark)))
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// Reads up to a closing bracket, a colon, the end, or, if `comma_ends`, a comma.
    fn sequence(&mut self, comma_ends: bool) -> Parsed<Sequence> {
        let mut sequence = Sequence::default();
        while let Some(next) = self.rest().chars().next() {
            let (start, rest) = (self.at, self.rest());
            if is_space(next) || (next == ',' && !comma_ends) {
                self.at += next.len_utf8();
            } else if let Some((step, length)) = self.exact_name() {
                self.at += length;
                let (step, times) = self.algebra.counted(step);
                sequence.push_run(step, times, start..self.at)?;
            } else if rest.starts_with("//") {
                self.check_comment()?;
                self.at += rest.find(['\n', '\r']).unwrap_or(rest.len());
            } else if next == '.' || next == '*' {
                self.at += 1;
            } else if let Some((terms, length)) = signed_terms(rest, |name| self.exact(name)) {
                self.at += length;
                for (base, exponent) in terms {
                    let (step, times) = self.algebra.power(base, exponent, start..self.at)?;
                    sequence.push_run(step, times, start..self.at)?;
                }
            } else if let Some(length) = self.stated_length()? {
                self.at += length;
            } else if rest.strip_prefix('-').unwrap_or(rest).starts_with(['(', '[']) {
                let group = self.group()?;
                sequence.push_group(group, start..self.at)?;
            } else if ends_word(rest) {
                break;
            } else {
                self.word(&mut sequence)?;
            }
        }
        Ok(sequence)
    }

    /// On a Square-1, two moves `/` would hide the rest of the line.
    fn check_comment(&self) -> Parsed<()> {
        let next = self.rest()[2..].trim_start_matches(' ');
        let is_among_moves = signed_terms(next, |name| self.exact(name)).is_some()
            || (self.text[..self.at].ends_with(')') && !next.starts_with(char::is_alphabetic));
        if self.exact("/").and(self.exact("(-1,0)")).is_none() || !is_among_moves {
            return Ok(());
        }
        let help = "write / / for the moves, or start the comment with a word";
        Err(SpanError::new(self.at..self.at + 2, "// may be a comment, or two moves", help))
    }

    /// A whole word that is a name. It is tried first, because a name may hold punctuation.
    fn exact_name(&self) -> Option<(Move, usize)> {
        self.names.names(self.rest()).find(|&(_, length)| ends_word(&self.rest()[length..]))
    }

    fn exact(&self, name: &str) -> Option<Move> {
        let (step, length) = self.names.names(name).next()?;
        (length == name.len()).then_some(step)
    }

    fn word(&mut self, sequence: &mut Sequence) -> Parsed<()> {
        let rest = self.rest();
        let mut end = 0;
        while !ends_word(&rest[end..]) {
            let letter = rest[end..].chars().next().map_or(1, char::len_utf8);
            end += raised(&rest[end..]).map_or(letter, |(_, length)| length);
        }
        let span = self.at..self.at + end;
        // Before a group, `x2` is nearly always the rotation, and so is `x3` with a space.
        let least = if rest[end..].starts_with(' ') {
            self.puzzle.setup().layers.map(|_| 4)
        } else {
            Some(3)
        };
        if let Some(times) = rest[..end].strip_prefix('x').and_then(|times| times.parse().ok())
            && least.is_some_and(|least| times >= least)
            && rest[end..].trim_start_matches(' ').starts_with(['(', '['])
            && self.exact("x").is_some()
        {
            return Err(self.repeat_or_move(end, times));
        }
        if let Some(layers) = self.puzzle.setup().layers
            && let Some(turn) = LayerTurn::parse(&self.text[span.clone()])
        {
            self.at = span.end;
            return turn.spell(self.puzzle, layers, &span)?.into_iter().try_for_each(
                |(base, exponent)| {
                    let (step, times) = self.algebra.power(base, exponent, span.clone())?;
                    sequence.push_run(step, times, span.clone())
                },
            );
        }
        let word = span.clone();
        for term in self.names.read(self.text, span)? {
            let span = self.at..self.at + term.length;
            self.at = span.end;
            // On the 3x3x3, nobody numbers the layers, and `R2U` is common.
            if let Some(layers) = self.puzzle.setup().layers.filter(|&layers| layers > 3)
                && let Some(digit) = (span.start..span.end)
                    .rev()
                    .take_while(|&at| self.text.as_bytes()[at].is_ascii_digit())
                    .find(|&at| LayerTurn::starts(&self.text[at..word.end], layers))
            {
                let split = |at| {
                    let parts =
                        [word.start..at, at..word.end].map(|part| clipped(&self.text[part]));
                    parts.join(" ")
                };
                let cause =
                    format!("this has two readings: {} and {}", split(span.end), split(digit));
                return Err(SpanError::new(word, cause, "put spaces between the moves"));
            }
            let (step, times) = self.algebra.power(term.base, term.exponent, span.clone())?;
            sequence.push_run(step, times, span)?;
        }
        Ok(())
    }

    /// The bytes in the length that solvers print at the end of a line: `(19f*)` or `(20f, 28q)`.
    fn stated_length(&self) -> Parsed<Option<usize>> {
        let head = self.rest().strip_prefix('(').filter(|_| self.depth == 0).unwrap_or_default();
        let Some(end) = head.bytes().take(24).position(|byte| byte == b')') else {
            return Ok(None);
        };
        let (inside, after) =
            (&head[..end], head[end + 1..].trim_start_matches([' ', '\t', '.', ',']));
        let count = |figure: &str| {
            let (digits, unit) =
                figure.trim().split_at(figure.trim().find(|c: char| !c.is_ascii_digit())?);
            let unit = unit.trim().trim_end_matches('*').to_lowercase();
            let is_unit = matches!(&*unit, "f" | "h" | "q" | "s" | "moves") || unit.ends_with("tm");
            digits.parse::<usize>().ok().filter(|_| is_unit)
        };
        let is_last =
            after.is_empty() || after.starts_with(['\n', '\r']) || after.starts_with("//");
        if !is_last || !inside.split(',').all(|figure| count(figure).is_some()) {
            return Ok(None);
        }
        let line = self.text[..self.at].rsplit(['\n', '\r']).next().unwrap_or_default();
        let moves = line.split(|c| is_space(c) || c == '.').filter(|word| !word.is_empty()).count();
        let is_move = !inside.contains('*') && self.puzzle.parse_moves(inside).is_ok();
        // Only a larger cube has a use for `2f`, and no solver writes its unit as a capital.
        let is_small = self.puzzle.setup().layers.is_some_and(|layers| layers <= 3);
        if is_move && (moves == 0 || inside.contains(char::is_uppercase)) {
            return Ok(None);
        } else if !is_move || (is_small && count(inside) == Some(moves)) {
            return Ok(Some(end + 2));
        }
        let cause = format!("({inside}) may be a move, or a length as solvers print it");
        Err(SpanError::new(self.at..self.at + end + 2, cause, "drop the brackets, or all of it"))
    }

    /// The repeat after a group as cubers write it, `x6`, and its length. Cubes also have a move `x`.
    fn times(&self) -> Parsed<Option<(i64, usize)>> {
        let rest = self.rest();
        let (amount, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(0));
        if let Ok(times) = amount.parse()
            && after.strip_prefix('x').is_some_and(ends_word)
            && self.exact("x").is_some()
        {
            return Err(self.repeat_or_move(amount.len() + 1, times));
        }
        let sign = rest.trim_start_matches(' ');
        let Some(number) = sign.strip_prefix(['x', '×', '*']) else { return Ok(None) };
        let digits = number.trim_start_matches(' ');
        let after = digits.trim_start_matches(|c: char| c.is_ascii_digit());
        let (word, length) = (&sign[..sign.len() - after.len()], rest.len() - after.len());
        let times = digits[..digits.len() - after.len()].parse().ok().filter(|&times| times > 0);
        let Some(times) = times.filter(|_| ends_word(after)) else { return Ok(None) };
        if self.puzzle.parse_moves(word).is_err() {
            return Ok(Some((times, length)));
        }
        let rules = &self.puzzle.moves().rules;
        let is_rotation = self.exact("x").is_some_and(|x| !rules[x.index()].searched);
        match (is_rotation, sign.len() == rest.len(), times) {
            // No rotation is written so.
            (true, _, 4..) | (true, true, 3) => Ok(Some((times, length))),
            (true, false, ..=2) | (false, false, _) => Ok(None),
            _ => Err(self.repeat_or_move(length, times)),
        }
    }

    fn repeat_or_move(&self, length: usize, times: i64) -> SpanError {
        let word = self.rest()[..length].trim_start();
        SpanError::new(
            self.at..self.at + length,
            format!("{word} may repeat the group, or be a move"),
            format!("write (…){times} to repeat it, or part the move from it with a comma"),
        )
    }

    fn group(&mut self) -> Parsed<Brackets> {
        let negated = self.take('-');
        let open = self.at;
        if self.depth == MAX_SEQUENCE_NESTING {
            let help = format!("they may be at most {MAX_SEQUENCE_NESTING} deep");
            return Err(SpanError::new(open..open + 1, "the brackets are nested too deeply", help));
        }
        self.depth += 1;
        let body = self.body(open)?;
        self.depth -= 1;
        let suffix = suffixes(self.rest(), true).into_iter().max_by_key(|&(_, length)| length);
        let (exponent, length) = self.times()?.or(suffix).unwrap_or((1, 0));
        // In `(A B)2R`, the digits may belong to a move named `2R`.
        let digits = self.rest()[..length].match_indices(|c: char| c.is_ascii_digit());
        for (index, _) in digits {
            if self.names.names(&self.rest()[index..]).any(|(_, name)| index + name > length) {
                let cause = "this number may be an amount, or the start of a move's name";
                let help = "put a space between the group, with its amount, and the next move";
                return Err(SpanError::new(self.at..self.at + length, cause, help));
            }
        }
        self.at += length;
        Ok(Brackets { body, times: exponent.unsigned_abs(), inverted: negated != (exponent < 0) })
    }

    fn body(&mut self, open: usize) -> Parsed<Body> {
        let (body, close) = if self.take('[') {
            let first = self.sequence(true)?;
            let commutes = self.take(',');
            if !commutes {
                self.expect(':', open)?;
            }
            let pair = if commutes { Body::Commutator } else { Body::Conjugate };
            (pair(first, self.sequence(true)?), ']')
        } else {
            self.expect('(', open)?;
            (Body::Plain(self.sequence(false)?), ')')
        };
        self.expect(close, open).map(|()| body)
    }

    fn take(&mut self, mark: char) -> bool {
        let found = self.rest().starts_with(mark);
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, mark: char, open: usize) -> Parsed<()> {
        match self.rest().chars().next() {
            _ if self.take(mark) => Ok(()),
            Some(other) => Err(self.misplaced(other)),
            None => {
                Err(SpanError::new(open..open + 1, "this bracket is never closed", BRACKETS_HELP))
            }
        }
    }

    fn misplaced(&self, mark: char) -> SpanError {
        SpanError::new(self.at..self.at + 1, format!("`{mark}` is out of place"), BRACKETS_HELP)
    }
}

/// White space, or one of the invisible marks that saving and pasting leave behind.
fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}')
}

fn ends_word(rest: &str) -> bool {
    rest.is_empty()
        || rest.starts_with(|c| is_space(c) || ",.*:()[]".contains(c))
        || rest.starts_with("//")
}
