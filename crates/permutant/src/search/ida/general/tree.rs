//! Its depth-first search. It keeps its own stack, as a solution may have many thousands of moves.

use std::sync::Arc;

use super::choice::{HeuristicChoice, Heuristics};
use super::pruning::MovePruning;
use super::{Compiled, General};
use crate::heuristic::{Children, Heuristic, UNREACHABLE};
use crate::perm::members;
use crate::puzzle::Move;
use crate::resources::Reservation;
use crate::search::ida::round::{Meter, RoundStop, Tree, Visit};
use crate::search::normal_form;
use crate::space::Objective;

/// The bytes that a thread may hold without reserving them.
const FREE_BYTES: usize = 1 << 16;

/// The walks from one start to one objective.
pub(super) struct GeneralRoot<'a> {
    engine: &'a General,
    compiled: &'a Compiled,
    objective: Arc<Objective>,
    pub heuristics: Arc<Heuristics>,
    start: Vec<u32>,
    estimate: u32,
    /// That of the cost of every solution, if they all have one.
    parity: Option<u32>,
}

struct DepthFirst<'a> {
    root: &'a GeneralRoot<'a>,
    prefix: Vec<Move>,
    /// For each node on the path: its state, the operators that are banned there, the cost that is left,
    /// and the operator that was made next.
    states: Vec<u32>,
    banned: Vec<u64>,
    lefts: Vec<u32>,
    path: Vec<u32>,
    /// The children that are still to be made, the next last: the depth of the parent, and the operator.
    pending: Vec<[u32; 2]>,
    children: Children,
    memory: Reservation,
}

impl<'a> GeneralRoot<'a> {
    /// `None` if a heuristic shows that the objective is out of reach.
    pub fn new(
        engine: &'a General,
        compiled: &'a Compiled,
        choice: &HeuristicChoice,
        start: Vec<u32>,
    ) -> Option<Self> {
        let (objective, heuristics) = (choice.objective.clone(), choice.current());
        let mut this =
            Self { engine, compiled, objective, heuristics, start, estimate: 0, parity: None };
        this.take(choice.current());
        this.parity = choice.parity.as_ref().map(|parity| parity.of_solutions(&this.start));
        (this.estimate != UNREACHABLE).then_some(this)
    }

    pub fn take(&mut self, heuristics: Arc<Heuristics>) {
        let scratch = &mut Vec::new();
        self.estimate =
            heuristics.all().map(|own| own.estimate(&self.start, scratch)).max().unwrap_or(0);
        self.heuristics = heuristics;
    }

    pub fn least_bound(&self, floor: u32) -> u32 {
        let bound = floor.max(self.estimate);
        bound + self.parity.map_or(0, |parity| (bound ^ parity) % 2)
    }
}

