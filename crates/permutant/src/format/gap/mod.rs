//! Generators in GAP's notation, and states given as elements of the group.

mod parser;
mod stickers;
pub(super) mod writer;

use std::collections::HashSet;

use super::draft::{Draft, Text, too_many_moves};
use crate::error::{ErrorKind, Result};
use crate::perm::Transform;
use crate::puzzle::dialect::Dialect;
use crate::puzzle::limits::{MAX_CELLS, MAX_MOVES};
use crate::puzzle::setup::{Generator, NamedPiece};
use crate::puzzle::{Action, Closure, Puzzle, State};
use parser::{Element, Parser, Value, is_name_letter, with_whole_words};

/// A comment that gives the number of points, for GAP has no way to mention one that never moves.
const POINTS: &str = "# points:";
/// Statements that only ask or print, and so leave the generators as they are.
const QUERIES: &[&str] =
    &["Size", "Order", "Print", "Display", "StructureDescription", "LoadPackage", "quit", "QUIT"];

pub(super) fn is_gap(all: &str) -> bool {
    let mut parser = Parser::new(Text { all, kind: ErrorKind::Definition });
    matches!((parser.peek(), parser.second()), (_, ":=") | ("Group" | "[", "(") | ("(", _))
}

/// What the statements of a file define.
#[derive(Default)]
struct Script<'a> {
    elements: Vec<Element<'a>>,
    lists: Vec<(&'a str, Value<'a>)>,
    groups: Vec<(&'a str, Value<'a>)>,
}

pub(super) fn read(all: &str, name: &str) -> Result<Puzzle> {
    let all = &*with_whole_words(all);
    let text = Text { all, kind: ErrorKind::Definition };
    let mut parser = Parser::new(text);
    let Script { elements, lists, groups } = script(&mut parser)?;
    let generators = match if groups.is_empty() { &lists[..] } else { &groups[..] } {
        [(_, Value::Group(list) | Value::List(list))] => list,
        [_, (at, _), ..] => {
            let cause = "this is a second set of generators";
            return Err(text.fault(at, cause, "keep one Group(...) in the file"));
        }
        _ => &elements[..],
    };
    let mut draft = Draft::new(text, name, Closure::Inverses);
    let mut names: HashSet<_> = generators.iter().filter_map(|element| element.name).collect();
    // Other named permutations are no moves, but scrambles may use them.
    let others = elements.iter().filter(|other| other.name.is_some_and(|name| names.insert(name)));
    for (index, Element { transform, name, at }) in generators.iter().chain(others).enumerate() {
        let name = name.map_or_else(|| format!("g{}", index + 1), str::to_owned);
        let generator = Generator::new(name, Transform::clone(transform));
        draft.add_move(Generator { searched: index < generators.len(), ..generator }, at)?;
    }
    let stated = all.lines().find_map(|line| line.strip_prefix(POINTS)?.trim().parse().ok());
    let points = stated.filter(|&points| points <= MAX_CELLS).unwrap_or(1).max(parser.degree);
    draft.setup.solved = (1..=points).map(NamedPiece::upright).collect();
    draft.setup.dialect = Dialect::Gap;
    draft.finish()
}

fn script<'a>(parser: &mut Parser<'a>) -> Result<Script<'a>> {
    let mut script = Script::default();
    while !parser.peek().is_empty() {
        let at = parser.peek();
        let name = (parser.second() == ":=" && at.starts_with(is_name_letter)).then_some(at);
        if name.is_some() {
            parser.next();
            parser.next();
        }
        if parser.take(";") || QUERIES.contains(&parser.peek()) {
            parser.skip();
            continue;
        }
        let value = parser.value()?;
        if script.elements.len() + script.lists.len() + script.groups.len() > MAX_MOVES {
            return Err(too_many_moves(parser.text, at));
        }
        if name.is_some_and(|name| parser.variables.insert(name, value.clone()).is_some()) {
            return Err(parser.text.fault(at, format!("{at} is defined twice"), "rename one"));
        }
        match value {
            // A name alone only prints its value.
            Value::Element(Element { name: Some(_), .. }) if name.is_none() => {}
            Value::Element(element) => script.elements.push(Element { name, at, ..element }),
            Value::Record(fields) => script.elements.extend(fields.iter().cloned()),
            Value::List(_) => script.lists.push((at, value)),
            Value::Group(_) => script.groups.push((at, value)),
        }
        let starts_statement = parser.second() == ":=" || parser.peek().starts_with("Group");
        if !parser.take(";") && !parser.peek().is_empty() && !starts_statement {
            return Err(parser.unexpected("`;`"));
        }
        while parser.take(";") {}
    }
    Ok(script)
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
        let mut parser = Parser::new(text);
        for at in all.split(|c| !is_name_letter(c)) {
            if let Some(step) = self.moves().named(at)
                && let Action::Permute(transform) = &self.moves().rules[step.index()].action
            {
                let element = || Element { transform: transform.clone().into(), name: None, at };
                parser.variables.entry(at).or_insert_with(|| Value::Element(element()));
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
