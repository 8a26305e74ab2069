//! Random Arrow columns, and typed files that hold them.

use std::sync::Arc;

use arrow::array::{
    ArrayRef, BooleanArray, Decimal128Array, Float64Array, Int64Array, ListArray, RecordBatch, StringArray,
};
use arrow::compute::{cast, nullif};
use arrow::datatypes::{DataType, Int64Type, TimeUnit};
use arrow::ipc::CompressionType;
use arrow::ipc::writer::{FileWriter, IpcWriteOptions, StreamWriter};
use fastrand::Rng;
use parquet::arrow::ArrowWriter;
use parquet::basic::{Compression, Encoding};
use parquet::file::properties::{WriterProperties, WriterVersion};

use crate::support::pick;

fn types() -> Vec<DataType> {
    use DataType::*;
    let zone = Some("+02:00".into());
    let exact = [
        Int8,
        Int16,
        Int32,
        Int64,
        Int64,
        UInt8,
        UInt32,
        UInt64,
        Decimal128(7, 2),
        Decimal128(15, 2),
        Decimal128(30, 4),
    ];
    let times = [
        Date32,
        Timestamp(TimeUnit::Millisecond, None),
        Timestamp(TimeUnit::Microsecond, zone),
        Timestamp(TimeUnit::Nanosecond, None),
    ];
    let others =
        [Boolean, Float32, Float64, Utf8, Utf8, Utf8, LargeUtf8, Utf8View, Binary, DataType::new_list(Int64, true)];
    [&exact[..], &times, &others].concat()
}

/// Numbers from a set of a random size, in runs or not: that decides the encodings and bit widths that a writer uses.
fn numbers(random: &mut Rng, rows: usize) -> Vec<i64> {
    let (distinct, run) = (1_i64 << random.u32(..24), pick(random, &[1, 1, 3, 40]));
    let (first, step) = (pick(random, &[0, -5, 1 << 20]), pick(random, &[1, 1, 977, (1 << 33) + 1]));
    let runs = std::iter::repeat_with(|| vec![first + random.i64(0..distinct) * step; random.usize(1..=run)]);
    runs.flatten().take(rows).collect()
}

fn random_values(random: &mut Rng, data_type: &DataType, rows: usize) -> ArrayRef {
    use DataType::*;
    let numbers = numbers(random, rows).into_iter();
    let plain: ArrayRef = match *data_type {
        Utf8 | LargeUtf8 | Utf8View | Binary => {
            let (filler, longest) = (pick(random, &["x", "é"]), pick(random, &[1, 14, 40, 150]));
            let word = |number: i64| match number % 11 {
                3 => String::new(),
                _ => format!("{number}{}", filler.repeat(number.rem_euclid(longest) as usize)),
            };
            Arc::new(StringArray::from_iter_values(numbers.map(word)))
        }
        Decimal128(precision, _) => {
            let digits = numbers.map(|number| i128::from(number) % 10_i128.pow(precision.into()));
            Arc::new(Decimal128Array::from_iter_values(digits).with_data_type(data_type.clone()))
        }
        Float32 | Float64 => {
            let odd = [-0.0, f64::NAN, f64::INFINITY];
            Arc::new(Float64Array::from_iter_values(numbers.map(|n| *odd.get(n as usize).unwrap_or(&(n as f64 / 8.0)))))
        }
        List(_) => {
            let list = |number: i64| Some(vec![Some(number); number.rem_euclid(3) as usize]);
            Arc::new(ListArray::from_iter_primitive::<Int64Type, _, _>(numbers.map(list)))
        }
        Int8 | UInt8 => Arc::new(Int64Array::from_iter_values(numbers.map(|number| number & 127))),
        Int16 => Arc::new(Int64Array::from_iter_values(numbers.map(|number| (number as i16).into()))),
        Int32 | Date32 => Arc::new(Int64Array::from_iter_values(numbers.map(|number| (number as i32).into()))),
        _ => Arc::new(Int64Array::from_iter_values(numbers)),
    };
    cast(&plain, data_type).unwrap()
}

