//! Fills a database by breadth-first search, a row at a time.
//!
//! Each layer first raises every entry that is set, and then sets the new ones to 1. A row is
//! written by one thread only, which reads the rows that its moves lead to, so one-way moves need no
//! inverse. Those rows may be changing, but never to or from the value sought.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::database::{GROUP, costs, low_bits, zeros};
use super::strips::{RowLink, Strips};
use super::transitions::{CLASH, Transitions};
use super::{Database, Reader, View};
use crate::options::Context;
use crate::perm::{STRIP, members};
use crate::resources::{Activity, Budget, Deadline, Halt};
use crate::runtime::{CpuLevel, Kernel, Lanes, as_atomic, prefetch};
use crate::space::outline::Outline;

/// A distance, and one more, is a byte.
const MOST_DEPTH: u32 = 250;
const WORDS_IN_A_PART: usize = 1 << 14;
/// A part that has to map a coordinate anew for each move is this many times larger.
const REMAPPING: usize = 8;
/// A part grows, up to this size, until it has enough links of each kind for whole strips.
const MOST_WORDS_IN_A_PART: usize = 1 << 19;
/// A strip is quicker than its links one by one if a column of it has so many entries of the layer.
const LEAST_IN_A_COLUMN: f64 = 0.6;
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
        self.fill_with(LEAST_IN_A_COLUMN, outline, context, deadline)
    }

    pub(super) fn fill_with(
        &mut self,
        least_in_a_column: f64,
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
        let part = part.min(self.words / 8).max(1 << 10).div_ceil(width);
        let for_strips = (4 * STRIP * self.symmetries.len()).min(MOST_WORDS_IN_A_PART / width);
        let for_a_thread = rows.div_ceil(2 * context.threads.total());
        let part = part.max(for_strips.min(for_a_thread)).next_multiple_of(GROUP);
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
            let entries = (rows * self.coordinates[1].len()) as f64;
            let layer = RowLayer {
                least_links: layers.iter().map(|own| least_in_a_column * entries / own).collect(),
                budget,
                classes: latest.chunks(rows / self.firsts.len()).map(of_class).collect(),
                words: as_atomic(words),
                floors: bytemuck::cast_slice(rest),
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

struct RowLayer<'a> {
    database: &'a Database,
    transitions: &'a Transitions<'a>,
    words: &'a [AtomicU64],
    /// For each group of words, 0 unless it has an entry of an earlier layer.
    floors: &'a [u8],
    latest: &'a [u8],
    /// For each class, the latest of its rows.
    classes: Vec<u8>,
    costs: &'a [u32],
    distance: u32,
    /// For each earlier layer, the fewest links that are worth a strip.
    least_links: Vec<f64>,
    budget: &'a Budget,
}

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
            let kind = self.transitions.kind(head);
            let within = own.start - class * per_class;
            let (mut low, mut high) = (within % third, within / third);
            for row in own {
                let images = [image(0, low), image(1, high)];
                let source = there * per_class + images[1] as usize * third + images[0] as usize;
                if !images.contains(&CLASH) && u32::from(self.latest[source]) > sought {
                    links.push(RowLink { kind, head: head as u32, row, source });
                }
                (low, high) = if low + 1 == third { (0, high + 1) } else { (low + 1, high) };
            }
        }
    }

    /// Lists the words of a row that have entries with the value `sought`: the bits of those, and the
    /// number of the word's first entry. Gives their count.
    #[inline(always)]
    fn find<const BITS: usize>(
        &self,
        start: usize,
        width: usize,
        sought: u64,
        queue: &mut [(u64, usize)],
    ) -> usize {
        let (groups, mut count) = (start / GROUP..(start + width).div_ceil(GROUP), 0);
        let words = &self.words.as_chunks::<GROUP>().0[groups.clone()];
        for (index, (words, floors)) in
            words.chunks(64).zip(self.floors[groups].chunks(64)).enumerate()
        {
            // In the first layers, most groups are empty.
            let used =
                floors.iter().rev().fold(0, |used, &floor| used << 1 | u64::from(floor != 0));
            for group in members(used) {
                for (at, word) in words[group].iter().enumerate() {
                    let at = ((64 * index + group) * GROUP + at).wrapping_sub(start % GROUP);
                    let bits = zeros(word.load(Relaxed) ^ sought, BITS);
                    queue[count] = (bits, at.wrapping_mul(64 / BITS));
                    count += usize::from((bits != 0) & (at < width));
                }
            }
        }
        count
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
        let RowLayer { database, transitions, words, costs, distance, budget, .. } = *self.layer;
        let (width, mut links, mut found) = (database.row_words(), Vec::new(), 0);
        let (rows, entries) =
            (self.first..self.first + self.grew.len(), database.coordinates[1].len());
        let (mut queue, mut strips) = (vec![(0u64, 0usize); 64 / BITS * width + 1], None);
        let mut note = |row: usize, count: u64| {
            if count > 0 {
                self.grew[row - self.first] = distance as u8 + 1;
            }
            found += count;
        };
        for (step, &cost) in costs.iter().enumerate().filter(|(_, cost)| **cost <= distance) {
            self.layer.list(rows.clone(), step, distance - cost, &mut links);
            let (sought, back) =
                (u64::from(cost + 1) * low_bits(BITS), &transitions.moves[1][step][..]);
            let least = self.layer.least_links[(distance - cost) as usize];
            if least <= STRIP as f64 {
                links.sort_unstable_by_key(|link| (link.kind, link.row));
            }
            let mut later = links.iter().skip(2);
            for alike in links.chunk_by(|a, b| a.kind == b.kind) {
                let unturned = &*transitions.symmetric(1, alike[0].head as usize);
                for strip in alike.chunks(STRIP) {
                    let make = || Strips::<BITS>::new(rows.start, rows.len(), entries, budget);
                    if strip.len() as f64 >= least
                        && let Some(strips) = strips.get_or_insert_with(make)
                    {
                        let images = unturned.iter().map(|&own| back[usize::from(own)].into());
                        strips.carry(words, strip, sought, images);
                        later.nth(strip.len() - 1);
                        continue;
                    }
                    for &RowLink { row, source, .. } in strip {
                        if let Some(RowLink { row, source, .. }) = later.next() {
                            for word in (0..width.min(128) + 7).step_by(8) {
                                prefetch(words, source * width + word);
                                prefetch(words, row * width + word);
                            }
                        }
                        let count =
                            self.layer.find::<BITS>(source * width, width, sought, &mut queue);
                        let image = |there: usize| back[usize::from(unturned[there])].into();
                        note(
                            row,
                            carry::<BITS>(&mut queue, count, &words[row * width..][..width], image),
                        );
                    }
                }
            }
        }
        if let Some(Some(strips)) = strips {
            for row in rows {
                note(row, strips.enter(words, row));
            }
        }
        found
    }
}

/// Sets to 1 each entry of `own` that is 0 and is the image of one in the `queue`, up to `end`. Counts them.
#[inline(always)]
fn carry<const BITS: usize>(
    queue: &mut [(u64, usize)],
    mut end: usize,
    own: &[AtomicU64],
    image: impl Fn(usize) -> usize,
) -> u64 {
    // Words wait in the queue until their bits are used up, which spares a branch.
    let (mut done, mut count) = (0, 0);
    while done < end {
        let (bits, first) = queue[done];
        queue[end] = (bits & (bits - 1), first);
        (done, end) = (done + 1, end + usize::from(bits & (bits - 1) != 0));
        let place = BITS * image(first + bits.trailing_zeros() as usize / BITS);
        let word = own[place / 64].load(Relaxed);
        let is_new = u64::from((word >> (place % 64)) & ((1 << BITS) - 1) == 0);
        own[place / 64].store(word | is_new << (place % 64), Relaxed);
        count += is_new;
    }
    count
}
