//! Families of puzzles with no tuned kernel, beside the IDA* that a user would write for each. Times are
//! the processor's, for a whole process with one thread and an empty cache.

use anyhow::{Result, ensure};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::Row;
use super::batches::lengths;
use crate::bench::Bench;
use crate::graph::read_table;
use crate::peers::{PLAIN_PERM, PLAIN_SLIDE};
use crate::process::Run;

/// What a run may take beyond the plain program's time; and past this time of that, the share of it.
const GRACE_SECONDS: f64 = 0.1;
const LONG_SECONDS: f64 = 30.0;
const MOST_OF_LONG_TIME: f64 = 0.1;
const MOST_SECONDS_TO_PROVE: f64 = 1.0;

pub const ROWS: &[Row] = &[
    Row { name: "cliffs-plain", summary: "families of puzzles, beside plain programs", run: plain },
    Row { name: "cliffs-exact", summary: "swaps and Lights Out, which need no search", run: exact },
];

#[derive(Clone, Copy, Debug)]
enum Family {
    Reversals,
    Blocks,
    Swaps,
    AnySwaps,
    Burnt,
    Blanks(usize),
    Wildcards,
}

/// With its rows, its columns, and the number of random inputs.
type Case = (Family, usize, usize, usize);

const CASES: &[Case] = &[
    (Family::Reversals, 1, 12, 50),
    (Family::Reversals, 1, 16, 5),
    (Family::Blocks, 1, 10, 50),
    (Family::Blocks, 1, 14, 5),
    (Family::Swaps, 3, 4, 100),
    (Family::Swaps, 4, 4, 40),
    (Family::Burnt, 1, 14, 10),
    (Family::Burnt, 1, 19, 5),
    (Family::Burnt, 1, 23, 20),
    (Family::Blanks(2), 3, 4, 50),
    (Family::Blanks(2), 3, 5, 5),
    (Family::Blanks(3), 3, 4, 50),
    (Family::Blanks(3), 3, 5, 5),
    (Family::Wildcards, 3, 3, 100),
    (Family::Wildcards, 3, 4, 20),
];

fn plain(bench: &Bench) -> Result<()> {
    for &case @ (family, rows, columns, _) in CASES {
        let Some((ours, input)) = solve(bench, case)? else { continue };
        let (peer, args) = match family {
            Family::Reversals => (PLAIN_PERM, format!("rev {columns}")),
            Family::Blocks => (PLAIN_PERM, format!("trans {columns}")),
            Family::Burnt => (PLAIN_PERM, format!("burnt {columns}")),
            Family::Swaps | Family::AnySwaps => {
                (PLAIN_PERM, format!("swap {} {columns}", rows * columns))
            }
            Family::Blanks(_) => (PLAIN_SLIDE, format!("{rows} {columns} 0")),
            Family::Wildcards => (PLAIN_SLIDE, format!("{rows} {columns} 2")),
        };
        let (Some(program), args) = (bench.peer(peer), Vec::from_iter(args.split(' '))) else {
            continue;
        };
        let theirs =
            bench.repeat(Run::lines, || program.as_filter(&args, &input).map(Run::by_processor))?;
        let most = if theirs.seconds > LONG_SECONDS {
            MOST_OF_LONG_TIME
        } else {
            (100.0 + 100.0 * GRACE_SECONDS / theirs.seconds).floor() / 100.0
        };
        bench.report.beside(peer, &ours, &theirs, Some(most));
        bench.report.answers("the plain program's", &ours.lines(), &theirs.lines());
    }
    Ok(())
}

fn exact(bench: &Bench) -> Result<()> {
    for case in [(Family::AnySwaps, 1, 20, 3), (Family::Swaps, 1, 60, 3)] {
        if let Some((ours, _)) = solve(bench, case)? {
            bench.report.seconds("proved in", ours.seconds, MOST_SECONDS_TO_PROVE);
        }
    }
    let Some(path) = bench.data("deepcubea/lightsout7.tsv") else { return Ok(()) };
    bench.report.case("Lights Out, 7x7");
    let light = |on: &&str| if *on == "1" { "-a" } else { "a" };
    let boards = read_table(&path, |fields| {
        Ok(Vec::from_iter(fields[1..].iter().map(light)).join(" ") + "\n")
    })?;
    let press = |cell: usize| {
        format!(
            "{{ twist = {:?} }}",
            Vec::from_iter((0..49).map(|other| u8::from(distance(cell, other, 7) < 2)))
        )
    };
    let definition =
        format!("solved = '{}'\norientations = 2\n{}", "a ".repeat(49), moves((0..49).map(press)));
    let ours = run(bench, &definition, &[], &boards.concat())?;
    bench.report.seconds("proved in", ours.seconds, MOST_SECONDS_TO_PROVE);
    Ok(())
}

