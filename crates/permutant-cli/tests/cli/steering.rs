//! `--explain`, `--engine` and `--effort`.

use serde_json::Value;

use crate::support::Sandbox;

/// Each answer without its seconds, and the explanations.
fn course(sandbox: &Sandbox, line: &str) -> (Vec<Value>, String) {
    let run = sandbox.run(&format!("{line} --threads 1 --no-cache --json --explain"));
    let mut answers = run.json_lines();
    answers.iter_mut().for_each(|answer| assert!(answer["stats"]["seconds"].take().is_f64()));
    (answers, run.err)
}

#[test]
fn one_thread_takes_the_same_course_in_every_run() {
    let sandbox = Sandbox::new();
    for (puzzle, count, options) in [
        ("slide:4x4", 6, ""),
        ("slide:3x3", 300, ""),
        ("pancake:10", 200, ""),
        ("topspin:12,4", 3, "--first"),
        ("cube:3", 2, "--effort 6"),
        ("cube:3", 2, "--fast --effort 5"),
        ("slide:7x7", 2, "--fast --effort 4"),
        ("pancake:60", 2, "--fast --effort 3"),
    ] {
        sandbox.write("in.txt", sandbox.run(&format!("scramble {puzzle} -n {count} --seed 1")).out);
        let line = format!("solve {puzzle} --file in.txt {options}");
        let [first, second] = std::thread::scope(|scope| {
            [(); 2].map(|()| scope.spawn(|| course(&sandbox, &line))).map(|run| run.join().unwrap())
        });
        assert_eq!(first.0.len(), count, "{line}");
        assert!(first == second, "{line}");
    }
}

