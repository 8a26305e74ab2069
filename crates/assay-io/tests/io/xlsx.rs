//! Workbooks.

use std::io::{Cursor, Write};

use zip::write::{SimpleFileOptions, ZipWriter};

use crate::support::{Files, assert_mentions, shown};

/// Each sheet is its tag's attributes and its rows, whose cells are split at `|`. A cell is a number, `date:SERIAL`,
/// `TYPE:VALUE` for a type of the format (`b`, `e`, `str`), or else text.
fn workbook(sheets: &[(&str, &[&str])]) -> Vec<u8> {
    const RELATION: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let relation =
        |id: &str, kind, to: &str| format!(r#"<Relationship Id="{id}" Type="{RELATION}/{kind}" Target="{to}"/>"#);
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, xml: String| {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    };
    let (mut listed, mut relations) = (String::new(), relation("s", "styles", "styles.xml"));
    for ((attributes, rows), id) in sheets.iter().zip(1..) {
        listed += &format!(r#"<sheet {attributes} sheetId="{id}" r:id="r{id}"/>"#);
        relations += &relation(&format!("r{id}"), "worksheet", &format!("worksheets/sheet{id}.xml"));
        let rows = String::from_iter(rows.iter().zip(1..).map(|(cells, number)| row(cells, number)));
        add(&format!("xl/worksheets/sheet{id}.xml"), format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"));
    }
    add(
        "_rels/.rels",
        format!("<Relationships>{}</Relationships>", relation("w", "officeDocument", "xl/workbook.xml")),
    );
    add("xl/workbook.xml", format!(r#"<workbook xmlns:r="{RELATION}"><sheets>{listed}</sheets></workbook>"#));
    add("xl/_rels/workbook.xml.rels", format!("<Relationships>{relations}</Relationships>"));
    add("xl/styles.xml", r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>"#.into());
    zip.finish().unwrap().into_inner()
}

fn row(cells: &str, number: u32) -> String {
    let cell = |(cell, column): (&str, char)| {
        let (attribute, value) = match cell.split_once(':') {
            Some(("date", serial)) => (r#"s="1""#.into(), serial),
            Some((kind, value)) => (format!(r#"t="{kind}""#), value),
            None if cell.parse::<f64>().is_ok() => (String::new(), cell),
            None => (r#"t="str""#.into(), cell),
        };
        format!(r#"<c r="{column}{number}" {attribute}><v>{value}</v></c>"#)
    };
    let cells = cells.split('|').zip('A'..).filter(|(cell, _)| !cell.is_empty());
    format!(r#"<row r="{number}">{}</row>"#, String::from_iter(cells.map(cell)))
}

fn sheet(rows: &[&str]) -> Files {
    Files::of("t.xlsx", workbook(&[(r#"name="Orders""#, rows)]))
}

#[test]
fn cells_are_read_as_their_values() {
    let rows = [
        "n|day|at|ok|code",
        "0.30000000000000004|date:46082|date:46082.5|b:1|str:007",
        "",
        "2||date:46083|b:0|e:#DIV/0!",
    ];
    let expected =
        "n|day|at|ok|code / 0.3|2026-03-01|2026-03-01T12:00:00Z|true|007 / 2.0|∅|2026-03-02T00:00:00Z|false|#DIV/0!";
    assert_eq!(shown(&sheet(&rows).table()), expected);
}

#[test]
fn a_table_may_start_anywhere_and_a_one_column_table_keeps_its_gaps() {
    assert_eq!(shown(&sheet(&["", "||id", "||1", "", "||3", ""]).table()), "id / 1 / ∅ / 3");
}

#[test]
fn a_title_is_refused_with_the_setting_that_skips_it() {
    let files = sheet(&["Orders", "", "id|qty", "1|5"]);
    assert_mentions(&files.error(), &["`Orders`, row 1", "read.skip: 2"]);
    assert_eq!(shown(&files.reading(|read| read.skip = 2).table()), "id|qty / 1|5");
}

#[test]
fn a_value_outside_the_header_is_refused() {
    assert_mentions(&sheet(&["id|qty", "1|5", "2|6|late"]).error(), &["row 3", "no header"]);
}

#[test]
fn the_sheet_is_the_named_one_or_the_first_visible_with_a_hint() {
    let sheets: [(_, &[_]); 3] =
        [(r#"name="Old" state="hidden""#, &["a"]), (r#"name="Q1""#, &["b"]), (r#"name="Q2""#, &["c"])];
    let with =
        |name: Option<&str>| Files::of("t.xlsx", workbook(&sheets)).reading(|read| read.sheet = name.map(Into::into));
    assert_eq!([None, Some("q2"), Some("Old")].map(|name| shown(&with(name).table())), ["b", "c", "a"]);
    assert_mentions(&with(None).table().hints()[0], &["`Q2`", "read.sheet"]);
    assert_mentions(&with(Some("Q3")).error(), &["`Q3`", "`Q1`"]);
}

#[test]
fn a_damaged_workbook_is_refused_or_read_unchanged() {
    let rows = Vec::from_iter((2..40).map(|row| format!("{row}|{}", row * row)));
    let whole = workbook(&[(r#"name="Orders""#, &Vec::from_iter(rows.iter().map(String::as_str)))]);
    let files = Files::of("t.xlsx", &whole);
    let expected = shown(&files.table());
    for at in (0..whole.len()).step_by(5) {
        files.write("t.xlsx", &whole[..at]);
        assert_mentions(&files.error(), &["t.xlsx"]);
        files.write("t.xlsx", [&whole[..at], &[whole[at] ^ 1], &whole[at + 1..]].concat());
        assert!(files.try_table().ok().is_none_or(|table| shown(&table) == expected), "byte {at}");
    }
}
