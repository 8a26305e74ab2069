//! Profiles, and their place in the history.

use assay_insight::profile::Profile;
use assay_model::{SourceSpec, Table};

use super::table_of;
use crate::history::Address;
use crate::{Error, Options, Project};

/// Describes the columns of a project's table.
pub fn profile(project: &Project, table: &str, options: &Options) -> Result<Profile, Error> {
    describe(table_of(project, table)?, options)
}

/// Describes the columns of a file, a glob, a folder or a URL.
pub fn profile_source(source: &str, options: &Options) -> Result<Profile, Error> {
    let path = std::path::Path::new(source);
    if path.is_dir() && crate::project_file(path).is_file() {
        return Err(Error::Usage(format!("{source} is a project; name one of its tables with --table")));
    }
    // What stands before an `@` or after a `?` in a URL may be a secret.
    let name = if source.contains("://") { "source" } else { source };
    let source = SourceSpec { location: source.to_owned(), ..SourceSpec::default() };
    describe(&Table { name: name.to_owned(), source, ..Table::default() }, options)
}

fn describe(table: &Table, options: &Options) -> Result<Profile, Error> {
    Ok(assay_insight::profile::profile(table, options.time(), &|| options.control.is_cancelled())?)
}

/// Adds a profile to the project's history, if `options` keep one.
pub fn record_profile(project: &Project, profile: &Profile, options: &Options) -> Result<(), Error> {
    let Some(address) = Address::for_run(&project.model().root, options)? else { return Ok(()) };
    let connection = address.connect()?;
    connection.call(connection.store.record_profile(&profile.table, profile.taken_at, profile))
}

/// A table's newest recorded profiles, newest first, with the columns that are sensitive today masked.
pub fn recorded_profiles(project: &Project, table: &str, limit: u32, options: &Options) -> Result<Vec<Profile>, Error> {
    let settings = &table_of(project, table)?.columns;
    let sensitive = Vec::from_iter(settings.iter().filter(|(_, it)| it.sensitive).map(|(name, _)| name.clone()));
    let Some(address) = Address::for_run(&project.model().root, options)?.filter(Address::may_exist) else {
        return Ok(Vec::new());
    };
    let connection = address.connect()?;
    let (_, mut profiles) = connection.call(connection.store.profiles::<Profile>(table, 0, limit))?;
    profiles.iter_mut().for_each(|profile| profile.mask(&sensitive));
    Ok(profiles)
}
