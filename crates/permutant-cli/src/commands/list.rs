//! `permutant list`: the built-in puzzles.

use crate::failure::Result;
use crate::output::print;
use crate::status::Status;

pub fn run() -> Result<Status> {
    let builtins = permutant::builtins();
    let width = builtins.iter().map(|builtin| builtin.pattern.len()).max().unwrap_or(0);
    let row = |b: &permutant::Builtin| format!("{:width$}  {}\n", b.pattern, b.summary);
    print(&builtins.iter().map(row).collect::<String>())?;
    Ok(Status::Answered)
}
