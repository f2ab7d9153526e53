//! Why a state cannot reach a pattern, in words that point at the pieces.

use num_bigint::BigUint;
use num_integer::Integer;

use super::matching::Residue;
use super::quotient::Constraint;
use crate::puzzle::{Piece, Want};

/// The most moves, cells or orbits that a reason lists.
const MOST_NAMED: usize = 6;

impl Constraint<'_> {
    /// A piece that cannot get to where it is wanted, however the others lie.
    pub fn misplaced_piece(&self) -> Option<String> {
        let mut cells = self.orbits.fixed.iter().map(|&point| self.points.cell(point));
        if let Some(cell) = cells.find(|&c| !self.pattern[c].accepts(self.start.pieces[c])) {
            return Some(format!(
                "{} the piece in {}, which is {} where the goal has {}",
                self.nothing_moves(),
                self.cell_list(&[cell]),
                self.text(Want::Piece(self.start.pieces[cell])),
                self.text(self.pattern[cell]),
            ));
        }
        let mut hopeless = self.ways.iter().enumerate().filter(|(_, ways)| ways.complete);
        let (orbit, ways) = hopeless.find(|(_, ways)| ways.list().next().is_none())?;
        let cells = self.cells(orbit, ways.misfit.0?);
        let wanted =
            format!("{} in {}", self.face(&cells, |c| self.pattern[c]), self.cell_list(&cells));
        Some(match ways.misfit.1 {
            Some(slot) if cells.len() > 1 => format!(
                "{} move as one piece, which shows {} and fits nowhere that it can get to; no \
                 piece is left to show {wanted}",
                self.cell_list(&self.cells(orbit, slot)),
                self.shown(orbit, slot),
            ),
            Some(slot) => format!(
                "{} can never get to where the goal wants it, and nothing can bring {wanted}",
                self.piece(orbit, slot)
            ),
            None => format!("the goal has {wanted}, and no such piece is left that can get there"),
        })
    }

    /// Why no element of the group will do, though every piece can get to its place.
    /// `residues` has, for each orbit, the generators whose residue there is not zero.
    pub fn broken_law(&self, residues: &[Vec<(usize, Residue)>]) -> String {
        let twisted = (0..residues.len()).find_map(|orbit| self.twisted(orbit, &residues[orbit]));
        twisted.or_else(|| self.odd(residues)).unwrap_or_else(|| {
            "each piece can get to its place, but no sequence of moves brings them all there at once"
                .into()
        })
    }

    fn twisted(&self, orbit: usize, residues: &[(usize, Residue)]) -> Option<String> {
        let turns = self.orbits.list[orbit].turns;
        let step = residues.iter().fold(turns, |step, (_, residue)| step.gcd(&residue.twist));
        if self.ways[orbit].list().any(|way| way.twist.is_multiple_of(step)) {
            return None;
        }
        let verb = if turns == 2 { "flipped" } else { "twisted" };
        let law = match step == turns {
            true => "no move changes the sum of their orientations".to_owned(),
            false => format!("moves change the sum of their orientations only in steps of {step}"),
        };
        let slots = self.orbits.list[orbit].slots;
        Some(match self.wrong_slots(orbit)[..] {
            [slot] if self.named_piece(orbit, slot).is_some() => {
                format!(
                    "{} is {verb}. It is one of {slots} that change places, and {law}",
                    self.piece(orbit, slot)
                )
            }
            [slot] => format!(
                "one piece is {verb}: {}. It is one of {slots} that change places, and {law}",
                self.piece(orbit, slot)
            ),
            _ => format!("one piece is {verb} among {}, and {law}", self.family(orbit)),
        })
    }

    /// Finds orbits whose parities add up to zero under every move, but not on the way to the goal.
    fn odd(&self, residues: &[Vec<(usize, Residue)>]) -> Option<String> {
        // Gaussian elimination. Bit 0 of a row is the parity needed, and the rest are the moves'.
        let mut rows: Vec<(BigUint, BigUint)> = Vec::new();
        for (orbit, ways) in self.ways.iter().enumerate() {
            let odd = ways.list().next()?.odd;
            if ways.list().any(|way| way.odd != odd) {
                continue;
            }
            let (mut row, mut members) = (BigUint::from(odd), BigUint::from(1u8) << orbit);
            for &(generator, residue) in &residues[orbit] {
                row.set_bit(generator as u64 + 1, residue.odd);
            }
            for (other, others) in &rows {
                if row.bit(other.bits() - 1) {
                    row ^= other;
                    members ^= others;
                }
            }
            match row.bits() {
                0 => {}
                1 => return Some(self.swapped((0..=orbit).filter(|&o| members.bit(o as u64)))),
                _ => rows.push((row, members)),
            }
        }
        None
    }

    fn swapped(&self, orbits: impl Iterator<Item = usize>) -> String {
        let orbits: Vec<usize> = orbits.collect();
        let wrong = |&orbit: &usize| self.wrong_slots(orbit).into_iter().map(move |s| (orbit, s));
        match orbits.iter().flat_map(wrong).collect::<Vec<_>>()[..] {
            [(orbit, one), (same, other)] if orbit == same => format!(
                "the parity is wrong: {} and {} would have to swap places while the others keep \
                 theirs, and the moves can never do that",
                self.piece(orbit, one),
                self.piece(orbit, other),
            ),
            _ => format!(
                "the parity is wrong: two pieces are swapped among {}, and every move makes an \
                 even number of swaps among those",
                listed(orbits.iter().map(|&orbit| self.family(orbit)).collect()),
            ),
        }
    }

    fn wrong_slots(&self, orbit: usize) -> Vec<usize> {
        let is_wrong = |&slot: &usize| {
            self.cells(orbit, slot).iter().any(|&c| !self.pattern[c].accepts(self.start.pieces[c]))
        };
        (0..self.orbits.list[orbit].slots).filter(is_wrong).collect()
    }

    /// "no move changes", or "U and R never move" where the moves are restricted.
    fn nothing_moves(&self) -> String {
        match &self.points.puzzle.setup().selection {
            Some(names) if names.len() == 1 => format!("{} never moves", names[0]),
            Some(names) if (2..=MOST_NAMED).contains(&names.len()) => {
                format!("{} never move", listed(names.clone()))
            }
            _ => "no move changes".into(),
        }
    }

    /// "the 8 pieces like U-R-F (cells 9, 10 and 21)".
    fn family(&self, orbit: usize) -> String {
        format!("the {} pieces like {}", self.orbits.list[orbit].slots, self.piece(orbit, 0))
    }

    fn piece(&self, orbit: usize, slot: usize) -> String {
        let unnamed = || {
            format!("{} ({})", self.shown(orbit, slot), self.cell_list(&self.cells(orbit, slot)))
        };
        self.named_piece(orbit, slot).unwrap_or_else(unnamed)
    }

    /// "the UFR corner", for whichever piece lies there.
    fn named_piece(&self, orbit: usize, slot: usize) -> Option<String> {
        let cells = self.cells(orbit, slot);
        let (name, _) =
            self.points.puzzle.setup().cell_names.iter().find(|own| cells.contains(&own.1))?;
        Some(format!("the {name} {}", ["piece", "edge", "corner"][cells.len().min(3) - 1]))
    }

    fn cell_list(&self, cells: &[usize]) -> String {
        let name = |&cell: &usize| {
            self.points.puzzle.cell_name(cell).map_or_else(|| (cell + 1).to_string(), str::to_owned)
        };
        let noun = if cells.len() == 1 { "cell" } else { "cells" };
        format!("{noun} {}", listed(cells.iter().map(name).collect()))
    }

    fn shown(&self, orbit: usize, slot: usize) -> String {
        self.face(&self.cells(orbit, slot), |cell| Want::Piece(self.start.pieces[cell]))
    }

    fn cells(&self, orbit: usize, slot: usize) -> Vec<usize> {
        self.orbits.list[orbit].cells(slot, self.points)
    }

    fn face(&self, cells: &[usize], want: impl Fn(usize) -> Want) -> String {
        let shown = cells.iter().take(MOST_NAMED).map(|&cell| self.text(want(cell)));
        let more = (cells.len() > MOST_NAMED).then(|| "...".to_owned());
        shown.chain(more).collect::<Vec<_>>().join("-")
    }

    fn text(&self, want: Want) -> String {
        let name = |label| &self.points.puzzle.pieces().info(label).name;
        match want {
            Want::Any => "?".into(),
            Want::Label(label) | Want::Piece(Piece { label, orientation: 0 }) => {
                name(label).clone()
            }
            Want::Piece(Piece { label, orientation }) => format!("{}^{orientation}", name(label)),
        }
    }
}

/// "a, b and c".
fn listed(mut items: Vec<String>) -> String {
    if items.len() > MOST_NAMED {
        let more = items.split_off(MOST_NAMED - 1).len();
        items.push(format!("{more} more"));
    }
    match items.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}
