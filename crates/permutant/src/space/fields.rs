//! Where each cell's piece lies in the words of a packed state.

/// A kind of piece as a search sees it: one label, or several that nothing tells apart.
pub(crate) type PieceClass = u32;

/// Every cell has a field of the same width, with the class above the orientation. No field
/// straddles two words, and unused bits are zero, so equal states have equal words.
#[derive(Clone, Debug)]
pub(crate) struct Fields {
    cells: usize,
    words: usize,
    width: u32,
    turn_bits: u32,
    per_word: usize,
    /// The top bit of every field of a word.
    tops: u64,
    /// The other bits of every field.
    rests: u64,
}

/// The position of one cell's field.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spot {
    pub word: u32,
    pub shift: u32,
}

impl Fields {
    /// `orientations` has an entry for each class. With `remembers`, a state ends with a word
    /// for the [last move](super::moves::LastMove), which packing leaves zero.
    pub fn new(cells: usize, orientations: &[u8], remembers: bool) -> Self {
        let bits_for = |values: usize| values.next_power_of_two().trailing_zeros();
        let turn_bits = bits_for(orientations.iter().copied().max().map_or(1, usize::from));
        let width = bits_for(orientations.len()).max(1) + turn_bits;
        let per_word = 64 / width;
        let bottoms = (0..per_word).fold(0u64, |bits, field| bits | 1 << (field * width));
        let tops = bottoms << (width - 1);
        let per_word = per_word as usize;
        let words = cells.div_ceil(per_word) + usize::from(remembers);
        Self { cells, words, width, turn_bits, per_word, tops, rests: tops - bottoms }
    }

    pub fn cells(&self) -> usize {
        self.cells
    }

    /// The words in a state.
    pub fn words(&self) -> usize {
        self.words
    }

    pub fn spot(&self, cell: usize) -> Spot {
        let (word, field) = (cell / self.per_word, cell % self.per_word);
        Spot { word: word as u32, shift: field as u32 * self.width }
    }

    /// The cell whose field ends at bit `top` of `word`.
    #[inline]
    pub fn cell_with_top(&self, word: usize, top: u32) -> (usize, Spot) {
        let cell = word * self.per_word + usize::from(top as u8 / self.width as u8);
        (cell, Spot { word: word as u32, shift: top + 1 - self.width })
    }

    /// All the bits of the lowest field.
    #[inline]
    pub fn mask(&self) -> u64 {
        (1 << self.width) - 1
    }

    /// The class bits of the lowest field.
    #[inline]
    pub fn class_mask(&self) -> u64 {
        self.mask() >> self.turn_bits << self.turn_bits
    }

    #[inline]
    pub fn join(&self, class: PieceClass, orientation: u8) -> u64 {
        u64::from(class) << self.turn_bits | u64::from(orientation)
    }

    #[inline]
    pub fn split(&self, field: u64) -> (PieceClass, u8) {
        ((field >> self.turn_bits) as PieceClass, (field & !self.class_mask()) as u8)
    }

    #[inline]
    pub fn get(&self, state: &[u64], spot: Spot) -> u64 {
        state[spot.word as usize] >> spot.shift & self.mask()
    }

    #[inline]
    pub fn set(&self, state: &mut [u64], spot: Spot, field: u64) {
        let word = &mut state[spot.word as usize];
        *word = *word & !(self.mask() << spot.shift) | field << spot.shift;
    }

    /// The state that has these fields, in cell order.
    pub fn pack(&self, fields: impl IntoIterator<Item = u64>) -> Vec<u64> {
        let mut fields = fields.into_iter();
        let word = |_| {
            let shifts = (0..self.per_word as u32).map(|field| field * self.width);
            shifts.zip(&mut fields).fold(0, |word, (shift, field)| word | field << shift)
        };
        (0..self.words()).map(word).collect()
    }

    /// The top bit of each field of `word` that is not zero.
    #[inline]
    pub fn nonzero(&self, word: u64) -> u64 {
        (((word & self.rests) + self.rests) | word) & self.tops
    }
}
