use std::collections::BTreeSet;
use std::time::Duration;

use rand::prelude::*;

use super::super::alphabet::Word;
use super::super::tests::parts::{basis, endless, random_word};
use super::super::tests::{GROUPS, context};
use super::coordinate::Coordinate;
use super::descent::{Descent, Node};
use super::phase::Values;
use super::*;
use crate::options::{Context, Options};
use crate::puzzle::{Goal, Puzzle};
use crate::resources::Work;
use crate::table::Cache;
use crate::testing::{Features, Reference, random_puzzle, seeded};

fn phases(basis: &Basis, context: &Context) -> Phases {
    let looks = basis.places.looks(&Goal::from(basis.puzzle.solved()).patterns[0]);
    Phases::of(
        basis,
        (&looks, TableSize::Largest),
        Drafting { context, steps: u64::MAX, is_building: &false.into() },
        &mut endless(context),
    )
    .unwrap()
    .unwrap()
}

/// The cost of what the phases make of `word`, replayed; and the state that both solve.
fn shortened(
    basis: &Basis,
    phases: &Phases,
    word: &Word,
    context: &Context,
) -> (u64, crate::State) {
    let (Basis { puzzle, alphabet, .. }, work) = (basis, Work::default());
    let deadline = context.deadline().metered(&work).counted(1 << 40);
    let (planned, solution) = (deadline.within(Duration::from_millis(20)), alphabet.element(word));
    let found = PhaseSearch::new(phases, context)
        .run(alphabet, &[solution], planned, deadline)
        .unwrap()
        .unwrap();
    let scramble = alphabet.moves(&Word::from_iter(alphabet.undone(word)));
    let start = puzzle.apply(puzzle.solved(), &scramble).unwrap();
    assert_eq!(puzzle.apply(&start, &alphabet.moves(&found)).unwrap(), *puzzle.solved());
    (alphabet.cost(&found), start)
}

#[test]
fn a_single_phase_gives_a_cheapest_word() {
    let (context, mut checked) = (context(Cache::Off), 0);
    for seed in 0..300 {
        let rng = &mut seeded(seed);
        let puzzle = random_puzzle(rng, Features { costs: false, ..GROUPS });
        let Some(basis) = basis(&puzzle, &context) else { continue };
        let phases = phases(&basis, &context);
        // Dearer steps all count the same.
        if phases.count() == 1 && phases.space.steps.iter().all(|step| step.cost < 12) {
            let (cost, start) = shortened(&basis, &phases, &random_word(&basis, 12, rng), &context);
            let least = Reference::new(&puzzle, &start, &puzzle.solved().into()).cost();
            assert_eq!(Some(cost), least, "seed {seed}");
            checked += 1;
        }
    }
    assert!(checked > 150, "{checked}");
}

#[test]
fn a_coordinate_of_cosets_has_a_value_for_each() {
    let (context, mut checked) = (context(Cache::Off), 0);
    for seed in 0..200 {
        let (rng, quota) = (&mut seeded(seed), &mut endless(&context));
        let Some(basis) = basis(&random_puzzle(rng, GROUPS), &context) else { continue };
        let places = Vec::from_iter(0..basis.places.count() as u8);
        let looks = Vec::from_iter(places.iter().map(|&place| place.into()));
        let space = StepSpace::new(&basis.alphabet, &basis.slots, &looks).unwrap();
        let sets = [space.all(), space.all() & rng.random::<u128>() & rng.random::<u128>()];
        let [group, next] = sets.map(|set| space.chain(set, &places, quota).unwrap());
        let [all, each] = [&group, &next].map(|own| own.orbit_sizes().product::<usize>());
        if all / each <= 20_000 {
            let mut body = Vec::new();
            Coordinate::cosets(&places, &next)
                .enumerate(&space, sets[0], &mut body, quota)
                .unwrap();
            assert_eq!(MoveTable::of(&body).values(), all / each, "seed {seed}");
            checked += usize::from(1 < each && each < all);
        }
    }
    assert!(checked > 30, "{checked}");
}

