//! The values that have a word for each cell: `layout`, `solved` and each of `goals`.

use std::ops::Range;

use toml::de::DeValue;

use super::value::{Value, parse_cell};
use crate::error::{Error, Result};
use crate::format::state::words::{Lexeme, parse_want, separates_words, split_rows};
use crate::perm::ColdSort;
use crate::puzzle::limits::{MAX_CELLS, MAX_LAYOUT_PLACES};
use crate::puzzle::setup::{NamedPiece, NamedWant};
use crate::puzzle::{EMPTY, Layout};

const GAP: &str = ".";

/// What is written for one cell.
#[derive(Clone)]
pub(super) struct CellEntry<'a> {
    value: Value<'a>,
    /// The word within `value`, unless `value` is an item of a list.
    word: Option<Lexeme<'a>>,
}

impl CellEntry<'_> {
    pub fn fault(&self, cause: impl Into<String>, help: impl Into<String>) -> Error {
        match &self.word {
            Some(word) => self.value.fault_within(word.span.clone(), cause, help),
            None => self.value.fault(cause, help),
        }
    }

    /// A table spells a piece out, and `read` reads a word.
    pub fn want(&self, read: impl FnOnce(&str) -> NamedWant) -> Result<NamedWant> {
        match &self.word {
            Some(word) => Ok(read(word.text)),
            None if self.value.raw().is_table() => spelt_out(self.value),
            None => self.value.word().map(read),
        }
    }
}

fn spelt_out(value: Value) -> Result<NamedWant> {
    let table = value.table(&["label", "orientation"])?;
    let label = table.read("label", Value::word)?.map(str::to_owned);
    Ok(match (label, table.get("orientation")) {
        (None, None) => NamedWant::Any,
        (None, Some(_)) => return Err(value.fault("this piece has no `label`", "add one")),
        (Some(label), None) => NamedWant::Piece(NamedPiece::upright(label)),
        (Some(label), Some(turn)) if turn.raw().as_str() == Some("?") => NamedWant::Label(label),
        (Some(label), Some(turn)) => {
            NamedWant::Piece(NamedPiece { label, orientation: turn.byte(0)? })
        }
    })
}

/// Reads a word of `solved`, which is what defines the labels: `^` and `-` mark a turn only in a
/// cell where pieces can turn.
pub(super) fn solved_word(word: &str, orientations: u8) -> NamedWant {
    parse_want(word, &|word| orientations == 1 && word != "?", &|_| orientations == 2)
}

pub(super) fn layout(value: Value) -> Result<Layout> {
    let place = |word: &Lexeme| match word.text {
        GAP => Ok(None),
        text => parse_cell(text).map(Some).map_err(|(cause, _)| {
            let help = "a layout shows the cells' numbers, counted from 1, and `.` for a gap";
            value.fault_within(word.span.clone(), cause, help)
        }),
    };
    let rows = rows(value, MAX_LAYOUT_PLACES)?;
    let rows = rows.iter().map(|row| row.iter().map(place).collect());
    Ok(Layout { rows: rows.collect::<Result<_>>()? })
}

/// The layout that a solved state in rows shows, for a file that gives no other.
/// With `is_picture`, one row is a layout too, and a row's labels may be run together.
pub(super) fn layout_shown_by(
    solved: Value,
    blank: Option<&str>,
    is_picture: bool,
) -> Result<Option<Layout>> {
    let mut rows = if solved.raw().is_str() { rows(solved, MAX_CELLS)? } else { Vec::new() };
    if rows.len() < 2 - usize::from(is_picture) {
        return Ok(None);
    } else if is_picture {
        rows = in_characters(rows);
    }
    if let Some(dot) = rows.iter().flatten().find(|word| word.text == GAP && blank != Some(GAP)) {
        let help = match is_picture {
            true => "for an empty cell, write blank = \".\"; for a gap, give a `layout`",
            false => "give a `layout`, which shows where the gaps are",
        };
        return Err(solved.fault_within(dot.span.clone(), "this may be a gap or a label", help));
    }
    Ok(Some(Layout::of_rows(rows.iter().map(Vec::len))))
}

/// Splits the words, if each row has only one.
fn in_characters(rows: Vec<Vec<Lexeme<'_>>>) -> Vec<Vec<Lexeme<'_>>> {
    let is_packed = rows.iter().all(|row| row.len() == 1);
    let split = |row: Vec<_>| {
        let count =
            row.first().map(|word: &Lexeme| word.text.chars().count()).filter(|_| is_packed);
        unpacked(row, count.as_slice())
    };
    rows.into_iter().map(split).collect()
}

/// The pieces of each stack, from the bottom up. A list is one row. Words are split unless a stack holds only one.
pub(super) fn piles<'a>(
    value: Value<'a>,
    height: Option<usize>,
) -> Result<Vec<Vec<CellEntry<'a>>>> {
    if !value.raw().is_str() {
        return Ok(vec![entries(value, None, None)?]);
    }
    let rows = rows(value, MAX_CELLS)?;
    let rows = if height == Some(1) { rows } else { in_characters(rows) };
    Ok(rows
        .into_iter()
        .map(|row| row.into_iter().map(|word| CellEntry { value, word: Some(word) }).collect())
        .collect())
}

