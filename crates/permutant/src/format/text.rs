//! Bytes to text, and positions in that text.

use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use crate::error::{Error, ErrorKind, Place, Result};
use crate::puzzle::limits::MAX_DEFINITION_BYTES;
use crate::puzzle::limits::MAX_SEQUENCE_BYTES;
use crate::runtime::files;

/// What bytes that are not UTF-8 become, and what shows binary data or UTF-16 without its mark.
/// They do no harm in a comment or a title, so they are refused only where they would be read.
pub(crate) const UNREADABLE: [char; 2] = [char::REPLACEMENT_CHARACTER, '\0'];

pub(crate) type Decoded<R> = DecodeReaderBytes<R, Vec<u8>>;

/// `reader` as UTF-8, from the encoding that its byte-order mark names, if it has one.
pub(crate) fn decoded<R: Read>(reader: R) -> Decoded<R> {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader)
}

/// With plain line ends, and without the no-break spaces that pasting from the web leaves.
pub(super) fn tidied(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    text.replace('\r', "\n").replace('\u{a0}', " ")
}

pub(crate) fn not_text(kind: ErrorKind) -> Error {
    Error::new(kind, "this is not text in UTF-8")
        .with_help("save it as plain text in UTF-8, or from a spreadsheet as CSV UTF-8")
}

/// The error for the first unreadable character of `text` that is in no comment.
pub(crate) fn unreadable(text: &str, kind: ErrorKind) -> Option<Error> {
    let at_fault = |(above, line): (usize, &str)| {
        let at = without_comment(line).find(UNREADABLE)?;
        Some(not_text(kind).at(place(line, at..at)).lowered(above))
    };
    text.lines().enumerate().find_map(at_fault).or_else(|| {
        let at = text.find(UNREADABLE)?;
        Some(not_text(kind).at(place(text, at..at)))
    })
}

/// `error`, or its likelier cause if it is on a line that could not be decoded.
pub(crate) fn with_encoding_blamed(error: Error) -> Error {
    let Some(Place { line, text, .. }) = error.place() else { return error };
    match unreadable(without_comment(text), error.kind()) {
        Some(fault) => fault.lowered(line - 1).with_id(error.id()),
        None => error,
    }
}

/// `text` up to a `#` that starts a word.
pub(crate) fn without_comment(text: &str) -> &str {
    let starts_comment = |&at: &usize| {
        text[..at].chars().next_back().is_none_or(char::is_whitespace)
            && !is_formula_error(&text[at..])
    };
    &text[..text.match_indices('#').map(|(at, _)| at).find(starts_comment).unwrap_or(text.len())]
}

/// A spreadsheet's mark of a failed formula, such as `#REF!` or `#N/A`, is a bad cell, not a
/// comment that hides its line.
pub(crate) fn is_formula_error(text: &str) -> bool {
    let Some(rest) = text.strip_prefix('#') else { return false };
    let after = rest.trim_start_matches(|c: char| c.is_uppercase() || "/0¡¿".contains(c));
    let name = &rest[..rest.len() - after.len()];
    matches!(name, "N/A" | "N/D" | "NV") || (name.len() > 2 && after.starts_with(['!', '?']))
}

/// The text of a file of at most `max_bytes`, with every line ended by LF. Errors name the file.
pub(crate) fn read_file(path: &Path, max_bytes: usize) -> Result<String> {
    read_whole(files::open(path), max_bytes).map_err(|error| error.in_file(path))
}

/// The text of a stream, for [`Puzzle::parse_moves`](crate::Puzzle::parse_moves).
///
/// # Errors
/// If it cannot be read, is not text, or is too long.
pub fn read_sequence(stream: impl Read) -> Result<String> {
    read_whole(Ok(stream), MAX_SEQUENCE_BYTES)
}

fn read_whole(opened: io::Result<impl Read>, max_bytes: usize) -> Result<String> {
    let fault = |cause: String| Error::new(ErrorKind::Definition, cause);
    let mut bytes = Vec::new();
    opened
        .and_then(|file| decoded(file).take(max_bytes as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| fault(format!("cannot read the file: {error}")))?;
    if bytes.len() > max_bytes {
        return Err(fault(format!("the file is larger than the limit of {max_bytes} bytes")));
    }
    if bytes.contains(&0) {
        return Err(not_text(ErrorKind::Definition));
    }
    Ok(String::from_utf8_lossy(&bytes).replace("\r\n", "\n").replace('\r', "\n"))
}

/// Where the bytes `span` of `text` are. A span of several lines is cut at the end of its first.
pub(crate) fn place(text: &str, span: Range<usize>) -> Place {
    let boundary = |at: usize| (0..=at.min(text.len())).rfind(|&at| text.is_char_boundary(at));
    let start = boundary(span.start).unwrap_or(0);
    let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
    let line_end = text[start..].find('\n').map_or(text.len(), |at| start + at);
    let end = boundary(span.end).unwrap_or(0).clamp(start, line_end);
    Place {
        line: text[..line_start].matches('\n').count() + 1,
        column: text[line_start..start].chars().count() + 1,
        width: text[start..end].chars().count().max(1),
        text: text[line_start..line_end].to_owned(),
    }
}

/// The text of a file, for [`parse_state`](crate::Puzzle::parse_state) and its like.
///
/// ```
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("state.txt");
/// let utf16: Vec<u8> = "\u{feff}2 1 3".encode_utf16().flat_map(u16::to_le_bytes).collect();
/// std::fs::write(&path, utf16)?;
/// assert_eq!(permutant::read_text(&path)?, "2 1 3");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If the file cannot be read, is not text, or is larger than a definition may be.
pub fn read_text(path: impl AsRef<Path>) -> Result<String> {
    read_file(path.as_ref(), MAX_DEFINITION_BYTES)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        let clean = "a\u{a0}é\nb\n";
        let wide = |text: &str, bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
            text.encode_utf16().flat_map(bytes).collect()
        };
        for text in [clean.to_owned(), clean.replace('\n', "\r\n"), clean.replace('\n', "\r")] {
            let marked = format!("\u{feff}{text}");
            let [little, big] = [u16::to_le_bytes, u16::to_be_bytes].map(|to| wide(&marked, to));
            for bytes in [text.into_bytes(), marked.into_bytes(), little, big] {
                assert_eq!(read_sequence(&bytes[..]).unwrap(), clean);
            }
        }
    }

    #[test]
    fn other_bytes_get_a_message_that_says_how_to_save_them() {
        for bytes in [&b"PK\x03\x04\x14\0\0\0"[..], b"a\0b\0", b"\xff\xfe\0\0a\0\0\0"] {
            assert!(read_sequence(bytes).unwrap_err().help().unwrap().contains("UTF-8"));
        }
    }

    #[test]
    fn a_place_counts_characters() {
        let found = place("one\né two\nthree", 7..15);
        assert_eq!((found.line, found.column, found.width), (2, 3, 3));
        assert_eq!(found.text, "é two");
        assert_eq!(place("é", 1..9).column, 1);
    }

    #[test]
    fn a_file_past_the_limit_is_refused() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(file.path(), "12345").unwrap();
        assert_eq!(read_file(file.path(), 5).unwrap(), "12345");
        assert_eq!(read_file(file.path(), 4).unwrap_err().file(), Some(file.path()));
    }
}
