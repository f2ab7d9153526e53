//! Generators in GAP's notation, and states given as elements of the group.

mod parser;
mod script;
pub(super) mod writer;

use std::collections::{HashMap, HashSet};

use super::draft::{DraftSetup, Text};
use crate::error::{ErrorKind, Result};
use crate::perm::Transform;
use crate::puzzle::dialect::Dialect;
use crate::puzzle::limits::MAX_CELLS;
use crate::puzzle::setup::{Generator, NamedPiece};
use crate::puzzle::{Action, Closure, Puzzle, State};
use parser::{Datum, GapElement, GapParser, PROMPT, is_name_letter};
use script::{Script, with_whole_words, without_replies};
use writer::POINTS;

/// The variable in which cubing.js and CayleyPy list the classes of identical points.
const CLASSES: &str = "ip";

pub(super) fn is_gap(all: &str) -> bool {
    let mut parser = GapParser::new(Text { all, kind: ErrorKind::Definition });
    matches!((parser.peek(), parser.ahead(1)), (_, ":=") | ("Group" | "[", "(") | ("(", _))
        || all.lines().any(|line| line.starts_with(PROMPT))
}

pub(super) fn read(all: &str, name: &str) -> Result<Puzzle> {
    let whole = with_whole_words(all);
    let all = &*without_replies(&whole);
    let text = Text { all, kind: ErrorKind::Definition };
    let mut parser = GapParser::new(text);
    let script = Script::read(&mut parser)?;
    let (elements, generators) = (&script.elements, script.generators(&parser)?);
    let mut draft = DraftSetup::new(text, name, Closure::Inverses);
    let mut names: HashSet<_> = generators.iter().filter_map(|element| element.name).collect();
    // Other named permutations are no moves, but scrambles may use them.
    let others = elements.iter().filter(|other| other.name.is_some_and(|name| names.insert(name)));
    for (index, GapElement { transform, name, at }) in generators.iter().chain(others).enumerate() {
        let name = name.map_or_else(|| format!("g{}", index + 1), str::to_owned);
        let generator = Generator::new(name, Transform::clone(transform));
        draft.add_move(Generator { searched: index < generators.len(), ..generator }, at)?;
    }
    let stated = all.lines().find_map(|line| line.strip_prefix(POINTS)?.trim().parse().ok());
    let classes = classes(&mut parser)?;
    let points = stated.filter(|&points| points <= MAX_CELLS).unwrap_or(1).max(parser.degree);
    let label = |point| NamedPiece::upright(classes.get(&point).unwrap_or(&point) + 1);
    draft.setup.solved = (0..points).map(label).collect();
    draft.setup.dialect = Dialect::Gap;
    draft.finish()
}

/// For each point that is in a class, the least point of that class.
fn classes(parser: &mut GapParser) -> Result<HashMap<usize, usize>> {
    let mut least = HashMap::new();
    let Some((&at, Datum::Data(classes))) = parser.variables.get_key_value(CLASSES) else {
        return Ok(least);
    };
    for class in classes.clone().iter() {
        let points = parser.points(class, at)?;
        let first = points.iter().copied().min().unwrap_or(0);
        if let Some(point) = points.into_iter().find(|&point| least.insert(point, first).is_some())
        {
            let cause = format!("point {} is listed twice among the identical points", point + 1);
            return Err(parser.text.fault(at, cause, "put each point in one class at most"));
        }
    }
    Ok(least)
}

impl Puzzle {
    /// Whether this came from GAP, and `text` starts with a bracket or a generator.
    pub(super) fn is_gap_element(&self, text: &str) -> bool {
        self.setup().dialect == Dialect::Gap && {
            let text = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
            let word = text.split(|c| !is_name_letter(c)).next().unwrap_or_default();
            let is_move = self.moves().named(word).is_some() && self.pieces().label(word).is_none();
            text.starts_with('(') || word == "PermList" || is_move
        }
    }

    /// The solved state after the element that `all` spells.
    pub(super) fn gap_state(&self, all: &str) -> Result<State> {
        let all = &*with_whole_words(all);
        let text = Text { all, kind: ErrorKind::State };
        let mut parser = GapParser::new(text);
        for at in all.split(|c| !is_name_letter(c)) {
            if let Some(step) = self.moves().named(at)
                && let Action::Permute(transform) = &self.moves().rules[step.index()].action
            {
                parser.variables.entry(at).or_insert_with(|| Datum::unnamed(transform.clone(), at));
            }
        }
        let transform = parser.element()?.transform;
        while parser.take(";") {}
        if !parser.peek().is_empty() {
            return Err(parser.unexpected("`*` or the end"));
        }
        if let Some(cell) = transform.cells().find(|&cell| cell >= self.cells()) {
            let help = format!("the puzzle has points 1 to {}", self.cells());
            return Err(text.fault(all.trim(), format!("this moves point {}", cell + 1), help));
        }
        let source = |cell| self.solved().pieces[transform.change_into(cell).from];
        self.state((0..self.cells()).map(source).collect()).map_err(|fault| fault.error)
    }
}
