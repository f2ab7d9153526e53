//! `--max-depth`, `--time` and `--memory` end a search with the bound proved so far.

use crate::support::{HARDEST_EIGHT, Run, Sandbox, hopeless_board, pipe, run, spaced};

#[test]
fn the_depth_limit_is_exact_and_its_bound_is_true() {
    for (problem, length) in
        [(format!(r#"slide:3x3 "{HARDEST_EIGHT}""#), 31), ("magic-square 41236785".into(), 3)]
    {
        let solve = |depth| run(&format!("solve {problem} --json --max-depth {depth}"));
        for depth in [0, length / 2, length - 1] {
            let answer = solve(depth).exits(3).says(r#"{"status":"stopped","lower_bound":"#).json();
            let bound = answer["lower_bound"].as_u64().unwrap();
            assert!(depth < bound && bound <= length, "{problem} to {depth}: {answer}");
            assert_eq!(answer["reason"], "the depth limit was reached");
        }
        assert_eq!(solve(length).exits(0).json()["length"], length);
    }
}

#[test]
fn the_time_limit_is_for_each_input() {
    let hard = hopeless_board();
    let inputs = format!("{hard}\n{hard}\nmoves:U L\n");
    let answers = pipe(inputs, "solve slide:6x6 --json --time 0.5s --threads 1").exits(3);
    let answers = answers.json_lines();
    for answer in &answers[..2] {
        assert_eq!(answer["reason"], "the time limit was reached");
        assert!(answer["lower_bound"].as_u64().unwrap() > 0, "{answer}");
    }
    assert_eq!(answers[2]["length"], 2);
}

#[test]
fn with_length_alone_the_bound_is_a_note() {
    let inputs = format!("solved\n{}\n", hopeless_board());
    let run = pipe(inputs, "solve slide:6x6 --length --time 1s").exits(3);
    let note = "note: input 2: the time limit was reached; any solution takes at least ";
    assert!(run.complains(note).out.starts_with("0\n<="));
}

#[test]
#[cfg(target_os = "linux")]
fn the_memory_limit_caps_the_whole_process() {
    // The time limit is for an engine that needs no memory to go on.
    for (puzzle, state) in [
        ("lrx:30", spaced((1..=30).rev())),
        ("slide:6x6", hopeless_board()),
        ("slide:5x5 --threads 200", format!("0 {}", spaced((1..25).rev()))),
        ("pancake:400", spaced((1..=400).map(|cell| cell * 7 % 401))),
    ] {
        let sandbox = Sandbox::new();
        let mut talk = sandbox.converse(&format!("solve {puzzle} --json --memory 32M --time 2s"));
        talk.say(&state);
        assert!(talk.hear().ends_with(r#" limit was reached"}"#));
        let peak = talk.process.peak_memory();
        assert!(peak <= 32 << 20, "{puzzle} took {peak} bytes");
        talk.input = None;
        assert_eq!(talk.process.exit_code(), Some(3));
    }
}

#[test]
fn a_cube_of_eleven_moves_is_proved_in_little_memory() {
    // A debug build has more code.
    let memory = if cfg!(debug_assertions) { "29M" } else { "24M" };
    let line =
        format!(r#"solve cube:3 --scramble "R U F2 D' L B2 U' R2 F D L'" --memory {memory}"#);
    assert_eq!(run(&format!("{line} --json")).exits(0).json()["length"], 11);
}

#[test]
fn a_count_that_is_cut_short_says_so() {
    let cut = |limit: &str| run(&format!("explore lrx:30 --json {limit}")).exits(3).json();
    assert_eq!(cut("--max-depth 2")["counts"], serde_json::json!([1, 3, 6]));
    for (limit, cause) in [("--memory 16M --time 1h", "memory"), ("--time 200ms", "time")] {
        let census = cut(limit);
        assert_eq!(census["complete"], false);
        assert_eq!(census["reason"], format!("the {cause} limit was reached"));
    }
    assert!(cut("--memory 16M")["reason"].as_str().unwrap().contains("the whole count needs"));
    run("explore lrx:30 --max-depth 2").exits(3).says("more states may lie farther");
    run("explore lrx:30 --max-depth 2 --csv").exits(3).complains("the depth limit");
}

#[test]
fn the_memory_that_a_count_asks_for_is_enough() {
    let count = |memory: &str| run(&format!("explore pancake:11 --json --memory {memory}"));
    let refused = count("28M").exits(3).json();
    let (_, figure) = refused["reason"].as_str().unwrap().split_once("about ").unwrap();
    assert_eq!(count(figure.split(' ').next().unwrap()).exits(0).json()["states"], 39_916_800);
}

/// The figure that a refusal gives.
#[track_caller]
fn needed(run: Run) -> String {
    let run = run.exits(3).complains("the puzzle needs about ");
    run.err.split("about ").nth(1).unwrap().split(' ').next().unwrap().into()
}

/// The exit status, and the most memory that was seen.
#[cfg(target_os = "linux")]
fn measured(sandbox: &Sandbox, line: &str) -> (Option<i32>, u64) {
    let mut command = sandbox.command(line);
    command.stdout(std::process::Stdio::null());
    let mut process = crate::support::Process(command.spawn().unwrap());
    let peak = process.last_peak_memory();
    (process.exit_code(), peak)
}

#[test]
fn a_puzzle_too_large_for_the_memory_limit_is_refused_by_every_command() {
    for command in [
        r#"solve cube:104 --scramble "R U""#,
        "explore cube:104",
        "scramble cube:104",
        "info cube:104",
        "tables build cube:104",
        "shorten cube:104 moves:R R'",
        "check cube:104 moves:R R' --optimal",
    ] {
        let figure = needed(run(&format!("{command} --time 100ms --memory 256M")));
        let megabytes: f64 = figure.trim_end_matches('M').parse().unwrap();
        assert!((550.0..750.0).contains(&megabytes), "{command}: {figure}");
    }
    run("solve pancake:4 solved --memory 1K").exits(3).complains("raise --memory");
}

#[test]
#[cfg(target_os = "linux")]
fn the_memory_that_a_puzzle_asks_for_is_enough() {
    let sandbox = Sandbox::new();
    sandbox.write("ring", format!("closure = 'powers'\n[moves]\nA = '({})'", spaced(1..=1500)));
    for puzzle in ["cube:40 --metric quarter --moves U,R", "pancake:2000", "ring", "lrx:30000"] {
        let line = format!("solve {puzzle} solved --length --memory");
        let figure = needed(sandbox.run(&format!("{line} 24M")));
        let (status, peak) = measured(&sandbox, &format!("{line} {figure}"));
        let most = permutant::parse_size(&figure).unwrap();
        assert!(status == Some(0) && peak <= most, "{puzzle}: {status:?}, {peak} of {figure}");
    }
}

#[test]
fn loading_counts_towards_the_limits_but_a_wait_for_input_does_not() {
    run("solve cube:104 --scramble R --time 100ms").exits(3).complains("before the work");
    run("solve lrx:4 --scramble (LX)40000000 --time 100ms").exits(3).complains("before the work");
    let sandbox = Sandbox::new();
    let moves: String = (0..200_000).map(|number| format!("A{number} = '(1 2)'\n")).collect();
    sandbox.write("long.toml", format!("[moves]\n{moves}"));
    sandbox.run("info long.toml --memory 24M").exits(3).complains("before the work began");
    let mut talk = sandbox.converse("solve slide --length --time 400ms");
    std::thread::sleep(std::time::Duration::from_millis(800));
    talk.say("1 2\n0 3\n1 2");
    assert_eq!(talk.hear(), "1");
}

#[test]
#[cfg(target_os = "linux")]
fn a_limit_on_the_address_space_is_never_an_abort() {
    let sandbox = Sandbox::new();
    let limited = |kilobytes: u32, line: &str| {
        let script = format!("ulimit -v {kilobytes} && exec \"$@\"");
        Run::of(sandbox.launched(&["sh", "-c", &script, "sh"], line), b"")
    };
    let line = r#"solve pancake:4096 --scramble "R7 R900" --json"#;
    let answer = limited(300_000, line);
    assert!(matches!(answer.code, Some(0 | 3)) && answer.json()["status"].is_string());
    needed(limited(150_000, line));
    limited(100_000, "explore lrx:30 --time 1h --json").exits(3).says("the memory limit");
    limited(100_000, "apply lrx:4 (L)100000000").exits(3).complains("no more memory");
}

#[test]
#[cfg(target_os = "linux")]
fn a_long_list_of_solutions_is_printed_within_the_memory_limit() {
    // The blank crosses a board of like tiles in any order of 9 steps down and 10 to the right.
    let (sandbox, tiles) = (Sandbox::new(), spaced([1; 109]));
    let line = format!(r#"solve slide:10x11 --to "{tiles} 0" --all --json --memory 45M"#);
    let mut talk = sandbox.converse(&line);
    talk.say(&format!("0 {tiles}"));
    let answer: serde_json::Value = serde_json::from_str(&talk.hear()).unwrap();
    assert_eq!(answer["solutions"].as_array().unwrap().len(), 92_378);
    assert!(talk.process.peak_memory() <= 45 << 20);
}

#[test]
#[cfg(target_os = "linux")]
fn every_command_that_searches_keeps_to_the_memory_limit() {
    let (scramble, turns) = ("R U F' D2 L B' U2 R' F D L2 B U' R2 F2 D' L' B2", "R U ".repeat(105));
    let undone = "B2 L D F2 R2 U B' L2 D' F' R U2 B L' D2 F U' R'";
    let lines = [
        "explore lrx:30 --time 1s".into(),
        "explore pancake:11".into(),
        "explore loopover:5x5 --time 1s".into(),
        "explore loopover:4x4 --time 1s --work w".into(),
        "scramble cube:3 --distance 16 --time 1s".into(),
        "scramble pancake:11 --distance 12 --time 1s".into(),
        "info cube:5".into(),
        format!(r#"check cube:3 "moves:{scramble}" "{undone}" --optimal --time 1s"#),
        format!(r#"shorten cube:3 "moves:{scramble}" "{turns} {undone}" --time 1s"#),
        format!(r#"solve cube:3 --scramble "{scramble}" --fast"#),
        format!(r#"solve cube:3 --scramble "{scramble}" --time 1s --work s"#),
        "tables build slide:4x4 --time 2s".into(),
    ];
    for line in lines {
        let sandbox = Sandbox::new();
        let mut command = sandbox.command(&format!("{line} --memory 40M"));
        command.stdout(std::process::Stdio::null());
        let mut process = crate::support::Process(command.spawn().unwrap());
        let peak = process.last_peak_memory();
        assert!(peak <= 40 << 20, "{line} took {peak} bytes");
        assert!(matches!(process.exit_code(), Some(0 | 3)), "{line}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn drawn_steps_are_printed_as_they_are_made() {
    // The drawings take 40 MB.
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(r#"apply slide:30x30 "(U D)5000" --steps"#);
    command.stdout(std::process::Stdio::null());
    let mut process = crate::support::Process(command.spawn().unwrap());
    assert!(process.last_peak_memory() <= 32 << 20);
    assert_eq!(process.exit_code(), Some(0));
}

/// The standard library finds a container's share of the cores in the same call.
#[test]
#[cfg(target_os = "linux")]
fn no_more_threads_search_than_there_are_cores_to_use() {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let cores = status.split("Cpus_allowed_list:").nth(1).unwrap().trim_start();
    let first = cores.split(|c: char| !c.is_ascii_digit()).next().unwrap();
    let most_threads = |options: &str| {
        let (sandbox, line) =
            (Sandbox::new(), format!("explore lrx:30 --json --time 1s {options}"));
        let mut command = sandbox.launched(&["taskset", "-c", first], &line);
        command.stdout(std::process::Stdio::null());
        let mut process = crate::support::Process(command.spawn().unwrap());
        let (folder, mut most) = (format!("/proc/{}/task", process.0.id()), 0);
        while process.0.try_wait().unwrap().is_none() {
            most = most.max(std::fs::read_dir(&folder).map_or(0, Iterator::count));
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        most
    };
    let usual = most_threads("");
    assert_eq!(usual, most_threads("--threads 1"));
    assert!(usual < most_threads("--threads 3"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_large_board_keeps_to_the_memory_limit_or_says_that_it_cannot() {
    let sandbox = Sandbox::new();
    sandbox.write("board", sandbox.run("scramble slide:150x150 --seed 1").out);
    let line = "solve slide:150x150 --file board --fast --json --time 2s --memory";
    let mut command = sandbox.command(&format!("{line} 64M"));
    command.stdout(std::process::Stdio::null());
    let mut process = crate::support::Process(command.spawn().unwrap());
    let peak = process.last_peak_memory();
    assert!(peak <= 64 << 20, "{peak} bytes");
    assert!(matches!(process.exit_code(), Some(0 | 3)));
    needed(sandbox.run(&format!("{line} 30M")));
}
