//! The links that start in this rank's slabs, in the order in which a layer reads them.

use super::layout::Layout;
use crate::bfs::dense::bundle::{AXES, Bundle};
use crate::bfs::slabs::Site;
use crate::resources::{Halt, Reservation};

/// A link into a slab.
#[derive(Clone, Copy)]
pub(super) struct Tie {
    /// Which of that slab's sources it comes from.
    pub source: u16,
    /// The places of its blocks in their slabs.
    pub from: u16,
    pub to: u16,
    pub changes: [u16; AXES],
}

pub(super) struct Ties {
    ties: Vec<Tie>,
    starts: Vec<usize>,
    _memory: Reservation,
}

impl Ties {
    pub fn new(
        Bundle { base, .. }: &Bundle,
        layout: &Layout,
        is_own: impl Fn(usize) -> bool,
        site: &Site<'_>,
    ) -> Result<Self, Halt> {
        let count = base.links.iter().filter(|link| is_own(layout.spot(link.source).0)).count();
        let memory = site.context.budget.reserve((count * size_of::<Tie>()) as u64)?;
        let (mut ties, mut starts) = (Vec::with_capacity(count), vec![0]);
        let mut place_of = vec![0; layout.slabs()];
        for slab in 0..layout.slabs() {
            for (place, &source) in layout.sources(slab).iter().enumerate() {
                place_of[source as usize] = u16::try_from(place).map_err(|_| Halt::Memory)?;
            }
            for (to, &block) in (0..).zip(layout.blocks(slab)) {
                for link in base.links_into(block as usize) {
                    let ((source, from), changes) = (layout.spot(link.source), link.changes);
                    if is_own(source) {
                        ties.push(Tie { source: place_of[source], from: from as u16, to, changes });
                    }
                }
            }
            starts.push(ties.len());
            site.deadline.check()?;
        }
        Ok(Self { ties, starts, _memory: memory })
    }

    /// In the order of the blocks that they lead to.
    pub fn leading_to(&self, slab: usize) -> &[Tie] {
        &self.ties[self.starts[slab]..self.starts[slab + 1]]
    }
}
