use assay_model::definition::CheckDefaults;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The organisation's settings.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Policy {
    /// Send it back unchanged, so that a stale edit is refused.
    pub revision: i64,
    /// For checks that have no setting from themselves, their rule or their table. Else 100, block and medium.
    pub defaults: CheckDefaults,
    /// Whether people may approve what they wrote.
    pub self_approval: bool,
}

/// A governed tag.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Tag {
    pub name: String,
    pub revision: i64,
    pub description: String,
    pub sensitive: bool,
    /// The columns that carry it, on the tables that the person may read.
    pub columns: u64,
    /// The approved rules that it applies.
    pub rules: Vec<String>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct TagSettings {
    /// That of the tag which is edited. A new tag has none.
    pub revision: i64,
    #[schemars(length(max = 2000))]
    pub description: String,
    /// Whether the columns that carry it are masked.
    pub sensitive: bool,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct TagPath {
    pub tag: String,
}
