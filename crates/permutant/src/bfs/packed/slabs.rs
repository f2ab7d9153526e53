//! Packed states dealt among slabs by a hash. A slab is a shard, and its record is the number of its
//! states that lie before its last layer, and then all its states in order.

use std::sync::Mutex;

use super::farthest::Least;
use super::fold::Fold;
use super::shard::{Shard, StateGraph, deal};
use super::{SEED_WORDS, is_reversible};
use crate::bfs::Origin;
use crate::bfs::slabs::{
    Cut, Deliver, DiskForecast, LayerStep, MOST_COPIES, Scatter, Scattering, SlabContext,
    SlabMethod, Stepper,
};
use crate::perm::ColdSort;
use crate::puzzle::{Puzzle, State};
use crate::resources::{Budget, Deadline, Halt, Reservation};
use crate::runtime::lock;
use crate::scale::{Setback, wire, words};
use crate::space::{Decoding, Encoding, Measure, Space};

/// A slab must fit in memory, so more of them allow a larger count. Each has a bucket too.
const MEMORY_FOR_A_SLAB: u64 = 64 << 10;
const SLABS: std::ops::RangeInclusive<usize> = 16..=1024;
const MOST_SLABS: usize = 1 << 20;
/// The words of successors in a batch.
const BATCH_WORDS: usize = 2048;
/// So many of the farthest states are kept even if fewer are wanted, as a later run may want more.
const LEAST_KEPT: usize = 32;

pub(in crate::bfs) struct PackedSlabs<'a> {
    puzzle: &'a Puzzle,
    origin: Origin<'a>,
    encoding: Encoding,
    graph: StateGraph,
    states: Option<f64>,
}

struct HashedSlabs<'a> {
    method: &'a PackedSlabs<'a>,
    site: &'a SlabContext<'a>,
    slabs: usize,
    is_reversible: bool,
    /// In order.
    sample: Mutex<Vec<u64>>,
}

impl<'a> PackedSlabs<'a> {
    /// `states` is their number, if that is known.
    pub fn new(
        puzzle: &'a Puzzle,
        origin: Origin<'a>,
        states: Option<f64>,
        budget: &Budget,
        deadline: Deadline<'_>,
    ) -> Result<Self, Halt> {
        let (encoding, way) = (origin.encoding(puzzle), origin.way());
        let space = Space::for_listing(puzzle, &encoding, (way, Measure::Count), budget, deadline)?;
        let centre = origin.only_state().filter(|centre| puzzle.check_state(centre).is_ok());
        let fold = centre.and_then(|centre| Fold::new(puzzle, &encoding, &centre, budget));
        Ok(Self {
            puzzle,
            origin,
            encoding,
            graph: StateGraph { space: space.into(), fold },
            states,
        })
    }

    fn words(&self) -> usize {
        self.graph.space.words()
    }
}

impl SlabMethod for PackedSlabs<'_> {
    fn fingerprint(&self) -> Vec<u8> {
        let start = self.encoding.pack(self.puzzle.solved());
        let (mut successors, mut buckets) = (Vec::<u64>::new(), vec![Vec::new(); 64]);
        let _ = self.graph.expand(&start, |batch| {
            successors.extend(batch.iter().take(256 - successors.len()));
            deal(batch, &self.graph.space, &mut buckets);
            Ok(())
        });
        let heights: Vec<usize> = buckets.iter().map(Vec::len).collect();
        let order = self.graph.fold.as_ref().map_or(1, Fold::order);
        wire::encode(&("packed", order, start, successors, heights))
    }

    fn size(&self) -> Option<(u64, u64)> {
        None
    }

    fn stepper<'a>(
        &'a mut self,
        cut: Option<Cut>,
        site: &'a SlabContext<'a>,
    ) -> Result<Option<Box<dyn Stepper + 'a>>, Halt> {
        let most = if site.slab_store.is_some() { *SLABS.end() } else { 4 * SLABS.start() };
        let each = ((site.memory / MEMORY_FOR_A_SLAB) as usize).clamp(*SLABS.start(), most);
        let slabs = match cut {
            None => (each * site.team.ranks()).min(MOST_SLABS),
            Some(Cut::Hashed { slabs: slabs @ 1..=MOST_SLABS }) => slabs,
            Some(_) => return Ok(None),
        };
        let (is_reversible, sample) =
            (is_reversible(self.puzzle, &self.encoding), Mutex::default());
        let dealt = HashedSlabs { method: self, site, slabs, is_reversible, sample };
        Ok(Some(Box::new(Scattering::new(dealt, site)?)))
    }

    fn list(
        &self,
        sample: &[u64],
        count: usize,
        site: &SlabContext<'_>,
    ) -> Result<Vec<State>, Halt> {
        let states = sample.chunks_exact(self.words()).take(count);
        let each = size_of::<State>() + size_of_val(&*self.puzzle.solved().pieces) + 16;
        let _memory = site.context.budget.reserve((states.len() * each) as u64)?;
        let decoding = Decoding::new(&self.encoding);
        Ok(states.map(|state| decoding.unpack(state)).collect())
    }
}

