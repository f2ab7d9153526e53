//! The format of every file in a work folder: a head, and then records. Numbers are little-endian.
//!
//! | bytes | hold |
//! | --- | --- |
//! | 8 | `PRMWORK` and a line feed |
//! | 8 | the version |
//! | 4 | a record's length |
//! | 4 | the low half of the XXH3 checksum of those four |
//! | 8 | the XXH3 checksum of its content |
//! | as given | its content; the next record follows |
//!
//! Checksums are seeded with the file's name and the record's place, so neither can be swapped for
//! another. The length has its own, so a damaged one is not taken for the torn end of a file.

use std::borrow::Cow;

use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use bytemuck::Pod;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::error::{Error, ErrorKind, Result};
use crate::runtime::files::{self, Commit, File, largest_file, read_at, sync_file};

const MAGIC: &[u8; 8] = b"PRMWORK\n";
const VERSION: [u8; 8] = 1u64.to_le_bytes();
const HEAD: u64 = 16;
const FRAME: u64 = 16;
/// Smaller records are gathered into writes of this size.
const GATHERED: usize = 256 << 10;

#[derive(Debug)]
pub(crate) struct RecordWriter {
    file: BufWriter<File>,
    path: PathBuf,
    seed: u64,
    length: u64,
    /// Writing past this would not fail, but kill the process.
    largest: u64,
}

#[derive(Debug)]
pub(crate) struct RecordReader {
    file: File,
    path: PathBuf,
    seed: u64,
}

/// How a file ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FileEnd {
    /// The end of its last whole record.
    pub sound: u64,
    /// Whether a part of a record follows.
    pub is_torn: bool,
}

/// The head of a record.
struct RecordHead {
    length: usize,
    checksum: u64,
}

impl RecordHead {
    fn encode(content: &[u8], seed: u64) -> io::Result<[u8; FRAME as usize]> {
        let length = u32::try_from(content.len()).map_err(|_| io::ErrorKind::FileTooLarge)?;
        let check = xxh3_64_with_seed(&length.to_le_bytes(), seed) as u32;
        let checksum = xxh3_64_with_seed(content, seed);
        let words = [length, check, checksum as u32, (checksum >> 32) as u32];
        Ok(bytemuck::cast(words.map(u32::to_le)))
    }
}

/// Makes `path` a file of these records at a stroke. The name of its draft starts with `stem`.
pub(super) fn write_records(
    path: &Path,
    stem: &str,
    records: &[&[u8]],
    commit: Commit,
) -> io::Result<()> {
    let (mut place, mut frames) = (HEAD, Vec::new());
    for record in records {
        frames.push(RecordHead::encode(record, seed(path) ^ place)?);
        place += FRAME + record.len() as u64;
    }
    let mut parts: Vec<&[u8]> = vec![MAGIC, &VERSION];
    parts.extend(frames.iter().zip(records).flat_map(|(frame, record)| [frame, *record]));
    files::write_atomically(path, stem, &parts, commit)
}

impl RecordWriter {
    /// Fails if there is such a file.
    pub fn create(path: &Path) -> Result<Self> {
        let file = files::create(path).map_err(|error| unwritable(path, &error))?;
        let mut writer = Self::at(file, path, 0);
        writer.write(&[MAGIC, &VERSION]).map(|()| writer)
    }

    /// Goes on after the first `length` bytes of a file, and drops the rest.
    pub fn resume(path: &Path, length: u64) -> Result<Self> {
        let open = || {
            let mut file = files::open_to_write(path, false)?;
            file.set_len(length)?;
            file.seek(SeekFrom::End(0)).map(|_| file)
        };
        Ok(Self::at(open().map_err(|error| unwritable(path, &error))?, path, length))
    }

    fn at(file: File, path: &Path, length: u64) -> Self {
        let (file, largest) = (BufWriter::with_capacity(GATHERED, file), largest_file());
        Self { file, path: path.into(), seed: seed(path), length, largest }
    }

    pub fn len(&self) -> u64 {
        self.length
    }

    /// Adds a record, and gives its place. After a failure, nothing more may be added.
    pub fn append(&mut self, content: &[u8]) -> Result<u64> {
        let place = self.length;
        let frame = RecordHead::encode(content, self.seed ^ place);
        let frame = frame.map_err(|error| unwritable(&self.path, &error))?;
        self.write(&[&frame, content]).map(|()| place)
    }

