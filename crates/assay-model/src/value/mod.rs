//! Small values that the project file spells as text or numbers.

mod age;
mod column_type;
mod percent;

pub use age::Age;
pub use column_type::ColumnType;
pub use percent::Percent;

/// The exact value of a number in plain or exponent form, unless it is too long to be worth computing with.
pub(crate) fn exact_number(text: &str) -> Option<bigdecimal::BigDecimal> {
    const MOST_DIGITS: usize = 400;
    if text.len() > MOST_DIGITS || !is_number(text) {
        return None;
    }
    let number: bigdecimal::BigDecimal = text.parse().ok()?;
    (number.fractional_digit_count().unsigned_abs() <= MOST_DIGITS as u64).then_some(number)
}

/// Whether `text` is a decimal number as YAML 1.2 spells them: `-7`, `007`, `.5`, `1.`, `1e3`.
pub(crate) fn is_number(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte)) && text.parse::<f64>().is_ok()
}

/// Implements `Serialize` by `Display` and `Deserialize` by `FromStr`.
macro_rules! serde_as_text {
    ($type:ty) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}
pub(crate) use serde_as_text;

/// Declares an enum whose variants are fixed words, so that reading, writing, showing and the schema agree on them.
macro_rules! words {
    ($(#[$meta:meta])* pub enum $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $word:literal,)+ }) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        $(#[$meta])*
        pub enum $name {
            $($(#[$variant_meta])* #[serde(rename = $word)] $variant,)+
        }

        impl $name {
            /// The word as files and reports spell it.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }
    };
}
pub(crate) use words;
