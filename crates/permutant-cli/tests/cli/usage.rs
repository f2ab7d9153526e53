//! Options that conflict, do not apply, or have no sense.

use crate::support::{Sandbox, run};

#[test]
fn misuse_is_refused_with_its_cause() {
    let cases = [
        ("", "Usage:"),
        ("solve", "<PUZZLE>"),
        ("solve pankake:5 solved", "pancake"),
        ("solve none.toml solved", "no such file"),
        ("solve slide solved", "slide:4x4"),
        ("solve slide --scramble U", "slide:4x4"),
        ("solve lx:4 --file none.txt", "none.txt"),
        ("solve lx:4 --file .", "."),
        ("solve lx:4 states.txt", "--file"),
        ("solve lx:4 solved --file states.txt", "--file"),
        ("solve lx:4 solved --scramble L", "--scramble"),
        ("solve lx:4 solved --skip 1", "--skip"),
        ("solve lx:4 --scramble L --input moves", "--input"),
        ("solve lx:4 --scramble R", "--scramble"),
        ("solve lx:4 solved --from solved --to solved", "both --from and --to"),
        ("solve lx:4 --file states.txt --from solved --to solved", "--file cannot"),
        ("solve lx:4 --input pairs --to solved", "--input pairs"),
        ("solve lx:4 --from 1123 solved", "--from"),
        ("solve lx:4 --from solved 1123", "appears twice"),
        ("solve lx:4 1234 --to 1123", "--to"),
        ("solve lx:4 --columns 3-2", "2-17"),
        ("solve lx:4 solved --moves R", "no move R"),
        ("solve lx:4 solved --moves ,", "names no move"),
        ("solve lx:4 solved --notation tile", "--notation"),
        ("solve slide:2x2 1020 --to 1200 --notation tile", "--notation"),
        ("solve lx:4 solved --first --all", "--all"),
        ("solve lx:4 solved --limit 2", "--all"),
        ("solve lx:4 solved --first --limit 2", "--limit"),
        ("solve lx:4 solved --fast --limit 2", "--limit"),
        ("solve lx:4 solved --fast --slack 2", "--slack"),
        ("solve lx:4 solved --all --limit 0", "at least 1"),
        ("solve lx:4 solved --json --length", "--length"),
        ("solve lx:4 solved --json --steps", "--steps"),
        ("solve lx:4 solved --length --rows", "--rows"),
        ("solve lx:4 solved --time soon", "10s"),
        ("solve lx:4 solved --memory 512", "512M"),
        ("solve lx:4 solved --threads 0", "at least 1"),
        ("check lx:4 solved L --time 1s", "--optimal"),
        ("check lx:4 solved L --moves L", "--optimal"),
        ("check lx:4 solved L --from solved --to solved", "--to"),
        ("explore lx:4 --from solved --to solved", "--to"),
        ("explore lx:4 --csv --json", "--json"),
        ("explore lx:4 --csv --farthest 3", "--farthest"),
        ("tables remove none.table", "tables list"),
    ];
    let sandbox = Sandbox::new();
    sandbox.write("states.txt", "1 2 3 4\n");
    for (line, cause) in cases {
        let refusal = sandbox.run(line);
        let is_refused = refusal.code == Some(2) && refusal.out.is_empty();
        assert!(is_refused && refusal.err.contains(cause), "{line}: {refusal:?}");
    }
}

#[test]
fn a_bad_state_in_an_argument_is_answered_as_one_in_a_file() {
    assert_eq!(run("solve lx:4 1123 --length").exits(2).out, "?\n");
    assert_eq!(run("solve lx:4 1123 --json").exits(2).json()["status"], "invalid");
}

#[test]
fn help_and_version_are_no_errors() {
    assert_eq!(run("--version").text(), concat!("permutant ", env!("CARGO_PKG_VERSION")));
    run("--help").exits(0).says("Examples:");
}

#[test]
fn the_manual_has_every_option() {
    let manual = std::fs::read_to_string(crate::support::project_file("docs/commands.md")).unwrap();
    for command in ["solve", "explore", "apply", "check", "export", "tables build"] {
        let help = run(&format!("{command} --help")).text();
        let options = help.lines().filter_map(|line| line.split_whitespace().next());
        for option in options.filter(|word| word.starts_with("--")) {
            assert!(manual.contains(&format!("`{option}")), "{command} {option}");
        }
    }
}
