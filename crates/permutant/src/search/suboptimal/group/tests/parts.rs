//! Each short cut, against the long way round.

use std::time::Duration;

use rand::prelude::*;

use super::super::adjacency::{Adjacency, GapKind};
use super::super::alphabet::{Letter, Word};
use super::super::basis::Basis;
use super::super::element::{identity, then};
use super::super::insertion::sorting::{Prices, Sorting};
use super::super::library::CycleLibrary;
use super::super::score::{ScoreWeights, Scorer};
use super::super::target::Target;
use super::{context, large_puzzle, uniform_state};
use crate::analysis::Structure;
use crate::options::Context;
use crate::puzzle::{Goal, Puzzle};
use crate::resources::Quota;
use crate::table::Cache;
use crate::testing::seeded;

pub(in super::super) fn endless(context: &Context) -> Quota<'_> {
    Quota::new(u64::MAX, &context.budget, context.deadline())
}

pub(in super::super) fn basis(puzzle: &Puzzle, context: &Context) -> Option<Basis> {
    Basis::of(puzzle, &Structure::new(puzzle), &mut endless(context)).unwrap()
}

pub(in super::super) fn random_word(basis: &Basis, length: usize, rng: &mut impl Rng) -> Word {
    (0..length).map(|_| rng.random_range(basis.alphabet.letters())).collect()
}

fn puzzles(names: &[&str], random: u64) -> impl Iterator<Item = Puzzle> {
    let named = names.iter().map(|name| Puzzle::builtin(name).unwrap());
    named.chain((0..random).map(|seed| large_puzzle(&mut seeded(seed))))
}

#[test]
fn spellings_do_the_same_and_cost_no_more() {
    let (context, rng) = (context(Cache::Off), &mut seeded(1));
    for puzzle in puzzles(&["cube:3", "cube:6", "lx:9", "loopover:4x6"], 30) {
        let Some(basis) = basis(&puzzle, &context) else { continue };
        let (alphabet, word) = (&basis.alphabet, random_word(&basis, 40, rng));
        let end = |word: &[Letter]| puzzle.apply(puzzle.solved(), &alphabet.moves(word)).unwrap();
        for other in [alphabet.tidied(word.clone()), alphabet.respelt(word.clone(), rng)] {
            assert_eq!(
                (alphabet.element(&other), end(&other)),
                (alphabet.element(&word), end(&word))
            );
            assert!(alphabet.cost(&other) <= alphabet.cost(&word));
        }
        assert_eq!(
            end(&[word.clone(), alphabet.undone(&word).collect()].concat()),
            *puzzle.solved()
        );
    }
}

#[test]
fn each_cycle_has_a_word_that_makes_just_that() {
    let (context, rng, mut checked) = (context(Cache::Off), &mut seeded(1), 0);
    // The last two have too many places for a table.
    for puzzle in puzzles(&["cube:3", "cube:9", "loopover:15x15", "burnt-pancake:130"], 8) {
        let Some(basis) = basis(&puzzle, &context) else { continue };
        let library = CycleLibrary::after(None, &basis, &mut endless(&context)).unwrap();
        for (span, cycles) in basis.places.spans.iter().zip(&library.cycles) {
            for cycles in std::iter::repeat_n(cycles, 30).flatten() {
                let slots: [usize; 3] = rand::seq::index::sample_array(rng, span.slots).unwrap();
                let triple = slots.map(|slot| slot * span.turns + rng.random_range(0..span.turns));
                let mut expected = identity(basis.places.count());
                for (turns, at) in
                    (0..span.turns).flat_map(|turns| (0..3).map(move |at| (turns, at)))
                {
                    let place = |at: usize| span.first + span.turned(triple[at % 3], turns);
                    expected[place(at)] = place(at + 1) as u16;
                }
                let word = cycles.word(&basis.alphabet, triple.map(|place| place as u16));
                assert_eq!(basis.alphabet.element(&word), expected);
                checked += 1;
            }
        }
    }
    assert!(checked > 200);
}

