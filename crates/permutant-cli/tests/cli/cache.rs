//! The table cache, and all that can go wrong with it.

use std::path::Path;
use std::time::Duration;
use std::{fs, thread};

use crate::founding::arrangements;
use crate::support::{Process, Run, Sandbox, spaced};

/// Puzzles whose tables are quick to build: one for sliding, and one for any other moves.
const PUZZLES: [&str; 2] = ["slide:2x4", "lrx:8"];

/// Solves enough inputs to earn the tables. Without `--effort`, one that is not cached would serve sooner.
fn solve_many(sandbox: &Sandbox, puzzle: &str) -> Run {
    let first = u8::from(!puzzle.starts_with("slide"));
    let states = arrangements([0, 1, 2, 3, 4, 5, 6, 7].map(|piece| piece + first));
    let inputs: String = states.iter().step_by(5).map(|state| spaced(state) + "\n").collect();
    sandbox.pipe(inputs, &format!("solve {puzzle} --length --effort 1000")).exits(0)
}

fn name(table: &Path) -> &str {
    table.file_name().unwrap().to_str().unwrap()
}

#[test]
fn building_tables_in_too_little_memory_for_any_is_no_error() {
    Sandbox::new().run("tables build cube:3 --memory 37M --threads 1").exits(0);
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
fn eight_processes_share_an_empty_cache() {
    for puzzle in PUZZLES {
        let (alone, shared) = (Sandbox::new(), Sandbox::new());
        let build = |sandbox: &Sandbox| sandbox.run(&format!("tables build {puzzle}")).exits(0);
        build(&alone);
        let expected = solve_many(&alone, puzzle);
        assert!(!expected.err.contains("warning"), "{}", expected.err);
        thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| assert_eq!(build(&shared).err, ""));
                scope.spawn(|| {
                    let run = solve_many(&shared, puzzle);
                    assert!(run.out == expected.out, "{puzzle}");
                    assert_eq!(run.err, expected.err, "{puzzle}");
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

#[test]
fn a_kill_while_a_table_is_written_leaves_no_part_of_one() {
    let (sandbox, line) = (Sandbox::new(), "tables build pancake:11");
    let has_part = || {
        let mut files = fs::read_dir(&sandbox.cache).into_iter().flatten().flatten();
        files.any(|file| file.path().extension().is_some_and(|ending| ending == "part"))
    };
    // The writing takes some milliseconds, so a busy machine may miss it now and then.
    let is_caught = |_| {
        let _ = fs::remove_dir_all(&sandbox.cache);
        let mut process = Process(sandbox.command(line).spawn().unwrap());
        while !has_part() && process.0.try_wait().unwrap().is_none() {
            thread::sleep(Duration::from_micros(100));
        }
        drop(process);
        has_part()
    };
    assert!((0..30).any(is_caught));
    assert!(sandbox.tables().is_empty());
    assert_eq!(sandbox.run(line).exits(0).err, "");
    sandbox.run("tables verify").exits(0).says("sound");
    assert_eq!(fs::read_dir(&sandbox.cache).unwrap().count(), 1);
}

#[test]
fn the_tables_that_were_used_longest_ago_make_room_for_new_ones() {
    let sandbox = Sandbox::new();
    let build = |puzzle: &str, limit: &str| {
        // Some file systems keep only coarse times.
        thread::sleep(Duration::from_millis(20));
        let mut command = sandbox.command(&format!("tables build {puzzle}"));
        command.env("PERMUTANT_CACHE_LIMIT", limit);
        Run::of(command, b"").exits(0)
    };
    build("pancake:9", "1G");
    let (first, stranger) = (sandbox.tables(), sandbox.write("cache/mine.table", vec![0; 500_000]));
    let limit = format!("{}K", 5 * fs::metadata(&first[0]).unwrap().len() / 2 / 1024);
    for puzzle in ["lrx:9", "topspin:9,2", "topspin:9,6"] {
        build("pancake:9", &limit);
        build(puzzle, &limit);
        assert_eq!(sandbox.tables().len(), 3, "{puzzle}");
        assert!(first[0].exists() && stranger.exists());
    }
}

/// Its inputs earn a table. Without `--effort`, one that is not cached would serve sooner.
const EARNS_A_TABLE: &str = "solve burnt-pancake:8 --file stacks --length --effort 1000";

fn with_stacks() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("stacks", sandbox.run("scramble burnt-pancake:8 -n 8000 --seed 1").out);
    sandbox
}

#[test]
fn no_table_is_kept_beyond_the_limit() {
    let sandbox = with_stacks();
    let under = |limit: &str, line: &str| {
        let mut command = sandbox.command(line);
        command.env("PERMUTANT_CACHE_LIMIT", limit);
        Run::of(command, b"")
    };
    for (limit, status, cause) in
        [("0", 3, "is 0"), ("0G", 3, "is 0"), ("10K", 3, "at most 10.0K"), ("lots", 2, "no size")]
    {
        under(limit, "tables build pancake:8").exits(status).complains(cause);
        assert_eq!(under(limit, EARNS_A_TABLE).exits(0).err.is_empty(), status == 3, "{limit}");
        assert!(sandbox.tables().is_empty(), "{limit}");
    }
    under("1G", EARNS_A_TABLE).exits(0);
    assert!(!sandbox.tables().is_empty());
}

#[test]
fn without_the_cache_no_table_is_read_or_saved() {
    let sandbox = with_stacks();
    let lengths = sandbox.run(&format!("{EARNS_A_TABLE} --no-cache")).text();
    assert!(!sandbox.cache.exists());
    sandbox.run(EARNS_A_TABLE).exits(0);
    let table = &sandbox.tables()[0];
    let damaged = vec![0; fs::read(table).unwrap().len()];
    fs::write(table, &damaged).unwrap();
    let again = sandbox.run(&format!("{EARNS_A_TABLE} --no-cache"));
    assert!(again.err.is_empty() && again.text() == lengths && fs::read(table).unwrap() == damaged);
    for line in ["scramble lx:4", "shorten lx:4 moves:X X", "check lx:4 moves:X X --optimal"] {
        sandbox.run(&format!("{line} --no-cache")).exits(0);
    }
    sandbox.run("tables build pancake:9 --no-cache").exits(2);
}

/// These were written with version 1 of the format, and must open for good. A table that did not would
/// be built again, under its own name or another.
#[test]
fn stored_tables_are_used_as_they_are() {
    let (sandbox, stored) = (Sandbox::new(), "crates/permutant-cli/tests/stored/table-1");
    fs::create_dir(&sandbox.cache).unwrap();
    for file in fs::read_dir(crate::support::project_file(stored)).unwrap().flatten() {
        fs::copy(file.path(), sandbox.cache.join(file.file_name())).unwrap();
    }
    let contents = || sandbox.tables().into_iter().map(|table| fs::read(table).unwrap());
    let before: Vec<_> = contents().collect();
    for puzzle in ["slide:2x3", "pancake:5", "pancake:9"] {
        assert_eq!(sandbox.run(&format!("tables build {puzzle}")).says("1 table,").err, "");
    }
    // Better tables have taken the place of this kind.
    sandbox.run("tables list").exits(0).says("phases1-");
    sandbox.run("tables verify").exits(0);
    assert!(contents().eq(before));
    let stacks = sandbox.run("scramble pancake:9 --distance 9 -n 300 --seed 1").out;
    assert_eq!(sandbox.pipe(stacks, "solve pancake:9 --length").out, "9\n".repeat(300));
}

/// This kind is checked by little but its checksums, so another order of entries would be misread.
#[test]
fn stored_lower_bounds_are_the_bytes_that_are_written_today() {
    let stored = crate::support::project_file("crates/permutant-cli/tests/stored/table-1");
    let (sandbox, table) = (Sandbox::new(), "linked1-98e9323ba443092745f620cd47e7935d.table");
    // The memory under which a table is chosen depends on the size of the program.
    let built = (16..64).step_by(3).find_map(|megabytes| {
        sandbox.run(&format!(
            "tables build slide:4x4 --metric multi --threads 1 --memory {megabytes}M"
        ));
        fs::read(sandbox.cache.join(table)).ok()
    });
    assert!(built == Some(fs::read(stored.join(table)).unwrap()));
}

#[test]
fn a_perimeter_is_saved_loaded_and_rebuilt_if_damaged() {
    let sandbox = Sandbox::new();
    sandbox.run("tables build cube:3 --memory 80M").exits(0).says("within 8 of the subgroup");
    let solve = || {
        sandbox.pipe(
            "R U F2 D' L B2 U' R2 F D L2 B' U2 R F'",
            "solve cube:3 --input moves --length --memory 80M --explain",
        )
    };
    let loaded = solve();
    assert!(
        loaded.out == "15\n" && loaded.err.contains("within 8 of the subgroup"),
        "{}",
        loaded.err
    );
    let [table] = &sandbox.tables()[..] else { panic!("{:?}", sandbox.tables()) };
    let whole = fs::read(table).unwrap();
    fs::write(table, [&whole[..whole.len() / 2], &vec![0; whole.len().div_ceil(2)]].concat())
        .unwrap();
    let rebuilt = solve();
    assert!(rebuilt.out == "15\n" && rebuilt.err.contains("will be rebuilt"), "{}", rebuilt.err);
    assert!(fs::read(table).unwrap() == whole);
}

#[test]
fn a_table_that_just_fails_to_fit_gives_way_to_a_smaller_one() {
    for megabytes in [48, 65, 68, 77, 80] {
        let line = format!("tables build cube:3 --moves U,R,F --threads 1 --memory {megabytes}M");
        Sandbox::new().run(&line).exits(0).says("pattern1-");
    }
}
