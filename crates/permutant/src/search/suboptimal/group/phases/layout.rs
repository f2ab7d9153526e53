//! Chooses the coordinates and the pruning tables of one phase.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::coordinate::Coordinate;
use super::subgroups::{
    Colouring, MOST_PLACES, StepSet, StepSpace, Subgroup, classes, merged, sizes,
};
use crate::perm::ColdSort;
use crate::resources::{Quota, Stop};

pub(super) const MOST_COORDINATES: usize = 12;
/// All sizes are binary logarithms. A colouring has this many fewer than the largest table, as it takes a
/// row of moves for each value. Cosets are slow to number, and have at most the second.
const ROW_BITS: f64 = 3.5;
const COSET_BITS: f64 = 19.0;
/// Cosets must tell this much more than the colouring of their pieces.
const LEAST_GAIN: f64 = 1.4;
/// A table is this much smaller than its phase, and than a last one, which searches less deep.
const SEARCHED_BITS: [f64; 2] = [8.0, 12.0];
const LEAST_TABLE_BITS: f64 = 22.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct PhaseLayout {
    /// The steps of the phase, and those of the next.
    pub sets: [StepSet; 2],
    pub coordinates: Vec<Coordinate>,
    /// The coordinates of each table, the larger first. One that is alone is named twice.
    pub tables: Vec<[usize; 2]>,
    /// The bits that the best table does not tell, and those that no coordinate does.
    pub untold: f64,
    pub hidden: f64,
    /// Whether a state may be at the goal of every table, and still not be in the next subgroup.
    pub needs_check: bool,
}

#[derive(Clone)]
struct Candidate {
    coordinate: Coordinate,
    /// Of its values, and of what they tell: those that are goals count as one.
    size: f64,
    told: f64,
}

pub(super) struct LayoutFinder<'a> {
    pub space: &'a StepSpace,
    pub group: &'a Subgroup,
    pub next: &'a Subgroup,
    /// The bits that the phase settles, and the most that a table may have.
    pub bits: f64,
    pub table_bits: f64,
}

