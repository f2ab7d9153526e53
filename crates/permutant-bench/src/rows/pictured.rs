//! Puzzles whose moves depend on the position: sliding blocks, the Tower of Hanoi and water sorts.

use anyhow::{Context, Result};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::Row;
use crate::bench::Bench;
use crate::board::read_lines;
use crate::peers::{KLOTSKI, RUSH};
use crate::process::Run;

const CLASSIC: &str = "BAAC/BAAC/DFFE/DGHE/I..J";

pub const ROWS: &[Row] = &[
    Row {
        name: "blocks",
        summary: "each file of Klotski layouts and Rush Hour boards, on one thread",
        run: blocks,
    },
    Row { name: "klotski", summary: "the classic layout, beside --version", run: classic },
    Row {
        name: "hanoi",
        summary: "four pegs and 16 discs: tower to tower, and random pairs of states",
        run: hanoi,
    },
    Row {
        name: "water-sort",
        summary: "20 random sorts of 12 colours and 2 spare tubes, a process for each",
        run: water,
    },
];

fn blocks(bench: &Bench) -> Result<()> {
    // With the column of the answer, and the words of the board after it.
    for (file, puzzle, peer, answer, words_of_board) in [
        ("blocks/klotski.tsv", "klotski", KLOTSKI, 1, 5),
        ("blocks/klotski_more.tsv", "klotski", KLOTSKI, 1, 5),
        ("blocks/rush_hour.txt", "rush-hour", RUSH, 0, 1),
    ] {
        let Some(path) = bench.data(file) else { continue };
        bench.report.case(file);
        let rows = read_lines(&path, |words| {
            let board = words.get(answer + 1..=answer + words_of_board);
            let board = board.context("the line is too short")?.join("/");
            Ok((words[answer].parse::<i32>()?.to_string(), board + "\n"))
        })?;
        let (published, input): (Vec<String>, String) = rows.into_iter().unzip();
        let solve =
            || bench.permutant.cold(&["solve", puzzle, "--length", "--threads", "1"], &input);
        let ours = bench.repeat(Run::lines, solve)?;
        bench.report.run("permutant", &ours);
        bench.report.answers("the published", &ours.lines(), &published);
        if let Some(peer) = bench.peer(peer) {
            let theirs = bench.repeat(Run::lines, || peer.as_filter(&[], &input))?;
            bench.report.beside(&peer.name, &ours, &theirs, Some(0.5));
            bench.report.answers("the peer's", &ours.lines(), &theirs.lines());
        }
    }
    Ok(())
}

fn classic(bench: &Bench) -> Result<()> {
    let many = |args: &[&str]| {
        (0..50).try_fold(Run::default(), |all, _| {
            anyhow::Ok(all.then(&bench.permutant.cold(args, "")?))
        })
    };
    let [ours, idle] = bench
        .in_turn(|| many(&["solve", "klotski", CLASSIC, "--length"]), || many(&["--version"]))?;
    bench.report.run("permutant, 50 times", &ours);
    bench.report.beside("--version", &ours, &idle, Some(10.0));
    bench.report.answers("the published", &ours.lines(), &vec!["81".into(); 50]);
    Ok(())
}

fn hanoi(bench: &Bench) -> Result<()> {
    let rng = &mut ChaCha8Rng::seed_from_u64(bench.options.seed);
    let state = |peg_of: &mut dyn FnMut() -> usize| {
        let mut pegs = vec![String::new(); 4];
        (1..=16).rev().for_each(|disc| pegs[peg_of()] += &format!("{disc} "));
        Vec::from_iter(pegs.iter().map(|peg| if peg.is_empty() { "-" } else { peg })).join("/")
    };
    let mut pairs = vec![("tower to tower".to_owned(), [0, 3].map(|peg| state(&mut || peg)))];
    pairs.extend((1..=5).map(|pair| {
        (format!("random pair {pair}"), [(); 2].map(|()| state(&mut || rng.random_range(0..4))))
    }));
    for (name, [from, to]) in pairs {
        let run = bench
            .permutant
            .cold(&["solve", "hanoi:4,16", "--length", "--to", &to, "--", &from], "")?;
        bench.report.seconds(&format!("{name}: {}", run.output.trim()), run.seconds, 60.0);
    }
    Ok(())
}

fn water(bench: &Bench) -> Result<()> {
    let (rng, mut all) = (&mut ChaCha8Rng::seed_from_u64(bench.options.seed), Run::default());
    for _ in 0..20 {
        let mut units = Vec::from_iter("abcdefghijkl".repeat(4).chars());
        units.shuffle(rng);
        let tubes = Vec::from_iter(units.chunks(4).map(String::from_iter)).join("/");
        all = all.then(
            &bench
                .permutant
                .cold(&["solve", "water-sort", "--length", &format!("{tubes}/-/-")], "")?,
        );
    }
    bench.report.seconds("on average", all.seconds / 20.0, 1.0);
    Ok(())
}
