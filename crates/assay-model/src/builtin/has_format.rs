use schemars::JsonSchema;
use serde::Deserialize;

use super::Declaration;
use crate::Level;
use crate::value::words;

/// Fails rows whose text is not in a well-known format.
///
/// ## Why it matters
/// Patterns for addresses and identifiers are hard to get right, and a wrong one rejects good rows.
///
/// ## NULLs
/// A NULL is unknown. Set `nulls: fail` to fail it.
///
/// ## Example
/// ```yaml
/// - {rule: has_format, with: {column: email, format: email}}
/// ```
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HasFormat {
    /// The column to check.
    pub column: String,
    /// One of `email`, `url`, `uuid`, `ipv4`, `ipv6` and `json`.
    pub format: TextFormat,
}

words! {
    /// A well-known format of text.
    pub enum TextFormat {
        /// An email address.
        Email = "email",
        /// An absolute URL.
        Url = "url",
        /// A UUID, with hyphens.
        Uuid = "uuid",
        /// An IPv4 address.
        Ipv4 = "ipv4",
        /// An IPv6 address.
        Ipv6 = "ipv6",
        /// A JSON document.
        Json = "json",
    }
}

impl Declaration for HasFormat {
    const NAME: &str = "has_format";
    const LEVEL: Level = Level::Row;

    fn columns(&self) -> Vec<&String> {
        vec![&self.column]
    }
}
