//! For moves that part two pairs of neighbours and join the same four pieces anew, as reversals do.
//!
//! The broken adjacencies and those that are wanted fall into alternating cycles, and a cycle of k
//! takes k - 1 such moves. The most cycles are hard to find, but few can be of two, and the rest have
//! three or more (Kececioglu and Sankoff, 1995).

use std::sync::Arc;

use super::{Geometry, Heuristic, Rate, Subject, UNREACHABLE};
use crate::space::Objective;

const MOST_PLACES: usize = 64;

struct ShortCycles {
    objective: Arc<Objective>,
    geometry: Arc<Geometry>,
    /// For each field, the place that wants it.
    homes: Vec<u8>,
    /// For each place, a bit for each neighbour.
    neighbours: [u64; MOST_PLACES],
    rate: Rate,
}

pub(super) fn build(subject: &Subject<'_>) -> Option<Arc<dyn Heuristic>> {
    let (Subject { operators, objective, .. }, geometry) = (*subject, subject.geometry?);
    let fits = geometry.fixed() < MOST_PLACES && geometry.partners.iter().all(|own| own.len() <= 2);
    let homes = geometry.homes(objective).filter(|_| fits)?;
    let mut neighbours = [0_u64; MOST_PLACES];
    neighbours
        .iter_mut()
        .zip(&geometry.partners)
        .for_each(|(bits, own)| *bits = own.iter().map(|place| 1 << place).sum());
    let (mut images, mut rejoins) = (Vec::from_iter(0..=geometry.fixed()), true);
    let rate = Rate::of(operators, |operator| {
        geometry.with_images(operator, &mut images, |images| {
            let is_parted =
                |&&(a, b): &&(usize, usize)| neighbours[images[a]] >> images[b] & 1 == 0;
            let parted = geometry.pairs.iter().filter(is_parted).count();
            // If each piece keeps its number of neighbours, those that lose one gain one.
            rejoins &= parted <= 2
                && (0..images.len()).all(|place| {
                    neighbours[place].count_ones() == neighbours[images[place]].count_ones()
                });
            parted.min(1)
        })
    })?;
    let homes = homes.into_iter().map(|home| home as u8).collect();
    rejoins.then(|| {
        Arc::new(ShortCycles {
            objective: objective.clone(),
            geometry: geometry.clone(),
            homes,
            neighbours,
            rate,
        }) as _
    })
}

impl Heuristic for ShortCycles {
    fn description(&self) -> String {
        "the short cycles of the broken adjacencies".into()
    }

    fn estimate(&self, state: &[u32], _scratch: &mut Vec<u32>) -> u32 {
        let (Self { objective, geometry, neighbours, .. }, points) =
            (self, self.geometry.fixed() + 1);
        let (mut homes, mut beside) = ([0; MOST_PLACES], [0_u64; MOST_PLACES]);
        for (place, home) in homes[..points].iter_mut().enumerate() {
            *home = self.homes[geometry.shown(objective, state, place) as usize];
        }
        if homes.iter().fold(0, |most, &home| home.max(most)) == points as u8 {
            return UNREACHABLE;
        }
        let pairs = || {
            geometry.pairs.iter().map(|&(a, b)| {
                [a, b].map(|place| usize::from(homes[place % MOST_PLACES]) % MOST_PLACES)
            })
        };
        for [a, b] in pairs() {
            beside[a] |= 1 << b;
            beside[b] |= 1 << a;
        }
        let (mut gaps, mut in_twos) = (0, 0);
        for [a, b] in pairs() {
            let [of_a, of_b] = [a, b].map(|home| neighbours[home] & !beside[home]);
            let broken = |home: usize| beside[home % MOST_PLACES] & !neighbours[home % MOST_PLACES];
            let across =
                broken(of_a.trailing_zeros() as usize) | broken((of_a | 1).ilog2() as usize);
            let is_gap = neighbours[a] >> b & 1 == 0;
            gaps += u64::from(is_gap);
            in_twos += u64::from(is_gap & (across & of_b != 0));
        }
        let twos = in_twos / 2;
        self.rate.bound(gaps - twos - (gaps - 2 * twos) / 3)
    }
}
