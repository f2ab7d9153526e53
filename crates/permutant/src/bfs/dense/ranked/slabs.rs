//! Ranks cut into slabs by their high bits. A state on its way is its low bits, below the number of
//! other states that it stands for.
//!
//! A record has a byte for each page that says if it has a part of the last layer, and one that
//! says if it has any state. Those pages of the layer follow, and then those of all that is seen.

use super::ranking::{COMPANIONS_SHIFT, PAGE, Ranking};
use super::sweep::{AT_ONCE, BATCH, Page, Settlement, list};
use crate::bfs::slabs::{
    Codec, Cut, Deliver, DiskForecast, LayerStep, LeastNumbers, MOST_COPIES, Scatter, SlabContext,
    compared,
};
use crate::resources::{Halt, Reservation};
use crate::runtime::{CpuLevel, Kernel, Lanes, prefetch};
use crate::scale::{Setback, words};

/// From four pages to a megabyte.
const BITS: std::ops::RangeInclusive<u32> = 14..=23;
const OFFSET_BITS: u32 = 24;
const SLABS_FOR_A_RANK: u64 = 128;
/// How many states ahead their words are asked for.
const AHEAD: usize = 16;

/// Runs a [`Dealing`], so that the rest of the search is compiled once for all rankings.
type RankDealer<'a> = dyn Fn(&[u64], &mut [Vec<u32>]) -> usize + Sync + 'a;

pub(super) struct RankSlabs<'a> {
    dealer: Box<RankDealer<'a>>,
    len: u64,
    origin: u64,
    bits: u32,
    /// The most successors that all states together can have.
    successors: u64,
    site: &'a SlabContext<'a>,
    cpu: CpuLevel,
    codec: Codec,
    sample: LeastNumbers,
}

/// As the arrays of [`BitSweep`](super::sweep::BitSweep).
pub(super) struct Slab {
    reached: Vec<Page>,
    touched: Vec<u8>,
    seen: Vec<Page>,
    layer: Vec<Page>,
    grew: Vec<u8>,
    /// How many states the new ones stand for, besides themselves.
    companions: u64,
    _memory: Reservation,
}

impl<'a> RankSlabs<'a> {
    /// `None` if `cut` is not one of ranks.
    pub fn new(
        ranking: &'a impl Ranking,
        origin: u64,
        successors: u64,
        cut: Option<Cut>,
        site: &'a SlabContext<'a>,
    ) -> Result<Option<Self>, Halt> {
        let slabs = SLABS_FOR_A_RANK * site.team.ranks() as u64;
        let usual = (ranking.len() / slabs).min(site.memory / 4).max(1).ilog2();
        let bits = match cut {
            None => usual.clamp(*BITS.start(), *BITS.end()),
            Some(Cut::Ranks { bits }) if BITS.contains(&bits) => bits,
            Some(_) => return Ok(None),
        };
        let sample = LeastNumbers::new(compared(site.farthest), &site.context.budget)?;
        let (cpu, codec) = (CpuLevel::best(), Codec::new(&[u32::MAX; PAGE]));
        let dealer: Box<RankDealer<'a>> =
            Box::new(move |parents, buckets| cpu.run(Dealing { ranking, bits, parents, buckets }));
        Ok(Some(Self {
            dealer,
            len: ranking.len(),
            origin,
            bits,
            successors,
            site,
            cpu,
            codec,
            sample,
        }))
    }

    fn pages(&self) -> usize {
        (1 << self.bits) / (32 * PAGE)
    }

    fn most_record_bytes(&self) -> usize {
        2 * self.pages() * (1 + self.codec.most_bytes())
    }
}

