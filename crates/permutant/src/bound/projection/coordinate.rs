//! One orbit with some of its pieces or turns blurred, and the numbering of its arrangements.

use std::ops::Range;

use hashbrown::HashMap;

use super::MOST_VALUES;
use crate::analysis::{Code, Skeleton, SlotMove};
use crate::resources::{Budget, Halt, Reservation, Watch};

/// What each code of one orbit looks like. Codes that look alike still do when they are turned.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Blur {
    pub orbit: usize,
    /// For each code, the least that looks the same.
    pub looks: Vec<Code>,
}

/// Coordinates, and about how many of their combinations can be reached.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Projection {
    pub(super) blurs: Vec<Blur>,
    pub(super) states: f64,
}

impl Blur {
    /// `colour` is given each slot and turn of the origin. `None` if it tells identical pieces
    /// apart, or does not respect turning.
    pub(super) fn new(
        skeleton: &Skeleton,
        orbit: usize,
        colour: impl Fn(usize, usize) -> usize,
    ) -> Option<Self> {
        let (slots, turns) = skeleton.orbits[orbit].clone();
        let mut colours = vec![None; 256];
        for (slot, turn) in slots.flat_map(|slot| (0..turns).map(move |turn| (slot, turn))) {
            let code = skeleton.turned(skeleton.origin[slot], turn as u8);
            if *colours[usize::from(code)].get_or_insert(colour(slot, turn)) != colour(slot, turn) {
                return None;
            }
        }
        let least = |colour: &Option<usize>| colours.iter().position(|other| other == colour);
        let looks: Vec<Code> =
            colours.iter().map(|c| c.and_then(|_| least(c)).unwrap_or(0) as Code).collect();
        let turned = |code: Code| looks[usize::from(skeleton.turned(code, u8::from(turns > 1)))];
        let is_sound = (0..=255).zip(&colours).all(|(code, colour)| {
            colour.is_none() || turned(code) == turned(looks[usize::from(code)])
        });
        is_sound.then_some(Self { orbit, looks })
    }

    pub(super) fn slots(&self, skeleton: &Skeleton) -> Range<usize> {
        skeleton.orbits[self.orbit].0.clone()
    }

    /// The part of a whole state that this sees.
    pub(super) fn project(&self, skeleton: &Skeleton, state: &[Code]) -> Vec<Code> {
        state[self.slots(skeleton)].iter().map(|&code| self.looks[usize::from(code)]).collect()
    }

    pub(super) fn moved<'a>(
        &'a self,
        skeleton: &'a Skeleton,
        step: &'a SlotMove,
        part: &'a [Code],
    ) -> impl Iterator<Item = Code> + 'a {
        let slots = self.slots(skeleton);
        step.sources[slots.clone()].iter().map(move |&(source, turns)| {
            self.looks[usize::from(skeleton.turned(part[usize::from(source) - slots.start], turns))]
        })
    }

    /// The arrangements that it tells apart, if the pieces could be put anywhere.
    pub(super) fn size(&self, skeleton: &Skeleton) -> f64 {
        let (slots, turns) = skeleton.orbits[self.orbit].clone();
        let (mut size, mut counts, mut all_turn) = (1.0, [0.0; 256], true);
        for (placed, &code) in skeleton.origin[slots.clone()].iter().enumerate() {
            let faces =
                (0..turns).map(|turn| self.looks[usize::from(skeleton.turned(code, turn as u8))]);
            let looks = faces
                .clone()
                .skip(1)
                .position(|face| face == self.looks[usize::from(code)])
                .map_or(turns, |at| at + 1);
            let count = &mut counts[usize::from(faces.min().unwrap_or(0))];
            *count += 1.0;
            size *= (looks * (placed + 1)) as f64 / *count;
            all_turn &= looks == turns;
        }
        let keeps_sum = |step: &SlotMove| {
            step.sources[slots.clone()].iter().map(|s| usize::from(s.1)).sum::<usize>() % turns == 0
        };
        (if all_turn && skeleton.moves.iter().all(keeps_sum) { size / turns as f64 } else { size })
            .round()
    }
}

/// The arrangements of a [`Blur`] that the origin reaches, which is the first.
#[derive(Debug)]
pub(super) struct Coordinate {
    blur: Blur,
    values: HashMap<Vec<Code>, u16>,
    /// For each value, what each move makes of it.
    pub moves: Vec<u16>,
    _memory: Reservation,
}

impl Coordinate {
    pub fn new(
        skeleton: &Skeleton,
        blur: &Blur,
        budget: &Budget,
        watch: Watch<'_>,
    ) -> Result<Self, Halt> {
        let bytes_each = 4 * skeleton.moves.len() + 2 * blur.slots(skeleton).len() + 120;
        let memory = budget
            .reserve((blur.size(skeleton).min(MOST_VALUES as f64) as usize * bytes_each) as u64)?;
        let mut parts = vec![blur.project(skeleton, &skeleton.origin)];
        let mut values = HashMap::from([(parts[0].clone(), 0)]);
        let (mut moves, mut next) = (Vec::new(), Vec::new());
        for value in 0.. {
            if value == parts.len() {
                break;
            }
            for step in &skeleton.moves {
                next.clear();
                next.extend(blur.moved(skeleton, step, &parts[value]));
                if !values.contains_key(&next) {
                    values.insert(
                        next.clone(),
                        u16::try_from(parts.len()).map_err(|_| Halt::Memory)?,
                    );
                    parts.push(next.clone());
                }
                moves.push(values[&next]);
            }
            if value % 1024 == 0 {
                watch.check()?;
            }
        }
        Ok(Self { blur: blur.clone(), values, moves, _memory: memory })
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn value(&self, skeleton: &Skeleton, state: &[Code]) -> Option<u16> {
        self.values.get(&self.blur.project(skeleton, state)).copied()
    }
}
