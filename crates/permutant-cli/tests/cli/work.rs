//! `--work`: counts and searches that are killed, starved of disk, or find their folder spoilt.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::thread::sleep;
use std::time::Instant;

use serde_json::Value;

use crate::support::{Process, Run, Sandbox, project_file};

/// One for each way of naming states: by blocks, by ranks, and packed.
pub const COUNTS: [&str; 3] = ["lrx:9", "colours.toml", "barred.toml"];
/// Each takes some millions of nodes without the larger tables.
pub const BOARDS: &str = "\
10 7 15 12 2 8 14 11 0 9 3 6 4 5 1 13\n1 2 3 4 5 6 7 8 9 10 11 12 13 15 14 0\n\
10 6 2 15 9 12 14 11 0 5 8 7 4 1 3 13\n0 11 4 9 12 6 8 14 1 10 15 3 2 7 5 13\n";

pub fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    let ring =
        |cells| format!("[moves]\nL = '({})'\nX = '(1 2)'", crate::support::spaced(1..=cells));
    let colours = format!("solved = '{}'\nclosure = 'inverses'\n", "a a b b ".repeat(5));
    sandbox.write("colours.toml", colours + &ring(20));
    sandbox.write("barred.toml", format!("forbidden_pairs = [['X', 'X']]\n{}", ring(7)));
    sandbox.write("boards.txt", BOARDS);
    sandbox
}

fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

/// Fractions that are spread evenly, in no order.
fn fractions() -> impl Iterator<Item = f64> {
    (1..).map(|step| (f64::from(step) * 0.618_034).fract())
}

/// Kills runs of `line` until `kills` have died before their end. Each that ends must print `expected`.
fn kill_and_resume(sandbox: &Sandbox, line: &str, expected: &str, kills: usize) {
    let began = Instant::now();
    assert_eq!(sandbox.run(&format!("{line} --work whole")).text(), expected);
    let (mut span, mut killed, mut folder) = (began.elapsed() / 2, 0, 0);
    for (run, fraction) in fractions().enumerate() {
        let line = format!("{line} --work w{folder} --threads {}", 1 + run % 3);
        let mut command = sandbox.command(&line);
        let mut process = Process(command.stdout(Stdio::null()).spawn().unwrap());
        sleep(span.mul_f64(fraction));
        let has_ended = process.0.try_wait().unwrap().is_some();
        drop(process);
        killed += usize::from(!has_ended);
        if has_ended || run % 8 == 7 || killed == kills {
            assert_eq!(sandbox.run(&line).text(), expected, "{line}");
            assert_eq!(
                files(&sandbox.path(&format!("w{folder}"))).keys().filter(is_kept).count(),
                2
            );
            // The machine may be less busy than it was.
            (folder, span) = (folder + 1, span.mul_f64(if has_ended { 0.9 } else { 1.0 }));
        }
        if killed == kills {
            return;
        }
    }
}

/// A folder's first file cannot be known for ours, if its writer is killed before it has a name.
fn is_kept(path: &&PathBuf) -> bool {
    let name = path.file_name().unwrap().to_str().unwrap();
    !(name.ends_with(".part") && name.len() == "permutant-123456.part".len())
}

#[test]
fn a_count_that_is_killed_at_fifty_moments_is_always_right() {
    for (puzzle, kills) in COUNTS.into_iter().zip([50, 15, 15]) {
        let (sandbox, line) = (sandbox(), format!("explore {puzzle} --json"));
        kill_and_resume(&sandbox, &line, &sandbox.run(&line).text(), kills);
    }
}

#[test]
fn a_batch_that_is_killed_again_and_again_is_always_right() {
    let (sandbox, line) = (sandbox(), "solve slide:4x4 --file boards.txt --first --json");
    kill_and_resume(&sandbox, line, &sandbox.run(line).text(), 15);
    sandbox.run(&format!("{line} --work whole")).complains("inputs finished: 4");
}