#[test]
fn the_cube_gets_two_phases_which_short_runs_build_between_them() {
    let (folder, puzzle) = (tempfile::tempdir().unwrap(), Puzzle::builtin("cube:3").unwrap());
    let plain = context(Cache::Off);
    let basis = basis(&puzzle, &plain).unwrap();
    let (whole, looks) = (phases(&basis, &plain), basis.places.looks(&puzzle.goal().patterns[0]));
    let short_run = |_| {
        let (context, work) = (context(Cache::Folder(folder.path().into())), Work::default());
        let deadline = context.deadline().metered(&work).counted(50_000_000);
        Phases::of(
            &basis,
            (&looks, TableSize::Largest),
            Drafting { context: &context, steps: 50_000_000, is_building: &false.into() },
            &mut Quota::new(u64::MAX, &context.budget, deadline),
        )
        .ok()?
    };
    let (runs, pieced) = (1..40).find_map(|run| Some((run, short_run(run)?))).unwrap();
    assert!(runs > 1 && whole.count() == 2 && pieced.keys == whole.keys);
    for (layout, (own, other)) in
        whole.plan.layouts.iter().zip(whole.arrays.iter().zip(&pieced.arrays))
    {
        assert!(
            (0..layout.coordinates.len() + layout.tables.len())
                .all(|at| own.get(at) == other.get(at))
        );
    }
    check_tables(&pieced, 101);
    let word = random_word(&basis, 80, &mut seeded(1));
    assert!(shortened(&basis, &pieced, &word, &plain).0 <= 22);
}

/// Every word of this cost that ends the first phase.
fn endings(phase: &Phase<'_>, values: Values, cost: u8, context: &Context) -> BTreeSet<Vec<u8>> {
    let (mut words, root) =
        (BTreeSet::new(), Node::root(values, cost, (1 << phase.strides.len()) - 1));
    Descent::new(phase, &|| false)
        .run([root].into_iter(), &mut endless(context), &mut |_, word, _| {
            assert!(words.insert(word.to_vec()));
            Ok(())
        })
        .unwrap();
    words
}

#[test]
fn a_perimeter_loses_no_ending_and_adds_none() {
    let cube = Puzzle::builtin("cube:3").unwrap();
    for puzzle in [cube.with_listed_moves("U,U',D,D',R,R',L,L',F,F',B,B'").unwrap(), cube] {
        let (context, rng) = (context(Cache::Off), &mut seeded(1));
        let phases = phases(&basis(&puzzle, &context).unwrap(), &context);
        let phase = || Phase::new(&phases.space, &phases.plan.layouts[0], &phases.arrays[0]);
        let (plain, mut filtered, mut body) = (phase(), phase(), Vec::new());
        // In pieces, as from drafts.
        while perimeter::fill(&plain, &mut body, &mut endless(&context).with_steps(1 << 25))
            .is_err()
        {}
        filtered.filters = perimeter::filters(&body);
        assert!(filtered.filters.len() > 6);
        for length in [3, 7, 9] {
            let word =
                Vec::from_iter((0..length).map(|_| rng.random_range(0..plain.strides.len())));
            let values = word.iter().fold(Values::default(), |own, &at| plain.after(&own, at));
            let all =
                |phase| Vec::from_iter((1..=9).map(|cost| endings(phase, values, cost, &context)));
            let (expected, found) = (all(&plain), all(&filtered));
            assert!(expected == found && (length > 5 || found.iter().any(|own| !own.is_empty())));
        }
    }
}

#[test]
fn a_perimeter_takes_no_more_than_its_states_where_costs_are_uneven() {
    let dear = |setup: &mut crate::puzzle::setup::Setup| {
        let others = setup.generators.iter_mut().filter(|own| !own.name.starts_with(['U', 'R']));
        others.for_each(|own| own.cost = 9);
    };
    let puzzle = Puzzle::builtin("cube:3").unwrap().edited(dear).unwrap();
    let context =
        Context::new(Options { cache: Cache::Off, memory: Some(200 << 20), ..Options::default() });
    let phases = phases(&basis(&puzzle, &context).unwrap(), &context);
    for (layout, arrays) in phases.plan.layouts.iter().zip(&phases.arrays) {
        let (phase, quota) =
            (Phase::new(&phases.space, layout, arrays), &mut endless(&context).with_steps(1 << 29));
        assert_eq!(perimeter::fill(&phase, &mut Vec::new(), quota), Ok(()));
    }
}

