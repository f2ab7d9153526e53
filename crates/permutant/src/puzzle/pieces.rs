//! The pieces that a puzzle has, and the checks that a state or a goal is made of them.

use std::collections::HashMap;

use super::setup::{NamedPiece, NamedWant, Part, Setup, SetupError};
use super::{Label, Pattern, Piece, State, Want};
use crate::error::{Error, ErrorKind};
use crate::perm::add_twists;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct LabelInfo {
    pub name: String,
    /// How many pieces bear it.
    pub count: usize,
    /// How many orientations such a piece shows. It divides that of any cell that it is in.
    pub orientations: u8,
}

/// A state or goal that the puzzle's pieces cannot make, and the cell that shows it.
#[derive(Clone, Debug)]
pub(crate) struct PieceError {
    pub cell: Option<usize>,
    pub error: Error,
}

impl PieceError {
    pub fn new(cell: Option<usize>, cause: String) -> Self {
        Self { cell, error: Error::new(ErrorKind::State, cause) }
    }
}

#[derive(Debug)]
pub(crate) struct Pieces {
    pub labels: Vec<LabelInfo>,
    /// For each cell, the ways in which a piece can lie there.
    pub cell_orientations: Vec<u8>,
    by_name: HashMap<String, Label>,
    noun: &'static str,
    /// The labels of which a state may have more than the solved state has.
    unlimited: Vec<Label>,
}

impl Pieces {
    pub(super) fn of(setup: &Setup) -> Result<Self, SetupError> {
        let mut pieces = Self {
            labels: Vec::new(),
            cell_orientations: cell_orientations(setup)?,
            by_name: HashMap::new(),
            noun: if setup.slide.is_some() && !setup.slides_by_piece() { "tile" } else { "piece" },
            unlimited: Vec::new(),
        };
        let coarser: HashMap<&str, u8> =
            setup.piece_orientations.iter().map(|(name, count)| (name.as_str(), *count)).collect();
        for (NamedPiece { label: name, .. }, &of_cell) in
            setup.solved.iter().zip(&pieces.cell_orientations)
        {
            let orientations = coarser.get(name.as_str()).copied().unwrap_or(of_cell);
            let label = *pieces.by_name.entry(name.clone()).or_insert_with(|| {
                pieces.labels.push(LabelInfo { name: name.clone(), count: 0, orientations });
                (pieces.labels.len() - 1) as Label
            });
            let info = &mut pieces.labels[usize::from(label)];
            info.count += 1;
            if info.orientations != orientations {
                return Err(Part::Solved.fault(
                    format!("the pieces labelled {name} lie in cells of different orientations"),
                    "give them different labels",
                ));
            }
        }
        // A board or its stacks may be full, but a blank that is left to its default is more likely a slip.
        let blank =
            setup.slide.as_ref().filter(|slide| setup.slides_by_piece() && slide.blank != "0");
        let empty =
            blank.map(|slide| &*slide.blank).or(setup.stacks.as_ref().map(|_| super::EMPTY));
        if let Some(name) = empty.filter(|name| pieces.label(name).is_none()) {
            pieces.by_name.insert(name.into(), pieces.labels.len() as Label);
            pieces.labels.push(LabelInfo { name: name.into(), count: 0, orientations: 1 });
        }
        for (index, (name, count)) in setup.piece_orientations.iter().enumerate() {
            let part = Part::PieceOrientations(index);
            pieces.find(name, part)?;
            if *count == 0 {
                return Err(part.fault(format!("{name} has 0 orientations"), "the least is 1"));
            }
        }
        // A piece that falls leaves a blank, and a goal of homes suits any pieces.
        let with_holes = setup.slide.iter().filter(|slide| !slide.holes.is_empty());
        pieces.unlimited = with_holes.filter_map(|slide| pieces.label(&slide.blank)).collect();
        if setup.stacks.as_ref().is_some_and(|stacks| !stacks.homes.is_empty()) {
            pieces.unlimited.extend(0..pieces.labels.len() as Label);
        }
        Ok(pieces)
    }

    pub fn cells(&self) -> usize {
        self.cell_orientations.len()
    }

    pub fn label(&self, name: &str) -> Option<Label> {
        self.by_name.get(name).copied()
    }

    pub fn info(&self, label: Label) -> &LabelInfo {
        &self.labels[usize::from(label)]
    }

    pub fn turned(&self, Piece { label, orientation }: Piece, turn: u8) -> Piece {
        match turn {
            0 => Piece { label, orientation },
            _ => Piece {
                label,
                orientation: add_twists(orientation, turn, self.info(label).orientations),
            },
        }
    }

    /// The label that `part` of a definition names.
    pub(super) fn find(&self, name: &str, part: Part) -> Result<Label, SetupError> {
        let fault = || part.fault(format!("no piece is labelled {name}"), "check `solved`");
        self.label(name).ok_or_else(fault)
    }

