//! Reading by a template, against the full reader alone.

use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_chacha::ChaCha8Rng;

use crate::error::Result;
use crate::format::input::{InputKind, InputOptions, InputReader};
use crate::format::item::Input;
use crate::format::state::read::Role;
use crate::format::state::tests::{builtin, mutated};
use crate::puzzle::{Goal, Puzzle};
use crate::testing::{Features, random_puzzle, random_state, seeded};

/// What comes first, between words, between rows, and last.
const STYLES: [[&str; 4]; 14] = [
    ["", " ", " ", ""],
    ["", " ", "/", ""],
    ["", " ", "\n", ""],
    ["", " ", "\r\n", "\r\n"],
    ["", ",", ",", ""],
    ["", ",", "\n", ","],
    [",", ";", ";", ";;"],
    ["", "", "", ""],
    ["", "", "/", ""],
    ["", "", "\n", "\n"],
    ["[[", ", ", "], [", "]]"],
    ["[[", " ", "]\n [", "]]"],
    ["('", "', '", "', '", "'),"],
    ["| ", " | ", " |\n| ", " |"],
];
const BUILTINS: [&str; 10] = [
    "slide:2x2",
    "slide:3x3",
    "slide:1x4",
    "slide:4x1",
    "slide:4x3",
    "pancake:4",
    "pancake:12",
    "burnt-pancake:3",
    "magic-square",
    "cube:2",
];

fn some_puzzle(rng: &mut impl Rng) -> Puzzle {
    let colours = "solved = '1 1 2/2 0 0/3 3 6/6 0 1'\n[slide]";
    match rng.random_range(0..8) {
        0 | 1 => random_puzzle(rng, Features::ALL),
        2 => Puzzle::from_definition(colours).unwrap(),
        _ => builtin(BUILTINS.choose(rng).unwrap()),
    }
}

/// States in one style, with a slip or a change of style now and then.
fn texts(rng: &mut ChaCha8Rng, puzzle: &Puzzle) -> Vec<String> {
    let drawn = puzzle.layout().map(|layout| layout.rows[0].len()).filter(|&width| width > 0);
    let (mut style, mut spelling) = (STYLES[0], 0);
    let text = |index: usize| {
        if index == 0 || rng.random_bool(0.1) {
            (style, spelling) = (*STYLES.choose(rng).unwrap(), rng.random_range(0..10));
        }
        let spell = |word: &String| match (spelling, word.parse::<usize>()) {
            (0, Ok(0)) => "_".into(),
            (1, Ok(0)) => puzzle.cells().to_string(),
            (2, Ok(number @ 1..)) => (number - 1).to_string(),
            (3, Ok(number)) => format!("{number:x}"),
            (4, Ok(number)) => format!("{number:2}"),
            (5, Ok(number)) => format!("{number:02}"),
            _ => word.clone(),
        };
        let mut words =
            Vec::from_iter(puzzle.state_words(&random_state(rng, puzzle)).iter().map(spell));
        match rng.random_range(0..20) {
            0 => words[0] = words.choose(rng).unwrap().clone(),
            1 => words.insert(0, index.to_string()),
            2..10 => words.shuffle(rng),
            _ => {}
        }
        let [first, between, rows, last] = style;
        let all = words.chunks(drawn.unwrap_or(words.len())).map(|row| row.join(between));
        let text = [first, &Vec::from_iter(all).join(rows), last].concat();
        match rng.random_range(0..30) {
            0 => mutated(&text, rng),
            1 => ["", "3", "# note", "Case 1:", "solved"].choose(rng).unwrap().to_string(),
            _ => text,
        }
    };
    (0..24).map(text).collect()
}

#[test]
fn a_stream_reads_the_same_with_templates_as_without() {
    let mut quick = 0;
    for seed in 0..1500 {
        let rng = &mut seeded(seed);
        let (puzzle, count) = (some_puzzle(rng), ["", "", "", "5\n", "24\n"].choose(rng).unwrap());
        let text =
            [*count, &texts(rng, &puzzle).join(["\n", "\r\n", "\r"].choose(rng).unwrap())].concat();
        let kind = *[InputKind::States, InputKind::Goals].choose(rng).unwrap();
        let options = InputOptions { kind, ..InputOptions::default() };
        let inputs = || InputReader::new(text.as_bytes(), options.clone()).inputs(&puzzle);
        let mut plain = inputs();
        let expected: Vec<Result<Input>> = Vec::from_iter(std::iter::from_fn(|| {
            plain.blocks.template = None;
            plain.next()
        }));
        assert_eq!(Vec::from_iter(inputs()), expected, "seed {seed}: {text}");
        let (mut chunked, mut found) = (inputs(), Vec::new());
        while let Some(input) = chunked.next() {
            let states = chunked.next_states();
            quick += states.len();
            found.push(input);
            found.extend(states.iter().map(|state| match kind {
                InputKind::Goals => Ok(Input::Goal(Goal::from(&state))),
                _ => Ok(Input::State(state)),
            }));
        }
        assert_eq!(found, expected, "seed {seed}: {text}");
    }
    assert!(quick > 3000, "{quick}");
}

#[test]
fn texts_read_the_same_together_as_apart() {
    for seed in 0..500 {
        let rng = &mut seeded(seed);
        let puzzle = some_puzzle(rng);
        let (texts, mut next) = (texts(rng, &puzzle), 0);
        while next < texts.len() {
            for state in puzzle.read_states(&texts[next..], Role::State).iter() {
                assert_eq!(puzzle.parse_state(&texts[next]), Ok(state), "seed {seed}");
                next += 1;
            }
            assert!(texts.get(next).is_none_or(|text| puzzle.parse_state(text).is_err()));
            next += 1;
        }
    }
}
