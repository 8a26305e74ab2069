//! Column names: making a header usable, and lining up the files of a table.

use assay_sql::find_column;
use foldhash::{HashMap, HashSet};

use crate::error::{listed, quoted};
use crate::{IoError, MAX_COLUMNS};

/// Names the header's blank cells after their places, and refuses a name that is there twice.
pub(crate) fn settle(mut names: Vec<String>) -> Result<Vec<String>, String> {
    if names.len() > MAX_COLUMNS {
        return Err(format!("it has {} columns, over the limit of {MAX_COLUMNS}", names.len()));
    }
    let mut seen = HashSet::default();
    if let Some(twice) = names.iter().find(|name| !name.trim().is_empty() && !seen.insert((*name).clone())) {
        return Err(format!("the header is repeated: two columns are named {}; rename one", quoted(twice)));
    }
    for (place, name) in names.iter_mut().enumerate().filter(|(_, name)| name.trim().is_empty()) {
        *name = format!("column_{}", place + 1);
        while seen.contains(name) {
            name.push('_');
        }
    }
    Ok(names)
}

/// Whether a first row looks like a title that a spreadsheet padded with empty cells.
pub(crate) fn is_padded_title(cells: &[String]) -> bool {
    cells.len() >= 2 && cells.iter().filter(|cell| !cell.trim().is_empty()).count() <= (cells.len() / 2).min(2)
}

/// For each of the table's names, its place among a file's, if it has one.
pub(crate) fn places(table: &[String], file: &[String]) -> Vec<Option<usize>> {
    if table == file {
        return (0..table.len()).map(Some).collect();
    }
    let exact: HashMap<&String, usize> = file.iter().zip(0..).collect();
    let mut places: Vec<_> = table.iter().map(|name| exact.get(name).copied()).collect();
    let mut taken: HashSet<usize> = places.iter().flatten().copied().collect();
    // After this many misses the files differ beyond doubt, and each miss costs a search for a near name.
    let mut misses_left = 32;
    for (place, name) in places.iter_mut().zip(table).filter(|(place, _)| place.is_none()) {
        *place = find_column(file, name).ok().filter(|&found| taken.insert(found));
        misses_left -= usize::from(place.is_none());
        if misses_left == 0 {
            break;
        }
    }
    places
}

/// [`places`], for a file that must have the same columns as the table's first.
pub(crate) fn align(first: (&str, &[String]), file: (&str, &[String])) -> Result<Vec<Option<usize>>, IoError> {
    let places = places(first.1, file.1);
    if first.1.len() == file.1.len() && places.iter().all(Option::is_some) {
        return Ok(places);
    }
    let taken: HashSet<usize> = places.iter().flatten().copied().collect();
    let missing = listed(first.1.iter().zip(&places).filter(|(_, place)| place.is_none()).map(|(name, _)| name));
    let extra = listed(file.1.iter().zip(0..).filter(|(_, place)| !taken.contains(place)).map(|(name, _)| name));
    let difference = match (missing.is_empty(), extra.is_empty()) {
        (false, true) => format!("it lacks {missing}"),
        (true, _) => format!("it also has {extra}"),
        // A file with no name in common may have no header, and then its "names" are values.
        _ if taken.is_empty() => format!("it lacks {missing}"),
        _ => format!("it lacks {missing}, and has {extra}"),
    };
    let advice = "The files of a table must have the same columns; a glob in `source` can leave some out";
    Err(IoError::new(file.0, format!("its columns differ from those of {}: {difference}. {advice}", first.0)))
}
