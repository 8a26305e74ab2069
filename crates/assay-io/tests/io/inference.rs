//! The types that text is given, inferred or declared.

use arrow::datatypes::DataType;
use assay_io::convert::{data_type, parse_date, parse_timestamp};
use assay_model::ColumnType::{self, *};
use chrono::{Datelike, NaiveDate};

use crate::support::{Files, assert_mentions, batches, shown, texts};

fn column(cells: &[&str]) -> Files {
    Files::of("t.csv", format!("x\n\"{}\"\n", cells.join("\"\n\"")))
}

fn decimal(precision: u8, scale: u8) -> ColumnType {
    Decimal { precision, scale }
}

#[test]
fn a_column_gets_the_type_that_loses_nothing() {
    let columns: &[(&[&str], ColumnType)] = &[
        (&["1", "", "-9223372036854775808"], Integer),
        (&["1", "9223372036854775808"], decimal(19, 0)),
        (&["19.99", "5", "-0.125"], decimal(5, 3)),
        (&["1.5e3", "2"], decimal(4, 0)),
        (&["1.5", "NaN", "-inf"], Float),
        (&["1.5e300", "0.1"], Float),
        (&["7", "007"], String),
        (&["+4712345678"], String),
        (&["12E4", "13E5"], String),
        (&["1,234"], String),
        (&["123456789012345678901234567890123456789"], String),
        (&["true", "FALSE"], Boolean),
        (&["yes", "no"], String),
        (&["2026-03-01", "2026/3/2", "3 March 2026", "Mar 4, 2026"], Date),
        (&["2026-03-01", "2026-02-30"], String),
        (&["2026-03-01", "2026-03-01 12:00:00+01:00"], Timestamp),
        (&["2026-03-01T12:00:00.123456789"], String),
        (&["03/04/2026", "13/04/2026"], String),
        (&["1", "2026-03-01"], String),
    ];
    for (cells, expected) in columns {
        let table = column(cells).table();
        assert_eq!(table.column(0).unwrap().data_type, data_type(*expected), "{cells:?}");
        assert!(texts(&table, 0).iter().map(|text| text.as_deref().unwrap_or("")).eq(cells.iter().copied()));
    }
}

#[test]
fn a_value_that_is_not_exactly_of_its_declared_type_is_null_and_has_arrived() {
    let columns: &[(ColumnType, &[&str], &str)] = &[
        (Integer, &["007", " 8 ", "2.0", "1.5", "9223372036854775808", "1,000"], "7 / 8 / 2 / ∅ / ∅ / ∅"),
        (decimal(4, 2), &["1.5", "1.500", "1.005", "100", "NaN"], "1.50 / 1.50 / ∅ / ∅ / ∅"),
        (Float, &["1e3", "-0.0", "nan", "1e999", "0x10"], "1000 / 0 / NaN / ∅ / ∅"),
        (Boolean, &["Y", "0", "2"], "true / false / ∅"),
        (
            Date,
            &["0001-01-01", "2026-03-01 00:00", "2026-03-01 09:00", "01/02/2026"],
            "0001-01-01 / 2026-03-01 / ∅ / ∅",
        ),
        (
            Timestamp,
            &["9999-12-31 23:59:59", "2026-03-01T01:00+02", "2026-03-01 24:00"],
            "9999-12-31T23:59:59Z / 2026-02-28T23:00:00Z / ∅",
        ),
    ];
    for (to, cells, expected) in columns {
        let table = column(cells).declaring("x", *to).table();
        assert_eq!(shown(&table), format!("x / {expected}"));
        assert!(batches(&table, 0).unwrap()[0].arrived().is_none_or(|arrived| arrived.null_count() == 0));
    }
}

#[test]
fn a_column_of_nulls_says_so() {
    let table = Files::of("t.csv", "a,b\n1,\n").table();
    assert_eq!([0, 1].map(|column| table.column(column).unwrap().all_null), [false, true]);
    assert_eq!(table.column(1).unwrap().data_type, DataType::Utf8View);
}

#[test]
fn what_is_never_guessed_gets_a_hint() {
    assert_mentions(&column(&["1,5", "2"]).table().hints()[0], &["`x`", "read.decimal"]);
    assert_mentions(&column(&["03/04/2026"]).table().hints()[0], &["`x`", "format"]);
    for grouped in ["1,234.50", "-1.234,5", "1 234 567"] {
        assert_mentions(&column(&["5", grouped]).table().hints()[0], &["`x`", "thousands separators, which are text"]);
    }
    let points = Files::of("t.csv", "id;qty\n1;1.200\n2;5\n");
    assert_mentions(&points.table().hints()[0], &["`qty`", "thousands", "read.decimal"]);
    assert!(points.reading(|read| read.decimal = Some('.')).table().hints().is_empty());
    assert_mentions(&Files::of("t.csv", "id, city\n1, Oslo\n").table().hints()[0], &["space after each delimiter"]);
    let commas = column(&["1,5", "-2"]).reading(|read| read.decimal = Some(',')).table();
    assert_eq!((shown(&commas).as_str(), commas.hints()), ("x / 1.5 / -2.0", &[][..]));
}

#[test]
fn formats_are_strftimes() {
    let at = |text, format| parse_timestamp(text, Some(format));
    assert_eq!(at("01.03.2026 1:02 PM", "%d.%m.%Y %I:%M %p"), parse_timestamp("2026-03-01T13:02:00", None));
    assert_eq!(at("19700101 00:00:01.5Z", "%Y%m%d %H:%M:%S.%f%z"), Some(1_500_000));
    assert_eq!(at("02/1970", "%m/%Y"), Some(31 * 86_400_000_000));
    assert_eq!([at("01/03/26", "%d/%m/%Y"), at("30/02/2026", "%d/%m/%Y"), at("2026 EST", "%Y %Z")], [None; 3]);
}

#[test]
fn dates_agree_with_chrono() {
    let first = NaiveDate::from_ymd_opt(1, 1, 1).unwrap();
    for date in first.iter_days().step_by(97).take_while(|date| date.year() <= 9999) {
        assert_eq!(parse_date(&date.to_string(), None), Some(date.to_epoch_days()), "{date}");
    }
}
