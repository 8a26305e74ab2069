//! Keys of different types, brought to one type in which equal values have equal bytes.

use std::borrow::Cow;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, StringViewArray};
use assay_io::convert::{parse_number, parse_timestamp};

use super::conversion::{OnBad, to_float, to_instant};
use super::exact::{common_type, rescale};
use super::kernel::Kernel;
use super::{Kind, TEXT, Term, number};
use crate::error::Result;

/// Both sides of a key. No value makes this fail or gives NULL: one that doesn't convert finds no partner.
pub(crate) fn pair(left: &Term, right: &Term) -> Result<(Term, Term)> {
    let both = |convert: &dyn Fn(&Term) -> Result<Term>| Ok((convert(left)?, convert(right)?));
    let text_and =
        |test: fn(Kind) -> bool| [left, right].iter().all(|side| test(side.kind()) || side.kind() == Kind::Text);
    match (left.kind(), right.kind()) {
        (Kind::Float, Kind::Float) => both(&|side| to_float(side, OnBad::Null)),
        _ if left.data_type == right.data_type => both(&|side| Ok(groupable(side))),
        (a, b)
            if a.is_exact()
                && b.is_exact()
                && let Some(common) = common_type([left, right]) =>
        {
            both(&|side| Ok(rescale(side, &common)))
        }
        (a, b) if a.is_instant() && b.is_instant() => both(&|side| to_instant(side, OnBad::Null)),
        _ if text_and(Kind::is_number) => both(&|side| Ok(number_key(side, Spelling::Plain))),
        _ if text_and(Kind::is_instant) => {
            both(&|side| Ok(Term::new(InstantKey.call(vec![side.text_of_value()], TEXT), TEXT)))
        }
        _ => both(&|side| Ok(side.text())),
    }
}

/// The value in a type that can be hashed and grouped: a list, say, goes by its text.
pub(crate) fn groupable(term: &Term) -> Term {
    if matches!(term.kind(), Kind::Other | Kind::Null) { term.text() } else { term.clone() }
}

/// Which texts count as numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spelling {
    /// `42` and `2.50`, but not `042`. Other text stays as it is.
    Plain,
    /// Whatever converts.
    Any(OnBad),
}

/// Each number in the one spelling that its value has.
pub(crate) fn number_key(term: &Term, spelling: Spelling) -> Term {
    Term::new(NumberKey { spelling, decimal_comma: term.decimal_comma }.call(vec![term.expr.clone()], TEXT), TEXT)
}

/// Digits with an optional minus and fraction, and no leading zero.
pub(crate) fn is_plain_number(text: &str, decimal_comma: bool) -> bool {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let (whole, fraction) = unsigned.split_once(if decimal_comma { ',' } else { '.' }).unwrap_or((unsigned, "0"));
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    is_digits(whole) && is_digits(fraction) && (whole == "0" || !whole.starts_with('0'))
}

impl Term {
    /// The text of the value itself, whatever format it arrived in.
    fn text_of_value(&self) -> datafusion::logical_expr::Expr {
        Self { spelling: None, ..self.clone() }.text().expr
    }
}

#[derive(Debug)]
struct NumberKey {
    spelling: Spelling,
    decimal_comma: bool,
}

impl Kernel for NumberKey {
    fn run(&self, arguments: &[ArrayRef]) -> Result<ArrayRef> {
        let source = &arguments[0];
        if let (Spelling::Plain, Some(texts)) = (self.spelling, source.as_string_view_opt()) {
            let key = |text| match parse_number(text, self.decimal_comma) {
                Some(value) if is_plain_number(text, self.decimal_comma) => Cow::Owned(number::spell(value)),
                _ => Cow::Borrowed(text),
            };
            return Ok(Arc::new(texts.iter().map(|text| text.map(key)).collect::<StringViewArray>()));
        }
        let read = number::reader(source, self.decimal_comma);
        let keys = (0..source.len()).map(|row| source.is_valid(row).then(|| read(row))?.map(number::spell));
        let on_bad = if self.rejects_values() { OnBad::Error } else { OnBad::Null };
        on_bad.enforce(source, Arc::new(keys.collect::<StringViewArray>()), "a number")
    }

    fn rejects_values(&self) -> bool {
        self.spelling == Spelling::Any(OnBad::Error)
    }
}

#[derive(Debug)]
struct InstantKey;

impl Kernel for InstantKey {
    fn run(&self, arguments: &[ArrayRef]) -> Result<ArrayRef> {
        // The first letter keeps an instant from ever equalling other text.
        let key =
            |text| parse_timestamp(text, None).map_or_else(|| format!("t{text}"), |instant| format!("i{instant}"));
        Ok(Arc::new(arguments[0].as_string_view().iter().map(|text| text.map(key)).collect::<StringViewArray>()))
    }
}
