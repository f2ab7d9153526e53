//! The lines of a CSV file whose columns are known by name, as a spreadsheet may have saved it.

use csv::{QuoteStyle, ReaderBuilder, StringRecord, Trim, WriterBuilder};

use crate::error::{Error, ErrorKind, Result};
use crate::format::draft::Text;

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
        // Most lines are turned away before they are split.
        let needs_gap = columns.iter().any(|column| column.contains('_'));
        if line.len() > 1000 || (needs_gap && !line.contains(['_', ' '])) {
            return None;
        }
        b",;\t|".iter().find_map(|&delimiter| {
            let name = |field: &str| field.to_lowercase().replace(' ', "_");
            let header =
                Self { delimiter, names: split(line, delimiter).iter().map(name).collect() };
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
        let fields = split(line, self.delimiter);
        let repeats = || fields.iter().eq(self.names());
        if fields.iter().all(str::is_empty) || line.starts_with(COMMENT_MARKS) || repeats() {
            return Ok(None);
        }
        let named = self.names.iter().rposition(|name| !name.is_empty()).map_or(0, |at| at + 1);
        if fields.len() < named || fields.iter().skip(self.names.len()).any(|f| !f.is_empty()) {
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
    fields: StringRecord,
}

impl Row<'_> {
    pub fn get(&self, column: &str) -> Option<&str> {
        self.fields.get(self.header.names.iter().position(|name| name == column)?)
    }
}

/// A line that is read back as these fields.
pub(super) fn line_of(fields: [&str; 2]) -> String {
    let is_misread =
        fields[0].starts_with(COMMENT_MARKS) || fields.iter().any(|f| f.contains('\u{feff}'));
    let style = if is_misread { QuoteStyle::Always } else { QuoteStyle::Necessary };
    let mut writer = WriterBuilder::new().quote_style(style).from_writer(Vec::new());
    writer.write_record(fields).expect("it writes to memory");
    let bytes = writer.into_inner().expect("it writes to memory");
    String::from_utf8(bytes).expect("every field is text")
}

fn split(line: &str, delimiter: u8) -> StringRecord {
    let mut line = line.trim_matches([' ', '\u{feff}']).to_owned();
    if line.contains(" \"") {
        line = without_spaces_before_quotes(&line, delimiter.into());
    }
    let mut builder = ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).trim(Trim::All);
    builder.from_reader(line.as_bytes()).records().next().and_then(Result::ok).unwrap_or_default()
}

/// A quote counts only at the very start of a field. What lies within quotes stays as it is.
fn without_spaces_before_quotes(line: &str, delimiter: char) -> String {
    let mut kept = String::with_capacity(line.len());
    let (mut is_blank, mut is_quoted, mut is_within) = (true, false, false);
    for next in line.chars() {
        if next == '"' && is_blank {
            kept.truncate(kept.trim_end_matches(' ').len());
        }
        is_quoted = is_within || (next == '"' && (is_quoted || is_blank));
        is_within ^= is_quoted && next == '"';
        is_blank = !is_quoted && (next == delimiter || (is_blank && next == ' '));
        kept.push(next);
    }
    kept
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_space_is_dropped_before_a_quoted_field_but_not_within_one() {
        let fields = super::split(r#"a,  "b, ""c"", d", e "f, "g""#, b',');
        assert_eq!(fields, vec!["a", r#"b, "c", d"#, r#"e "f"#, "g"]);
    }
}
