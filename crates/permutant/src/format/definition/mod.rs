//! The definition file, in TOML. `docs/definitions.md` describes it for users.

mod drawing;
mod moves;
mod names;
mod pieces;
mod reader;
mod states;
#[cfg(test)]
mod tests;
mod value;
mod writer;

use toml::de::{DeTable, DeValue};

use super::text::{place, tidied};
use crate::error::{Error, ErrorKind, Result};
use crate::puzzle::limits::{MAX_DEFINITION_BYTES, MAX_DEFINITION_TOKENS};
use crate::puzzle::{Metric, Puzzle};
use value::{METRICS, Value};

impl Metric {
    /// The metric of this name, as a definition spells it: `half` or `htm`, and so on.
    pub fn named(name: &str) -> Option<Self> {
        METRICS
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name))
            .map(|&(_, metric)| metric)
    }
}

impl Puzzle {
    /// Reads the text of a definition file.
    ///
    /// ```
    /// let puzzle = permutant::Puzzle::from_definition(
    ///     r#"
    ///     solved = "red red green blue"
    ///     [moves]
    ///     turn = "(1 2 3 4)"
    ///     swap = { perm = [2, 1, 3, 4], cost = 3 }
    ///     "#,
    /// )?;
    /// assert_eq!(puzzle.cost(&puzzle.parse_moves("turn swap")?), 4);
    /// # Ok::<(), permutant::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the text is no sound definition. The error has the place at fault.
    pub fn from_definition(text: &str) -> Result<Self> {
        read(text, "puzzle")
    }

    /// The text of a definition file, from which [`Puzzle::from_definition`] makes this same
    /// puzzle, with any changes to its moves, closure, metric or notation.
    pub(crate) fn to_definition(&self) -> String {
        writer::write(self, false)
    }

    /// The same without outlines and the names of goals and cells. They change no answer, so a work folder is
    /// known by this.
    pub(crate) fn to_bare_definition(&self) -> String {
        writer::write(self, true)
    }
}

/// The puzzle is called `name` unless the text names it.
pub(super) fn read(text: &str, name: &str) -> Result<Puzzle> {
    check_size(text)?;
    let text = tidied(text);
    let root = DeTable::parse(&text).map_err(|error| syntax_error(&text, &error))?;
    let root = toml::Spanned::new(0..0, DeValue::Table(root.into_inner()));
    reader::puzzle(Value::root(&text, &root), name)
}

fn check_size(text: &str) -> Result<()> {
    let fault = |limit: String, help| {
        let cause = format!("the definition passes the limit of {limit}");
        Err(Error::new(ErrorKind::Definition, cause).with_help(help))
    };
    if text.len() > MAX_DEFINITION_BYTES {
        return fault(format!("{MAX_DEFINITION_BYTES} bytes"), "list fewer moves or goals");
    }
    let tokens = || toml_parser::Source::new(text).lex();
    if text.len() > MAX_DEFINITION_TOKENS && tokens().nth(MAX_DEFINITION_TOKENS).is_some() {
        let help = "write long moves as cycles, each of which is one token";
        return fault(format!("{MAX_DEFINITION_TOKENS} TOML tokens"), help);
    }
    Ok(())
}

fn syntax_error(text: &str, error: &toml::de::Error) -> Error {
    let place = place(text, error.span().unwrap_or(0..0));
    let (key, _) = place.text.split_once('=').unwrap_or_default();
    let help = if error.message().contains("duplicate") {
        "remove or rename one of the two"
    } else if place.text.trim_start().starts_with("```") {
        "remove the lines of backticks, which are Markdown's"
    } else if place.text.contains(['“', '”', '‘', '’']) {
        "use straight quotes, as in name = \"Rings\""
    } else if key.contains(|c: char| c == '\'' || !c.is_ascii()) && !key.contains('"') {
        "a key with other than letters, digits, `_` and `-` needs quotes, as in \"R'\" = …"
    } else {
        "write `key = value`, with text and cycles in quotes, and lists as [2, 3, 1]"
    };
    Error::new(ErrorKind::Definition, format!("this is not valid TOML: {}", error.message()))
        .with_help(help)
        .at(place)
}
