//! Words that may be very long, written with symbols for earlier ones, so that working with them
//! takes no longer than with short ones.

use super::alphabet::{Alphabet, Letter, Word};

/// A phrase of more symbols gets a symbol of its own.
const LONGEST: usize = 48;
/// The first symbol that is no letter. Each even one from here is undone by the next.
const FIRST_NAME: u32 = 1 << Letter::BITS;

pub(super) type Phrase = Vec<u32>;

pub(super) fn phrase(word: &[Letter]) -> Phrase {
    word.iter().map(|&letter| letter.into()).collect()
}

#[derive(Debug, Default)]
pub(super) struct Glossary {
    /// For each symbol that is no letter, its phrase and its cost.
    entries: Vec<(Phrase, u64)>,
    pub bytes: usize,
}

impl Glossary {
    fn inverse(alphabet: &Alphabet, symbol: u32) -> u32 {
        Letter::try_from(symbol).map_or(symbol ^ 1, |letter| alphabet.glyph(letter).inverse.into())
    }

    pub fn undone(alphabet: &Alphabet, phrase: &[u32]) -> impl Iterator<Item = u32> {
        phrase.iter().rev().map(|&symbol| Self::inverse(alphabet, symbol))
    }

    pub fn cost(&self, alphabet: &Alphabet, phrase: &[u32]) -> u64 {
        let cost = |&symbol: &u32| match Letter::try_from(symbol) {
            Ok(letter) => alphabet.glyph(letter).cost,
            Err(_) => self.entries[(symbol - FIRST_NAME) as usize].1,
        };
        phrase.iter().map(cost).fold(0, u64::saturating_add)
    }

    pub fn tidied(alphabet: &Alphabet, symbols: Phrase) -> Phrase {
        if symbols.iter().all(|&symbol| symbol < FIRST_NAME) {
            return phrase(&alphabet.tidied(symbols.into_iter().map(|symbol| symbol as Letter)));
        }
        let mut tidy = Phrase::with_capacity(symbols.len());
        for symbol in symbols {
            if tidy.pop_if(|last| *last == Self::inverse(alphabet, symbol)).is_none() {
                tidy.push(symbol);
            }
        }
        tidy
    }

    /// The same word in few symbols.
    pub fn abridged(&mut self, alphabet: &Alphabet, phrase: Phrase) -> Phrase {
        if phrase.len() <= LONGEST {
            return phrase;
        }
        let name = FIRST_NAME + self.entries.len() as u32;
        let undone = Self::undone(alphabet, &phrase).collect();
        for phrase in [phrase, undone] {
            self.bytes += size_of_val(&*phrase) + 80;
            let cost = self.cost(alphabet, &phrase);
            self.entries.push((phrase, cost));
        }
        vec![name]
    }

    pub fn write_out(&self, phrase: &[u32]) -> Word {
        let (mut word, mut open) = (Word::new(), vec![phrase.iter()]);
        while let Some(symbols) = open.last_mut() {
            match symbols.next().map(|&symbol| (Letter::try_from(symbol), symbol)) {
                Some((Ok(letter), _)) => word.push(letter),
                Some((_, name)) => open.push(self.entries[(name - FIRST_NAME) as usize].0.iter()),
                None => drop(open.pop()),
            }
        }
        word
    }
}
