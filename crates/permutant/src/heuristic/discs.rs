//! Additive pattern databases for [discs](crate::space::graph::Discs) (Korf and Felner, 2007). A move
//! takes one disc, so the distances of groups of discs, each with the others taken away, add up.

use crate::resources::{Activity, Budget, Deadline, Halt, Held};
use crate::runtime::prefetch;
use crate::space::graph::Discs;

/// The bits of an index.
const MOST_BITS: usize = 30;
const STEPS_FOR_A_MOVE: f64 = 3.0;
const BATCH: usize = 16;

#[derive(Debug)]
pub(crate) struct DiscTables {
    /// The discs in the largest group.
    pub size: usize,
    /// Each with the bits of the discs that are smaller than its own.
    groups: Vec<(usize, Held<u8>)>,
}

impl DiscTables {
    /// The steps and the bytes that building takes; `None` if there are no such tables.
    pub fn price(discs: &Discs, size: usize) -> Option<(f64, u64)> {
        (size <= discs.count() && size * discs.bits <= MOST_BITS).then_some(())?;
        let (groups, states) = (discs.count() / size, (discs.stacks as f64).powi(size as i32));
        let moves = (discs.stacks * (discs.stacks - 1) / 2) as f64;
        let entries = 1_u64 << (size * discs.bits);
        Some((
            groups as f64 * (states * moves * STEPS_FOR_A_MOVE + entries as f64 / 4.0),
            (groups as u64 + 1) * entries,
        ))
    }

    /// The largest discs make the largest group, as they hinder the others most.
    pub fn build(
        discs: &Discs,
        target: u64,
        size: usize,
        budget: &Budget,
        deadline: Deadline<'_>,
    ) -> Result<Self, Halt> {
        let group = |end: usize| {
            let shift = end.saturating_sub(size) * discs.bits;
            Ok((shift, distances(discs, target >> shift, end.min(size), budget, deadline)?))
        };
        Ok(Self {
            size,
            groups: (1..=discs.count()).rev().step_by(size).map(group).collect::<Result<_, _>>()?,
        })
    }

    pub fn description(&self) -> String {
        format!("additive tables of up to {} discs", self.size)
    }

    /// Appends the estimate of each node.
    pub fn estimate(&self, nodes: &[u64], estimates: &mut Vec<u64>) {
        let index = |node: u64, (shift, table): &(usize, Held<u8>)| {
            (node >> shift) as usize & (table.len() - 1)
        };
        nodes.iter().for_each(|&node| prefetch(&self.groups[0].1, index(node, &self.groups[0])));
        let sum = |&node: &u64| {
            self.groups
                .iter()
                .map(|group| u64::from(group.1[index(node, group)].wrapping_sub(1)))
                .sum::<u64>()
        };
        estimates.extend(nodes.iter().map(sum));
    }
}

/// By breadth-first search. An entry is one more than the distance, so that 0 stands for 255 or more.
fn distances(
    discs: &Discs,
    target: u64,
    size: usize,
    budget: &Budget,
    deadline: Deadline<'_>,
) -> Result<Held<u8>, Halt> {
    let mut held = budget.zeroed::<u8>(1 << (size * discs.bits))?;
    let (table, lowest_bits, mut memory) =
        (&mut held[..], discs.lowest_bits(size), budget.reserve(0)?);
    let (mut layer, mut next) = (vec![target as u32 & (table.len() - 1) as u32], Vec::new());
    let mut children = vec![0; BATCH * discs.stacks * discs.stacks / 2];
    table[layer[0] as usize] = 1;
    for entry in 2..=u8::MAX {
        deadline.control.report(Activity::BuildingTables, entry.into());
        for (number, batch) in layer.chunks(BATCH).enumerate() {
            if number % 1024 == 0 {
                memory.resize(4 * (layer.capacity() + 2 * next.capacity()) as u64)?;
                deadline.check()?;
            }
            let mut count = 0;
            for &node in batch {
                discs.visit(node.into(), lowest_bits, |child| {
                    prefetch(table, child as usize);
                    (children[count], count) = (child as u32, count + 1);
                });
            }
            let mut found = 0;
            for index in 0..count {
                let (child, known) = (children[index], table[children[index] as usize]);
                (table[child as usize], children[found]) =
                    (if known == 0 { entry } else { known }, child);
                found += usize::from(known == 0);
            }
            next.extend(&children[..found]);
        }
        (layer, next) = (next, layer);
        next.clear();
    }
    Ok(held)
}
