//! Words that may be very long, written with symbols for earlier ones, so that working with them
//! takes no longer than with short ones.

use super::alphabet::{Letter, MoveAlphabet, Word};

/// A word of more symbols gets a symbol of its own.
const LONGEST: usize = 48;
/// The first symbol that is no letter. Each even one from here is undone by the next.
const FIRST_NAME: u32 = 1 << Letter::BITS;

pub(super) type Symbols = Vec<u32>;

pub(super) fn to_symbols(word: &[Letter]) -> Symbols {
    word.iter().map(|&letter| letter.into()).collect()
}

fn inverse(alphabet: &MoveAlphabet, symbol: u32) -> u32 {
    Letter::try_from(symbol).map_or(symbol ^ 1, |letter| alphabet.info(letter).inverse.into())
}

pub(super) fn undone(alphabet: &MoveAlphabet, symbols: &[u32]) -> impl Iterator<Item = u32> {
    symbols.iter().rev().map(|&symbol| inverse(alphabet, symbol))
}

pub(super) fn tidied(alphabet: &MoveAlphabet, symbols: Symbols) -> Symbols {
    if symbols.iter().all(|&symbol| symbol < FIRST_NAME) {
        return to_symbols(&alphabet.tidied(symbols.into_iter().map(|symbol| symbol as Letter)));
    }
    let mut tidy = Symbols::with_capacity(symbols.len());
    for symbol in symbols {
        if tidy.pop_if(|last| *last == inverse(alphabet, symbol)).is_none() {
            tidy.push(symbol);
        }
    }
    tidy
}

#[derive(Debug, Default)]
pub(super) struct StraightLineProgram {
    /// For each symbol that is no letter, its symbols and its cost.
    entries: Vec<(Symbols, u64)>,
    pub bytes: usize,
}

impl StraightLineProgram {
    pub fn cost(&self, alphabet: &MoveAlphabet, symbols: &[u32]) -> u64 {
        let cost = |&symbol: &u32| match Letter::try_from(symbol) {
            Ok(letter) => alphabet.info(letter).cost,
            Err(_) => self.entries[(symbol - FIRST_NAME) as usize].1,
        };
        symbols.iter().map(cost).fold(0, u64::saturating_add)
    }

    /// The same word in few symbols.
    pub fn abridged(&mut self, alphabet: &MoveAlphabet, symbols: Symbols) -> Symbols {
        if symbols.len() <= LONGEST {
            return symbols;
        }
        let name = FIRST_NAME + self.entries.len() as u32;
        let back = undone(alphabet, &symbols).collect();
        for symbols in [symbols, back] {
            self.bytes += size_of_val(&*symbols) + 80;
            let cost = self.cost(alphabet, &symbols);
            self.entries.push((symbols, cost));
        }
        vec![name]
    }

    pub fn write_out(&self, symbols: &[u32]) -> Word {
        let (mut word, mut open) = (Word::new(), vec![symbols.iter()]);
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
