//! Runs the cases in tests/cases, whose README gives the format.

use std::fs;

use assay_testing::cluster::Cluster;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use crate::support::{ASSAY, Finished, Folder, repository_files};

const VIOLATIONS: &str = "out.violations.jsonl";
const CASE_KEYS: [&str; 9] = ["name", "why", "project", "files", "args", "env", "never_creates", "expect", "or_expect"];
const EXPECT_KEYS: [&str; 9] =
    ["exit", "table", "gate", "score", "rows", "checks", "mentions", "evidence", "never_shows"];

#[test]
fn cases_pass_under_the_tuned_plan() {
    run_all(&["--plan", "tuned"], 1);
}

#[test]
fn cases_pass_under_the_plain_plan() {
    run_all(&["--plan", "plain"], 1);
}

#[test]
fn cases_pass_on_a_cluster() {
    let cluster = Cluster::start(ASSAY, 2);
    run_all(&["--cluster", &cluster.address], 1);
    // The plain plan shuffles every lookup, however small, and that is slow.
    run_all(&["--cluster", &cluster.address, "--plan", "plain"], 5);
    assert!(cluster.all_have("judged rows") && cluster.all_have("matched keys"));
}

/// Runs one case in every `step`.
fn run_all(flags: &[&str], step: usize) {
    let only = std::env::var("ASSAY_CASE").unwrap_or_default();
    let (mut ran, mut problems) = (0, Vec::new());
    for path in repository_files("tests/cases", "toml") {
        let suite: Value = toml::from_str(&fs::read_to_string(&path).unwrap()).unwrap();
        for case in items(&suite["case"]).iter().step_by(step) {
            let name = format!("{}/{}", path.file_stem().unwrap().display(), text(&case["name"]));
            if name.contains(&only) {
                ran += 1;
                problems
                    .extend(run(case, &suite["files"], flags).into_iter().map(|problem| format!("{name}: {problem}")));
            }
        }
    }
    assert!(ran > 0, "no case matches `{only}`");
    assert!(problems.is_empty(), "{} problems in {ran} cases:\n{}", problems.len(), problems.join("\n"));
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn entries(map: &Value) -> impl Iterator<Item = (&str, &Value)> {
    map.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} should be text"))
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    items(list).iter().map(text)
}

/// A misspelt key would otherwise assert nothing.
fn assert_known_keys(map: &Value, known: &[&str]) {
    entries(map).for_each(|(key, _)| assert!(known.contains(&key), "a case has the unknown key `{key}`"));
}

fn run(case: &Value, common_files: &Value, flags: &[&str]) -> Vec<String> {
    assert_known_keys(case, &CASE_KEYS);
    let content = |value: &Value| match value.as_str() {
        Some(text) => text.as_bytes().to_vec(),
        None => BASE64_STANDARD.decode(text(&value["base64"])).unwrap(),
    };
    let files = entries(common_files).chain(entries(&case["files"])).chain([("assay.yaml", &case["project"])]);
    let files: std::collections::BTreeMap<_, _> = files.map(|(name, value)| (name, content(value))).collect();
    let folder = Folder::with(&[]);
    files.iter().for_each(|(name, bytes)| folder.write(name, bytes));

    let done = Finished::of(
        folder
            .command(ASSAY)
            .args(["check", "assay.yaml", "--format", "json", "--violations", VIOLATIONS, "--no-history"])
            .args(flags)
            .args(texts(&case["args"]))
            .envs(entries(&case["env"]).map(|(name, value)| (name, text(value)))),
    );
    let evidence = fs::read_to_string(folder.path(VIOLATIONS)).unwrap_or_default();
    let mut problems = judge(&case["expect"], &done, &evidence);
    if case.get("or_expect").is_some_and(|other| judge(other, &done, &evidence).is_empty()) {
        problems.clear();
    }
    let changed = files.iter().filter(|(name, bytes)| fs::read(folder.path(name)).ok().as_ref() != Some(bytes));
    problems.extend(changed.map(|(name, _)| format!("{name} was changed")));
    let created = texts(&case["never_creates"]).filter(|name| folder.path(name).exists());
    problems.extend(created.map(|name| format!("{name} was created")));
    problems
}

