//! What makes two files the same load.

use super::ledger::{digest, hex, text_digest};
use crate::given::Given;
use crate::nested::KeptWhole;
use crate::table::Origin;
use crate::{IoError, Table};

/// Names one of a table's files by its content, so that a touched, renamed or re-copied file keeps its name.
///
/// It is the file's SHA-256. The same bytes give other rows from another `sheet` or in other `name=value` folders,
/// so those add a suffix.
pub fn load_id(table: &Table, file: usize, sheet: Option<&str>) -> Result<String, IoError> {
    let pinned = &table.pinned[file];
    if let Some(rows) = pinned.given_rows() {
        return Given::new(rows.clone(), &KeptWhole::default()).digest().map(hex);
    }
    let content = digest(pinned.open()?).map_err(|error| pinned.error(error))?;
    pinned.verify()?;
    let mut context: Vec<_> = sheet.map(|sheet| format!("sheet:{sheet}")).into_iter().collect();
    for (column, origin) in table.columns.iter().flatten() {
        if let Origin::Folder(values) = origin {
            context.push(format!("{}={}", column.info.name, values[file].as_deref().unwrap_or_default()));
        }
    }
    Ok(if context.is_empty() { content } else { format!("{content}-{}", &text_digest(&context.join("/"))[..16]) })
}
