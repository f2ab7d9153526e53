//! A move that turns most of a puzzle, where all others change little, as the shift of a ring does. Pieces
//! are nearer to their homes only relative to it, so a beam scores them as if it had never been made.

use super::alphabet::{Letter, Word};
use super::basis::Basis;
use super::element::{identity, then};

const LEAST_ORDER: usize = 5;
const MOST_ENTRIES: usize = 1 << 22;

#[derive(Debug)]
pub(super) struct RotatingFrame {
    /// For each power of that move and each place, where its piece would be without the power.
    powers: Vec<Vec<u16>>,
    /// For each plain letter, the power that it is; 0 for the other moves.
    pub exponents: Vec<usize>,
}

impl RotatingFrame {
    /// The root of that move with its order, if there is one.
    pub fn root(Basis { alphabet, slots, moved, .. }: &Basis) -> Option<(usize, usize)> {
        let is_large = |letter: &Letter| 2 * moved[usize::from(*letter)].len() > slots.len();
        let mut roots =
            (0..alphabet.plain as Letter).filter(is_large).map(|own| alphabet.info(own).root);
        let root = roots.next()?;
        let order = alphabet.roots[root].order() as usize;
        let fits =
            (LEAST_ORDER..=slots.len()).contains(&order) && order * alphabet.places <= MOST_ENTRIES;
        (fits && roots.all(|other| other == root)).then_some((root, order))
    }

    pub fn of(basis: &Basis) -> Option<Self> {
        let ((root, order), alphabet, mut word) =
            (Self::root(basis)?, &basis.alphabet, Word::new());
        alphabet.spell(root, 1, &mut word);
        let turn = alphabet.element(&word);
        let powers =
            std::iter::successors(Some(identity(alphabet.places)), |last| Some(then(last, &turn)));
        let exponent = |letter: Letter| match alphabet.info(letter) {
            info if info.root == root => info.exponent.rem_euclid(order as i32) as usize,
            _ => 0,
        };
        Some(Self {
            powers: powers.take(order).collect(),
            exponents: (0..alphabet.plain as Letter).map(exponent).collect(),
        })
    }

    pub fn order(&self) -> usize {
        self.powers.len()
    }

    pub fn places(&self, power: u16) -> &[u16] {
        &self.powers[usize::from(power)]
    }
}
