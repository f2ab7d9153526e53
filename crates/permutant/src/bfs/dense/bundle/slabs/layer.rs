//! One rank's work on one layer.

use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::frames::Frames;
use super::kernels::{ActiveLink, Gathering, Merging, SlabPacking, Storing, Union, Unpacking};
use super::share::RankShare;
use crate::bfs::slabs::{ALL, GREW, IndexEntry, LayerGrowth, LayerStep, SOME};
use crate::perm::ColdSort;
use crate::runtime::lock;
use crate::scale::{Setback, wire, words};

pub(super) struct ThreadBuffers {
    pub union: Union,
    pub record: Vec<u8>,
    pub pulls: Vec<ActiveLink>,
}

pub(super) struct SlabLayer<'a> {
    common: &'a RankShare<'a>,
    frames: &'a Frames,
    step: LayerStep<'a>,
    /// For each slab, whether it has a part of the last layer.
    has_grown: Vec<bool>,
    /// Cleared once a block is seen to lack states, so that another layer will follow.
    samples: AtomicBool,
    growth: Mutex<LayerGrowth>,
}

/// An offer has the number of its slab, a mark for each block, and the blocks marked [`SOME`].
fn slab_of(offer: &[u8]) -> Option<usize> {
    offer.first_chunk().map(|&bytes| u32::from_le_bytes(bytes) as usize)
}

impl<'a> SlabLayer<'a> {
    pub fn new(common: &'a RankShare<'a>, frames: &'a Frames, step: LayerStep<'a>) -> Self {
        let has_grown = step.index.iter().map(IndexEntry::has_grown).collect();
        let (growth, samples) = (Mutex::default(), step.may_be_last.into());
        Self { common, frames, step, has_grown, samples, growth }
    }

    pub fn into_growth(self) -> LayerGrowth {
        let sample = Some(self.common.sample.take()).filter(|_| self.samples.into_inner());
        LayerGrowth {
            sample: sample.unwrap_or_default(),
            ..std::mem::take(&mut *lock(&self.growth))
        }
    }

    /// The offers of one round are on their way while the last is finished.
    pub fn run(&self, workers: &mut [ThreadBuffers], round_blocks: usize) -> Result<(), Setback> {
        let (RankShare { site, owners, .. }, team) = (self.common, self.common.site.team);
        let (threads, starts) = (&site.context.threads, self.rounds(round_blocks));
        let turn = |rank, round: usize| {
            let own = owners.of(rank);
            &own[starts[round].min(own.len())..starts[round + 1].min(own.len())]
        };
        for round in 0..starts.len() {
            if round + 1 < starts.len() {
                let foreign = team.others().flat_map(|rank| turn(rank, round)).copied();
                let is_fed = |&slab: &usize| self.feeders(slab).any(|(_, r)| r == team.rank());
                let foreign: Vec<usize> = foreign.filter(is_fed).collect();
                threads.share_among(workers.iter_mut(), foreign.len(), |worker, place| {
                    self.offer(foreign[place], worker)
                })?;
                team.end_round(&[]);
            }
            if let Some(last) = round.checked_sub(1) {
                let [mut offers, _] = team.collect_round(site.deadline)?;
                offers.cold_sort_by_key(|offer| slab_of(offer));
                let slabs = turn(team.rank(), last);
                threads.share_among(workers.iter_mut(), slabs.len(), |worker, place| {
                    let slab = slabs[place];
                    let later = &offers[offers.partition_point(|o| slab_of(o) < Some(slab))..];
                    let own = &later[..later.partition_point(|o| slab_of(o) == Some(slab))];
                    self.finish(slab, own, worker)
                })?;
            }
        }
        Ok(())
    }

    /// Where each round starts in every rank's list of slabs, and where the last ends. All ranks work
    /// out the same. A layer with few offers has few rounds, as each may have to wait for a message.
    fn rounds(&self, most_blocks: usize) -> Vec<usize> {
        let (owners, ranks) = (&self.common.owners, self.common.site.team.ranks());
        let longest = (0..ranks).map(|rank| owners.of(rank).len()).max().unwrap_or(0);
        let (mut starts, mut offered, mut others) = (vec![0], vec![0; ranks], Vec::new());
        for place in (0..longest).filter(|_| ranks > 1) {
            let mut blocks_for = |rank: usize| {
                let Some(&slab) = owners.of(rank).get(place) else { return 0 };
                others.clear();
                others.extend(self.feeders(slab).map(|(_, other)| other).filter(|&o| o != rank));
                others.sort_unstable();
                others.dedup();
                others.len() * self.step.index[slab].marks.iter().filter(|&m| m & ALL == 0).count()
            };
            let more: Vec<usize> = (0..ranks).map(&mut blocks_for).collect();
            if offered.iter().zip(&more).any(|(&sum, more)| sum > 0 && sum + more > most_blocks) {
                starts.push(place);
                offered.fill(0);
            }
            offered.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
        }
        starts.push(longest);
        starts
    }

    /// The sources of a slab that have a part of the last layer: the place of each among all its
    /// sources, and its owner.
    fn feeders(&self, slab: usize) -> impl Iterator<Item = (usize, usize)> {
        let sources = self.common.layout.sources(slab).iter().map(|&s| s as usize).enumerate();
        let grown = sources.filter(|&(_, source)| self.has_grown[source]);
        grown.map(|(place, source)| (place, self.common.owners.owner(source)))
    }

