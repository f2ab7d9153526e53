//! Ctrl-C, SIGTERM and SIGHUP.

use std::io::{BufRead, BufReader, Read};
use std::thread::sleep;
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::interrupted::incomplete;
use crate::support::{Process, Sandbox, hopeless_board, spaced};

/// Long enough for a search to have begun, which nothing outside the process can see.
const A_WHILE: Duration = Duration::from_millis(700);

const ENDINGS: [(Signal, i32); 2] = [(Signal::SIGTERM, 143), (Signal::SIGHUP, 129)];

fn send(process: &Process, signal: Signal) {
    kill(Pid::from_raw(process.0.id().try_into().unwrap()), signal).unwrap();
}

fn interrupt(process: &Process) {
    send(process, Signal::SIGINT);
}

#[test]
fn it_ends_a_search_with_its_bound_and_spares_the_inputs_not_begun() {
    let sandbox = Sandbox::new();
    let mut talk = sandbox.converse("solve slide:6x6 --json --threads 1");
    talk.say(&format!("solved\n{}", vec![hopeless_board(); 20].join("\n")));
    talk.hear();
    sleep(A_WHILE);
    interrupt(&talk.process);
    assert_eq!(talk.process.exit_code(), Some(130));
    let [answer] = &talk.hear_rest()[..] else { panic!("one input was begun") };
    let answer: serde_json::Value = serde_json::from_str(answer).unwrap();
    assert_eq!(answer["reason"], "the search was interrupted");
    assert!(answer["lower_bound"].as_u64().unwrap() > 0, "{answer}");
}

#[test]
fn it_loses_no_answer_that_was_waiting_for_its_turn() {
    let sandbox = Sandbox::new();
    let mut talk = sandbox.converse("solve slide:6x6 --length --threads 3");
    talk.say(&format!("solved\n{0}\n{0}\nsolved", hopeless_board()));
    talk.hear();
    sleep(A_WHILE);
    interrupt(&talk.process);
    assert_eq!(talk.process.exit_code(), Some(130));
    let answers = talk.hear_rest();
    let is_cut_short = |answer: &String| answer == "?" || answer.starts_with("<=");
    assert!(answers[..2].iter().all(is_cut_short) && answers[2..] == ["0"], "{answers:?}");
}

#[test]
fn it_ends_a_wait_for_input() {
    let sandbox = Sandbox::new();
    let mut talk = sandbox.converse("solve slide --length");
    talk.say("1 2\n0 3\n1 2");
    assert_eq!(talk.hear(), "1");
    interrupt(&talk.process);
    assert_eq!(talk.process.exit_code(), Some(130));
    assert!(talk.hear_rest().is_empty());
}

#[test]
fn it_ends_a_wait_for_the_board_s_shape() {
    let sandbox = Sandbox::new();
    let mut talk = sandbox.converse("solve slide --length");
    // More than a pipe holds, so the process is reading by the time that this returns.
    talk.say(&format!("# {}", "-".repeat(1 << 20)));
    interrupt(&talk.process);
    assert_eq!(talk.process.exit_code(), Some(130));
}

#[test]
fn it_ends_a_count_with_the_layers_done() {
    let sandbox = Sandbox::new();
    let mut talk = sandbox.converse("explore lrx:30 --csv --time 1h");
    sleep(A_WHILE);
    interrupt(&talk.process);
    assert_eq!(talk.process.exit_code(), Some(130));
    assert_eq!(talk.hear_rest()[..3], ["distance,states", "0,1", "1,3"]);
}

#[test]
fn a_second_one_ends_a_run_that_cannot_print() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("solve slide:2x2 --file boards.txt");
    sandbox.write("boards.txt", "1 2 0 3\n".repeat(50_000));
    let mut process = Process(command.spawn().unwrap());
    process.0.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    for _ in 0..2 {
        sleep(A_WHILE);
        assert!(process.0.try_wait().unwrap().is_none());
        interrupt(&process);
    }
    assert_eq!(process.exit_code(), Some(130));
}

#[test]
fn the_other_signals_keep_the_best_solution_the_list_and_the_counts() {
    for (signal, status) in ENDINGS {
        let sandbox = Sandbox::new();
        let ended = |line: &str| {
            let mut talk = sandbox.converse(line);
            sleep(3 * A_WHILE);
            send(&talk.process, signal);
            let answer: serde_json::Value = serde_json::from_str(&talk.hear()).unwrap();
            assert_eq!(talk.process.exit_code(), Some(status), "{line}");
            answer
        };
        let best =
            ended(&format!(r#"solve slide:6x6 "{}" --fast --time 1h --json"#, hopeless_board()));
        assert_eq!(best["status"], "found");
        incomplete(&ended("solve lrx:9 --scramble X --all --slack 99 --json"), "interrupted");
        let count = format!("explore lrx:30 --json --time 1h --work {signal}");
        let depth = ended(&count)["depth"].as_u64().unwrap();
        let kept = sandbox.run(&format!("{count} --max-depth 3")).exits(3).complains("carrying on");
        assert!(depth > 3 && kept.json()["counts"][2] == 6);
    }
}

#[test]
fn a_hang_up_that_is_ignored_stays_so() {
    let sandbox = Sandbox::new();
    let command = &mut sandbox.launched(&["nohup"], "explore lrx:30 --json --time 2s");
    let mut process = Process(command.spawn().unwrap());
    sleep(A_WHILE);
    send(&process, Signal::SIGHUP);
    assert_eq!(process.exit_code(), Some(3));
}

#[test]
fn output_that_has_gone_loses_no_row_of_the_submission() {
    let sandbox = Sandbox::new();
    let (solved, turn) = (Vec::from_iter(0..40), Vec::from_iter((1..40).chain([0])));
    let swap = Vec::from_iter([1, 0].into_iter().chain(2..40));
    let moves = format!("{{'r': {turn:?}, 's': {swap:?}}}");
    sandbox.write("info.csv", format!("puzzle_type,allowed_moves\nring,\"{moves}\"\n"));
    let row = |id: usize, state: &[usize]| {
        let [goal, start] = [&solved[..], state].map(|state| spaced(state).replace(' ', ";"));
        format!("{id},ring,{goal},{start},0\n")
    };
    let mixed = |step: usize| Vec::from_iter((0..40).map(|cell| cell * step % 40));
    let rows = [row(0, &swap), row(1, &mixed(7)), row(2, &mixed(11)), row(3, &mixed(13))].concat();
    let header = "id,puzzle_type,solution_state,initial_state,num_wildcards";
    sandbox.write("rows.csv", format!("{header}\n{rows}"));
    let line =
        "solve info.csv --file rows.csv --fast --time 1h --threads 3 --submission s.csv --json";
    let mut process = Process(sandbox.command(line).spawn().unwrap());
    BufReader::new(process.0.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    drop(process.0.stderr.take());
    sleep(4 * A_WHILE);
    send(&process, Signal::SIGHUP);
    assert_eq!(process.exit_code(), Some(129));
    assert_eq!(sandbox.read("s.csv").lines().count(), 5);
}