#[test]
fn a_count_says_what_it_may_need_and_where_it_carries_on() {
    let sandbox = sandbox();
    let line = "explore lrx:9 --json --work a/b";
    let first = sandbox.run(&format!("{line} --max-depth 20")).exits(3).complains("may need up to");
    assert_eq!(first.json(), sandbox.run("explore lrx:9 --json --max-depth 20").json());
    let whole = sandbox.run(line).exits(0).complains("carrying on from distance 20");
    assert_eq!(sandbox.run(line).complains("the finished count").text(), whole.text());
}

/// A limit on the size of files fails a write as a full disk does, and needs no privilege.
#[cfg(unix)]
fn with_room(sandbox: &Sandbox, blocks: usize, line: &str) -> Run {
    let script = format!("ulimit -f {blocks} && exec \"$@\"");
    Run::of(sandbox.launched(&["sh", "-c", &script, "sh"], line), b"")
}

#[cfg(unix)]
#[test]
fn a_full_disk_ends_a_count_and_loses_no_finished_layer() {
    for puzzle in COUNTS {
        let (sandbox, line) = (sandbox(), format!("explore {puzzle} --json --work w"));
        let mut runs = (0..).map(|step| with_room(&sandbox, (1 << step) - 1, &line));
        let has_room = |run: &Run| {
            let is_refused = run.code == Some(4) && run.err.contains("cannot write the file");
            assert!(run.code == Some(0) || (is_refused && run.out.is_empty()), "{run:?}");
            !is_refused
        };
        let last = runs.find(has_room).unwrap().complains("carrying on");
        assert_eq!(last.text(), sandbox.run(&format!("explore {puzzle} --json")).text());
    }
}

#[cfg(unix)]
#[test]
fn a_full_disk_loses_no_answer() {
    let (sandbox, line) = (sandbox(), "solve slide:3x3 --file many.txt --length --work w");
    sandbox.write("many.txt", sandbox.run("scramble slide:3x3 -n 100 --seed 1").text());
    let expected = sandbox.run("solve slide:3x3 --file many.txt --length").out;
    assert_eq!(with_room(&sandbox, 4, line).exits(4).complains(".journal").out, expected);
    assert_eq!(sandbox.run(line).exits(0).complains("carrying on").out, expected);
}

#[test]
fn a_flipped_byte_in_any_file_is_named_and_nothing_is_overwritten() {
    let counts = COUNTS.map(|puzzle| (format!("explore {puzzle}"), "--max-depth 12"));
    let batch = ("solve slide:4x4 --file boards.txt".into(), "--max-depth 50");
    for (line, limit) in counts.into_iter().chain([batch]) {
        let (sandbox, line) = (sandbox(), format!("{line} --json --work w"));
        sandbox.run(&format!("{line} {limit}")).exits(3);
        let sound = files(&sandbox.path("w"));
        for (path, bytes) in &sound {
            let name = path.file_name().unwrap().to_str().unwrap();
            let inner = fractions().take(4).map(|part| (part * bytes.len() as f64) as usize);
            for place in inner.chain([0, 8, 16, bytes.len() - 1]) {
                let mut spoilt = sound.clone();
                spoilt.get_mut(path).unwrap()[place] ^= 0x40;
                fs::write(path, &spoilt[path]).unwrap();
                assert_eq!(
                    sandbox.run(&line).exits(4).complains(name).complains("damaged").out,
                    ""
                );
                assert!(files(&sandbox.path("w")) == spoilt, "{name}");
            }
            if !name.ends_with(".journal") {
                fs::remove_file(path).unwrap();
                sandbox.run(&line).exits(4).complains(name).complains("missing");
            }
            fs::write(path, bytes).unwrap();
        }
        sandbox.run(&line).exits(0);
    }
}

