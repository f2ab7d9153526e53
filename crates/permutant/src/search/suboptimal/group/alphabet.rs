//! The moves as letters, each of which has an inverse. Where no move undoes another, its inverse
//! is a letter that stands for several moves, so one-way moves need no method of their own. So is a
//! *slice*: what is left of a wide move once a narrower one, which does a part of it, is undone.

use std::cmp::Reverse;
use std::collections::HashMap;

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use super::element::{self, Element, identity, support, then};
use crate::analysis::Places;
use crate::perm::ColdSort;
use crate::puzzle::{Action, Move, Puzzle};
use crate::resources::{Quota, Reservation, Stop};
use crate::search::shorten::cheapest_powers;

pub(super) type Letter = u16;
pub(super) type Word = Vec<Letter>;

/// A root of a higher order is treated as if no power of it were the identity.
const MOST_ORDER: u64 = 1 << 16;
/// The powers of a root that are looked for among the moves.
const MOST_POWERS: u64 = 256;
/// With more roots, none is taken to commute with another.
const MOST_COMMUTING: usize = 2048;
/// The most moves that one letter may stand for.
const LONGEST_INVERSE: u64 = 1 << 20;

#[derive(Debug)]
pub(super) struct LetterInfo {
    pub sources: Element,
    pub cost: u64,
    pub inverse: Letter,
    /// The letter is this power of this root.
    pub root: usize,
    pub exponent: i32,
    pub moves: Vec<Move>,
}

/// A letter of which others may be powers.
#[derive(Debug)]
pub(super) struct CyclicRoot {
    letter: Letter,
    /// For each exponent below the order, the last letter of its cheapest spelling. Empty if the
    /// order is too high.
    endings: Vec<Letter>,
}

impl CyclicRoot {
    /// 0 if it is too high.
    pub fn order(&self) -> i32 {
        self.endings.len() as i32
    }
}

#[derive(Debug)]
pub(super) struct MoveAlphabet {
    /// Those that are single moves come first.
    pub infos: Vec<LetterInfo>,
    /// How many are single moves.
    pub plain: usize,
    /// The moves that have no slice, and the slices. They can do all that the moves can.
    pub narrow: Vec<Letter>,
    pub has_slices: bool,
    pub roots: Vec<CyclicRoot>,
    pub places: usize,
    /// A row for each root.
    commuting: Vec<bool>,
    letters: HashMap<Move, Letter>,
    _memory: Reservation,
}

impl MoveAlphabet {
    /// `None` if no move does anything, or there are too many.
    pub fn of(
        puzzle: &Puzzle,
        places: &Places,
        quota: &mut Quota<'_>,
    ) -> Result<Option<Self>, Stop> {
        let searched = puzzle.moves().searched();
        if searched.clone().count() > usize::from(Letter::MAX / 4) {
            return Ok(None);
        }
        let bytes = searched.clone().count() * (6 * places.count() + 2 * MOST_COMMUTING);
        let mut this = Self {
            infos: Vec::new(),
            plain: 0,
            narrow: Vec::new(),
            has_slices: false,
            roots: Vec::new(),
            places: places.count(),
            commuting: Vec::new(),
            letters: HashMap::new(),
            _memory: quota.budget.reserve(bytes as u64)?,
        };
        let mut known: HashMap<Element, Letter> = HashMap::new();
        for (step, rule) in searched {
            let Action::Permute(transform) = &rule.action else { return Ok(None) };
            quota.spend(4 * this.places)?;
            let (sources, cost) = (places.sources(transform), u64::from(rule.cost));
            if support(&sources).next().is_some() {
                let new = |sources: &Element| this.add(sources.clone(), u64::MAX, Vec::new());
                let letter = *known.entry(sources).or_insert_with_key(new);
                let info = &mut this.infos[usize::from(letter)];
                if cost < info.cost {
                    (info.cost, info.moves) = (cost, vec![step]);
                }
                this.letters.insert(step, letter);
            }
        }
        this.plain = this.infos.len();
        this.add_slices(&mut known, quota)?;
        this.has_slices = this.infos.len() > this.plain;
        if this.plain == 0 || !this.find_roots(&known, quota)? {
            return Ok(None);
        }
        this.find_commuting(quota)?;
        Ok(Some(this))
    }

