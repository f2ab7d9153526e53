use rand::Rng;
use rand::seq::IndexedRandom;

use super::*;
use crate::options::Options;
use crate::puzzle::{Goal, Puzzle};
use crate::search::ida::permutation::descent::Node;
use crate::search::ida::permutation::goal_tables::GoalTables;
use crate::search::ida::permutation::tests::{aimed, middling_puzzles, perimeters};
use crate::testing::{layers_from, seeded};

fn target_of(puzzle: &Puzzle) -> Arc<GoalTables> {
    aimed(puzzle, puzzle.solved(), &Goal::from(puzzle.solved()), Options::default()).remove(0).0
}

#[test]
fn a_filter_has_every_state_within_its_radius_and_few_others() {
    let (mut most_symmetries, mut quotients) = (0, 0);
    for puzzle in middling_puzzles() {
        let (target, layers) = (target_of(&puzzle), layers_from(&puzzle, puzzle.solved()));
        let radii = layers.len() / 2 + 1;
        for perimeter in perimeters(&target, radii) {
            let (mut beyond, mut passed) = (0, 0);
            for (distance, layer) in (0..).zip(&layers) {
                for state in layer.iter().step_by(1 + layer.len() / 3000) {
                    let state = target.encoder.encode(state, &target.outline).unwrap();
                    assert!(perimeter.admits(&state, distance), "{}", puzzle.name());
                    if (1..=radii as u32).contains(&distance) {
                        beyond += 1;
                        passed += usize::from(perimeter.admits(&state, distance - 1));
                    }
                }
            }
            assert!(perimeter.twins().is_some() || passed * 20 <= beyond, "{}", puzzle.name());
            most_symmetries = most_symmetries.max(perimeter.reduction.symmetries.len());
            quotients += usize::from(perimeter.twins().is_some());
        }
    }
    assert!(most_symmetries >= 8 && quotients >= 3, "{most_symmetries} {quotients}");
}

/// The classes of Rubik's cube by distance are 1, 2, 9, 75 and 934, as Jerry Bryan counted them.
#[test]
fn the_cube_has_a_class_for_each_48_states() {
    let target = target_of(&Puzzle::builtin("cube:3").unwrap());
    let [plain, quotient] = &perimeters(&target, 1)[..] else { panic!() };
    let classes = |perimeter: &Perimeter, radius| {
        let words = [0.into()];
        let deadline = target.context.deadline();
        fill::fill(&words, (radius, 1e7), &perimeter.reduction, &target, deadline).unwrap()
    };
    assert_eq!([0, 1, 2, 3, 4].map(|radius| classes(plain, radius)), [1, 3, 12, 87, 1021]);
    assert_eq!(quotient.twins().unwrap().iter().max(), Some(&6));
    assert!(classes(quotient, 4) * 2 < 1021);
}

#[test]
fn looking_ahead_agrees_with_looking_up_the_inverse_of_each_child() {
    let mut target = target_of(&Puzzle::builtin("cube:3").unwrap());
    let (perimeter, rng) = (perimeters(&target, 6).remove(1), &mut seeded(1));
    let twins = perimeter.twins().unwrap();
    let classes = Vec::from_iter((0..7).map(|set| 1 << set));
    let mut opened = [0; 2];
    for cpu in CpuLevel::available().into_iter().cycle().take(90) {
        Arc::get_mut(&mut target).unwrap().move_set.cpu = cpu;
        let GoalTables { outline, move_set, .. } = &*target;
        let (left, mut state) = (rng.random_range(2..=7), outline.goals[0].clone());
        for _ in 0..left {
            state = outline.moved(&outline.moves[rng.random_range(0..18)], &state);
        }
        let mut descent = Descent::new(outline, move_set, |_| 1);
        descent.push(Node::new(0, left, 1), &state);
        descent.expand();
        descent.make();
        let expected = descent.children.iter().filter_map(|child| {
            let state = &descent.batch.as_flattened()[child.start as usize..][..outline.width()];
            let steps = move_set.automaton.next[usize::from(child.state)].iter();
            let open = steps.map(|edge| usize::from(edge.0)).fold(0, |open, step| {
                let next = outline.inverse(&outline.moved(&outline.moves[step], state));
                open | u32::from(perimeter.admits(&next, left - 2)) << twins[step]
            });
            opened[usize::from(open != 0)] += 1;
            (open != 0).then_some((child.start, open))
        });
        let expected = Vec::from_iter(expected);
        perimeter.look_ahead(&mut descent, &classes, &mut Vec::new());
        assert!(descent.children.iter().map(|child| (child.start, child.open as u32)).eq(expected));
    }
    assert!(opened[0] > 100 && opened[1] > 100, "{opened:?}");
}

