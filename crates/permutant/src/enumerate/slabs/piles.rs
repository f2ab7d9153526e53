//! Successors that wait for their slab's turn. A slab's pile is written out whenever it is full,
//! with the place of the one before, so memory holds only the top of each.

use std::path::PathBuf;
use std::sync::Mutex;

use super::Vault;
use crate::error::Result;
use crate::runtime::lock;
use crate::scale::{RecordReader, RecordWriter, Setback, damaged};

pub(super) const SPILL: &str = "spill";
/// No record starts here.
const NOWHERE: u64 = 0;

/// The file of one layer's full piles. Dropping it removes that.
pub(super) struct Spill {
    path: PathBuf,
    /// The bytes at which a pile is full.
    height: usize,
    writer: Mutex<Option<RecordWriter>>,
}

#[derive(Default)]
pub(super) struct Pile {
    top: Vec<u8>,
    below: u64,
}

impl Spill {
    pub fn new(vault: &Vault, height: usize) -> Self {
        let path = vault.names.path(&[vault.rank as u64, vault.names.run], SPILL);
        Self { path, height, writer: Mutex::default() }
    }

    /// Adds `bytes`, which will be handed back undivided.
    pub fn add(&self, pile: &mut Pile, bytes: &[u8]) -> Result<()> {
        if pile.top.len() + bytes.len() <= self.height {
            if pile.top.capacity() - pile.top.len() < bytes.len() {
                let room = (2 * (pile.top.len() + bytes.len())).min(self.height);
                pile.top.reserve_exact(room - pile.top.len());
            }
            pile.top.extend_from_slice(bytes);
            return Ok(());
        }
        let record = [&pile.top, bytes, &pile.below.to_le_bytes()].concat();
        pile.top.clear();
        let writer = &mut *lock(&self.writer);
        let writer = match writer {
            Some(writer) => writer,
            None => writer.insert(RecordWriter::create(&self.path)?),
        };
        pile.below = writer.append(&record)?;
        Ok(())
    }

    /// Ends the adding. `None` if no pile was ever full.
    pub fn reader(&self) -> Result<Option<RecordReader>> {
        let mut writer = lock(&self.writer);
        let open = |writer: &mut RecordWriter| writer.flush().and(RecordReader::open(&self.path));
        writer.as_mut().map(open).transpose()
    }
}

impl Drop for Spill {
    fn drop(&mut self) {
        drop(lock(&self.writer).take());
        let _ = std::fs::remove_file(&self.path);
    }
}

impl Pile {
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
