//! Ctrl-C.

use std::io::Read;
use std::thread::sleep;
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::support::{Process, Sandbox, hopeless_board};

/// Long enough for a search to have begun, which nothing outside the process can see.
const A_WHILE: Duration = Duration::from_millis(700);

fn interrupt(process: &Process) {
    kill(Pid::from_raw(process.0.id().try_into().unwrap()), Signal::SIGINT).unwrap();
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