impl LayoutFinder<'_> {
    /// `None` if the coordinates would be too many or too large.
    pub fn layout(&self, quota: &mut Quota<'_>) -> Result<Option<PhaseLayout>, Stop> {
        let Self { space, group, next, bits, .. } = *self;
        let searched = SEARCHED_BITS[usize::from(next.set == 0)];
        let table_bits = (bits - searched).max(LEAST_TABLE_BITS).min(self.table_bits);
        let [known, colours] =
            [group, next].map(|own| merged(&space.orbits(own.set), &space.looks));
        let (mut parts, mut hidden) = (Vec::new(), bits - group.bits(&colours, quota)?);
        let orbits = merged(&known, &space.slots);
        for orbit in classes(&orbits) {
            let own = self.colourings(&orbit, known.clone(), &colours, quota)?;
            let Some(own) = own else { return Ok(None) };
            parts.push(own);
        }
        let needs_check = hidden > 0.1;
        if hidden > LEAST_GAIN {
            let (found, gain) = self.beyond_colours(&orbits, &colours, quota)?;
            let mut finer = colours.clone();
            for &(home, _) in found.iter().flatten().flat_map(|part| &part.coordinate.pieces) {
                finer[usize::from(home)] = space.looks[usize::from(home)];
            }
            // Two parts may tell the same.
            let finer = refined(&colours, &finer);
            hidden =
                (hidden - gain).max(bits - group.bits(&finer, quota)? + next.bits(&finer, quota)?);
            parts.extend(found);
        }
        let mut chosen = Vec::new();
        for own in parts {
            chosen.extend(self.packed(own, table_bits / 2.0, quota)?);
        }
        let chosen = self.packed(chosen, table_bits / 2.0, quota)?;
        if !(1..=MOST_COORDINATES).contains(&chosen.len()) {
            return Ok(None);
        }
        let (tables, told) = tables(&chosen, table_bits, &orbits);
        let hidden = hidden.max(bits - chosen.iter().map(|own| own.told).sum::<f64>() - 1.0);
        let coordinates = chosen.into_iter().map(|own| own.coordinate).collect();
        let (sets, hidden) = ([group.set, next.set], hidden.max(0.0));
        Ok(Some(PhaseLayout {
            sets,
            coordinates,
            tables,
            untold: bits - told,
            hidden,
            needs_check,
        }))
    }

    /// Coordinates that see what colours do not, such as pairings, orbit by orbit; and about the bits of that.
    fn beyond_colours(
        &self,
        orbits: &[u8],
        colours: &[u8],
        quota: &mut Quota<'_>,
    ) -> Result<(Vec<Vec<Candidate>>, f64), Stop> {
        let (companions, distinct) = (companions(self.next), self.space.distinct());
        // A body is pieces that the next subgroup moves among each other, or together.
        let bodies = companions.iter().fold(merged(colours, &self.space.slots), |bodies, own| {
            let mut others = bodies.clone();
            own.iter().for_each(|&place| others[usize::from(place)] = own[0]);
            merged(&bodies, &others)
        });
        let (mut parts, mut gain) = (Vec::new(), 0.0);
        for orbit in classes(&merged(&bodies, orbits)) {
            let mut found = Vec::from_iter(self.exact(&orbit, colours, quota)?);
            let own = classes(&bodies).into_iter().filter(|body| orbit.contains(&body[0]));
            for body in Vec::from_iter(own.filter(|_| found.is_empty())) {
                let leaders = Vec::from_iter(
                    body.iter().copied().filter(|&home| distinct[usize::from(home)]),
                );
                if let Some(exact) = self.exact(&body, colours, quota)? {
                    found.push(exact);
                } else if leaders.len() < body.len()
                    && let Some(exact) = self.exact(&leaders, colours, quota)?
                {
                    found.push(exact);
                    found.extend(self.pairings(&body, &companions, &distinct, quota)?);
                }
            }
            found.retain(|&(_, gain)| gain > LEAST_GAIN);
            gain += found.iter().map(|&(_, gain)| gain).sum::<f64>();
            parts.push(found.into_iter().map(|(part, _)| part).collect());
        }
        Ok((parts, gain))
    }

    fn measured(&self, coordinate: Coordinate, quota: &mut Quota<'_>) -> Result<Candidate, Stop> {
        let size = coordinate.bits(self.group, quota)?;
        Ok(Candidate { told: size - coordinate.bits(self.next, quota)?, size, coordinate })
    }

    /// The smallest sets of one or two colours that together tell apart all the colours of an orbit,
    /// beyond what is `known`.
    fn colourings(
        &self,
        orbit: &[u8],
        mut known: Colouring,
        colours: &[u8],
        quota: &mut Quota<'_>,
    ) -> Result<Option<Vec<Candidate>>, Stop> {
        let at = |colours: &[u8], place: &u8| colours[usize::from(*place)];
        let count = |own: &[u8]| HashSet::<u8>::from_iter(orbit.iter().map(|p| at(own, p))).len();
        let own =
            Vec::from_iter(orbit.iter().copied().filter(|place| at(colours, place) == *place));
        let (mut offered, mut parts) = (Vec::new(), Vec::new());
        for (&a, &b) in own.iter().flat_map(|a| own.iter().map(move |b| (a, b))) {
            let marks = Vec::from_iter(colours.iter().map(|&c| u8::from(c == a || c == b)));
            if (a == b || (a < b && own.len() <= 8))
                && count(&refined(&known, &marks)) > count(&known)
            {
                let pieces = orbit.iter().filter(|place| at(&marks, place) == 1);
                let coordinate = Coordinate::coloured(pieces.map(|&place| (place, 0)));
                let size = coordinate.bits(self.group, quota)?;
                offered.push((marks, Candidate { coordinate, size, told: size }));
            }
        }
        offered.cold_sort_by(|a, b| a.1.size.total_cmp(&b.1.size));
        let slots = classes(&self.space.slots);
        for (marks, part) in
            offered.into_iter().take_while(|own| own.1.size <= self.table_bits - ROW_BITS)
        {
            // Where some places of a piece are, tells where its others are.
            let mut finer = known.clone();
            for turns in 0..slots.iter().map(Vec::len).max().unwrap_or(0) {
                let turned =
                    slots.iter().flat_map(|own| own.iter().cycle().skip(turns).take(own.len()));
                finer = refined(&finer, &Vec::from_iter(turned.map(|place| at(&marks, place))));
            }
            if count(&finer) > count(&known) {
                known = finer;
                parts.push(part);
            }
        }
        Ok((count(&known) >= own.len()).then_some(parts))
    }

    /// The coordinate that tells all there is to tell of some pieces, and what it tells beyond their
    /// colouring; `None` if it is too large, or the next subgroup mixes them with others.
    fn exact(
        &self,
        homes: &[u8],
        colours: &[u8],
        quota: &mut Quota<'_>,
    ) -> Result<Option<(Candidate, f64)>, Stop> {
        let by = |colours: &[u8]| {
            Coordinate::coloured(homes.iter().map(|&home| (home, colours[usize::from(home)])))
        };
        let (coloured, distinct) = (by(colours).bits(self.group, quota)?, self.space.distinct());
        let orbits = self.space.orbits(self.next.set);
        let has = |place: usize| homes.contains(&(place as u8));
        let is_closed = (0..orbits.len()).all(|place| has(place) == has(orbits[place].into()));
        if coloured > COSET_BITS || homes.is_empty() || !is_closed {
            return Ok(None);
        }
        let coordinate = match homes.iter().all(|&home| distinct[usize::from(home)]) {
            true => Coordinate::cosets(homes, &self.space.chain(self.next.set, homes, quota)?),
            false => by(&self.space.looks),
        };
        let exact = self.measured(coordinate, quota)?;
        let gain = exact.told - coloured;
        Ok((exact.size <= COSET_BITS).then_some((exact, gain)))
    }

    /// For each kind of identical pieces, those and the distinct ones that they are to go with.
    fn pairings(
        &self,
        body: &[u8],
        companions: &[Vec<u8>],
        distinct: &[bool],
        quota: &mut Quota<'_>,
    ) -> Result<Vec<(Candidate, f64)>, Stop> {
        let mut found = Vec::new();
        let partner = |&home: &u8| {
            companions[usize::from(home)].iter().copied().find(|&own| distinct[usize::from(own)])
        };
        for alike in classes(&self.space.looks) {
            let partners: Option<Vec<u8>> = alike.iter().map(partner).collect();
            if let Some(partners) = partners.filter(|_| alike.len() > 1 && body.contains(&alike[0]))
            {
                let pieces = alike.iter().map(|&own| (own, 0));
                let coordinate =
                    Coordinate::coloured(pieces.chain(partners.iter().map(|&p| (p, 1))));
                let part = self.measured(coordinate, quota)?;
                found.extend((part.size <= COSET_BITS).then_some((part.clone(), part.told)));
            }
        }
        Ok(found)
    }

    /// Joins parts for as long as they have at most `most` bits, or one already tells what the other does.
    fn packed(
        &self,
        mut parts: Vec<Candidate>,
        most: f64,
        quota: &mut Quota<'_>,
    ) -> Result<Vec<Candidate>, Stop> {
        let mut packed: Vec<Candidate> = Vec::new();
        parts.cold_sort_by(|a, b| b.size.total_cmp(&a.size));
        'parts: for part in parts {
            for earlier in packed.iter_mut().filter(|earlier| earlier.size <= most + 4.0) {
                let joined = earlier.coordinate.joined(&part.coordinate);
                if joined.bits(self.group, quota)? <= most.max(earlier.size) + 0.3 {
                    *earlier = self.measured(joined, quota)?;
                    continue 'parts;
                }
            }
            packed.push(part);
        }
        Ok(packed)
    }
}

