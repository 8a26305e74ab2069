//! Getting from unknown data to good rules, and keeping them good.

mod ai;
mod evaluation;
mod init;
mod profile;
mod suggest;
mod trial;
mod upkeep;

use assay_insight::ReadError;
pub use assay_insight::ai::{Draft, Model};
pub use assay_insight::drift::Drift;
pub use assay_insight::profile::Profile;
pub use assay_insight::suggest::Suggestions;
pub use assay_insight::upkeep::{CheckState, Chore};
use assay_model::Table;

pub use ai::{Assistant, DraftRequest, describe_for_model};
pub use evaluation::Marked;
pub use init::{Started, init};
pub use profile::{profile, profile_source, record_profile, recorded_profiles};
pub use suggest::{registry_rules, suggest};
pub use upkeep::{drift, upkeep};

use crate::{Error, Project, selection};

#[doc(hidden)]
impl From<ReadError> for Error {
    fn from(error: ReadError) -> Self {
        match error {
            ReadError::Source(cause) => Self::Io(cause.to_string()),
            ReadError::Stopped => Self::Cancelled,
        }
    }
}

fn table_of<'a>(project: &'a Project, name: &str) -> Result<&'a Table, Error> {
    let tables = &project.model().tables;
    tables.get(name).ok_or_else(|| selection::unknown("there is no table", name, tables.keys()))
}
