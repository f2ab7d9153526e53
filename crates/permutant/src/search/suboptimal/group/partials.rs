//! The best words of a beam, into which cycles are then inserted.

use super::alphabet::Word;
use super::element::then;
use super::insertion::{Inserter, Partial};
use super::portfolio::Portfolio;
use super::score::{elements, word_of};
use super::target::Target;
use crate::resources::{Quota, Stop};
use crate::search::suboptimal::beam::BeamLayer;

/// A draft takes far longer than a narrow layer, so a deep beam makes one only once in this part of its depth.
const DRAFT_PARTS: usize = 64;

pub(super) struct Partials<'a> {
    portfolio: &'a Portfolio<'a>,
    target: &'a Target,
    inserter: &'a Inserter<'a>,
    drafts: Vec<Partial<'a>>,
    room: usize,
    /// Only where the beam's score is trusted.
    leaders: Option<Leaders>,
    /// The cost of a word that needs no cycles.
    pub solved: u64,
}

/// The best words of the last layer that paid for its moves.
#[derive(Default)]
struct Leaders {
    words: Vec<Word>,
    depth: usize,
    gain: i64,
}

impl<'a> Partials<'a> {
    /// For a beam of this `width`. The word `first` serves if that finds nothing.
    pub fn new(
        portfolio: &'a Portfolio<'a>,
        (target, inserter): (&'a Target, &'a Inserter<'a>),
        first: &Word,
        width: usize,
        trusts_score: bool,
    ) -> Self {
        let draft = inserter.draft(&portfolio.basis.alphabet.element(first), || first.clone());
        let (drafts, leaders) = (Vec::from_iter(draft), trusts_score.then(Leaders::default));
        Self { portfolio, target, inserter, drafts, room: 4 + width / 8, leaders, solved: u64::MAX }
    }

    /// True once the beam can give nothing better.
    pub fn gather(
        &mut self,
        layer: &BeamLayer<'_, u16>,
        quota: &mut Quota<'_>,
    ) -> Result<bool, Stop> {
        let Portfolio { basis, best, .. } = *self.portfolio;
        let states = || elements(basis, layer).take(4 * self.room);
        for (state, contents) in states() {
            quota.spend(8 * contents.len())?;
            if self.target.wrong_cells(contents) <= self.target.spare {
                self.solved = basis.offer(best, &word_of(layer, state));
                return Ok(true);
            }
        }
        let is_due = layer.depth().is_multiple_of(1 + layer.depth() / DRAFT_PARTS);
        if let Some(leaders) = self.leaders.as_mut().filter(|_| is_due) {
            // The beam must gain faster than the best solution does on average.
            let share =
                ((layer.depth() - leaders.depth) as u64 * basis.unit) as f64 / best.cost() as f64;
            if (layer.gain - leaders.gain) as f64 > share * layer.gain as f64 {
                let words = states().take(1 + self.room / 4).map(|own| word_of(layer, own.0));
                *leaders =
                    Leaders { words: words.collect(), depth: layer.depth(), gain: layer.gain };
            }
        } else if is_due {
            let words = states().map(|(state, contents)| (contents, move || word_of(layer, state)));
            self.drafts.extend(self.drafted(words, quota)?);
        }
        if self.drafts.len() > 2 * self.room {
            Partial::sort(&mut self.drafts);
            self.drafts.truncate(self.room);
        }
        Ok(layer.depth() as u64 * basis.unit >= best.cost())
    }

    /// The first few of `words` that leave only cycles; or else the very first, with the quotient solved.
    fn drafted(
        &self,
        mut words: impl Iterator<Item = (impl AsRef<[u16]>, impl Fn() -> Word)> + Clone,
        quota: &mut Quota<'_>,
    ) -> Result<Vec<Partial<'a>>, Stop> {
        let Portfolio { basis, library, .. } = *self.portfolio;
        let drafts = words.clone().filter_map(|own| self.inserter.draft(own.0.as_ref(), own.1));
        let mut drafts = Vec::from_iter(drafts.take(1 + self.room / 4));
        if let Some((contents, word)) = words.next().filter(|_| drafts.is_empty())
            && let Some(rest) =
                library.quotient.solve(basis, self.target, contents.as_ref(), quota)?
        {
            let contents = then(contents.as_ref(), &basis.alphabet.element(&rest));
            let word = || basis.alphabet.tidied(word().into_iter().chain(rest));
            drafts.extend(self.inserter.draft(&contents, word));
        }
        Ok(drafts)
    }

    /// The best first.
    pub fn into_drafts(self, quota: &mut Quota<'_>) -> Result<Vec<Partial<'a>>, Stop> {
        let (alphabet, words) =
            (&self.portfolio.basis.alphabet, self.leaders.iter().flat_map(|own| &own.words));
        let leaders =
            self.drafted(words.map(|word| (alphabet.element(word), || word.clone())), quota)?;
        let mut drafts = if leaders.is_empty() { self.drafts } else { leaders };
        Partial::sort(&mut drafts);
        Ok(drafts)
    }
}
