//! The search over slabs for states that are moved one at a time. The successors of a slab lie in
//! many others, so each is sent to the rank that owns it. If its slab is in memory it is looked up at
//! once; if not, it waits in a bucket until the slab is read (delayed duplicate detection, Korf 2008).

use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::Pod;

use super::buckets::{Spill, SpillBucket};
use super::{
    Cut, DiskForecast, GREW, IndexEntry, LayerGrowth, LayerStep, SOME, SlabContext, Stepper,
};
use crate::resources::{Halt, Reservation};
use crate::runtime::lock;
use crate::scale::{Setback, wire, words};

/// The bytes of successors that a thread makes in a round.
const QUOTAS: std::ops::RangeInclusive<u64> = 1 << 14..=1 << 20;
/// They are held this many times over: as buckets with room to grow, and as three rounds of messages
/// in either direction.
const COPIES_OF_A_QUOTA: usize = 12;
const BUCKET_HEIGHTS: std::ops::RangeInclusive<u64> = 1 << 8..=1 << 20;

/// Empties a bucket for each slab.
pub(in crate::bfs) type Deliver<'a, W> = &'a mut dyn FnMut(&mut [Vec<W>]) -> Result<(), Setback>;

/// States that have a slab each, and successors in others.
pub(in crate::bfs) trait Scatter: Sync {
    /// A state on its way is one or more of these.
    type Word: Pod + Send + Sync;
    type Slab: Send;

    fn cut(&self) -> Cut;

    fn slabs(&self) -> usize;

    fn disk(&self) -> DiskForecast;

    /// The memory that a thread takes for a slab, as far as is known.
    fn slab_bytes(&self) -> u64;

    /// Puts the states at distance 0 in the buckets of their slabs, with a call of `deliver` after
    /// each batch.
    fn seed(
        &self,
        buckets: &mut [Vec<Self::Word>],
        deliver: Deliver<'_, Self::Word>,
    ) -> Result<(), Setback>;

    fn blank(&self) -> Result<Self::Slab, Halt>;

    /// With `only_layer`, it need serve only for its parents. `None` if the record makes no sense.
    fn restore(&self, record: &[u8], only_layer: bool) -> Result<Option<Self::Slab>, Halt>;

    /// Its bytes are reserved in `memory`.
    fn record(&self, slab: &Self::Slab, memory: &mut Reservation) -> Result<Vec<u8>, Halt>;

    /// Lists the next few states of the layer in which the slab last grew; none at its end.
    fn take_parents(
        &self,
        number: usize,
        slab: &Self::Slab,
        cursor: &mut usize,
        parents: &mut Vec<u64>,
    );

    /// Puts the successors in the buckets of their slabs, and counts their words.
    fn scatter(&self, parents: &[u64], buckets: &mut [Vec<Self::Word>]) -> usize;

    fn absorb(&self, slab: &mut Self::Slab, states: &[Self::Word]) -> Result<(), Halt>;

    /// Makes what it has newly absorbed its last layer, and counts that. `None` if there is nothing.
    fn settle(
        &self,
        number: usize,
        slab: &mut Self::Slab,
        step: LayerStep<'_>,
    ) -> Result<Option<u64>, Halt>;

    /// See [`Stepper::thin`].
    fn thin(&self, sample: &mut Vec<u64>);

    /// Of the slabs settled since the last call.
    fn take_sample(&self) -> Vec<u64>;
}

pub(in crate::bfs) struct Scattering<'a, S: Scatter> {
    states: S,
    site: &'a SlabContext<'a>,
    /// Only those of this rank's slabs are used.
    cells: Vec<Mutex<SlabState<S::Slab>>>,
    threads: usize,
    quota: usize,
    bucket_height: usize,
    _memory: Reservation,
}

struct SlabState<T> {
    /// Only where there is no folder.
    resident: Option<T>,
    /// `None` while nothing has come for it in this layer.
    bucket: Option<SpillBucket>,
}

/// One thread's way through the slabs that have grown.
struct Feed<S: Scatter> {
    /// The slab in hand; its last layer, unless it is resident; and how far that is expanded.
    at: Option<(usize, Option<S::Slab>, usize)>,
    buckets: Vec<Vec<S::Word>>,
}

