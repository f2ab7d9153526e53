//! The group that the moves generate, and what follows from it: which states reach which, how many
//! there are, and a fair draw among them.
//!
//! The moves permute `points`, which fall into `orbits` of pieces. Most large orbits are proved
//! `giants`, of which only a parity and a twist sum matter. What is left, the `quotient`, is small
//! enough for a stabiliser chain. In a finite group the inverse of a move is one of its powers, so
//! one-way moves change nothing here. Guards are ignored: where a puzzle has them, this group may
//! reach more than the puzzle does, and only its "unsolvable" holds.

mod assembly;
mod giants;
mod matching;
mod orbits;
mod places;
mod quotient;
mod reasons;
mod skeleton;
mod slot_symmetry;
mod states;
#[cfg(test)]
mod tests;
mod verdict;

use super::points::{PointAction, ProductReplacement, Sparse};
use crate::perm::{Chain, ChainBuilder};
use crate::puzzle::{Puzzle, State, Want};
use crate::resources::{Quota, Stop};
pub(crate) use assembly::Assembly;
use matching::OrbitContents;
pub(crate) use matching::Residue;
use orbits::PieceOrbits;
pub(crate) use places::{Places, Span};
use quotient::{Constraint, ResidueFinder, Spots};
pub(crate) use skeleton::{Code, Skeleton, SlotMove, on_places};
pub(crate) use slot_symmetry::SlotSymmetry;

/// The pieces and their orbits. They cost far less than the group may.
#[derive(Debug)]
pub(crate) struct Anatomy {
    points: PointAction,
    orbits: PieceOrbits,
}

/// The pieces that can take each other's places.
///
/// ```
/// use permutant::{Options, Puzzle};
///
/// let puzzle = Puzzle::builtin("burnt-pancake:3")?;
/// let orbits = puzzle.info(puzzle.solved(), &Options::default())?.orbits.unwrap();
/// assert_eq!(orbits.len(), 1);
/// assert_eq!((orbits[0].slots.len(), orbits[0].orientations), (3, 2));
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Orbit {
    /// For each place that a piece can be in, its cells, counted from 0. A piece has several cells
    /// if the moves never part them, like the stickers of a cube's corner.
    pub slots: Vec<Vec<usize>>,
    /// The orientations in which the moves can bring a piece to one place.
    pub orientations: usize,
}

impl Anatomy {
    pub fn of(puzzle: &Puzzle, quota: &mut Quota<'_>) -> Result<Self, Stop> {
        Self::with_mixer(puzzle, quota).map(|(anatomy, _)| anatomy)
    }

    fn with_mixer(
        puzzle: &Puzzle,
        quota: &mut Quota<'_>,
    ) -> Result<(Self, ProductReplacement), Stop> {
        let points = PointAction::of(puzzle, quota)?;
        let mut mixer = ProductReplacement::new(&points, quota)?;
        let orbits = PieceOrbits::of(&points, &mut mixer, quota)?;
        Ok((Self { points, orbits }, mixer))
    }

    /// In the order of their first cells. Cells that nothing changes are in none.
    pub fn orbits(&self) -> Vec<Orbit> {
        let public = |orbit: &orbits::PieceOrbit| Orbit {
            slots: (0..orbit.slots).map(|slot| orbit.cells(slot, &self.points)).collect(),
            orientations: orbit.turns,
        };
        self.orbits.list.iter().map(public).collect()
    }

    fn constraint<'a>(
        &'a self,
        spots: &'a Spots,
        start: &'a State,
        pattern: &'a [Want],
        quota: &mut Quota<'_>,
    ) -> Result<Constraint<'a>, Stop> {
        let Self { points, orbits } = self;
        quota.spend(40 * points.len())?;
        let ways_in = |orbit| OrbitContents::of(orbit, points, start).ways(points, pattern, quota);
        let ways = orbits.list.iter().map(ways_in).collect::<Result<_, _>>()?;
        Ok(Constraint { points, orbits, spots, start, pattern, ways })
    }
}

#[derive(Debug)]
pub(crate) struct Group {
    anatomy: Anatomy,
    spots: Spots,
    /// Of the quotient. Its bases suit the solved state.
    chain: Chain,
    /// For each orbit, the generators whose residue there is not zero.
    residues: Vec<Vec<(usize, Residue)>>,
}

impl Group {
    pub fn of(puzzle: &Puzzle, quota: &mut Quota<'_>) -> Result<Self, Stop> {
        let (anatomy, mut mixer) = Anatomy::with_mixer(puzzle, quota)?;
        let giants = giants::giants(&anatomy.orbits, &mut mixer, quota)?;
        Self::with_giants(anatomy, giants, mixer, quota)
    }

    pub fn anatomy(&self) -> &Anatomy {
        &self.anatomy
    }

    fn with_giants(
        anatomy: Anatomy,
        giants: Vec<bool>,
        mut mixer: ProductReplacement,
        quota: &mut Quota<'_>,
    ) -> Result<Self, Stop> {
        let Anatomy { points, orbits } = &anatomy;
        let spots = Spots::new(orbits, giants);
        let solved = points.puzzle.solved();
        let order = anatomy.constraint(&spots, solved, &exactly(solved), quota)?.order(quota)?;
        let mut finder = ResidueFinder::new(points);
        let mut leaders = Vec::new();
        for _ in 0..ChainBuilder::LEADERS {
            let element: Sparse = (0..).zip(mixer.next(quota)?.iter().copied()).collect();
            leaders.push(spots.project(orbits, &element, &finder.residues(orbits, &element)));
        }
        let mut builder = ChainBuilder::new(order, leaders, quota)?;
        let mut residues = vec![Vec::new(); orbits.list.len()];
        for (number, generator) in points.generators.iter().enumerate() {
            quota.spend(10 * generator.len())?;
            let own = finder.residues(orbits, generator);
            builder.add(spots.project(orbits, generator, &own), quota)?;
            own.into_iter().for_each(|(orbit, residue)| residues[orbit].push((number, residue)));
        }
        let chain = builder.finish(quota)?;
        Ok(Self { anatomy, spots, chain, residues })
    }
}

fn exactly(state: &State) -> Vec<Want> {
    state.pieces.iter().copied().map(Want::Piece).collect()
}
