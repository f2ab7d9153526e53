//! Small random puzzles that mix everything the model holds.

use std::collections::BTreeSet;

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::perm::Transform;
use crate::puzzle::setup::{Generator, NamedPiece, Setup, SlideSetup};
use crate::puzzle::{Closure, Goal, Layout, Metric, Notation, Puzzle, State, Want};

pub(crate) fn seeded(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

/// What a random puzzle may have. Each is used only some of the time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Features {
    pub permutations: bool,
    pub slides: bool,
    pub costs: bool,
    pub identical_pieces: bool,
    pub orientations: bool,
    /// Guards, forbidden states, blocks of pieces, and forbidden pairs of moves.
    pub forbidden: bool,
    /// A choice of the moves, or another metric.
    pub restricted_moves: bool,
    /// Cells that never move, scattered among the others to make the states wide.
    pub idle_cells: usize,
}

impl Features {
    pub const ALL: Self = Self {
        permutations: true,
        slides: true,
        costs: true,
        identical_pieces: true,
        orientations: true,
        forbidden: true,
        restricted_moves: true,
        idle_cells: 0,
    };
}

/// A puzzle with something to solve.
#[derive(Debug)]
pub(crate) struct Case {
    pub puzzle: Puzzle,
    pub start: State,
    pub goal: Goal,
}

impl Case {
    /// A case with any of the features. One in four has states of several words.
    pub fn random(seed: u64) -> Self {
        let rng = &mut seeded(seed);
        let idle_cells = if seed % 4 == 3 { rng.random_range(6..30) } else { 0 };
        let puzzle = random_puzzle(rng, Features { idle_cells, ..Features::ALL });
        Self { start: random_state(rng, &puzzle), goal: random_goal(rng, &puzzle), puzzle }
    }
}

/// A puzzle in which at most a few thousand states can be reached from any one.
pub(crate) fn random_puzzle(rng: &mut impl Rng, features: Features) -> Puzzle {
    loop {
        // A draw may forbid its own solved state, for one.
        if let Ok(puzzle) = Puzzle::new(random_setup(rng, features)) {
            return restricted(rng, puzzle, features);
        }
    }
}

pub(super) fn restricted(rng: &mut impl Rng, mut puzzle: Puzzle, features: Features) -> Puzzle {
    for metric in [Metric::Multi, Metric::Quarter] {
        if features.restricted_moves && rng.random_bool(0.4) {
            puzzle = puzzle.with_metric(metric).unwrap_or(puzzle);
        }
    }
    if features.forbidden && rng.random_bool(0.2) {
        puzzle = with_forbidden_pairs(rng, &puzzle);
    }
    if !(features.restricted_moves && rng.random_bool(0.15)) {
        return puzzle;
    }
    let moves = puzzle.search_moves().into_iter().filter(|_| rng.random_bool(0.7));
    let names: Vec<&str> = moves.map(|step| puzzle.move_name(step)).collect();
    puzzle.with_moves(&names).unwrap()
}

fn with_forbidden_pairs(rng: &mut impl Rng, puzzle: &Puzzle) -> Puzzle {
    let moves = puzzle.search_moves();
    let (pairs, groups) = (rng.random_range(0..=4), rng.random_range(0..=1));
    let mut name = || moves.choose(rng).map(|&step| puzzle.move_name(step).to_owned());
    let edit = |setup: &mut Setup| {
        setup.forbidden_pairs = (0..pairs).filter_map(|_| name().zip(name())).collect();
        setup.forbidden_groups = (0..groups).filter_map(|_| Some(vec![name()?, name()?])).collect();
    };
    puzzle.edited(edit).unwrap()
}

fn random_setup(rng: &mut impl Rng, features: Features) -> Setup {
    let turns: u8 = match features.orientations && rng.random_bool(0.3) {
        true => rng.random_range(2..=4),
        false => 1,
    };
    let live = rng.random_range(2..=[6, 4, 4, 3][usize::from(turns) - 1]);
    let mut cells: Vec<usize> = (0..live + features.idle_cells).collect();
    cells.shuffle(rng);
    let mut setup = Setup { orientations: vec![1; cells.len()], ..Setup::default() };
    setup.solved = (0..cells.len()).map(NamedPiece::upright).collect();
    let live = &cells[..live];
    // Two sets of cells that share no pieces, the second without orientations.
    let split = if rng.random_bool(0.2) { rng.random_range(1..=live.len()) } else { live.len() };
    let (first, second) = live.split_at(split);
    let identical = features.identical_pieces && rng.random_bool(0.4);
    for &cell in live {
        let set = if first.contains(&cell) { first } else { second };
        let label = if identical { *set.choose(rng).unwrap() } else { cell };
        setup.solved[cell] = NamedPiece::upright(label);
    }
    for &cell in first {
        setup.orientations[cell] = turns;
        if turns > 1 && rng.random_bool(0.2) {
            let coarser = if turns == 4 { 2 } else { 1 };
            setup.piece_orientations.push((setup.solved[cell].label.clone(), coarser));
        }
    }
    if features.slides && (!features.permutations || rng.random_bool(0.4)) {
        add_board(rng, &mut setup, first);
    }
    if features.permutations && (setup.slide.is_none() || rng.random_bool(0.5)) {
        let costly = features.costs && rng.random_bool(0.4);
        for name in &["A", "B", "C", "E"][..rng.random_range(1..=4)] {
            let transform = random_transform(rng, &setup.orientations, [first, second]);
            let cost = if costly { *[1, 2, 2, 3, 5, 40].choose(rng).unwrap() } else { 1 };
            setup.generators.push(Generator { cost, ..Generator::new(*name, transform) });
        }
        let closures = [Closure::None, Closure::None, Closure::Inverses, Closure::Powers];
        setup.closure = *closures.choose(rng).unwrap();
    }
    if features.forbidden && rng.random_bool(0.3) {
        for _ in 0..rng.random_range(1..=3) {
            let pairs = rng.random_range(1..=2);
            let mut pick = || *live.choose(rng).unwrap();
            let rule = (0..pairs).map(|_| (pick(), setup.solved[pick()].label.clone())).collect();
            setup.forbidden.push(rule);
        }
    }
    if features.forbidden && rng.random_bool(0.15) {
        for _ in 0..rng.random_range(1..=2) {
            let cells = live.choose_multiple(rng, 2);
            setup.blocks.push(cells.map(|&cell| setup.solved[cell].label.clone()).collect());
        }
    }
    if features.forbidden && rng.random_bool(0.2) {
        add_guards(rng, &mut setup, live);
    }
    if let Some(slide) = setup.slide.as_mut().filter(|_| features.costs && rng.random_bool(0.25)) {
        let priced = live.choose_multiple(rng, 2).map(|&cell| setup.solved[cell].label.clone());
        let priced = BTreeSet::from_iter(priced).into_iter();
        slide.costs = priced
            .filter(|label| *label != slide.blank)
            .map(|label| (label, rng.random_range(2..6)))
            .collect();
    }
    setup
}

