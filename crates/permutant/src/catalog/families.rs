//! The definition of each built-in puzzle.

use std::ops::RangeInclusive;

use crate::error::{Error, ErrorKind, Result};
use crate::perm::{Change, Transform};
use crate::puzzle::limits::MAX_CELLS;
use crate::puzzle::setup::{Generator, NamedPiece, Setup, SlideSetup};
use crate::puzzle::{Layout, Puzzle};

/// The flips of N pancakes change N²/2 cells in all.
const MAX_PANCAKES: usize = 4096;

pub(super) fn magic_square() -> Result<Setup> {
    let turn = cycle("C", [1, 6, 5, 2])?;
    magic_board("Magic square", [turn, cycle("D", [0, 4])?])
}

pub(super) fn magic_square_ioi() -> Result<Setup> {
    magic_board("Magic square (IOI)", [cycle("C", [1, 2, 5, 6])?])
}

fn magic_board(name: &str, others: impl IntoIterator<Item = Generator>) -> Result<Setup> {
    let shift = generator("B", [3, 0, 1, 2, 5, 6, 7, 4].into_iter().zip(0..))?;
    let moves = [reversal("A", 8)?, shift].into_iter().chain(others).collect();
    let rows = [[0, 1, 2, 3], [7, 6, 5, 4]].map(|row| row.map(Some).to_vec()).to_vec();
    Ok(Setup { layout: Some(Layout { rows }), ..numbered(name.into(), 8, moves) })
}

pub(super) fn slide(size: SizeText) -> Result<Setup> {
    let (rows, columns) = size.shape()?;
    let cells = rows * columns;
    Puzzle::check_size(cells, 0, 0)?;
    Ok(Setup {
        name: size.name(format_args!("{rows}x{columns}")),
        solved: (1..cells).chain([0]).map(NamedPiece::upright).collect(),
        layout: Some(Layout::grid(rows, columns)),
        slide: Some(SlideSetup { blank: "0".into(), ..SlideSetup::default() }),
        ..Setup::default()
    })
}

pub(super) fn pancake(size: SizeText) -> Result<Setup> {
    let cells = size.count(2..=MAX_PANCAKES)?;
    Puzzle::check_size(cells, cells, cells * cells / 2)?;
    let flips = largest_first(2..=cells, &|count| reversal(format!("R{count}"), count))?;
    Ok(numbered(size.name(cells), cells, flips))
}

pub(super) fn burnt_pancake(size: SizeText) -> Result<Setup> {
    let cells = size.count(1..=MAX_PANCAKES)?;
    Puzzle::check_size(cells, cells, cells * (cells + 1) / 2)?;
    let flip = |count: usize| {
        let changes = (0..count).map(|to| Change { to, from: count - 1 - to, twist: 1 });
        checked(format!("R{count}"), changes.collect())
    };
    let setup = numbered(size.name(cells), cells, largest_first(1..=cells, &flip)?);
    Ok(Setup { orientations: vec![2; cells], ..setup })
}

/// In rising order, though not made so: what one frees on the heap is then large enough for the next.
fn largest_first(
    sizes: RangeInclusive<usize>,
    make: &dyn Fn(usize) -> Result<Generator>,
) -> Result<Vec<Generator>> {
    let mut all: Vec<_> = sizes.rev().map(make).collect::<Result<_>>()?;
    all.reverse();
    Ok(all)
}

pub(super) fn lrx(size: SizeText) -> Result<Setup> {
    let cells = size.count(2..=MAX_CELLS)?;
    ring(size.name(cells), cells, 2)
}

pub(super) fn lx(size: SizeText) -> Result<Setup> {
    let mut setup = lrx(size)?;
    setup.generators.retain(|generator| generator.name != "R");
    Ok(setup)
}

pub(super) fn topspin(size: SizeText) -> Result<Setup> {
    let (cells, reversed) = size.count_and_part(2..=MAX_CELLS)?;
    ring(size.name(format_args!("{cells},{reversed}")), cells, reversed)
}

fn ring(name: String, cells: usize, reversed: usize) -> Result<Setup> {
    Puzzle::check_size(cells, 3, 2 * cells + reversed)?;
    let shifts = [cycle("L", (0..cells).rev())?, cycle("R", 0..cells)?];
    Ok(numbered(name, cells, shifts.into_iter().chain([reversal("X", reversed)?]).collect()))
}

pub(super) fn loopover(size: SizeText) -> Result<Setup> {
    let (rows, columns) = size.shape()?;
    Puzzle::check_size(rows * columns, 2 * (rows + columns), 4 * rows * columns)?;
    let row = |r: usize| r * columns..(r + 1) * columns;
    let column = |c: usize| (0..rows).map(move |r| r * columns + c);
    let down = (0..columns).map(|c| cycle(format!("D{}", c + 1), column(c)));
    let left = (0..rows).map(|r| cycle(format!("L{}", r + 1), row(r).rev()));
    let right = (0..rows).map(|r| cycle(format!("R{}", r + 1), row(r)));
    let up = (0..columns).map(|c| cycle(format!("U{}", c + 1), column(c).rev()));
    let mut moves: Vec<_> = down.chain(left).chain(right).chain(up).collect::<Result<_>>()?;
    // A line of one cell cannot shift.
    moves.retain(|shift| !shift.transform.is_identity());
    let setup = numbered(size.name(format_args!("{rows}x{columns}")), rows * columns, moves);
    Ok(Setup { layout: Some(Layout::grid(rows, columns)), ..setup })
}

