use rand::Rng;

use super::*;
use crate::options::Options;
use crate::testing::{layers_towards, random_board, seeded, shuffled_goal};

#[test]
fn no_bound_exceeds_the_true_distance() {
    let context = Context::new(Options::default());
    let (mut states, mut tight) = (0, 0);
    for seed in 0..150 {
        let rng = &mut seeded(seed);
        let puzzle = random_board(rng, 6, 1);
        let puzzle =
            super::super::tests::by_lines(&puzzle).filter(|_| seed % 2 == 0).unwrap_or(puzzle);
        let Some(non_additive) = NonAdditive::new(&Arc::new(SlidingBoard::of(&puzzle).unwrap()))
        else {
            continue;
        };
        let mut goal = shuffled_goal(rng, &puzzle);
        goal.patterns.truncate(1);
        let wants: Vec<_> = goal.patterns[0].iter().map(|want| want.label()).collect();
        non_additive.pin(&wants, rng.random_range(1..=5), &context);
        let (tiers, views) = non_additive.tiers(&wants);
        let lenses = NonAdditiveLookup::all(&tiers.current().unwrap(), &views, &wants);
        for (distance, layer) in (0..).zip(layers_towards(&puzzle, &goal)).skip(1) {
            for state in layer {
                let tiles: Vec<Label> = state.pieces.iter().map(|piece| piece.label).collect();
                let field = non_additive.field(&tiles, wants.clone(), &context);
                let roots = LegRoot::all(&field, lenses.clone());
                let least = |floor| roots.iter().map(|root| root.least_bound(floor)).min().unwrap();
                assert!(least(0) <= distance && least(distance) == distance, "seed {seed}");
                (states, tight) = (states + 1, tight + usize::from(least(0) == distance));
            }
        }
    }
    assert!(states > 2000 && 4 * tight > states, "{tight} of {states}");
}
