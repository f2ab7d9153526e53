//! Simulated annealing of a word, where letters nearly commute, as the slices of a big cube do.
//!
//! To put a letter between a setup and its inverse then changes only a few pieces at the end. That is the
//! one edit; it also swaps neighbours and takes setups out, as letters cancel. A cursor sweeps the word, and
//! has the start moved up to it and the goal moved back to it, so an edit is judged on those few pieces.

use std::time::Duration;

use rand::prelude::*;

use super::alphabet::{Letter, MoveAlphabet, Word};
use super::basis::Basis;
use super::library::CycleLibrary;
use super::target::Target;
use crate::resources::{Quota, Reservation, Stop};

/// The most slots that an edit may change.
const MOST_CHANGED: usize = 12;
/// With fewer slots that edits reach, a beam does better.
const LEAST_SLOTS: usize = 48;
const MOST_LETTERS: usize = 1024;
/// The letters at the cursor among which a setup may cancel.
const REACH: usize = 8;
/// What a wrong piece is charged, as a share of a cycle: at first, when only the best edits are to pay, and
/// at last. Then the temperature, in letters. They are fitted on cubes of side 15 and 19.
const CHARGE: [f32; 2] = [0.12, 0.35];
const TEMPERATURE: [f32; 2] = [0.25, 0.1];

/// A slot that an edit changes: where its piece came from, where it will, and what it costs to mend.
#[derive(Clone, Copy, Debug)]
struct Change {
    slot: u16,
    before: u16,
    after: u16,
    price: u16,
}

/// The setups of a letter, each with the number of its changes; and all those changes.
type Setups = (Vec<(Letter, u16)>, Vec<Change>);

/// The edits of a puzzle.
#[derive(Debug)]
pub(super) struct Annealer {
    /// For each letter.
    setups: Vec<Setups>,
    /// For each letter, the places that it changes, each with its source.
    moves: Vec<Vec<[u16; 2]>>,
    /// For each root, what each of its powers costs, in units.
    powers: Vec<Vec<f32>>,
    /// The cost of the cheapest move.
    unit: f32,
    _memory: Reservation,
}

/// For each root and each side of the cursor: the exponent and the cost of its letters that a setup could reach.
type Reachable = Vec<[(i32, f32); 2]>;

/// The letters on one side of the cursor, as they lead to it, and what they have made of the pieces.
struct Side<'a> {
    annealer: &'a Annealer,
    alphabet: &'a MoveAlphabet,
    word: Word,
    looks: Vec<u16>,
    lifted: Vec<u16>,
}

