use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use super::{read, searched};
use crate::perm::Transform;
use crate::puzzle::setup::{Colour, Generator, NamedPiece, NamedWant, Setup, SlideSetup};
use crate::puzzle::{Closure, Layout, Metric, Notation, Puzzle};

const PLAIN_LABELS: &[&str] = &["0", "1", "2", "red", "é"];
const ODD_LABELS: &[&str] = &[
    "a",
    "-a",
    "a^1",
    "a^?",
    "?",
    ".",
    "",
    "a b",
    "x/y",
    "\"\\",
    "\u{1b}\u{9b}",
    "\u{a0}",
    "solved",
];
const MOVE_NAMES: &[&str] = &["z", "A", "B'", "a.b", "2R", "name", "slide", "-f", "\"", "é"];

#[track_caller]
fn survives(puzzle: &Puzzle) {
    let text = puzzle.to_definition();
    let copy = read(&text);
    assert_eq!(copy.moves().rules, puzzle.moves().rules, "{text}");
    assert_eq!(copy.pieces().labels, puzzle.pieces().labels, "{text}");
    assert_eq!(copy.pieces().cell_orientations, puzzle.pieces().cell_orientations, "{text}");
    assert_eq!((copy.solved(), copy.goal()), (puzzle.solved(), puzzle.goal()), "{text}");
    assert_eq!((copy.name(), copy.layout()), (puzzle.name(), puzzle.layout()), "{text}");
    assert_eq!(
        (copy.forbidden(), copy.notation()),
        (puzzle.forbidden(), puzzle.notation()),
        "{text}"
    );
    assert_eq!(copy.setup().slide, puzzle.setup().slide, "{text}");
    assert_eq!(copy.blocks(), puzzle.blocks(), "{text}");
    assert_eq!(copy.successions(), puzzle.successions(), "{text}");
    assert_eq!(copy.setup().colours, puzzle.setup().colours, "{text}");
    assert_eq!(copy.setup().layers, puzzle.setup().layers, "{text}");
    assert_eq!(copy.to_definition(), text);
    assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{text}");
}

/// The cells below `split` have one number of orientations, and the rest another.
fn random_transform(rng: &mut ChaCha8Rng, orientations: &[u8], split: usize) -> Transform {
    let mut sources = Vec::from_iter(0..orientations.len());
    sources[..split].shuffle(rng);
    sources[split..].shuffle(rng);
    let twists = Vec::from_iter(orientations.iter().map(|&count| rng.random_range(0..count)));
    Transform::from_sources(&sources, &twists).unwrap()
}

fn random_layout(rng: &mut ChaCha8Rng, cells: usize) -> Layout {
    let gaps = std::iter::repeat_n(None, *[0, 2, 50].choose(rng).unwrap());
    let mut places = Vec::from_iter((0..cells).map(Some).chain(gaps));
    places.shuffle(rng);
    Layout { rows: places.chunks(rng.random_range(1..5)).map(<[_]>::to_vec).collect() }
}

fn random_goal(rng: &mut ChaCha8Rng, solved: &[NamedPiece]) -> Vec<NamedWant> {
    let want = |piece: &NamedPiece| match rng.random_range(0..3) {
        0 => NamedWant::Any,
        1 => NamedWant::Label(piece.label.clone()),
        _ => NamedWant::Piece(piece.clone()),
    };
    solved.iter().map(want).collect()
}

