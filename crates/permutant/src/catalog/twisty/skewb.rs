//! The skewb: a cube whose halves turn about its corners.

use super::{cube, stickered};
use crate::error::Result;
use crate::puzzle::setup::Setup;

/// Four corners round a centre.
const SPOTS: [(usize, usize); 5] = [(0, 0), (0, 2), (1, 1), (2, 0), (2, 2)];

/// As in WCA notation, no move turns the corner between U, R and F.
pub(in crate::catalog) fn skewb() -> Result<Setup> {
    let solid = cube::solid(3, &SPOTS);
    let corners = [("U", [-1, 1, -1]), ("L", [-1, -1, 1]), ("R", [1, -1, -1]), ("B", [-1, -1, -1])];
    let turns = corners.map(|(name, corner)| solid.axis(corner).turn(name, |height| height > 0));
    let mut moves = turns.into_iter().collect::<Result<Vec<_>>>()?;
    moves.extend(cube::rotations(&solid)?);
    Ok(stickered("skewb".into(), &cube::FACES, &SPOTS, moves, ["x", "y"]))
}