impl Annealer {
    /// `None` unless most pieces can be changed so. No edit changes an orbit that has no cycles.
    pub fn of(
        basis: &Basis,
        library: &CycleLibrary,
        quota: &mut Quota<'_>,
    ) -> Result<Option<Self>, Stop> {
        let (alphabet, mut prices) = (&basis.alphabet, Vec::new());
        let is_even = |letter: Letter| {
            alphabet.cost(&[letter]) == alphabet.cost(&[alphabet.info(letter).inverse])
        };
        if alphabet.narrow.len() > MOST_LETTERS
            || !alphabet.letters().all(is_even)
            || alphabet.roots.iter().any(|root| !(1..=MOST_LETTERS as i32).contains(&root.order()))
        {
            return Ok(None);
        }
        for (span, cycles) in basis.places.spans.iter().zip(&library.cycles) {
            let price = cycles.as_ref().map(|own| (own.least_cost() / basis.unit).min(100) as u16);
            prices.extend(span.places().map(|_| price));
        }
        let (mut setups, mut memory) =
            (vec![Setups::default(); alphabet.infos.len()], quota.budget.reserve(0)?);
        let mut is_covered = vec![false; alphabet.places];
        for (&core, &setup) in
            alphabet.narrow.iter().flat_map(|a| alphabet.narrow.iter().map(move |b| (a, b)))
        {
            let [own, outer, back] =
                [core, setup, alphabet.info(setup).inverse].map(|l| &alphabet.info(l).sources);
            if alphabet.commute(alphabet.info(core).root, alphabet.info(setup).root) {
                continue;
            }
            let (mut steps, moved) =
                (20, |letter: Letter| basis.moved[usize::from(letter)].iter().copied());
            let slots =
                moved(core).chain(moved(setup).filter(|&slot| own[usize::from(slot)] == slot));
            let change = |slot: u16| {
                steps += 3;
                let (before, after) = (
                    own[usize::from(slot)],
                    outer[usize::from(own[usize::from(back[usize::from(slot)])])],
                );
                (before != after).then(|| {
                    Some(Change { slot, before, after, price: prices[usize::from(slot)]? })
                })
            };
            let changes: Option<Vec<Change>> =
                slots.filter_map(change).take(MOST_CHANGED + 1).collect();
            quota.spend(steps)?;
            if let Some(changes) = changes.filter(|all| (1..=MOST_CHANGED).contains(&all.len())) {
                memory.resize(memory.bytes() + 16 * (changes.len() as u64 + 1))?;
                changes.iter().for_each(|change| is_covered[usize::from(change.slot)] = true);
                let (list, all) = &mut setups[usize::from(core)];
                list.push((setup, changes.len() as u16));
                all.extend(changes);
            }
        }
        if is_covered.iter().filter(|&&is_covered| is_covered).count()
            < LEAST_SLOTS.max(basis.slots.len() / 4)
        {
            return Ok(None);
        }
        memory.resize(memory.bytes() + (4 * alphabet.places * alphabet.infos.len()) as u64)?;
        let sparse = |letter| {
            let pairs =
                (0..).zip(&alphabet.info(letter).sources).map(|(place, &source)| [place, source]);
            pairs.filter(|[place, source]| place != source).collect()
        };
        let powers = |root: usize| {
            let cost = |exponent| {
                let mut word = Word::new();
                alphabet.spell(root, exponent, &mut word);
                alphabet.cost(&word) as f32 / basis.unit as f32
            };
            (0..alphabet.roots[root].order()).map(cost).collect()
        };
        let (moves, powers) = (
            alphabet.letters().map(sparse).collect(),
            (0..alphabet.roots.len()).map(powers).collect(),
        );
        Ok(Some(Self { setups, moves, powers, unit: basis.unit as f32, _memory: memory }))
    }

    /// A word that leaves the same residues as `word`, and for its length, fewer pieces wrong.
    pub fn run(
        &self,
        Basis { alphabet, .. }: &Basis,
        target: &Target,
        word: &[Letter],
        time: Duration,
        rng: &mut impl Rng,
        quota: &mut Quota<'_>,
    ) -> Result<Word, Stop> {
        let side =
            |looks| Side { annealer: self, alphabet, word: Word::new(), looks, lifted: Vec::new() };
        let [mut behind, mut ahead] = [target.looks_of_the_start(), target.looks.clone()].map(side);
        alphabet.undone(word).for_each(|letter| ahead.push(letter));
        let cores = Vec::from_iter(
            alphabet.letters().filter(|&l| !self.setups[usize::from(l)].0.is_empty()),
        );
        let cost = |letter: Letter| alphabet.info(letter).cost as f32 / self.unit;
        let (began, usual) = (quota.deadline.elapsed(), cost(cores[cores.len() / 2]));
        let (mut is_undone, mut reachable) = (false, vec![[(0, 0.0); 2]; self.powers.len()]);
        while let done @ ..1.0 = (quota.deadline.elapsed() - began).div_duration_f32(time) {
            let [charge, temperature] =
                [CHARGE, TEMPERATURE].map(|[first, last]| first + (last - first) * done);
            for _ in 0..64 {
                // A letter and its inverse make room where the word has none.
                let is_new = ahead.word.is_empty() || rng.random_ratio(1, 32);
                if ahead.word.is_empty() {
                    std::mem::swap(&mut behind, &mut ahead);
                    is_undone ^= true;
                }
                let undoing =
                    if is_new { cores[rng.random_range(0..cores.len())] } else { ahead.pop() };
                let (core, mut most) = (
                    alphabet.info(undoing).inverse,
                    -usual * temperature * rng.random::<f32>().ln(),
                );
                if is_new {
                    behind.push(undoing);
                    most -= 2.0 * cost(core);
                }
                quota.spend(
                    50 + 3 * self.moves[usize::from(core)].len()
                        + 2 * self.setups[usize::from(core)].1.len(),
                )?;
                if let Some(setup) =
                    self.best_setup(core, [&behind, &ahead], [charge, most], &mut reachable)
                {
                    behind.push(setup);
                    ahead.push(setup);
                }
                behind.push(core);
                // Each order of letters that commute brings others side by side.
                if behind.run().len() > 1 && rng.random() {
                    let last = behind.word.len() - 1;
                    behind.word.swap(last - 1, last);
                }
            }
        }
        let (first, second) =
            if is_undone { (ahead.word, behind.word) } else { (behind.word, ahead.word) };
        Ok(alphabet.tidied(first.into_iter().chain(alphabet.undone(&second))))
    }

