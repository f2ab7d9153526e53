//! Writes states and goals so that they read back.

use super::arrange::counted;
use super::words::{format_want, quoted};
use crate::puzzle::setup::{NamedPiece, NamedWant};
use crate::puzzle::{Goal, Piece, Puzzle, State, Want};

impl Puzzle {
    /// The state on one line: its pieces in cell order, with spaces between; or if the puzzle
    /// [is pictured](Puzzle::is_pictured), its rows or stacks with `/` between.
    ///
    /// ```
    /// let puzzle = permutant::Puzzle::builtin("burnt-pancake:3")?;
    /// assert_eq!(puzzle.format_state(&puzzle.parse_state("moves:R2")?), "-2 -1 3");
    /// # Ok::<(), permutant::Error>(())
    /// ```
    pub fn format_state(&self, state: &State) -> String {
        self.line(self.state_words(state))
    }

    fn line(&self, words: Vec<String>) -> String {
        if self.is_pictured() && words.len() == self.cells() {
            self.picture_line(&words)
        } else {
            words.join(" ")
        }
    }

    /// The state in rows, as the layout draws it, with `.` for a gap and no final line end. A
    /// puzzle without a layout has one row.
    ///
    /// ```
    /// let puzzle = permutant::Puzzle::builtin("magic-square")?;
    /// assert_eq!(puzzle.draw_state(puzzle.solved()), "1 2 3 4\n8 7 6 5");
    /// # Ok::<(), permutant::Error>(())
    /// ```
    pub fn draw_state(&self, state: &State) -> String {
        self.draw(self.state_words(state))
    }

    /// The goal in rows, as [`Puzzle::draw_state`] draws a state. The members of a set of goals
    /// are parted by a line `or`, and any wildcards are told on a last line.
    ///
    /// ```
    /// let puzzle = permutant::Puzzle::builtin("slide:2x2")?;
    /// assert_eq!(puzzle.draw_goal(&puzzle.parse_goal("1 ?/? 0")?), "1 ?\n? 0");
    /// # Ok::<(), permutant::Error>(())
    /// ```
    pub fn draw_goal(&self, goal: &Goal) -> String {
        self.write_goal(goal, '\n', |words| self.draw(words))
    }

    fn draw(&self, words: Vec<String>) -> String {
        let Some(layout) = self.layout().filter(|_| words.len() == self.cells()) else {
            return words.join(" ");
        };
        if self.stacks().is_some() {
            return self.picture_rows(&words, " ").join("\n");
        }
        let width = words.iter().map(|word| word.chars().count()).max().unwrap_or(0);
        let gap = if self.pieces().label(".").is_some() { "" } else { "." };
        let draw_row = |row: &Vec<Option<usize>>| {
            let mut text = String::with_capacity(row.len() * (width + 1));
            for word in row.iter().map(|place| place.map_or(gap, |cell| &words[cell])) {
                text.extend(std::iter::repeat_n(' ', width.saturating_sub(word.chars().count())));
                text.extend([word, " "]);
            }
            text.truncate(text.trim_end().len());
            text
        };
        let rows = layout.rows.iter().map(draw_row).filter(|row| !row.is_empty());
        let mut drawing = rows.collect::<Vec<_>>().join("\n");
        // A lone row would be taken for a flat list, which is in cell order.
        let is_lone = layout.rows.iter().filter(|row| row.iter().any(Option::is_some)).count() == 1;
        if is_lone && !layout.places().map(|(_, _, cell)| cell).is_sorted() {
            let row = layout.rows.iter().find(|row| row.iter().any(Option::is_some));
            drawing = row.map(draw_row).unwrap_or_default() + " /";
        }
        drawing
    }

    /// The goal on one line, with `?` for any piece. The members of a set of goals are joined by
    /// `or`, and any wildcards are told last; [`Puzzle::parse_goal`] reads back a single goal.
    ///
    /// ```
    /// let puzzle = permutant::Puzzle::builtin("pancake:3")?;
    /// let goal = puzzle.parse_goal("1 ? ?")?.or(puzzle.parse_goal("? ? 1")?);
    /// assert_eq!(puzzle.format_goal(&goal), "1 ? ? or ? ? 1");
    /// # Ok::<(), permutant::Error>(())
    /// ```
    pub fn format_goal(&self, goal: &Goal) -> String {
        self.write_goal(goal, ' ', |words| self.line(words))
    }