    fn add(&mut self, sources: Element, cost: u64, moves: Vec<Move>) -> Letter {
        self.infos.push(LetterInfo {
            sources,
            cost,
            inverse: 0,
            root: usize::MAX,
            exponent: 0,
            moves,
        });
        (self.infos.len() - 1) as Letter
    }

    fn add_slices(
        &mut self,
        known: &mut HashMap<Element, Letter>,
        quota: &mut Quota<'_>,
    ) -> Result<(), Stop> {
        let first = |info: &LetterInfo| support(&info.sources).next().map_or(0, usize::from);
        let firsts = Vec::from_iter(self.infos.iter().map(first));
        for letter in 0..self.plain as Letter {
            quota.spend(4 * self.plain + 2 * self.places)?;
            let own = &self.info(letter).sources;
            let undoes_a_part = |&other: &Letter| {
                let (info, first) = (self.info(other), firsts[usize::from(other)]);
                let is_back =
                    |place: usize| usize::from(own[usize::from(info.sources[place])]) == place;
                is_back(first) && support(&info.sources).all(|place| is_back(place.into()))
            };
            let slices = (0..self.plain as Letter).filter(undoes_a_part).map(|other| {
                let slice = then(own, &self.info(other).sources);
                (support(&slice).count(), slice, [letter, other])
            });
            match slices.filter(|slice| slice.0 > 0).min_by_key(|slice| slice.0) {
                None => self.narrow.push(letter),
                Some((_, slice, word)) if !known.contains_key(&slice) => {
                    self._memory.resize(self._memory.bytes() + (6 * self.places) as u64)?;
                    let slice_letter = self.add(slice.clone(), self.cost(&word), self.moves(&word));
                    self.narrow.push(*known.entry(slice).or_insert(slice_letter));
                }
                Some(_) => {}
            }
        }
        Ok(())
    }

    /// False if some move has no inverse of a bearable length.
    fn find_roots(
        &mut self,
        known: &HashMap<Element, Letter>,
        quota: &mut Quota<'_>,
    ) -> Result<bool, Stop> {
        let with_order = |letter| (element::order(&self.info(letter).sources), letter);
        let mut letters: Vec<_> = self.letters().map(with_order).collect();
        letters.cold_sort_by_key(|&(order, letter)| (Reverse(order), letter));
        for (order, letter) in letters {
            if self.info(letter).root != usize::MAX {
                continue;
            }
            let (sources, mut family) = (self.info(letter).sources.clone(), Vec::new());
            let (order, mut power) = (if order > MOST_ORDER { 0 } else { order }, sources.clone());
            for exponent in 1..order.clamp(2, MOST_POWERS) as i32 {
                quota.spend(6 * self.places)?;
                for (power, exponent) in
                    [(&power, exponent), (&element::inverse(&power), -exponent)]
                {
                    let kin = known.get(power).filter(|&&kin| self.info(kin).root == usize::MAX);
                    if let Some(&kin) = kin {
                        let info = &mut self.infos[usize::from(kin)];
                        (info.root, info.exponent) = (self.roots.len(), exponent);
                        family.push(kin);
                    }
                }
                power = then(&power, &sources);
            }
            self.roots.push(CyclicRoot { letter, endings: self.endings(&family, order as usize) });
            for kin in family.clone() {
                let Some(inverse) = self.inverse_of(kin, &family, quota)? else {
                    return Ok(false);
                };
                self.infos[usize::from(kin)].inverse = inverse;
                self.infos[usize::from(inverse)].inverse = kin;
                family.push(inverse);
            }
            let endings = self.endings(&family, order as usize);
            self.roots.last_mut().expect("it was just added").endings = endings;
        }
        Ok(true)
    }

