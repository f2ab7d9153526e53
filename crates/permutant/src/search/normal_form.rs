//! Sequences that differ only in the order of neighbouring moves that commute are a family. The
//! first of a family in move order is its normal form: no move in it could be swapped back past a
//! later-ordered one.

/// The normal form of the family of `steps`.
pub(super) fn of<T: Copy + Ord>(steps: &[T], mut commute: impl FnMut(T, T) -> bool) -> Vec<T> {
    let mut normal = Vec::with_capacity(steps.len());
    for &step in steps {
        normal.insert(place(&normal, step, &mut commute), step);
    }
    normal
}

/// Where `step` goes, when it follows the normal form `normal`, to make a normal form again.
pub(super) fn place<T: Copy + Ord>(
    normal: &[T],
    step: T,
    mut commute: impl FnMut(T, T) -> bool,
) -> usize {
    let passed = (0..normal.len()).rev().take_while(|&at| commute(normal[at], step));
    passed.filter(|&at| step < normal[at]).last().unwrap_or(normal.len())
}
