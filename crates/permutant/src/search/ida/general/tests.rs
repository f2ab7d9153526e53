use std::num::NonZeroUsize;

use rand::Rng;
use rand::seq::{IndexedRandom, IteratorRandom, SliceRandom};

use super::choice::Heuristics;
use super::*;
use crate::heuristic::parity::Parity;
use crate::heuristic::{Children, GENERAL, Heuristic, UNREACHABLE};
use crate::options::{Options, Wanted};
use crate::perm::members;
use crate::resources::Work;
use crate::search::{Finding, run_alone};
use crate::testing::{Case, Reference, layers_from, random_state, seeded};

type Numbered = (usize, Arc<dyn Heuristic>);

fn engine(puzzle: &Puzzle, options: Options) -> General {
    General::new(puzzle, &Context::new(options).into())
}

/// Every heuristic that serves the goal, by its place in the list, each followed by its least upgrade.
fn every_heuristic(
    engine: &General,
    goal: &Goal,
) -> (Vec<Numbered>, Option<Parity>, Arc<Objective>, Encoding) {
    let ((objective, encoding), context) = (Objective::of(&engine.puzzle, goal), &*engine.context);
    let (compiled, objective) = (engine.compiled().unwrap().unwrap(), Arc::new(objective));
    let subject = engine.subject(compiled, &objective);
    let with_upgrade = |(index, heuristic): (usize, Arc<dyn Heuristic>)| {
        let small = heuristic.upgrades().into_iter().take(1).filter(|upgrade| upgrade.steps < 1e7);
        let upgraded = small.filter_map(|upgrade| {
            heuristic.upgraded(&upgrade, context, context.deadline()).unwrap()
        });
        Vec::from_iter(
            [(index, heuristic.clone())]
                .into_iter()
                .chain(upgraded.map(|own| (GENERAL.len(), own))),
        )
    };
    let _busy = context.threads.occupy();
    let built =
        GENERAL.iter().enumerate().filter_map(|(index, build)| Some((index, build(&subject)?)));
    let (all, parity) = (built.flat_map(with_upgrade).collect(), Parity::of(&subject));
    (all, parity, objective, encoding)
}

/// The moves are lists of cells, whose pieces are turned over if they are negative. Cells are shuffled.
fn family(name: &str, cells: i32, seed: u64) -> Puzzle {
    let span = |from: i32, to: i32| Vec::from_iter(from + 1..=to);
    let reversed =
        |from, to, sign: i32| Vec::from_iter(span(from, to).iter().rev().map(|cell| sign * cell));
    let mut moves = Vec::new();
    for (i, j) in (0..cells).flat_map(|i| (i + 1..=cells).map(move |j| (i, j))) {
        let around = |middle: Vec<i32>, end| [span(0, i), middle, span(end, cells)].concat();
        let swap = || around([vec![j], span(i + 1, j - 1), vec![i + 1]].concat(), j);
        let blocks = (j + 1..=cells).map(|k| around([span(j, k), span(i, j)].concat(), k));
        match (name.strip_prefix("prefix ").filter(|_| i == 0).unwrap_or(name), j - i) {
            ("reversals", 2..) => moves.push(around(reversed(i, j, 1), j)),
            ("circular", 2..) if j - i < cells - 1 => {
                let turned = |cell: &i32| cell % cells + 1;
                let mut own = around(reversed(i, j, 1), j);
                moves.push(own.clone());
                own.rotate_right(1);
                moves.push(own.iter().map(turned).collect());
            }
            ("ring", _) if i == 0 && j < cells => {
                moves.push([span(j, cells), span(0, j)].concat());
                moves.extend((j == 4).then(|| around(reversed(0, j, 1), j)));
            }
            ("signed", _) => moves.push(around(reversed(i, j, -1), j)),
            ("blocks", _) => moves.extend(blocks),
            ("swaps", 2..) | ("line" | "grid", 2) => {
                moves.extend((name != "grid" || (i + 1) % 3 > 0).then(swap))
            }
            ("grid", 4) => moves.push(swap()),
            _ => {}
        }
    }
    let mut places = Vec::from_iter(0..cells as usize);
    places.shuffle(&mut seeded(seed));
    let line = |(number, sources): (usize, &Vec<i32>)| {
        let (mut perm, mut twist) = (vec![0; places.len()], vec![0; places.len()]);
        for (&place, source) in places.iter().zip(sources) {
            (perm[place], twist[place]) =
                (places[source.unsigned_abs() as usize - 1] + 1, u8::from(*source < 0));
        }
        format!("m{number}x = {{ perm = {perm:?}, twist = {twist:?} }}\n")
    };
    let (turns, moves) = (
        1 + u8::from(name.ends_with("signed")),
        String::from_iter(moves.iter().enumerate().map(line)),
    );
    Puzzle::from_definition(&format!("orientations = {turns}\n[moves]\n{moves}")).unwrap()
}

