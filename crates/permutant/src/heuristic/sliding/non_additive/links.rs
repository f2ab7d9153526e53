//! What each move does to a cohort, and to the order of its tiles. Tables that see the same numbers
//! of tiles share all this.

use std::collections::HashMap;

use super::{BLANK, Cells, Network, UNSEEN};
use crate::heuristic::sliding::cohorts::sets;
use crate::heuristic::sliding::{MOST_CELLS, place};
use crate::options::Context;
use crate::perm::members;
use crate::resources::{Deadline, Halt, Held, Reservation};

/// An order is packed at four bits a tile, the first tile lowest.
pub(super) const MOST_TILES: usize = 12;
/// The packed order 0, 1, 2 and so on.
const UNMOVED: u64 = 0xba98_7654_3210;

#[derive(Debug)]
pub(super) struct Links {
    /// Each order of the classes, ascending.
    pub orders: Vec<u64>,
    /// The cohorts of each site.
    pub sets: usize,
    pub degree: usize,
    /// For each cohort and exit, the next cohort in the low `cohort_bits`, and above it a shuffle.
    pub links: Held<u32>,
    pub cohort_bits: u32,
    /// For each shuffle, what becomes of each order. The first changes nothing.
    pub shuffles: Vec<u16>,
    /// For each shuffle, the one that undoes it.
    pub inverses: Vec<usize>,
    /// For each count and cell, the sets of that many lower cells.
    binomials: [[u32; MOST_CELLS]; MOST_TILES + 1],
    memory: Reservation,
}

impl Links {
    /// `counts` has the tiles of each class.
    pub fn new(
        network: &Network,
        counts: &[u8],
        context: &Context,
        deadline: Deadline<'_>,
    ) -> Result<Self, Halt> {
        let tiles = counts.iter().map(|&count| usize::from(count)).sum();
        let (sets, degree) = (num_integer::binomial(network.cells - 1, tiles), network.degree());
        let (cohorts, orders) = (sets * network.sites.len(), orders(counts));
        let binomial = |count: usize, cell: usize| match count > cell {
            true => 0,
            false => num_integer::binomial(cell, count) as u32,
        };
        let mut this = Self {
            sets,
            degree,
            links: context.budget.zeroed(cohorts * degree)?,
            cohort_bits: cohorts.next_power_of_two().ilog2(),
            shuffles: (0..orders.len()).map(|order| order as u16).collect(),
            inverses: Vec::new(),
            orders,
            binomials: std::array::from_fn(|count| std::array::from_fn(|c| binomial(count, c))),
            memory: context.budget.reserve(0)?,
        };
        this.link(network, tiles, deadline)?;
        Ok(this)
    }

    fn link(
        &mut self,
        network: &Network,
        tiles: usize,
        deadline: Deadline<'_>,
    ) -> Result<(), Halt> {
        // Each shuffle's number, by what it does to distinct tiles.
        let mut numbers = HashMap::from([(UNMOVED, 0)]);
        let (mut single_moves, mut moves) = (HashMap::new(), Vec::new());
        for (site, exits) in network.exits.iter().enumerate() {
            let below = (1 << network.anchor(site)) - 1;
            for (rank, set) in sets(network.cells - 1, tiles).enumerate() {
                for (index, exit) in exits.iter().enumerate() {
                    let occupied =
                        follow(set & below | (set & !below) << 1, &exit.path, &mut moves);
                    let effect = moves.iter().fold(UNMOVED, |order, &pair| moved(order, pair));
                    let known = if effect == UNMOVED { Some(&0) } else { numbers.get(&effect) };
                    let number = known.copied().unwrap_or(numbers.len() as u64);
                    if known.is_none() {
                        numbers.insert(effect, number);
                        self.add_shuffle(&moves, &mut single_moves)?;
                        deadline.check()?;
                    }
                    let next = self.cohort(exit.site, network.anchor(exit.site), occupied);
                    self.links[(site * self.sets + rank) * self.degree + index] =
                        u32::try_from(number << self.cohort_bits | next as u64)
                            .map_err(|_| Halt::Memory)?;
                }
                if rank % 4096 == 0 {
                    deadline.check()?;
                }
            }
        }
        // Every move can be undone, so every inverse has been met.
        self.inverses = vec![0; numbers.len()];
        for (&effect, &number) in &numbers {
            let back = |place: u64| place << (4 * ((effect >> (4 * place)) & 15));
            let inverse: u64 = (0..MOST_TILES as u64).map(back).sum();
            self.inverses[number as usize] = numbers[&inverse] as usize;
        }
        Ok(())
    }

