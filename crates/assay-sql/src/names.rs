//! How the names that users write find columns and tables.

use indexmap::IndexMap;

/// Why a name finds no single column.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ColumnError {
    /// No column has the name.
    #[error("there is no column `{name}`{}", .suggestion.as_ref().map(|near| format!("; did you mean `{near}`?")).unwrap_or_default())]
    Missing {
        /// The name that was looked for.
        name: String,
        /// The nearest name that is there.
        suggestion: Option<String>,
    },
    /// Several columns differ from the name only in letter case or outer spaces.
    #[error("column `{name}` is ambiguous: it could be `{}`", .candidates.join("` or `"))]
    Ambiguous {
        /// The name that was looked for.
        name: String,
        /// The columns that it could mean.
        candidates: Vec<String>,
    },
}

/// Finds a column exactly, else ignoring letter case and outer spaces where that is unambiguous.
pub fn find_column(names: &[String], wanted: &str) -> Result<usize, ColumnError> {
    let all = || names.iter().map(String::as_str);
    match matching(all(), wanted).as_slice() {
        [only] => Ok(*only),
        [] => {
            let suggestion = did_you_mean(wanted, all()).map(str::to_owned);
            Err(ColumnError::Missing { name: wanted.to_owned(), suggestion })
        }
        several => {
            let candidates = several.iter().map(|&index| names[index].clone()).collect();
            Err(ColumnError::Ambiguous { name: wanted.to_owned(), candidates })
        }
    }
}

/// The places of the names that equal `wanted`, or, if none does, of those that equal it loosely.
pub(crate) fn matching<'a>(names: impl Iterator<Item = &'a str> + Clone, wanted: &str) -> Vec<usize> {
    let places = |equal: &dyn Fn(&str) -> bool| -> Vec<usize> {
        names.clone().enumerate().filter(|(_, name)| equal(name)).map(|(place, _)| place).collect()
    };
    let exact = places(&|name| name == wanted);
    if exact.is_empty() { places(&|name| loosely_equal(name, wanted)) } else { exact }
}

/// Whether two names differ in nothing but letter case and outer spaces.
pub fn loosely_equal(a: &str, b: &str) -> bool {
    a.trim().chars().flat_map(char::to_lowercase).eq(b.trim().chars().flat_map(char::to_lowercase))
}

/// Whether marking `marked` as sensitive covers `column`: itself, a field within it, or an object that holds it.
pub fn covers(marked: &str, column: &str) -> bool {
    let (marked, column) = (marked.trim().to_lowercase(), column.trim().to_lowercase());
    let holds = |outer: &str, inner: &str| inner.strip_prefix(outer).is_some_and(|rest| rest.starts_with('.'));
    marked == column || holds(&marked, &column) || holds(&column, &marked)
}

/// The known name that `wanted` is most likely a slip for, if any is near enough.
pub fn did_you_mean<'a>(wanted: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Edit distance is quadratic, and nobody mistypes a name this long.
    const LONGEST: usize = 200;
    if wanted.len() > LONGEST {
        return None;
    }
    let wanted = wanted.trim().to_lowercase();
    let length = wanted.chars().count();
    let allowed = ((length + 1) / 3).max(1);
    known
        .into_iter()
        .filter(|name| name.len() <= LONGEST)
        .map(|name| (strsim::osa_distance(&wanted, &name.trim().to_lowercase()), name))
        .filter(|&(distance, _)| distance <= allowed && distance < length)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, name)| name)
}

/// The tables that SQL may name.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct TableNames {
    /// The table that is being checked.
    pub monitored: String,
    /// Every table of the project.
    pub project: Vec<String>,
    /// Other names for project tables: the alias, then the table.
    pub aliases: IndexMap<String, String>,
}
