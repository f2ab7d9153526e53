//! Draws the outline of a skeleton for a goal, and brings states into it.

use num_integer::Integer;

use super::goals::{self, Looks};
use super::{Outline, OutlineMove, OutlineOrbit, SlotRules};
use crate::analysis::{Code, Skeleton, SlotMove};
use crate::perm::ColdSort;
use crate::puzzle::{Pattern, State};

/// A step's number is a byte.
const MOST_MOVES: usize = 256;
/// In units. Searches keep tables of all the costs up to that of a move.
const MOST_COST: u64 = 10_000;
/// The cells that forbidden states name; and the blocks times the slots. Each has a table.
const MOST_RULES: usize = 8192;
/// Turning adds two codes in a byte.
const MOST_TURNING_CODES: usize = 128;

#[derive(Debug)]
pub(crate) struct Encoder {
    pub(super) skeleton: Skeleton,
    /// For each slot of the outline, the skeleton's.
    pub(super) slots: Vec<usize>,
    /// For each orbit and code of the outline, a code of the skeleton that has it.
    pub(super) examples: Vec<Vec<Code>>,
    codes: [u8; 256],
}

impl Encoder {
    /// The skeleton's moves must have no guards. `None` if the puzzle is too large, or if no state
    /// with its pieces matches, or very many do.
    pub fn new(skeleton: Skeleton, patterns: &[Pattern]) -> Option<(Self, Outline)> {
        let cost = |step: &SlotMove| skeleton.puzzle.cost(&[step.id]);
        let unit = skeleton.moves.iter().map(cost).reduce(|a, b| a.gcd(&b))?;
        if skeleton.moves.len() > MOST_MOVES
            || skeleton.puzzle.forbidden().iter().map(Vec::len).sum::<usize>() > MOST_RULES
            || skeleton.puzzle.blocks().len() * skeleton.slots() > MOST_RULES
            || skeleton.moves.iter().any(|step| cost(step) / unit > MOST_COST)
        {
            return None;
        }
        let (origin, slots) = (skeleton.decode(&skeleton.origin), skeleton.slots_of_cells());
        let suits_still_cells = |pattern: &&Pattern| {
            let mut still = (0..slots.len()).filter(|&cell| slots[cell].is_none());
            still.all(|cell| pattern[cell].accepts(origin.pieces[cell]))
        };
        let patterns: Vec<&Pattern> = patterns.iter().filter(suits_still_cells).collect();
        let looks = goals::looks(&skeleton, &patterns);
        let goals = goals::list(&skeleton, &patterns, &looks)?;
        let mut this = Self { skeleton, slots: Vec::new(), examples: Vec::new(), codes: [0; 256] };
        let first = goals.first()?;
        let orbits = 0..this.skeleton.orbits.len();
        let orbits: Vec<OutlineOrbit> =
            orbits.filter_map(|o| this.add_orbit(o, first, &looks)).collect();
        let is_too_wide =
            |orbit: &OutlineOrbit| orbit.turns > 1 && orbit.looks.len() > MOST_TURNING_CODES;
        if orbits.is_empty() || orbits.iter().any(is_too_wide) {
            return None;
        }
        let moves = &this.skeleton.moves;
        let mut outline = Outline {
            moves: moves.iter().map(|step| this.step(step, &orbits, unit)).collect(),
            effects: moves.iter().map(|step| this.skeleton.on_places(step)).collect(),
            rules: SlotRules::new(&this.skeleton, &this.examples, &orbits),
            goals: Vec::new(),
            orbits,
            unit,
        };
        outline.goals = goals.iter().map(|goal| this.recode(goal, &outline)).collect();
        outline.goals.cold_sort();
        Some((this, outline))
    }

    /// `None` if the orbit always looks the same.
    fn add_orbit(&mut self, orbit: usize, goal: &[Code], looks: &Looks) -> Option<OutlineOrbit> {
        let (skeleton, look) = (&self.skeleton, |code: Code| looks[usize::from(code)]);
        let (slots, turns) = skeleton.orbits[orbit].clone();
        let turnings = |code: Code| (0..turns).map(move |turn| skeleton.turned(code, turn as u8));
        let mut firsts: Vec<Code> = Vec::new();
        for &code in &goal[slots.clone()] {
            if !turnings(code).any(|turned| firsts.contains(&look(turned))) {
                firsts.push(code);
            }
        }
        let shows_turns =
            firsts.iter().any(|&code| turnings(code).any(|other| look(other) != code));
        if firsts.len() == 1 && !shows_turns && !skeleton.puzzle.has_rules() {
            return None;
        }
        let turns = if shows_turns { turns } else { 1 };
        let at_turn = |turn| firsts.iter().map(move |&code| skeleton.turned(code, turn as u8));
        let examples: Vec<Code> = (0..turns).flat_map(at_turn).collect();
        let least = |code: Code| examples.iter().position(|&other| look(other) == look(code));
        let codes = skeleton.kinds.iter().filter(|kind| kind.orbit == orbit);
        for code in codes.flat_map(|kind| kind.codes.clone()) {
            self.codes[code] = least(code as Code)? as u8;
        }
        let looks = examples.iter().map(|&code| self.codes[usize::from(code)]).collect();
        let own = self.slots.len()..self.slots.len() + slots.len();
        self.slots.extend(slots);
        self.examples.push(examples);
        Some(OutlineOrbit { slots: own, turns, kinds: firsts.len(), looks })
    }

    fn step(&self, step: &SlotMove, orbits: &[OutlineOrbit], unit: u64) -> OutlineMove {
        let mut sources = Vec::new();
        for OutlineOrbit { slots, turns, .. } in orbits {
            let skipped = (self.slots[slots.start] - slots.start) as u8;
            let own = |&slot: &usize| {
                let (source, twist) = step.sources[slot];
                (source - skipped, if *turns > 1 { twist } else { 0 })
            };
            sources.extend(self.slots[slots.clone()].iter().map(own));
        }
        OutlineMove {
            id: step.id,
            cost: (self.skeleton.puzzle.cost(&[step.id]) / unit) as u32,
            sources,
        }
    }

    fn recode(&self, codes: &[Code], outline: &Outline) -> Vec<u8> {
        let own = self.slots.iter().map(|&slot| self.codes[usize::from(codes[slot])]);
        own.chain(std::iter::repeat(0)).take(outline.width()).collect()
    }

    pub fn has_rules(&self) -> bool {
        self.skeleton.puzzle.has_rules()
    }

    /// `None` if `state` has other pieces than the skeleton's in some orbit.
    pub fn encode(&self, state: &State, outline: &Outline) -> Option<Vec<u8>> {
        Some(self.recode(&self.skeleton.encode(state)?, outline))
    }
}
