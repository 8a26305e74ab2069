//! A file's format and compression.

use std::io::{self, Read};

use assay_model::FileFormat;

use super::{Handle, Pinned};
use crate::IoError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Compression {
    None,
    Gzip,
    Zstd,
}

impl Compression {
    pub fn decode(self, file: Handle) -> io::Result<Box<dyn Read + Send>> {
        Ok(match self {
            Self::None => Box::new(file),
            Self::Gzip => Box::new(flate2::read::MultiGzDecoder::new(file)),
            Self::Zstd => Box::new(zstd::Decoder::new(file)?),
        })
    }

    pub fn describe(self, error: &io::Error) -> String {
        match self {
            Self::None => error.to_string(),
            Self::Gzip => format!("the gzip data is damaged or cut short ({error})"),
            Self::Zstd => format!("the zstd data is damaged or cut short ({error})"),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Kind {
    pub format: FileFormat,
    pub compression: Compression,
}

impl Kind {
    /// The format is the stated one, else the extension's, else what the first bytes show, else CSV.
    pub fn of(file: &Pinned, stated: Option<FileFormat>) -> Result<Self, IoError> {
        if file.bytes == 0 {
            return Err(file.error("the file is empty"));
        }
        let handle = file.open()?;
        let mut start = first_bytes(handle.clone()).map_err(|error| file.error(error))?;
        let compression = match start[..] {
            [0x1f, 0x8b, ..] => Compression::Gzip,
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Compression::Zstd,
            _ => Compression::None,
        };
        if compression != Compression::None {
            let decoded = compression.decode(handle).and_then(first_bytes);
            start = decoded.map_err(|error| file.error(compression.describe(&error)))?;
        }
        if let Some(what) = unreadable(&start, &file.name) {
            return Err(file.error(what));
        }
        let seen = by_content(&start);
        let format = stated.or_else(|| by_extension(&file.name)).or(seen).unwrap_or(FileFormat::Csv);
        match seen.filter(|&seen| is_binary(seen)) {
            Some(seen) if seen != format => {
                let (seen, format) = (name(seen), name(format));
                Err(file.error(format!("it looks like {seen}, not {format}; if it is, set `read.format: {seen}`")))
            }
            _ if is_binary(format) && compression != Compression::None => {
                Err(file.error(format!("a compressed {} file can't be read; decompress it first", name(format))))
            }
            _ => Ok(Self { format, compression }),
        }
    }
}

fn first_bytes(source: impl Read) -> io::Result<Vec<u8>> {
    let mut start = Vec::with_capacity(64);
    source.take(64).read_to_end(&mut start)?;
    Ok(start)
}

fn is_binary(format: FileFormat) -> bool {
    matches!(format, FileFormat::Parquet | FileFormat::Arrow | FileFormat::Xlsx)
}

fn name(format: FileFormat) -> String {
    format!("{format:?}").to_lowercase()
}

/// Whether a file's name ends as those of a format that can be read do.
pub fn has_data_extension(path: &str) -> bool {
    by_extension(path).is_some()
}

fn by_extension(path: &str) -> Option<FileFormat> {
    let path = path.to_ascii_lowercase();
    let mut extensions = path.rsplit('.').take(path.matches('.').count());
    Some(match extensions.find(|extension| !matches!(*extension, "gz" | "gzip" | "zst" | "zstd"))? {
        "csv" => FileFormat::Csv,
        "tsv" | "tab" => FileFormat::Tsv,
        "json" => FileFormat::Json,
        "jsonl" | "ndjson" => FileFormat::Jsonl,
        "parquet" | "parq" | "pq" => FileFormat::Parquet,
        "arrow" | "arrows" | "feather" | "ipc" => FileFormat::Arrow,
        "xlsx" | "xlsm" => FileFormat::Xlsx,
        _ => return None,
    })
}

fn by_content(start: &[u8]) -> Option<FileFormat> {
    let text = start.strip_prefix(b"\xef\xbb\xbf").unwrap_or(start);
    let mut marks = text.iter().filter(|byte| !byte.is_ascii_whitespace());
    Some(match (start, marks.next(), marks.next()) {
        // What follows a real mark is a Thrift field header, where a column named PAR1 has a printable character.
        ([b'P', b'A', b'R', b'1', 0x15 | 0x00, ..], ..) => FileFormat::Parquet,
        ([b'A', b'R', b'R', b'O', b'W', b'1', 0, 0, ..] | [0xff, 0xff, 0xff, 0xff, ..], ..) => FileFormat::Arrow,
        ([b'P', b'K', 3, 4, ..], ..) => FileFormat::Xlsx,
        (_, Some(b'{'), Some(b'"' | b'}')) | (_, Some(b'['), Some(b'{' | b']')) => FileFormat::Json,
        _ => return None,
    })
}

/// Formats that people bring, and that would otherwise be reported as badly encoded text.
fn unreadable(start: &[u8], path: &str) -> Option<&'static str> {
    Some(match start {
        [0xd0, 0xcf, 0x11, 0xe0, ..] => "this is an .xls workbook or one with a password; save it as a plain .xlsx",
        [b'P', b'K', 3, 4, ..] if path.ends_with(".zip") => "a zip archive can't be read; unpack it first",
        [b'B', b'Z', b'h', b'1'..=b'9', 0x31, 0x41, ..] | [0xfd, b'7', b'z', b'X', b'Z', ..] => {
            "bzip2 and xz can't be read; decompress the file, or use gzip or zstd"
        }
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => "the encoding UTF-32 can't be read; save the file as UTF-8",
        _ => return None,
    })
}
