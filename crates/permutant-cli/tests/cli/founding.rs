//! Baekjoon 1682 and 1525: as their judges run them, and every input against a plain search.

use std::collections::{HashMap, VecDeque};

use crate::support::{letters, pipe, run, spaced};

const MAGIC: &str = "solve magic-square --from solved --length";
const EIGHT: &str = "solve slide:3x3 --length";

#[test]
fn the_magic_square_as_its_judge_runs_it() {
    let cases = [
        ("6 4 2 8 1 3 5 7", 5),
        ("4 1 2 3 6 7 8 5", 1),
        ("7 5 6 1 8 3 4 2", 15),
        ("8 6 7 4 5 2 3 1", 15),
    ];
    for (target, length) in cases {
        let answer = pipe(format!("{target}\n"), MAGIC).exits(0);
        assert_eq!((answer.out, answer.err), (format!("{length}\n"), String::new()));
    }
}

#[test]
fn the_magic_square_s_moves_go_one_way() {
    assert_eq!(pipe("4 1 2 3 6 7 8 5", "solve magic-square --length").text(), "3");
    let first = pipe("6 4 2 8 1 3 5 7", "solve magic-square --from solved --first --json").json();
    assert_eq!(letters(&first["moves"]), "CBCCB");
}

#[test]
fn the_eight_puzzle_as_its_judge_runs_it() {
    let cases = [
        ("1 0 3\n4 2 5\n7 8 6\n", 3),
        ("3 6 0\n8 1 2\n7 4 5\n", -1),
        ("8 6 7\n2 5 4\n3 0 1\n", 31),
        ("6 4 7\n8 5 0\n3 2 1\n", 31),
    ];
    for (board, length) in cases {
        let answer = pipe(board, EIGHT).exits(0);
        let note = "note: input 1 is unsolvable, but it can be solved with --to snail\n";
        let err = if length < 0 { note } else { "" };
        assert_eq!((answer.out, &*answer.err), (format!("{length}\n"), err));
    }
}

#[test]
fn the_json_keys_come_in_order() {
    assert_eq!(
        run(r#"solve slide "4 1 3/0 2 6/7 5 8" --json"#).text(),
        r#"{"status":"optimal","length":5,"cost":5,"lower_bound":5,"moves":["U","R","D","D","R"]}"#
    );
}

#[test]
fn every_magic_square_agrees_with_a_plain_search() {
    let start = [1, 2, 3, 4, 5, 6, 7, 8];
    let distances = distances(start, |[a, b, c, d, e, f, g, h]| {
        vec![
            [h, g, f, e, d, c, b, a],
            [d, a, b, c, f, g, h, e],
            [a, c, f, d, e, g, b, h],
            [e, b, c, d, a, f, g, h],
        ]
    });
    assert_eq!(distances.len(), 40_320);
    compare(MAGIC, &arrangements(start), &distances);
}

#[test]
fn every_eight_puzzle_agrees_with_a_plain_search() {
    let goal = [1, 2, 3, 4, 5, 6, 7, 8, 0];
    let distances = distances(goal, |board| {
        let blank = board.iter().position(|&tile| tile == 0).unwrap();
        let touches = |at: &usize| (at / 3).abs_diff(blank / 3) + (at % 3).abs_diff(blank % 3) == 1;
        let slide = |at| {
            let mut next = board;
            next.swap(at, blank);
            next
        };
        (0..9).filter(touches).map(slide).collect()
    });
    assert_eq!(distances.len(), 181_440);
    compare(EIGHT, &arrangements(goal), &distances);
}

fn compare<const N: usize>(line: &str, inputs: &[[u8; N]], distances: &HashMap<[u8; N], i32>) {
    assert_eq!(inputs.len(), (1..=N).product::<usize>());
    let text: String = inputs.iter().map(|input| spaced(input) + "\n").collect();
    let answers = pipe(text, line).text();
    assert_eq!(answers.lines().count(), inputs.len());
    for (input, answer) in inputs.iter().zip(answers.lines()) {
        assert_eq!(answer.parse(), Ok(*distances.get(input).unwrap_or(&-1)), "{input:?}");
    }
}

fn distances<const N: usize>(
    start: [u8; N],
    next: impl Fn([u8; N]) -> Vec<[u8; N]>,
) -> HashMap<[u8; N], i32> {
    let (mut distances, mut queue) = (HashMap::from([(start, 0)]), VecDeque::from([(start, 0)]));
    while let Some((state, distance)) = queue.pop_front() {
        for successor in next(state) {
            distances.entry(successor).or_insert_with(|| {
                queue.push_back((successor, distance + 1));
                distance + 1
            });
        }
    }
    distances
}

pub fn arrangements<const N: usize>(pieces: [u8; N]) -> Vec<[u8; N]> {
    (1..N).fold(vec![pieces], |shorter, last| {
        let with_last_anywhere = |state: [u8; N]| {
            (0..=last).map(move |place| {
                let mut state = state;
                state.swap(place, last);
                state
            })
        };
        shorter.into_iter().flat_map(with_last_anywhere).collect()
    })
}
