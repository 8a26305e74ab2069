//! JSON and JSON Lines: an array of objects, or objects one after another.
//!
//! A key may first appear in the last row, so a file is read twice: for its keys, and then for the values wanted.

mod records;

use std::io::{BufReader, Read};

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use self::records::{Layout, Value};
use crate::error::quoted;
use crate::files::TextFile;
use crate::nested::KeptWhole;
use crate::text::{Chunk, Chunking, Gatherer, Piece, Request};
use crate::{IoError, MAX_COLUMNS};

const CHUNK_BYTES: usize = 1 << 22;

#[derive(Debug)]
pub(crate) struct JsonFile {
    pub names: Vec<String>,
    pub hints: Vec<String>,
    /// For each name, whether it is ever more than `null` or `{}`.
    has_value: Vec<bool>,
    text: TextFile,
    layout: Layout,
    whole: KeptWhole,
}

/// What a first reading finds in one chunk.
struct Survey {
    rows: usize,
    /// In order of appearance, each with whether it has a value.
    keys: Vec<(String, bool)>,
    /// A key of the first row that holds an array of objects.
    holds_rows: Option<String>,
}

impl JsonFile {
    pub fn open(text: TextFile, whole: &KeptWhole) -> Result<Self, IoError> {
        let is_blank = |byte: &std::io::Result<u8>| byte.as_ref().is_ok_and(u8::is_ascii_whitespace);
        let layout = match BufReader::new(text.open()?).bytes().find(|byte| !is_blank(byte)) {
            Some(Ok(b'[')) => Layout::Array,
            Some(Ok(_)) => Layout::Sequence,
            Some(Err(error)) => return Err(text.read_error(&error)),
            None => return Err(text.file.error("the file is empty")),
        };
        let mut file =
            Self { names: Vec::new(), hints: Vec::new(), has_value: Vec::new(), text, layout, whole: whole.clone() };
        let surveys = file.parse(CHUNK_BYTES, |chunk| file.survey(chunk))?;
        let is_one_object = layout == Layout::Sequence && surveys.iter().map(|survey| survey.rows).sum::<usize>() == 1;
        if let Some(key) = surveys[0].holds_rows.as_ref().filter(|_| is_one_object) {
            file.hints.push(format!(
                "{} is one object, and so one row; if the rows are those in {}, save that array alone",
                file.text.file.name,
                quoted(key)
            ));
        }
        let mut keys = IndexMap::new();
        for (name, has_value) in surveys.into_iter().flat_map(|survey| survey.keys) {
            *keys.entry(name).or_insert(false) |= has_value;
            if keys.len() > MAX_COLUMNS {
                return Err(file.text.file.error(too_many_keys()));
            }
        }
        (file.names, file.has_value) = keys.into_iter().unzip();
        Ok(file)
    }

    /// Drops each key that is an object in some rows and only `null` in the others: its fields are the columns.
    pub fn drop_null_objects(files: &mut [&mut Self]) {
        let names = files.iter().flat_map(|file| &file.names);
        let parents: HashSet<&str> =
            names.flat_map(|name| name.match_indices('.').map(|(dot, _)| &name[..dot])).collect();
        let parents: HashSet<String> = parents.into_iter().map(String::from).collect();
        for file in files {
            let keys = std::mem::take(&mut file.names).into_iter().zip(std::mem::take(&mut file.has_value));
            (file.names, file.has_value) =
                keys.filter(|(name, has_value)| *has_value || !parents.contains(name)).unzip();
        }
    }

    fn parse<T: Send>(
        &self,
        chunk_bytes: usize,
        parse: impl Fn(&mut Chunk) -> Result<T, IoError> + Sync,
    ) -> Result<Vec<T>, IoError> {
        Chunking { text: &self.text, start: 0, chunk_bytes, cut: &|text| self.layout.last_row_end(text) }.parse(parse)
    }

    fn survey(&self, chunk: &Chunk) -> Result<Survey, IoError> {
        let mut keys: IndexMap<String, (bool, usize), foldhash::fast::RandomState> = IndexMap::default();
        let (mut row, mut holds_rows) = (0, None);
        self.layout.each_row(&self.text, chunk, |record| {
            row += 1;
            record.each_field(&self.whole, &mut |name, value| {
                if row == 1 && value.is_array_of_objects() {
                    holds_rows.get_or_insert_with(|| name.to_owned());
                }
                let has_value = !matches!(value, Value::Null);
                match keys.get_mut(name) {
                    Some((_, last_row)) if *last_row == row => {
                        return Err(format!("the key {} is there twice", quoted(name)));
                    }
                    Some(known) => *known = (known.0 | has_value, row),
                    None => drop(keys.insert(name.to_owned(), (has_value, row))),
                }
                if keys.len() > MAX_COLUMNS { Err(too_many_keys()) } else { Ok(()) }
            })
        })?;
        let keys = keys.into_iter().map(|(name, (has_value, _))| (name, has_value)).collect();
        Ok(Survey { rows: row, keys, holds_rows })
    }

    pub fn load(&self, request: &Request) -> Result<Vec<Piece>, IoError> {
        let wanted = request.columns.iter().zip(0..).filter_map(|(&column, slot)| Some((&*self.names[column?], slot)));
        let slots: HashMap<&str, usize> = wanted.collect();
        let pieces = self.parse(request.chunk_bytes.unwrap_or(CHUNK_BYTES), |chunk| {
            let mut gatherer = Gatherer::new(request);
            let mut has_strings = vec![false; request.columns.len()];
            self.layout.each_row(&self.text, chunk, |record| {
                record.each_field(&self.whole, &mut |name, value| {
                    match (slots.get(name), value) {
                        (None, _) | (_, Value::Null) => {}
                        (Some(&slot), Value::String(json)) => {
                            has_strings[slot] |= gatherer.set(slot, &records::unescape(json)?)
                        }
                        (Some(&slot), Value::Other(json)) => drop(gatherer.set(slot, json)),
                    }
                    Ok(())
                })?;
                gatherer.end_row().map_err(|error| error.to_string())
            })?;
            let mut pieces = gatherer.finish()?;
            for piece in &mut pieces {
                piece.profiles.iter_mut().zip(&has_strings).for_each(|(profile, &has)| profile.respect_json(has));
            }
            Ok(pieces)
        })?;
        Ok(pieces.into_iter().flatten().collect())
    }
}

fn too_many_keys() -> String {
    format!(
        "it has more than the limit of {MAX_COLUMNS} different keys; \
         declaring an object's type as `string` under `columns` keeps it as one column"
    )
}