    fn endings(&self, family: &[Letter], order: usize) -> Vec<Letter> {
        let priced = |&letter: &Letter| {
            let LetterInfo { cost, exponent, .. } = *self.info(letter);
            (cost, letter.into(), exponent.rem_euclid(order.max(1) as i32) as usize)
        };
        let cheapest = cheapest_powers(order, &Vec::from_iter(family.iter().map(priced)));
        cheapest.into_iter().map(|(_, last, _)| last as Letter).collect()
    }

    /// One of the `family`, or else a new letter. If a word that starts with `letter` has a low
    /// order, the rest of its repeats undo the letter.
    fn inverse_of(
        &mut self,
        letter: Letter,
        family: &[Letter],
        quota: &mut Quota<'_>,
    ) -> Result<Option<Letter>, Stop> {
        let LetterInfo { root, exponent, .. } = *self.info(letter);
        let sources = element::inverse(&self.info(letter).sources);
        if let Some(&kin) = family.iter().find(|&&kin| self.info(kin).sources == sources) {
            return Ok(Some(kin));
        }
        let mut best = Word::new();
        if self.roots[root].order() > 0 {
            self.spell(root, -exponent, &mut best);
        }
        let rng = &mut ChaCha8Rng::seed_from_u64(0);
        for attempt in 0..20_000u64 {
            let length = if best.is_empty() { LONGEST_INVERSE } else { best.len() as u64 };
            if attempt > 50 * length.saturating_sub(8) {
                break;
            }
            let mut word = vec![letter];
            word.extend((0..1 + attempt % 16).map(|_| rng.random_range(0..self.plain as Letter)));
            quota.spend(self.places * (word.len() + 4))?;
            let repeats = element::order(&self.element(&word));
            if repeats.saturating_mul(word.len() as u64) <= length {
                best = word.repeat(repeats as usize).split_off(1);
            }
        }
        Ok((!best.is_empty()).then(|| {
            let inverse = self.add(sources, self.cost(&best), self.moves(&best));
            let info = &mut self.infos[usize::from(inverse)];
            (info.root, info.exponent) = (root, -exponent);
            inverse
        }))
    }

    fn find_commuting(&mut self, quota: &mut Quota<'_>) -> Result<(), Stop> {
        for root in self.roots.iter().filter(|_| self.roots.len() <= MOST_COMMUTING) {
            let one = &self.infos[usize::from(root.letter)].sources;
            let moved: Vec<usize> = support(one).map(usize::from).collect();
            quota.spend(self.roots.len() * moved.len().min(16))?;
            self.commuting.extend(self.roots.iter().map(|root| {
                let other = &self.infos[usize::from(root.letter)].sources;
                moved.iter().all(|&p| one[usize::from(other[p])] == other[usize::from(one[p])])
            }));
        }
        Ok(())
    }

    #[inline]
    pub fn info(&self, letter: Letter) -> &LetterInfo {
        &self.infos[usize::from(letter)]
    }

    pub fn letters(&self) -> std::ops::Range<Letter> {
        0..self.infos.len() as Letter
    }

    /// The roots that are moves, each with its order.
    pub fn plain_roots(&self) -> impl Iterator<Item = (usize, i32)> {
        let plain =
            self.roots.iter().enumerate().filter(|own| usize::from(own.1.letter) < self.plain);
        plain.map(|(number, root)| (number, root.order()))
    }

    #[inline]
    pub fn commute(&self, root: usize, other: usize) -> bool {
        self.commuting.get(root * self.roots.len() + other) == Some(&true)
    }

    /// Appends the cheapest word for a power of a root.
    pub fn spell(&self, root: usize, mut exponent: i32, word: &mut Word) {
        let CyclicRoot { letter, endings } = &self.roots[root];
        if endings.is_empty() {
            let letter = if exponent < 0 { self.info(*letter).inverse } else { *letter };
            return word.extend(std::iter::repeat_n(letter, exponent.unsigned_abs() as usize));
        }
        loop {
            exponent = exponent.rem_euclid(endings.len() as i32);
            if exponent == 0 {
                return;
            }
            word.push(endings[exponent as usize]);
            exponent -= self.info(endings[exponent as usize]).exponent;
        }
    }