#[test]
fn the_change_of_a_score_is_what_making_the_move_shows() {
    let (context, rng, mut with_pairs) = (context(Cache::Off), &mut seeded(1), [0; 2]);
    let names = ["cube:3", "burnt-pancake:12", "pancake:14", "loopover:4x6", "lx:12"];
    for puzzle in puzzles(&names, 40) {
        let Some(basis) = basis(&puzzle, &context) else { continue };
        let (start, quota) = (uniform_state(&puzzle, rng), &mut endless(&context));
        let pattern = Goal::from(puzzle.solved()).patterns.remove(0);
        let target = Target::new(&basis, &start, &pattern, 0, quota).unwrap().unwrap();
        let contents = basis.alphabet.element(&random_word(&basis, 30, rng));
        for kind in [GapKind::Plain, GapKind::Graded] {
            let adjacency = Adjacency::of(&basis, kind, quota).unwrap();
            let weighting = ScoreWeights { square: 0.2, ..ScoreWeights::GRADED_GAPS };
            let scorer =
                Scorer::new(&basis, &target, (weighting, Some(&adjacency)), quota).unwrap();
            for (letter, info) in basis.alphabet.infos[..basis.alphabet.plain].iter().enumerate() {
                let change =
                    scorer.score(&then(&contents, &info.sources)) - scorer.score(&contents);
                assert_eq!(scorer.change(letter, &contents, |place| place), change, "{kind:?}");
            }
            with_pairs[kind as usize] += usize::from(!adjacency.pairs.is_empty());
        }
    }
    assert!(with_pairs[0] >= 3 && with_pairs[1] > 20, "{with_pairs:?}");
}

#[test]
fn gains_are_what_making_the_cycle_shows() {
    let (context, rng) = (context(Cache::Off), &mut seeded(1));
    for puzzle in puzzles(&["cube:3", "burnt-pancake:12", "pancake:14"], 0) {
        let (basis, quota) = (basis(&puzzle, &context).unwrap(), &mut endless(&context));
        let (library, start) =
            (CycleLibrary::after(None, &basis, quota).unwrap(), uniform_state(&puzzle, rng));
        let pattern = Goal::from(puzzle.solved()).patterns.remove(0);
        let (target, word) = library.target(&basis, &start, &pattern, 0, quota).unwrap().unwrap();
        let contents = basis.alphabet.element(&word);
        for (orbit, goal) in target.orbits.iter().enumerate() {
            let (span, prices) = (goal.span, Prices::new(goal, 8.0));
            let own =
                contents[span.places()].iter().map(|origin| origin - span.first as u16).collect();
            let matching =
                goal.matchings[basis.residue(orbit, &contents).number()].clone().unwrap();
            let mut sorting = Sorting::new(goal, &prices, own, matching);
            while sorting.need > 0 {
                for _ in 0..300 {
                    let slots: [usize; 3] =
                        rand::seq::index::sample_array(rng, span.slots).unwrap();
                    let triple = slots
                        .map(|slot| (slot * span.turns + rng.random_range(0..span.turns)) as u16);
                    let (after, gain) = (sorting.after(triple), sorting.gain(triple));
                    assert_eq!(gain.is_some(), after.need < sorting.need);
                    assert!(
                        gain.is_none_or(
                            |gain| (sorting.forecast - after.forecast - gain).abs() < 0.01
                        )
                    );
                }
                sorting = sorting.after(sorting.sure_cycle());
            }
            assert_eq!(sorting.wrong_cells, 0);
        }
    }
}

#[test]
fn each_orbit_of_a_big_cube_has_a_short_cycle_at_once() {
    let context = context(Cache::Off);
    for puzzle in puzzles(&["cube:10", "cube:11"], 0) {
        let basis = basis(&puzzle, &context).unwrap();
        let library = CycleLibrary::after(None, &basis, &mut endless(&context)).unwrap();
        let costs =
            Vec::from_iter(library.cycles.iter().map(|own| own.as_ref().map(|c| c.least_cost())));
        assert!(costs.iter().all(|&cost| matches!(cost, Some(..=16))), "{costs:?}");
    }
}

#[test]
fn annealing_keeps_the_residues_and_mends_pieces_cheaply() {
    let (context, rng) = (context(Cache::Off), &mut seeded(1));
    let puzzle = Puzzle::builtin("cube:12").unwrap();
    let (basis, start) = (basis(&puzzle, &context).unwrap(), uniform_state(&puzzle, rng));
    let (work, pattern) = (crate::resources::Work::default(), &puzzle.goal().patterns[0]);
    let quota = &mut Quota::new(
        u64::MAX,
        &context.budget,
        context.deadline().metered(&work).counted(1 << 40),
    );
    let library = CycleLibrary::after(None, &basis, quota).unwrap();
    let (target, word) = library.target(&basis, &start, pattern, 0, quota).unwrap().unwrap();
    let time = Duration::from_millis(100);
    let annealed = library.annealer.unwrap().run(&basis, &target, &word, time, rng, quota).unwrap();
    let [before, after] = [&word, &annealed].map(|word| basis.alphabet.element(word));
    for orbit in 0..basis.places.spans.len() {
        assert_eq!(basis.residue(orbit, &before), basis.residue(orbit, &after));
    }
    let mended = target.wrong_cells(&before) - target.wrong_cells(&after);
    assert!(mended > 150 && basis.alphabet.cost(&annealed) < 3 * mended as u64, "{mended}");
}
