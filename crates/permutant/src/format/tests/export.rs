use std::collections::{HashMap, HashSet};

use super::*;
use crate::format::sets::plan::SetPlan;
use crate::format::writing::{Unsupported, effects};
use crate::perm::{Change, Transform};
use crate::puzzle::Closure;
use crate::testing::{Case, layers_from};
use crate::{Format, Options, Solver, Status};

const FORMATS: [(Format, &str); 4] = [
    (Format::Toml, "a.toml"),
    (Format::Tws, "a.tws"),
    (Format::KPuzzle, "a.json"),
    (Format::Gap, "a.g"),
];

/// The copy that `format` makes, which is checked; `None` if the format refuses the puzzle.
pub fn survives(puzzle: &Puzzle, format: Format) -> Option<Puzzle> {
    let text = puzzle.export(format).ok()?;
    let copy = load(FORMATS.iter().find(|pair| pair.0 == format)?.1, &text).unwrap();
    match format {
        Format::Toml => {
            assert_eq!(copy.moves().rules, puzzle.moves().rules);
            assert_eq!(copy.pieces().labels, puzzle.pieces().labels);
            assert_eq!((copy.solved(), copy.goal()), (puzzle.solved(), puzzle.goal()));
            assert_eq!((copy.forbidden(), copy.blocks()), (puzzle.forbidden(), puzzle.blocks()));
            assert_eq!(copy.successions(), puzzle.successions());
        }
        Format::Gap => has_same_points(puzzle, &copy),
        _ => has_same_sets(puzzle, &copy),
    }
    Some(copy)
}

pub fn survives_all(puzzle: &Puzzle) {
    let copies = FORMATS.map(|(format, _)| survives(puzzle, format));
    assert!(copies[0].is_some());
}

/// The same, cell for cell and move for move, but for the order of cells and the names of labels.
fn has_same_sets(puzzle: &Puzzle, copy: &Puzzle) {
    let plan = SetPlan::of(puzzle, &mut Unsupported::default());
    let old = Vec::from_iter(plan.sets.iter().flat_map(|set| set.cells.iter().copied()));
    let (mut forth, mut back) = (HashMap::new(), HashMap::new());
    assert_eq!(copy.cells(), puzzle.cells());
    for (&cell, new) in old.iter().zip(&copy.solved().pieces) {
        let (piece, set) = (puzzle.solved().pieces[cell], plan.places[cell].0);
        let shown = |puzzle: &Puzzle, label| puzzle.pieces().info(label).orientations;
        assert_eq!(new.orientation, piece.orientation);
        assert_eq!(shown(copy, new.label), shown(puzzle, piece.label));
        assert_eq!(*forth.entry((set, piece.label)).or_insert(new.label), new.label);
        assert_eq!(*back.entry(new.label).or_insert(piece.label), piece.label);
    }
    assert_eq!(copy.goal().patterns.len(), 1);
    assert!(copy.goal().accepts(copy.solved()) && puzzle.goal().accepts(puzzle.solved()));
    let renumbered = |transform: &Transform| {
        let changes = transform.changes().iter();
        Transform::from_changes(changes.map(|c| Change { to: old[c.to], from: old[c.from], ..*c }))
    };
    let copied: HashSet<_> = effects(copy).into_iter().filter_map(renumbered).collect();
    assert!(copied.iter().collect::<HashSet<_>>() == effects(puzzle));
    for (rule, transform) in crate::format::writing::searched(puzzle) {
        let named = copy.moves().named(&rule.name);
        let step = named.unwrap_or_else(|| copy.parse_moves(&rule.name).unwrap()[0]);
        let crate::puzzle::Action::Permute(own) = &copy.moves().rules[step.index()].action else {
            panic!("{} is a slide", rule.name);
        };
        assert_eq!(renumbered(own).as_ref(), Some(transform), "{}", rule.name);
    }
    let rules = copy.forbidden().iter().map(|rule| (old[rule[0].0], back[&rule[0].1]));
    let own = puzzle.forbidden().iter().map(|rule| rule[0]);
    let own = own.filter(|&(cell, label)| forth.contains_key(&(plan.places[cell].0, label)));
    assert!(rules.eq(own));
}

/// Each move does to the points what it does to the cells and their orientations.
fn has_same_points(puzzle: &Puzzle, copy: &Puzzle) {
    let shown = |cell: usize| puzzle.pieces().info(puzzle.solved().pieces[cell].label).orientations;
    let points =
        (0..puzzle.cells()).flat_map(|cell| (0..shown(cell)).map(move |turn| (cell, turn)));
    let points = Vec::from_iter(points);
    assert_eq!((copy.cells(), copy.pieces().labels.len()), (points.len(), points.len()));
    let of_copy = |transform: &Transform| {
        Vec::from_iter((0..points.len()).map(|point| points[transform.change_into(point).from]))
    };
    let of_puzzle = |transform: &Transform| {
        Vec::from_iter(points.iter().map(|&(cell, turn)| {
            let Change { from, twist, .. } = transform.change_into(cell);
            (from, (i32::from(turn) - i32::from(twist)).rem_euclid(shown(cell).into()) as u8)
        }))
    };
    let copied: HashSet<_> = effects(copy).into_iter().map(of_copy).collect();
    assert!(copied == effects(puzzle).into_iter().map(of_puzzle).collect());
}

