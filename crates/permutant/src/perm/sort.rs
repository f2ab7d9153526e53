//! One sort for all cold code. Each call of `sort_by_key` compiles a sort of its own, of some thousands
//! of instructions.

/// A stable sort. Whatever the items, it sorts only pairs of a key and an index, so all calls share
/// that code. It allocates, so it is not for inner loops.
pub(crate) fn sort_by_number<T>(items: &mut [T], key: &dyn Fn(&T) -> u64) {
    items.sort_by_cached_key(key);
}