/// Checks every `stride`th entry against its neighbours, and counts those.
fn check_tables(phases: &Phases, stride: usize) -> usize {
    let mut checked = 0;
    for (layout, arrays) in phases.plan.layouts.iter().zip(&phases.arrays) {
        let phase = Phase::new(&phases.space, layout, arrays);
        for table in &phase.tables {
            let ([one, other], [first, second]) = (table.coordinates, table.strides);
            for index in (0..phase.moves[one].values() * first).step_by(stride) {
                let (mut values, entry) = (Values::default(), table.entries[index]);
                (values[other], values[one]) = ((index % first) as u32, (index / first) as u32);
                let through = |(at, stride): (usize, &phase::Stride)| {
                    let next = phase.after(&values, at).map(|value| value as usize);
                    table.entries[next[one] * first + next[other] * second]
                        .saturating_add(stride.cost)
                };
                let least = phase.strides.iter().enumerate().map(through).min();
                assert!(entry == 0 || entry > 240 || least == Some(entry));
                assert!(entry <= 240 || least.is_none_or(|least| least > 240));
                checked += 1;
            }
        }
    }
    checked
}

#[test]
fn a_pruning_table_has_the_least_costs() {
    let context = context(Cache::Off);
    let bases =
        (0..200).filter_map(|seed| basis(&random_puzzle(&mut seeded(seed), GROUPS), &context));
    let checked: usize = bases.map(|basis| check_tables(&phases(&basis, &context), 1)).sum();
    assert!(checked > 10_000, "{checked}");
}

#[test]
fn so_has_one_whose_layers_are_made_as_bits() {
    let context = context(Cache::Off);
    for (seed, name) in (0..).zip(["cube:2", "pyraminx", "skewb", "loopover:3x3", "cube:2"]) {
        let priced = |setup: &mut crate::puzzle::setup::Setup| {
            let rng = &mut seeded(seed);
            setup
                .generators
                .iter_mut()
                .for_each(|own| own.cost = rng.random_range(1..=1 + seed as u32));
        };
        let puzzle = Puzzle::builtin(name).unwrap().edited(priced).unwrap();
        assert!(check_tables(&phases(&basis(&puzzle, &context).unwrap(), &context), 7) > 1000);
    }
}

#[test]
fn identical_pieces_pass_through_several_phases() {
    let puzzle = Puzzle::builtin("cube:4").unwrap().with_listed_moves("U,R,Rw2").unwrap();
    let context = context(Cache::Off);
    let basis = basis(&puzzle, &context).unwrap();
    let phases = phases(&basis, &context);
    assert!(phases.count() > 1 && phases.space.distinct().contains(&false), "{}", phases.count());
    for seed in 0..3 {
        let word = random_word(&basis, 300, &mut seeded(seed));
        assert!(shortened(&basis, &phases, &word, &context).0 < 60);
    }
}

#[test]
fn an_orbit_may_mix_distinct_pieces_with_ignored_ones() {
    let (puzzle, context) = (Puzzle::builtin("cube:3").unwrap(), context(Cache::Off));
    let basis = basis(&puzzle, &context).unwrap();
    let mut looks = basis.places.looks(&puzzle.goal().patterns[0]);
    let edges = basis.places.spans.iter().find(|span| span.slots == 12).unwrap();
    looks[edges.first..][..6].fill(edges.first as u16);
    let phases = Phases::of(
        &basis,
        (&looks, TableSize::Largest),
        Drafting { context: &context, steps: u64::MAX, is_building: &false.into() },
        &mut endless(&context),
    );
    assert!(phases.unwrap().unwrap().count() > 1);
}
