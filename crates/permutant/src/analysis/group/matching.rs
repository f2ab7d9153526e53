//! The ways in which the pieces of one orbit could be laid out to meet a pattern, if they could be
//! taken out and put back at will. What matters of each way is its residue.

use super::orbits::PieceOrbit;
use crate::analysis::points::PointAction;
use crate::perm::{ColdSort, is_odd};
use crate::puzzle::{Label, Piece, State, Want};
use crate::resources::{Quota, Stop};

/// Choices tried beyond the first way. Only goals that mask parts of pieces leave so many.
const MOST_CHOICES: usize = 1 << 12;

/// The parity of a rearrangement of one orbit, and the sum of its twists.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Residue {
    pub odd: bool,
    pub twist: usize,
}

impl Residue {
    /// The residues of an orbit are numbered below twice its turns.
    pub fn number(self) -> usize {
        2 * self.twist + usize::from(self.odd)
    }

    pub fn numbered(number: usize) -> Self {
        Self { odd: number % 2 == 1, twist: number / 2 }
    }

    pub fn plus(self, other: Self, turns: usize) -> Self {
        Self { odd: self.odd != other.odd, twist: (self.twist + other.twist) % turns }
    }

    pub fn minus(self, other: Self, turns: usize) -> Self {
        self.plus(Self { twist: turns - other.twist, ..other }, turns)
    }
}

/// Pieces that look the same.
pub(super) struct LookAlikes {
    /// What the points of a slot show, with the piece turned so that this comes first in order.
    face: Vec<Piece>,
    pub slots: Vec<usize>,
}

/// The pieces that a state has in one orbit.
pub(super) struct OrbitContents<'a> {
    orbit: &'a PieceOrbit,
    pub kinds: Vec<LookAlikes>,
    /// The sum of the turns that make each piece show the face of its kind.
    twist: usize,
}

/// The residues of the ways to meet a pattern.
#[derive(Clone, Debug)]
pub(super) struct Ways {
    /// By number. There is a way for each that is set.
    pub residues: Vec<bool>,
    /// Whether there are no others.
    pub complete: bool,
    /// If there is no way: a slot for which no piece is left, and a slot whose piece is left over.
    pub misfit: (Option<usize>, Option<usize>),
}

impl Ways {
    pub fn list(&self) -> impl Iterator<Item = Residue> + '_ {
        (0..self.residues.len()).filter(|&n| self.residues[n]).map(Residue::numbered)
    }
}

/// A slot that wants something, and the kinds that it takes, each at these turns.
struct SlotDemand {
    slot: usize,
    choices: Vec<(usize, Vec<usize>)>,
}

fn rotated<T>(face: &[T], by: usize) -> impl Iterator<Item = &T> {
    face[by..].iter().chain(&face[..by])
}

impl<'a> OrbitContents<'a> {
    pub fn of(orbit: &'a PieceOrbit, points: &PointAction, state: &State) -> Self {
        let (tracks, mut twist) = (orbit.tracks.len(), 0);
        let canonical = |slot| {
            let mut face: Vec<Piece> = orbit.points(slot).map(|p| points.shown(state, p)).collect();
            let order =
                |a: &usize, b: &usize| rotated(&face, a * tracks).cmp(rotated(&face, b * tracks));
            let turn = (0..orbit.turns).min_by(order).unwrap_or(0);
            twist += turn;
            face.rotate_left(turn * tracks);
            (face, slot)
        };
        let mut faces: Vec<(Vec<Piece>, usize)> = (0..orbit.slots).map(canonical).collect();
        faces.cold_sort();
        let mut kinds: Vec<LookAlikes> = Vec::new();
        for (face, slot) in faces {
            match kinds.last_mut().filter(|kind| kind.face == face) {
                Some(kind) => kind.slots.push(slot),
                None => kinds.push(LookAlikes { face, slots: vec![slot] }),
            }
        }
        Self { orbit, kinds, twist }
    }

    /// The orientations that a piece of this kind shows.
    pub fn looks(&self, kind: &LookAlikes) -> usize {
        let same =
            |&turn: &usize| rotated(&kind.face, turn * self.orbit.tracks.len()).eq(&kind.face);
        (1..self.orbit.turns).find(same).unwrap_or(self.orbit.turns)
    }