    /// Makes the worker's union that of what this rank's sources carry into `slab`.
    fn gather(&self, slab: usize, worker: &mut ThreadBuffers) -> Result<(), Setback> {
        let (ThreadBuffers { union, record, pulls }, common) = (worker, self.common);
        let (index, sources) = (self.step.index, common.layout.sources(slab));
        let own = self.feeders(slab).filter(|&(_, owner)| owner == common.site.team.rank());
        union.clear(index[slab].marks.len());
        for batch in own.map(|(place, _)| place).collect::<Vec<_>>().chunks(common.pins) {
            common.site.deadline.check()?;
            let mut marks: Vec<&[u8]> = vec![&[]; sources.len()];
            batch.iter().for_each(|&source| marks[source] = &index[sources[source] as usize].marks);
            let mut is_read = vec![false; sources.len()];
            pulls.clear();
            for &link in common.links.leading_to(slab) {
                let mark =
                    marks[usize::from(link.source)].get(usize::from(link.from)).unwrap_or(&0);
                if mark & GREW != 0 && index[slab].marks[usize::from(link.to)] & ALL == 0 {
                    is_read[usize::from(link.source)] |= mark & ALL == 0;
                    pulls.push(ActiveLink { link, is_full: mark & ALL != 0 });
                }
            }
            let mut pin = |source: usize| {
                self.frames.pin(source, &index[source], common, record, &mut union.scratch)
            };
            let pins = sources.iter().zip(is_read).map(|(&s, is)| is.then(|| pin(s as usize)));
            let pins = pins.map(Option::transpose).collect::<Result<Vec<_>, _>>()?;
            let frames: Vec<_> = pins.iter().map(|pin| pin.as_deref().unwrap_or(&[])).collect();
            common.cpu.run(Gathering { common, frames: &frames, pulls, union });
        }
        Ok(())
    }

    /// Sends another rank what this one carries into a slab of its.
    fn offer(&self, slab: usize, worker: &mut ThreadBuffers) -> Result<(), Setback> {
        self.gather(slab, worker)?;
        let (common, union) = (self.common, &mut worker.union);
        let count = union.marks.iter().filter(|&&mark| mark != 0).count();
        if count > 0 {
            let head = 4 + union.marks.len().next_multiple_of(4);
            let mut offer = Vec::with_capacity(head + count * common.codec.most_bytes() + 1);
            offer.extend((slab as u32).to_le_bytes().iter().chain(&union.marks));
            offer.resize(head, 0);
            common.cpu.run(SlabPacking { common, union, old: &[], out: &mut offer });
            common.site.team.send(common.owners.owner(slab), offer);
        }
        Ok(())
    }

    /// Brings one of this rank's slabs up to the layer.
    fn finish(
        &self,
        slab: usize,
        offers: &[Vec<u8>],
        worker: &mut ThreadBuffers,
    ) -> Result<(), Setback> {
        let (common, entry) = (self.common, &self.step.index[slab]);
        self.gather(slab, worker)?;
        let ThreadBuffers { union, record, .. } = worker;
        for offer in offers {
            let parts = offer[4..].split_at_checked(entry.marks.len().next_multiple_of(4));
            let (marks, blocks) = parts.ok_or_else(wire::garbled)?;
            let input = &words(blocks);
            common.cpu.run(Unpacking { common, marks, input, union }).ok_or_else(wire::garbled)?;
        }
        if let (true, (first, place)) = (self.step.is_first, common.layout.spot(0))
            && first == slab
        {
            union.put_origin(place);
        }
        let is_resident = common.site.slab_store.is_none();
        if !(union.marks.contains(&SOME) || is_resident && entry.marks.contains(&(SOME | GREW))) {
            return Ok(());
        }
        let has_words = entry.marks.iter().any(|mark| mark & SOME != 0);
        let pin =
            has_words.then(|| self.frames.pin(slab, entry, common, record, &mut union.scratch));
        let pin = pin.transpose()?;
        let (old, blocks) = (pin.as_deref().unwrap_or(&[]), common.layout.blocks(slab));
        let sampled = self.samples.load(Relaxed).then_some(blocks);
        let count = common.cpu.run(Merging { common, union, marks: &entry.marks, old, sampled })?;
        if !self.step.is_deepest && union.marks.iter().any(|mark| mark & ALL == 0) {
            self.samples.store(false, Relaxed);
        }
        let mut extent = None;
        if let Frames::Resident(resident) = self.frames {
            let marks = &entry.marks;
            resident.write(slab, |new| common.cpu.run(Storing { common, union, marks, old, new }));
        } else if let Some(slab_store) = common.site.slab_store.as_ref().filter(|_| count > 0) {
            record.clear();
            record.reserve_exact(blocks.len() * common.codec.most_bytes());
            common.cpu.run(SlabPacking { common, union, old, out: record });
            extent = (!record.is_empty()).then(|| slab_store.write(record)).transpose()?;
        }
        if count > 0 {
            common.site.deadline.control.add_states(count);
            let growth = &mut *lock(&self.growth);
            growth.count += count;
            growth.changes.push((slab, IndexEntry { marks: union.marks.clone(), record: extent }));
        }
        Ok(())
    }
}