const FAMILIES: [(&str, i32); 11] = [
    ("reversals", 6),
    ("circular", 7),
    ("prefix reversals", 7),
    ("signed", 4),
    ("prefix signed", 5),
    ("blocks", 6),
    ("prefix blocks", 7),
    ("swaps", 6),
    ("prefix swaps", 6),
    ("line", 6),
    ("grid", 6),
];

/// Random puzzles have few cells and moves, so these have the structure that some heuristics look for.
fn structured_case(seed: u64) -> Case {
    let (rng, (name, cells)) = (&mut seeded(seed), FAMILIES[seed as usize % FAMILIES.len()]);
    let mut puzzle = family(name, cells - 1 + i32::from(name == "grid"), seed);
    if rng.random_bool(0.15) {
        puzzle = Puzzle::from_definition("solved = '1 2 3/4 0 0'\n[slide]").unwrap();
    }
    let edit = |setup: &mut crate::puzzle::setup::Setup| match rng.random_range(0..6) {
        0 => (setup.solved[0], setup.goals) = (setup.solved[2].clone(), Vec::new()),
        1 => setup.generators.iter_mut().for_each(|own| own.cost = rng.random_range(1..=3)),
        _ => {}
    };
    let puzzle = puzzle.edited(edit).unwrap();
    let goal = if rng.random_bool(0.6) {
        Goal::from(&random_state(rng, &puzzle))
    } else {
        crate::testing::random_goal(rng, &puzzle)
    };
    Case { start: random_state(rng, &puzzle), goal, puzzle }
}

/// One in five is structured.
fn case(seed: u64) -> Case {
    if seed.is_multiple_of(5) { structured_case(seed / 5) } else { Case::random(seed) }
}

#[test]
fn no_heuristic_exceeds_the_true_distance() {
    let (mut telling, mut parities) = (vec![0; GENERAL.len() + 1], 0);
    for seed in 0..2000 {
        let Case { puzzle, goal, .. } = case(seed);
        let engine = engine(&puzzle, Options::default());
        let Ok(Ok(compiled)) = engine.compiled() else { continue };
        let (heuristics, parity, _, encoding) = every_heuristic(&engine, &goal);
        for state in &[0, 1].map(|draw| random_state(&mut seeded(2 * seed + draw), &puzzle)) {
            let Some(cost) = Reference::new(&puzzle, state, &goal).cost() else { continue };
            let (fields, units) =
                (Objective::fields_of(&encoding, state), cost / compiled.operators.unit);
            for (index, heuristic) in &heuristics {
                let estimate = heuristic.estimate(&fields, &mut Vec::new());
                assert!(u64::from(estimate) <= units, "seed {seed}: {}", heuristic.description());
                telling[*index] += usize::from(estimate > 1);
            }
            assert!(
                parity.iter().all(|own| u64::from(own.of_solutions(&fields)) == units % 2),
                "seed {seed}"
            );
            parities += parity.iter().count();
        }
    }
    assert!(
        parities > 20 && telling.iter().all(|&count| count > 10),
        "each must tell something: {telling:?}"
    );
}

#[test]
fn no_heuristic_exceeds_the_distance_of_any_state_of_a_family() {
    for (name, cells) in FAMILIES {
        let puzzle = family(name, cells, 1);
        let (heuristics, _, _, encoding) =
            every_heuristic(&engine(&puzzle, Options::default()), puzzle.goal());
        let (mut short, mut states) = (0, 0);
        // The moves are closed under inverses, or else their inverses are a mirror image.
        for (distance, layer) in (0..).zip(layers_from(&puzzle, puzzle.solved())) {
            for fields in layer.iter().map(|state| Objective::fields_of(&encoding, state)) {
                let best = heuristics
                    .iter()
                    .map(|own| own.1.estimate(&fields, &mut Vec::new()))
                    .max()
                    .unwrap();
                assert!(best <= distance, "{name}");
                (short, states) = (short + distance - best, states + 1);
            }
        }
        let is_exact = matches!(name, "swaps" | "prefix swaps" | "line");
        assert!(
            if is_exact { short == 0 } else { short < 2 * states },
            "{name}: {short} of {states}"
        );
    }
}

