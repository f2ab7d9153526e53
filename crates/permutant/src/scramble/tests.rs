use std::collections::{HashMap, HashSet};
use std::num::NonZeroUsize;

use rand::Rng;

use super::dealer::{Deal, Dealer, Scramble};
use super::listing::{Layered, Patience};
use super::reduced_walk::reduced_walk;
use super::sampler::Sampler;
use crate::testing::{Case, Reference, layers_from, layers_towards, seeded};
use crate::{Cache, Dealt, ErrorKind, Goal, Options, Origin, Pack, Puzzle, Result, State};

fn options() -> Options {
    Options { cache: Cache::Off, ..Options::default() }
}

fn dealt(puzzle: &Puzzle, origin: Origin<'_>, deal: &Deal) -> Result<Vec<Scramble>> {
    puzzle.scramble(origin, deal, &options())?.collect()
}

fn at(distance: u64, count: usize) -> Deal {
    Deal { count, distance: Some(distance..=distance), ..Deal::default() }
}

/// Each of `states` comes up, no other does, and chi-square is within four deviations of its mean.
fn assert_uniform(scrambles: &[Scramble], states: &[State]) {
    let mut times: HashMap<&State, f64> = states.iter().map(|state| (state, 0.0)).collect();
    scrambles.iter().for_each(|s| *times.get_mut(&s.state).expect("a state that qualifies") += 1.0);
    let (mean, freedom) = (scrambles.len() as f64 / states.len() as f64, states.len() as f64 - 1.0);
    let chi_square: f64 = times.values().map(|times| (times - mean).powi(2) / mean).sum();
    assert!(chi_square < freedom + 4.0 * (2.0 * freedom).sqrt(), "{chi_square} for {freedom}");
    assert!(times.values().all(|&times| times > 0.0));
}

#[test]
fn small_puzzles_are_dealt_uniformly() {
    let deal = Deal { count: 12_000, seed: 1, ..Deal::default() };
    for (name, goals) in [
        ("slide:2x2", &["solved"][..]),
        ("slide:2x2", &["1 ? ? 0"]),
        ("slide:2x3", &["solved", "2 1 3 4 5 0", "3 1 2 4 5 0"]),
        ("topspin:6,3", &["solved"]),
    ] {
        let puzzle = Puzzle::builtin(name).unwrap();
        let goal = goals.iter().map(|text| puzzle.parse_goal(text).unwrap()).reduce(Goal::or);
        let goal = goal.unwrap();
        let scrambles = dealt(&puzzle, Origin::To(&goal), &deal).unwrap();
        assert_uniform(&scrambles, &layers_towards(&puzzle, &goal).concat());
    }
}

#[test]
fn a_distance_runs_the_way_that_the_moves_do() {
    let puzzle = Puzzle::builtin("lx:6").unwrap();
    let (to, from) =
        (layers_towards(&puzzle, puzzle.goal()), layers_from(&puzzle, puzzle.solved()));
    assert_ne!(to[7], from[7]);
    assert_uniform(&dealt(&puzzle, Origin::To(puzzle.goal()), &at(7, 2000)).unwrap(), &to[7]);
    assert_uniform(&dealt(&puzzle, Origin::From(puzzle.solved()), &at(7, 2000)).unwrap(), &from[7]);
}

#[test]
fn every_way_of_dealing_agrees_with_plain_search() {
    let mut checked = [0; 4];
    for seed in (0..800).filter(|seed| seed % 4 != 3) {
        // Where a level does not exist, the search for one is long.
        let Case { puzzle, goal, .. } =
            if seed < 100 { Case::pictured(seed) } else { Case::random(seed) };
        let cost = |state: &State| Reference::new(&puzzle, state, &goal).cost();
        let distance = seeded(seed).random_range(0..6);
        let deals =
            [Deal::default(), at(distance, 1), Deal { unsolvable: true, ..Deal::default() }];
        for (kind, deal) in deals.iter().enumerate().take(if seed % 8 == 0 { 3 } else { 2 }) {
            for Scramble { state, .. } in
                dealt(&puzzle, Origin::To(&goal), deal).unwrap_or_default()
            {
                let cost = cost(&state);
                assert!(
                    [cost.is_some(), cost == Some(distance), cost.is_none()][kind],
                    "seed {seed}"
                );
                checked[kind] += 1;
            }
        }
        if !puzzle.capabilities().is_cellwise {
            continue;
        }
        // Small puzzles are listed, so the walks must be forced.
        let options = Options { max_depth: Some(distance), ..options() };
        let Ok(dealer) = Dealer::new(&puzzle, Origin::To(&goal), &deals[1], options) else {
            continue;
        };
        if let Some(Scramble { state, .. }) = dealer.draw(&Sampler::Climbed(None), 0, 0).unwrap() {
            assert_eq!(cost(&state), Some(distance), "seed {seed}");
            checked[3] += 1;
        }
        let walked = dealer.draw(&Sampler::Walked, 0, 0).unwrap().unwrap();
        assert!(cost(&walked.state).is_some(), "seed {seed}");
    }
    assert!(checked.iter().all(|&count| count > 30), "{checked:?}");
}

