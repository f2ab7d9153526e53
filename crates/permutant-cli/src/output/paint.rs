//! Drawings of states, in the colours that a puzzle gives its labels.

use std::env;

use console::Style;
use permutant::Puzzle;

use super::indent;

/// What each of red, green and blue may be in a terminal's cube of 216 colours.
const LEVELS: [u8; 6] = [0, 95, 135, 175, 215, 255];
/// The number of the cube's first colour, which is black.
const BLACK: u8 = 16;

/// A drawing for standard output, escaped, with `margin` before each row and a line end after it.
pub fn picture(puzzle: &Puzzle, drawing: &str, margin: &str) -> String {
    let plain = indent(drawing, margin);
    let is_declined = || env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    let has_colours = || plain.split_whitespace().any(|word| puzzle.colour(word).is_some());
    if !console::colors_enabled() || is_declined() || !has_colours() {
        return plain;
    }
    let paint = |word: &str| match puzzle.colour(word) {
        Some(colour) => style(colour).apply_to(format!("{word} ")).to_string(),
        None if word == "." => "  ".into(),
        None => format!("{word} "),
    };
    let row =
        |row: &str| row.split(' ').map(paint).collect::<String>().trim_end().to_owned() + "\n";
    plain.lines().map(row).collect()
}

/// The nearest colour of the cube as the background, under black or white letters.
fn style(colour: [u8; 3]) -> Style {
    let level = |value: u8| (0..6u8).min_by_key(|&at| LEVELS[usize::from(at)].abs_diff(value));
    let [red, green, blue] = colour.map(|value| level(value).unwrap_or(0));
    let is_light = 3 * red + 6 * green + blue >= 12;
    let letters = if is_light { BLACK } else { BLACK + 215 };
    Style::new().color256(letters).on_color256(BLACK + 36 * red + 6 * green + blue)
}
