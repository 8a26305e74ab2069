//! A project's destinations: checked against each other and against its sources, and locked.

use std::collections::HashMap;

use assay_io::write::{Destination, Locked, Transactions, WriteError};
use assay_model::{Delivery, Project, PublishMode, Report, Table, TableReport};

use super::{fail, may_publish};
use crate::Error;

/// Which of a table's rows a destination takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Publish,
    Quarantine,
}

/// Sorted by path. Every run locks in this order, so two can't wait for each other.
pub(crate) struct Routes(Vec<Route>);

struct Route {
    table: String,
    role: Role,
    destination: Destination,
}

/// By the table's place in the report.
pub(super) type Locks = HashMap<(usize, Role), Locked>;

impl Role {
    fn key(self) -> &'static str {
        match self {
            Self::Publish => "publish",
            Self::Quarantine => "quarantine",
        }
    }

    fn slot(self, table: &mut TableReport) -> &mut Option<Delivery> {
        match self {
            Self::Publish => &mut table.publish,
            Self::Quarantine => &mut table.quarantine,
        }
    }

    pub(super) fn delivery(self, table: &mut TableReport) -> &mut Delivery {
        self.slot(table).as_mut().expect("every destination is in the report from the start")
    }
}

impl Routes {
    /// Those of all monitored tables, selected or not: a run of one table must not overwrite another's rows.
    pub(crate) fn of(project: &Project) -> Result<Self, Error> {
        let mut routes = Vec::<Route>::new();
        for table in project.tables.values().filter(|table| table.is_monitored()) {
            let publish = table.publish.iter().map(|it| Destination::of(&it.root, &it.to, &it.access, it.format));
            let quarantine = table.quarantine.iter().map(|it| Destination::of(&it.root, &it.to, &it.access, it.format));
            for (role, destination) in
                publish.map(|it| (Role::Publish, it)).chain(quarantine.map(|it| (Role::Quarantine, it)))
            {
                let refuse =
                    |why| Error::Usage(format!("the `{}` of table `{}` can't be used: {why}", role.key(), table.name));
                let route = Route { table: table.name.clone(), role, destination: destination.map_err(refuse)? };
                route.mistake(table, project, &routes).map_or(Ok(()), |why| Err(refuse(why)))?;
                routes.push(route);
            }
        }
        routes.sort_by(|a, b| a.destination.path().cmp(b.destination.path()));
        Ok(Self(routes))
    }

    pub(crate) fn get(&self, table: &str, role: Role) -> Option<&Destination> {
        self.0.iter().find(|route| route.table == table && route.role == role).map(|route| &route.destination)
    }

    /// Enters each destination in the report, as untouched.
    pub(super) fn hold_all(&self, report: &mut Report) {
        for route in &self.0 {
            if let Some(table) = report.tables.iter_mut().find(|table| table.name == route.table) {
                *route.role.slot(table) = Some(Delivery::held(route.destination.name()));
            }
        }
    }

    /// Locks the destinations that this run may write. One that can't be locked blocks its table.
    pub(super) fn lock(&self, report: &mut Report, is_cancelled: &dyn Fn() -> bool) -> Result<Locks, Error> {
        let (mut locks, transactions) = (Locks::new(), Transactions::default());
        for Route { table, role, destination } in &self.0 {
            let place = report.tables.iter().position(|it| it.name == *table && it.rows.is_some());
            let Some(place) = place.filter(|_| *role == Role::Quarantine || may_publish(report)) else { continue };
            match destination.lock_within(&transactions, is_cancelled) {
                Ok(locked) => _ = locks.insert((place, *role), locked),
                Err(WriteError::Failed(cause)) => fail(report, place, cause),
                Err(WriteError::Cancelled) => return Err(Error::Cancelled),
            }
        }
        Ok(locks)
    }
}

impl Route {
    fn mistake(&self, table: &Table, project: &Project, others: &[Route]) -> Option<String> {
        let to = self.destination.name();
        let replaces = table.publish.as_ref().is_some_and(|publish| publish.mode == PublishMode::Replace);
        if self.role == Role::Publish && replaces && self.destination.is_folder() {
            return Some(format!(
                "{to} is a folder, which can't be replaced in one step; name a file, or use `mode: append`"
            ));
        }
        if let Some(reader) = project.tables.values().find(|table| self.destination.is_read_by(&table.source)) {
            return Some(format!("{to} is also a source, of table `{}`, and sources are only ever read", reader.name));
        }
        let other = others.iter().find(|other| other.destination.overlaps(&self.destination))?;
        Some(format!("{to} overlaps the `{}` of table `{}`", other.role.key(), other.table))
    }
}
