//! The fields of one line of a table, each with its place in the line.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

/// In the order in which they are tried.
pub(super) const DELIMITERS: [u8; 4] = *b"\t,;|";

thread_local! {
    /// For each delimiter, as making a reader takes longer than reading a line.
    static READERS: RefCell<HashMap<u8, Reader>> = RefCell::default();
}

#[derive(Debug)]
pub(super) struct Field {
    /// Without its quotes and padding.
    pub text: String,
    pub span: Range<usize>,
}

pub(super) fn fields(line: &str, delimiter: u8) -> Vec<Field> {
    READERS.with_borrow_mut(|readers| {
        let new = || ReaderBuilder::new().delimiter(delimiter).build();
        let reader = readers.entry(delimiter).or_insert_with(new);
        reader.reset();
        let (mut fields, mut text, mut rest) = (Vec::new(), vec![0; line.len()], line);
        loop {
            // A quote counts only at the very start of a field.
            rest = rest.trim_start_matches([' ', '\u{a0}', '\u{feff}']);
            let (result, read, written) = reader.read_field(rest.as_bytes(), &mut text);
            let has_next = result == ReadFieldResult::Field { record_end: false };
            let start = line.len() - rest.len();
            fields.push(Field {
                text: String::from_utf8_lossy(&text[..written]).trim().into(),
                span: start..start + read - usize::from(has_next),
            });
            if !has_next {
                return fields;
            }
            rest = &rest[read..];
        }
    })
}

#[test]
fn quotes_hold_a_field_together_after_any_padding() {
    let line = r#"a,  "b, ""c"", d", e "f,,"g","#;
    let found = fields(line, b',');
    let texts = Vec::from_iter(found.iter().map(|field| &field.text));
    assert_eq!(texts, ["a", r#"b, "c", d"#, r#"e "f"#, "", "g", ""]);
    assert_eq!(&line[found[1].span.clone()], r#""b, ""c"", d""#);
}