    /// The setup for `core`, which lies between the two sides, that adds least, if it adds less than `most`.
    fn best_setup(
        &self,
        core: Letter,
        sides @ [behind, ahead]: [&Side<'_>; 2],
        [charge, most]: [f32; 2],
        reachable: &mut Reachable,
    ) -> Option<Letter> {
        let ((setups, changes), alphabet) = (&self.setups[usize::from(core)], behind.alphabet);
        let runs = sides.map(Side::run);
        for (side, run) in runs.iter().enumerate() {
            for info in run.iter().map(|&letter| alphabet.info(letter)) {
                let (exponent, cost) = &mut reachable[info.root][side];
                (*exponent, *cost) =
                    (*exponent + info.exponent, *cost + info.cost as f32 / self.unit);
            }
        }
        let harm = |change: &Change| {
            let want = ahead.looks[usize::from(change.slot)];
            let fits = |place: u16| i32::from(behind.looks[usize::from(place)] == want);
            (fits(change.before) - fits(change.after)) * i32::from(change.price)
        };
        let (mut rest, mut best) = (&changes[..], (most, None));
        for &(setup, count) in setups {
            let (own, info) =
                (rest.split_off(..count.into()).unwrap_or_default(), alphabet.info(setup));
            let (mut energy, powers) =
                (charge * own.iter().map(harm).sum::<i32>() as f32, &self.powers[info.root]);
            if energy < best.0 || reachable[info.root].iter().any(|side| side.0 != 0) {
                for (exponent, cost) in reachable[info.root] {
                    energy += powers
                        [(exponent + info.exponent).rem_euclid(powers.len() as i32) as usize]
                        - cost;
                }
                best = if energy < best.0 { (energy, Some(setup)) } else { best };
            }
        }
        runs.into_iter()
            .flatten()
            .for_each(|&letter| reachable[alphabet.info(letter).root] = [(0, 0.0); 2]);
        best.1
    }
}

impl Side<'_> {
    fn apply(&mut self, letter: Letter) {
        let moves = &self.annealer.moves[usize::from(letter)];
        self.lifted.clear();
        self.lifted.extend(moves.iter().map(|&[_, source]| self.looks[usize::from(source)]));
        moves
            .iter()
            .zip(&self.lifted)
            .for_each(|(&[place, _], &look)| self.looks[usize::from(place)] = look);
    }

    /// Its last letters, as far as they all commute.
    fn run(&self) -> &[Letter] {
        let (word, root) = (&self.word, |letter: Letter| self.alphabet.info(letter).root);
        let commutes = |&at: &usize| {
            word[at + 1..].iter().all(|&l| self.alphabet.commute(root(l), root(word[at])))
        };
        let first = (0..word.len()).rev().take(REACH).take_while(commutes).last();
        &word[first.unwrap_or(0)..]
    }

    fn push(&mut self, letter: Letter) {
        self.apply(letter);
        let (alphabet, first) = (self.alphabet, self.word.len() - self.run().len());
        let root = alphabet.info(letter).root;
        let kin = self.word.extract_if(first.., |own| alphabet.info(*own).root == root);
        let exponent = kin.chain([letter]).map(|own| alphabet.info(own).exponent).sum();
        alphabet.spell(root, exponent, &mut self.word);
    }

    fn pop(&mut self) -> Letter {
        let letter = self.word.pop().expect("the cursor is not at the end");
        self.apply(self.alphabet.info(letter).inverse);
        letter
    }
}
