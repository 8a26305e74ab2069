//! Which rows of which loads a destination holds. It is what lets an append or a replay happen exactly once.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use roaring::RoaringTreemap;
use serde::{Deserialize, Serialize};

use super::WriteError;

const FORMAT: u32 = 1;

/// The published rows of each load. A load is one source file, named by its content; rows count from 1.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct Ledger {
    loads: BTreeMap<String, RoaringTreemap>,
}

impl Ledger {
    /// The rows of `load` that are there, or `None` if it was never published.
    pub fn rows(&self, load: &str) -> Option<&RoaringTreemap> {
        self.loads.get(load)
    }

    /// Notes that these rows of `load` are there too.
    pub fn add(&mut self, load: &str, rows: &RoaringTreemap) {
        *self.loads.entry(load.into()).or_default() |= rows;
    }

    /// Notes one row, and says whether it is new.
    pub fn insert(&mut self, load: &str, row: u64) -> bool {
        self.loads.entry(load.into()).or_default().insert(row)
    }

    pub(super) fn merge(&mut self, other: &Self) {
        for (load, rows) in &other.loads {
            self.add(load, rows);
        }
    }

    pub(super) fn from_json(text: &str) -> Result<Self, WriteError> {
        serde_json::from_str(text).map_err(unreadable)
    }
}

pub(super) fn unreadable(error: serde_json::Error) -> WriteError {
    WriteError::new(format!("its record of published loads can't be read: {error}"))
}

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u32,
    /// Portable 64-bit Roaring bitmaps, in Base64.
    #[serde(default)]
    loads: BTreeMap<String, serde_json::Value>,
}

impl From<Ledger> for Stored {
    fn from(ledger: Ledger) -> Self {
        let encode = |mut rows: RoaringTreemap| {
            rows.optimize();
            let mut bytes = Vec::new();
            rows.serialize_into(&mut bytes).expect("writing to memory can't fail");
            STANDARD.encode(bytes).into()
        };
        Self { format: FORMAT, loads: ledger.loads.into_iter().map(|(load, rows)| (load, encode(rows))).collect() }
    }
}

impl TryFrom<Stored> for Ledger {
    type Error = String;

    fn try_from(stored: Stored) -> Result<Self, String> {
        if stored.format > FORMAT {
            return Err(format!("a newer Assay wrote it (format {})", stored.format));
        }
        let decode = |rows: serde_json::Value| {
            RoaringTreemap::deserialize_from(STANDARD.decode(rows.as_str()?).ok()?.as_slice()).ok()
        };
        let loads = stored.loads.into_iter().map(|(load, rows)| Some((load, decode(rows)?))).collect::<Option<_>>();
        Ok(Self { loads: loads.ok_or("a set of rows is damaged")? })
    }
}