/// For each place that `group` moves, those whose pieces stay at home whenever its own does.
fn companions(group: &Subgroup) -> Vec<Vec<u8>> {
    type PlaceSet = [u64; MOST_PLACES / 64];
    let has = |set: &PlaceSet, place: usize| set[place / 64] >> (place % 64) & 1 == 1;
    let places = group.chain.degree();
    let (mut sets, mut still) = (vec![[u64::MAX; _]; places], [u64::MAX; _]);
    for sample in group.samples().take(1000) {
        let mut home = PlaceSet::default();
        for (place, &at) in sample.iter().enumerate() {
            home[place / 64] |= u64::from(usize::from(at) == place) << (place % 64);
        }
        let at_home = sets.iter_mut().enumerate().filter(|own| has(&home, own.0));
        for set in at_home.map(|own| own.1).chain([&mut still]) {
            set.iter_mut().zip(home).for_each(|(own, home): (&mut u64, _)| *own &= home);
        }
    }
    let own = |set: &PlaceSet| {
        let others = (0..places).filter(|&place| has(set, place) && !has(&still, place));
        others.map(|place| place as u8).collect()
    };
    sets.iter().map(own).collect()
}

/// The colouring that tells apart what either does.
fn refined(one: &[u8], other: &[u8]) -> Colouring {
    let mut known = HashMap::new();
    one.iter()
        .zip(other)
        .zip(0..)
        .map(|(pair, place)| *known.entry(pair).or_insert(place))
        .collect()
}

