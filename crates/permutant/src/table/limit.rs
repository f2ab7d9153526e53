//! Keeps the cache from growing without end. A table's time of change is that of its last use.

use std::fs::{self, File};
use std::path::Path;
use std::time::SystemTime;

use super::cache::{TABLE, is_ours};
use crate::resources::{Control, parse_size};

const VARIABLE: &str = "PERMUTANT_CACHE_LIMIT";
const USUAL_LIMIT: u64 = 16 << 30;

/// In a cache that is another user's, the table only seems older than it is.
pub(super) fn mark_used(table: &Path) {
    let file = File::options().append(true).open(table);
    let _ = file.and_then(|file| file.set_modified(SystemTime::now()));
}

/// Removes the tables beside `newest` that were used longest ago, until all fit within the limit.
pub(super) fn make_room(newest: &Path, control: &Control) {
    let entries = newest.parent().into_iter().flat_map(fs::read_dir).flatten().flatten();
    let tables = entries.map(|entry| entry.path()).filter(|path| is_ours(path, TABLE, 0));
    let described = tables.filter_map(|path| {
        let file = fs::metadata(&path).ok()?;
        Some((file.modified().ok()?, file.len(), path))
    });
    let mut tables: Vec<_> = described.collect();
    tables.sort();
    let (mut total, limit) = (tables.iter().map(|table| table.1).sum::<u64>(), limit(control));
    for (_, bytes, path) in tables {
        if total > limit && path != newest && fs::remove_file(path).is_ok() {
            total -= bytes;
        }
    }
}

/// A limit that cannot be read removes nothing.
fn limit(control: &Control) -> u64 {
    let Some(text) = std::env::var_os(VARIABLE).filter(|text| !text.is_empty()) else {
        return USUAL_LIMIT;
    };
    parse_size(&text.to_string_lossy()).unwrap_or_else(|| {
        control.warn(format!("{VARIABLE} is no size, so there is no limit; write 500M or 40G"));
        u64::MAX
    })
}
