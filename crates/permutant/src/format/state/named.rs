//! States and goals that have a name: `solved`, `snail`, `moves:R U`, `cycles:(UF UR UB)`, `cross` or `<U,R>`.

use std::ops::Range;

use super::line::{Line, Meaning};
use super::vocabulary::Vocabulary;
use crate::error::{Error, ErrorKind, Place, Result};
use crate::format::text::place;
use crate::perm::ColdSort;
use crate::puzzle::{Puzzle, State};

const NAMES: [&str; 3] = ["solved", "blank-first", "snail"];
const MOVES_PREFIX: &str = "moves:";
const PREFIXES: [&str; 2] = [MOVES_PREFIX, "cycles:"];

fn prefix_of(text: &str) -> Option<&'static str> {
    PREFIXES.into_iter().find(|prefix| text.starts_with(prefix))
}

/// The name that `text` is, or is a slip for.
pub(crate) fn nearest_name(text: &str) -> Option<&'static str> {
    let is_near = |name: &&str| {
        let slips = if name.len() > 6 { 2 } else { 1 };
        text.len() < 20 && strsim::damerau_levenshtein(&text.to_lowercase(), name) <= slips
    };
    NAMES.into_iter().find(is_near)
}

/// Whether `text` names a state, and so shows neither a shape nor labels.
pub(crate) fn is_named(text: &str) -> bool {
    let text = text.trim_matches(is_padding);
    prefix_of(text).is_some() || NAMES.iter().any(|name| name.eq_ignore_ascii_case(text))
}