#[test]
fn a_dense_search_deals_the_layers_of_plain_search() {
    for (name, least, greatest) in
        [("lx:6", 7, 7), ("lx:6", 3, 9), ("burnt-pancake:4", 7, 30), ("slide:2x3", 0, 4)]
    {
        let puzzle = Puzzle::builtin(name).unwrap();
        for (origin, layers) in [
            (Origin::To(puzzle.goal()), layers_towards(&puzzle, puzzle.goal())),
            (Origin::From(puzzle.solved()), layers_from(&puzzle, puzzle.solved())),
        ] {
            let layered = |distances| {
                let deal = Deal { distance: Some(distances), ..Deal::default() };
                let dealer = Dealer::new(&puzzle, origin, &deal, options()).unwrap();
                let (context, size) = (dealer.context(), layers.concat().len().into());
                let _busy = context.threads.occupy();
                Layered::new(&dealer, Some(&size), Patience::Short, context.deadline())
            };
            let (sampler, rng) = (layered(least..=greatest).unwrap().unwrap(), &mut seeded(0));
            let scrambles: Vec<_> = (0..30 * sampler.len()).map(|_| sampler.draw(rng)).collect();
            let end = layers.len().min(greatest as usize + 1);
            assert_uniform(&scrambles, &layers[least as usize..end].concat());
            assert!(
                scrambles.iter().all(|s| layers[s.distance.unwrap() as usize].contains(&s.state))
            );
            let error = layered(99..=99).err().unwrap().to_string();
            assert!(error.ends_with(&format!("the farthest are at {}", layers.len() - 1)));
        }
    }
}

#[test]
fn says_when_there_are_no_such_states_or_too_few() {
    let puzzle = Puzzle::builtin("magic-square").unwrap();
    let deal = |deal| dealt(&puzzle, Origin::From(puzzle.solved()), &deal);
    let error = deal(at(16, 1)).unwrap_err();
    assert_eq!(error.to_string(), "no state lies at distance 16; the farthest are at 15");
    assert_eq!(deal(Deal { unique: true, ..at(15, 3) }).unwrap_err().kind(), ErrorKind::Usage);
    let both = deal(Deal { unique: true, ..at(15, 2) }).unwrap();
    let both: HashSet<String> = both.iter().map(|s| puzzle.format_state(&s.state)).collect();
    assert_eq!(both, ["7 5 6 1 8 3 4 2".into(), "8 6 7 4 5 2 3 1".into()].into());
}

#[test]
fn a_seed_gives_the_same_states_everywhere() {
    for (name, distance, first) in [
        ("slide:4x4", None, "13 3 12 6 7 5 4 2 14 1 9 0 10 8 11 15"),
        ("pancake:12", None, "11 10 12 5 7 8 9 6 4 3 1 2"),
        ("slide:3x3", Some(20..=22), "7 4 6 5 2 8 3 0 1"),
        ("slide:4x4", Some(30..=30), "9 1 11 3 13 2 8 4 0 10 6 7 14 5 15 12"),
    ] {
        let puzzle = Puzzle::builtin(name).unwrap();
        let deal = |count, threads| {
            let deal = Deal { count, seed: 7, distance: distance.clone(), ..Deal::default() };
            let options = Options { threads: NonZeroUsize::new(threads), ..options() };
            let scrambles = puzzle.scramble(Origin::To(puzzle.goal()), &deal, &options).unwrap();
            scrambles.map(|s| puzzle.format_state(&s.unwrap().state)).collect::<Vec<_>>()
        };
        let few = deal(4, 1);
        assert_eq!(few, deal(12, 4)[..4], "{name}");
        assert_eq!(few[0], first, "{name}");
    }
}

fn packed(puzzle: &Puzzle, origin: Origin<'_>, pack: &Pack) -> Result<Vec<Dealt>> {
    puzzle.deal(origin, pack, &options())?.collect()
}