fn judge(want: &Value, done: &Finished, evidence: &str) -> Vec<String> {
    assert_known_keys(want, &EXPECT_KEYS);
    let exits = match &want["exit"] {
        Value::Null => vec![json!(0), json!(1)],
        Value::Array(exits) => exits.clone(),
        exit => vec![exit.clone()],
    };
    if !exits.contains(&json!(done.exit)) || done.stderr.contains("panicked at") {
        return vec![format!("exit {:?}, expected {}: {}", done.exit, json!(exits), done.stderr.trim())];
    }
    let said = format!("{}{}", done.stdout, done.stderr);
    let mut problems = unmentioned("the output", &want["mentions"], &said);
    let lacking = texts(&want["evidence"]).filter(|text| !evidence.contains(text));
    problems.extend(lacking.map(|text| format!("the violations lack {text:?}")));
    let shown = said + evidence;
    let leaks = |secret: &&str| shown.contains(secret) || shown.contains(json!(secret).to_string().trim_matches('"'));
    problems.extend(texts(&want["never_shows"]).filter(leaks).map(|secret| format!("{secret:?} leaked")));
    if ["gate", "score", "rows", "checks"].iter().any(|key| want.get(key).is_some()) {
        let violations: Vec<Value> = evidence.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        match serde_json::from_str(&done.stdout) {
            Ok(report) => problems.extend(judge_report(want, &report, &violations)),
            Err(error) => problems.push(format!("the report is not JSON: {error}")),
        }
    }
    problems
}

fn judge_report(want: &Value, report: &Value, violations: &[Value]) -> Vec<String> {
    let tables = items(&report["tables"]);
    let Some(table) = tables.iter().find(|table| want.get("table").is_none_or(|name| *name == table["name"])) else {
        return vec!["the report lacks the table".to_owned()];
    };
    let mut problems = differences("table", entries(want).filter(|(key, _)| matches!(*key, "gate" | "score")), table);
    problems.extend(differences("rows", entries(&want["rows"]), &table["rows"]));
    let count = |key| table["rows"][key].as_u64().unwrap_or(0);
    if count("staged") != count("filtered") + count("accepted") + count("rejected") {
        problems.push(format!("the rows don't add up: {}", table["rows"]));
    }
    if (report["gate"] == "blocked") != tables.iter().any(|table| table["gate"] == "blocked") {
        problems.push("the run's gate disagrees with its tables'".to_owned());
    }
    let checks = items(&table["checks"]);
    for (place, wanted) in items(&want["checks"]).iter().enumerate() {
        let found = match wanted.get("name") {
            Some(name) => checks.iter().find(|check| check["name"] == *name),
            None => checks.get(place),
        };
        match found {
            Some(check) => {
                let its = |record: &&Value| record["table"] == table["name"] && record["check"] == check["name"];
                problems.extend(judge_check(wanted, check, violations.iter().filter(its)));
            }
            None => {
                problems.push(format!("the report lacks check {}", wanted.get("name").unwrap_or(&json!(place + 1))))
            }
        }
    }
    problems
}

fn judge_check<'a>(want: &Value, check: &Value, violations: impl Iterator<Item = &'a Value>) -> Vec<String> {
    let name = text(&check["name"]);
    let mut rows: Vec<_> = violations.map(|violation| violation["row"].as_u64()).collect();
    rows.sort();
    let mut problems = unmentioned(name, &want["mentions"], text(&check["message"]));
    if check["status"] != "error" && rows != [None] && check["failed"] != rows.len() {
        problems.push(format!("{name}: {} violations for {} failed rows", rows.len(), check["failed"]));
    }
    let mut got = check.clone();
    got["failing_rows"] = rows.into_iter().flatten().collect();
    problems.extend(differences(name, entries(want).filter(|(key, _)| *key != "mentions"), &got));
    problems
}

fn unmentioned(place: &str, words: &Value, said: &str) -> Vec<String> {
    let lacking = texts(words).filter(|word| !said.to_lowercase().contains(&word.to_lowercase()));
    lacking.map(|word| format!("{place} doesn't mention {word:?}")).collect()
}

fn differences<'a>(place: &str, want: impl Iterator<Item = (&'a str, &'a Value)>, got: &Value) -> Vec<String> {
    want.filter_map(|(key, want)| match got.get(key) {
        Some(got) if same(want, got) => None,
        Some(got) => Some(format!("{place}: {key} is {got}, expected {want}")),
        None => Some(format!("{place}: no field {key}")),
    })
    .collect()
}

/// An expected fraction is written to a few places, so it matches nearly. All else matches exactly.
fn same(want: &Value, got: &Value) -> bool {
    match (want.as_f64(), got.as_f64()) {
        (Some(a), Some(b)) if want.is_f64() => (a - b).abs() <= (1e-6 * a.abs().max(b.abs())).max(1e-9),
        (Some(a), Some(b)) if got.is_f64() => a == b,
        _ if want == "null" => got.is_null(),
        _ => want == got,
    }
}
