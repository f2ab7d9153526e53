//! The statements of a GAP file: those that define permutations, and those that only ask.

use super::parser::{Element, FUNCTIONS, Parser, Value, is_name_letter};
use crate::error::Result;
use crate::format::draft::too_many_moves;
use crate::puzzle::limits::MAX_MOVES;

/// Statements that may change the generators, and so cannot be skipped.
const KEYWORDS: &[&str] = &["for", "while", "repeat", "if", "function"];
const PROCEDURES: &[&str] = &[
    "Add",
    "Append",
    "Apply",
    "CopyList",
    "Read",
    "Remove",
    "Shuffle",
    "Sort",
    "Sortex",
    "StableSort",
    "Intersect",
    "Subtract",
    "Unbind",
    "Unite",
];
/// Functions whose result is no group and no permutation.
const MEASURES: &[&str] = &["Size", "Order", "Length", "StructureDescription", "LoadPackage", "\""];

/// `Sort` and `SortBy` change their list, and `SortedList` does not.
pub(super) fn is_procedure(name: &str) -> bool {
    let mut rests = PROCEDURES.iter().filter_map(|start| name.strip_prefix(start));
    rests.any(|rest| !rest.starts_with(char::is_lowercase))
}

#[derive(Default)]
pub(super) struct Script<'a> {
    pub elements: Vec<Element<'a>>,
    lists: Vec<(&'a str, Value<'a>)>,
    groups: Vec<(&'a str, Value<'a>)>,
    /// The first function that was skipped, and may have made the group.
    skipped: Option<&'a str>,
}

impl<'a> Script<'a> {
    pub fn read(parser: &mut Parser<'a>) -> Result<Self> {
        let mut script = Self::default();
        while !parser.peek().is_empty() {
            if !parser.take(";") {
                script.statement(parser)?;
            }
        }
        Ok(script)
    }

    /// Those of its one group, or else of its one list, or else all its permutations.
    pub fn generators(&self, parser: &Parser<'a>) -> Result<&[Element<'a>]> {
        match if self.groups.is_empty() { &self.lists[..] } else { &self.groups[..] } {
            [(_, Value::Group(list) | Value::List(list))] => Ok(list),
            [_, (at, _), ..] => {
                let cause = "this is a second set of generators";
                Err(parser.text.fault(at, cause, "keep one Group(...) in the file"))
            }
            _ => self.skipped.map_or(Ok(&self.elements), |name| Err(parser.needs_gap(name))),
        }
    }

    fn statement(&mut self, parser: &mut Parser<'a>) -> Result<()> {
        let at = parser.peek();
        let name = (parser.ahead(1) == ":=" && at.starts_with(is_name_letter)).then_some(at);
        if name.is_some() {
            parser.next();
            parser.next();
        }
        let (first, is_literal) = (parser.peek(), parser.starts_cycles());
        let is_copy = parser.variables.contains_key(first) && matches!(parser.ahead(1), ";" | "");
        let value = self.value(parser, name.is_some())?;
        if self.elements.len() + self.lists.len() + self.groups.len() > MAX_MOVES {
            return Err(too_many_moves(parser.text, at));
        }
        let earlier = name.and_then(|name| parser.variables.insert(name, value.clone()));
        if !matches!(earlier, None | Some(Value::Integer(_) | Value::Unknown(_))) {
            return Err(parser.text.fault(at, format!("{at} is defined twice"), "rename one"));
        }
        if matches!(parser.peek(), "in" | "=" | "<") {
            return parser.skip();
        }
        match value {
            // Without a name, a product of others is only printed.
            Value::Element(element) if name.is_some() || is_literal || first == "PermList" => {
                self.elements.push(Element { name, at, ..element });
            }
            _ if is_copy => {}
            Value::Record(fields) => self.elements.extend(fields.iter().cloned()),
            Value::List(_) => self.lists.push((at, value)),
            Value::Group(_) => self.groups.push((at, value)),
            _ => {}
        }
        let starts_statement = parser.ahead(1) == ":=" || parser.peek().starts_with("Group");
        match parser.peek() {
            ";" | "" => Ok(()),
            _ if starts_statement => Ok(()),
            _ => Err(parser.unexpected("`;`")),
        }
    }

    /// What only GAP can work out is an error once it is needed, and not before.
    fn value(&mut self, parser: &mut Parser<'a>, is_named: bool) -> Result<Value<'a>> {
        let first = parser.peek();
        let is_call = first.starts_with(is_name_letter) && parser.ahead(1) == "(";
        let function = match parser.variables.get(first) {
            Some(&Value::Unknown(function)) => function,
            Some(_) => return parser.value(),
            None if KEYWORDS.contains(&first)
                || (is_call && (is_procedure(first) || first.starts_with("Closure"))) =>
            {
                return Err(parser.needs_gap(first));
            }
            None if is_call && !FUNCTIONS.contains(&first) => first,
            None if matches!(
                first,
                "\"" | "quit" | "QUIT" | "time" | "last" | "true" | "false"
            ) =>
            {
                first
            }
            None => return parser.value(),
        };
        if (is_named || function.ends_with("Group")) && !MEASURES.contains(&function) {
            self.skipped.get_or_insert(function);
        }
        parser.skip()?;
        Ok(Value::Unknown(function))
    }
}
