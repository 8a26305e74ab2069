//! The options that a file seems to need. Elsewhere Assay only hints at these; here a person reads them before use.

use assay_io::NULL_WORDS;
use assay_io::convert::{parse_date, parse_number, parse_timestamp};
use assay_model::definition::ReadSettings;
use assay_model::{ColumnSettings, ColumnType, Table};
use indexmap::{IndexMap, IndexSet};

use crate::profile::{MEMORY, Summary, each_summary, load};
use crate::{ReadError, Stop};

const WESTERN: &str = "windows-1252";
const DATE_FORMATS: [&str; 6] = ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%m.%d.%Y", "%d-%m-%Y", "%m-%d-%Y"];

/// How to read one source.
#[derive(Default)]
pub struct Reading {
    /// The table's `read`.
    pub read: ReadSettings,
    /// Its `columns`.
    pub columns: IndexMap<String, ColumnSettings>,
    /// Why, and what is still in doubt.
    pub notes: Vec<String>,
}

/// What one column says of the file.
#[derive(Default)]
struct Signs {
    null_words: Vec<&'static str>,
    has_decimal_commas: bool,
    has_decimal_points: bool,
    date_format: Option<(String, &'static str)>,
}

/// Settles the options of a table that has none yet, and gives them to it.
pub fn reading(table: &mut Table, stop: Stop) -> Result<Reading, ReadError> {
    let mut notes = Vec::new();
    let loaded = loop {
        let loaded = load(table, MEMORY, |_, _| true);
        let said = loaded.as_ref().map_or_else(ToString::to_string, |loaded| loaded.hints().join("\n"));
        let read = &mut table.source.read;
        if let Some(lines) = advised_skip(&said).filter(|_| read.skip == 0) {
            read.skip = lines;
            notes.push("The header seems to stand below a title.".to_owned());
        } else if loaded.is_err() && said.contains("read.encoding") && read.encoding.is_none() {
            read.encoding = Some(WESTERN.into());
            notes.push(format!("The file is not UTF-8; {WESTERN} is a guess."));
        } else {
            break loaded?;
        }
    };
    let signs = if loaded.is_text() { each_summary(&loaded, stop, |summary| Signs::of(&summary))? } else { Vec::new() };

    let read = &mut table.source.read;
    read.nulls =
        Vec::from_iter(IndexSet::<_>::from_iter(signs.iter().flat_map(|it| &it.null_words).map(|it| it.to_string())));
    if !read.nulls.is_empty() {
        notes.push(format!("{} seems to stand for a missing value.", read.nulls.join(" or ")));
    }
    if signs.iter().any(|it| it.has_decimal_commas) && !signs.iter().any(|it| it.has_decimal_points) {
        read.decimal = Some(',');
        notes.push("Its numbers have a decimal comma.".to_owned());
    }
    for (column, format) in signs.into_iter().filter_map(|it| it.date_format) {
        let (column_type, format) = (Some(ColumnType::Date), Some(format.to_owned()));
        table.columns.insert(column, ColumnSettings { column_type, format, ..ColumnSettings::default() });
    }
    let read = ReadSettings {
        decimal: read.decimal.map(String::from),
        encoding: read.encoding.clone(),
        nulls: Some(read.nulls.clone()).filter(|words| !words.is_empty()),
        skip: Some(read.skip).filter(|lines| *lines > 0),
        ..ReadSettings::default()
    };
    Ok(Reading { read, columns: table.columns.clone(), notes })
}

fn advised_skip(advice: &str) -> Option<usize> {
    let (_, rest) = advice.split_once("read.skip: ")?;
    rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok().filter(|lines| *lines > 0)
}

impl Signs {
    fn of(summary: &Summary) -> Self {
        if !summary.kind.is_text() {
            let has_decimal_points = summary.kind.is_number() && summary.kind.0 != Some(ColumnType::Integer);
            return Self { has_decimal_points, ..Self::default() };
        }
        let values = summary.distinct.sample.values().map(|(_, value)| value).chain(summary.sample.iter().flatten());
        let texts: foldhash::HashSet<_> = values.filter_map(|value| value.text()).collect();
        let others: Vec<_> = texts.iter().copied().filter(|text| !NULL_WORDS.contains(text)).collect();
        let all = |test: &dyn Fn(&str) -> bool| !others.is_empty() && others.iter().all(|text| test(text));

        let with_points = all(&|text| parse_number(text, false).is_some());
        // 1,200 may be twelve hundred.
        let is_fraction = |text: &&str| text.split_once(',').is_some_and(|(_, places)| places.len() != 3);
        let has_decimal_commas = all(&|text| parse_number(text, true).is_some()) && others.iter().any(is_fraction);
        let fits = |format: &&'static str| all(&|text| parse_date(text, Some(format)).is_some());
        let formats: Vec<_> = DATE_FORMATS.into_iter().filter(fits).collect();
        let is_typed = with_points
            || has_decimal_commas
            || !formats.is_empty()
            || all(&|text| parse_timestamp(text, None).is_some());
        let means_null = |word: &&str| match *word {
            _ if !texts.contains(word) => false,
            // Among codes it may be Namibia, and among words an answer.
            "NA" => is_typed || all(&|text| text.len() > 4),
            "None" | "nil" => is_typed,
            _ => true,
        };
        Self {
            null_words: NULL_WORDS.into_iter().filter(means_null).collect(),
            has_decimal_commas,
            has_decimal_points: with_points && others.iter().any(|text| text.contains('.')),
            // A declared type is a check, so every value must have been seen to pass it.
            date_format: (formats.len() == 1 && summary.distinct.is_exact())
                .then(|| (summary.name.clone(), formats[0])),
        }
    }
}
