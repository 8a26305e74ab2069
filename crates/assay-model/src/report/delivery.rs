//! What a run did with a table's rows, and how far a sample's verdicts hold.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::value::words;

words! {
    /// What became of a destination in a run.
    pub enum DeliveryStatus {
        /// It has its new rows.
        Written = "written",
        /// It had all of them already, so it was left as it was.
        Unchanged = "unchanged",
        /// It was left as it was, because a gate is blocked or something went wrong.
        Held = "held",
        /// Its new rows were about to appear. Only the history shows this, for a run that was killed at that moment.
        Pending = "pending",
    }
}

/// The rows that a run gave one destination.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Delivery {
    /// The destination, as the project spells it.
    pub to: String,
    /// What became of it.
    pub status: DeliveryStatus,
    /// The rows that were written.
    pub rows: u64,
    /// Accepted rows that an append left out, because the destination has them from an earlier run.
    pub already_published: u64,
}

impl Delivery {
    /// A destination that has been left as it was.
    #[doc(hidden)]
    pub fn held(to: impl Into<String>) -> Self {
        Self { to: to.into(), status: DeliveryStatus::Held, rows: 0, already_published: 0 }
    }
}

words! {
    /// How far a verdict on a sample holds for the whole table.
    pub enum Certainty {
        /// The other rows can't change it.
        Settled = "settled",
        /// It is right for the sampled rows, and the others may differ.
        Estimate = "estimate",
        /// The check compares rows with each other or measures the table, so a sample says little.
        Unsettled = "unsettled",
    }
}
