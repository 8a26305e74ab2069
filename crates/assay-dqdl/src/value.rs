//! The conditions of `ColumnValues`.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use chrono::{DateTime, NaiveDate, NaiveTime, Utc};

use crate::{Comparison, Pattern};

const MINUTE: i64 = 60;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;

/// What `ColumnValues` asks of each row.
#[derive(Debug, Clone)]
pub struct ValueCondition {
    /// The test of a value that is there.
    pub test: ValueTest,
    /// Whether a NULL passes.
    pub null_passes: bool,
}

/// A test of a value that is not NULL.
#[derive(Debug, Clone)]
pub enum ValueTest {
    /// The only operand is `NULL`, so either every value passes or none does.
    Always(bool),
    /// A comparison with numbers, each in plain decimal digits so that it stays exact.
    Number(Comparison<String>),
    /// A comparison with days or instants.
    Date(DateCondition),
    /// `=`, `!=`, `in` or `not in` over strings.
    Text(TextSet),
    /// `matches` or `not matches`.
    Matches { pattern: Pattern, negated: bool },
}

/// The strings that a value must be among, or must not be.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct TextSet {
    /// The strings; `EMPTY` is the one without characters.
    pub values: BTreeSet<Arc<str>>,
    /// Whether `WHITESPACES_ONLY` is listed.
    pub white_space: bool,
    pub negated: bool,
}

impl TextSet {
    /// Whether `text` passes.
    pub fn holds(&self, text: &str) -> bool {
        let blank = || !text.is_empty() && text.chars().all(char::is_whitespace);
        (self.values.contains(text) || (self.white_space && blank())) != self.negated
    }
}

/// A comparison with dates.
#[derive(Debug, Clone)]
pub struct DateCondition(pub(crate) Comparison<Moment>);

#[derive(Debug, Clone, Copy)]
pub(crate) enum Moment {
    Day(NaiveDate),
    /// `now()`, moved by a duration that may be negative.
    Now(Option<Duration>),
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Duration {
    pub count: i64,
    pub unit: Unit,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unit {
    Minutes,
    Hours,
    Days,
}

impl DateCondition {
    /// The seconds in the unit that both sides are cut to: a day, or nothing where instants compare.
    pub fn grain(&self) -> Option<i64> {
        let is_fine = |moment: &&Moment| matches!(moment, Moment::Now(Some(shift)) if shift.unit != Unit::Days);
        (!self.0.operands().iter().any(is_fine)).then_some(DAY)
    }

    /// The operands at the run's time, in seconds since 1970, cut to the grain.
    pub fn resolve(&self, now: DateTime<Utc>) -> Comparison<i64> {
        let cut = |seconds: i64, unit: i64| seconds - seconds.rem_euclid(unit);
        let grain = self.grain().unwrap_or(1);
        self.0.map(|moment| match moment {
            Moment::Day(day) => day.and_time(NaiveTime::MIN).and_utc().timestamp(),
            Moment::Now(shift) => cut(cut(now.timestamp(), MINUTE) + shift.map_or(0, Duration::seconds), grain),
        })
    }
}

impl Duration {
    pub fn seconds(self) -> i64 {
        self.count
            * match self.unit {
                Unit::Minutes => MINUTE,
                Unit::Hours => HOUR,
                Unit::Days => DAY,
            }
    }
}

impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unit = match self.unit {
            Unit::Minutes => "minutes",
            Unit::Hours => "hours",
            Unit::Days => "days",
        };
        write!(f, "{} {unit}", self.count.abs())
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Day(day) => write!(f, "\"{day}\""),
            Self::Now(None) => f.write_str("now()"),
            Self::Now(Some(shift)) => write!(f, "(now() {} {shift})", if shift.count < 0 { '-' } else { '+' }),
        }
    }
}
