//! Kaggle's submissions: made, merged, and never lost.

use crate::support::{Sandbox, spaced};

const INFO: &str = "puzzle_type,allowed_moves\n\
    a,\"{'r': [1, 2, 3, 0], 's': [1, 0, 2, 3]}\"\nb,\"{'s': [1, 0]}\"\n";
const HEADER: &str = "id,puzzle_type,solution_state,initial_state,num_wildcards\n";
const ROWS: &str = "0,a,A;B;C;D,B;C;D;A,0\n1,b,A;B,B;A,2\n2,b,A;B,B;A,0\n10,a,A;B;C;D,D;B;A;C,0\n";
const SOLVE: &str = "solve info.csv --file rows.csv --fast --length --submission out.csv";
const ANSWERS: &str = "id,moves\n0,-r\n1,\n2,s\n10,r.s\n";

fn contest() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("info.csv", INFO);
    sandbox.write("rows.csv", [HEADER, ROWS].concat());
    sandbox
}

#[test]
fn a_new_file_gets_the_columns_of_its_contest() {
    let sandbox = contest();
    sandbox.run(SOLVE).exits(0).complains("4 rows and 4 moves; 4 new or shorter");
    assert_eq!(sandbox.read("out.csv"), ANSWERS);
    sandbox.write("info.json", r#"{"central_state": [0, 1, 2], "generators": {"L": [1, 2, 0]}}"#);
    sandbox.write("test.csv", "initial_state_id,initial_state\n7,\"1,2,0\"\n");
    sandbox.run("solve info.json --file test.csv --submission paths.csv").exits(0);
    assert_eq!(sandbox.read("paths.csv"), "initial_state_id,path\n7,L.L\n");
    sandbox
        .run("solve info.json --file test.csv --submission out.csv")
        .exits(2)
        .complains("columns");
    assert_eq!(sandbox.read("out.csv"), ANSWERS);
}

#[test]
fn the_shorter_valid_answer_is_kept_and_other_rows_stay() {
    let sandbox = contest();
    sandbox.write("out.csv", "id,moves\n99,x.y\n0,r.r.r\n2,-s\n10,r\n");
    sandbox.run(SOLVE).exits(0).complains("id 10 is no solution").complains("3 new or shorter");
    assert_eq!(sandbox.read("out.csv"), format!("{ANSWERS}99,x.y\n"));
    assert!(sandbox.read("out.old1.csv").contains("\n10,r\n"));
    // A run that finds nothing takes nothing away, and fewer wildcards spoil no answer.
    sandbox.write("out.csv", "id,moves\n0,r.r.r\n1,\n10,r\n");
    sandbox.run(&format!("{SOLVE} --max-depth 0")).exits(3);
    sandbox.run(&format!("{SOLVE} --type b --wildcards 0")).exits(0);
    assert_eq!(sandbox.read("out.csv"), "id,moves\n0,r.r.r\n1,\n2,s\n10,r\n");
}

#[test]
fn it_is_read_as_people_save_it() {
    let sandbox = contest();
    for saved in [
        "\u{feff}ID;Moves\r\n99;\"x.y\"\r\n;\r\n",
        "My best so far\n\nmoves\tid\nx.y\t99.0",
        ",id,moves\n0, 99, x.y\n",
        "id,moves\n99,'x.y\n0,r.r.r\n0,-r\n",
    ] {
        sandbox.write("out.csv", saved);
        sandbox.run(SOLVE).exits(0);
        assert_eq!(sandbox.read("out.csv"), format!("{ANSWERS}99,x.y\n"), "{saved}");
    }
}

#[test]
fn any_other_file_is_refused_and_left_alone() {
    let sandbox = contest();
    for (other, complaint) in [
        (INFO, "not a submission"),
        ("id,moves,notes\n0,r,mine\n", "no column notes"),
        ("id,moves\n0,r,r,r\n", "4 fields"),
    ] {
        sandbox.write("out.csv", other);
        assert_eq!(sandbox.run(SOLVE).exits(2).complains(complaint).out, "");
        assert_eq!(sandbox.read("out.csv"), other);
    }
    sandbox.pipe("2 1 3\n", "solve pancake:3 --submission new.csv").exits(2).complains("ids");
    sandbox.run(&format!("{SOLVE} --closure powers")).exits(2).complains("cannot be used");
}

#[test]
fn an_answer_is_saved_while_an_earlier_row_is_still_searched() {
    let sandbox = contest();
    let list = |cells: Vec<usize>, gap| spaced(cells).replace(' ', gap);
    let (shift, swap) = ((1..60).chain([0]).collect(), [1, 0].into_iter().chain(2..60).collect());
    let moves = format!("c,\"{{'r': [{}], 's': [{}]}}\"\n", list(shift, ", "), list(swap, ", "));
    sandbox.write("info.csv", INFO.to_owned() + &moves);
    let (goal, start) = (list((0..60).collect(), ";"), list((0..60).rev().collect(), ";"));
    sandbox.write("rows.csv", format!("{HEADER}5,c,{goal},{start},0\n{ROWS}"));
    sandbox.write("out.csv", "id,moves\n");
    let talk = sandbox.converse("solve info.csv --file rows.csv --threads 2 --submission out.csv");
    sandbox.wait_for("out.csv", |text| text == ANSWERS);
    drop(talk);
    assert_eq!(sandbox.read("out.csv"), ANSWERS);
}

#[test]
fn rows_that_another_run_adds_meanwhile_are_kept() {
    let sandbox = contest();
    let mut talk = sandbox.converse("solve info.csv --length --submission out.csv");
    talk.say(&format!("{HEADER}0,a,A;B;C;D,B;C;D;A,0"));
    sandbox.wait_for("out.csv", |text| text.contains("-r"));
    sandbox.run(&format!("{SOLVE} --type b")).exits(0);
    talk.say("10,a,A;B;C;D,D;B;A;C,0");
    talk.input = None;
    assert_eq!(talk.process.exit_code(), Some(0));
    assert_eq!(sandbox.read("out.csv"), ANSWERS);
}

#[test]
fn a_shorter_answer_that_another_run_writes_meanwhile_is_kept() {
    let sandbox = contest();
    sandbox.write("out.csv", "id,moves\n0,r.r.r\n");
    let mut talk = sandbox.converse("solve info.csv --length --max-depth 0 --submission out.csv");
    talk.say(&format!("{HEADER}0,a,A;B;C;D,B;C;D;A,0\n1,b,A;B,B;A,2"));
    sandbox.wait_for("out.csv", |text| text.ends_with("1,\n"));
    sandbox.run(&format!("{SOLVE} --type a")).exits(0);
    talk.say("2,b,A;B,A;B,0");
    talk.input = None;
    assert_eq!(talk.process.exit_code(), Some(3));
    assert_eq!(sandbox.read("out.csv"), "id,moves\n0,-r\n1,\n2,\n10,r.s\n");
}

#[test]
fn more_wildcards_than_the_contest_allows_are_refused() {
    let sandbox = contest();
    sandbox.write("out.csv", ANSWERS);
    sandbox.run(&format!("{SOLVE} --wildcards 4")).exits(2).complains("than the contest does");
    assert_eq!(sandbox.read("out.csv"), ANSWERS);
}

#[test]
fn three_runs_at_once_keep_every_row() {
    let sandbox = contest();
    let ids = |run: usize| run * 4..run * 4 + 4;
    for run in 0..3 {
        let rows = String::from_iter(ids(run).map(|id| format!("{id},b,A;B,B;A,0\n")));
        sandbox.write(&format!("rows{run}.csv"), [HEADER, &rows].concat());
    }
    let all = String::from_iter((0..3).flat_map(ids).map(|id| format!("{id},s\n")));
    for trial in 0..50 {
        let line = |run| format!("solve info.csv --file rows{run}.csv --submission out{trial}.csv");
        let runs = [0, 1, 2].map(|run| sandbox.command(&line(run)).spawn().unwrap());
        assert!(runs.map(|run| run.wait_with_output().unwrap().status.success()) == [true; 3]);
        assert_eq!(sandbox.read(&format!("out{trial}.csv")), format!("id,moves\n{all}"));
        assert!(!sandbox.path(&format!("out{trial}.csv.lock")).exists());
    }
}

#[test]
fn the_answers_to_another_contest_are_refused_and_left_alone() {
    let sandbox = contest();
    sandbox.write("info.json", r#"{"central_state": [0, 1, 2], "generators": {"L": [1, 2, 0]}}"#);
    sandbox.write("test.csv", "initial_state_id,initial_state\n7,1;2;0\n8,2;0;1\n");
    sandbox.write("stacks.csv", "id,n,permutation\n0,3,2;1;0\n");
    let cayley = "solve info.json --file test.csv --submission out.csv";
    let stacks = "solve pancake --file stacks.csv --submission out.csv";
    for (line, other, complaint) in [
        (SOLVE, "id,moves\n10,f0.-d1\n", "no move f0"),
        (cayley, "initial_state_id,path\n7,\n8,U.F\n", "no move U"),
        (cayley, "initial_state_id,path\n1,U.F\n", "no move U"),
        (stacks, "id,permutation,solution\n0,1;0;2,R2\n", "another state"),
    ] {
        sandbox.write("out.csv", other);
        sandbox.run(line).exits(2).complains(complaint);
        assert_eq!(sandbox.read("out.csv"), other);
    }
    // Among sound answers, it is one that is damaged.
    sandbox.write("out.csv", "id,moves\n0,-r\n10,f0\n");
    sandbox.run(SOLVE).exits(0).complains("id 10 is no solution");
    assert_eq!(sandbox.read("out.old1.csv"), "id,moves\n0,-r\n10,f0\n");
}

#[test]
fn a_contest_of_many_sizes_gets_its_states_repeated() {
    let sandbox = Sandbox::new();
    sandbox.write("test.csv", "id,n,permutation\n0,3,\"2,1,0\"\n1,2,\"1,0\"\n");
    sandbox.write("out.csv", "id,permutation,solution\n1,\"1,0\",UNSOLVED\n2,\"0,1\",\n");
    sandbox.run("solve pancake --file test.csv --submission out.csv").exits(0);
    let rows = "id,permutation,solution\n0,\"2,1,0\",R3\n1,\"1,0\",R2\n2,\"0,1\",\n";
    assert_eq!(sandbox.read("out.csv"), rows);
}
