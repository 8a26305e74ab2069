//! A report in the forms that the command prints.

use assay_core::render;

use crate::{Error, Report};

/// For people, without colour.
pub fn text(report: &Report) -> String {
    render::text(report, false)
}

/// One JSON document.
pub fn json(report: &Report) -> String {
    render::json(report)
}

/// A page that loads nothing and runs no script.
pub fn html(report: &Report) -> String {
    render::html(report)
}

/// JUnit XML, for a CI system.
pub fn junit(report: &Report) -> Result<String, Error> {
    render::junit(report)
}
