//! Small random puzzles with shapes, gliding or stacks, mixed with the other features of the model.

use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};

use super::random::{add_guards, random_goal, random_state, restricted};
use super::{Case, Features, seeded};
use crate::perm::Transform;
use crate::puzzle::setup::{
    Generator, Glide, Lane, NamedPiece, Onto, Setup, SlideSetup, StacksSetup,
};
use crate::puzzle::{EMPTY, Goal, Layout, Metric, Puzzle, Want};

const LETTERS: &str = "abcdefghijklmnop";

impl Case {
    pub fn pictured(seed: u64) -> Self {
        Self::pictured_of_size(seed, false)
    }

    /// A large one has nodes of several words, and too many states for plain search.
    pub fn pictured_of_size(seed: u64, is_large: bool) -> Self {
        let rng = &mut seeded(seed);
        let is_mixed = rng.random_bool(0.3);
        let puzzle = loop {
            let mut setup = if seed % 5 < 3 { board(rng, is_large) } else { stacks(rng, is_large) };
            if is_mixed {
                mix(rng, &mut setup);
            }
            if let Ok(puzzle) = Puzzle::new(setup) {
                break if is_mixed { restricted(rng, puzzle, Features::ALL) } else { puzzle };
            }
        };
        let goal = match rng.random_range(0..4) {
            0 => puzzle.goal().clone(),
            1 => random_goal(rng, &puzzle),
            2 => Goal::from(&random_state(rng, &puzzle)),
            _ => {
                let pieces = random_state(rng, &puzzle).pieces;
                let label = pieces.choose(rng).unwrap().label;
                let wants = pieces
                    .iter()
                    .map(|&own| if own.label == label { Want::Piece(own) } else { Want::Any });
                Goal::new(vec![puzzle.pieces().pattern(wants.collect()).unwrap()])
            }
        };
        Self { start: random_state(rng, &puzzle), goal, puzzle }
    }

    /// One in four is pictured.
    pub fn any(seed: u64) -> Self {
        if seed % 4 == 1 { Self::pictured(seed) } else { Self::random(seed) }
    }
}

fn named(words: &[&str]) -> Vec<NamedPiece> {
    words.iter().map(NamedPiece::upright).collect()
}

fn costs(rng: &mut impl Rng, labels: &[&str]) -> Vec<(String, u32)> {
    let (count, mut labels) = (if rng.random_bool(0.25) { 2 } else { 0 }, labels.to_vec());
    labels.sort_unstable();
    labels.dedup();
    labels
        .choose_multiple(rng, count)
        .map(|&label| (label.into(), rng.random_range(1..6)))
        .collect()
}

fn board(rng: &mut impl Rng, is_large: bool) -> Setup {
    let sizes = match is_large {
        true => [(5, 5, 4), (6, 6, 12), (4, 9, 9), (7, 8, 16), (9, 9, 3)],
        false => [(2, 3, 4), (2, 3, 3), (3, 3, 3), (2, 4, 3), (3, 4, 2)],
    };
    let (height, width, most) = *sizes.choose(rng).unwrap();
    let glides = [None, None, None, Some(Glide::Each), Some(Glide::All)];
    let (glide, shapes) = (*glides.choose(rng).unwrap(), rng.random_bool(0.7));
    let mut slide = SlideSetup { blank: ".".into(), shapes, glide, ..SlideSetup::default() };
    let (mut words, mut labels) = (vec!["."; height * width], Vec::new());
    let mut cells = Vec::from_iter(0..words.len());
    cells.shuffle(rng);
    for label in LETTERS.matches(|_| true).take(rng.random_range(1..=most)) {
        let label = if shapes || rng.random() { label } else { "a" };
        let Some(mut cell) = cells.iter().copied().find(|&cell| words[cell] == ".") else { break };
        for _ in 0..if shapes { rng.random_range(1..=3) } else { 1 } {
            words[cell] = label;
            let next = [cell + width, cell + usize::from((cell + 1) % width > 0)];
            cell = next
                .choose(rng)
                .copied()
                .filter(|&next| words.get(next) == Some(&"."))
                .unwrap_or(cell);
        }
        if !labels.contains(&label) {
            labels.push(label);
            let lane = *[Lane::Row, Lane::Column].choose(rng).unwrap();
            slide.lanes.extend(rng.random_bool(0.2).then(|| (label.into(), lane)));
        }
    }
    let mut free = Vec::from_iter(cells.into_iter().filter(|&cell| words[cell] == "."));
    for (word, chance) in [("x", 0.3), ("O", 0.25)] {
        let Some(cell) = free.pop().filter(|_| rng.random_bool(chance)) else { continue };
        words[cell] = word;
        match word {
            "x" => slide.walls.push(word.into()),
            _ => slide.holes.push((word.into(), vec![labels[0].into()])),
        }
    }
    let cell = rng.random_range(width..words.len());
    slide.barriers.extend(rng.random_bool(0.15).then_some((cell - width, cell)));
    slide.costs = costs(rng, &labels);
    let metrics = [Metric::Single, Metric::Multi, Metric::Piece];
    Setup {
        metric: metrics
            .choose(rng)
            .copied()
            .filter(|_| glide.is_none())
            .filter(|_| slide.is_by_piece())
            .or(Some(Metric::Piece).filter(|_| !slide.is_by_piece())),
        solved: named(&words),
        layout: Some(Layout::grid(height, width)),
        slide: Some(slide),
        ..Setup::default()
    }
}

