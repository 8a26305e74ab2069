//! The outside world, as far as loading a project needs it.

use std::io;
use std::path::{Path, PathBuf};

use crate::definition::RuleDefinition;
use crate::limits;

/// Where a project's files and environment come from.
pub trait Files {
    /// A file's bytes, or only the first `most` of them if it is longer.
    fn read(&self, path: &Path, most: u64) -> io::Result<Vec<u8>>;

    /// The files that `pattern` matches from the folder `root`, sorted.
    fn glob(&self, root: &Path, pattern: &str) -> Result<Vec<PathBuf>, String>;

    /// An environment variable.
    fn env(&self, name: &str) -> Option<String>;

    /// An approved version of a registry rule, by default its latest, with the version's number.
    fn registry_rule(&self, _name: &str, _version: Option<u32>) -> Result<Option<(u32, RuleDefinition)>, String> {
        Ok(None)
    }

    /// Whether the caller supplies this table's rows, so that it needs no `source`.
    fn is_given(&self, _table: &str) -> bool {
        false
    }
}

/// A file as text: UTF-8, or what its byte-order mark says. The error is the cause, without the file's name.
pub(crate) fn read_text(files: &dyn Files, path: &Path) -> Result<String, String> {
    let bytes = files.read(path, limits::FILE_BYTES + 1).map_err(|error| error.to_string())?;
    if bytes.len() as u64 > limits::FILE_BYTES {
        return Err(format!("it is larger than the limit of {} MiB", limits::FILE_BYTES >> 20));
    }
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(&bytes);
    match text.find(|c| c == '\0' || (malformed && c == char::REPLACEMENT_CHARACTER)) {
        None => Ok(text.into_owned()),
        Some(at) => {
            let line = text[..at].matches('\n').count() + 1;
            Err(format!("line {line} is not {} text; save the file as UTF-8", encoding.name()))
        }
    }
}
