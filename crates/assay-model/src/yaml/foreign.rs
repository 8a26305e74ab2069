//! Other programs' YAML files, within the limits of a project's.

use std::path::Path;

use super::Documents;
use crate::files::read_text;
use crate::{Diagnostic, Diagnostics, Files};

/// A YAML file as JSON. A number that a float would change is kept as `{"number": "007"}`.
pub fn read_yaml(path: &Path, files: &dyn Files) -> Result<serde_json::Value, Diagnostics> {
    let name = path.display().to_string();
    let text = read_text(files, path)
        .map_err(|cause| Diagnostic::error("unreadable-file", format!("cannot read {name}: {cause}")))?;
    let mut documents = Documents::default();
    let file = documents.add_file(name, &text);
    match documents.parse(file) {
        Some(root) if !documents.has_errors() => Ok(documents.to_json(root)),
        _ => Err(Diagnostics(documents.into_diagnostics())),
    }
}
