//! The lines of a CSV file whose columns are known by name, as a spreadsheet may have saved it.

use csv::{QuoteStyle, WriterBuilder};

use crate::error::{Error, ErrorKind, Result};
use crate::format::draft::Text;
use crate::format::fields::{DELIMITERS, Field, fields};
use crate::format::text::is_formula_error;

/// The second starts a Markdown fence.
const COMMENT_MARKS: [char; 2] = ['#', '`'];

#[derive(Debug)]
pub(crate) struct Header {
    delimiter: u8,
    names: Vec<String>,
}

impl Header {
    /// `None` unless `line` names all of `columns`.
    pub fn of(line: &str, columns: &[&str]) -> Option<Self> {
        if line.len() > 1000 {
            return None;
        }
        DELIMITERS.into_iter().find_map(|delimiter| {
            let names = fields(line, delimiter).iter().map(name).collect();
            let header = Self { delimiter, names };
            columns.iter().all(|column| header.has(column)).then_some(header)
        })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(String::as_str)
    }

    pub fn has(&self, column: &str) -> bool {
        self.names.iter().any(|name| name == column)
    }

    /// `None` for a line without data: an empty one, a comment, or the header again.
    pub fn row<'h>(&'h self, line: &str, kind: ErrorKind) -> Result<Option<Row<'h>>> {
        let fields = fields(line, self.delimiter);
        let repeats = || fields.iter().map(name).eq(self.names());
        let is_comment = line.starts_with(COMMENT_MARKS) && !is_formula_error(line);
        let is_rule = |field: &Field| field.text.bytes().all(|byte| b"-:=".contains(&byte));
        let are_empty = |fields: &[Field]| fields.iter().all(|field| field.text.is_empty());
        if is_comment
            || are_empty(&fields)
            || (line.contains("---") && fields.iter().all(is_rule))
            || repeats()
        {
            return Ok(None);
        }
        let named = self.names.iter().rposition(|name| !name.is_empty()).map_or(0, |at| at + 1);
        if fields.len() < named || !are_empty(fields.get(self.names.len()..).unwrap_or_default()) {
            let cause = format!("this row has {} fields, and the header {named}", fields.len());
            let help = format!("put a field that holds {:?} in quotes", char::from(self.delimiter));
            return Err(
                Text { all: line, kind }.blame(line, Error::new(kind, cause).with_help(help))
            );
        }
        Ok(Some(Row { header: self, fields }))
    }
}

pub(crate) struct Row<'h> {
    header: &'h Header,
    fields: Vec<Field>,
}

impl Row<'_> {
    pub fn get(&self, column: &str) -> Option<&str> {
        Some(&self.fields.get(self.header.names.iter().position(|name| name == column)?)?.text)
    }
}

/// A line that is read back as these fields.
pub(super) fn line_of(fields: &[&str]) -> String {
    let is_misread =
        fields[0].starts_with(COMMENT_MARKS) || fields.iter().any(|f| f.contains('\u{feff}'));
    let style = if is_misread { QuoteStyle::Always } else { QuoteStyle::Necessary };
    let mut writer = WriterBuilder::new().quote_style(style).from_writer(Vec::new());
    writer.write_record(fields).expect("it writes to memory");
    let bytes = writer.into_inner().expect("it writes to memory");
    String::from_utf8(bytes).expect("every field is text")
}

fn name(field: &Field) -> String {
    field.text.to_lowercase().replace(' ', "_")
}