impl Scatter for RankSlabs<'_> {
    type Word = u32;
    type Slab = Slab;

    fn cut(&self) -> Cut {
        Cut::Ranks { bits: self.bits }
    }

    fn slabs(&self) -> usize {
        self.len.div_ceil(1 << self.bits) as usize
    }

    /// The buckets are reckoned for a layer of half the states.
    fn disk(&self) -> DiskForecast {
        let records = (self.slabs() * self.most_record_bytes()) as f64;
        DiskForecast::AtMost((MOST_COPIES * records) as u64 + 2 * self.successors)
    }

    fn slab_bytes(&self) -> u64 {
        (3 * size_of::<Page>() * self.pages() + self.most_record_bytes()) as u64
    }

    fn seed(&self, buckets: &mut [Vec<u32>], deliver: Deliver<'_, u32>) -> Result<(), Setback> {
        deal(&[self.origin], self.bits, buckets);
        deliver(buckets)
    }

    fn blank(&self) -> Result<Slab, Halt> {
        let pages = self.pages();
        let _memory = self.site.context.budget.reserve((pages * (3 * 4 * PAGE + 2)) as u64)?;
        let [reached, seen, layer] = [(); 3].map(|()| vec![[0; PAGE]; pages]);
        let (touched, grew) = (vec![0; pages], vec![0; pages]);
        Ok(Slab { reached, touched, seen, layer, grew, companions: 0, _memory })
    }

    fn restore(&self, mut record: &[u8], only_layer: bool) -> Result<Option<Slab>, Halt> {
        let mut slab = self.blank()?;
        let Some(flags) = record.split_off(..2 * self.pages()) else { return Ok(None) };
        let ((grew, has_states), all) = (flags.split_at(self.pages()), words(record));
        let input = &mut &*all;
        let mut read = |flags, pages| self.cpu.run(PageReading(&self.codec, flags, input, pages));
        slab.grew.copy_from_slice(grew);
        let is_read =
            read(grew, &mut slab.layer) && (only_layer || read(has_states, &mut slab.seen));
        if !only_layer {
            slab.reached.copy_from_slice(&slab.seen);
        }
        Ok(is_read.then_some(slab))
    }

    fn record(&self, slab: &Slab, memory: &mut Reservation) -> Result<Vec<u8>, Halt> {
        memory.resize(self.most_record_bytes() as u64)?;
        let has_states: Vec<u8> =
            slab.seen.iter().map(|page| (*page != [0; PAGE]).into()).collect();
        let mut record = Vec::with_capacity(self.most_record_bytes());
        record.extend(slab.grew.iter().chain(&has_states));
        self.cpu.run(PageWriting(&self.codec, &slab.grew, &slab.layer, &mut record));
        self.cpu.run(PageWriting(&self.codec, &has_states, &slab.seen, &mut record));
        Ok(record)
    }

    fn take_parents(&self, number: usize, slab: &Slab, page: &mut usize, ranks: &mut Vec<u64>) {
        let first = (number as u64) << self.bits;
        self.cpu.run(RankListing { slab, first, page, ranks });
        ranks.truncate(ranks.partition_point(|&rank| rank < self.len));
    }

    fn scatter(&self, parents: &[u64], buckets: &mut [Vec<u32>]) -> usize {
        (self.dealer)(parents, buckets)
    }

    fn absorb(&self, slab: &mut Slab, states: &[u32]) -> Result<(), Halt> {
        let (reached, touched) = (slab.reached.as_flattened_mut(), &mut slab.touched[..]);
        let (mask, mut companions) = ((1 << self.bits) - 1, 0);
        let word_of = |state: u32| (state & mask) as usize / 32;
        for (index, &state) in states.iter().enumerate() {
            prefetch(reached, states.get(index + AHEAD).map_or(0, |&later| word_of(later)));
            let (word, bit) = (word_of(state), state % 32);
            companions += u64::from((!reached[word] >> bit & 1) * (state >> OFFSET_BITS));
            reached[word] |= 1 << bit;
            touched[word / PAGE] = 1;
        }
        slab.companions += companions;
        Ok(())
    }

    fn settle(&self, number: usize, slab: &mut Slab, step: LayerStep) -> Result<Option<u64>, Halt> {
        let Slab { reached, touched, seen, layer, grew, companions, .. } = slab;
        let found = self.cpu.run(Settlement { touched, grew, reached, seen, layer });
        let pages = (number * self.pages()..).zip(layer.iter().zip(&*grew));
        for (page, (words, _)) in pages.filter(|(_, (_, grew))| step.may_be_last && **grew != 0) {
            self.sample.add(page * PAGE, words.iter().copied())?;
        }
        Ok((found > 0).then(|| found + std::mem::take(companions)))
    }

    fn thin(&self, sample: &mut Vec<u64>) {
        self.sample.thin(sample);
    }

    fn take_sample(&self) -> Vec<u64> {
        self.sample.take()
    }
}

#[inline(always)]
fn deal(ranks: &[u64], bits: u32, buckets: &mut [Vec<u32>]) {
    for &rank in ranks {
        let (companions, rank) = (rank >> COMPANIONS_SHIFT, rank % (1 << COMPANIONS_SHIFT));
        let state = companions << OFFSET_BITS | rank & ((1 << bits) - 1);
        buckets[(rank >> bits) as usize].push(state as u32);
    }
}

struct RankListing<'a> {
    slab: &'a Slab,
    first: u64,
    page: &'a mut usize,
    ranks: &'a mut Vec<u64>,
}

impl Kernel for RankListing<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { slab, first, page, ranks } = self;
        while ranks.len() < 2 * BATCH && *page < slab.grew.len() {
            if slab.grew[*page] != 0 {
                let (words, start, mut count) = (&slab.layer[*page], ranks.len(), 0);
                for word in words {
                    count += word.count_ones() as usize;
                }
                ranks.resize(start + count + AT_ONCE, 0);
                list::<L>(words, first + (32 * PAGE * *page) as u64, &mut ranks[start..]);
                ranks.truncate(start + count);
            }
            *page += 1;
        }
    }
}

struct Dealing<'a, R> {
    ranking: &'a R,
    bits: u32,
    parents: &'a [u64],
    buckets: &'a mut [Vec<u32>],
}

impl<R: Ranking> Kernel for Dealing<'_, R> {
    /// The number of successors.
    type Output = usize;

    #[inline(always)]
    fn run<L: Lanes>(self) -> usize {
        let (mut found, mut count) = (Vec::new(), 0);
        for parents in self.parents.chunks(4 * BATCH) {
            found.clear();
            self.ranking.successors(parents, &mut found);
            deal(&found, self.bits, self.buckets);
            count += found.len();
        }
        count
    }
}

/// Appends the pages whose flags are set.
struct PageWriting<'a>(&'a Codec, &'a [u8], &'a [Page], &'a mut Vec<u8>);

impl Kernel for PageWriting<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self(codec, flags, pages, record) = self;
        let scratch = &mut codec.scratch();
        for (page, _) in pages.iter().zip(flags).filter(|(_, flag)| **flag != 0) {
            codec.encode::<L>(page, scratch, record);
        }
    }
}

/// The inverse of [`PageWriting`].
struct PageReading<'a, 'i>(&'a Codec, &'a [u8], &'a mut &'i [u32], &'a mut [Page]);

impl Kernel for PageReading<'_, '_> {
    /// Whether they were all there.
    type Output = bool;

    #[inline(always)]
    fn run<L: Lanes>(self) -> bool {
        let Self(codec, flags, input, pages) = self;
        let scratch = &mut codec.scratch();
        for (page, _) in pages.iter_mut().zip(flags).filter(|(_, flag)| **flag != 0) {
            if codec.decode::<L>(input, scratch, page, false).is_none() {
                return false;
            }
        }
        true
    }
}
