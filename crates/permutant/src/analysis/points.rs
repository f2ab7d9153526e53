//! The moves as plain permutations of points. A cell has one point for each of its orientations,
//! so a twist permutes points too, and a cube of stickers looks the same as a cube of pieces.
//!
//! A permutation takes each point to the one whose content it receives.

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::perm::{Change, Perm, Transform, add_twists, compose, identity};
use crate::puzzle::{Action, Piece, Puzzle, State, Want};
use crate::resources::{Quota, Reservation, Stop};

/// Generous for all that is kept about a point while the structure is worked out.
const BYTES_FOR_A_POINT: usize = 256;
/// Elements that product replacement keeps.
const POOL: usize = 10;
const WARM_UP: usize = 80;

/// The points that a move changes, each with its image.
pub(super) type Sparse = Vec<(u32, u32)>;

#[derive(Debug)]
pub(super) struct PointAction {
    pub puzzle: Puzzle,
    /// For each point, its cell and how far it is turned.
    pub places: Vec<(usize, u8)>,
    /// Slides are here as swaps that need no blank.
    pub generators: Vec<Sparse>,
    _memory: Reservation,
}

impl PointAction {
    /// With enough of the searched moves to generate the group.
    pub fn of(puzzle: &Puzzle, quota: &mut Quota<'_>) -> Result<Self, Stop> {
        Self::under(puzzle, without_powers(puzzle, quota)?, quota)
    }

    /// With these transforms, and then the slides.
    pub fn under(
        puzzle: &Puzzle,
        transforms: Vec<&Transform>,
        quota: &mut Quota<'_>,
    ) -> Result<Self, Stop> {
        // No amount of work would find a group in such moves.
        puzzle.capabilities().is_cellwise.then_some(()).ok_or(Stop::Spent)?;
        let orientations = &puzzle.pieces().cell_orientations;
        let count: usize = orientations.iter().map(|&turns| usize::from(turns)).sum();
        quota.spend(count)?;
        let mut memory = quota.budget.reserve((BYTES_FOR_A_POINT * count) as u64)?;
        let (mut places, mut first) = (Vec::new(), Vec::new());
        for (cell, &turns) in orientations.iter().enumerate() {
            first.push(places.len() as u32);
            places.extend((0..turns).map(|turn| (cell, turn)));
        }
        let points_of = |to: usize, from: usize, twist: u8| {
            let (turns, to, from) = (orientations[to], first[to], first[from]);
            (0..turns).map(move |turn| {
                (to + u32::from(turn), from + u32::from(add_twists(turn, twist, turns)))
            })
        };
        let mut generators = Vec::new();
        let mut keep = |generator: Sparse| {
            // There is also room for the arrows.
            memory.resize(memory.bytes() + 24 * generator.len() as u64 + 32)?;
            generators.push(generator);
            Ok::<(), Stop>(())
        };
        for transform in transforms {
            let changes = transform.changes().iter();
            let generator: Sparse =
                changes.flat_map(|c| points_of(c.to, c.from, c.twist)).collect();
            quota.spend(4 * generator.len())?;
            keep(generator)?;
        }
        for (a, touching) in puzzle.board().iter().flat_map(|b| b.neighbours.iter().enumerate()) {
            for &b in touching.iter().filter(|&&b| a < b) {
                keep(points_of(a, b, 0).chain(points_of(b, a, 0)).collect())?;
            }
        }
        Ok(Self { puzzle: puzzle.clone(), places, generators, _memory: memory })
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    /// For each point, the generators that move it, in order, each with the image.
    pub fn arrows(&self, quota: &mut Quota<'_>) -> Result<Vec<Vec<(u32, u32)>>, Stop> {
        let mut arrows = vec![Vec::new(); self.len()];
        for (number, generator) in self.generators.iter().enumerate() {
            quota.spend(12 * generator.len())?;
            for &(point, image) in generator {
                arrows[point as usize].push((number as u32, image));
            }
        }
        Ok(arrows)
    }

    pub fn cell(&self, point: u32) -> usize {
        self.places[point as usize].0
    }

    /// What `state` shows at `point`.
    pub fn shown(&self, state: &State, point: u32) -> Piece {
        let (cell, turn) = self.places[point as usize];
        self.puzzle.pieces().turned(state.pieces[cell], turn)
    }

    /// What `pattern` asks of `point`.
    pub fn wanted(&self, pattern: &[Want], point: u32) -> Want {
        let (cell, turn) = self.places[point as usize];
        match pattern[cell] {
            Want::Piece(piece) => Want::Piece(self.puzzle.pieces().turned(piece, turn)),
            want => want,
        }
    }
}

/// The searched permutations, less those that are plainly a power of the one before.
fn without_powers<'a>(
    puzzle: &'a Puzzle,
    quota: &mut Quota<'_>,
) -> Result<Vec<&'a Transform>, Stop> {
    let orientations = &puzzle.pieces().cell_orientations;
    let mut kept: Vec<&Transform> = Vec::new();
    let mut power = None;
    for (_, rule) in puzzle.moves().searched() {
        let Action::Permute(transform) = &rule.action else { continue };
        quota.spend(8 * transform.changes().len())?;
        let follows = |(root, power): (&&Transform, &Transform)| {
            let agrees = |&change: &Change| {
                let from = power.change_into(root.change_into(change.to).from).from;
                change.from == from || root.change_into(change.from).from == change.to
            };
            // One cell tells most moves apart, at no cost.
            transform.changes().first().is_some_and(agrees)
                && (*transform == power.then(root, orientations)
                    || *transform == root.inverse(orientations))
        };
        if !transform.is_identity() && !kept.last().zip(power).is_some_and(follows) {
            kept.push(transform);
        }
        power = Some(transform).filter(|transform| !transform.is_identity());
    }
    Ok(kept)
}

