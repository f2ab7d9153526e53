use super::*;
use crate::Collection;

pub const ONE_TYPE: &str = "\
puzzle_type,allowed_moves
ring_4,\"{'r1': [1, 2, 3, 0], 'r12': [1, 0, 2, 3]}\"
";

pub const ROWS: &str = "\
id,puzzle_type,solution_state,initial_state,num_wildcards
0,ring_4,A;B;B;C,B;B;C;A,0
1,ring_4,A;B;B;C,B;A;B;C,2
7,line_2,N0;N1,N1;N0,0
9,ring_4,N0;N1;N2;N3,N1;N0;N2;N3,0
";

pub const CAYLEY: &str = r#"{"central_state": [0, 0, 1, 2],
"generators": {"L": [1, 2, 3, 0], "-L": [3, 0, 1, 2], "X": [0, 2, 3, 1]}}
"#;

pub const TEST: &str =
    "initial_state_id,initial_state,comment\n5,\"0,1,2,0\",\n6,\"0,1,2,0\",\"a, b\"\n";

fn rows_of_both_types(rows: &str) -> Vec<Result<Input>> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("{ONE_TYPE}line_2,\"{{'s': [1, 0]}}\"")).unwrap();
    assert!(Puzzle::load(&file).unwrap_err().help().unwrap().contains("--type: ring_4 line_2"));
    let collection = Collection::load(&file).unwrap().unwrap();
    let reader = InputReader::new(rows.as_bytes(), InputOptions::default());
    reader.inputs(&collection.puzzle("line_2").unwrap()).of_every_type(collection).collect()
}

#[test]
fn inverses_are_spelt_with_a_minus() {
    let puzzle = load("a.csv", ONE_TYPE).unwrap();
    assert_eq!(searched(&puzzle), "r1 -r1 r12");
    assert_eq!(searched(&puzzle.with_moves(&["r1"]).unwrap()), "r1 -r1");
    assert_eq!(shown(&puzzle, "r1.-r12"), "N2 N1 N3 N0");
}

#[test]
fn each_row_brings_its_type_goal_and_wildcards() {
    let found = problems(rows_of_both_types(ROWS));
    let solutions = Vec::from_iter(found.iter().map(|problem| solution(problem).unwrap()));
    assert_eq!(solutions, ["-r1", "", "s", "r12"]);
    assert_eq!(found[2].id.as_deref(), Some("7"));
    assert_eq!(Vec::from_iter(found.iter().map(|p| p.continues)), [false, true, false, false]);
    let rows = ROWS.replace("7,", "7.0,") + "```";
    let resaved = format!("My rows\r\n\r\n{}", rows.replace(',', "\t").replace('\n', "\r\n"));
    assert_eq!(problems(rows_of_both_types(&resaved)), found);
}

#[test]
fn one_puzzle_takes_only_its_own_rows() {
    let found = inputs(&load("a.csv", ONE_TYPE).unwrap(), ROWS);
    assert!(matches!(&found[3], Ok(Input::Note(note)) if note.contains("1 row of other types")));
    assert_eq!(problems(found).len(), 3);
    let foreign = inputs(&Puzzle::builtin("pancake:4").unwrap(), ROWS);
    assert_eq!(foreign[0].as_ref().unwrap_err().cause(), "no row is of type pancake:4");
}

#[test]
fn a_bad_row_keeps_its_id_and_spoils_no_other() {
    let rows = ROWS.replace("B;B;C;A", "B;B;C;C").replace("line_2", "line_3").replace("C,2", "C,x");
    let found = rows_of_both_types(&rows);
    let faults = Vec::from_iter(found[..3].iter().map(|input| input.as_ref().unwrap_err()));
    assert_fault(faults[0], 2, "C appears twice");
    assert_fault(faults[1], 3, "num_wildcards");
    assert_fault(faults[2], 4, "no puzzle of type line_3");
    assert!(faults[2].id() == Some("7") && found[3].is_ok());
}

#[test]
fn a_cayley_contest_has_only_the_listed_moves() {
    let puzzle = load("a.json", CAYLEY).unwrap();
    assert_eq!(searched(&puzzle), "L -L X");
    let found = problems(inputs(&puzzle, TEST));
    assert_eq!((found[1].id.as_deref(), solution(&found[1])), (Some("6"), Some("-L".into())));
    let unquoted = inputs(&puzzle, TEST.replace('"', ""));
    assert_fault(unquoted[0].as_ref().unwrap_err(), 2, "fields");
}

#[test]
fn faults_have_their_lines() {
    let cases =
        [("[1, 0, 2, 3]", "[1, 0, 2]", 2, "has 3 numbers"), ("3, 0]", "3, 4]", 2, "lists 4")];
    assert_faults("a.csv", ONE_TYPE, &cases);
    assert_faults("a.json", CAYLEY, &[("[0, 2, 3, 1]", "[0, 2, 3, 3]", 2, "no permutation")]);
    assert!(load("puzzles.csv", ROWS).unwrap_err().help().unwrap().contains("--file"));
}

#[test]
fn odd_rows_of_a_submission_survive_being_written() {
    let folder = tempfile::tempdir().unwrap();
    let rewritten = |text: &str| {
        std::fs::write(folder.path().join("best.csv"), text).unwrap();
        crate::Submission::load(folder.path().join("best.csv")).unwrap().to_csv()
    };
    let once = rewritten(",id,moves\n0,#7,a\n1,,\n2,id,Moves\n4,,-----\n3,8.0.0,' b\n");
    assert_eq!(once, "id,moves\n\"#7\",\"a\"\n8.0.0,b\n");
    assert_eq!(rewritten(&once), once);
}

#[test]
fn a_field_may_hold_line_breaks_but_a_stray_quote_takes_no_row() {
    let puzzle = load("a.json", CAYLEY).unwrap();
    let clean = problems(inputs(&puzzle, TEST));
    assert_eq!(problems(inputs(&puzzle, TEST.replace("a, b", "a,\n\nb"))), clean);
    let stray = inputs(&puzzle, TEST.replacen("0\",", "0,", 1));
    assert_eq!(Vec::from_iter(stray.iter().map(Result::is_ok)), [false, true]);
}
