//! Spark's lenient casts from text, which `ColumnDataType` tries on each value.

use std::fmt;

use chrono::NaiveDate;
use winnow::ascii::{Caseless, digit0, digit1};
use winnow::combinator::{alt, opt, preceded};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::{one_of, rest, take_while};

type Parsed<T> = winnow::Result<T, EmptyError>;

/// The formats that `DATE` takes; each also with `/` for `-`.
pub(crate) const DATE_FORMATS: [&str; 7] =
    ["yyyy-MM-dd", "dd-MM-yyyy", "MM-dd-yyyy", "yyyy-MM", "MM-yyyy", "dd-MM", "MM-dd"];

const BOOLEANS: [&str; 10] = ["t", "true", "y", "yes", "1", "f", "false", "n", "no", "0"];
const MAX_PRECISION: u8 = 38;
const LEAP_YEAR: u32 = 2000;

/// A type that `ColumnDataType` can name.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum CastType {
    Boolean,
    Integer,
    Long,
    Float,
    Double,
    Decimal {
        precision: u8,
        scale: u8,
    },
    /// With the rule's `format`, if it has one.
    Date(Option<DateFormat>),
    Timestamp,
}

/// One of the formats that `DATE` takes.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct DateFormat {
    fields: &'static str,
    separator: char,
}

impl CastType {
    /// The type of that name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name.trim().to_ascii_uppercase().as_str() {
            "BOOLEAN" => Self::Boolean,
            "INTEGER" => Self::Integer,
            "LONG" => Self::Long,
            "FLOAT" => Self::Float,
            "DOUBLE" => Self::Double,
            "DATE" => Self::Date(None),
            "TIMESTAMP" => Self::Timestamp,
            other => {
                let sizes = other.strip_prefix("DECIMAL")?.trim_start().strip_prefix('(')?.strip_suffix(')')?;
                let (precision, scale) = sizes.split_once(',')?;
                let (precision, scale) = (precision.trim().parse().ok()?, scale.trim().parse().ok()?);
                ((1..=MAX_PRECISION).contains(&precision) && scale <= precision)
                    .then_some(Self::Decimal { precision, scale })?
            }
        })
    }

    /// Whether `text` casts to it.
    pub fn accepts(&self, text: &str) -> bool {
        let text = text.trim();
        let whole = |number: &Number| number.exponent.is_none().then(|| number.truncated()).flatten();
        match self {
            Self::Boolean => BOOLEANS.iter().any(|word| word.eq_ignore_ascii_case(text)),
            Self::Integer => number.parse(text).is_ok_and(|n| whole(&n).is_some_and(|n| i32::try_from(n).is_ok())),
            Self::Long => number.parse(text).is_ok_and(|n| whole(&n).is_some_and(|n| i64::try_from(n).is_ok())),
            Self::Float | Self::Double => alt((number.void(), not_finite)).parse(text).is_ok(),
            Self::Decimal { precision, scale } => number.parse(text).is_ok_and(|n| n.fits(*precision, *scale)),
            Self::Date(Some(format)) => format.accepts(text),
            Self::Date(None) => date_then(rest.void()).parse(text).is_ok(),
            Self::Timestamp => date_then(time).parse(text).is_ok(),
        }
    }
}

impl DateFormat {
    /// The format written so, if `DATE` takes it.
    pub fn named(format: &str) -> Option<Self> {
        let mut all = DATE_FORMATS.iter().flat_map(|fields| ['-', '/'].map(|separator| Self { fields, separator }));
        all.find(|known| known.to_string() == format)
    }

    fn accepts(&self, text: &str) -> bool {
        let (mut year, mut month, mut day) = (LEAP_YEAR, 1, 1);
        let mut parts = text.split(self.separator);
        for field in self.fields.split('-') {
            let Some(Ok(value)) = parts.next().map(|part| digits(field.len(), field.len()).parse(part)) else {
                return false;
            };
            match field {
                "yyyy" => year = value,
                "MM" => month = value,
                _ => day = value,
            }
        }
        parts.next().is_none() && is_real(year, month, day)
    }
}

struct Number<'a> {
    negative: bool,
    whole: &'a str,
    fraction: &'a str,
    exponent: Option<i64>,
}

