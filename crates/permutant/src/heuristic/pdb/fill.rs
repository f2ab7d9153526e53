//! Fills a database by breadth-first search, a row at a time.
//!
//! Each layer first raises every entry that is set, and then sets the new ones to 1. A row is
//! written by one thread only, which reads the rows that its moves lead to, so one-way moves need no
//! inverse. Those rows may be changing, but never to or from the value sought.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::database::{GROUP, costs};
use super::transitions::{CLASH, Transitions};
use super::{Database, Reader, View};
use crate::options::Context;
use crate::resources::{Activity, Deadline, Halt};
use crate::runtime::{CpuLevel, Kernel, Lanes, as_atomic, prefetch};
use crate::space::outline::Outline;

/// A distance, and one more, is a byte.
const MOST_DEPTH: u32 = 250;
const WORDS_IN_A_PART: usize = 1 << 14;
/// A part that has to map a coordinate anew for each move is this many times larger.
const REMAPPING: usize = 8;
/// The fill ends before a layer that would meet each state this many times. That layer would take
/// longer than all before it, and raise few bounds.
const SATURATED: f64 = 1.6;

impl Database {
    pub fn fill(
        &mut self,
        outline: &Outline,
        context: &Context,
        deadline: Deadline<'_>,
    ) -> Result<(), Halt> {
        let (budget, width) = (&context.budget, self.row_words());
        let rows = self.firsts.len() * self.strides[0] / 64 / width;
        let mut body = budget.zeroed::<u64>(self.body_words())?;
        // For each row, one more than the last distance at which it grew.
        let (mut latest, mut grew) = (budget.zeroed::<u8>(rows)?, budget.zeroed::<u8>(rows)?);
        let transitions = Transitions::new(outline, self, context, deadline)?;
        let reader = Reader::new(self, outline, &self.symmetries, View::default());
        for place in outline.goals.iter().map(|goal| reader.place(self, goal)) {
            body[place / 64] |= 1 << (place % 64);
            grew[place / 64 / width] = 1;
        }
        let (words, rest) = body.split_at_mut(self.words);
        let part = WORDS_IN_A_PART * if transitions.depends_on_head() { REMAPPING } else { 1 };
        let part = part.min(self.words / 8).max(1 << 10).div_ceil(width).next_multiple_of(GROUP);
        let (costs, mut layers) = (costs(outline).0, vec![1.0]);
        let states = self.density * (rows * self.coordinates[1].len()) as f64;
        while !self.is_deep_enough(&layers, states, &costs) {
            let distance = layers.len() as u32;
            deadline.control.report(Activity::BuildingTables, distance.into());
            latest.copy_from_slice(&grew);
            let floors = bytemuck::cast_slice_mut(rest).chunks_mut(part * width / GROUP);
            let parts = words.chunks_mut(part * width).zip(floors).zip(latest.chunks(part));
            context.threads.for_each(parts, |((words, floors), latest)| {
                self.raise(words, floors, latest, distance);
                deadline.check()
            })?;
            let of_class = |rows: &[u8]| rows.iter().copied().max().unwrap_or(0);
            let layer = RowLayer {
                classes: latest.chunks(rows / self.firsts.len()).map(of_class).collect(),
                words: as_atomic(words),
                database: self,
                transitions: &transitions,
                latest: &latest,
                costs: &costs,
                distance,
            };
            let found = AtomicU64::new(0);
            context.threads.for_each(grew.chunks_mut(part).enumerate(), |(index, grew)| {
                let count =
                    CpuLevel::best().run(RowKernel { layer: &layer, first: index * part, grew });
                found.fetch_add(count, Relaxed);
                deadline.control.add_states(count);
                deadline.check()
            })?;
            layers.push(found.into_inner() as f64);
        }
        drop(transitions);
        body[self.body_words() - 1] = layers.len() as u64 - 1;
        self.body = body;
        Ok(())
    }

    fn row_words(&self) -> usize {
        (self.coordinates[1].len() * self.bits).div_ceil(64)
    }

    fn is_deep_enough(&self, layers: &[f64], states: f64, costs: &[u32]) -> bool {
        let span = costs.iter().copied().max().unwrap_or(1) as usize;
        let within = |back: usize| layers[..layers.len().saturating_sub(back)].iter().sum::<f64>();
        let growth =
            |back: usize| (within(back) / within(back + span).max(1.0)).powf(1.0 / span as f64);
        // Laws that join the coordinates leave fewer states than were reckoned. Narrow entries must
        // then not go on to the end.
        let has_slowed =
            self.bits == 2 && within(0) > states / 1000.0 && growth(0) < 0.5 * growth(1);
        layers.len() as u32 > MOST_DEPTH
            || within(0) == within(span)
            || (layers.len() > 2 && growth(0) * within(0) > SATURATED * states)
            || has_slowed
    }

    /// Raises the entries of some rows, and notes where the last layer is the first of a group.
    fn raise(&self, words: &mut [u64], floors: &mut [u8], latest: &[u8], distance: u32) {
        let (width, low) = (self.row_words(), low_bits(self.bits));
        let is_rising =
            |latest: u8| latest > 0 && u32::from(latest) + (1 << self.bits) > distance + 2;
        for row in (0..latest.len()).filter(|&row| is_rising(latest[row])) {
            for (at, word) in (row * width..).zip(&mut words[row * width..][..width]) {
                let floor = &mut floors[at / GROUP];
                *floor |= distance as u8 * u8::from((*floor == 0) & (*word != 0));
                *word += low & !zeros(*word, self.bits) & !zeros(!*word, self.bits);
            }
        }
    }
}

