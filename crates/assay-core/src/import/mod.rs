//! A project from other tools' definitions. Whatever is not carried over exactly is listed.

mod dbt;
mod odcs;
mod odcs_quality;

use std::io::Write;
use std::path::{Path, PathBuf};

use assay_model::definition::{CheckDefinition, RuleDefinition, TableDefinition, WrittenProject, WrittenTable};
use assay_model::{DiagnosticLevel, Literal};
use serde::Serialize;
use serde_json::{Value, json};

use crate::Error;
use crate::disk::Disk;

const TABLE: &str = "{table}";
const USUAL_SOURCE: &str = "data/{table}.csv";

/// What an import wrote.
#[derive(Debug, Serialize)]
pub struct Imported {
    pub tables: usize,
    pub checks: usize,
    /// What was left out, or carried over with a difference.
    pub notes: Vec<ImportNote>,
}

#[derive(Debug, Serialize)]
pub struct ImportNote {
    /// The table and column, and what stood there.
    pub place: String,
    /// False if the project has nothing for it.
    pub carried: bool,
    pub reason: String,
}

/// Writes the project `out`, which must be new, from dbt's property files or ODCS v3 contracts.
///
/// `source` is each table's source with `{table}` for its name, or else a database's URL.
pub fn import(files: &[PathBuf], source: Option<&str>, out: &Path) -> Result<Imported, Error> {
    let mut import = Import { source, project: WrittenProject::default(), candidates: Vec::new(), notes: Vec::new() };
    for path in files {
        let file = assay_model::read_yaml(path, &Disk::default()).map_err(Error::Invalid)?;
        let read = if file["kind"] == "DataContract" { odcs::read } else { dbt::read };
        read(&file, &mut import).map_err(|why| Error::Usage(format!("{}: {why}", path.display())))?;
    }
    std::mem::take(&mut import.candidates).into_iter().for_each(|candidate| import.admit(candidate));
    let Import { project, notes, .. } = import;
    project.resolve(Path::new("."), &|name| Some(name.to_owned())).map_err(Error::Invalid)?;

    let remarks = notes.iter().map(|note| format!("# {}\n", note.to_string().replace(char::is_control, " ")));
    let text = remarks.collect::<String>() + &project.to_files().0;
    std::fs::File::create_new(out).and_then(|mut file| file.write_all(text.as_bytes())).map_err(|error| match error
        .kind()
    {
        std::io::ErrorKind::AlreadyExists => {
            Error::Usage(format!("{} is there already; name another with --out", out.display()))
        }
        _ => Error::Io(format!("cannot write {}: {error}", out.display())),
    })?;
    let checks = project.tables.values().map(|table| table.definition.checks.len()).sum();
    Ok(Imported { tables: project.tables.len(), checks, notes })
}

impl std::fmt::Display for ImportNote {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}: {}: {}", if self.carried { "changed" } else { "left out" }, self.place, self.reason)
    }
}

struct Import<'a> {
    source: Option<&'a str>,
    project: WrittenProject,
    /// Each with its table and its place. They are validated once every table is known.
    candidates: Vec<(String, String, Candidate)>,
    notes: Vec<ImportNote>,
}

/// A check, with the rule that was written for it if it has no built-in one.
struct Candidate {
    check: CheckDefinition,
    rule: Option<RuleDefinition>,
}

/// The error is why it can't be carried over.
type Carried = Result<Candidate, String>;

impl Candidate {
    /// An argument that is null is left out.
    fn builtin(rule: &str, with: Value) -> Self {
        let with = with.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
        let with = with.map(|(key, value)| (key.clone(), value.clone())).collect();
        Self { check: CheckDefinition { rule: rule.into(), with, ..CheckDefinition::default() }, rule: None }
    }

    fn predicate(name: &str, sql: String) -> Self {
        Self {
            rule: Some(RuleDefinition { sql: Some(sql), ..RuleDefinition::default() }),
            ..Self::builtin(name, Value::Null)
        }
    }

    /// One verdict on the table: `test` must hold over `from`.
    fn whole_table(name: &str, test: &str, from: &str) -> Self {
        let mut candidate = Self::predicate(name, format!("SELECT NOT ({test}) AS condition FROM {from}"));
        candidate.rule.iter_mut().for_each(|rule| rule.level = Some(assay_sql::QueryLevel::Dataset));
        candidate
    }
}

