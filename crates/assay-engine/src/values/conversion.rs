//! Conversions between families of types.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, Decimal128Array, Float64Array, Int64Array, TimestampMicrosecondArray};
use arrow::datatypes::{DataType, IntervalMonthDayNanoType, IntervalUnit};
use assay_io::convert::{Number, convert, parse_number, parse_timestamp, to_text};
use assay_model::ColumnType;
use datafusion::logical_expr::{Expr, cast};

use super::exact::{common_type, rescale, units_around};
use super::kernel::Kernel;
use super::number::{self, count_digits};
use super::{Kind, TIMESTAMP, Term};
use crate::error::{Error, Result};

/// What becomes of a value that doesn't convert.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum OnBad {
    /// The check stops with an error that names the value, as in custom SQL.
    Error,
    /// It gives NULL, so that a built-in rule can fail its row.
    Null,
}

impl OnBad {
    /// Holds `converted` to this policy: it is NULL, where `source` is not, for each value that didn't convert.
    pub fn enforce(self, source: &ArrayRef, converted: ArrayRef, wanted: &str) -> Result<ArrayRef> {
        if self == Self::Error
            && converted.null_count() > source.null_count()
            && let Some(row) = (0..source.len()).find(|&row| source.is_valid(row) && converted.is_null(row))
        {
            return Err(not_a(wanted, to_text(&source.slice(row, 1)).as_string_view().value(0)));
        }
        Ok(converted)
    }
}

pub(crate) fn not_a(wanted: &str, value: &str) -> Error {
    const SHOWN: usize = 80;
    let shown: String = value.chars().take(SHOWN).collect();
    Error::Value(format!("`{shown}{}` is not {wanted}", if shown.len() < value.len() { "…" } else { "" }))
}

/// Text becomes a decimal with 20 digits before the point and 18 after it.
pub(crate) fn to_number(term: &Term, on_bad: OnBad) -> Result<Term> {
    match term.kind() {
        kind if kind.is_number() => Ok(term.clone()),
        Kind::Null => Term::null(&DataType::Int64),
        Kind::Boolean => Ok(Term::new(cast(term.expr.clone(), DataType::Int64), DataType::Int64)),
        Kind::Text => match term.literal_text() {
            Some(text) => parse_number(text, false).map(Term::of_number).ok_or_else(|| not_a("a number", text)),
            None => Ok(to_decimal(term, 38, 18, on_bad)),
        },
        other => Err(Error::rule(format!("expected a number, and found {}", other.noun()))),
    }
}

/// Text or a number as a decimal, rounded half away from zero.
pub(crate) fn to_decimal(value: &Term, precision: u8, scale: u8, on_bad: OnBad) -> Term {
    let returns = DataType::Decimal128(precision, scale as i8);
    let kernel = ToDecimal { precision, scale, decimal_comma: value.decimal_comma, on_bad };
    Term::new(kernel.call(vec![value.expr.clone()], returns.clone()), returns)
}

/// The nearest float, with one zero and one NaN.
pub(crate) fn to_float(term: &Term, on_bad: OnBad) -> Result<Term> {
    if let Some(value) = term.literal_number() {
        return Ok(Term::of_number(Number::Float(value.to_f64())));
    }
    let source = if term.kind() == Kind::Text { term.clone() } else { to_number(term, on_bad)? };
    let on_bad = if source.kind() == Kind::Text { on_bad } else { OnBad::Null };
    let kernel = ToFloat { decimal_comma: term.decimal_comma, on_bad };
    Ok(Term::new(kernel.call(vec![source.expr], DataType::Float64), DataType::Float64))
}

