//! Functions on dates and timestamps.

use std::fmt::Write;
use std::sync::Arc;

use arrow::array::timezone::Tz;
use arrow::array::{Array, ArrayRef, AsArray, PrimitiveArray, StringViewArray, TimestampMicrosecondArray};
use arrow::datatypes::{ArrowPrimitiveType, DataType, Float64Type, Int64Type, TimeUnit, TimestampMicrosecondType};
use assay_io::convert::parse_timestamp;
use chrono::TimeZone;
use chrono::format::StrftimeItems;
use datafusion::logical_expr::{cast, try_cast};

use super::calendar::{self, Unit, civil, instant};
use super::{Routine, constant_text, library, on_bad, spans};
use crate::error::{Error, Result};
use crate::sql::expr::{arithmetic, to_integer};
use crate::values::arithmetic::Operation;
use crate::values::conversion::{OnBad, to_instant};
use crate::values::{Kind, TEXT, TIMESTAMP, Term};

pub(super) fn call(name: &str, arguments: &[Term]) -> Result<Option<Term>> {
    let at = |value| to_instant(value, OnBad::Error);
    Ok(Some(match (name, arguments) {
        ("assay_as_time", [value, ..]) if value.kind().is_instant() => at(value)?,
        ("assay_read_time" | "assay_as_time", [value, is_try, formats @ ..]) => read(value, formats, on_bad(is_try))?,
        ("assay_format_time", [value, format]) => write(at(value)?, constant_text(format, "a date format")?)?,
        ("assay_date_part", [unit, value]) => part(constant_text(unit, "a unit of time")?, value)?,
        ("date_part", [unit, value]) => standard_part(&standard_unit(unit)?, value)?,
        ("date_trunc", [unit, value]) => {
            let unit = unit_named(&standard_unit(unit)?)?;
            compute::<TimestampMicrosecondType, 1>(format!("start({unit:?})"), [at(value)?], move |[at]| unit.start(at))
        }
        ("assay_date_add", [unit, count, value]) => {
            let (unit, arguments) = (unit_of(unit)?, [to_integer(count)?, at(value)?]);
            compute::<TimestampMicrosecondType, 2>(format!("add({unit:?})"), arguments, move |[count, at]| {
                unit.add(count, at)
            })
        }
        ("assay_date_diff" | "assay_date_elapsed", [unit, from, to]) => {
            let (unit, count) = (unit_of(unit)?, if name == "assay_date_diff" { Unit::crossed } else { Unit::elapsed });
            compute::<Int64Type, 2>(format!("{name}({unit:?})"), [at(from)?, at(to)?], move |[from, to]| {
                count(unit, from, to)
            })
        }
        ("assay_months_between", [later, earlier]) => {
            compute::<Float64Type, 2>(name.to_owned(), [at(later)?, at(earlier)?], |[a, b]| {
                calendar::months_between(a, b)
            })
        }
        ("timezone", [zone, value]) => {
            let name = constant_text(zone, "a time zone")?;
            let zone: Tz = name.parse().map_err(|_| Error::rule(format!("`{name}` is not a time zone")))?;
            let local = move |[at]: [i64; 1]| Some(instant(zone.from_utc_datetime(&civil(at)?).naive_local()));
            compute::<TimestampMicrosecondType, 1>(format!("local({name})"), [at(value)?], local)
        }
        _ => return Ok(None),
    }))
}

pub(in crate::sql) fn time_of_day(value: &Term, on_bad: OnBad) -> Term {
    const TIME: DataType = DataType::Time64(TimeUnit::Nanosecond);
    let convert = if on_bad == OnBad::Null { try_cast } else { cast };
    Term::new(convert(value.expr.clone(), TIME), TIME)
}

fn unit_named(name: &str) -> Result<Unit> {
    Unit::named(name).ok_or_else(|| Error::rule(format!("`{name}` is not a unit of time")))
}

fn unit_of(name: &Term) -> Result<Unit> {
    unit_named(constant_text(name, "a unit of time")?)
}

/// In standard SQL a unit may be plural, and weeks are ISO's.
fn standard_unit(name: &Term) -> Result<String> {
    let name = constant_text(name, "a unit of time")?.to_lowercase();
    Ok(match name.strip_suffix('s').unwrap_or(&name) {
        "week" => "isoweek",
        "weekday" => "dow",
        other => other,
    }
    .to_owned())
}