/// Whether a walk that starts with an operator keeps within `left` for so many moves, or to the end.
fn lasts(
    with: (&dyn Heuristic, &Objective, &Operators),
    parent: &[u32],
    number: usize,
    left: u32,
    moves: u32,
) -> bool {
    let ((heuristic, objective, Operators { all, .. }), mut child) = (with, parent.to_vec());
    objective.apply(&all[number], parent, &mut child);
    let Some(left) = left.checked_sub(all[number].cost) else { return false };
    heuristic.estimate(&child, &mut Vec::new()) <= left
        && (moves == 1
            || left == 0
            || (0..all.len()).any(|next| lasts(with, &child, next, left, moves - 1)))
}

#[test]
fn pruning_children_agrees_with_estimating_each() {
    let mut compared = vec![0; GENERAL.len() + 1];
    for seed in 0..1500 {
        let (rng, Case { puzzle, start, goal }) = (&mut seeded(!seed), case(seed));
        let engine = engine(&puzzle, Options::default());
        let Ok(Ok(Compiled { operators, .. })) = engine.compiled() else { continue };
        if operators.all.is_empty() {
            continue;
        }
        let (heuristics, _, objective, encoding) = every_heuristic(&engine, &goal);
        let (parent, mut children) =
            (Objective::fields_of(&encoding, &start), Children::new(operators));
        for (index, heuristic) in heuristics.iter().filter(|own| own.1.prunes()) {
            let estimate = |state: &[u32]| heuristic.estimate(state, &mut Vec::new());
            let Some(left) = estimate(&parent)
                .checked_add(rng.random_range(0..3))
                .filter(|left| (1..UNREACHABLE).contains(left))
            else {
                continue;
            };
            operators.applicable(
                &objective,
                &parent,
                &vec![0; operators.words()],
                &mut children.open,
            );
            let before = children.open[0];
            heuristic.prune(&parent, left, &mut children);
            for number in members(before) {
                let lasts = |moves| {
                    lasts((&**heuristic, &objective, operators), &parent, number, left, moves)
                };
                // Only gaps look further ahead than one move.
                let is_kept = children.open[0] >> number & 1 == 1;
                assert!(
                    is_kept == lasts(1) || (index == &2 && !is_kept && !lasts(8)),
                    "seed {seed}: {}",
                    heuristic.description()
                );
            }
            compared[*index] += 1;
        }
    }
    assert!(compared.iter().filter(|&&count| count > 20).count() >= 4, "{compared:?}");
}

/// All turns of a ring join its two ends, so the gaps have several moves to follow from there.
#[test]
fn looking_ahead_on_a_ring_drops_only_children_that_cannot_last() {
    let mut dropped = 0;
    for seed in 0..8 {
        let (rng, puzzle) = (&mut seeded(seed), family("ring", 12 + 3 * seed as i32, seed));
        let engine = engine(&puzzle, Options::default());
        let Ok(Ok(Compiled { operators, .. })) = engine.compiled() else { panic!() };
        let (heuristics, _, objective, encoding) = every_heuristic(&engine, puzzle.goal());
        let gaps = &*heuristics.iter().find(|own| own.0 == 2).unwrap().1;
        let mut state = Objective::fields_of(&encoding, puzzle.solved());
        let (mut children, flip) = (Children::new(operators), 4);
        for step in 0..40 {
            let number =
                if step % 2 == 0 { flip } else { rng.random_range(0..operators.all.len()) };
            objective.apply(&operators.all[number], &state.clone(), &mut state);
            let left = (gaps.estimate(&state, &mut Vec::new()) + rng.random_range(0..2)).max(1);
            operators.applicable(&objective, &state, &[0], &mut children.open);
            gaps.prune(&state, left, &mut children);
            for number in (0..operators.all.len()).filter(|at| children.open[0] >> at & 1 == 0) {
                let lasts =
                    |moves| lasts((gaps, &objective, operators), &state, number, left, moves);
                assert!(!lasts(8), "seed {seed}");
                dropped += usize::from(lasts(1));
            }
        }
    }
    assert!(dropped > 100, "{dropped}");
}

