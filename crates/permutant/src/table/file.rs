//! The format of a table file. Numbers are little-endian.
//!
//! | bytes | hold |
//! | --- | --- |
//! | 8 | `PRMTABLE` |
//! | 8 each | the version; the lengths of the description, the key and the body |
//! | as given | the description, for people; the key, which says exactly what the body is |
//! | 8 each | the XXH3 checksum of each 2 MiB of the body, and last that of all the above |
//! | as given | the body |

use std::io;

use xxhash_rust::xxh3::xxh3_64;

use crate::runtime::files::TableFile;

const MAGIC: &[u8; 8] = b"PRMTABLE";
/// A new one needs new file names too, or releases that share a cache would spoil each other's tables.
const VERSION: u64 = 1;
const FIXED_PART: usize = 40;
/// A damaged length must not make us allocate more than this.
const LONGEST_HEAD: u64 = 1 << 28;
pub(super) const CHUNK: usize = 2 << 20;

/// Why a file cannot be used.
#[derive(Debug)]
pub(super) enum FileFault {
    Damaged(&'static str),
    Unreadable(io::Error),
}

impl From<io::Error> for FileFault {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::Damaged("it is cut short"),
            _ => Self::Unreadable(error),
        }
    }
}

impl std::fmt::Display for FileFault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Damaged(how) => write!(f, "is damaged ({how})"),
            Self::Unreadable(error) => write!(f, "cannot be read ({error})"),
        }
    }
}

/// All that comes before the body.
#[derive(Debug)]
pub(super) struct TableHead {
    pub description: String,
    pub key: Vec<u8>,
    pub body_length: u64,
    checksums: Vec<u64>,
    body_start: u64,
}

impl TableHead {
    pub fn read(file: &TableFile) -> Result<Self, FileFault> {
        let mut bytes = vec![0; FIXED_PART];
        file.read_at(&mut bytes, 0)?;
        let [_, version, description, key, body_length] =
            std::array::from_fn(|index| number(&bytes[8 * index..]));
        if !bytes.starts_with(MAGIC) || version != VERSION {
            return Err(FileFault::Damaged("it does not start as a table of this version does"));
        }
        let checksums = 8 * body_length.div_ceil(CHUNK as u64);
        let parts = [FIXED_PART as u64, description, key, checksums, 8];
        let body_start = parts.into_iter().fold(0, u64::saturating_add);
        let length = file.length()?;
        if body_start > LONGEST_HEAD || body_start.saturating_add(body_length) != length {
            return Err(FileFault::Damaged("it has the wrong length"));
        }
        bytes.resize(body_start as usize, 0);
        file.read_at(&mut bytes[FIXED_PART..], FIXED_PART as u64)?;
        let (head, checksum) = bytes.split_at(bytes.len() - 8);
        check(head, number(checksum))?;
        let (description, rest) = head[FIXED_PART..].split_at(description as usize);
        let (key, checksums) = rest.split_at(key as usize);
        Ok(Self {
            description: String::from_utf8_lossy(description).into_owned(),
            key: key.to_vec(),
            body_length,
            checksums: checksums.chunks_exact(8).map(number).collect(),
            body_start,
        })
    }

    /// Reads and checks one [`CHUNK`] of the body, or its shorter end.
    pub fn read_chunk(
        &self,
        file: &TableFile,
        index: usize,
        chunk: &mut [u8],
    ) -> Result<(), FileFault> {
        file.read_at(chunk, self.body_start + index as u64 * CHUNK as u64)?;
        check(chunk, self.checksums[index])
    }

    /// Checks the whole body, without holding it.
    pub fn verify(&self, file: &TableFile) -> Result<(), FileFault> {
        let mut chunk = vec![0; CHUNK];
        (0..self.checksums.len()).try_for_each(|index| {
            let length = (self.body_length - (index * CHUNK) as u64).min(CHUNK as u64);
            self.read_chunk(file, index, &mut chunk[..length as usize])
        })
    }
}

/// The head of a file whose body is `body`.
pub(super) fn head(description: &str, key: &[u8], body: &[u8]) -> Vec<u8> {
    let mut head = MAGIC.to_vec();
    let lengths = [description.len(), key.len(), body.len()].map(|length| length as u64);
    head.extend([VERSION].into_iter().chain(lengths).flat_map(u64::to_le_bytes));
    head.extend(description.bytes().chain(key.iter().copied()));
    head.extend(body.chunks(CHUNK).map(xxh3_64).flat_map(u64::to_le_bytes));
    head.extend(xxh3_64(&head).to_le_bytes());
    head
}

fn number(bytes: &[u8]) -> u64 {
    u64::from_le_bytes(std::array::from_fn(|index| bytes[index]))
}

fn check(bytes: &[u8], checksum: u64) -> Result<(), FileFault> {
    if xxh3_64(bytes) == checksum { Ok(()) } else { Err(FileFault::Damaged("a checksum is wrong")) }
}
