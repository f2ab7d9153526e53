//! What every row works with: the binaries, the data, and the report.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::build::Build;
use crate::options::Options;
use crate::peers::{MPIRUN, Peer};
use crate::process::Run;
use crate::report::Report;

pub struct Bench {
    pub options: Options,
    pub report: Report,
    pub permutant: Build,
    pub baseline: Option<Build>,
    data: Option<PathBuf>,
}

impl Bench {
    pub fn new(options: Options) -> Result<Self> {
        let from_environment = std::env::var_os("PERMUTANT_TEST_DATA").filter(|v| !v.is_empty());
        let data = options.data.clone().or(from_environment.map(PathBuf::from));
        if let Some(data) = &data {
            ensure!(data.is_dir(), "there is no data folder at {}", data.display());
        }
        let build = || Build::of_checkout(options.peers.iter().any(|peer| peer.name == MPIRUN));
        Ok(Self {
            baseline: options.baseline.as_deref().map(Build::at).transpose()?,
            permutant: options.permutant.as_deref().map_or_else(build, Build::at)?,
            report: Report::default(),
            data,
            options,
        })
    }

    /// A file or folder of the data. If it is not there, the report says so.
    pub fn data(&self, name: &str) -> Option<PathBuf> {
        let path = self.data.as_ref().map(|data| data.join(name)).filter(|path| path.exists());
        if path.is_none() {
            self.report.skip(name, "give a folder that has it with --data");
        }
        path
    }

    /// A peer. If it is not given, the report says so.
    pub fn peer(&self, name: &str) -> Option<&Peer> {
        let peer = self.options.peers.iter().rfind(|peer| peer.name == name);
        if peer.is_none() {
            self.report.skip(name, &format!("give it with --peer {name}=COMMAND"));
        }
        peer
    }

    /// Has permutant do `work`, and then the baseline, whose answers must be the same. Reports
    /// both, and returns permutant's run.
    pub fn measure(&self, work: impl Fn(&Build) -> Result<Run>) -> Result<Run> {
        self.measure_within(None, work)
    }

    /// The same, with the `most` of the baseline's time that permutant should take.
    pub fn measure_within(
        &self,
        most: Option<f64>,
        work: impl Fn(&Build) -> Result<Run>,
    ) -> Result<Run> {
        let ours = work(&self.permutant)?;
        self.report.run("permutant", &ours);
        if let Some(baseline) = &self.baseline {
            let theirs = work(baseline)?;
            self.report.beside("baseline", &ours, &theirs, most);
            self.report.answers("the baseline's", &ours.lines(), &theirs.lines());
        }
        Ok(ours)
    }

    /// The median of as many runs as `--repeat` asks for. `answer` tells what must not vary.
    pub fn repeat<T: PartialEq>(
        &self,
        answer: impl Fn(&Run) -> T,
        run: impl Fn() -> Result<Run>,
    ) -> Result<Run> {
        Run::median((0..self.options.repeat.get()).map(|_| run()).collect::<Result<_>>()?, answer)
    }

    /// As [`Bench::repeat`], for two kinds of run. They take turns, so that a machine whose speed
    /// drifts treats both alike.
    pub fn in_turn(
        &self,
        first: impl Fn() -> Result<Run>,
        second: impl Fn() -> Result<Run>,
    ) -> Result<[Run; 2]> {
        let pairs = (0..self.options.repeat.get()).map(|_| Ok((first()?, second()?)));
        let (firsts, seconds) = pairs.collect::<Result<_>>()?;
        Ok([Run::median(firsts, Run::lines)?, Run::median(seconds, Run::lines)?])
    }
}