fn part(name: &str, value: &Term) -> Result<Term> {
    let read = calendar::part(name).ok_or_else(|| Error::rule(format!("`{name}` is not a part of a date")))?;
    Ok(compute::<Int64Type, 1>(name.to_owned(), [to_instant(value, OnBad::Error)?], move |[at]| civil(at).map(read)))
}

fn standard_part(name: &str, value: &Term) -> Result<Term> {
    let per = |value: &Term, operation, size: i64| arithmetic(value, operation, &Term::constant(size.into()));
    let in_units = |size| per(&spans::length(value), Operation::DivideWhole, size);
    match (name, value.kind()) {
        ("epoch", Kind::Span) => per(&spans::length(value), Operation::Divide, 1_000_000),
        // A difference of timestamps reads as days, hours, minutes and seconds.
        ("day" | "hour" | "minute" | "second", _) if matches!(value.data_type, DataType::Duration(_)) => match name {
            "day" => in_units(86_400_000_000),
            "hour" => per(&in_units(3_600_000_000)?, Operation::Remainder, 24),
            "minute" => per(&in_units(60_000_000)?, Operation::Remainder, 60),
            _ => per(&in_units(1_000_000)?, Operation::Remainder, 60),
        },
        (_, Kind::Span | Kind::Other) => library::call("date_part", &[Term::of_text(name), value.clone()]),
        ("epoch", _) => {
            let microseconds = cast(to_instant(value, OnBad::Error)?.expr, DataType::Int64);
            per(&Term::new(microseconds, DataType::Int64), Operation::Divide, 1_000_000)
        }
        ("millisecond" | "microsecond", _) => {
            let seconds = per(
                &part("second", value)?,
                Operation::Multiply,
                if name == "millisecond" { 1000 } else { 1_000_000 },
            )?;
            arithmetic(&seconds, Operation::Add, &part(name, value)?)
        }
        _ => part(name, value),
    }
}

/// A function of instants and integers. It gives `None` for a result that the calendar lacks.
fn compute<T: ArrowPrimitiveType, const N: usize>(
    name: String,
    arguments: [Term; N],
    function: impl Fn([i64; N]) -> Option<T::Native> + Send + Sync + 'static,
) -> Term {
    Routine::new(name, T::DATA_TYPE).of(arguments, move |arguments| {
        let columns: [&[i64]; N] = std::array::from_fn(|place| integers(&arguments[place]));
        let result = |row| match arguments.iter().all(|argument| argument.is_valid(row)) {
            true => function(columns.map(|column| column[row]))
                .map(Some)
                .ok_or_else(|| Error::rule("a date is out of range")),
            false => Ok(None),
        };
        Ok(Arc::new((0..arguments[0].len()).map(result).collect::<Result<PrimitiveArray<T>>>()?))
    })
}

fn integers(array: &ArrayRef) -> &[i64] {
    match array.as_primitive_opt::<Int64Type>() {
        Some(integers) => integers.values(),
        None => array.as_primitive::<TimestampMicrosecondType>().values(),
    }
}

/// Reads what arrived in the first format that fits. A date that never was text is one already.
fn read(value: &Term, formats: &[Term], on_bad: OnBad) -> Result<Term> {
    if value.kind().is_instant() && value.spelling.is_none() {
        return to_instant(value, on_bad);
    }
    let formats = formats.iter().map(|format| constant_text(format, "a date format").map(str::to_owned));
    let formats = formats.collect::<Result<Vec<_>>>()?;
    let wanted = format!("a date in the format `{}`", formats.first().map_or("", String::as_str));
    Ok(Routine::new(format!("read_time{formats:?}"), TIMESTAMP).on_bad(on_bad).of([value.text()], move |texts| {
        let read = |text| formats.iter().find_map(|format| parse_timestamp(text, Some(format)));
        let instants: TimestampMicrosecondArray = texts[0].as_string_view().iter().map(|text| read(text?)).collect();
        on_bad.enforce(&texts[0], Arc::new(instants), &wanted)
    }))
}

pub(in crate::sql) fn write(value: Term, format: &str) -> Result<Term> {
    let items = StrftimeItems::new(format).parse_to_owned();
    let items = items.map_err(|_| Error::rule(format!("`{format}` is not a date format")))?;
    Ok(Routine::new(format!("write_time({format})"), TEXT).of([value], move |instants| {
        let write = |at| {
            let mut text = String::new();
            write!(text, "{}", civil(at)?.and_utc().format_with_items(items.iter())).ok().map(|()| text)
        };
        let texts = instants[0].as_primitive::<TimestampMicrosecondType>().iter().map(|at| write(at?));
        Ok(Arc::new(texts.collect::<StringViewArray>()))
    }))
}