#[test]
fn each_engine_gives_the_same_length_or_says_why_it_cannot() {
    let sandbox = Sandbox::new();
    let (board, ring) = ("slide:3x3 413026758", r#"lrx:6 "3 1 2 6 5 4""#);
    for (input, refusing, cause) in
        [(board, "ida-permutation", "no slides"), (ring, "ida-sliding", "one blank")]
    {
        let length = sandbox.run(&format!("solve {input} --json")).json()["length"].take();
        for engine in ["bidirectional", "lookup", "ida-sliding", "ida-permutation", "ida-general"] {
            let run = sandbox.run(&format!("solve {input} --engine {engine} --json --explain"));
            if engine == refusing {
                run.exits(2).complains(cause);
            } else {
                let answer = run.exits(0).complains(&format!("{engine} runs")).json();
                assert_eq!(
                    (&answer["length"], &answer["stats"]["engine"]),
                    (&length, &engine.into())
                );
            }
        }
    }
    sandbox.run("solve cube:3 --scramble R --engine lookup").exits(2).complains("too many");
    let short =
        sandbox.run(r#"solve cube:3 --scramble "R U F" --engine suboptimal --effort 9 --json"#);
    assert_eq!(short.exits(0).json()["status"], "found");
}

#[test]
fn effort_stops_a_search_and_takes_the_place_of_time() {
    let sandbox = Sandbox::new();
    sandbox.write("in.txt", sandbox.run("scramble slide:5x5 --seed 1").out);
    let (answers, _) = course(&sandbox, "solve slide:5x5 --file in.txt --effort 3");
    assert_eq!(answers[0]["reason"], "the effort limit was reached");
    assert!((300_000..6_000_000).contains(&answers[0]["stats"]["nodes"].as_u64().unwrap()));
    sandbox.run("solve slide:5x5 --file in.txt --effort 3 --time 1s").exits(2);
    assert!(sandbox.run("solve slide:3x3 413026758 --json").json().get("stats").is_none());
}

#[test]
fn stats_name_the_tables_and_pass_through_a_work_folder() {
    let sandbox = Sandbox::new();
    let line = r#"solve slide:4x4 "2 5 3 8/9 0 14 4/13 6 1 7/10 15 12 11" --work w"#;
    let stats = |line| course(&sandbox, line).0[0]["stats"].take();
    assert_eq!([stats(line), stats(line)].map(|s| s["engine"].clone()), ["ida-sliding", "journal"]);
    let tables = stats(r#"solve pancake:7 "2 4 6 1 3 5 7" --engine lookup"#)["tables"].take();
    assert_eq!(tables[0], "pancake:7: the distances of all 5040 states to a goal");
}

#[test]
fn a_chosen_engine_is_refused_for_its_own_reason_and_no_other() {
    let sandbox = Sandbox::new();
    sandbox.write("cube.txt", sandbox.run("scramble cube:3 --seed 1").out);
    let fast = "solve cube:3 --file cube.txt --engine lookup --fast --effort 20";
    sandbox.run(fast).exits(2).complains("too many");
    // However often its table runs out of time, that is all that went wrong.
    sandbox.write("stacks.txt", sandbox.run("scramble pancake:12 -n 25 --seed 1").out);
    let line = "solve pancake:12 --file stacks.txt --engine lookup --time 0.1 --threads 1 --json";
    let answers = sandbox.run(line).json_lines();
    assert_eq!(answers.iter().filter(|answer| answer["lower_bound"].is_u64()).count(), 25);
}

#[test]
fn a_board_with_wildcards_gets_the_same_lists_from_every_engine() {
    let sandbox = Sandbox::new();
    let boards = [("", 12), ("--unsolvable", 12)].map(|(kind, count)| {
        sandbox.run(&format!("scramble slide:3x3 -n {count} --seed 1 {kind}")).out
    });
    sandbox.write("boards.txt", boards.concat());
    for options in ["--wildcards 2", "--wildcards 3", "--wildcards 2 --metric multi"] {
        let line = format!("solve slide:3x3 --file boards.txt --all --json {options} --engine");
        let [plain, sliding, general] = ["bidirectional", "ida-sliding", "ida-general"]
            .map(|engine| sandbox.run(&format!("{line} {engine}")).exits(0).out);
        assert!(sliding == plain && general == plain, "{options}");
    }
}

#[test]
fn a_short_solution_has_the_lower_bound_of_the_heuristics() {
    let sandbox = Sandbox::new();
    let stack = sandbox.run("scramble pancake:500 --seed 1").text();
    let sizes =
        Vec::from_iter(stack.split(' ').map(|size| size.parse::<u32>().unwrap()).chain([501]));
    let gaps = sizes.windows(2).filter(|pair| pair[0].abs_diff(pair[1]) > 1).count();
    let answer = sandbox.pipe(stack, "solve pancake:500 --fast --effort 20 --json").json();
    assert_eq!(answer["lower_bound"], gaps);
}

#[test]
fn moves_that_commute_are_solved_by_linear_algebra() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "lights.toml",
        "solved = 'a a a'\norientations = 2\n[moves]\nA = '(1^1)(2^1)'\nB = '(2^1)(3^1)'\n",
    );
    let answer = sandbox.pipe("a^1 a a^1", "solve lights.toml --json --explain").json();
    assert_eq!((&answer["length"], &answer["stats"]["engine"]), (&2.into(), &"linear".into()));
    sandbox.run("solve lrx:5 moves:X --engine linear").exits(2).complains("all commute");
}

#[test]
fn inputs_that_end_in_their_first_passes_earn_tables() {
    let pairs = (1..=16).flat_map(|a| [(a, a + 1), (a, a + 4)]);
    let swaps = pairs.filter(|&(a, b)| b <= 16 && (b == a + 4 || a % 4 > 0));
    let swaps: String = swaps.map(|(a, b)| format!("s{a}t{b}x = '({a} {b})'\n")).collect();
    let sandbox = Sandbox::new();
    sandbox.write("grid.toml", format!("[moves]\n{swaps}"));
    sandbox.write("states", "9 12 6 13 15 11 16 1 8 7 2 10 14 5 4 3\n".repeat(20));
    let line = "solve grid.toml --file states --length --engine ida-general --threads 1 --explain";
    sandbox.run(line).exits(0).complains("got additive tables");
}
