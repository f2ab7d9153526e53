//! Which pieces a goal tells apart, and the states that meet it once the others are merged.

use std::collections::{BTreeSet, HashMap};

use crate::analysis::{Code, Skeleton};
use crate::perm::ColdSort;
use crate::puzzle::Pattern;

const MOST_GOALS: usize = 4096;
/// The pieces that listing the goals may try in slots.
const MOST_TRIES: usize = 1 << 20;

/// For each code of a skeleton, the least that no goal or rule tells from it, however both are turned.
pub(super) type Looks = [Code; 256];

fn codes_in(skeleton: &Skeleton, orbit: usize) -> impl Iterator<Item = Code> {
    let kinds = skeleton.kinds.iter().filter(move |kind| kind.orbit == orbit);
    kinds.flat_map(|kind| kind.codes.clone().map(|code| code as Code))
}

fn accepts(skeleton: &Skeleton, pattern: &Pattern, slot: usize, code: Code) -> bool {
    skeleton.shown(slot, code).all(|(cell, piece)| pattern[cell].accepts(piece))
}

pub(super) fn looks(skeleton: &Skeleton, patterns: &[&Pattern]) -> Looks {
    let (puzzle, mut looks) = (&skeleton.puzzle, [0; 256]);
    let mut watched = vec![false; puzzle.pieces().labels.len()];
    let forbidden = puzzle.forbidden().iter().flatten().map(|&(_, label)| label);
    let bound = puzzle.blocks().iter().flat_map(|block| block.labels.iter().copied());
    forbidden.chain(bound).for_each(|label| watched[usize::from(label)] = true);
    for (orbit, (slots, turns)) in skeleton.orbits.iter().enumerate() {
        let traits = |code: Code| {
            let is_met =
                |pattern| slots.clone().map(move |slot| accepts(skeleton, pattern, slot, code));
            let labels = skeleton.shown(slots.start, code).map(|(_, piece)| piece.label);
            let labels = labels.map(|label| watched[usize::from(label)].then_some(label));
            (
                patterns.iter().copied().flat_map(is_met).collect::<Vec<_>>(),
                labels.collect::<Vec<_>>(),
            )
        };
        let (mut by_traits, mut by_turns, mut colours) = (HashMap::new(), HashMap::new(), [0; 256]);
        for code in codes_in(skeleton, orbit) {
            colours[usize::from(code)] = *by_traits.entry(traits(code)).or_insert(code);
        }
        for code in codes_in(skeleton, orbit) {
            let colour = |turn| colours[usize::from(skeleton.turned(code, turn as u8))];
            let all: Vec<Code> = (0..*turns).map(colour).collect();
            looks[usize::from(code)] = *by_turns.entry(all).or_insert(code);
        }
    }
    looks
}

/// The arrangements of the origin's pieces that match a pattern, by their looks. `None` if there
/// are too many.
pub(super) fn list(
    skeleton: &Skeleton,
    patterns: &[&Pattern],
    looks: &Looks,
) -> Option<BTreeSet<Vec<Code>>> {
    let mut lister = GoalLister {
        kinds: [0; 256],
        spare: [0; 256],
        state: skeleton.origin.clone(),
        found: BTreeSet::new(),
        tries: 0,
    };
    for kind in &skeleton.kinds {
        let least = looks[kind.codes.clone()].iter().copied().min()?;
        lister.kinds[kind.codes.clone()].fill(least);
        lister.spare[usize::from(least)] += kind.count;
    }
    for pattern in patterns {
        let mut choices = Vec::new();
        for (orbit, (slots, _)) in skeleton.orbits.iter().enumerate() {
            choices.extend(slots.clone().map(|slot| {
                let fits = |&code: &Code| {
                    looks[usize::from(code)] == code && accepts(skeleton, pattern, slot, code)
                };
                (slot, codes_in(skeleton, orbit).filter(fits).collect::<Vec<_>>())
            }));
        }
        choices.cold_sort_by_key(|(_, codes)| codes.len());
        lister.fill(&choices)?;
    }
    Some(lister.found)
}

struct GoalLister {
    /// For each code, the least look among its turns.
    kinds: [Code; 256],
    spare: [usize; 256],
    state: Vec<Code>,
    found: BTreeSet<Vec<Code>>,
    tries: usize,
}

impl GoalLister {
    fn fill(&mut self, choices: &[(usize, Vec<Code>)]) -> Option<()> {
        let Some(((slot, codes), later)) = choices.split_first() else {
            self.found.insert(self.state.clone());
            return (self.found.len() <= MOST_GOALS).then_some(());
        };
        self.tries = Some(self.tries + codes.len()).filter(|&tries| tries <= MOST_TRIES)?;
        for &code in codes {
            let kind = usize::from(self.kinds[usize::from(code)]);
            if self.spare[kind] > 0 {
                (self.state[*slot], self.spare[kind]) = (code, self.spare[kind] - 1);
                self.fill(later)?;
                self.spare[kind] += 1;
            }
        }
        Some(())
    }
}
