//! The native half of the Python package. It takes and gives plain text, tuples and dicts; the classes
//! that users see are in `python/permutant`.

mod arrays;
mod batch;
mod engine;
mod failure;
mod model;
mod results;
mod waiting;

use std::fmt::Write;

use pyo3::prelude::*;
use pyo3::types::PyString;

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<model::Model>()?;
    module.add_class::<model::Task>()?;
    module.add_class::<engine::Engine>()?;
    module.add_class::<batch::Batch>()?;
    module.add_class::<arrays::StateList>()?;
    module.add_function(wrap_pyfunction!(chart, module)?)?;
    module.add_function(wrap_pyfunction!(number_texts, module)?)?;
    module.add_function(wrap_pyfunction!(parse_size, module)?)?;
    module.add_function(wrap_pyfunction!(parse_time, module)?)?;
    module.add_function(wrap_pyfunction!(builtins, module)?)
}

#[pyfunction]
fn builtins() -> Vec<(&'static str, &'static str)> {
    permutant::builtins().iter().map(|builtin| (builtin.pattern, builtin.summary)).collect()
}

#[pyfunction]
fn chart(counts: Vec<u64>) -> String {
    let mut census = permutant::Census::default();
    census.counts = counts;
    census.chart()
}

/// The text of each state in an array of int64, with `/` after each `width` cells.
#[pyfunction]
fn number_texts<'py>(
    py: Python<'py>,
    array: &[u8],
    cells: usize,
    width: usize,
) -> Vec<Bound<'py, PyString>> {
    let mut text = String::new();
    let write = |state: &[[u8; 8]]| {
        text.clear();
        for (cell, &bytes) in state.iter().enumerate() {
            text.extend((cell > 0).then_some(if cell % width == 0 { '/' } else { ' ' }));
            match i64::from_ne_bytes(bytes) {
                digit @ 0..=9 => text.push(char::from(b'0' + digit as u8)),
                number => _ = write!(text, "{number}"),
            }
        }
        PyString::new(py, &text)
    };
    array.as_chunks().0.chunks(cells).map(write).collect()
}

#[pyfunction]
fn parse_size(text: &str) -> Option<u64> {
    permutant::parse_size(text)
}

/// In seconds.
#[pyfunction]
fn parse_time(text: &str) -> Option<f64> {
    permutant::parse_time(text).map(|time| time.as_secs_f64())
}
