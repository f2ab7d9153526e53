//! What a puzzle keeps of the tool that defined it, so that states may be written in that tool's
//! way too.

use std::collections::HashMap;
use std::ops::Range;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Dialect {
    #[default]
    Native,
    /// A state may be a group element.
    Gap,
    /// A state may be given set by set.
    Sets(Sets),
}

/// The sets of twsearch and ksolve+, which KPuzzle calls orbits. They cover the cells, in order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Sets {
    pub list: Vec<Set>,
    pub by_name: HashMap<String, usize>,
    /// Whether `?` in a scramble speaks of a cell of the goal, as in ksolve+, and not of a piece.
    pub is_ksolve: bool,
    /// How many forbidden pairs and groups the file lists, if ksolve+'s own order of moves follows
    /// them. That binds solutions only, and makes each power one move in either metric.
    pub written_rules: Option<(usize, usize)>,
    /// For a goal that merged labels: what each label of the definition became.
    pub merged: HashMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Set {
    pub name: String,
    pub cells: Range<usize>,
    pub orientations: u8,
}
