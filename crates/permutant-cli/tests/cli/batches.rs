//! Many inputs in one run.

use std::io::{BufRead, BufReader, Read, Write};

use crate::support::{HARDEST_EIGHT, Process, Sandbox, hopeless_board, pipe, spaced};

const MIXED: &str = "1 2 3 4 5 6 7 0 8\n1 2 3 4 5 6 7 7 0\n2 1 3 4 5 6 7 8 0\n1 2 3 4 5 6 0 7 8\n";

#[test]
fn a_bad_input_loses_no_other() {
    assert_eq!(pipe(MIXED, "solve slide:3x3 --length").exits(2).out, "1\n?\n-1\n2\n");
    let run = pipe(MIXED, "solve slide:3x3 --json").exits(2).complains("standard input:2:");
    let answers = run.json_lines();
    let statuses: Vec<_> = answers.iter().map(|answer| &answer["status"]).collect();
    assert_eq!(statuses, ["optimal", "invalid", "unsolvable", "optimal"]);
    assert_eq!(answers[1]["reason"], "line 2: tile 7 appears twice, and 8 is missing");
}

#[test]
fn a_bad_input_goes_before_a_limit_in_the_exit_status() {
    let line = "solve slide:3x3 --length --max-depth 5";
    assert_eq!(pipe(format!("{HARDEST_EIGHT}\nsolved\n"), line).exits(3).out, "?\n0\n");
    assert_eq!(pipe(format!("1 1 3 4 5 6 7 8 0\n{HARDEST_EIGHT}"), line).exits(2).out, "?\n?\n");
}

#[test]
fn each_answer_comes_before_the_next_question() {
    let sandbox = Sandbox::new();
    let mut talk = sandbox.converse("solve slide --length");
    for _ in 0..3 {
        for (board, length) in [("1 0 3\n4 2 5\n7 8 6", "3"), ("113456780", "?"), ("solved", "0")] {
            talk.say(board);
            assert_eq!(talk.hear(), length);
        }
    }
    talk.input = None;
    assert_eq!(talk.process.exit_code(), Some(2));
}

#[test]
fn answers_do_not_wait_for_a_later_search() {
    let sandbox = Sandbox::new();
    let mut talk = sandbox.converse("solve slide:6x6 --length --memory 64M");
    talk.say(&format!("moves:U\nmoves:U U\nmoves:U U U\n{}", hopeless_board()));
    assert_eq!([talk.hear(), talk.hear(), talk.hear()], ["1", "2", "3"]);
}

#[test]
fn inputs_may_be_scrambles_targets_or_pairs() {
    let lengths = |input, options| pipe(input, &format!("solve magic-square --length {options}"));
    assert_eq!(lengths("B\nA\nB B\n", "--input moves").text(), "3\n1\n2");
    assert_eq!(lengths("B\nA\nB B\n", "--input moves --from solved").text(), "1\n1\n2");
    assert_eq!(lengths("B\nZ\nA\n", "--input moves").exits(2).out, "3\n?\n1\n");
    assert_eq!(lengths("4 ? ? ? ? ? ? ?\n1 ? ? ? ? ? ? ?", "--from solved").text(), "1\n0");
    let pairs = "12345678\n41236785\n41236785\n12345678\n";
    assert_eq!(lengths(pairs, "--input pairs").text(), "1\n3");
}

#[test]
fn a_file_may_have_a_header_and_other_columns() {
    let sandbox = Sandbox::new();
    sandbox.write("boards.csv", "1 2 3\r\n7,1,2,0,3,1\r\n8,0,2,1,3,2\r\n");
    let run = sandbox.run("solve slide --file boards.csv --skip 1 --columns 2-5 --length");
    assert_eq!(run.text(), "1\n2");
    assert_eq!(sandbox.pipe("1 2 0 3", "solve slide --file - --length").text(), "1");
}

