//! A file as it was when the run began.
//!
//! No descriptor is held between reads, so a table may have any number of files. Each read opens the file again and
//! checks that it is still the same one.

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use assay_model::GivenRows;

use crate::IoError;
use crate::objects::{Object, Windows};

pub(crate) const CHANGED: &str = "the file changed while it was being checked; run again once it is complete";

#[derive(Clone, Debug)]
pub(crate) struct Pinned {
    /// The path to show.
    pub name: String,
    pub bytes: u64,
    pub modified: Option<SystemTime>,
    place: Place,
}

#[derive(Clone, Debug)]
enum Place {
    Path(PathBuf, Identity),
    /// A private copy of what can be read only once.
    Copy(Arc<File>),
    /// Rows in memory, which no file holds.
    Given(Arc<GivenRows>),
    /// One version of an object in a store.
    Object(Arc<Object>),
    /// Rows that are read once from a snapshot, and kept.
    Streamed,
}

/// The device, the inode, and the time of the last change, which unlike the modified time can't be set back.
type Identity = (u64, u64, i64, i64);

#[cfg(unix)]
fn identity(metadata: &Metadata) -> Identity {
    use std::os::unix::fs::MetadataExt;
    (metadata.dev(), metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
}

#[cfg(not(unix))]
fn identity(_: &Metadata) -> Identity {
    Identity::default()
}

impl Pinned {
    pub fn new(name: String, path: PathBuf) -> Result<Self, IoError> {
        let metadata = fs::metadata(&path).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => IoError::new(&name, "there is no such file or folder"),
            _ => IoError::new(&name, error),
        })?;
        if !metadata.is_file() {
            return Self::copy(&name, File::open(&path).map_err(|error| IoError::new(&name, error))?);
        }
        let place = Place::Path(path, identity(&metadata));
        Ok(Self { name, bytes: metadata.len(), modified: metadata.modified().ok(), place })
    }

    /// Every table of the process that reads standard input gets the same bytes.
    pub fn standard_input() -> Result<Self, IoError> {
        static COPY: OnceLock<Result<Pinned, IoError>> = OnceLock::new();
        COPY.get_or_init(|| Self::copy("standard input", io::stdin().lock())).clone()
    }

    pub fn given(rows: &Arc<GivenRows>) -> Self {
        let (name, bytes) = (rows.name.clone(), crate::given::bytes(rows));
        Self { name, bytes, modified: None, place: Place::Given(rows.clone()) }
    }

    pub fn object(object: Object) -> Self {
        let name = format!("{}/{}", object.bucket.url, object.meta.location);
        let (bytes, modified) = (object.meta.size, Some(object.meta.last_modified.into()));
        Self { name, bytes, modified, place: Place::Object(object.into()) }
    }

    pub fn streamed(name: &str) -> Self {
        Self { name: name.into(), bytes: 0, modified: None, place: Place::Streamed }
    }

    pub fn is_streamed(&self) -> bool {
        matches!(self.place, Place::Streamed)
    }

    pub fn is_object(&self) -> bool {
        matches!(self.place, Place::Object(_))
    }

    pub fn given_rows(&self) -> Option<&Arc<GivenRows>> {
        if let Place::Given(rows) = &self.place { Some(rows) } else { None }
    }

    fn copy(name: &str, mut source: impl Read) -> Result<Self, IoError> {
        let failed = |error| IoError::new(name, format!("can't copy it to a temporary file: {error}"));
        let mut file = tempfile::tempfile().map_err(failed)?;
        let bytes = io::copy(&mut source, &mut file).map_err(failed)?;
        Ok(Self { name: name.to_owned(), bytes, modified: None, place: Place::Copy(Arc::new(file)) })
    }

    pub fn open(&self) -> Result<Handle, IoError> {
        let file = match &self.place {
            Place::Copy(file) => Opened::File(file.clone()),
            Place::Object(object) => Opened::Object(Windows::new(object.clone()).into()),
            Place::Given(_) | Place::Streamed => return Err(self.error("this is not a file")),
            Place::Path(path, _) => {
                let file = File::open(path).map_err(|error| self.error(error))?;
                self.compare(file.metadata())?;
                Opened::File(file.into())
            }
        };
        Ok(Handle { file, position: 0, length: self.bytes })
    }

    pub fn verify(&self) -> Result<(), IoError> {
        match &self.place {
            Place::Copy(_) | Place::Given(_) | Place::Streamed => Ok(()),
            Place::Object(object) => object.verify().map_err(|cause| IoError::new(&self.name, cause)),
            Place::Path(path, _) => self.compare(fs::metadata(path)),
        }
    }

    /// An error about this file. If the file has changed, that is the real cause.
    pub fn error(&self, cause: impl std::fmt::Display) -> IoError {
        self.verify().err().unwrap_or_else(|| IoError::new(&self.name, cause))
    }

    fn compare(&self, now: io::Result<Metadata>) -> Result<(), IoError> {
        let is_same = now.is_ok_and(|now| {
            let same_identity = matches!(self.place, Place::Path(_, pinned) if pinned == identity(&now));
            same_identity && now.len() == self.bytes && now.modified().ok() == self.modified
        });
        if is_same { Ok(()) } else { Err(IoError::new(&self.name, CHANGED)) }
    }
}

/// An open file with a position of its own. It ends at the pinned size, and ending sooner is an error.
#[derive(Clone, Debug)]
pub(crate) struct Handle {
    file: Opened,
    position: u64,
    length: u64,
}

#[derive(Clone, Debug)]
enum Opened {
    File(Arc<File>),
    Object(Arc<Windows>),
}

impl Handle {
    pub fn length(&self) -> u64 {
        self.length
    }

    pub fn at(&self, position: u64) -> Self {
        Self { position, ..self.clone() }
    }
}

impl Read for Handle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = self.length.saturating_sub(self.position).min(buffer.len() as u64) as usize;
        if wanted == 0 {
            return Ok(0);
        }
        let read = match &self.file {
            #[cfg(unix)]
            Opened::File(file) => std::os::unix::fs::FileExt::read_at(&**file, &mut buffer[..wanted], self.position)?,
            #[cfg(windows)]
            Opened::File(file) => {
                std::os::windows::fs::FileExt::seek_read(&**file, &mut buffer[..wanted], self.position)?
            }
            Opened::Object(windows) => windows.read_at(&mut buffer[..wanted], self.position)?,
        };
        self.position += read as u64;
        if read == 0 { Err(io::ErrorKind::UnexpectedEof.into()) } else { Ok(read) }
    }
}

impl Seek for Handle {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.length.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::UnexpectedEof)?;
        Ok(self.position)
    }
}
