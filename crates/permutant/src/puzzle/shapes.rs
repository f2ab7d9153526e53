//! A board on which a move is that of a piece. A piece may cover several cells, keep to a lane, glide
//! until it is stopped, and fall into a hole. Like `apply`, this is written to be obviously right.

use super::limits::MAX_SHAPED_CELLS;
use super::setup::{Glide, Lane, Metric, Part, Setup, SetupError, SlideSetup};
use super::{Action, Board, Direction, Label, Layout, Piece, PieceError, Pieces, State};
use crate::perm::ColdSort;

/// Rows down, and columns to the right.
pub(crate) type Offset = [i16; 2];

/// Which piece a move takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Mover {
    pub label: Label,
    /// Where it is, if several pieces have the label.
    pub cell: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Blank,
    Wall,
    /// With the labels that it takes.
    Hole(Vec<Label>),
    Slider(Slider),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Slider {
    /// Its cells in reading order, from the first.
    pub shape: Vec<Offset>,
    /// With the rows or columns that its first cell may be in.
    pub lane: Option<(Lane, Vec<i16>)>,
    /// The labels of the holes that take it.
    pub holes: Vec<Label>,
}

#[derive(Debug)]
pub(crate) struct Shapes {
    /// For each label.
    pub roles: Vec<Role>,
    pub glide: Option<Glide>,
    pub metric: Metric,
    /// The walls and the holes, and blanks elsewhere.
    pub background: Vec<Piece>,
    /// For each cell.
    pub places: Vec<Offset>,
    compass: Vec<[Option<usize>; 4]>,
    layout: Layout,
    reading_order: Vec<usize>,
    is_rigid: bool,
}

/// What comes of one step of a piece, if no other piece is in the way.
pub(crate) enum Stride {
    To(Vec<usize>),
    Falls,
    /// It would fall into a hole that is not its own.
    Lost,
    Stopped,
}

impl Direction {
    pub fn offset(self) -> Offset {
        [[1, 0], [0, -1], [0, 1], [-1, 0]][self as usize]
    }
}

impl Slider {
    pub fn may_go(&self, way: Direction) -> bool {
        self.lane.as_ref().is_none_or(|&(lane, _)| way.offset()[lane as usize] == 0)
    }
}

impl Shapes {
    pub(super) fn of(
        setup: &Setup,
        slide: &SlideSetup,
        pieces: &Pieces,
        board: &Board,
        solved: &State,
    ) -> Result<Self, SetupError> {
        let (Some(layout), Some(compass)) = (setup.layout.clone(), board.compass.clone()) else {
            let help = "give a `layout`, and no edges but between neighbours in it";
            return Err(Part::Slide.fault("these pieces need a grid to slide on", help));
        };
        if layout.rows.len() * layout.width() > MAX_SHAPED_CELLS {
            let help = format!(
                "one with shapes, lanes, walls, holes or gliding has at most {MAX_SHAPED_CELLS} cells, gaps included"
            );
            return Err(Part::Solved.fault("the board is too large", help));
        }
        let mut places = vec![[0; 2]; pieces.cells()];
        layout.places().for_each(|(row, column, cell)| places[cell] = [row as i16, column as i16]);
        let roles = roles(slide, pieces, board.blank)?;
        let blank = Piece { label: board.blank, orientation: 0 };
        let fixed = |&piece: &Piece| {
            if let Role::Slider(_) = roles[usize::from(piece.label)] { blank } else { piece }
        };
        let mut this = Self {
            background: solved.pieces.iter().map(fixed).collect(),
            reading_order: layout.places().map(|place| place.2).collect(),
            metric: setup.metric.unwrap_or(Metric::Single),
            glide: slide.glide,
            is_rigid: slide.shapes,
            roles,
            places,
            compass,
            layout,
        };
        for (label, cells) in this.pieces(solved) {
            let (shape, first) = (this.shape_of(&cells), this.places[cells[0]]);
            let Role::Slider(slider) = &mut this.roles[usize::from(label)] else { continue };
            if shape.len() > 1 && !slider.holes.is_empty() {
                let cause = format!("{} is too large for a hole", pieces.describe(label));
                return Err(Part::Key("holes").fault(cause, "a hole takes pieces of one cell"));
            }
            slider.shape = shape;
            slider.lane.iter_mut().for_each(|(lane, lines)| lines.push(first[*lane as usize]));
        }
        Ok(this)
    }

