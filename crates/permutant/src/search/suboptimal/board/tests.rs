use std::time::Duration;

use rand::Rng;
use rand::seq::SliceRandom;

use super::windows::Windows;
use super::*;
use crate::analysis::Verdict;
use crate::options::Options;
use crate::puzzle::setup::{NamedPiece, Setup, SlideSetup};
use crate::puzzle::{Goal, Layout, Metric, Puzzle, State, Want};
use crate::testing::{Reference, random_board, seeded, shuffled, shuffled_goal};

fn solver(puzzle: &Puzzle) -> BoardSolver {
    let options = Options { threads: Some(1.try_into().unwrap()), ..Options::default() };
    BoardSolver::new(SlidingBoard::of(puzzle).unwrap(), &Arc::new(Context::new(options))).unwrap()
}

/// The floor, and the cost of the first solution and of the last, all replayed. One beam of `width`
/// is run after the first.
fn solve(puzzle: &Puzzle, start: &State, goal: &Goal, width: usize) -> Option<[u64; 3]> {
    let solver = &solver(puzzle);
    let query = Query::new(start, goal, solver.context.deadline());
    let replayed = |best: &Best<'_>| {
        let moves = best.moves()?;
        assert!(goal.accepts(&puzzle.apply(start, &moves).unwrap()), "{}", puzzle.to_definition());
        Some(puzzle.cost(&moves))
    };
    let (first, best) = (&Best::new(puzzle), &Best::new(puzzle));
    solver.begin(query, first).unwrap();
    let first_cost = replayed(first)?;
    let distances = &CellDistances::new(&solver.graph, &solver.context.budget, query.deadline)
        .unwrap()
        .unwrap();
    let (task, roles) = &solver.task(query, Some(distances), TRIES[1]).unwrap().unwrap();
    solver.raise_lower_bound(query, Some(distances), best).unwrap();
    let (mut schedule, time) = (parameters::WidthSchedule::new(1.0, 1), Duration::from_secs(1000));
    schedule.start(width, time, query.deadline.elapsed());
    let (deadline, shortest) = (query.deadline, Default::default());
    let beams = WideningBeams { solver, distances, task, roles, best, deadline, shortest };
    beams.attempt(&mut schedule, time, width, 0.0).unwrap();
    beams.attempt(&mut schedule, time, width + 1, 0.5).unwrap();
    Some([best.floor().max(first.floor()), first_cost, replayed(best).unwrap()])
}

fn board(
    cells: usize,
    colours: usize,
    mut setup: Setup,
    edges: Option<Vec<(usize, usize)>>,
) -> Puzzle {
    let label = |cell: usize| if cell == 0 { 0 } else { 1 + cell % colours };
    setup.solved = (0..cells).map(label).map(NamedPiece::upright).collect();
    setup.slide = Some(SlideSetup { blank: "0".into(), edges, ..SlideSetup::default() });
    Puzzle::new(setup).unwrap()
}

/// A rectangle whose cells are numbered at random, with up to `holes` of them missing.
fn rectangle(rng: &mut impl Rng, [rows, columns]: [usize; 2], holes: usize) -> Puzzle {
    let cells = (rows * columns).saturating_sub(holes).max(2);
    let mut places: Vec<_> =
        (0..rows * columns).map(|cell| (cell < cells).then_some(cell)).collect();
    places.shuffle(rng);
    let layout = Some(Layout { rows: places.chunks(columns).map(<[_]>::to_vec).collect() });
    let colours = [cells, cells, cells / 2, 3][rng.random_range(0..4)];
    let puzzle = board(cells, colours, Setup { layout, ..Setup::default() }, None);
    if rng.random_bool(0.3) { puzzle.with_metric(Metric::Multi).unwrap() } else { puzzle }
}

/// Paths joined to each other at both ends, or now and then at one.
fn ears(rng: &mut impl Rng) -> Puzzle {
    let (mut cells, mut edges) = (1, Vec::new());
    for _ in 0..rng.random_range(2..6) {
        let (from, to) = (rng.random_range(0..cells), rng.random_range(0..cells));
        let mut path = vec![from];
        path.extend(cells..cells + rng.random_range(1..7));
        cells += path.len() - 1;
        path.extend(rng.random_bool(0.9).then_some(to));
        edges.extend(path.windows(2).map(|pair| (pair[0], pair[1])));
    }
    board(cells, if rng.random_bool(0.7) { cells } else { 4 }, Setup::default(), Some(edges))
}

