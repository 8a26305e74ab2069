//! A project of its own for one test. Its rows go through files, so they are read and typed as real ones are.

use std::fs;
use std::path::Path;

use assay_model::{Binding, ColumnSettings, Literal, Project, Rule, RuleTest, SourceSpec, Status, Table, TestRow};
use assay_sql::{TableNames, find_column};
use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::Verdict;
use crate::{Error, Options, try_check};

/// What the rule makes of each of `rows`.
pub(super) fn judge(
    project: &Project,
    rule: &Rule,
    test: &RuleTest,
    rows: &[TestRow],
    options: &Options,
) -> Result<Vec<Verdict>, Error> {
    if rows.is_empty() {
        return Err(Error::Usage("it has no `valid`, `invalid` or `unknown` row".into()));
    }
    let folder = tempfile::tempdir().map_err(|error| Error::Io(format!("cannot make a temporary folder: {error}")))?;
    let project = build(project, rule, test, rows, folder.path())?;
    let engine = assay_engine::Options { tables: Vec::new(), checks: Vec::new(), sample: None, ..options.for_engine() };
    let judged = assay_engine::judge(&project, &engine).map_err(|_| Error::Cancelled)?.remove(0);
    let result = &judged.report.checks[0];
    let Some(judged) = judged.rows.as_ref().filter(|_| result.status != Status::Error) else {
        return Err(Error::Usage(result.message.clone()));
    };
    let mut found = vec![Verdict::Valid; rows.len()];
    for (place, row, verdict) in try_check::verdicts(judged, 0) {
        found[place.first_row as usize - 1 + row] = verdict;
    }
    Ok(found)
}

fn build(project: &Project, rule: &Rule, test: &RuleTest, rows: &[TestRow], folder: &Path) -> Result<Project, Error> {
    let known: Vec<_> = project.tables.keys().cloned().collect();
    let exact = |name: &String| find_column(&known, name).map_or_else(|_| name.clone(), |place| known[place].clone());
    let given: IndexMap<_, _> = test.tables.iter().map(|(name, rows)| (exact(name), rows)).collect();
    // The rule's SQL may call the rows by the name of a table that uses it, and other tables by its aliases.
    let uses_rule = |table: &&Table| table.checks.iter().any(|check| check.rule == rule.name);
    let user = project.tables.values().filter(uses_rule).find(|table| !given.contains_key(&table.name));
    let monitored = user.map_or("the test's rows".to_owned(), |table| table.name.clone());
    let all: IndexSet<_> = known.iter().chain(given.keys()).chain([&monitored]).cloned().collect();
    let aliases = user.map(|table| table.aliases.clone()).unwrap_or_default();
    let names =
        TableNames { monitored: monitored.clone(), project: all.into_iter().collect(), aliases: aliases.clone() };

    if let Some(name) = test.params.keys().find(|name| !rule.params.contains_key(*name)) {
        return Err(crate::selection::unknown("the rule has no param", name, rule.params.keys()));
    }
    let bindings = test.params.iter().map(|(name, value)| (name.clone(), Binding::Value(value.clone()))).collect();
    let check = rule.check(&bindings, &names).map_err(|error| Error::Usage(error.message))?;
    if let Some(name) = check.references.iter().find(|name| **name != monitored && !given.contains_key(*name)) {
        return Err(Error::Usage(format!("the rule reads `{name}`, so the test needs rows for it under `tables`")));
    }

    let mut tables = IndexMap::new();
    for (name, rows) in given {
        if rows.is_empty() {
            return Err(Error::Usage(format!("`{name}` needs at least one row, to show its columns")));
        }
        let columns = project.tables.get(&name).map(|table| table.columns.clone()).unwrap_or_default();
        let table = write_table(&name, rows, [], columns, folder, tables.len())?;
        tables.insert(name, table);
    }
    let table = write_table(&monitored, rows, rule.column_slots(), test.columns.clone(), folder, tables.len())?;
    tables.insert(monitored, Table { checks: vec![check], aliases, ..table });
    Ok(Project {
        root: folder.into(),
        tables,
        rules: IndexMap::new(),
        warnings: Vec::new(),
        transcript: Default::default(),
    })
}

fn write_table<'a>(
    name: &str,
    rows: &'a [TestRow],
    slots: impl IntoIterator<Item = &'a String>,
    columns: IndexMap<String, ColumnSettings>,
    folder: &Path,
    number: usize,
) -> Result<Table, Error> {
    let names: IndexSet<_> = rows.iter().flat_map(TestRow::keys).chain(slots).collect();
    let line = |row: &TestRow| {
        let fields = names
            .iter()
            .map(|&name| format!("{}:{}", Value::from(name.as_str()), json(row.get(name).unwrap_or(&Literal::Null))));
        format!("{{{}}}\n", fields.collect::<Vec<_>>().join(","))
    };
    let location = format!("table-{number}.jsonl");
    let written = fs::write(folder.join(&location), rows.iter().map(line).collect::<String>());
    written.map_err(|error| Error::Io(format!("cannot write the test's rows to a temporary file: {error}")))?;
    let source = SourceSpec { location, root: folder.into(), ..SourceSpec::default() };
    Ok(Table { name: name.into(), source, columns, ..Table::default() })
}

/// A number keeps its digits. One that JSON can't spell, such as `007`, is text, as it is in a file.
fn json(value: &Literal) -> String {
    match value {
        Literal::Null => "null".into(),
        Literal::Boolean(value) => value.to_string(),
        Literal::Number(digits) if digits.parse::<serde_json::Number>().is_ok() => digits.clone(),
        Literal::Number(text) | Literal::Text(text) => Value::from(text.as_str()).to_string(),
        Literal::List(items) => format!("[{}]", items.iter().map(json).collect::<Vec<_>>().join(",")),
    }
}
