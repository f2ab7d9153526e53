//! `--submission`: merges answers into a Kaggle submission as they come, and keeps its file fresh.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use permutant::{Outcome, Problem, Submission};

use crate::failure::{Failure, Result, Within};
use crate::output::{Destination, counted, grouped, screen};
use crate::status::Status;
use crate::sync::lock;

/// After a write, the next waits this many times as long as it took.
const PAUSES: u32 = 20;
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
/// The first write waits until no row has come for this long, as any may show that the file is
/// another contest's.
const SETTLING: Duration = Duration::from_millis(250);

/// Shared by the threads that solve.
pub struct Ledger {
    path: PathBuf,
    destination: Destination,
    book: Mutex<Book>,
}

struct Book {
    submission: Submission,
    is_saved: bool,
    /// Whether the next write replaces an answer that is no solution.
    needs_backup: bool,
    has_backup: bool,
    /// The file must stay as it is.
    is_refused: bool,
    /// When the first write is due at the latest, until it is made.
    first_write: Option<Instant>,
    next_write: Instant,
    improved: usize,
    /// What went wrong on a thread that could not end the run.
    failure: Option<Failure>,
}

impl Ledger {
    /// Fails now, before any search, if the file is no submission or cannot be written.
    pub fn open(path: &Path) -> Result<Self> {
        let destination = Destination::new(path)?;
        drop(destination.lock()?);
        let book = Book {
            submission: Submission::load(path)?,
            is_saved: true,
            needs_backup: false,
            has_backup: false,
            is_refused: false,
            first_write: Some(Instant::now() + LONGEST_PAUSE),
            next_write: Instant::now(),
            improved: 0,
            failure: None,
        };
        Ok(Self { path: path.into(), destination, book: Mutex::new(book) })
    }

    pub fn admit(&self, problem: &Problem) -> Result<()> {
        let book = &mut *lock(&self.book);
        if let Some(latest) = book.first_write {
            book.next_write = latest.min(Instant::now() + SETTLING);
        }
        book.submission
            .admit(problem)
            .inspect_err(|_| book.is_refused = true)
            .within("--submission")
    }

    pub fn record(&self, problem: &Problem, outcome: &Outcome) {
        let book = &mut *lock(&self.book);
        let merged = book.submission.merge(problem, outcome.moves()).within("--submission");
        let saved = merged.and_then(|merged| {
            if let Some(fault) = merged.fault {
                warn_of(problem.id.as_deref().unwrap_or_default(), &fault);
                book.needs_backup |= outcome.moves().is_some();
            }
            book.improved += usize::from(merged.is_better);
            book.is_saved = false;
            self.save_if_due(book)
        });
        book.failure = book.failure.take().or(saved.err());
    }

    /// Call this often, so that no answer waits for the next to be written.
    pub fn keep_up(&self) -> Result<()> {
        let book = &mut *lock(&self.book);
        book.failure.take().map_or_else(|| self.save_if_due(book), Err)
    }

    pub fn close(&self) -> Result<()> {
        lock(&self.book).next_write = Instant::now();
        self.keep_up()?;
        let book = lock(&self.book);
        let ((rows, moves), path) = (book.submission.totals(), self.path.display());
        if rows > 0 && !book.is_refused {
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
        if book.is_saved || book.is_refused || began < book.next_write {
            return Ok(());
        }
        // Another run may be working on other rows of the same file.
        let _lock = self.destination.lock()?;
        for (id, fault) in book.submission.catch_up(Submission::load(&self.path)?)? {
            // Those that the file had from the start have had their warning.
            if !book.needs_backup {
                warn_of(&id, &fault);
            }
            book.needs_backup = true;
        }
        if std::mem::take(&mut book.needs_backup) && !std::mem::replace(&mut book.has_backup, true)
        {
            self.back_up().inspect_err(|_| book.is_refused = true)?;
        }
        self.destination.write(&book.submission.to_csv())?;
        (book.is_saved, book.first_write) = (true, None);
        book.next_write = Instant::now() + LONGEST_PAUSE.min(began.elapsed() * PAUSES);
        Ok(())
    }
}

fn warn_of(id: &str, fault: &str) {
    screen::warn(&format!("the earlier answer for id {id} is no solution: {fault}"));
}
