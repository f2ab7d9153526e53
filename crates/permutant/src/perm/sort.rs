//! One compiled sort for all cold code. The standard ones are compiled anew, at some 10 KB each, for
//! every type and closure. This one sorts indices, at a virtual call for each comparison.

use std::cmp::Ordering;

/// Stable sorts that keep the build short.
pub(crate) trait ColdSort<T> {
    fn cold_sort_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    /// Each key is worked out once.
    fn cold_sort_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K);

    fn cold_sort(&mut self)
    where
        T: Ord,
    {
        self.cold_sort_by(T::cmp);
    }
}

impl<T> ColdSort<T> for [T] {
    fn cold_sort_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let sources = sorted_indices(self.len(), &|a, b| compare(&self[a], &self[b]));
        rearrange(sources, &mut |a, b| self.swap(a, b));
    }

    fn cold_sort_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        let keys = Vec::from_iter(self.iter().map(key));
        let sources = sorted_indices(self.len(), &|a, b| keys[a].cmp(&keys[b]));
        rearrange(sources, &mut |a, b| self.swap(a, b));
    }
}

/// The numbers below `count` in this order, equal ones ascending.
#[inline(never)]
pub(crate) fn sorted_indices(
    count: usize,
    compare: &dyn Fn(usize, usize) -> Ordering,
) -> Vec<usize> {
    let mut indices: Vec<usize> = (0..count).collect();
    indices.sort_by(|&a, &b| compare(a, b));
    indices
}

/// Brings to each place what its source has, cycle by cycle.
#[inline(never)]
fn rearrange(mut sources: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..sources.len() {
        let mut place = start;
        while sources[place] != start {
            swap(place, sources[place]);
            place = std::mem::replace(&mut sources[place], place);
        }
        sources[place] = place;
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::ColdSort;

    #[test]
    fn agrees_with_the_standard_stable_sort() {
        let rng = &mut crate::testing::seeded(0);
        for length in 0..100 {
            let mut own: Vec<(u8, usize)> =
                (0..length).map(|at| (rng.random_range(0..9), at)).collect();
            let mut standard = own.clone();
            own.cold_sort_by_key(|item| item.0);
            standard.sort_by_key(|item| item.0);
            assert_eq!(own, standard);
        }
    }
}
