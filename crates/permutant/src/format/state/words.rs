//! The words of a state in a definition, where any character but a separator may be in a label.

use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Word<'a> {
    pub text: &'a str,
    /// Its bytes in the text that was split.
    pub span: Range<usize>,
}

pub(crate) fn separates_words(c: char) -> bool {
    c.is_whitespace() || matches!(c, ',' | ';' | '\u{feff}' | '\u{200b}')
}

/// `label` as a JSON string, if it would not be read as one word.
pub(crate) fn quoted(label: &str) -> Option<String> {
    let is_word = !label.is_empty() && !label.contains(|c| separates_words(c) || c == '/');
    (!is_word).then(|| serde_json::Value::from(label).to_string())
}

/// The words of each row that has any. Spaces, commas and semicolons part words; `/` and line
/// breaks part rows.
pub(crate) fn split_rows(text: &str) -> Vec<Vec<Word<'_>>> {
    let word = |word| {
        let start = str::as_ptr(word).addr() - text.as_ptr().addr();
        Word { text: word, span: start..start + word.len() }
    };
    let words =
        |row| str::split(row, separates_words).filter(|w| !w.is_empty()).map(word).collect();
    text.split(['/', '\n', '\r']).map(words).filter(|row: &Vec<_>| !row.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_and_words_keep_their_spans() {
        let rows = split_rows("a,\u{a0}bc / d;e\n\n f");
        let texts: Vec<Vec<_>> = rows.iter().map(|r| r.iter().map(|w| w.text).collect()).collect();
        assert_eq!(texts, [vec!["a", "bc"], vec!["d", "e"], vec!["f"]]);
        assert_eq!(rows[0][1].span, 4..6);
    }
}
