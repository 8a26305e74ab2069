//! A run, and what it leaves.

use std::path::PathBuf;
use std::sync::Arc;

use assay_core::{Awaiting, Error, Options, ProjectSource, Side, render};
use pyo3::prelude::*;
use serde::Deserialize;

use crate::errors::raise;
use crate::rows::{self, Batches};
use crate::worker::interruptibly;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Request {
    /// The project itself, if it is no file.
    project: serde_json::Value,
    publish: bool,
    select: Vec<String>,
    checks: Vec<String>,
    now: Option<String>,
    sample: Option<u64>,
    history: bool,
    store: Option<String>,
    keep_rows: bool,
}

impl Request {
    fn options(&self) -> Result<Options, Error> {
        let now = self.now.as_deref().map(str::parse).transpose();
        let now = now.map_err(|error| Error::Usage(format!("`now` is not a time: {error}")))?;
        let options = Options::default().history(self.history);
        let options = self.select.iter().fold(options, Options::table);
        let options = self.checks.iter().fold(options, Options::check);
        let options = self.store.iter().fold(options, Options::store);
        let options = self.sample.into_iter().fold(options, Options::sample);
        Ok(now.into_iter().fold(options, Options::now))
    }
}

#[pyclass(frozen, module = "assay._assay")]
pub struct Judgement {
    judgement: Arc<assay_core::Judgement>,
    #[pyo3(get)]
    warnings: Vec<String>,
}

/// Judges the project at `path`, or the one in the JSON `request`, with these tables' rows in place of their sources.
#[pyfunction]
pub fn judge(
    py: Python<'_>,
    path: Option<PathBuf>,
    tables: Vec<(String, Bound<'_, PyAny>)>,
    request: &str,
) -> PyResult<Judgement> {
    let request = serde_json::from_str::<Request>(request);
    let request = request.map_err(|error| raise(py, Error::Usage(format!("an argument is invalid: {error}"))))?;
    let options = request.options().map_err(|error| raise(py, error))?;
    let Request { project, store, publish, keep_rows, .. } = request;

    // Before the streams are read, as some can be read only once.
    let names: Vec<_> = tables.iter().map(|(name, _)| name.clone()).collect();
    let awaiting = interruptibly(py, move |_| {
        let source = path.as_deref().map_or(ProjectSource::Value(&project), ProjectSource::Path);
        Awaiting::load(source, &names, store.as_deref())
    })?;
    let given = tables.iter().map(|(name, table)| Ok((name.clone(), rows::import(name, table)?)));
    let project = awaiting.with_rows(given.collect::<PyResult<Vec<_>>>()?);

    let warnings = project.warnings().iter().map(ToString::to_string).collect();
    let judgement = interruptibly(py, move |control| {
        let options = options.control(control);
        match (publish, keep_rows) {
            (false, false) => assay_core::check(&project, &options).map(Into::into),
            (false, true) => assay_core::check_with_rows(&project, &options),
            (true, false) => assay_core::run(&project, &options).map(Into::into),
            (true, true) => assay_core::run_with_rows(&project, &options),
        }
    })?;
    Ok(Judgement { judgement: Arc::new(judgement), warnings })
}

#[pymethods]
impl Judgement {
    fn json(&self) -> String {
        render::json(&self.judgement.report)
    }

    fn exit_code(&self) -> u8 {
        self.judgement.report.exit_code()
    }

    fn accepted(&self, py: Python<'_>, table: String) -> PyResult<Batches> {
        self.take(py, table, Side::Accepted)
    }

    fn rejected(&self, py: Python<'_>, table: String, mask_sensitive: bool) -> PyResult<Batches> {
        self.take(py, table, Side::Rejected { mask_sensitive })
    }

    fn violations(&self, py: Python<'_>) -> PyResult<Batches> {
        let judgement = self.judgement.clone();
        interruptibly(py, move |control| judgement.violations(&control)).map(Batches)
    }
}

impl Judgement {
    fn take(&self, py: Python<'_>, table: String, side: Side) -> PyResult<Batches> {
        let judgement = self.judgement.clone();
        interruptibly(py, move |control| judgement.rows(&table, side, &control)).map(Batches)
    }
}
