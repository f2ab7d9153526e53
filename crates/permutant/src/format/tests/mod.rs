//! Tests of the other tools' formats.

mod data;
mod export;
mod gap;
mod kaggle;
mod kpuzzle;
mod ksolve;
mod twsearch;

use rand::prelude::*;

use crate::error::{Error, Result};
use crate::format::input::{InputOptions, InputReader};
use crate::format::item::{Input, Problem};
use crate::puzzle::{Puzzle, State};
use crate::testing::{Reference, seeded};

/// The puzzle of a file with this name and content.
fn load(name: &str, content: impl AsRef<[u8]>) -> Result<Puzzle> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, content).unwrap();
    Puzzle::load(path)
}

fn after(puzzle: &Puzzle, moves: &str) -> State {
    puzzle.apply(puzzle.solved(), &puzzle.parse_moves(moves).unwrap()).unwrap()
}

fn shown(puzzle: &Puzzle, moves: &str) -> String {
    puzzle.format_state(&after(puzzle, moves))
}

fn searched(puzzle: &Puzzle) -> String {
    puzzle.format_moves(&puzzle.search_moves())
}

fn inputs(puzzle: &Puzzle, text: impl AsRef<[u8]>) -> Vec<Result<Input>> {
    InputReader::new(text.as_ref(), InputOptions::default()).inputs(puzzle).collect()
}

fn problems(inputs: impl IntoIterator<Item = Result<Input>>) -> Vec<Problem> {
    let problem = |input: Result<Input>| match input.unwrap() {
        Input::Problem(problem) => Some(*problem),
        _ => None,
    };
    inputs.into_iter().filter_map(problem).collect()
}

/// The first of the shortest solutions, by plain search.
fn solution(Problem { puzzle, state, goal, .. }: &Problem) -> Option<String> {
    let moves = Reference::new(puzzle, state, goal.as_ref().unwrap_or(puzzle.goal())).first()?;
    Some(puzzle.format_moves(&moves))
}

#[track_caller]
fn assert_fault(error: &Error, line: usize, cause: &str) {
    assert!(error.cause().contains(cause), "{error}");
    assert_eq!(error.place().map(|place| place.line), Some(line), "{error}");
}

/// Each case replaces a part of `sound`, and gives the line and the cause of the error.
#[track_caller]
fn assert_faults(name: &str, sound: &str, cases: &[(&str, &str, usize, &str)]) {
    for &(old, new, line, cause) in cases {
        assert!(sound.contains(old), "{old}");
        assert_fault(&load(name, sound.replacen(old, new, 1)).expect_err(cause), line, cause);
    }
}

const DEFINITIONS: [(&str, &str); 6] = [
    ("a.tws", twsearch::WHEELS),
    ("a.def", ksolve::BOUND),
    ("a.json", kpuzzle::SQUARE),
    ("a.g", gap::SCRIPT),
    ("a.json", kaggle::CAYLEY),
    ("a.csv", kaggle::ONE_TYPE),
];

#[test]
fn every_way_of_saving_gives_the_same_puzzle() {
    for (name, text) in DEFINITIONS {
        let clean = load(name, text).unwrap();
        let wide = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let texts =
            [text.replace('\n', "\r"), text.replace('\n', " \r\n"), format!("\u{feff}{text}")];
        for saved in texts.map(String::into_bytes).into_iter().chain([wide]) {
            assert_eq!(load(name, saved).unwrap().setup(), clean.setup(), "{name}");
        }
        assert_eq!(load("a.txt", text).unwrap().setup(), clean.setup(), "{name} by its content");
    }
}

fn mutated(rng: &mut impl Rng, text: &str) -> String {
    const PARTS: [&str; 16] =
        ["", "", "\n", " ", "0", "1", "?", "é", "(", "[", "\"", ",", "-", "^", "End", "4294967295"];
    let mut text = text.to_owned();
    for _ in 0..rng.random_range(1..4) {
        let bounds = Vec::from_iter(text.char_indices().map(|(at, _)| at));
        let start = rng.random_range(0..bounds.len());
        let end = (start + *[0, 1, 1, 6].choose(rng).unwrap()).min(bounds.len() - 1);
        text.replace_range(bounds[start]..bounds[end], PARTS.choose(rng).unwrap());
    }
    text
}

#[test]
fn mutated_definitions_load_or_say_why_not() {
    let mut rng = seeded(1);
    for (name, text) in DEFINITIONS {
        let results = Vec::from_iter((0..500).map(|_| load(name, mutated(&mut rng, text))));
        assert!(results.iter().any(Result::is_ok) && results.iter().any(Result::is_err));
        for result in results {
            match result {
                Ok(puzzle) => export::survives_all(&puzzle),
                Err(error) => assert!(error.file().is_some() && error.help().is_some(), "{error}"),
            }
        }
    }
}

#[test]
fn mutated_inputs_give_states_or_errors() {
    let mut rng = seeded(2);
    let batches = [
        twsearch::SCRAMBLES,
        ksolve::SCRAMBLES,
        kpuzzle::PATTERN,
        gap::STATES,
        kaggle::TEST,
        kaggle::ROWS,
    ];
    let plain_ksolve = ("a.def", ksolve::FREE);
    let definitions = DEFINITIONS.map(|pair| if pair.0 == "a.def" { plain_ksolve } else { pair });
    for ((name, definition), batch) in definitions.into_iter().zip(batches) {
        let puzzle = load(name, definition).unwrap();
        for _ in 0..500 {
            let text = mutated(&mut rng, batch);
            for input in inputs(&puzzle, &text).into_iter().flatten() {
                match input {
                    Input::State(state) => puzzle.check_state(&state).unwrap(),
                    Input::Problem(problem) => problem.puzzle.check_state(&problem.state).unwrap(),
                    _ => {}
                }
            }
            if let Ok(Some(relabelled)) = puzzle.with_labels_of(&[&text], None) {
                assert!(relabelled.parse_goal(&text).is_ok());
            }
        }
    }
}
