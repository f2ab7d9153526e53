//! What a program on `wasm32-unknown-unknown` lends the library in the place of a system.

use std::sync::OnceLock;
use std::time::Duration;

pub(crate) const IS_BARE: bool = cfg!(all(target_family = "wasm", target_os = "unknown"));

static HOST: OnceLock<&'static dyn Host> = OnceLock::new();

/// A clock, and a place to keep tables under names. Without a host, no time passes on
/// `wasm32-unknown-unknown`, and no table is kept.
pub trait Host: Sync {
    /// The time since any fixed moment. Searches ask about once a millisecond, so this is also where a
    /// host can report progress, or cancel.
    fn now(&self) -> Duration;

    /// The name and the size of each table that it has.
    fn tables(&self) -> Vec<(String, u64)>;

    /// Fills `bytes` from the table's byte `place` on. Whether it could.
    fn read(&self, name: &str, place: u64, bytes: &mut [u8]) -> bool;

    /// Keeps `parts`, joined, as the table of this name, if it has room.
    fn write(&self, name: &str, parts: &[&[u8]]);
}

/// Only the first host counts, and only on `wasm32-unknown-unknown`.
pub fn set_host(host: &'static dyn Host) {
    let _ = HOST.set(host);
}

pub(crate) fn host() -> Option<&'static dyn Host> {
    if IS_BARE { HOST.get().copied() } else { None }
}
