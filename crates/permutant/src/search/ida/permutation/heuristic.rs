//! A bound from perimeters and from pattern databases, each read through several views.
//!
//! A move that is idle in a projection leaves its goals where they are. So where a probe's bound
//! leaves no room for another move, a solution cannot end with one of its idle moves; and where the
//! probe reads the inverse state, it cannot begin with one. That prunes the state if no move is
//! left, and otherwise some of its children, with no look-up.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use super::descent::{Child, Descent, MoveSet, Node};
use super::perimeter::Perimeter;
use crate::heuristic::pdb::{Database, Reader, View};
use crate::resources::{Budget, Halt, Reservation};
use crate::runtime::{lock, retain};
use crate::search::ida::round::{Meter, RoundStop, Visit};
use crate::space::outline::{Outline, OutlineSymmetry};

/// The costs left for which children are counted.
const TALLIED: usize = 256;
/// After so many look-ups, a probe is left out unless it has pruned at least one child in so many.
const TRIAL: u64 = 20_000;
const RAREST: u64 = 40;
/// The steps of a look-up in a table of up to so many bytes, and in a larger one.
const CACHED_BYTES: usize = 4 << 20;
const LOOK_UP_STEPS: [u64; 2] = [14, 22];

/// A state, the automaton's state, and the cost still to be spent.
pub(super) type PlainNode = (Vec<u8>, u16, u32);

#[derive(Debug)]
struct Probe {
    database: Arc<Database>,
    reader: Reader,
    /// The bits of [`Child::open`] that it clears when it is tight.
    closes: u64,
    /// What a look-up takes.
    steps: u64,
    /// The children that it has been asked about, and those that it has pruned.
    record: [AtomicU64; 2],
}

impl Probe {
    /// A look-up pays if it often spares those of a child's own children.
    fn pays(&self) -> bool {
        let [asked, pruned] = self.record.each_ref().map(|count| count.load(Relaxed));
        asked < TRIAL || pruned * RAREST > asked
    }
}

#[derive(Debug)]
pub(super) struct PdbHeuristic {
    /// Only the last may look ahead.
    perimeters: Vec<Perimeter>,
    /// The strongest first.
    probes: Vec<Probe>,
    /// For each move, the bit of its class. The moves of a class are twins to the perimeter, and idle in
    /// the same probes, unless there are more than 32 such sets.
    classes: Vec<u32>,
    /// Those of each set of twins.
    twin_classes: Vec<u32>,
    cheapest: u32,
    /// The children made so far, by the cost that their parents had left, in cheapest moves.
    tally: Mutex<Vec<u64>>,
    _memory: Reservation,
}

/// For each move, whether it is idle as `view` sees it.
pub(super) fn idle_moves(
    database: &Database,
    symmetries: &[OutlineSymmetry],
    view: View,
) -> Vec<bool> {
    symmetries[view.symmetry].steps.iter().map(|&step| database.idle[usize::from(step)]).collect()
}

impl PdbHeuristic {
    pub fn new(
        outline: &Outline,
        symmetries: &[OutlineSymmetry],
        perimeters: Vec<Perimeter>,
        views: &[(Arc<Database>, View)],
        budget: &Budget,
    ) -> Result<Self, Halt> {
        let idle: Vec<_> =
            views.iter().map(|(table, view)| idle_moves(table, symmetries, *view)).collect();
        let twins = perimeters.last().and_then(Perimeter::twins).unwrap_or_default();
        let mut sets = Vec::new();
        let class = |step: usize| {
            let set = (Vec::from_iter(idle.iter().map(|idle| idle[step])), twins.get(step));
            let number = sets.iter().position(|known| *known == set).unwrap_or(sets.len());
            sets.extend((number == sets.len()).then_some(set));
            1 << (number % 32)
        };
        let classes: Vec<u32> = (0..outline.moves.len()).map(class).collect();
        let mut twin_classes = vec![0; twins.len()];
        twins.iter().zip(&classes).for_each(|(&set, class)| twin_classes[set] |= class);
        let probe = |((database, view), idle): (&(Arc<Database>, View), &Vec<bool>)| {
            let busy =
                classes.iter().zip(idle).filter(|(_, idle)| !**idle).fold(0, |all, c| all | c.0);
            Probe {
                reader: Reader::new(database, outline, symmetries, *view),
                closes: u64::from(!busy) << if view.inverts { 0 } else { 32 },
                steps: LOOK_UP_STEPS[usize::from(database.body().len() > CACHED_BYTES)],
                database: database.clone(),
                record: Default::default(),
            }
        };
        let probes: Vec<Probe> = views.iter().zip(&idle).map(probe).collect();
        Ok(Self {
            _memory: budget
                .reserve(probes.iter().map(|probe| probe.reader.bytes() as u64).sum())?,
            cheapest: outline.cheapest(),
            tally: Mutex::new(vec![0; TALLIED]),
            perimeters,
            probes,
            classes,
            twin_classes,
        })
    }

    pub fn has_probes(&self) -> bool {
        !self.probes.is_empty()
    }

