//! `--submission`: merges answers into a Kaggle submission as they come, and keeps its file fresh.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use permutant::Outcome;
use permutant::internal::{Problem, Submission};

use crate::failure::{Failure, Result, Within};
use crate::output::{Destination, counted, grouped, screen};
use crate::status::Status;

/// After a write, the next waits this many times as long as it took.
const PAUSES: u32 = 20;
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

/// Shared by the threads that solve.
pub struct Ledger {
    path: PathBuf,
    destination: Destination,
    book: Mutex<Book>,
}

struct Book {
    submission: Submission,
    /// The time and size of the file as this run last saw it.
    stamp: Option<(SystemTime, u64)>,
    is_saved: bool,
    has_backup: bool,
    /// An answer was replaced that could not be backed up, so the file must stay as it is.
    is_spoilt: bool,
    next_write: Instant,
    improved: usize,
    /// What went wrong on a thread that could not end the run.
    failure: Option<Failure>,
}

impl Ledger {
    /// Fails now, before any search, if the file is no submission or cannot be written.
    pub fn open(path: &Path) -> Result<Self> {
        let destination = Destination::new(path)?;
        let (stamp, submission, next_write) =
            (stamp(path), Submission::load(path)?, Instant::now());
        let book = Book {
            submission,
            stamp,
            is_saved: true,
            has_backup: false,
            is_spoilt: false,
            next_write,
            improved: 0,
            failure: None,
        };
        Ok(Self { path: path.into(), destination, book: Mutex::new(book) })
    }

    pub fn admit(&self, problem: &Problem) -> Result<()> {
        self.lock().submission.admit(problem).within("--submission")
    }

    pub fn record(&self, problem: &Problem, outcome: &Outcome) {
        let book = &mut *self.lock();
        let merged = book.submission.merge(problem, outcome.moves()).within("--submission");
        let saved = merged.and_then(|merged| {
            if let Some(fault) = merged.fault {
                let id = problem.id.as_deref().unwrap_or_default();
                screen::warn(&format!("the earlier answer for id {id} is no solution: {fault}"));
                if outcome.moves().is_some() && !std::mem::replace(&mut book.has_backup, true) {
                    self.back_up().inspect_err(|_| book.is_spoilt = true)?;
                }
            }
            book.improved += usize::from(merged.is_better);
            book.is_saved = false;
            self.save_if_due(book)
        });
        book.failure = book.failure.take().or(saved.err());
    }

    /// Call this often, so that no answer waits for the next to be written.
    pub fn keep_up(&self) -> Result<()> {
        let book = &mut *self.lock();
        book.failure.take().map_or_else(|| self.save_if_due(book), Err)
    }

    pub fn close(&self) -> Result<()> {
        self.lock().next_write = Instant::now();
        self.keep_up()?;
        let book = self.lock();
        let ((rows, moves), path) = (book.submission.totals(), self.path.display());
        if rows > 0 && !book.is_spoilt {
            let (rows, moves) = (counted(rows, "row"), counted(moves, "move"));
            let improved = grouped(book.improved);
            screen::note(&format!("{path} has {rows} and {moves}; {improved} new or shorter"));
        }
        Ok(())
    }

    /// Answers that fail may be sound ones to another contest with the same header.
    fn back_up(&self) -> Result<()> {
        let mut names = (1..).map(|number| self.path.with_extension(format!("old{number}.csv")));
        let backup = names.find(|name| !name.exists()).expect("the numbers do not end");
        let name = backup.display();
        // The copy must be on the disk before the original is replaced.
        let sync = |_| fs::OpenOptions::new().write(true).open(&backup)?.sync_all();
        match fs::copy(&self.path, &backup).and_then(sync) {
            Ok(()) => screen::note(&format!("the earlier answers are kept in {name}")),
            Err(_) if !self.path.exists() => {}
            Err(error) => {
                _ = fs::remove_file(&backup);
                return Err(Failure::new(
                    Status::SystemFault,
                    format!("cannot write {name}: {error}"),
                ));
            }
        }
        Ok(())
    }

    fn save_if_due(&self, book: &mut Book) -> Result<()> {
        let began = Instant::now();
        if book.is_saved || book.is_spoilt || began < book.next_write {
            return Ok(());
        }
        // Another run may be working on other rows of the same file.
        if stamp(&self.path) != book.stamp {
            book.submission.catch_up(Submission::load(&self.path)?)?;
        }
        self.destination.write(&book.submission.to_csv())?;
        (book.stamp, book.is_saved) = (stamp(&self.path), true);
        book.next_write = Instant::now() + LONGEST_PAUSE.min(began.elapsed() * PAUSES);
        Ok(())
    }

    fn lock(&self) -> MutexGuard<'_, Book> {
        self.book.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}
