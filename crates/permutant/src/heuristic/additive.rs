//! Additive pattern databases for any puzzle whose moves carry few pieces (Korf and Felner, 2002), by
//! cost partitioning: a group of pieces pays for a move only the shares of its own. An entry is the
//! *surplus* of a group's cost over the sum of its pieces' distances, so a byte holds it.

use std::sync::Arc;

use super::distance_sum::{NO_WAY, PieceDistances};
use super::{Children, Heuristic, UNREACHABLE, Upgrade};
use crate::options::Context;
use crate::resources::{Deadline, Halt, Held};
use crate::runtime::{CpuLevel, Kernel, Lanes, prefetch};
use crate::space::Operator;

const LEAST_SIZE: usize = 3;
const MOST_SIZE: usize = 8;
/// Other pieces count by their distances alone, as identical ones do.
const MOST_GROUPS: usize = 7;
const MOST_ENTRIES: f64 = 2e9;
/// The most pieces that a move may carry, and the most moves that may carry a piece, on average.
const MOST_CARRIED: f64 = 4.0;
const MOST_DEGREE: f64 = 12.0;
/// Each piece more in a group leaves about this share of the search, where a move carries one piece.
const SHARE_FOR_A_PIECE: f64 = 0.45;
/// The steps to follow a move of a piece while filling.
const TO_FOLLOW: f64 = 6.0;
const BATCH: usize = 16;

/// The index in the table of each group, and last, the sum of distances. A state's is the sum of its pieces'.
type Terms = [u32; MOST_GROUPS + 1];

pub(super) struct AdditiveTables {
    distances: Arc<PieceDistances>,
    groups: Vec<PieceGroup>,
    /// By cell, and then by field.
    terms: Held<Terms>,
    /// If every operator only exchanges two pieces, as a slide does: the cells of each, and its cost in parts.
    swaps: Vec<[u32; 3]>,
    cpu: CpuLevel,
}

struct PieceGroup {
    /// Each piece's class, and what each of its places adds to the index.
    members: Vec<(usize, usize)>,
    entries: Held<u8>,
    mean: f64,
}

/// The homes of the pieces that move and have one for sure, with their classes.
fn placed(PieceDistances { objective, operators, .. }: &PieceDistances) -> Vec<(usize, usize)> {
    let (moves, homes) = (operators.moving_cells(objective.wants.len()), objective.homes());
    let classes = (usize::from(operators.has_slides())..homes.len())
        .filter(|&class| objective.counts[class] == 1);
    classes
        .filter_map(|class| Some((*homes[class].first()?, class)))
        .filter(|&(cell, _)| moves[cell])
        .collect()
}

/// Groups of at most `size` classes, whose homes lie close together, as such pieces hinder each other most.
fn partition(distances: &PieceDistances, size: usize) -> Vec<Vec<usize>> {
    let (mut left, mut groups) = (placed(distances), Vec::new());
    let remoteness = |cell: usize, others: &[(usize, usize)]| -> u32 {
        others
            .iter()
            .map(|&(_, class)| distances.of(cell, (class as u32) << distances.objective.turn_bits))
            .sum()
    };
    while left.len() > 1 && groups.len() < MOST_GROUPS {
        let mut group = Vec::new();
        while group.len() < size && !left.is_empty() {
            // From the rim inwards, so that no stray pieces are left.
            let key = |&at: &usize| {
                (remoteness(left[at].0, &group), u32::MAX - remoteness(left[at].0, &left))
            };
            group.push(left.remove((0..left.len()).min_by_key(key).unwrap_or(0)));
        }
        groups.push(group.into_iter().map(|(_, class)| class).collect());
    }
    groups
}

/// A cell, and below it an orientation.
fn place(PieceDistances { objective, .. }: &PieceDistances, cell: usize, field: u32) -> usize {
    cell * objective.turns(objective.class(field)) as usize
        + (field & ((1 << objective.turn_bits) - 1)) as usize
}

/// The cell and the field of each place of a class, in order.
fn places(
    PieceDistances { objective, .. }: &PieceDistances,
    class: usize,
) -> impl Iterator<Item = (usize, u32)> + Clone + use<> {
    let (first, turns) = ((class as u32) << objective.turn_bits, objective.turns(class));
    (0..objective.wants.len())
        .flat_map(move |cell| (first..first + turns).map(move |field| (cell, field)))
}

