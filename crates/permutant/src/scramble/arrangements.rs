//! Random arrangements of the pieces: solvable ones, from classes of states that reach each other,
//! where the moves imply those; and unsolvable ones.

use num_bigint::BigUint;
use rand::Rng;
use rand::seq::SliceRandom;

use super::dealer::{Dealer, if_affordable, is_open};
use crate::analysis::{Anatomy, Class, Groupoid, Structure, Verdict};
use crate::error::{Error, ErrorKind, Result};
use crate::perm::ColdSort;
use crate::puzzle::{Goal, Piece, Puzzle, State};
use crate::resources::{Deadline, Halt};

/// What listing the shapes of a puzzle with rules may take: under a second.
const STEPS_FOR_SHAPES: u64 = 1 << 28;

pub(super) struct Classes {
    /// One state of each class, with a weight in proportion to its size.
    classes: Vec<(State, u64)>,
    /// Under rules, the only class, in place of those.
    groupoid: Option<Box<Groupoid>>,
    /// How a draw falls short of being fair among all the solvable states.
    pub caveat: Option<&'static str>,
}

fn class<'a>(
    dealer: &'a Dealer,
    state: &State,
    deadline: Deadline<'_>,
) -> Result<Option<Class<'a>>, Halt> {
    Ok(if_affordable(dealer.engines.structure.class(state, &dealer.quota(deadline)))?.flatten())
}

fn size(dealer: &Dealer, state: &State, deadline: Deadline<'_>) -> Result<Option<BigUint>, Halt> {
    let Some(class) = class(dealer, state, deadline)? else { return Ok(None) };
    if_affordable(class.count(&mut dealer.quota(deadline)))
}

/// All the states that can be solved, if the puzzle has rules and that is within reach.
pub(super) fn groupoid(
    dealer: &Dealer,
    deadline: Deadline<'_>,
) -> Result<Option<Box<Groupoid>>, Halt> {
    let is_unfit = is_open(&dealer.goal) || dealer.puzzle().capabilities().is_free;
    let ([anchor], false) = (&dealer.anchors[..], is_unfit) else { return Ok(None) };
    let quota = &mut dealer.quota(deadline).with_steps(STEPS_FOR_SHAPES);
    if_affordable(Groupoid::new(dealer.puzzle(), anchor, quota).map(Box::new))
}

impl Classes {
    /// `None` if only a search tells which states can be solved.
    pub fn new(dealer: &Dealer, deadline: Deadline<'_>) -> Result<Option<Self>, Halt> {
        if class(dealer, &dealer.anchors[0], deadline)?.is_none() {
            let only = |own| Self { classes: Vec::new(), groupoid: Some(own), caveat: None };
            return Ok(groupoid(dealer, deadline)?.map(only));
        }
        let reaches = |start: &State, goal: &Goal| {
            let verdict =
                dealer.engines.structure.verdict(start, goal, &mut dealer.quota(deadline));
            Ok::<_, Halt>(if_affordable(verdict)? == Some(Verdict::Solvable))
        };
        let mut this = Self { classes: Vec::new(), groupoid: None, caveat: None };
        if is_open(&dealer.goal) {
            let solved = dealer.puzzle().solved();
            if reaches(solved, &dealer.goal)? {
                let caveat = "the goal leaves cells open, so the states are drawn from those that \
                              the solved state reaches; others may be solvable too";
                // A stage of a puzzle with rotations is meant for a puzzle that is put together rightly.
                let is_stage = dealer.goal.name.is_some() && dealer.puzzle().has_rotations();
                return Ok(Some(Self {
                    classes: vec![(solved.clone(), 1)],
                    caveat: (!is_stage).then_some(caveat),
                    ..this
                }));
            }
            this.caveat = Some(
                "the goal leaves cells open, so the states are drawn from those that reach one way \
                 of filling them; others may be solvable too",
            );
        }
        let mut known: Option<Goal> = None;
        for anchor in &dealer.anchors {
            if !known.as_ref().map_or(Ok(false), |known| reaches(anchor, known))? {
                known = Some(known.map_or(anchor.into(), |known| known.or(anchor.into())));
                this.classes.push((anchor.clone(), 1));
            }
        }
        if this.classes.len() > 1 {
            this.weigh(dealer, deadline)?;
        }
        Ok(Some(this))
    }

    fn sizes(&self, dealer: &Dealer, deadline: Deadline<'_>) -> Result<Option<Vec<BigUint>>, Halt> {
        if let Some(groupoid) = &self.groupoid {
            return if_affordable(
                groupoid.count(&mut dealer.quota(deadline)).map(|size| vec![size]),
            );
        }
        self.classes.iter().map(|(state, _)| size(dealer, state, deadline)).collect()
    }

