//! Where a path really leads, and whether a source would read it.

use std::fs::{self, Metadata};
use std::path::{Component, Path, PathBuf};

use assay_model::SourceSpec;
use glob::{MatchOptions, Pattern};

use crate::files::{GLOB_MARKS, is_not_data, list, local_path};

/// As many links as Linux follows.
const MAX_LINKS: usize = 40;

/// The absolute path with every link followed, whether or not the file or its folders exist yet.
pub fn real_path(path: &Path) -> PathBuf {
    let mut real = PathBuf::new();
    follow(&mut real, &std::path::absolute(path).unwrap_or_else(|_| path.into()), &mut 0);
    real
}

fn follow(real: &mut PathBuf, path: &Path, links: &mut usize) {
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = real.pop(),
            _ => match fs::read_link(real.join(component)) {
                Ok(target) if *links < MAX_LINKS => {
                    *links += 1;
                    follow(real, &target, links);
                }
                _ => real.push(component),
            },
        }
    }
}

/// Whether `source` reads `file`, or would once it is written.
pub fn is_read_by(file: &Path, source: &SourceSpec) -> bool {
    let Ok(location) = local_path(&source.location) else { return false };
    if source.access.driver.is_some() || location.trim().is_empty() || location == "-" {
        return false;
    }
    let real = real_path(file);
    // A link in a source's folder is read too, wherever it leads.
    let link = file.parent().zip(file.file_name()).map(|(folder, name)| real_path(folder).join(name));
    let written = fs::metadata(&real).ok();
    let is_the_file = |path: &PathBuf| match (&written, fs::metadata(path)) {
        (Some(written), Ok(read)) if cfg!(unix) => is_same_file(written, &read),
        _ => real_path(path) == real,
    };
    let covers = |path: &Path| covers(&source.root, &location, path);
    covers(&real)
        || link.as_deref().is_some_and(covers)
        || list(source).is_ok_and(|files| files.iter().any(is_the_file))
}

/// Whether `location` is `file`, or a folder above it, or a glob that matches either.
fn covers(root: &Path, location: &str, file: &Path) -> bool {
    let is_literal = root.join(location).exists();
    let has_marks = |part: &Component| !is_literal && part.as_os_str().to_string_lossy().contains(GLOB_MARKS);
    let parts = Path::new(location).components();
    let base = real_path(&root.join(".").join(parts.clone().take_while(|part| !has_marks(part)).collect::<PathBuf>()));
    let pattern: PathBuf = parts.skip_while(|part| !has_marks(part)).collect();
    let Ok(below) = file.strip_prefix(&base) else { return false };
    let pattern = pattern.to_string_lossy();
    if below.iter().any(|name| is_not_data(&name.to_string_lossy(), if pattern.is_empty() { "" } else { location })) {
        return false;
    }
    let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
    let matches = |pattern: Pattern| below.ancestors().any(|path| pattern.matches_path_with(path, options));
    pattern.is_empty() || Pattern::new(&pattern).is_ok_and(matches)
}

/// `.NAME.suffix` in the folder of `path`: hidden, and matched by no glob for data files.
pub(super) fn beside(path: &Path, suffix: &str) -> PathBuf {
    path.with_file_name(format!(".{}.{suffix}", path.file_name().unwrap_or_default().to_string_lossy()))
}

#[cfg(unix)]
pub(super) fn is_same_file(one: &Metadata, other: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    (one.dev(), one.ino()) == (other.dev(), other.ino())
}

#[cfg(not(unix))]
pub(super) fn is_same_file(one: &Metadata, other: &Metadata) -> bool {
    one.created().ok() == other.created().ok()
}
