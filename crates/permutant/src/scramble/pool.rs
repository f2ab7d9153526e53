//! The solvable states, as classes of states that reach each other, where the moves imply them.

use num_bigint::BigUint;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::dealer::Dealer;
use crate::analysis::{Class, Verdict};
use crate::error::{Error, ErrorKind, Result};
use crate::puzzle::{Goal, Piece, Puzzle, State, Want};
use crate::resources::{Deadline, Halt, Stop};

/// Swaps tried among the open cells of a goal, to get round forbidden states.
const MOST_SWAPS: usize = 1 << 12;

pub(super) struct Pool {
    /// One state of each class, with a weight in proportion to its size.
    classes: Vec<(State, u64)>,
    /// How a draw falls short of being fair among all the solvable states.
    pub caveat: Option<&'static str>,
}

/// Work that is too costly gives `None`, and only the caller's limits are errors.
pub(super) fn if_affordable<T>(result: Result<T, Stop>) -> Result<Option<T>, Halt> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(Stop::Spent | Stop::Halted(Halt::Memory)) => Ok(None),
        Err(Stop::Halted(halt)) => Err(halt),
    }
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

impl Pool {
    /// `None` if only a search tells which states can be solved.
    pub fn new(dealer: &Dealer, deadline: Deadline<'_>) -> Result<Option<Self>, Halt> {
        if class(dealer, &dealer.anchors[0], deadline)?.is_none() {
            return Ok(None);
        }
        let reaches = |start: &State, goal: &Goal| {
            let verdict =
                dealer.engines.structure.verdict(start, goal, &mut dealer.quota(deadline));
            Ok::<_, Halt>(if_affordable(verdict)? == Some(Verdict::Solvable))
        };
        let mut this = Self { classes: Vec::new(), caveat: None };
        if is_open(&dealer.goal) {
            let solved = dealer.puzzle().solved();
            if reaches(solved, &dealer.goal)? {
                let caveat = "the goal leaves cells open, so the states are drawn from those that \
                              the solved state reaches; others may be solvable too";
                return Ok(Some(Self { classes: vec![(solved.clone(), 1)], caveat: Some(caveat) }));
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
        let mut lot = rng.random_range(0..self.classes.iter().map(|class| class.1).sum::<u64>());
        let holds_lot = |(_, weight): &&(State, u64)| {
            let holds = lot < *weight;
            lot = lot.saturating_sub(*weight);
            holds
        };
        let (state, _) = self.classes.iter().find(holds_lot).expect("the lot is below the sum");
        Ok(class(dealer, state, deadline)?.expect("the pool was made of classes").draw(rng))
    }
}

/// Whether the goal accepts more than one state for each pattern.
pub(super) fn is_open(goal: &Goal) -> bool {
    goal.wildcards > 0 || goal.patterns.iter().flatten().any(|want| !matches!(want, Want::Piece(_)))
}

/// For each pattern that allows it, a state that matches, as like the solved state as may be.
pub(super) fn anchors(puzzle: &Puzzle, goal: &Goal) -> Result<Vec<State>> {
    let anchors: Vec<State> = goal.patterns.iter().filter_map(|p| filled(puzzle, p)).collect();
    if anchors.is_empty() {
        let cause = "no state was found that meets the goal and is not forbidden";
        return Err(Error::new(ErrorKind::Usage, cause).with_help("give a goal in full"));
    }
    Ok(anchors)
}

fn filled(puzzle: &Puzzle, pattern: &[Want]) -> Option<State> {
    let (pieces, solved) = (puzzle.pieces(), &puzzle.solved().pieces);
    let mut left: Vec<usize> = pieces.labels.iter().map(|info| info.count).collect();
    pattern.iter().filter_map(|want| want.label()).for_each(|label| left[usize::from(label)] -= 1);
    let (mut state, mut open) = (solved.clone(), Vec::new());
    for (cell, &want) in pattern.iter().enumerate() {
        match want {
            Want::Piece(piece) => state[cell] = piece,
            Want::Label(label) if label != solved[cell].label => {
                state[cell] = Piece { label, orientation: 0 };
            }
            Want::Label(_) => {}
            Want::Any => open.push(cell),
        }
    }
    let mut take = |piece: &Piece| {
        let count = &mut left[usize::from(piece.label)];
        count.checked_sub(1).map(|less| *count = less).is_some()
    };
    let mut vacant: Vec<usize> = open.iter().copied().filter(|&c| !take(&solved[c])).collect();
    let mut spare: Vec<usize> = (0..solved.len()).filter(|&cell| take(&solved[cell])).collect();
    // Pieces go to cells with as many orientations as their own.
    vacant.sort_by_key(|&cell| pieces.cell_orientations[cell]);
    spare.sort_by_key(|&cell| pieces.cell_orientations[cell]);
    vacant.into_iter().zip(spare).for_each(|(to, from)| state[to] = solved[from]);
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    for _ in 0..MOST_SWAPS {
        match puzzle.state(state.clone()) {
            Err(_) if !open.is_empty() => {
                let [a, b] = [(); 2].map(|()| open[rng.random_range(0..open.len())]);
                state.swap(a, b);
            }
            result => return result.ok(),
        }
    }
    None
}
