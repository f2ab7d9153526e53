//! Named goals, subgroups, stages, free moves and cycles, as a cuber would use them.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::support::{Sandbox, pipe, run};

const SCRAMBLE: &str = "R U F2 D' L B2 U' R2 F D L2 B' U2 R F'";

fn json(line: &str) -> Value {
    serde_json::from_str(&run(line).text()).unwrap()
}

#[test]
fn a_stage_is_read_as_the_cube_is_held() {
    let mask = "????????? ????R??R? ????F??F? ?D?DDD?D? ????L??L? ????B??B?";
    let all = |moves: &str, goal: &str| {
        json(&format!(r#"solve cube:3 --scramble "{moves}" --to "{goal}" --all --json"#))
    };
    assert_eq!(all(SCRAMBLE, "cross"), all(SCRAMBLE, mask));
    for goal in ["cross", "eo", "dr"] {
        let short = &SCRAMBLE[..21];
        assert_eq!(all(&format!("z2 y {short}"), goal), all(short, goal), "{goal}");
    }
    for (moves, reached) in [
        ("R U R' U R U2 R'", "f2l"),
        ("R2 U R U R' U' R' U' R' U R'", "oll"),
        ("R U R' L' U L", "xcross"),
    ] {
        assert_eq!(
            run(&format!(r#"solve cube:3 --scramble "x {moves}" --to {reached} --length"#)).text(),
            "0"
        );
    }
    assert_eq!(run(r#"solve cube:3 --scramble "R U R' U R U2 R'" --to oll --length"#).text(), "7");
}

/// Seven is the depth of Thistlethwaite's first phase.
#[test]
fn orienting_the_edges_takes_at_most_seven_moves() {
    let dealt = |distance: u32| {
        run(&format!("scramble cube:3 --to eo --distance {distance} -n 20 --seed 1"))
    };
    let lengths = pipe(dealt(7).text(), "solve cube:3 --to eo --length").text();
    assert_eq!(lengths, ["7"; 20].join("\n"));
    dealt(8).exits(2);
}

#[test]
fn stages_claim_only_what_was_proved() {
    let answer = json(&format!(
        r#"solve cube:3 --scramble "z2 {SCRAMBLE}" --to eo --then dr --then htr --then solved --json"#
    ));
    let stages = answer["stages"].as_array().unwrap();
    let joined =
        Vec::from_iter(stages.iter().flat_map(|stage| stage["moves"].as_array().unwrap().clone()));
    assert_eq!((&answer["status"], &answer["moves"]), (&"found".into(), &joined.into()));
    assert_eq!(answer["lower_bound"], stages[0]["length"]);
    assert!(stages.len() == 4 && stages.iter().all(|stage| stage["status"] == "optimal"));
    let short =
        run(r#"solve cube:3 --scramble "R U F" --to eo --then solved --max-depth 2 --json"#);
    assert!(
        short.exits(3).json()["reason"]
            .as_str()
            .unwrap()
            .starts_with("in stage 2 (solved), the depth")
    );
    let fast = json(&format!(
        r#"solve cube:3 --scramble "{SCRAMBLE}" --to cross --then f2l --fast --effort 20 --json"#
    ));
    assert_eq!(fast["stages"][1]["goal"], "f2l");
}

#[test]
fn free_moves_are_printed_and_not_counted() {
    let answer = json(r#"solve cube:3 --scramble "U R U R' U R U2 R' U2" --free U --json"#);
    assert_eq!((&answer["length"], answer["moves"].as_array().unwrap().len()), (&7.into(), 8));
    assert_eq!(
        pipe("U\nU R\nR U", "solve cube:3 --input moves --free U --length").text(),
        "0\n1\n1"
    );
    assert_eq!(
        pipe("moves:U R U\nmoves:R F", "solve cube:3 --from solved --free U --length").text(),
        "1\n2"
    );
}

#[test]
fn the_corner_cycles_from_one_buffer_take_eight_to_twelve_moves() {
    let corners = ["UFL", "UBR", "UBL", "DFR", "DFL", "DBR", "DBL"];
    let stickers = |corner: &str| {
        Vec::from_iter((0..3).map(|turn| [&corner[turn..], &corner[..turn]].concat()))
    };
    let mut cases = String::new();
    for (one, other) in corners
        .iter()
        .flat_map(|one| corners.map(|other| (*one, other)))
        .filter(|(one, other)| one != other)
    {
        for first in stickers(one) {
            cases.extend(
                stickers(other).iter().map(|second| format!("cycles:(UFR {first} {second})\n")),
            );
        }
    }
    let mut counts = BTreeMap::<u32, u32>::new();
    for length in pipe(cases, "solve cube:3 --length").text().lines() {
        *counts.entry(length.parse().unwrap()).or_default() += 1;
    }
    assert_eq!(Vec::from_iter(counts), [(8, 198), (9, 126), (10, 30), (11, 18), (12, 6)]);
}

#[test]
fn a_definition_names_its_goals_and_cells() {
    let sandbox = Sandbox::new();
    let moves = "[moves]\nA = '(1 2 3 4)'\nB = '(1 2)'\n";
    sandbox.write("named.toml", format!("{moves}[named_goals]\nends = ['1 ? ? ?', '? ? ? 1']\nring = '<A>'\n[cell_names]\nn = 1\ne = 2\ns = 3"));
    assert_eq!(sandbox.run(r#"solve named.toml "cycles:(n e s)" --to ends --length"#).text(), "1");
    assert_eq!(sandbox.run(r#"solve named.toml "3 4 1 2" --to ring --length"#).text(), "0");
    sandbox.write("copy.toml", sandbox.run("export named.toml").text());
    assert_eq!(sandbox.run("export copy.toml").text(), sandbox.run("export named.toml").text());
    for (names, cause) in [
        ("[named_goals]\nx = '1 1 ? ?'", "appears twice"),
        ("[named_goals]\nx = '<C>'", "no move C"),
        ("[named_goals]\nsolved = '<A>'", "already names"),
        ("[cell_names]\nx = 5", "out of range"),
    ] {
        sandbox.write("bad.toml", format!("{moves}{names}"));
        sandbox.run("info bad.toml").exits(2).complains(cause).complains("bad.toml:5");
    }
}

#[test]
fn what_cannot_be_done_is_refused_with_its_cause() {
    for (line, cause) in [
        ("cube:3 --scramble R --to cros", "did you mean `cross`"),
        ("cube:3 --scramble R --then dr", "--to"),
        ("cube:3 --scramble R --free U,R", "over 1024 arrangements"),
        ("cube:3 --scramble R --to dr --wildcards 2", "cannot have wildcards"),
        ("cube:3 --scramble R --free U --work folder", "no work folder"),
        ("slide:3x3 solved --free U", "U cannot be free"),
        ("slide:3x3 solved --to <U,D>", "permutations"),
        (r#"cube:3 "cycles:(UFR UB)""#, "take a piece apart"),
        (r#"cube:3 "cycles:(UFR UBX)""#, "no cell is named UBX"),
        (r#"pancake:3 "cycles:(1 2)""#, "does not name its cells"),
    ] {
        run(&format!("solve {line}")).exits(2).complains(cause);
    }
    assert!(
        run(r#"solve cube:3 "cycles:(UFR RUF FRU)""#).text().contains("the UFR corner is twisted")
    );
}

#[test]
fn a_list_for_people_is_printed_before_its_search_ends() {
    let sandbox = Sandbox::new();
    let conversation = sandbox.converse("solve cube:3 --scramble R --all --slack 30");
    while conversation.hear() != "Moves     R'" {}
}

#[test]
fn solved_is_the_goal_of_a_level_and_not_the_level() {
    let length = |line: &str| run(&format!("solve {line} --length")).text();
    let (layout, open) = ("klotski BAAC/BAAC/DFFE/DGHE/I..J", ["????"; 5].join("/"));
    assert_eq!(length(&format!("{layout} --to {open} --then solved")), "<=81");
    assert_eq!(length(&format!("{layout} --to solved")), "81");
    assert_eq!(length("ball-sort aaa/bbbb/a --to aaa/bbbb/a --then solved"), "1");
    run("solve klotski AB/C. --to solved").exits(2);
}

#[test]
fn a_move_that_a_guard_needs_is_not_moved_past_it() {
    let sandbox = Sandbox::new();
    let guarded =
        |name, perm, label| format!("{name} = {{ perm = '{perm}', when = {{ 1 = '{label}' }} }}");
    let moves = ["A = '(1 2)'".into(), guarded('B', "(3 4)", 'a'), guarded('C', "(5 6)", 'b')];
    sandbox.write("p.toml", format!("solved = 'a b c d e f'\n[moves]\n{}", moves.join("\n")));
    let all = sandbox.run(r#"solve p.toml "a b d c f e" --free A --all --json"#).exits(0).json();
    assert!(
        all["solutions"].as_array().unwrap().contains(&serde_json::json!(["B", "A", "C", "A"]))
    );
    sandbox.run("scramble p.toml --walk 4 --as moves --seed 1").exits(0);
}

#[test]
fn a_subgroup_is_one_list_of_single_moves() {
    for goal in ["<R U R' U'>", "<U>,<R>", "<R U, F>", "<U,R", "<U,R>>"] {
        run(&format!(r#"solve cube:3 --scramble R --to "{goal}""#)).exits(2);
    }
    assert_eq!(run(r#"solve cube:3 --scramble R --to "⟨ U, R ⟩" --length"#).text(), "0");
}

#[test]
fn an_export_leaves_out_goals_that_its_moves_cannot_name() {
    let sandbox = Sandbox::new();
    sandbox.write("c.toml", sandbox.run("export cube:3 --closure inverses").text());
    assert_eq!(sandbox.run("solve c.toml --scramble R --to cross --length").text(), "1");
}

#[test]
fn free_moves_are_used_only_where_they_help() {
    assert_eq!(
        json("solve cube:3 --scramble R --free y --json")["moves"],
        serde_json::json!(["R'"])
    );
}

#[test]
fn a_scramble_of_no_moves_keeps_its_line() {
    let scrambles = run("scramble slide:2x2 --as moves -n 12 --unique --seed 1").text();
    assert_eq!(
        pipe(scrambles, "solve slide:2x2 --input moves --length").text().lines().count(),
        12
    );
}
