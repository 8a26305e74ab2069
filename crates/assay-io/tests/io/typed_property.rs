//! Random Parquet and Arrow files, whole and damaged, against their own libraries' readers.

use arrow::array::{ArrayRef, RecordBatch, RecordBatchReader};
use arrow::compute::concat_batches;
use arrow::datatypes::DataType;
use assay_io::Table;
use fastrand::Rng;
use parquet::arrow::arrow_reader::ParquetRecordBatchReader;
use parquet::basic::Compression;
use parquet::file::properties::{WriterProperties, WriterVersion};

use crate::arrays::{arrow_file, arrow_stream, parquet_file, random_batch, random_column, random_layout};
use crate::support::{Files, originals, pick, seeds, strings, values};

fn by_library(file: &[u8]) -> Option<Vec<ArrayRef>> {
    let read = || {
        let reader = ParquetRecordBatchReader::try_new(bytes::Bytes::copy_from_slice(file), 4096).ok()?;
        let schema = reader.schema();
        Some(concat_batches(&schema, &reader.collect::<Result<Vec<_>, _>>().ok()?).ok()?.columns().to_vec())
    };
    std::panic::catch_unwind(read).ok()?
}

#[track_caller]
fn assert_holds(table: &Table, expected: &[ArrayRef], seed: u64) {
    for (column, (found, expected)) in originals(table).unwrap().iter().zip(expected).enumerate() {
        assert!(found == expected, "seed {seed}, column {column}: {}", expected.data_type());
        if expected.len() < 1000 && !expected.data_type().is_temporal() {
            assert_eq!(values(table, column), strings(expected), "seed {seed}, column {column}");
        }
    }
}

#[test]
fn parquet_reads_as_its_library_reads_it() {
    for seed in seeds(150) {
        let random = &mut Rng::with_seed(seed);
        let rows = if seed % 10 == 0 { random.usize(8000..18_000) } else { pick(random, &[0, 1, 9, 130, 900]) };
        let batch = random_batch(random, 5, rows);
        let file = parquet_file(&batch, Some(random_layout(random, &batch)));
        assert_holds(&Files::of("t.parquet", &file).table(), &by_library(&file).unwrap(), seed);
    }
}

#[test]
fn columns_come_in_the_order_asked_whichever_way_each_is_decoded() {
    for seed in seeds(20) {
        let random = &mut Rng::with_seed(seed);
        let batch = random_batch(random, 8, 50);
        let files = Files::of("t.parquet", parquet_file(&batch, None));
        let asked = Vec::from_iter((0..6).map(|_| random.usize(..8)));
        let table = files.open("t.parquet").unwrap().load(&asked, &Default::default()).unwrap();
        let cells = table.read(0, &asked).unwrap().next().unwrap().unwrap();
        assert!(
            asked.iter().zip(cells).all(|(&column, cells)| &cells.original() == batch.column(column)),
            "seed {seed}"
        );
    }
}

#[test]
fn a_large_row_group_is_read_in_parts_that_start_within_pages() {
    let random = &mut Rng::with_seed(3);
    let mut column = |data_type: DataType| (data_type.to_string(), random_column(random, &data_type, 530_000));
    let batch = RecordBatch::try_from_iter([DataType::Int32, DataType::Boolean].map(&mut column)).unwrap();
    for version in [WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0] {
        let layout = WriterProperties::builder().set_writer_version(version).set_compression(Compression::SNAPPY);
        let layout = layout.set_encoding(parquet::basic::Encoding::PLAIN).set_data_page_row_count_limit(30_000);
        let files = Files::of("t.parquet", parquet_file(&batch, Some(layout.build())));
        let table = files.table();
        assert_eq!(table.parts().len(), 2);
        assert_holds(&table, batch.columns(), 3);
    }
}

#[test]
fn arrow_files_and_streams_give_what_was_written() {
    for seed in seeds(30) {
        let random = &mut Rng::with_seed(seed);
        let rows = if seed == 0 { 70_000 } else { random.usize(..300) };
        let (batch, first) = (random_batch(random, 3, rows), random.usize(..=rows));
        let write = pick(random, &[arrow_file, arrow_stream]);
        let file = write(&[batch.slice(0, first), batch.slice(first, rows - first)]);
        assert_holds(&Files::of("t.arrow", file).table(), batch.columns(), seed);
    }
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    for seed in seeds(12) {
        let random = &mut Rng::with_seed(seed);
        let batch = random_batch(random, 2, 20);
        let twice = [batch.clone(), batch.clone()];
        for (name, file) in [
            ("t.parquet", parquet_file(&batch, None)),
            ("t.arrow", arrow_file(&twice)),
            ("t.arrows", arrow_stream(&twice)),
        ] {
            let files = Files::of(name, "");
            // A stream's messages end at multiples of eight.
            for length in (0..file.len()).step_by(8).chain([file.len() - 1]) {
                files.write(name, &file[..length]);
                let result = files.try_table().and_then(|table| originals(&table));
                assert!(
                    result.is_err_and(|error| error.to_string().starts_with(name)),
                    "seed {seed}, {name}, {length} bytes"
                );
            }
        }
    }
}

fn damage(random: &mut Rng, file: &[u8], within: usize) -> Vec<u8> {
    let mut damaged = file.to_vec();
    let byte = &mut damaged[random.usize(4..within)];
    *byte = pick(&mut random.fork(), &[0, 0xff, 0x7f, *byte ^ 1 << random.u8(..8), random.u8(..)]);
    damaged
}

/// Without checksums some damage can't be seen; it must then give the values that the library gives.
#[test]
fn a_damaged_parquet_page_is_refused_or_read_as_its_library_reads_it() {
    let (mut refused, mut compared) = (0, 0);
    let files = Files::of("t.parquet", "");
    for seed in seeds(40) {
        let random = &mut Rng::with_seed(seed);
        let batch = random_batch(random, 2, 120);
        let file = parquet_file(&batch, Some(random_layout(random, &batch)));
        let footer = 8 + u32::from_le_bytes(*file[file.len() - 8..].first_chunk().unwrap()) as usize;
        for _ in 0..20 {
            let damaged = damage(random, &file, file.len() - footer);
            files.write("t.parquet", &damaged);
            match files.try_table().and_then(|table| originals(&table)).map(|found| (found, by_library(&damaged))) {
                Ok((found, Some(expected))) if expected[0].len() == 120 => {
                    assert!(found == expected, "seed {seed}");
                    compared += 1;
                }
                Ok(_) => {}
                Err(_) => refused += 1,
            }
        }
    }
    assert!(refused > 100 && compared > 100, "{refused} refused, {compared} compared");
}

#[test]
fn damage_anywhere_gives_an_error_that_names_the_file_or_a_whole_table() {
    let mut refused = 0;
    for seed in seeds(25) {
        let random = &mut Rng::with_seed(seed);
        let batch = random_batch(random, 3, 10);
        let once = [batch.clone()];
        for (name, file) in [
            ("t.parquet", parquet_file(&batch, None)),
            ("t.arrow", arrow_file(&once)),
            ("t.arrows", arrow_stream(&once)),
        ] {
            let files = Files::of(name, "");
            for _ in 0..25 {
                files.write(name, damage(random, &file, file.len()));
                if let Err(error) = files.try_table().and_then(|table| originals(&table)) {
                    assert!(error.to_string().starts_with(name), "seed {seed}: {error}");
                    refused += 1;
                }
            }
        }
    }
    assert!(refused > 200, "{refused} refused");
}
