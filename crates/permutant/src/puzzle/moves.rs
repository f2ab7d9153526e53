//! The full list of a puzzle's moves: those written, what the closure adds, and the slides.

// The standard hasher is too slow for millions of changes.
use hashbrown::HashMap;

use super::limits::{
    BYTES_FOR_A_MOVE, MAX_CHANGES, MAX_COST, MAX_GUARDED_ORDER, MAX_MOVE_NAME, MAX_MOVES,
};
use super::pieces::Pieces;
use super::setup::{Closure, Generator, Metric, Notation, Part, Setup, SetupError};
use super::shapes::{Mover, Offset};
use super::{Board, Direction, Guard, Model};
use crate::error::suggestion;
use crate::perm::{Change, ColdSort, Transform};
use crate::resources::check_room;

/// One of a puzzle's moves. Moves compare in move order, and have meaning only for the puzzle
/// that made them.
///
/// ```
/// let puzzle = permutant::Puzzle::builtin("lrx:4")?;
/// let mut moves = puzzle.parse_moves("X L R")?;
/// moves.sort();
/// assert_eq!(puzzle.format_moves(&moves), "L R X");
/// # Ok::<(), permutant::Error>(())
/// ```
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
    /// The only blank goes this many cells this way, at least two, and a line of tiles shifts.
    Line(Direction, usize),
    /// A piece goes so far, by a path that the metric allows.
    Shift(Mover, Offset),
    /// A piece goes this way until it is stopped.
    Glide(Mover, Direction),
    /// All the pieces do.
    Tilt(Direction),
    /// The top of one stack goes to another.
    Transfer {
        from: usize,
        to: usize,
    },
}

impl Action {
    /// Whether the two do the same in either order, wherever no rule forbids one.
    pub fn commutes_with(&self, other: &Self, orientations: &[u8]) -> bool {
        match (self, other) {
            (Self::Permute(a), Self::Permute(b)) => a.commutes_with(b, orientations),
            (&Self::Slide { from, to }, Self::Permute(other))
            | (Self::Permute(other), &Self::Slide { from, to }) => {
                !other.touches(from) && !other.touches(to)
            }
            (Self::Slide { from, to }, Self::Slide { from: third, to: fourth })
            | (Self::Transfer { from, to }, Self::Transfer { from: third, to: fourth }) => {
                ![from, to].contains(&third) && ![from, to].contains(&fourth)
            }
            (Self::Shift(one, _), Self::Shift(other, _)) => one.label != other.label,
            // What the others touch depends on the moves before them.
            _ => false,
        }
    }

    /// What takes the pieces back, if that is always one action. A rule may forbid it.
    pub fn inverse(&self, orientations: &[u8]) -> Option<Self> {
        Some(match *self {
            Self::Permute(ref transform) => Self::Permute(transform.inverse(orientations)),
            Self::Slide { from, to } => Self::Slide { from: to, to: from },
            Self::Step(direction) => Self::Step(direction.opposite()),
            Self::Line(direction, tiles) => Self::Line(direction.opposite(), tiles),
            Self::Shift(mover @ Mover { cell: None, .. }, by) => {
                Self::Shift(mover, by.map(|amount| -amount))
            }
            Self::Shift(..) | Self::Glide(..) | Self::Tilt(_) | Self::Transfer { .. } => {
                return None;
            }
        })
    }
}

