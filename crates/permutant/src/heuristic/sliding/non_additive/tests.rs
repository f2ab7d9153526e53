use std::collections::HashMap;
use std::sync::Arc;

use rand::seq::IndexedRandom;

use super::network::slide;
use super::*;
use crate::analysis::SlidingBoard;
use crate::heuristic::sliding::{Frame, MOST_CELLS, TableSpec};
use crate::options::{Context, Options};
use crate::puzzle::{Label, Puzzle};
use crate::runtime::CpuLevel;
use crate::testing::{random_board, seeded, shuffled_goal};

fn rectangle(rows: usize, columns: usize) -> Vec<Vec<usize>> {
    let across = (0..rows).map(|row| (0..columns).map(|column| row * columns + column).collect());
    let down = (0..columns).map(|column| (0..rows).map(|row| row * columns + column).collect());
    across.chain(down).collect()
}

fn aim(puzzle: &Puzzle, lines: &[Vec<usize>], wants: &[Option<Label>]) -> Aim {
    let board = SlidingBoard::of(puzzle).unwrap();
    let home = wants.iter().position(|&want| want == Some(board.blank)).unwrap_or(0);
    let count = |label| puzzle.pieces().info(label).count;
    Aim::new(&Frame::new(&board.neighbours, home), lines, wants, board.blank, &count).0
}

/// The plain twin of the fill: whole states, one at a time, for walks of each parity.
fn plain_distances(pattern: &TilePattern) -> HashMap<(usize, Cells, u16), u16> {
    let (mut layer, mut distances) = (Vec::new(), HashMap::new());
    pattern
        .each_goal(&mut |site, cells| {
            assert!(pattern.is_met(site, cells));
            layer.push((site, *cells));
            Ok(())
        })
        .unwrap();
    for distance in 0.. {
        let mut next = Vec::new();
        for (site, cells) in layer {
            if distances.contains_key(&(site, cells, distance % 2)) {
                continue;
            }
            distances.insert((site, cells, distance % 2), distance);
            for exit in &pattern.network.exits[site] {
                let mut cells = cells;
                slide(&mut cells, &exit.path);
                next.push((exit.site, cells));
            }
        }
        if next.is_empty() {
            break;
        }
        layer = next;
    }
    distances
}

fn check(pattern: &TilePattern, context: &Context) -> usize {
    let build =
        |cpu| NonAdditiveTable::build(pattern, &[], cpu, context, context.deadline()).unwrap();
    let all: Vec<NonAdditiveTable> = CpuLevel::available().into_iter().map(build).collect();
    assert!(all.iter().all(|table| *table.body == *all[0].body));
    let distances = plain_distances(pattern);
    for &(site, cells, _) in distances.keys().take(300) {
        for parity in 0..2 {
            let mark = all[0].measure(cells, site, pattern.network.anchor(site), parity);
            let plain = distances.get(&(site, cells, parity)).copied();
            assert_eq!(mark.map(|mark| mark.distance), plain, "{pattern:?}");
        }
    }
    distances.len()
}

#[test]
fn tables_hold_the_distances_of_plain_search_at_every_cpu_level() {
    let (context, mut states) = (Context::new(Options::default()), 0);
    for seed in 0..120 {
        let rng = &mut seeded(seed);
        let (puzzle, lines) = match [(2, 3), (3, 3), (2, 4), (1, 4)].choose(rng).unwrap() {
            _ if seed % 2 == 0 => (random_board(rng, 8, 1), Vec::new()),
            &(r, c) => (Puzzle::builtin(&format!("slide:{r}x{c}")).unwrap(), rectangle(r, c)),
        };
        if SlidingBoard::of(&puzzle).unwrap().is_connected() {
            let goal = shuffled_goal(rng, &puzzle);
            let wants: Vec<_> = goal.patterns[0].iter().map(|want| want.label()).collect();
            let patterns = aim(&puzzle, &lines, &wants).patterns(2 + seed as usize % 7 / 2);
            states += patterns.first().map_or(0, |pattern| check(pattern, &context));
        }
    }
    assert!(states > 100_000, "{states}");
}

#[test]
fn goals_that_are_turned_or_renamed_share_their_tables() {
    let (puzzle, lines) = (Puzzle::builtin("slide:4x4").unwrap(), rectangle(4, 4));
    let keys = |state: &str| {
        let pieces = puzzle.parse_state(state).unwrap().pieces;
        let wants: Vec<_> = pieces.iter().map(|piece| Some(piece.label)).collect();
        let patterns = aim(&puzzle, &lines, &wants).patterns(6);
        patterns.iter().map(|pattern| pattern.key().content).collect::<Vec<_>>()
    };
    assert_eq!(keys("solved"), keys("blank-first"));
    assert_ne!(keys("solved"), keys("snail"));
}

#[test]
fn a_body_that_does_not_fit_its_pattern_is_refused() {
    let context = Context::new(Options::default());
    let shape = Frame::new(&[vec![1], vec![0, 2], vec![1]], 0).shape;
    let view: [u8; MOST_CELLS] = std::array::from_fn(|cell| cell as u8);
    let network = Arc::new(Network::new(&shape, &[], &view));
    let pattern = TilePattern { network, wants: vec![BLANK, 0, UNSEEN], counts: vec![1] };
    let length = pattern.build(&[], &context, context.deadline()).unwrap().body.len();
    let restores = |length| {
        let body = context.budget.zeroed(length).unwrap();
        pattern.restore(body, &[], &context, context.deadline()).unwrap().is_some()
    };
    assert!(restores(length) && !restores(length - 8));
}