/// A setup that uses every feature now and then. It need not be sound.
fn random_setup(rng: &mut ChaCha8Rng) -> Setup {
    let cells = rng.random_range(1..7);
    let split = if rng.random() { 0 } else { rng.random_range(0..cells) };
    let counts = [(); 2].map(|()| *[1, 1, 2, 2, 3, 4].choose(rng).unwrap());
    let orientations = Vec::from_iter((0..cells).map(|cell| counts[usize::from(cell < split)]));
    let labels = if rng.random() { PLAIN_LABELS } else { ODD_LABELS };
    let solved = Vec::from_iter(orientations.iter().map(|&count| NamedPiece {
        orientation: rng.random_range(0..count),
        ..NamedPiece::upright(labels.choose(rng).unwrap())
    }));
    let label = |rng: &mut ChaCha8Rng| solved.choose(rng).unwrap().label.clone();
    let count = rng.random_range(0..4);
    let names = Vec::from_iter(MOVE_NAMES.choose_multiple(rng, count).map(|n| n.to_string()));
    let generators = Vec::from_iter(names.iter().map(|name| Generator {
        cost: *[1, 1, 7].choose(rng).unwrap(),
        searched: rng.random_bool(0.8),
        ..Generator::new(name, random_transform(rng, &orientations, split))
    }));
    let rule = |rng: &mut ChaCha8Rng| {
        let first = rng.random_range(0..cells);
        (first..cells.min(first + 2)).map(|cell| (cell, label(rng))).collect()
    };
    let edges = rng.random::<bool>().then(|| (1..cells).map(|cell| (cell, cell / 2)).collect());
    let some_moves = |rng: &mut ChaCha8Rng| names.choose_multiple(rng, 2).cloned().collect();
    let pair = names.choose(rng).cloned().zip(names.choose(rng).cloned());
    let metrics = [Metric::Half, Metric::Quarter, Metric::Single, Metric::Multi];
    Setup {
        name: labels.choose(rng).unwrap().to_string(),
        piece_orientations: Vec::from_iter(rng.random_bool(0.3).then(|| (label(rng), 1))),
        goals: (0..rng.random_range(0..3)).map(|_| random_goal(rng, &solved)).collect(),
        layout: rng.random::<bool>().then(|| random_layout(rng, cells)),
        closure: *[Closure::None, Closure::Inverses, Closure::Powers].choose(rng).unwrap(),
        generators,
        slide: rng.random::<bool>().then(|| SlideSetup {
            blank: label(rng),
            edges,
            ..SlideSetup::default()
        }),
        forbidden: Vec::from_iter(rng.random_bool(0.4).then(|| rule(rng))),
        blocks: Vec::from_iter(rng.random_bool(0.3).then(|| vec![label(rng), label(rng)])),
        forbidden_pairs: Vec::from_iter(pair.filter(|_| rng.random_bool(0.3))),
        forbidden_groups: Vec::from_iter(rng.random_bool(0.3).then(|| some_moves(rng))),
        metric: rng.random_bool(0.3).then(|| *metrics.choose(rng).unwrap()),
        rotations: if rng.random_bool(0.1) { some_moves(rng) } else { Vec::new() },
        colours: Vec::from_iter(rng.random_bool(0.3).then(|| (label(rng), Colour(rng.random())))),
        layers: rng.random_bool(0.1).then_some(3),
        notation: if rng.random() { Notation::Blank } else { Notation::Tile },
        selection: rng.random_bool(0.2).then(|| names.into_iter().take(1).collect()),
        orientations,
        solved,
        ..Setup::default()
    }
}

#[test]
fn any_puzzle_survives() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    let puzzles = std::iter::repeat_with(|| Puzzle::new(random_setup(&mut rng))).flatten();
    puzzles.take(2000).for_each(|puzzle| survives(&puzzle));
}

#[test]
fn every_builtin_survives() {
    for builtin in crate::builtins() {
        survives(&Puzzle::builtin(builtin.example).unwrap());
    }
}

#[test]
fn a_narrowed_puzzle_is_written_as_it_now_is() {
    let ring = Puzzle::builtin("lx:5").unwrap().with_closure(Closure::Inverses).unwrap();
    assert_eq!(searched(&read(&ring.with_moves(&["L"]).unwrap().to_definition())), "L L'");
    let board = Puzzle::builtin("slide:2x2").unwrap().with_notation(Notation::Tile).unwrap();
    assert_eq!(
        board.with_moves(&["U", "L"]).unwrap().to_definition(),
        "name = \"slide:2x2\"\nsolved = \"1 2 3 0\"\nlayout = \"1 2 / 3 4\"\n\
         search_moves = [\"U\", \"L\"]\n\n[slide]\nblank = \"0\"\nnotation = \"tile\"\n"
    );
}
