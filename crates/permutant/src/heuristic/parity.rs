//! Where every move of odd cost flips a parity of the state, and no other does, the cost of a solution
//! has the parity of the start. The bound of IDA* can then rise by two.

use std::sync::Arc;

use super::Subject;
use crate::space::{Objective, Operator};

#[derive(Debug)]
pub(crate) struct Parity {
    objective: Arc<Objective>,
    kind: ParityKind,
}

#[derive(Debug)]
enum ParityKind {
    /// Of the permutation of distinct pieces: for each class, its home.
    Permutation(Vec<usize>),
    /// Of the blanks on the black cells of a board that is coloured as for chess.
    Blanks(Vec<bool>),
}

impl Parity {
    pub fn of(subject: &Subject<'_>) -> Option<Self> {
        let Subject { operators, objective, .. } = *subject;
        let homes = Some(objective.homes()).filter(|_| objective.wildcards == 0)?;
        let is_placed = |class: usize| homes[class].len() == objective.counts[class] as usize;
        let is_odd = |operator: &Operator| operator.cost % 2 == 1;
        let flips = |operator: &Operator| {
            let swaps =
                operator.transform.cycles().iter().map(|cycle| cycle.len() - 1).sum::<usize>();
            swaps % 2 == 1
        };
        let is_distinct = homes.len() == objective.wants.len() && (0..homes.len()).all(is_placed);
        let kind = if is_distinct && operators.all.iter().all(|own| flips(own) == is_odd(own)) {
            ParityKind::Permutation(homes.concat())
        } else if operators.has_slides() && is_placed(0) {
            let mut touching = vec![Vec::new(); objective.wants.len()];
            for operator in &operators.all {
                let is_step = is_odd(operator) && operator.transform.changes().len() == 2;
                let [blank, tile] = operator.slide.filter(|_| is_step)?;
                touching[blank].push(tile);
                touching[tile].push(blank);
            }
            ParityKind::Blanks(two_colours(&touching)?)
        } else {
            return None;
        };
        Some(Self { objective: objective.clone(), kind })
    }

    /// The remainder by two of the cost of every solution of `state`.
    pub fn of_solutions(&self, state: &[u32]) -> u32 {
        let objective = &*self.objective;
        match &self.kind {
            ParityKind::Permutation(homes) => {
                let mut targets =
                    Vec::from_iter(state.iter().map(|&field| homes[objective.class(field)]));
                let mut swaps = 0;
                for cell in 0..targets.len() {
                    while let target = targets[cell]
                        && target != cell
                    {
                        targets.swap(cell, target);
                        swaps += 1;
                    }
                }
                swaps % 2
            }
            ParityKind::Blanks(is_black) => {
                let differs = |&cell: &usize| {
                    objective.is_blank(state[cell]) != (objective.wanted_class(cell) == Some(0))
                };
                (0..state.len()).filter(|&cell| is_black[cell]).filter(differs).count() as u32 % 2
            }
        }
    }
}

/// `None` if the graph has a ring of odd length.
fn two_colours(touching: &[Vec<usize>]) -> Option<Vec<bool>> {
    let mut colours = vec![None; touching.len()];
    for first in 0..touching.len() {
        let mut open = vec![(first, colours[first].unwrap_or(false))];
        while let Some((cell, colour)) = open.pop() {
            match colours[cell].replace(colour) {
                None => open.extend(touching[cell].iter().map(|&next| (next, !colour))),
                Some(known) if known != colour => return None,
                Some(_) => {}
            }
        }
    }
    colours.into_iter().collect()
}
