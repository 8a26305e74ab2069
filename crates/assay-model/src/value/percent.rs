use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use assay_sql::Literal;
use bigdecimal::{BigDecimal, Signed, ToPrimitive};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A percentage that is not negative, held exactly as it was written.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Percent(BigDecimal);

impl Percent {
    /// The exact number: 99.5 for 99.5%.
    #[doc(hidden)]
    pub fn as_decimal(&self) -> &BigDecimal {
        &self.0
    }

    /// The nearest float: 99.5 for 99.5%.
    pub fn as_f64(&self) -> f64 {
        self.0.to_f64().unwrap_or(f64::INFINITY)
    }

    /// How the share `part / whole` compares with this one, exactly. Nothing out of nothing equals every share.
    #[doc(hidden)]
    pub fn compare_share(&self, part: u64, whole: u64) -> Ordering {
        BigDecimal::from(u128::from(part) * 100).cmp(&(&self.0 * BigDecimal::from(whole)))
    }
}

impl From<u32> for Percent {
    fn from(percent: u32) -> Self {
        Self(percent.into())
    }
}

impl FromStr for Percent {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match super::exact_number(text) {
            Some(number) if !number.is_negative() => Ok(Self(number)),
            Some(_) => Err(format!("a percentage cannot be negative, but this is {text}")),
            None => Err(format!("`{text}` is not a percentage: write a bare number, such as 99.5")),
        }
    }
}

impl fmt::Display for Percent {
    /// The number alone, without a percent sign.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.normalized().to_plain_string())
    }
}

impl Serialize for Percent {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.to_u64() {
            Some(whole) if self.0.is_integer() => serializer.serialize_u64(whole),
            _ => serializer.serialize_f64(self.as_f64()),
        }
    }
}

impl<'de> Deserialize<'de> for Percent {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Literal::deserialize(deserializer)? {
            Literal::Number(text) | Literal::Text(text) => text.parse(),
            other => other.to_string().parse(),
        }
        .map_err(de::Error::custom)
    }
}

impl JsonSchema for Percent {
    fn schema_name() -> Cow<'static, str> {
        "Percent".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "number", "minimum": 0})
    }
}
