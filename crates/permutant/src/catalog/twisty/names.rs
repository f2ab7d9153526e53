//! The names of stickers, and the stages of Rubik's cube in terms of them.

use std::collections::{BTreeMap, HashSet};

use crate::perm::ColdSort;
use crate::puzzle::setup::{Generator, Setup};

/// A sticker is called by its own face, and then the others of its piece in any order, as `UFR` or `URF`.
/// The stickers of a piece are those that the same `turns` move; one that none moves is a piece by itself.
/// `faces` is the order in which a piece lists them. Pieces that look alike get no names.
pub(super) fn cell_names(
    setup: &Setup,
    turns: &[Generator],
    faces: &[&str],
) -> Vec<(String, usize)> {
    let mut moved_by = vec![Vec::new(); setup.solved.len()];
    for (number, turn) in turns.iter().enumerate() {
        turn.transform.cells().for_each(|cell| moved_by[cell].push(number));
    }
    let mut pieces = BTreeMap::<_, Vec<_>>::new();
    for (cell, turns) in moved_by.into_iter().enumerate() {
        let face = faces.iter().position(|face| *face == setup.solved[cell].label).unwrap_or(0);
        pieces.entry((turns.is_empty().then_some(cell), turns)).or_default().push((face, cell));
    }
    let looks = |piece: &[(usize, usize)]| Vec::from_iter(piece.iter().map(|own| own.0));
    let (mut pieces, mut seen, mut shared) =
        (Vec::from_iter(pieces.into_values()), HashSet::new(), HashSet::new());
    for piece in &mut pieces {
        piece.cold_sort();
        shared.extend(seen.replace(looks(piece)));
    }
    pieces.retain(|piece| {
        !shared.contains(&looks(piece)) && piece.windows(2).all(|two| two[0].0 < two[1].0)
    });
    pieces.cold_sort_by_key(|piece| (piece.len(), looks(piece)));
    let (mut names, gap) =
        (Vec::new(), if faces.iter().any(|face| face.len() > 1) { "-" } else { "" });
    for piece in pieces {
        for (order, cell) in orders(&piece).into_iter().map(|order| (looks(&order), order[0].1)) {
            names.push((Vec::from_iter(order.into_iter().map(|face| faces[face])).join(gap), cell));
        }
    }
    names
}

fn orders<T: Copy>(items: &[T]) -> Vec<Vec<T>> {
    let starting_with = |first: usize| {
        let rest = orders(&[&items[..first], &items[first + 1..]].concat());
        rest.into_iter().map(move |rest| [&items[first..=first], &rest].concat())
    };
    if items.is_empty() {
        vec![Vec::new()]
    } else {
        (0..items.len()).flat_map(starting_with).collect()
    }
}

/// For a 3x3x3 whose cells are named.
pub(super) fn cube_stages(setup: &Setup) -> Vec<(String, Vec<String>)> {
    let showing = |is_shown: &dyn Fn(&str) -> bool| {
        let mut stickers = vec!["?"; setup.solved.len()];
        for (_, cell) in
            setup.cell_names.iter().filter(|(name, _)| name.len() == 1 || is_shown(name))
        {
            stickers[*cell] = &setup.solved[*cell].label;
        }
        Vec::from_iter(stickers.chunks(9).map(<[_]>::concat)).join(" ")
    };
    let is_cross = |name: &str| name.len() == 2 && name.contains('D');
    let is_below = |name: &str| !name.contains('U');
    let with_pair = |[a, b]: [char; 2]| {
        showing(&|name| is_cross(name) || (is_below(name) && name.contains(a) && name.contains(b)))
    };
    let stages = [
        ("cross", vec![showing(&is_cross)]),
        ("xcross", [['F', 'R'], ['F', 'L'], ['B', 'R'], ['B', 'L']].map(with_pair).into()),
        ("f2l", vec![showing(&is_below)]),
        ("oll", vec![showing(&|name| is_below(name) || name.starts_with('U'))]),
        ("eo", vec!["<U,D,R,L,F2,B2>".into()]),
        ("dr", vec!["<U,D,R2,L2,F2,B2>".into()]),
        ("htr", vec!["<U2,D2,R2,L2,F2,B2>".into()]),
    ];
    stages.map(|(name, goals)| (name.into(), goals)).into()
}
