//! Random tables. Each cell is a small code, which each kind of column turns into a value of its own, so that equal
//! codes are equal values and the oracle needs no types.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use arrow::array::*;
use fastrand::Rng;
use parquet::arrow::ArrowWriter;
use parquet::file::properties::WriterProperties;

/// `k` and `j` are keys of a random kind, `n` and `m` integers, `d` hundredths, and `t` text.
pub const COLUMNS: [&str; 6] = ["k", "j", "n", "m", "d", "t"];
pub const WORDS: [&str; 6] = ["red", "Red", "süß", " ", "a longer word than fits in a view", "x1"];

pub type Row = [Option<i64>; 6];

/// Between them, these reach every kind of index.
#[derive(Clone, Copy, Debug)]
pub enum KeyKind {
    Dense,
    Sparse,
    Extreme,
    Decimal,
    Float,
    Date,
    ShortText,
    LongText,
}

impl KeyKind {
    pub fn random(rng: &mut Rng) -> Self {
        use KeyKind::*;
        rng.choice([Dense, Sparse, Extreme, Decimal, Float, Date, ShortText, LongText]).unwrap()
    }

    fn array(self, codes: impl Iterator<Item = Option<i64>>) -> ArrayRef {
        let codes = Int64Array::from_iter(codes);
        let texts =
            |spell: fn(i64) -> String| Arc::new(StringArray::from_iter(codes.iter().map(|code| code.map(spell))));
        match self {
            Self::Dense => Arc::new(Int32Array::from_iter(codes.iter().map(|code| Some(code? as i32 - 3)))),
            Self::Sparse => Arc::new(Int64Array::from_iter(codes.iter().map(|code| Some(code? * 1_000_003)))),
            Self::Extreme => {
                Arc::new(Int64Array::from_iter(codes.iter().map(|code| Some(i64::MIN.wrapping_add(code? - 2)))))
            }
            Self::Decimal => hundredths(codes.iter()),
            Self::Float => Arc::new(Float64Array::from_iter(codes.iter().map(|code| Some(code? as f64 / 4.0)))),
            Self::Date => Arc::new(Date32Array::from_iter(codes.iter().map(|code| Some(code? as i32)))),
            Self::ShortText => texts(|code| format!("k{code}")),
            // These run from just under 32 bytes to just over.
            Self::LongText => texts(|code| format!("a long shared prefix, and then {code}")),
        }
    }
}

fn hundredths(units: impl Iterator<Item = Option<i64>>) -> ArrayRef {
    Arc::new(
        Decimal128Array::from_iter(units.map(|units| units.map(i128::from))).with_precision_and_scale(15, 2).unwrap(),
    )
}

/// Keys are drawn from `0..keys`, or count up without repeats if `is_unique`.
pub fn rows(rng: &mut Rng, count: usize, keys: i64, is_unique: bool) -> Vec<Row> {
    let nulls = [0; 6].map(|_| rng.choice([0.0, 0.0, 0.02, 0.3]).unwrap());
    let ranges = [0..keys, 0..3, -5..20, -5..20, -300..2000, 0..WORDS.len() as i64];
    let mut rows: Vec<Row> = (0..count)
        .map(|_| std::array::from_fn(|c| (rng.f64() >= nulls[c]).then(|| rng.i64(ranges[c].clone()))))
        .collect();
    if is_unique {
        rows.iter_mut().zip(0..).for_each(|(row, key)| row[0] = row[0].and(Some(key)));
        if rng.bool() {
            rng.shuffle(&mut rows);
        }
    }
    rows
}

/// Writes the rows as CSV or as Parquet with random settings, and gives the file's name.
pub fn write(rng: &mut Rng, folder: &Path, name: &str, rows: &[Row], kinds: [KeyKind; 2]) -> String {
    let column = |place: usize| rows.iter().map(move |row| row[place]);
    let arrays = [
        kinds[0].array(column(0)),
        kinds[1].array(column(1)),
        Arc::new(Int64Array::from_iter(column(2))),
        Arc::new(Int32Array::from_iter(column(3).map(|m| Some(m? as i32)))),
        hundredths(column(4)),
        Arc::new(StringArray::from_iter(column(5).map(|word| Some(WORDS[word? as usize])))),
    ];
    let batch = RecordBatch::try_from_iter_with_nullable(
        COLUMNS.into_iter().zip(arrays).map(|(name, array)| (name, array, true)),
    )
    .unwrap();
    let name = format!("{name}.{}", if rng.u8(..4) == 0 { "csv" } else { "parquet" });
    let file = File::create(folder.join(&name)).unwrap();
    if name.ends_with("csv") {
        arrow::csv::Writer::new(file).write(&batch).unwrap();
    } else {
        let group = rows.len() / rng.usize(1..4) + 1;
        let settings =
            WriterProperties::builder().set_max_row_group_row_count(Some(group)).set_dictionary_enabled(rng.bool());
        let mut writer = ArrowWriter::try_new(file, batch.schema(), Some(settings.build())).unwrap();
        writer.write(&batch).unwrap();
        writer.close().unwrap();
    }
    name
}
