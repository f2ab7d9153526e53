//! Move pruning by pairs (Burch and Holte, 2012), with sleep sets (Godefroid, 1996).
//!
//! A move is banned after another if a cheaper sequence does the same as the two, or an earlier one in
//! move order. It stays banned through all the moves that commute with it. So of the orders of moves
//! that commute, only the first is searched, however far apart they are.

use std::sync::{Arc, Mutex};

use crate::heuristic::Bans;
use crate::options::{Context, Wanted};
use crate::perm::Transform;
use crate::puzzle::Puzzle;
use crate::resources::{Deadline, Halt, MILLISECOND, Reservation};
use crate::runtime::lock;
use crate::search::policy::{Demand, Offer, Policy};
use crate::space::{Operator, Operators};

/// More operators have too many pairs; and so do more permutations, to compare their products.
const MOST_OPERATORS: usize = 1 << 13;
const MOST_PRODUCTS: usize = 1 << 11;
/// In steps, for each pair: telling whether it commutes; and comparing its product, and more for each cell.
const TO_COMMUTE: f64 = 30.0;
const TO_COMPARE: (f64, f64) = (60.0, 2.0);
const SAVING: f64 = 0.6;

#[derive(Debug)]
pub(super) struct MovePruning {
    /// For each operator, one that undoes it, or a number that none has.
    inverses: Vec<u32>,
    /// Once they are learnt, they take the place of those.
    pub pairs: Bans,
    _memory: Option<Reservation>,
}

#[derive(Debug)]
pub(super) struct PruningSlot {
    pub policy: Policy,
    current: Mutex<Arc<MovePruning>>,
    /// What learning the pairs takes, until it has been tried. Locked meanwhile.
    cost: Mutex<Option<f64>>,
}

impl PruningSlot {
    pub fn new(puzzle: &Puzzle, Operators { all, .. }: &Operators) -> Self {
        let (turns, moves) = (&puzzle.pieces().cell_orientations, puzzle.moves());
        let inverse = |own: &Operator| {
            let first = moves.doing(&moves.rules[own.id.index()].action.inverse(turns)?)?;
            let id =
                moves.variants(first).nth(moves.variants(own.id).position(|id| id == own.id)?)?;
            // A blank that has come to a cell is taken back by the operator that starts there.
            let end = own
                .transform
                .changes()
                .iter()
                .find(|change| own.slide.is_some_and(|cells| cells[0] == change.from));
            let key = |other: &Operator| (other.id, other.slide.map(|cells| cells[0]));
            all.binary_search_by_key(&(id, end.map(|change| change.to)), key).ok()
        };
        // A move and its inverse may be needed to part two that must not follow each other.
        let inverses =
            all.iter().map(|own| inverse(own).filter(|_| puzzle.successions().are_free()));
        let inverses = inverses.map(|index| index.map_or(u32::MAX, |index| index as u32)).collect();
        let (count, compared) = (all.len() as f64, compared(all).len() as f64);
        let cost = count * count * TO_COMMUTE
            + compared * compared * (TO_COMPARE.0 + TO_COMPARE.1 * puzzle.cells() as f64);
        Self {
            policy: Policy::default(),
            current: Mutex::new(MovePruning { inverses, pairs: None, _memory: None }.into()),
            cost: Mutex::new(
                (puzzle.capabilities().is_free && all.len() <= MOST_OPERATORS).then_some(cost),
            ),
        }
    }

    pub fn current(&self) -> Arc<MovePruning> {
        lock(&self.current).clone()
    }

    /// The pruning to search with. No thread waits for another to learn it.
    pub fn upgrade(
        &self,
        demand: Demand,
        puzzle: &Puzzle,
        operators: &Operators,
        context: &Context,
        deadline: Deadline<'_>,
    ) -> Arc<MovePruning> {
        if let Ok(mut slot) = self.cost.try_lock()
            && let Some(offer) = slot.map(|cost| Offer { cost, saving: SAVING })
            && let prospect = self.policy.prospect(demand)
            && (offer.cost < MILLISECOND as f64 / 2.0 || prospect.pays_for(offer))
        {
            let bought = self.policy.buy(prospect, offer, deadline, || {
                *lock(&self.current) =
                    MovePruning::learn(puzzle, operators, context, deadline)?.into();
                Ok(Some("move pruning by pairs".into()))
            });
            // If a limit is in the way, the old pruning is as right.
            slot.take_if(|_| matches!(bought, Ok(_) | Err(Halt::Memory)));
        }
        self.current()
    }
}

/// The operators whose products are compared. They can always be made.
fn compared(all: &[Operator]) -> Vec<usize> {
    let permutations = Vec::from_iter((0..all.len()).filter(|&index| all[index].slide.is_none()));
    if permutations.len() <= MOST_PRODUCTS { permutations } else { Vec::new() }
}