    /// Ranking is slow, so it is done only for the move of a single tile.
    fn add_shuffle(
        &mut self,
        moves: &[(u32, u32)],
        single_moves: &mut HashMap<(u32, u32), Vec<u16>>,
    ) -> Result<(), Halt> {
        let (start, count) = (self.shuffles.len(), self.orders.len());
        let entries = 2 * start + count * (single_moves.len() + moves.len() + 6);
        self.memory.resize((entries * size_of::<u16>()) as u64)?;
        self.shuffles.extend_from_within(..count);
        for &pair in moves {
            let after = |&order: &u64| self.rank(moved(order, pair)) as u16;
            let single =
                single_moves.entry(pair).or_insert_with(|| self.orders.iter().map(after).collect());
            self.shuffles[start..].iter_mut().for_each(|order| *order = single[*order as usize]);
        }
        Ok(())
    }

    fn rank(&self, order: u64) -> usize {
        self.orders.partition_point(|&other| other < order)
    }

    fn cohort(&self, site: usize, anchor: u8, occupied: u32) -> usize {
        let below = (1 << anchor) - 1;
        let set = occupied & below | (occupied >> 1) & !below;
        let rank: u32 = members(set).zip(&self.binomials[1..]).map(|(cell, row)| row[cell]).sum();
        site * self.sets + rank as usize
    }

    /// The cohort and the order of a state whose blank is in the anchor of `site`.
    pub fn locate(&self, network: &Network, site: usize, cells: &Cells) -> (usize, usize) {
        debug_assert_eq!(cells[usize::from(network.anchor(site))], BLANK);
        let (mut occupied, mut order) = (0, 0);
        for cell in (0..network.cells).rev().filter(|&cell| cells[cell] < UNSEEN) {
            (occupied, order) = (occupied | 1 << cell, order << 4 | u64::from(cells[cell]));
        }
        (self.cohort(site, network.anchor(site), occupied), self.rank(order))
    }

    /// The words that hold a bit for each order.
    pub fn words(&self) -> usize {
        self.orders.len().div_ceil(u64::BITS as usize)
    }
}

/// The cells occupied once the blank has gone along `path`. Lists the tiles that change their place
/// in the order, as the places before and after.
fn follow(mut occupied: u32, path: &[u8], moves: &mut Vec<(u32, u32)>) -> u32 {
    moves.clear();
    for pair in path.windows(2) {
        let (to, from) = (usize::from(pair[0]), usize::from(pair[1]));
        if (occupied >> from) & 1 == 1 {
            let before = place(occupied, from);
            occupied ^= 1 << from | 1 << to;
            moves.extend(Some((before, place(occupied, to))).filter(|(from, to)| from != to));
        }
    }
    occupied
}

/// `order` with its tile at one place taken out and put back at another.
fn moved(order: u64, (from, to): (u32, u32)) -> u64 {
    let (before_from, before_to) = ((1 << (4 * from)) - 1, (1 << (4 * to)) - 1);
    let rest = order & before_from | (order >> 4) & !before_from;
    rest & before_to | ((order >> (4 * from)) & 15) << (4 * to) | (rest & !before_to) << 4
}

fn orders(counts: &[u8]) -> Vec<u64> {
    fn extend(order: u64, left: &mut [u8], orders: &mut Vec<u64>) {
        if left.iter().all(|&count| count == 0) {
            orders.push(order);
        }
        for class in 0..left.len() {
            if left[class] > 0 {
                left[class] -= 1;
                extend(order << 4 | class as u64, left, orders);
                left[class] += 1;
            }
        }
    }
    let mut orders = Vec::new();
    extend(0, &mut counts.to_vec(), &mut orders);
    orders
}
