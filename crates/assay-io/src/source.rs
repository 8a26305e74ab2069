//! A table's files, found and pinned, and the names of its columns.

use std::borrow::Cow;
use std::sync::Arc;

use assay_model::{ColumnSettings, FileFormat, ReadOptions, SourceSpec};
use assay_sql::find_column;
use assay_sql::sqlparser::ast::Expr;
use indexmap::IndexMap;
use rayon::prelude::*;

use crate::csv::CsvFile;
use crate::error::quoted;
use crate::files::{self, Found, Kind, Pinned, TextFile};
use crate::given::Given;
use crate::ipc::ArrowFile;
use crate::json::JsonFile;
use crate::nested::{KeptWhole, Leaf};
use crate::parquet::ParquetFile;
use crate::streamed::{self, Connections, Streamed};
use crate::xlsx::Sheet;
use crate::{IoError, MAX_COLUMNS, names};

/// A table's files, found and pinned, with no more read than it takes to know the columns.
#[derive(Debug)]
pub struct Source {
    /// The files' columns, and then those of `name=value` folders.
    pub(crate) names: Vec<String>,
    pub(crate) settings: Vec<ColumnSettings>,
    /// For each column of the folders, each file's value.
    pub(crate) folder_values: Vec<Vec<Option<String>>>,
    pub(crate) inputs: Vec<Input>,
    pub(crate) read: ReadOptions,
    pub(crate) chunk_bytes: Option<usize>,
    pub(crate) filter: Option<Expr>,
}

#[derive(Debug)]
pub(crate) struct Input {
    pub file: Pinned,
    pub reader: Reader,
    /// For each of the table's columns, its place in this file. A JSON file may lack some, and the list may end early.
    pub places: Vec<Option<usize>>,
}

#[derive(Debug)]
pub(crate) enum Reader {
    Csv(CsvFile),
    Xlsx(Sheet),
    Json(JsonFile),
    Parquet(Arc<ParquetFile>),
    Arrow(ArrowFile),
    Given(Given),
    Streamed(Box<dyn Streamed>),
}

/// Formats that give values their types in the same way, and so can make up one table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    Cells,
    Json,
    Typed,
}

impl Source {
    /// Finds the files of `spec` and reads their headers. `columns` holds the table's settings by column name; a name
    /// that the files lack is passed over.
    pub fn open(spec: &SourceSpec, columns: &IndexMap<String, ColumnSettings>) -> Result<Self, IoError> {
        Self::open_with(spec, columns, &Connections::default())
    }

    /// [`Self::open`], for one of several tables that are read together.
    pub fn open_with(
        spec: &SourceSpec,
        columns: &IndexMap<String, ColumnSettings>,
        connections: &Connections,
    ) -> Result<Self, IoError> {
        let declared = columns.iter().filter(|(_, settings)| settings.column_type.is_some());
        let whole = KeptWhole(declared.map(|(name, _)| name.trim().to_owned()).collect());
        let mut read = spec.read.clone();
        let (found, streamed) = match &spec.given {
            Some(rows) => (vec![Found { file: Pinned::given(rows), partition: Vec::new() }], None),
            None => match streamed::open(spec, &whole, connections)? {
                Some(table) => (Vec::new(), Some(table)),
                None => (files::find(spec)?, None),
            },
        };
        let mut inputs = each_file(&found, |found| {
            let reader = Reader::open(&found.file, &spec.read, &whole)?;
            Ok(Input { file: found.file.clone(), reader, places: Vec::new() })
        })?;
        if let Some(table) = streamed {
            // A project's defaults for files say nothing of how a database spells its numbers.
            read = ReadOptions::default();
            inputs.push(Input {
                file: Pinned::streamed(table.name()),
                reader: Reader::Streamed(table),
                places: Vec::new(),
            });
        }
        let mut names = line_up(&mut inputs)?;
        let folder_values = add_folder_columns(&found, &mut names)?;
        let settings = settings_by_place(&names, columns);
        let mut in_paths = found.iter().flat_map(|file| &file.partition).map(|(name, _)| name);
        if let Some(name) = in_paths.find(|name| find_column(&names, name).is_ok_and(|place| settings[place].sensitive))
        {
            let cause = "can't be `sensitive`, as its values are in the files' paths, which reports show";
            return Err(IoError::new(format!("column {}", quoted(name)), cause));
        }
        Ok(Self { names, settings, folder_values, inputs, read, chunk_bytes: None, filter: None })
    }

