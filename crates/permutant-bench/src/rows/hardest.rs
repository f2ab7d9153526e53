//! The hardest searches, with their tables cached, beside a special solver or the baseline.

use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::Row;
use super::informed::{CUBE, SOLVING, text};
use crate::bench::Bench;
use crate::build::Build;
use crate::graph::read_table;
use crate::peers::VCUBE;
use crate::process::Run;
use crate::report::time;

/// The size of the table of `vcube -c 304`.
const VCUBE_MEMORY: &str = "1357M";
const SUPERFLIP: &str = "U R2 F B R B2 R U2 L B2 R U' D' R2 F R' L B2 U2 F2\n";
const BOARDS: [&str; 5] = ["slide:5x5", "--to", "blank-first", "--memory", "12G"];
const HALF_AN_HOUR: u64 = 1800;

pub const ROWS: &[Row] = &[
    Row {
        name: "hardest-vcube",
        summary: "cubes of 17 and 18 moves, one thread",
        run: beside_vcube,
    },
    Row {
        name: "hardest-cubes",
        summary: "ten random cubes, and the superflip, in 8G",
        run: cubes,
    },
    Row { name: "hardest-boards", summary: "ten middling 24-puzzles, in 12G", run: boards },
    Row {
        name: "hardest-fifty",
        summary: "Korf and Felner's 24-puzzles, for half an hour",
        run: fifty,
    },
];

fn beside_vcube(bench: &Bench) -> Result<()> {
    let (Some(folder), Some(cube)) = (bench.data("cube_depths"), bench.data(CUBE)) else {
        return Ok(());
    };
    let (mut input, mut lengths) = (String::new(), Vec::new());
    for (length, count) in [("17", 20), ("18", 5)] {
        let all = read_table(&folder.join(format!("{length}.txt")), |moves| Ok(moves.join(" ")))?;
        input.extend(all.iter().take(count).map(|scramble| format!("{scramble}\n")));
        lengths.extend(vec![length.to_owned(); count]);
    }
    let options = [text(&cube)?, "--memory", VCUBE_MEMORY, "--threads", "1"];
    let tables = bench.permutant.build_tables(&options)?;
    let args = [&["solve"][..], &options, &SOLVING].concat();
    let ours = [tables.building.clone(), bench.permutant.run(&tables.cache, &args, &input)?];
    // It keeps its table beside its binary, so a copy has none.
    let folder = tempfile::tempdir()?;
    let peer = bench.peer(VCUBE).map(|peer| peer.copied_to(folder.path())).transpose()?;
    let cases = [("tables", "--no-input", "", 1.0), ("solving", "--ordered", &input, 0.2)];
    for (ours, (case, option, input, most)) in ours.clone().map(Run::by_processor).iter().zip(cases)
    {
        bench.report.case(case);
        bench.report.run("permutant", ours);
        if let Some(peer) = &peer {
            let theirs = Run::of(&mut peer.with_options(&[], option.as_ref()), input, None)?;
            bench.report.beside(VCUBE, ours, &theirs.by_processor(), Some(most));
        }
    }
    bench.report.answers("the published", &ours[1].lines(), &lengths);
    Ok(())
}

fn cubes(bench: &Bench) -> Result<()> {
    let Some(cube) = bench.data(CUBE) else { return Ok(()) };
    let (cube, seed) = (text(&cube)?, bench.options.seed.to_string());
    let states = bench.permutant.cold(&["scramble", cube, "-n", "10", "--seed", &seed], "")?.output;
    let options = [cube, "--memory", "8G", "--threads", "2"];
    let ours = bench.measure_within(Some(0.2), |build| {
        let tables = build.build_tables(&options)?;
        bench.report.run("tables", &tables.building);
        let solve = |more: &[&str], input| {
            build.run(&tables.cache, &[&["solve"][..], &options, more].concat(), input)
        };
        if std::ptr::eq(build, &bench.permutant) {
            let superflip = solve(&SOLVING, SUPERFLIP)?;
            bench.report.run("the superflip", &superflip);
            bench.report.answers("the published", &superflip.lines(), &["20".to_owned()]);
        }
        solve(&["--length"], &states)
    })?;
    bench.report.note("lengths", &ours.lines().join(" "));
    Ok(())
}

fn solve_boards(
    build: &Build,
    cache: &tempfile::TempDir,
    more: &[&str],
    input: &str,
) -> Result<Run> {
    build.run(cache, &[&["solve", "--length"][..], &BOARDS, more].concat(), input)
}

fn boards(bench: &Bench) -> Result<()> {
    let Some(path) = bench.data("twentyfour_random.tsv") else { return Ok(()) };
    let all = read_table(&path, |fields| match fields {
        [tiles, length, nodes] => {
            Ok((format!("{tiles}\n"), (*length).to_owned(), nodes.parse::<f64>()?))
        }
        _ => anyhow::bail!("a line is the tiles, a length and a count of nodes"),
    })?;
    let middling = all.into_iter().filter(|board| (3e8..=2e9).contains(&board.2));
    let middling = Vec::from_iter(middling.map(|board| (board.0, board.1)));
    // The file is in order of nodes, and each seed takes other boards from all along it.
    let stride = (middling.len() / 10).max(1);
    let chosen = middling.into_iter().skip(bench.options.seed as usize % stride).step_by(stride);
    let (input, lengths): (String, Vec<String>) = chosen.take(10).unzip();
    let ours = bench.measure_within(Some(0.333), |build| {
        solve_boards(build, &build.build_tables(&BOARDS)?.cache, &[], &input)
    })?;
    bench.report.answers("the published", &ours.lines(), &lengths);
    Ok(())
}

fn fifty(bench: &Bench) -> Result<()> {
    let (Some(boards), Some(nodes)) =
        (bench.data("korf_felner50.txt"), bench.data("korf_felner_nodes.tsv"))
    else {
        return Ok(());
    };
    let boards = read_table(&boards, |words| {
        let words = words.get(..27).context("a line is an index, 25 tiles and a length")?;
        Ok((words[1..26].join(" "), words[26].to_owned()))
    })?;
    let nodes =
        read_table(&nodes, |fields| Ok(fields.get(2).context("no nodes")?.parse::<u64>()?))?;
    let mut boards = Vec::from_iter(nodes.into_iter().zip(boards));
    boards.sort();
    let (tables, began) = (bench.permutant.build_tables(&BOARDS)?, Instant::now());
    let (mut ours, mut published) = (Vec::new(), Vec::new());
    for (_, (board, length)) in boards {
        let left = format!("{}s", HALF_AN_HOUR.saturating_sub(began.elapsed().as_secs()).max(1));
        let run = solve_boards(&bench.permutant, &tables.cache, &["--time", &left], &board)?;
        if run.output.trim().parse::<u32>().is_err() || began.elapsed().as_secs() >= HALF_AN_HOUR {
            break;
        }
        ensure!(
            run.output.trim() == length,
            "{} moves, where {length} are published",
            run.output.trim()
        );
        ours.extend(run.lines());
        published.push(length);
        bench
            .report
            .note(&format!("{} solved after", ours.len()), &time(began.elapsed().as_secs_f64()));
    }
    bench.report.answers("the published", &ours, &published);
    Ok(())
}
