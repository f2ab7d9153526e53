//! A list that is all on one line, as JSON and Python print one.

use crate::format::state::words::separates_words;

/// The items of `text`, if it is one list of nothing but lists and strings.
pub(super) fn items(text: &str) -> Option<Vec<&str>> {
    let inside = text.trim().strip_prefix(['[', '(', '{'])?.strip_suffix([']', ')', '}'])?;
    let mut rest = inside.trim_start_matches(separates_words);
    let mut items = Vec::new();
    while !rest.is_empty() {
        let (item, after) = rest.split_at(item_length(rest)?);
        items.push(item);
        rest = after.trim_start_matches(separates_words);
    }
    Some(items)
}

/// The bytes in the list or string that starts `text`.
fn item_length(text: &str) -> Option<usize> {
    if let Some(string) = text.strip_prefix(['"', '\'']) {
        return Some(string.find(&text[..1])? + 2);
    }
    let mut depth = 0usize;
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'[' | b'(' | b'{' => depth += 1,
            _ if depth == 0 => return None,
            b']' | b')' | b'}' if depth == 1 => return Some(at + 1),
            b']' | b')' | b'}' => depth -= 1,
            _ => {}
        }
    }
    None
}