/// Where a long random walk leads, with some cells left open.
fn reachable_goal(rng: &mut impl Rng, puzzle: &Puzzle, start: &State) -> Goal {
    let (board, mut pieces) = (SlidingBoard::of(puzzle).unwrap(), start.pieces.clone());
    let mut blank = pieces.iter().position(|piece| piece.label == board.blank).unwrap();
    for _ in 0..8000 {
        let around = &board.neighbours[blank];
        let next = around.get(rng.random_range(0..=around.len())).map_or(blank, |&next| next);
        pieces.swap(std::mem::replace(&mut blank, next), next);
    }
    let openness = [0.0, 0.0, 0.1, 0.8][rng.random_range(0..4)];
    let want = |piece| if rng.random_bool(openness) { Want::Any } else { Want::Piece(piece) };
    Goal::new(vec![pieces.into_iter().map(want).collect()])
}

#[test]
fn small_boards_are_solved_whenever_they_can_be_and_floors_are_honest() {
    for seed in 0..1200 {
        let rng = &mut seeded(seed);
        let mut puzzle = random_board(rng, 7, [1, 1, 2, 3][seed as usize % 4]);
        if seed % 12 == 0 || seed % 12 == 9 {
            puzzle = puzzle.with_metric(Metric::Multi).unwrap_or(puzzle);
        }
        let start = shuffled(rng, &puzzle);
        let goal = shuffled_goal(rng, &puzzle).with_wildcards([0, 0, 1, 2, 3][seed as usize % 5]);
        let (optimum, found) =
            (Reference::new(&puzzle, &start, &goal).cost(), solve(&puzzle, &start, &goal, 8));
        assert!(
            found.is_some() == optimum.is_some() || !solver(&puzzle).is_complete(),
            "seed {seed}"
        );
        assert!(found.map(|[floor, ..]| floor) <= optimum, "seed {seed}");
    }
}

#[test]
fn larger_boards_are_solved_as_the_verdict_says() {
    for seed in 0..360 {
        let rng = &mut seeded(seed);
        let size = [rng.random_range(1..8), rng.random_range(2..8)];
        let puzzle = match seed % 3 {
            0 => ears(rng),
            kind => rectangle(rng, size, (kind as usize - 1) * (1 + seed as usize % 5)),
        };
        let start = shuffled(rng, &puzzle);
        let goal = if seed % 2 == 0 {
            shuffled_goal(rng, &puzzle)
        } else {
            reachable_goal(rng, &puzzle, &start)
        };
        let is_solvable =
            SlidingBoard::of(&puzzle).unwrap().verdict(&start, &goal) == Verdict::Solvable;
        let found = solve(&puzzle, &start, &goal, 3 + seed as usize % 4);
        assert_eq!(found.is_some(), is_solvable, "seed {seed}");
        assert!(found.is_none_or(|[floor, first, last]| floor <= first.min(last)), "seed {seed}");
    }
}

#[test]
fn the_exception_to_wilsons_theorem_is_solved() {
    let edges = vec![(0, 1), (1, 2), (2, 3), (3, 4), (4, 5), (5, 0), (0, 6), (6, 3), (2, 7)];
    let (puzzle, rng) = (board(8, 8, Setup::default(), Some(edges)), &mut seeded(0));
    for _ in 0..20 {
        let start = shuffled(rng, &puzzle);
        assert!(solve(&puzzle, &start, &reachable_goal(rng, &puzzle, &start), 3).is_some());
    }
}

#[test]
fn rectangles_are_recognised_from_the_graph() {
    let rng = &mut seeded(0);
    for size in [[2, 2], [2, 7], [5, 2], [3, 3], [4, 6]] {
        let found =
            solver(&rectangle(rng, size, 0)).graph.grid.unwrap().size.map(|side| side as usize);
        assert!(found == size || found == [size[1], size[0]]);
    }
    assert!(solver(&rectangle(rng, [1, 6], 0)).graph.grid.is_none());
    assert!((0..20).all(|_| solver(&rectangle(rng, [4, 4], 1)).graph.grid.is_none()));
}

