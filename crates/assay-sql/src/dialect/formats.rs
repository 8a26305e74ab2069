//! Other systems' names for units of time and their date formats, in the engine's terms.

use crate::{Dialect, SqlError};

/// Each unit's name in the engine, then its other spellings.
const UNITS: &[&str] = &[
    "year years yy yyyy yr",
    "quarter quarters qq q qtr",
    "month months mm m mon",
    "week weeks wk ww",
    "isoweek iso_week isowk isoww",
    "day days dd d",
    "dayofyear dy y doy",
    "weekday dw w dayofweek dow",
    "hour hours hh",
    "minute minutes mi n min",
    "second seconds ss s sec",
    "millisecond milliseconds ms",
    "microsecond microseconds mcs us",
];

pub(super) fn unit(written: &str, dialect: Dialect) -> Result<String, SqlError> {
    // These three letters mean other units in T-SQL than they do elsewhere.
    let written = match written.to_ascii_lowercase().as_str() {
        _ if dialect == Dialect::Tsql => written,
        "y" => "year",
        "w" => "week",
        "m" => "minute",
        _ => written,
    };
    let known = UNITS.iter().find(|spellings| spellings.split(' ').any(|it| it.eq_ignore_ascii_case(written)));
    known.and_then(|spellings| spellings.split(' ').next()).map(str::to_owned).ok_or_else(|| {
        SqlError::new("unknown-unit", format!("`{written}` is not a unit of time")).with_help(
            "the units are year, quarter, month, week, day, hour, minute, second, millisecond and microsecond",
        )
    })
}

fn unknown_format(part: &str, format: &str) -> SqlError {
    SqlError::new("unknown-format", format!("`{part}` in the date format `{format}` is not supported"))
}

fn push_literal(strftime: &mut String, literal: &str) {
    strftime.push_str(&literal.replace('%', "%%"));
}

/// A Java pattern, or the .NET one of T-SQL's `FORMAT`, as strftime's.
pub(super) fn letters_to_strftime(format: &str, dialect: Dialect) -> Result<String, SqlError> {
    let mut strftime = String::new();
    let mut rest = format;
    while let Some(letter) = rest.chars().next() {
        if letter == '\'' {
            let (literal, after) = rest[1..].split_once('\'').ok_or_else(|| unknown_format("'", format))?;
            push_literal(&mut strftime, if literal.is_empty() { "'" } else { literal });
            rest = after;
            continue;
        }
        let (run, after) = rest.split_at(rest.len() - rest.trim_start_matches(letter).len());
        rest = after;
        let field = match (letter, run.len()) {
            ('y' | 'u', 2) => "%y",
            ('y' | 'u', _) => "%Y",
            ('M' | 'L', 1) => "%-m",
            ('M' | 'L', 2) => "%m",
            ('M' | 'L', 3) => "%b",
            ('M' | 'L', 4) => "%B",
            ('d', 1) => "%-d",
            ('d', 2) => "%d",
            ('D', 1) => "%-j",
            ('D', 3) => "%j",
            ('E', 1..=3) | ('d', 3) => "%a",
            ('E' | 'd', 4) => "%A",
            ('H', 1) => "%-H",
            ('H', 2) => "%H",
            ('h', 1) => "%-I",
            ('h', 2) => "%I",
            ('m', 1) => "%-M",
            ('m', 2) => "%M",
            ('s', 1) => "%-S",
            ('s', 2) => "%S",
            ('S' | 'f', 1..=3) => "%3f",
            ('S' | 'f', 4..=6) => "%6f",
            ('S' | 'f', 7..=9) => "%9f",
            ('a', 1) | ('t', 2) => "%p",
            ('X' | 'x', 3) | ('z', 3) => "%:z",
            ('X' | 'x' | 'Z', 1..=3) => "%z",
            ('T', 1) if dialect == Dialect::Tsql => "T",
            _ if letter.is_ascii_alphabetic() || letter == '[' => return Err(unknown_format(run, format)),
            _ => {
                push_literal(&mut strftime, run);
                continue;
            }
        };
        strftime.push_str(field);
    }
    Ok(strftime)
}

