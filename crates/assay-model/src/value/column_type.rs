use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

const MOST_DIGITS: u8 = 38;

/// The type of a column's values.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ColumnType {
    /// A whole number of 64 bits.
    Integer,
    /// A floating-point number of 64 bits.
    Float,
    /// An exact number.
    Decimal {
        /// Digits in all, from 1 to 38.
        precision: u8,
        /// Digits after the point.
        scale: u8,
    },
    /// True or false.
    Boolean,
    /// A day.
    Date,
    /// An instant, in UTC unless it says otherwise.
    Timestamp,
    /// Text.
    String,
}

impl FromStr for ColumnType {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let name = text.trim().to_lowercase();
        match name.as_str() {
            "integer" => Ok(Self::Integer),
            "float" => Ok(Self::Float),
            "boolean" => Ok(Self::Boolean),
            "date" => Ok(Self::Date),
            "timestamp" => Ok(Self::Timestamp),
            "string" => Ok(Self::String),
            _ => match name.strip_prefix("decimal") {
                Some(digits) => decimal(digits).ok_or_else(|| {
                    format!("`{text}` is not a decimal type: write decimal(p,s), with p from 1 to {MOST_DIGITS} and s at most p")
                }),
                None => Err(match nearest(&name) {
                    Some(near) => format!("`{text}` is not a type; did you mean `{near}`?"),
                    None => format!(
                        "`{text}` is not a type: use integer, float, decimal(p,s), boolean, date, timestamp or string"
                    ),
                }),
            },
        }
    }
}

fn decimal(digits: &str) -> Option<ColumnType> {
    let digits = digits.trim().strip_prefix('(')?.strip_suffix(')')?;
    let (precision, scale) = digits.split_once(',').unwrap_or((digits, "0"));
    let (precision, scale) = (precision.trim().parse().ok()?, scale.trim().parse().ok()?);
    ((1..=MOST_DIGITS).contains(&precision) && scale <= precision).then_some(ColumnType::Decimal { precision, scale })
}

/// The type that another tool's name, or a slip, stands for.
fn nearest(name: &str) -> Option<&'static str> {
    match name.split('(').next().unwrap_or(name) {
        "int" | "bigint" | "smallint" | "long" | "int64" => Some("integer"),
        "double" | "real" | "float64" => Some("float"),
        "numeric" | "number" | "money" => Some("decimal(p,s)"),
        "bool" => Some("boolean"),
        "datetime" => Some("timestamp"),
        "text" | "str" | "varchar" | "char" => Some("string"),
        name => {
            assay_sql::did_you_mean(name, ["integer", "float", "decimal", "boolean", "date", "timestamp", "string"])
        }
    }
}

impl fmt::Display for ColumnType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer => f.write_str("integer"),
            Self::Float => f.write_str("float"),
            Self::Decimal { precision, scale } => write!(f, "decimal({precision},{scale})"),
            Self::Boolean => f.write_str("boolean"),
            Self::Date => f.write_str("date"),
            Self::Timestamp => f.write_str("timestamp"),
            Self::String => f.write_str("string"),
        }
    }
}

super::serde_as_text!(ColumnType);

impl JsonSchema for ColumnType {
    fn schema_name() -> Cow<'static, str> {
        "ColumnType".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"anyOf": [
            {"enum": ["integer", "float", "boolean", "date", "timestamp", "string"]},
            {"type": "string", "pattern": "^decimal *\\( *[0-9]+ *(, *[0-9]+ *)?\\)$", "examples": ["decimal(8,2)"]},
        ]})
    }
}
