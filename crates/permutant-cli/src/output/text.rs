//! Words, numbers and users' text, made fit for a terminal.

use std::borrow::Cow;
use std::fmt::Write;

use serde::Serialize;

/// Whether a terminal would act on `c` instead of showing it.
fn is_active(c: char) -> bool {
    let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    c.is_control() || reorders
}

fn has_active(text: &str) -> bool {
    // With no early exit, the test for plain ASCII becomes vector code.
    let is_plain =
        text.bytes().fold(true, |is_plain, byte| is_plain & (b' '..=b'~').contains(&byte));
    !is_plain && text.contains(is_active)
}

/// `text` on one line, with its control characters written out.
pub fn escape(text: &str) -> Cow<'_, str> {
    if !has_active(text) {
        return text.into();
    }
    let mut escaped = String::new();
    for c in text.chars() {
        if is_active(c) { escaped.extend(c.escape_default()) } else { escaped.push(c) }
    }
    escaped.into()
}

/// A drawing, escaped, with `margin` before each row and a line end after it.
pub fn indent(drawing: &str, margin: &str) -> String {
    let mut text = String::with_capacity(2 * drawing.len() + 4 * margin.len());
    drawing.lines().for_each(|row| text.extend([margin, &escape(row), "\n"]));
    text
}

/// One line of JSON. The control characters that JSON lets through are escaped too.
pub fn json_line(value: &impl Serialize) -> String {
    let mut line = serde_json::to_string(value).expect("answers hold only text and numbers");
    if has_active(&line) {
        line = line.chars().fold(String::new(), |mut safe, c| {
            if is_active(c) {
                let _ = write!(safe, "\\u{:04x}", u32::from(c));
            } else {
                safe.push(c);
            }
            safe
        });
    }
    line + "\n"
}

/// `1234567` as `1,234,567`.
pub fn grouped(number: impl ToString) -> String {
    let digits = number.to_string();
    let mut text = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// `1 move`, `2 moves`.
pub fn counted(number: impl ToString, noun: &str) -> String {
    let number = grouped(number);
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// A number to three figures, such as `12`, `1.5k` or `479M`.
pub fn rounded(mut number: f64) -> String {
    let mut units = ["", "k", "M", "G", "T", "P", "E", "Z"].as_slice();
    while number >= 999.5 && units.len() > 1 {
        (number, units) = (number / 1000.0, &units[1..]);
    }
    let scale = [(10.0, 100.0), (100.0, 10.0)].iter().find(|s| number < s.0).map_or(1.0, |s| s.1);
    format!("{}{}", (number * scale).round() / scale, units[0])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_written_out() {
        assert_eq!(escape("é\x1b[2J\n\u{9b}\u{202e}"), r"é\u{1b}[2J\n\u{9b}\u{202e}");
        assert_eq!(json_line(&"é\x1b\x7f\u{9b}"), "\"é\\u001b\\u007f\\u009b\"\n");
    }

    #[test]
    fn numbers_read_well() {
        assert_eq!([0, 999, 1000, 479001600].map(grouped), ["0", "999", "1,000", "479,001,600"]);
        assert_eq!([1, 2].map(|n| counted(n, "move")), ["1 move", "2 moves"]);
        assert_eq!([0.0, 1500.0, 999_600.0, 47.94e6].map(rounded), ["0", "1.5k", "1M", "47.9M"]);
    }
}
