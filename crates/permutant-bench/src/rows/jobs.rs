//! What cubers and level designers do every day, each from an empty cache.

use anyhow::{Result, ensure};

use super::Row;
use crate::bench::Bench;

const TWISTY: [&str; 8] =
    ["cube:2", "cube:3", "cube:4", "pyraminx:tips", "skewb", "megaminx", "fto", "square-1"];

pub const ROWS: &[Row] = &[
    Row { name: "jobs-cross", summary: "optimal crosses for 100 scrambles", run: crosses },
    Row { name: "jobs-others", summary: "stages, algorithms, scrambles and levels", run: others },
];

fn crosses(bench: &Bench) -> Result<()> {
    let seed = bench.options.seed.to_string();
    let deal =
        ["scramble", "cube:3", "--walk", "25", "--as", "moves", "-n", "100", "--seed", &seed];
    let scrambles = bench.permutant.cold(&deal, "")?.output;
    let solve = |goal| {
        bench
            .permutant
            .cold(&["solve", "cube:3", "--input", "moves", "--to", goal, "--length"], &scrambles)
    };
    let named = solve("cross")?;
    bench.report.seconds("permutant", named.seconds, 1.0);
    let masked = solve("????????? ????R??R? ????F??F? ?D?DDD?D? ????L??L? ????B??B?")?;
    bench.report.answers("the mask's", &named.lines(), &masked.lines());
    Ok(())
}

fn others(bench: &Bench) -> Result<()> {
    let seed = bench.options.seed.to_string();
    let time = |name: &str, args: &[&str], input: &str, lines: usize| {
        let run = bench.permutant.cold(args, input)?;
        ensure!(run.lines().len() == lines, "{name} gave {} lines", run.lines().len());
        bench.report.run(name, &run);
        Ok(run)
    };
    let states =
        bench.permutant.cold(&["scramble", "cube:3", "-n", "5", "--seed", &seed], "")?.output;
    let stages = ["solve", "cube:3", "--length", "--to", "eo", "--then", "dr", "--then"];
    time("5 by eo, dr, solved", &[&stages[..], &["solved"]].concat(), &states, 5)?;
    time("the same, by htr", &[&stages[..], &["htr", "--then", "solved"]].concat(), &states, 5)?;
    let t_perm = "R U R' U' R' F R2 U' R' U' R U R' F'";
    let list = ["--moves", "R,U,D", "--free", "U", "--all", "--slack", "2", "--json"];
    time(
        "a PLL's algorithms",
        &[&["solve", "cube:3", "--scramble", t_perm], &list[..]].concat(),
        "",
        1,
    )?;
    let levels =
        ["--solutions", "1", "--distance", "5..25", "--rising", "-n", "100", "--seed", &seed];
    time("100 levels", &[&["scramble", "slide:3x3"], &levels[..]].concat(), "", 100)?;
    for puzzle in TWISTY {
        let run = time(
            &format!("12 of {puzzle}"),
            &["scramble", puzzle, "--as", "moves", "-n", "12", "--seed", &seed],
            "",
            12,
        )?;
        bench.report.at_most(
            "mean length",
            run.output.split_whitespace().count() as f64 / 12.0,
            None,
        );
    }
    Ok(())
}
