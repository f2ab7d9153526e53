//! Where a rank's slabs are while it reads them. A frame has the blocks of a slab end to end, and a
//! row of slack; only those marked [`SOME`](crate::bfs::slabs::SOME) mean anything.

use std::ops::{Deref, Range};
use std::sync::{Mutex, PoisonError, RwLock, RwLockReadGuard};

use super::kernels::Loading;
use super::layout::SlabLayout;
use super::share::RankShare;
use crate::bfs::dense::bundle::shuffle::ROW;
use crate::bfs::slabs::IndexEntry;
use crate::resources::{Budget, Halt, Held, Reservation};
use crate::runtime::{HUGE_PAGE, lock};
use crate::scale::{Setback, wire, words};

pub(super) enum Frames {
    Resident(Resident),
    Cached(FrameCache),
}

/// Every slab twice: as it is, and as it was a layer before, or is being made.
pub(super) struct Resident {
    /// For each of this rank's slabs, its bank and its words there.
    places: Vec<(usize, Range<usize>)>,
    /// Slabs lie together, so that they can have huge pages.
    latest: Vec<Held<u32>>,
    older: Vec<Mutex<Held<u32>>>,
}

/// As many slabs as fit, read from their records when they are needed.
pub(super) struct FrameCache {
    frames: Vec<RwLock<Vec<u32>>>,
    frame_words: usize,
    table: Mutex<FrameTable>,
    _memory: Reservation,
}

/// Frames are taken back in turn, but one that was used since its last turn is passed over.
struct FrameTable {
    frame_of: Vec<Option<u32>>,
    uses: Vec<Use>,
    hand: usize,
}

#[derive(Clone, Default)]
struct Use {
    slab: Option<usize>,
    pins: u32,
    is_recent: bool,
}

/// Keeps a slab in memory.
pub(super) enum Pin<'a> {
    Resident(&'a [u32]),
    /// The lock is given up first, as the frame may be taken once it is unpinned.
    Cached(RwLockReadGuard<'a, Vec<u32>>, Unpin<'a>),
}

pub(super) struct Unpin<'a>(&'a FrameCache, usize);

impl Frames {
    /// `buffer` is for reading a record, and `scratch` for the codec.
    pub fn pin(
        &self,
        slab: usize,
        entry: &IndexEntry,
        common: &RankShare<'_>,
        buffer: &mut Vec<u8>,
        scratch: &mut [u32],
    ) -> Result<Pin<'_>, Setback> {
        match self {
            Self::Resident(Resident { places, latest, .. }) => {
                Ok(Pin::Resident(&latest[places[slab].0][places[slab].1.start..]))
            }
            Self::Cached(cache) => cache.pin(slab, |frame| {
                let both = common.site.slab_store.as_ref().zip(entry.record);
                let (slab_store, extent) = both.ok_or_else(wire::garbled)?;
                let (marks, input) = (&entry.marks, &words(slab_store.read(extent, buffer)?));
                let loaded = common.cpu.run(Loading { common, marks, input, scratch, frame });
                Ok(loaded.ok_or_else(|| slab_store.senseless(extent))?)
            }),
        }
    }

    pub fn end_layer(&mut self, changed: impl Iterator<Item = usize>) {
        match self {
            Self::Resident(Resident { latest, older, .. }) => {
                for (latest, older) in latest.iter_mut().zip(older) {
                    std::mem::swap(latest, &mut lock(older));
                }
            }
            Self::Cached(cache) => {
                let FrameTable { frame_of, uses, .. } = &mut *lock(&cache.table);
                let frames = changed.filter_map(|slab| frame_of[slab].take());
                frames.for_each(|frame| uses[frame as usize] = Use::default());
            }
        }
    }
}

impl Resident {
    /// Threads work on slabs that are near each other in `own`, so those are put in different banks,
    /// and seldom wait for a lock.
    pub fn new(
        layout: &SlabLayout,
        own: &[usize],
        words: usize,
        budget: &Budget,
    ) -> Result<Self, Halt> {
        let length = |slab: usize| layout.blocks(slab).len() * words;
        let total: usize = own.iter().map(|&slab| length(slab)).sum();
        // Each bank ends in a part of a huge page.
        let mut ends = vec![0; (4 * total / (32 * HUGE_PAGE)).clamp(1, 256)];
        let mut places = vec![(0, 0..0); layout.slabs()];
        for (&slab, bank) in own.iter().zip((0..ends.len()).cycle()) {
            places[slab] = (bank, ends[bank]..ends[bank] + length(slab));
            ends[bank] += length(slab);
        }
        let banks = || ends.iter().map(|end| budget.zeroed(end + ROW));
        let older = banks().map(|bank| bank.map(Mutex::new)).collect::<Result<_, _>>()?;
        Ok(Self { places, latest: banks().collect::<Result<_, _>>()?, older })
    }

    /// Lends `work` the older copy of a slab.
    pub fn write(&self, slab: usize, work: impl FnOnce(&mut [u32])) {
        let (bank, words) = self.places[slab].clone();
        work(&mut lock(&self.older[bank])[words]);
    }
}

impl FrameCache {
    /// There must be a frame for every pin that can be held at once.
    pub fn new(slabs: usize, frames: usize, bytes: u64, budget: &Budget) -> Result<Self, Halt> {
        let memory = budget.reserve(frames as u64 * bytes)?;
        let uses = vec![Use::default(); frames];
        Ok(Self {
            frames: (0..frames).map(|_| RwLock::default()).collect(),
            frame_words: bytes as usize / 4,
            table: Mutex::new(FrameTable { frame_of: vec![None; slabs], uses, hand: 0 }),
            _memory: memory,
        })
    }

    /// If `load` fails, other threads may read anything in the frame, but the layer is then lost too.
    fn pin(
        &self,
        slab: usize,
        load: impl FnOnce(&mut [u32]) -> Result<(), Setback>,
    ) -> Result<Pin<'_>, Setback> {
        let mut table = lock(&self.table);
        let known = table.frame_of[slab].map(|frame| frame as usize);
        let frame = known.unwrap_or_else(|| table.take_frame(slab));
        table.uses[frame].pins += 1;
        table.uses[frame].is_recent = true;
        let (unpin, words) = (Unpin(self, frame), &self.frames[frame]);
        let empty = known.is_none().then(|| words.write().unwrap_or_else(PoisonError::into_inner));
        drop(table);
        if let Some(mut words) = empty {
            words.resize(self.frame_words, 0);
            load(&mut words)?;
        }
        Ok(Pin::Cached(words.read().unwrap_or_else(PoisonError::into_inner), unpin))
    }
}

impl FrameTable {
    fn take_frame(&mut self, slab: usize) -> usize {
        loop {
            self.hand = (self.hand + 1) % self.uses.len();
            let frame = &mut self.uses[self.hand];
            if frame.pins == 0 && !std::mem::take(&mut frame.is_recent) {
                frame.slab.replace(slab).into_iter().for_each(|old| self.frame_of[old] = None);
                self.frame_of[slab] = Some(self.hand as u32);
                return self.hand;
            }
        }
    }
}

impl Deref for Pin<'_> {
    type Target = [u32];

    fn deref(&self) -> &[u32] {
        match self {
            Self::Resident(words) => words,
            Self::Cached(words, _unpin) => words,
        }
    }
}

impl Drop for Unpin<'_> {
    fn drop(&mut self) {
        lock(&self.0.table).uses[self.1].pins -= 1;
    }
}
