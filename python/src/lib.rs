//! The native part of the Python package. `assay/_assay.pyi` has its types, and the rest of that folder its public form.

mod errors;
mod judgement;
mod rows;
mod worker;

use std::ffi::OsString;

use assay_core::{Error, Report, render};
use pyo3::prelude::*;

#[cfg(feature = "wheel")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs the `assay` command, which `program` starts again, and gives its exit code.
#[pyfunction]
fn command(py: Python<'_>, program: Vec<OsString>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| assay_cli::main(program, arguments))
}

/// A report's JSON in another form.
#[pyfunction]
fn rendered(py: Python<'_>, report: &str, form: &str) -> PyResult<String> {
    let report = serde_json::from_str::<Report>(report).map_err(|error| Error::Usage(error.to_string()));
    let text = report.and_then(|report| match form {
        "html" => Ok(render::html(&report)),
        "junit" => render::junit(&report),
        _ => Ok(render::text(&report, false)),
    });
    text.map_err(|error| errors::raise(py, error))
}

#[pymodule]
fn _assay(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<judgement::Judgement>()?;
    module.add_class::<rows::Batches>()?;
    module.add_function(wrap_pyfunction!(command, module)?)?;
    module.add_function(wrap_pyfunction!(judgement::judge, module)?)?;
    module.add_function(wrap_pyfunction!(rendered, module)?)
}
