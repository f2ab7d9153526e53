//! Successors that wait for their slab's turn. A slab's bucket is written out whenever it is full,
//! with the place of the one before, so memory holds only the top of each.

use std::path::PathBuf;
use std::sync::Mutex;

use super::SlabStore;
use crate::error::Result;
use crate::runtime::{files, lock};
use crate::scale::{RecordReader, RecordWriter, Setback, damaged};

pub(in crate::bfs) const SPILL: &str = "spill";
/// No record starts here.
const NOWHERE: u64 = 0;

/// The file of one layer's full buckets. Dropping it removes that.
pub(super) struct Spill {
    path: PathBuf,
    /// The bytes at which a bucket is full.
    height: usize,
    writer: Mutex<Option<RecordWriter>>,
}

#[derive(Default)]
pub(super) struct SpillBucket {
    top: Vec<u8>,
    below: u64,
}

impl Spill {
    pub fn new(slab_store: &SlabStore, height: usize) -> Self {
        let path = slab_store.names.path(&[slab_store.rank as u64, slab_store.names.run], SPILL);
        Self { path, height, writer: Mutex::default() }
    }

    /// Adds `bytes`, which will be handed back undivided.
    pub fn add(&self, bucket: &mut SpillBucket, bytes: &[u8]) -> Result<()> {
        if bucket.top.len() + bytes.len() <= self.height {
            if bucket.top.capacity() - bucket.top.len() < bytes.len() {
                let room = (2 * (bucket.top.len() + bytes.len())).min(self.height);
                bucket.top.reserve_exact(room - bucket.top.len());
            }
            bucket.top.extend_from_slice(bytes);
            return Ok(());
        }
        let record = [&bucket.top, bytes, &bucket.below.to_le_bytes()].concat();
        bucket.top.clear();
        let writer = &mut *lock(&self.writer);
        let writer = match writer {
            Some(writer) => writer,
            None => writer.insert(RecordWriter::create(&self.path)?),
        };
        bucket.below = writer.append(&record)?;
        Ok(())
    }

    /// Ends the adding. `None` if no bucket was ever full.
    pub fn reader(&self) -> Result<Option<RecordReader>> {
        let mut writer = lock(&self.writer);
        let open = |writer: &mut RecordWriter| writer.flush().and(RecordReader::open(&self.path));
        writer.as_mut().map(open).transpose()
    }
}

impl Drop for Spill {
    fn drop(&mut self) {
        drop(lock(&self.writer).take());
        let _ = files::remove(&self.path);
    }
}

impl SpillBucket {
    /// Hands `take` all that was added, a piece at a time.
    pub fn empty(
        self,
        reader: Option<&RecordReader>,
        mut take: impl FnMut(&[u8]) -> Result<(), Setback>,
    ) -> Result<(), Setback> {
        let Self { top: mut buffer, mut below } = self;
        take(&buffer)?;
        while let Some(reader) = reader.filter(|_| below != NOWHERE) {
            let record = reader.read(below, &mut buffer)?.split_last_chunk();
            let (bytes, next) = record.ok_or_else(|| damaged(reader.path(), "it is cut short"))?;
            below = u64::from_le_bytes(*next);
            take(bytes)?;
        }
        Ok(())
    }
}