impl AdditiveTables {
    /// Those beyond groups of the `present` size.
    pub fn upgrades_from(distances: &PieceDistances, present: usize) -> Vec<Upgrade> {
        let PieceDistances { operators, objective, .. } = distances;
        let carried = operators.all.iter().map(|own| own.carried().count()).sum::<usize>() as f64;
        let (cells, pieces) = (objective.wants.len() as f64, placed(distances));
        let variants =
            objective.alphabet.guards.prices.iter().flatten().max().map_or(1, |last| last + 1);
        let (degree, carried) =
            (carried / cells / f64::from(variants), carried / operators.all.len() as f64);
        if objective.wildcards > 0 || carried > MOST_CARRIED || degree > MOST_DEGREE {
            return Vec::new();
        }
        let turns = pieces.iter().map(|&(_, class)| objective.turns(class)).max().unwrap_or(1);
        let upgrade = |size: usize| {
            let (groups, entries) = (
                (pieces.len() / size).min(MOST_GROUPS) as f64,
                (cells * f64::from(turns)).powi(size as i32),
            );
            let states =
                entries * (0..size).map(|taken| 1.0 - taken as f64 / cells).product::<f64>();
            (entries <= MOST_ENTRIES && groups > 0.0).then(|| Upgrade {
                size,
                steps: 1e5 + groups * (entries + states * size as f64 * degree * TO_FOLLOW),
                bytes: ((groups + 0.2) * entries + 2.0 * states) as u64,
                saving: 1.0 - SHARE_FOR_A_PIECE.powf((size - present) as f64 / carried.powi(2)),
            })
        };
        (LEAST_SIZE.max(present + 1)..=MOST_SIZE).filter_map(upgrade).collect()
    }

    /// `None` unless its mean surplus is clearly more than `present`.
    pub fn build(
        distances: &Arc<PieceDistances>,
        size: usize,
        present: f64,
        context: &Context,
        deadline: Deadline<'_>,
    ) -> Result<Option<Arc<dyn Heuristic>>, Halt> {
        let (objective, partition) = (&distances.objective, partition(distances, size));
        let fill = |classes: Vec<_>| PieceGroup::fill(&classes, distances, context, deadline);
        let groups = context.threads.map(partition, fill)?;
        let mut terms =
            context.budget.zeroed::<Terms>(objective.wants.len() * objective.fields())?;
        for class in 0..objective.counts.len() {
            let stride = |group: &PieceGroup| {
                group.members.iter().find(|member| member.0 == class).map_or(0, |member| member.1)
            };
            for (place, (cell, field)) in places(distances, class).enumerate() {
                let own = &mut terms[cell * objective.fields() + field as usize];
                own.iter_mut()
                    .zip(&groups)
                    .for_each(|(term, group)| *term = (stride(group) * place) as u32);
                own[MOST_GROUPS] = distances.of(cell, field);
            }
        }
        let swap = |operator: &Operator| match operator.transform.changes() {
            [a, b] if a.twist == 0 && b.twist == 0 => {
                Some([a.to as u32, b.to as u32, operator.cost * distances.parts])
            }
            _ => None,
        };
        let swaps =
            distances.operators.all.iter().map(swap).collect::<Option<_>>().unwrap_or_default();
        let this =
            Self { distances: distances.clone(), groups, terms, swaps, cpu: CpuLevel::best() };
        Ok((this.mean() > present + 0.02).then(|| Arc::new(this) as _))
    }

    /// The surplus of a random state, in units.
    fn mean(&self) -> f64 {
        self.groups.iter().map(|group| group.mean).sum::<f64>() / f64::from(self.distances.parts)
    }

    #[inline(always)]
    fn terms_of(&self, state: &[u32]) -> Terms {
        let (mut sum, rows) =
            (Terms::default(), self.terms.chunks_exact(self.distances.objective.fields()));
        for (row, &field) in rows.zip(state) {
            sum.iter_mut()
                .zip(row[field as usize])
                .for_each(|(sum, term)| *sum = sum.wrapping_add(term));
        }
        sum
    }
}

impl Heuristic for AdditiveTables {
    fn description(&self) -> String {
        let sizes = Vec::from_iter(self.groups.iter().map(|group| group.members.len().to_string()));
        format!("additive tables of pieces split {}", sizes.join("-"))
    }

    fn estimate(&self, state: &[u32], _scratch: &mut Vec<u32>) -> u32 {
        let (terms, distances) = (self.terms_of(state), &self.distances);
        let surplus = self
            .groups
            .iter()
            .zip(terms)
            .map(|(group, index)| u32::from(group.entries[index as usize]));
        match distances.each(state).any(|own| own == u32::from(NO_WAY)) {
            true => UNREACHABLE,
            false => (terms[MOST_GROUPS] + surplus.sum::<u32>()).div_ceil(distances.parts),
        }
    }

    fn prunes(&self) -> bool {
        true
    }

