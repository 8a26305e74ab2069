//! Random CSV, cut into chunks anywhere, against the `csv` crate and against a cell-by-cell conversion.

use std::sync::Arc;

use arrow::array::{ArrayRef, StringViewArray};
use assay_io::convert::convert;
use assay_io::{LoadOptions, Table};
use assay_model::ColumnType;
use fastrand::Rng;

use crate::support::{Files, load, pick, seeds, strings, texts, values};

type Column = Vec<Option<String>>;

fn digits(random: &mut Rng, longest: usize) -> String {
    (0..random.usize(1..=longest)).map(|_| random.digit(10)).collect()
}

/// Each kind has its own packed form; the later ones are near misses of the earlier.
fn cell(random: &mut Rng, kind: u8) -> String {
    let sign = pick(random, &["", "", "-"]);
    match kind {
        0 => (random.i64(..) >> random.u32(..64)).to_string(),
        1 => random.i16(-130..130).to_string(),
        2 => format!("{sign}{}.{:02}", random.u32(1..200_000), random.u8(..100)),
        3 => format!("{sign}{}.{}", random.u64(..) >> random.u32(20..64), digits(random, 9)),
        4 => format!("{:04}-{:02}-{:02}", random.u16(1..=9999), random.u8(1..=12), random.u8(1..=28)),
        5 => pick(random, &["A", "B", "REG AIR", "süß", "12345678", "123456789", "a word that is longer than any key"])
            .into(),
        6 => format!("{}{}", "x".repeat(pick(random, &[0, 6, 14, 30, 40])), random.u16(..300)),
        7 => (0..random.usize(..90))
            .map(|_| pick(random, &['a', 'é', '"', ',', ';', '\n', '\r', ' ', '\0', '€']))
            .collect(),
        8 => (0..random.usize(..12)).map(|_| pick(random, &['0', '1', '9', '.', '-', '/', ':', ','])).collect(),
        9 => format!(
            "{}-{:02}-{:02}",
            pick(random, &["0000", "1900", "2000", "2024"]),
            random.u8(..14),
            random.u8(27..33)
        ),
        _ => String::new(),
    }
}

fn random_column(random: &mut Rng, rows: usize) -> Vec<String> {
    let (usual, odds) = (random.u8(..11), pick(random, &[0.0, 0.0, 0.002, 0.2]));
    let gaps = pick(random, &[0.0, 0.01, 0.6]);
    let one = |_| match (random.f32() < odds, random.f32() < gaps) {
        (_, true) => String::new(),
        (true, _) => cell(&mut random.fork(), random.u8(..11)),
        _ => cell(random, usual),
    };
    (0..rows).map(one).collect()
}

fn random_file(random: &mut Rng, delimiter: u8) -> Vec<u8> {
    let rows = pick(random, &[0, 1, 7, 90, 700]);
    let columns = Vec::from_iter((0..random.usize(2..7)).map(|_| random_column(random, rows)));
    let mut writer = csv::WriterBuilder::new()
        .delimiter(delimiter)
        .quote_style(pick(random, &[csv::QuoteStyle::Necessary, csv::QuoteStyle::Always]))
        .terminator(pick(random, &[csv::Terminator::CRLF, csv::Terminator::Any(b'\n'), csv::Terminator::Any(b'\r')]))
        .from_writer(Vec::new());
    writer.write_record((0..columns.len()).map(|place| format!("c{place}"))).unwrap();
    (0..rows).for_each(|row| writer.write_record(columns.iter().map(|column| &column[row])).unwrap());
    let mut text = writer.into_inner().unwrap();
    match random.u8(..3) {
        0 => text.truncate(text.len() - 1),
        1 => text.extend(b"\n\r\n"),
        _ => {}
    }
    text
}

fn by_library(text: &[u8], delimiter: u8) -> Option<Vec<Column>> {
    let mut reader = csv::ReaderBuilder::new().delimiter(delimiter).from_reader(text);
    let mut columns = vec![Vec::new(); reader.headers().ok()?.len()];
    for record in reader.records() {
        let cells = columns.iter_mut().zip(record.as_ref().ok()?);
        cells.for_each(|(column, cell)| column.push((!cell.is_empty()).then(|| cell.to_owned())));
    }
    Some(columns)
}

fn all_texts(table: &Table) -> Vec<Column> {
    (0..table.names().len()).map(|column| texts(table, column)).collect()
}

#[test]
fn every_cell_arrives_as_the_csv_crate_reads_it() {
    for seed in seeds(120) {
        let random = &mut Rng::with_seed(seed);
        let delimiter = pick(random, b",;\t");
        let text = random_file(random, delimiter);
        let files = Files::of("t.csv", &text).reading(|read| read.decimal = Some(pick(random, &['.', ','])));
        let source = files.open("t.csv").unwrap().with_chunk_bytes(pick(random, &[40, 900, 1 << 20]));
        let wanted = Vec::from_iter((0..source.names().len()).filter(|_| random.u8(..5) > 0));
        let table = source.load(&wanted, &LoadOptions { memory: pick(random, &[0, 4000, 1 << 30]) }).unwrap();
        let expected = by_library(&text, delimiter).unwrap();
        assert_eq!(table.rows(), expected[0].len() as u64, "seed {seed}");
        wanted.iter().for_each(|&column| assert_eq!(texts(&table, column), expected[column], "seed {seed}"));
    }
}

