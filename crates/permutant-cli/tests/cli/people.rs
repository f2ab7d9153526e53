//! What is printed for people.

use std::fs;

use crate::support::{HARDEST_EIGHT, Sandbox, pipe, project_file, run};

#[test]
fn an_answer_shows_the_board_the_goal_the_notation_and_the_proof() {
    let expected = "\
Start     4 1 3
          0 2 6
          7 5 8
Goal      1 2 3 4 5 6 7 8 0 (solved)
Notation  each letter is the way that the blank goes
Moves     U R D D R
Result    5 moves, proved shortest";
    assert_eq!(run(r#"solve slide "4 1 3/0 2 6/7 5 8""#).text(), expected);
    assert!(fs::read_to_string(project_file("README.md")).unwrap().contains(expected));
    let tile = run(r#"solve slide "4 1 3/0 2 6/7 5 8" --notation tile"#).exits(0);
    tile.says("a tile goes\nMoves     D L U U L\n");
}

#[test]
fn steps_and_rows_draw_more() {
    let expected = "\
Start     0 2
          1 3
Goal      1 ?
          ? 0
Notation  each letter is the way that the blank goes
Moves     D R
Step 1    D
          1 2
          0 3
Step 2    R
          1 2
          3 0
Result    2 moves, proved shortest";
    assert_eq!(run(r#"solve slide "0 2/1 3" --to "1 ?/? 0" --steps --rows"#).text(), expected);
}

#[test]
fn an_unsolvable_board_is_told_which_goal_it_can_reach() {
    let answer = run(r#"solve slide "1 3 4/8 0 2/7 6 5""#).exits(0);
    answer.says("Result    unsolvable: ").says("Hint      it can be solved with --to snail\n");
}

#[test]
fn a_list_of_solutions_says_whether_it_is_whole() {
    let line = r#"solve slide "2 3 4 1 5 x 7 6 8" --all"#;
    run(line).says("19 moves, proved shortest; 4 solutions in all");
    run(&format!("{line} --limit 3")).says("3 solutions listed, and there may be more");
}

#[test]
fn a_stopped_search_gives_its_bound() {
    let answer = pipe(HARDEST_EIGHT, "solve slide --max-depth 30").exits(3);
    answer.says("stopped: the depth limit was reached; any solution takes at least 31 moves");
}

#[test]
fn an_error_marks_its_place() {
    let sandbox = Sandbox::new();
    sandbox.write("boards.txt", "1 2 3\n4 5 6\n7 7 0\n");
    let expected = "\
error: tile 7 appears twice, and 8 is missing
 --> boards.txt:3:3
  |
3 | 7 7 0
  |   ^
";
    assert_eq!(sandbox.run("solve slide:3x3 --file boards.txt").exits(2).err, expected);
    sandbox.write("typo.toml", "name = 'x'\nsloved = '1 2'\n");
    let refusal = sandbox.run("export typo.toml").exits(2).complains("typo.toml:2:1");
    refusal.complains("| ^^^^^^\n").complains("help: ").complains("solved");
}

#[test]
fn an_error_in_a_long_line_shows_only_its_part() {
    let moves = format!("{0} oops {0}", "A B ".repeat(2000));
    let refusal = run(&format!(r#"apply magic-square "{moves}""#)).exits(2).complains("oops");
    assert!(refusal.err.len() < 600, "{}", refusal.err);
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let sandbox = Sandbox::new();
    let definition = r#"name = "\u001b[2J"
        solved = "a\u001bc b\u009b"
        moves = { X = "(1 2)" }"#;
    sandbox.write("wild.toml", definition);
    sandbox.write("wild.txt", "Title \x1b[2J\n1 2 0 3\n1 2 \x1b[31m 3\n");
    let lines = [
        "solve wild.toml --scramble X --steps",
        "explore wild.toml",
        "explore wild.toml --json",
        "apply wild.toml X",
        "check wild.toml solved X",
        "export wild.toml",
        "solve slide:2x2 --file wild.txt --json",
        "solve slide:2x2 --file \x1b[2J",
        "solve \x1b[2J",
        "solve slide --time \u{9b}2J",
        "tables remove \x1b[2J",
    ];
    for line in lines {
        let run = sandbox.run(line);
        let text = run.out + &run.err;
        assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{line}: {text:?}");
        assert!(text.contains("\\u"), "{line}: {text:?}");
    }
}
