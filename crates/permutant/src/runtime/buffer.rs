//! Zeroed arrays for tables. Random reads of a large table wait mostly on address translation, so
//! large ones ask for huge pages.

use std::ops::{Deref, DerefMut};
use std::sync::atomic::AtomicU64;

use bytemuck::Pod;
#[cfg(feature = "system")]
use memmap2::MmapMut;

/// An array of this many bytes or more starts at a multiple of it.
pub(crate) const HUGE_PAGE: usize = 2 << 20;
const MIDDLING: usize = 64 << 10;

/// An array of fixed length that starts as zeros.
#[derive(Debug)]
pub(crate) struct Buffer<T>(Storage<T>);

#[derive(Debug)]
enum Storage<T> {
    Heap(Vec<T>),
    #[cfg(feature = "system")]
    Pages {
        map: MmapMut,
        start: usize,
        end: usize,
    },
}

impl<T: Pod> Buffer<T> {
    /// `None` if the system refuses the memory. With `is_scarce`, even a middling one gets pages of its
    /// own. That is slower than the heap, but leaves no hole there once it is dropped.
    pub fn zeroed(length: usize, is_scarce: bool) -> Option<Self> {
        let bytes = length.checked_mul(size_of::<T>())?;
        if cfg!(feature = "system") && (bytes >= HUGE_PAGE / 2 || (is_scarce && bytes >= MIDDLING))
        {
            #[cfg(feature = "system")]
            return Self::mapped(bytes);
        }
        bytemuck::allocation::try_zeroed_vec(length).ok().map(Storage::Heap).map(Self)
    }

    #[cfg(feature = "system")]
    fn mapped(bytes: usize) -> Option<Self> {
        if bytes < HUGE_PAGE / 2 {
            let map = MmapMut::map_anon(bytes).ok()?;
            return Some(Self(Storage::Pages { map, start: 0, end: bytes }));
        }
        let whole_pages = bytes.checked_next_multiple_of(HUGE_PAGE)?;
        let map = MmapMut::map_anon(whole_pages.checked_add(HUGE_PAGE)?).ok()?;
        let start = map.as_ptr().addr().wrapping_neg() % HUGE_PAGE;
        // Only a hint: without huge pages the table is slower, and as right.
        #[cfg(target_os = "linux")]
        let _ = map.advise_range(memmap2::Advice::HugePage, start, whole_pages);
        Some(Self(Storage::Pages { map, start, end: start + bytes }))
    }

    /// The bytes that a buffer of this length occupies once all of it is written.
    pub fn footprint(length: usize) -> u64 {
        let bytes = (length as u64).saturating_mul(size_of::<T>() as u64);
        let page = HUGE_PAGE as u64;
        if bytes < page / 2 { bytes } else { bytes.div_ceil(page).saturating_mul(page) }
    }
}

impl<T: Pod> Deref for Buffer<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match &self.0 {
            Storage::Heap(items) => items,
            #[cfg(feature = "system")]
            Storage::Pages { map, start, end } => bytemuck::cast_slice(&map[*start..*end]),
        }
    }
}

impl<T: Pod> DerefMut for Buffer<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        match &mut self.0 {
            Storage::Heap(items) => items,
            #[cfg(feature = "system")]
            Storage::Pages { map, start, end } => bytemuck::cast_slice_mut(&mut map[*start..*end]),
        }
    }
}

/// Lets threads share the writing of `words`.
pub(crate) fn as_atomic(words: &mut [u64]) -> &[AtomicU64] {
    let start = words.as_mut_ptr().cast::<AtomicU64>();
    assert!(start.is_aligned(), "allocators align to eight bytes");
    // SAFETY: the two types have one size, and the borrow keeps out every plain access.
    unsafe { std::slice::from_raw_parts(start, words.len()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn starts_as_zeros_at_any_size() {
        for (length, is_scarce) in [(0, true), (5, false), (10_001, true), (300_001, false)] {
            let mut buffer = Buffer::<u64>::zeroed(length, is_scarce).unwrap();
            assert_eq!(*buffer, vec![0; length]);
            buffer.fill(7);
            assert_eq!(buffer.iter().sum::<u64>(), 7 * length as u64);
        }
        assert!(Buffer::<u64>::zeroed(usize::MAX / 8, false).is_none());
    }
}
