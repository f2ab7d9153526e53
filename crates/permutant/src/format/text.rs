//! Bytes to text, whichever way it was saved, and positions in that text.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;

use crate::error::{Error, ErrorKind, Place, Result};
use crate::puzzle::limits::MAX_SEQUENCE_BYTES;

/// How the bytes of a file stand for characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    /// UTF-8, or Windows-1252 where the bytes are not that.
    Narrow,
    Utf16Little,
    Utf16Big,
}

impl Encoding {
    /// Judges by the first two bytes. Without a mark, UTF-16 shows by the zero half of its first
    /// character.
    pub fn of(start: &[u8]) -> Self {
        match start {
            [0xff, 0xfe | 0, ..] | [1..=0xff, 0, ..] => Self::Utf16Little,
            [0xfe, 0xff, ..] | [0, 1..=0xff, ..] => Self::Utf16Big,
            _ => Self::Narrow,
        }
    }

    /// The bytes in one code unit.
    pub fn width(self) -> usize {
        if self == Self::Narrow { 1 } else { 2 }
    }

    /// The code unit that starts `bytes`.
    pub fn unit(self, bytes: &[u8]) -> u16 {
        match self {
            Self::Narrow => u16::from(bytes[0]),
            Self::Utf16Little => u16::from_le_bytes([bytes[0], bytes[1]]),
            Self::Utf16Big => u16::from_be_bytes([bytes[0], bytes[1]]),
        }
    }

    /// The text of `bytes`, less any byte-order mark; `None` if they are not text.
    pub fn decode(self, bytes: &[u8]) -> Option<Cow<'_, str>> {
        let text = match self {
            Self::Narrow => {
                let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
                str::from_utf8(bytes).map_or_else(|_| Cow::Owned(legacy(bytes)), Cow::Borrowed)
            }
            _ if !bytes.len().is_multiple_of(2) => return None,
            _ => {
                let units = bytes.chunks_exact(2).map(|pair| self.unit(pair));
                let units = units.skip_while(|&unit| unit == 0xfeff);
                Cow::Owned(char::decode_utf16(units).collect::<Result<_, _>>().ok()?)
            }
        };
        (!text.contains('\0')).then_some(text)
    }
}

/// With plain line ends, and without the no-break spaces that pasting from the web leaves.
pub(super) fn tidied(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    text.replace('\r', "\n").replace('\u{a0}', " ")
}

/// Reads as UTF-8 what is UTF-8, and each other byte as Windows-1252.
fn legacy(bytes: &[u8]) -> String {
    // Above 0x9f, Windows-1252 agrees with Unicode. Below, only punctuation is likely to matter.
    let character = |&byte: &u8| match byte {
        0x91 | 0x92 => '\'',
        0x93 | 0x94 => '"',
        0x96 | 0x97 => '-',
        ..0xa0 => char::REPLACEMENT_CHARACTER,
        _ => char::from(byte),
    };
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(character));
    }
    text
}

pub(crate) fn not_text(kind: ErrorKind) -> Error {
    Error::new(kind, "this is not text").with_help("save it as plain text or CSV, in UTF-8")
}

/// The text of a whole file, with every line ended by LF. A failure is a
/// [`ErrorKind::Definition`].
pub(crate) fn decode(bytes: &[u8]) -> Result<String> {
    let text = Encoding::of(bytes).decode(bytes).ok_or_else(|| not_text(ErrorKind::Definition))?;
    Ok(if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.into()
    })
}

/// [`decode`] of a file of at most `max_bytes`. Errors name the file.
pub(crate) fn read_file(path: &Path, max_bytes: usize) -> Result<String> {
    read_whole(File::open(path), max_bytes).map_err(|error| error.in_file(path))
}

/// The text of a stream that holds a sequence of moves, however it was saved.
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
        .and_then(|file| file.take(max_bytes as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| fault(format!("cannot read the file: {error}")))?;
    if bytes.len() > max_bytes {
        return Err(fault(format!("the file is larger than the limit of {max_bytes} bytes")));
    }
    decode(&bytes)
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
            for text in [format!("\u{feff}{text}"), text] {
                assert_eq!(decode(text.as_bytes()).unwrap(), clean);
                assert_eq!(decode(&wide(&text, u16::to_le_bytes)).unwrap(), clean);
                assert_eq!(decode(&wide(&text, u16::to_be_bytes)).unwrap(), clean);
            }
        }
        assert_eq!(decode(b"a\xa0\xe9\r\nb\r\n").unwrap(), clean);
    }

    #[test]
    fn binary_data_is_refused() {
        assert_eq!(decode(b"PK\x03\x04\x14\0\0\0").unwrap_err().cause(), "this is not text");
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