    fn write(&mut self, pieces: &[&[u8]]) -> Result<()> {
        self.length += pieces.iter().map(|piece| piece.len() as u64).sum::<u64>();
        let written = match self.length > self.largest {
            true => Err(io::ErrorKind::FileTooLarge.into()),
            false => pieces.iter().try_for_each(|piece| self.file.write_all(piece)),
        };
        written.map_err(|error| unwritable(&self.path, &error))
    }

    /// Hands all that was added to the system, so that it outlasts this process.
    pub fn flush(&mut self) -> Result<()> {
        self.file.flush().map_err(|error| unwritable(&self.path, &error))
    }

    /// Waits until it would outlast the machine too.
    pub fn sync(&mut self) -> Result<()> {
        self.flush()?;
        self.syncer()?()
    }

    /// Does the same for what has been flushed, on any thread, while more is added.
    pub fn syncer(&self) -> Result<impl FnOnce() -> Result<()> + Send + use<>> {
        let path = self.path.clone();
        let file = self.file.get_ref().try_clone().map_err(|error| unwritable(&path, &error))?;
        Ok(move || sync_file(&file).map_err(|error| unwritable(&path, &error)))
    }
}

impl RecordReader {
    pub fn open(path: &Path) -> Result<Self> {
        Self::of(files::open(path).map_err(|error| unreadable(path, &error))?, path)
    }

    pub fn of(file: File, path: &Path) -> Result<Self> {
        let (this, mut head) = (Self { file, path: path.into(), seed: seed(path) }, [0; 16]);
        this.fill(&mut head, 0)?;
        match head.split_at(MAGIC.len()) {
            (magic, _) if magic != MAGIC => Err(damaged(path, "it does not start as it should")),
            (_, version) if version != VERSION => {
                Err(damaged(path, "its version is unknown, unless a later release wrote it"))
            }
            _ => Ok(this),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The content of the record at `place`, checked.
    pub fn read<'a>(&self, place: u64, buffer: &'a mut Vec<u8>) -> Result<&'a [u8]> {
        let frame = self.frame(place)?.ok_or_else(|| damaged(&self.path, "a checksum is wrong"))?;
        self.content(place, &frame, buffer)
    }

    /// The content of a file that has just one record.
    pub fn only(&self) -> Result<Vec<u8>> {
        let mut records = Vec::new();
        let ending = self.scan(|_, content| {
            records.push(content.to_vec());
            Ok::<_, Error>(())
        })?;
        let only = records.pop().filter(|_| records.is_empty() && !ending.is_torn);
        only.ok_or_else(|| damaged(&self.path, "it has the wrong length"))
    }

    /// Checks every record, and gives `visit` its place and content.
    pub fn scan<E: From<Error>>(
        &self,
        mut visit: impl FnMut(u64, &[u8]) -> Result<(), E>,
    ) -> Result<FileEnd, E> {
        let length = files::length(&self.file).map_err(|error| unreadable(&self.path, &error))?;
        let (mut place, mut buffer) = (HEAD, Vec::new());
        while place + FRAME <= length {
            let frame = self.frame(place)?;
            let end = place + FRAME + frame.as_ref().map_or(0, |frame| frame.length as u64);
            if end > length {
                break;
            }
            let frame = frame.ok_or_else(|| damaged(&self.path, "a checksum is wrong"));
            match frame.and_then(|frame| self.content(place, &frame, &mut buffer)) {
                Ok(content) => visit(place, content)?,
                // A machine that lost its power may leave zeros where it had not yet written.
                Err(_) if self.is_blank((end - 1).min(length - FRAME), length)? => break,
                Err(error) => return Err(error.into()),
            }
            place = end;
        }
        Ok(FileEnd { sound: place, is_torn: place < length })
    }

