//! Giants against their plain twin, a chain of the whole group, on puzzles too large to search.

use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};

use super::{Anatomy, Group};
use crate::analysis::Verdict;
use crate::analysis::tests::with_quota;
use crate::perm::Transform;
use crate::puzzle::setup::{Generator, NamedPiece, Setup};
use crate::puzzle::{Goal, Puzzle, Want};
use crate::testing::{layers_from, seeded};

/// A permutation of slots, with twists.
type Turn = (Vec<usize>, Vec<usize>);

fn random_turn(rng: &mut impl Rng, slots: usize, turns: usize, style: u8) -> Turn {
    let mut sources: Vec<usize> = (0..slots).collect();
    sources.shuffle(rng);
    let mut twists: Vec<usize> = (0..slots).map(|_| rng.random_range(0..turns)).collect();
    match style {
        0 => twists[0] = (turns - twists[1..].iter().sum::<usize>() % turns) % turns,
        1 => twists = vec![twists[0]; slots],
        // Even twists, and one odd one for all or for none.
        2 => twists = twists.iter().map(|twist| (2 * twist + twists[0]) % turns).collect(),
        _ => {}
    }
    (sources, twists)
}

/// A few orbits, some with orientations, some as stickers, and some that copy another's moves.
fn random_puzzle(rng: &mut impl Rng) -> Puzzle {
    let moves = rng.random_range(2..=3);
    let mut setup = Setup::default();
    let mut all: Vec<(Vec<usize>, Vec<u8>)> = vec![Default::default(); moves];
    let mut last: Vec<Turn> = Vec::new();
    for _ in 0..rng.random_range(1..=3) {
        let copies = !last.is_empty() && rng.random_bool(0.3);
        let slots = if copies { last[0].0.len() } else { *[3, 8, 8, 9].choose(rng).unwrap() };
        let (turns, style) = (*[1, 1, 2, 3, 4, 6].choose(rng).unwrap(), rng.random_range(0..4));
        let mut own: Vec<Turn> =
            (0..moves).map(|_| random_turn(rng, slots, turns, style)).collect();
        if copies {
            own.iter_mut().zip(&last).for_each(|(own, last)| own.0.clone_from(&last.0));
        }
        let (first, stickers) = (setup.solved.len(), if rng.random() { turns } else { 1 });
        for ((sources, twists), turn) in all.iter_mut().zip(&own) {
            for (source, twist) in turn.0.iter().zip(&turn.1) {
                for sticker in 0..stickers {
                    sources.push(first + source * stickers + (sticker + twist) % stickers);
                    twists.push((twist % (turns / stickers)) as u8);
                }
            }
        }
        let colours = *[1, 2, 4, 99, 99].choose(rng).unwrap();
        for cell in 0..slots * stickers {
            let colour = if colours < 99 { rng.random_range(0..colours) } else { cell };
            setup.solved.push(NamedPiece::upright(format!("{first}x{colour}")));
            setup.orientations.push((turns / stickers) as u8);
        }
        last = own;
    }
    for (name, (sources, twists)) in ["A", "B", "C"].iter().zip(all) {
        let transform = Transform::from_sources(&sources, &twists).unwrap();
        setup.generators.push(Generator::new(*name, transform));
    }
    Puzzle::new(setup).unwrap()
}

#[test]
fn giants_change_no_count_and_no_verdict() {
    let (mut giants, mut counted, mut refuted) = (0, 0, 0);
    for seed in 0..250 {
        let rng = &mut seeded(seed);
        let puzzle = random_puzzle(rng);
        with_quota(|quota| {
            let group = Group::of(&puzzle, quota).unwrap();
            let (anatomy, mixer) = Anatomy::with_mixer(&puzzle, quota).unwrap();
            let none = vec![false; anatomy.orbits.list.len()];
            let plain = Group::with_giants(anatomy, none, mixer, quota).unwrap();
            giants += group.spots.giants.iter().filter(|&&giant| giant).count();
            let brief = || quota.with_steps(1 << 22);
            let solved = puzzle.solved();
            if let Ok(count) = plain.count(solved, &mut brief()) {
                assert_eq!(group.count(solved, &mut quota.clone()), Ok(count), "seed {seed}");
                counted += 1;
            }
            for round in 0..6 {
                let start = match round {
                    0 => group.draw(solved, rng),
                    _ => group.anatomy.reassemble(solved, rng),
                };
                let mut pattern = super::exactly(solved);
                for _ in 0..round / 2 {
                    pattern[rng.random_range(0..puzzle.cells())] = Want::Any;
                }
                let goal = Goal::new(vec![pattern]);
                let solvable = |group: &Group| match group.verdict(&start, &goal, &mut brief()) {
                    Ok(Verdict::Unknown) | Err(_) => None,
                    Ok(verdict) => Some(verdict == Verdict::Solvable),
                };
                if let Some((fast, slow)) = solvable(&group).zip(solvable(&plain)) {
                    assert!(fast == slow && (fast || round > 0), "seed {seed}");
                    refuted += usize::from(!fast);
                }
            }
        });
    }
    assert!(giants > 100 && counted > 150 && refuted > 200, "{giants} {counted} {refuted}");
}

#[test]
fn a_chain_has_the_order_that_plain_search_finds() {
    // The Mathieu group M11, which is primitive and no giant.
    let text = "[moves]\na = \"(1 2 3 4 5 6 7 8 9 10 11)\"\nb = \"(3 7 11 8)(4 10 5 6)\"";
    let puzzle = Puzzle::from_definition(text).unwrap();
    let count = with_quota(|quota| Group::of(&puzzle, quota)?.count(puzzle.solved(), quota));
    assert_eq!(count, Ok(7920u32.into()));
    assert_eq!(layers_from(&puzzle, puzzle.solved()).concat().len(), 7920);
}
