//! Small random sliding boards: grids with holes, and graphs of any form.

use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};

use crate::puzzle::setup::{NamedPiece, Setup, SlideSetup};
use crate::puzzle::{Goal, Layout, Notation, Puzzle, State, Want};

/// A board of at most `most_cells` cells, whose tiles may repeat.
pub(crate) fn random_board(rng: &mut impl Rng, most_cells: usize, blanks: usize) -> Puzzle {
    let cells = rng.random_range(2..=most_cells).max(rng.random_range(blanks..=most_cells));
    let mut order: Vec<usize> = (0..cells).collect();
    order.shuffle(rng);
    let mut setup = Setup::default();
    let mut edges = None;
    if rng.random_bool(0.5) {
        let mut places: Vec<_> = order.into_iter().map(Some).collect();
        if rng.random_bool(0.3) {
            places.insert(rng.random_range(0..cells), None);
        }
        let rows = places.chunks(rng.random_range(1..=4)).map(<[_]>::to_vec).collect();
        setup.layout = Some(Layout { rows });
        setup.notation = *[Notation::Blank, Notation::Tile].choose(rng).unwrap();
    } else {
        // A line, less a few edges and plus a few, gives every kind of block.
        let mut list: Vec<_> = order.windows(2).map(|pair| (pair[0], pair[1])).collect();
        list.retain(|_| rng.random_bool(0.95));
        list.extend(rng.random_bool(0.5).then_some((order[0], order[cells - 1])));
        for _ in 0..rng.random_range(0..4) {
            let pair: Vec<usize> = order.choose_multiple(rng, 2).copied().collect();
            list.push((pair[0], pair[1]));
        }
        edges = Some(list);
    }
    let repeats = *[0.0, 0.0, 0.2, 0.6].choose(rng).unwrap();
    let label = |cell: usize| match cell < blanks {
        true => 0,
        false if rng.random_bool(repeats) => rng.random_range(1..=2),
        false => cell + 2,
    };
    setup.solved = (0..cells).map(label).map(NamedPiece::upright).collect();
    setup.slide = Some(SlideSetup { blank: "0".into(), edges, ..SlideSetup::default() });
    Puzzle::new(setup).unwrap()
}

/// Any arrangement of the tiles, solvable or not.
pub(crate) fn shuffled(rng: &mut impl Rng, puzzle: &Puzzle) -> State {
    let mut pieces = puzzle.solved().pieces.clone();
    pieces.shuffle(rng);
    puzzle.state(pieces).unwrap()
}

/// One or two arrangements, some of whose cells may be `?`.
pub(crate) fn shuffled_goal(rng: &mut impl Rng, puzzle: &Puzzle) -> Goal {
    let openness = *[0.0, 0.0, 0.15, 0.5].choose(rng).unwrap();
    let patterns = (0..*[1, 1, 1, 2].choose(rng).unwrap()).map(|_| {
        let pieces = shuffled(rng, puzzle).pieces.into_iter();
        pieces
            .map(|piece| if rng.random_bool(openness) { Want::Any } else { Want::Piece(piece) })
            .collect()
    });
    Goal::new(patterns.collect())
}
