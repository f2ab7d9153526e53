//! Numbers for the group that commuting moves generate. On each orbit of cells, an element is known by
//! what it does to one cell, so an orbit has few, and they can be listed.

use std::collections::HashMap;

use num_integer::Integer;

use super::lattice::Lattice;
use crate::perm::{Transform, add_twists};
use crate::puzzle::{Action, Move, Pattern, Piece, Puzzle, State};

/// The greatest order of a move, and least common multiple of all orders.
const MOST_ORDER: u64 = 1 << 10;
const MOST_MODULUS: u64 = 1 << 15;
/// The most cells times elements, over all orbits.
const MOST_LISTED: usize = 1 << 22;
/// The most changes of cells in the powers of the moves, and in the pairs of them that share a cell.
const MOST_WORK: usize = 1 << 22;
const TOO_LARGE: &str = "the orders or the orbits of the moves are too large";
const NOT_LINEAR: &str = "it needs moves that all commute, and no rules";

/// A cell, and a twist.
type CellSource = (usize, u8);

#[derive(Debug)]
pub(super) struct Coordinates {
    pub modulus: u16,
    pub axes: Vec<Axis>,
    orbits: Vec<CellOrbit>,
    /// Of all orbits.
    pub columns: usize,
}

/// The moves that are powers of one.
#[derive(Debug)]
pub(super) struct Axis {
    transform: Transform,
    /// In move order, each with its exponent and its cost.
    moves: Vec<(Move, usize, u64)>,
    /// For each exponent, the least that it costs.
    pub costs: Vec<u64>,
    /// Its coordinates that are not zero.
    pub entries: Vec<(usize, u16)>,
}

#[derive(Debug)]
struct CellOrbit {
    cells: Vec<usize>,
    first_column: usize,
    /// For each column, an axis, and the least power of it that the earlier ones generate.
    generators: Vec<(usize, usize)>,
    /// The coordinates that stand for no change.
    relations: Lattice,
}

/// The elements that take a start to a pattern: one of them, and for each orbit, the differences.
pub(super) struct Coset {
    pub element: Vec<u16>,
    pub subgroups: Vec<Lattice>,
}

impl Axis {
    /// With the axes that change each cell; or why there are none.
    fn all(puzzle: &Puzzle) -> Result<(Vec<Self>, Vec<Vec<usize>>), &'static str> {
        let (turns, mut axes, mut powers) =
            (&puzzle.pieces().cell_orientations, Vec::<Self>::new(), HashMap::new());
        let (mut touching, mut tested, mut work) =
            (vec![Vec::<usize>::new(); puzzle.cells()], Vec::new(), 0);
        let mut spend = |changes: usize| {
            work += changes;
            if work <= MOST_WORK { Ok(()) } else { Err(TOO_LARGE) }
        };
        let first_doing =
            |transform: &Transform| puzzle.moves().doing(&Action::Permute(transform.clone()));
        for (id, cost, transform) in puzzle.search_transforms().filter(|own| !own.2.is_identity()) {
            let (key, index, changes) =
                (first_doing(transform), axes.len(), transform.changes().len());
            if !powers.contains_key(&key) {
                // Only axes that share a cell could fail to commute.
                for cell in transform.cells() {
                    spend(touching[cell].len())?;
                    for &other in touching[cell]
                        .iter()
                        .filter(|&&other| std::mem::replace(&mut tested[other], index) != index)
                    {
                        transform
                            .commutes_with(&axes[other].transform, turns)
                            .then_some(())
                            .ok_or(NOT_LINEAR)?;
                        spend(changes + axes[other].transform.changes().len())?;
                    }
                    touching[cell].push(index);
                }
                let order =
                    transform.order(turns).filter(|&order| order <= MOST_ORDER).ok_or(TOO_LARGE)?
                        as usize;
                spend(order * changes)?;
                for (exponent, power) in (1..order)
                    .zip([transform.clone()].into_iter().chain(transform.higher_powers(turns)))
                {
                    powers.entry(first_doing(&power)).or_insert((index, exponent));
                }
                let costs = Vec::from_iter(
                    (0..order).map(|exponent| if exponent == 0 { 0 } else { u64::MAX }),
                );
                axes.push(Self {
                    transform: transform.clone(),
                    moves: Vec::new(),
                    costs,
                    entries: Vec::new(),
                });
                tested.push(index);
            }
            let (axis, exponent) = powers[&key];
            let Self { moves, costs, .. } = &mut axes[axis];
            moves.push((id, exponent, cost));
            // Twice around each ring of exponents passes its cheapest.
            for first in 0..exponent.gcd(&costs.len()) {
                (0..2 * costs.len()).fold(first, |from, _| {
                    let to = (from + exponent) % costs.len();
                    costs[to] = costs[to].min(costs[from].saturating_add(cost));
                    to
                });
            }
        }
        Ok((axes, touching))
    }

    /// Adds the cheapest ways to go on from `made` by `exponent`, in move order, until there are `most`.
    pub fn spell(
        &self,
        exponent: usize,
        made: &mut Vec<Move>,
        ways: &mut Vec<Vec<Move>>,
        most: usize,
    ) {
        if exponent == 0 {
            return ways.push(made.clone());
        }
        for &(id, power, cost) in &self.moves {
            let rest = (exponent + self.costs.len() - power) % self.costs.len();
            if made.last().is_none_or(|&last| last <= id)
                && self.costs[rest] + cost == self.costs[exponent]
                && ways.len() < most
            {
                made.push(id);
                self.spell(rest, made, ways, most);
                made.pop();
            }
        }
    }

    fn source(&self, (cell, twist): CellSource, turns: &[u8]) -> CellSource {
        let change = self.transform.change_into(cell);
        (change.from, add_twists(twist, change.twist, turns[cell]))
    }
}

