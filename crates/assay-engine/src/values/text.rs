//! Values as text, and tests on text.

use std::fmt::Debug;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray, LargeBinaryArray, StringViewArray};
use arrow::datatypes::DataType;
use assay_io::convert::{parse_number, to_text};
use datafusion::logical_expr::{Expr, cast};

use super::kernel::Kernel;
use super::number::canonical;
use super::{Kind, TEXT, Term};
use crate::error::Result;

/// A yes or no about one text. Its `Debug` text must show every setting.
pub(crate) trait TextTest: Debug + Send + Sync + Sized + 'static {
    /// The test for one batch. Threads get one each, so it may hold scratch space.
    fn tester(&self) -> impl FnMut(&str) -> bool;

    /// NULL for NULL.
    fn of(self, text: Expr) -> Expr {
        Tested(self).call(vec![text], DataType::Boolean)
    }
}

struct Tested<T>(T);

impl<T: Debug> Debug for Tested<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

impl<T: TextTest> Kernel for Tested<T> {
    fn run(&self, arguments: &[ArrayRef]) -> Result<ArrayRef> {
        Ok(Arc::new(BooleanArray::from_unary(arguments[0].as_string_view(), self.0.tester())))
    }
}

#[derive(Debug)]
pub(super) struct Spell;

impl Kernel for Spell {
    fn run(&self, arguments: &[ArrayRef]) -> Result<ArrayRef> {
        Ok(to_text(&arguments[0]))
    }
}

/// Joins texts, leaving NULLs out.
pub(crate) fn joined(separator: &str, parts: Vec<Expr>) -> Expr {
    Join { separator: separator.to_owned() }.call(parts, TEXT)
}

#[derive(Debug)]
struct Join {
    separator: String,
}

impl Kernel for Join {
    fn run(&self, arguments: &[ArrayRef]) -> Result<ArrayRef> {
        let parts: Vec<_> = arguments.iter().map(|part| part.as_string_view()).collect();
        let join = |row| {
            let present = parts.iter().filter(|part| part.is_valid(row)).map(|part| part.value(row));
            present.collect::<Vec<_>>().join(&self.separator)
        };
        Ok(Arc::new(StringViewArray::from_iter_values((0..arguments[0].len()).map(join))))
    }
}

/// A stand-in that sorts as the term should: numbers in text go by value, before other text.
pub(crate) fn to_sort_key(term: &Term) -> Term {
    match term.kind() {
        Kind::Text => {
            let key = ToSortKey { decimal_comma: term.decimal_comma };
            Term::new(key.call(vec![term.expr.clone()], SORT_KEY), SORT_KEY)
        }
        _ if term.data_type == SORT_KEY => Term::new(cast(term.expr.clone(), DataType::Binary), DataType::Binary),
        _ => term.clone(),
    }
}

/// What to put in an ORDER BY for the term.
pub(crate) fn ordering(term: &Term) -> Term {
    if term.kind() == Kind::Text { Term::new(cast(to_sort_key(term).expr, TEXT), TEXT) } else { term.clone() }
}

/// Undoes [`to_sort_key`].
pub(crate) fn from_sort_key(key: Term) -> Term {
    if key.data_type == SORT_KEY { Term::new(FromSortKey.call(vec![key.expr], TEXT), TEXT) } else { key }
}

const SORT_KEY: DataType = DataType::LargeBinary;
const SORT_PREFIX: usize = 16;

#[derive(Debug)]
struct ToSortKey {
    decimal_comma: bool,
}

impl Kernel for ToSortKey {
    fn run(&self, arguments: &[ArrayRef]) -> Result<ArrayRef> {
        let key = |text: &str| {
            let rank = parse_number(text, self.decimal_comma).map_or(u64::MAX, |number| {
                let bits = canonical(number.to_f64()).to_bits();
                if bits >> 63 == 1 { !bits } else { bits | 1 << 63 }
            });
            format!("{rank:0SORT_PREFIX$x}{text}")
        };
        Ok(Arc::new(arguments[0].as_string_view().iter().map(|text| text.map(key)).collect::<LargeBinaryArray>()))
    }
}

#[derive(Debug)]
struct FromSortKey;

impl Kernel for FromSortKey {
    fn run(&self, arguments: &[ArrayRef]) -> Result<ArrayRef> {
        let texts = arguments[0].as_binary::<i64>().iter().map(|key| str::from_utf8(key?.get(SORT_PREFIX..)?).ok());
        Ok(Arc::new(texts.collect::<StringViewArray>()))
    }
}