    /// The table, if it is a database's or Delta Lake's. Its leaves have the places of the names.
    pub(crate) fn streamed(&self) -> Option<&dyn Streamed> {
        if let Reader::Streamed(table) = &self.inputs[0].reader { Some(&**table) } else { None }
    }

    /// The columns, in the first file's order. A nested field is named by its path, as in `address.city`.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Lets a database keep back rows for which `filter`, a bound predicate on this table alone, is not TRUE. It may
    /// still send any of them. [`Table::left_out`](crate::Table::left_out) counts the others.
    #[must_use]
    pub fn with_filter(self, filter: Expr) -> Self {
        Self { filter: Some(filter), ..self }
    }

    /// Sets about how much text is parsed as one part. It changes nothing else about the table.
    #[must_use]
    pub fn with_chunk_bytes(self, bytes: usize) -> Self {
        Self { chunk_bytes: Some(bytes.clamp(1, crate::MAX_ROW_BYTES)), ..self }
    }
}

/// Maps files in parallel. The error is that of the first file to have one.
pub(crate) fn each_file<F: Sync, T: Send>(
    files: &[F],
    work: impl Fn(&F) -> Result<T, IoError> + Sync + Send,
) -> Result<Vec<T>, IoError> {
    match files {
        [only] => Ok(vec![work(only)?]),
        _ => files.par_iter().map(work).collect::<Vec<_>>().into_iter().collect(),
    }
}

impl Reader {
    fn open(file: &Pinned, options: &ReadOptions, whole: &KeptWhole) -> Result<Self, IoError> {
        if let Some(rows) = file.given_rows() {
            return Ok(Self::Given(Given::new(rows.clone(), whole)));
        }
        let Kind { format, compression } = Kind::of(file, options.format)?;
        let text = || TextFile::new(file.clone(), compression, options.encoding.as_deref());
        Ok(match format {
            FileFormat::Csv => Self::Csv(CsvFile::open(text()?, b',', options)?),
            FileFormat::Tsv => Self::Csv(CsvFile::open(text()?, b'\t', options)?),
            FileFormat::Json | FileFormat::Jsonl => Self::Json(JsonFile::open(text()?, whole)?),
            FileFormat::Xlsx => Self::Xlsx(Sheet::open(file.clone(), options)?),
            FileFormat::Parquet => Self::Parquet(Arc::new(ParquetFile::open(file.clone(), whole)?)),
            FileFormat::Arrow => Self::Arrow(ArrowFile::open(file.clone(), whole)?),
        })
    }

    pub fn family(&self) -> Family {
        match self {
            Self::Csv(_) | Self::Xlsx(_) => Family::Cells,
            Self::Json(_) => Family::Json,
            Self::Parquet(_) | Self::Arrow(_) | Self::Given(_) | Self::Streamed(_) => Family::Typed,
        }
    }

    /// The columns of a typed file.
    pub fn leaves(&self) -> &[Leaf] {
        match self {
            Self::Parquet(file) => &file.leaves,
            Self::Arrow(file) => &file.leaves,
            Self::Given(rows) => &rows.leaves,
            Self::Streamed(table) => table.leaves(),
            _ => &[],
        }
    }

    pub fn hints(&self) -> &[String] {
        match self {
            Self::Csv(file) => &file.hints,
            Self::Xlsx(sheet) => &sheet.hints,
            Self::Json(file) => &file.hints,
            _ => &[],
        }
    }
}