/// Some of them name an orientation.
pub(super) fn add_guards(rng: &mut impl Rng, setup: &mut Setup, cells: &[usize]) {
    for generator in &mut setup.generators {
        let guarded = rng.random_range(0..=2);
        for &cell in cells.choose_multiple(rng, guarded) {
            let count = rng.random_range(1..=3);
            let words = cells.choose_multiple(rng, count).map(|&cell| {
                let (label, turns) = (
                    &setup.solved[cell].label,
                    setup.orientations.get(cell).map_or(1, |&turns| turns),
                );
                if turns > 1 && rng.random() {
                    format!("{label}^{}", rng.random_range(0..2))
                } else {
                    label.clone()
                }
            });
            generator.when.push((cell, words.collect()));
        }
    }
}

fn add_board(rng: &mut impl Rng, setup: &mut Setup, cells: &[usize]) {
    let blank = setup.solved[cells[0]].label.clone();
    if cells.len() == setup.solved.len() && rng.random_bool(0.5) {
        let rows = cells.chunks(rng.random_range(2..=3));
        let rows = rows.map(|row| row.iter().copied().map(Some).collect()).collect();
        setup.layout = Some(Layout { rows });
        setup.notation = *[Notation::Blank, Notation::Tile].choose(rng).unwrap();
        setup.slide = Some(SlideSetup { blank, edges: None, ..SlideSetup::default() });
    } else {
        let pairs = cells.iter().flat_map(|&a| cells.iter().map(move |&b| (a, b)));
        let edges = pairs.filter(|(a, b)| a < b && rng.random_bool(0.5)).collect();
        setup.slide = Some(SlideSetup { blank, edges: Some(edges), ..SlideSetup::default() });
    }
}

fn random_transform(rng: &mut impl Rng, orientations: &[u8], sets: [&[usize]; 2]) -> Transform {
    let mut sources: Vec<usize> = (0..orientations.len()).collect();
    let mut twists = vec![0; orientations.len()];
    for set in sets {
        // Small moves often commute, and make deep puzzles.
        let size = if rng.random_bool(0.5) { 2 } else { rng.random_range(0..=set.len() + 1) };
        let mut cycle = set.to_vec();
        cycle.shuffle(rng);
        cycle.truncate(size);
        for (index, &cell) in cycle.iter().enumerate() {
            sources[cell] = cycle[(index + 1) % cycle.len()];
            twists[cell] = rng.random_range(0..orientations[cell]);
        }
    }
    Transform::from_sources(&sources, &twists).unwrap()
}

/// A legal state: usually a scramble, and sometimes one that moves may not reach.
pub(crate) fn random_state(rng: &mut impl Rng, puzzle: &Puzzle) -> State {
    let moves = puzzle.search_moves();
    let mut state = puzzle.solved().clone();
    for _ in 0..rng.random_range(0..60) {
        let mut next = state.clone();
        if moves.choose(rng).is_some_and(|&step| puzzle.make(&mut next, step).is_ok()) {
            state = next;
        }
    }
    if rng.random_bool(0.2) {
        let mut pieces = state.pieces.clone();
        let (a, b) = (rng.random_range(0..pieces.len()), rng.random_range(0..pieces.len()));
        pieces.swap(a, b);
        pieces[a].orientation = 0;
        return puzzle.state(pieces).unwrap_or(state);
    }
    state
}

/// One or several patterns, which may leave cells or orientations open, and may allow wildcards.
pub(crate) fn random_goal(rng: &mut impl Rng, puzzle: &Puzzle) -> Goal {
    let openness = *[0.0, 0.0, 0.0, 0.2, 0.5].choose(rng).unwrap();
    let patterns = (0..*[1, 1, 1, 2, 3].choose(rng).unwrap()).map(|_| {
        let pieces = random_state(rng, puzzle).pieces.into_iter();
        let wants =
            pieces.map(|piece| match (rng.random_bool(openness), rng.random_bool(openness)) {
                (true, _) => Want::Any,
                (_, true) => Want::Label(piece.label),
                _ => Want::Piece(piece),
            });
        puzzle.pieces().pattern(wants.collect()).unwrap()
    });
    Goal::new(patterns.collect()).with_wildcards(*[0, 0, 0, 0, 0, 1, 2, 3].choose(rng).unwrap())
}
