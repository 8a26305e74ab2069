//! Opens the tables that a run reads, and loads just the columns that its rules name.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use assay_io::{Connections, LoadOptions, Source};
use assay_model::{Project, Table};
use assay_sql::sqlparser::ast::{SelectItem, SetExpr};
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
    /// The tables that are read as references, and so without their own filters.
    references: RefCell<BTreeSet<String>>,
    connections: Connections,
}

struct Wanted {
    source: Result<Source>,
    columns: BTreeSet<usize>,
}

impl<'a> Needs<'a> {
    pub fn new(project: &'a Project, context: &Context) -> Self {
        let control = context.options.control.clone();
        let connections = Connections::new(move || control.is_cancelled());
        Self { project, monitored: None, sources: RefCell::default(), references: RefCell::default(), connections }
    }

    /// Sets the table whose rules follow.
    pub fn monitor(&mut self, table: &'a Table) {
        self.monitored = Some(table);
        self.want(&table.name, |_| Vec::new());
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
        self.want_named(&self.monitored().name, names);
    }

    /// Every column of the monitored table.
    pub fn all_columns(&self) {
        self.want(&self.monitored().name, |known| (0..known.len()).collect());
    }

    pub fn columns_of(&self, table: &str, names: impl IntoIterator<Item = impl AsRef<str>>) {
        self.table(table);
        self.want_named(table, names);
    }

    fn want_named(&self, table: &str, names: impl IntoIterator<Item = impl AsRef<str>>) {
        self.want(table, |known| names.into_iter().filter_map(|name| find_column(known, name.as_ref()).ok()).collect());
    }

    pub fn all_columns_of(&self, table: &str) {
        self.table(table);
        self.want(table, |known| (0..known.len()).collect());
    }

    /// A reference that is read for no column.
    pub fn table(&self, table: &str) {
        self.references.borrow_mut().insert(table.into());
        self.want(table, |_| Vec::new());
    }

    pub fn sql(&self, template: &Template, slots: &IndexMap<String, Binding>) {
        let names = |table: &str| {
            let table = if table == INPUT_VIEW { &self.monitored().name } else { table };
            self.want(table, |_| Vec::new());
            let sources = self.sources.borrow();
            let source = sources.get(table).ok_or_else(String::new)?.source.as_ref().map_err(Error::to_string)?;
            Ok(source.names().to_vec())
        };
        template.tables(&self.table_names()).iter().flatten().for_each(|table| self.table(table));
        let bound = template.bind(slots, &self.table_names(), &names);
        for (table, columns) in bound.into_iter().flat_map(|bound| bound.reads) {
            self.want(if table == INPUT_VIEW { &self.monitored().name } else { &table }, |_| columns);
        }
    }

    fn want(&self, table: &str, choose: impl FnOnce(&[String]) -> Vec<usize>) {
        let Some(table) = self.project.tables.get(table) else { return };
        let mut sources = self.sources.borrow_mut();
        let wanted = sources.entry(table.name.clone()).or_insert_with(|| Wanted {
            source: Source::open_with(&table.source, &table.columns, &self.connections).map_err(Error::from),
            columns: BTreeSet::new(),
        });
        if let Ok(source) = &wanted.source {
            wanted.columns.extend(choose(source.names()));
        }
    }

    /// Offers a table's filter to its source, unless something in the run needs the rows that it leaves out.
    fn narrowed(&self, name: &str, source: Source, context: &Context) -> Source {
        let table = &self.project.tables[name];
        // A load is known by the rows that arrive, and an append must know it again under another filter.
        let appends = table.appends();
        let is_whole = appends || context.options.sample.is_some() || self.references.borrow().contains(name);
        let Some(filter) = table.filter.as_ref().filter(|_| !is_whole) else { return source };
        let names =
            |table: &str| [name, INPUT_VIEW].contains(&table).then(|| source.names().to_vec()).ok_or_else(String::new);
        let Ok(bound) = filter.bind(&IndexMap::new(), &self.project.table_names(table), &names) else { return source };
        let SetExpr::Select(mut select) = *bound.query.body else { return source };
        match select.projection.pop() {
            Some(SelectItem::ExprWithAlias { expr, .. }) => source.with_filter(expr),
            _ => source,
        }
    }

    pub fn load(self, context: &Arc<Context>) -> Catalog {
        let mut text_bytes = context.options.tuning.text_bytes;
        let load = |(name, wanted): (String, Wanted)| {
            let relation = context.options.control.proceed().and(wanted.source).and_then(|source| {
                let mut options = LoadOptions::default();
                options.memory = options.memory.min(text_bytes);
                let table = self.narrowed(&name, source, context).load(&Vec::from_iter(wanted.columns), &options)?;
                text_bytes -= table.bytes_in_memory();
                Ok(Arc::new(Relation::new(&name, table, context)))
            });
            (name, relation)
        };
        Catalog { relations: self.sources.take().into_iter().map(load).collect() }
    }
}

/// The tables of a run, each loaded or with the reason why it could not be.
pub(crate) struct Catalog {
    relations: IndexMap<String, Result<Arc<Relation>>>,
}

impl Catalog {
    pub fn relations(&self) -> impl Iterator<Item = (&String, &Result<Arc<Relation>>)> {
        self.relations.iter()
    }

    pub fn get(&self, table: &str) -> Result<Arc<Relation>> {
        self.relations.get(table).cloned().unwrap_or_else(|| Err(Error::rule(format!("there is no table `{table}`"))))
    }
}
