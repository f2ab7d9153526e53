//! Writing past the caches. A plain write first reads its line from memory, and pushes out another,
//! which is waste for an array that is far larger than the cache and will not be read soon.

/// The words in a cache line.
#[cfg(target_arch = "x86_64")]
const LINE: usize = 16;

/// An array that can only be written to.
pub(crate) struct Stream<'a> {
    /// What lies after the last write.
    rest: &'a mut [u32],
    passed: usize,
    skips_cache: bool,
}

impl Stream<'_> {
    /// Lends `words` to `work`. Without `skips_cache`, the writes are plain ones.
    #[inline(always)]
    pub fn over<T>(
        words: &mut [u32],
        skips_cache: bool,
        work: impl FnOnce(&mut Stream<'_>) -> T,
    ) -> T {
        let _fence = Fence;
        work(&mut Stream { rest: words, passed: 0, skips_cache })
    }

    /// Copies `words` to the place `at`, which lies after all that was written before.
    #[inline(always)]
    pub fn write(&mut self, at: usize, words: &[u32]) {
        let (target, rest) =
            std::mem::take(&mut self.rest)[at - self.passed..].split_at_mut(words.len());
        (self.rest, self.passed) = (rest, at + words.len());
        if self.skips_cache {
            copy_past_cache(target, words)
        } else {
            target.copy_from_slice(words)
        }
    }
}

/// Puts such writes in order with all later access, even after a panic.
struct Fence;

impl Drop for Fence {
    fn drop(&mut self) {
        // SAFETY: SSE is part of x86-64.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            std::arch::x86_64::_mm_sfence();
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn copy_past_cache(target: &mut [u32], words: &[u32]) {
    // Only whole lines gain.
    let start = target.as_ptr().align_offset(4 * LINE).min(words.len());
    let end = start + (words.len() - start) / LINE * LINE;
    if end - start < words.len() {
        target[..start].copy_from_slice(&words[..start]);
        target[end..].copy_from_slice(&words[end..]);
    }
    let sources = words[start..end].as_chunks::<4>().0;
    for (target, &source) in target[start..end].as_chunks_mut::<4>().0.iter_mut().zip(sources) {
        // SAFETY: SSE2 is part of x86-64, and the target is four aligned words. A stream never comes
        // back to them, and nothing else can reach them before its fence.
        unsafe {
            std::arch::x86_64::_mm_stream_si128(target.as_mut_ptr().cast(), bytemuck::cast(source));
        }
    }
}

#[cfg(not(target_arch = "x86_64"))]
fn copy_past_cache(target: &mut [u32], words: &[u32]) {
    target.copy_from_slice(words);
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn agrees_with_plain_copies_at_any_place_and_length() {
        for seed in 0..200 {
            let (rng, mut end) = (&mut seeded(seed), 0);
            let (mut words, mut expected) = (vec![7; 600], vec![7; 600]);
            Stream::over(&mut words, seed % 4 != 0, |stream| {
                for _ in 0..6 {
                    let at = end + rng.random_range(0..20);
                    let run: Vec<u32> =
                        (0..rng.random_range(0..80)).map(|_| rng.random()).collect();
                    end = at + run.len();
                    stream.write(at, &run);
                    expected[at..end].copy_from_slice(&run);
                }
            });
            assert_eq!(words, expected);
        }
    }
}
