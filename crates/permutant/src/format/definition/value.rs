//! TOML values that know where they were written, so that every error can point there.

use std::ops::{Range, RangeInclusive};

use toml::Spanned;
use toml::de::DeValue;

use crate::error::{Error, ErrorKind, Result, nearest, suggestion};
use crate::format::text::place;
use crate::perm::ColdSort;
use crate::puzzle::limits::MAX_CELLS;
use crate::puzzle::setup::{Glide, Lane, Onto};
use crate::puzzle::{Closure, Metric, Notation};

/// The keys at the top of a file.
pub(super) const KEYS: &[&str] = &[
    "name",
    "solved",
    "goals",
    "rotations",
    "layout",
    "colours",
    "layers",
    "closure",
    "orientations",
    "piece_orientations",
    "forbidden",
    "blocks",
    "forbidden_pairs",
    "forbidden_groups",
    "metric",
    "search_moves",
    "moves",
    "slide",
];

/// More keys at the top. A move may have one as its name, as it could before they were keys.
pub(super) const LATER_KEYS: &[&str] =
    &["alike", "stacks", "named_goals", "cell_names", "outlines", "facets"];

pub(super) const CLOSURES: &[(&str, Closure)] =
    &[("none", Closure::None), ("inverses", Closure::Inverses), ("powers", Closure::Powers)];

/// Each metric is written under its first name.
pub(super) const METRICS: &[(&str, Metric)] = &[
    ("half", Metric::Half),
    ("quarter", Metric::Quarter),
    ("single", Metric::Single),
    ("multi", Metric::Multi),
    ("piece", Metric::Piece),
    ("htm", Metric::Half),
    ("ftm", Metric::Half),
    ("qtm", Metric::Quarter),
    ("stm", Metric::Single),
    ("mtm", Metric::Multi),
];

pub(super) const LANES: &[(&str, Lane)] = &[("row", Lane::Row), ("column", Lane::Column)];

pub(super) const ONTO: &[(&str, Onto)] =
    &[("any", Onto::Any), ("same", Onto::Same), ("larger", Onto::Larger)];

pub(super) const GLIDES: &[(&str, Glide)] = &[("each", Glide::Each), ("all", Glide::All)];

pub(super) const NOTATIONS: &[(&str, Notation)] =
    &[("blank", Notation::Blank), ("tile", Notation::Tile)];

#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    source: &'a str,
    node: &'a Spanned<DeValue<'a>>,
    /// The key that it stands under, or that its list stands under.
    pub key: &'a str,
    key_span: (usize, usize),
}

/// The entries of a table, in the order in which they are written.
#[derive(Default)]
pub(super) struct TomlTable<'a>(pub Vec<Value<'a>>);

impl<'a> TomlTable<'a> {
    pub fn get(&self, key: &str) -> Option<Value<'a>> {
        self.0.iter().copied().find(|value| value.key == key)
    }

    /// What `read` makes of the value under `key`, if there is one.
    pub fn read<T>(
        &self,
        key: &str,
        read: impl FnOnce(Value<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }
}

impl<'a> Value<'a> {
    pub fn root(source: &'a str, node: &'a Spanned<DeValue<'a>>) -> Self {
        Self { source, node, key: "", key_span: (0, 0) }
    }

    pub fn raw(self) -> &'a DeValue<'a> {
        self.node.get_ref()
    }

    pub fn fault(self, cause: impl Into<String>, help: impl Into<String>) -> Error {
        self.fault_at(self.node.span(), cause, help)
    }

    pub fn key_fault(self, cause: impl Into<String>, help: impl Into<String>) -> Error {
        self.fault_at(self.key_span.0..self.key_span.1, cause, help)
    }

    /// A fault in the bytes `span` of a string. Where escapes make the string differ from what is
    /// written, all of it is marked.
    pub fn fault_within(
        self,
        span: Range<usize>,
        cause: impl Into<String>,
        help: impl Into<String>,
    ) -> Error {
        let whole = self.node.span();
        let offset =
            self.raw().as_str().and_then(|text| self.source.get(whole.clone())?.find(text));
        let start = offset.map(|offset| whole.start + offset);
        self.fault_at(start.map_or(whole, |at| at + span.start..at + span.end), cause, help)
    }

    fn fault_at(
        self,
        span: Range<usize>,
        cause: impl Into<String>,
        help: impl Into<String>,
    ) -> Error {
        Error::new(ErrorKind::Definition, cause).with_help(help).at(place(self.source, span))
    }