/// A date is its UTC midnight.
pub(crate) fn to_instant(term: &Term, on_bad: OnBad) -> Result<Term> {
    match term.kind() {
        Kind::Timestamp => Ok(term.clone()),
        Kind::Null => Term::null(&TIMESTAMP),
        Kind::Date => Ok(Term::new(cast(term.expr.clone(), TIMESTAMP), TIMESTAMP)),
        Kind::Text if let Some(text) = term.literal_text() => {
            parse_timestamp(text, None).map(Term::of_instant).ok_or_else(|| not_a("a date or a timestamp", text))
        }
        kind if kind == Kind::Text || term.spelling.is_some() => {
            Ok(Term::new(ToInstant { on_bad }.call(vec![term.text().expr], TIMESTAMP), TIMESTAMP))
        }
        other => Err(Error::rule(format!("expected a date or a timestamp, and found {}", other.noun()))),
    }
}

/// What declaring the type does to a column.
pub(crate) fn to_column_type(term: &Term, to: ColumnType, format: Option<&str>, on_bad: OnBad) -> Term {
    let returns = match to {
        ColumnType::Integer => DataType::Int64,
        ColumnType::Float => DataType::Float64,
        ColumnType::Decimal { precision, scale } => DataType::Decimal128(precision, scale as i8),
        ColumnType::Boolean => DataType::Boolean,
        ColumnType::Date => DataType::Date32,
        ColumnType::Timestamp => TIMESTAMP,
        ColumnType::String => return term.text(),
    };
    let kernel = Convert { to, format: format.map(str::to_owned), decimal_comma: term.decimal_comma, on_bad };
    Term::new(kernel.call(vec![term.expr.clone()], returns.clone()), returns)
}

/// An interval or a duration in microseconds, where a month is 30 days.
pub(crate) fn span_length(span: &Term) -> Expr {
    SpanLength.call(vec![span.expr.clone()], DataType::Int64)
}

/// Brings alternatives, such as the branches of a CASE, to one type without losing a value.
pub(crate) fn unify(terms: &[Term]) -> Result<Vec<Term>> {
    let present: Vec<_> = terms.iter().filter(|term| term.kind() != Kind::Null).collect();
    let Some(first) = present.first() else { return Ok(terms.to_vec()) };
    let all = |test: fn(Kind) -> bool| present.iter().all(|term| test(term.kind()));
    let each = |convert: &dyn Fn(&Term) -> Result<Term>| {
        let data_type = convert(first)?.data_type;
        terms
            .iter()
            .map(|term| if term.kind() == Kind::Null { Term::null(&data_type) } else { convert(term) })
            .collect()
    };
    if present.iter().all(|term| term.data_type == first.data_type) {
        each(&|term| Ok(term.clone()))
    } else if let Some(common) = common_type(present.iter().copied()).filter(|_| all(Kind::is_exact)) {
        each(&|term| Ok(rescale(term, &common)))
    } else if all(Kind::is_number) {
        each(&|term| to_float(term, OnBad::Null))
    } else if all(Kind::is_instant) {
        each(&|term| to_instant(term, OnBad::Null))
    } else if all(|kind| kind.is_number() || kind == Kind::Boolean) {
        unify(&terms.iter().map(|term| to_number(term, OnBad::Null)).collect::<Result<Vec<_>>>()?)
    } else if present.iter().any(|term| term.kind() == Kind::Text) {
        // Text converts again wherever a number or a date is wanted.
        each(&|term| Ok(term.text()))
    } else {
        Ok(terms.to_vec())
    }
}

#[derive(Debug)]
struct ToDecimal {
    precision: u8,
    scale: u8,
    decimal_comma: bool,
    on_bad: OnBad,
}

impl ToDecimal {
    fn units(&self, number: Number) -> Option<i128> {
        let number = match number {
            // A float counts as its shortest spelling, unless that has more digits than a decimal.
            Number::Float(value) => match parse_number(&value.to_string(), false)? {
                Number::Float(_) => parse_number(&format!("{value:.*}", usize::from(self.scale)), false)?,
                exact => exact,
            },
            exact => exact,
        };
        let units = match units_around(number, self.scale)? {
            (floor, ceiling) if floor == ceiling => floor,
            _ => {
                let (floor, ceiling) = units_around(number, self.scale + 1)?;
                if floor >= 0 { (floor + 5) / 10 } else { (ceiling - 5) / 10 }
            }
        };
        (count_digits(units) <= self.precision).then_some(units)
    }
}

