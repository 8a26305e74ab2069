//! A small exam for a model: requests on made-up tables, marked by the rows that its rules fail.

use assay_insight::ai::{AiError, Brief};
use assay_model::definition::{Connection, RuleDefinition, WrittenProject, WrittenTable};
use assay_model::{Level, Status};
use assay_sql::QueryLevel;
use serde::{Deserialize, Serialize};

use super::ai::{outcome, try_rule, wait};
use super::{Assistant, describe_for_model};
use crate::{Error, Options, Project, Verdict, project_of};

const EXAM: &str = include_str!("evaluation.json");
const TABLE: &str = "orders";
const ROWS: u32 = 8;
const REFERENCE: &str = "customers";

#[derive(Deserialize)]
struct Exam {
    /// Each as the lines of a CSV file.
    tables: indexmap::IndexMap<String, Vec<String>>,
    questions: Vec<Question>,
}

#[derive(Deserialize)]
struct Question {
    request: String,
    level: Level,
    /// The SQL of a rule to improve.
    earlier: Option<String>,
    /// One right answer.
    sql: String,
}

/// How a model did on one request.
#[derive(Debug, Serialize)]
pub struct Marked {
    /// What it was asked.
    pub request: String,
    /// Whether its rule fails just the rows that a right one does.
    pub right: bool,
    /// Its rule, if it gave one that runs.
    pub sql: Option<String>,
    /// How often an answer went back.
    pub repairs: usize,
    /// What was wrong.
    pub fault: Option<String>,
}

impl Assistant {
    /// Puts each request to the model, and tells `marked` how it did. A fault of the endpoint ends the exam.
    pub fn evaluate(
        &self,
        options: &Options,
        mut marked: impl FnMut(Marked) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let exam: Exam = serde_json::from_str(EXAM).expect("the exam is valid");
        let unwritable = |error| Error::Io(format!("cannot write a temporary file: {error}"));
        let (folder, mut written) = (tempfile::tempdir().map_err(unwritable)?, WrittenProject::default());
        for (name, lines) in exam.tables {
            std::fs::write(folder.path().join(format!("{name}.csv")), lines.join("\n")).map_err(unwritable)?;
            let connection = Connection { source: format!("{name}.csv").into(), ..Connection::default() };
            written.tables.insert(name, WrittenTable { connection, ..WrittenTable::default() });
        }
        let project = project_of(written.resolve(folder.path(), &|_| None).map_err(Error::Invalid)?);
        // One verdict on a table is right half the time by luck, so such a rule is judged as each row is added.
        let first_rows = |count: u32| {
            written.tables[TABLE].definition.filter = Some(format!("id <= {count}"));
            written.resolve(folder.path(), &|_| None).map(project_of).map_err(Error::Invalid)
        };
        let growing = (1..=ROWS).map(first_rows).collect::<Result<Vec<_>, _>>()?;
        let tables = describe_for_model(&project, TABLE, &[REFERENCE.into()], options)?;
        let brief = Brief { tables, send_values: self.send_values };

        for Question { request, level, earlier, sql } in exam.questions {
            let query = (level == Level::Dataset).then_some(QueryLevel::Dataset);
            let rule = |sql| RuleDefinition { sql: Some(sql), level: query, ..RuleDefinition::default() };
            let (failures, what): (&dyn Fn(&RuleDefinition) -> _, _) = match level {
                Level::Row => (&|rule| failing_rows(&project, rule, options), "the rows"),
                Level::Dataset => (&|rule| failing_sizes(&growing, rule, options), "the table at the sizes"),
            };
            let (expected, earlier) = (failures(&rule(sql))?, earlier.map(rule));
            let try_rule = |rule| std::future::ready(outcome(&project, TABLE, &rule, options).map_err(Stopped::Run));
            let drafting = assay_insight::ai::draft(&self.model, &brief, &request, level, earlier.as_ref(), try_rule);
            let (sql, repairs, fault) = match wait(async { Ok(drafting.await) }, options)? {
                Ok(draft) => {
                    let found = failures(&draft.rule)?;
                    let fault =
                        (found != expected).then(|| format!("it fails {what} {found:?}, and should fail {expected:?}"));
                    (draft.rule.sql, draft.repairs.len(), fault)
                }
                Err(Stopped::Model(AiError::NoRule { answers, mistake })) => (None, answers - 1, Some(mistake)),
                Err(Stopped::Model(error @ AiError::CutOff)) => (None, 0, Some(error.to_string())),
                Err(Stopped::Model(error)) => return Err(error.into()),
                Err(Stopped::Run(error)) => return Err(error),
            };
            marked(Marked { request, right: fault.is_none(), sql, repairs, fault })?;
        }
        Ok(())
    }
}

#[derive(Debug, thiserror::Error)]
enum Stopped {
    #[error(transparent)]
    Model(#[from] AiError),
    #[error(transparent)]
    Run(Error),
}

fn failing_sizes(growing: &[Project], rule: &RuleDefinition, options: &Options) -> Result<Vec<u64>, Error> {
    let mut sizes = Vec::new();
    for (project, size) in growing.iter().zip(1..) {
        sizes.extend((try_rule(project, TABLE, rule, options)?.result.status != Status::Pass).then_some(size));
    }
    Ok(sizes)
}

fn failing_rows(project: &Project, rule: &RuleDefinition, options: &Options) -> Result<Vec<u64>, Error> {
    let tried = try_rule(project, TABLE, rule, options)?;
    if let Some(mistake) = tried.error_without_values {
        return Err(Error::Io(mistake));
    }
    Ok(tried.verdicts.into_iter().filter(|(_, verdict)| *verdict == Verdict::Invalid).map(|(row, _)| row).collect())
}