    pub fn slider(&self, label: Label) -> Option<&Slider> {
        if let Role::Slider(slider) = &self.roles[usize::from(label)] { Some(slider) } else { None }
    }

    /// The pieces that can move, each with its cells in reading order.
    pub fn pieces(&self, state: &State) -> Vec<(Label, Vec<usize>)> {
        let mut all: Vec<(Label, Vec<usize>)> = Vec::new();
        for &cell in &self.reading_order {
            let label = state.pieces[cell].label;
            match all.iter_mut().rev().find(|own| self.is_rigid && own.0 == label) {
                Some(own) => own.1.push(cell),
                None => all.extend(self.slider(label).map(|_| (label, vec![cell]))),
            }
        }
        all
    }

    /// The same with only the first cell of each, which is quicker.
    pub fn first_cells(&self, state: &State) -> impl Iterator<Item = (Label, usize)> {
        let mut is_seen = vec![false; self.roles.len()];
        let all = self.reading_order.iter().map(|&cell| (state.pieces[cell].label, cell));
        all.filter(move |&(label, _)| {
            self.slider(label).is_some()
                && !std::mem::replace(&mut is_seen[usize::from(label)], self.is_rigid)
        })
    }

    /// How a move names the piece of this label whose first cell is `cell`.
    pub fn mover(&self, label: Label, cell: usize, pieces: &Pieces) -> Mover {
        Mover { label, cell: (!self.is_rigid && pieces.info(label).count > 1).then_some(cell) }
    }

    fn shape_of(&self, cells: &[usize]) -> Vec<Offset> {
        cells.iter().map(|&cell| self.between(cells[0], cell)).collect()
    }

    pub fn between(&self, from: usize, to: usize) -> Offset {
        [0, 1].map(|axis| self.places[to][axis] - self.places[from][axis])
    }

    pub fn shifted(&self, cell: usize, by: Offset) -> Option<usize> {
        let [row, column] = [0, 1].map(|axis| usize::try_from(self.places[cell][axis] + by[axis]));
        *self.layout.rows.get(row.ok()?)?.get(column.ok()?)?
    }

    /// The cells of `slider` with its first in `first`, if it can lie so on the empty board.
    pub fn lying(&self, slider: &Slider, first: usize) -> Option<Vec<usize>> {
        let is_open =
            |&cell: &usize| self.roles[usize::from(self.background[cell].label)] == Role::Blank;
        let cell = |&offset: &Offset| self.shifted(first, offset).filter(is_open);
        let in_lane =
            |(lane, lines): &(Lane, Vec<i16>)| lines.contains(&self.places[first][*lane as usize]);
        slider.lane.iter().all(in_lane).then_some(())?;
        let cells: Vec<usize> = slider.shape.iter().map(cell).collect::<Option<_>>()?;
        let is_cut = |&cell: &usize| {
            [Direction::Down, Direction::Right].into_iter().any(|way| {
                self.compass[cell][way as usize].is_none()
                    && self.shifted(cell, way.offset()).is_some_and(|other| cells.contains(&other))
            })
        };
        (!cells.iter().any(is_cut)).then_some(cells)
    }

    pub fn stride(&self, label: Label, cells: &[usize], way: Direction) -> Stride {
        let next = |&cell: &usize| self.compass[cell][way as usize];
        let slider = self
            .slider(label)
            .filter(|own| own.may_go(way) && cells.iter().all(|cell| next(cell).is_some()));
        let Some((slider, first)) = slider.zip(next(&cells[0])) else { return Stride::Stopped };
        match &self.roles[usize::from(self.background[first].label)] {
            Role::Hole(taken) if taken.contains(&label) => Stride::Falls,
            Role::Hole(_) if cells.len() == 1 => Stride::Lost,
            _ => self.lying(slider, first).map_or(Stride::Stopped, Stride::To),
        }
    }

