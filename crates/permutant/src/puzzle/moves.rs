//! The full list of a puzzle's moves: those written, what the closure adds, and the slides.

use std::collections::HashMap;

use super::limits::{MAX_CHANGES, MAX_COST, MAX_MOVE_NAME, MAX_MOVES};
use super::pieces::Pieces;
use super::setup::{Closure, Generator, Notation, Part, Setup, SetupError};
use super::{Board, Direction};
use crate::error::nearest;
use crate::perm::Transform;

/// One of a puzzle's moves. Moves compare in move order, and have meaning only for the puzzle
/// that made them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Move(pub(crate) u32);

impl Move {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Action {
    Permute(Transform),
    /// The piece in `from`, which must be no blank, goes to `to`, which must be one.
    Slide {
        from: usize,
        to: usize,
    },
    /// The only blank goes one cell this way.
    Step(Direction),
}

impl Action {
    pub fn inverse(&self, orientations: &[u8]) -> Self {
        match self {
            Self::Permute(transform) => Self::Permute(transform.inverse(orientations)),
            &Self::Slide { from, to } => Self::Slide { from: to, to: from },
            Self::Step(direction) => Self::Step(direction.opposite()),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct MoveRule {
    pub name: String,
    pub action: Action,
    pub cost: u32,
    /// Whether solutions may use it. Scrambles may use any move.
    pub searched: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Moves {
    /// In move order.
    pub rules: Vec<MoveRule>,
    by_name: HashMap<String, Move>,
    by_action: HashMap<Action, Move>,
    changes: usize,
}

impl Moves {
    pub(super) fn of(
        setup: &Setup,
        pieces: &Pieces,
        board: Option<&Board>,
    ) -> Result<Self, SetupError> {
        let orientations = &pieces.cell_orientations;
        let mut written = HashMap::new();
        for (index, generator) in setup.generators.iter().enumerate() {
            check_generator(generator, orientations, Part::Generator(index))?;
            if written.insert(generator.name.as_str(), &generator.transform).is_some() {
                let cause = format!("two moves are named {}", generator.name);
                return Err(Part::Generator(index).fault(cause, "rename one of them"));
            }
        }
        let mut moves = Self::default();
        for (index, generator) in setup.generators.iter().enumerate() {
            let part = Part::Generator(index);
            let Generator { name, transform, cost, searched } = generator;
            let rule = |name: String, transform| MoveRule {
                name,
                action: Action::Permute(transform),
                cost: *cost,
                searched: *searched,
            };
            moves.add(rule(name.clone(), transform.clone()), part)?;
            for (suffix, power) in derive(generator, setup.closure, orientations, part)? {
                let name = derived_name(name, &suffix);
                // A definition may spell out a move that the closure would add.
                if written.get(name.as_str()) != Some(&&power) {
                    moves.add(rule(name, power), part)?;
                }
            }
        }
        if let Some(board) = board {
            moves.add_slides(board, pieces, setup.notation)?;
        }
        if let Some(names) = &setup.selection {
            moves.select(names, setup.closure, orientations)?;
        }
        Ok(moves)
    }

    pub fn named(&self, name: &str) -> Option<Move> {
        self.by_name.get(name).copied()
    }

    /// The first move that does `action`.
    pub fn doing(&self, action: &Action) -> Option<Move> {
        self.by_action.get(action).copied()
    }

    /// The moves that solutions may use, in move order.
    pub fn searched(&self) -> impl Iterator<Item = (Move, &MoveRule)> + Clone {
        let numbered = self.rules.iter().enumerate().map(|(i, rule)| (Move(i as u32), rule));
        numbered.filter(|(_, rule)| rule.searched)
    }

    fn add(&mut self, rule: MoveRule, part: Part) -> Result<(), SetupError> {
        if let Action::Permute(transform) = &rule.action {
            self.changes += transform.changes().len();
        }
        if self.rules.len() >= MAX_MOVES || self.changes > MAX_CHANGES {
            return Err(too_many_moves(part));
        }
        let id = Move(self.rules.len() as u32);
        if let Some(&earlier) = self.by_name.get(&rule.name) {
            if self.rules[earlier.index()].action == rule.action {
                return Ok(());
            }
            let cause = format!("two different moves would be named {}", rule.name);
            return Err(part.fault(cause, "rename the one that is written out"));
        }
        self.by_name.insert(rule.name.clone(), id);
        self.by_action.entry(rule.action.clone()).or_insert(id);
        self.rules.push(rule);
        Ok(())
    }

    fn add_slides(
        &mut self,
        board: &Board,
        pieces: &Pieces,
        notation: Notation,
    ) -> Result<(), SetupError> {
        let mut add = |name, action| {
            self.add(MoveRule { name, action, cost: 1, searched: true }, Part::Slide)
        };
        if board.compass.is_some() && pieces.info(board.blank).count == 1 {
            for named in Direction::ALL {
                let of_blank = if notation == Notation::Tile { named.opposite() } else { named };
                add(named.letter().to_string(), Action::Step(of_blank))?;
            }
        } else {
            for (from, touching) in board.neighbours.iter().enumerate() {
                for &to in touching {
                    add(format!("{}to{}", from + 1, to + 1), Action::Slide { from, to })?;
                }
            }
        }
        Ok(())
    }

    /// Leaves as searched only the named moves, and what the closure derives from each.
    fn select(
        &mut self,
        names: &[String],
        closure: Closure,
        orientations: &[u8],
    ) -> Result<(), SetupError> {
        let mut chosen = vec![false; self.rules.len()];
        for name in names {
            let id = self.named(name).ok_or_else(|| {
                let known = self.rules.iter().map(|rule| rule.name.as_str());
                let help = nearest(name, known).map_or("it has no moves at all".into(), |near| {
                    format!("the nearest is {near}")
                });
                Part::Selection.fault(format!("the puzzle has no move {name}"), help)
            })?;
            chosen[id.index()] = true;
            let Action::Permute(transform) = &self.rules[id.index()].action else { continue };
            let generator = Generator::new(name, transform.clone());
            for (suffix, power) in derive(&generator, closure, orientations, Part::Selection)? {
                let action = Action::Permute(power);
                // Several moves may act alike; prefer the one named after this move.
                let kin = self.named(&derived_name(name, &suffix));
                let kin = kin.filter(|kin| self.rules[kin.index()].action == action);
                if let Some(derived) = kin.or_else(|| self.nearest_doing(id, &action)) {
                    chosen[derived.index()] = true;
                }
            }
        }
        for (rule, chosen) in self.rules.iter_mut().zip(chosen) {
            rule.searched = chosen;
        }
        Ok(())
    }

    /// Of the moves that do `action`, the nearest to `origin` in move order, where its powers lie.
    fn nearest_doing(&self, origin: Move, action: &Action) -> Option<Move> {
        let alike = (0..self.rules.len()).filter(|&i| self.rules[i].action == *action);
        alike.min_by_key(|i| i.abs_diff(origin.index())).map(|i| Move(i as u32))
    }
}

fn check_generator(
    generator: &Generator,
    orientations: &[u8],
    part: Part,
) -> Result<(), SetupError> {
    let Generator { name, transform, cost, .. } = generator;
    if name.is_empty() || name.contains(|c: char| c.is_whitespace() || c.is_control() || c == ',') {
        let cause = format!("a move cannot be named {name:?}");
        return Err(part.fault(cause, "use a name without spaces or commas"));
    }
    if name.len() > MAX_MOVE_NAME {
        let help = format!("a name may have at most {MAX_MOVE_NAME} bytes");
        return Err(part.fault("a move's name is too long", help));
    }
    if !(1..=MAX_COST).contains(cost) {
        let help = format!("a cost is a whole number from 1 to {MAX_COST}");
        return Err(part.fault(format!("move {name} costs {cost}"), help));
    }
    let cells = orientations.len();
    if let Some(cell) = transform.cells().find(|&cell| cell >= cells) {
        let cause = format!("move {name} uses cell {}", cell + 1);
        return Err(part.fault(cause, format!("the puzzle has cells 1 to {cells}")));
    }
    for change in transform.changes() {
        let (from, to, modulus) = (change.from + 1, change.to + 1, orientations[change.to]);
        if orientations[change.from] != modulus {
            return Err(part.fault(
                format!("move {name} joins cells {from} and {to}, which differ in orientations"),
                "give cells that share pieces the same number",
            ));
        }
        if change.twist >= modulus {
            return Err(part.fault(
                format!("move {name} twists cell {to} by {}", change.twist),
                format!("a twist must be less than the cell's orientations, {modulus}"),
            ));
        }
    }
    Ok(())
}

/// The moves that `closure` adds to `generator`, each with the suffix of its name.
fn derive(
    generator: &Generator,
    closure: Closure,
    orientations: &[u8],
    part: Part,
) -> Result<Vec<(String, Transform)>, SetupError> {
    let transform = &generator.transform;
    match closure {
        Closure::None => Ok(Vec::new()),
        Closure::Inverses => {
            let inverse = transform.inverse(orientations);
            Ok(if inverse == *transform { Vec::new() } else { vec![("'".into(), inverse)] })
        }
        Closure::Powers => {
            let most = MAX_MOVES.min(MAX_CHANGES / transform.changes().len().max(1)) as u64;
            let order = transform.order(orientations).filter(|&order| order <= most);
            let order = order.ok_or_else(|| too_many_moves(part))?;
            let mut power = transform.clone();
            let next = |exponent: u64| {
                power = power.then(transform, orientations);
                let suffix = match order - exponent {
                    1 => "'".into(),
                    back if back < exponent => format!("{back}'"),
                    _ => exponent.to_string(),
                };
                (suffix, power.clone())
            };
            Ok((2..order).map(next).collect())
        }
    }
}

/// `A` and `'` give `A'`; `A'` and `'` give `A`.
fn derived_name(name: &str, suffix: &str) -> String {
    match (name.strip_suffix('\'').filter(|stem| !stem.is_empty()), suffix.strip_suffix('\'')) {
        (Some(stem), Some(amount)) => format!("{stem}{amount}"),
        (Some(stem), None) => format!("{stem}{suffix}'"),
        (None, _) => format!("{name}{suffix}"),
    }
}

fn too_many_moves(part: Part) -> SetupError {
    part.fault(
        format!(
            "the moves pass the limit of {MAX_MOVES} moves or {MAX_CHANGES} changed cells in all"
        ),
        "list fewer moves, or use a smaller closure",
    )
}
