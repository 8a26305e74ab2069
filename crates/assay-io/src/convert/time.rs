//! Dates and timestamps from text.

use std::borrow::Cow;

use chrono::format::{Parsed, StrftimeItems};
use chrono::{Datelike, Month, NaiveDate, NaiveTime};

pub(crate) const MICROS_PER_DAY: i64 = 86_400_000_000;

/// Days since 1970. With no format, a timestamp is a date only if it is a midnight in UTC.
pub fn parse_date(text: &str, format: Option<&str>) -> Option<i32> {
    let micros = match format {
        // The format says that a time is expected; the date is the one written.
        Some(format) => with_format(text, format)?.0,
        None => parse_timestamp(text, None).filter(|micros| micros % MICROS_PER_DAY == 0)?,
    };
    Some(micros.div_euclid(MICROS_PER_DAY) as i32)
}

/// Microseconds since 1970 in UTC; a date is its midnight. With no format it reads ISO 8601 and the other spellings
/// that can't be misread: those that put the year first or name the month.
pub fn parse_timestamp(text: &str, format: Option<&str>) -> Option<i64> {
    match format {
        Some(format) => with_format(text, format).map(|(local, offset)| local - i64::from(offset) * 1_000_000),
        None => Moment::parse(text.trim()).map(|moment| moment.micros),
    }
}

/// The local time in microseconds, and the zone's offset in seconds.
fn with_format(text: &str, format: &str) -> Option<(i64, i32)> {
    let text = text.trim();
    // chrono reads `%f` as a count of nanoseconds and refuses `Z` for `%z`, unlike other strptimes.
    let mut format = Cow::Borrowed(format.trim());
    for (written, meant) in [(".%f", "%.f"), ("%z", "%#z"), ("%:z", "%#z")] {
        if format.contains(written) {
            format = Cow::Owned(format.replace(written, meant));
        }
    }
    let mut parsed = Parsed::new();
    chrono::format::parse(&mut parsed, text, StrftimeItems::new(&format)).ok()?;
    // chrono skips a zone's name, and takes `26` for the year 26.
    let is_utc =
        |word: &str| ["UTC", "GMT", "Z"].iter().any(|zone| word.trim_end_matches([')', ']', ',']).ends_with(zone));
    let zone_is_unknown = format.contains("%Z") && !text.split_whitespace().any(is_utc);
    let year_is_short = parsed.year().is_some_and(|year| year < 1000 && !text.contains(&format!("{year:04}")));
    if (zone_is_unknown && parsed.offset().is_none()) || year_is_short {
        return None;
    }
    let offset = parsed.offset().unwrap_or(0);
    let local = if parsed.timestamp().is_some() {
        parsed.to_naive_datetime_with_offset(offset).ok()?
    } else {
        let date = parsed.to_naive_date().ok().or_else(|| {
            parsed.day().is_none().then_some(())?;
            parsed.set_month(parsed.month().unwrap_or(1).into()).and(parsed.set_day(1)).ok()?;
            parsed.to_naive_date().ok()
        })?;
        if parsed.hour_mod_12().is_none() {
            date.and_time(NaiveTime::MIN)
        } else {
            parsed.set_minute(parsed.minute().unwrap_or(0).into()).ok()?;
            date.and_time(parsed.to_naive_time().ok()?)
        }
    };
    (1..=9999).contains(&local.year()).then(|| (local.and_utc().timestamp_micros(), offset))
}

/// Days since 1970, for a real date in the years 1 to 9999.
fn days_from_civil(year: u32, month: u32, day: u32) -> Option<i32> {
    let is_valid = (1..=9999).contains(&year) && NaiveDate::from_ymd_opt(year as i32, month, day).is_some();
    is_valid.then(|| days_of_valid_date(year, month, day))
}

/// chrono gives the same answers, but not for many dates at once. This has no branch and no division.
#[inline(always)]
pub(crate) fn days_of_valid_date(year: u32, month: u32, day: u32) -> i32 {
    const MARCH_OF_YEAR_0: i32 = -719_468;
    // In years that begin in March, the leap day comes last.
    let is_early = u32::from(month <= 2);
    let (year, month) = (year - is_early, month + 12 * is_early);
    let (centuries, earlier_months) = ((year * 5243) >> 19, (979 * month - 2919) >> 5);
    (year * 365 + year / 4 - centuries + centuries / 4 + earlier_months + day - 1) as i32 + MARCH_OF_YEAR_0
}

/// A date or timestamp in a spelling that needs no format.
pub(crate) struct Moment {
    pub micros: i64,
    pub has_time: bool,
    /// It was written more finely than a microsecond.
    pub is_cut: bool,
}

