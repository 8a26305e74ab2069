//! The tables that a query reads.

use std::ops::ControlFlow;

use sqlparser::ast::{Ident, Query, Select, TableFactor, VisitMut, VisitorMut, With};

use crate::error::{flow, outcome};
use crate::limits::{MAX_RELATIONS, too_large};
use crate::names::{loosely_equal, matching};
use crate::{INPUT_VIEW, SqlError, TableNames, did_you_mean, tree};

/// A table's name as the SQL gives it.
#[derive(Debug, Clone)]
pub(crate) struct Reference {
    pub(crate) name: Vec<Ident>,
    /// False inside a `WITH` query that nothing uses.
    pub(crate) reaches_result: bool,
}

/// Lists the tables that `query` names, and gives each `WITH` query a name that nothing else has, so that later
/// stages need not know about their scopes. `view_name` is a bare word that stands for the input view.
pub(crate) fn collect(query: &mut Query, view_name: Option<&str>) -> Result<Vec<Reference>, SqlError> {
    let mut collector = Collector { view_name, ..Collector::default() };
    outcome(query.visit(&mut collector))?;
    for &place in &collector.reading.references {
        collector.references[place].reaches_result = true;
    }
    Ok(collector.references)
}

/// What a query reads, through any `WITH` queries.
#[derive(Default, Clone)]
struct Reading {
    references: Vec<usize>,
    selects: usize,
}

struct Definition {
    written: String,
    unique: Ident,
    reading: Reading,
}

#[derive(Default)]
struct Collector<'a> {
    view_name: Option<&'a str>,
    references: Vec<Reference>,
    reading: Reading,
    in_scope: Vec<Definition>,
    defined: usize,
    /// The `WITH` clause of each open query, held aside so that it is visited only once, in order.
    held: Vec<Option<With>>,
}

impl Collector<'_> {
    fn check_size(&self) -> Result<(), SqlError> {
        if self.defined.max(self.reading.selects + self.reading.references.len()) > MAX_RELATIONS {
            return Err(too_large(format_args!("it has over {MAX_RELATIONS} SELECTs and table reads")));
        }
        Ok(())
    }

    fn read(&mut self, table: &mut TableFactor) -> Result<(), SqlError> {
        let TableFactor::Table { name, alias, .. } = table else { return Ok(()) };
        let mut parts = tree::name_parts(name);
        if let Some(slot) = parts.iter().find(|part| tree::slot_name(part).is_some() && !tree::is_input_view(part)) {
            let message = format!("`{slot}` stands where a table should: a slot is a column or a value");
            let help = "write the table's name, or `{{input_view}}` for the monitored table";
            return Err(SqlError::new("misplaced-slot", message).with_help(help).at(slot.span));
        }
        if let [only] = parts.as_mut_slice() {
            if let Some(definition) = self.in_scope.iter().rfind(|cte| loosely_equal(&cte.written, &only.value)) {
                alias.get_or_insert_with(|| tree::alias(only.clone()));
                *name = definition.unique.clone().into();
                self.reading.references.extend(&definition.reading.references);
                self.reading.selects += definition.reading.selects;
                return self.check_size();
            }
            if only.quote_style.is_none() && self.view_name.is_some_and(|view| loosely_equal(view, &only.value)) {
                alias.get_or_insert_with(|| tree::alias(only.clone()));
                only.value = INPUT_VIEW.to_owned();
                *name = only.clone().into();
            }
        }
        self.reading.references.push(self.references.len());
        self.references.push(Reference { name: parts, reaches_result: false });
        self.check_size()
    }
}

impl VisitorMut for Collector<'_> {
    type Break = SqlError;

    fn pre_visit_query(&mut self, query: &mut Query) -> ControlFlow<SqlError> {
        let mut with = query.with.take();
        for cte in with.iter_mut().flat_map(|with| &mut with.cte_tables) {
            let outer = std::mem::take(&mut self.reading);
            cte.query.visit(self)?;
            self.defined += 1;
            // Unquoted, like a slot, so that no name in the text can equal it.
            let unique = Ident::new(format!("{{{{with {}}}}}", self.defined));
            let written = std::mem::replace(&mut cte.alias.name, unique.clone()).value;
            self.in_scope.push(Definition { written, unique, reading: std::mem::replace(&mut self.reading, outer) });
        }
        self.held.push(with);
        ControlFlow::Continue(())
    }

    fn post_visit_query(&mut self, query: &mut Query) -> ControlFlow<SqlError> {
        query.with = self.held.pop().flatten();
        let defined = query.with.as_ref().map_or(0, |with| with.cte_tables.len());
        self.in_scope.truncate(self.in_scope.len() - defined);
        ControlFlow::Continue(())
    }

    fn pre_visit_select(&mut self, _: &mut Select) -> ControlFlow<SqlError> {
        self.reading.selects += 1;
        flow(self.check_size())
    }

    fn pre_visit_table_factor(&mut self, table: &mut TableFactor) -> ControlFlow<SqlError> {
        flow(self.read(table))
    }
}

/// What a table's name stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Target<'a> {
    InputView,
    Project(&'a str),
}

/// Finds a table exactly, else ignoring case. With `own_name_is_view`, the monitored table's name is the input view.
pub(crate) fn resolve<'a>(
    name: &[Ident],
    tables: &'a TableNames,
    own_name_is_view: bool,
) -> Result<Target<'a>, SqlError> {
    if matches!(name, [only] if tree::is_input_view(only)) {
        return Ok(Target::InputView);
    }
    let written = tree::dotted(name);
    let aliases = tables.aliases.iter().map(|(alias, table)| (alias.as_str(), table.as_str()));
    let own_names = tables.project.iter().chain([&tables.monitored]).map(|table| (table.as_str(), table.as_str()));
    let known: Vec<_> = aliases.chain(own_names).collect();
    let found = matching(known.iter().map(|(name, _)| *name), &written);
    let error = match found.first().map(|&place| known[place]) {
        Some((spelling, table)) => match found.iter().find(|&&place| spelling != written && known[place].1 != table) {
            None if own_name_is_view && table == tables.monitored => return Ok(Target::InputView),
            None => return Ok(Target::Project(table)),
            Some(&other) => {
                let message =
                    format!("table `{written}` is ambiguous: it could be `{spelling}` or `{}`", known[other].0);
                SqlError::new("ambiguous-table", message)
            }
        },
        None if looks_like_a_file(&written) => outside_the_project(&written),
        None => {
            let names = || known.iter().map(|(name, _)| *name);
            let last_part = |name: &str| name.rsplit('.').next().unwrap_or_default().to_lowercase();
            let near =
                did_you_mean(&written, names()).or_else(|| names().find(|name| last_part(name) == last_part(&written)));
            SqlError::new("unknown-table", format!("the project has no table `{written}`")).suggesting(near)
        }
    };
    Err(error.at(tree::span_of(name)))
}

fn looks_like_a_file(name: &str) -> bool {
    const ENDINGS: [&str; 9] = ["csv", "tsv", "json", "jsonl", "parquet", "arrow", "xlsx", "gz", "zst"];
    name.contains(['/', '\\']) || name.rsplit_once('.').is_some_and(|(_, ending)| ENDINGS.contains(&ending))
}

pub(crate) fn outside_the_project(name: &str) -> SqlError {
    // What stands before an `@`, or after a `?`, may be a URL's secret.
    let shown = name.rsplit('@').next().and_then(|rest| rest.split('?').next()).unwrap_or_default();
    let message = format!("`{shown}` names a file or a URL: SQL reads only the project's tables");
    SqlError::new("opens-file", message).with_help("declare it under `tables`, and use that name")
}
