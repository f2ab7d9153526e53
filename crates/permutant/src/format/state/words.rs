//! The words of a state, where any character but a separator may be in a label. A piece is written
//! `label`, `label^2`, `label^?`, `-label` or `?`.

use std::ops::Range;

use crate::puzzle::setup::{NamedPiece, NamedWant};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Lexeme<'a> {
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
pub(crate) fn split_rows(text: &str) -> Vec<Vec<Lexeme<'_>>> {
    let word = |word| {
        let start = str::as_ptr(word).addr() - text.as_ptr().addr();
        Lexeme { text: word, span: start..start + word.len() }
    };
    let words =
        |row| str::split(row, separates_words).filter(|w| !w.is_empty()).map(word).collect();
    text.split(['/', '\n', '\r']).map(words).filter(|row: &Vec<_>| !row.is_empty()).collect()
}

/// Reads one word. `is_label` knows the puzzle's own labels, which always win. `turns_over` says
/// whether a label has exactly two orientations, so that `-label` is its other side. Any other
/// word is taken whole as a label.
pub(crate) fn parse_want(
    word: &str,
    is_label: &dyn Fn(&str) -> bool,
    turns_over: &dyn Fn(&str) -> bool,
) -> NamedWant {
    let piece = |label: &str, orientation| {
        NamedWant::Piece(NamedPiece { label: label.to_owned(), orientation })
    };
    if is_label(word) {
        return piece(word, 0);
    }
    if word == "?" {
        return NamedWant::Any;
    }
    if let Some((label, turn)) =
        word.rsplit_once('^').filter(|(label, _)| !label.is_empty() || is_label(label))
    {
        if turn == "?" {
            return NamedWant::Label(label.to_owned());
        }
        if let Ok(orientation) = turn.parse() {
            return piece(label, orientation);
        }
    }
    match word.strip_prefix('-') {
        Some(label) if !label.is_empty() && turns_over(label) => piece(label, 1),
        _ => piece(word, 0),
    }
}

/// Writes what [`parse_want`] reads back, given the same answers about labels.
pub(crate) fn format_want(
    want: &NamedWant,
    is_label: &dyn Fn(&str) -> bool,
    turns_over: &dyn Fn(&str) -> bool,
) -> String {
    match want {
        NamedWant::Any => "?".to_owned(),
        NamedWant::Label(label) => format!("{label}^?"),
        NamedWant::Piece(NamedPiece { label, orientation: 0 }) => label.clone(),
        NamedWant::Piece(NamedPiece { label, orientation }) => Some(format!("-{label}"))
            .filter(|short| parse_want(short, is_label, turns_over) == *want)
            .unwrap_or_else(|| {
                // Zeros keep the word apart from a label that is spelt the same.
                let padded = |width: usize| format!("{label}^{orientation:0width$}");
                (1..).map(padded).find(|word| !is_label(word)).unwrap_or_default()
            }),
    }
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

    #[test]
    fn each_form_reads_back() {
        let (is_label, turns_over) = (|word: &str| word == "-b", |label: &str| label != "c");
        for word in ["?", "a", "-a", "a^?", "b^1", "-b", "c^2", "-c", "^", "-", "a^x"] {
            let want = parse_want(word, &is_label, &turns_over);
            assert_eq!(format_want(&want, &is_label, &turns_over), word);
        }
        let turned = NamedWant::Piece(NamedPiece { label: "a".into(), orientation: 1 });
        assert_eq!(parse_want("-a", &is_label, &turns_over), turned);
        assert_eq!(parse_want("a^1", &is_label, &turns_over), turned);
    }
}
