use rand::seq::IndexedRandom;

use super::abstraction::OrbitInvariants;
use super::plan::PlanInputs;
use super::transitions::Transitions;
use super::*;
use crate::analysis::{Anatomy, Skeleton};
use crate::options::{Context, Options};
use crate::puzzle::{Goal, Puzzle};
use crate::resources::Quota;
use crate::space::outline::{Encoder, Outline, OutlineSymmetry};
use crate::testing::seeded;

fn outlined(puzzle: &Puzzle, context: &Context) -> (Outline, Vec<OutlineSymmetry>) {
    let anatomy =
        Anatomy::of(puzzle, &mut Quota::new(u64::MAX, &context.budget, context.deadline()));
    let skeleton = Skeleton::of(&anatomy.unwrap(), puzzle.solved()).unwrap();
    let (encoder, outline) = Encoder::new(skeleton, &Goal::from(puzzle.solved()).patterns).unwrap();
    let symmetries = OutlineSymmetry::all(&encoder, &outline, &context.threads);
    (outline, symmetries)
}

/// Along random walks, each entry must be one more than the least of its neighbours'. Only the true
/// distances are.
fn check_along_walks(outline: &Outline, database: &Database) {
    let (rng, entries) = (&mut seeded(0), database.entries());
    let reader = Reader::new(database, outline, &database.symmetries, View::default());
    let bound = |state: &[u8]| entries.bound(reader.place(database, state));
    let (least_exact, mut checked) =
        ((entries.highest() + 3).saturating_sub(1 << database.bits), 0);
    for _ in 0..300 {
        let mut state = outline.goals[0].clone();
        for made in 0..14 {
            let nearest =
                outline.moves.iter().map(|step| bound(&outline.moved(step, &state))).min();
            assert!(bound(&state) <= made);
            if let Some(nearest) = nearest.filter(|&n| n >= least_exact && bound(&state) > 0) {
                assert_eq!(bound(&state), (nearest + 1).min(entries.highest()));
                checked += 1;
            }
            state = outline.moved(outline.moves.choose(rng).unwrap(), &state);
        }
    }
    assert!(checked > 300, "{checked}");
}

/// Link by link, mostly in strips, and as usual, which must all agree.
fn fill_in_every_way(outline: &Outline, database: &mut Database, context: &Context) {
    let bodies = [f64::INFINITY, 0.001].map(|least| {
        database.fill_with(least, outline, context, context.deadline()).unwrap();
        database.body().to_vec()
    });
    database.fill(outline, context, context.deadline()).unwrap();
    assert!(bodies.iter().all(|body| body == database.body()));
}

/// The turns of the cube's edges, seen through a symmetry, depend on where its slices are.
#[test]
fn tables_whose_coordinates_depend_on_the_head_hold_true_distances() {
    let context = Context::new(Options::default());
    let (outline, symmetries) = outlined(&Puzzle::builtin("cube:3").unwrap(), &context);
    let inputs = PlanInputs {
        outline: &outline,
        symmetries: &symmetries,
        laws: &OrbitInvariants::all(&outline),
        growth: 13.0,
    };
    let choices = cosets::choices(inputs);
    let pairs = choices[0].iter().flat_map(|a| choices[1].iter().map(move |b| [a, b]));
    let small =
        pairs.filter(|[a, b]| (1e6..5e6).contains(&(a.least_entries() * b.least_entries() * 16.0)));
    let plans = small.filter_map(|[a, b]| {
        Projection::of([&a.abstractions[..], &b.abstractions].concat(), inputs)
    });
    let mut tested = Vec::new();
    for mut plan in plans.filter(|plan| plan.entries < 7e6 && plan.symmetries.len() >= 8) {
        let moves_alone = |abstraction: &abstraction::OrbitAbstraction| {
            plan.symmetries
                .iter()
                .all(|&s| abstraction.follows_from(abstraction, &symmetries[s], &outline))
        };
        let dependent = plan.abstractions.iter().position(|abstraction| !moves_alone(abstraction));
        let Some(index) = dependent.filter(|index| !tested.contains(index)) else { continue };
        if tested.is_empty() {
            plan.narrow();
        }
        let deadline = context.deadline();
        let mut database = Database::new(&outline, &symmetries, &plan, &context, deadline).unwrap();
        assert!(
            Transitions::new(&outline, &database, &context, deadline).unwrap().depends_on_head()
        );
        fill_in_every_way(&outline, &mut database, &context);
        check_along_walks(&outline, &database);
        tested.push(index);
    }
    assert!(!tested.is_empty());
}

#[test]
fn tables_of_several_coordinates_in_one_orbit_hold_true_distances() {
    let context = Context::new(Options::default());
    let (outline, symmetries) = outlined(&Puzzle::builtin("loopover:3x4").unwrap(), &context);
    let inputs = PlanInputs {
        outline: &outline,
        symmetries: &symmetries,
        laws: &OrbitInvariants::all(&outline),
        growth: 9.0,
    };
    let follow = |kinds: &[usize]| {
        abstraction::OrbitAbstraction::following(&outline, 0, |kind| kinds.contains(&kind))
    };
    for groups in [&[&[0][..], &[1, 2], &[3], &[5]][..], &[&[0, 1, 4]], &[&[0], &[1, 3], &[4, 8]]] {
        let plan =
            Projection::of(groups.iter().map(|kinds| follow(kinds)).collect(), inputs).unwrap();
        let mut database =
            Database::new(&outline, &symmetries, &plan, &context, context.deadline()).unwrap();
        fill_in_every_way(&outline, &mut database, &context);
        check_along_walks(&outline, &database);
    }
}