#[test]
fn a_folder_for_other_work_is_refused_and_left_alone() {
    let sandbox = sandbox();
    sandbox.run("explore lrx:7 --work w --max-depth 5").exits(3);
    let before = files(&sandbox.path("w"));
    let others = [
        ("explore pancake:7", "another puzzle"),
        ("explore lrx:7 --moves L,X", "other moves"),
        ("explore lrx:7 --from moves:L", "another start"),
        ("explore lrx:7 --to solved", "another start or goal"),
        ("solve lrx:7 moves:L", "not solutions"),
    ];
    for (line, reason) in others {
        sandbox.run(&format!("{line} --work w")).exits(2).complains("w: ").complains(reason);
    }
    assert!(files(&sandbox.path("w")) == before);
    sandbox.run("explore lrx:7 --work boards.txt").exits(2).complains("not a folder");
    sandbox.write("same.toml", sandbox.run("export lrx:7").text().replacen("name", "# name", 1));
    sandbox.run("explore same.toml --work w").exits(0).complains("carrying on");
}

#[test]
fn a_folder_in_use_is_refused() {
    let sandbox = sandbox();
    let mut talk = sandbox.converse("solve lrx:7 --length --work w");
    talk.say("solved");
    assert_eq!(talk.hear(), "0");
    sandbox.run("solve lrx:7 solved --work w").exits(2).complains("another run is using");
    // It is not waited for, as a script may not wait.
    talk.process.0.kill().unwrap();
    sandbox.run("solve lrx:7 solved --work w").exits(0);
}

#[test]
fn no_file_of_the_user_s_is_removed() {
    let sandbox = sandbox();
    sandbox.run("explore lrx:8 --work . --max-depth 9").exits(3);
    let names = fs::read_dir(sandbox.path("")).unwrap().map(|entry| entry.unwrap().file_name());
    let own =
        names.flat_map(|name| name.into_string()).find(|name| name.ends_with(".slabs")).unwrap();
    let copies = [format!("{own}.bak"), own.replace(".slabs", " copy.slabs"), format!("my-{own}")];
    let others = ["permutant-0000000000000000-1-0-7.slabs", "a.spill", "checkpoint", "x.part"];
    let strangers = copies.iter().map(String::as_str).chain(others);
    strangers.clone().for_each(|name| drop(sandbox.write(name, name)));
    sandbox.run("explore lrx:8 --work .").exits(0);
    strangers.for_each(|name| assert_eq!(sandbox.read(name), name));
    assert!(!sandbox.path(&own).exists());
}

#[cfg(target_os = "linux")]
#[test]
fn a_count_larger_than_its_memory_stays_under_the_cap() {
    let sandbox = sandbox();
    let line = "explore burnt-pancake:9 --json --memory 48M";
    sandbox.run(line).exits(3).says("of memory");
    let mut process = Process(sandbox.command(&format!("{line} --work w")).spawn().unwrap());
    assert!(process.last_peak_memory() <= 48 << 20);
    let census: Value = serde_json::from_reader(process.0.stdout.take().unwrap()).unwrap();
    assert_eq!(
        (census["states"].as_u64(), census["depth"].as_u64()),
        (Some(362_880 << 9), Some(17))
    );
}

/// These folders were written with version 1 of the format, and must open for good.
#[test]
fn stored_folders_are_carried_on() {
    let lines = COUNTS.map(|puzzle| format!("explore {puzzle} --json"));
    let batch = "solve slide:4x4 --file boards.txt --first --json".to_owned();
    for (name, line) in
        ["blocks", "ranks", "packed", "journal"].iter().zip(lines.iter().chain([&batch]))
    {
        let sandbox = sandbox();
        fs::create_dir(sandbox.path("w")).unwrap();
        for (path, bytes) in
            files(&project_file("crates/permutant-cli/tests/stored/work-1").join(name))
        {
            fs::write(sandbox.path("w").join(path.file_name().unwrap()), bytes).unwrap();
        }
        let resumed = sandbox.run(&format!("{line} --work w")).complains("carrying on");
        // A kept answer has the reason that it was given then.
        let fresh = sandbox.run(line).text();
        let fresh = fresh.replace("; however, it can be solved with --to blank-first", "");
        assert_eq!(resumed.text(), fresh, "{name}");
    }
}
