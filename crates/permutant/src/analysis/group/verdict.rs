//! Whether the group takes a state to a goal.

use super::quotient::Constraint;
use super::{Anatomy, Group};
use crate::analysis::Verdict;
use crate::puzzle::{Goal, State, Want};
use crate::resources::{Quota, Stop};

/// With wildcards, the most sets of cells that are left open in turn.
const MOST_EXCUSES: f64 = 1e5;

impl Group {
    pub fn verdict(
        &self,
        start: &State,
        goal: &Goal,
        quota: &mut Quota<'_>,
    ) -> Result<Verdict, Stop> {
        if self.reaches_everything() {
            return Ok(Verdict::Solvable);
        }
        let mut verdicts = Vec::new();
        for pattern in &goal.patterns {
            verdicts.push(match self.verdict_on(start, pattern, quota)? {
                Verdict::Solvable => return Ok(Verdict::Solvable),
                verdict => verdict,
            });
        }
        if goal.wildcards == 0 {
            return Ok(Verdict::any(verdicts));
        }
        for (pattern, verdict) in goal.patterns.iter().zip(&mut verdicts) {
            let Err(excused) = self.excuse(start, pattern, goal.wildcards, quota)? else {
                return Ok(Verdict::Solvable);
            };
            *verdict = match (excused, &verdict) {
                (Verdict::Unsolvable(_), Verdict::Unsolvable(reason)) => Verdict::Unsolvable(
                    format!("{reason}; the wildcards are too few to cover that"),
                ),
                (verdict, _) => verdict,
            };
        }
        Ok(Verdict::any(verdicts))
    }

    /// Whether all the cells are one giant, whose every residue the moves can make.
    fn reaches_everything(&self) -> bool {
        let Anatomy { points, orbits } = &self.anatomy;
        matches!(&orbits.list[..], [orbit] if orbit.slots == points.puzzle.cells()
            && orbit.places() == points.len()
            && self.spots.giants[0]
            && self.chain.orbit_sizes().eq([2 * orbit.turns]))
    }

    fn verdict_on(
        &self,
        start: &State,
        pattern: &[Want],
        quota: &mut Quota<'_>,
    ) -> Result<Verdict, Stop> {
        let mut constraint = self.anatomy.constraint(&self.spots, start, pattern, quota)?;
        if let Some(reason) = constraint.misplaced_piece() {
            return Ok(Verdict::Unsolvable(reason));
        }
        if self.meets(&constraint, quota)? {
            return Ok(Verdict::Solvable);
        }
        // Where the ways are not all known, suppose that every residue has one.
        let mut doubtful = false;
        for (ways, &giant) in constraint.ways.iter_mut().zip(&self.spots.giants) {
            if !ways.complete {
                ways.residues.fill(true);
                doubtful |= giant;
            }
        }
        Ok(match doubtful && self.meets(&constraint, quota)? {
            true => Verdict::Unknown,
            false => Verdict::Unsolvable(constraint.broken_law(&self.residues)),
        })
    }

    fn meets(&self, constraint: &Constraint<'_>, quota: &mut Quota<'_>) -> Result<bool, Stop> {
        let allows = |to, from| constraint.allows(to, from);
        Ok(self.chain.find(&allows, |quota| constraint.order(quota), quota)?.is_some())
    }

    /// The pattern with up to `wildcards` cells left open, so that it can be reached; or else the
    /// verdict.
    pub fn excuse(
        &self,
        start: &State,
        pattern: &[Want],
        wildcards: usize,
        quota: &mut Quota<'_>,
    ) -> Result<Result<Vec<Want>, Verdict>, Stop> {
        let strays = self.anatomy.least_mismatch(start, pattern);
        if strays > wildcards {
            return Ok(Err(Verdict::Unsolvable(format!(
                "at least {strays} cells will always differ"
            ))));
        }
        let cells: Vec<usize> = (0..pattern.len()).filter(|&c| pattern[c] != Want::Any).collect();
        let size = wildcards.min(cells.len());
        let sets = (0..size).map(|n| (cells.len() - n) as f64 / (size - n) as f64).product::<f64>();
        if sets > MOST_EXCUSES {
            return Ok(Err(Verdict::Unknown));
        }
        let mut excused: Vec<usize> = (0..size).collect();
        let mut verdict = Verdict::Unsolvable("no choice of wildcards makes it solvable".into());
        loop {
            let mut opened = pattern.to_vec();
            excused.iter().for_each(|&index| opened[cells[index]] = Want::Any);
            match self.verdict_on(start, &opened, quota)? {
                Verdict::Solvable => return Ok(Ok(opened)),
                Verdict::Unknown => verdict = Verdict::Unknown,
                Verdict::Unsolvable(_) => {}
            }
            let has_room = |&n: &usize| excused[n] + size - n < cells.len();
            let Some(last) = (0..size).rev().find(has_room) else { return Ok(Err(verdict)) };
            let next = excused[last] + 1;
            excused[last..].iter_mut().zip(next..).for_each(|(index, value)| *index = value);
        }
    }
}

impl Anatomy {
    /// How many cells want a label that cannot get to them, or of which too few can.
    fn least_mismatch(&self, start: &State, pattern: &[Want]) -> usize {
        let mut counted = vec![false; pattern.len()];
        let mut supply = vec![0usize; self.points.puzzle.pieces().labels.len()];
        let tracks = self.orbits.list.iter().flat_map(|orbit| &orbit.tracks).map(Vec::as_slice);
        let shortfall = |track: &[u32]| {
            let mut cells: Vec<usize> = track.iter().map(|&p| self.points.cell(p)).collect();
            cells.retain(|&cell| !std::mem::replace(&mut counted[cell], true));
            let held = || cells.iter().map(|&cell| usize::from(start.pieces[cell].label));
            held().for_each(|label| supply[label] += 1);
            let mut lacking = 0;
            for label in cells.iter().filter_map(|&cell| pattern[cell].label()) {
                let left = &mut supply[usize::from(label)];
                lacking += usize::from(*left == 0);
                *left = left.saturating_sub(1);
            }
            held().for_each(|label| supply[label] = 0);
            lacking
        };
        tracks.chain(self.orbits.fixed.chunks(1)).map(shortfall).sum()
    }
}
