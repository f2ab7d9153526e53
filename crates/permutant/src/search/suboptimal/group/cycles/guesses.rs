//! The random choices of a hunt: which moves to try together, and which to put in a known word.

use rand::prelude::*;

use super::super::alphabet::{Letter, Word};
use super::hunt::Hunter;
use crate::resources::{Quota, Stop};

impl Hunter<'_> {
    /// Powers of a few roots, and their inverses. With so few, long words can meet.
    pub fn few_steps(&mut self, orbit: usize) -> Vec<Word> {
        let (alphabet, mut steps) = (&self.basis.alphabet, Vec::<Word>::new());
        for _ in 0..self.rng.random_range(3..=5) {
            let mut step = self.atom(orbit);
            let order = alphabet.roots[alphabet.glyph(step[0]).root].order() as usize;
            if order > 2 && (steps.contains(&step) || self.rng.random_ratio(1, 8)) {
                step = alphabet.tidied(step.repeat(self.rng.random_range(2..order.min(200))));
            }
            for step in [alphabet.undone(&step).collect(), step] {
                steps.extend((!step.is_empty() && !steps.contains(&step)).then_some(step));
            }
        }
        steps
    }

    /// A letter or a slice that changes the orbit.
    pub fn atom(&mut self, orbit: usize) -> Word {
        match self.basis.slices[orbit].choose(self.rng) {
            Some(slice) if self.rng.random() => slice.to_vec(),
            _ => vec![self.slight_mover(orbit)],
        }
    }

    /// Where there are slices, most letters are wide, and the narrowest are favoured.
    pub fn slight_mover(&mut self, orbit: usize) -> Letter {
        let (movers, sizes) = (&self.basis.movers[orbit], &self.basis.sizes);
        if self.basis.slices[orbit].is_empty() || self.rng.random_ratio(1, 4) {
            return self.mover(orbit);
        }
        let some = (0..1 + movers.len() / 8).filter_map(|_| movers.choose(self.rng));
        *some.min_by_key(|&&letter| sizes[usize::from(letter)]).expect("an orbit has movers")
    }

    /// A letter that changes the orbit. Half of the time, each kind of root is as likely as another,
    /// however many there are of it.
    pub fn mover(&mut self, orbit: usize) -> Letter {
        let (alphabet, movers) = (&self.basis.alphabet, &self.basis.movers[orbit]);
        let order = |letter: Letter| alphabet.roots[alphabet.glyph(letter).root].order();
        let mut draw = || movers[self.rng.random_range(0..movers.len())];
        let (usual, others) = (draw(), [(); 8].map(|()| draw()));
        let unusual = others.into_iter().find(|&other| order(other) != order(usual));
        unusual.filter(|_| self.rng.random()).unwrap_or(usual)
    }

    /// Tries a seed of any orbit with other roots in the place of some of its own.
    pub fn imitate(&mut self, orbit: usize, quota: &mut Quota<'_>) -> Result<(), Stop> {
        let (alphabet, rng) = (&self.basis.alphabet, &mut *self.rng);
        let stocks = [(); 3].map(|()| &self.stocks[rng.random_range(0..self.stocks.len())]);
        let models = stocks.into_iter().filter_map(|stock| stock.seeds.choose(rng));
        let Some((_, model)) = models.min_by_key(|(cost, _)| *cost) else { return Ok(()) };
        if model.word.len() > 64 {
            return Ok(());
        }
        let (model, mut swaps, mut word) = (model.word.clone(), Vec::new(), Word::new());
        let order = |root: usize| alphabet.roots[root].order();
        let mut roots: Vec<_> =
            model.iter().map(|&l| (self.basis.sizes[usize::from(l)], l)).collect();
        roots.sort_unstable();
        // The two letters of a slice are replaced together, and the wider comes first.
        for (_, letter) in roots.into_iter().rev() {
            let root = alphabet.glyph(letter).root;
            if swaps.iter().any(|&(known, _)| known == root) {
                continue;
            }
            let is_in_model =
                |&partner: &usize| model.iter().any(|&l| alphabet.glyph(l).root == partner);
            let partner = self.basis.partners[root].filter(is_in_model);
            let others = [(); 4].map(|()| match self.basis.slices[orbit].choose(self.rng) {
                Some(slice) if partner.is_some() => alphabet.glyph(slice[0]).root,
                _ => alphabet.glyph(self.mover(orbit)).root,
            });
            let other = others.into_iter().find(|&other| order(other) == order(root));
            let is_kept = self.basis.is_mover[orbit][usize::from(letter)] && self.rng.random();
            let (other, sign) =
                (other.filter(|_| !is_kept).unwrap_or(root), [1, -1][self.rng.random_range(0..2)]);
            swaps.push((root, (other, sign)));
            swaps.extend(
                partner.zip(self.basis.partners[other]).map(|(own, new)| (own, (new, sign))),
            );
        }
        for glyph in model.iter().map(|&letter| alphabet.glyph(letter)) {
            let &(_, (root, sign)) =
                swaps.iter().find(|swap| swap.0 == glyph.root).expect("each has one");
            alphabet.spell(root, sign * glyph.exponent, &mut word);
        }
        quota.spend(40 * word.len() + 300)?;
        // Most fail, and the orbit's own places show it soonest.
        let ends = |place: usize| {
            word.iter()
                .rev()
                .fold(place, |place, &letter| alphabet.glyph(letter).sources[place].into())
        };
        let span = &self.basis.places.spans[orbit];
        if span.places().step_by(span.turns).filter(|&place| ends(place) != place).take(4).count()
            == 3
        {
            quota.spend(alphabet.places * word.len())?;
            self.consider(alphabet.element(&word), || alphabet.tidied(word));
        }
        Ok(())
    }
}