/// A light is a piece `0` with two orientations, which a state shows as 0 and 1.
pub(super) fn lights_out(size: SizeText) -> Result<Setup> {
    let (rows, columns) = size.shape()?;
    let cells = rows * columns;
    Puzzle::check_size(cells, cells, 5 * cells)?;
    let layout = Layout::grid(rows, columns);
    let neighbours = layout.neighbours();
    let press = |(row, column, cell): (usize, usize, usize)| {
        let lights = neighbours[cell].into_iter().flatten().chain([cell]);
        let changes = lights.map(|to| Change { to, from: to, twist: 1 });
        checked(format!("r{}c{}", row + 1, column + 1), changes.collect())
    };
    let generators = layout.places().map(press).collect::<Result<_>>()?;
    Ok(Setup {
        name: size.name(format_args!("{rows}x{columns}")),
        solved: vec![NamedPiece::upright(0); cells],
        orientations: vec![2; cells],
        layout: Some(layout),
        generators,
        ..Setup::default()
    })
}

/// A puzzle whose pieces are 1 to `cells`, solved when they are in order.
fn numbered(name: String, cells: usize, generators: Vec<Generator>) -> Setup {
    let solved = (1..=cells).map(NamedPiece::upright).collect();
    Setup { name, solved, generators, ..Setup::default() }
}

/// The piece in each of `cells` goes to the next, and the last to the first.
fn cycle(
    name: impl Into<String>,
    cells: impl IntoIterator<Item = usize, IntoIter: Clone>,
) -> Result<Generator> {
    let cells = cells.into_iter();
    generator(name, cells.clone().zip(cells.cycle().skip(1)))
}

/// Reverses the first `count` cells.
fn reversal(name: impl Into<String>, count: usize) -> Result<Generator> {
    generator(name, (0..count).zip((0..count).rev()))
}

/// The move in which each piece makes one of `journeys`, given as `(from, to)`.
pub(super) fn generator(
    name: impl Into<String>,
    journeys: impl Iterator<Item = (usize, usize)>,
) -> Result<Generator> {
    checked(name.into(), journeys.map(|(from, to)| Change { to, from, twist: 0 }).collect())
}

fn checked(name: String, changes: Vec<Change>) -> Result<Generator> {
    let transform = Transform::from_changes(changes);
    let fault = || Error::new(ErrorKind::System, "a built-in move is no permutation");
    Ok(Generator::new(name, transform.ok_or_else(fault)?))
}

const TIMES: [char; 3] = ['x', 'X', '×'];

/// What follows the colon of a name. Its numbers are checked before anything is made of them.
#[derive(Clone, Copy)]
pub(super) struct SizeText<'a> {
    /// Those of the [`super::Builtin`].
    pub pattern: &'static str,
    pub example: &'static str,
    pub text: &'a str,
}

impl SizeText<'_> {
    /// The name as the catalog spells it, given its size.
    pub fn name(self, size: impl std::fmt::Display) -> String {
        format!("{}:{size}", self.family())
    }

    /// `N`, which may also be spelt `NxNxN`.
    pub fn side(self, range: RangeInclusive<usize>) -> Result<usize> {
        match self.text.split(TIMES).collect::<Vec<_>>()[..] {
            [text, second, third] if text == second && text == third => Self { text, ..self },
            _ => self,
        }
        .count(range)
    }

    /// `N`.
    pub fn count(self, range: RangeInclusive<usize>) -> Result<usize> {
        self.within("N", self.number(self.text, "a size")?, range)
    }

    /// `N,K`, with K from 2 to N.
    pub fn count_and_part(self, range: RangeInclusive<usize>) -> Result<(usize, usize)> {
        let (count, part) = self.pair(&[','], "two sizes")?;
        Ok((self.within("N", count, range)?, self.within("K", part, 2..=count)?))
    }

    /// Two numbers with a comma between, each with its letter and its range.
    pub fn two_counts(
        self,
        first: (&str, RangeInclusive<usize>),
        second: (&str, RangeInclusive<usize>),
    ) -> Result<(usize, usize)> {
        let counts = self.pair(&[','], "two sizes")?;
        Ok((self.within(first.0, counts.0, first.1)?, self.within(second.0, counts.1, second.1)?))
    }

    /// `RxC`.
    pub fn shape(self) -> Result<(usize, usize)> {
        let (rows, columns) = self.pair(&TIMES, "a shape")?;
        self.within("R times C", rows.saturating_mul(columns), 2..=MAX_CELLS)?;
        Ok((rows, columns))
    }

    fn family(self) -> &'static str {
        split(self.pattern).0
    }

    fn pair(self, separators: &[char], needed: &str) -> Result<(usize, usize)> {
        let (first, second) = self.text.split_once(separators).unwrap_or((self.text, ""));
        Ok((self.number(first, needed)?, self.number(second, needed)?))
    }

    fn number(self, digits: &str, needed: &str) -> Result<usize> {
        let digits = digits.trim();
        if !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) {
            // Only an overflow fails here, and every range refuses the largest number.
            return Ok(digits.parse().unwrap_or(usize::MAX));
        }
        let mut cause = format!("{} needs {needed}", self.family());
        if !self.text.is_empty() {
            cause += &format!(", not {:?}", self.text);
        }
        let Self { pattern, example, .. } = self;
        Err(Error::new(ErrorKind::Definition, cause)
            .with_help(format!("write {pattern}, as in {example}")))
    }

    fn within(self, what: &str, value: usize, range: RangeInclusive<usize>) -> Result<usize> {
        if range.contains(&value) {
            return Ok(value);
        }
        let (pattern, least, most) = (self.pattern, range.start(), range.end());
        Err(Error::new(ErrorKind::Definition, format!("{} is out of range", self.name(self.text)))
            .with_help(format!("in {pattern}, {what} is from {least} to {most}")))
    }
}

/// The family, and what follows its colon.
pub(super) fn split(name: &str) -> (&str, &str) {
    name.split_once(':').unwrap_or((name, ""))
}