    fn write_goal(&self, goal: &Goal, gap: char, write: impl Fn(Vec<String>) -> String) -> String {
        let stages =
            Vec::from_iter(goal.stages().map(|stage| self.write_stage(stage, gap, &write)));
        let text = stages.join(&format!(",{gap}then "));
        match goal.free.is_empty() {
            true => text,
            false => format!("{text}{gap}({} free at both ends)", self.format_moves(&goal.free)),
        }
    }

    /// The last stage of `goal`, on one line.
    pub(crate) fn format_stage(&self, goal: &Goal) -> String {
        self.write_stage(goal, ' ', &|words| self.line(words))
    }

    fn write_stage(&self, goal: &Goal, gap: char, write: &dyn Fn(Vec<String>) -> String) -> String {
        let text =
            goal.name.as_deref().map_or_else(|| self.write_states(goal, gap, write), str::to_owned);
        match goal.wildcards {
            0 => text,
            count => format!("{text}{gap}(any {} may differ)", counted(count, "cell")),
        }
    }

    fn write_states(
        &self,
        goal: &Goal,
        gap: char,
        write: &dyn Fn(Vec<String>) -> String,
    ) -> String {
        let write = |pattern: &Vec<Want>| write(self.words(pattern.iter().copied()));
        let setup = self.setup();
        let is_rotated = !setup.rotations.is_empty() && goal.patterns == self.goal().patterns;
        let shown = if is_rotated { setup.goals.len().max(1) } else { usize::MAX };
        let mut parts = self.conditions_text(goal);
        // Without `goals`, the patterns say no more than those.
        let shown =
            if !parts.is_empty() && setup.goals.is_empty() && goal.patterns == self.goal().patterns
            {
                0
            } else {
                shown
            };
        let subgroups =
            goal.subgroups.iter().map(|own| format!("<{}>", self.format_moves(&own.moves)));
        let patterns: Vec<_> =
            goal.patterns.iter().take(shown).map(write).chain(subgroups).collect();
        parts.splice(..0, (shown > 0).then(|| patterns.join(&format!("{gap}or{gap}"))));
        let mut text = parts.join(&format!("{gap}with "));
        if is_rotated {
            text += &format!("{gap}(in any orientation)");
        }
        text
    }

    pub(crate) fn state_words(&self, state: &State) -> Vec<String> {
        self.words(state.pieces.iter().copied().map(Want::Piece))
    }

    fn words(&self, wants: impl Iterator<Item = Want>) -> Vec<String> {
        let pieces = self.pieces();
        let is_label = |name: &str| pieces.label(name).is_some();
        let turns_over =
            |name: &str| pieces.label(name).is_some_and(|at| pieces.info(at).orientations == 2);
        let word = |want: Want| {
            let label = want.label().and_then(|label| pieces.labels.get(usize::from(label)));
            let word = match (want, label) {
                (Want::Piece(Piece { orientation: 0, .. }), Some(info)) => info.name.clone(),
                (Want::Piece(piece), Some(_)) if self.counter_values().is_some() => {
                    piece.orientation.to_string()
                }
                _ => format_want(&self.named_want(want), &is_label, &turns_over),
            };
            match label.and_then(|info| Some((&info.name, quoted(&info.name)?))) {
                Some((name, quoted)) if word.starts_with(name) => word.replacen(name, &quoted, 1),
                Some((_, quoted)) => format!("-{quoted}"),
                None => word,
            }
        };
        wants.map(word).collect()
    }

    /// A piece of some other puzzle becomes `?`.
    pub(super) fn named_want(&self, want: Want) -> NamedWant {
        let info = want.label().and_then(|label| self.pieces().labels.get(usize::from(label)));
        match (want, info.map(|info| info.name.clone())) {
            (Want::Piece(piece), Some(label)) => {
                NamedWant::Piece(NamedPiece { label, orientation: piece.orientation })
            }
            (_, Some(label)) => NamedWant::Label(label),
            (_, None) => NamedWant::Any,
        }
    }
}