impl Number<'_> {
    fn truncated(&self) -> Option<i128> {
        let size = if self.whole.is_empty() { 0 } else { self.whole.parse::<i128>().ok()? };
        Some(if self.negative { -size } else { size })
    }

    /// Works on the digits, so that neither a long number nor a huge exponent costs anything.
    fn fits(&self, precision: u8, scale: u8) -> bool {
        let significant = || self.whole.bytes().chain(self.fraction.bytes()).skip_while(|digit| *digit == b'0');
        let count = significant().count() as i64;
        let kept = count - self.fraction.len() as i64 + self.exponent.unwrap_or(0) + i64::from(scale);
        let precision = usize::from(precision);
        let rounding_carries = || {
            significant().take(precision).all(|digit| digit == b'9')
                && significant().nth(precision).is_some_and(|digit| digit >= b'5')
        };
        count == 0 || kept < precision as i64 || (kept == precision as i64 && !rounding_carries())
    }
}

fn number<'a>(text: &mut &'a str) -> Parsed<Number<'a>> {
    let sign = opt(one_of(['+', '-'])).parse_next(text)?;
    let (whole, fraction) = (digit0, opt(preceded('.', digit0)).map(Option::unwrap_or_default))
        .verify(|(whole, fraction): &(&str, &str)| !whole.is_empty() || !fraction.is_empty())
        .parse_next(text)?;
    let exponent = opt(preceded(one_of(['e', 'E']), (opt(one_of(['+', '-'])), digit1))).parse_next(text)?;
    let exponent = exponent.map(|(sign, size): (_, &str)| {
        let size = i64::from(size.parse().unwrap_or(u32::MAX));
        if sign == Some('-') { -size } else { size }
    });
    Ok(Number { negative: sign == Some('-'), whole, fraction, exponent })
}

fn not_finite(text: &mut &str) -> Parsed<()> {
    let infinity = (opt(one_of(['+', '-'])), Caseless("inf"), opt(Caseless("inity")));
    alt((Caseless("nan").void(), infinity.void())).parse_next(text)
}

fn digits<'a>(least: usize, most: usize) -> impl Parser<&'a str, u32, EmptyError> {
    take_while(least..=most, '0'..='9').parse_to()
}

fn is_real(year: u32, month: u32, day: u32) -> bool {
    NaiveDate::from_ymd_opt(year as i32, month, day).is_some()
}

/// `yyyy`, `yyyy-m` or `yyyy-m-d`, the last with `tail` after a space or a `T`.
fn date_then<'a>(tail: impl Parser<&'a str, (), EmptyError>) -> impl Parser<&'a str, (), EmptyError> {
    let day = ('-', digits(1, 2), opt((one_of([' ', 'T']), tail))).map(|(_, day, _)| day);
    let month_and_day = ('-', digits(1, 2), opt(day)).map(|(_, month, day)| (month, day.unwrap_or(1)));
    (digits(4, 4), opt(month_and_day).map(|rest| rest.unwrap_or((1, 1))))
        .verify(|(year, (month, day))| is_real(*year, *month, *day))
        .void()
}

fn time(text: &mut &str) -> Parsed<()> {
    let below = |limit: u32| digits(1, 2).verify(move |value| *value < limit);
    let offset = || (one_of(['+', '-']), below(19), opt((opt(':'), below(60))));
    let zone = alt(("Z".void(), (alt(("UTC", "GMT", "UT")), opt(offset())).void(), offset().void()));
    let seconds = (':', below(60), opt(('.', digit0)));
    (below(24), opt((':', below(60), opt(seconds), opt((opt(' '), zone))))).void().parse_next(text)
}

impl fmt::Display for DateFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.fields.replace('-', self.separator.encode_utf8(&mut [0; 4])))
    }
}

impl fmt::Display for CastType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Boolean => f.write_str("BOOLEAN"),
            Self::Integer => f.write_str("INTEGER"),
            Self::Long => f.write_str("LONG"),
            Self::Float => f.write_str("FLOAT"),
            Self::Double => f.write_str("DOUBLE"),
            Self::Decimal { precision, scale } => write!(f, "DECIMAL({precision},{scale})"),
            Self::Date(None) => f.write_str("DATE"),
            Self::Date(Some(format)) => write!(f, "DATE as {format}"),
            Self::Timestamp => f.write_str("TIMESTAMP"),
        }
    }
}