impl MovePruning {
    /// The puzzle must have no rules.
    pub fn learn(
        puzzle: &Puzzle,
        operators: &Operators,
        context: &Context,
        deadline: Deadline<'_>,
    ) -> Result<Self, Halt> {
        let (Operators { all, .. }, words) = (operators, operators.words());
        let (memory, turns) = (
            context.budget.reserve((16 * all.len() * words) as u64)?,
            &puzzle.pieces().cell_orientations,
        );
        let (mut pairs, action) = (vec![[0; 2]; all.len() * words], |index: usize| {
            &puzzle.moves().rules[all[index].id.index()].action
        });
        let mut set = |first: usize, second: usize, kind: usize| {
            pairs[first * words + second / 64][kind] |= 1 << (second % 64)
        };
        for (later, &inverse) in
            PruningSlot::new(puzzle, operators).current().inverses.iter().enumerate()
        {
            deadline.check()?;
            for earlier in
                (0..later).filter(|&earlier| action(earlier).commutes_with(action(later), turns))
            {
                set(earlier, later, 0);
                set(later, earlier, 0);
                set(later, earlier, 1);
            }
            if inverse != u32::MAX {
                set(later, inverse as usize, 1);
            }
        }
        // Without room to compare products, the pairs that commute are still worth having.
        match needless_pairs(all, turns, context, deadline, &mut |first, second| {
            set(first, second, 1)
        }) {
            Ok(()) | Err(Halt::Memory) => {
                Ok(Self { inverses: Vec::new(), pairs: Some(pairs.into()), _memory: Some(memory) })
            }
            Err(halt) => Err(halt),
        }
    }

    /// Sets what is banned after `operator`, from what was `banned` before it.
    #[inline]
    pub fn ban(&self, operator: usize, banned: &[u64], after: &mut [u64]) {
        if let Some(pairs) = &self.pairs {
            let pairs = &pairs[operator * after.len()..];
            for ((after, banned), [commuting, bans]) in after.iter_mut().zip(banned).zip(pairs) {
                *after = banned & commuting | bans;
            }
        } else {
            let inverse = self.inverses[operator];
            after.fill(0);
            after
                .get_mut(inverse as usize / 64)
                .into_iter()
                .for_each(|word| *word = 1 << (inverse % 64));
        }
    }
}

/// Shows `ban` each pair that a better sequence of at most two moves equals.
fn needless_pairs(
    all: &[Operator],
    turns: &[u8],
    context: &Context,
    deadline: Deadline<'_>,
    ban: &mut dyn FnMut(usize, usize),
) -> Result<(), Halt> {
    let (compared, keeps_ties) = (compared(all), context.options.wanted == Wanted::All);
    let count = compared.len() + 1;
    let _memory = context.budget.reserve((count * (16 * count + 16 * turns.len())) as u64)?;
    // Number 0 is no move. For each cell, where its piece comes from, and below that, its twist.
    let dense = |transform: &Transform| {
        let sources = (0..turns.len()).map(|cell| transform.change_into(cell));
        Vec::from_iter(sources.map(|change| (change.from as u32) << 8 | u32::from(change.twist)))
    };
    let transforms = compared.iter().map(|&index| dense(&all[index].transform));
    let sources = Vec::from_iter([dense(&Transform::default())].into_iter().chain(transforms));
    let product = |[first, second]: [u16; 2]| {
        let first = &sources[usize::from(first)];
        sources[usize::from(second)].iter().zip(turns).map(move |(&source, &turns)| {
            let (earlier, twist) = (first[source as usize >> 8], source & 0xff);
            earlier + twist
                - if (earlier & 0xff) + twist >= turns.into() { turns.into() } else { 0 }
        })
    };
    let cost = |word: [u16; 2]| {
        word.iter()
            .filter_map(|at| at.checked_sub(1))
            .map(|at| all[compared[usize::from(at)]].cost)
            .sum::<u32>()
    };
    let mut words = Vec::with_capacity(count * count);
    for first in 0..count as u16 {
        deadline.check()?;
        words.extend((0..if first == 0 { 1 } else { count as u16 }).map(|second| {
            let mix = |hash: u64, source: u32| {
                (hash.rotate_left(23) ^ u64::from(source)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
            };
            (
                (product([first, second]).fold(0, mix) >> 32) as u32,
                cost([first, second]),
                [first, second],
            )
        }));
    }
    words.sort_unstable();
    for alike in words.chunk_by(|a, b| a.0 == b.0) {
        let (_, least, best) = alike[0];
        for &(_, cost, word @ [first, second]) in &alike[1..] {
            // Equal hashes do not prove the products equal.
            if second > 0 && (least < cost || !keeps_ties) && product(word).eq(product(best)) {
                ban(compared[usize::from(first) - 1], compared[usize::from(second) - 1]);
            }
        }
    }
    Ok(())
}
