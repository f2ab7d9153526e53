//! The columns in which contests give their problems, and take their answers.

use super::table::Header;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Contest {
    /// The column of the state to solve.
    pub(super) start: &'static str,
    /// Those of a submission: first what tells the rows apart, and last the moves. Any between them
    /// repeats the state.
    pub(super) columns: &'static [&'static str],
}

/// Santa 2023, and then those of CayleyPy.
pub(super) static CONTESTS: [Contest; 4] = [
    Contest { start: "initial_state", columns: &["id", "moves"] },
    Contest { start: "initial_state", columns: &["initial_state_id", "path"] },
    Contest { start: "permutation", columns: &["id", "permutation", "solution"] },
    Contest { start: "permutation", columns: &["permutation", "solution"] },
];

impl Contest {
    /// The contest whose problems have this header.
    pub(super) fn of(header: &Header) -> Option<&'static Self> {
        CONTESTS.iter().find(|contest| header.has(contest.start) && header.has(contest.columns[0]))
    }
}

/// What a submission needs to know of a problem's row.
#[derive(Clone, Debug)]
pub(crate) struct ContestRow {
    pub(super) contest: &'static Contest,
    /// The state as it is written.
    pub(super) start: String,
    /// Whether other rows may be for other puzzles.
    pub(super) is_typed: bool,
}
