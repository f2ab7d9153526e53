//! Keeps the cache from growing without end. A table's time of change is that of its last use.

use std::fs::{self, File};
use std::path::Path;
use std::time::SystemTime;

use super::cache::{TABLE, is_ours};
use crate::error::{Error, ErrorKind, Result};
use crate::resources::{format_size, parse_size};

const VARIABLE: &str = "PERMUTANT_CACHE_LIMIT";
const USUAL_LIMIT: u64 = 16 << 30;

/// In a cache that is another user's, the table only seems older than it is.
pub(super) fn mark_used(table: &Path) {
    let file = File::options().append(true).open(table);
    let _ = file.and_then(|file| file.set_modified(SystemTime::now()));
}

/// Removes the tables beside `newest` that were used longest ago, until all fit within `limit`.
pub(super) fn make_room(newest: &Path, limit: u64) {
    let entries = newest.parent().into_iter().flat_map(fs::read_dir).flatten().flatten();
    let tables = entries.map(|entry| entry.path()).filter(|path| is_ours(path, TABLE, 0));
    let described = tables.filter_map(|path| {
        let file = fs::metadata(&path).ok()?;
        Some((file.modified().ok()?, file.len(), path))
    });
    let mut tables: Vec<_> = described.collect();
    tables.sort();
    let mut total: u64 = tables.iter().map(|table| table.1).sum();
    for (_, bytes, path) in tables {
        if total > limit && path != newest && fs::remove_file(path).is_ok() {
            total -= bytes;
        }
    }
}

/// An error if it cannot be read. It may then be meant as more or as less than any guess, so no table
/// is saved and none removed.
pub(super) fn limit() -> Result<u64> {
    let text = std::env::var_os(VARIABLE).unwrap_or_default();
    match text.to_string_lossy().trim() {
        "" => Ok(USUAL_LIMIT),
        "0" => Ok(0),
        text => parse_size(text).ok_or_else(|| {
            Error::new(ErrorKind::Usage, format!("{VARIABLE} is no size, so no table is saved"))
                .with_help("write 500M, 40G or 0")
        }),
    }
}

/// An error unless tables of so many `bytes` in all are kept.
pub(super) fn check(bytes: u64) -> Result<()> {
    let cause = match limit()? {
        0 => format!("{VARIABLE} is 0, so no table is kept"),
        limit if bytes <= limit => return Ok(()),
        limit => {
            let (bytes, limit) = (format_size(bytes), format_size(limit));
            format!("the tables take {bytes}, and the cache keeps at most {limit}")
        }
    };
    Err(Error::new(ErrorKind::Limit, cause).with_help(format!("raise {VARIABLE}")))
}
