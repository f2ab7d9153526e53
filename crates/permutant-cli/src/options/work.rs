//! Where work may go beyond this process.

use std::path::PathBuf;

use clap::Args;
use permutant::Scale;

use crate::ranks;

#[derive(Args, Debug)]
pub struct Work {
    /// A folder for checkpoints, and for states that do not fit in memory. The same command carries
    /// on from it
    #[arg(long, value_name = "DIR", help_heading = "Limits")]
    work: Option<PathBuf>,
}

impl Work {
    pub fn has_folder(&self) -> bool {
        self.work.is_some()
    }

    pub fn scale(&self) -> Scale {
        let mut scale = Scale::default();
        scale.work = self.work.clone();
        ranks::transport().into_iter().fold(scale, Scale::with_transport)
    }
}
