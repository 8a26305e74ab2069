//! Sources and destinations, and the settings that go with each kind of them.

use assay_sql::sqlparser::ast::Ident;
use assay_sql::sqlparser::dialect::GenericDialect;
use assay_sql::sqlparser::parser::Parser;

use super::{Resolver, declared};
use crate::yaml::{At, Later, NodeId};
use crate::{Access, Diagnostic, Service, TableFormat};

const DATABASES: &str = "a URL that starts with postgres://, mysql:// or sqlite:";

impl Resolver<'_> {
    pub(super) fn source(&mut self, source: &Later<declared::Source>) -> (String, Access) {
        let node = source.node;
        let declared = match self.documents.scalar(node) {
            Some(_) => self.documents.read(node, "`source`").map(|url| declared::Place { url, ..Default::default() }),
            None => self.documents.read::<declared::Place>(node, "`source`"),
        };
        let Some(declared) = declared else { return Default::default() };
        let location = declared.url.as_ref().map(|url| self.location(url)).unwrap_or_default();
        let access = Access {
            table: declared.table.as_ref().and_then(|table| self.table_name(table)),
            query: declared.query.as_ref().map(|query| self.location(query).trim_end().trim_end_matches(';').into()),
            version: declared.version.as_ref().and_then(|version| self.delta_version(version)),
            driver: declared.driver.as_ref().map(|driver| self.location(driver)),
            options: self.options(&declared.options),
        };
        if !self.documents.is_sound(node) || declared.url.as_ref().is_some_and(|url| self.may_be_unset(url)) {
            return (location, access);
        }
        let service = Service::of(&location);
        let is_database = access.driver.is_some() || service.is_some_and(Service::is_database);
        match (&declared.table, &declared.query) {
            _ if declared.url.is_none() && access.driver.is_none() => {
                self.error(node, "missing-key", "`source` lacks `url`");
            }
            (Some(_), Some(query)) => self.error(query.node, "invalid-value", "give a `table` or a `query`, not both"),
            (Some(At { node, .. }), _) | (_, Some(At { node, .. })) if !is_database => {
                self.error(*node, "invalid-value", format!("this needs {DATABASES}, or a `driver`"));
            }
            (None, None) if is_database => {
                let mistake = Diagnostic::error("missing-key", "a database's `source` needs a `table` or a `query`");
                self.documents.report(node, mistake.with_help("write `source: {url: …, table: shop.orders}`"));
            }
            _ => {}
        }
        if let Some(version) = declared.version.filter(|_| is_database) {
            self.error(version.node, "invalid-value", "only a Delta table has a `version`");
        }
        if access.driver.is_none() {
            self.refuse_idle_options(node, service, &access);
        }
        (location, access)
    }

    pub(super) fn destination(
        &mut self,
        to: &At<String>,
        table: Option<&At<String>>,
        format: Option<TableFormat>,
        options: &declared::Named<At<String>>,
    ) -> (String, Access) {
        let location = self.location(to);
        let name = table.and_then(|table| self.table_name(table));
        let access = Access { table: name, options: self.options(options), ..Access::default() };
        let service = Service::of(&location);
        let mistake = match (service, table, format) {
            _ if self.may_be_unset(to) => return (location, access),
            (Some(Service::Postgres), None, _) => Some("a PostgreSQL destination needs a `table`"),
            (Some(Service::Postgres), _, Some(_)) => Some("a PostgreSQL destination has no `format`"),
            (Some(Service::Postgres), ..) => None,
            (Some(Service::Mysql | Service::Sqlite), ..) => Some("PostgreSQL is the only database that is written to"),
            (_, Some(_), _) => Some("`table` needs a `to` that starts with postgres://"),
            (Some(_), _, None) => Some("an object store is written to as a Delta table; add `format: delta`"),
            _ => None,
        };
        if let Some(mistake) = mistake {
            self.error(to.node, "invalid-value", mistake);
        }
        self.refuse_idle_options(to.node, service, &access);
        (location, access)
    }

    /// With a variable unset, the kind of place is not known.
    fn may_be_unset(&self, location: &At<String>) -> bool {
        location.value.contains("${") && self.documents.has_errors()
    }

    fn refuse_idle_options(&mut self, node: NodeId, service: Option<Service>, access: &Access) {
        if !access.options.is_empty() && service.is_none_or(Service::is_database) {
            self.error(node, "invalid-value", "`options` are for an object store or an ADBC `driver`");
        }
    }

    fn options(&mut self, options: &declared::Named<At<String>>) -> Vec<(String, String)> {
        options.iter().map(|(key, value)| (key.value.clone(), self.expand(value))).collect()
    }

    fn table_name(&mut self, name: &At<String>) -> Option<Vec<Ident>> {
        let text = Some(self.location(name)).filter(|text| !text.is_empty() || name.value.is_empty())?;
        let parser = Parser::new(&GenericDialect).try_with_sql(&text);
        let parts = parser.and_then(|mut parser| parser.parse_multipart_identifier()).ok();
        let parts = parts.filter(|parts| parts.len() <= 3 && parts.iter().all(|part| !part.value.is_empty()));
        if parts.is_none() {
            let mistake = Diagnostic::error("invalid-name", "`table` should be one to three names, joined by dots");
            self.documents.report(name.node, mistake.with_help("quote a name as in SQL: `'shop.\"Order Lines\"'`"));
        }
        parts
    }

    fn delta_version(&mut self, version: &At<String>) -> Option<i64> {
        let number = Some(self.location(version)).filter(|text| !text.is_empty())?.trim().parse().ok();
        if number.is_none() {
            self.error(version.node, "invalid-value", "`version` should be a whole number");
        }
        number
    }
}
