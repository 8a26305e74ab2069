//! What `to` names.

use std::path::{Path, PathBuf};

use assay_model::{Access, Service, SourceSpec, TableFormat};

use super::paths::{is_read_by, real_path};
use super::tables;
use crate::files::{GLOB_MARKS, list};

/// A Parquet, CSV or TSV file, a folder of Parquet files, or a table of PostgreSQL or Delta Lake. Making one touches
/// nothing.
#[derive(Clone, Debug)]
pub struct Destination {
    pub(super) shown: String,
    /// As the project gives it.
    given: PathBuf,
    pub(super) path: PathBuf,
    pub(super) kind: Kind,
    /// How to read it, if it is a table.
    table: Option<Box<SourceSpec>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Parquet,
    Text { delimiter: u8 },
    Folder,
    Postgres,
    Delta,
}

impl Destination {
    /// The destination `to`, relative to `root`. The error says why it can never be one.
    pub fn new(root: &Path, to: &str) -> Result<Self, String> {
        // The rest of a URL may hold a password.
        if let Some((scheme, _)) = to.split_once("://") {
            return Err(format!("a URL ({scheme}://…) of this kind can't be written to"));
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
        Ok(Self { shown: to.into(), path: real_path(&given), given, kind, table: None })
    }

    /// [`Self::new`], or a table.
    pub fn of(root: &Path, to: &str, access: &Access, format: Option<TableFormat>) -> Result<Self, String> {
        let kind = match (Service::of(to), format) {
            (Some(Service::Postgres), _) => Kind::Postgres,
            (_, Some(TableFormat::Delta)) => Kind::Delta,
            _ => return Self::new(root, to),
        };
        let table =
            SourceSpec { location: to.into(), root: root.into(), access: access.clone(), ..SourceSpec::default() };
        let (shown, path) = tables::identify(&table)?;
        Ok(Self { shown, given: path.clone(), path, kind, table: Some(table.into()) })
    }

    /// How to read it, if it is a table of PostgreSQL or Delta Lake.
    pub fn table(&self) -> Option<&SourceSpec> {
        self.table.as_deref()
    }

    /// Whether it is a table of PostgreSQL.
    pub fn is_database(&self) -> bool {
        self.kind == Kind::Postgres
    }

    /// The same destination, under another name in messages.
    #[must_use]
    pub fn shown_as(self, name: &str) -> Self {
        Self { shown: name.into(), ..self }
    }

    /// As the project spells it, without any user or password.
    pub fn name(&self) -> &str {
        &self.shown
    }

    /// With every link followed; for what is not on disk, a name of the same use. Take the locks of several destinations in this order.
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
        if self.table.is_some() {
            let Ok((_, read)) = tables::identify(source) else { return false };
            let fixed: PathBuf = read.iter().take_while(|part| !part.to_string_lossy().contains(GLOB_MARKS)).collect();
            // A glob such as `*.csv` beside the table reads none of its files.
            return match self.kind {
                _ if source.location.is_empty() || source.access.version.is_some() => false,
                Kind::Postgres => read == self.path,
                _ => fixed.starts_with(&self.path) || self.path.starts_with(&read),
            };
        }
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
