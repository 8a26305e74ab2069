//! What a rule asks for its columns, references and lookups.

use std::sync::Arc;

use assay_model::{Project, Table};
use assay_sql::{Binding, Template};
use datafusion::logical_expr::{Expr, LogicalPlan};
use indexmap::{IndexMap, IndexSet};

use super::summary::{Measures, Summary};
use super::{BoundCheck, Grouping, Scoped, Shared};
use crate::context::Context;
use crate::error::Result;
use crate::lookup::{Figure, NullKeys, Probe, Source};
use crate::sql;
use crate::table::{Relation, TableColumn, View};
use crate::values::{Term, keys};

/// Binds the checks of one table, one after another.
pub(crate) struct Binder<'a> {
    pub project: &'a Project,
    pub table: &'a Table,
    shared: &'a Shared<'a>,
    /// The rows that the current check sees.
    pub(super) view: View,
    /// How many of the view's filters are the table's own.
    pub(super) table_filters: usize,
    /// The monitored columns that the current check reads, apart from its filters.
    pub(super) evidence: IndexSet<usize>,
    pub(super) reads_sensitive: bool,
    /// What the table's checks need between them.
    pub(super) columns: IndexSet<usize>,
    pub(super) references: IndexSet<String>,
    pub(super) figures: Vec<Arc<Figure>>,
    pub(super) summaries: Vec<Arc<Summary>>,
}

impl<'a> Binder<'a> {
    pub(super) fn new(project: &'a Project, table: &'a Table, view: View, shared: &'a Shared<'a>) -> Self {
        let (evidence, columns, references, figures, summaries) = Default::default();
        Self {
            project,
            table,
            shared,
            view,
            table_filters: 0,
            evidence,
            reads_sensitive: false,
            columns,
            references,
            figures,
            summaries,
        }
    }

    pub fn context(&self) -> &'a Arc<Context> {
        self.shared.context
    }

    /// The monitored table after its own filter and the check's.
    pub fn view(&self) -> &View {
        &self.view
    }

    pub fn relation(&self) -> &Arc<Relation> {
        &self.view.relation
    }

    /// A column of the monitored table, which the check's evidence then shows.
    pub fn column(&mut self, name: &str) -> Result<TableColumn> {
        let index = self.relation().column(name)?.index;
        self.column_at(index)
    }

    /// Like [`column`](Self::column), by its place in the table.
    pub fn column_at(&mut self, index: usize) -> Result<TableColumn> {
        let column = self.relation().column_at(index)?;
        self.evidence.insert(index);
        self.columns.insert(index);
        self.note_read(&column);
        Ok(column)
    }

    /// The values of columns of the monitored table.
    pub fn values(&mut self, names: &[String]) -> Result<Vec<Term>> {
        names.iter().map(|name| Ok(self.column(name)?.value())).collect()
    }

    /// All the rows of a project table.
    pub fn reference(&mut self, table: &str) -> Result<View> {
        self.references.insert(table.to_owned());
        self.shared.catalog.get(table).map(View::whole)
    }

    pub fn reference_column(&mut self, reference: &View, name: &str) -> Result<TableColumn> {
        let column = reference.relation.column(name).map_err(|error| error.in_reference())?;
        self.note_read(&column);
        Ok(column)
    }

    /// Keeps the values out of the check's errors if the column is sensitive.
    pub fn note_read(&mut self, column: &TableColumn) {
        self.reads_sensitive |= column.info.sensitive;
    }

    /// Whether the check has read a sensitive column so far, in a filter or a reference too.
    pub fn reads_sensitive(&self) -> bool {
        self.reads_sensitive
    }

    /// Binds a part of a check, and tells whether that part reads a sensitive column.
    pub fn watching_sensitive<T>(&mut self, bind: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        let before = std::mem::take(&mut self.reads_sensitive);
        let (bound, reads_sensitive) = (bind(self), self.reads_sensitive);
        self.reads_sensitive |= before;
        (bound, reads_sensitive)
    }

    /// Leaves out the rows for which a predicate isn't TRUE.
    pub fn restrict(&mut self, filter: &Template, slots: &IndexMap<String, Binding>) -> Result<()> {
        let evidence = std::mem::take(&mut self.evidence);
        let keep = sql::predicate(self, filter, slots).and_then(|keep| self.doubt(keep));
        self.evidence = evidence;
        self.view = self.view.filtered(keep?);
        Ok(())
    }

    /// Binds a check or an operand. The rows that it leaves out are seen again by the next.
    pub fn scoped(&mut self, bind: impl FnOnce(&mut Self) -> Result<BoundCheck>) -> Result<Scoped> {
        let outer = self.view.clone();
        let check = bind(self);
        let inner = std::mem::replace(&mut self.view, outer);
        Ok(Scoped { check: check?, filters: inner.filters[self.table_filters..].to_vec() })
    }

    /// Looks each row up by `keys`, which have the types of the source's keys.
    pub fn probe(&self, source: Source, nulls: NullKeys, keys: Vec<Term>) -> Arc<Probe> {
        self.shared.probe(source, nulls, &self.view, keys)
    }

    /// Looks each row up among a reference's. Each pair is a value of ours and one of theirs, of any types.
    pub fn probe_rows(&self, reference: &View, pairs: &[(Term, Term)], nulls: NullKeys) -> Result<Arc<Probe>> {
        let (ours, theirs) = pairs.iter().map(|(ours, theirs)| keys::pair(ours, theirs)).collect::<Result<_>>()?;
        Ok(self.probe(Source::Rows { view: reference.clone(), keys: theirs }, nulls, ours))
    }

    /// Whether another evaluated row has the same key. Never NULL.
    pub fn is_repeated(&self, key: &[Term], nulls: NullKeys) -> Expr {
        self.is_repeated_in(&self.view, key, nulls)
    }

    /// The same for the rows of any view, on which alone it can be evaluated.
    pub fn is_repeated_in(&self, view: &View, key: &[Term], nulls: NullKeys) -> Expr {
        let keys: Vec<_> = key.iter().map(keys::groupable).collect();
        self.shared.probe(Source::Duplicates { view: view.clone(), keys: keys.clone() }, nulls, view, keys).found()
    }

    /// A plan of one row, which is run before the check concludes.
    pub fn figure(&mut self, plan: LogicalPlan) -> Result<Arc<Figure>> {
        Ok(self.figures.push_mut(Figure::new((self.context().fresh_figure(), None), plan)?).clone())
    }

    /// Figures over all of a view's rows. All the checks that measure one view share one scan of it.
    pub fn measure(
        &mut self,
        view: &View,
        figures: impl FnOnce(&mut Grouping) -> Result<Vec<Term>>,
    ) -> Result<Measures> {
        let known = self.summaries.iter().find(|summary| summary.view == *view).cloned();
        known.unwrap_or_else(|| self.summaries.push_mut(Summary::new(view)).clone()).add(figures)
    }
}
