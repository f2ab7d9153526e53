use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use rand::seq::SliceRandom;

use super::order::{OrderIndex, alike_orders};
use super::*;
use crate::analysis::SlidingBoard;
use crate::options::{Context, Options};
use crate::perm::members;
use crate::puzzle::Puzzle;
use crate::runtime::CpuLevel;
use crate::testing::seeded;

fn frame(name: &str, home: usize) -> Frame {
    Frame::new(&SlidingBoard::of(&Puzzle::builtin(name).unwrap()).unwrap().neighbours, home)
}

/// The cells of a group's tiles and then of the blank, four bits each.
fn abstracted(group: u32, home: usize, homes: &[u8]) -> u64 {
    let cell_of = |goal: usize| homes.iter().position(|&h| usize::from(h) == goal).unwrap();
    members(group).chain([home]).fold(0, |cells, goal| cells << 4 | cell_of(goal) as u64)
}

/// The plain twin of the fill: one state at a time, with moves of other tiles costing nothing.
fn plain_distances(shape: &BoardShape, group: u32) -> HashMap<u64, u32> {
    let solved: Vec<u8> = (0..shape.cells() as u8).collect();
    let mut open = VecDeque::from([(abstracted(group, shape.home, &solved), 0)]);
    let mut distances = HashMap::new();
    while let Some((cells, distance)) = open.pop_front() {
        if *distances.entry(cells).or_insert(u32::MAX) <= distance {
            continue;
        }
        distances.insert(cells, distance);
        let blank = cells % 16;
        for next in members(shape.touching[blank as usize]).map(|cell| cell as u64) {
            let swap = blank ^ next;
            match (1..=group.count_ones()).find(|tile| (cells >> (4 * tile)) % 16 == next) {
                Some(tile) => open.push_back((cells ^ swap ^ swap << (4 * tile), distance + 1)),
                None => open.push_front((cells ^ swap, distance)),
            }
        }
    }
    distances
}

#[test]
fn tables_hold_the_distances_of_plain_search_at_every_cpu_level() {
    let context = Context::new(Options::default());
    let boards =
        [("slide:2x2", 0, 3), ("slide:1x6", 2, 4), ("slide:3x4", 5, 4), ("slide:2x5", 1, 5)];
    let more = [("slide:3x3", 4, 6), ("slide:3x3", 1, 7), ("slide:3x3", 8, 8), ("slide:2x4", 3, 7)];
    for (name, home, largest) in boards.into_iter().chain(more) {
        let shape = frame(name, home).shape;
        let split = Split { shape: shape.clone(), largest, number: largest % 2 };
        let build = |cpu| Tables::build(&split, &[], cpu, &context, context.deadline()).unwrap();
        let all: Vec<Tables> = CpuLevel::available().into_iter().map(build).collect();
        assert!(all.iter().all(|tables| Split::body(tables) == Split::body(&all[0])));
        let (rng, mut homes) = (&mut seeded(1), Vec::from_iter(0..shape.cells() as u8));
        for (index, &group) in all[0].groups.iter().enumerate() {
            let distances = plain_distances(&shape, group);
            for _ in 0..2000 {
                let plain = distances.get(&abstracted(group, shape.home, &homes)).copied();
                assert_eq!(all[0].measure(index, &homes).map(|found| found.1), plain, "{name}");
                homes.shuffle(rng);
            }
        }
    }
}

/// Every way of naming identical tiles gives the same distance: the least that any gives if they
/// are told apart.
#[test]
fn identical_tiles_are_as_far_as_their_nearest_naming() {
    let context = Context::new(Options::default());
    let boards = [("slide:3x3", 4, [0o007, 0o700], 2), ("slide:3x3", 0, [0o060, 0o106], 5)];
    for (name, home, sets, largest) in boards.into_iter().chain([("slide:2x4", 7, [3, 0x70], 4)]) {
        let shape = frame(name, home).with_alike(&sets).shape;
        let split = Split { shape: shape.clone(), largest, number: 0 };
        let tables = split.build(&[], &context, context.deadline()).unwrap();
        let (rng, mut homes) = (&mut seeded(1), Vec::from_iter(0..shape.cells() as u8));
        for (index, &group) in tables.groups.iter().enumerate() {
            let (distances, cells) =
                (plain_distances(&shape, group), Vec::from_iter(members(group)));
            let namings = alike_orders(&Vec::from_iter(cells.iter().map(|&c| shape.kind(c))));
            for _ in 0..300 {
                let distance = |&naming: &u32| {
                    let rename = |&home: &u8| match cells.binary_search(&home.into()) {
                        Ok(tile) => cells[(naming as usize >> (3 * tile)) & 7] as u8,
                        Err(_) => home,
                    };
                    let renamed: Vec<u8> = homes.iter().map(rename).collect();
                    distances.get(&abstracted(group, shape.home, &renamed)).copied()
                };
                let nearest = namings.iter().filter_map(distance).min();
                assert_eq!(tables.measure(index, &homes).map(|found| found.1), nearest, "{name}");
                homes.shuffle(rng);
            }
        }
    }
}

