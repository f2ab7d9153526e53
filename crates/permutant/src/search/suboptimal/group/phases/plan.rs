//! Finds a chain of subgroups and fills its tables. The result is bytes, as the cache keeps them:
//! arrays, each after its length, in the order in which [`super::Phases::read`] takes them.

use bytemuck::Pod;

use super::super::alphabet::Letter;
use super::super::basis::Basis;
use super::coordinates::{PhaseCoordinate, PhaseSteps, WANTED_VALUES, coordinates};
use super::subgroups::{PHASE_BITS, PhaseStep, StepSet, Subgroup, members};
use crate::analysis::Symmetry;
use crate::perm::ColdSort;
use crate::puzzle::Action;
use crate::resources::{Quota, Stop};

const MOST_PHASES: usize = 4;
/// The subgroups that are looked into at each level.
const MOST_TRIED: usize = 6;
const MOST_ENTRIES: usize = WANTED_VALUES * WANTED_VALUES;
const MOST_SYMMETRIES: usize = 48;
const UNSEEN: u8 = u8::MAX;

struct PlannedPhase {
    set: StepSet,
    hides: bool,
    coordinates: Vec<PhaseCoordinate>,
}

fn push<T: Pod>(bytes: &mut Vec<u8>, array: &[T]) {
    bytes.extend((size_of_val(array) as u64).to_ne_bytes());
    bytes.extend(bytemuck::cast_slice::<T, u8>(array));
}

/// No bytes if no chain suits the puzzle.
pub(super) fn plan(
    basis: &Basis,
    steps: &[PhaseStep],
    quota: &mut Quota<'_>,
) -> Result<Vec<u8>, Stop> {
    let whole =
        Subgroup::new(steps, StepSet::MAX >> (StepSet::BITS as usize - steps.len()), quota)?;
    let levels = match descend(basis, steps, &whole, MOST_PHASES, quota) {
        Ok(None) | Err(Stop::Spent) => return Ok(Vec::new()),
        levels => levels?.unwrap_or_default(),
    };
    let quota = &mut quota.with_steps(u64::MAX);
    let (mut bytes, mut memory) = (Vec::new(), quota.budget.reserve(0)?);
    push(&mut bytes, &views(basis, steps, &levels).concat());
    for level in levels.iter().rev() {
        let pairs = pairs(&level.coordinates);
        push(&mut bytes, &[level.set]);
        push(&mut bytes, &[u8::from(level.hides), level.coordinates.len() as u8]);
        push(&mut bytes, &pairs.iter().map(|pair| pair.map(|at| at as u8)).collect::<Vec<_>>());
        for coordinate in &level.coordinates {
            push(&mut bytes, &coordinate.colours);
            push(&mut bytes, &coordinate.keys);
            push(&mut bytes, &coordinate.next);
        }
        for [one, other] in pairs {
            memory.resize(2 * (bytes.len() + MOST_ENTRIES) as u64)?;
            let second = (one != other).then(|| &level.coordinates[other]);
            push(&mut bytes, &distances(steps, level.set, &level.coordinates[one], second, quota)?);
        }
    }
    Ok(bytes)
}

/// The phases from `group` on, the last first.
fn descend(
    basis: &Basis,
    steps: &[PhaseStep],
    group: &Subgroup,
    phases: usize,
    quota: &mut Quota<'_>,
) -> Result<Option<Vec<PlannedPhase>>, Stop> {
    if group.set == 0 || group.bits() > phases as f64 * PHASE_BITS {
        return Ok((group.set == 0).then(Vec::new));
    }
    let phase = PhaseSteps { steps, set: group.set };
    for next in group.candidates(steps, quota)?.iter().take(MOST_TRIED) {
        if let Some(hides) = group.hides(next, quota)?
            && let Some(coordinates) =
                coordinates(phase, &basis.places.spans, &next.colouring, quota)?
            && let Some(mut levels) = descend(basis, steps, next, phases - 1, quota)?
        {
            levels.push(PlannedPhase { set: group.set, hides, coordinates });
            return Ok(Some(levels));
        }
    }
    Ok(None)
}

