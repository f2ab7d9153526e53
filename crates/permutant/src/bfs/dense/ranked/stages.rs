//! Ranks arrangements that are too wide for two halves, a run of slots at a time from the highest.
//! A node is a set of pieces still to be placed. Each value of the next run leads to another node,
//! and passes over the states that have a lower value there.

use hashbrown::HashMap;

use super::layout::{BitRun, StateWord, WordLayout, left_over};
use super::words::WordIndex;
use crate::analysis::Skeleton;
use crate::resources::{Budget, Reservation};

const STAGE_BITS: usize = 9;
const STATES_IN_A_PASS: usize = 512;
/// An entry has the next node in this many bits, below the states that it passes over.
const NODE_BITS: usize = 14;
/// More would take long to fill, and would miss the cache at every stage.
const MOST_ENTRIES: usize = 1 << 22;
/// The lowest stages are listed outright, while that takes at most this many words.
const MOST_ENDINGS: u64 = 1 << 17;

#[derive(Debug)]
struct RankStage {
    run: BitRun,
    /// For each node and value.
    entries: Vec<u64>,
    /// For each node, the values that it allows.
    values: Vec<Vec<u16>>,
    /// For each node, the states that each of those passes over, and then all its states.
    starts: Vec<Vec<u64>>,
}

impl RankStage {
    #[inline(always)]
    fn next(&self, node: usize, value: usize) -> usize {
        self.entries[node << self.run.bits | value] as usize % (1 << NODE_BITS)
    }

    fn sizes(&self) -> impl Iterator<Item = u64> {
        self.starts.iter().map(|starts| starts[starts.len() - 1])
    }
}

/// The states that agree in the stages above some node.
#[derive(Clone, Copy)]
struct RankPrefix<W> {
    node: usize,
    start: u64,
    end: u64,
    bits: W,
}

#[derive(Debug)]
pub(in crate::bfs::dense) struct Stages<W> {
    stages: Vec<RankStage>,
    /// The stages that unranking searches; and for each node below them, the rest of each state.
    searched: usize,
    endings: Vec<Vec<W>>,
    len: u64,
    memory: Reservation,
}

/// The stages, with only their next nodes in the entries.
fn link(
    skeleton: &Skeleton,
    layout: &WordLayout,
    memory: &mut Reservation,
) -> Option<Vec<RankStage>> {
    let mut nodes = vec![skeleton.kinds.iter().map(|kind| kind.count).collect::<Vec<_>>()];
    let (mut stages, mut total) = (Vec::new(), 0);
    for (run, fields) in layout.runs(STAGE_BITS).into_iter().rev() {
        total += nodes.len() << run.bits;
        if total > MOST_ENTRIES || nodes.len() > 1 << NODE_BITS {
            return None;
        }
        memory.resize(24 * total as u64 + 24 * MOST_ENDINGS).ok()?;
        let (mut entries, mut values) = (vec![0; nodes.len() << run.bits], Vec::new());
        let (mut numbers, mut next) = (HashMap::new(), Vec::new());
        for (pieces, entries) in nodes.iter().zip(entries.chunks_mut(1 << run.bits)) {
            let mut allowed = Vec::new();
            for (value, entry) in entries.iter_mut().enumerate() {
                if let Some(left) = left_over(skeleton, pieces, fields, run.write::<u128>(value)) {
                    allowed.push(value as u16);
                    *entry = *numbers.entry(left).or_insert_with_key(|left| {
                        next.push(left.clone());
                        next.len() as u64 - 1
                    });
                }
            }
            values.push(allowed);
        }
        stages.push(RankStage { run, entries, values, starts: Vec::new() });
        nodes = next;
    }
    Some(stages)
}

impl<W: StateWord> WordIndex for Stages<W> {
    type Word = W;
    const NAME: &str = "stages";
    const NANOSECONDS: f64 = 10.0;

    fn new(skeleton: &Skeleton, layout: &WordLayout, budget: &Budget) -> Option<Self> {
        let mut memory = budget.reserve(0).ok()?;
        let mut stages = link(skeleton, layout, &mut memory)?;
        let (mut sizes, mut searched) = (vec![1], stages.len());
        let mut endings = vec![vec![W::from(0)]];
        for (depth, stage) in stages.iter_mut().enumerate().rev() {
            let rows = stage.entries.chunks_mut(1 << stage.run.bits);
            for (values, entries) in stage.values.iter().zip(rows) {
                let mut starts = vec![0];
                for (index, &value) in values.iter().enumerate() {
                    let entry = &mut entries[usize::from(value)];
                    let end = starts[index] + sizes[*entry as usize];
                    starts.push(Some(end).filter(|end| end >> (64 - NODE_BITS) == 0)?);
                    *entry |= starts[index] << NODE_BITS;
                }
                stage.starts.push(starts);
            }
            sizes = stage.sizes().collect();
            if searched == depth + 1 && sizes.iter().sum::<u64>() <= MOST_ENDINGS {
                let of_node = |(node, values): (usize, &Vec<u16>)| {
                    let of_value = |&value: &u16| {
                        let high: W = stage.run.write(value.into());
                        endings[stage.next(node, value.into())].iter().map(move |&w| high | w)
                    };
                    values.iter().flat_map(of_value).collect()
                };
                let longer = stage.values.iter().enumerate().map(of_node).collect();
                (endings, searched) = (longer, depth);
            }
        }
        Some(Self { stages, searched, endings, len: sizes[0], memory })
    }

    fn len(&self) -> u64 {
        self.len
    }

    fn bytes(&self) -> u64 {
        self.memory.bytes()
    }

    /// A stage at a time, as each look-up for one state must wait for the one before.
    #[inline(always)]
    fn push_ranks(&self, states: &[W], ranks: &mut Vec<u64>) {
        const NODE: u64 = (1 << NODE_BITS) - 1;
        let start = ranks.len();
        ranks.resize(start + states.len(), 0);
        for (sums, states) in
            ranks[start..].chunks_mut(STATES_IN_A_PASS).zip(states.chunks(STATES_IN_A_PASS))
        {
            // Until the end, each is laid out as an entry is.
            for stage in &self.stages {
                let (run, entries) = (stage.run, &stage.entries[..]);
                for (sum, &state) in sums.iter_mut().zip(states) {
                    let node = *sum & NODE;
                    *sum = *sum - node + entries[(node as usize) << run.bits | run.read(state)];
                }
            }
            sums.iter_mut().for_each(|sum| *sum >>= NODE_BITS);
        }
    }

    fn states(&self, ranks: &[u64]) -> Vec<W> {
        // Near ranks share most of their path, so only its end is searched again.
        let mut path = vec![RankPrefix { node: 0, start: 0, end: self.len, bits: W::from(0) }];
        let state = |&rank: &u64| {
            while path[path.len() - 1].end <= rank {
                path.pop();
            }
            let mut last = path[path.len() - 1];
            for stage in &self.stages[path.len() - 1..self.searched] {
                let starts = &stage.starts[last.node];
                let index = starts.partition_point(|&start| start <= rank - last.start) - 1;
                let value = stage.values[last.node][index].into();
                last = RankPrefix {
                    node: stage.next(last.node, value),
                    start: last.start + starts[index],
                    end: last.start + starts[index + 1],
                    bits: last.bits | stage.run.write(value),
                };
                path.push(last);
            }
            last.bits | self.endings[last.node][(rank - last.start) as usize]
        };
        ranks.iter().map(state).collect()
    }
}