impl HashedSlabs<'_> {
    fn add_to_sample(&self, shard: &Shard) -> Result<(), Halt> {
        let (method, count) = (self.method, self.site.farthest.max(LEAST_KEPT));
        let (decoding, words) = (Decoding::new(&method.encoding), method.words());
        let cutoff = lock(&self.sample).chunks_exact(words).nth(count - 1).map(Box::from);
        let mut least = Least::new(count, &decoding, cutoff);
        least.add_farthest(shard, &method.graph);
        let mut sample = lock(&self.sample);
        if let states @ [_, ..] = &least.into_states()[..] {
            sample.extend(states.iter().flatten());
            let _memory = self.site.context.budget.reserve(5 * size_of_val(&sample[..]) as u64)?;
            self.thin(&mut sample);
        }
        Ok(())
    }
}

impl Scatter for HashedSlabs<'_> {
    type Word = u64;
    type Slab = Shard;

    fn cut(&self) -> Cut {
        Cut::Hashed { slabs: self.slabs }
    }

    fn slabs(&self) -> usize {
        self.slabs
    }

    /// The buckets are reckoned for a layer of half the states.
    fn disk(&self) -> DiskForecast {
        let PackedSlabs { graph, states, .. } = self.method;
        let words = MOST_COPIES * graph.space.words() as f64 + graph.offspring() as f64 / 2.0;
        let each = 8.0 * words * graph.space.variants() as f64;
        let order = graph.fold.as_ref().map_or(1, Fold::order) as f64;
        match states.filter(|_| self.site.context.options.max_depth.is_none()) {
            Some(states @ ..1e15) => DiskForecast::AtMost((each * states / order) as u64),
            _ => DiskForecast::ForEachState((each / order).ceil() as u64),
        }
    }

    fn slab_bytes(&self) -> u64 {
        MEMORY_FOR_A_SLAB
    }

    fn seed(&self, buckets: &mut [Vec<u64>], deliver: Deliver<'_, u64>) -> Result<(), Setback> {
        let PackedSlabs { puzzle, origin, encoding, graph, .. } = self.method;
        let mut take = |batch: &[u64]| {
            deal(batch, &graph.space, buckets);
            deliver(buckets)
        };
        match *origin {
            Origin::From(start) => take(&encoding.pack(start)),
            Origin::To(goal) => graph.space.pour_goal((puzzle, encoding), goal, SEED_WORDS, take),
        }
    }

    fn blank(&self) -> Result<Shard, Halt> {
        Shard::new(self.method.words(), &self.site.context.budget)
    }

    fn restore(&self, record: &[u8], only_layer: bool) -> Result<Option<Shard>, Halt> {
        let (all, width) = (words::<u64>(record), self.method.words());
        let parts = all.split_first().filter(|(_, states)| states.len() % width == 0);
        let parts = parts.and_then(|(&older, states)| {
            states.split_at_checked(usize::try_from(older).ok()?.checked_mul(width)?)
        });
        let Some((older, layer)) = parts else { return Ok(None) };
        let (older, mut shard) = (if only_layer { &[] } else { older }, self.blank()?);
        shard.set.reserve((older.len() + layer.len()) / width, self.site.deadline)?;
        for states in [older, layer] {
            shard.set.insert_all(states, self.site.deadline)?;
            shard.finish_layer(false);
        }
        Ok(Some(shard))
    }

    fn record(&self, shard: &Shard, memory: &mut Reservation) -> Result<Vec<u8>, Halt> {
        let states = bytemuck::cast_slice(shard.set.states(0..shard.set.len()));
        memory.resize(states.len() as u64)?;
        Ok([&(shard.layer().start as u64).to_ne_bytes(), states].concat())
    }

    fn take_parents(&self, _: usize, shard: &Shard, done: &mut usize, parents: &mut Vec<u64>) {
        let (layer, batch) = (shard.layer(), BATCH_WORDS.div_ceil(self.method.graph.offspring()));
        let start = layer.start + *done;
        let numbers = start..layer.end.min(start + batch);
        *done += numbers.len();
        parents.extend_from_slice(shard.set.states(numbers));
    }

    fn scatter(&self, parents: &[u64], buckets: &mut [Vec<u64>]) -> usize {
        let (graph, mut words) = (&self.method.graph, 0);
        let _ = graph.expand(parents, |batch| {
            deal(batch, &graph.space, buckets);
            words += batch.len();
            Ok(())
        });
        words
    }

    fn absorb(&self, shard: &mut Shard, states: &[u64]) -> Result<(), Halt> {
        let mut batches = states.chunks(BATCH_WORDS * self.method.words());
        batches.try_for_each(|batch| shard.insert(batch, &self.method.graph, self.site.deadline))
    }

    fn settle(
        &self,
        number: usize,
        shard: &mut Shard,
        step: LayerStep,
    ) -> Result<Option<u64>, Halt> {
        if shard.set.len() == shard.layer().end {
            return Ok(None);
        }
        // Its last layer is then older than the last of all.
        if !step.index[number].has_grown() {
            shard.starts[1] = shard.starts[2];
        }
        let found = shard.found;
        shard.finish_layer(true);
        self.add_to_sample(shard)?;
        if self.is_reversible && shard.starts[0] > 0 {
            shard.forget_old_layers();
        }
        Ok(Some(found))
    }

    fn thin(&self, sample: &mut Vec<u64>) {
        let decoding = Decoding::new(&self.method.encoding);
        let mut states: Vec<&[u64]> = sample.chunks_exact(self.method.words()).collect();
        states.cold_sort_by(|a, b| decoding.compare(a, b));
        states.truncate(self.site.farthest.max(LEAST_KEPT));
        *sample = states.concat();
    }

    fn take_sample(&self) -> Vec<u64> {
        std::mem::take(&mut lock(&self.sample))
    }
}