impl Import<'_> {
    /// `stored_as` is its name where its rows are, and `location` the source that the file itself gives.
    fn table(&mut self, name: &str, stored_as: &str, location: Option<&str>) -> &mut TableDefinition {
        let source = match self.source {
            Some(url) if !url.contains(TABLE) => json!({"url": url, "table": stored_as}),
            given => given.or(location).unwrap_or(USUAL_SOURCE).replace(TABLE, stored_as).into(),
        };
        let table = self.project.tables.entry(name.to_owned()).or_default();
        table.connection.source = source;
        &mut table.definition
    }

    fn add(&mut self, table: &str, place: String, carried: Carried) {
        match carried {
            Ok(candidate) => self.candidates.push((table.to_owned(), place, candidate)),
            Err(reason) => self.note(place, false, reason),
        }
    }

    fn note(&mut self, place: String, carried: bool, reason: impl Into<String>) {
        self.notes.push(ImportNote { place, carried, reason: reason.into() });
    }

    fn admit(&mut self, (table, place, Candidate { mut check, rule }): (String, String, Candidate)) {
        let mut alone = WrittenProject::default();
        if let Some(rule) = &rule {
            let stem = format!("{table}_{}", check.rule).replace(|c: char| !c.is_alphanumeric(), "_");
            let mut names = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}_{number}")));
            check.rule = names.find(|name| !self.project.rules.contains_key(name)).unwrap_or(stem);
            alone.rules.insert(check.rule.clone(), rule.clone());
        }
        let reference = check.with.get("table").and_then(Value::as_str).unwrap_or(&table).to_owned();
        if !self.project.tables.contains_key(&reference) {
            self.table(&reference, &reference, None);
        }
        let has_sql = rule.is_some() || check.filter.is_some();
        for name in if has_sql { Vec::from_iter(self.project.tables.keys()) } else { vec![&table, &reference] } {
            let connection = self.project.tables[name].connection.clone();
            alone.tables.insert(name.clone(), WrittenTable { connection, ..WrittenTable::default() });
        }
        let checks = &self.project.tables[&table].definition.checks;
        check.name.take_if(|name| checks.iter().any(|other| other.name.as_ref() == Some(name)));
        if checks.contains(&check) {
            return;
        }
        alone.tables[&table].definition.checks.push(check.clone());
        if let Err(mistakes) = alone.resolve(Path::new("."), &|name| Some(name.to_owned())) {
            let mistake = mistakes.as_slice().iter().find(|mistake| mistake.level == DiagnosticLevel::Error);
            return self.note(place, false, mistake.map(|mistake| mistake.message.clone()).unwrap_or_default());
        }
        self.project.rules.extend(alone.rules);
        self.project.tables[&table].definition.checks.push(check);
    }
}

/// A list's items. Any other value is a list of itself.
fn items(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(items) => items,
        other => std::slice::from_ref(other),
    }
}

fn literal(value: &Value) -> Option<Literal> {
    serde_json::from_value(value.clone()).ok().filter(|literal| !matches!(literal, Literal::Null | Literal::List(_)))
}

/// A name, which YAML may have read as a number.
fn text(value: &Value) -> Option<String> {
    match literal(value)? {
        Literal::Number(text) | Literal::Text(text) => Some(text),
        _ => None,
    }
}

fn sql_value(value: &Value) -> Result<String, String> {
    match literal(value) {
        Some(Literal::Number(digits)) => Ok(digits),
        Some(Literal::Text(text)) => Ok(format!("'{}'", text.replace('\'', "''"))),
        Some(Literal::Boolean(truth)) => Ok(truth.to_string()),
        _ => Err(format!("{value} is not a single value")),
    }
}

fn sql_name(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// The share that must pass, for one in percent that may fail.
fn threshold_allowing(percent: f64) -> Result<assay_model::Percent, String> {
    let rounded = ((100.0 - percent) * 1e9).round() / 1e9;
    serde_json::from_value(json!(rounded)).map_err(|_| format!("{percent} is not a percentage"))
}
