//! The entries of `[moves]`: lists, cycles, and tables that add twists and costs.

use std::collections::HashSet;

use toml::de::DeValue;

use super::pieces::labels;
use super::value::{KEYS, TomlTable, Value, parse_cell};
use crate::error::Result;
use crate::format::draft::check_commas;
use crate::format::state::words::separates_words;
use crate::perm::{Change, Transform};
use crate::puzzle::limits::{MAX_CELLS, MAX_CHANGES, MAX_COST, MAX_MOVES};
use crate::puzzle::setup::Generator;

const FORMS: &str = "a list such as [2, 3, 1], or cycles such as \"(1 2 3)(4 5)\"";

pub(super) struct MoveReader {
    /// The number of cells. If nothing else gives it, the first list does.
    pub cells: Option<usize>,
    /// One more than the highest cell in any cycle.
    pub cells_seen: usize,
    changes: usize,
}

impl MoveReader {
    pub fn new(cells: Option<usize>) -> Self {
        Self { cells, cells_seen: 0, changes: 0 }
    }

    pub fn read(&mut self, moves: Value) -> Result<Vec<Generator>> {
        if moves.raw().as_table().is_some_and(|table| table.len() > MAX_MOVES) {
            let help = format!("the limit is {MAX_MOVES}");
            return Err(moves.key_fault("there are too many moves", help));
        }
        moves.entries()?.into_iter().map(|entry| self.generator(entry)).collect()
    }

    fn generator(&mut self, entry: Value) -> Result<Generator> {
        let (perm, details) = match entry.raw() {
            DeValue::Table(_) => {
                let details = entry.table(&["perm", "twist", "cost", "searched", "when"])?;
                (details.get("perm"), details)
            }
            _ if KEYS.contains(&entry.key) => return Err(entry.misplaced("moves")),
            _ => (Some(entry), TomlTable::default()),
        };
        let mut transform = match perm {
            Some(perm) if perm.raw().is_array() => self.list(perm, entry.key)?,
            Some(perm) if perm.raw().is_str() => self.cycles(perm)?,
            Some(perm) => return Err(perm.expected(FORMS)),
            None if details.get("twist").is_some() => Transform::default(),
            None => {
                let cause = format!("move {} has no `perm`", entry.key);
                return Err(entry.key_fault(cause, format!("give it {FORMS}")));
            }
        };
        if let Some(twists) = details.get("twist") {
            transform = self.twisted(&transform, twists, entry.key)?;
        }
        self.changes += transform.changes().len();
        if self.changes > MAX_CHANGES {
            let cause = format!("the moves pass the limit of {MAX_CHANGES} changed cells in all");
            return Err(entry.key_fault(cause, "list fewer moves"));
        }
        let cost = details.read("cost", |cost| cost.number(1..=MAX_COST as usize))?;
        Ok(Generator {
            cost: cost.map_or(1, |cost| cost as u32),
            searched: details.read("searched", Value::flag)?.unwrap_or(true),
            when: details.read("when", guard)?.unwrap_or_default(),
            ..Generator::new(entry.key, transform)
        })
    }

    /// The length of a list, which must have an entry for each cell.
    fn length(&mut self, list: Value, name: &str) -> Result<usize> {
        let length = list.items()?.len();
        if !(1..=MAX_CELLS).contains(&length) {
            let help = format!("a puzzle has from 1 to {MAX_CELLS} cells");
            return Err(list.fault(format!("move {name} lists {length} cells"), help));
        }
        match *self.cells.get_or_insert(length) {
            cells if cells == length => Ok(length),
            cells => Err(list.fault(
                format!("move {name} lists {length} cells, but the puzzle has {cells}"),
                "give one number for each cell, or write cycles in quotes, as in \"(1 2 3)\"",
            )),
        }
    }

    fn list(&mut self, list: Value, name: &str) -> Result<Transform> {
        if list.items()?.any(|item| !item.raw().is_integer()) {
            let cause = format!("the list of move {name} holds more than whole numbers");
            return Err(list.fault(cause, format!("write {FORMS}")));
        }
        let cells = self.length(list, name)?;
        let is_zero = |item: Value| item.raw().as_integer().is_some_and(|n| n.as_str() == "0");
        let base = usize::from(!list.items()?.any(is_zero));
        let sources = list.list(|item| Ok(item.number(base..=cells - 1 + base)? - base))?;
        let mut seen = vec![false; cells];
        for (item, &source) in list.items()?.zip(&sources) {
            if std::mem::replace(&mut seen[source], true) {
                sources.iter().for_each(|&source| seen[source] = true);
                let missing = seen.iter().position(|seen| !seen).unwrap_or(0) + base;
                return Err(item.fault(
                    format!("move {name} lists {} twice, and {missing} is missing", source + base),
                    "list each cell once",
                ));
            }
        }
        let changes = sources.iter().enumerate().map(|(to, &from)| Change { to, from, twist: 0 });
        permutation(changes, list)
    }

