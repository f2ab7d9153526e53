//! A puzzle in another tool's format, or all the reasons why that format cannot hold it.

use super::writing::Unsupported;
use super::{gap, kpuzzle, tws};
use crate::error::{Error, ErrorKind, Result};
use crate::puzzle::Puzzle;

/// A format that a puzzle can be written in.
///
/// ```
/// use permutant::{Format, Puzzle};
///
/// let puzzle = Puzzle::builtin("pancake:3")?;
/// assert!(puzzle.export(Format::KPuzzle)?.contains("\"orbits\""));
/// let copy = Puzzle::from_definition(&puzzle.export(Format::Toml)?)?;
/// assert_eq!(copy.solved(), puzzle.solved());
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// The definition file, which holds any puzzle.
    #[default]
    Toml,
    /// The `.tws` of twsearch.
    Tws,
    /// The JSON of cubing.js and twips.
    KPuzzle,
    /// Generators for GAP.
    Gap,
}

impl Puzzle {
    /// The text of a file that defines this puzzle: its solved state, its goal, and the moves that
    /// solutions may use. Other tools' formats number the labels, and may reorder the cells.
    ///
    /// ```
    /// use permutant::{Format, Puzzle};
    ///
    /// assert!(Puzzle::builtin("pancake:4")?.export(Format::Gap)?.contains("R3 := (1,3);"));
    /// assert!(Puzzle::builtin("slide:3x3")?.export(Format::Gap).is_err());
    /// # Ok::<(), permutant::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the format cannot hold the puzzle. The error names everything that it cannot hold.
    pub fn export(&self, format: Format) -> Result<String> {
        let mut lacks = Unsupported::of(self);
        let (name, text) = match format {
            Format::Toml => return Ok(self.to_definition()),
            Format::Tws => ("a .tws file", tws::writer::write(self, &mut lacks)),
            Format::KPuzzle => ("KPuzzle", kpuzzle::writer::write(self, &mut lacks)),
            Format::Gap => ("GAP", gap::writer::write(self, &mut lacks)),
        };
        let read = match format {
            Format::Tws => tws::read_twsearch,
            Format::Gap => gap::read,
            _ => super::load::read_json,
        };
        match lacks.found.is_empty().then(|| read(&text, "")) {
            // Such as a name that is also that of another move's power.
            Some(Err(error)) => lacks.add(format!("these moves ({})", error.cause())),
            Some(Ok(copy)) if format != Format::Gap => {
                let changed = copy.setup().generators.iter().filter(|copied| {
                    let own = self.moves().named(&copied.name);
                    own.is_some_and(|own| {
                        self.moves().rules[own.index()].searched != copied.searched
                    })
                });
                let what = "moves that would be taken for rotations, or the reverse";
                lacks.add_names(what, changed.map(|copied| &*copied.name));
            }
            _ => {}
        }
        if lacks.found.is_empty() {
            return Ok(text);
        }
        let help = lacks.remedy.map_or(String::new(), |remedy| format!("{remedy}; "));
        Err(Error::new(
            ErrorKind::Usage,
            format!("{name} cannot hold {}", lacks.found.join("; nor ")),
        )
        .with_help(help + "the default format holds any puzzle"))
    }
}
