//! The native half of the Python package. It takes and gives plain text, tuples and dicts; the classes
//! that users see are in `python/permutant`.

mod engine;
mod failure;
mod model;
mod waiting;

use pyo3::prelude::*;

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<model::Model>()?;
    module.add_class::<model::Task>()?;
    module.add_class::<engine::Engine>()?;
    module.add_function(wrap_pyfunction!(chart, module)?)?;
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

#[pyfunction]
fn parse_size(text: &str) -> Option<u64> {
    permutant::parse_size(text)
}

/// In seconds.
#[pyfunction]
fn parse_time(text: &str) -> Option<f64> {
    permutant::parse_time(text).map(|time| time.as_secs_f64())
}
