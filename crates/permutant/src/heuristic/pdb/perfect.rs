//! A perfect hash of known keys, by hashing and displacing (Pagh, 1999).

/// Gives each of its keys a place of its own, and any other number some place.
#[derive(Debug)]
pub(super) struct Perfect {
    /// For each value of a key's low bits, what its high bits are mixed with.
    displacements: Vec<u32>,
    shift: u32,
}

impl Perfect {
    /// The keys must look random. `None`, about half of the time, if two of them clash.
    pub fn new(keys: &[u32]) -> Option<Self> {
        let places = (keys.len() + keys.len() / 4).next_power_of_two().max(4);
        let mut this = Self { displacements: vec![0; places / 2], shift: 32 - places.ilog2() };
        let mut sorted: Vec<(u32, u32)> =
            keys.iter().map(|&key| (key % (places as u32 / 2), key >> this.shift)).collect();
        sorted.sort_unstable();
        if sorted.windows(2).any(|pair| pair[0] == pair[1]) {
            return None;
        }
        let mut buckets: Vec<&[(u32, u32)]> = sorted.chunk_by(|a, b| a.0 == b.0).collect();
        buckets.sort_by_key(|bucket| std::cmp::Reverse(bucket.len()));
        let mut taken = vec![false; places];
        for bucket in buckets {
            let fits = |mix: &u32| bucket.iter().all(|&(_, high)| !taken[(high ^ mix) as usize]);
            let mix = (0..places as u32).find(fits)?;
            bucket.iter().for_each(|&(_, high)| taken[(high ^ mix) as usize] = true);
            this.displacements[bucket[0].0 as usize] = mix;
        }
        Some(this)
    }

    pub fn places(&self) -> usize {
        2 * self.displacements.len()
    }

    #[inline(always)]
    pub fn place(&self, key: u32) -> usize {
        let bucket = key as usize & (self.displacements.len() - 1);
        ((key >> self.shift) ^ self.displacements[bucket]) as usize
    }
}
