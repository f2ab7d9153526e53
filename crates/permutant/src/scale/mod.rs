//! What work needs to outgrow one process: a folder that outlasts it, and other processes to share
//! it with.

mod folder;
mod records;
mod team;
pub(crate) mod wire;

use std::fmt::Debug;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub(crate) use folder::{Folder, Names, Purpose};
pub(crate) use records::{RecordReader, RecordWriter, damaged, is_absent, words};
pub(crate) use team::{Assignment, Setback, Team};

use crate::options::Options;
use crate::runtime::{allowed_cores, available_memory, cores};

/// Where a count or a solver may go beyond a process's memory and lifetime.
///
/// ```
/// use permutant::{Options, Origin, Puzzle, Scale};
///
/// let folder = tempfile::tempdir()?;
/// let mut scale = Scale::default();
/// scale.work = Some(folder.path().into());
/// let (puzzle, options) = (Puzzle::builtin("pancake:6")?, Options::default());
/// let census = puzzle.explore_at_scale(Origin::From(puzzle.solved()), 0, &options, &scale)?;
/// assert_eq!(census.states(), 720);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Scale {
    /// The folder for checkpoints, and for states that do not fit in memory. It is made if need be.
    /// Work that finds its own checkpoint there carries on from it.
    pub work: Option<PathBuf>,
    pub(crate) transport: Option<Arc<dyn Transport>>,
}

/// Carries messages between processes that share some work, such as the ranks of an MPI job.
///
/// Those from one rank to another must arrive whole and in order. No rank sends to itself. An empty
/// message says that its sender has left; a transport may send one for a process that ends early.
///
/// ```
/// use std::sync::mpsc::{Receiver, Sender, channel};
/// use std::sync::{Arc, Mutex};
/// use std::time::Duration;
///
/// use permutant::{Options, Origin, Puzzle, Scale, Transport, assist};
///
/// /// One of two ranks that are threads.
/// #[derive(Debug)]
/// struct End(usize, Sender<Vec<u8>>, Mutex<Receiver<Vec<u8>>>);
///
/// impl Transport for End {
///     fn rank(&self) -> usize {
///         self.0
///     }
///
///     fn ranks(&self) -> usize {
///         2
///     }
///
///     fn neighbours(&self) -> usize {
///         2
///     }
///
///     fn send(&self, _rank: usize, message: Vec<u8>) {
///         let _ = self.1.send(message);
///     }
///
///     fn receive(&self, patience: Duration) -> Option<(usize, Vec<u8>)> {
///         Some((1 - self.0, self.2.lock().unwrap().recv_timeout(patience).ok()?))
///     }
/// }
///
/// let ((to_0, inbox_0), (to_1, inbox_1)) = (channel(), channel());
/// let (first, second) = (End(0, to_1, Mutex::new(inbox_0)), End(1, to_0, Mutex::new(inbox_1)));
/// let rank_1 = std::thread::spawn(move || assist(Arc::new(second), &Options::default()));
/// let scale = Scale::default().with_transport(Arc::new(first));
/// let (puzzle, options) = (Puzzle::builtin("pancake:4")?, Options::default());
/// let census = puzzle.explore_at_scale(Origin::From(puzzle.solved()), 0, &options, &scale)?;
/// assert_eq!(census.states(), 24);
/// rank_1.join().unwrap()?;
/// # Ok::<(), permutant::Error>(())
/// ```
pub trait Transport: Debug + Send + Sync {
    /// This process's number, from 0.
    fn rank(&self) -> usize;

    /// How many processes there are.
    fn ranks(&self) -> usize;

    /// How many of them, this one included, are on this machine. By default they share its cores, and
    /// half of its memory.
    fn neighbours(&self) -> usize {
        1
    }

    /// Queues a message, and does not wait for it to be taken.
    fn send(&self, rank: usize, message: Vec<u8>);

    /// The next message and its sender; `None` if none comes within `patience`.
    fn receive(&self, patience: Duration) -> Option<(usize, Vec<u8>)>;
}

impl Scale {
    /// Whether the work would stay in this process, and be lost with it.
    pub(crate) fn is_plain(&self) -> bool {
        self.work.is_none() && self.transport.as_ref().is_none_or(|others| others.ranks() < 2)
    }
}

/// Gives a process its share of the machine, unless `options` say what it may use.
pub(crate) fn share_machine(mut options: Options, transport: Option<&dyn Transport>) -> Options {
    if let neighbours @ 2.. = transport.map_or(1, Transport::neighbours) {
        let memory = || Some(available_memory()? / 2 / neighbours as u64);
        options.memory = options.memory.or_else(memory);
        // A launcher may have bound it to its own cores already.
        let allowed = allowed_cores();
        let share = || allowed.min(NonZeroUsize::new((cores() / neighbours).max(1)));
        options.threads = options.threads.or_else(share);
    }
    options
}
