//! Compiles DQDL rules and analyzers into lookups and verdicts.

use assay_dqdl::{Analyzer, Rule};

use crate::bind::{Binder, BoundCheck};
use crate::error::{Error, Result};
use crate::table::Needs;

pub(crate) fn reads(_: &Rule, _: &Needs) {}

pub(crate) fn analyzer_reads(_: &Analyzer, _: &Needs) {}

pub(crate) fn bind(_: &Rule, _: &mut Binder) -> Result<BoundCheck> {
    Err(Error::rule("DQDL cannot be compiled yet"))
}

/// An analyzer makes no check: only its conclusion's metrics are kept, and an error becomes a hint.
pub(crate) fn bind_analyzer(_: &Analyzer, _: &mut Binder) -> Result<BoundCheck> {
    Err(Error::rule("DQDL cannot be compiled yet"))
}
