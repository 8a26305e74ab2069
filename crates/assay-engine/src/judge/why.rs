//! What a check's failing rows have in common.

use arrow::array::{Array, StringViewArray};
use assay_model::{BadValue, SampleRow, SourceFile, Why, grouped};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::evidence::Violations;
use super::units::Evidence;

/// Past this many different values, the failing rows have nothing in common that is worth the memory.
const MOST_DISTINCT: usize = 10_000;
const COMMONEST: usize = 5;
const SAMPLES: usize = 5;
/// Longer values are cut here, and whole in the violations.
const MOST_CHARACTERS: usize = 200;

/// Where a row is: its file and its place there.
type Place = (usize, u64);

/// It comes out the same in whatever order batches are added.
#[derive(Serialize, Deserialize)]
pub(super) struct Causes {
    /// By the values' bytes. `None` once there are too many.
    values: Option<HashMap<Vec<u8>, (Place, BadValue)>>,
    /// The earliest rows, each with the first row of its batch.
    samples: Vec<(Place, u64, SampleRow)>,
}

impl Default for Causes {
    fn default() -> Self {
        Self { values: Some(HashMap::default()), samples: Vec::new() }
    }
}

impl Causes {
    /// Whether failing rows of the batch that starts at `first_row` could change it.
    pub fn wants(&self, first_row: u64) -> bool {
        self.values.is_some() || self.samples.get(SAMPLES - 1).is_none_or(|(_, batch, _)| first_row < *batch)
    }

    pub fn add(&mut self, evidence: &Evidence, found: &Violations, first_row: u64) {
        let place = |index: usize| (found.file.unwrap_or_default(), found.rows.value(index));
        let detail = |index: usize| found.detail.as_ref().and_then(|details| shown(details, index));
        for index in 0..found.rows.len() {
            let rank = self.samples.partition_point(|(earlier, ..)| *earlier < place(index));
            if rank >= SAMPLES {
                break;
            }
            let by_name = |columns: &[(String, StringViewArray)]| {
                columns.iter().map(|(name, texts)| (name.clone(), shown(texts, index))).collect()
            };
            let sample = SampleRow::new(place(index).1, by_name(&found.key), by_name(&found.values), detail(index));
            self.samples.insert(rank, (place(index), first_row, sample));
            self.samples.truncate(SAMPLES);
        }

        let Some(values) = &mut self.values else { return };
        let columns: Vec<_> = evidence.cause.iter().map(|&column| &found.values[column].1).collect();
        let mut bytes = Vec::new();
        for index in 0..found.rows.len() {
            bytes.clear();
            // No text has these two bytes.
            for texts in &columns {
                bytes.extend(if texts.is_valid(index) { texts.value(index).as_bytes() } else { b"\xfe" });
                bytes.push(0xff);
            }
            if let Some((first, known)) = values.get_mut(&bytes) {
                known.rows += 1;
                if place(index) < *first {
                    (*first, known.detail) = (place(index), detail(index));
                }
            } else if values.len() < MOST_DISTINCT {
                let value = BadValue::new(columns.iter().map(|texts| shown(texts, index)).collect(), detail(index), 1);
                values.insert(bytes.clone(), (place(index), value));
            } else {
                self.values = None;
                return;
            }
        }
    }

    /// Adds those of other rows.
    pub fn merge(&mut self, other: Self) {
        self.samples.extend(other.samples);
        self.samples.sort_by_key(|(place, ..)| *place);
        self.samples.truncate(SAMPLES);
        self.values = self.values.take().zip(other.values).and_then(|(mut values, more)| {
            for (bytes, (place, value)) in more {
                let (first, known) = values
                    .entry(bytes)
                    .or_insert_with(|| (place, BadValue::new(value.values.clone(), value.detail.clone(), 0)));
                known.rows += value.rows;
                if place < *first {
                    (*first, known.detail) = (place, value.detail);
                }
            }
            (values.len() <= MOST_DISTINCT).then_some(values)
        });
    }

    pub fn why(self, evidence: &Evidence, files: &[SourceFile]) -> Why {
        let columns = || evidence.cause.iter().map(|&column| &evidence.columns[column]);
        let sample = |((file, _), _, mut sample): (Place, u64, SampleRow)| {
            sample.file.clone_from(&files[file].path);
            sample
        };
        let names = columns().map(|column| column.name.clone()).collect();
        let mut why = Why::new(names, self.samples.into_iter().map(sample).collect());
        match self.values {
            // Masked values all look alike.
            _ if columns().any(|column| column.is_sensitive) => {}
            None => why.distinct = MOST_DISTINCT as u64,
            Some(values) => {
                let mut values = Vec::from_iter(values.into_values());
                values.sort_unstable_by_key(|(first, value)| (std::cmp::Reverse(value.rows), *first));
                (why.distinct, why.distinct_is_exact) = (values.len() as u64, true);
                why.commonest = values.into_iter().take(COMMONEST).map(|(_, value)| value).collect();
            }
        }
        why
    }
}

/// The commonest values for a message, or the first if there are too many to count. `None` if they are sensitive.
pub(super) fn listed(why: &Why) -> Option<String> {
    let spell = |values: Vec<&Option<String>>| {
        let texts: Vec<_> = values.into_iter().map(|value| value.as_deref().unwrap_or("NULL")).collect();
        if let [only] = texts[..] { only.to_owned() } else { format!("({})", texts.join(", ")) }
    };
    let shown: Vec<_> = match why.distinct_is_exact {
        true => why.commonest.iter().map(|bad| spell(bad.values.iter().collect())).collect(),
        false => why
            .samples
            .iter()
            .map(|row| spell(why.columns.iter().filter_map(|name| row.values.get(name)).collect()))
            .collect(),
    };
    let rest = match why.distinct.checked_sub(shown.len() as u64)? {
        0 => String::new(),
        more if why.distinct_is_exact => format!(" and {} more", grouped(more)),
        _ => " and many more".to_owned(),
    };
    Some(shown.join(", ") + &rest)
}

fn shown(texts: &StringViewArray, index: usize) -> Option<String> {
    let text = texts.is_valid(index).then(|| texts.value(index))?;
    Some(
        text.char_indices()
            .nth(MOST_CHARACTERS)
            .map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end])),
    )
}