    /// The share of the children made so far whose parents had at most `radius` left.
    pub fn share_within(&self, radius: u32) -> f64 {
        let tally = lock(&self.tally);
        let within = tally.iter().take((radius / self.cheapest) as usize + 1).take(TALLIED - 1);
        within.sum::<u64>() as f64 / tally.iter().sum::<u64>().max(1) as f64
    }

    /// Whether a state can still be solved at a cost of `left`, given one more probe's bound.
    #[inline(always)]
    fn keeps(&self, probe: &Probe, bound: u32, left: u32, open: &mut u64) -> bool {
        let is_tight = (bound + self.cheapest > left) & (left > 0);
        *open &= !(probe.closes & u64::from(is_tight).wrapping_neg());
        (bound <= left) & (*open as u32 != 0) & (*open >> 32 != 0)
    }

    /// The classes of move that a solution of this cost may begin with.
    fn firsts(&self, state: &[u8], left: u32) -> Option<u32> {
        let mut open = u64::MAX;
        let mut keeps = |probe @ Probe { database, reader, .. }: &Probe| {
            self.keeps(
                probe,
                database.entries().bound(reader.place(database, state)),
                left,
                &mut open,
            )
        };
        (self.perimeters.iter().all(|perimeter| perimeter.admits(state, left))
            && self.probes.iter().all(&mut keeps))
        .then_some(open as u32)
    }

    /// Drops the children that a probe prunes. All their entries are asked for before any is read.
    /// Gives the number of look-ups.
    fn filter(&self, probe: &Probe, children: &mut Vec<Child>, batch: &[u8]) -> usize {
        let (database, entries) = (&*probe.database, probe.database.entries());
        let (out_of_reach, mut asked) = (entries.highest() + self.cheapest, 0);
        // Two short loops keep more look-ups in flight than one long one.
        for child in children.iter_mut().filter(|child| child.left < out_of_reach) {
            child.place = probe.reader.head(database, &batch[child.start as usize..]);
        }
        for child in children.iter_mut() {
            let head = std::mem::take(&mut child.place);
            if child.left < out_of_reach {
                child.place = probe.reader.beside(database, head, &batch[child.start as usize..]);
                entries.prefetch(child.place);
                asked += 1;
            }
        }
        if asked > 0 {
            retain(children, |child| {
                self.keeps(probe, entries.bound(child.place), child.left, &mut child.open)
            });
        }
        asked
    }

    /// False only if no cheapest solution of `state` costs exactly `left`.
    pub fn admits(&self, state: &[u8], left: u32) -> bool {
        self.firsts(state, left).is_some()
    }

    /// See [`Tree::sift`](crate::search::ida::round::Tree::sift). Some cost must be left.
    pub fn sift(
        &self,
        outline: &Outline,
        move_set: &MoveSet,
        node: &PlainNode,
        meter: &mut Meter<'_>,
        hit: Visit<'_>,
    ) -> Result<(), RoundStop> {
        let &(ref state, at, left) = node;
        let Some(firsts) = self.firsts(state, left) else { return Ok(()) };
        let (mut descent, mut tally) =
            (Descent::new(outline, move_set, |m| self.classes[m]), [0; TALLIED]);
        descent.push(Node::new(at, left, firsts), state);
        let mut probes: Vec<_> =
            self.probes.iter().filter(|p| p.pays()).map(|p| (p, [0; 2])).collect();
        let (level, mut look_ups) =
            (|left| ((left / self.cheapest) as usize).min(TALLIED - 1), Vec::new());
        let mut search = || {
            while descent.expand() {
                meter.count(descent.children.len() as u64)?;
                // One parent in a few is sample enough, and a division is slow.
                for (parent, count) in descent.parents.iter().step_by(7) {
                    tally[level(parent.left)] += u64::from(*count);
                }
                for perimeter in &self.perimeters {
                    perimeter.filter(&mut descent, &mut look_ups);
                    if perimeter.twins().is_some() {
                        let most = descent.children.last().map_or(0, |child| child.left);
                        perimeter.look_ahead(&mut descent, &self.twin_classes, &mut look_ups);
                        // Each stands for a child that is never made.
                        meter.count(look_ups.len() as u64)?;
                        tally[level(most.min(perimeter.beyond()))] += look_ups.len() as u64 / 7;
                    }
                }
                descent.make();
                let Descent { children, batch, .. } = &mut descent;
                for (probe, [asked, pruned]) in &mut probes {
                    let before = children.len();
                    let looked_up = self.filter(probe, children, batch.as_flattened()) as u64;
                    meter.count_steps(looked_up * probe.steps);
                    *asked += looked_up;
                    *pruned += (before - children.len()) as u64;
                }
                meter.nearest =
                    children.iter().fold(meter.nearest, |least, child| least.min(child.left));
                descent.descend(|node| hit(&node.route(), meter))?;
            }
            Ok(())
        };
        let result = search();
        for (probe, counts) in probes {
            probe.record.iter().zip(counts).for_each(|(all, own)| _ = all.fetch_add(own, Relaxed));
        }
        let mut all = lock(&self.tally);
        all.iter_mut().zip(tally).for_each(|(all, own)| *all += own);
        result
    }
}
