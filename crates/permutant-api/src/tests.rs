use serde_json::{Value, json};

use crate::{Puzzles, Quick, parse};

fn ask(route: &str, body: Value) -> Value {
    let answer =
        parse::<Quick>(route, body).and_then(|request| request.answer(&Puzzles::default()));
    answer.unwrap_or_else(|problem| json!(problem))
}

#[test]
fn pasted_text_finds_its_puzzle() {
    let cube = ["U", "R", "F", "D", "L", "B"].map(|face| face.repeat(16)).concat();
    for (shown, text, found, name) in [
        ("cube:3", "4 1 3\r\n0 2 6\r\n7 5 8", "state", "slide:3x3"),
        ("slide:4x4", "1 2 3/4 0 5", "state", "slide:2x3"),
        ("slide:3x3", "L U", "scramble", "slide:3x3"),
        ("slide:3x3", "R U R' F2", "scramble", "cube:3"),
        ("slide:3x3", "Rw U2 Fw'", "scramble", "cube:4"),
        ("slide:3x3", "U L' B r l'", "scramble", "pyraminx:tips"),
        ("slide:3x3", "R++ D-- R-- U'", "scramble", "megaminx"),
        ("slide:3x3", "(1, 0) / (-3,3) /", "scramble", "square-1"),
        ("slide:3x3", &cube, "state", "cube:4"),
        ("slide:3x3", "BAAC/BAAC/DFFE/DGHE/I..J", "state", "klotski"),
        ("slide:3x3", "IBBxooIooLDDJAALooJoKEEMFFKooMGGHHHM", "state", "rush-hour"),
        ("slide:3x3", "#####/#..B#/#.#.#/#RO.#/#####", "state", "tilt"),
        ("slide:3x3", "abab/baba/-", "state", "water-sort"),
        ("ball-sort", "abab/baba/-", "state", "ball-sort"),
        ("slide:3x3", "3 2/1/-", "state", "hanoi:3,3"),
        ("slide:3x3", "011/110/000", "state", "lights-out:3x3"),
        ("pancake:5", "3 1 2 4", "state", "pancake:4"),
    ] {
        let answer = ask("detect", json!({ "text": text, "puzzle": { "builtin": shown } }));
        assert_eq!(
            (&answer["found"], &answer["puzzle"]["builtin"]),
            (&json!(found), &json!(name)),
            "{answer}"
        );
    }
    for text in ["[moves]\nA = \"(1 2)\"", "a := (1,2,3);"] {
        assert_eq!(ask("detect", json!({ "text": text }))["found"], "definition");
    }
    for (text, cause) in
        [("[moves]\nA = \"(1 2\"", "never closed"), ("1 2 3/4 4 0", "twice"), ("R U Q2", "Q")]
    {
        let answer = ask("detect", json!({ "text": text }));
        assert!(answer["error"].as_str().unwrap().contains(cause), "{answer}");
    }
    let miscounted = ["U", "R", "F", "D", "L"].map(|face| face.repeat(9)).concat() + "BBBBBBBBU";
    for (shown, text, cause) in [
        (json!({ "builtin": "lrx:3" }), "1 2 9", "9"),
        (json!({ "builtin": "cube:3" }), "R U Q", "Q"),
        (json!({ "builtin": "cube:3" }), &miscounted, "U"),
        (Value::Null, &miscounted, "U"),
        (Value::Null, "hello", "not a position"),
    ] {
        let answer = ask("detect", json!({ "text": text, "puzzle": shown }));
        assert!(
            answer["error"].as_str().is_some_and(|own| own.contains(cause)),
            "{text}: {answer}"
        );
    }
}

#[test]
fn every_kind_of_puzzle_is_played_by_gestures() {
    for (name, kind, gesture, made) in [
        ("slide:3x3", "tiles", [7, 7], "L"),
        ("klotski", "blocks", [16, 18], "I-R2"),
        ("rush-hour", "blocks", [0, 2], "B-R2"),
        ("tilt", "marbles", [0, 0], ""),
        ("tilt", "marbles", [3, 0], "L"),
        ("hanoi:3,2", "pegs", [4, 1], "3to1"),
        ("ball-sort", "tubes", [0, 12], "1to4"),
        ("pancake:4", "pancakes", [2, 2], "R3"),
        ("lrx:6", "ring", [3, 4], "R"),
        ("lights-out:3x3", "lights", [1, 1], "r1c2"),
        ("cube:3", "stickers", [18, 36], "U"),
    ] {
        let puzzle = json!({ "builtin": name });
        let opened = ask("open", json!({ "puzzle": puzzle }));
        let played =
            ask("play", json!({ "puzzle": puzzle, "state": opened["start"], "gesture": gesture }));
        assert_eq!(
            (&opened["kind"], played["last"].as_str().unwrap_or_default()),
            (&json!(kind), made),
            "{name}"
        );
    }
}

#[test]
fn outlines_do_not_overlap() {
    for name in ["pyraminx", "pyraminx:tips", "skewb", "fto", "megaminx", "square-1"] {
        let figure = permutant::Puzzle::builtin(name).unwrap().figure();
        let holds = |corners: &&Vec<[f32; 2]>, [x, y]: [f32; 2]| {
            let sides = corners.iter().zip(corners.iter().cycle().skip(1));
            let turns = Vec::from_iter(
                sides.map(|(a, b)| (b[0] - a[0]) * (y - a[1]) > (b[1] - a[1]) * (x - a[0])),
            );
            turns.iter().all(|&turn| turn == turns[0])
        };
        for (corners, place) in figure.outlines.iter().zip(&figure.places) {
            for corner in corners {
                let inside = [0, 1].map(|axis| 0.9 * corner[axis] + 0.1 * (place[axis] + 0.5));
                assert_eq!(
                    figure.outlines.iter().filter(|own| holds(own, inside)).count(),
                    1,
                    "{name}"
                );
            }
        }
        assert_eq!(figure.outlines.len(), figure.places.len());
    }
}