impl DepthFirst<'_> {
    /// Visits the solutions, and the other walks of `depth` moves.
    fn search(
        &mut self,
        depth: usize,
        meter: &mut Meter<'_, MovePruning>,
        visit: Visit<'_, MovePruning>,
    ) -> Result<(), RoundStop> {
        let GeneralRoot { engine, compiled, objective, heuristics, start, .. } = self.root;
        let (operators, cells, words) =
            (&compiled.operators.all[..], start.len(), compiled.operators.words());
        let (objective, successions, pruning) =
            (&**objective, engine.puzzle.successions(), meter.round.rules);
        let (has_rules, has_twins) = (
            !engine.puzzle.capabilities().is_free,
            objective.counts.len() < cells && successions.are_free(),
        );
        self.expand(0, meter)?;
        while let Some([level, index]) = self.pending.pop() {
            let (level, operator) = (level as usize, &operators[index as usize]);
            let Some(left) = self.lefts[level].checked_sub(operator.cost) else { continue };
            meter.count(1)?;
            let (parent, child) = self.states[level * cells..][..2 * cells].split_at_mut(cells);
            child.copy_from_slice(parent);
            objective.apply(operator, parent, child);
            let follows = || {
                level == 0
                    || successions.allows(operators[self.path[level - 1] as usize].id, operator.id)
            };
            if (has_rules && !(objective.allows(operator, parent, child) && follows()))
                || (has_twins && operator.slide.is_none() && child == parent)
            {
                continue;
            }
            let most = meter.round.weighting.most_estimate(left);
            let mut is_too_far = |own: &Arc<dyn Heuristic>| {
                meter.count_steps(own.steps(cells));
                own.estimate(child, &mut self.children.scratch) > most
            };
            if if left == 0 {
                !objective.accepts(child)
            } else {
                heuristics.estimating.iter().any(&mut is_too_far)
            } {
                continue;
            }
            self.path[level] = index;
            meter.nearest = meter.nearest.min(left);
            if left == 0 || level + 1 >= depth {
                visit(
                    &compiled.walk(
                        self.path[..=level].iter().map(|&index| operators[index as usize].id),
                    ),
                    meter,
                )?;
                continue;
            }
            let (banned, after) = self.banned[level * words..][..2 * words].split_at_mut(words);
            pruning.ban(index as usize, banned, after);
            self.lefts[level + 1] = left;
            self.expand(level + 1, meter)?;
        }
        Ok(())
    }

    /// Adds the children of the node at `level` that may lead to a solution.
    #[inline(always)]
    fn expand(
        &mut self,
        level: usize,
        meter: &mut Meter<'_, MovePruning>,
    ) -> Result<(), RoundStop> {
        if level + 2 > self.lefts.len() {
            self.grow(2 * level + 32)?;
        }
        let (GeneralRoot { compiled, objective, heuristics, start, .. }, children) =
            (self.root, &mut self.children);
        let (operators, state) =
            (&*compiled.operators, &self.states[level * start.len()..][..start.len()]);
        operators.applicable(
            objective,
            state,
            &self.banned[level * children.open.len()..],
            &mut children.open,
        );
        if let Some(&forced) = self.prefix.get(level) {
            for (number, word) in children.open.iter_mut().enumerate() {
                *word = members(*word)
                    .filter(|bit| operators.all[64 * number + bit].id == forced)
                    .map(|bit| 1 << bit)
                    .sum();
            }
        }
        let most = meter.round.weighting.most_estimate(self.lefts[level] - 1) + 1;
        for (number, heuristic) in heuristics.pruning.iter().enumerate() {
            // A later one takes longer than making one child does.
            if number == 0 || children.count() > 1 {
                meter.count_steps(heuristic.prune(state, most, children));
            }
        }
        for (number, &word) in children.open.iter().enumerate().rev() {
            self.pending.extend(
                members(word.reverse_bits())
                    .map(|bit| [level as u32, (64 * number + 63 - bit) as u32]),
            );
        }
        Ok(())
    }

    /// Makes room for a path of so many nodes, and for all their children.
    #[cold]
    fn grow(&mut self, levels: usize) -> Result<(), RoundStop> {
        let (cells, words) = (self.root.start.len(), self.children.open.len());
        let bytes = levels * (4 * cells + 8 * words + 8) + 32 * self.pending.len();
        self.memory.resize(bytes.saturating_sub(FREE_BYTES) as u64)?;
        self.states.resize(levels * cells, 0);
        self.banned.resize(levels * words, 0);
        self.lefts.resize(levels, 0);
        self.path.resize(levels, 0);
        Ok(())
    }
}

impl Tree<MovePruning> for GeneralRoot<'_> {
    fn least_bound(&self, floor: u32) -> u32 {
        GeneralRoot::least_bound(self, floor)
    }

    fn walk(
        &self,
        prefix: &[u8],
        length: u32,
        meter: &mut Meter<'_, MovePruning>,
        visit: Visit<'_, MovePruning>,
    ) -> Result<(), RoundStop> {
        let (Self { compiled, engine, .. }, round) = (self, meter.round);
        let depth = (length as usize).max(prefix.len()).div_ceil(compiled.width);
        let mut descent = DepthFirst {
            root: self,
            prefix: compiled.moves(prefix).collect(),
            states: self.start.clone(),
            banned: Vec::new(),
            lefts: vec![round.bound],
            path: Vec::new(),
            pending: Vec::new(),
            children: Children::new(&compiled.operators),
            memory: engine.context.budget.reserve(0)?,
        };
        descent.children.bans = round.rules.pairs.clone();
        descent.search(if length < round.bound { depth } else { usize::MAX }, meter, visit)
    }

    /// A walk is as fast in order as out of it.
    fn sift(
        &self,
        _prefix: &[u8],
        meter: &mut Meter<'_, MovePruning>,
        hit: Visit<'_, MovePruning>,
    ) -> Result<(), RoundStop> {
        hit(&[], meter)
    }

    fn family(&self, steps: &[u8]) -> Option<Vec<u8>> {
        let (General { puzzle, context, .. }, compiled) = (self.engine, self.compiled);
        let (rules, turns) = (&puzzle.moves().rules, &puzzle.pieces().cell_orientations);
        let commute = |a: Move, b: Move| {
            rules[a.index()].action.commutes_with(&rules[b.index()].action, turns)
        };
        let normal = || {
            compiled
                .walk(normal_form::of(&Vec::from_iter(compiled.moves(steps)), commute).into_iter())
        };
        (context.most_solutions() > 1).then(normal)
    }
}
