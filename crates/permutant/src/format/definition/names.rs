//! The names that a definition gives to goals and to cells.

use super::value::Value;
use crate::error::Result;
use crate::format::state::named::is_named;
use crate::puzzle::Puzzle;

fn name(entry: Value) -> Result<String> {
    let is_fit = |c: char| c.is_alphanumeric() || "_-+'".contains(c);
    if entry.key.is_empty() || !entry.key.chars().all(is_fit) {
        let cause = format!("{:?} cannot be a name", entry.key);
        return Err(entry.key_fault(cause, "use letters, digits, `_`, `-`, `+` and `'`"));
    }
    Ok(entry.key.into())
}

/// One text, or a list of them.
fn texts(entry: Value<'_>) -> Result<Vec<Value<'_>>> {
    match entry.raw().as_array() {
        None => Ok(vec![entry]),
        Some(list) if list.is_empty() => Err(entry.fault("this list is empty", "list a goal")),
        Some(_) => entry.list(Ok),
    }
}

pub(super) fn goals(table: Value) -> Result<Vec<(String, Vec<String>)>> {
    let goal = |entry: Value| {
        if is_named(entry.key) {
            return Err(entry.key_fault(
                format!("`{}` already names a state", entry.key),
                "choose another name",
            ));
        }
        let texts = texts(entry)?.into_iter().map(|text| text.text().map(str::to_owned));
        Ok((name(entry)?, texts.collect::<Result<_>>()?))
    };
    table.entries()?.into_iter().map(goal).collect()
}

pub(super) fn check_goal(text: &str, puzzle: &Puzzle) -> Result<()> {
    puzzle.subgroup_of(text).map_or_else(|| puzzle.read_goal(text).map(drop), |own| own.map(drop))
}

pub(super) fn check_goals(table: Value, puzzle: &Puzzle) -> Result<()> {
    for entry in table.entries()? {
        for text in texts(entry)? {
            let help = "write a state, with `?` for any piece, or moves such as <U,R>";
            check_goal(text.text()?, puzzle)
                .map_err(|error| text.fault(error.cause(), error.help().unwrap_or(help)))?;
        }
    }
    Ok(())
}

pub(super) fn cells(table: Value, cells: usize) -> Result<Vec<(String, usize)>> {
    table
        .entries()?
        .into_iter()
        .map(|entry| Ok((name(entry)?, entry.number(1..=cells)? - 1)))
        .collect()
}
