//! Values that several commands' arguments take.

use bytesize::ByteSize;
use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, Utc};

pub fn size(text: &str) -> Result<u64, &'static str> {
    text.parse().map(|size: ByteSize| size.as_u64()).map_err(|_| "write it as 256MB or 8GiB")
}

pub fn timestamp(text: &str) -> Result<DateTime<Utc>, &'static str> {
    text.parse()
        .or_else(|_| text.replacen(' ', "T", 1).parse().map(|time: NaiveDateTime| time.and_utc()))
        .or_else(|_| text.parse().map(|date: NaiveDate| date.and_time(NaiveTime::MIN).and_utc()))
        .ok()
        .filter(|_| text.find('-') == Some(4))
        .ok_or("write it as 2026-01-31T09:30:00Z or 2026-01-31")
}
