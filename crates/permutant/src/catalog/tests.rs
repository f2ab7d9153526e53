use std::collections::HashSet;

use super::*;

/// Each move's name, and the labels that it makes of the solved state.
fn effects(name: &str) -> Vec<String> {
    let puzzle = Puzzle::builtin(name).unwrap();
    let effect = |step| {
        let state = puzzle.apply(puzzle.solved(), &[step]).ok()?;
        let labels = state.pieces.iter().map(|p| puzzle.pieces().info(p.label).name.as_str());
        Some(format!("{} {}", puzzle.move_name(step), labels.collect::<String>()))
    };
    puzzle.search_moves().into_iter().filter_map(effect).collect()
}

fn states_by_distance(name: &str) -> Vec<usize> {
    let puzzle = Puzzle::builtin(name).unwrap();
    let moves = puzzle.search_moves();
    let mut layer = vec![puzzle.solved().clone()];
    let mut seen: HashSet<_> = layer.iter().cloned().collect();
    let mut counts = Vec::new();
    while !layer.is_empty() {
        counts.push(layer.len());
        let pairs = layer.iter().flat_map(|state| moves.iter().map(move |&step| (state, step)));
        let next = pairs.filter_map(|(state, step)| puzzle.apply(state, &[step]).ok());
        layer = next.filter(|state| seen.insert(state.clone())).collect();
    }
    counts
}

#[test]
fn every_example_loads() {
    for builtin in builtins() {
        assert!(Puzzle::builtin(builtin.example).unwrap().cells() > 1);
    }
}

#[test]
fn moves_have_their_names_order_and_direction() {
    assert_eq!(effects("magic-square"), ["A 87654321", "B 41236785", "C 13645728", "D 52341678"]);
    assert_eq!(effects("magic-square:ioi"), ["A 87654321", "B 41236785", "C 17245368"]);
    assert_eq!(effects("slide:2x3"), ["L 123405", "U 120453"]);
    assert_eq!(effects("pancake:4"), ["R2 2134", "R3 3214", "R4 4321"]);
    assert_eq!(effects("lrx:4"), ["L 2341", "R 4123", "X 2134"]);
    assert_eq!(effects("lx:4"), ["L 2341", "X 2134"]);
    assert_eq!(effects("topspin:5,4"), ["L 23451", "R 51234", "X 43215"]);
    assert_eq!(effects("loopover:1x3"), ["L1 231", "R1 312"]);
    assert_eq!(effects("loopover:3x1"), ["D1 312", "U1 231"]);
    assert_eq!(effects("loopover:3x3")[1], "D2 183426759");
}

#[test]
fn distances_are_the_known_ones() {
    let magic = [1, 4, 12, 33, 85, 207, 478, 1055, 2263, 4567, 7691, 10261, 9519, 3840, 302, 2];
    assert_eq!(states_by_distance("magic-square"), magic);
    assert_eq!(states_by_distance("magic-square:ioi").len(), 22 + 1);
    assert_eq!(states_by_distance("burnt-pancake:4"), [1, 4, 12, 36, 90, 124, 96, 18, 3]);
    assert_eq!(states_by_distance("lrx:8").len(), 28 + 1);
}

#[test]
fn lights_are_written_as_0_and_1() {
    let puzzle = Puzzle::builtin("lights-out:2x3").unwrap();
    let state = puzzle.parse_state("moves:r1c1").unwrap();
    assert_eq!(puzzle.draw_state(&state), "1 1 0\n1 0 0");
    for text in ["110/100", "110\n100", "110100", "[[1,1,0],[1,0,0]]", "-0 0^1 0 1 0 0"] {
        assert_eq!(puzzle.parse_state(text).as_ref(), Ok(&state), "{text}");
    }
    assert!(puzzle.parse_goal("1??/?0?").unwrap().accepts(&state));
    let error = puzzle.parse_state("112/100").unwrap_err().to_string();
    assert!(error.contains("no piece 2; its pieces are 0 1"), "{error}");
    assert_eq!(states_by_distance("lights-out:3x3"), [1, 9, 36, 84, 126, 126, 84, 36, 9, 1]);
}

#[test]
fn case_and_padding_do_not_matter() {
    assert_eq!(Puzzle::builtin(" Slide:04X3\n").unwrap().name(), "slide:4x3");
}

#[test]
fn bad_names_say_how_to_mend_them() {
    for (name, message) in [
        ("slide", "slide needs a shape; write slide:RxC, as in slide:4x4"),
        ("slide:4", "needs a shape, not \"4\""),
        ("slide:-4x4", "needs a shape"),
        ("slide:0x4", "R times C is from 2 to 65535"),
        ("slide:256x256", "out of range"),
        ("loopover:99999999999999999999999x99999999999", "out of range"),
        ("pancake", "needs a size"),
        ("pancake:4097", "N is from 2 to 4096"),
        ("cube:1", "N is from 2 to 104"),
        ("cube:105", "N is from 2 to 104"),
        ("topspin:8", "needs two sizes"),
        ("topspin:8,9", "K is from 2 to 8"),
        ("pancakes:8", "the nearest is pancake:N"),
        ("slide4x4", "the nearest is slide:RxC"),
        ("magic_square", "the nearest is magic-square"),
        ("magic-square:io", "the nearest is magic-square:ioi"),
        ("", "no built-in puzzle"),
    ] {
        let error = Puzzle::builtin(name).unwrap_err().to_string();
        assert!(error.contains(message), "{name}: {error}");
    }
}
