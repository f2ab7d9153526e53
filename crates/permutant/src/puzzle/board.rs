//! The graph on which pieces slide into a blank.

use super::pieces::Pieces;
use super::setup::{Part, Setup, SetupError, SlideSetup};
use super::{Direction, Label, Layout};

#[derive(Debug)]
pub(crate) struct Board {
    pub blank: Label,
    /// For each cell, the cells that it touches, in order.
    pub neighbours: Vec<Vec<usize>>,
    /// For each cell, the cell that it touches in each direction. `None` unless every edge joins
    /// neighbours in the layout.
    pub compass: Option<Vec<[Option<usize>; 4]>>,
}

impl Board {
    pub(super) fn of(
        setup: &Setup,
        slide: &SlideSetup,
        pieces: &Pieces,
    ) -> Result<Self, SetupError> {
        let blank = pieces.label(&slide.blank).ok_or_else(|| {
            Part::Slide.fault(
                format!("the blank is {}, but no cell of the solved state holds it", slide.blank),
                "name a label that the solved state has",
            )
        })?;
        let drawn = setup.layout.as_ref().map(Layout::neighbours);
        let mut neighbours = match (&slide.edges, &drawn) {
            (Some(edges), _) => join(edges, pieces.cells())?,
            (None, Some(drawn)) => {
                drawn.iter().map(|d| d.iter().flatten().copied().collect()).collect()
            }
            (None, None) => {
                return Err(Part::Slide
                    .fault("nothing says which cells touch", "give a `layout`, or `edges`"));
            }
        };
        for &(a, b) in &slide.barriers {
            if !neighbours.get(a).is_some_and(|touching| touching.contains(&b)) {
                let cause = format!("there can be no wall between cells {} and {}", a + 1, b + 1);
                return Err(Part::Key("walls")
                    .fault(cause, "name two cells that touch, and each pair once"));
            }
            neighbours[a].retain(|&other| other != b);
            neighbours[b].retain(|&other| other != a);
        }
        for (cell, touching) in neighbours.iter_mut().enumerate() {
            touching.sort_unstable();
            touching.dedup();
            let turns = &pieces.cell_orientations;
            if let Some(other) = touching.iter().find(|&&other| turns[other] != turns[cell]) {
                return Err(Part::Slide.fault(
                    format!(
                        "cells {} and {} touch, but differ in orientations",
                        cell + 1,
                        other + 1
                    ),
                    "give cells that touch the same number",
                ));
            }
        }
        let compass = drawn.and_then(|drawn| compass(drawn, &neighbours));
        Ok(Self { blank, neighbours, compass })
    }

    /// The cell that `cell` touches in `direction`.
    pub fn beside(&self, cell: usize, direction: Direction) -> Option<usize> {
        self.compass.as_ref()?[cell][direction as usize]
    }

    /// `cell`, and the cells that lie beyond it in a straight line.
    pub fn line(&self, cell: usize, direction: Direction) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(cell), move |&cell| self.beside(cell, direction))
    }

    /// The most tiles that can slide together as the blank goes in `direction`.
    pub(super) fn longest_line(&self, direction: Direction) -> usize {
        let is_end = |&cell: &usize| self.beside(cell, direction.opposite()).is_none();
        let ends = (0..self.neighbours.len()).filter(is_end);
        ends.map(|end| self.line(end, direction).count() - 1).max().unwrap_or(0)
    }

    /// Whether the moves are D, L, R and U.
    pub(super) fn is_lettered(&self, pieces: &Pieces) -> bool {
        self.compass.is_some() && pieces.info(self.blank).count == 1
    }
}

fn join(edges: &[(usize, usize)], cells: usize) -> Result<Vec<Vec<usize>>, SetupError> {
    let mut neighbours = vec![Vec::new(); cells];
    for (index, &(a, b)) in edges.iter().enumerate() {
        if a == b || a.max(b) >= cells {
            return Err(Part::Edge(index).fault(
                format!("there can be no edge from cell {} to cell {}", a + 1, b + 1),
                format!("an edge joins two different cells from 1 to {cells}"),
            ));
        }
        neighbours[a].push(b);
        neighbours[b].push(a);
    }
    Ok(neighbours)
}

fn compass(
    mut drawn: Vec<[Option<usize>; 4]>,
    neighbours: &[Vec<usize>],
) -> Option<Vec<[Option<usize>; 4]>> {
    for (around, touching) in drawn.iter_mut().zip(neighbours) {
        *around = around.map(|cell| cell.filter(|cell| touching.contains(cell)));
        if around.iter().flatten().count() != touching.len() {
            return None;
        }
    }
    Some(drawn)
}
