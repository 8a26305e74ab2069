//! A rule's mistakes, as it is typed.

use std::collections::HashMap;

use assay_model::definition::RuleDefinition;
use assay_model::{Binding, Diagnostic, DiagnosticLevel, Rule, RuleBody};
use assay_sql::{Dialect, SqlError, TableNames, Template, function_names};
use indexmap::IndexMap;
use tokio::task::block_in_place;

use super::columns::columns_of;
use super::shapes::{Analysis, AnalyzeRule, RuleProblem, SqlQuery, SqlWords};
use crate::http::{Call, Nothing, Result};
use crate::registry::{DRAFT, Snapshot};

/// The name of the monitored table, until one is chosen.
const ANY_TABLE: &str = "the monitored table";

pub(super) async fn words(_: Call, query: SqlQuery, _: Nothing) -> Result<SqlWords> {
    let functions = function_names(query.dialect.unwrap_or(Dialect::Standard));
    Ok(SqlWords { functions: functions.into_iter().map(Into::into).collect() })
}

pub(super) async fn analyze(call: Call, _: Nothing, body: AnalyzeRule) -> Result<Analysis> {
    let (registry, definition) = (call.app.registry().await?, &body.definition);
    let is_query = |sql: &String| Template::is_query(sql, definition.dialect.unwrap_or(Dialect::Standard));
    let mut analysis = Analysis { is_query: definition.sql.as_ref().is_some_and(is_query), ..Analysis::default() };
    if let Err(problems) = examine(&call, &registry, &body, &mut analysis).await? {
        analysis.problems.extend(problems);
    }
    analysis.valid = analysis.problems.iter().all(|problem| problem.level != DiagnosticLevel::Error);
    Ok(analysis)
}

/// Fills in `analysis` for as long as the rule makes sense.
async fn examine(
    call: &Call,
    registry: &Snapshot,
    body: &AnalyzeRule,
    analysis: &mut Analysis,
) -> Result<std::result::Result<(), Vec<RuleProblem>>> {
    let definition = &body.definition;
    let table = body.table.as_deref().map(|name| registry.table(&call.me, name)).transpose()?;
    let placed = |error| Ok(Err(vec![place(error, definition)]));
    let rule =
        match (block_in_place(|| registry.parse_rule(&call.me, DRAFT, definition)), typed_sql_mistake(definition)) {
            (_, Some(error)) => return placed(error),
            (Err(error), _) => return Ok(Err(error.diagnostics.into_iter().map(RuleProblem::from).collect())),
            (Ok(parsed), _) => {
                analysis.problems.extend(parsed.warnings.into_iter().map(RuleProblem::from));
                parsed.rule
            }
        };
    analysis.level = Some(rule.level());
    analysis.column_slots = rule.column_slots().cloned().collect();
    if let RuleBody::Sql(template) = &rule.body {
        analysis.sql = Some(template.text().to_owned());
        analysis.filter_sql = template.row_filter().map(|filter| filter.text().to_owned());
    }
    let reading = match registry.reading(&call.me, &rule, table) {
        Ok(reading) => reading,
        Err(error) => return placed(error),
    };
    if let Err(refusal) = call.me.require_grants(&reading.reads) {
        return placed(SqlError::new("no-grant", refusal.to_string()));
    }
    analysis.reads.clone_from(&reading.reads);

    let mut columns = HashMap::new();
    for name in reading.reads.iter().chain(&body.table) {
        match columns_of(call, registry, name).await {
            Ok(found) => columns.insert(name.clone(), found.iter().map(|column| column.name.clone()).collect()),
            Err(error) => return Ok(Err(vec![Diagnostic::warning("unreadable-source", error.to_string()).into()])),
        };
    }
    block_in_place(|| bind(&rule, body, reading.names, columns)).map_or_else(placed, |()| Ok(Ok(())))
}

/// Holds the rule's names to the tables' columns. A slot that is not mapped yet is taken to be there.
fn bind(
    rule: &Rule,
    body: &AnalyzeRule,
    mut names: TableNames,
    mut columns: HashMap<String, Vec<String>>,
) -> std::result::Result<(), SqlError> {
    const MOST_GUESSES: usize = 100;
    let RuleBody::Sql(template) = &rule.body else { return Ok(()) };
    if names.monitored.is_empty() {
        names.monitored = ANY_TABLE.to_owned();
    }
    let own = columns.entry(names.monitored.clone()).or_default();
    let mut slots: IndexMap<_, _> =
        rule.params.iter().map(|(slot, it)| (slot.clone(), Binding::Value(it.clone()))).collect();
    for slot in rule.column_slots() {
        match body.with.get(slot).and_then(|column| column.as_str()).filter(|_| body.table.is_some()) {
            Some(column) => drop(slots.insert(slot.clone(), Binding::Column(column.to_owned()))),
            None if assay_sql::find_column(own, slot).is_err() => own.push(slot.clone()),
            None => {}
        }
    }
    for _ in 0..MOST_GUESSES {
        let columns_of = |table: &str| Ok(columns.get(table).cloned().unwrap_or_default());
        let mut templates = [template].into_iter().chain(template.row_filter());
        let Err(error) = templates.try_for_each(|it| it.bind(&slots, &names, &columns_of).map(drop)) else { break };
        // Without a table, a plain name may be one of its columns. If that doesn't help, it is some other table's.
        let own = columns.entry(names.monitored.clone()).or_default();
        match error.missing_column.clone().filter(|name| body.table.is_none() && !own.contains(name)) {
            Some(name) => own.push(name),
            None => return Err(error),
        }
    }
    Ok(())
}

/// The same mistake that resolving finds, with its place in the text.
fn typed_sql_mistake(rule: &RuleDefinition) -> Option<SqlError> {
    let dialect = rule.dialect.unwrap_or(Dialect::Standard);
    match (&rule.sql, &rule.violations) {
        (Some(sql), None) => Template::rule(sql, dialect, &rule.joins, rule.level, &rule.merge_on).err(),
        (None, Some(query)) => Template::violations(query, dialect, &rule.merge_on).err(),
        _ => None,
    }
}

fn place(error: SqlError, rule: &RuleDefinition) -> RuleProblem {
    let text = rule.sql.as_ref().or(rule.violations.as_ref());
    let units = |bytes: usize| Some(text?.get(..bytes)?.encode_utf16().count());
    let (from, to) = error.span.as_ref().map_or((None, None), |span| (units(span.start), units(span.end)));
    RuleProblem { from, to, ..Diagnostic::from(error).into() }
}

impl From<Diagnostic> for RuleProblem {
    fn from(Diagnostic { level, code, message, help, .. }: Diagnostic) -> Self {
        Self { level, code, message, help, from: None, to: None }
    }
}
