//! States cut into slabs, which may lie on disk or with other ranks: what each way of numbering states
//! must offer for an [external](super::external) count, and what they share.
//!
//! A slab is read, written and sent whole. Every rank has the index, which says where each slab's
//! record is and which of its parts have grown, but it holds only its own slabs. A layer writes
//! new records and changes no old one, so the index after any layer is a checkpoint.

mod buckets;
mod codec;
mod sample;
mod scatter;
mod slab_store;

use serde::{Deserialize, Serialize};

pub(super) use buckets::SPILL;
pub(super) use codec::Codec;
pub(super) use sample::{LeastNumbers, compared};
pub(super) use scatter::{Deliver, Scatter, Scattering};
pub(super) use slab_store::{Extent, FileId, LEAST_QUARTERS, MOST_COPIES, SLABS, SlabStore};

use crate::options::Context;
use crate::puzzle::State;
use crate::resources::{Deadline, Halt, format_size};
use crate::scale::{Setback, Team};

/// The marks of a part of a slab that has some of its states, or all; and of one that has some of
/// the last layer. A part with no state has none.
pub(super) const SOME: u8 = 1;
pub(super) const ALL: u8 = 2;
pub(super) const GREW: u8 = 4;

/// What the index has for one slab.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct IndexEntry {
    /// For each of its parts.
    pub marks: Vec<u8>,
    /// `None` if the marks say all, or there is no folder.
    pub record: Option<Extent>,
}

/// How the states are cut up. A count keeps the cut that it began with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Cut {
    /// Blocks go together that have these colours in the same slots, from `least` to `most` of them.
    Blocks { colours: u64, least: usize, most: usize },
    /// Ranks go together that differ only in this many low bits.
    Ranks { bits: u32 },
    /// Packed states are dealt by a hash.
    Hashed { slabs: usize },
}

/// What a count has to work with.
pub(super) struct SlabContext<'a> {
    pub context: &'a Context,
    pub deadline: Deadline<'a>,
    pub team: &'a Team,
    /// Without one, every slab stays in memory.
    pub slab_store: Option<SlabStore>,
    /// The memory of rank 0, by which all make the choices that they must agree on.
    pub memory: u64,
    /// How many of the farthest states are wanted.
    pub farthest: usize,
}

/// A way to name states by numbers or words.
pub(super) trait SlabMethod {
    /// All that the content of a slab depends on, beyond the cut.
    fn fingerprint(&self) -> Vec<u8>;

    /// The number of states, and the most successors that one has, if they are known.
    fn size(&self) -> Option<(u64, u64)>;

    /// `None` if it cannot work with this cut.
    fn stepper<'a>(
        &'a mut self,
        cut: Option<Cut>,
        site: &'a SlabContext<'a>,
    ) -> Result<Option<Box<dyn Stepper + 'a>>, Halt>;

    /// The first `count` states of a sample.
    fn list(
        &self,
        sample: &[u64],
        count: usize,
        site: &SlabContext<'_>,
    ) -> Result<Vec<State>, Halt>;
}

/// One rank's share of a breadth-first search over slabs.
pub(super) trait Stepper {
    fn cut(&self) -> Cut;

    /// How many parts each slab has.
    fn parts(&self) -> Vec<usize>;

    fn owns(&self, slab: usize) -> bool;

    fn disk(&self) -> DiskForecast;

    /// Finds this rank's states of the next layer. All ranks call it together.
    fn advance(&mut self, step: LayerStep<'_>) -> Result<LayerGrowth, Setback>;

    /// Puts a sample in order, and keeps as much as it takes to list the farthest states.
    fn thin(&self, sample: &mut Vec<u64>);
}

#[derive(Clone, Copy)]
pub(super) struct LayerStep<'a> {
    pub index: &'a [IndexEntry],
    /// Whether the layer is that of distance 0.
    pub is_first: bool,
    /// Whether it is at the greatest depth allowed.
    pub is_deepest: bool,
    /// Whether it is that, or may have all the states that are left. A sample is then wanted.
    pub may_be_last: bool,
}

/// One rank's part of a layer.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct LayerGrowth {
    pub count: u64,
    /// The slabs that have a new entry. The others only lose the mark [`GREW`].
    pub changes: Vec<(usize, IndexEntry)>,
    /// Some of the layer's first states, as the method names them.
    pub sample: Vec<u64>,
}

impl IndexEntry {
    pub fn has_grown(&self) -> bool {
        self.marks.iter().any(|mark| mark & GREW != 0)
    }
}

/// How many bytes of disk a count may need.
pub(super) enum DiskForecast {
    AtMost(u64),
    ForEachState(u64),
}

impl DiskForecast {
    /// For people, beside the bytes that are `free` if that is known.
    pub fn describe(&self, free: Option<u64>) -> String {
        let need = match *self {
            Self::AtMost(bytes) => format!("{} of disk", format_size(bytes)),
            Self::ForEachState(bytes) => format!("{bytes} bytes of disk for each state"),
        };
        let there_is =
            free.map_or(String::new(), |free| format!("; {} is free", format_size(free)));
        format!("the count may need up to {need}{there_is}")
    }
}