/// Under bans, a child may be dropped if each of its walks that lasts has a banned pair.
#[test]
fn looking_ahead_under_bans_keeps_each_walk_that_the_search_would_make() {
    let mut kept = 0;
    for seed in 0..8 {
        let (rng, puzzle) = (&mut seeded(seed), family("ring", 12 + 3 * seed as i32, seed));
        let engine = engine(&puzzle, Options::default());
        let Ok(Ok(Compiled { operators, .. })) = engine.compiled() else { panic!() };
        let (heuristics, _, objective, encoding) = every_heuristic(&engine, puzzle.goal());
        let (gaps, context) =
            (&*heuristics.iter().find(|own| own.0 == 2).unwrap().1, &engine.context);
        let pruning = MovePruning::learn(&puzzle, operators, context, context.deadline()).unwrap();
        let mut children = Children::new(operators);
        children.bans = pruning.pairs.clone();
        for _ in 0..300 {
            // The walk is made backwards from the goal, and each move of it closes a gap.
            let (mut state, mut next) = (Objective::fields_of(&encoding, puzzle.solved()), None);
            for left in 1..8 {
                let earlier = |number: usize| {
                    let (mut before, mut after, mut banned) = (state.clone(), state.clone(), [0]);
                    while {
                        objective.apply(&operators.all[number], &before, &mut after);
                        after != state
                    } {
                        before.clone_from(&after);
                    }
                    pruning.ban(number, &[0], &mut banned);
                    let may_follow = next.is_none_or(|next: usize| banned[0] >> next & 1 == 0);
                    (may_follow && gaps.estimate(&before, &mut Vec::new()) <= left)
                        .then_some((number, before))
                };
                let all = (0..operators.all.len()).filter_map(earlier);
                let Some((number, before)) = all.choose(rng) else { break };
                (state, next) = (before, Some(number));
                operators.applicable(&objective, &state, &[0], &mut children.open);
                gaps.prune(&state, left, &mut children);
                assert!(children.open[0] >> number & 1 == 1, "seed {seed}");
                kept += usize::from(left > 2 && gaps.estimate(&state, &mut Vec::new()) == left);
            }
        }
    }
    assert!(kept > 100, "{kept}");
}

#[test]
fn agrees_with_plain_search() {
    let mut compared = 0;
    for seed in 0..4000 {
        let (rng, Case { puzzle, start, goal }) = (&mut seeded(!seed), case(seed));
        let wanted = *[Wanted::Any, Wanted::First, Wanted::All].choose(rng).unwrap();
        let (limit, threads) = (NonZeroUsize::new(30), NonZeroUsize::new(2));
        let mut engine = engine(&puzzle, Options { wanted, limit, threads, ..Options::default() });
        let expected =
            Reference::new(&puzzle, &start, &goal).solutions(engine.context.most_solutions());
        let depth = expected.first().map(|first| puzzle.cost(first) / puzzle.least_cost().max(1));
        if depth.is_none_or(|depth| !(1..=8).contains(&depth))
            || !matches!(engine.compiled(), Ok(Ok(_)))
        {
            continue;
        }
        engine.compiled.get_mut().unwrap().as_mut().unwrap().width =
            *[1, 1, 2, 3].choose(rng).unwrap();
        let (query, takes_all) =
            (Query::new(&start, &goal, engine.context.deadline()), rng.random_bool(0.5));
        let prepare = |_: Deadline<'_>| {
            let mut kernel = engine.prepare(query)?.unwrap();
            for (choice, roots) in kernel
                .groups
                .iter_mut()
                .filter(|_| takes_all && goal.patterns.len() == 1 && goal.wildcards == 0)
            {
                let all = Arc::new(Heuristics::new(
                    every_heuristic(&engine, &goal).0.into_iter().map(|own| own.1),
                    1.0,
                ));
                choice.pin(all.clone());
                roots.iter_mut().for_each(|root| root.take(all.clone()));
            }
            Ok(Ok(kernel))
        };
        let (mut ida, _busy) =
            (Ida::new(&engine.context, query, prepare), engine.context.threads.occupy());
        ida.grain = Grain {
            sifted: *[0, u64::MAX].choose(rng).unwrap(),
            weighted: 0,
            part: *[3, 1 << 40].choose(rng).unwrap(),
        };
        let finding = run_alone(&mut ida, query.deadline, *[0, u64::MAX].choose(rng).unwrap());
        let Some(Finding::Solved(found)) = finding else { panic!("seed {seed}: {finding:?}") };
        if wanted == Wanted::Any {
            assert_eq!(puzzle.cost(&found[0]), puzzle.cost(&expected[0]), "seed {seed}");
            assert!(goal.accepts(&puzzle.apply(&start, &found[0]).unwrap()), "seed {seed}");
        } else {
            assert_eq!(found, expected, "seed {seed}");
        }
        compared += 1;
    }
    assert!(compared > 1000, "{compared}");
}