    fn cycles(&mut self, value: Value) -> Result<Transform> {
        let text = value.text()?;
        let skip_space =
            |at: usize| text.len() - text[at..].trim_start_matches(separates_words).len();
        let (mut changes, mut seen) = (Vec::<Change>::new(), HashSet::new());
        // Where the open cycle starts: in the text, and among the changes.
        let mut open: Option<(usize, usize)> = None;
        let mut at = skip_space(0);
        while at < text.len() {
            let rest = &text[at..];
            let length = rest.find(|c| separates_words(c) || c == '(' || c == ')');
            let span = at..at + length.unwrap_or(rest.len()).max(1);
            let fault =
                |(cause, help): (String, String)| value.fault_within(span.clone(), cause, help);
            match (&text[span.clone()], open) {
                ("(", None) => open = Some((at, changes.len())),
                (")", Some((_, first))) => {
                    let cycle = &mut changes[first..];
                    for index in 0..cycle.len() {
                        cycle[(index + 1) % cycle.len()].from = cycle[index].to;
                    }
                    open = None;
                }
                (word @ ("(" | ")"), _) | (word, None) => {
                    return Err(fault((
                        format!("`{word}` is out of place"),
                        format!("write {FORMS}"),
                    )));
                }
                (word, Some(_)) => {
                    let (to, twist) = arrival(word).map_err(fault)?;
                    if !seen.insert(to) {
                        let cause = format!("cell {} appears twice in the cycles", to + 1);
                        return Err(fault((cause, "write cycles that share no cell".into())));
                    }
                    self.cells_seen = self.cells_seen.max(to + 1);
                    changes.push(Change { to, from: to, twist });
                }
            }
            at = skip_space(span.end);
        }
        match open {
            Some((at, _)) => {
                Err(value.fault_within(at..at + 1, "this cycle is never closed", "add `)`"))
            }
            None if skip_space(0) == text.len() => {
                Err(value.fault("this move is empty", format!("write {FORMS}")))
            }
            None => {
                check_commas(&changes).map_err(|(cause, help)| value.fault(cause, help))?;
                permutation(changes, value)
            }
        }
    }

    fn twisted(&mut self, transform: &Transform, twists: Value, name: &str) -> Result<Transform> {
        if transform.changes().iter().any(|change| change.twist != 0) {
            let cause = format!("move {name} has twists both in its cycles and in `twist`");
            return Err(twists.key_fault(cause, "keep one of the two"));
        }
        let cells = self.length(twists, name)?;
        let turns = twists.list(|twist| twist.byte(0))?;
        let turned = (0..cells).map(|to| Change { twist: turns[to], ..transform.change_into(to) });
        // Cells that the puzzle lacks are kept, for its checks to report.
        let beyond = transform.changes().iter().filter(|change| change.to >= cells);
        permutation(turned.chain(beyond.copied()), twists)
    }
}

fn guard(table: Value) -> Result<Vec<(usize, Vec<String>)>> {
    if !table.raw().is_table() {
        return Err(
            table.expected("cells with their labels, as in { 4 = \"0\", 2 = [\"b\", \"c\"] }")
        );
    }
    let test = |wanted: Value| {
        let cell = parse_cell(wanted.key).map_err(|(cause, help)| wanted.key_fault(cause, help))?;
        let none =
            || wanted.fault("this list is empty, so the move could never be made", "name a label");
        Ok((cell, Some(labels(wanted)?).filter(|labels| !labels.is_empty()).ok_or_else(none)?))
    };
    table.entries()?.into_iter().map(test).collect()
}

/// The cell and the twist of `3` or `3^1` in a cycle.
fn arrival(word: &str) -> Result<(usize, u8), (String, String)> {
    let (cell, twist) = word.split_once('^').unwrap_or((word, "0"));
    let bad_twist = |_| {
        let help = "write the cell, `^`, and a twist that is less than its orientations, as in 3^1";
        (format!("`{word}` has no sound twist"), help.into())
    };
    Ok((parse_cell(cell)?, twist.parse().map_err(bad_twist)?))
}

fn permutation(changes: impl IntoIterator<Item = Change>, value: Value) -> Result<Transform> {
    Transform::from_changes(changes)
        .ok_or_else(|| value.fault("this is no permutation", "use each cell once"))
}
