//! The pruning table of two coordinates: for each two values, the least cost of ending the phase in both.

use super::coordinate::MoveTable;
use super::subgroups::{StepSet, StepSpace};
use crate::perm::members;
use crate::resources::{Quota, Stop};

pub(super) const UNSEEN: u8 = u8::MAX;
/// The words before the entries: the distance and the row that the fill has got to, and the farthest entry.
const HEAD: usize = 3;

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
    // A step leads to a state from which its inverse leads back.
    let costs =
        Vec::from_iter(steps.iter().map(|&step| space.steps[space.steps[step].inverse].cost));
    let mut layer = vec![0; columns + 1];
    while head[0] <= head[2] && head[0] < u32::from(UNSEEN - 1) {
        let distance = head[0] as u8;
        for row in head[1] as usize..one.values() {
            let (own, mut found) = (&table[row * columns..][..columns], 0);
            if own.contains(&distance) {
                for (&entry, column) in own.iter().zip(0..) {
                    layer[found] = column;
                    found += usize::from(entry == distance);
                }
            }
            head[1] = row as u32;
            quota.spend(columns / 2 + 2 + if found > 0 { count * (found + 4) } else { 0 })?;
            for step in (0..count).filter(|_| found > 0) {
                let further = distance.saturating_add(costs[step]).min(UNSEEN - 1);
                let next = &mut table[one.rows[row * count + step] as usize * columns..][..columns];
                for &column in &layer[..found] {
                    let entry = &mut next[shuffles[step][column as usize] as usize];
                    *entry = further.min(*entry);
                }
                head[2] = head[2].max(further.into());
            }
        }
        (head[0], head[1]) = (head[0] + 1, 0);
    }
    Ok(())
}