impl Coordinates {
    /// Or why the puzzle has none.
    pub fn new(puzzle: &Puzzle) -> Result<Self, &'static str> {
        puzzle.capabilities().is_group.then_some(()).ok_or(NOT_LINEAR)?;
        let ((mut axes, touching), turns) =
            (Axis::all(puzzle)?, &puzzle.pieces().cell_orientations);
        let with = |modulus: u64, axis: &Axis| {
            Some(modulus.lcm(&(axis.costs.len() as u64))).filter(|&all| all <= MOST_MODULUS)
        };
        let modulus = axes.iter().try_fold(1, with).ok_or(TOO_LARGE)?.max(2) as u16;
        let (mut orbits, mut columns, mut is_taken, mut listed) =
            (Vec::new(), 0, vec![false; puzzle.cells()], 0);
        for first in 0..puzzle.cells() {
            if is_taken[first] {
                continue;
            }
            // An element's number has a digit for each generator, the first lowest.
            let (mut elements, mut numbers) = (vec![(first, 0)], HashMap::from([((first, 0), 0)]));
            let (mut generators, mut relations) = (Vec::<(usize, usize)>::new(), Vec::new());
            for &index in &touching[first] {
                let (size, axis) = (elements.len(), &axes[index]);
                let mut next = axis.source(elements[0], turns);
                while numbers.get(&next).is_none_or(|&number| number >= size) {
                    for at in elements.len() - size..elements.len() {
                        numbers.insert(axis.source(elements[at], turns), elements.len());
                        elements.push(axis.source(elements[at], turns));
                    }
                    next = axis.source(next, turns);
                    // The orbit has a cell for at most so many elements as a cell has orientations.
                    if elements.len().saturating_mul(elements.len()) / usize::from(turns[first])
                        > MOST_LISTED
                    {
                        return Err(TOO_LARGE);
                    }
                }
                if elements.len() > size {
                    generators.push((index, elements.len() / size));
                    relations.push(numbers[&next]);
                }
            }
            let mut lattice = Lattice::new(generators.len(), modulus);
            for (column, (&(_, radix), &power)) in generators.iter().zip(&relations).enumerate() {
                let mut row = digits(power, &generators);
                row[column] = modulus - radix as u16;
                lattice.insert(row);
            }
            for &index in &touching[first] {
                let own = digits(numbers[&axes[index].source(elements[0], turns)], &generators);
                axes[index].entries.extend((columns..).zip(own).filter(|entry| entry.1 > 0));
            }
            let cells = elements
                .iter()
                .map(|source| source.0)
                .filter(|&cell| !std::mem::replace(&mut is_taken[cell], true));
            let orbit = CellOrbit {
                cells: cells.collect(),
                first_column: columns,
                generators,
                relations: lattice,
            };
            (columns, listed) =
                (columns + orbit.generators.len(), listed + orbit.cells.len() * elements.len());
            orbits.push(Some(orbit).filter(|_| listed <= MOST_LISTED).ok_or(TOO_LARGE)?);
        }
        Ok(Self { modulus, axes, orbits, columns })
    }

    /// `None` if no element takes `start` to `pattern`; an error if those that do are no coset.
    pub fn coset(
        &self,
        puzzle: &Puzzle,
        start: &State,
        pattern: &Pattern,
    ) -> Result<Option<Coset>, &'static str> {
        let (mut coset, mut is_coset) =
            (Coset { element: Vec::new(), subgroups: Vec::new() }, true);
        for CellOrbit { cells, generators, relations, .. } in &self.orbits {
            let holds = |(&cell, &(from, twist)): (&usize, &CellSource)| {
                let Piece { label, orientation } = start.pieces[from];
                pattern[cell].accepts(Piece {
                    label,
                    orientation: add_twists(
                        orientation,
                        twist,
                        puzzle.pieces().info(label).orientations,
                    ),
                })
            };
            let (mut accepted, mut number) = (Vec::new(), 0);
            self.visit_elements(
                generators,
                cells.iter().map(|&cell| (cell, 0)).collect(),
                puzzle,
                &mut |sources| {
                    accepted.extend(cells.iter().zip(sources).all(holds).then_some(number));
                    number += 1;
                },
            );
            let Some(element) = accepted.first().map(|&first| digits(first, generators)) else {
                return Ok(None);
            };
            let mut subgroup = relations.clone();
            for &other in &accepted[1..] {
                let mut difference = digits(other, generators);
                subgroup.add(&mut difference, &element, self.modulus - 1);
                subgroup.insert(difference);
            }
            let cosets: usize =
                (0..generators.len()).map(|column| usize::from(subgroup.pivot(column))).product();
            is_coset &= cosets * accepted.len() == number;
            coset.element.extend(element);
            coset.subgroups.push(subgroup);
        }
        is_coset.then_some(Some(coset)).ok_or("the `?` in the goal make it no linear one")
    }

    /// The rows of `subgroups`, each with the column at which it starts.
    pub fn rows<'a>(
        &'a self,
        subgroups: &'a [Lattice],
    ) -> impl Iterator<Item = (usize, &'a [u16])> {
        self.orbits.iter().zip(subgroups).flat_map(|(orbit, subgroup)| {
            (0..orbit.generators.len())
                .filter_map(|column| Some((orbit.first_column + column, subgroup.row(column)?)))
        })
    }

    /// In the order of their numbers, as the source of each cell.
    fn visit_elements(
        &self,
        generators: &[(usize, usize)],
        mut sources: Vec<CellSource>,
        puzzle: &Puzzle,
        visit: &mut dyn FnMut(&[CellSource]),
    ) {
        let Some((&(axis, radix), lower)) = generators.split_last() else { return visit(&sources) };
        for _ in 0..radix {
            self.visit_elements(lower, sources.clone(), puzzle, visit);
            sources.iter_mut().for_each(|own| {
                *own = self.axes[axis].source(*own, &puzzle.pieces().cell_orientations)
            });
        }
    }
}

fn digits(mut number: usize, generators: &[(usize, usize)]) -> Vec<u16> {
    let digit = |&(_, radix): &(usize, usize)| {
        let digit;
        (number, digit) = number.div_rem(&radix);
        digit as u16
    };
    generators.iter().map(digit).collect()
}
