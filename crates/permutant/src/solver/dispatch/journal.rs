//! The file in which a solver's work folder keeps finished inputs and exhausted parts. It only grows.
//!
//! An input is known by its puzzle, its start, its goal and what is asked, so a later run may have
//! other inputs, or the same in another order. Of an answer, only its place is held in memory.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::messages::WireAnswer;
use crate::error::{Error, Result};
use crate::options::Context;
use crate::perm::ColdSort;
use crate::puzzle::Puzzle;
use crate::resources::{Control, Reservation};
use crate::runtime::Instant;
use crate::scale::{Folder, Purpose, RecordReader, RecordWriter, damaged, is_absent, wire};
use crate::search::subtree_log::{Marks, RoundId, SubtreeResult, Tally};

/// A record outlasts the process at once. It waits for the disk only if none has for this long.
const BETWEEN_SYNCS: Duration = Duration::from_secs(1);

/// What is known of the rounds of one input.
pub(super) type Rounds = BTreeMap<RoundId, Marks>;

/// Puzzles and unfinished inputs are referred to by the places of their records.
#[derive(Serialize, Deserialize)]
enum Record {
    Puzzle { definition: String },
    Begun { key: Vec<u8> },
    Exhausted { input: u64, round: RoundId, prefix: Vec<u8>, tally: Tally },
    Finished { key: Vec<u8>, answer: WireAnswer },
}

#[derive(Debug)]
pub(super) struct Journal {
    path: PathBuf,
    /// Once a write has failed, the work goes on without.
    writer: Result<RecordWriter>,
    synced: Instant,
    reader: RecordReader,
    earlier: Earlier,
    control: Control,
    _folder: Folder,
}

/// What earlier runs have left.
#[derive(Debug)]
struct Earlier {
    puzzles: HashMap<String, u64>,
    /// The hash of each finished input's key, with its place, in order.
    finished: Vec<(u64, u64)>,
    unfinished: HashMap<Vec<u8>, Rounds>,
    memory: Reservation,
}

impl Journal {
    pub fn open(folder: &Path, puzzle: &Puzzle, context: &Context) -> Result<Self> {
        let control = context.options.control.clone();
        let folder = Folder::open(folder, puzzle, Purpose::Solve, &control)?;
        let path = folder.names.path(&[], "journal");
        if is_absent(&path)? {
            folder.replace(&path, &[])?;
        }
        let reader = RecordReader::open(&path)?;
        let (earlier, length) = Earlier::read(&reader, context)?;
        folder.tidy(&[], &[]);
        let (finished, begun) = (earlier.finished.len(), earlier.unfinished.len());
        if finished + begun > 0 {
            control.note(format!(
                "carrying on; inputs finished: {finished}, partly searched: {begun}"
            ));
        }
        let writer = Ok(RecordWriter::resume(&path, length)?);
        Ok(Self { path, writer, synced: Instant::now(), reader, earlier, control, _folder: folder })
    }

    /// A number for the puzzle with this definition, the same in every run.
    pub fn number(&mut self, definition: &str) -> u64 {
        if let Some(&place) = self.earlier.puzzles.get(nameless(definition)) {
            return place;
        }
        let place = self.add(&Record::Puzzle { definition: definition.into() });
        self.earlier.puzzles.insert(nameless(definition).into(), place);
        place
    }

    /// The answer that an earlier run gave.
    pub fn answer(&self, key: &[u8]) -> Result<Option<WireAnswer>> {
        let (hash, finished) = (xxh3_64(key), &self.earlier.finished);
        let alike = &finished[finished.partition_point(|&(other, _)| other < hash)..];
        for &(_, place) in alike.iter().take_while(|&&(other, _)| other == hash) {
            match wire::decode(self.reader.read(place, &mut Vec::new())?) {
                Some(Record::Finished { key: own, answer }) if own == key => {
                    return Ok(Some(answer));
                }
                _ => {}
            }
        }
        Ok(None)
    }

    pub fn senseless(&self) -> Error {
        damaged(&self.path, "it has a solution that solves nothing")
    }

    /// What earlier runs have searched of an input.
    pub fn take_rounds(&mut self, key: &[u8]) -> Rounds {
        self.earlier.unfinished.remove(key).unwrap_or_default()
    }

    /// `input` is the place at which this run first named the input, once it has.
    pub fn add_exhausted(
        &mut self,
        key: &[u8],
        input: &mut Option<u64>,
        round: RoundId,
        prefix: Vec<u8>,
        tally: Tally,
    ) {
        let input = *input.get_or_insert_with(|| self.add(&Record::Begun { key: key.into() }));
        self.add(&Record::Exhausted { input, round, prefix, tally });
    }

    pub fn add_answer(&mut self, key: Vec<u8>, answer: WireAnswer) {
        self.add(&Record::Finished { key, answer });
    }

    /// Gives its place, or if it could not be written, one that no record has.
    fn add(&mut self, record: &Record) -> u64 {
        let Ok(writer) = &mut self.writer else { return u64::MAX };
        let added = writer.append(&wire::encode(record)).and_then(|place| {
            if self.synced.elapsed() < BETWEEN_SYNCS {
                return writer.flush().map(|()| place);
            }
            writer.sync().map(|()| (self.synced = Instant::now(), place).1)
        });
        added.unwrap_or_else(|error| {
            let (path, cause) = (self.path.display(), error.cause());
            self.control.warn(format!("{path}: {cause}; the work goes on, but is no longer kept"));
            self.writer = Err(error);
            u64::MAX
        })
    }

    /// # Errors
    /// If any write has failed.
    pub fn sync(&mut self) -> Result<()> {
        self.writer.as_mut().map_err(|error| error.clone())?.sync()
    }
}

impl Earlier {
    /// With the length of the file's whole records.
    fn read(reader: &RecordReader, context: &Context) -> Result<(Self, u64)> {
        let (puzzles, finished, unfinished) = Default::default();
        let mut this = Self { puzzles, finished, unfinished, memory: context.budget.reserve(0)? };
        let mut keys = HashMap::new();
        let senseless = || damaged(reader.path(), "it makes no sense");
        let ending = reader.scan(|place, content| {
            match wire::decode(content).ok_or_else(senseless)? {
                Record::Puzzle { definition } => {
                    // Another release may have spelt it otherwise.
                    let puzzle = Puzzle::from_definition(&definition).map_err(|_| senseless())?;
                    this.puzzles
                        .entry(nameless(&puzzle.to_bare_definition()).into())
                        .or_insert(place);
                }
                Record::Begun { key } => _ = keys.insert(place, key),
                Record::Exhausted { input, round, prefix, tally } => {
                    let key = keys.get(&input).ok_or_else(senseless)?.clone();
                    let marks = this.unfinished.entry(key).or_default().entry(round).or_default();
                    marks.settle(&prefix, 0, SubtreeResult::Exhausted(tally));
                }
                Record::Finished { key, .. } => {
                    this.unfinished.remove(&key);
                    this.finished.push((xxh3_64(&key), place));
                    this.memory.resize(16 * this.finished.capacity() as u64)?;
                }
            }
            Ok::<_, Error>(())
        })?;
        this.finished.cold_sort();
        Ok((this, ending.sound))
    }
}

/// The first line of a definition has the name, which may be that of a file.
fn nameless(definition: &str) -> &str {
    definition.split_once('\n').map_or(definition, |(_, rest)| rest)
}