/// A PostgreSQL template as strftime's. A format with a `%` is strftime's already.
pub(super) fn postgres_to_strftime(format: &str) -> Result<String, SqlError> {
    #[rustfmt::skip]
    const FIELDS: &[(&str, &str)] = &[
        ("YYYY", "%Y"), ("YY", "%y"), ("MONTH", "%B"), ("MON", "%b"), ("MM", "%m"), ("DDD", "%j"), ("DD", "%d"),
        ("DAY", "%A"), ("DY", "%a"), ("HH24", "%H"), ("HH12", "%I"), ("HH", "%I"), ("MI", "%M"), ("SS", "%S"),
        ("MS", "%3f"), ("US", "%6f"), ("AM", "%p"), ("PM", "%p"), ("IW", "%V"), ("IYYY", "%G"), ("ID", "%u"),
        ("Q", "%q"), ("OF", "%:z"), ("T", "T"),
    ];
    if format.contains('%') {
        return Ok(format.to_owned());
    }
    let mut strftime = String::new();
    let mut rest = format;
    while let Some(next) = rest.chars().next() {
        let field =
            FIELDS.iter().find(|(name, _)| rest.get(..name.len()).is_some_and(|it| it.eq_ignore_ascii_case(name)));
        let (used, written) = match (field, rest.strip_prefix('"').and_then(|it| it.split_once('"'))) {
            (Some((name, field)), _) => (name.len(), *field),
            (_, Some((literal, _))) => (literal.len() + 2, literal),
            _ if next.is_ascii_alphanumeric() => return Err(unknown_format(&rest[..1], format)),
            _ => (next.len_utf8(), &rest[..next.len_utf8()]),
        };
        strftime.push_str(written);
        rest = &rest[used..];
    }
    Ok(strftime)
}

/// How T-SQL's `CONVERT` writes a date in a style.
pub(super) fn tsql_writing(style: usize) -> Result<String, SqlError> {
    let format = match style {
        0 | 100 => "%b %e %Y %l:%M%p",
        1 | 101 => "%m/%d/%Y",
        2 | 102 => "%Y.%m.%d",
        3 | 103 => "%d/%m/%Y",
        4 | 104 => "%d.%m.%Y",
        5 | 105 => "%d-%m-%Y",
        6 | 106 => "%d %b %Y",
        7 | 107 => "%b %d, %Y",
        8 | 24 | 108 => "%H:%M:%S",
        10 | 110 => "%m-%d-%Y",
        11 | 111 => "%Y/%m/%d",
        12 | 112 => "%Y%m%d",
        13 | 113 => "%d %b %Y %H:%M:%S:%3f",
        14 | 114 => "%H:%M:%S:%3f",
        20 | 120 => "%Y-%m-%d %H:%M:%S",
        21 | 25 | 121 => "%Y-%m-%d %H:%M:%S%.3f",
        23 => "%Y-%m-%d",
        126 => "%Y-%m-%dT%H:%M:%S%.f",
        127 => "%Y-%m-%dT%H:%M:%S%.fZ",
        _ => return Err(SqlError::new("unknown-format", format!("style {style} of `CONVERT` is not supported"))),
    };
    Ok(if (1..=12).contains(&style) { format.replace("%Y", "%y") } else { format.to_owned() })
}

/// The formats that `CONVERT` reads in a style. The style fixes the order of the parts, and a time may follow.
pub(super) fn tsql_readings(style: usize) -> Result<Vec<String>, SqlError> {
    let written = tsql_writing(style)?;
    let date = written.split([' ', 'T']).next().unwrap_or_default();
    let mut dates = match date.chars().find(|c| "/.-".contains(*c)) {
        _ if style == 0 => ["%Y-%m-%d", "%Y/%m/%d", "%m/%d/%Y", "%m-%d-%Y", "%d %b %Y", "%b %d %Y", "%b %d, %Y"]
            .map(String::from)
            .into(),
        Some(own) => {
            let others = "/.-".chars().filter(|&other| other != own);
            [own].into_iter().chain(others).map(|separator| date.replace(own, &separator.to_string())).collect()
        }
        None => vec![written.clone()],
    };
    dates.push("%Y%m%d".to_owned());
    let times = ["", " %H:%M:%S%.f", " %H:%M", "T%H:%M:%S%.f", "T%H:%M:%S%.f%#z"];
    Ok(times.iter().flat_map(|time| dates.iter().map(move |date| format!("{date}{time}"))).collect())
}
