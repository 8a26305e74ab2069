//! The tables that a list of runs or jobs covers, as a condition in SQL.

use crate::http::{Call, Result};

/// Up to this many tables, it is quicker to fetch the rows of each and sort them.
const FEW: usize = 16;

pub(crate) struct Scope {
    /// The tables' rows of `table_news`. `None` for all of them.
    numbers: Option<Vec<i64>>,
    pub(super) runs: u64,
    pub(super) blocked_runs: u64,
}

impl Scope {
    /// The tables that the person may read, or just `table`.
    pub(crate) async fn of(call: &Call, table: Option<&str>) -> Result<Self> {
        let board = call.app.board().await?;
        let mut standings = match table {
            Some(table) => vec![board.require(&call.app, &call.me, table).await?],
            None => board.seen_by(&call.me).map(|(_, standing)| standing).collect(),
        };
        standings.retain(|standing| standing.revision > 0);
        let is_all = table.is_none() && call.me.reads_all() && standings.len() == board.with_news();
        Ok(Self {
            numbers: (!is_all).then(|| standings.iter().map(|standing| standing.number).collect()),
            runs: standings.iter().map(|standing| standing.runs).sum(),
            blocked_runs: standings.iter().map(|standing| standing.blocked_runs).sum(),
        })
    }

    /// The condition on a column of tables' names.
    pub(crate) fn seek(&self, column: &str) -> String {
        match self.numbers.as_deref() {
            None => "1 = 1".to_owned(),
            Some([]) => "1 = 0".to_owned(),
            Some([only]) => format!("{column} = (SELECT name FROM table_news WHERE number = {only})"),
            Some(numbers) => {
                let numbers: Vec<_> = numbers.iter().map(i64::to_string).collect();
                format!("{column} IN (SELECT name FROM table_news WHERE number IN ({}))", numbers.join(","))
            }
        }
    }

    /// The same for one page of rows. With many tables it is kept off the index of names, so that the database walks
    /// the rows in their order and stops when the page is full.
    pub(crate) fn in_order(&self, column: &str) -> String {
        match &self.numbers {
            Some(numbers) if numbers.len() > FEW => self.seek(&format!("({column} || '')")),
            _ => self.seek(column),
        }
    }
}
