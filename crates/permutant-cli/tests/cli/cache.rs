//! The table cache, and all that can go wrong with it.

use std::path::Path;
use std::{fs, thread};

use crate::founding::arrangements;
use crate::support::{Run, Sandbox, spaced};

/// Puzzles whose tables are quick to build: one for sliding, and one for any other moves.
const PUZZLES: [&str; 2] = ["slide:2x4", "pancake:8"];

/// Solves enough inputs to earn the tables.
fn solve_many(sandbox: &Sandbox, puzzle: &str) -> Run {
    let first = u8::from(!puzzle.starts_with("slide"));
    let states = arrangements([0, 1, 2, 3, 4, 5, 6, 7].map(|piece| piece + first));
    let inputs: String = states.iter().step_by(5).map(|state| spaced(state) + "\n").collect();
    sandbox.pipe(inputs, &format!("solve {puzzle} --length")).exits(0)
}

fn name(table: &Path) -> &str {
    table.file_name().unwrap().to_str().unwrap()
}

#[test]
fn tables_are_built_listed_verified_and_removed() {
    let sandbox = Sandbox::new();
    sandbox.run("tables list").exits(0).says("0 tables");
    for puzzle in PUZZLES {
        let before = sandbox.tables().len();
        sandbox.run(&format!("tables build {puzzle}")).exits(0).says(".table");
        assert!(sandbox.tables().len() > before, "{puzzle}");
    }
    let tables = sandbox.tables();
    for table in &tables {
        sandbox.run("tables list").exits(0).says(name(table));
        sandbox.run("tables verify").exits(0).says(&format!("{}  sound", name(table)));
    }
    sandbox.run(&format!("tables remove {}", name(&tables[0]))).exits(0);
    assert_eq!(sandbox.tables(), tables[1..]);
    let stranger = sandbox.write("cache/notes.txt", "not a table");
    sandbox.run("tables remove").exits(0);
    assert!(sandbox.tables().is_empty() && stranger.exists());
}

#[test]
fn a_damaged_table_is_named_and_rebuilt() {
    let halve = |bytes: &mut Vec<u8>| bytes.truncate(bytes.len() / 2);
    let flip_last = |bytes: &mut Vec<u8>| *bytes.last_mut().unwrap() ^= 1;
    let flip_first = |bytes: &mut Vec<u8>| bytes[0] ^= 1;
    for puzzle in PUZZLES {
        let sandbox = Sandbox::new();
        let expected = solve_many(&Sandbox::new(), puzzle).out;
        let build = || sandbox.run(&format!("tables build {puzzle}")).exits(0);
        build();
        let tables = sandbox.tables();
        for damage in [halve, flip_last, flip_first] {
            for table in &tables {
                let mut bytes = fs::read(table).unwrap();
                damage(&mut bytes);
                fs::write(table, bytes).unwrap();
                sandbox.run("tables verify").exits(4).complains(name(table));
            }
            let run = solve_many(&sandbox, puzzle).complains("warning: ");
            assert!(run.out == expected, "{puzzle}");
            // A batch reads only the tables that it needs, and mends just those.
            let sound = sandbox.run("tables verify").out;
            assert!(sound.contains("sound"), "{puzzle}");
            for name in tables.iter().map(|table| name(table)) {
                assert_eq!(sound.contains(name), run.err.contains(name), "{puzzle}: {}", run.err);
            }
            build();
            sandbox.run("tables verify").exits(0);
        }
    }
}

#[test]
fn an_edited_definition_never_meets_its_old_table() {
    let definition = |swap: &str| format!("[moves]\nL = '(1 2 3 4 5 6 7 8)'\nX = '({swap})'\n");
    let (warm, cold) = (Sandbox::new(), Sandbox::new());
    warm.write("ring.toml", definition("1 2"));
    warm.run("tables build ring.toml").exits(0).says(".table");
    let old = solve_many(&warm, "ring.toml").out;
    let [new, expected] = [warm, cold].map(|sandbox| {
        sandbox.write("ring.toml", definition("1 4"));
        solve_many(&sandbox, "ring.toml").out
    });
    assert!(new == expected && new != old);
}

#[test]
fn an_unusable_folder_costs_only_time() {
    for puzzle in PUZZLES {
        let expected = solve_many(&Sandbox::new(), puzzle).out;
        let mut blocked = Sandbox::new();
        blocked.cache = blocked.write("file", "").join("cache");
        assert!(solve_many(&blocked, puzzle).out == expected, "{puzzle}");
        blocked.run(&format!("tables build {puzzle}")).exits(4).complains("PERMUTANT_CACHE");

        let locked = Sandbox::new();
        fs::create_dir(&locked.cache).unwrap();
        let mut permissions = fs::metadata(&locked.cache).unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(&locked.cache, permissions).unwrap();
        assert!(solve_many(&locked, puzzle).out == expected, "{puzzle}");
    }
}

#[test]
fn several_processes_share_an_empty_cache() {
    for puzzle in PUZZLES {
        let (alone, shared) = (Sandbox::new(), Sandbox::new());
        let build = |sandbox: &Sandbox| sandbox.run(&format!("tables build {puzzle}")).exits(0);
        build(&alone);
        let expected = solve_many(&alone, puzzle).out;
        thread::scope(|scope| {
            for _ in 0..3 {
                scope.spawn(|| assert_eq!(build(&shared).err, ""));
                scope.spawn(|| {
                    let run = solve_many(&shared, puzzle);
                    assert!(run.out == expected && run.err.is_empty(), "{puzzle}: {}", run.err);
                });
            }
        });
        let verified = shared.run("tables verify").text();
        assert!(alone.tables().iter().all(|table| verified.contains(name(table))), "{verified}");
    }
}

#[test]
#[cfg(unix)]
fn a_limit_on_file_size_is_a_fault_and_not_a_kill() {
    let sandbox = Sandbox::new();
    let mut command = std::process::Command::new("sh");
    command.args(["-c", r#"ulimit -f 1 && exec "$0" tables build pancake:8"#]);
    command.arg(env!("CARGO_BIN_EXE_permutant")).env("PERMUTANT_CACHE", &sandbox.cache);
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(4));
    assert!(String::from_utf8_lossy(&output.stderr).contains("the table cannot be saved"));
    assert_eq!(fs::read_dir(&sandbox.cache).unwrap().count(), 0);
}
