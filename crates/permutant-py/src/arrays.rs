//! Many states as the bytes of NumPy arrays: codes as uint32, and all else as int64.

use permutant::{Edge, Move, Puzzle, States};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyByteArray;

use crate::failure::{raised, raised_in, refusal};
use crate::model::Model;

pub type Bytes<'py> = Bound<'py, PyByteArray>;

#[pyclass(frozen, module = "permutant._native")]
pub struct StateList(pub Puzzle, pub States);

/// A `bytearray` makes an array that can be written to.
fn bytes<const SIZE: usize>(
    py: Python<'_>,
    count: usize,
    items: impl Iterator<Item = [u8; SIZE]>,
) -> PyResult<Bytes<'_>> {
    PyByteArray::new_with(py, count * SIZE, |all| {
        all.as_chunks_mut().0.iter_mut().zip(items).for_each(|(place, item)| *place = item);
        Ok(())
    })
}

pub fn numbers(py: Python<'_>, items: impl ExactSizeIterator<Item = i64>) -> PyResult<Bytes<'_>> {
    bytes(py, items.len(), items.map(i64::to_ne_bytes))
}

pub fn codes<'py>(py: Python<'py>, states: &States) -> PyResult<Bytes<'py>> {
    bytes(py, states.codes().len(), states.codes().map(u32::to_ne_bytes))
}

/// For each name in [`Model::moves`], its moves: one for each cost that a piece may have.
fn by_name(puzzle: &Puzzle) -> Vec<Vec<Move>> {
    let is_alike = |&a: &Move, &b: &Move| puzzle.move_name(a) == puzzle.move_name(b);
    puzzle.search_moves().chunk_by(is_alike).map(<[Move]>::to_vec).collect()
}

/// For each edge, its two ends and the place of its move in [`Model::moves`]; and for each, its cost.
pub fn edges<'py>(
    py: Python<'py>,
    puzzle: &Puzzle,
    edges: &[Edge],
) -> PyResult<(Bytes<'py>, Bytes<'py>)> {
    let firsts = Vec::from_iter(by_name(puzzle).iter().map(|moves| moves[0]));
    let place = |step| firsts.partition_point(|&first| first <= step) - 1;
    let rows = edges.iter().flat_map(|edge| [edge.from, edge.to, place(edge.step)]);
    Ok((
        bytes(py, 3 * edges.len(), rows.map(|number| (number as i64).to_ne_bytes()))?,
        numbers(py, edges.iter().map(|edge| puzzle.cost(&[edge.step]) as i64))?,
    ))
}

#[derive(FromPyObject)]
enum Sequences<'py> {
    Shared(String),
    /// A row of so many places in [`Model::moves`] for each state. -1 is no move.
    Each(Bound<'py, pyo3::types::PyBytes>, usize),
}

#[pymethods]
impl StateList {
    #[staticmethod]
    fn from_codes(py: Python<'_>, model: &Model, codes: &[u8]) -> PyResult<Self> {
        let codes = codes.as_chunks().0.iter().map(|&code| u32::from_ne_bytes(code));
        let states = py.detach(|| States::from_codes(&model.0, codes)).map_err(raised)?;
        Ok(Self(model.0.clone(), states))
    }

    #[staticmethod]
    fn from_texts(py: Python<'_>, model: &Model, texts: Vec<PyBackedStr>) -> PyResult<Self> {
        let read = |(index, text): (usize, &PyBackedStr)| {
            model.0.parse_state(text).map_err(|error| raised_in(&format!("state {index}"), &error))
        };
        let states =
            py.detach(|| texts.iter().enumerate().map(read).collect::<PyResult<Vec<_>>>())?;
        Ok(Self(model.0.clone(), States::of(&model.0, &states).map_err(raised)?))
    }

    fn __len__(&self) -> usize {
        self.1.len()
    }

    /// Their codes, the edges to them, and the costs of those.
    fn neighbours<'py>(&self, py: Python<'py>) -> PyResult<(Bytes<'py>, Bytes<'py>, Bytes<'py>)> {
        let near = py.detach(|| self.1.neighbours()).map_err(raised)?;
        let (edges, costs) = edges(py, &self.0, &near.edges)?;
        Ok((codes(py, &near.states)?, edges, costs))
    }

    /// The codes of the states after the moves.
    fn apply<'py>(&self, py: Python<'py>, moves: Sequences<'py>) -> PyResult<Bytes<'py>> {
        let after = match moves {
            Sequences::Shared(text) => py.detach(|| {
                let moves = self.0.parse_moves(&text)?;
                self.1.apply(|_| &moves)
            }),
            Sequences::Each(places, width) => {
                let (known, places) = (by_name(&self.0), places.as_bytes().as_chunks().0);
                let step = |&place: &[u8; 8]| match i64::from_ne_bytes(place) {
                    -1 => Ok(None),
                    place => match usize::try_from(place).ok().and_then(|place| known.get(place)) {
                        Some(moves) => Ok(Some(moves[0])),
                        None => Err(refusal(format!(
                            "there is no move {place}; the {} moves count from 0, and -1 is none",
                            known.len()
                        ))),
                    },
                };
                let steps = places.iter().map(step).collect::<PyResult<Vec<_>>>()?;
                let row = |index| steps.iter().skip(index * width).take(width).flatten().copied();
                py.detach(|| self.1.apply(|index| Vec::from_iter(row(index))))
            }
        };
        codes(py, &after.map_err(raised)?)
    }
}
