//! Symmetries through which an input is seen, each of which meets the chain in another way.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::super::basis::Basis;
use super::layout::PhaseLayout;
use super::subgroups::{PhaseStep, Positions, StepSpace, set_of};
use crate::analysis::Symmetry;
use crate::perm::members;
use crate::puzzle::Action;

const MOST_SYMMETRIES: usize = 120;
const MOST_VIEWS: usize = 24;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct View {
    /// For each place, the one as which it is seen.
    places: Vec<u8>,
    /// For each step as it is seen, the true one.
    pub steps: Vec<u8>,
}

impl View {
    /// The first changes nothing.
    pub fn all(basis: &Basis, space: &StepSpace, layouts: &[PhaseLayout]) -> Vec<Self> {
        let (Basis { puzzle, alphabet, .. }, steps) = (basis, &space.steps);
        let (mut views, mut seen) = (Vec::new(), HashSet::new());
        let mut consider = |view: Self| {
            let image = |layout: &PhaseLayout| {
                let own = Vec::from_iter(members(layout.sets[1]).map(|step| view.steps[step]));
                set_of((0..steps.len() as u8).map(|step| own.contains(&step)))
            };
            if seen.insert(Vec::from_iter(layouts.iter().take(2).map(image))) {
                views.push(view);
            }
        };
        consider(Self {
            places: (0..space.places() as u8).collect(),
            steps: (0..steps.len() as u8).collect(),
        });
        let most = if layouts.len() > 1 { MOST_SYMMETRIES } else { 1 };
        for symmetry in Symmetry::group(puzzle, None, most) {
            let conjugation = symmetry.conjugation(puzzle);
            let letter =
                |step: crate::puzzle::Move| match &puzzle.moves().rules[step.index()].action {
                    Action::Permute(own) => {
                        alphabet.letter(puzzle.moves().doing(&Action::Permute(conjugation(own)?))?)
                    }
                    _ => None,
                };
            let image = |step: &PhaseStep| {
                let word: Option<Vec<_>> =
                    alphabet.moves(&step.word).into_iter().map(letter).collect();
                let sources = alphabet.element(&word?);
                let undoes = |own: &PhaseStep| {
                    sources.iter().zip(0..).all(|(&from, to)| own.targets[usize::from(from)] == to)
                };
                steps.iter().position(undoes).map(|step| step as u8)
            };
            let images: Option<Vec<u8>> = steps.iter().map(image).collect();
            images
                .and_then(|images| Self::with_steps(space, images))
                .into_iter()
                .for_each(&mut consider);
        }
        views.truncate(MOST_VIEWS);
        views
    }

    /// `None` if it would part places that want the same.
    fn with_steps(space: &StepSpace, steps: Vec<u8>) -> Option<Self> {
        let mut places = vec![None; space.places()];
        // The image of one place of an orbit settles those of the others.
        let spread = |places: &[Option<u8>], first: usize, image: u8| {
            let (mut places, mut open) = (places.to_vec(), vec![(first, image)]);
            while let Some((place, image)) = open.pop() {
                let agrees = |(other, seen): (usize, &Option<u8>)| {
                    let is_alike = space.looks[other] == space.looks[place];
                    seen.is_none_or(|seen| {
                        (seen == image) == (other == place)
                            && is_alike
                                == (space.looks[usize::from(seen)]
                                    == space.looks[usize::from(image)])
                    })
                };
                if places[place] == Some(image) {
                    continue;
                }
                places.iter().enumerate().all(agrees).then(|| places[place] = Some(image))?;
                open.extend(space.steps.iter().zip(&steps).map(|(seen, &own)| {
                    (
                        space.steps[usize::from(own)].targets[place].into(),
                        seen.targets[usize::from(image)],
                    )
                }));
            }
            Some(places)
        };
        while let Some(first) = places.iter().position(Option::is_none) {
            places = (0..space.places() as u8).find_map(|image| spread(&places, first, image))?;
        }
        Some(Self { places: places.into_iter().flatten().collect(), steps })
    }

    pub fn of(&self, positions: &[u8]) -> Positions {
        let mut seen = positions.to_vec();
        for (&home, &at) in self.places.iter().zip(positions) {
            seen[usize::from(home)] = self.places[usize::from(at)];
        }
        seen
    }
}