    /// "tile 7" or "piece 7".
    pub fn describe(&self, label: Label) -> String {
        format!("{} {}", self.noun, self.info(label).name)
    }

    pub fn resolve(&self, wants: &[NamedWant]) -> Result<Pattern, PieceError> {
        let resolve = |(cell, want): (usize, &NamedWant)| {
            let label = |name: &str| {
                self.label(name).ok_or_else(|| {
                    PieceError::new(Some(cell), format!("the puzzle has no {} {name}", self.noun))
                })
            };
            Ok(match want {
                NamedWant::Any => Want::Any,
                NamedWant::Label(name) => Want::Label(label(name)?),
                NamedWant::Piece(NamedPiece { label: name, orientation }) => {
                    Want::Piece(Piece { label: label(name)?, orientation: *orientation })
                }
            })
        };
        self.pattern(wants.iter().enumerate().map(resolve).collect::<Result<_, _>>()?)
    }

    /// Checks that some arrangement of the pieces matches `wants`.
    pub fn pattern(&self, mut wants: Vec<Want>) -> Result<Pattern, PieceError> {
        self.check(wants.iter().copied())?;
        for want in &mut wants {
            if let Want::Label(label) = *want
                && self.info(label).orientations == 1
            {
                *want = Want::Piece(Piece { label, orientation: 0 });
            }
        }
        Ok(wants)
    }

    pub(super) fn check_state(&self, state: &State) -> Result<(), PieceError> {
        self.check(state.pieces.iter().copied().map(Want::Piece))
    }

    pub fn check(&self, wants: impl ExactSizeIterator<Item = Want>) -> Result<(), PieceError> {
        if wants.len() != self.cells() {
            let cause = format!("{} cells, where the puzzle has {}", wants.len(), self.cells());
            return Err(PieceError::new(None, cause));
        }
        let mut counts = vec![0; self.labels.len()];
        let (mut surplus, mut complete) = (None, true);
        for (cell, want) in wants.enumerate() {
            let Some(label) = want.label() else {
                complete = false;
                continue;
            };
            self.check_cell(cell, label, want)?;
            counts[usize::from(label)] += 1;
            if counts[usize::from(label)] > self.info(label).count
                && !self.unlimited.contains(&label)
            {
                surplus = surplus.or(Some((cell, label)));
            }
        }
        surplus.map_or(Ok(()), |(cell, label)| {
            Err(PieceError::new(Some(cell), self.miscount(label, &counts, complete)))
        })
    }

    fn check_cell(&self, cell: usize, label: Label, want: Want) -> Result<(), PieceError> {
        let fault = |cause| Err(PieceError::new(Some(cell), cause));
        let Some(&LabelInfo { orientations, .. }) = self.labels.get(usize::from(label)) else {
            return fault("this belongs to another puzzle".into());
        };
        let of_cell = self.cell_orientations[cell];
        match want {
            Want::Piece(piece) if piece.orientation >= orientations => fault(format!(
                "{} has orientation {}, but its highest is {}",
                self.describe(label),
                piece.orientation,
                orientations - 1
            )),
            _ if !of_cell.is_multiple_of(orientations) => fault(format!(
                "{} has {orientations} orientations, and does not fit cell {}, which has {of_cell}",
                self.describe(label),
                cell + 1
            )),
            _ => Ok(()),
        }
    }

    fn miscount(&self, surplus: Label, counts: &[usize], complete: bool) -> String {
        let times = |count| match count {
            1 => "once".to_owned(),
            2 => "twice".to_owned(),
            _ => format!("{count} times"),
        };
        let mut cause =
            format!("{} appears {}", self.describe(surplus), times(counts[usize::from(surplus)]));
        if self.info(surplus).count > 1 {
            cause += &format!(" instead of {}", times(self.info(surplus).count));
        }
        let short = self.labels.iter().zip(counts).find(|(info, count)| **count < info.count);
        match short.filter(|_| complete) {
            // Empty places are seldom typed, so their number says nothing.
            Some((info, 0)) if self.info(surplus).name == super::EMPTY => {
                format!("piece {} is missing", info.name)
            }
            Some((info, 0)) => format!("{cause}, and {} is missing", info.name),
            Some((info, &count)) => format!("{cause}, and {} only {}", info.name, times(count)),
            None => cause,
        }
    }
}

fn cell_orientations(setup: &Setup) -> Result<Vec<u8>, SetupError> {
    let cells = setup.solved.len();
    match setup.orientations.len() {
        0 => Ok(vec![1; cells]),
        count if count != cells => Err(Part::Orientations.fault(
            format!("orientations are given for {count} cells, but the puzzle has {cells}"),
            "give one number for each cell",
        )),
        _ if setup.orientations.contains(&0) => Err(Part::Orientations
            .fault("a cell has 0 orientations", "write 1 where pieces do not turn")),
        _ => Ok(setup.orientations.clone()),
    }
}