#[test]
fn packed_cells_get_the_values_that_their_text_converts_to() {
    use ColumnType::*;
    let decimal = |precision, scale| Decimal { precision, scale };
    let types =
        [Integer, Float, decimal(15, 2), decimal(4, 1), decimal(18, 9), decimal(38, 10), Date, Timestamp, Boolean];
    for seed in seeds(120) {
        let random = &mut Rng::with_seed(seed);
        let (mut text, to, point) = (random_file(random, b';'), pick(random, &types), pick(random, b"..,"));
        text.iter_mut().filter(|byte| **byte == b'.').for_each(|byte| *byte = point);
        let files = Files::of("t.csv", &text).declaring("c0", to).declaring("c1", to);
        let files = files.reading(|read| read.decimal = Some(point.into()));
        let table = load(files.open("t.csv").unwrap().with_chunk_bytes(pick(random, &[300, 1 << 20]))).unwrap();
        for (column, cells) in by_library(&text, b';').unwrap().into_iter().enumerate().take(2) {
            let cells: ArrayRef = Arc::new(StringViewArray::from_iter(cells));
            assert_eq!(values(&table, column), strings(&convert(&cells, to, None, point == b',')), "seed {seed}");
        }
    }
}

#[test]
fn an_inferred_type_holds_every_value_wherever_chunks_end() {
    for seed in seeds(100) {
        let files = Files::of("t.csv", random_file(&mut Rng::with_seed(seed), b','));
        let (whole, cut) = (files.table(), load(files.open("t.csv").unwrap().with_chunk_bytes(200)).unwrap());
        for column in 0..whole.names().len() {
            assert_eq!(whole.column(column).unwrap().data_type, cut.column(column).unwrap().data_type, "seed {seed}");
            let typed = values(&whole, column);
            assert_eq!(typed, values(&cut, column), "seed {seed}");
            assert!(
                typed.iter().map(Option::is_some).eq(texts(&whole, column).iter().map(Option::is_some)),
                "seed {seed}"
            );
        }
    }
}

/// The `csv` crate mends stray quotes in its own way, so cells are compared without theirs.
#[test]
fn malformed_text_gives_the_csv_crates_rows_or_one_error_wherever_chunks_end() {
    let pieces = ["a", "1", ",", ",", "\n", "\r\n", "\"", "\"\"", "x,y\n", "\"p\nq\",r\n", "a cell of some length,b\n"];
    let unquoted = |columns: &[Column]| -> Vec<Vec<String>> {
        let cell = |cell: &Option<String>| cell.as_deref().unwrap_or("").replace('"', "");
        columns.iter().map(|column| column.iter().map(cell).collect()).collect()
    };
    let (mut read, mut refused) = (0, 0);
    let files = Files::of("t.csv", "").reading(|read| read.delimiter = Some(','));
    for seed in seeds(1500) {
        let random = &mut Rng::with_seed(seed);
        let piece = |_| if random.u8(..3) > 0 { pick(random, &pieces[8..]) } else { pick(random, &pieces) };
        let text = format!("left,right\n{}", String::from_iter((0..seed % 24).map(piece)));
        files.write("t.csv", &text);
        let with = |bytes| load(files.open("t.csv")?.with_chunk_bytes(bytes)).map(|table| all_texts(&table));
        let whole = with(1 << 20);
        assert_eq!(with(random.usize(1..70)), whole, "{text:?}");
        match whole {
            Ok(columns) => {
                assert_eq!(
                    Some(unquoted(&columns)),
                    by_library(text.as_bytes(), b',').map(|c| unquoted(&c)),
                    "{text:?}"
                );
                read += 1;
            }
            Err(error) => {
                let is_about_quotes = error.to_string().contains("a quote opens");
                assert!(
                    error.line().is_some() && (is_about_quotes || by_library(text.as_bytes(), b',').is_none()),
                    "{text:?}"
                );
                refused += 1;
            }
        }
    }
    assert!(read > 200 && refused > 200, "{read} read, {refused} refused");
}

#[test]
fn rows_span_scanning_windows_and_batches() {
    let random = &mut Rng::with_seed(7);
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(["id", "note", "late"]).unwrap();
    for row in 0..20_000 {
        let note = if row % 5000 == 1 { "\"long\",\n".repeat(9000) } else { cell(random, 7) };
        writer.write_record([row.to_string(), note, cell(random, if row < 19_000 { 2 } else { 6 })]).unwrap();
    }
    let text = writer.into_inner().unwrap();
    assert!(all_texts(&Files::of("t.csv", &text).table()) == by_library(&text, b',').unwrap());
}
