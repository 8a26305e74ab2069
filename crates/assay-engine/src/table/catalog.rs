//! Opens the tables that a run reads, and loads just the columns that its rules name.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use assay_io::{LoadOptions, Source};
use assay_model::{Project, Table};
use assay_sql::{Binding, INPUT_VIEW, TableNames, Template, find_column};
use indexmap::IndexMap;

use super::Relation;
use crate::context::Context;
use crate::error::{Error, Result};

/// The columns that are wanted, gathered while only their names are known.
///
/// Mistakes are passed over here: binding meets them again, and charges them to the right check.
pub(crate) struct Needs<'a> {
    project: &'a Project,
    monitored: Option<&'a Table>,
    sources: RefCell<IndexMap<String, Wanted>>,
}

struct Wanted {
    source: Result<Source>,
    columns: BTreeSet<usize>,
}

impl<'a> Needs<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project, monitored: None, sources: RefCell::default() }
    }

    /// Sets the table whose rules follow.
    pub fn monitor(&mut self, table: &'a Table) {
        self.monitored = Some(table);
        self.table(&table.name);
    }

    pub fn monitored(&self) -> &'a Table {
        self.monitored.expect("a table is monitored before its rules name columns")
    }

    /// What the monitored table's rules may call other tables.
    pub fn table_names(&self) -> TableNames {
        self.project.table_names(self.monitored())
    }

    /// Columns of the monitored table.
    pub fn columns(&self, names: impl IntoIterator<Item = impl AsRef<str>>) {
        self.columns_of(&self.monitored().name, names);
    }

    pub fn columns_of(&self, table: &str, names: impl IntoIterator<Item = impl AsRef<str>>) {
        self.want(table, |known| names.into_iter().filter_map(|name| find_column(known, name.as_ref()).ok()).collect());
    }

    pub fn all_columns_of(&self, table: &str) {
        self.want(table, |known| (0..known.len()).collect());
    }

    /// A table that is read for no column.
    pub fn table(&self, table: &str) {
        self.want(table, |_| Vec::new());
    }

    pub fn sql(&self, template: &Template, slots: &IndexMap<String, Binding>) {
        let names = |table: &str| {
            let table = if table == INPUT_VIEW { &self.monitored().name } else { table };
            self.table(table);
            let sources = self.sources.borrow();
            let source = sources.get(table).ok_or_else(String::new)?.source.as_ref().map_err(Error::to_string)?;
            Ok(source.names().to_vec())
        };
        let bound = template.bind(slots, &self.table_names(), &names);
        for (table, columns) in bound.into_iter().flat_map(|bound| bound.reads) {
            self.want(if table == INPUT_VIEW { &self.monitored().name } else { &table }, |_| columns);
        }
    }

    fn want(&self, table: &str, choose: impl FnOnce(&[String]) -> Vec<usize>) {
        let Some(table) = self.project.tables.get(table) else { return };
        let mut sources = self.sources.borrow_mut();
        let wanted = sources.entry(table.name.clone()).or_insert_with(|| Wanted {
            source: Source::open(&table.source, &table.columns).map_err(Error::from),
            columns: BTreeSet::new(),
        });
        if let Ok(source) = &wanted.source {
            wanted.columns.extend(choose(source.names()));
        }
    }

    pub fn load(self, context: &Arc<Context>) -> Catalog {
        let mut text_bytes = context.options.tuning.text_bytes;
        let load = |(name, wanted): (String, Wanted)| {
            let relation = context.options.control.proceed().and(wanted.source).and_then(|source| {
                let mut options = LoadOptions::default();
                options.memory = options.memory.min(text_bytes);
                let table = source.load(&Vec::from_iter(wanted.columns), &options)?;
                text_bytes -= table.bytes_in_memory();
                Ok(Arc::new(Relation::new(&name, table, context)))
            });
            (name, relation)
        };
        Catalog { relations: self.sources.into_inner().into_iter().map(load).collect() }
    }
}

/// The tables of a run, each loaded or with the reason why it could not be.
pub(crate) struct Catalog {
    relations: IndexMap<String, Result<Arc<Relation>>>,
}

impl Catalog {
    pub fn get(&self, table: &str) -> Result<Arc<Relation>> {
        self.relations.get(table).cloned().unwrap_or_else(|| Err(Error::rule(format!("there is no table `{table}`"))))
    }
}
