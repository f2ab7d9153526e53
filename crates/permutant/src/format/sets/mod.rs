//! The model that twsearch, ksolve+ and KPuzzle share: sets of numbered pieces, and every power of a
//! move as one move.

pub(super) mod derived;
pub(super) mod plan;
pub(super) mod position;
pub(super) mod rotations;

use super::draft::{Text, gather};
use super::notation::words::clipped;
use super::state::words::separates_words;
use crate::error::{Error, ErrorKind, Result, suggestion};
use crate::perm::{Change, ColdSort, Transform};
use crate::puzzle::Puzzle;
use crate::puzzle::dialect::{Dialect, Set, Sets};
use crate::puzzle::limits::MAX_CELLS;

impl Puzzle {
    /// Whether rules, costs or groups speak of its labels, which then cannot be changed.
    pub(crate) fn has_label_rules(&self) -> bool {
        !self.forbidden().is_empty()
            || !self.setup().blocks.is_empty()
            || !self.capabilities().is_unguarded
            || self.is_priced()
            || !self.setup().alike.is_empty()
    }

    pub(super) fn sets(&self) -> Option<&Sets> {
        if let Dialect::Sets(sets) = &self.setup().dialect { Some(sets) } else { None }
    }
}

impl Sets {
    pub(super) fn cells(&self) -> usize {
        self.list.last().map_or(0, |set| set.cells.end)
    }

    pub(super) fn orientations(&self) -> Vec<u8> {
        self.list.iter().flat_map(|set| set.cells.clone().map(|_| set.orientations)).collect()
    }

    pub(super) fn add(
        &mut self,
        name: &str,
        size: u32,
        orientations: u32,
        text: Text,
        at: &str,
    ) -> Result<()> {
        let fault = |cause: &str, help: String| {
            Err(text.fault(at, format!("set {} {cause}", clipped(name)), help))
        };
        let (start, size) = (self.cells(), size as usize);
        if name.is_empty() || name.len() > 100 || name.contains(|c| separates_words(c) || c == '/')
        {
            let help = "use a name of up to 100 bytes, without spaces, commas or slashes";
            return fault("has a name that a state could not spell", help.into());
        }
        if size == 0 || size > MAX_CELLS - start {
            let help = format!("a set has at least 1, and all together at most {MAX_CELLS}");
            return fault(&format!("has {size} pieces"), help);
        }
        let Some(orientations) = u8::try_from(orientations).ok().filter(|&count| count > 0) else {
            return fault(&format!("has {orientations} orientations"), "give 1 to 255".into());
        };
        if self.by_name.insert(name.into(), self.list.len()).is_some() {
            return fault("is declared twice", "rename one of them".into());
        }
        self.list.push(Set { name: name.into(), cells: start..start + size, orientations });
        Ok(())
    }

    pub(super) fn named(&self, name: &str, text: Text, at: &str) -> Result<&Set> {
        self.by_name.get(name).map(|&index| &self.list[index]).ok_or_else(|| {
            let help = suggestion(name, self.list.iter().map(|set| set.name.as_str()));
            text.fault(at, format!("the puzzle has no set {}", clipped(name)), help)
        })
    }

    /// The label of a piece whose number is counted from 1.
    pub(super) fn label(&self, set: &Set, number: u32) -> String {
        if self.list.len() == 1 { number.to_string() } else { format!("{}.{number}", set.name) }
    }
}

/// The number that [`Sets::label`] was given.
pub(super) fn number_of(label: &str) -> Option<u32> {
    label.rsplit('.').next()?.parse().ok()
}

/// The distinct labels in order of their numbers. `Illegal` and `CPOS` count in this order.
pub(super) fn ranked<'a>(labels: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = std::collections::HashSet::new();
    let mut labels: Vec<_> = labels.filter(|&label| seen.insert(label)).collect();
    labels.cold_sort_by_key(|label| number_of(label));
    labels
}

/// Which cell's entry gives the twist of a piece that moves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Twists {
    BySource,
    ByDestination,
}

/// A move being read, set by set.
pub(super) struct MoveParts<'a> {
    pub name: &'a str,
    pub base: u32,
    pub twists: Twists,
    pub changes: Vec<Change>,
}

impl MoveParts<'_> {
    /// `twists` is empty, or as long as `sources`. `fault` makes the error of a cause and its fix.
    pub fn add(
        &mut self,
        set: &Set,
        sources: &[u32],
        twists: &[u8],
        fault: impl Fn(String, &str) -> Error,
    ) -> Result<()> {
        let changes = gather(sources, self.base).map_err(|why| {
            let cause = format!("move {} is no permutation of {}: {why}", self.name, set.name);
            fault(cause, "list each piece once")
        })?;
        let start = set.cells.start;
        self.changes.extend(changes.into_iter().map(|Change { to, from, .. }| {
            let entry = if self.twists == Twists::BySource { from } else { to };
            Change { to: start + to, from: start + from, twist: *twists.get(entry).unwrap_or(&0) }
        }));
        Ok(())
    }

    pub fn finish(self) -> Transform {
        Transform::from_changes(self.changes).expect("each set is permuted once")
    }
}

pub(super) fn check_orientation(set: &Set, value: u32, text: Text, at: &str) -> Result<u8> {
    u8::try_from(value).ok().filter(|&value| value < set.orientations).ok_or_else(|| {
        let Set { name, orientations, .. } = set;
        let help = format!("{name} has orientations 0 to {}", orientations - 1);
        text.fault(at, format!("{value} is no orientation of {name}"), help)
    })
}

pub(super) fn no_sets(kind: ErrorKind) -> Error {
    Error::new(kind, "this names sets of pieces, but the puzzle has none")
        .with_help("give the .tws, .def or KPuzzle definition that it was written for")
}
