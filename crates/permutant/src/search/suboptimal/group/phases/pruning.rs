//! The pruning table of two coordinates: for each two values, the least cost of ending the phase in both.

use super::bit_layer::BitLayer;
use super::coordinate::MoveTable;
use super::subgroups::{StepSet, StepSpace};
use crate::perm::{ColdSort, STRIP, members};
use crate::resources::{Quota, Stop};

pub(super) const UNSEEN: u8 = u8::MAX;
/// The words before the entries: the distance and the row that the fill has got to, and the farthest entry.
const HEAD: usize = 3;
/// Set in the word of the row while a layer is made backwards: each entry looks for a neighbour in a
/// [`BitLayer`]. That is quicker once the layer has more entries than words.
const BACKWARDS: u32 = 1 << 31;
/// For one step on 64 rows of one word.
const STEPS_FOR_A_SQUARE: usize = 150;

pub(super) fn entries(body: &[u32]) -> &[u8] {
    bytemuck::cast_slice(&body[HEAD..])
}

/// Fills `body`, or goes on with it. The steps of `next` cost nothing at the goal.
pub(super) fn fill(
    space: &StepSpace,
    [set, next]: [StepSet; 2],
    (one, other): (MoveTable<'_>, Option<MoveTable<'_>>),
    body: &mut Vec<u32>,
    quota: &mut Quota<'_>,
) -> Result<(), Stop> {
    let (steps, columns) = (Vec::from_iter(members(set)), other.map_or(1, |own| own.values()));
    let (count, size) = (steps.len(), one.values() * columns);
    let _memory = quota.budget.reserve((size + 8 * (count + 2) * columns) as u64)?;
    let after =
        |step| (0..columns).map(move |value| other.map_or(0, |o| o.rows[value * count + step]));
    let shuffles: Vec<Vec<u32>> = (0..count).map(|step| after(step).collect()).collect();
    let is_new = body.is_empty();
    body.resize(HEAD + size.div_ceil(4), u32::MAX);
    let (head, table) = body.split_at_mut(HEAD);
    let table: &mut [u8] = bytemuck::cast_slice_mut(table);
    let mut goals = Vec::from_iter(is_new.then_some((0, 0)));
    while let Some((row, column)) = goals.pop() {
        head.fill(0);
        for step in (0..count).filter(|&step| next >> steps[step] & 1 == 1) {
            let own = (one.rows[row * count + step] as usize, shuffles[step][column] as usize);
            goals.extend((std::mem::take(&mut table[own.0 * columns + own.1]) != 0).then_some(own));
        }
        table[0] = 0;
    }
    let (table, cost) = (&mut table[..size], |at: usize| space.steps[steps[at]].cost);
    let (mut by_cost, mut found) = (Vec::from_iter(0..count), vec![0; columns + 1]);
    by_cost.cold_sort_by_key(|&at| cost(at));
    let words = columns.div_ceil(STRIP);
    while head[0] <= head[2] && head[0] < u32::from(UNSEEN - 1) {
        let distance = head[0] as u8;
        let further = |cost: u8| distance.saturating_add(cost).min(UNSEEN - 1);
        let within = count_of(table, distance);
        if within > 0 {
            head[2] = head[2].max(further(cost(by_cost[count - 1])).into());
        }
        if head[1] == 0 && within > one.values() * words {
            head[1] = BACKWARDS;
        }
        if head[1] & BACKWARDS != 0 {
            let mut layer = BitLayer::new(table, distance, &shuffles, quota.budget)?;
            for first in ((head[1] ^ BACKWARDS) as usize..one.values()).step_by(STRIP) {
                let end = one.values().min(first + STRIP);
                head[1] = first as u32 | BACKWARDS;
                quota.spend(words * STEPS_FOR_A_SQUARE * (count + 6))?;
                for group in by_cost.chunk_by(|&a, &b| cost(a) == cost(b)) {
                    let strip = &mut table[first * columns..end * columns];
                    let targets = &one.rows[first * count..end * count];
                    layer.lower(strip, targets, group, further(cost(group[0])));
                }
            }
        } else if within > 0 {
            for row in head[1] as usize..one.values() {
                let (own, mut length) = (&table[row * columns..][..columns], 0);
                for (part, first) in own.chunks(32).zip((0..).step_by(32)) {
                    if part.iter().fold(false, |any, &entry| any | (entry == distance)) {
                        for (&entry, column) in part.iter().zip(first..) {
                            found[length] = column;
                            length += usize::from(entry == distance);
                        }
                    }
                }
                head[1] = row as u32;
                quota.spend(columns / 8 + 2 + if length > 0 { count * (length + 4) } else { 0 })?;
                for (at, shuffle) in shuffles.iter().enumerate().take_while(|_| length > 0) {
                    // A step leads to a state from which its inverse leads back.
                    let most = further(space.steps[space.steps[steps[at]].inverse].cost);
                    let next = &mut table[one.rows[row * count + at] as usize * columns..];
                    for &own in &found[..length] {
                        let entry = &mut next[shuffle[own] as usize];
                        *entry = most.min(*entry);
                    }
                }
            }
        }
        (head[0], head[1]) = (head[0] + 1, 0);
    }
    Ok(())
}

/// Sums of bytes are many times as quick as wider ones.
fn count_of(entries: &[u8], distance: u8) -> usize {
    let among = |part: &[u8]| part.iter().map(|&entry| u8::from(entry == distance)).sum::<u8>();
    entries.chunks(128).map(|part| usize::from(among(part))).sum()
}
