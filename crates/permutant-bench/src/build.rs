//! A `permutant` binary. It is only ever given caches of its own, never the user's.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::peers::Peer;
use crate::process::Run;

/// The exit status when a limit ends a search. The answers then show which.
const STOPPED: i32 = 3;

pub struct Build {
    path: PathBuf,
    tables: RefCell<HashMap<String, Rc<Tables>>>,
}

/// A cache that `permutant tables build` has filled.
pub struct Tables {
    pub cache: TempDir,
    pub building: Run,
}

impl Build {
    pub fn at(path: &Path) -> Result<Self> {
        ensure!(path.is_file(), "there is no binary at {}", path.display());
        Ok(Self { path: std::path::absolute(path)?, tables: RefCell::default() })
    }

    /// Makes the release build of this checkout.
    pub fn of_checkout(has_mpi: bool) -> Result<Self> {
        let cargo = std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into());
        let built = Command::new(cargo)
            .args(["build", "--release", "-p", "permutant-cli"])
            .args(has_mpi.then_some("--features=mpi"))
            .arg("--message-format=json-render-diagnostics")
            .current_dir(env!("CARGO_MANIFEST_DIR"))
            .stderr(Stdio::inherit())
            .output()
            .context("cannot run cargo; give a binary with --permutant")?;
        ensure!(built.status.success(), "permutant does not build");
        let executable = |line: &str| {
            let message: serde_json::Value = serde_json::from_str(line).ok()?;
            message["executable"].as_str().map(PathBuf::from)
        };
        let path = String::from_utf8_lossy(&built.stdout).lines().rev().find_map(executable);
        Self::at(&path.context("cargo built no binary")?)
    }

    pub fn run(&self, cache: &TempDir, args: &[&str], input: &str) -> Result<Run> {
        Run::of(&mut self.command(cache, args), input, Some(STOPPED))
    }

    /// Runs it as two ranks. The peak of memory is that of the larger.
    pub fn on_ranks(
        &self,
        mpirun: &Peer,
        cache: &TempDir,
        args: &[&str],
        input: &str,
    ) -> Result<Run> {
        let mut command = mpirun.with_options(&["-np", "2"], &self.path);
        Run::of(command.args(args).env("PERMUTANT_CACHE", cache.path()), input, None)
    }

    /// Runs it without vector instructions.
    pub fn portable(&self, cache: &TempDir, args: &[&str]) -> Result<Run> {
        Run::of(self.command(cache, args).env("PERMUTANT_CPU", "portable"), "", Some(STOPPED))
    }

    fn command(&self, cache: &TempDir, args: &[&str]) -> Command {
        let mut command = Command::new(&self.path);
        command.args(args).env("PERMUTANT_CACHE", cache.path());
        command
    }

    /// Runs it with an empty cache.
    pub fn cold(&self, args: &[&str], input: &str) -> Result<Run> {
        self.run(&TempDir::new()?, args, input)
    }

    /// The same with no input; `None` if it has not ended after `limit`.
    pub fn cold_within(&self, args: &[&str], limit: Duration) -> Result<Option<Run>> {
        Run::within(&mut self.command(&TempDir::new()?, args), limit)
    }

    /// A new cache, filled for a puzzle and its options.
    pub fn build_tables(&self, args: &[&str]) -> Result<Tables> {
        let cache = TempDir::new()?;
        let mut command = self.command(&cache, &[&["tables", "build"], args].concat());
        Ok(Tables { building: Run::of(&mut command, "", None)?, cache })
    }

    /// The tables of `puzzle`. They are built once, and shared by the rows that want them.
    pub fn tables(&self, puzzle: &str) -> Result<Rc<Tables>> {
        if let Some(tables) = self.tables.borrow().get(puzzle) {
            return Ok(tables.clone());
        }
        let tables = Rc::new(self.build_tables(&[puzzle])?);
        self.tables.borrow_mut().insert(puzzle.to_owned(), tables.clone());
        Ok(tables)
    }
}

/// The bytes in all the files under `folder`.
pub fn disk_size(folder: &Path) -> Result<u64> {
    let size = |entry: std::io::Result<std::fs::DirEntry>| {
        let entry = entry?;
        let metadata = entry.metadata()?;
        if metadata.is_dir() { disk_size(&entry.path()) } else { Ok(metadata.len()) }
    };
    folder.read_dir()?.map(size).sum()
}
