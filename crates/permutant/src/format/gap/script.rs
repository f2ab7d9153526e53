//! The statements of a GAP file: those that define permutations, and those that only ask. In a pasted
//! transcript, GAP itself has added line breaks within words, and replies.

use std::borrow::Cow;

use super::parser::{
    Datum, FUNCTIONS, GapElement, GapParser, PROMPT, is_name_letter, is_procedure,
};
use crate::error::Result;
use crate::format::draft::too_many_moves;
use crate::puzzle::limits::MAX_MOVES;

/// Statements that may change the generators, and so cannot be skipped.
const KEYWORDS: &[&str] = &["for", "while", "repeat", "if", "function"];
/// Functions whose result is no group and no permutation.
const MEASURES: &[&str] = &["Size", "Order", "Length", "StructureDescription", "LoadPackage", "\""];

#[derive(Default)]
pub(super) struct Script<'a> {
    pub elements: Vec<GapElement<'a>>,
    lists: Vec<(&'a str, Datum<'a>)>,
    groups: Vec<(&'a str, Datum<'a>)>,
    /// The first function that was skipped, and may have made the group.
    skipped: Option<&'a str>,
}

impl<'a> Script<'a> {
    pub fn read(parser: &mut GapParser<'a>) -> Result<Self> {
        let mut script = Self::default();
        while !parser.peek().is_empty() {
            if !parser.take(";") {
                script.statement(parser)?;
            }
        }
        Ok(script)
    }

    /// Those of its one group, or else of its one list, or else all its permutations.
    pub fn generators(&self, parser: &GapParser<'a>) -> Result<&[GapElement<'a>]> {
        match if self.groups.is_empty() { &self.lists[..] } else { &self.groups[..] } {
            [(_, Datum::Group(list) | Datum::List(list))] => Ok(list),
            [_, (at, _), ..] => {
                let cause = "this is a second set of generators";
                Err(parser.text.fault(at, cause, "keep one Group(...) in the file"))
            }
            _ => self.skipped.map_or(Ok(&self.elements), |name| Err(parser.needs_gap(name))),
        }
    }

    fn statement(&mut self, parser: &mut GapParser<'a>) -> Result<()> {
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
        if !matches!(earlier, None | Some(Datum::Integer(_) | Datum::Unknown(_))) {
            return Err(parser.text.fault(at, format!("{at} is defined twice"), "rename one"));
        }
        if matches!(parser.peek(), "in" | "=" | "<") {
            return parser.skip();
        }
        match value {
            // Without a name, a product of others is only printed.
            Datum::Element(element) if name.is_some() || is_literal || first == "PermList" => {
                self.elements.push(GapElement { name, at, ..element });
            }
            _ if is_copy => {}
            Datum::Record(fields) => self.elements.extend(fields.iter().cloned()),
            Datum::List(_) => self.lists.push((at, value)),
            Datum::Group(_) => self.groups.push((at, value)),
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
    fn value(&mut self, parser: &mut GapParser<'a>, is_named: bool) -> Result<Datum<'a>> {
        let first = parser.peek();
        let is_call = first.starts_with(is_name_letter) && parser.ahead(1) == "(";
        let function = match parser.variables.get(first) {
            Some(&Datum::Unknown(function)) => function,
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
        Ok(Datum::Unknown(function))
    }
}

/// Outside comments, a backslash carries a number or a name on to the next line. This moves each
/// such break to the end of its word, so that lines keep their numbers.
pub(super) fn with_whole_words(all: &str) -> Cow<'_, str> {
    if !all.contains('\\') {
        return all.into();
    }
    let (mut whole, mut rest) = (String::with_capacity(all.len()), all);
    let (mut breaks, mut is_comment) = (0, false);
    while let Some(c) = rest.chars().next() {
        let next_line = rest.strip_prefix("\\\n").or_else(|| rest.strip_prefix("\\\r\n"));
        if let Some(line) = next_line.filter(|_| !is_comment && whole.ends_with(is_name_letter)) {
            (rest, breaks) = (line.strip_prefix("> ").unwrap_or(line), breaks + 1);
            continue;
        }
        if !is_name_letter(c) {
            whole.extend(std::iter::repeat_n('\n', std::mem::take(&mut breaks)));
        }
        is_comment = c == '#' || (is_comment && c != '\n');
        whole.push(c);
        rest = &rest[c.len_utf8()..];
    }
    whole.into()
}

/// In a text with prompts, empties the lines that GAP has printed.
pub(super) fn without_replies(all: &str) -> Cow<'_, str> {
    if !all.lines().any(|line| line.trim_start().starts_with(PROMPT)) {
        return all.into();
    }
    let mut is_open = false;
    let typed = |line: &'_ str| {
        let code = line.split('#').next().unwrap_or_default().trim();
        let assigns = code.split_once(":=").is_some_and(|(name, _)| {
            line.starts_with(is_name_letter) && name.trim_end().chars().all(is_name_letter)
        });
        // People also add lines of their own, which have no prompt.
        let is_typed = is_open || code.starts_with(PROMPT) || code.ends_with(';') || assigns;
        let code = code.trim_start_matches(PROMPT).trim_start();
        if is_typed && !code.is_empty() {
            is_open = !code.ends_with(';') && !code.starts_with('?');
        }
        if is_typed || code.is_empty() { line.to_owned() } else { String::new() }
    };
    all.split('\n').map(typed).collect::<Vec<_>>().join("\n").into()
}
