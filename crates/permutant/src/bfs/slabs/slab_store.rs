//! The records of slabs on disk. In each layer a rank writes one new file, from start to end.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::runtime::{JoinHandle, files, lock, spawn};
use crate::scale::{Names, RecordReader, RecordWriter, damaged};

pub(in crate::bfs) const SLABS: &str = "slabs";
/// A count that many ranks began may have more files than a process can hold open.
const MOST_OPEN: usize = 128;
/// The disk is put to work after each so many bytes, so that it has little left at a layer's end.
const BYTES_BETWEEN_SYNCS: u64 = 16 << 20;

/// A file of which less than this many quarters are still in use has that part copied, so that it
/// can go.
pub(in crate::bfs) const LEAST_QUARTERS: u64 = 3;
/// So the files of a checkpoint, and those of the next, take at most this many times its records.
pub(in crate::bfs) const MOST_COPIES: f64 = 1.0 + 4.0 / LEAST_QUARTERS as f64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(in crate::bfs) struct FileId {
    distance: u64,
    rank: u64,
    run: u64,
}

/// Where a record is.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(in crate::bfs) struct Extent {
    pub file: FileId,
    place: u64,
    pub length: usize,
}

pub(in crate::bfs) struct SlabStore {
    pub names: Names,
    pub rank: usize,
    readers: Mutex<HashMap<FileId, Arc<RecordReader>>>,
    /// The distance being counted, and its file once there is a record.
    output: Mutex<(u64, Option<Output>)>,
}

struct Output {
    id: FileId,
    writer: RecordWriter,
    synced: u64,
    syncing: Option<JoinHandle<Result<()>>>,
}

impl FileId {
    pub fn path(self, names: &Names) -> PathBuf {
        names.path(&[self.distance, self.rank, self.run], SLABS)
    }
}

impl SlabStore {
    pub fn new(names: Names, rank: usize) -> Self {
        Self { names, rank, readers: Mutex::default(), output: Mutex::default() }
    }

    /// A record of an earlier layer.
    pub fn read<'a>(&self, extent: Extent, buffer: &'a mut Vec<u8>) -> Result<&'a [u8]> {
        let mut readers = lock(&self.readers);
        let reader = match readers.get(&extent.file) {
            Some(reader) => reader.clone(),
            None => {
                if readers.len() >= MOST_OPEN {
                    readers.clear();
                }
                let reader = RecordReader::open(&extent.file.path(&self.names))?;
                readers.entry(extent.file).or_insert(reader.into()).clone()
            }
        };
        drop(readers);
        reader.read(extent.place, buffer)
    }

    /// For a record that passes its checksum, but is not what the index says.
    pub fn senseless(&self, extent: Extent) -> Error {
        damaged(&extent.file.path(&self.names), "it does not fit the checkpoint")
    }

    pub fn begin_layer(&self, distance: u64) {
        lock(&self.readers).clear();
        lock(&self.output).0 = distance;
    }

    pub fn write(&self, record: &[u8]) -> Result<Extent> {
        let (distance, output) = &mut *lock(&self.output);
        let Output { id, writer, synced, syncing } = match output {
            Some(output) => output,
            None => {
                let id =
                    FileId { distance: *distance, rank: self.rank as u64, run: self.names.run };
                let path = id.path(&self.names);
                let writer = RecordWriter::create(&path)?;
                output.insert(Output { id, writer, synced: 0, syncing: None })
            }
        };
        let place = writer.append(record)?;
        if writer.len() >= *synced + BYTES_BETWEEN_SYNCS
            && syncing.as_ref().is_none_or(JoinHandle::is_finished)
        {
            join(syncing)?;
            *synced = writer.len();
            *syncing = spawn(writer.syncer()?).ok();
        }
        Ok(Extent { file: *id, place, length: record.len() })
    }

    /// Waits until the layer's file is on the disk. Gives it with its length, if there is one.
    pub fn seal(&self) -> Result<Option<(FileId, u64)>> {
        let output = &mut lock(&self.output).1;
        if let Some(Output { writer, syncing, .. }) = output {
            join(syncing)?;
            writer.sync()?;
        }
        Ok(output.take().map(|output| (output.id, output.writer.len())))
    }
}

/// The system reports a failed write only once, so no sync's result may be dropped.
fn join(syncing: &mut Option<JoinHandle<Result<()>>>) -> Result<()> {
    let joined = syncing.take().map_or(Ok(Ok(())), JoinHandle::join);
    joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

impl Drop for SlabStore {
    fn drop(&mut self) {
        // No checkpoint knows of a file that was not sealed.
        if let Some(id) = lock(&self.output).1.take().map(|output| output.id) {
            let _ = files::remove(id.path(&self.names));
        }
    }
}