/// The low bit of each entry.
#[inline(always)]
fn low_bits(bits: usize) -> u64 {
    if bits == 2 { 0x5555_5555_5555_5555 } else { 0x1111_1111_1111_1111 }
}

/// The low bit of each entry that is 0.
#[inline(always)]
fn zeros(word: u64, bits: usize) -> u64 {
    let pairs = word | word >> 1;
    !(pairs | pairs >> (bits - 2)) & low_bits(bits)
}

struct RowLayer<'a> {
    database: &'a Database,
    transitions: &'a Transitions<'a>,
    words: &'a [AtomicU64],
    latest: &'a [u8],
    /// For each class, the latest of its rows.
    classes: Vec<u8>,
    costs: &'a [u32],
    distance: u32,
}

/// A row, the one that a move takes it to, and the value of the head after that move.
type RowLink = (usize, usize, usize);

impl RowLayer<'_> {
    /// Lists the links from `rows` by `step` to rows that may have entries at the distance `sought`.
    fn list(&self, rows: Range<usize>, step: usize, sought: u32, links: &mut Vec<RowLink>) {
        let (Database { coordinates, classes, firsts, .. }, moves) =
            (self.database, &self.transitions.moves);
        let per_class = self.latest.len() / firsts.len();
        let third = coordinates.get(2).map_or(1, |coordinate| coordinate.len());
        links.clear();
        for class in rows.start / per_class..rows.end.div_ceil(per_class) {
            let head = usize::from(moves[0][step][usize::from(firsts[class])]);
            let there = usize::from(classes[head].0);
            if u32::from(self.classes[there]) <= sought {
                continue;
            }
            let maps = [2, 3].map(|index| {
                moves
                    .get(index)
                    .map(|moves| (&moves[step], self.transitions.symmetric(index, head)))
            });
            let image = |map: usize, value: usize| {
                maps[map].as_ref().map_or(0, |(moved, turned)| turned[usize::from(moved[value])])
            };
            let own = rows.start.max(class * per_class)..rows.end.min((class + 1) * per_class);
            let within = own.start - class * per_class;
            let (mut low, mut high) = (within % third, within / third);
            for row in own {
                let images = [image(0, low), image(1, high)];
                let source = there * per_class + images[1] as usize * third + images[0] as usize;
                if !images.contains(&CLASH) && u32::from(self.latest[source]) > sought {
                    links.push((row, source, head));
                }
                (low, high) = if low + 1 == third { (0, high + 1) } else { (low + 1, high) };
            }
        }
    }
}

/// A run of rows that one thread brings up to the layer.
struct RowKernel<'a> {
    layer: &'a RowLayer<'a>,
    first: usize,
    grew: &'a mut [u8],
}

impl Kernel for RowKernel<'_> {
    /// The number of entries found.
    type Output = u64;

    #[inline(always)]
    fn run<L: Lanes>(self) -> u64 {
        if self.layer.database.bits == 2 { self.advance::<2>() } else { self.advance::<4>() }
    }
}

impl RowKernel<'_> {
    #[inline(always)]
    fn advance<const BITS: usize>(self) -> u64 {
        let RowLayer { database, transitions, words, costs, distance, .. } = *self.layer;
        let (width, mut links, mut found) = (database.row_words(), Vec::new(), 0);
        let mut queue = vec![(0u64, 0usize); 64 / BITS * width + 1];
        for (step, &cost) in costs.iter().enumerate().filter(|(_, cost)| **cost <= distance) {
            self.layer.list(
                self.first..self.first + self.grew.len(),
                step,
                distance - cost,
                &mut links,
            );
            let (sought, back) =
                (u64::from(cost + 1) * low_bits(BITS), &transitions.moves[1][step][..]);
            let mut later = links.iter().skip(2);
            for alike in links.chunk_by(|a, b| a.2 == b.2) {
                let unturned = &*transitions.symmetric(1, alike[0].2);
                for &(row, source, _) in alike {
                    if let Some(&(row, source, _)) = later.next() {
                        for word in (0..width.min(128) + 7).step_by(8) {
                            prefetch(words, source * width + word);
                            prefetch(words, row * width + word);
                        }
                    }
                    // Words wait in a queue until their bits are used up, which spares a branch.
                    let (mut done, mut end, mut count) = (0, 0, 0);
                    for (at, word) in words[source * width..][..width].iter().enumerate() {
                        queue[end] = (zeros(word.load(Relaxed) ^ sought, BITS), 64 / BITS * at);
                        end += usize::from(queue[end].0 != 0);
                    }
                    let own = &words[row * width..][..width];
                    while done < end {
                        let (bits, first) = queue[done];
                        queue[end] = (bits & (bits - 1), first);
                        (done, end) = (done + 1, end + usize::from(bits & (bits - 1) != 0));
                        let there = first + bits.trailing_zeros() as usize / BITS;
                        let place = BITS * usize::from(back[usize::from(unturned[there])]);
                        let word = own[place / 64].load(Relaxed);
                        let is_new = u64::from((word >> (place % 64)) & ((1 << BITS) - 1) == 0);
                        own[place / 64].store(word | is_new << (place % 64), Relaxed);
                        count += is_new;
                    }
                    if count > 0 {
                        self.grew[row - self.first] = distance as u8 + 1;
                    }
                    found += count;
                }
            }
        }
        found
    }
}
