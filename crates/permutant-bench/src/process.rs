//! Runs one process, and measures it.

use std::io::{Read, Seek, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use wait4::{ResourceUsage, Wait4};

/// What a process took, and what it printed.
#[derive(Clone, Default)]
pub struct Run {
    /// By the clock on the wall, from its start to its end.
    pub seconds: f64,
    /// The processor's time, user and system, of all its threads.
    pub processor_seconds: f64,
    /// Peak resident memory.
    pub bytes: u64,
    pub output: String,
}

impl Run {
    /// `input` is its standard input. Any exit status but 0 and `also_allowed` is an error.
    pub fn of(command: &mut Command, input: &str, also_allowed: Option<i32>) -> Result<Self> {
        // With files, unlike pipes, nothing here has to run while the child does.
        let [stdin, stdout, stderr] = [(); 3].map(|()| tempfile::tempfile());
        let (mut stdin, stdout, stderr) = (stdin?, stdout?, stderr?);
        stdin.write_all(input.as_bytes())?;
        stdin.rewind()?;
        command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        let program = command.get_program().display().to_string();

        let start = begin();
        let ended = command.spawn().with_context(|| format!("cannot run {program}"))?.wait4()?;
        let seconds = start.elapsed().as_secs_f64();

        if !ended.status.success() && also_allowed.is_none_or(|c| ended.status.code() != Some(c)) {
            bail!("{program} ended with {}: {}", ended.status, text_of(stderr)?.trim());
        }
        Ok(Self::measured(seconds, &ended.rusage, text_of(stdout)?))
    }

    /// With no input, and whatever its exit status. It is killed after `limit`, and gives `None`.
    pub fn within(command: &mut Command, limit: Duration) -> Result<Option<Self>> {
        let start = begin();
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn()?;
        let (stdout, (sender, printed)) =
            (child.stdout.take().context("no pipe")?, mpsc::channel());
        std::thread::spawn(move || sender.send(std::io::read_to_string(stdout)));
        let output = printed.recv_timeout(limit).ok();
        if output.is_none() {
            child.kill()?;
        }
        let (usage, seconds) = (child.wait4()?.rusage, start.elapsed().as_secs_f64());
        Ok(output.transpose()?.map(|output| Self::measured(seconds, &usage, output)))
    }

    fn measured(seconds: f64, usage: &ResourceUsage, output: String) -> Self {
        let processor_seconds = (usage.utime + usage.stime).as_secs_f64();
        Self { seconds, processor_seconds, bytes: usage.maxrss, output }
    }

    /// The same run, to be reported by the processor's time.
    pub fn by_processor(self) -> Self {
        Self { seconds: self.processor_seconds, ..self }
    }

    /// The run of median time, with the highest peak of any. All must have printed the same, as
    /// far as `answer` tells.
    pub fn median<T: PartialEq>(mut runs: Vec<Self>, answer: impl Fn(&Self) -> T) -> Result<Self> {
        if runs.windows(2).any(|pair| answer(&pair[0]) != answer(&pair[1])) {
            bail!("the same input got different answers from one run to the next");
        }
        runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        let bytes = runs.iter().map(|run| run.bytes).max().context("nothing was run")?;
        Ok(Self { bytes, ..runs.swap_remove(runs.len() / 2) })
    }

    /// This run and then `next`, as if they were one.
    pub fn then(self, next: &Self) -> Self {
        Self {
            seconds: self.seconds + next.seconds,
            processor_seconds: self.processor_seconds + next.processor_seconds,
            bytes: self.bytes.max(next.bytes),
            output: self.output + &next.output,
        }
    }

    /// The lines printed, without padding.
    pub fn lines(&self) -> Vec<String> {
        self.output.lines().map(|line| line.trim().to_owned()).collect()
    }
}

/// Starts the clock for a child. On Linux its peak memory starts from ours, so that is reset first.
fn begin() -> Instant {
    let _ = std::fs::write("/proc/self/clear_refs", "5");
    Instant::now()
}

fn text_of(mut file: std::fs::File) -> Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_median_keeps_the_highest_peak() {
        let run = |(seconds, bytes)| Run { seconds, bytes, output: "5".into(), ..Run::default() };
        let mut runs = [(9.0, 1), (1.0, 7), (2.0, 3)].map(run).to_vec();
        let median = Run::median(runs.clone(), Run::lines).unwrap();
        assert_eq!((median.seconds, median.bytes), (2.0, 7));
        runs[0].output = "6".into();
        assert!(Run::median(runs, Run::lines).is_err());
    }
}
