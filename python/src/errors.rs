//! Errors as the package's exceptions.

use assay_core::Error;
use pyo3::prelude::*;

pub fn raise(py: Python<'_>, error: Error) -> PyErr {
    let diagnostics = match &error {
        Error::Invalid(diagnostics) => serde_json::json!(diagnostics).to_string(),
        _ => "[]".to_owned(),
    };
    let arguments = (error.to_string(), error.exit_code(), diagnostics);
    let exception = py.import("assay._errors").and_then(|errors| errors.call_method1("from_native", arguments));
    exception.map_or_else(|failure| failure, PyErr::from_value)
}
