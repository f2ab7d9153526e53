//! Every command on puzzles with shapes, gliding and stacks.

use crate::support::{Sandbox, pipe, run, spaced};

const KLOTSKI: &str = "BAAC/BAAC/DFFE/DGHE/I..J";
const RUSH_HOUR: &str = "IBBxooIooLDDJAALooJoKEEMFFKooMGGHHHM";
const TILT: &str = "#######/#...RB#/#.#####/#.....#/#####.#/#O....#/#######";

fn tower(discs: usize) -> String {
    format!("hanoi:4,{discs} \"{}/-/-/-\"", spaced((1..=discs).rev()))
}

/// A puzzle with a state, options, and the least number of moves.
fn published() -> Vec<(String, &'static str, u64)> {
    vec![
        (format!("klotski {KLOTSKI}"), "", 81),
        (format!("klotski {KLOTSKI}"), "--metric multi", 90),
        (format!("klotski {KLOTSKI}"), "--metric single", 116),
        (format!("rush-hour {RUSH_HOUR}"), "", 60),
        (format!("rush-hour {RUSH_HOUR}"), "--metric single", 103),
        (format!("tilt {TILT}"), "", 5),
        (tower(10), "", 49),
        ("ball-sort aabb/bbaa/-".into(), "", 6),
        ("ball-sort abab/baba/-".into(), "", 10),
        ("water-sort aabb/bbaa/-".into(), "", 3),
        ("water-sort abab/baba/-".into(), "", 7),
    ]
}

#[test]
fn published_cases_are_solved_checked_and_shortened() {
    for (case, options, length) in published() {
        for way in ["", "--first", "--all --limit 3", "--fast --time 60s"] {
            let answer = run(&format!("solve {case} {options} {way} --json")).json();
            assert_eq!(
                (&answer["status"], &answer["length"]),
                (&"optimal".into(), &length.into()),
                "{case} {way}"
            );
            let moves = spaced(
                answer["moves"].as_array().unwrap().iter().map(|name| name.as_str().unwrap()),
            );
            assert_eq!(
                run(&format!("check {case} \"{moves}\" {options} --json")).json()["solves"],
                true
            );
            assert_eq!(
                run(&format!("shorten {case} \"{moves}\" {options} --length --time 60s")).text(),
                length.to_string()
            );
        }
    }
    assert_eq!(run(&format!("solve {} --length", tower(13))).text(), "97");
}

#[test]
fn an_exported_definition_is_the_same_puzzle() {
    for (case, options, length) in
        published().into_iter().filter(|case| !case.0.starts_with("hanoi"))
    {
        let (sandbox, (name, state)) = (Sandbox::new(), case.split_once(' ').unwrap());
        sandbox.write(
            "own.toml",
            sandbox.run(&format!("export {name} --from {state} {options}")).text(),
        );
        assert_eq!(
            sandbox.run("solve own.toml solved --length").text(),
            length.to_string(),
            "{case}"
        );
    }
}

#[test]
fn states_are_counted_in_memory_and_on_disk() {
    for (case, states) in [
        (format!("klotski --from {KLOTSKI}"), 25_955),
        (format!("rush-hour --from {RUSH_HOUR}"), 2332),
        ("hanoi:3,7".into(), 2187),
    ] {
        let census = run(&format!("explore {case} --json")).json();
        assert_eq!(census["states"], states);
        assert_eq!(run(&format!("explore {case} --json --work work")).json(), census);
        assert_eq!(run(&format!("info {case} --json")).json()["states"], states.to_string());
    }
}

#[test]
fn levels_lie_at_their_distance() {
    for (puzzle, from, distance, hardest) in
        [("rush-hour", RUSH_HOUR, 30, "60"), ("water-sort", "abab/baba/-", 5, "7")]
    {
        let solved = |deal: &str| {
            let levels =
                run(&format!("scramble {puzzle} --from {from} -n 3 --seed 1 {deal}")).text();
            pipe(levels, &format!("solve {puzzle} --length")).text()
        };
        assert_eq!(
            solved(&format!("--distance {distance}")),
            format!("{distance}\n{distance}\n{distance}")
        );
        assert_eq!(solved("--hardest"), [hardest; 3].join("\n"));
        assert!(!solved("").contains('-'));
        run(&format!("scramble {puzzle} --from {from} --distance 61")).exits(2);
    }
}

#[test]
fn a_batch_mixes_boards_and_spellings() {
    let boards =
        "2\n5 5\n#####\n#..B#\n#.#.#\n#RO.#\n#####\n3 7\r\n#######\r\n#R.O.B#\r\n#######\r\n";
    assert_eq!(pipe(boards, "solve tilt --length").text(), "1\n1");
    let layouts = format!(
        "BAAC\nBAAC\nDFFE\nDGHE\nI..J\n\n34\t-1\tBAAC/BAAC/DEGF/DEHF/I..J\nAA./AA./...\n{}\n",
        KLOTSKI.replace('/', "")
    );
    assert_eq!(pipe(layouts, "solve klotski --length").text(), "81\n-1\n1\n81");
    assert_eq!(
        pipe("3 CBA\n0\n0\n\n1 B\n1 C\n1 A\n", "solve examples/three-rods.toml --length").text(),
        "5\n5"
    );
    assert_eq!(
        pipe("[[\"red\",\"blue\"],[\"blue\",\"red\"],[]]\n", "solve ball-sort --length").text(),
        "3"
    );
}