    /// What a move costs at the least.
    pub fn unit(&self) -> u64 {
        self.infos.iter().map(|info| info.cost).min().unwrap_or(1)
    }

    pub fn cost(&self, word: &[Letter]) -> u64 {
        word.iter().fold(0, |cost, &letter| cost.saturating_add(self.info(letter).cost))
    }

    pub fn undone<'a>(&'a self, word: &'a [Letter]) -> impl Iterator<Item = Letter> + Clone + 'a {
        word.iter().rev().map(|&letter| self.info(letter).inverse)
    }

    pub fn element(&self, word: &[Letter]) -> Element {
        let mut element = identity(self.places);
        for sources in word.iter().rev().map(|&letter| &self.info(letter).sources) {
            element.iter_mut().for_each(|place| *place = sources[usize::from(*place)]);
        }
        element
    }

    pub fn moves(&self, word: &[Letter]) -> Vec<Move> {
        word.iter().flat_map(|&letter| &self.info(letter).moves).copied().collect()
    }

    /// `None` for a move that is not searched, or does nothing.
    pub fn letter(&self, step: Move) -> Option<Letter> {
        self.letters.get(&step).copied()
    }
}

/// How many commuting powers a letter passes in search of its own root.
const REACH: usize = 64;

/// A root and its exponent.
type Power = (usize, i32);

/// Rewriting a word as another for the same element: powers of one root are merged, even across
/// letters that commute with them.
impl MoveAlphabet {
    fn powers(&self, letters: impl IntoIterator<Item = Letter>) -> Vec<Power> {
        let letters = letters.into_iter();
        let mut powers: Vec<Power> = Vec::with_capacity(letters.size_hint().0);
        for info in letters.map(|letter| self.info(letter)) {
            let stops = |&(root, _): &Power| root == info.root || !self.commute(info.root, root);
            let passed = powers.iter().rev().take(REACH).position(stops);
            let at = passed.map(|passed| powers.len() - 1 - passed);
            let Some(at) = at.filter(|&at| powers[at].0 == info.root) else {
                powers.push((info.root, info.exponent));
                continue;
            };
            let sum = powers[at].1 + info.exponent;
            powers[at].1 = sum.checked_rem(self.roots[info.root].order()).unwrap_or(sum);
            if powers[at].1 == 0 {
                powers.remove(at);
            }
        }
        powers
    }

    /// It costs no more than `letters`.
    pub fn tidied(&self, letters: impl IntoIterator<Item = Letter>) -> Word {
        let powers = self.powers(letters);
        let mut word = Word::with_capacity(powers.len());
        powers.into_iter().for_each(|(root, exponent)| self.spell(root, exponent, &mut word));
        word
    }

    /// As [`MoveAlphabet::tidied`], but one of the equally cheap spellings at random. Each cancels with
    /// other neighbours.
    pub fn respelt(&self, letters: impl IntoIterator<Item = Letter>, rng: &mut impl Rng) -> Word {
        let mut powers = self.powers(letters);
        for at in 1..powers.len() {
            if self.commute(powers[at - 1].0, powers[at].0) && rng.random() {
                powers.swap(at - 1, at);
            }
        }
        let mut word = Word::with_capacity(powers.len());
        for (root, exponent) in powers {
            let start = word.len();
            self.spell(root, exponent, &mut word);
            // A half turn can go either way round.
            if 2 * exponent.abs() == self.roots[root].order() && word.len() > start + 1 {
                let other_way = || word[start..].iter().map(|&letter| self.info(letter).inverse);
                let cost: u64 = other_way().map(|letter| self.info(letter).cost).sum();
                if cost == self.cost(&word[start..]) && rng.random() {
                    word[start..]
                        .iter_mut()
                        .for_each(|letter| *letter = self.info(*letter).inverse);
                }
            }
        }
        word
    }
}
