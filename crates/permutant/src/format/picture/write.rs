//! Writes pictures so that they read back.

use crate::puzzle::{Condition, EMPTY, Goal, Puzzle};

impl Puzzle {
    /// On one line, from a word for each cell. Labels of one character are run together.
    pub(in crate::format) fn picture_line(&self, words: &[String]) -> String {
        let is_short = self.pieces().labels.iter().all(|info| info.name.chars().count() == 1);
        let is_packed = is_short && self.stacks().is_none_or(|stacks| stacks.sizes.is_none());
        match self.picture_rows(words, if is_packed { "" } else { " " }) {
            // A lone row is in cell order.
            rows if rows.len() == 1 => words.join(if is_packed { "" } else { " " }),
            rows => rows.join("/"),
        }
    }

    /// Each stack ends with its top piece.
    pub(in crate::format) fn picture_rows(&self, words: &[String], between: &str) -> Vec<String> {
        let row = |places: &Vec<Option<usize>>| {
            let mut row =
                Vec::from_iter(places.iter().map(|place| place.map_or(".", |cell| &words[cell])));
            while self.stacks().is_some() && matches!(row[..], [.., below, EMPTY] if below != "?") {
                row.pop();
            }
            row.join(between)
        };
        let rows = self.layout().into_iter().flat_map(|layout| &layout.rows);
        rows.filter(|row| row.iter().any(Option::is_some)).map(row).collect()
    }

    /// What the puzzle's own goal asks of groups of cells, for people.
    pub(in crate::format) fn conditions_text(&self, goal: &Goal) -> Vec<String> {
        let (setup, mut parts) = (self.setup(), Vec::new());
        let is_own =
            (&goal.patterns, &goal.conditions) == (&self.goal().patterns, &self.goal().conditions);
        if !setup.alike.is_empty()
            && (is_own || goal.conditions.iter().any(|own| matches!(own.1, Condition::Alike(_))))
        {
            let are_stacks = self.stacks().is_some_and(|stacks| {
                stacks
                    .cells
                    .iter()
                    .map(|cells| Vec::from_iter(cells.clone()))
                    .eq(setup.alike.iter().cloned())
            });
            parts.push(
                if are_stacks {
                    "each stack empty, or full of one colour"
                } else {
                    "each group of one colour"
                }
                .into(),
            );
        }
        if !goal.conditions.is_empty() {
            let holes = setup
                .slide
                .iter()
                .flat_map(|slide| &slide.holes)
                .filter(|(_, taken)| !taken.is_empty());
            parts.extend(
                holes.map(|(hole, taken)| format!("{} fallen into {hole}", taken.join(" and "))),
            );
            let homes = setup.stacks.iter().filter(|stacks| !stacks.homes.is_empty());
            parts.extend(homes.map(|stacks| {
                format!("the stacks holding only {}, in that order", stacks.homes.join(", "))
            }));
        }
        parts
    }
}
