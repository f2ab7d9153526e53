//! Splits a word, such as `DLU2L`, into moves. Every way of splitting it is counted in one pass,
//! so that a word with two readings is refused and none is guessed at.

use std::ops::Range;

use super::tree::{Parsed, SpanError};
use crate::error::suggestion;
use crate::puzzle::{Action, Move, Puzzle};

/// An apostrophe, and what word processors and web pages make of it.
const PRIMES: [char; 3] = ['\'', '’', '′'];
/// An amount of this many digits fits an `i64`.
const AMOUNT_DIGITS: usize = 18;
/// A puzzle with no more moves than this lists them all in a message.
const FEW_MOVES: usize = 12;

/// A move's name, with any sign, amount and prime.
pub(super) struct Term {
    pub base: Move,
    pub exponent: i64,
    /// In bytes.
    pub length: usize,
}

pub(super) struct MoveNames<'a> {
    puzzle: &'a Puzzle,
    /// The lengths that names have, longest first.
    lengths: Vec<usize>,
}

impl<'a> MoveNames<'a> {
    pub fn of(puzzle: &'a Puzzle) -> Self {
        let mut lengths: Vec<_> = puzzle.moves().rules.iter().map(|rule| rule.name.len()).collect();
        lengths.sort_unstable();
        lengths.dedup();
        lengths.reverse();
        Self { puzzle, lengths }
    }

    /// The names that `text` starts with, longest first, each with its length.
    pub fn names(&self, text: &str) -> impl Iterator<Item = (Move, usize)> {
        self.lengths.iter().filter_map(|&length| Some((self.named(text.get(..length)?)?, length)))
    }

    /// Only sliding letters may be in lower case: on a twisty puzzle, `r` is not `R`.
    fn named(&self, name: &str) -> Option<Move> {
        let moves = self.puzzle.moves();
        moves.named(name).or_else(|| {
            let capital = matches!(name, "d" | "l" | "r" | "u").then(|| name.to_uppercase())?;
            let slides = |step: &Move| matches!(moves.rules[step.index()].action, Action::Step(_));
            moves.named(&capital).filter(slides)
        })
    }

    /// The terms that `text` can start with. Of those of one length, only that with the longest
    /// name is kept, so that an exact name wins.
    fn terms(&self, text: &str) -> Vec<Term> {
        let mut terms: Vec<Term> = Vec::new();
        let signed = text.strip_prefix('-').map(|rest| (rest, -1));
        for (unsigned, sign) in [(text, 1)].into_iter().chain(signed) {
            for (base, length) in self.names(unsigned) {
                let (name, rest) = unsigned.split_at(length);
                // Otherwise `f13`, on a puzzle that ends at `f12`, would pass for `f1` three times.
                let takes_amount = !name.ends_with(|c: char| c.is_ascii_digit());
                for (exponent, suffix) in suffixes(rest, takes_amount) {
                    let length = text.len() - rest.len() + suffix;
                    if terms.iter().all(|term| term.length != length) {
                        terms.push(Term { base, exponent: sign * exponent, length });
                    }
                }
            }
        }
        terms
    }

    /// The one reading of the word at `span`.
    pub fn read<'t>(
        &'t self,
        text: &'t str,
        span: Range<usize>,
    ) -> Parsed<impl Iterator<Item = Term> + 't> {
        let word = &text[span.clone()];
        // For each prefix of the word: its readings, counted up to 2, and its last term's length.
        let mut prefixes = vec![(0u8, 0u16); word.len() + 1];
        prefixes[0].0 = 1;
        for (start, _) in word.char_indices() {
            let readings = prefixes[start].0;
            for term in if readings > 0 { self.terms(&word[start..]) } else { Vec::new() } {
                let prefix = &mut prefixes[start + term.length];
                *prefix = ((prefix.0 + readings).min(2), term.length as u16);
            }
        }
        let reached = prefixes.iter().rposition(|prefix| prefix.0 > 0).unwrap_or(0);
        if reached < word.len() {
            return Err(self.unknown(word, reached, span));
        }
        if prefixes[reached].0 > 1 {
            let cause = format!("{} can be split into moves in more than one way", clipped(word));
            return Err(SpanError::new(span, cause, "put spaces between the moves"));
        }
        let mut pieces = Vec::new();
        let mut rest = word;
        while !rest.is_empty() {
            let (before, piece) = rest.split_at(rest.len() - usize::from(prefixes[rest.len()].1));
            pieces.push(piece);
            rest = before;
        }
        let whole = |piece: &str| self.terms(piece).into_iter().find(|t| t.length == piece.len());
        Ok(pieces.into_iter().rev().filter_map(whole))
    }

    fn unknown(&self, word: &str, reached: usize, span: Range<usize>) -> SpanError {
        let names = self.puzzle.moves().rules.iter().map(|rule| rule.name.as_str());
        let help = match names.len() {
            1..=FEW_MOVES => format!("its moves are {}", names.collect::<Vec<_>>().join(" ")),
            _ => suggestion(word, names),
        };
        let rest = &word[reached..];
        if reached == 0 || rest.starts_with(|c: char| c.is_ascii_digit()) {
            return SpanError::new(span, format!("the puzzle has no move {}", clipped(word)), help);
        }
        let cause = format!("in {}, no move fits at {}", clipped(word), clipped(rest));
        SpanError::new(span.start + reached..span.end, cause, help)
    }
}

