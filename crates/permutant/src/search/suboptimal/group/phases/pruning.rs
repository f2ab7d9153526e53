//! The pruning table of two coordinates: for each two values, the least cost of ending the phase in both.

use std::ops::RangeInclusive;

use super::coordinate::MoveTable;
use super::subgroups::{StepSet, StepSpace};
use crate::perm::members;
use crate::resources::{Quota, Stop};

pub(super) const UNSEEN: u8 = u8::MAX;
/// The words before the entries: the distance and the row that the fill has got to, and the farthest entry.
const HEAD: usize = 3;
/// Set in the word of the row while a layer is made backwards: each entry beyond it looks for a neighbour
/// in it. That is quicker once few are left, and most of those stop at one of their first steps.
const BACKWARDS: u32 = 1 << 31;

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
    let _memory = quota.budget.reserve((size + 4 * count * columns) as u64)?;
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
    let mut layer = vec![0; columns + 1];
    while head[0] <= head[2] && head[0] < u32::from(UNSEEN - 1) {
        let distance = head[0] as u8;
        if head[1] == 0 {
            let within = count_of(&table[..size], distance..=distance);
            if within == 0 {
                head[0] += 1;
                continue;
            }
            let beyond = count_of(&table[..size], distance + 2..=UNSEEN);
            head[1] = if beyond < 2 * within { BACKWARDS } else { 0 };
        }
        let way = head[1] & BACKWARDS;
        let wanted = if way == BACKWARDS { distance + 2..=UNSEEN } else { distance..=distance };
        for row in (head[1] ^ way) as usize..one.values() {
            let (own, mut found) = (&table[row * columns..][..columns], 0);
            if own.iter().fold(false, |any, entry| any | wanted.contains(entry)) {
                for (entry, column) in own.iter().zip(0..) {
                    layer[found] = column;
                    found += usize::from(wanted.contains(entry));
                }
            }
            head[1] = row as u32 | way;
            quota.spend(columns / 2 + 2 + if found > 0 { count * (found + 4) } else { 0 })?;
            for (number, step) in steps.iter().map(|&step| &space.steps[step]).enumerate() {
                let (next, shuffle) =
                    (one.rows[row * count + number] as usize * columns, &shuffles[number]);
                // Forwards, a step leads to a state from which its inverse leads back.
                let cost =
                    if way == BACKWARDS { step.cost } else { space.steps[step.inverse].cost };
                let further = distance.saturating_add(cost).min(UNSEEN - 1);
                if found == 0 {
                    break;
                } else if way == BACKWARDS {
                    for at in 0..std::mem::take(&mut found) {
                        let own = layer[at];
                        let is_near = table[next + shuffle[own as usize] as usize] == distance;
                        let entry = &mut table[row * columns + own as usize];
                        // All ones unless it is near, as no branch could foretell that.
                        *entry = (further | u8::from(is_near).wrapping_sub(1)).min(*entry);
                        layer[found] = own;
                        found += usize::from(*entry > distance + 1);
                    }
                } else {
                    let next = &mut table[next..][..columns];
                    for &own in &layer[..found] {
                        let entry = &mut next[shuffle[own as usize] as usize];
                        *entry = further.min(*entry);
                    }
                }
                head[2] = head[2].max(further.into());
            }
        }
        (head[0], head[1]) = (head[0] + 1, 0);
    }
    Ok(())
}

/// Sums of bytes are many times as quick as wider ones.
fn count_of(entries: &[u8], range: RangeInclusive<u8>) -> usize {
    let among = |part: &[u8]| part.iter().map(|entry| u8::from(range.contains(entry))).sum::<u8>();
    entries.chunks(128).map(|part| usize::from(among(part))).sum()
}
