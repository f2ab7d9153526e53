//! The cache, as engines see it. Nothing that goes wrong here can change an answer: a table that
//! cannot be loaded is built, and one that cannot be saved is used from memory.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use bytemuck::Pod;
use xxhash_rust::xxh3::xxh3_128;

use super::cache::{LOCK, TABLE, check_limit, failure, limit, make_room, remove_abandoned};
use super::file::{CHUNK, FileFault, TableHead, head};

use super::{Cache, CachedTable};
use crate::error::{Error, ErrorKind, Result};
use crate::resources::{Budget, Deadline, Halt, Held, Threads};
use crate::runtime::files::{self, Commit, File, TableFile, TryLockError};
use crate::runtime::lock;

/// Says exactly which table is meant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Key {
    /// The kind of table and the version of its layout, such as `slide2`. It starts the file name.
    pub kind: &'static str,
    /// Everything that the entries depend on. It is stored and compared whole, never by its hash.
    pub content: Vec<u8>,
}

impl Key {
    fn bytes(&self) -> Vec<u8> {
        // Bodies are arrays in the machine's own byte order.
        let order = [0, u8::from(cfg!(target_endian = "big"))];
        [self.kind.as_bytes(), &order, &self.content].concat()
    }
}

#[derive(Debug)]
pub(crate) struct Store {
    cache: Cache,
    folder: OnceLock<Option<PathBuf>>,
    /// Files found damaged and not yet replaced, so that none is read or named twice.
    damaged: Mutex<Vec<PathBuf>>,
    /// The bytes of the tables that were to be saved.
    offered: AtomicU64,
}

/// The right to build one table. Other processes that want it wait, and then load it.
#[derive(Debug)]
pub(crate) struct BuildClaim {
    path: Option<PathBuf>,
    key: Vec<u8>,
    lock: Option<File>,
}

enum Failure {
    File(FileFault),
    Halted(Halt),
}

impl Store {
    pub fn new(cache: Cache) -> Self {
        Self { cache, folder: OnceLock::new(), damaged: Mutex::default(), offered: 0.into() }
    }

    fn folder(&self) -> Option<&Path> {
        self.folder.get_or_init(|| self.cache.folder()).as_deref()
    }

    fn path(&self, key: &Key) -> Option<PathBuf> {
        Some(self.folder()?.join(format!("{}-{:032x}.{TABLE}", key.kind, xxh3_128(&key.bytes()))))
    }

