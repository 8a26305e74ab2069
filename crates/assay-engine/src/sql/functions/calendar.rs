//! Units of time, on single instants. DataFusion works some of these out in nanoseconds, which end in 2262.

use chrono::{DateTime, Datelike, Months, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Timelike};

const SECOND: i64 = 1_000_000;
const DAY: i64 = 86_400 * SECOND;

/// A unit that time is counted in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Unit {
    Months(i64),
    /// Its length, and how long before 1970 one of them began.
    Microseconds(i64, i64),
}

pub(super) fn civil(microseconds: i64) -> Option<NaiveDateTime> {
    DateTime::from_timestamp_micros(microseconds).map(|instant| instant.naive_utc())
}

pub(super) fn instant(civil: NaiveDateTime) -> i64 {
    civil.and_utc().timestamp_micros()
}

fn months_since_year_zero(at: NaiveDateTime) -> i64 {
    i64::from(at.year()) * 12 + i64::from(at.month0())
}

impl Unit {
    /// A `week` starts on Sunday and an `isoweek` on Monday.
    pub fn named(name: &str) -> Option<Self> {
        let fixed = |length| Self::Microseconds(length, 0);
        Some(match name {
            "century" => Self::Months(1200),
            "decade" => Self::Months(120),
            "year" => Self::Months(12),
            "quarter" => Self::Months(3),
            "month" => Self::Months(1),
            "week" => Self::Microseconds(7 * DAY, 4 * DAY),
            "isoweek" => Self::Microseconds(7 * DAY, 3 * DAY),
            "day" | "dayofyear" | "weekday" => fixed(DAY),
            "hour" => fixed(3600 * SECOND),
            "minute" => fixed(60 * SECOND),
            "second" => fixed(SECOND),
            "millisecond" => fixed(1000),
            "microsecond" => fixed(1),
            _ => return None,
        })
    }

    /// Which of these units the instant lies in.
    fn index(self, at: i64) -> Option<i64> {
        match self {
            Self::Months(length) => Some(months_since_year_zero(civil(at)?).div_euclid(length)),
            Self::Microseconds(length, lead) => Some(at.checked_add(lead)?.div_euclid(length)),
        }
    }

    pub fn start(self, at: i64) -> Option<i64> {
        match (self, self.index(at)?) {
            (Self::Microseconds(length, lead), index) => index.checked_mul(length)?.checked_sub(lead),
            (Self::Months(length), index) => {
                let (year, month) = ((index * length).div_euclid(12), (index * length).rem_euclid(12));
                Some(instant(NaiveDate::from_ymd_opt(year as i32, month as u32 + 1, 1)?.and_time(NaiveTime::MIN)))
            }
        }
    }

    /// A day that the new month lacks becomes its last.
    pub fn add(self, count: i64, at: i64) -> Option<i64> {
        let later = match self {
            Self::Microseconds(length, _) => {
                civil(at)?.checked_add_signed(TimeDelta::microseconds(count.checked_mul(length)?))
            }
            Self::Months(length) => {
                let months = Months::new(count.checked_mul(length)?.unsigned_abs().try_into().ok()?);
                if count < 0 { civil(at)?.checked_sub_months(months) } else { civil(at)?.checked_add_months(months) }
            }
        };
        later.map(instant)
    }

    /// How many times a new unit begins between the two.
    pub fn crossed(self, from: i64, to: i64) -> Option<i64> {
        self.index(to)?.checked_sub(self.index(from)?)
    }

    /// How many whole units fit between the two.
    pub fn elapsed(self, from: i64, to: i64) -> Option<i64> {
        match self {
            Self::Microseconds(length, _) => Some(to.checked_sub(from)? / length),
            Self::Months(_) if to < from => self.elapsed(to, from).map(|count| -count),
            Self::Months(length) => {
                let months = Self::Months(1).crossed(from, to)?;
                Some((months - i64::from(Self::Months(1).add(months, from)? > to)) / length)
            }
        }
    }
}

/// How to read a numbered part. `weekday` is 1 on Sunday, and `week` is 1 in the week of January 1st.
pub(super) fn part(name: &str) -> Option<fn(NaiveDateTime) -> i64> {
    Some(match name {
        "year" => |at| at.year().into(),
        "isoyear" => |at| at.iso_week().year().into(),
        "quarter" => |at| (at.month0() / 3 + 1).into(),
        "month" => |at| at.month().into(),
        "week" => |at| ((at.ordinal0() + 6 - at.weekday().num_days_from_sunday()) / 7 + 1).into(),
        "isoweek" => |at| at.iso_week().week().into(),
        "day" => |at| at.day().into(),
        "dayofyear" | "doy" => |at| at.ordinal().into(),
        "weekday" => |at| at.weekday().number_from_sunday().into(),
        "dow" | "dayofweek" => |at| at.weekday().num_days_from_sunday().into(),
        "isodow" => |at| at.weekday().number_from_monday().into(),
        "hour" => |at| at.hour().into(),
        "minute" => |at| at.minute().into(),
        "second" => |at| at.second().into(),
        "millisecond" => |at| (at.nanosecond() / 1_000_000).into(),
        "microsecond" => |at| (at.nanosecond() / 1000).into(),
        _ => return None,
    })
}

/// Spark's: whole if both are the same day of their months or both the last, and else with 31 days to a month.
pub(super) fn months_between(later: i64, earlier: i64) -> Option<f64> {
    let (a, b) = (civil(later)?, civil(earlier)?);
    let months = (months_since_year_zero(a) - months_since_year_zero(b)) as f64;
    let is_last = |at: NaiveDateTime| at.day() == u32::from(at.num_days_in_month());
    if a.day() == b.day() || is_last(a) && is_last(b) {
        return Some(months);
    }
    let seconds = |at: NaiveDateTime| f64::from(at.day() * 86_400 + at.num_seconds_from_midnight());
    Some(((months + (seconds(a) - seconds(b)) / (31.0 * 86_400.0)) * 1e8).round() / 1e8)
}
