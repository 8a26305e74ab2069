//! A destination that no other run can change.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use arrow::datatypes::SchemaRef;

use super::destination::{Kind, part_name, part_number};
use super::lock::Lock;
use super::paths::beside;
use super::sidecar::{self, Sidecar};
use super::staging::{Readers, StagedFile, make_folder, parts_folder, remove_if_present, remove_leftover};
use super::tables::Held;
use super::{Destination, Ledger, Transactions, WriteError, Writer, csv_file, parquet_file};

/// A destination, held until this is dropped.
#[derive(Debug)]
pub struct Locked {
    pub(super) destination: Destination,
    hold: Hold,
}

#[derive(Debug)]
enum Hold {
    File { _lock: Lock },
    Table(Box<Held>),
}

/// What a destination holds.
#[derive(Clone, Debug, Default)]
pub struct Contents {
    /// Oldest first.
    pub files: Vec<PathBuf>,
    /// The columns that new rows must have: those of the newest file.
    pub schema: Option<SchemaRef>,
    pub ledger: Ledger,
    /// A CSV file's digest.
    pub(super) sha256: String,
}

/// Where new rows go.
#[derive(Clone, Copy, Debug)]
pub enum Placement<'a> {
    /// In place of the file.
    Replace,
    /// In place of the folder's file of this name, without its extension.
    ReplacePart(&'a str),
    /// In place of a PostgreSQL table's rows whose `column` holds one of `values`.
    ReplaceMatching { column: &'a str, values: &'a [String] },
    /// After these.
    Append(&'a Contents),
}

impl Destination {
    /// Makes the folder, waits for any other run to finish here, and clears away what a killed one left.
    pub fn lock(&self, is_cancelled: &dyn Fn() -> bool) -> Result<Locked, WriteError> {
        self.lock_within(&Transactions::default(), is_cancelled)
    }

    /// [`Self::lock`], for one of a run's several destinations.
    pub fn lock_within(
        &self,
        transactions: &Transactions,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<Locked, WriteError> {
        let lock = || {
            if let Some(table) = self.table() {
                let held = Held::take(table, &self.path, transactions, is_cancelled)?;
                return Ok(Locked { destination: self.clone(), hold: Hold::Table(held.into()) });
            }
            match fs::metadata(&self.path) {
                Ok(found) if found.is_dir() && !self.is_folder() => return Err(WriteError::new("it is a folder")),
                Ok(found) if !found.is_dir() && !found.is_file() => {
                    return Err(WriteError::new("it is not a regular file"));
                }
                _ => {}
            }
            let lock = self.own_file("assay-lock");
            lock.parent().map_or(Ok(()), make_folder)?;
            let lock = Lock::acquire(lock, is_cancelled)?;
            remove_if_present(&self.staging_path())?;
            remove_leftover(&parts_folder(&self.staging_path()))?;
            if self.is_text() {
                remove_if_present(&sidecar::staging_path(&self.path))?;
            }
            Ok(Locked { destination: self.clone(), hold: Hold::File { _lock: lock } })
        };
        lock().map_err(|error| error.at(&self.shown))
    }

    pub(super) fn staging_path(&self) -> PathBuf {
        self.own_file("assay-staged")
    }

    fn own_file(&self, suffix: &str) -> PathBuf {
        if self.is_folder() { self.path.join(format!(".{suffix}")) } else { beside(&self.path, suffix) }
    }
}

impl Locked {
    /// What is locked.
    pub fn destination(&self) -> &Destination {
        &self.destination
    }

    /// Reads what is there.
    pub fn contents(&self) -> Result<Contents, WriteError> {
        self.read_contents().map_err(|error| {
            WriteError::new(format!("what it holds can't be read: {error}")).at(&self.destination.shown)
        })
    }

    fn read_contents(&self) -> Result<Contents, WriteError> {
        if let Hold::Table(table) = &self.hold {
            return Ok(Contents { schema: table.schema().cloned(), ledger: table.ledger()?, ..Contents::default() });
        }
        let Destination { path, kind, .. } = &self.destination;
        let files = match fs::metadata(path) {
            _ if *kind == Kind::Folder => self.destination.parts()?,
            Ok(found) if found.len() > 0 => vec![path.clone()],
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error.into()),
            _ => Vec::new(),
        };
        let mut contents = Contents { files, ..Contents::default() };
        for file in &contents.files {
            if let Kind::Text { delimiter } = *kind {
                let Some((schema, has_rows)) = csv_file::read_header(file, delimiter)? else {
                    return Ok(Contents::default());
                };
                let current = Sidecar::current(file)?;
                (contents.schema, contents.sha256) = (Some(schema), current.sha256);
                // A file cut back to its header holds no load, whatever its sidecar remembers.
                contents.ledger = if has_rows { current.ledger } else { Ledger::default() };
            } else {
                let (schema, ledger) = parquet_file::read_footer(file)?;
                contents.schema = schema.or(contents.schema);
                contents.ledger.merge(&ledger);
            }
        }
        Ok(contents)
    }

    /// Starts a hidden file with these columns. To append to a file, it starts with that file's rows.
    pub fn stage(&self, schema: SchemaRef, placement: Placement, readers: Readers) -> Result<Writer<'_>, WriteError> {
        let Destination { path, shown, .. } = &self.destination;
        if let Hold::Table(table) = &self.hold {
            // A Delta table's log quotes values too, so its whole folder is closed.
            #[cfg(unix)]
            if readers == Readers::Owner && self.destination.kind == Kind::Delta && path.is_absolute() {
                let closed = fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o700));
                closed.map_err(|error| WriteError::new(error).at(shown))?;
            }
            let (shape, staging) = table.stage(&schema, placement).map_err(|error| error.at(shown))?;
            let kept = if let Placement::Append(old) = placement { Some(old) } else { None };
            return Ok(Writer::of_table(self, shape, staging, kept));
        }
        let is_folder = self.destination.is_folder();
        let (target, kept) = match placement {
            Placement::Append(old) if is_folder => {
                let newest = old.files.iter().filter_map(|file| part_number(file)).max().unwrap_or(0);
                (path.join(part_name(newest.saturating_add(1))), None)
            }
            Placement::Append(old) => (path.clone(), Some(old)),
            Placement::ReplacePart(name) if is_folder => (path.join(format!("{name}.parquet")), None),
            Placement::Replace if is_folder => {
                return Err(WriteError::new("a folder can't be replaced at once").at(shown));
            }
            Placement::Replace | Placement::ReplacePart(_) | Placement::ReplaceMatching { .. } => (path.clone(), None),
        };
        let start = || {
            let file = StagedFile::replacing_leftover(self.destination.staging_path(), &target, readers)?;
            Writer::start(self, file, schema, kept)
        };
        start().map_err(|error| error.at(shown))
    }
}