    fn weigh(&mut self, dealer: &Dealer, deadline: Deadline<'_>) -> Result<(), Halt> {
        let Some(sizes) = self.sizes(dealer, deadline)? else {
            self.caveat.get_or_insert(
                "the states that reach each goal could not be counted, so each goal is as likely \
                 as any other, and the states may not be",
            );
            return Ok(());
        };
        let excess = sizes.iter().sum::<BigUint>().bits().saturating_sub(63);
        for ((_, weight), size) in self.classes.iter_mut().zip(sizes) {
            *weight = u64::try_from(size >> excess).unwrap_or(0);
        }
        Ok(())
    }

    /// The number of states that may be drawn.
    pub fn size(&self, dealer: &Dealer, deadline: Deadline<'_>) -> Result<Option<BigUint>, Halt> {
        Ok(self.sizes(dealer, deadline)?.map(|sizes| sizes.iter().sum()))
    }

    pub fn draw(
        &self,
        dealer: &Dealer,
        rng: &mut impl Rng,
        deadline: Deadline<'_>,
    ) -> Result<State, Halt> {
        if let Some(groupoid) = &self.groupoid {
            return Ok(groupoid.draw(rng));
        }
        let mut lot = rng.random_range(0..self.classes.iter().map(|class| class.1).sum::<u64>());
        let holds_lot = |(_, weight): &&(State, u64)| {
            let holds = lot < *weight;
            lot = lot.saturating_sub(*weight);
            holds
        };
        let (state, _) = self.classes.iter().find(holds_lot).expect("the lot is below the sum");
        Ok(class(dealer, state, deadline)?.expect("each state was taken from a class").draw(rng))
    }
}

/// Tries that keep each piece whole and in its orbit, as when a cube is put together wrongly.
/// Where that can spoil a group's state at all, at least every other try does.
const REASSEMBLIES: usize = 40;
const MOST_TRIES: usize = 2000;

/// A random arrangement that is proved unsolvable.
pub(super) fn unsolvable(
    dealer: &Dealer,
    (anatomy, groupoid): (Option<&Anatomy>, Option<&Groupoid>),
    rng: &mut impl Rng,
    waiting: usize,
    deadline: Deadline<'_>,
) -> Result<State> {
    let (puzzle, start) = (dealer.puzzle(), &dealer.anchors[0]);
    for tries in 0..MOST_TRIES {
        deadline.check()?;
        let pieces = match anatomy.filter(|_| tries < REASSEMBLIES) {
            Some(anatomy) => anatomy.reassemble(start, rng).pieces,
            None => jumbled(puzzle, start, rng),
        };
        let Ok(state) = puzzle.state(pieces) else { continue };
        // A goal with several orientations has one anchor, but may be met in another.
        let contains = groupoid
            .filter(|_| dealer.goal.patterns.len() == 1)
            .map(|own| own.contains(&state, &mut dealer.quota(deadline)));
        match if_affordable(contains.transpose())?.flatten() {
            Some(true) => continue,
            Some(false) => return Ok(state),
            None => {}
        }
        let verdict = dealer.with_query(&state, waiting, deadline, |query| {
            if_affordable(dealer.engines.verdict(query, Structure::MOST_STEPS))
        });
        match verdict? {
            Some(Verdict::Solvable) => {}
            Some(Verdict::Unsolvable(_)) => return Ok(state),
            _ if dealer.distance(&state, waiting, deadline)?.is_none() => return Ok(state),
            _ => {}
        }
    }
    let cause = format!("none of {MOST_TRIES} random arrangements of the pieces is unsolvable");
    Err(Error::new(ErrorKind::Limit, cause).with_help("this puzzle may have no such state"))
}

/// Each piece anywhere that has as many orientations as its own cell, and turned anyhow.
fn jumbled(puzzle: &Puzzle, start: &State, rng: &mut impl Rng) -> Vec<Piece> {
    let orientations = &puzzle.pieces().cell_orientations;
    let mut cells: Vec<usize> = (0..puzzle.cells()).collect();
    cells.cold_sort_by_key(|&cell| orientations[cell]);
    let mut pieces = start.pieces.clone();
    for alike in cells.chunk_by(|&a, &b| orientations[a] == orientations[b]) {
        let mut sources = alike.to_vec();
        sources.shuffle(rng);
        for (&to, from) in alike.iter().zip(sources) {
            let label = start.pieces[from].label;
            let orientation = rng.random_range(0..puzzle.pieces().info(label).orientations);
            pieces[to] = Piece { label, orientation };
        }
    }
    pieces
}
