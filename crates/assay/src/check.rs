//! Judging a project.

use assay_engine::JudgedRows;
use assay_model::Report;
use assay_sql::did_you_mean;
use chrono::Utc;

use crate::{Error, Options, Project};

/// Judges a project's tables. It never publishes.
pub fn check(project: &Project, options: &Options) -> Result<Report, Error> {
    Ok(judge(project, options, |_| {})?.0)
}

/// Describes how a project's tables would be judged: their lookups, and each check's verdict.
pub fn explain(project: &Project, options: &Options) -> Result<String, Error> {
    assay_engine::explain(project.model(), &engine_options(project, options)?).map_err(|_| Error::Cancelled)
}

/// The report, and the rows of each of its tables.
pub(crate) fn judge(
    project: &Project,
    options: &Options,
    adjust: impl FnOnce(&mut assay_engine::Options),
) -> Result<(Report, Vec<Option<JudgedRows>>), Error> {
    let mut options = engine_options(project, options)?;
    adjust(&mut options);
    let judged = assay_engine::judge(project.model(), &options).map_err(|_| Error::Cancelled)?;
    let (tables, rows) = judged.into_iter().map(|judged| (judged.report, judged.rows)).unzip();
    Ok((Report::new(uuid::Uuid::now_v7().to_string(), options.now, tables), rows))
}

/// Refuses a name that selects nothing, as a run of nothing would open the gate.
fn engine_options(project: &Project, options: &Options) -> Result<assay_engine::Options, Error> {
    let Options { tables, checks, .. } = options;
    require("monitored table", tables, &Vec::from_iter(project.checks().map(|(table, _)| table)))?;
    let chosen = project.checks().filter(|(table, _)| tables.is_empty() || tables.iter().any(|name| name == table));
    require("check", checks, &Vec::from_iter(chosen.flat_map(|(_, checks)| checks)))?;
    Ok(assay_engine::Options {
        tables: tables.clone(),
        checks: checks.clone(),
        now: options.now.unwrap_or_else(Utc::now),
        plan: options.plan,
        control: options.control.clone(),
        ..assay_engine::Options::default()
    })
}

fn require(kind: &str, wanted: &[String], known: &[&str]) -> Result<(), Error> {
    let Some(name) = wanted.iter().find(|name| !known.contains(&name.as_str())) else { return Ok(()) };
    let help = did_you_mean(name, known.iter().copied()).map(|near| format!("; did you mean `{near}`?"));
    Err(Error::Usage(format!("there is no {kind} `{name}`{}", help.unwrap_or_default())))
}