#[test]
fn only_large_boards_get_further_partitions_and_each_is_new() {
    let most = |name| Split::specs(&frame(name, 0).shape).iter().map(|k| k.recipes.len()).max();
    assert_eq!((most("slide:4x4"), most("slide:5x5")), (Some(1), Some(MOST_PARTITIONS)));
    let shape = frame("slide:5x5", 0).shape;
    let mut seen = Vec::new();
    for number in 0..MOST_PARTITIONS {
        let mut groups = partition::distinct(&shape, 6, number);
        groups.sort_unstable();
        let beside_home = shape.touching[shape.home];
        assert!(groups.iter().any(|group| group & beside_home == beside_home));
        assert!(!seen.contains(&groups));
        seen.push(groups);
    }
}

#[test]
fn a_table_copied_from_another_partition_is_as_if_filled() {
    let (context, shape) = (Context::new(Options::default()), frame("slide:3x4", 0).shape);
    let build = |number, kin: &[Arc<Tables>]| {
        let split = Split { shape: shape.clone(), largest: 3, number };
        Arc::new(split.build(kin, &context, context.deadline()).unwrap())
    };
    let (first, alone) = (build(0, &[]), build(1, &[]));
    assert_eq!(alone.groups.iter().filter(|group| first.groups.contains(group)).count(), 2);
    assert_eq!(Split::body(&build(1, &[first])), Split::body(&alone));
}

#[test]
fn every_order_has_an_index_of_its_own() {
    for tiles in 1..=order::LARGEST_GROUP {
        let mut orders = alike_orders(&Vec::from_iter(0..tiles as u32));
        for last in 1..tiles as u32 {
            let inserted = |&order: &u32| {
                (0..=last).map(move |to| order::moved(Lane(order), Lane(last), Lane(to)).0)
            };
            orders = orders.iter().flat_map(inserted).collect();
        }
        let entries = OrderIndex::entries(&[tiles]);
        let mut indexes: Vec<usize> = orders
            .iter()
            .map(|&order| OrderIndex(&entries).of(Lane(0), Lane(order)).0 as usize)
            .collect();
        indexes.sort_unstable();
        assert!(indexes.into_iter().eq(0..(1..=tiles).product()), "{tiles} tiles");
    }
}

#[test]
fn boards_that_are_turned_or_mirrored_have_one_shape() {
    let corner = frame("slide:4x4", 15);
    assert_eq!((&corner.shape, corner.views.len()), (&frame("slide:4x4", 0).shape, 2));
    assert_ne!(corner.shape, frame("slide:4x4", 1).shape);
    assert_eq!(frame("slide:3x5", 0).shape, frame("slide:5x3", 2).shape);
    assert_eq!(frame("slide:5x5", 12).views.len(), 8);
}

#[test]
fn the_fifteen_puzzle_is_split_into_halves_of_the_board() {
    let Frame { shape, views } = frame("slide:4x4", 15);
    let eight = partition::distinct(&shape, 8, 0)[0];
    let cells: u32 = (0..16).map(|cell| ((eight >> views[0][cell]) & 1) << cell).sum();
    assert!([0x00ff, 0x3333].contains(&cells), "{cells:#x}");
}

#[test]
fn a_body_that_does_not_fit_its_key_is_refused() {
    let (context, shape) = (Context::new(Options::default()), frame("slide:2x3", 0).shape);
    let split = Split { shape, largest: 5, number: 0 };
    let built = split.build(&[], &context, context.deadline()).unwrap();
    let restores = |bytes: &[u8]| {
        let mut body = context.budget.zeroed(bytes.len()).unwrap();
        body.copy_from_slice(bytes);
        split.restore(body, &[], &context, context.deadline()).unwrap().is_some()
    };
    assert!(restores(Split::body(&built)));
    assert!(
        !restores(&Split::body(&built)[..40]) && !restores(&vec![0; Split::body(&built).len()])
    );
}
