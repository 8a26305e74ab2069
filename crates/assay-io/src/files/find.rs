//! From a `source` to its files.

use std::path::{Path, PathBuf};

use assay_model::SourceSpec;
use glob::{MatchOptions, Pattern};
use percent_encoding::percent_decode_str;
use walkdir::WalkDir;

use super::Pinned;
use crate::IoError;
use crate::objects::{self, Prefix};

pub(crate) const GLOB_MARKS: [char; 3] = ['*', '?', '['];
pub(crate) const INSIDE_DELTA: &str =
    "a Delta table's files can't be read by themselves, as they hold deleted rows too; name the table's own folder";

/// One of a table's files.
#[derive(Debug)]
pub(crate) struct Found {
    pub file: Pinned,
    /// The `name=value` folders on the way to it; no value is a NULL.
    pub partition: Vec<(String, Option<String>)>,
}

/// At least one file, sorted by path.
pub(crate) fn find(spec: &SourceSpec) -> Result<Vec<Found>, IoError> {
    if spec.location == "-" {
        return Ok(vec![Found { file: Pinned::standard_input()?, partition: Vec::new() }]);
    }
    if let Some(prefix) = Prefix::of(&spec.location, &spec.access.options)? {
        return objects::find(&prefix);
    }
    find_each(spec, |name, path, base| Ok(Found { partition: partition(&path, base), file: Pinned::new(name, path)? }))
}

/// The paths that [`find`] would pin. It opens none, and so drains no pipe.
pub(crate) fn list(spec: &SourceSpec) -> Result<Vec<PathBuf>, IoError> {
    find_each(spec, |_, path, _| Ok(path))
}

/// `make` gets each file's name to show, its path, and the folder that the search began in.
fn find_each<T>(
    spec: &SourceSpec,
    make: impl Fn(String, PathBuf, &Path) -> Result<T, IoError>,
) -> Result<Vec<T>, IoError> {
    let location = local_path(&spec.location)?;
    let fail = |cause: &dyn std::fmt::Display| IoError::new(&location, cause);
    if location.trim().is_empty() {
        return Err(IoError::new("source", "it is empty; give a file, a glob or a folder"));
    }
    let root = if spec.root.as_os_str().is_empty() { Path::new(".") } else { &spec.root };
    let root = std::path::absolute(root).map_err(|error| fail(&error))?;
    let shown = |path: &Path| path.strip_prefix(&root).unwrap_or(path).display().to_string();
    let mut base: PathBuf = root.join(&location).components().collect();
    let mut paths = Vec::new();
    if base.is_dir() {
        walk(&base, &shown, &mut paths)?;
        if paths.is_empty() {
            return Err(fail(&"the folder holds no data file"));
        }
    } else if base.exists() || !location.contains(GLOB_MARKS) {
        paths.push(base.clone());
    } else {
        let is_literal = |part: &std::path::Component| !part.as_os_str().to_string_lossy().contains(GLOB_MARKS);
        base = root.join(Path::new(&location).components().take_while(is_literal).collect::<PathBuf>());
        let pattern = Path::new(&Pattern::escape(&root.to_string_lossy())).join(&location);
        let matches = glob::glob_with(&pattern.to_string_lossy(), MatchOptions::new())
            .map_err(|error| fail(&format!("this is not a valid glob: {}", error.msg)))?;
        for path in matches {
            let path = path.map_err(|error| IoError::new(shown(error.path()), error.error()))?;
            let below = path.strip_prefix(&base).unwrap_or(Path::new(""));
            refuse_table_formats(path.ancestors().skip(1).take(below.iter().count()), &shown)?;
            if below.iter().any(|name| is_not_data(&name.to_string_lossy(), &location)) {
                continue;
            }
            if path.is_dir() { walk(&path, &shown, &mut paths)? } else { paths.push(path) }
        }
        if paths.is_empty() {
            return Err(fail(&"the glob matches no file"));
        }
    }
    let is_partition = |path: &&Path| path.file_name().is_some_and(|name| name.to_string_lossy().contains('='));
    let folders = base.ancestors().skip(usize::from(!base.is_dir()));
    refuse_table_formats(folders.take_while(is_partition).filter_map(Path::parent), &shown)?;
    paths.sort();
    paths.dedup();
    paths.into_iter().map(|path| make(shown(&path), path, &base)).collect()
}

