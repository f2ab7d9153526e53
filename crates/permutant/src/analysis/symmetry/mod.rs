//! Symmetries: the ways to rearrange the cells that map the searched moves onto themselves.
//!
//! The puzzle is drawn as a coloured [`Diagram`], whose automorphisms are found by
//! [`refinement`]. Twists are solved for afterwards. Each symmetry is checked
//! exactly, so a search that is cut short loses some, and never invents one.

mod count;
mod diagram;
mod finder;
mod refinement;
#[cfg(test)]
pub(crate) mod tests;

pub(crate) use count::count_symmetries;
use diagram::Diagram;
use finder::{Automorphism, find_group};

use crate::perm::{Change, ColdSort, Transform, add_twists, reflected};
use crate::puzzle::{Label, Piece, Puzzle, State};

/// A map of states that takes each move to a move of the same cost.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Symmetry {
    /// One for each cell that a searched move touches, in order of `to`. The pieces of other cells
    /// are left alone: neither moved nor renamed.
    pub changes: Vec<Change>,
    /// Whether each orientation is reversed before its twist is added.
    pub mirrors: bool,
    /// For each label, the label that it becomes and a further twist.
    pub renaming: Vec<Piece>,
}

impl Symmetry {
    /// A group of at most `most` symmetries, the identity first, that each permute the moves in
    /// another way. A product of two is one of them, but for a map that commutes with every move.
    ///
    /// With `fixed`, each renames the pieces so that it leaves that state as it is, and respects
    /// the blank, the blocks and the forbidden states. They are then exactly a group on the states
    /// joined to `fixed`, and keep distances from and to it. Without, only the moves are looked at
    /// and nothing is renamed.
    ///
    /// It gives up after about 50 ms of work, and on forbidden pairs of moves, with a subgroup.
    pub fn group(puzzle: &Puzzle, fixed: Option<&State>, most: usize) -> Vec<Self> {
        let found = Diagram::of(puzzle, fixed).map(|diagram| {
            let symmetry = |element: &Automorphism| Self::of(element, &diagram, puzzle, fixed);
            let group = find_group(&diagram, most, &|element| symmetry(element).is_some());
            group.iter().map(symmetry).collect::<Option<_>>()
        });
        found.flatten().unwrap_or_else(|| {
            vec![Self { changes: Vec::new(), mirrors: false, renaming: no_renaming(puzzle) }]
        })
    }

    /// What `piece` becomes on a change with this `twist`.
    pub fn carry(&self, puzzle: &Puzzle, piece: Piece, twist: u8) -> Piece {
        let Piece { label, orientation: turn } = self.renaming[usize::from(piece.label)];
        let modulus = puzzle.pieces().info(label).orientations;
        let own = reflected(piece.orientation, self.mirrors, modulus);
        Piece { label, orientation: add_twists(add_twists(own, twist, modulus), turn, modulus) }
    }

    pub fn image(&self, puzzle: &Puzzle, state: &State) -> State {
        let mut image = state.clone();
        for change in &self.changes {
            image.pieces[change.to] = self.carry(puzzle, state.pieces[change.from], change.twist);
        }
        image
    }

    /// The function that gives what a searched move becomes.
    pub fn conjugation(&self, puzzle: &Puzzle) -> impl Fn(&Transform) -> Option<Transform> {
        let mut by_source = vec![None; puzzle.cells()];
        self.changes.iter().for_each(|change| by_source[change.from] = Some(change));
        move |transform| {
            let image = |change: &Change| {
                let (to, from) = (by_source[change.to]?, by_source[change.from]?);
                let modulus = puzzle.pieces().cell_orientations[to.to];
                let own =
                    add_twists(reflected(change.twist, self.mirrors, modulus), to.twist, modulus);
                let twist = add_twists(own, reflected(from.twist, true, modulus), modulus);
                Some(Change { to: to.to, from: from.to, twist })
            };
            let changes: Option<Vec<_>> = transform.changes().iter().map(image).collect();
            Transform::from_changes(changes?)
        }
    }

    /// `None` if no renaming brings `fixed` back.
    fn of(
        element: &Automorphism,
        diagram: &Diagram,
        puzzle: &Puzzle,
        fixed: Option<&State>,
    ) -> Option<Self> {
        let change =
            |&from: &usize| Change { to: element.cells[from], from, twist: element.twists[from] };
        let mut changes: Vec<Change> = diagram.touched.iter().map(change).collect();
        changes.cold_sort_by_key(|change| change.to);
        let mut this = Self { changes, mirrors: element.mirrors, renaming: no_renaming(puzzle) };
        let Some(State { pieces, .. }) = fixed else { return Some(this) };
        let mut renaming = this.renaming.clone();
        for &Change { to, from, twist } in &this.changes {
            let (arrives, wanted) = (this.carry(puzzle, pieces[from], twist), pieces[to]);
            let modulus = puzzle.pieces().info(arrives.label).orientations;
            let back = reflected(arrives.orientation, true, modulus);
            let orientation = add_twists(wanted.orientation, back, modulus);
            renaming[usize::from(arrives.label)] = Piece { label: wanted.label, orientation };
        }
        this.renaming = renaming;
        let restores = |c: &Change| this.carry(puzzle, pieces[c.from], c.twist) == pieces[c.to];
        this.changes.iter().all(restores).then_some(this)
    }
}

fn no_renaming(puzzle: &Puzzle) -> Vec<Piece> {
    let labels = 0..puzzle.pieces().labels.len();
    labels.map(|label| Piece { label: label as Label, orientation: 0 }).collect()
}
