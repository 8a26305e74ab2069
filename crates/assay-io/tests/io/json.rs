//! JSON and JSON Lines.

use arrow::datatypes::DataType;
use assay_io::MAX_NESTING;
use assay_model::ColumnType;
use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::{Files, assert_mentions, load, pick, seeds, shown, texts};

#[test]
fn nested_fields_are_columns_named_by_their_paths() {
    let files =
        Files::of("t.jsonl", "{\"to\": null}\n{\"to\": {\"city\": \"Oslo\", \"at\": {\"x\": 1}}, \"tags\": [1, 2]}\n");
    assert_eq!(shown(&files.table()), "to.city|to.at.x|tags / ∅|∅|∅ / Oslo|1|[1, 2]");
    assert_eq!(
        shown(&files.declaring("to.at", ColumnType::String).table()),
        "to.city|to.at|tags / ∅|∅|∅ / Oslo|{\"x\": 1}|[1, 2]"
    );
}

#[test]
fn numbers_stay_exact_and_strings_stay_text() {
    let table =
        Files::of("t.json", r#"[{"n": 12345678901234567890.10, "s": "42", "d": "2026-03-01", "e": ""}]"#).table();
    let types = [0, 1, 2].map(|column| table.column(column).unwrap().data_type.clone());
    assert_eq!(types, [DataType::Decimal128(22, 2), DataType::Utf8View, DataType::Date32]);
    assert_eq!(shown(&table), "n|s|d|e / 12345678901234567890.10|42|2026-03-01|");
}

#[test]
fn a_key_that_one_file_lacks_is_null_there() {
    let files = Files::of("a.jsonl", "{\"id\": 1}").and("b.json", "[{\"note\": \"x\", \"id\": 2}]");
    assert_eq!(shown(&files.table()), "id|note / 1|∅ / 2|x");
}

#[test]
fn a_fault_is_given_with_its_line() {
    let deep = format!("{}1{}", "{\"a\":".repeat(MAX_NESTING + 1), "}".repeat(MAX_NESTING + 1));
    let faults: [(&str, &[&str]); 9] = [
        ("{\"a\": 1}\n{\"a\": NaN}\n", &["line 2", "no NaN"]),
        ("{\"a\": 1}\n{\"a\": 2\n{\"a\": 3}\n", &["line 2", "not valid JSON"]),
        ("{\"a\": 1}\n[2]\n", &["line 2", "object"]),
        ("{\"a\": 1}\n{\"a\": 2, \"a\": 3}\n", &["line 2", "`a`", "twice"]),
        ("[\n{\"a\": 1},\n{\"a\": 2}\n", &["cut short"]),
        ("[\n{\"a\": 1},\n{\"a\":\nnope}]", &["line 4"]),
        ("[{\"a\": 1}]\n[{\"a\": 2}]", &["line 2", "follows the end"]),
        ("[]", &["no columns"]),
        (&deep, &["limit of 64"]),
    ];
    for (text, words) in faults {
        assert_mentions(&Files::of("t.json", text).error(), words);
    }
}

#[test]
fn rows_are_those_that_serde_wrote_wherever_chunks_end() {
    for seed in seeds(60) {
        let random = &mut Rng::with_seed(seed);
        let mut text =
            || String::from_iter((0..random.usize(..6)).map(|_| pick(random, &["}", "{", "\"", "\\", "\n", "é", "]"])));
        let notes = Vec::from_iter((0..=seed).map(|_| text()));
        let rows = Vec::from_iter(notes.iter().map(|note| json!({"inner": {"note": note}, "list": [{}, {"a": note}]})));
        let file = match seed % 4 {
            0 => json!(rows).to_string(),
            1 => format!("{:#}", json!(rows)),
            2 => Vec::from_iter(rows.iter().map(Value::to_string)).join("\n"),
            _ => String::from_iter(rows.iter().map(|row| format!("{row:#}\r\n"))),
        };
        let files = Files::of("t.json", file);
        let table = load(files.open("t.json").unwrap().with_chunk_bytes(random.usize(1..200))).unwrap();
        assert_eq!(texts(&table, 0), Vec::from_iter(notes.into_iter().map(Some)), "seed {seed}");
    }
}