#[test]
fn a_child_has_the_same_hash_from_its_parent_as_by_itself() {
    let cases =
        [("cube:3", 48), ("cube:4", 6), ("megaminx", 60), ("fto", 48), ("loopover:5x5", 50)];
    for (name, least_symmetries) in cases {
        let (target, rng) = (target_of(&Puzzle::builtin(name).unwrap()), &mut seeded(2));
        let (outline, reduction) = (&target.outline, perimeters(&target, 0).remove(0).reduction);
        assert!(reduction.symmetries.len() >= least_symmetries, "{name}");
        assert!(!reduction.moved[1].is_empty(), "{name}");
        let ways = [
            (&target.move_set, ChildHashing::default()),
            (target.backward(), ChildHashing::backward()),
        ];
        for (move_set, mut hashing) in ways {
            let (mut descent, mut state) =
                (Descent::new(outline, move_set, |_| 1), outline.goals[0].clone());
            for _ in 0..60 {
                state = outline.moved(outline.moves.choose(rng).unwrap(), &state);
                descent.push(Node::new(0, 2, 1), &state);
            }
            descent.expand();
            descent.make();
            for (child, cpu) in descent.children.iter().zip(CpuLevel::available().iter().cycle()) {
                let plain = cpu.run(Hashing(&reduction, descent.state_of(child)));
                assert_eq!(cpu.run((&mut hashing, &*reduction, &descent, child)), plain, "{name}");
            }
        }
    }
}

impl Kernel for (&mut ChildHashing, &Reduction, &Descent<'_>, &Child) {
    type Output = u64;

    fn run<L: Lanes>(self) -> u64 {
        self.0.hash::<L>(self.1, self.2, self.3)
    }
}

/// A stored filter would be misread if these changed. Another hash needs another kind of key.
#[test]
fn the_bits_of_a_state_are_pinned() {
    let words = |name| {
        let target = target_of(&Puzzle::builtin(name).unwrap());
        let all = perimeters(&target, 0).into_iter();
        let digest = |own: Perimeter| {
            let words = [(); 64].map(|()| 0.into());
            fill::fill(&words, (2, 0.0), &own.reduction, &target, target.context.deadline())
                .unwrap();
            xxhash_rust::xxh3::xxh3_64(
                words.map(|word| word.into_inner().to_le_bytes()).as_flattened(),
            ) as u32
        };
        Vec::from_iter(all.map(digest))
    };
    assert_eq!(
        ["cube:3", "pancake:20"].map(words).concat(),
        [1665999085, 3381446329, 1789718177, 1945403311]
    );
}

#[test]
fn perimeters_that_hash_a_state_differently_have_different_keys() {
    // The squares of flips merge nothing, so both tell the same states apart.
    let target = target_of(&Puzzle::builtin("pancake:20").unwrap());
    let [plain, quotient] = &perimeters(&target, 0)[..] else { panic!() };
    let hash =
        |own: &Perimeter| CpuLevel::best().run(Hashing(&own.reduction, &target.outline.goals[0]));
    assert_ne!(hash(plain), hash(quotient));
    assert_ne!(plain.reduction.content(), quotient.reduction.content());
}
