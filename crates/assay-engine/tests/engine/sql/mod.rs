//! Rule SQL. Most of its tests are the cases in `tests/cases/sql*.toml`.

mod functions;
mod sizes;
mod subqueries;

use assay_engine::{Judged, Options, Plan};
use serde_json::{Value, json};

/// Judges `main.csv` by each rule, with the other files as references.
fn judge(files: &[(&str, &str)], rules: &[Value], plan: Plan) -> Judged {
    let folder = tempfile::tempdir().unwrap();
    let mut project = json!({"version": 1});
    for (name, text) in files {
        std::fs::write(folder.path().join(format!("{name}.csv")), text).unwrap();
        project["tables"][name]["source"] = format!("{name}.csv").into();
    }
    let names = (0..rules.len()).map(|place| format!("rule{place}"));
    project["tables"]["main"]["checks"] = names.clone().map(|name| json!({"rule": name, "name": name})).collect();
    project["rules"] = names.zip(rules.iter().cloned()).collect();
    crate::support::judge(folder.path(), &project.to_string(), &Options { plan, ..Options::default() })
}
