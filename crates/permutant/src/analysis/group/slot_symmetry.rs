//! A puzzle's symmetries, as they act on the states of a skeleton.

use super::{Code, Skeleton};
use crate::analysis::Symmetry;

/// For each slot, the one whose piece it gets, and what each code becomes on the way.
#[derive(Clone, Debug)]
pub(crate) struct SlotSymmetry(Vec<(usize, [Code; 256])>);

impl SlotSymmetry {
    /// A group of at most `most` symmetries that keep distances from and to the skeleton's origin,
    /// without its identity.
    pub fn group(skeleton: &Skeleton, most: usize) -> Vec<Self> {
        let origin = skeleton.decode(&skeleton.origin);
        let group = Symmetry::group(&skeleton.puzzle, Some(&origin), most);
        let others = group[1..].iter().map(|symmetry| Self::of(skeleton, symmetry));
        others.collect::<Option<_>>().unwrap_or_default()
    }

    /// `None` if it does not take whole pieces to whole pieces.
    fn of(skeleton: &Skeleton, symmetry: &Symmetry) -> Option<Self> {
        let slot_of = skeleton.slots_of_cells();
        let mut arrives_from = slot_of.clone();
        symmetry.changes.iter().for_each(|change| arrives_from[change.to] = slot_of[change.from]);
        let mut slots = Vec::new();
        for points in &skeleton.points {
            let source = arrives_from[points[0].0]?;
            let is_whole = points.iter().all(|&(cell, _)| arrives_from[cell] == Some(source));
            slots.push(is_whole.then_some((source, [0; 256]))?);
        }
        // Filling an orbit with one code shows what becomes of that code in each of its slots.
        let orbit_of = |slot: usize| skeleton.kind(skeleton.origin[slot]).orbit;
        for kind in &skeleton.kinds {
            for code in kind.codes.clone() {
                let mut codes = skeleton.origin.clone();
                codes[skeleton.orbits[kind.orbit].0.clone()].fill(code as Code);
                let image = symmetry.image(&skeleton.puzzle, &skeleton.decode(&codes));
                for (slot, (source, carried)) in slots.iter_mut().enumerate() {
                    if orbit_of(*source) == kind.orbit {
                        let face = skeleton.face(&image, slot);
                        carried[code] = skeleton.code_of(orbit_of(slot), &face)?;
                    }
                }
            }
        }
        Some(Self(slots))
    }

    pub fn source(&self, slot: usize) -> usize {
        self.0[slot].0
    }

    /// What `code` becomes on its way to `slot`.
    pub fn carry(&self, slot: usize, code: Code) -> Code {
        self.0[slot].1[usize::from(code)]
    }

    pub fn image(&self, state: &[Code]) -> Vec<Code> {
        (0..state.len()).map(|slot| self.carry(slot, state[self.source(slot)])).collect()
    }
}
