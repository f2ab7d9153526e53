//! Finds where in a word a useful cycle costs least. A cycle that is inserted anywhere changes only
//! three pieces at the end, and it is cheap where its first or last letters undo their neighbours.

use rand::Rng;

use super::super::alphabet::Letter;
use super::super::basis::{Basis, Savings};
use super::super::cycles::{CycleTable, Triple, Variant, spelt};
use super::super::element::identity;
use super::sorting::Sorting;

/// The variants tried at one position, on either side of the best match in each cost class.
const MOST_TRIED: usize = 32;

/// A cycle, and where to insert it.
#[derive(Clone, Copy)]
pub(super) struct Candidate<'a> {
    pub score: f32,
    pub parent: usize,
    pub orbit: usize,
    pub position: usize,
    /// The cycle as it acts at that position, and at the end of the word.
    pub there: Triple,
    pub at_end: Triple,
    pub letters: Option<&'a [Letter]>,
}

/// The candidates with the lowest scores.
pub(super) struct Shortlist<'a> {
    list: Vec<Candidate<'a>>,
    room: usize,
    /// No higher score can get in.
    limit: f32,
    pushed: u32,
}

impl<'a> Shortlist<'a> {
    pub fn new(room: usize, rng: &mut impl Rng) -> Self {
        Self { list: Vec::new(), room, limit: f32::INFINITY, pushed: rng.random() }
    }

    pub fn push(&mut self, mut candidate: Candidate<'a>) {
        // Ties are broken at random.
        self.pushed = self.pushed.wrapping_mul(0x2C92_77B5).wrapping_add(0xAC56_4B05);
        candidate.score += (self.pushed >> 16) as f32 / 65536.0 / 16.0;
        self.list.push(candidate);
        if self.list.len() >= 2 * self.room {
            self.list.select_nth_unstable_by(self.room - 1, |a, b| a.score.total_cmp(&b.score));
            self.list.truncate(self.room);
            self.limit = self.list[self.room - 1].score - 1.0 / 128.0;
        }
    }

    pub fn into_sorted(mut self) -> Vec<Candidate<'a>> {
        self.list.sort_unstable_by(|a, b| a.score.total_cmp(&b.score));
        self.list.truncate(self.room);
        self.list
    }
}

/// The letters on one side of a position, as those that would undo them.
struct Side {
    wanted: u64,
    /// What each number of them saves by cancelling.
    saved: [f32; 9],
}

impl Side {
    #[inline]
    fn new(basis: &Basis, letters: impl Iterator<Item = Letter>) -> Self {
        let wanted = spelt(letters.map(|letter| basis.alphabet.info(letter).inverse), 0xFE);
        let mut saved = [0.0; 9];
        for (count, byte) in wanted.to_be_bytes().into_iter().enumerate() {
            saved[count + 1] = saved[count] + basis.savings.cancelled[usize::from(byte)];
        }
        Self { wanted, saved }
    }

    #[inline]
    fn saving(&self, savings: &Savings, offered: u64) -> f32 {
        let same = (self.wanted ^ offered).leading_zeros() as usize / 8;
        if !savings.merges || same == 8 {
            return self.saved[same];
        }
        let [wanted, offered] =
            [self.wanted, offered].map(|side| usize::from(side.to_be_bytes()[same]));
        self.saved[same] + f32::from(savings.merged[wanted][offered])
    }
}

pub(super) struct Scan<'a, 's> {
    pub basis: &'a Basis,
    pub cycles: &'a CycleTable,
    pub sorting: &'s Sorting<'a>,
    pub word: &'s [Letter],
    /// The word's own score, and its number and orbit for the candidates.
    pub blank: Candidate<'a>,
}