impl Moment {
    pub fn parse(text: &str) -> Option<Self> {
        let mut rest = Rest(text.as_bytes());
        let mut moment = Self { micros: i64::from(rest.date()?) * MICROS_PER_DAY, has_time: false, is_cut: false };
        if rest.0.is_empty() {
            return Some(moment);
        }
        rest.eat(b",");
        rest.eat(b"Tt ")?;
        let mut hour = rest.number(1, 2)?;
        rest.eat(b":")?;
        let minute = rest.number(2, 2)?;
        let mut second = 0;
        if rest.eat(b":").is_some() {
            second = rest.number(2, 2)?;
            if rest.eat(b".,").is_some() {
                let fraction = Some(rest.take(u8::is_ascii_digit)).filter(|digits| !digits.is_empty())?;
                let digit = |place| fraction.get(place).map_or(0, |digit: &u8| i64::from(digit - b'0'));
                moment.micros += (0..6).fold(0, |micros, place| micros * 10 + digit(place));
                moment.is_cut = fraction.iter().skip(6).any(|&digit| digit != b'0');
            }
        }
        let mut word = rest.word();
        if let [half @ (b'A' | b'a' | b'P' | b'p'), b'M' | b'm'] = word {
            (1..=12).contains(&hour).then_some(())?;
            hour = hour % 12 + if half.eq_ignore_ascii_case(&b'p') { 12 } else { 0 };
            word = rest.word();
        }
        let offset = rest.offset()?;
        let is_whole = rest.0.is_empty() && matches!(word, b"" | b"Z" | b"z" | b"UTC" | b"GMT");
        moment.micros += (i64::from(hour * 3600 + minute * 60 + second) - offset) * 1_000_000;
        moment.has_time = true;
        (is_whole && hour < 24 && minute < 60 && second < 60).then_some(moment)
    }
}

/// The text that is still to be read.
struct Rest<'a>(&'a [u8]);

impl<'a> Rest<'a> {
    fn take(&mut self, wanted: impl Fn(&u8) -> bool) -> &'a [u8] {
        let (taken, rest) = self.0.split_at(self.0.iter().take_while(|byte| wanted(byte)).count());
        self.0 = rest;
        taken
    }

    fn eat(&mut self, any_of: &[u8]) -> Option<u8> {
        let (&first, rest) = self.0.split_first().filter(|(first, _)| any_of.iter().any(|byte| byte == *first))?;
        self.0 = rest;
        Some(first)
    }

    fn number(&mut self, shortest: usize, longest: usize) -> Option<u32> {
        let length = self.0.iter().take(longest).take_while(|byte| byte.is_ascii_digit()).count();
        let (digits, rest) = self.0.split_at(length);
        self.0 = rest;
        (length >= shortest).then(|| digits.iter().fold(0, |number, digit| number * 10 + u32::from(digit - b'0')))
    }

    fn word(&mut self) -> &'a [u8] {
        self.eat(b" ");
        self.take(u8::is_ascii_alphabetic)
    }

    fn month_name(&mut self) -> Option<u32> {
        let month: Month = str::from_utf8(self.take(u8::is_ascii_alphabetic)).ok()?.parse().ok()?;
        Some(month.number_from_month())
    }

    fn date(&mut self) -> Option<i32> {
        match self.0.iter().take_while(|byte| byte.is_ascii_digit()).count() {
            4 => {
                let year = self.number(4, 4)?;
                let separator = self.eat(b"-/.")?;
                // 2026.1.2 is more often a version than a date.
                let shortest = if separator == b'.' { 2 } else { 1 };
                let month = self.number(shortest, 2)?;
                self.eat(&[separator])?;
                days_from_civil(year, month, self.number(shortest, 2)?)
            }
            0 => {
                let month = self.month_name()?;
                self.eat(b" ")?;
                let day = self.number(1, 2)?;
                self.eat(b",");
                self.eat(b" ")?;
                days_from_civil(self.number(4, 4)?, month, day)
            }
            _ => {
                let day = self.number(1, 2)?;
                let separator = self.eat(b" -/")?;
                let month = self.month_name()?;
                self.eat(&[separator])?;
                days_from_civil(self.number(4, 4)?, month, day)
            }
        }
    }

    /// Seconds east of UTC.
    fn offset(&mut self) -> Option<i64> {
        let Some(sign) = self.eat(b"+-") else { return Some(0) };
        let hours = self.number(2, 2)?;
        let minutes = if self.eat(b":").is_some() || !self.0.is_empty() { self.number(2, 2)? } else { 0 };
        let seconds = i64::from(hours * 3600 + minutes * 60);
        (hours < 24 && minutes < 60).then_some(if sign == b'-' { -seconds } else { seconds })
    }
}
