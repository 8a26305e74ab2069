//! Tables of several files, and files that change under a run.

use assay_model::FileFormat;

use crate::support::{Files, assert_mentions, load, shown};

#[test]
fn a_folder_is_its_data_files_in_order_aligned_by_name() {
    let files = Files::of("b/1.csv", "QTY,id\n0.5,2\n").and("a.csv", "id,qty\n1,5\n").and("c.csv", "id,qty\n");
    let table = files.and("_SUCCESS", "").and(".a.csv.crc", "x").and("~$a.xlsx", "x").table();
    assert_eq!(shown(&table), "id|qty / 1|5.0 / 2|0.5");
    assert_eq!(
        Vec::from_iter(table.files().iter().map(|file| (&*file.path, file.rows))),
        [("a.csv", 1), ("b/1.csv", 1), ("c.csv", 0)]
    );
}

#[test]
fn hive_folders_are_columns() {
    let files = Files::of("day=2026-03-01/city=S%C3%A3o%20Paulo/p.csv", "id\n1\n")
        .and("day=2026-03-02/city=__HIVE_DEFAULT_PARTITION__/p.csv", "id\n2\n");
    let expected = "id|day|city / 1|2026-03-01|São Paulo / 2|2026-03-02|∅";
    for location in [".", "*/*/*.csv", "**/*.csv", "day=*"] {
        assert_eq!(shown(&load(files.open(location).unwrap()).unwrap()), expected, "{location}");
    }
    assert_mentions(&files.and("stray.csv", "id\n3\n").error(), &["stray.csv", "day="]);
}

#[test]
fn files_that_make_no_one_table_are_refused() {
    let first = || Files::of("a.csv", "id,qty\n1,2\n");
    assert_mentions(&first().and("b.csv", "id,price\n1,2\n").error(), &["b.csv", "a.csv", "`qty`", "`price`"]);
    assert_mentions(&first().and("b.jsonl", "{\"id\": 1}").error(), &["b.jsonl", "format"]);
    assert_mentions(&first().and("b.csv", "").error(), &["b.csv", "empty"]);
    assert_mentions(&first().and("_delta_log/0.json", "{}").error(), &["Delta"]);
}

#[test]
fn a_source_that_names_no_file_is_refused() {
    let error = |location| Files::of("d/_SUCCESS", "").open(location).unwrap_err().to_string();
    assert_mentions(&error("a.csv"), &["a.csv", "no such file"]);
    assert_mentions(&error("*.csv"), &["*.csv", "matches no file"]);
    assert_mentions(&error("d"), &["no data file"]);
    let url = error("other://user:secret@host/a.csv");
    assert!(url.contains("URL") && !url.contains("secret"), "{url}");
}

#[test]
fn a_name_that_looks_like_a_glob_or_a_file_url_finds_its_file() {
    let files = Files::of("orders [1].csv", "id\n1\n");
    let url = format!("file://{}", files.path("orders%20[1].csv").display());
    for location in ["orders [1].csv", &url] {
        assert_eq!(shown(&load(files.open(location).unwrap()).unwrap()), "id / 1");
    }
}

#[test]
fn the_format_is_the_stated_one_or_the_names_or_the_contents() {
    assert_eq!(shown(&Files::of("export", "{\"id\": 1}").table()), "id / 1");
    let stated = Files::of("t.csv", "{\"id\": 1}").reading(|read| read.format = Some(FileFormat::Jsonl));
    assert_eq!(shown(&stated.table()), "id / 1");
    assert_mentions(&Files::of("t.csv", "PK\x03\x04").error(), &["read.format: xlsx"]);
    assert_mentions(&Files::of("t.xls", b"\xd0\xcf\x11\xe0").error(), &["save it as", ".xlsx"]);
}

#[test]
fn a_file_that_changes_during_a_run_is_an_error() {
    let files = Files::of("t.csv", "id\n1\n");
    let (source, table) = (files.open("t.csv").unwrap(), files.table());
    table.verify_unchanged().unwrap();
    files.write("t.csv", "id\n1\n2\n");
    assert_mentions(&load(source).unwrap_err().to_string(), &["t.csv", "changed"]);
    assert_mentions(&table.verify_unchanged().unwrap_err().to_string(), &["t.csv", "changed"]);
    assert_eq!(shown(&table), "id / 1");
}
