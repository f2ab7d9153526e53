//! Eight lanes in two vectors of 128 bits, for NEON and WebAssembly. Kernels then take the same
//! paths as with AVX2.

use bytemuck::cast;

use super::{Lanes, MEMBERS, Quad, operators};

#[derive(Clone, Copy)]
pub(in crate::runtime) struct Pair([Quad; 2]);

operators! { Pair, |a, b|
    Add add [a[0] + b[0], a[1] + b[1]];
    Sub sub [a[0] - b[0], a[1] - b[1]];
    Mul mul [a[0] * b[0], a[1] * b[1]];
    BitAnd bitand [a[0] & b[0], a[1] & b[1]];
    BitOr bitor [a[0] | b[0], a[1] | b[1]];
    BitXor bitxor [a[0] ^ b[0], a[1] ^ b[1]];
    Shl shl [a[0] << b[0], a[1] << b[1]] => [a[0] << b, a[1] << b];
    Shr shr [a[0] >> b[0], a[1] >> b[1]] => [a[0] >> b, a[1] >> b];
}

/// For each set of four lanes, the bytes of its members in order.
static PACKINGS: [[u32; 4]; 16] = {
    let mut packings = [[0; 4]; 16];
    let mut at = 0;
    while at < 64 {
        let member = (MEMBERS[at / 4] >> (at % 4 * 8)) as u32 & 3;
        packings[at / 4][at % 4] = member * 0x0404_0404 + 0x0302_0100;
        at += 1;
    }
    packings
};

impl Pair {
    #[inline(always)]
    fn each(self, change: impl Fn(Quad) -> Quad) -> Self {
        Self([change(self.0[0]), change(self.0[1])])
    }
}

impl Lanes for Pair {
    const COUNT: usize = 8;

    #[inline(always)]
    fn splat(value: u32) -> Self {
        Self([Quad::splat(value); 2])
    }

    #[inline(always)]
    fn load(items: &[u32]) -> Self {
        Self(bytemuck::pod_read_unaligned(bytemuck::cast_slice(&items[..8])))
    }

    #[inline(always)]
    fn store(self, items: &mut [u32]) {
        items[..8].copy_from_slice(&cast::<_, [u32; 8]>(self.0));
    }

    #[inline(always)]
    fn count_ones(self) -> Self {
        self.each(Quad::count_ones)
    }

    #[inline(always)]
    fn total(self) -> u32 {
        cast::<_, [u32; 4]>(self.0[0] + self.0[1]).into_iter().fold(0, u32::wrapping_add)
    }

    #[inline(always)]
    fn is_zero(self) -> Self {
        self.each(Quad::is_zero)
    }

    #[inline(always)]
    fn top_bits(self) -> u32 {
        self.0[0].top_bits() | self.0[1].top_bits() << 4
    }

    #[inline(always)]
    fn pick(self, table: &[u8; 32]) -> Self {
        self.each(|index| (index | 0xffff_ff00).pick_bytes(cast(*table)))
    }

    #[inline(always)]
    fn gather(self, bytes: &[u8]) -> Self {
        self.each(|offsets| offsets.gather(bytes))
    }

    #[inline(always)]
    fn packing(chosen: u32) -> Self {
        Self(cast(MEMBERS[chosen as usize % 256].to_le_bytes().map(u32::from)))
    }

    /// Packing each half by itself takes a third of the instructions.
    #[inline(always)]
    fn store_chosen(self, chosen: u32, items: &mut [u32]) {
        let (items, low, high) = (&mut items[..8], chosen as usize & 15, chosen as usize >> 4 & 15);
        for (half, set, at) in [(self.0[0], low, 0), (self.0[1], high, low.count_ones() as usize)] {
            let packed = cast::<_, Quad>(PACKINGS[set]).pick_near(half);
            items[at..at + 4].copy_from_slice(&cast::<_, [u32; 4]>(packed));
        }
    }

    #[inline(always)]
    fn arrange(self, sources: Self) -> Self {
        sources.each(|source| ((source & 7) * 0x0404_0404 + 0x0302_0100).pick_bytes(self.0))
    }
}