/// The length and the nodes of a search on one thread, from a seeded random state.
fn solve_shuffled(puzzle: &Puzzle, seed: u64) -> (usize, u64) {
    let mut start = puzzle.solved().clone();
    start.pieces.shuffle(&mut seeded(seed));
    let (engine, work) = (
        engine(
            puzzle,
            Options {
                threads: NonZeroUsize::new(1),
                time: Some(std::time::Duration::from_secs(20)),
                ..Options::default()
            },
        ),
        Work::explained(None),
    );
    let (query, _busy) = (
        Query::new(&start, puzzle.goal(), engine.context.deadline().metered(&work).quiet()),
        engine.context.threads.occupy(),
    );
    assert!(engine.is_strong(query));
    let Some(Finding::Solved(found)) =
        run_alone(&mut *engine.start(query).unwrap(), query.deadline, u64::MAX)
    else {
        panic!()
    };
    assert!(puzzle.goal().accepts(&puzzle.apply(&start, &found[0]).unwrap()));
    (found[0].len(), work.stats(Default::default()).unwrap().nodes)
}

/// Any change here is a change in how the search behaves. Lengths must never change.
#[test]
fn node_counts_are_pinned() {
    let cases = [
        ("reversals", 15, (10, 11)),
        ("prefix reversals", 30, (28, 1058)),
        ("signed", 12, (11, 93)),
        ("prefix signed", 11, (13, 548)),
        ("blocks", 14, (7, 7)),
        ("swaps", 20, (16, 16)),
        ("prefix swaps", 40, (41, 41)),
        ("line", 60, (994, 24099)),
        ("grid", 15, (19, 2311)),
    ];
    assert_eq!(
        cases.map(|(name, cells, _)| solve_shuffled(&family(name, cells, 2), 3)),
        cases.map(|case| case.2)
    );
}

#[test]
fn every_gap_is_counted_whatever_the_order_of_the_cells() {
    for (seed, cells) in (0..20).map(|seed| (seed, 16 + seed as i32)).chain([(20, 300)]) {
        let (puzzle, mut places) =
            (family("prefix reversals", cells, seed), Vec::from_iter(0..cells as usize));
        let (mut stack, mut state) = (places.clone(), puzzle.solved().clone());
        places.shuffle(&mut seeded(seed));
        stack.shuffle(&mut seeded(!seed));
        places
            .iter()
            .zip(&stack)
            .for_each(|(&cell, &rank)| state.pieces[cell] = puzzle.solved().pieces[places[rank]]);
        stack.push(places.len());
        let (gaps, engine) = (
            stack.windows(2).filter(|pair| pair[0].abs_diff(pair[1]) > 1),
            engine(&puzzle, Options::default()),
        );
        assert_eq!(
            engine.lower_bound(Query::new(&state, puzzle.goal(), engine.context.deadline())),
            gaps.count() as u64,
            "seed {seed}"
        );
    }
}

#[test]
fn twisty_puzzles_are_left_to_their_tables() {
    for name in ["cube:3", "cube:4", "skewb", "lrx:14", "topspin:20,4", "loopover:4x4"] {
        let puzzle = Puzzle::builtin(name).unwrap();
        let engine = engine(&puzzle, Options::default());
        assert!(
            !engine.is_strong(Query::new(
                puzzle.solved(),
                puzzle.goal(),
                engine.context.deadline()
            )),
            "{name}"
        );
    }
}

#[test]
fn a_goal_with_wildcards_is_met_by_just_the_states_that_it_is_spelt_out_to() {
    let mut compared = 0;
    for seed in 0..1500 {
        let Case { puzzle, start, goal } = Case::random(seed);
        let Some(exact) = goal.without_wildcards(&puzzle, 300) else { continue };
        let mut states = layers_from(&puzzle, &start).into_iter().flatten();
        assert!(states.all(|state| goal.accepts(&state) == exact.accepts(&state)), "seed {seed}");
        compared += 1;
    }
    assert!(compared > 100, "{compared}");
}
