use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

const UNITS: [(char, i64); 5] = [('s', 1), ('m', 60), ('h', 3600), ('d', 86_400), ('w', 604_800)];
/// Timestamps span ten thousand years, so no value can be older.
const MOST_SECONDS: i64 = 10_000 * 366 * 86_400;

/// A length of time, such as `36h` or `7d`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Age {
    count: i64,
    unit: char,
    seconds: i64,
}

impl Age {
    /// How long it is.
    pub fn duration(&self) -> chrono::Duration {
        chrono::Duration::seconds(self.seconds)
    }
}

impl FromStr for Age {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parsed = UNITS.iter().find_map(|&(unit, length)| {
            let count = i64::try_from(text.strip_suffix(unit)?.trim().parse::<u64>().ok()?).ok()?;
            Some(Self { count, unit, seconds: count.saturating_mul(length) })
        });
        match parsed {
            Some(age) if age.seconds <= MOST_SECONDS => Ok(age),
            Some(_) => Err(format!("`{text}` is longer than ten thousand years")),
            None => Err(format!("`{text}` is not an age: write a whole number and s, m, h, d or w, such as 36h or 7d")),
        }
    }
}

impl fmt::Display for Age {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.count, self.unit)
    }
}

super::serde_as_text!(Age);

impl JsonSchema for Age {
    fn schema_name() -> Cow<'static, str> {
        "Age".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "pattern": "^[0-9]+ *[smhdw]$", "examples": ["36h", "7d"]})
    }
}
