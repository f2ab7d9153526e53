//! The exit statuses.

use std::process::ExitCode;

use permutant::ErrorKind;

/// How a run ended. Where several apply, as in a mixed batch, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Answered,
    NotASolution,
    Stopped,
    BadInput,
    SystemFault,
    /// By the signal of this number.
    Interrupted(u8),
}

impl Status {
    pub fn code(self) -> u8 {
        match self {
            Self::Answered => 0,
            Self::NotASolution => 1,
            Self::BadInput => 2,
            Self::Stopped => 3,
            Self::SystemFault => 4,
            Self::Interrupted(signal) => 128 + signal,
        }
    }
}

impl From<ErrorKind> for Status {
    fn from(kind: ErrorKind) -> Self {
        match kind {
            ErrorKind::Limit => Self::Stopped,
            ErrorKind::System => Self::SystemFault,
            _ => Self::BadInput,
        }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        status.code().into()
    }
}