    fn is_blank(&self, start: u64, end: u64) -> Result<bool> {
        let mut piece = [0; 4096];
        for place in (start..end).step_by(piece.len()) {
            let piece = &mut piece[..(end - place).min(4096) as usize];
            self.fill(piece, place)?;
            if piece.iter().any(|&byte| byte != 0) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// `None` if its length fails its check.
    fn frame(&self, place: u64) -> Result<Option<RecordHead>> {
        let mut bytes = [0; FRAME as usize];
        self.fill(&mut bytes, place)?;
        let [length, check, low, high] = bytemuck::cast::<_, [u32; 4]>(bytes).map(u32::from_le);
        let is_sound = xxh3_64_with_seed(&bytes[..4], self.seed ^ place) as u32 == check;
        let checksum = u64::from(high) << 32 | u64::from(low);
        Ok(is_sound.then_some(RecordHead { length: length as usize, checksum }))
    }

    fn content<'a>(
        &self,
        place: u64,
        frame: &RecordHead,
        buffer: &'a mut Vec<u8>,
    ) -> Result<&'a [u8]> {
        if buffer.len() < frame.length {
            buffer.reserve_exact(frame.length - buffer.len());
            buffer.resize(frame.length, 0);
        }
        let content = &mut buffer[..frame.length];
        self.fill(content, place + FRAME)?;
        match xxh3_64_with_seed(content, self.seed ^ place) == frame.checksum {
            true => Ok(content),
            false => Err(damaged(&self.path, "a checksum is wrong")),
        }
    }

    fn fill(&self, bytes: &mut [u8], place: u64) -> Result<()> {
        read_at(&self.file, bytes, place).map_err(|error| unreadable(&self.path, &error))
    }
}

/// `bytes` as words of the machine's order. They are copied only if they lie askew.
pub(crate) fn words<T: Pod>(bytes: &[u8]) -> Cow<'_, [T]> {
    bytemuck::try_cast_slice(bytes).map_or_else(
        |_| bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned::<T>).collect(),
        Cow::Borrowed,
    )
}

pub(crate) fn is_absent(path: &Path) -> Result<bool> {
    files::is_absent(path).map_err(|error| unreadable(path, &error))
}

fn seed(path: &Path) -> u64 {
    xxh3_64(path.file_name().unwrap_or_default().as_encoded_bytes())
}

pub(crate) fn damaged(path: &Path, how: &str) -> Error {
    Error::new(ErrorKind::System, format!("the file is damaged ({how})")).in_file(path).with_help(
        "nothing was changed; restore the folder from a copy, or start again in an empty one",
    )
}

fn unreadable(path: &Path, error: &io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => damaged(path, "it is cut short"),
        io::ErrorKind::NotFound => damaged(path, "it is missing"),
        _ => Error::new(ErrorKind::System, format!("cannot read the file: {error}")).in_file(path),
    }
}

pub(super) fn unwritable(path: &Path, error: &io::Error) -> Error {
    Error::new(ErrorKind::System, format!("cannot write the file: {error}"))
        .in_file(path)
        .with_help("what was finished is kept; mend that, and run the same command to carry on")
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn contents(path: &Path) -> Result<(Vec<Vec<u8>>, bool)> {
        let mut all = Vec::new();
        let ending = RecordReader::open(path)?.scan(|_, content| {
            all.push(content.to_vec());
            Ok::<_, Error>(())
        })?;
        Ok((all, ending.is_torn))
    }

    #[test]
    fn any_flipped_bit_is_damage_and_any_cut_is_a_torn_end() {
        let folder = tempfile::tempdir().unwrap();
        let (path, records) = (folder.path().join("a"), [vec![0; 9], vec![], vec![1, 2, 3]]);
        let mut writer = RecordWriter::create(&path).unwrap();
        let places = records.each_ref().map(|record| writer.append(record).unwrap() as usize);
        writer.sync().unwrap();
        assert_eq!(contents(&path), Ok((records.to_vec(), false)));
        let sound = fs::read(&path).unwrap();
        for bit in 0..8 * sound.len() {
            let mut bytes = sound.clone();
            bytes[bit / 8] ^= 1 << (bit % 8);
            fs::write(&path, bytes).unwrap();
            assert_eq!(contents(&path).unwrap_err().file(), Some(&*path), "bit {bit}");
        }
        for length in HEAD as usize..sound.len() {
            fs::write(&path, &sound[..length]).unwrap();
            let whole = places[1..].iter().filter(|&&end| end <= length).count();
            assert_eq!(contents(&path), Ok((records[..whole].to_vec(), !places.contains(&length))));
        }
        fs::write(&path, [&sound[..], &[0; 5000]].concat()).unwrap();
        assert_eq!(contents(&path), Ok((records.to_vec(), true)));
        fs::write(&path, [&sound[..sound.len() - 2], &[0; 50]].concat()).unwrap();
        assert_eq!(contents(&path), Ok((records[..2].to_vec(), true)));
        fs::write(folder.path().join("b"), sound).unwrap();
        assert!(contents(&folder.path().join("b")).is_err());
    }
}
