//! What a pasted text is: a state or a scramble of some puzzle, or a definition.

use permutant::{ErrorKind, Puzzle};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Problem, Puzzles, Result, Source, texts};

const PICTURED: [&str; 4] = ["tilt", "rush-hour", "klotski", "water-sort"];
const TWISTY: [&str; 6] = ["pyraminx:tips", "pyraminx", "skewb", "fto", "megaminx", "square-1"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Detect {
    text: String,
    file: Option<String>,
    /// The one on screen, which is tried first.
    puzzle: Option<Source>,
}

impl Detect {
    pub(crate) fn answer(self, puzzles: &Puzzles) -> Result<Value> {
        let text = self.text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        let text = &text.replace("\r\n", "\n");
        if text.is_empty() {
            return Err(Problem::bad_input(
                "there is no text",
                "paste a position, a scramble or a definition",
            ));
        }
        let read = |mut source: Source, found: &str| {
            let mut puzzle = puzzles.get(&source)?;
            if puzzle.is_family() && found == "state" {
                source.pieces = Some(text.into());
                puzzle = puzzles.get(&source)?;
            }
            let state = texts::state(
                &puzzle,
                &if found == "state" { text.into() } else { format!("moves:{text}") },
            )?;
            Ok(json!({ "found": found, "puzzle": source, "state": puzzle.format_state(&state) }))
        };
        let as_definition = || {
            let source = Source {
                definition: Some(self.text.clone()),
                file: self.file.clone(),
                ..Source::default()
            };
            puzzles
                .get(&source)
                .map(|_| json!({ "found": "definition", "puzzle": source, "state": null }))
        };
        let shown = self
            .puzzle
            .iter()
            .flat_map(|source| ["state", "scramble"].map(|found| (source.clone(), found)));
        let board = Puzzle::slide_for(&[text]).ok().flatten().map(|board| board.name().to_owned());
        let states = self.resized(text).into_iter().chain(board.clone()).chain(shapes(text));
        let others = states
            .map(|name| (name, "state"))
            .chain(scrambled(text).map(|name| (name, "scramble")));
        let (mut problems, mut found) = (Vec::new(), None);
        for (source, kind) in shown.chain(others.map(|(name, kind)| (Source::builtin(name), kind)))
        {
            match read(source.clone(), kind) {
                Ok(answer) => found = Some(answer),
                Err(problem) => problems.push((source, kind, problem)),
            }
            if found.is_some() {
                break;
            }
        }
        found.map_or_else(as_definition, Ok).map_err(|not_defined| {
            let is_numbers = text.chars().all(|c| !c.is_alphabetic());
            let has_keys =
                text.contains(['=', '{']) || text.lines().any(|line| line.starts_with("Set "));
            let has_amounts = text.contains('\'')
                || text.split_whitespace().any(|word| word.len() > 1 && word.len() < 5);
            let is_meant = |(source, kind, _): &&(Source, &str, Problem)| match is_numbers
                && board.is_some()
            {
                true => source.builtin == board,
                false => {
                    (*kind == "scramble")
                        == (has_amounts && !is_numbers && !text.contains(['/', '\n']))
                }
            };
            let problem = problems
                .iter()
                .find(is_meant)
                .filter(|_| !has_keys && not_defined.kind != ErrorKind::Limit);
            problem.map_or(not_defined, |own| own.2.clone())
        })
    }

    /// The built-in on screen at the size that `text` has, if it has one number for its size.
    fn resized(&self, text: &str) -> Option<String> {
        let (family, size) = self.puzzle.as_ref()?.builtin.as_ref()?.split_once(':')?;
        let rest = size.trim_start_matches(|c: char| c.is_ascii_digit());
        let count =
            text.split(|c: char| !c.is_ascii_digit()).filter(|word| !word.is_empty()).count();
        (!rest.starts_with('x') && !text.contains(['/', '\n']))
            .then(|| format!("{family}:{count}{rest}"))
    }
}

/// The built-ins of which `text` might be a state.
fn shapes(text: &str) -> Vec<String> {
    let rows = Vec::from_iter(text.split(['/', '\n']).filter(|row| !row.trim().is_empty()));
    let count = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).count();
    let numbers = text.split(|c: char| !c.is_ascii_digit()).filter(|word| !word.is_empty()).count();
    let mut names = vec![
        format!("lights-out:{}x{}", rows.len(), rows.first().map_or(0, |row| count(row))),
        format!("cube:{}", (count(text) / 6).isqrt()),
    ];
    names.extend(TWISTY.map(String::from));
    names.extend([
        format!("hanoi:{},{numbers}", rows.len()),
        format!("pancake:{numbers}"),
        format!("burnt-pancake:{numbers}"),
    ]);
    names.extend(PICTURED.map(String::from));
    names
}

/// The built-ins of which `text` might be a scramble, by how competitions write them.
fn scrambled(text: &str) -> impl Iterator<Item = String> {
    let has = |parts: &[&str]| parts.iter().any(|part| text.contains(part));
    let likeliest = match () {
        () if has(&["++", "--"]) => "megaminx",
        () if has(&["3Lw", "3Dw", "3Bw"]) => "cube:7",
        () if has(&["3Rw", "3Uw", "3Fw"]) => "cube:6",
        () if has(&["Lw", "Dw", "Bw"]) => "cube:5",
        () if has(&["w"]) => "cube:4",
        () if text
            .split_whitespace()
            .any(|word| word.starts_with("BR") || word.starts_with("BL")) =>
        {
            "fto"
        }
        () if has(&["u", "l", "r", "b"]) && !has(&["2", "F", "D"]) => "pyraminx:tips",
        () => "cube:3",
    };
    [likeliest, "cube:3", "square-1", "fto", "megaminx"].into_iter().map(String::from)
}