#[test]
fn the_inputs_share_the_labels_of_the_goal() {
    let run = pipe("1 1 0 2\n0 1 1 2\n", r#"solve slide:2x2 --to "1 1 2 0" --length"#);
    assert_eq!(run.text(), "1\n2");
}

#[test]
fn a_skipped_title_and_a_wrong_count_are_reported() {
    let titled = pipe("Homework\n1 2 0 3\n", "solve slide:2x2 --length").complains("Homework");
    assert_eq!(titled.text(), "1");
    let short = pipe("5\n1 2 0 3\n0 2 1 3\n", "solve slide:2x2 --length").exits(2);
    assert_eq!(short.complains("standard input:1:").out, "1\n2\n");
    assert_eq!(pipe("", "solve slide:2x2 --length").exits(2).complains("error").out, "");
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let sandbox = Sandbox::new();
    let mut process = Process(sandbox.command("solve slide:2x2 --length").spawn().unwrap());
    let mut input = process.0.stdin.take().unwrap();
    input.write_all(b"1 2 0 3\n").unwrap();
    let answer = BufReader::new(process.0.stdout.take().unwrap()).lines().next();
    assert_eq!(answer.unwrap().unwrap(), "1");
    // Children that other tests are starting may hold the pipe open for a moment.
    while input.write_all(b"1 2 0 3\n").is_ok() {}
    assert_eq!(process.exit_code(), Some(0));
    let mut complaints = String::new();
    process.0.stderr.take().unwrap().read_to_string(&mut complaints).unwrap();
    assert_eq!(complaints, "");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_goes_before_any_other_exit_status() {
    let sandbox = Sandbox::new();
    let lines = [
        "solve slide:3x3 --length",
        "solve slide:3x3 --json 113456780",
        "explore slide:2x2 --max-depth 1",
        "check slide:2x2 solved U",
        "apply slide:2x2 U",
        "export slide:2x2",
        "list",
        "--help",
    ];
    for line in lines {
        let mut command = sandbox.command(line);
        command.stdout(std::fs::File::options().write(true).open("/dev/full").unwrap());
        crate::support::Run::of(command, MIXED.as_bytes()).exits(4).complains("cannot write");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_long_batch_takes_no_more_memory_than_a_short_one() {
    let sandbox = Sandbox::new();
    let mut talk = sandbox.converse("solve pancake:100 --length");
    let mut peak_after = |inputs: usize| {
        talk.say(&vec![spaced(1..=100); inputs].join("\n"));
        (0..inputs).for_each(|_| assert_eq!(talk.hear(), "0"));
        talk.process.peak_memory()
    };
    // Holding all 30,000 would take 24 MB.
    let (short, long) = (peak_after(10), peak_after(30_000));
    assert!(long < short + (10 << 20), "{short} bytes, then {long}");
}

#[test]
fn every_command_is_quiet_when_nobody_reads_its_output() {
    let sandbox = Sandbox::new();
    let lines = [
        "explore lrx:6",
        "scramble slide:3x3 -n 100000000 --seed 1",
        "apply slide:2x2 U",
        "check slide:2x2 moves:U D",
        "shorten slide:2x2 moves:U DUD",
        "info lrx:6",
        "tables list",
        "export lrx:6",
        "list",
        "completions bash",
        "man",
        "--help",
    ];
    for line in lines {
        let (mut command, (reader, writer)) = (sandbox.command(line), std::io::pipe().unwrap());
        drop(reader);
        command.stdout(writer);
        assert_eq!(crate::support::Run::of(command, b"").exits(0).err, "", "{line}");
    }
}

#[test]
fn moves_on_standard_input_may_be_in_any_encoding() {
    let wide: Vec<u8> = "\u{feff}R2\r\nR3\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(pipe(&wide, "apply pancake:3 -").text(), "3 1 2");
    pipe(&wide, r#"check pancake:3 "2 3 1" -"#).exits(0);
}

#[test]
fn a_long_batch_keeps_its_order_its_errors_and_its_limits() {
    let (input, line) = (MIXED.repeat(2) + &"1 2 3 4 5 6 0 7 8\n".repeat(992), "solve slide:3x3");
    let (input, lengths) =
        (input.repeat(6), ("1\n?\n-1\n2\n".repeat(2) + &"2\n".repeat(992)).repeat(6));
    for options in ["--threads 1", "--threads 2", "--from solved", "--first", "--explain"] {
        let run = pipe(&input, &format!("{line} --length {options}"));
        assert_eq!(run.exits(2).complains("standard input:5006:").out, lengths, "{options}");
    }
    let run = pipe(&input, &format!("{line} --length --max-depth 1"));
    assert_eq!(run.exits(2).out, lengths.replace('2', "?"));
    let answers = pipe(&input, &format!("{line} --json")).exits(2).json_lines();
    assert_eq!(answers[..1], answers[5000..5001]);
    assert_eq!(answers[2..5], answers[5002..5005]);
}

#[test]
fn answers_from_a_table_still_come_in_turn() {
    let sandbox = Sandbox::new();
    let mut talk = sandbox.converse("solve pancake:4 --length");
    for _ in 0..1500 {
        talk.say("2 4 1 3");
        assert_eq!(talk.hear(), "4");
    }
}