    fn prune(&self, parent: &[u32], left: u32, children: &mut Children) -> u64 {
        let is_cached = self.groups[0].entries.len() < 1 << 21;
        parent.len() as u64 / 2
            + self.cpu.run(LookUps { additive: self, parent, left, children })
                * if is_cached { 5 } else { 12 }
    }

    fn upgrades(&self) -> Vec<Upgrade> {
        Self::upgrades_from(&self.distances, self.groups[0].members.len())
    }

    fn upgraded(
        &self,
        upgrade: &Upgrade,
        context: &Context,
        deadline: Deadline<'_>,
    ) -> Result<Option<Arc<dyn Heuristic>>, Halt> {
        Self::build(&self.distances, upgrade.size, self.mean(), context, deadline)
    }
}

struct LookUps<'a> {
    additive: &'a AdditiveTables,
    parent: &'a [u32],
    left: u32,
    children: &'a mut Children,
}

impl Kernel for LookUps<'_> {
    type Output = u64;

    #[inline(always)]
    fn run<L: Lanes>(self) -> u64 {
        let Self {
            additive: additive @ AdditiveTables { distances, groups, swaps, .. },
            parent,
            left,
            children,
        } = self;
        let (PieceDistances { operators, objective, parts, .. }, before) =
            (&**distances, additive.terms_of(parent));
        let (terms, fields, most) =
            (&additive.terms[..], objective.fields(), u64::from(left) * u64::from(*parts));
        let tables: [&[u8]; MOST_GROUPS] =
            std::array::from_fn(|at| groups.get(at).map_or(&[][..], |group| &group.entries));
        let moved = |sum: Terms, (from, old): (usize, u32), (to, new): (usize, u32)| -> Terms {
            let (old, new) =
                (terms[from * fields + old as usize], terms[to * fields + new as usize]);
            std::array::from_fn(|lane| sum[lane].wrapping_sub(old[lane]).wrapping_add(new[lane]))
        };
        let allows = |after: Terms, cost: u32| {
            let surplus = tables[..groups.len()]
                .iter()
                .zip(&after)
                .map(|(table, &index)| u32::from(table[index as usize]));
            u64::from(after[MOST_GROUPS] + surplus.sum::<u32>()) + u64::from(cost) <= most
        };
        if !swaps.is_empty() {
            return children.retain(
                #[inline(always)]
                |index| {
                    let [a, b, cost] = swaps[index];
                    let [(a, of_a), (b, of_b)] =
                        [a, b].map(|cell| (cell as usize, parent[cell as usize]));
                    allows(moved(moved(before, (a, of_a), (b, of_a)), (b, of_b), (a, of_b)), cost)
                },
            );
        }
        children.retain(
            #[inline(always)]
            |index| {
                let operator = &operators.all[index];
                let after = operator.transform.changes().iter().fold(before, |sum, change| {
                    let field = parent[change.from];
                    moved(
                        sum,
                        (change.from, field),
                        (change.to, objective.turned(field, change.twist)),
                    )
                });
                allows(after, operator.cost * parts)
            },
        )
    }
}

/// A way in which a member may have come to a place.
struct Arrival<'a> {
    operator: &'a Operator,
    share: u32,
    /// The other cells that the operator changes, modulo 64. The rest holds if no member is in any.
    others: u64,
    shift: u32,
    surplus: u32,
    /// Whether it cannot be undone otherwise, as a tile cannot have slid from a cell that holds another.
    needs_room: bool,
}

