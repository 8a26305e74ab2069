//! The violations that stand, once every check has concluded.

use super::evidence::{Failing, Violations};
use super::rows::{JudgedRows, Standing};
use crate::bind::TableVerdict;
use crate::error::{Error, Result};

/// So many records of one check, from one source file unless they are of the whole table.
pub struct Recorded {
    pub check: usize,
    pub file: Option<usize>,
    pub count: u64,
}

impl Standing {
    /// False if a verdict on the whole table overrules those on its rows.
    fn names_rows(&self) -> bool {
        self.table == TableVerdict::Passed
    }
}

impl JudgedRows {
    /// Every violation: whole-table verdicts first, and then batch by batch in source order.
    ///
    /// It is for rows that were judged here: on a cluster, use [`record_from_workers`](Self::record_from_workers).
    pub fn violations(&self) -> impl Iterator<Item = Result<Violations, Error>> + '_ {
        let names_rows = |check: usize| self.standings[check].is_some_and(|it| it.names_rows());
        let named = self.parts.iter().enumerate().flat_map(move |(part, outcomes)| {
            let kept = outcomes.evidence.iter().flatten().filter(move |found| names_rows(found.check));
            let read_again = outcomes.evidence.is_none().then(|| self.read_evidence(part));
            kept.cloned().map(Ok).chain(read_again.into_iter().flatten())
        });
        self.whole_table_violations().map(Ok).chain(named)
    }

    pub(crate) fn whole_table_violations(&self) -> impl Iterator<Item = Violations> + '_ {
        let failed = |&check: &usize| self.standings[check].is_some_and(|it| it.table == TableVerdict::Failed);
        (0..self.standings.len()).filter(failed).map(Violations::of_whole_table)
    }

    /// The rows of a part that violations name. `None` if there are none.
    pub(crate) fn failing(&self, part: usize) -> Option<Failing> {
        let of_batch = |batch| {
            let failed = |(_, standing): (usize, &Standing)| {
                Some((standing.unit, self.failed(standing, part, batch).filter(|rows| !rows.is_empty())?.clone()))
            };
            self.naming_rows().filter_map(failed).collect()
        };
        Some(self.batches(part).map(of_batch).collect::<Failing>()).filter(|it| !it.iter().all(Vec::is_empty))
    }

    /// How many of those each check has.
    pub(crate) fn count_failing(&self, part: usize) -> Vec<Recorded> {
        let file = Some(self.table().parts()[part].file);
        let count = |(check, standing): (usize, &Standing)| Recorded {
            check,
            file,
            count: self.parts[part].units[standing.unit].tally.failed,
        };
        self.naming_rows().map(count).filter(|it| it.count > 0).collect()
    }

    /// The checks that name rows, by their places in the report.
    fn naming_rows(&self) -> impl Iterator<Item = (usize, &Standing)> {
        let standings = self.standings.iter().enumerate().filter_map(|(check, it)| Some((check, it.as_ref()?)));
        standings.filter(|(_, standing)| standing.names_rows())
    }

    fn read_evidence(&self, part: usize) -> impl Iterator<Item = Result<Violations>> + '_ {
        let found = self.failing(part).into_iter().flat_map(move |failing| self.units.read_evidence(part, failing));
        let changed = std::iter::once_with(|| self.table().verify_unchanged().err()).flatten();
        found.chain(changed.map(|error| Err(error.into())))
    }
}