#[test]
fn solutions_and_sequences_agree_with_plain_search() {
    let mut checked = [0; 4];
    for seed in (0..500).filter(|seed| seed % 4 != 3) {
        let Case { puzzle, start, goal } =
            if seed < 40 { Case::pictured(seed) } else { Case::random(seed) };
        let (is_outwards, wanted) = (seed % 2 == 0 || seed < 40, 1 + seed as usize % 3 / 2);
        let origin = if is_outwards { Origin::From(&start) } else { Origin::To(&goal) };
        let source = if is_outwards { &start } else { puzzle.solved() };
        let reference = |state: &State| match is_outwards {
            true => Reference::new(&puzzle, &start, &state.into()),
            false => Reference::new(&puzzle, state, &goal),
        };
        let deal = Deal { distance: Some(1..=3), seed, ..Deal::default() };
        let (solutions, plain) = (NonZeroUsize::new(wanted), Pack::default());
        let pack = Pack { deal, solutions, with_solution: true, ..plain.clone() };
        for dealt in packed(&puzzle, origin, &pack).unwrap_or_default() {
            let all = reference(&dealt.state).solutions(wanted + 1);
            assert_eq!((all.len(), all.first()), (wanted, dealt.solution.as_ref()), "seed {seed}");
            assert_eq!(dealt.distance, Some(puzzle.cost(&all[0])), "seed {seed}");
            checked[wanted - 1] += 1;
        }
        for (kind, walk) in [(2, None), (3, Some(3))] {
            let pack = Pack { walk, with_moves: true, ..plain.clone() };
            for Dealt { state, moves, .. } in packed(&puzzle, origin, &pack).unwrap_or_default() {
                assert_eq!(puzzle.apply(source, &moves.unwrap()).unwrap(), state, "seed {seed}");
                assert!(reference(&state).cost().is_some(), "seed {seed}");
                checked[kind] += 1;
            }
        }
    }
    assert!(checked.iter().all(|&count| count > 15), "{checked:?}");
}

#[test]
fn no_moves_of_a_walk_cancel_or_merge() {
    let (rng, context) = (&mut seeded(0), crate::options::Context::new(options()));
    let mut walk = |puzzle: &Puzzle, length| {
        reduced_walk(puzzle, puzzle.solved(), length, rng, context.deadline())
    };
    // No moves of these but neighbours commute, so every pair must need both its moves.
    for name in ["slide:3x3", "hanoi:3,3", "klotski", "pancake:5", "lrx:6"] {
        let puzzle = Puzzle::builtin(name).unwrap();
        let (end, moves) = walk(&puzzle, 200).unwrap();
        assert_eq!(puzzle.apply(puzzle.solved(), &moves).unwrap(), end);
        for first in 0..moves.len() - 1 {
            let before = puzzle.apply(puzzle.solved(), &moves[..first]).unwrap();
            let after = puzzle.apply(&before, &moves[first..first + 2]);
            let mut others = puzzle.search_moves().into_iter();
            assert!(others.all(|step| puzzle.apply(&before, &[step]) != after), "{name}");
            assert_ne!(Ok(before), after, "{name}");
        }
    }
    let cube = Puzzle::builtin("cube:3").unwrap();
    for (metric, most) in [(crate::Metric::Half, 1), (crate::Metric::Quarter, 2)] {
        let cube = cube.with_metric(metric).unwrap();
        let moves = walk(&cube, 3000).unwrap().1;
        let axis = |name: &str| "UDRLFB".find(&name[..1]).unwrap() / 2;
        let mut longest = 0;
        for run in Vec::from_iter(cube.move_names(&moves)).chunk_by(|a, b| axis(a) == axis(b)) {
            for name in run {
                let alike = Vec::from_iter(run.iter().filter(|other| other[..1] == name[..1]));
                assert!(alike.len() <= most && alike.iter().all(|&other| other == name), "{run:?}");
            }
            longest = longest.max(run.len());
        }
        assert_eq!(longest, 2 * most);
    }
    let switches = Puzzle::from_definition("[moves]\na = '(1 2)'\nb = '(3 4)'").unwrap();
    assert_eq!(walk(&switches, 3).unwrap_err().help(), Some("the longest has 2"));
}

#[test]
fn rising_states_are_spread_evenly_and_all_differ() {
    let puzzle = Puzzle::builtin("slide:2x3").unwrap();
    let layers = layers_towards(&puzzle, puzzle.goal());
    let rising = |count, distances| {
        let deal = Deal { count, distance: Some(distances), ..Deal::default() };
        packed(&puzzle, Origin::To(puzzle.goal()), &Pack { deal, rising: true, ..Pack::default() })
    };
    for (count, distances) in [(1, 3..=9), (4, 3..=9), (30, 5..=12), (100, 0..=30), (360, 0..=21)] {
        let dealt = rising(count, distances.clone()).unwrap();
        assert_eq!(HashSet::<&State>::from_iter(dealt.iter().map(|own| &own.state)).len(), count);
        assert!(dealt.is_sorted_by_key(|own| own.distance));
        assert!(
            dealt.iter().all(|own| layers[own.distance.unwrap() as usize].contains(&own.state))
        );
        let at = |distance| dealt.iter().filter(|own| own.distance == Some(distance)).count();
        let most = distances.clone().map(at).max().unwrap();
        let supply = |distance: u64| layers.get(distance as usize).map_or(0, Vec::len);
        assert!(distances.into_iter().all(|own| at(own) >= supply(own).min(most - 1)), "{count}");
    }
    assert_eq!(rising(361, 0..=21).unwrap_err().kind(), ErrorKind::Usage);
}
