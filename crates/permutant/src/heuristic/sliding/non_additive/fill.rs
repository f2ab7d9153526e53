//! Fills one table by breadth-first search, a cohort at a time.
//!
//! A table has two halves: for walks of even and of odd length. Each layer reads one and writes the
//! other, so threads need no locks, and every move changes an entry by exactly 1 on any board.

use super::links::Links;
use super::{Network, TilePattern};
use crate::heuristic::sliding::halves;
use crate::options::Context;
use crate::resources::{Activity, Deadline, Halt};
use crate::runtime::{CpuLevel, Kernel, Lanes};

/// The words that a thread takes on at a time.
const WORDS_IN_A_PART: usize = 1 << 13;

/// How many of a cohort's states have been reached in all, and in its last layer.
type ReachedCounts = [u16; 2];

/// Sets the bit of each state whose distance is 2 or 3, modulo 4, in `table`, which starts as zeros.
pub(super) fn fill(
    pattern: &TilePattern,
    links: &Links,
    table: &mut [[u8; 8]],
    cpu: CpuLevel,
    context: &Context,
    deadline: Deadline<'_>,
) -> Result<(), Halt> {
    let (network, words, half) = (&*pattern.network, links.words(), table.len() / 2);
    let mut visited = context.budget.zeroed::<u64>(2 * half)?;
    let mut frontier = context.budget.zeroed::<u64>(2 * half)?;
    let mut tallies = context.budget.zeroed::<ReachedCounts>(2 * half / words)?;
    pattern.each_goal(&mut |site, cells| {
        let (cohort, order) = links.locate(network, site, cells);
        let (word, bit) = (cohort * words + order / 64, 1 << (order % 64));
        if visited[word] & bit == 0 {
            (visited[word], frontier[word]) = (visited[word] | bit, frontier[word] | bit);
            tallies[cohort] = tallies[cohort].map(|count| count + 1);
        }
        deadline.check()
    })?;
    for distance in 1usize.. {
        deadline.control.report(Activity::BuildingTables, distance as u64);
        let side = distance % 2;
        let (frontier, sources) = halves(&mut frontier, half, side);
        let (tallies, source_tallies) = halves(&mut tallies, half / words, side);
        let layer = SiteLayer { network, links, sources, source_tallies, marks: distance & 2 != 0 };
        let step = WORDS_IN_A_PART.div_ceil(words.max(4));
        let visited = halves(&mut visited, half, side).0.chunks_mut(step * words);
        let table = halves(table, half, side).0.chunks_mut(step * words);
        let frontier = frontier.chunks_mut(step * words);
        let parts = tallies.chunks_mut(step).zip(visited.zip(frontier).zip(table)).enumerate();
        context.threads.for_each(parts, |(index, (tallies, ((visited, frontier), table)))| {
            let part = SiteKernel {
                layer: &layer,
                first: index * step,
                tallies,
                visited,
                frontier,
                table,
            };
            deadline.control.add_states(cpu.run(part));
            deadline.check()
        })?;
        if tallies.iter().all(|&[_, last]| last == 0) {
            break;
        }
    }
    Ok(())
}

/// What one layer reads.
struct SiteLayer<'a> {
    network: &'a Network,
    links: &'a Links,
    sources: &'a [u64],
    source_tallies: &'a [ReachedCounts],
    marks: bool,
}

/// A run of cohorts that one thread brings up to the layer.
struct SiteKernel<'a> {
    layer: &'a SiteLayer<'a>,
    first: usize,
    tallies: &'a mut [ReachedCounts],
    visited: &'a mut [u64],
    /// Out of date in a cohort whose last layer found nothing.
    frontier: &'a mut [u64],
    table: &'a mut [[u8; 8]],
}

impl Kernel for SiteKernel<'_> {
    /// The number of states found.
    type Output = u64;

    #[inline(always)]
    fn run<L: Lanes>(self) -> u64 {
        let SiteLayer { network, links, sources, source_tallies, marks } = *self.layer;
        let (words, orders) = (links.words(), links.orders.len());
        let (mut found, mut reached) = (0, vec![0; words]);
        for (index, tally) in self.tallies.iter_mut().enumerate() {
            let (cohort, lacking) = (self.first + index, orders - usize::from(tally[0]));
            tally[1] = 0;
            if lacking == 0 {
                continue;
            }
            let visited = &mut self.visited[index * words..][..words];
            let exits = network.exits[cohort / links.sets].len();
            let mut any = false;
            for &link in &links.links[cohort * links.degree..][..exits] {
                let source = link as usize & ((1 << links.cohort_bits) - 1);
                let offered = usize::from(source_tallies[source][1]);
                if offered == 0 {
                    continue;
                }
                if !std::mem::replace(&mut any, true) {
                    reached.copy_from_slice(visited);
                }
                let source = &sources[source * words..][..words];
                let shuffle = |number: usize| &links.shuffles[number * orders..][..orders];
                match (u64::from(link) >> links.cohort_bits) as usize {
                    0 => reached.iter_mut().zip(source).for_each(|(word, new)| *word |= new),
                    number if offered < lacking => {
                        push(source, shuffle(links.inverses[number]), &mut reached);
                    }
                    number => pull(source, shuffle(number), &mut reached),
                }
            }
            if any {
                let frontier = &mut self.frontier[index * words..][..words];
                let mut count = 0;
                for ((new, visited), reached) in frontier.iter_mut().zip(visited).zip(&reached) {
                    (*new, *visited) = (reached & !*visited, *reached);
                    count += new.count_ones() as u16;
                }
                if marks {
                    for (word, new) in self.table[index * words..].iter_mut().zip(frontier) {
                        *word = (u64::from_ne_bytes(*word) | *new).to_ne_bytes();
                    }
                }
                *tally = [tally[0] + count, count];
                found += u64::from(count);
            }
        }
        found
    }
}

/// Adds what `shuffle` makes of each order in `source`.
#[inline(always)]
fn push(source: &[u64], shuffle: &[u16], reached: &mut [u64]) {
    // Each write must wait for the last to the same place, which is rarer with bytes than words.
    let bytes: &mut [u8] = bytemuck::cast_slice_mut(reached);
    let flip = if cfg!(target_endian = "big") { 7 } else { 0 };
    for (&(mut word), images) in source.iter().zip(shuffle.chunks(64)) {
        while word != 0 {
            let image = usize::from(images[word.trailing_zeros() as usize]);
            bytes[(image / 8) ^ flip] |= 1 << (image % 8);
            word &= word - 1;
        }
    }
}

/// Adds each order of which `shuffle` makes one in `source`. This is faster once few are lacking.
#[inline(always)]
fn pull(source: &[u64], shuffle: &[u16], reached: &mut [u64]) {
    for (word, images) in reached.iter_mut().zip(shuffle.chunks(64)) {
        let mut lacking = !*word & u64::MAX >> (64 - images.len());
        while lacking != 0 {
            let bit = lacking.trailing_zeros();
            let image = usize::from(images[bit as usize]);
            *word |= ((source[image / 64] >> (image % 64)) & 1) << bit;
            lacking &= lacking - 1;
        }
    }
}
