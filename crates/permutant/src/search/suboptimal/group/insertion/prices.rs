//! What it takes to solve a round of pieces, each of which is in the home of the next.

use super::super::aim::Aim;

/// In quarters of a cycle. A cycle can solve two pieces of a round, or all of a round of three.
pub(super) fn need(length: usize, is_twisted: bool) -> u32 {
    let length = length as u32;
    match (length % 2, is_twisted) {
        (0, _) => 2 * length,
        (_, true) => 2 * length + 1,
        (_, false) => 2 * (length - 1),
    }
}

/// What insertion is forecast to cost, in units.
#[derive(Debug)]
pub(crate) struct Prices {
    /// For each length of a round, untwisted and twisted.
    pub rounds: Vec<[f32; 2]>,
    /// For each slot whose piece does not fit.
    pub wrong: f32,
    /// For the cycles that fit two pieces, and three.
    pub fitting: [f32; 2],
}

impl Prices {
    /// `base` is the cost of the cheapest cycle.
    pub fn new(aim: &Aim, base: f32) -> Self {
        // The shares are fitted on cubes and globes, whose solutions hardly depend on them. There is
        // `ease` in a long round, as it can be taken apart in many ways, some of them cheap.
        let shares = if aim.has_choices { [0.4, 0.25, 0.0] } else { [0.9, 0.0, 0.1] };
        let [cycle, wrong, ease] = shares.map(|share| share * base);
        let price = |length: usize, is_twisted| {
            let cycles = need(length, is_twisted) as f32 / 4.0;
            cycle * cycles - ease * (cycles - 1.0).max(0.0) * (length.clamp(1, 100) as f32).ln()
        };
        let rounds = (0..=aim.span.slots).map(|length| [price(length, false), price(length, true)]);
        Self { rounds: rounds.collect(), wrong, fitting: [0.75 * cycle, cycle] }
    }
}