impl<'a> Scan<'a, '_> {
    /// Tries the last `reach` positions. It gives the steps taken.
    pub fn run(&self, reach: usize, shortlist: &mut Shortlist<'a>, rng: &mut impl Rng) -> usize {
        let (list, is_all) = self.sorting.list(self.cycles.is_sparse(), rng);
        let table = self.cycles;
        let (orbit, word) = (self.blank.orbit, self.word);
        let (span, is_mover) = (self.basis.places.spans[orbit], &self.basis.is_mover[orbit]);
        let most_gain = list.iter().map(|&(_, gain)| gain).fold(0.0, f32::max);
        // Where the content that ends in each place is at this position, and the reverse.
        let (mut now, mut ends, mut steps) = (identity(span.size()), identity(span.size()), 0);
        let moves = |position: usize| word.get(position).is_some_and(|&l| is_mover[usize::from(l)]);
        for position in (word.len().saturating_sub(reach)..=word.len()).rev() {
            if moves(position) {
                let sources = &self.basis.alphabet.info(word[position]).sources[span.places()];
                for (place, end) in now.iter_mut().zip(0..) {
                    *place = sources[usize::from(*place)] - span.first as u16;
                    ends[usize::from(*place)] = end;
                }
            } else if position < word.len() && !moves(position.wrapping_sub(1)) {
                continue;
            }
            steps += 300 + 2 * span.size() + 10 * list.len();
            let left = Side::new(self.basis, word[..position].iter().rev().copied());
            let right = Side::new(self.basis, word[position..].iter().copied());
            let here = Here { scan: self, table, position, left, right };
            for &(at_end, gain) in list {
                here.try_cycle(at_end.map(|end| now[usize::from(end)]), at_end, gain, shortlist);
            }
            if !is_all {
                here.try_likeliest(&ends, most_gain, shortlist);
            }
        }
        steps
    }
}

struct Here<'a, 'h> {
    scan: &'h Scan<'a, 'h>,
    table: &'a CycleTable,
    position: usize,
    left: Side,
    right: Side,
}

impl<'a> Here<'a, '_> {
    #[inline]
    fn net_cost(&self, variant: &Variant) -> f32 {
        let savings = &self.scan.basis.savings;
        let saved =
            self.left.saving(savings, variant.head) + self.right.saving(savings, variant.tail);
        variant.cost as f32 - saved
    }

    #[inline(always)]
    fn candidate(
        &self,
        score: f32,
        there: Triple,
        at_end: Triple,
        variant: Option<&'a Variant>,
    ) -> Candidate<'a> {
        let letters = variant.map(|variant| self.table.letters(variant));
        Candidate { score, position: self.position, there, at_end, letters, ..self.scan.blank }
    }

    #[inline]
    fn try_cycle(&self, there: Triple, at_end: Triple, gain: f32, shortlist: &mut Shortlist<'a>) {
        let (cost, variants) = self.table.look_up(there);
        let (mut least, mut best) = (cost as f32, None);
        for variant in variants {
            let cost = self.net_cost(variant);
            (least, best) = if cost <= least { (cost, Some(variant)) } else { (least, best) };
        }
        let score = self.scan.blank.score + least - gain;
        if score < shortlist.limit {
            shortlist.push(self.candidate(score, there, at_end, best));
        }
    }

    /// Tries the variants that cancel most on the left. Their shifts are variants too, so what
    /// cancels on the right is met further on.
    #[inline]
    fn try_likeliest(&self, ends: &[u16], most_gain: f32, shortlist: &mut Shortlist<'a>) {
        let Scan { basis, sorting, blank, .. } = self.scan;
        let least = blank.score - most_gain - f32::from(u8::from(basis.savings.merges));
        for cost_class in &self.table.cost_classes {
            let (before, after) =
                cost_class.split_at(cost_class.partition_point(|v| v.head < self.left.wanted));
            let mut attempt = |variant: &'a Variant| {
                let same = (self.left.wanted ^ variant.head).leading_zeros() as usize / 8;
                if least + variant.cost as f32 - self.left.saved[same] >= shortlist.limit {
                    return false;
                }
                let (there, at_end) =
                    (variant.triple, variant.triple.map(|p| ends[usize::from(p)]));
                if let Some(gain) = sorting.gain(at_end) {
                    let score = blank.score + self.net_cost(variant) - gain;
                    if score < shortlist.limit {
                        shortlist.push(self.candidate(score, there, at_end, Some(variant)));
                    }
                }
                true
            };
            after.iter().take(MOST_TRIED).all(&mut attempt);
            before.iter().rev().take(MOST_TRIED).all(&mut attempt);
        }
    }
}