impl<'a, S: Scatter> Scattering<'a, S> {
    pub fn new(states: S, site: &'a SlabContext<'a>) -> Result<Self, Halt> {
        let (budget, slabs) = (&site.context.budget, states.slabs());
        let free = budget.limit().saturating_sub(budget.held());
        let room = free / 2 / (states.slab_bytes() + 32 * slabs as u64);
        let threads = site.context.threads.total().min(room as usize).max(1);
        let quota = (free / 8 / (COPIES_OF_A_QUOTA * threads) as u64).min(site.memory / 1024);
        let quota = quota.clamp(*QUOTAS.start(), *QUOTAS.end()) as usize;
        let own = slabs.div_ceil(site.team.ranks());
        let bucket_height =
            (free / 4 / own as u64).clamp(*BUCKET_HEIGHTS.start(), *BUCKET_HEIGHTS.end());
        let buckets =
            if site.slab_store.is_some() { (own + threads) as u64 * bucket_height } else { 0 };
        let feeds = threads * (COPIES_OF_A_QUOTA * quota + 32 * slabs);
        let tables = slabs * (size_of::<SlabState<S::Slab>>() + 200);
        let memory = budget.reserve(buckets + (feeds + tables) as u64)?;
        let cells = (0..slabs).map(|_| SlabState { resident: None, bucket: None }.into()).collect();
        let bucket_height = bucket_height as usize;
        Ok(Self { states, site, cells, threads, quota, bucket_height, _memory: memory })
    }

    fn owner(&self, slab: usize) -> usize {
        slab % self.site.team.ranks()
    }

    fn load(&self, entry: &IndexEntry, only_layer: bool) -> Result<S::Slab, Setback> {
        let Some((slab_store, extent)) = self.site.slab_store.as_ref().zip(entry.record) else {
            return Ok(self.states.blank()?);
        };
        let _memory = self.site.context.budget.reserve(extent.length as u64)?;
        let slab = self.states.restore(slab_store.read(extent, &mut Vec::new())?, only_layer)?;
        Ok(slab.ok_or_else(|| slab_store.senseless(extent))?)
    }

    /// Takes in states of one of this rank's slabs.
    fn accept(&self, slab: usize, bytes: &[u8], spill: Option<&Spill>) -> Result<(), Setback> {
        let SlabState { resident, bucket } =
            &mut *lock(self.cells.get(slab).ok_or_else(wire::garbled)?);
        let bucket = bucket.get_or_insert_default();
        let slab = match (spill, resident) {
            (Some(spill), _) => return Ok(spill.add(bucket, bytes)?),
            (None, Some(slab)) => slab,
            (None, resident) => resident.insert(self.states.blank()?),
        };
        Ok(self.states.absorb(slab, &words(bytes))?)
    }

    /// Empties the buckets. Those of other ranks are sent there or, without `sends`, dropped. A message
    /// has each bucket after the number of its slab and its length, in four bytes each.
    fn deliver(
        &self,
        buckets: &mut [Vec<S::Word>],
        spill: Option<&Spill>,
        sends: bool,
    ) -> Result<(), Setback> {
        let (team, usual) = (self.site.team, 2 * self.quota / size_of::<S::Word>() / buckets.len());
        for rank in team.others().filter(|_| sends).chain([team.rank()]) {
            let own = buckets.iter().enumerate().skip(rank).step_by(team.ranks());
            let own = own.filter(|(_, bucket)| !bucket.is_empty());
            let own = own.map(|(slab, bucket)| (slab, bytemuck::cast_slice::<_, u8>(bucket)));
            if rank == team.rank() {
                own.into_iter().try_for_each(|(slab, bytes)| self.accept(slab, bytes, spill))?;
            } else if let length @ 1.. =
                own.clone().map(|(_, bucket)| 8 + bucket.len()).sum::<usize>()
            {
                let mut message = Vec::with_capacity(length + 1);
                for (slab, bytes) in own {
                    message.extend(bytemuck::bytes_of(&[slab as u32, bytes.len() as u32]));
                    message.extend_from_slice(bytes);
                }
                team.send(rank, message);
            }
        }
        buckets.iter_mut().for_each(Vec::clear);
        // Successors may crowd into a few slabs now, and into others later.
        if buckets.iter().map(Vec::capacity).sum::<usize>() > 2 * usual * buckets.len() {
            buckets.iter_mut().for_each(|bucket| bucket.shrink_to(usual));
        }
        self.site.deadline.check().map_err(Setback::from)
    }

    fn unpack(&self, mut message: &[u8], spill: Option<&Spill>) -> Result<(), Setback> {
        while let Some(head) = message.split_off(..8) {
            let [slab, length]: [u32; 2] = bytemuck::pod_read_unaligned(head);
            let bytes = message.split_off(..length as usize).ok_or_else(wire::garbled)?;
            self.accept(slab as usize, bytes, spill)?;
        }
        Ok(())
    }

