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
        let shown = self.puzzle.iter().flat_map(|source| {
            let is_state = puzzles.get(source).is_ok_and(|puzzle| is_stickers(&puzzle, text));
            let kinds = ["state", "scramble"].into_iter().take(if is_state { 1 } else { 2 });
            kinds.map(|kind| (source.clone(), kind))
        });
        let board = Puzzle::slide_for(&[text]).ok().flatten().map(|board| board.name().to_owned());
        let pegs = format!("hanoi:{},{}", text.split(['/', '\n']).count(), numbers(text));
        let pegs = Some(pegs).filter(|_| is_ragged(text) && !text.contains(char::is_alphabetic));
        let states =
            self.resized(text).into_iter().chain(pegs).chain(board.clone()).chain(shapes(text));
        let others = (states.map(|name| (name, "state")))
            .chain(scrambled(text).map(|name| (name, "scramble")))
            .chain(pictured(text).map(|name| (name.into(), "state")));
        let mut problems = Vec::new();
        for (source, kind) in shown.chain(others.map(|(name, kind)| (Source::builtin(name), kind)))
        {
            match read(source.clone(), kind) {
                Ok(answer) => return Ok(answer),
                Err(problem) => problems.push((source, kind, problem)),
            }
        }
        as_definition().map_err(|not_defined| {
            let has_keys =
                text.contains(['=', '{']) || text.lines().any(|line| line.starts_with("Set "));
            if has_keys || not_defined.kind == ErrorKind::Limit {
                return not_defined;
            }
            let is_moves = is_moves(text);
            let is_meant = |(source, kind, _): &(Source, &str, Problem)| match &board {
                Some(_) if !text.contains(char::is_alphabetic) => source.builtin == board,
                _ => (*kind == "scramble") == is_moves,
            };
            problems.into_iter().find(is_meant).map(|own| own.2).unwrap_or_else(|| {
                Problem::bad_input(
                    "this is not a position, a scramble or a definition",
                    "paste a board such as 1 2 3/4 0 5, or moves such as R U R' F2",
                )
            })
        })
    }

    /// The built-in on screen at the size that `text` has, if it has one number for its size.
    fn resized(&self, text: &str) -> Option<String> {
        let (family, size) = self.puzzle.as_ref()?.builtin.as_ref()?.split_once(':')?;
        let rest = size.trim_start_matches(|c: char| c.is_ascii_digit());
        (!rest.starts_with('x') && !text.contains(['/', '\n']))
            .then(|| format!("{family}:{}{rest}", numbers(text)))
    }
}

/// Whether `text` has about one letter for each sticker. With one wrong, it would still read as moves.
fn is_stickers(puzzle: &Puzzle, text: &str) -> bool {
    puzzle.figure().kind == "stickers"
        && text.split_whitespace().all(|word| word.len() > 3)
        && letters(text).abs_diff(puzzle.cells()) <= 3
}

/// Whether `text` is written as scrambles are: short words, each with a letter or in brackets.
fn is_moves(text: &str) -> bool {
    let is_move = |word: &str| word.len() < 6 && word.contains(char::is_alphabetic);
    text.starts_with('(') || text.contains(' ') && text.split_whitespace().all(is_move)
}

fn is_ragged(text: &str) -> bool {
    let mut widths = text.split(['/', '\n']).map(|row| row.split_whitespace().count());
    widths.next().is_some_and(|first| widths.any(|width| width != first))
}

fn letters(text: &str) -> usize {
    text.chars().filter(|c| c.is_alphanumeric()).count()
}

fn numbers(text: &str) -> usize {
    text.split(|c: char| !c.is_ascii_digit()).filter(|word| !word.is_empty()).count()
}

/// The built-ins of a fixed size of which `text` might be a state.
fn shapes(text: &str) -> Vec<String> {
    let rows = Vec::from_iter(text.split(['/', '\n']).filter(|row| !row.trim().is_empty()));
    let mut names = Vec::new();
    if !text.contains(|c: char| c.is_alphanumeric() && c > '1') {
        let width = rows.first().map_or(0, |row| letters(row));
        names.push(format!("lights-out:{}x{width}", rows.len()));
    }
    if !text.contains(char::is_alphabetic) {
        let count = numbers(text);
        names.extend([format!("pancake:{count}"), format!("burnt-pancake:{count}")]);
    }
    if letters(text) >= 20 {
        names.push(format!("cube:{}", ((letters(text) + 3) / 6).isqrt()));
        names.extend(TWISTY.map(String::from));
    }
    names
}

/// The families of which `text` might be a level. They take nearly any words, so it must have rows.
fn pictured(text: &str) -> impl Iterator<Item = &'static str> {
    let has_rows = text.contains(['/', '\n', '[', ',']) && !text.contains(['\'', '(', '=']);
    let is_car_park = text.len() == 36 && !text.contains(' ');
    PICTURED.into_iter().filter(move |&name| has_rows || is_car_park && name == "rush-hour")
}

/// The built-ins of which `text` might be a scramble, by how competitions write them.
fn scrambled(text: &str) -> impl Iterator<Item = String> {
    let has = |parts: &[&str]| parts.iter().any(|part| text.contains(part));
    let likeliest = match () {
        () if has(&["++", "--"]) => "megaminx",
        () if has(&["/"]) => "square-1",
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
    // Letters that are run together are more likely stickers, and the puzzle on screen has had its turn.
    let is_spaced =
        text.split_whitespace().all(|word| word.len() < 9 || word.contains(['(', '\'']));
    let names = [likeliest, "cube:3", "square-1", "fto", "megaminx"];
    names.into_iter().filter(move |_| is_spaced).map(String::from)
}