    pub fn ways(
        &self,
        points: &PointAction,
        pattern: &[Want],
        quota: &mut Quota<'_>,
    ) -> Result<Ways, Stop> {
        let demands = self.demands(points, pattern, quota)?;
        let residues = vec![false; 2 * self.orbit.turns];
        let mut ways = Ways { residues, complete: true, misfit: (None, None) };
        let mut left: Vec<usize> = self.kinds.iter().map(|kind| kind.slots.len()).collect();
        let (mut chosen, mut next, mut retreats) = (Vec::new(), 0, 0);
        loop {
            quota.spend(8)?;
            if let Some(demand) = demands.get(chosen.len()) {
                let untried = &demand.choices[next..];
                if let Some(skipped) = untried.iter().position(|(kind, _)| left[*kind] > 0) {
                    left[untried[skipped].0] -= 1;
                    chosen.push(std::mem::take(&mut next) + skipped);
                    continue;
                }
                ways.misfit.0.get_or_insert(demand.slot);
            } else {
                quota.spend(self.orbit.places() * 4)?;
                self.record(&demands, &chosen, &mut ways.residues);
                if ways.residues.iter().all(|&found| found) {
                    return Ok(ways);
                }
            }
            let Some(last) = chosen.pop() else { break };
            let choices = &demands[chosen.len()].choices;
            left[choices[last].0] += 1;
            next = last + 1;
            retreats += usize::from(next < choices.len());
            if retreats > MOST_CHOICES {
                return Ok(Ways { complete: false, ..ways });
            }
        }
        if demands.len() == self.orbit.slots {
            let mut takers = vec![0; self.kinds.len()];
            demands.iter().flat_map(|d| &d.choices).for_each(|(kind, _)| takers[*kind] += 1);
            let spare = self.kinds.iter().zip(takers).filter(|(kind, n)| kind.slots.len() > *n);
            ways.misfit.1 = spare.min_by_key(|(_, takers)| *takers).map(|(kind, _)| kind.slots[0]);
        }
        Ok(ways)
    }

    /// The choosiest first. Slots that take anything are left out.
    fn demands(
        &self,
        points: &PointAction,
        pattern: &[Want],
        quota: &mut Quota<'_>,
    ) -> Result<Vec<SlotDemand>, Stop> {
        let PieceOrbit { slots, turns, tracks } = self.orbit;
        let mut bearers: Vec<(Label, usize)> = Vec::new();
        for (number, kind) in self.kinds.iter().enumerate() {
            bearers.extend(kind.face.iter().map(|piece| (piece.label, number)));
        }
        bearers.cold_sort();
        bearers.dedup();
        let (mut demands, mut wants) = (Vec::new(), Vec::new());
        for slot in 0..*slots {
            wants.clear();
            wants.extend(self.orbit.points(slot).map(|point| points.wanted(pattern, point)));
            let Some(label) = wants.iter().find_map(|want| want.label()) else { continue };
            let first = bearers.partition_point(|bearer| bearer.0 < label);
            let mut choices = Vec::new();
            for &(_, kind) in bearers[first..].iter().take_while(|bearer| bearer.0 == label) {
                quota.spend(40 + 4 * wants.len())?;
                let fits = |&turn: &usize| {
                    let face = rotated(&self.kinds[kind].face, turn * tracks.len());
                    wants.iter().zip(face).all(|(want, &piece)| want.accepts(piece))
                };
                let fitting: Vec<usize> = (0..*turns).filter(fits).collect();
                if !fitting.is_empty() {
                    choices.push((kind, fitting));
                }
            }
            demands.push(SlotDemand { slot, choices });
        }
        demands.cold_sort_by_key(|demand| demand.choices.len());
        Ok(demands)
    }

    /// Sets the residues of all the ways that put these kinds in these slots.
    fn record(&self, demands: &[SlotDemand], chosen: &[usize], residues: &mut [bool]) {
        let PieceOrbit { slots, turns, .. } = *self.orbit;
        let open = slots - demands.len();
        let mut sums = vec![open > 0; turns];
        sums[self.twist % turns] = true;
        // The one open slot, if there is one, takes the piece that is left: the sum of all slots
        // less the sum of those taken.
        let (mut sources, mut spare) = (vec![None; slots], slots * (slots - 1) / 2);
        for (demand, &choice) in demands.iter().zip(chosen) {
            let (kind, fitting) = &demand.choices[choice];
            sources[demand.slot] = Some(self.kinds[*kind].slots[0]);
            spare = spare.wrapping_sub(self.kinds[*kind].slots[0]);
            match fitting[..] {
                [turn] => sums.rotate_right(turn),
                _ => {
                    let reached = |sum| fitting.iter().any(|t| sums[(sum + turns - t) % turns]);
                    sums = (0..turns).map(reached).collect();
                }
            }
        }
        // Two pieces that can swap unnoticed change the parity and keep the sum.
        let odd = (open < 2 && self.kinds.len() == slots)
            .then(|| is_odd(sources.iter().map(|source| source.unwrap_or(spare)).collect()));
        for (number, found) in residues.iter_mut().enumerate() {
            let residue = Residue::numbered(number);
            *found |= sums[residue.twist] && odd.is_none_or(|odd| odd == residue.odd);
        }
    }
}
