//! Which of a folder's files make which tables.

use std::io;
use std::path::{Path, PathBuf};

use assay_io::{Source, has_data_extension};
use assay_model::SourceSpec;

use crate::names::Name;

/// The most tables in a first project.
pub const MOST_TABLES: usize = 500;
const DEEPEST: usize = 3;

/// A file, or a folder of files with the same columns.
pub struct Found {
    /// A name for its table.
    pub table: String,
    /// Its path from the project's folder.
    pub source: String,
}

/// The tables under `root`, by path.
pub fn find(root: &Path) -> io::Result<Vec<Found>> {
    let mut paths = Vec::new();
    gather(root, Path::new(""), &mut paths)?;
    let mut taken = foldhash::HashSet::default();
    let found = |path: PathBuf| {
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        let stem = match root.join(&path).is_dir() {
            true => &*file,
            false => without_extension(
                [".gz", ".gzip", ".zst", ".zstd"].iter().fold(&*file, |it, end| it.trim_end_matches(end)),
            ),
        };
        let stem = match Name::of(stem).snake_case() {
            stem if stem.starts_with(char::is_alphabetic) => stem,
            stem => format!("table_{stem}").trim_end_matches('_').to_owned(),
        };
        let mut names = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}_{number}")));
        let table = names.find(|name| taken.insert(name.clone())).unwrap_or_default();
        Found { table, source: path.to_string_lossy().into_owned() }
    };
    Ok(paths.into_iter().map(found).collect())
}

fn without_extension(file: &str) -> &str {
    file.rsplit_once('.').map_or(file, |(stem, _)| stem)
}

fn gather(root: &Path, folder: &Path, found: &mut Vec<PathBuf>) -> io::Result<()> {
    let mut names =
        root.join(folder).read_dir()?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
    names.sort();
    // Tools keep their own files under such names.
    for name in names.iter().filter(|name| !name.to_string_lossy().starts_with(['.', '_', '~'])) {
        let path = folder.join(name);
        let whole = root.join(&path);
        if found.len() > MOST_TABLES {
            break;
        } else if whole.is_dir() && is_one_table(root, &path) {
            found.push(path);
        } else if whole.is_dir() && path.iter().count() < DEEPEST {
            // A folder that can't be listed is left out with its cause, like a file that can't be read.
            if gather(root, &path, found).is_err() {
                found.push(path);
            }
        } else if whole.is_file() && has_data_extension(&name.to_string_lossy()) {
            found.push(path);
        }
    }
    Ok(())
}

/// Whether a folder holds parts or partitions: several entries whose names differ in their numbers or after an `=`.
fn is_one_table(root: &Path, folder: &Path) -> bool {
    let names = root.join(folder).read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name());
    let names = names.map(|name| name.to_string_lossy().into_owned()).filter(|name| !name.starts_with(['.', '_']));
    let lead = |name: String| name.find(|c: char| c.is_ascii_digit() || c == '=').map(|end| name[..end].to_owned());
    let leads: foldhash::HashSet<_> = names.map(lead).collect();
    let spec = SourceSpec { location: folder.to_string_lossy().into(), root: root.into(), ..SourceSpec::default() };
    leads.len() == 1 && !leads.contains(&None) && Source::open(&spec, &Default::default()).is_ok()
}
