//! What a search must know of any kind of table to decide when to get it, and how.

use std::fmt::Debug;
use std::sync::Arc;
use std::time::Duration;

use crate::options::Context;
use crate::resources::{Deadline, Halt, Held};
use crate::table::Key;

/// About what a table would take, worked out without building any of it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Forecast {
    /// Processor time, over all threads.
    pub build_time: Duration,
    pub load_time: Duration,
    /// The most memory held while building.
    pub build_bytes: u64,
    pub load_bytes: u64,
}

/// Says exactly which table is meant. `kin` are tables at hand, whose indexes a new one may share.
pub(crate) trait TableSpec: Clone + Debug + PartialEq {
    type Table: Debug;

    fn of(table: &Self::Table) -> &Self;

    fn key(&self) -> Key;

    fn description(&self) -> String;

    /// `None` if the table would be too large to address.
    fn forecast(&self) -> Option<Forecast>;

    fn build(
        &self,
        kin: &[Arc<Self::Table>],
        context: &Context,
        deadline: Deadline<'_>,
    ) -> Result<Self::Table, Halt>;

    /// What the cache keeps.
    fn body(table: &Self::Table) -> &[u8];

    /// The table whose body this is; `None` if it does not fit the recipe.
    fn restore(
        &self,
        body: Held<u8>,
        kin: &[Arc<Self::Table>],
        context: &Context,
        deadline: Deadline<'_>,
    ) -> Result<Option<Self::Table>, Halt>;
}

/// Tables that are searched with together.
#[derive(Clone, Debug)]
pub(crate) struct TierSpec<R> {
    pub recipes: Vec<R>,
    /// Whether it is worth having only if no later tier fits in memory.
    pub is_stopgap: bool,
    /// False if its tables are built about as fast as they are loaded.
    pub is_saved: bool,
}
