//! Runs under Open MPI's `mpirun`, on this machine.

use std::fs;
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use crate::support::{Process, Run, Sandbox};
use crate::work::{BOARDS, COUNTS, sandbox};

fn launched(sandbox: &Sandbox, ranks: usize, wrapper: &[&str], line: &str) -> Command {
    let mpirun = ["mpirun", "--oversubscribe", "--host", "localhost", "-np", &ranks.to_string()];
    let mut command = sandbox.launched(&[&mpirun, wrapper].concat(), line);
    // Tests often run in a container, where root is the only user.
    command.env("OMPI_ALLOW_RUN_AS_ROOT", "1").env("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1");
    command.env("OMPI_MCA_btl", "self,vader").env("OMPI_MCA_orte_tmpdir_base", sandbox.path(""));
    command
}

fn on(sandbox: &Sandbox, ranks: usize, line: &str) -> Run {
    Run::of(launched(sandbox, ranks, &[], line), b"")
}

#[test]
fn one_to_four_ranks_give_the_counts_of_one_process() {
    let sandbox = sandbox();
    for (index, puzzle) in COUNTS.into_iter().enumerate() {
        let line = format!("explore {puzzle} --json");
        let expected = sandbox.run(&line).text();
        for ranks in 1..=4 {
            assert_eq!(on(&sandbox, ranks, &line).text(), expected, "{puzzle} on {ranks}");
        }
        let line = format!("{line} --work w{index}");
        on(&sandbox, 3, &format!("{line} --max-depth 11")).exits(3);
        assert_eq!(on(&sandbox, 2, &line).complains("from distance 11").text(), expected);
    }
}

#[test]
fn one_to_four_ranks_give_the_answers_of_one_process() {
    let (sandbox, line) = (sandbox(), "solve slide:4x4 --first --json");
    let input = BOARDS.to_owned() + &sandbox.run("scramble slide:4x4 -n 30 --distance 25").out;
    let expected = sandbox.pipe(&input, line).text();
    for ranks in 1..=4 {
        let run = Run::of(launched(&sandbox, ranks, &[], line), input.as_bytes());
        assert_eq!(run.text(), expected, "{ranks} ranks");
    }
}

#[test]
fn only_rank_0_prints() {
    let sandbox = sandbox();
    for line in ["list", "--version", "solve lrx:5 moves:L", "explore lrx:5"] {
        assert_eq!(on(&sandbox, 3, line).text(), sandbox.run(line).text());
    }
    for line in ["explore nothing", "explore lrx:5 --nothing", "explore lrx:5 --work boards.txt"] {
        assert_eq!(on(&sandbox, 3, line).exits(2).err.matches("error: ").count(), 1, "{line}");
    }
}

#[test]
fn a_run_that_loses_a_rank_resumes_from_its_checkpoint() {
    let (sandbox, line) = (sandbox(), "explore lrx:11 --json --work w");
    let wrapper = ["sh", "-c", "echo $$ > pid$OMPI_COMM_WORLD_RANK; exec \"$@\"", "sh"];
    let mut process = Process(launched(&sandbox, 3, &wrapper, line).spawn().unwrap());
    // The slabs of a distance are written once the one before is saved.
    let is_saved = |entry: fs::DirEntry| {
        let name = entry.file_name().into_string().unwrap();
        name.ends_with(".slabs") && name.split('-').nth(2) != Some("0")
    };
    while !fs::read_dir(sandbox.path("w")).into_iter().flatten().flatten().any(is_saved) {
        assert!(process.0.try_wait().unwrap().is_none());
        sleep(Duration::from_millis(1));
    }
    let rank = nix::unistd::Pid::from_raw(sandbox.read("pid2").trim().parse().unwrap());
    nix::sys::signal::kill(rank, nix::sys::signal::SIGKILL).unwrap();
    assert_ne!(process.exit_code(), Some(0));
    let resumed = on(&sandbox, 2, line).complains("carrying on");
    assert_eq!(resumed.text(), sandbox.run("explore lrx:11 --json").text());
}

#[test]
fn ranks_with_other_arguments_are_refused_unless_each_is_to_work_alone() {
    let (sandbox, line) = (sandbox(), "solve lrx:5 --length");
    let own_state = ["sh", "-c", "exec \"$@\" moves:L$((OMPI_COMM_WORLD_RANK + 1))", "sh"];
    let mut command = launched(&sandbox, 2, &own_state, line);
    Run::of(launched(&sandbox, 2, &own_state, line), b"").exits(2).complains("PERMUTANT_MPI=off");
    command.env("PERMUTANT_MPI", "off");
    let mut lengths: Vec<_> = Run::of(command, b"").text().lines().map(String::from).collect();
    lengths.sort();
    assert_eq!(lengths, ["1", "2"]);
}
