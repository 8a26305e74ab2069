//! One table's rows, written to hidden files beside its destinations in one reading.

use assay_engine::JudgedRows;
use assay_io::write::{Batch, Locked, Output, Staged, WriteError, fill};
use assay_model::{Report, Table};

use super::accepted::Accepted;
use super::quarantine::Rejected;
use super::routes::{Locks, Role};
use super::{fail, may_publish};
use crate::Error;

/// A table as it was judged.
pub(super) struct Load<'a> {
    /// In the report.
    pub place: usize,
    pub table: &'a Table,
    pub rows: &'a JudgedRows,
    /// One for each file.
    pub ids: &'a [String],
    pub is_cancelled: &'a (dyn Fn() -> bool + Sync),
}

/// What is ready for one destination.
pub(super) struct Shipment<'l> {
    pub place: usize,
    pub role: Role,
    /// `None` if the destination needs no change.
    pub staged: Option<Staged<'l>>,
    pub already_published: u64,
}

impl Shipment<'_> {
    pub(super) fn is_transactional(&self) -> bool {
        self.staged.as_ref().is_some_and(|staged| staged.commits_with(staged))
    }

    pub(super) fn rows(&self) -> u64 {
        self.staged.as_ref().map_or(0, Staged::rows)
    }
}

impl Load<'_> {
    /// A failure blocks the table in `report`.
    pub(super) fn stage<'l>(&self, report: &mut Report, locks: &'l Locks) -> Result<Vec<Shipment<'l>>, Error> {
        let publish = locks.get(&(self.place, Role::Publish)).filter(|_| may_publish(report));
        let quarantine = locks.get(&(self.place, Role::Quarantine));
        match self.write(report, publish, quarantine) {
            Ok(shipments) => {
                self.hint_at_folder(report, quarantine);
                Ok(shipments)
            }
            Err(WriteError::Cancelled) => Err(Error::Cancelled),
            Err(WriteError::Failed(cause)) => {
                fail(report, self.place, cause);
                // The gate is blocked now, and the rejected rows alone may still be written.
                if publish.is_some() { self.stage(report, locks) } else { Ok(Vec::new()) }
            }
        }
    }

    fn write<'l>(
        &self,
        report: &Report,
        publish: Option<&'l Locked>,
        quarantine: Option<&'l Locked>,
    ) -> Result<Vec<Shipment<'l>>, WriteError> {
        let accepted = publish.map(|locked| Accepted::new(self, locked)).transpose()?;
        let rejected = quarantine.map(|locked| Rejected::new(self, report, locked));
        let mut published = accepted.as_ref().map_or(Ok(None), Accepted::start)?;
        let mut quarantined = rejected.as_ref().map_or(Ok(None), Rejected::start)?;

        if self.rows.has_workers() {
            accepted.iter().zip(&mut published).try_for_each(|(rows, writer)| rows.fill_from_workers(writer))?;
            rejected.iter().zip(&mut quarantined).try_for_each(|(rows, writer)| rows.fill_from_workers(writer))?;
        } else {
            let pick_accepted = |batch: Batch| accepted.as_ref().map_or(Ok(None), |it| it.pick(batch));
            let pick_rejected = |batch: Batch| rejected.as_ref().map_or(Ok(None), |it| it.pick(batch));
            let is_wanted = |part| accepted.iter().any(|it| it.wants(part)) || rejected.iter().any(|it| it.wants(part));
            let mut outputs = Vec::new();
            outputs.extend(published.as_mut().map(|writer| Output { writer, pick: &pick_accepted }));
            outputs.extend(quarantined.as_mut().map(|writer| Output { writer, pick: &pick_rejected }));
            fill(self.rows.table(), &is_wanted, outputs, self.is_cancelled)?;
        }

        let counts = report.tables[self.place].rows.unwrap_or_default();
        let mut shipments = Vec::new();
        if let Some(Accepted { added, already_published, .. }) = &accepted {
            let staged = published.map(|writer| writer.finish(Some(added))).transpose()?;
            shipments.push(self.reconcile(Role::Publish, staged, *already_published, counts.accepted)?);
        }
        if rejected.is_some() {
            let staged = quarantined.map(|writer| writer.finish(None)).transpose()?;
            shipments.push(self.reconcile(Role::Quarantine, staged, 0, counts.rejected)?);
        }
        Ok(shipments)
    }

    /// The file's writer counted its rows on its own, so this catches a row that was lost or doubled on the way.
    fn reconcile<'l>(
        &self,
        role: Role,
        staged: Option<Staged<'l>>,
        already_published: u64,
        reported: u64,
    ) -> Result<Shipment<'l>, WriteError> {
        let shipment = Shipment { place: self.place, role, staged, already_published };
        let (written, kind) =
            (shipment.rows() + already_published, if role == Role::Publish { "accepted" } else { "rejected" });
        if written != reported {
            return Err(WriteError::new(format!(
                "the report counts {reported} {kind} rows, but {written} were written"
            )));
        }
        Ok(shipment)
    }

    fn hint_at_folder(&self, report: &mut Report, quarantine: Option<&Locked>) {
        let table = &mut report.tables[self.place];
        let appends = self.table.appends();
        if let Some(file) = quarantine.map(Locked::destination).filter(|it| !it.is_folder() && !it.is_database())
            && appends
            && table.rows.is_some_and(|rows| rows.rejected > 0)
        {
            let advice = "a quarantine that ends in / keeps the rejected rows of every load";
            table.hints.push(format!("the next run replaces {}; {advice}", file.name()));
        }
    }
}
