//! What GAP itself adds to the statements that people paste: line breaks within words, and replies.

use std::borrow::Cow;

use super::parser::is_name_letter;

pub(super) const PROMPT: &str = "gap>";

/// Outside comments, a backslash carries a number or a name on to the next line. This moves each
/// such break to the end of its word, so that lines keep their numbers.
pub(super) fn with_whole_words(all: &str) -> Cow<'_, str> {
    if !all.contains('\\') {
        return all.into();
    }
    let (mut whole, mut rest) = (String::with_capacity(all.len()), all);
    let (mut breaks, mut is_comment) = (0, false);
    while let Some(c) = rest.chars().next() {
        let next_line = rest.strip_prefix("\\\n").or_else(|| rest.strip_prefix("\\\r\n"));
        if let Some(line) = next_line.filter(|_| !is_comment && whole.ends_with(is_name_letter)) {
            (rest, breaks) = (line.strip_prefix("> ").unwrap_or(line), breaks + 1);
            continue;
        }
        if !is_name_letter(c) {
            whole.extend(std::iter::repeat_n('\n', std::mem::take(&mut breaks)));
        }
        is_comment = c == '#' || (is_comment && c != '\n');
        whole.push(c);
        rest = &rest[c.len_utf8()..];
    }
    whole.into()
}

/// In a text with prompts, empties the lines that GAP has printed.
pub(super) fn without_replies(all: &str) -> Cow<'_, str> {
    if !all.lines().any(|line| line.trim_start().starts_with(PROMPT)) {
        return all.into();
    }
    let mut is_open = false;
    let typed = |line: &'_ str| {
        let code = line.split('#').next().unwrap_or_default().trim();
        let assigns = code.split_once(":=").is_some_and(|(name, _)| {
            line.starts_with(is_name_letter) && name.trim_end().chars().all(is_name_letter)
        });
        // People also add lines of their own, which have no prompt.
        let is_typed = is_open || code.starts_with(PROMPT) || code.ends_with(';') || assigns;
        let code = code.trim_start_matches(PROMPT).trim_start();
        if is_typed && !code.is_empty() {
            is_open = !code.ends_with(';') && !code.starts_with('?');
        }
        if is_typed || code.is_empty() { line.to_owned() } else { String::new() }
    };
    all.split('\n').map(typed).collect::<Vec<_>>().join("\n").into()
}