/// The run and its input, unless `--only` leaves the case out.
fn solve(bench: &Bench, (family, rows, columns, count): Case) -> Result<Option<(Run, String)>> {
    let (name, only, cells) = (
        format!("{family:?} {rows}x{columns}").to_lowercase(),
        &bench.options.only,
        rows * columns,
    );
    if !only.is_empty() && !only.iter().any(|wanted| name.starts_with(wanted)) {
        return Ok(None);
    }
    bench.report.case(&name);
    let (blanks, options) = match family {
        Family::Blanks(blanks) => (blanks, &[][..]),
        Family::Wildcards => (1, &["--wildcards", "2"][..]),
        _ => (0, &[][..]),
    };
    let solved = Vec::from_iter(
        (1..=cells).map(|piece| if piece + blanks > cells { 0 } else { piece as i64 }),
    );
    let text = |pieces: &[i64]| Vec::from_iter(pieces.iter().map(i64::to_string)).join(" ");
    let pairs = || (0..cells).flat_map(|i| (i + 1..cells).map(move |j| (i, j)));
    let swap = |(i, j): (usize, usize)| format!("'({} {})'", i + 1, j + 1);
    let changed = |from: usize, to: usize, change: &dyn Fn(&mut [i64])| {
        let mut pieces = solved.clone();
        change(&mut pieces[from..=to]);
        format!("{pieces:?}")
    };
    let definition = match family {
        Family::Reversals => moves(pairs().map(|(i, j)| changed(i, j, &<[i64]>::reverse))),
        Family::Blocks => moves(pairs().flat_map(|(i, j)| {
            (1..=j - i).map(move |by| changed(i, j, &|part| part.rotate_left(by)))
        })),
        Family::Swaps => moves(pairs().filter(|&(i, j)| distance(i, j, columns) == 1).map(swap)),
        Family::AnySwaps => moves(pairs().map(swap)),
        Family::Burnt => {
            bench.permutant.cold(&["export", &format!("burnt-pancake:{cells}")], "")?.output
        }
        Family::Blanks(_) | Family::Wildcards => format!(
            "solved = '{}'\n[slide]\n",
            Vec::from_iter(solved.chunks(columns).map(text)).join("/")
        ),
    };
    let rng = &mut ChaCha8Rng::seed_from_u64(bench.options.seed);
    let state = |_| {
        let mut pieces = solved.clone();
        pieces.shuffle(rng);
        pieces
            .iter_mut()
            .filter(|_| matches!(family, Family::Burnt) && rng.random())
            .for_each(|piece| *piece = -*piece);
        text(&pieces) + "\n"
    };
    let input = String::from_iter((0..count).map(state));
    Ok(Some((run(bench, &definition, options, &input)?, input)))
}

fn run(bench: &Bench, definition: &str, options: &[&str], input: &str) -> Result<Run> {
    let file = tempfile::Builder::new().suffix(".toml").tempfile()?;
    std::fs::write(&file, definition)?;
    // The baseline is left out, as an older build may never end.
    let ours = lengths(
        bench,
        &bench.permutant,
        &[&[&*file.path().to_string_lossy()], options].concat(),
        input,
    )?;
    ensure!(ours.lines().iter().all(|line| line.parse::<u32>().is_ok()), "an input was not solved");
    bench.report.run("permutant", &ours);
    Ok(ours)
}

fn moves(all: impl Iterator<Item = String>) -> String {
    all.enumerate()
        .fold("[moves]\n".into(), |text, (number, own)| text + &format!("m{number}x = {own}\n"))
}

fn distance(a: usize, b: usize, columns: usize) -> usize {
    (a / columns).abs_diff(b / columns) + (a % columns).abs_diff(b % columns)
}
