//! `--table` and `--check` must name something, or a mistyped name would open the gate without looking.

use assay_model::{Project, Table};

use crate::{Error, Options};

pub(crate) fn validate(project: &Project, options: &Options) -> Result<(), Error> {
    project.require_checks().map_err(Error::Invalid)?;
    let tables = || project.tables.values().filter(|table| table.is_monitored()).map(|table| &table.name);
    if let Some(name) = options.tables.iter().find(|name| !tables().any(|known| known == *name)) {
        return Err(unknown("there is no monitored table", name, tables()));
    }
    let checks = || selected(project, options).flat_map(|table| &table.checks).map(|check| &check.name);
    match options.checks.iter().find(|name| !checks().any(|known| known == *name)) {
        Some(name) => Err(unknown("there is no check", name, checks())),
        None => Ok(()),
    }
}

/// The monitored tables that `options` asks for.
pub(crate) fn selected<'a>(project: &'a Project, options: &Options) -> impl Iterator<Item = &'a Table> {
    let is_named = |table: &Table| options.tables.is_empty() || options.tables.contains(&table.name);
    project.tables.values().filter(move |table| table.is_monitored() && is_named(table))
}

pub(crate) fn unknown<'a>(lead: &str, name: &str, known: impl IntoIterator<Item = &'a String>) -> Error {
    let near = assay_sql::did_you_mean(name, known.into_iter().map(String::as_str));
    Error::Usage(format!("{lead} `{name}`{}", near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default()))
}