fn is_padding(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

impl Puzzle {
    /// The states that can be given by name: `solved`, and on a rectangular sliding board
    /// `blank-first` and `snail`.
    ///
    /// ```
    /// let puzzle = permutant::Puzzle::builtin("slide:3x3")?;
    /// let named = puzzle.named_goals();
    /// let (_, snail) = named.iter().find(|(name, _)| *name == "snail").unwrap();
    /// assert_eq!(puzzle.format_state(snail), "1 2 3 8 0 4 7 6 5");
    /// # Ok::<(), permutant::Error>(())
    /// ```
    pub fn named_goals(&self) -> Vec<(&'static str, State)> {
        NAMES.into_iter().filter_map(|name| Some((name, self.named_state(name)?))).collect()
    }

    /// The entry of the definition's `named_goals` that `text` names.
    pub(crate) fn named_goal(&self, text: &str) -> Option<&(String, Vec<String>)> {
        let (text, goals) = (text.trim_matches(is_padding), || self.setup().named_goals.iter());
        goals()
            .find(|own| own.0 == text)
            .or_else(|| goals().find(|own| own.0.eq_ignore_ascii_case(text)))
    }

    /// Whether `text` is a lone word that is too short for a state, on a puzzle that names goals.
    pub(crate) fn may_name_a_goal(&self, text: &str) -> bool {
        let word = text.trim_matches(is_padding);
        self.goal_names().next().is_some()
            && word.chars().count() < self.cells()
            && word.chars().all(char::is_alphanumeric)
            && !is_named(word)
    }

    /// This puzzle with only the moves that `text` lists, if that is written as `<U,R>`.
    pub(crate) fn subgroup_of(&self, text: &str) -> Option<Result<Self>> {
        let is_bracketed = |text: &str| text.starts_with(['<', '⟨']);
        let text = text.trim_matches(is_padding);
        let is_state = || {
            self.pieces().labels.iter().any(|info| is_bracketed(&info.name))
                && self.read_goal(text).is_ok()
        };
        (is_bracketed(text) && !is_state()).then(|| self.generated_by(text))
    }

    /// `--moves` takes looser lists, in which `<R U>` and `<U>,<R>` would be read as `<U,R>`.
    fn generated_by(&self, text: &str) -> Result<Self> {
        const BRACKETS: [char; 4] = ['<', '⟨', '>', '⟩'];
        let fault = |cause, help| Err(Error::new(ErrorKind::State, cause).with_help(help));
        let is_stray = |part: &str| part.contains(BRACKETS) && self.moves().named(part).is_none();
        let list =
            text.strip_prefix(&BRACKETS[..2]).and_then(|own| own.strip_suffix(&BRACKETS[2..]));
        match list.filter(|list| !list.split(',').map(str::trim).any(is_stray)) {
            None => fault("a subgroup has one pair of brackets", "write it as <U,R>"),
            Some(list) if list.split(',').any(|part| part.trim().contains(is_padding)) => fault(
                "each generator of a subgroup is one move",
                "put commas between moves, or define a move for the sequence",
            ),
            Some(list) => self.with_listed_moves(list),
        }
    }

    fn named_state(&self, name: &str) -> Option<State> {
        if name == "solved" {
            return Some(self.solved().clone());
        }
        let (blank, layout) = (self.board().filter(|_| !self.is_pictured())?.blank, self.layout()?);
        let (height, width) = layout.rectangle()?;
        let reading_order: Vec<usize> = layout.places().map(|(_, _, cell)| cell).collect();
        let mut order: Vec<_> = reading_order.iter().map(|&at| self.solved().pieces[at]).collect();
        let path = if name == "snail" {
            order.cold_sort_by_key(|piece| piece.label == blank);
            spiral(height, width)
        } else {
            order.cold_sort_by_key(|piece| piece.label != blank);
            (0..order.len()).collect()
        };
        let mut pieces = order.clone();
        path.into_iter().zip(order).for_each(|(at, piece)| pieces[reading_order[at]] = piece);
        self.state(pieces).ok()
    }

    /// The solved state after the moves in the bytes `span` of `text`, whose first line has the
    /// number `line`.
    pub(crate) fn scrambled(&self, text: &str, span: Range<usize>, line: usize) -> Result<State> {
        self.prefixed(MOVES_PREFIX, text, span, line)
    }

    /// The same for whatever follows `prefix`.
    fn prefixed(&self, prefix: &str, text: &str, span: Range<usize>, line: usize) -> Result<State> {
        let whole = place(text, span.clone());
        let state = match prefix {
            MOVES_PREFIX => self.apply_text(self.solved(), &text[span]),
            _ => self.cycled(&text[span]),
        };
        state.map_err(|error| {
            let within = match error.place() {
                Some(at) if at.line > 1 => Place { line: at.line + whole.line - 1, ..at.clone() },
                Some(at) => {
                    Place { column: whole.column + at.column - 1, width: at.width, ..whole }
                }
                None => whole,
            };
            error.at(Place { line: within.line + line - 1, ..within })
        })
    }
}

/// The places of a rectangle, numbered in reading order, clockwise from the top left inwards.
fn spiral(height: usize, width: usize) -> Vec<usize> {
    let mut path: Vec<usize> = (0..width).collect();
    let mut runs = [height - 1, width - 1];
    let steps = [width as isize, -1, -(width as isize), 1];
    for turn in 0.. {
        if runs[turn % 2] == 0 {
            break;
        }
        for _ in 0..runs[turn % 2] {
            path.push(path[path.len() - 1].wrapping_add_signed(steps[turn % 4]));
        }
        runs[turn % 2] -= 1;
    }
    path
}

impl Vocabulary {
    /// Whether `line` names a state, rather than listing its pieces.
    pub fn names_a_state(&self, line: &Line) -> bool {
        if self.puzzle.is_gap_element(&line.text) {
            return true;
        }
        let is_label = |word| self.puzzle.pieces().label(word).is_some();
        line.tokens.first().is_some_and(|first| {
            (first.packed || first.meaning == Meaning::Unknown)
                && is_named(line.content())
                && !is_label(line.word(first))
        })
    }

    /// The state that `lines` name, if they do.
    pub fn named(&self, lines: &[Line]) -> Option<Result<State>> {
        let [line] = lines else { return None };
        if !self.names_a_state(line) {
            return None;
        }
        if self.puzzle.is_gap_element(&line.text) {
            let state = self.puzzle.gap_state(&line.text);
            return Some(state.map_err(|error| error.lowered(line.number - 1)));
        }
        let Range { start, end } = line.content;
        let Some(prefix) = prefix_of(line.content()) else {
            return self.puzzle.named_state(&line.content().to_lowercase()).map(Ok);
        };
        // Primes and brackets after the last word belong to the moves.
        let rest = &line.text[end..];
        let end = end + rest.find(['#', '"', ',', ';', '\t']).unwrap_or(rest.len());
        Some(self.puzzle.prefixed(prefix, &line.text, start + prefix.len()..end, line.number))
    }

    /// The state that a whole text gives as `moves:R U` or as cycles, which may run over several lines.
    pub fn after_moves(&self, text: &str) -> Option<Result<State>> {
        let rest = text.trim_start_matches(is_padding);
        let labels = &self.puzzle.pieces().labels;
        let prefix =
            prefix_of(rest).filter(|own| !labels.iter().any(|info| info.name.starts_with(own)))?;
        Some(self.puzzle.prefixed(
            prefix,
            text,
            text.len() - rest.len() + prefix.len()..text.len(),
            1,
        ))
    }
}