    fn damaged(&self) -> std::sync::MutexGuard<'_, Vec<PathBuf>> {
        lock(&self.damaged)
    }

    /// The size of the table's file, if it has one that is not known to be damaged.
    pub fn size(&self, key: &Key) -> Option<u64> {
        let path = self.path(key).filter(|path| !self.damaged().contains(path))?;
        files::size(&path)
    }

    /// Whether any table of a kind has so many bytes. It serves where a key is costly to make.
    pub fn has_any(&self, kind: &str, least_bytes: u64) -> bool {
        let Some(folder) = self.folder() else { return false };
        let is_large = |name: String| files::size(&folder.join(name)) >= Some(least_bytes);
        files::names_in(folder).filter(|name| name.starts_with(kind)).any(is_large)
    }

    /// Whether a load found the table damaged. It should then be built and saved again.
    pub fn is_damaged(&self, key: &Key) -> bool {
        self.path(key).is_some_and(|path| self.damaged().contains(&path))
    }

    pub fn entry(&self, key: &Key) -> Option<CachedTable> {
        CachedTable::at(self.path(key)?)
    }

    /// The table; `None` if it is missing, or damaged, which raises a warning.
    pub fn load<T: Pod>(
        &self,
        key: &Key,
        budget: &Budget,
        threads: &Threads,
        deadline: Deadline<'_>,
    ) -> Result<Option<Held<T>>, Halt> {
        let Some(path) = self.path(key).filter(|path| files::size(path).is_some()) else {
            return Ok(None);
        };
        match read(&path, &key.bytes(), budget, threads, deadline) {
            Ok(table) => {
                self.damaged().retain(|damaged| *damaged != path);
                // In a cache that is another user's, the table only seems older than it is.
                let _ = files::touch(&path);
                Ok(Some(table))
            }
            Err(Failure::Halted(halt)) => Err(halt),
            Err(Failure::File(_))
                if files::size(&path).is_none() || self.damaged().contains(&path) =>
            {
                Ok(None)
            }
            Err(Failure::File(fault)) => {
                let name = path.display();
                deadline.control.warn(format!("the table {name} {fault}, and will be rebuilt"));
                self.damaged().push(path);
                Ok(None)
            }
        }
    }

    /// Waits until nobody else is building the table. Try to load it again afterwards.
    pub fn claim(&self, key: &Key, deadline: Deadline<'_>) -> Result<BuildClaim, Halt> {
        let mut claim = self.unlocked_claim(key);
        let open = |path: &PathBuf| {
            files::make_folder(path.parent()?).ok()?;
            files::open_to_write(&path.with_extension(LOCK), true).ok()
        };
        // Where locks do not work, the worst is that two processes build the same table.
        if let Some(file) = claim.path.as_ref().and_then(open) {
            let attempt = || match file.try_lock() {
                Err(TryLockError::WouldBlock) => None,
                other => Some(other.is_ok()),
            };
            claim.lock = deadline.wait_for(attempt)?.then_some(file);
        }
        Ok(claim)
    }

    fn unlocked_claim(&self, key: &Key) -> BuildClaim {
        BuildClaim { path: self.path(key), key: key.bytes(), lock: None }
    }

    /// Like [`claim`](Self::claim), but goes ahead without the lock after `patience`, as the process
    /// that holds it may have been suspended.
    pub fn claim_within(
        &self,
        key: &Key,
        patience: Duration,
        deadline: Deadline<'_>,
    ) -> Result<BuildClaim, Halt> {
        let wait = Deadline::new(deadline.control, Some(patience.min(deadline.remaining())));
        match self.claim(key, wait) {
            Err(Halt::Time) => deadline.check().map(|()| self.unlocked_claim(key)),
            claim => claim,
        }
    }

    /// What `load` gives, now or once another process has built the table; or else the claim to it.
    pub fn load_or_claim<T>(
        &self,
        key: &Key,
        patience: Duration,
        deadline: Deadline<'_>,
        mut load: impl FnMut() -> Result<Option<T>, Halt>,
    ) -> Result<Result<T, BuildClaim>, Halt> {
        if let Some(table) = load()? {
            return Ok(Ok(table));
        }
        let claim = self.claim_within(key, patience, deadline)?;
        Ok(load()?.ok_or(claim))
    }

    /// Writes the table under another name and renames it, so that no reader sees a part of it.
    /// One that is larger than the cache may be is left out.
    /// An engine turns the error into a warning, unless the user asked for the table.
    pub fn save<T: Pod>(&self, claim: &BuildClaim, description: &str, table: &[T]) -> Result<()> {
        let Some(path) = &claim.path else {
            return match self.cache {
                Cache::Off => Ok(()),
                _ => Err(Error::new(ErrorKind::System, "there is no folder to keep tables in")
                    .with_help("name one in PERMUTANT_CACHE")),
            };
        };
        let (limit, body) = (limit()?, bytemuck::cast_slice(table));
        let head = head(description, &claim.key, body);
        let bytes = (head.len() + body.len()) as u64;
        self.offered.fetch_add(bytes, Relaxed);
        if bytes <= limit {
            let unsaved = |error| failure(path, "the table cannot be saved", &error);
            let folder = path.parent().unwrap_or(Path::new("."));
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            files::make_folder(folder).map_err(unsaved)?;
            remove_abandoned(folder, claim.lock.is_some().then_some(&stem));
            // A sync would take longer than a rebuild, and checksums catch a lost write.
            files::write_atomically(path, &stem, &[&head, body], Commit::Unsynced)
                .map_err(unsaved)?;
            self.damaged().retain(|damaged| damaged != path);
        }
        make_room(path, limit);
        Ok(())
    }

    /// An error unless the cache has room for all that [`save`](Self::save) has been given.
    pub fn check_limit(&self) -> Result<()> {
        self.folder().map_or(Ok(()), |_| check_limit(self.offered.load(Relaxed)))
    }
}

impl Drop for BuildClaim {
    fn drop(&mut self) {
        // Whoever waits on the old file then finds the table, or at worst builds it too.
        if let (Some(path), Some(_)) = (&self.path, &self.lock) {
            let _ = files::remove(path.with_extension(LOCK));
        }
    }
}

fn read<T: Pod>(
    path: &Path,
    key: &[u8],
    budget: &Budget,
    threads: &Threads,
    deadline: Deadline<'_>,
) -> Result<Held<T>, Failure> {
    let file = &TableFile::at(path).map_err(|error| Failure::File(error.into()))?;
    let head = TableHead::read(file).map_err(Failure::File)?;
    let length = usize::try_from(head.body_length).map_err(|_| Failure::Halted(Halt::Memory))?;
    if head.key != key || !length.is_multiple_of(size_of::<T>()) {
        return Err(Failure::File(FileFault::Damaged("it holds another table")));
    }
    let mut table = budget.zeroed::<T>(length / size_of::<T>()).map_err(Failure::Halted)?;
    read_body(&head, file, bytemuck::cast_slice_mut(&mut table), threads, deadline).map(|()| table)
}

fn read_body(
    head: &TableHead,
    file: &TableFile,
    body: &mut [u8],
    threads: &Threads,
    deadline: Deadline<'_>,
) -> Result<(), Failure> {
    threads.for_each(body.chunks_mut(CHUNK).enumerate(), |(index, chunk)| {
        deadline.check().map_err(Failure::Halted)?;
        head.read_chunk(file, index, chunk).map_err(Failure::File)
    })
}
