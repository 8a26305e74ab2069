//! One pass over one column.

use assay_io::{ColumnInfo, Table};

use super::distinct::EXACT_VALUES;
use super::{Distinct, Kind, Value, each_value};
use crate::{ReadError, Stop};

/// The rows in a sample, at most.
const SAMPLE_ROWS: u64 = EXACT_VALUES as u64;

pub(crate) struct Summary {
    pub place: usize,
    pub name: String,
    pub kind: Kind,
    pub sensitive: bool,
    pub rows: u64,
    pub missing: u64,
    /// Rows with a value of the column's type.
    pub present: u64,
    pub distinct: Distinct<Value<'static>>,
    /// The smallest and the largest of its finite numbers, dates or times.
    pub range: Option<(Value<'static>, Value<'static>)>,
    /// The fewest and the most characters in a text.
    pub lengths: Option<(u64, u64)>,
    /// The same rows in every column of the table.
    pub sample: Vec<Option<Value<'static>>>,
}

impl Summary {
    pub fn of(table: &Table, place: usize, info: &ColumnInfo, stop: Stop) -> Result<Self, ReadError> {
        let mut summary = Self {
            place,
            name: info.name.clone(),
            kind: Kind::of(&info.data_type),
            sensitive: info.sensitive,
            rows: 0,
            missing: 0,
            present: 0,
            distinct: Distinct::default(),
            range: None,
            lengths: None,
            sample: Vec::new(),
        };
        let mut sampled = sample_rows(table.rows()).peekable();
        for part in 0..table.parts().len() {
            for batch in table.read(part, &[place])? {
                if stop() {
                    return Err(ReadError::Stopped);
                }
                let cells = &batch?[0];
                summary.missing += cells.arrived().map_or(0, |arrived| arrived.null_count() as u64);
                each_value(cells, summary.kind, |value| {
                    if sampled.next_if_eq(&summary.rows).is_some() {
                        summary.sample.push(value.as_ref().map(Value::kept));
                    }
                    summary.rows += 1;
                    if let Some(value) = value {
                        summary.add(&value);
                    }
                });
            }
        }
        Ok(summary)
    }

    fn add(&mut self, value: &Value) {
        self.present += 1;
        self.distinct.add(self.kind.hash(value), || value.kept());
        match value {
            Value::Text(text) if self.kind.is_text() => {
                let length = text.chars().count() as u64;
                let (least, most) = self.lengths.unwrap_or((length, length));
                self.lengths = Some((least.min(length), most.max(length)));
            }
            Value::Float(number) if !number.is_finite() => {}
            _ if self.kind.is_number() || self.kind.is_time() => match &mut self.range {
                Some((least, _)) if value.order(least).is_lt() => *least = value.kept(),
                Some((_, most)) if value.order(most).is_gt() => *most = value.kept(),
                Some(_) => {}
                None => self.range = Some((value.kept(), value.kept())),
            },
            _ => {}
        }
    }

    /// The share of its texts that pass a test, among the sampled rows.
    pub fn share_of_texts(&self, test: impl Fn(&str) -> bool) -> f64 {
        let texts = || self.sample.iter().flatten().filter_map(Value::text);
        texts().filter(|text| test(text)).count() as f64 / texts().count().max(1) as f64
    }

    pub fn distinct_count(&self) -> u64 {
        self.distinct.count(self.present)
    }

    /// The values in order, each with its rows: all of them where they were counted, else those of the sampled rows.
    pub fn distribution(&self) -> Vec<(&Value<'static>, u64)> {
        let mut values: Vec<_> = match self.distinct.is_exact() {
            true => self.distinct.sample.values().map(|(rows, value)| (value, *rows)).collect(),
            false => self.sample.iter().flatten().map(|value| (value, 1)).collect(),
        };
        values.sort_by(|(one, _), (other, _)| one.order(other));
        let equal = values.chunk_by(|(one, _), (other, _)| one.order(other).is_eq());
        equal.map(|copies| (copies[0].0, copies.iter().map(|(_, rows)| rows).sum())).collect()
    }
}

/// One row at random from each of equal stretches: a fixed step would fall in with data that has a period.
fn sample_rows(rows: u64) -> impl Iterator<Item = u64> {
    let (stretches, mut random) = (rows.min(SAMPLE_ROWS), fastrand::Rng::with_seed(rows));
    let start = move |stretch: u64| (u128::from(stretch) * u128::from(rows) / u128::from(stretches)) as u64;
    (0..stretches).map(move |stretch| random.u64(start(stretch)..start(stretch + 1)))
}