/// Each suffix that `text` can start with, the empty one included, as an exponent and a length:
/// `3`, `'`, `3'`, `'3`, `^3` or `^-3`.
pub(crate) fn suffixes(text: &str, takes_amount: bool) -> Vec<(i64, usize)> {
    let prime = |at: usize| text[at..].strip_prefix(PRIMES).map(|rest| text.len() - rest.len());
    let mut suffixes = Vec::new();
    for (start, sign) in [(0, 1)].into_iter().chain(prime(0).map(|end| (end, -1))) {
        suffixes.push((sign, start));
        if !takes_amount || text[start..].starts_with('0') {
            continue;
        }
        let mut amount = 0;
        let digits = text[start..].bytes().take_while(u8::is_ascii_digit).take(AMOUNT_DIGITS);
        for (digit, end) in digits.zip(start + 1..) {
            amount = amount * 10 + i64::from(digit - b'0');
            suffixes.push((sign * amount, end));
            suffixes.extend(prime(end).filter(|_| sign > 0).map(|end| (-amount, end)));
        }
    }
    suffixes.extend(raised(text));
    suffixes
}

/// An exponent as GAP or TeX writes it, and its length: `^-2`, `^(-2)` or `^{-2}`.
pub(super) fn raised(text: &str) -> Option<(i64, usize)> {
    let rest = text.strip_prefix('^')?;
    let mut brackets = [("(", ")"), ("{", "}"), ("", "")].into_iter();
    let (inside, close) =
        brackets.find_map(|(open, close)| Some((rest.strip_prefix(open)?, close)))?;
    let after =
        inside.strip_prefix('-').unwrap_or(inside).trim_start_matches(|c: char| c.is_ascii_digit());
    let exponent: i64 = inside[..inside.len() - after.len()].parse().ok()?;
    let length = text.len() - after.strip_prefix(close)?.len();
    (exponent != 0 && exponent != i64::MIN).then_some((exponent, length))
}

/// A word may be megabytes long.
pub(crate) fn clipped(word: &str) -> String {
    match word.char_indices().nth(24) {
        Some((end, _)) => format!("{}…", &word[..end]),
        None => word.to_owned(),
    }
}

/// The competition notations of the Square-1, the Megaminx and the Clock. KPuzzle definitions give
/// their moves reserved names, and only a puzzle with those names reads them; or one whose moves are
/// named `/` and `(a,b)`, with amounts from -5 to 6.
///
/// The moves that `text` starts with, each with its amount, and the bytes that they take: `/`,
/// `(1, -3)`, `R++` or `UR4-`.
pub(crate) fn signed_terms<M>(
    text: &str,
    named: impl Fn(&str) -> Option<M>,
) -> Option<(Vec<(M, i64)>, usize)> {
    let head = &text[..text.char_indices().nth(24).map_or(text.len(), |(end, _)| end)];
    // Elsewhere, `(1,2)` is more likely a swap.
    let slash = || named("/").filter(|_| named("(-1,0)").is_some());
    if head.starts_with('/') {
        return Some((vec![(named("_SLASH_").or_else(slash)?, 1)], 1));
    }
    let (mut terms, length) = match head.strip_prefix('(') {
        Some(inside) => {
            let pair = inside.split_once(')')?.0;
            let (top, bottom) = pair.split_once(',')?;
            let amount = |text: &str| text.trim().replace('−', "-").parse::<i32>().ok();
            let (top, bottom) = (amount(top)?, amount(bottom)?);
            let terms = match named("U_SQ_").zip(named("D_SQ_")) {
                Some((upper, lower)) => vec![(upper, top), (lower, bottom)],
                None => match slash().and(Some([top, bottom]))?.map(|own| (own % 12 + 17) % 12 - 5)
                {
                    [0, 0] => Vec::new(),
                    [a, b] => vec![(named(&format!("({a},{b})"))?, 1)],
                },
            };
            (terms, pair.len() + 2)
        }
        None => {
            let (word, signs) = head.split_at(head.find(['+', '-'])?);
            let family = word.trim_end_matches(|c: char| c.is_ascii_digit());
            let sign = if signs.starts_with('+') { 1 } else { -1 };
            if family == word && (signs.starts_with("++") || signs.starts_with("--")) {
                (vec![(named(&format!("{family}_PLUSPLUS_"))?, sign)], word.len() + 2)
            } else {
                let amount: i32 = word[family.len()..].parse().ok()?;
                (vec![(named(&format!("{family}_PLUS_"))?, sign * amount)], word.len() + 1)
            }
        }
    };
    terms.retain(|&(_, amount)| amount != 0);
    Some((terms.into_iter().map(|(base, amount)| (base, amount.into())).collect(), length))
}
