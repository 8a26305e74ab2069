//! The last step of a run: making what is staged appear.

use std::collections::VecDeque;

use assay_io::write::{Staged, WriteError};
use assay_model::{DeliveryStatus, Report};

use super::routes::Role;
use super::stage::Shipment;
use super::{fail, may_publish};

/// Puts in the report what is about to happen, which is what the history keeps of a run that dies in its commits.
pub(super) fn announce(report: &mut Report, shipments: &mut Vec<Shipment>) {
    let may_publish = may_publish(report);
    shipments.retain(|shipment| may_publish || shipment.role == Role::Quarantine);
    // Rejected rows go first, so that no load is ever published while its rejected rows are nowhere. A database may
    // yet refuse its rows, so it goes before the destinations that could not be taken back then.
    shipments.sort_by_key(|shipment| match (shipment.role, shipment.is_transactional()) {
        (Role::Quarantine, false) => 0,
        (Role::Quarantine, true) => 1,
        (Role::Publish, true) => 2,
        (Role::Publish, false) => 3,
    });
    for shipment in shipments {
        let delivery = shipment.role.delivery(&mut report.tables[shipment.place]);
        delivery.status = if shipment.staged.is_some() { DeliveryStatus::Pending } else { DeliveryStatus::Unchanged };
        (delivery.rows, delivery.already_published) = (shipment.rows(), shipment.already_published);
    }
}

struct Pending<'l> {
    place: usize,
    role: Role,
    staged: Staged<'l>,
}

pub(super) fn commit(report: &mut Report, shipments: Vec<Shipment>) {
    let pending =
        shipments.into_iter().filter_map(|it| Some(Pending { place: it.place, role: it.role, staged: it.staged? }));
    let mut pending: VecDeque<_> = pending.collect();
    while let Some(first) = pending.pop_front() {
        if !first.staged.commits_with(&first.staged) {
            let outcome = is_due(first.role, report).then(|| first.staged.commit());
            settle(report, first.place, first.role, outcome);
            continue;
        }
        let mut together: VecDeque<_>;
        (together, pending) = pending.into_iter().partition(|other| other.staged.commits_with(&first.staged));
        together.push_front(first);
        commit_transaction(report, together.into());
    }
}

/// If the database refuses one table, the rejected rows are tried again without the published ones.
fn commit_transaction(report: &mut Report, mut tables: Vec<Pending>) {
    loop {
        let held: Vec<_>;
        (tables, held) = tables.into_iter().partition(|table| is_due(table.role, report));
        held.iter().for_each(|table| settle(report, table.place, table.role, None));
        let Err((at_fault, error)) = Staged::commit_together(&Vec::from_iter(tables.iter().map(|it| &it.staged)))
        else {
            return tables.iter().for_each(|table| settle(report, table.place, table.role, Some(Ok(()))));
        };
        let Pending { place, role, .. } = tables.remove(at_fault);
        settle(report, place, role, Some(Err(error)));
    }
}

fn is_due(role: Role, report: &Report) -> bool {
    role == Role::Quarantine || may_publish(report)
}

/// `outcome` is `None` if the commit was not tried.
fn settle(report: &mut Report, place: usize, role: Role, outcome: Option<Result<(), WriteError>>) {
    let delivery = role.delivery(&mut report.tables[place]);
    match outcome {
        Some(Ok(())) => delivery.status = DeliveryStatus::Written,
        _ => (delivery.status, delivery.rows) = (DeliveryStatus::Held, 0),
    }
    if let Some(Err(error)) = outcome {
        fail(report, place, error.to_string());
    }
}
