//! Runs the invalid projects in tests/cases/mistakes, and holds each to its diagnostics.

use std::fs;

use serde_json::Value;

use crate::support::{Folder, repository_files};

/// `FILE:LINE `TEXT AT FAULT` CODE: MESSAGE [HELP]`, with `warning` before the code of one.
fn one_line(diagnostic: &Value) -> String {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let place = diagnostic["location"].as_object().map(|at| {
        let bound = |name| at["highlight"][name].as_u64().unwrap() as usize;
        format!("{}:{} `{}` ", text(&at["file"]), at["line"], &text(&at["excerpt"])[bound("start")..bound("end")])
    });
    let level = if diagnostic["level"] == "warning" { "warning " } else { "" };
    let help = diagnostic["help"].as_str().map(|help| format!(" [{help}]")).unwrap_or_default();
    format!(
        "{}{level}{}: {}{help}\n",
        place.unwrap_or_default(),
        text(&diagnostic["code"]),
        text(&diagnostic["message"])
    )
}

#[test]
fn mistaken_projects_give_their_diagnostics() {
    let mut problems = Vec::new();
    for path in repository_files("tests/cases/mistakes", "toml") {
        let suite: Value = toml::from_str(&fs::read_to_string(path).unwrap()).unwrap();
        for case in suite["case"].as_array().unwrap() {
            let folder = Folder::with(&[("assay.yaml", case["project"].as_str().unwrap())]);
            for (name, text) in case["files"].as_object().into_iter().flatten() {
                folder.write(name, text.as_str().unwrap());
            }
            let done = folder.assay(&["validate", "--format", "json"]);
            let found: String = done.json()["diagnostics"].as_array().unwrap().iter().map(one_line).collect();
            let expected = case["expect"].as_str().unwrap();
            let exit = if expected.lines().all(|line| line.contains("` warning ")) { 0 } else { 2 };
            if found != expected || done.exit != Some(exit) {
                problems.push(format!("{} exits with {:?} and gives:\n{found}", case["name"], done.exit));
            }
        }
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

#[test]
fn mistakes_are_drawn_with_their_lines_before_any_data_is_read() {
    let project = "version: 1
tables:
  orders:
    source: postgres://ann:hunter2@localhost/${ASSAY_UNSET}
    checks:
      - {rule: not_null, with: {column: größe}, treshold: 50}
";
    let done = Folder::with(&[("assay.yaml", project)]).assay(&["check", "--format", "json"]).exits(2);
    assert_eq!(done.stdout, "");
    insta::assert_snapshot!(done.stderr);
}