    /// Checks that the walls and the holes are in place, and that each piece is whole and in its lane.
    pub(super) fn examine(&self, state: &State, pieces: &Pieces) -> Result<(), PieceError> {
        let fault = |cell: usize, label: Label, what: &str| {
            Err(PieceError::new(Some(cell), format!("{} {what}", pieces.describe(label))))
        };
        let mut counts = vec![0; self.roles.len()];
        for (cell, (piece, fixed)) in state.pieces.iter().zip(&self.background).enumerate() {
            counts[usize::from(piece.label)] += 1;
            let is_on_a_blank = self.roles[usize::from(fixed.label)] == Role::Blank;
            if piece != fixed && !(is_on_a_blank && self.slider(piece.label).is_some()) {
                let name = &pieces.info(if is_on_a_blank { piece.label } else { fixed.label }).name;
                return Err(PieceError::new(
                    Some(cell),
                    format!("{name} never moves, but this cell differs from the board's"),
                ));
            }
        }
        for (label, cells) in self.pieces(state) {
            let Some(slider) = self.slider(label) else { continue };
            if let Some(cell) = self.stray(&cells) {
                return fault(
                    cell,
                    label,
                    "is in two parts, or two pieces overlap or share a label",
                );
            } else if self.shape_of(&cells) != slider.shape {
                return fault(cells[0], label, "has another shape than the puzzle gives it");
            } else if self.lying(slider, cells[0]).is_none() {
                return fault(cells[0], label, "is out of its lane, or lies across a wall");
            }
        }
        let is_missing = |&label: &Label| {
            self.slider(label).is_some_and(|own| own.holes.is_empty())
                && counts[usize::from(label)] < pieces.info(label).count
        };
        match (0..self.roles.len() as Label).find(is_missing) {
            Some(label) => {
                Err(PieceError::new(None, format!("{} is missing", pieces.describe(label))))
            }
            None => Ok(()),
        }
    }

    /// One of `cells` that the others do not join to the first.
    fn stray(&self, cells: &[usize]) -> Option<usize> {
        let (mut joined, mut rest) = (vec![cells[0]], cells[1..].to_vec());
        while let Some(cell) = joined.pop() {
            joined.extend(rest.extract_if(.., |other| self.compass[cell].contains(&Some(*other))));
        }
        rest.first().copied()
    }

    /// In move order, each with its name and the label of its piece.
    pub(super) fn moves(
        &self,
        pieces: &Pieces,
        mut add: impl FnMut(String, Action, Option<Label>) -> Result<(), SetupError>,
    ) -> Result<(), SetupError> {
        if self.glide == Some(Glide::All) {
            return Direction::ALL
                .into_iter()
                .try_for_each(|way| add(way.letter().into(), Action::Tilt(way), None));
        }
        let offsets = self.offsets();
        for (label, info) in (0..).zip(&pieces.labels) {
            let Some(slider) = self.slider(label) else { continue };
            let extent = |axis: usize| {
                let each = || slider.shape.iter().map(|offset| offset[axis]);
                each().max().unwrap_or(0) - each().min().unwrap_or(0)
            };
            let room =
                [self.layout.rows.len() as i16 - extent(0), self.layout.width() as i16 - extent(1)];
            let fits = |by: Offset| {
                by[0].abs() < room[0]
                    && by[1].abs() < room[1]
                    && slider.lane.iter().all(|own| by[own.0 as usize] == 0)
            };
            let mut movers =
                Vec::from_iter((0..pieces.cells()).map(|cell| self.mover(label, cell, pieces)));
            movers.dedup();
            for mover in movers
                .into_iter()
                .filter(|own| own.cell.is_none_or(|cell| self.lying(slider, cell).is_some()))
            {
                let stem = mover
                    .cell
                    .map_or(info.name.clone(), |cell| format!("{}@{}", info.name, cell + 1));
                let lands =
                    |by: Offset| mover.cell.is_none_or(|cell| self.shifted(cell, by).is_some());
                for (by, letters) in offsets.iter().filter(|own| fits(own.0) && lands(own.0)) {
                    let way = Direction::ALL
                        .into_iter()
                        .find(|way| self.glide.is_some() && way.offset() == *by);
                    let action =
                        way.map_or(Action::Shift(mover, *by), |way| Action::Glide(mover, way));
                    add([&stem, "-", letters].concat(), action, Some(label))?;
                }
            }
        }
        Ok(())
    }

