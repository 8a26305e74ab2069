//! The types of Parquet and Arrow files, as checks see them.

use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, AsArray, Decimal128Array, Float32Array, Float64Array, Int32Array, Int64Array, RecordBatch,
    StringArray, StructArray, TimestampSecondArray, UInt64Array,
};
use arrow::datatypes::{DataType, Field};
use assay_io::BATCH_ROWS;
use assay_model::ColumnType;

use crate::arrays::{arrow_file, parquet_file};
use crate::support::{Files, assert_mentions, batches, shown};

fn batch(array: impl Array + 'static) -> RecordBatch {
    RecordBatch::try_from_iter([("x", Arc::new(array) as ArrayRef)]).unwrap()
}

fn file(array: impl Array + 'static) -> Vec<u8> {
    parquet_file(&batch(array), None)
}

#[test]
fn values_keep_their_meaning() {
    let read = |file| shown(&Files::of("t.parquet", file).table());
    assert_eq!(read(file(UInt64Array::from(vec![u64::MAX]))), "x / 18446744073709551615");
    assert_eq!(read(file(Float32Array::from(vec![0.1, -0.0, -f32::NAN]))), "x / 0.1 / 0 / NaN");
    assert_eq!(read(file(TimestampSecondArray::from(vec![60]).with_timezone("+05:00"))), "x / 1970-01-01T00:01:00Z");
    assert_eq!(read(file(StringArray::from(vec![Some(""), None, Some("007")]))), "x /  / ∅ / 007");
}

#[test]
fn a_structs_fields_are_columns_that_are_null_where_it_is() {
    let city: ArrayRef = Arc::new(StringArray::from(vec!["Oslo", "hidden"]));
    let fields = vec![Field::new("city", city.data_type().clone(), false)];
    let nested = batch(StructArray::new(fields.into(), vec![city], Some(vec![true, false].into())));
    for (name, file) in [("t.parquet", parquet_file(&nested, None)), ("t.arrow", arrow_file(&[nested]))] {
        assert_eq!(shown(&Files::of(name, file).table()), "x.city / Oslo / ∅");
    }
}

#[test]
fn files_with_different_types_meet_in_one_that_holds_both() {
    let beside = |other| Files::of("a.parquet", file(Int32Array::from(vec![1]))).and("b.parquet", other);
    assert_eq!(shown(&beside(file(Int64Array::from(vec![1 << 40]))).table()), "x / 1 / 1099511627776");
    let floats = beside(file(Float64Array::from(vec![0.5])));
    assert_eq!(shown(&floats.table()), "x / 1 / 0.5");
    assert_mentions(
        &floats.and("c.parquet", file(Int64Array::from(vec![i64::MAX]))).error(),
        &["c.parquet", "`x`", "declare"],
    );
    let mixed = beside(file(StringArray::from(vec!["2", "two"])));
    assert_mentions(&mixed.error(), &["b.parquet", "`x`", "declare"]);
    assert_eq!(shown(&mixed.declaring("x", ColumnType::Integer).table()), "x / 1 / 2 / ∅");
}

#[test]
fn batches_of_repetitive_text_share_one_dictionary() {
    let words = StringArray::from_iter_values(["a", "b"].into_iter().cycle().take(2 * BATCH_ROWS));
    let cells = batches(&Files::of("t.parquet", file(words)).table(), 0).unwrap();
    let [first, second] = [0, 1].map(|batch| cells[batch].values().as_any_dictionary().values().clone());
    assert!(Arc::ptr_eq(&first, &second));
}

#[test]
fn an_impossible_decimal_type_is_refused() {
    let decimals = Decimal128Array::from(vec![1]).with_data_type(DataType::Decimal128(255, 4));
    assert_mentions(&Files::of("t.arrow", arrow_file(&[batch(decimals)])).error(), &["t.arrow", "`x`", "damaged"]);
}

#[test]
fn text_that_is_not_utf8_is_refused() {
    for length in [2, 200] {
        let mut file = file(StringArray::from(vec!["é".repeat(length)]));
        let first = file.windows(4).position(|bytes| bytes == "éé".as_bytes()).unwrap();
        file[first] = 0xff;
        assert_mentions(&Files::of("t.parquet", file).error(), &["t.parquet", "UTF-8"]);
    }
}