/// A column, with NULLs that are absent, rare, common, in runs, or everywhere.
pub fn random_column(random: &mut Rng, data_type: &DataType, rows: usize) -> ArrayRef {
    let (share, run) = (pick(random, &[0.0, 0.0, 0.003, 0.1, 0.5, 0.97, 1.0]), pick(random, &[1, 1, 300]));
    let runs = std::iter::repeat_with(|| vec![random.f32() < share; run]);
    let is_null = BooleanArray::from(Vec::from_iter(runs.flatten().take(rows)));
    nullif(&random_values(random, data_type, rows), &is_null).unwrap()
}

pub fn random_batch(random: &mut Rng, columns: usize, rows: usize) -> RecordBatch {
    let column = |place| {
        let data_type = pick(random, &types());
        let array = random_column(random, &data_type, rows);
        let is_nullable = array.null_count() > 0 || random.bool();
        (format!("c{place}"), array, is_nullable)
    };
    RecordBatch::try_from_iter_with_nullable((0..columns).map(column)).unwrap()
}

/// Any codec, page version, page size and encoding that suits the batch's columns.
pub fn random_layout(random: &mut Rng, batch: &RecordBatch) -> WriterProperties {
    use Compression::*;
    let rare = [GZIP(Default::default()), BROTLI(Default::default()), ZSTD(Default::default()), LZ4, LZ4_RAW];
    let codec = if random.u8(..4) == 0 { pick(random, &rare) } else { pick(random, &[SNAPPY, SNAPPY, UNCOMPRESSED]) };
    let page_rows = (batch.num_rows() / pick(random, &[1, 2, 9])).max(1);
    let mut layout = WriterProperties::builder()
        .set_compression(codec)
        .set_writer_version(pick(random, &[WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0]))
        .set_max_row_group_row_count(Some((batch.num_rows() / pick(random, &[1, 1, 3])).max(1)))
        .set_data_page_row_count_limit(page_rows)
        .set_write_batch_size(page_rows.min(333))
        .set_dictionary_page_size_limit(pick(random, &[200, 20_000, 1 << 20]));
    for field in batch.schema().fields() {
        let special: &[_] = match field.data_type() {
            DataType::Boolean => &[Encoding::RLE],
            DataType::Float32 | DataType::Float64 | DataType::Decimal128(30, _) => &[Encoding::BYTE_STREAM_SPLIT],
            DataType::List(_) => &[Encoding::PLAIN],
            other if other.is_primitive() => &[Encoding::DELTA_BINARY_PACKED, Encoding::BYTE_STREAM_SPLIT],
            _ => &[Encoding::DELTA_BYTE_ARRAY, Encoding::DELTA_LENGTH_BYTE_ARRAY],
        };
        let encoding = if random.u8(..4) == 0 { pick(random, special) } else { Encoding::PLAIN };
        layout = layout
            .set_column_encoding(field.name().as_str().into(), encoding)
            .set_column_dictionary_enabled(field.name().as_str().into(), random.u8(..3) > 0);
    }
    layout.build()
}

pub fn parquet_file(batch: &RecordBatch, layout: Option<WriterProperties>) -> Vec<u8> {
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), layout).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap()
}

pub fn arrow_file(batches: &[RecordBatch]) -> Vec<u8> {
    let options = IpcWriteOptions::default().try_with_compression(Some(CompressionType::ZSTD)).unwrap();
    let mut writer = FileWriter::try_new_with_options(Vec::new(), &batches[0].schema(), options).unwrap();
    batches.iter().for_each(|batch| writer.write(batch).unwrap());
    writer.into_inner().unwrap()
}

pub fn arrow_stream(batches: &[RecordBatch]) -> Vec<u8> {
    let mut writer = StreamWriter::try_new(Vec::new(), &batches[0].schema()).unwrap();
    batches.iter().for_each(|batch| writer.write(batch).unwrap());
    writer.into_inner().unwrap()
}
