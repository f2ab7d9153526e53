//! What the readers of other tools' definitions share: errors that point into the text, and a
//! [`Setup`] that is held to the limits while it grows.

use super::text::place;
use crate::error::{Error, ErrorKind, Result};
use crate::perm::{Change, Transform};
use crate::puzzle::limits::{MAX_CHANGES, MAX_DERIVATION_WORK, MAX_MOVES};
use crate::puzzle::setup::{Generator, Part, Setup};
use crate::puzzle::{Closure, Puzzle};

/// A text being read. Slices of it stand for places in it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Text<'a> {
    pub all: &'a str,
    pub kind: ErrorKind,
}

impl Text<'_> {
    pub fn fault(self, at: &str, cause: impl Into<String>, help: impl Into<String>) -> Error {
        self.blame(at, Error::new(self.kind, cause).with_help(help))
    }

    pub fn blame(self, at: &str, error: Error) -> Error {
        let start = self.offset(at);
        error.at(place(self.all, start..start + at.len()))
    }

    pub fn offset(self, part: &str) -> usize {
        part.as_ptr().addr().saturating_sub(self.all.as_ptr().addr()).min(self.all.len())
    }
}

pub(crate) struct DraftSetup<'a> {
    pub text: Text<'a>,
    pub setup: Setup,
    /// Where each part of the setup was written.
    pub places: Vec<(Part, &'a str)>,
    changes: usize,
}

impl<'a> DraftSetup<'a> {
    pub fn new(text: Text<'a>, name: &str, closure: Closure) -> Self {
        let setup = Setup { name: name.into(), closure, ..Setup::default() };
        Self { text, setup, places: Vec::new(), changes: 0 }
    }

    pub fn add_move(&mut self, generator: Generator, at: &'a str) -> Result<()> {
        self.changes += generator.transform.changes().len();
        if self.setup.generators.len() == MAX_MOVES || self.changes > MAX_CHANGES {
            return Err(too_many_moves(self.text, at));
        }
        self.places.push((Part::Generator(self.setup.generators.len()), at));
        self.setup.generators.push(generator);
        Ok(())
    }

    pub fn finish(self) -> Result<Puzzle> {
        let Self { text, setup, places, .. } = self;
        if !setup.generators.iter().any(|generator| generator.searched) {
            let help = "define at least one";
            return Err(text.fault(&text.all[..0], "the puzzle has no moves", help));
        }
        Puzzle::new(setup).map_err(|fault| {
            match places.iter().find(|(part, _)| *part == fault.part) {
                Some((_, at)) => text.blame(at, fault.error),
                None => fault.error,
            }
        })
    }
}

pub(super) fn too_many_moves(text: Text, at: &str) -> Error {
    let cause = format!(
        "the moves pass the limit of {MAX_MOVES} moves or {MAX_CHANGES} changed cells in all"
    );
    text.fault(at, cause, "list fewer moves")
}

/// The changes that take the piece of cell `sources[i]` to cell `i`, or why they are no
/// permutation. Cells are counted from `base`.
pub(super) fn gather(sources: &[u32], base: u32) -> Result<Vec<Change>, String> {
    let mut seen = vec![false; sources.len()];
    let change = |(to, &source): (usize, &u32)| {
        let from = source.wrapping_sub(base) as usize;
        match seen.get_mut(from).map(|seen| std::mem::replace(seen, true)) {
            Some(false) => Ok(Change { to, from, twist: 0 }),
            Some(true) => Err(format!("it lists {source} twice")),
            None => {
                let last = sources.len() - 1 + base as usize;
                Err(format!("it lists {source}, which is not from {base} to {last}"))
            }
        }
    };
    sources.iter().enumerate().map(change).collect()
}

/// Refuses cycles such as `(12)(34)`, which as they stand would move nothing.
pub(super) fn check_commas(changes: &[Change]) -> Result<(), (String, &'static str)> {
    let stays = |change: &Change| (change.from, change.twist) == (change.to, 0);
    match changes.iter().map(|change| change.to + 1).find(|&number| number > 10) {
        Some(number) if changes.iter().all(stays) => Err((
            format!("({number}) may be a cycle of digits, or one number that stays where it is"),
            "part the numbers, as in (1,2,3); () moves nothing",
        )),
        _ => Ok(()),
    }
}

/// Multiplies moves, up to a limit on the work: a short text can ask for a great deal.
pub(super) struct Products<'a> {
    pub text: Text<'a>,
    orientations: Vec<u8>,
    work: usize,
}

impl<'a> Products<'a> {
    pub fn new(text: Text<'a>, orientations: Vec<u8>) -> Self {
        Self { text, orientations, work: 0 }
    }

    pub fn charge(&mut self, cells: usize, at: &str) -> Result<()> {
        self.work += cells;
        if self.work > MAX_DERIVATION_WORK {
            let cause =
                format!("the products pass the limit of {MAX_DERIVATION_WORK} changed cells");
            return Err(self.text.fault(
                at,
                cause,
                "write the longest of them out as permutations",
            ));
        }
        Ok(())
    }

    pub fn then(&mut self, first: &Transform, next: &Transform, at: &str) -> Result<Transform> {
        self.charge(first.changes().len() + next.changes().len(), at)?;
        Ok(first.then(next, &self.orientations))
    }

    pub fn power(&mut self, base: &Transform, exponent: i64, at: &str) -> Result<Transform> {
        let times = exponent.unsigned_abs();
        self.charge(base.changes().len() * (2 * times.max(1).ilog2() as usize + 1), at)?;
        let power = base.repeated(times, &self.orientations);
        Ok(if exponent < 0 { power.inverse(&self.orientations) } else { power })
    }

    /// `outer`, `inner`, and then `outer` undone.
    pub fn conjugate(
        &mut self,
        outer: &Transform,
        inner: &Transform,
        at: &str,
    ) -> Result<Transform> {
        let (there, back) = (self.then(outer, inner, at)?, self.power(outer, -1, at)?);
        self.then(&there, &back, at)
    }
}