#[test]
fn a_bad_picture_gets_its_place_and_cause() {
    for (puzzle, state, place, cause) in [
        ("klotski", "BAAC\nBAAC\nDFFE\nDGHE\nB..J", ":5:1", "B"),
        ("klotski", "BAAC\nBAAC\nDFE\nDGHE\nI..J", ":3:1", "this row has 3 cells"),
        ("rush-hour", "BB....\n.B....\nAA....\n......\n......\n......", ":2:2", "car B is bent"),
        ("ball-sort", "aab\nb\n-", ":1:3", "overfull"),
        ("hanoi:3,3", "2 3/1/-", ":1:3", "which is smaller"),
        ("hanoi:3,3", "5 3/2/1", ":1:1", "no piece 5"),
        ("hanoi:3,3", "3/1/-", ":1:", "piece 2 is missing"),
    ] {
        pipe(state, &format!("solve {puzzle}")).exits(2).complains(place).complains(cause);
    }
}

#[test]
fn a_picture_is_read_as_it_was_meant() {
    let marbles = "#####\n#..B#\n#.#.#\n#RO.#\n#####\n";
    for (puzzle, input, lengths) in [
        ("water-sort", "g g b g b b r r g b r r - - - - - - - -", "6"),
        ("water-sort", "aabb,bbaa,,", "3"),
        ("water-sort", "aabb|bbaa|", "3"),
        ("water-sort", "[[1,2,1,2],[2,1,2,1],[null,null,null,null]]", "7"),
        ("water-sort", "[[1, 2, 1, 2], [2, 1, 2, 1], [-1, None]]", "7"),
        ("ball-sort", r#"[["light blue","red"],["red","light blue"],[]]"#, "3"),
        ("water-sort", "2 1\n2 1\n1 2\n1 2\n-", "6"),
        ("water-sort", "3 4\naabb\nbbaa\n-\n3 4\nabab\nbaba\n-", "3\n7"),
        ("klotski", "######/#BAAC#/#BAAC#/#DFFE#/#DGHE#/#I..J#/######", "81"),
        (
            "rush-hour",
            "xxxxxxxx/xBB...Hx/xE..G.Hx/xEAAG.Hx/xE..G..x/xF...CCx/xF.DDD.x/xxxxxxxx",
            "8",
        ),
        ("rush-hour", "BB...O/P..Q.O/PXXQ.O/P..Q../A...CC/A.RRR.", "8"),
        ("tilt", &marbles.repeat(3), "1\n1\n1"),
        ("klotski --to ?A/??", "AB/C.", "2"),
    ] {
        assert_eq!(pipe(input, &format!("solve {puzzle} --length")).text(), lengths, "{input}");
    }
    assert_eq!(run(r#"solve hanoi:3,2 "-/2 1/-" --length"#).text(), "3");
}

#[test]
fn a_picture_that_may_mean_two_things_is_refused() {
    for (puzzle, input, cause) in [
        ("hanoi:3,3", "3 2 1", "where each stack ends"),
        ("water-sort", "red red tan tan - -", "where each stack ends"),
        ("water-sort", "[a,a,b,b],[b,b,a,a],[]", "names in quotes"),
        ("rush-hour", "AA...O/P..Q.O/PXXQ.O/P..Q../B...CC/B.RRR.", "car A or car X"),
        ("rush-hour --to ??/??", "BB/.B", "car B is bent"),
    ] {
        run(&format!(r#"solve {puzzle} "{input}""#)).exits(2).complains(cause);
    }
    run("solve water-sort aabb/bbaa/oooo --json").says("no place is free");
}

#[test]
fn pieces_that_cross_give_a_solution_for_each_order() {
    let sandbox = Sandbox::new();
    let slide = "[slide]\nblank = '.'\nwalls = ['x']\nlanes = { A = 'column', B = 'row' }";
    sandbox.write(
        "cross.toml",
        format!("solved = 'x A x/B . ./x . x'\ngoals = ['x . x/. . B/x A x']\n{slide}"),
    );
    sandbox.run("solve cross.toml solved --all").says("A-D A-D B-R B-R").says("B-R B-R A-D A-D");
}

#[test]
fn homes_that_every_state_meets_are_the_goal() {
    let sandbox = Sandbox::new();
    sandbox.write("one.toml", "solved = 'A/A/-'\n[stacks]\nheight = 3\nhomes = ['A', 'A', 'A']");
    assert_eq!(sandbox.run("solve one.toml AAA/-/- --length").text(), "0");
}