impl Input {
    fn names(&self) -> Result<Cow<'_, [String]>, IoError> {
        Ok(match &self.reader {
            Reader::Csv(file) => Cow::from(&file.names),
            Reader::Xlsx(sheet) => Cow::from(&sheet.names),
            Reader::Json(file) => Cow::from(&file.names),
            typed => {
                let names = typed.leaves().iter().map(|leaf| leaf.name.clone()).collect();
                Cow::from(names::settle(names).map_err(|cause| self.file.error(cause))?)
            }
        })
    }
}

/// The table's names; each input learns where it has them.
fn line_up(inputs: &mut [Input]) -> Result<Vec<String>, IoError> {
    let (first, family) = (inputs[0].file.clone(), inputs[0].reader.family());
    if let Some(other) = inputs.iter().find(|input| input.reader.family() != family) {
        let advice = "A glob in `source`, such as `*.csv`, can leave one of them out";
        return Err(other.file.error(format!("its format differs from that of {}. {advice}", first.name)));
    }
    let json = inputs
        .iter_mut()
        .filter_map(|input| if let Reader::Json(file) = &mut input.reader { Some(file) } else { None });
    JsonFile::drop_null_objects(&mut json.collect::<Vec<_>>());
    let mut table = inputs[0].names()?.into_owned();
    for input in inputs {
        let own = input.names()?;
        input.places = match family {
            Family::Json => add_keys(&mut table, &own),
            _ => names::align((&first.name, &table), (&input.file.name, &own))?,
        };
        if table.len() > MAX_COLUMNS {
            return Err(input.file.error(format!("it takes the table over the limit of {MAX_COLUMNS} columns")));
        }
    }
    if table.is_empty() { Err(first.error("the file is empty: it has no columns")) } else { Ok(table) }
}

/// JSON writers leave out a key that is NULL, so a key that one file lacks is no sign of a different table.
fn add_keys(table: &mut Vec<String>, keys: &[String]) -> Vec<Option<usize>> {
    let mut places = names::places(table, keys);
    let mut is_new = vec![true; keys.len()];
    places.iter().flatten().for_each(|&place| is_new[place] = false);
    for place in (0..keys.len()).filter(|&place| is_new[place]) {
        table.push(keys[place].clone());
        places.push(Some(place));
    }
    places
}

/// Adds a column for each level of `name=value` folders, unless the files have one of that name.
fn add_folder_columns(found: &[Found], names: &mut Vec<String>) -> Result<Vec<Vec<Option<String>>>, IoError> {
    let mut columns = Vec::new();
    for (name, _) in found.iter().flat_map(|file| &file.partition) {
        if find_column(names, name).is_ok() {
            continue;
        }
        let value = |file: &Found| match file.partition.iter().find(|(own, _)| assay_sql::loosely_equal(own, name)) {
            Some((_, value)) => Ok(value.clone()),
            None => Err(file.file.error(format!(
                "its columns differ from the other files': it is not in a folder named {}",
                quoted(&format!("{name}=…"))
            ))),
        };
        columns.push(found.iter().map(value).collect::<Result<_, _>>()?);
        names.push(name.clone());
    }
    Ok(columns)
}

fn settings_by_place(names: &[String], columns: &IndexMap<String, ColumnSettings>) -> Vec<ColumnSettings> {
    let mut settings = vec![ColumnSettings::default(); names.len()];
    for (name, given) in columns {
        match find_column(names, name) {
            Ok(place) => {
                let own = &mut settings[place];
                own.sensitive |= given.sensitive;
                if given.column_type.is_some() {
                    (own.column_type, own.format) = (given.column_type, given.format.clone());
                }
            }
            // Where the name fits several columns, or an object's fields, a secret stays one in all of them.
            Err(_) if given.sensitive => {
                for (own, column) in settings.iter_mut().zip(names) {
                    own.sensitive |= assay_sql::covers(name, column);
                }
            }
            Err(_) => {}
        }
    }
    settings
}