fn stacks(rng: &mut impl Rng, is_large: bool) -> Setup {
    let (count, is_sized) =
        (rng.random_range(if is_large { 5..=20 } else { 2..=4 }), rng.random_bool(0.4));
    let mut labels = match is_sized {
        true => ["4", "3", if rng.random_bool(0.8) { "2" } else { "3" }, "1"]
            [rng.random_range(0..3)..]
            .to_vec(),
        false => {
            ["a", "a", "b", "b", "c"][rng.random_range(0..2)..rng.random_range(3..=5)].to_vec()
        }
    };
    labels = if is_large && !is_sized { labels.repeat(count / 3) } else { labels };
    let listed = Onto::Listed(vec![("a".into(), vec!["b".into()]), ("b".into(), vec!["b".into()])]);
    let onto = if is_sized {
        Onto::Larger
    } else {
        [Onto::Any, Onto::Same, Onto::Same, listed].choose(rng).unwrap().clone()
    };
    let usual = if is_sized { labels.len() } else { 2 };
    let heights = Vec::from_iter(
        (0..count).map(|_| if rng.random_bool(0.85) { usual } else { rng.random_range(1..=3) }),
    );
    let mut own = StacksSetup {
        onto,
        pour: rng.random_bool(0.4),
        costs: costs(rng, &labels),
        homes: Vec::new(),
    };
    if rng.random_bool(0.15) {
        own.homes = (0..count).map(|_| labels.choose(rng).unwrap().to_string()).collect();
    }
    if !is_sized {
        labels.shuffle(rng);
    }
    let mut piles = vec![Vec::new(); count];
    for label in labels {
        let open = Vec::from_iter((0..count).filter(|&stack| piles[stack].len() < heights[stack]));
        open.choose(rng).iter().for_each(|&&stack| piles[stack].push(label));
    }
    piles.iter_mut().zip(&heights).for_each(|(pile, &height)| pile.resize(height, EMPTY));
    let layout = Layout::of_rows(heights);
    let rows = layout.rows.iter().map(|row| row.iter().flatten().copied().collect());
    let alike = if !is_sized && rng.random_bool(0.6) { rows.collect() } else { Vec::new() };
    Setup {
        solved: named(&piles.concat()),
        layout: Some(layout),
        stacks: Some(own),
        alike,
        ..Setup::default()
    }
}

/// Adds moves that permute cells, guards, and forbidden states.
fn mix(rng: &mut impl Rng, setup: &mut Setup) {
    let cells = Vec::from_iter(0..setup.solved.len());
    for name in &["P", "Q"][..rng.random_range(0..=2)] {
        let mut sources = cells.clone();
        sources.swap(*cells.choose(rng).unwrap(), *cells.choose(rng).unwrap());
        let transform = Transform::from_sources(&sources, &vec![0; cells.len()]).unwrap();
        setup
            .generators
            .push(Generator { cost: rng.random_range(1..=2), ..Generator::new(*name, transform) });
    }
    add_guards(rng, setup, &cells);
    let label = setup.solved.choose(rng).unwrap().label.clone();
    setup
        .forbidden
        .extend(rng.random_bool(0.4).then(|| vec![(*cells.choose(rng).unwrap(), label)]));
}
