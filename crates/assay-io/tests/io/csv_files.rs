//! CSV as people save it: the clean file's table, or the cause and the option that settles it.

use std::io::Write;

use assay_io::{MAX_COLUMNS, MAX_ROW_BYTES};

use crate::support::{Files, assert_mentions, shown, texts};

const CLEAN: &str = "id,city\n1,Malmö\n2,\n";
const TABLE: &str = "id|city / 1|Malmö / 2|∅";

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn the_way_a_file_was_saved_changes_nothing() {
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{CLEAN}").encode_utf16().flat_map(to_bytes).collect();
    let texts = [
        "\u{feff}id,city\r\n1,Malmö\r\n2,",
        "id,city\r1,Malmö\r2,\r",
        "\n\nid,city\n\n1,Malmö\r\n\r\n2,\n\n\n",
        "id,city\n  \n1,Malmö\n\t\n2,\n ",
        "\"id\",\"city\"\n\"1\",\"Malmö\"\n\"2\",\"\"\n",
        "id;city\n1;Malmö\n2;\n",
        "id\tcity\n1\tMalmö\n2\t\n",
        "id|city\n1|Malmö\n2|\n",
        "sep=^\nid^city\n1^Malmö\n2^\n",
    ];
    let others =
        [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), gzip(CLEAN), zstd::encode_all(CLEAN.as_bytes(), 1).unwrap()];
    for bytes in texts.map(Vec::from).into_iter().chain(others) {
        assert_eq!(shown(&Files::of("t.csv", &bytes).table()), TABLE, "{}", bytes.escape_ascii());
    }
}

#[test]
fn a_fault_is_given_with_its_line_and_the_way_out() {
    let faults: [(&[u8], &[&str]); 12] = [
        (b"", &["t.csv: ", "empty"]),
        (b"\xef\xbb\xbf\r\n\r\n", &["empty"]),
        (b"a,b\n1,\"x\ny\"\n\n2,3,4\n", &["t.csv, line 5", "3 cells", "needs quotes"]),
        (b"a,b\r\n1,2\r\n3\r\n", &["line 3", "1 cell "]),
        (b"a,b\n1,2\n3,\"4\n5,6\n", &["line 3", "never closed"]),
        (b"a,b\n1,\"2\n3,4\n5,\"6\n", &["line 2", "quote"]),
        (b"a,b\n1,2\na,b\n3,4\n", &["line 3", "header is repeated"]),
        (b"a,b,a\n1,2,3\n", &["line 1", "`a`"]),
        (b"a,b\n1,2\n3,caf\xe9\n", &["line 3", "read.encoding"]),
        (b"a\0,\0b\0\n\0", &["read.encoding", "utf-16"]),
        (b"Orders for March\n\nid,qty\n1,2\n", &["read.skip: 2"]),
        (b"Orders for March,,\nid,qty,city\n1,2,Oslo\n", &["read.skip: 1"]),
    ];
    for (bytes, words) in faults {
        assert_mentions(&Files::of("t.csv", bytes).error(), words);
    }
}

#[test]
fn compressed_text_that_is_cut_anywhere_is_refused() {
    for whole in [gzip(CLEAN), zstd::encode_all(CLEAN.as_bytes(), 1).unwrap()] {
        for length in 4..whole.len() {
            assert_mentions(&Files::of("t.csv", &whole[..length]).error(), &["t.csv", "cut short"]);
        }
    }
}

#[test]
fn an_empty_line_of_a_one_column_file_is_a_null_unless_no_value_follows() {
    for end in ["\n", "\r\n", "\r"] {
        let files = Files::of("t.csv", ["id", "", "1", "", "", "2", "\"\"", "", ""].join(end));
        for chunk_bytes in [1, 3, 100] {
            let table = crate::support::load(files.open("t.csv").unwrap().with_chunk_bytes(chunk_bytes)).unwrap();
            assert_eq!(shown(&table), "id / ∅ / 1 / ∅ / ∅ / 2 / ∅", "{end:?}");
        }
    }
}

#[test]
fn a_quote_that_does_not_enclose_its_cell_is_text() {
    let table = Files::of("t.csv", "a,b\n5\" nail,\"Big\" Joe\n").table();
    assert_eq!(shown(&table), "a|b / 5\" nail|\"Big\" Joe");
}

#[test]
fn a_blank_name_is_its_columns_place() {
    assert_eq!(Files::of("t.csv", ",qty,column_1\n0,5,6\n").table().names(), ["column_1_", "qty", "column_1"]);
}

#[test]
fn null_words_are_text_with_a_hint_until_they_are_listed() {
    let files = Files::of("t.csv", "qty,id\n1,1\nNA,2\n\"NA\",3\n");
    assert_eq!(texts(&files.table(), 0)[1].as_deref(), Some("NA"));
    assert_mentions(&files.table().hints()[0], &["`qty`", "2 cells", "NA", "read.nulls"]);
    let table = files.reading(|read| read.nulls = vec!["NA".into()]).table();
    assert_eq!((shown(&table).as_str(), table.hints()), ("qty|id / 1|1 / ∅|2 / ∅|3", &[][..]));
}

#[test]
fn a_file_past_a_limit_is_refused() {
    let header = Vec::from_iter((0..=MAX_COLUMNS).map(|place| format!("c{place}"))).join(",");
    assert_mentions(&Files::of("t.csv", header).error(), &["limit of 20000"]);

    let files = Files::of("t.csv", format!("a,b\n{}1,\"", "1,2\n".repeat(10_000)));
    let file = std::fs::File::options().write(true).open(files.path("t.csv")).unwrap();
    file.set_len(MAX_ROW_BYTES as u64 * 2).unwrap();
    assert_mentions(&files.error(), &["line 10002", "limit of 128 MiB"]);
}