/// The path of a `file://` URL, or the location itself if it is no URL.
pub(crate) fn local_path(location: &str) -> Result<String, IoError> {
    let is_scheme =
        |text: &str| text.len() > 1 && text.chars().all(|c| c.is_ascii_alphanumeric() || "+-.:".contains(c));
    let Some((scheme, rest)) = location.trim_start().split_once("://").filter(|(scheme, _)| is_scheme(scheme)) else {
        return Ok(location.to_owned());
    };
    // The rest of a URL may hold a password or a token anywhere, so none of it is shown.
    let refuse = |cause| IoError::new(format!("{scheme}://…"), cause);
    if !scheme.eq_ignore_ascii_case("file") {
        return Err(refuse(
            "this kind of URL can't be read; those that can are file, s3, gs, az, abfss, postgres, mysql and sqlite",
        ));
    }
    let path = rest.strip_prefix("localhost").unwrap_or(rest);
    if !path.starts_with('/') {
        return Err(refuse("a file URL names no host and has an absolute path, as in file:///data/orders.csv"));
    }
    Ok(decoded(path))
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8().map_or_else(|_| text.to_owned(), String::from)
}

fn walk(folder: &Path, shown: &dyn Fn(&Path) -> String, paths: &mut Vec<PathBuf>) -> Result<(), IoError> {
    let is_data = |name: &std::ffi::OsStr| !is_not_data(&name.to_string_lossy(), "");
    let entries = WalkDir::new(folder).follow_links(true).into_iter();
    for entry in entries.filter_entry(|entry| entry.depth() == 0 || is_data(entry.file_name())) {
        match entry {
            Ok(entry) if entry.file_type().is_dir() => refuse_table_formats([entry.path()], shown)?,
            Ok(entry) if entry.file_type().is_file() => paths.push(entry.into_path()),
            Ok(entry) => return Err(IoError::new(shown(entry.path()), "it is not a regular file")),
            // Editors mark an open file with a hidden link that leads nowhere.
            Err(error) if error.depth() > 0 && error.path().and_then(Path::file_name).is_some_and(|n| !is_data(n)) => {}
            Err(error) => {
                let cause =
                    error.io_error().map_or("the link leads back to its own folder".into(), ToString::to_string);
                return Err(IoError::new(shown(error.path().unwrap_or(folder)), cause));
            }
        }
    }
    Ok(())
}

/// A Delta table's folder also holds the files of rows that were deleted or replaced.
fn refuse_table_formats<'a>(
    folders: impl IntoIterator<Item = &'a Path>,
    shown: &dyn Fn(&Path) -> String,
) -> Result<(), IoError> {
    match folders.into_iter().find(|folder| folder.join("_delta_log").is_dir()) {
        Some(folder) => Err(IoError::new(shown(folder), INSIDE_DELTA)),
        None => Ok(()),
    }
}

/// Hidden files, and the markers that Spark, Hadoop, Excel and Windows leave beside data. A glob that spells such a
/// name out, or that asks for hidden files, gets them.
pub(crate) fn is_not_data(name: &str, glob: &str) -> bool {
    const MARKERS: [&str; 8] = [
        "_SUCCESS",
        "_metadata",
        "_common_metadata",
        "_temporary",
        "_spark_metadata",
        "Thumbs.db",
        "desktop.ini",
        "__MACOSX",
    ];
    const PREFIXES: [&str; 4] = [".", "~$", "_committed_", "_started_"];
    let asks_for =
        |part: &str| part == name || (part.starts_with('.') && Pattern::new(part).is_ok_and(|p| p.matches(name)));
    (MARKERS.contains(&name) || PREFIXES.iter().any(|prefix| name.starts_with(prefix)) || name.ends_with("_$folder$"))
        && !glob.split('/').any(asks_for)
}

pub(crate) fn partition(path: &Path, base: &Path) -> Vec<(String, Option<String>)> {
    let folders = path.strip_prefix(base).ok().and_then(Path::parent).unwrap_or(Path::new(""));
    let pairs =
        folders.iter().filter_map(|folder| folder.to_str()?.split_once('=').filter(|(name, _)| !name.is_empty()));
    let value = |value: &str| (!matches!(value, "" | "__HIVE_DEFAULT_PARTITION__")).then(|| decoded(value));
    pairs.map(|(name, text)| (decoded(name), value(text))).collect()
}
