//! What `to` names.

use std::path::{Path, PathBuf};

use assay_model::SourceSpec;

use super::paths::{is_read_by, real_path};
use crate::files::list;

/// A Parquet, CSV or TSV file, or a folder of Parquet files. Making one touches nothing.
#[derive(Clone, Debug)]
pub struct Destination {
    pub(super) shown: String,
    /// As the project gives it.
    given: PathBuf,
    pub(super) path: PathBuf,
    pub(super) kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Parquet,
    Text { delimiter: u8 },
    Folder,
}

impl Destination {
    /// The destination `to`, relative to `root`. The error says why it can never be one.
    pub fn new(root: &Path, to: &str) -> Result<Self, String> {
        // The rest of a URL may hold a password.
        if let Some((scheme, _)) = to.split_once("://") {
            return Err(format!("a URL ({scheme}://…) can't be written to yet; name a local file or folder"));
        }
        let extension = Path::new(to).extension().map(|extension| extension.to_string_lossy().to_lowercase());
        let kind = match extension.as_deref() {
            _ if to.ends_with(std::path::is_separator) => Kind::Folder,
            Some("parquet" | "parq" | "pq") => Kind::Parquet,
            Some("csv") => Kind::Text { delimiter: b',' },
            Some("tsv") => Kind::Text { delimiter: b'\t' },
            _ => return Err(format!("`{to}` must end in .parquet, .csv or .tsv, or in / for a folder")),
        };
        let given = root.join(to);
        Ok(Self { shown: to.into(), path: real_path(&given), given, kind })
    }

    /// The same destination, under another name in messages.
    #[must_use]
    pub fn shown_as(self, name: &str) -> Self {
        Self { shown: name.into(), ..self }
    }

    /// As the project spells it.
    pub fn name(&self) -> &str {
        &self.shown
    }

    /// With every link followed. Take the locks of several destinations in this order.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether each write adds a file to it.
    pub fn is_folder(&self) -> bool {
        self.kind == Kind::Folder
    }

    /// Whether it holds text, and no types.
    pub fn is_text(&self) -> bool {
        matches!(self.kind, Kind::Text { .. })
    }

    /// Whether `source` reads what is written here.
    pub fn is_read_by(&self, source: &SourceSpec) -> bool {
        if !self.is_folder() {
            return is_read_by(&self.given, source);
        }
        let is_inside = |file: &PathBuf| real_path(file).parent() == Some(&self.path);
        is_read_by(&self.path.join(part_name(1)), source) || list(source).is_ok_and(|files| files.iter().any(is_inside))
    }

    /// Whether writing here would write into `other` too, or the other way round.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.path.starts_with(&other.path) || other.path.starts_with(&self.path)
    }

    /// A folder's Parquet files, sorted by name.
    pub(super) fn parts(&self) -> std::io::Result<Vec<PathBuf>> {
        let mut parts = Vec::new();
        for entry in std::fs::read_dir(&self.path)? {
            let name = entry?.file_name();
            let text = name.to_string_lossy();
            if text.ends_with(".parquet") && !text.starts_with(['.', '_']) {
                parts.push(self.path.join(name));
            }
        }
        parts.sort();
        Ok(parts)
    }
}

pub(super) fn part_name(number: u64) -> String {
    format!("part-{number:08}.parquet")
}

pub(super) fn part_number(path: &Path) -> Option<u64> {
    path.file_stem()?.to_str()?.strip_prefix("part-")?.parse().ok()
}