#[test]
fn a_narrow_beam_beats_the_construction_by_far() {
    let (puzzle, rng) = (Puzzle::builtin("slide:20x20").unwrap(), &mut seeded(0));
    let found = (0..20).find_map(|_| solve(&puzzle, &shuffled(rng, &puzzle), puzzle.goal(), 16));
    let [floor, first, last] = found.unwrap();
    assert!(first < 42 * floor / 10 && last < 3 * floor, "{found:?}");
}

#[test]
fn a_window_as_long_as_the_walk_leaves_it_optimal() {
    let puzzle = Puzzle::builtin("slide:2x3").unwrap();
    let (solver, rng) = (solver(&puzzle), &mut seeded(0));
    let (graph, deadline) = (&solver.graph, solver.context.deadline());
    let distances = CellDistances::new(graph, &solver.context.budget, deadline).unwrap().unwrap();
    let result = |walk: &[Cell]| {
        let mut state = puzzle.solved().clone();
        walk.windows(2).for_each(|step| state.pieces.swap(step[0].into(), step[1].into()));
        state
    };
    let mut shortened = 0;
    for _ in 0..50 {
        let mut walk = vec![5];
        while walk.len() <= 18 {
            let around = graph.around(walk[walk.len() - 1]);
            position::extend(&mut walk, around[rng.random_range(0..around.len())]);
        }
        let mut windows = Windows::new(graph, &distances);
        let shorter = (0..9).fold(walk.clone(), |walk, _| windows.shorten(&walk, 18, deadline));
        assert_eq!(result(&shorter), result(&walk));
        let optimum = Reference::new(&puzzle, puzzle.solved(), &Goal::from(&result(&walk))).cost();
        assert_eq!(Some(shorter.len() as u64 - 1), optimum);
        shortened += usize::from(shorter.len() < walk.len());
    }
    assert!(shortened > 0);
}

#[test]
fn improving_ends_by_itself_once_a_beam_has_held_every_state() {
    let puzzle = Puzzle::builtin("slide:2x4").unwrap();
    let (solver, start) = (solver(&puzzle), &puzzle.parse_state("0 7 2 1 4 3 6 5").unwrap());
    let query = Query::new(start, puzzle.goal(), solver.context.deadline());
    let best = Best::new(&puzzle);
    solver.improve(query, &best).unwrap();
    assert_eq!(Some(best.cost()), Reference::new(&puzzle, start, puzzle.goal()).cost());
}

#[test]
fn laps_of_the_blank_are_unwound() {
    let puzzle = Puzzle::builtin("slide:24x24").unwrap();
    let solver = solver(&puzzle);
    let (graph, grid) = (&solver.graph, solver.graph.grid.as_ref().unwrap());
    for way in [["U", "L", "D", "R"], ["L", "U", "R", "D"]] {
        let lap = |side: usize| {
            way.map(|letter| format!("({letter}){side} ")).concat().repeat(3) + "U L "
        };
        let moves = puzzle.parse_moves(&[23, 21, 19, 17, 15, 13, 11, 9].map(lap).concat()).unwrap();
        let start = &puzzle.apply(puzzle.solved(), &moves).unwrap();
        let query = Query::new(start, puzzle.goal(), solver.context.deadline());
        let (task, _) = solver.task(query, None, 0).unwrap().unwrap();
        let mut position = task.start.clone();
        rotation_repair::unwind(graph, grid, &mut position, query.deadline).unwrap();
        let gap = |position| task.gap(position, |from, to| grid.distance(from, to));
        assert!(
            2 * gap(&position) < gap(&task.start),
            "{} of {}",
            gap(&position),
            gap(&task.start)
        );
    }
}

#[test]
fn two_blanks_solve_a_rectangle_from_either_parity() {
    let puzzle =
        Puzzle::from_definition("solved = '1 2 3 4/5 6 7 8/9 10 11 12/13 14 0 0'\n[slide]")
            .unwrap();
    for seed in 0..100 {
        assert!(
            solve(&puzzle, &shuffled(&mut seeded(seed), &puzzle), puzzle.goal(), 8).is_some(),
            "seed {seed}"
        );
    }
}