fn refusal(puzzle: &Puzzle, format: Format) -> String {
    puzzle.export(format).unwrap_err().cause().split_once("hold ").unwrap().1.into()
}

#[test]
fn every_builtin_survives_or_is_refused() {
    crate::builtins()
        .iter()
        .for_each(|builtin| survives_all(&Puzzle::builtin(builtin.example).unwrap()));
    for name in ["cube:2", "cube:3", "pyraminx", "skewb", "pancake:300", "burnt-pancake:4"] {
        let puzzle = Puzzle::builtin(name).unwrap();
        let held = FORMATS.map(|(format, _)| survives(&puzzle, format).is_some());
        let has_sets = name != "pancake:300";
        assert_eq!(held, [true, has_sets, has_sets, true], "{name}");
    }
    assert!(survives(&Puzzle::builtin("cube:9").unwrap(), Format::Tws).is_some());
}

#[test]
fn a_narrowed_puzzle_is_written_as_it_now_is() {
    let cube = Puzzle::builtin("cube:3").unwrap().with_moves(&["U", "R2"]).unwrap();
    let copy = survives(&cube, Format::Tws).unwrap();
    assert_eq!(searched(&copy), "U U2 U' R2");
    let outcome = Solver::new(&copy, Options::default()).solve(&after(&copy, "U R2"), copy.goal());
    assert_eq!(outcome.unwrap().status, Status::Optimal);
}

#[test]
fn a_refusal_names_the_option_that_helps() {
    let advice =
        |puzzle: Puzzle| puzzle.export(Format::Tws).unwrap_err().help().unwrap().to_owned();
    let quarter = Puzzle::builtin("cube:2").unwrap().with_metric(crate::Metric::Quarter).unwrap();
    assert!(advice(quarter).contains("--metric half"));
    assert!(advice(Puzzle::builtin("lrx:5").unwrap()).contains("--closure powers"));
}

#[test]
fn random_puzzles_keep_their_distances() {
    let mut copies = 0;
    for seed in 0..600 {
        let puzzle = Case::random(seed).puzzle;
        let Ok(puzzle) = puzzle.with_closure(Closure::Powers) else { continue };
        let counts = |puzzle: &Puzzle| {
            Vec::from_iter(layers_from(puzzle, puzzle.solved()).iter().map(Vec::len))
        };
        for copy in FORMATS[1..].iter().filter_map(|&(format, _)| survives(&puzzle, format)) {
            assert_eq!(counts(&copy), counts(&puzzle), "{}", puzzle.to_definition());
            copies += 1;
        }
    }
    assert!(copies > 30, "{copies}");
}

#[test]
fn a_refusal_names_all_that_is_lost() {
    let of = |text: &str, format| refusal(&Puzzle::from_definition(text).unwrap(), format);
    let swap = "[moves]\nS = \"(1 2)\"";
    assert_eq!(
        of(
            "goals = [\"1 2 3\", \"3 2 1\"]\n[moves]\nx = { perm = \"(1 2 3)\", cost = 2 }",
            Format::Tws
        ),
        "a set of goals; nor costs (x); nor one-way moves (x); nor moves named as its rotations are (x)"
    );
    assert_eq!(
        of(&format!("goals = [\"1 ?\"]\n{swap}"), Format::Gap),
        "a goal other than the solved state"
    );
    assert_eq!(of(&format!("solved = \"a a\"\n{swap}"), Format::Gap), "identical pieces (a)");
    assert_eq!(
        of(&format!("orientations = 128\n{swap}"), Format::Tws),
        "more than 127 orientations"
    );
    assert!(of("[moves]\n\"a.b\" = \"(1 2)\"", Format::KPuzzle).ends_with("(a.b)"));
    assert!(of("[moves]\nif = \"(1 2)\"", Format::Gap).ends_with("no variables (if)"));
    let builtin = |name, format| refusal(&Puzzle::builtin(name).unwrap(), format);
    assert_eq!(builtin("slide:2x2", Format::Tws), "sliding tiles");
    assert_eq!(builtin("lrx:5", Format::KPuzzle), "moves whose powers are not single moves (L R)");
    assert_eq!(builtin("cube:4", Format::Tws), "a goal that may be met in any rotation");
    let file = |name, text, format| refusal(&load(name, text).unwrap(), format);
    assert_eq!(file("a.tws", twsearch::WHEELS, Format::KPuzzle), "forbidden states");
    assert!(
        file("a.json", kpuzzle::SQUARE, Format::Tws).contains("only some of their orientations")
    );
    assert!(
        file("a.def", ksolve::BOUND, Format::Tws).starts_with("blocks of joined pieces; nor moves")
    );
}
