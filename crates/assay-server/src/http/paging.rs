//! Lists, a page at a time.

use assay_store::{Row, Sql};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Result, bounded};
use crate::App;

const USUAL: u32 = 50;
const MOST: u32 = 500;

/// A part of a list.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "{T}Page")]
pub(crate) struct Page<T> {
    pub items: Vec<T>,
    /// How many there are on all pages.
    pub total: u64,
}

impl<T> Page<T> {
    pub(crate) fn map<U>(self, convert: impl FnMut(T) -> U) -> Page<U> {
        Page { items: self.items.into_iter().map(convert).collect(), total: self.total }
    }
}

/// The parameters of a list that has no others.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct PageQuery {
    pub limit: Option<u32>,
    pub offset: Option<u32>,
}

#[derive(Clone, Copy)]
pub(crate) struct Paging {
    pub limit: u32,
    pub offset: u32,
}

impl Paging {
    pub(crate) fn new(limit: Option<u32>, offset: Option<u32>) -> Result<Self> {
        Ok(Self { limit: bounded("limit", limit, USUAL, MOST)?, offset: offset.unwrap_or(0) })
    }

    pub(crate) fn of<T>(self, all: impl IntoIterator<Item = T>) -> Page<T> {
        let mut total = 0;
        let wanted = u64::from(self.offset)..u64::from(self.offset) + u64::from(self.limit);
        let items = all.into_iter().filter(|_| {
            total += 1;
            wanted.contains(&(total - 1))
        });
        Page { items: items.collect(), total }
    }

    /// A page of the rows that `source`, the text after a `FROM`, gives.
    pub(crate) async fn query<T>(
        self,
        app: &App,
        source: Sql,
        order: &str,
        read: fn(&Row) -> Result<T>,
    ) -> Result<Page<T>> {
        let (Self { limit, offset }, mut db) = (self, app.store.db());
        let total = db.one(source.within("SELECT COUNT(*) AS total FROM", "")).await?.get("total")?;
        let rows = db.all(source.within("SELECT * FROM", &format!("ORDER BY {order} LIMIT {limit} OFFSET {offset}")));
        Ok(Page { items: rows.await?.iter().map(read).collect::<Result<_>>()?, total })
    }
}

/// Whether `text` has what was searched for in it, in any letter case.
pub(crate) fn is_found(text: &str, search: Option<&str>) -> bool {
    search.is_none_or(|search| text.to_lowercase().contains(&search.trim().to_lowercase()))
}
