//! Choosing vector instructions at run time. A hot loop is written once, in plain Rust, as a
//! [`Kernel`]; it is compiled for each [`CpuLevel`], and the choice is made around the whole loop.

use std::sync::OnceLock;

use super::{Lane, Lanes};

/// A loop to be compiled for each level. Mark `run`, and all that it calls, `#[inline(always)]`:
/// what is not inlined is compiled for the portable level only.
pub(crate) trait Kernel {
    type Output;

    /// `L` is the level's vector, for what the compiler cannot vectorise by itself.
    fn run<L: Lanes>(self) -> Self::Output;
}

/// A set of instructions that this processor has. None can be made that it lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct CpuLevel(InstructionSet);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum InstructionSet {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
    /// NEON or the SIMD of WebAssembly, which are known when compiling.
    #[cfg(any(all(target_feature = "neon", target_arch = "aarch64"), target_feature = "simd128"))]
    Simd128,
}

impl CpuLevel {
    /// The highest level, or the one that `PERMUTANT_CPU` names if the processor has it.
    pub fn best() -> Self {
        static BEST: OnceLock<CpuLevel> = OnceLock::new();
        *BEST.get_or_init(|| {
            let levels = Self::available();
            let named = std::env::var("PERMUTANT_CPU").unwrap_or_default();
            let is_named = |level: &&Self| format!("{:?}", level.0).eq_ignore_ascii_case(&named);
            levels
                .iter()
                .find(is_named)
                .or(levels.last())
                .copied()
                .unwrap_or(Self(InstructionSet::Portable))
        })
    }

    /// Every level that this processor has, lowest first.
    pub fn available() -> Vec<Self> {
        let levels = [
            (InstructionSet::Portable, true),
            #[cfg(target_arch = "x86_64")]
            (InstructionSet::Avx2, x86::has_avx2()),
            #[cfg(target_arch = "x86_64")]
            (InstructionSet::Avx512, x86::has_avx512()),
            #[cfg(any(
                all(target_feature = "neon", target_arch = "aarch64"),
                target_feature = "simd128"
            ))]
            (InstructionSet::Simd128, cfg!(target_endian = "little")),
        ];
        levels.into_iter().filter(|&(_, present)| present).map(|(level, _)| Self(level)).collect()
    }

    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        match self.0 {
            InstructionSet::Portable => kernel.run::<Lane>(),
            // SAFETY: only `available` makes this level, once it has detected every feature.
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx2 => unsafe { x86::with_avx2(kernel) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx512 => unsafe { x86::with_avx512(kernel) },
            #[cfg(any(
                all(target_feature = "neon", target_arch = "aarch64"),
                target_feature = "simd128"
            ))]
            InstructionSet::Simd128 => kernel.run::<super::lanes::Pair>(),
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::is_x86_feature_detected as has;

    use super::Kernel;
    use crate::runtime::lanes::{Avx2, Avx512};

    pub fn has_avx2() -> bool {
        has!("avx2") && has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("popcnt")
    }

    pub fn has_avx512() -> bool {
        has_avx2() && has!("avx512f") && has!("avx512bw") && has!("avx512dq") && has!("avx512vl")
    }

    #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
    pub fn with_avx2<K: Kernel>(kernel: K) -> K::Output {
        kernel.run::<Avx2>()
    }

    #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt,avx512f,avx512bw,avx512dq,avx512vl")]
    pub fn with_avx512<K: Kernel>(kernel: K) -> K::Output {
        kernel.run::<Avx512>()
    }
}

/// As [`Vec::retain_mut`], but with no branch for the processor to guess at.
#[inline(always)]
pub(crate) fn retain<T: Copy>(items: &mut Vec<T>, mut keeps: impl FnMut(&mut T) -> bool) {
    let (all, mut kept) = (&mut items[..], 0);
    for at in 0..all.len() {
        let mut item = all[at];
        let is_kept = keeps(&mut item);
        all[kept] = item;
        kept += usize::from(is_kept);
    }
    items.truncate(kept);
}

/// Starts to bring `items[index]` into the cache. An index out of range does no harm.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T], index: usize) {
    let address = items.as_ptr().wrapping_add(index);
    // SAFETY: a prefetch is a hint, which neither reads nor faults, and SSE is part of x86-64.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    // SAFETY: a prefetch is a hint, which neither reads nor faults.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        std::arch::asm!(
            "prfm pldl1keep, [{}]",
            in(reg) address,
            options(nostack, readonly, preserves_flags)
        );
    }
    let _ = address;
}

/// The same for an item that will be written, so that other cores give up their copies meanwhile.
#[inline(always)]
pub(crate) fn prefetch_to_write<T>(items: &[T], index: usize) {
    // SAFETY: it is a hint, as above. A processor that lacks it, and is from 2006 or later, skips it.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        let address = items.as_ptr().wrapping_add(index);
        std::arch::asm!("prefetchw [{}]", in(reg) address, options(nostack, preserves_flags, readonly));
    }
    #[cfg(not(target_arch = "x86_64"))]
    prefetch(items, index);
}
