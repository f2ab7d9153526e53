//! Reads the keys that say how a puzzle is drawn.

use std::collections::HashSet;

use super::value::Value;
use crate::error::Result;
use crate::format::state::words::separates_words;
use crate::puzzle::setup::{Colour, Facet, OUTLINE_STEPS, Setup};

/// In all the facets of one label. Every cell of every drawn state may have them.
const MOST_CORNERS: usize = 64;
const POLYGON_HELP: &str =
    "give three corners or more, as in \"0,0 1,0 0.5,0.9\", with numbers from 0 to 1000";

fn colour(value: Value) -> Result<Colour> {
    let is_hex = |digits: &&str| digits.len() == 6 && digits.bytes().all(|d| d.is_ascii_hexdigit());
    let digits = value.text()?.strip_prefix('#').filter(is_hex);
    match digits.and_then(|digits| u32::from_str_radix(digits, 16).ok()).map(u32::to_be_bytes) {
        Some([_, red, green, blue]) => Ok(Colour([red, green, blue])),
        None => value.choice(Colour::NAMED).map_err(|error| {
            let help = format!("{}, or digits such as \"#ff00aa\"", error.help().unwrap_or(""));
            error.with_help(help)
        }),
    }
}

pub(super) fn colours(table: Value) -> Result<Vec<(String, Colour)>> {
    table.entries()?.into_iter().map(|entry| Ok((entry.key.to_owned(), colour(entry)?))).collect()
}

fn polygon(value: Value) -> Result<Vec<[u32; 2]>> {
    let number = |word: &str| {
        let number: f64 = word.parse().ok().filter(|own| (0.0..=1000.0).contains(own))?;
        Some((number * f64::from(OUTLINE_STEPS)).round() as u32)
    };
    let words = value.text()?.split(separates_words).filter(|word| !word.is_empty());
    let numbers: Option<Vec<_>> = words.map(number).collect();
    match numbers.as_deref().map(<[u32]>::as_chunks) {
        Some((corners @ [_, _, _, ..], [])) => Ok(corners.to_vec()),
        _ => Err(value.fault("this is no polygon", POLYGON_HELP)),
    }
}

pub(super) fn outlines(list: Value, cells: usize) -> Result<Vec<Vec<[u32; 2]>>> {
    match list.items()?.len() {
        count if count == cells => list.list(polygon),
        count => Err(list.key_fault(
            format!("there are {count} outlines, but the puzzle has {cells} cells"),
            "give one polygon for each cell",
        )),
    }
}

pub(super) fn facets(table: Value, setup: &Setup) -> Result<Vec<(String, Vec<Facet>)>> {
    if setup.outlines.is_empty() {
        let help = "give each cell a polygon under `outlines`";
        return Err(table.key_fault("facets are placed by the outlines of the cells", help));
    }
    let labels: HashSet<&str> = setup.solved.iter().map(|piece| &*piece.label).collect();
    let facet = |pair: Value| match Vec::from_iter(pair.items()?)[..] {
        [paint, corners] => Ok((colour(paint)?, polygon(corners)?)),
        _ => Err(pair.expected("a colour and a polygon, as in [\"red\", \"0,0 1,0 0.5,0.9\"]")),
    };
    let of_label = |entry: Value| {
        let facets = entry.list(facet)?;
        if !labels.contains(entry.key) {
            let cause = format!("the puzzle has no piece {}", entry.key);
            Err(entry.key_fault(cause, "name a label that `solved` has"))
        } else if facets.iter().map(|facet| facet.1.len()).sum::<usize>() > MOST_CORNERS {
            let cause = format!("the facets of a label may have at most {MOST_CORNERS} corners");
            Err(entry.key_fault(cause, "draw it more simply"))
        } else {
            Ok((entry.key.to_owned(), facets))
        }
    };
    table.entries()?.into_iter().map(of_label).collect()
}
