//! A puzzle, and what all the inputs of one call share.

use std::path::PathBuf;

use permutant::{Closure, Collection, Format, Metric, Move, Notation, Puzzle, Request};
use pyo3::prelude::*;

use crate::failure::{raised, raised_in, refusal};

/// A word, its label, its rank, its turn, its colour, whether it is a blank, and its facets.
type Token = (String, String, f32, Option<f32>, Option<Colour>, bool, Vec<(Colour, Vec<[f32; 2]>)>);
type Colour = (u8, u8, u8);

/// Whether it is a stack, the places of the cells, the links between them, and their outlines.
type Figure = (bool, Vec<[f32; 2]>, Vec<(usize, usize)>, Vec<Vec<[f32; 2]>>);

#[pyclass(frozen, module = "permutant._native")]
pub struct Model(pub Puzzle);

#[pyclass(frozen, module = "permutant._native")]
pub struct Task(pub Request);

pub fn chosen<T: Copy>(option: &str, name: &str, choices: &[(&str, T)]) -> PyResult<T> {
    choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1).ok_or_else(|| {
        let names: Vec<&str> = choices.iter().map(|choice| choice.0).collect();
        refusal(format!("{option} cannot be {name:?}; it is one of {}", names.join(", ")))
    })
}

pub fn names(puzzle: &Puzzle, moves: &[Move]) -> Vec<String> {
    puzzle.move_names(moves).map(str::to_owned).collect()
}

#[pymethods]
impl Model {
    #[staticmethod]
    fn load(py: Python<'_>, source: PathBuf, kind: Option<String>) -> PyResult<Self> {
        let puzzle = py.detach(|| match kind {
            None => Puzzle::load(&source).map_err(raised),
            Some(kind) => match Collection::load(&source).map_err(raised)? {
                Some(collection) => collection.puzzle(&kind).map_err(raised),
                None => Err(refusal(
                    "type picks a puzzle of Kaggle's puzzle_info.csv, and this is none",
                )),
            },
        });
        puzzle.map(Self)
    }

    #[staticmethod]
    fn from_definition(py: Python<'_>, text: &str) -> PyResult<Self> {
        py.detach(|| Puzzle::from_definition(text)).map(Self).map_err(raised)
    }

    /// The board of the first of `states` that shows a shape.
    #[staticmethod]
    fn slide_for(states: Vec<String>) -> PyResult<Option<Self>> {
        Ok(Puzzle::slide_for(&states).map_err(raised)?.map(Self))
    }

    fn adjusted(
        &self,
        closure: Option<&str>,
        metric: Option<&str>,
        notation: Option<&str>,
    ) -> PyResult<Self> {
        let mut puzzle = self.0.clone();
        if let Some(name) = closure {
            let choices = [
                ("none", Closure::None),
                ("inverses", Closure::Inverses),
                ("powers", Closure::Powers),
            ];
            puzzle = puzzle.with_closure(chosen("closure", name, &choices)?).map_err(raised)?;
        }
        if let Some(name) = metric {
            let help = "it is one of half, quarter, single, multi, piece";
            let unknown = || refusal(format!("metric cannot be {name:?}; {help}"));
            puzzle =
                puzzle.with_metric(Metric::named(name).ok_or_else(unknown)?).map_err(raised)?;
        }
        if let Some(name) = notation {
            let choices = [("blank", Notation::Blank), ("tile", Notation::Tile)];
            puzzle = puzzle.with_notation(chosen("notation", name, &choices)?).map_err(raised)?;
        }
        Ok(Self(puzzle))
    }

    fn restricted(&self, moves: &str) -> PyResult<Self> {
        self.0.with_listed_moves(moves).map(Self).map_err(|error| raised_in("moves", &error))
    }

    /// `None` unless the goals bring labels of their own.
    fn relabelled(
        &self,
        from: Option<&str>,
        to: Vec<String>,
        first: Option<&str>,
    ) -> PyResult<Option<Self>> {
        let puzzle = self.0.with_labels_for(from, &to, first).map_err(|e| raised_in("to", &e))?;
        Ok(puzzle.map(Self))
    }

    fn task(
        &self,
        from: Option<&str>,
        to: Vec<String>,
        wildcards: usize,
        then: Vec<String>,
        free: Option<&str>,
    ) -> PyResult<Task> {
        let puzzle = &self.0;
        let from = from.map(|text| puzzle.parse_state(text).map_err(|e| raised_in("from_", &e)));
        let goals = to.iter().map(|text| puzzle.parse_goal(text).map_err(|e| raised_in("to", &e)));
        let goals = goals.collect::<PyResult<Vec<_>>>()?;
        let request = Request::new(puzzle, from.transpose()?, goals, Some(wildcards));
        let request = then
            .iter()
            .try_fold(request, |so_far, text| so_far.then(text))
            .map_err(|e| raised_in("then", &e))?;
        free.into_iter()
            .try_fold(request, Request::with_free)
            .map(Task)
            .map_err(|e| raised_in("free", &e))
    }

    #[getter]
    fn cell_names(&self) -> Vec<Option<&str>> {
        (0..self.0.cells()).map(|cell| self.0.cell_name(cell)).collect()
    }

    #[getter]
    fn goal_names(&self) -> Vec<&str> {
        self.0.goal_names().collect()
    }

    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    #[getter]
    fn cells(&self) -> usize {
        self.0.cells()
    }

    #[getter]
    fn moves(&self) -> Vec<String> {
        let mut names = names(&self.0, &self.0.search_moves());
        // Where pieces have costs, a move is there once for each.
        names.dedup();
        names
    }

    #[getter]
    fn is_pictured(&self) -> bool {
        self.0.is_pictured()
    }

    #[getter]
    fn is_family(&self) -> bool {
        self.0.is_family()
    }

    fn piece_words(&self) -> Vec<String> {
        self.0.piece_words()
    }

    fn definition(&self) -> PyResult<String> {
        self.0.export(Format::Toml).map_err(raised)
    }

    fn figure(&self) -> Figure {
        let figure = self.0.figure();
        (figure.is_stack, figure.places, figure.links, figure.outlines)
    }

    fn tokens(&self, state: &str) -> PyResult<Vec<Token>> {
        let tokens =
            self.0.parse_state(state).and_then(|state| self.0.tokens(&state)).map_err(raised)?;
        let plain = |t: permutant::Token| {
            let facets = t.facets.into_iter().map(|(colour, corners)| (colour.into(), corners));
            (
                t.word,
                t.label,
                t.rank,
                t.turn,
                t.colour.map(Into::into),
                t.is_blank,
                facets.collect(),
            )
        };
        Ok(tokens.into_iter().map(plain).collect())
    }

    /// The state after the moves, on one line.
    fn apply(&self, py: Python<'_>, state: &str, moves: &str) -> PyResult<String> {
        let puzzle = &self.0;
        let end = py.detach(|| puzzle.apply_text(&puzzle.parse_state(state)?, moves));
        end.map(|end| puzzle.format_state(&end)).map_err(raised)
    }
}

#[pymethods]
impl Task {
    /// Why the moves do not solve the input, if they do not; their number; and their cost.
    fn check(&self, input: &str, moves: &str) -> PyResult<(Option<String>, usize, u64)> {
        let (puzzle, (start, goal)) = (&self.0.puzzle, self.0.ends_of(input).map_err(raised)?);
        let moves = puzzle.priced(&start, &puzzle.parse_moves(moves).map_err(raised)?);
        Ok((puzzle.fault_of(&start, &goal, &moves), moves.len(), puzzle.cost(&moves)))
    }
}
