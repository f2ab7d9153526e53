//! Runs the binary in a folder of its own, with a cache of its own.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

/// Not a speed target: it only turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(120);

/// One of the two hardest 8-puzzles, which take 31 moves.
pub const HARDEST_EIGHT: &str = "8 6 7 2 5 4 3 0 1";

/// The 6x6 board turned upside down, which is solvable, but beyond any search.
pub fn hopeless_board() -> String {
    format!("0 {}", spaced((1..36).rev()))
}

pub fn spaced<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(" ")
}

pub struct Sandbox {
    folder: TempDir,
    pub cache: PathBuf,
}

/// Runs one command line in a new sandbox.
pub fn run(line: &str) -> Run {
    Sandbox::new().run(line)
}

pub fn pipe(input: impl AsRef<[u8]>, line: &str) -> Run {
    Sandbox::new().pipe(input, line)
}

impl Sandbox {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        Self { cache: folder.path().join("cache"), folder }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::write(&path, content).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Waits until another process has made the file pass `test`.
    #[track_caller]
    pub fn wait_for(&self, name: &str, test: impl Fn(&str) -> bool) {
        let (path, began) = (self.path(name), Instant::now());
        while !fs::read_to_string(&path).is_ok_and(|text| test(&text)) {
            assert!(began.elapsed() < PATIENCE, "{name} is not as it should be");
            thread::sleep(Duration::from_millis(5));
        }
    }

    /// Spaces part the arguments of `line`, except within double quotes. `examples/` is the
    /// project's folder.
    pub fn command(&self, line: &str) -> Command {
        self.launched(&[], line)
    }

    /// The same, as the last arguments of another program.
    pub fn launched(&self, launcher: &[&str], line: &str) -> Command {
        let words = [launcher, &[env!("CARGO_BIN_EXE_permutant")]].concat();
        let mut command = Command::new(words[0]);
        command.args(&words[1..]);
        for (index, part) in line.split('"').enumerate() {
            let words = if index % 2 == 1 { vec![part] } else { part.split_whitespace().collect() };
            command.args(words.into_iter().map(|word| match word.starts_with("examples/") {
                true => project_file(word),
                false => word.into(),
            }));
        }
        command.current_dir(&self.folder).env("PERMUTANT_CACHE", &self.cache).env_remove("COLUMNS");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, line: &str) -> Run {
        self.pipe("", line)
    }

    pub fn pipe(&self, input: impl AsRef<[u8]>, line: &str) -> Run {
        Run::of(self.command(line), input.as_ref())
    }

    pub fn converse(&self, line: &str) -> Conversation {
        let mut child = self.command(line).spawn().unwrap();
        let (input, output) = (child.stdin.take(), BufReader::new(child.stdout.take().unwrap()));
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || output.lines().try_for_each(|line| sender.send(line.unwrap())));
        Conversation { process: Process(child), input, lines }
    }

    /// The cached tables, by name.
    pub fn tables(&self) -> Vec<PathBuf> {
        let paths = fs::read_dir(&self.cache).into_iter().flatten().map(|e| e.unwrap().path());
        let mut tables: Vec<_> =
            paths.filter(|p| p.extension() == Some("table".as_ref())).collect();
        tables.sort();
        tables
    }
}

pub fn project_file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Run {
    pub fn of(mut command: Command, input: &[u8]) -> Self {
        let mut child = command.spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = thread::scope(|scope| {
            // A run that refuses its arguments never reads.
            scope.spawn(move || stdin.write_all(input).ok());
            child.wait_with_output().unwrap()
        });
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{:.2000}\n{:.2000}", self.out, self.err);
        self
    }

    /// The output of a run that succeeded, with no final line end.
    #[track_caller]
    pub fn text(self) -> String {
        self.exits(0).out.trim_end().to_owned()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    pub fn json_lines(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.out.contains(text), "{text:?} is not in:\n{}", self.out);
        self
    }

    #[track_caller]
    pub fn complains(self, text: &str) -> Self {
        assert!(self.err.contains(text), "{text:?} is not in:\n{}", self.err);
        self
    }
}

/// A JSON list of move names, run together.
pub fn letters(moves: &Value) -> String {
    moves.as_array().unwrap().iter().map(|name| name.as_str().unwrap()).collect()
}

/// A child that does not outlive a failed test.
pub struct Process(pub Child);

impl Process {
    #[track_caller]
    pub fn exit_code(&mut self) -> Option<i32> {
        let began = Instant::now();
        while began.elapsed() < PATIENCE {
            if let Some(status) = self.0.try_wait().unwrap() {
                return status.code();
            }
            thread::sleep(Duration::from_millis(5));
        }
        panic!("the process does not end");
    }

    /// The most memory that it has had resident, in bytes.
    #[cfg(target_os = "linux")]
    pub fn peak_memory(&self) -> u64 {
        self.peak_while_alive().unwrap()
    }

    /// Waits for its end, and gives the peak as it last was.
    #[cfg(target_os = "linux")]
    pub fn last_peak_memory(&mut self) -> u64 {
        let look = || (self.peak_while_alive(), thread::sleep(Duration::from_millis(2))).0;
        std::iter::from_fn(look).last().expect("it ended at once")
    }

    #[cfg(target_os = "linux")]
    fn peak_while_alive(&self) -> Option<u64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.0.id())).ok()?;
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
        Some(line.trim_end_matches("kB").trim().parse::<u64>().unwrap() << 10)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// A run whose standard input stays open until `input` is dropped.
pub struct Conversation {
    pub process: Process,
    pub input: Option<ChildStdin>,
    lines: Receiver<String>,
}

impl Conversation {
    pub fn say(&mut self, text: &str) {
        self.input.as_mut().unwrap().write_all(format!("{text}\n").as_bytes()).unwrap();
    }

    #[track_caller]
    pub fn hear(&self) -> String {
        self.lines.recv_timeout(PATIENCE).expect("no answer came")
    }

    /// All that is still said before the process ends.
    pub fn hear_rest(&self) -> Vec<String> {
        std::iter::from_fn(|| self.lines.recv_timeout(PATIENCE).ok()).collect()
    }
}