/// Nearly random elements of the group, by product replacement. They only ever serve as witnesses
/// or as filters, so no answer depends on how random they are. The seed is fixed.
pub(super) struct ProductReplacement {
    pool: Vec<Perm>,
    product: Perm,
    rng: ChaCha8Rng,
}

impl ProductReplacement {
    pub fn new(points: &PointAction, quota: &mut Quota<'_>) -> Result<Self, Stop> {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let mut generators: Vec<&Sparse> = points.generators.iter().collect();
        let mut pool = Vec::new();
        let mut lifted = Vec::new();
        for slot in 0..POOL {
            let mut element = identity(points.len());
            generators.shuffle(&mut rng);
            for generator in generators.iter().filter(|_| rng.random()) {
                quota.spend(2 * generator.len())?;
                apply(generator, &mut element, &mut lifted);
            }
            // With few generators, each has a slot to itself, so that the pool generates them all.
            if let Some(own) = points.generators.get(slot).filter(|_| generators.len() <= POOL) {
                element = identity(points.len());
                apply(own, &mut element, &mut lifted);
            }
            pool.push(element);
        }
        let mut mixer = Self { pool, product: identity(points.len()), rng };
        for _ in 0..WARM_UP.min(4 * points.len()) {
            mixer.next(quota)?;
        }
        Ok(mixer)
    }

    pub fn next(&mut self, quota: &mut Quota<'_>) -> Result<&Perm, Stop> {
        quota.spend(2 * self.product.len())?;
        let changed = self.rng.random_range(0..POOL);
        let other = (changed + self.rng.random_range(1..POOL)) % POOL;
        self.pool[changed] = compose(&self.pool[changed], &self.pool[other]);
        self.product = compose(&self.product, &self.pool[changed]);
        Ok(&self.product)
    }
}

fn apply(generator: &Sparse, element: &mut Perm, lifted: &mut Vec<u32>) {
    lifted.clear();
    lifted.extend(generator.iter().map(|&(_, image)| element[image as usize]));
    for (&(point, _), &value) in generator.iter().zip(&*lifted) {
        element[point as usize] = value;
    }
}
