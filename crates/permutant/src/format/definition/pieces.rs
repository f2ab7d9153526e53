//! The headings `[slide]` and `[stacks]`, and the keys that go with them.

use super::states::CellEntry;
use super::value::{GLIDES, LANES, ONTO, TomlTable, Value};
use crate::error::Result;
use crate::puzzle::Layout;
use crate::puzzle::limits::{MAX_CELLS, MAX_COST, MAX_HEIGHT, MAX_STACKS};
use crate::puzzle::setup::{Onto, SlideSetup, StacksSetup};

pub(super) const SLIDE_KEYS: &[&str] =
    &["blank", "edges", "notation", "costs", "shapes", "walls", "lanes", "glide", "holes"];
pub(super) const STACKS_KEYS: &[&str] = &["height", "onto", "pour", "costs", "homes"];

pub(super) fn slide(table: &TomlTable) -> Result<SlideSetup> {
    let walls =
        table.read("walls", |walls| Ok(Vec::from_iter(walls.items()?)))?.unwrap_or_default();
    let (barriers, walls): (Vec<_>, Vec<_>) =
        walls.into_iter().partition(|wall| wall.raw().is_array());
    let lanes = |lanes: Value| by_label(lanes, |lane| lane.choice(LANES));
    Ok(SlideSetup {
        blank: table.read("blank", Value::word)?.unwrap_or("0").to_owned(),
        edges: table.read("edges", |edges| edges.list(edge))?,
        barriers: barriers.into_iter().map(edge).collect::<Result<_>>()?,
        walls: walls
            .into_iter()
            .map(|wall| wall.word().map(str::to_owned))
            .collect::<Result<_>>()?,
        shapes: table.read("shapes", Value::flag)?.unwrap_or(false),
        lanes: table.read("lanes", lanes)?.unwrap_or_default(),
        glide: table.read("glide", |glide| glide.choice(GLIDES))?,
        holes: table.read("holes", |holes| by_label(holes, labels))?.unwrap_or_default(),
        costs: costs(table)?,
    })
}

pub(super) fn stacks(table: &TomlTable) -> Result<StacksSetup> {
    let onto = |rule: Value| match rule.raw().is_table() {
        true => by_label(rule, labels).map(Onto::Listed),
        false => rule.choice(ONTO),
    };
    Ok(StacksSetup {
        onto: table.read("onto", onto)?.unwrap_or_default(),
        pour: table.read("pour", Value::flag)?.unwrap_or(false),
        costs: costs(table)?,
        homes: table.read("homes", labels)?.unwrap_or_default(),
    })
}

/// The stacks as the rows of a layout. `written` has the pieces of each, as `solved` gives them.
pub(super) fn stacks_layout(
    table: &TomlTable,
    written: &[Vec<CellEntry>],
    solved: Value,
) -> Result<Layout> {
    let height = |height: Value| height.number(1..=MAX_HEIGHT);
    let heights = match table.get("height") {
        Some(each) if each.raw().is_array() => each.list(height)?,
        Some(all) if solved.raw().is_array() => {
            vec![height(all)?; written.concat().len() / height(all)?]
        }
        Some(all) => vec![height(all)?; written.len()],
        None => vec![written.iter().map(Vec::len).max().unwrap_or(1); written.len()],
    };
    if heights.iter().sum::<usize>() > MAX_CELLS {
        return Err(solved.fault(
            "the stacks are too many or too high",
            format!("there are at most {MAX_STACKS}, of {MAX_HEIGHT} pieces each"),
        ));
    }
    Ok(Layout::of_rows(heights))
}

/// `"rows"` stands for those of the layout, which are the stacks if there are any.
pub(super) fn alike(value: Value, layout: Option<&Layout>) -> Result<Vec<Vec<usize>>> {
    if value.raw().is_str() {
        value.choice(&[("rows", ()), ("stacks", ())])?;
        let rows = layout.ok_or_else(|| {
            value.fault("the puzzle has no rows", "give a `layout`, or list the groups")
        })?;
        return Ok(rows.rows.iter().map(|row| row.iter().flatten().copied().collect()).collect());
    }
    value.list(|group| match group.raw().is_array() {
        true => group.list(|cell| Ok(cell.number(1..=MAX_CELLS)? - 1)),
        false => Err(group.expected("groups of cells, as in [[1, 2], [3, 4]]")),
    })
}

/// One label, or a list of them.
pub(super) fn labels(value: Value) -> Result<Vec<String>> {
    let label = |value: Value| value.word().map(str::to_owned);
    if value.raw().is_array() { value.list(label) } else { label(value).map(|label| vec![label]) }
}

fn costs(table: &TomlTable) -> Result<Vec<(String, u32)>> {
    let cost = |cost: Value| Ok(cost.number(1..=MAX_COST as usize)? as u32);
    Ok(table.read("costs", |costs| by_label(costs, cost))?.unwrap_or_default())
}

fn by_label<T>(table: Value, read: impl Fn(Value) -> Result<T>) -> Result<Vec<(String, T)>> {
    table.entries()?.into_iter().map(|entry| Ok((entry.key.to_owned(), read(entry)?))).collect()
}

fn edge(pair: Value) -> Result<(usize, usize)> {
    let help = format!("write {} = [[1, 2], [2, 3]]", pair.key);
    let fault = || pair.fault("an edge is a pair of cells", &help);
    let mut cells = pair.items().ok().filter(|cells| cells.len() == 2).ok_or_else(fault)?;
    let mut next = || cells.next().ok_or_else(fault)?.number(1..=MAX_CELLS);
    Ok((next()? - 1, next()? - 1))
}