    /// The error for a value of the wrong type.
    pub fn expected(self, wanted: &str) -> Error {
        let found = match self.raw() {
            DeValue::String(_) => "text",
            DeValue::Integer(_) => "a number",
            DeValue::Float(_) => "a fraction",
            DeValue::Boolean(_) => "true or false",
            DeValue::Datetime(_) => "a date",
            DeValue::Array(_) => "a list",
            DeValue::Table(_) => "a table",
        };
        self.fault(format!("`{}` cannot take {found} here", self.key), format!("write {wanted}"))
    }

    pub fn text(self) -> Result<&'a str> {
        self.raw().as_str().ok_or_else(|| self.expected("text in quotes"))
    }

    /// A label or a name, which needs no quotes if it is a number.
    pub fn word(self) -> Result<&'a str> {
        match self.raw() {
            DeValue::Integer(number) if number.radix() == 10 => Ok(number.as_str()),
            _ => self.text(),
        }
    }

    pub fn flag(self) -> Result<bool> {
        self.raw().as_bool().ok_or_else(|| self.expected("true or false"))
    }

    pub fn choice<T: Clone>(self, choices: &[(&str, T)]) -> Result<T> {
        let names = Vec::from_iter(choices.iter().map(|(name, _)| format!("{name:?}")));
        let wanted = format!("one of {}", names.join(", "));
        let text = self.raw().as_str().ok_or_else(|| self.expected(&wanted))?;
        let chosen = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text.trim()));
        chosen.map(|(_, value)| value.clone()).ok_or_else(|| {
            self.fault(format!("`{}` cannot be {text:?}", self.key), format!("write {wanted}"))
        })
    }

    pub fn number(self, range: RangeInclusive<usize>) -> Result<usize> {
        let wanted = || format!("a whole number from {} to {}", range.start(), range.end());
        let digits = self.raw().as_integer().ok_or_else(|| self.expected(&wanted()))?;
        let number = usize::from_str_radix(digits.as_str(), digits.radix()).ok();
        number.filter(|number| range.contains(number)).ok_or_else(|| {
            let cause = format!("{digits} is out of range for `{}`", self.key);
            self.fault(cause, format!("write {}", wanted()))
        })
    }

    pub fn byte(self, least: u8) -> Result<u8> {
        self.number(least.into()..=u8::MAX.into()).map(|number| number as u8)
    }

    pub fn items(self) -> Result<impl ExactSizeIterator<Item = Self> + Clone> {
        let items = self.raw().as_array().ok_or_else(|| self.expected("a list in brackets"))?;
        Ok(items.iter().map(move |node| Self { node, ..self }))
    }

    pub fn list<T>(self, mut read: impl FnMut(Self) -> Result<T>) -> Result<Vec<T>> {
        // As `dyn`, all the lists of one type share their code.
        self.items()?.map(&mut read as &mut dyn FnMut(Self) -> Result<T>).collect()
    }

    /// A table whose keys are the user's own.
    pub fn entries(self) -> Result<Vec<Self>> {
        let table =
            self.raw().as_table().ok_or_else(|| self.expected("a table of `key = value`"))?;
        let mut entries = Vec::with_capacity(table.len());
        for (key, node) in table {
            let key_span = (key.span().start, key.span().end);
            entries.push(Self { node, key: key.get_ref(), key_span, ..self });
        }
        entries.cold_sort_by_key(|entry| entry.key_span);
        Ok(entries)
    }

    /// A table that may have only the keys `known`.
    pub fn table(self, known: &[&str]) -> Result<TomlTable<'a>> {
        let entries = self.entries()?;
        match entries.iter().find(|entry| !known.contains(&entry.key)) {
            None => Ok(TomlTable(entries)),
            Some(entry) if KEYS.contains(&entry.key) || LATER_KEYS.contains(&entry.key) => {
                Err(entry.misplaced(self.key))
            }
            Some(entry) => {
                let help = match nearest(entry.key, known.iter().copied()) {
                    Some(near) => format!("the nearest known key is `{near}`"),
                    None => suggestion(entry.key, known.iter().copied()),
                };
                Err(entry.key_fault(format!("unknown key `{}`", entry.key), help))
            }
        }
    }

    /// The error for a key of the file that is written below a heading, and so falls under it.
    pub fn misplaced(self, under: &str) -> Error {
        let cause = format!("`{}` belongs to the whole puzzle, but is under `{under}`", self.key);
        self.key_fault(cause, "move it above the first heading in brackets")
    }
}

/// The cell, counted from 0, that `word` names counting from 1. A failure is a cause and a remedy.
pub(super) fn parse_cell(word: &str) -> Result<usize, (String, String)> {
    match word.parse() {
        Ok(number @ 1..=MAX_CELLS) => Ok(number - 1),
        _ => Err((
            format!("`{word}` is not the number of a cell"),
            format!("cells are counted from 1, and there are at most {MAX_CELLS}"),
        )),
    }
}
