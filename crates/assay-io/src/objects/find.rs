//! From a key, a prefix or a glob to its objects.

use futures::TryStreamExt;
use glob::{MatchOptions, Pattern};
use object_store::{ObjectMeta, ObjectStoreExt};

use super::{Object, Prefix};
use crate::IoError;
use crate::files::{Found, GLOB_MARKS, INSIDE_DELTA, Pinned, is_not_data, partition};
use crate::waiting::wait;

/// At least one object, sorted by key.
pub(crate) fn find(prefix: &Prefix) -> Result<Vec<Found>, IoError> {
    let parts: Vec<_> = prefix.key.trim_end_matches('/').split('/').collect();
    let (base, glob) = parts.split_at(parts.iter().take_while(|part| !part.contains(GLOB_MARKS)).count());
    let above_partitions = base.len() - base.iter().rev().take_while(|part| part.contains('=')).count();
    let log = (above_partitions < base.len()).then(|| [&base[..above_partitions], &["_delta_log"]].concat().join("/"));
    let (base, glob) = (prefix.path(&base.join("/"))?, glob.join("/"));
    let found = |meta: ObjectMeta| Found {
        partition: partition(meta.location.as_ref().as_ref(), base.as_ref().as_ref()),
        file: Pinned::object(Object { bucket: prefix.bucket.clone(), meta }),
    };
    let store = &prefix.bucket.store;
    if glob.is_empty() && !prefix.key.is_empty() && !prefix.key.ends_with('/') {
        match wait(store.head(&base)) {
            Ok(meta) if !is_folder_marker(&meta) => return Ok(vec![found(meta)]),
            Ok(_) | Err(object_store::Error::NotFound { .. }) => {}
            Err(error) => return Err(prefix.error(&error)),
        }
    }

    let fail = |cause: &str| IoError::new(prefix.name(), cause);
    // The folder above may be closed to these credentials, and is then taken for no table.
    if let Some(log) = log
        && let Ok(Some(_)) = wait(store.list(Some(&prefix.path(&log)?)).try_next())
    {
        return Err(fail(INSIDE_DELTA));
    }
    let pattern = Pattern::new(&glob).map_err(|error| fail(&format!("this is not a valid glob: {}", error.msg)))?;
    let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
    let listed: Vec<_> = wait(store.list(Some(&base)).try_collect()).map_err(|error| prefix.error(&error))?;
    let below = |meta: &ObjectMeta| meta.location.as_ref()[base.as_ref().len()..].trim_start_matches('/').to_owned();
    let mut tables: Vec<_> =
        listed.iter().filter_map(|meta| Some(below(meta).split_once("_delta_log/")?.0.to_owned())).collect();
    tables.dedup();
    let mut wanted = Vec::new();
    for meta in listed {
        let below = below(&meta);
        let matches = std::path::Path::new(&below).ancestors().any(|path| pattern.matches_path_with(path, options));
        if !matches || is_folder_marker(&meta) || below.split('/').any(|name| is_not_data(name, &glob)) {
            continue;
        }
        if tables.iter().any(|table| below.starts_with(table)) {
            return Err(fail(INSIDE_DELTA));
        }
        wanted.push(meta);
    }
    if wanted.is_empty() {
        return Err(fail(if glob.is_empty() {
            "there is no such object or folder"
        } else {
            "the glob matches no object"
        }));
    }
    wanted.sort_by(|one, other| one.location.parts().cmp(other.location.parts()));
    Ok(wanted.into_iter().map(found).collect())
}

/// Consoles, and stores that have real folders, show one as an empty object.
fn is_folder_marker(meta: &ObjectMeta) -> bool {
    meta.size == 0 && meta.location.extension().is_none()
}