/// The coordinates of each table, so that every one is in some; and what the best table tells.
fn tables(chosen: &[Candidate], most: f64, orbits: &[u8]) -> (Vec<[usize; 2]>, f64) {
    let orbit = |at: usize| orbits[usize::from(chosen[at].coordinate.pieces[0].0)];
    let told = |&[a, b]: &[usize; 2]| {
        // Coordinates of one small orbit tell much the same.
        let pieces = chosen[a].coordinate.pieces.len() + chosen[b].coordinate.pieces.len();
        let crowding = pieces as f64 / f64::from(sizes(orbits)[usize::from(orbit(a))]);
        let overlap = if orbit(a) == orbit(b) { 4.0 * crowding.min(1.0) } else { 0.0 };
        chosen[a].told + if a == b { 0.0 } else { (chosen[b].told - overlap).max(0.0) }
    };
    let all = (0..chosen.len()).flat_map(|a| (a..chosen.len()).map(move |b| [a, b]));
    let fits = |&[a, b]: &[usize; 2]| a == b || chosen[a].size + chosen[b].size <= most + 0.6;
    let (mut open, mut tables) = (Vec::from_iter(all.filter(fits)), Vec::new());
    let mut uses = vec![0; chosen.len()];
    while uses.contains(&0) || tables.len() < uses.len().min(3) {
        let worth = |pair @ &[a, b]: &[usize; 2]| {
            let is_new = uses[a] == 0 || uses[b] == 0;
            told(pair) - 2.0 * f64::from(uses[a] + uses[b]) + if is_new { 100.0 } else { 0.0 }
        };
        open.cold_sort_by(|a, b| worth(a).total_cmp(&worth(b)));
        let Some([a, b]) = open.pop() else { break };
        (uses[a], uses[b]) = (uses[a] + 1, uses[b] + 1);
        tables.push(if chosen[a].size < chosen[b].size { [b, a] } else { [a, b] });
        open.retain(|&[a, b]| a != b || uses[a] == 0);
    }
    let best = tables.iter().map(told).fold(0.0, f64::max);
    (tables, best)
}
