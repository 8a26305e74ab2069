//! Showing that a rule catches the bad rows of its `tests`, and keeps the good.

mod bench;

use assay_model::{Project as Model, Rule, RuleTest, Status, TestRow};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Options, Project, selection};

/// How a project's rules did on their tests.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Tested {
    /// In the project's order.
    pub tests: Vec<TestResult>,
    /// The rules that have no test.
    pub untested: Vec<String>,
}

/// How a rule did on one of its tests.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TestResult {
    /// The rule.
    pub rule: String,
    /// Its version.
    pub rule_version: String,
    /// The test's name, or `test 2` for a rule's second.
    pub name: String,
    /// `fail` if any row came out wrong.
    pub status: Status,
    /// Why the test could not run.
    pub error: Option<String>,
    /// Its valid rows, then its invalid and unknown ones. Empty if it could not run.
    pub rows: Vec<TestedRow>,
}

/// One row of a test.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TestedRow {
    /// As the test gives them.
    pub values: TestRow,
    /// The list that it is in.
    pub expected: Verdict,
    /// What the rule made of it.
    pub found: Verdict,
}

/// What a rule makes of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// It passes, or the rule's own filter leaves it out.
    Valid,
    /// It fails.
    Invalid,
    /// The rule gives no verdict.
    Unknown,
}

impl Tested {
    /// 3 if a test could not run; else 1 if any failed; else 0.
    pub fn exit_code(&self) -> u8 {
        let code = |test: &TestResult| match test.status {
            Status::Pass => 0,
            Status::Fail => 1,
            Status::Error => 3,
        };
        self.tests.iter().map(code).max().unwrap_or(0)
    }
}

/// Runs the tests of the named rules, or of all if `rules` is empty. It reads no source and records nothing.
///
/// Of `options`, only the time, the plan and the control apply.
pub fn test(project: &Project, rules: &[String], options: &Options) -> Result<Tested, Error> {
    let project = project.model();
    if let Some(name) = rules.iter().find(|name| !project.rules.contains_key(*name)) {
        return Err(selection::unknown("the project defines no rule", name, project.rules.keys()));
    }
    let mut tested = Tested { tests: Vec::new(), untested: Vec::new() };
    for (_, rule) in project.rules.iter().filter(|(name, _)| rules.is_empty() || rules.contains(name)) {
        if rule.tests.is_empty() {
            tested.untested.push(rule.name.clone());
        }
        for (test, number) in rule.tests.iter().zip(1..) {
            tested.tests.push(run(project, rule, test, number, options)?);
        }
    }
    if tested.tests.is_empty() {
        return Err(Error::Usage(
            "there is nothing to test; give a rule `tests` with `valid` and `invalid` rows".into(),
        ));
    }
    Ok(tested)
}

fn run(project: &Model, rule: &Rule, test: &RuleTest, number: u32, options: &Options) -> Result<TestResult, Error> {
    let lists = [(&test.valid, Verdict::Valid), (&test.invalid, Verdict::Invalid), (&test.unknown, Verdict::Unknown)];
    let (values, expected): (Vec<_>, Vec<_>) =
        lists.into_iter().flat_map(|(rows, verdict)| rows.iter().map(move |row| (row.clone(), verdict))).unzip();
    let (found, error) = match bench::judge(project, rule, test, &values, options) {
        Ok(found) => (found, None),
        Err(Error::Cancelled) => return Err(Error::Cancelled),
        Err(error) => (Vec::new(), Some(error.to_string())),
    };
    let status = match error {
        Some(_) => Status::Error,
        None if found == expected => Status::Pass,
        None => Status::Fail,
    };
    let rows = values.into_iter().zip(expected).zip(found);
    Ok(TestResult {
        rule: rule.name.clone(),
        rule_version: rule.version.clone(),
        name: test.name.clone().unwrap_or_else(|| format!("test {number}")),
        status,
        error,
        rows: rows.map(|((values, expected), found)| TestedRow { values, expected, found }).collect(),
    })
}
