//! The shape of a sliding board, taken from a text that holds one state.

use super::arrange::{PlacedWord, counted, rows};
use super::line::{Line, is_border, leading_number, number};
use super::named::{is_named, nearest_name};
use super::splitter::Splitter;
use crate::error::{Error, Result};
use crate::puzzle::Puzzle;

/// Rows and columns.
pub(crate) type Shape = (usize, usize);

impl Puzzle {
    /// The sliding board in the shape of the first of `states` that shows one: by its rows, or as
    /// a flat list of a square number of cells. `None` if they are all names, such as `solved`.
    ///
    /// ```
    /// use permutant::Puzzle;
    ///
    /// assert_eq!(Puzzle::slide_for(&["solved", "1 2 3/4 0 5"])?.unwrap().name(), "slide:2x3");
    /// assert!(Puzzle::slide_for(&["1 2 3 4 0 5"]).is_err());
    /// # Ok::<(), permutant::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the only lists among them are flat and not square.
    pub fn slide_for<S: AsRef<str>>(states: &[S]) -> Result<Option<Self>> {
        let mut refusal = None;
        for text in states.iter().map(AsRef::as_ref).filter(|text| !is_named(text)) {
            let mut lines = Splitter::default().split_all(text);
            lines.iter_mut().for_each(Line::add_empty_field_of_square);
            lines.retain(|line| !is_border(line));
            match shape_of(&lines) {
                Some(Ok(shape)) => return slide(shape).map(Some),
                Some(Err(error)) => refusal = refusal.or(Some(error)),
                None => {}
            }
        }
        refusal.map_or(Ok(None), Err)
    }
}

pub(crate) fn slide((height, width): Shape) -> Result<Puzzle> {
    Puzzle::builtin(&format!("slide:{height}x{width}"))
}

/// The side of a square of `cells`, from 2 up.
pub(crate) fn side(cells: usize) -> Option<usize> {
    Some(cells.isqrt()).filter(|side| *side > 1 && side * side == cells)
}

pub(crate) fn not_square(line: &Line, cells: usize) -> Error {
    let height = (2..=cells.isqrt()).rfind(|height| cells.is_multiple_of(*height));
    let example = height.map_or(String::new(), |height| {
        let width = cells / height;
        format!(" (slide:{height}x{width} or slide:{width}x{height})")
    });
    let cause =
        format!("a flat list of {} does not show the board's shape", counted(cells, "cell"));
    line.error(cause).with_help(format!(
        "name it as slide:RxC{example}, part the rows with `/`, or pick fields with --columns"
    ))
}

/// The shape that a line such as `2 3` gives for a row or a flat list of `cells` after it.
pub(crate) fn stated_shape(line: &Line, cells: usize) -> Option<Shape> {
    let [height, width] = &line.tokens[..] else { return None };
    let (height, width) = (number(line.word(height))?, number(line.word(width))?);
    let fits = cells == width || Some(cells) == height.checked_mul(width);
    (fits && height > 0 && width > 2 && !line.continues).then_some((height, width))
}

/// The shape of `lines`, which hold one state. `None` if they show no cells.
pub(crate) fn shape_of(mut lines: &[Line]) -> Option<Result<Shape>> {
    // A size or a count is shorter than any row that follows it.
    while let [first, rest @ ..] = lines
        && first.lone_number().is_some()
        && !first.continues
        && rest.iter().take(2).any(|next| next.content().len() > first.content().len() + 1)
        && rest.iter().take(2).any(|next| next.tokens.len() > 1 || first.content().len() == 1)
    {
        lines = rest;
    }
    if let [first, next, ..] = lines
        && let Some(shape) = stated_shape(first, next.tokens.len())
    {
        return Some(Ok(shape));
    }
    let first = lines.first().filter(|line| nearest_name(line.content()).is_none())?;
    let spots = PlacedWord::all(lines);
    // Within one pair of brackets, lines are rows only if they are all as long.
    let is_even = lines.iter().all(|line| line.tokens.len() == first.tokens.len().max(2));
    let by_line = !first.continues || (is_even && rows(&spots, false).count() == 1);
    let typed: Vec<_> = rows(&spots, by_line).collect();
    let length = |spot: &PlacedWord| spot.word().chars().count();
    if let [row] = typed[..] {
        return Some(flat_shape(first, row));
    }
    let is_packed = typed.iter().all(|row| row.len() == 1 && length(&row[0]) > 1);
    let mut widths: Vec<_> =
        typed.iter().map(|row| if is_packed { length(&row[0]) } else { row.len() }).collect();
    // The middle width, so that one bad row is blamed and not the others.
    let has_index = widths[0] == widths[1] + 1 && lines.len() == 1 && starts_with_index(&spots);
    widths[0] -= usize::from(has_index && !is_packed);
    widths.sort_unstable();
    Some(Ok((widths.len(), widths[widths.len() / 2])))
}

fn flat_shape(line: &Line, row: &[PlacedWord]) -> Result<Shape> {
    let length = |spot: &PlacedWord| spot.word().chars().count();
    let (words, width) = (row.len(), length(&row[0]));
    let is_grouped = width > 2 && row.iter().all(|spot| length(spot) == width);
    let cells = match row {
        [packed] => length(packed),
        [_, packed] if length(packed) > 3 => length(packed),
        _ if is_grouped && words == width => words * width,
        _ => words,
    };
    let indexed = side(cells - 1).filter(|_| cells == words && starts_with_index(row));
    let side = side(cells).or(indexed);
    side.map(|side| (side, side)).ok_or_else(|| not_square(line, cells))
}

/// Whether the first word is a number that cannot be one of the tiles, as it is too high or comes
/// again.
fn starts_with_index(spots: &[PlacedWord]) -> bool {
    let rest = &spots[1..];
    leading_number(spots[0].line).is_some_and(|first| {
        first > spots.len() || rest.iter().any(|spot| number(spot.word()) == Some(first))
    })
}