impl Kernel for ToDecimal {
    fn run(&self, arguments: &[ArrayRef]) -> Result<ArrayRef> {
        let (source, read) = (&arguments[0], number::reader(&arguments[0], self.decimal_comma));
        let units: Decimal128Array =
            (0..source.len()).map(|row| self.units(source.is_valid(row).then(|| read(row))??)).collect();
        let wanted = format!("a number of up to {} digits before the point", self.precision - self.scale);
        let converted = Arc::new(units.with_precision_and_scale(self.precision, self.scale as i8)?);
        self.on_bad.enforce(&arguments[0], converted, &wanted)
    }

    fn rejects_values(&self) -> bool {
        self.on_bad == OnBad::Error
    }
}

#[derive(Debug)]
struct ToFloat {
    decimal_comma: bool,
    on_bad: OnBad,
}

impl Kernel for ToFloat {
    fn run(&self, arguments: &[ArrayRef]) -> Result<ArrayRef> {
        let source = &arguments[0];
        if let Some(floats) = source.as_any().downcast_ref::<Float64Array>() {
            let floats: Float64Array = floats.unary(number::canonical);
            return Ok(Arc::new(floats));
        }
        let read = number::reader(source, self.decimal_comma);
        let float = |row| source.is_valid(row).then(|| read(row))?.map(Number::to_f64).map(number::canonical);
        self.on_bad.enforce(source, Arc::new((0..source.len()).map(float).collect::<Float64Array>()), "a number")
    }

    fn rejects_values(&self) -> bool {
        self.on_bad == OnBad::Error
    }
}

#[derive(Debug)]
struct ToInstant {
    on_bad: OnBad,
}

impl Kernel for ToInstant {
    fn run(&self, arguments: &[ArrayRef]) -> Result<ArrayRef> {
        let instants = arguments[0].as_string_view().iter().map(|text| parse_timestamp(text?, None));
        let converted = Arc::new(instants.collect::<TimestampMicrosecondArray>());
        let wanted = "a date or a timestamp; if it is one, declare the column's type and format";
        self.on_bad.enforce(&arguments[0], converted, wanted)
    }

    fn rejects_values(&self) -> bool {
        self.on_bad == OnBad::Error
    }
}

#[derive(Debug)]
struct Convert {
    to: ColumnType,
    format: Option<String>,
    decimal_comma: bool,
    on_bad: OnBad,
}

impl Kernel for Convert {
    fn run(&self, arguments: &[ArrayRef]) -> Result<ArrayRef> {
        let converted = convert(&arguments[0], self.to, self.format.as_deref(), self.decimal_comma);
        self.on_bad.enforce(&arguments[0], assay_io::convert::widen(&converted), &format!("a valid {}", self.to))
    }

    fn rejects_values(&self) -> bool {
        self.on_bad == OnBad::Error
    }
}

#[derive(Debug)]
struct SpanLength;

impl Kernel for SpanLength {
    fn run(&self, arguments: &[ArrayRef]) -> Result<ArrayRef> {
        use arrow::compute::cast;
        const DAY: i64 = 86_400_000_000;
        if let DataType::Duration(_) = arguments[0].data_type() {
            let microseconds = cast(&arguments[0], &DataType::Duration(arrow::datatypes::TimeUnit::Microsecond))?;
            return Ok(cast(&microseconds, &DataType::Int64)?);
        }
        let intervals = cast(&arguments[0], &DataType::Interval(IntervalUnit::MonthDayNano))?;
        let lengths: Int64Array = intervals.as_primitive::<IntervalMonthDayNanoType>().unary(|span| {
            (i64::from(span.months) * 30 + i64::from(span.days))
                .saturating_mul(DAY)
                .saturating_add(span.nanoseconds / 1000)
        });
        Ok(Arc::new(lengths))
    }
}