/// The entries of a state of stacks, in cell order. The places above the pieces are empty, or as open as the last.
pub(super) fn stacked<'a>(value: Value<'a>, layout: &Layout) -> Result<Vec<CellEntry<'a>>> {
    let piles = piles(value, Some(layout.width()))?;
    if value.raw().is_array() {
        return Ok(piles.concat());
    } else if piles.len() != layout.rows.len() {
        let cause =
            format!("this has {} stacks, but the puzzle has {}", piles.len(), layout.rows.len());
        return Err(value.fault(cause, "put `/` between them, and write - for an empty one"));
    }
    let mut all = Vec::new();
    for (pile, row) in piles.into_iter().zip(&layout.rows) {
        if let Some(extra) = pile.get(row.len()) {
            return Err(extra.fault(
                format!("this stack holds only {}", row.len()),
                "take a piece away, or raise `height`",
            ));
        }
        let last = pile.last().and_then(|last| last.word.clone());
        let filler =
            last.map(|word| Lexeme { text: if word.text == "?" { "?" } else { EMPTY }, ..word });
        all.extend(
            pile.into_iter()
                .chain(std::iter::repeat(CellEntry { value, word: filler }))
                .take(row.len()),
        );
    }
    Ok(all)
}

/// The entries of a state, in cell order. `cells` is their number, where that is known.
pub(super) fn entries<'a>(
    value: Value<'a>,
    layout: Option<&Layout>,
    cells: Option<usize>,
) -> Result<Vec<CellEntry<'a>>> {
    match value.raw() {
        DeValue::Array(items) if items.len() > MAX_CELLS => return Err(too_long(value, MAX_CELLS)),
        DeValue::Array(_) => return value.list(|value| Ok(CellEntry { value, word: None })),
        DeValue::String(_) => {}
        _ => return Err(value.expected("a label for each cell, as in \"1 2 3 4\"")),
    }
    let rows = rows(value, if layout.is_some() { MAX_LAYOUT_PLACES } else { MAX_CELLS })?;
    let words = match layout {
        Some(layout) if rows.len() > 1 => as_drawn(value, rows, layout)?,
        _ => unpacked(rows.concat(), cells.as_slice()),
    };
    Ok(words.into_iter().map(|word| CellEntry { value, word: Some(word) }).collect())
}

fn rows(value: Value<'_>, most: usize) -> Result<Vec<Vec<Lexeme<'_>>>> {
    let text = value.text()?;
    let mut words = text.split(|c| separates_words(c) || c == '/').filter(|word| !word.is_empty());
    words.nth(most).map_or_else(|| Ok(split_rows(text)), |_| Err(too_long(value, most)))
}

fn too_long(value: Value, most: usize) -> Error {
    value.key_fault(format!("`{}` is too long", value.key), format!("the limit is {most} entries"))
}

/// Splits a lone word into characters, if that gives one of the `wanted` numbers of words.
fn unpacked<'a>(words: Vec<Lexeme<'a>>, wanted: &[usize]) -> Vec<Lexeme<'a>> {
    match &words[..] {
        [Lexeme { text, span }]
            if !wanted.contains(&1) && wanted.contains(&text.chars().count()) =>
        {
            let word = |(at, c): (usize, char)| {
                let Range { start, end } = at..at + c.len_utf8();
                Lexeme { text: &text[start..end], span: span.start + start..span.start + end }
            };
            text.char_indices().map(word).collect()
        }
        _ => words,
    }
}

/// The words of `rows` in cell order. Gaps may be shown or left out.
fn as_drawn<'a>(
    value: Value,
    rows: Vec<Vec<Lexeme<'a>>>,
    layout: &Layout,
) -> Result<Vec<Lexeme<'a>>> {
    let help = "write it as the layout draws it, or on one line in cell order";
    let has_cells = |places: &&Vec<Option<usize>>| places.iter().any(Option::is_some);
    let mut drawn: Vec<_> = layout.rows.iter().collect();
    if rows.len() != drawn.len() {
        drawn.retain(has_cells);
    }
    if rows.len() != drawn.len() {
        let cause = format!("this has {} rows, but the layout has {}", rows.len(), drawn.len());
        return Err(value.fault(cause, help));
    }
    // Among rows with spaces, a lone `10` is a short row, and not 1 and 0.
    let is_packed = rows.iter().all(|row| row.len() == 1);
    let mut placed = Vec::new();
    for (row, places) in rows.into_iter().zip(drawn) {
        let span = row[0].span.start..row[row.len() - 1].span.end;
        let cells = places.iter().flatten().count();
        let mut row = if is_packed { unpacked(row, &[cells, places.len()]) } else { row };
        let fits = |(word, place): (&Lexeme, &Option<usize>)| place.is_some() || word.text == GAP;
        if row.len() == places.len() && row.iter().zip(places).all(fits) {
            let mut places = places.iter();
            row.retain(|_| places.next().is_some_and(Option::is_some));
        }
        if row.len() != cells {
            let cause = format!("this row has {} cells, but the layout has {cells}", row.len());
            return Err(value.fault_within(span, cause, help));
        }
        placed.extend(places.iter().flatten().zip(row));
    }
    placed.cold_sort_by_key(|&(&cell, _)| cell);
    Ok(placed.into_iter().map(|(_, word)| word).collect())
}