    /// How far one move may take a piece, the shortest first, each with its letters.
    fn offsets(&self) -> Vec<(Offset, String)> {
        let [rows, columns] = [self.layout.rows.len(), self.layout.width()].map(|side| side as i16);
        let all = (1 - rows..rows)
            .flat_map(|down| (1 - columns..columns).map(move |right| [down, right]));
        let is_a_move = |&[down, right]: &Offset| match self.metric {
            Metric::Piece => down != 0 || right != 0,
            Metric::Multi => (down == 0) != (right == 0),
            _ => down.abs() + right.abs() == 1,
        };
        let part = |amount: i16, [less, more]: [char; 2]| match (
            amount.abs(),
            if amount < 0 { less } else { more },
        ) {
            (0, _) => String::new(),
            (1, letter) => letter.into(),
            (amount, letter) => format!("{letter}{amount}"),
        };
        let named = |by: Offset| (by, part(by[0], ['U', 'D']) + &part(by[1], ['L', 'R']));
        let mut offsets = Vec::from_iter(all.filter(is_a_move).map(named));
        offsets.cold_sort_by(|(a, one), (b, other)| {
            (a[0].abs() + a[1].abs(), one).cmp(&(b[0].abs() + b[1].abs(), other))
        });
        offsets
    }
}

/// With no shapes yet.
fn roles(slide: &SlideSetup, pieces: &Pieces, blank: Label) -> Result<Vec<Role>, SetupError> {
    let slider = Slider { shape: Vec::new(), lane: None, holes: Vec::new() };
    let mut roles = vec![Role::Slider(slider); pieces.labels.len()];
    roles[usize::from(blank)] = Role::Blank;
    let mut edit = |name: &String, key: &'static str, change: &mut dyn FnMut(&mut Role, Label)| {
        let label = pieces.find(name, Part::Key(key))?;
        match &mut roles[usize::from(label)] {
            role @ Role::Slider(_) => change(role, label),
            _ => {
                let cause = format!("{name} is already the blank, a wall or a hole");
                return Err(Part::Key(key).fault(cause, "name another label"));
            }
        }
        Ok(label)
    };
    for name in &slide.walls {
        edit(name, "walls", &mut |role, _| *role = Role::Wall)?;
    }
    let mut holes = Vec::new();
    for (name, taken) in &slide.holes {
        let labels = taken.iter().map(|name| pieces.find(name, Part::Key("holes")));
        let labels: Vec<Label> = labels.collect::<Result<_, _>>()?;
        holes.push(edit(name, "holes", &mut |role, _| *role = Role::Hole(labels.clone()))?);
    }
    for ((_, taken), &hole) in slide.holes.iter().zip(&holes) {
        for name in taken {
            edit(name, "holes", &mut |role, _| {
                if let Role::Slider(slider) = role {
                    slider.holes.push(hole);
                }
            })?;
        }
    }
    for (name, lane) in &slide.lanes {
        edit(name, "lanes", &mut |role, _| {
            if let Role::Slider(slider) = role {
                slider.lane = Some((*lane, Vec::new()));
            }
        })?;
    }
    Ok(roles)
}