/// What a move does to the cells. A slide also has the cell that must be blank, and the one that
/// must not.
pub(crate) type Effect = (Transform, Option<[usize; 2]>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct MoveRule {
    pub name: String,
    pub action: Action,
    pub cost: u32,
    /// Whether solutions may use it. Scrambles may use any move.
    pub searched: bool,
    /// In the quarter metric, the move that this one repeats, and how many times.
    pub repeats: Option<(Move, u32)>,
    /// What the state must pass before it.
    pub guard: Guard,
    /// Whether it is one of the *variants* of a move, which follow each other under one name: one for
    /// each cost that a piece may have. It can be made only with a piece of its cost.
    pub is_priced: bool,
}

impl MoveRule {
    fn new(name: String, action: Action, cost: u32) -> Self {
        let (repeats, guard, is_priced) = Default::default();
        Self { name, action, cost, searched: true, repeats, guard, is_priced }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Moves {
    /// In move order.
    pub rules: Vec<MoveRule>,
    by_name: HashMap<String, Move>,
    by_action: HashMap<Action, Move>,
    changes: usize,
    /// For each generator, what the closure derives from it.
    derived: Vec<DerivedPowers>,
}

/// Powers of a move, each with its exponent nearest to 0.
type DerivedPowers = Vec<(i32, Transform)>;

impl Moves {
    /// `alike` has the same generators, closure and orientations, so what it derived is shared.
    pub(super) fn of(model: &Model, alike: Option<&Self>) -> Result<Self, SetupError> {
        let (Model { setup, pieces, .. }, board) = (model, model.board.as_ref());
        let orientations = &pieces.cell_orientations;
        check_metric(setup, pieces, board)?;
        let by_quarters = setup.metric == Some(Metric::Quarter);
        let mut written = HashMap::new();
        for (index, generator) in setup.generators.iter().enumerate() {
            check_generator(generator, orientations, Part::Generator(index))?;
            if written.insert(generator.name.as_str(), &generator.transform).is_some() {
                let cause = format!("two moves are named {}", generator.name);
                return Err(Part::Generator(index).fault(cause, "rename one of them"));
            }
        }
        let derived = match alike {
            Some(alike) => alike.derived.clone(),
            None => derive_all(setup, orientations)?,
        };
        let mut moves = Self::default();
        let mut compounds = Vec::new();
        for (index, generator) in setup.generators.iter().enumerate() {
            let part = Part::Generator(index);
            let Generator { name, transform, cost, searched, when } = generator;
            let guard =
                Guard::of(when.iter().map(|(cell, words)| (*cell, &words[..])), pieces, part)?
                    .in_order();
            if !guard.is_empty() && derived[index].len() + 2 > MAX_GUARDED_ORDER {
                let cause = format!("move {name} has a guard, and over {MAX_GUARDED_ORDER} powers");
                return Err(part.fault(cause, "use a smaller closure"));
            }
            let rule = |name: String, power, exponent| MoveRule {
                searched: *searched,
                guard: guard.raised(transform, exponent, pieces),
                ..MoveRule::new(name, Action::Permute(power), *cost)
            };
            moves.add(rule(name.clone(), transform.clone(), 1), part)?;
            // A swap is its own inverse, but its guard may keep it from undoing itself.
            let is_one_way = setup.closure != Closure::None
                && derived[index].is_empty()
                && guard.after(transform, pieces) != guard;
            for (exponent, power) in
                derived[index].iter().cloned().chain(is_one_way.then(|| (-1, transform.clone())))
            {
                let derived = derived_name(name, exponent);
                // A definition may spell out a move that the closure would add, also as `-A`.
                let negated = name.strip_prefix('-').map_or(format!("-{name}"), str::to_owned);
                let is_written = |name: &str| {
                    written.get(name) == Some(&&power) && (guard.is_empty() || name == derived)
                };
                if !(is_written(&derived) || (exponent == -1 && is_written(&negated))) {
                    let mut rule = rule(derived.clone(), power, exponent);
                    if by_quarters && exponent != -1 {
                        rule.searched &= setup.keeps_powers();
                        rule.cost = cost.checked_mul(exponent.unsigned_abs()).ok_or_else(|| {
                            part.fault(format!("move {derived} costs too much"), "lower its cost")
                        })?;
                        compounds.push((derived, name, exponent));
                    }
                    moves.add(rule, part)?;
                }
            }
        }
        for (compound, name, exponent) in compounds {
            let unit = moves.named(&derived_name(name, exponent.signum()));
            let index = moves.by_name[&compound].index();
            moves.rules[index].repeats = unit.map(|unit| (unit, exponent.unsigned_abs()));
        }
        moves.derived = derived;
        moves.add_own(model)?;
        if let Some(names) = &setup.selection {
            let closure = if by_quarters && !setup.keeps_powers() {
                Closure::Inverses
            } else {
                setup.closure
            };
            moves.select(names, closure, orientations)?;
        }
        Ok(moves)
    }

    pub fn named(&self, name: &str) -> Option<Move> {
        self.by_name.get(name).copied()
    }

    /// The move that `part` of a definition names.
    pub(super) fn find(&self, name: &str, part: Part) -> Result<Move, SetupError> {
        self.named(name).ok_or_else(|| {
            let known = self.rules.iter().map(|rule| rule.name.as_str());
            part.fault(format!("the puzzle has no move {name}"), suggestion(name, known))
        })
    }

    /// All the moves that have the name of `step`.
    pub fn variants(&self, step: Move) -> impl Iterator<Item = Move> + Clone + use<> {
        let own = &self.rules[step.index()];
        let is_variant = |rule: &&MoveRule| own.is_priced && rule.name == own.name;
        let before = self.rules[..step.index()].iter().rev().take_while(is_variant).count();
        let after = self.rules[step.index() + 1..].iter().take_while(is_variant).count();
        (step.0 - before as u32..=step.0 + after as u32).map(Move)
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
            if self.rules[earlier.index()].action == rule.action
                && self.rules[earlier.index()].guard == rule.guard
            {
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

    /// The moves of the board, or of the stacks.
    fn add_own(
        &mut self,
        Model { setup, pieces, board, shapes, stacks, costs, .. }: &Model,
    ) -> Result<(), SetupError> {
        if let Some(shapes) = shapes {
            return shapes.moves(pieces, |name, action, label| {
                check_name(&name, Part::Solved)?;
                let cost = label.and_then(|label| costs.get(usize::from(label)));
                self.add(MoveRule::new(name, action, cost.copied().unwrap_or(1)), Part::Slide)
            });
        }
        let empty =
            board.as_ref().map(|board| board.blank).or(stacks.as_ref().map(|stacks| stacks.empty));
        let mut prices =
            Vec::from_iter((0..).zip(costs).filter(|own| Some(own.0) != empty).map(|own| *own.1));
        prices.cold_sort();
        prices.dedup();
        let mut add = |name, action| {
            let (rule, part) =
                (MoveRule::new(name, action, prices.first().copied().unwrap_or(1)), Part::Slide);
            let rule = MoveRule { is_priced: !prices.is_empty(), ..rule };
            let variants = Vec::from_iter(
                prices.iter().skip(1).map(|&cost| MoveRule { cost, ..rule.clone() }),
            );
            self.add(rule, part)?;
            self.rules.extend(variants);
            if self.rules.len() > MAX_MOVES { Err(too_many_moves(part)) } else { Ok(()) }
        };
        let count = stacks.as_ref().map_or(0, |stacks| stacks.cells.len());
        for (from, to) in (0..count * count)
            .map(|pair| (pair / count, pair % count))
            .filter(|(from, to)| from != to)
        {
            add(format!("{}to{}", from + 1, to + 1), Action::Transfer { from, to })?;
        }
        let Some(board) = board else { return Ok(()) };
        if board.is_lettered(pieces) {
            for named in Direction::ALL {
                let of_blank =
                    if setup.notation == Notation::Tile { named.opposite() } else { named };
                add(named.letter().to_string(), Action::Step(of_blank))?;
                if setup.metric == Some(Metric::Multi) {
                    for tiles in 2..=board.longest_line(of_blank) {
                        add(format!("{}{tiles}", named.letter()), Action::Line(of_blank, tiles))?;
                    }
                }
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
            let id = self.find(name, Part::Selection)?;
            self.variants(id).for_each(|variant| chosen[variant.index()] = true);
            if closure != Closure::None && !self.rules[id.index()].guard.is_empty() {
                self.named(&derived_name(name, -1))
                    .iter()
                    .for_each(|undoing| chosen[undoing.index()] = true);
            }
            if let Action::Step(direction) = self.rules[id.index()].action {
                let lines = (2..).map_while(|tiles| self.doing(&Action::Line(direction, tiles)));
                lines.for_each(|line| chosen[line.index()] = true);
            }
            let Action::Permute(transform) = &self.rules[id.index()].action else { continue };
            let generator = Generator::new(name, transform.clone());
            for (exponent, power) in derive(&generator, closure, orientations, Part::Selection)? {
                let action = Action::Permute(power);
                // Several moves may act alike; prefer the one named after this move.
                let kin = self.named(&derived_name(name, exponent));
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

fn check_metric(setup: &Setup, pieces: &Pieces, board: Option<&Board>) -> Result<(), SetupError> {
    let turns = setup.closure == Closure::Powers && !setup.generators.is_empty();
    let glides = setup.slide.as_ref().is_some_and(|slide| slide.glide.is_some());
    let cause = match setup.metric {
        Some(Metric::Half | Metric::Quarter) if !turns => {
            "the metrics `half` and `quarter` are for moves whose closure is `powers`"
        }
        Some(Metric::Single | Metric::Multi) if board.is_none() => {
            "the metrics `single` and `multi` are for sliding boards"
        }
        Some(Metric::Piece) if board.is_none() => "the metric `piece` is for sliding boards",
        Some(Metric::Single | Metric::Multi | Metric::Piece) if glides => {
            "pieces that glide have no metric"
        }
        Some(Metric::Multi)
            if !setup.slides_by_piece()
                && !board.is_some_and(|board| board.is_lettered(pieces)) =>
        {
            "the metric `multi` is for a board with one blank, moved by D, L, R and U"
        }
        _ => return Ok(()),
    };
    let help = match board {
        _ if turns => "use `half` or `quarter`",
        Some(_) if glides => "leave the metric out",
        Some(_) if setup.slides_by_piece() => "use `single`, `multi` or `piece`",
        Some(board) if board.is_lettered(pieces) => "use `single` or `multi`",
        Some(_) => "use `single`",
        None => "leave the metric out: each move of this puzzle counts as it is written",
    };
    Err(Part::Metric.fault(cause, help))
}

fn check_name(name: &str, part: Part) -> Result<(), SetupError> {
    let has_outer_comma = name.starts_with(',') || name.ends_with(',');
    if name.is_empty()
        || has_outer_comma
        || name.contains(|c: char| c.is_whitespace() || c.is_control())
    {
        let cause = format!("a move cannot be named {name:?}");
        return Err(part.fault(cause, "use a name without spaces, or a comma at either end"));
    }
    if name.len() > MAX_MOVE_NAME {
        let help = format!("a name may have at most {MAX_MOVE_NAME} bytes");
        return Err(part.fault("a move's name is too long", help));
    }
    Ok(())
}

fn check_generator(
    generator: &Generator,
    orientations: &[u8],
    part: Part,
) -> Result<(), SetupError> {
    let Generator { name, transform, cost, .. } = generator;
    check_name(name, part)?;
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

/// What the closure adds to each generator, unless that would not fit.
fn derive_all(setup: &Setup, orientations: &[u8]) -> Result<Vec<DerivedPowers>, SetupError> {
    let generators = || (0..).map(Part::Generator).zip(&setup.generators);
    let (mut moves, mut changes) = (0, 0);
    for (part, Generator { transform, .. }) in
        generators().filter(|_| setup.closure != Closure::None)
    {
        let order = transform.order(orientations).unwrap_or(u64::MAX);
        let own = transform.changes().len() as u64;
        if setup.closure == Closure::Inverses && order > 2 {
            (moves, changes) = (moves + 1, changes + own);
        } else if order > 2 {
            let order = order.min(MAX_MOVES as u64 + 2);
            // A power leaves alone the cycles whose periods divide its exponent.
            let changed = |&(length, period): &(u64, u64)| length * (order - order / period);
            moves += order - 2;
            changes += transform.periods(orientations).iter().map(changed).sum::<u64>() - own;
        }
        if moves > MAX_MOVES as u64 || changes > MAX_CHANGES as u64 {
            return Err(too_many_moves(part));
        }
    }
    let bytes = changes * size_of::<Change>() as u64
        + (moves + setup.generators.len() as u64) * BYTES_FOR_A_MOVE;
    check_room(bytes, orientations.len())
        .map_err(|error| SetupError { part: Part::Moves, error })?;
    generators()
        .map(|(part, generator)| derive(generator, setup.closure, orientations, part))
        .collect()
}

/// The moves that `closure` adds to `generator`.
fn derive(
    generator: &Generator,
    closure: Closure,
    orientations: &[u8],
    part: Part,
) -> Result<DerivedPowers, SetupError> {
    let transform = &generator.transform;
    match closure {
        Closure::None => Ok(Vec::new()),
        Closure::Inverses => {
            let inverse = transform.inverse(orientations);
            Ok(if inverse == *transform { Vec::new() } else { vec![(-1, inverse)] })
        }
        Closure::Powers => {
            let most = MAX_MOVES.min(MAX_CHANGES / transform.changes().len().max(1)) as u64;
            let order = transform.order(orientations).filter(|&order| order - 1 <= most);
            let order = order.ok_or_else(|| too_many_moves(part))?;
            let signed = |exponent: u64| {
                let back = order - exponent;
                if back < exponent { -(back as i32) } else { exponent as i32 }
            };
            Ok((2..order).map(signed).zip(transform.higher_powers(orientations)).collect())
        }
    }
}

/// `A` and -1 give `A'`; `A'` and -2 give `A2`.
fn derived_name(name: &str, exponent: i32) -> String {
    let stem = name.strip_suffix('\'').filter(|stem| !stem.is_empty());
    let prime = if stem.is_some() == (exponent < 0) { "" } else { "'" };
    match (stem.unwrap_or(name), exponent.unsigned_abs()) {
        (stem, 1) => format!("{stem}{prime}"),
        (stem, amount) => format!("{stem}{amount}{prime}"),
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