/// The coordinates of each table: every one is in some, and one that is alone is named twice.
fn pairs(coordinates: &[PhaseCoordinate]) -> Vec<[usize; 2]> {
    let entries = |[a, b]: [usize; 2]| {
        coordinates[a].values() * if a == b { 1 } else { coordinates[b].values() }
    };
    let all = (0..coordinates.len()).flat_map(|a| (a..coordinates.len()).map(move |b| [a, b]));
    let (mut open, mut chosen) =
        (Vec::from_iter(all.filter(|&pair| entries(pair) <= MOST_ENTRIES)), Vec::new());
    let mut uses = vec![0; coordinates.len()];
    while uses.contains(&0) || chosen.len() < uses.len().min(3) {
        let worth = |&[a, b]: &[usize; 2]| {
            // Two coordinates of one orbit tell much the same.
            let overlap =
                if a != b && coordinates[a].orbits == coordinates[b].orbits { 16 } else { 1 };
            (uses[a] == 0 || uses[b] == 0, (entries([a, b]) / overlap) >> (2 * (uses[a] + uses[b])))
        };
        open.cold_sort_by_key(worth);
        let Some([a, b]) = open.pop().filter(|&[a, b]| a != b || uses[a] == 0) else { break };
        (uses[a], uses[b]) = (uses[a] + 1, uses[b] + 1);
        chosen.push([a, b]);
        open.retain(|&[a, b]| a != b || uses[a] == 0);
    }
    chosen
}

/// For each value of one coordinate and each of the other, the least cost of making both 0.
fn distances(
    steps: &[PhaseStep],
    set: StepSet,
    one: &PhaseCoordinate,
    other: Option<&PhaseCoordinate>,
    quota: &mut Quota<'_>,
) -> Result<Vec<u8>, Stop> {
    let (count, columns) = (set.count_ones() as usize, other.map_or(1, PhaseCoordinate::values));
    // A step leads to a state from which its inverse leads back.
    let costs: Vec<u8> = members(set).map(|step| steps[steps[step].inverse].cost).collect();
    let after =
        |step| (0..columns).map(move |value| other.map_or(0, |o| o.next[value * count + step]));
    let shuffles: Vec<Vec<u16>> = (0..count).map(|step| after(step).collect()).collect();
    let (mut table, mut layer) = (vec![UNSEEN; one.values() * columns], Vec::new());
    let (mut distance, mut farthest) = (0, 0);
    table[0] = 0;
    while distance <= farthest && distance < UNSEEN - 1 {
        for row in 0..one.values() {
            layer.clear();
            let entries = table[row * columns..][..columns].iter().enumerate();
            layer
                .extend(entries.filter(|(_, entry)| **entry == distance).map(|(column, _)| column));
            quota.spend(columns + count * (layer.len() + 2))?;
            for step in (0..count).filter(|_| !layer.is_empty()) {
                let further = distance.saturating_add(costs[step]).min(UNSEEN - 1);
                let next =
                    &mut table[usize::from(one.next[row * count + step]) * columns..][..columns];
                for &column in &layer {
                    let entry = &mut next[usize::from(shuffles[step][column])];
                    *entry = further.min(*entry);
                }
                farthest = farthest.max(further);
            }
        }
        distance += 1;
    }
    Ok(table)
}

/// Symmetries, as what each letter becomes, that each turn the first subgroup into another.
fn views(basis: &Basis, steps: &[PhaseStep], levels: &[PlannedPhase]) -> Vec<Vec<Letter>> {
    let (alphabet, puzzle) = (&basis.alphabet, &basis.puzzle);
    let [.., second, _] = levels else { return vec![alphabet.letters().collect()] };
    let (mut views, mut seen) = (Vec::new(), Vec::new());
    for symmetry in Symmetry::group(puzzle, None, MOST_SYMMETRIES) {
        let plain = |letter: Letter| {
            let Action::Permute(own) =
                &puzzle.moves().rules[alphabet.info(letter).moves[0].index()].action
            else {
                return None;
            };
            alphabet
                .letter(puzzle.moves().doing(&Action::Permute(symmetry.conjugation(puzzle)(own)?))?)
        };
        let image = |letter: Letter| match usize::from(letter) < alphabet.plain {
            _ if views.is_empty() => Some(letter),
            true => plain(letter),
            false => Some(alphabet.info(plain(alphabet.info(letter).inverse)?).inverse),
        };
        let Some(view) = alphabet.letters().map(image).collect::<Option<Vec<Letter>>>() else {
            continue;
        };
        let lands_within = |step: &PhaseStep| {
            let word: Vec<Letter> =
                step.word.iter().map(|&letter| view[usize::from(letter)]).collect();
            let element = alphabet.element(&word);
            members(second.set).any(|member| steps[member].sources == element)
        };
        let within: Vec<bool> = steps.iter().map(lands_within).collect();
        if !seen.contains(&within) && views.len() < 6 {
            seen.push(within);
            views.push(view);
        }
    }
    views
}
