//! `permutant tables`: the cache of tables.

use std::borrow::Cow;
use std::path::PathBuf;

use clap::{Args, Subcommand};
use permutant::{Cache, CachedTable, Request, Solver};

use crate::failure::{Failure, Result};
use crate::options::{Ends, GoalArgs, PuzzleArgs, Resources, SearchMoves};
use crate::output::{Monitor, counted, escape, print, screen, size};
use crate::status::Status;

#[derive(Subcommand, Debug)]
pub enum Tables {
    /// Build now the tables that an endless batch of hard inputs would earn
    Build(Build),
    /// List the cached tables
    List,
    /// Read cached tables, and compare them with their checksums
    Verify(Choice),
    /// Delete cached tables. They are built again when they are needed
    Remove(Choice),
}

#[derive(Args, Debug)]
pub struct Build {
    #[command(flatten)]
    puzzle: PuzzleArgs,
    #[command(flatten)]
    moves: SearchMoves,
    #[command(flatten)]
    goal: GoalArgs,
    /// Build the tables of `solve --fast` instead
    #[arg(long)]
    fast: bool,
    #[command(flatten)]
    resources: Resources,
}

#[derive(Args, Debug)]
pub struct Choice {
    /// File names, as `tables list` shows them [default: every table]
    #[arg(value_name = "TABLE")]
    names: Vec<PathBuf>,
}

impl Tables {
    pub fn run(self) -> Result<Status> {
        match self {
            Self::Build(build) => build.run(),
            Self::List => list(&Cache::Default.tables()?),
            Self::Verify(choice) => choice.for_each("sound", CachedTable::verify),
            Self::Remove(choice) => choice.for_each("removed", CachedTable::remove),
        }
    }
}

impl Build {
    fn run(self) -> Result<Status> {
        self.resources.guard();
        let ends = Ends { from: None, goal: &self.goal, state: None };
        let Request { puzzle, goal, .. } = ends.request(&self.puzzle, &self.moves, None)?;
        let mut options = self.resources.options()?;
        if options.cache == Cache::Off {
            return Err(Failure::usage("with --no-cache, no table would be kept", "leave it out"));
        }
        options.fast = self.fast;
        let (control, solver) = (options.control.clone(), Solver::new(&puzzle, options));
        let tables = Monitor::watch(&control, || solver.build_tables(&goal))?;
        if tables.is_empty() {
            screen::note("no table would help with this puzzle and goal in the memory allowed");
            return Ok(Status::Answered);
        }
        list(&tables)
    }
}

impl Choice {
    /// One table's failure does not keep `act` from the others.
    fn for_each(
        &self,
        done: &str,
        act: fn(&CachedTable) -> permutant::Result<()>,
    ) -> Result<Status> {
        let tables = self.tables()?;
        if tables.is_empty() {
            return list(&tables);
        }
        let (mut status, mut printed) = (Status::Answered, Ok(()));
        for table in &tables {
            match act(table).map_err(Failure::from) {
                Ok(()) => printed = printed.and(print(&format!("{}  {done}\n", name(table)))),
                Err(failure) => {
                    screen::complain(&failure);
                    status = status.max(failure.status);
                }
            }
        }
        printed.map(|()| status).map_err(|failure| failure.at_least(status))
    }

    fn tables(&self) -> Result<Vec<CachedTable>> {
        let tables = Cache::Default.tables()?;
        if self.names.is_empty() {
            return Ok(tables);
        }
        let find = |wanted: &PathBuf| {
            let is_it = |table: &&CachedTable| table.path.file_name() == wanted.file_name();
            tables.iter().find(is_it).cloned().ok_or_else(|| {
                let cause = format!("the cache has no table named {}", wanted.display());
                Failure::usage(cause, "`permutant tables list` shows the names")
            })
        };
        self.names.iter().map(find).collect()
    }
}

fn name(table: &CachedTable) -> String {
    escape(&table.path.file_name().unwrap_or_default().to_string_lossy()).into_owned()
}

fn list(tables: &[CachedTable]) -> Result<Status> {
    let mut text = String::new();
    for table in tables {
        let description = table.description.as_deref().map_or(Cow::from("damaged"), escape);
        text += &format!("{}  {:>7}  {description}\n", name(table), size(table.bytes));
    }
    let total = size(tables.iter().map(|table| table.bytes).sum());
    text += &match Cache::Default.folder() {
        Some(folder) => {
            let count = counted(tables.len(), "table");
            format!("{count}, {total}, in {}\n", escape(&folder.to_string_lossy()))
        }
        None => "there is no cache folder; PERMUTANT_CACHE can name one\n".into(),
    };
    print(&text).map(|()| Status::Answered)
}