    /// Makes successors until the quota is met, or `next` has no slab left.
    fn feed(
        &self,
        Feed { at, buckets }: &mut Feed<S>,
        next: &dyn Fn() -> Option<usize>,
        index: &[IndexEntry],
    ) -> Result<(), Setback> {
        let (mut made, mut parents) = (0, Vec::new());
        while made * size_of::<S::Word>() < self.quota {
            if at.is_none() {
                let Some(slab) = next() else { break };
                let layer = self.site.slab_store.as_ref().map(|_| self.load(&index[slab], true));
                *at = Some((slab, layer.transpose()?, 0));
            }
            let Some((slab, layer, cursor)) = at else { break };
            parents.clear();
            let cell = layer.is_none().then(|| lock(&self.cells[*slab]));
            if let Some(own) = layer.as_ref().or_else(|| cell.as_ref()?.resident.as_ref()) {
                self.states.take_parents(*slab, own, cursor, &mut parents);
            }
            drop(cell);
            match parents.is_empty() {
                true => *at = None,
                false => made += self.states.scatter(&parents, buckets),
            }
        }
        Ok(())
    }

    /// Gets every successor of the last layer to its slab. A rank makes one round while the last is
    /// on its way.
    fn expand(&self, index: &[IndexEntry], spill: Option<&Spill>) -> Result<(), Setback> {
        let SlabContext { context, team, deadline, .. } = self.site;
        let own = (0..index.len()).filter(|&slab| self.owns(slab) && index[slab].has_grown());
        let (grown, taken) = (own.collect::<Vec<_>>(), AtomicUsize::new(0));
        let next = || grown.get(taken.fetch_add(1, Relaxed)).copied();
        let blank = |_| Feed::<S> { at: None, buckets: vec![Vec::new(); index.len()] };
        let mut feeds: Vec<_> = (0..self.threads.min(grown.len())).map(blank).collect();
        let collect = || {
            let [messages, has_more] = team.collect_round(*deadline)?;
            context.threads.for_each(&messages, |message| self.unpack(message, spill))?;
            Ok::<_, Setback>(has_more.iter().any(|word| *word != [0]))
        };
        let mut had_more = None;
        loop {
            context.threads.for_each(&mut feeds, |feed| {
                self.feed(feed, &next, index)?;
                self.deliver(&mut feed.buckets, spill, true)
            })?;
            feeds.retain(|feed| feed.at.is_some());
            team.end_round(&[u8::from(!feeds.is_empty())]);
            if let Some(had_more) = had_more.replace(!feeds.is_empty())
                && !(collect()? || had_more)
            {
                return collect().map(drop);
            }
        }
    }
}

impl<S: Scatter> Stepper for Scattering<'_, S> {
    fn cut(&self) -> Cut {
        self.states.cut()
    }

    fn parts(&self) -> Vec<usize> {
        vec![1; self.cells.len()]
    }

    fn owns(&self, slab: usize) -> bool {
        self.owner(slab) == self.site.team.rank()
    }

    fn disk(&self) -> DiskForecast {
        self.states.disk()
    }

    fn thin(&self, sample: &mut Vec<u64>) {
        self.states.thin(sample);
    }

    fn advance(&mut self, step: LayerStep<'_>) -> Result<LayerGrowth, Setback> {
        let SlabContext { context, slab_store, deadline, .. } = self.site;
        let spill =
            slab_store.as_ref().map(|slab_store| Spill::new(slab_store, self.bucket_height));
        if step.is_first {
            let deliver = &mut |buckets: &mut [_]| self.deliver(buckets, spill.as_ref(), false);
            self.states.seed(&mut vec![Vec::new(); self.cells.len()], deliver)?;
        } else {
            self.expand(step.index, spill.as_ref())?;
        }
        let reader = spill.as_ref().map(Spill::reader).transpose()?.flatten();
        let growth = Mutex::new(LayerGrowth::default());
        let settle = |number: usize, SlabState { resident, bucket }: &mut SlabState<S::Slab>| {
            let Some(bucket) = bucket.take() else { return Ok(()) };
            deadline.check()?;
            let mut slab =
                resident.take().map_or_else(|| self.load(&step.index[number], false), Ok)?;
            bucket.empty(reader.as_ref(), |bytes| {
                deadline.check()?;
                Ok(self.states.absorb(&mut slab, &words(bytes))?)
            })?;
            if let Some(count) = self.states.settle(number, &mut slab, step)? {
                let save = |slab_store: &super::SlabStore| {
                    let memory = &mut context.budget.reserve(0)?;
                    Ok::<_, Setback>(slab_store.write(&self.states.record(&slab, memory)?)?)
                };
                let record = slab_store.as_ref().map(save).transpose()?;
                deadline.control.add_states(count);
                let growth = &mut *lock(&growth);
                growth.count += count;
                growth.changes.push((number, IndexEntry { marks: vec![SOME | GREW], record }));
            }
            *resident = slab_store.is_none().then_some(slab);
            Ok::<_, Setback>(())
        };
        context.threads.share_among(0..self.threads, self.cells.len(), |_, number| {
            settle(number, &mut lock(&self.cells[number]))
        })?;
        let growth = std::mem::take(&mut *lock(&growth));
        Ok(LayerGrowth { sample: self.states.take_sample(), ..growth })
    }
}
