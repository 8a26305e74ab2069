//! What makes two files the same load.

use arrow::array::AsArray;
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::digest::{digest, hex, text_digest};
use crate::convert::widen;
use crate::given::{Given, add_text};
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
    if pinned.is_streamed() {
        return digest_values(table, &pinned.name);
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

/// A table with no file is known by its columns' names and its values' spellings, so all must be loaded.
fn digest_values(table: &Table, name: &str) -> Result<String, IoError> {
    if table.columns.iter().any(Option::is_none) {
        return Err(IoError::new(name, "only some of its columns were read"));
    }
    let of_column = |column: usize| {
        let mut digest = Sha256::new();
        add_text(&mut digest, Some(&table.names[column]));
        for part in 0..table.parts.len() {
            for cells in table.read(part, &[column])? {
                widen(&cells?[0].text()).as_string_view().iter().for_each(|text| add_text(&mut digest, text));
            }
        }
        Ok(digest.finalize())
    };
    let columns = (0..table.names.len()).into_par_iter().map(of_column).collect::<Result<Vec<_>, IoError>>()?;
    Ok(hex(columns.iter().fold(Sha256::new(), |digest, column| digest.chain_update(column))))
}