impl PieceGroup {
    /// By Dijkstra's search from the goal. A move costs its shares, less what it takes off the distances.
    fn fill(
        classes: &[usize],
        distances: &PieceDistances,
        context: &Context,
        deadline: Deadline<'_>,
    ) -> Result<Self, Halt> {
        let PieceDistances { operators, objective, shares, .. } = distances;
        let lying =
            Vec::from_iter(classes.iter().map(|&class| Vec::from_iter(places(distances, class))));
        let strides = Vec::from_iter(
            (0..=classes.len()).map(|at| lying[..at].iter().map(Vec::len).product::<usize>()),
        );
        let mut entries = context.budget.zeroed::<u8>(strides[classes.len()])?;
        let table = &mut entries[..];
        table.fill(u8::MAX);
        // What taking a member back along a change adds to the index and to the surplus.
        let undone = |member: usize, field: u32, change: &crate::perm::Change, share: u32| {
            let earlier = objective.unturned(field, change.twist);
            let shift = place(distances, change.from, earlier)
                .wrapping_sub(place(distances, change.to, field));
            (
                shift.wrapping_mul(strides[member]) as u32,
                share + distances.of(change.to, field) - distances.of(change.from, earlier),
            )
        };
        let mut arrivals =
            Vec::from_iter(lying.iter().map(|own| Vec::from_iter(own.iter().map(|_| Vec::new()))));
        for (operator, &share) in operators.all.iter().zip(shares) {
            for (change, member) in operator
                .carried()
                .flat_map(|change| (0..classes.len()).map(move |member| (change, member)))
                .filter(|&(_, member)| objective.carries(operator, classes[member]))
            {
                let others = operator
                    .transform
                    .cells()
                    .filter(|&cell| cell != change.to)
                    .fold(0_u64, |all, cell| all | 1 << (cell % 64));
                let turns = objective.turns(classes[member]) as usize;
                for place in change.to * turns..(change.to + 1) * turns {
                    let (shift, surplus) = undone(member, lying[member][place].1, change, share);
                    let needs_room = operator.slide.is_some()
                        && others.is_power_of_two()
                        && objective.wants.len() <= 64;
                    arrivals[member][place].push(Arrival {
                        operator,
                        share,
                        others,
                        shift,
                        surplus,
                        needs_room,
                    });
                }
            }
        }
        let mut levels = vec![Vec::new(); u8::MAX.into()];
        levels[0].push(0);
        for ((own, stride), &class) in lying.iter().zip(&strides).zip(classes) {
            let is_home = |&(_, &(cell, field)): &(usize, &(usize, u32))| {
                objective.wanted_class(cell) == Some(class) && objective.wants[cell].accepts(field)
            };
            let homes = own.iter().enumerate().filter(is_home);
            levels[0] = homes
                .flat_map(|(place, _)| {
                    levels[0].iter().map(move |index| index + (stride * place) as u32)
                })
                .collect();
        }
        levels[0].iter().for_each(|&index| table[index as usize] = 0);
        let (mut states, mut total, mut memory) = (0, 0, context.budget.reserve(0)?);
        let most_arrivals = arrivals.iter().flatten().map(Vec::len).max().unwrap_or(0);
        let mut found = vec![[0; 2]; BATCH * classes.len() * most_arrivals + 1];
        for level in 0..levels.len() {
            while !levels[level].is_empty() {
                let layer = std::mem::take(&mut levels[level]);
                for (number, batch) in layer.chunks(BATCH).enumerate() {
                    if number % 256 == 0 {
                        memory.resize(
                            levels
                                .iter()
                                .chain([&layer])
                                .map(|level| 4 * level.capacity() as u64)
                                .sum(),
                        )?;
                        deadline.check()?;
                    }
                    // All the entries of a batch are asked for before any is read.
                    let mut count = 0;
                    for &index in
                        batch.iter().filter(|&&index| usize::from(table[index as usize]) == level)
                    {
                        let (mut at, mut rest, mut taken) = ([0; MOST_SIZE], index, 0);
                        for (at, own) in at.iter_mut().zip(&lying) {
                            (*at, rest) =
                                ((rest % own.len() as u32) as usize, rest / own.len() as u32);
                            taken |= 1 << (own[*at].0 % 64);
                        }
                        let with_others = |&Arrival { operator, share, .. }: &Arrival<'_>| {
                            (0..lying.len()).try_fold((0_u32, 0), |(shift, surplus), member| {
                                let (cell, field) = lying[member][at[member]];
                                let Some(change) = operator
                                    .transform
                                    .changes()
                                    .iter()
                                    .find(|change| change.to == cell)
                                else {
                                    return Some((shift, surplus));
                                };
                                let own = operator
                                    .slide
                                    .is_none_or(|[blank, _]| blank != change.from)
                                    .then(|| undone(member, field, change, share))?;
                                Some((shift.wrapping_add(own.0), surplus + own.1))
                            })
                        };
                        for (arrivals, &at) in arrivals.iter().zip(&at) {
                            for arrival in &arrivals[at] {
                                let is_alone = arrival.others & taken == 0;
                                let (shift, surplus) = match is_alone | arrival.needs_room {
                                    true => (arrival.shift, arrival.surplus),
                                    false => with_others(arrival).unwrap_or_default(),
                                };
                                found[count] = [index.wrapping_add(shift), level as u32 + surplus];
                                prefetch(table, found[count][0] as usize);
                                count += usize::from(is_alone | !arrival.needs_room);
                            }
                        }
                        (states, total) = (states + 1_u64, total + level as u64);
                    }
                    for &[before, surplus] in &found[..count] {
                        if surplus < u32::from(table[before as usize]) {
                            table[before as usize] = surplus as u8;
                            levels[surplus as usize].push(before);
                        }
                    }
                }
            }
        }
        let members = classes.iter().copied().zip(strides).collect();
        Ok(Self { members, entries, mean: total as f64 / states.max(1) as f64 })
    }
}
