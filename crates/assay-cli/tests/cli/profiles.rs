//! `assay profile`

use serde_json::{Value, json};

use crate::support::Folder;

const PEOPLE: &str = "id,code,price,born,email\n1,AB-01,1.50,2001-01-01,a@example.org\n2,AB-02,1.50,,b@example.org\n3,x,NaN,2003-01-01,b@example.org\n4,AB-04,7,2002-01-01,\n";
const PROJECT: &str = "version: 1\ntables:\n  people:\n    source: people.csv\n";

fn column<'a>(profile: &'a Value, name: &str) -> &'a Value {
    profile["columns"].as_array().unwrap().iter().find(|column| column["name"] == name).unwrap()
}

#[test]
fn a_small_table_is_described_exactly() {
    let folder = Folder::with(&[("people.csv", PEOPLE)]);
    let profile = folder.assay(&["profile", "people.csv", "--format", "json"]).exits(0).json();
    let born = column(&profile, "born");
    assert_eq!((&born["type"], &born["completeness"], &born["distinct"]), (&json!("date"), &json!(0.75), &json!(3)));
    assert_eq!((&born["min"], &born["max"]), (&json!("2001-01-01"), &json!("2003-01-01")));
    assert_eq!(born["quantiles"][3], json!({"share": 0.5, "value": "2002-01-01"}));
    assert_eq!(column(&profile, "code")["patterns"][0], json!({"value": "AA-99", "rows": 3}));
    let price = column(&profile, "price");
    assert_eq!((&price["commonest"][0]["rows"], &price["estimated"]), (&json!(2), &json!(false)));
    assert_eq!(price["histogram"].as_array().unwrap().iter().map(|bin| bin["rows"].as_u64().unwrap()).sum::<u64>(), 3);
    assert!(!folder.path(".assay").exists());
    assert!(folder.assay(&["profile", "nothing.csv"]).exits(3).stderr.contains("nothing.csv"));
}

#[test]
fn estimates_are_close_and_are_marked() {
    let rows: String = (0..90_000).map(|row| format!("{},{}\n", row / 2, row % 3)).collect();
    let folder = Folder::with(&[("big.csv", &format!("many,few\n{rows}"))]);
    let profile = folder.assay(&["profile", "big.csv", "--format", "json"]).exits(0).json();
    let (many, few) = (column(&profile, "many"), column(&profile, "few"));
    assert_eq!((&many["estimated"], &many["max"], &few["estimated"]), (&json!(true), &json!("44999"), &json!(false)));
    assert!(many["distinct"].as_u64().unwrap().abs_diff(45_000) < 1350, "{many}");
    assert!(many["quantiles"][3]["value"].as_str().unwrap().parse::<u64>().unwrap().abs_diff(22_500) < 450, "{many}");
    assert_eq!(few["commonest"][0]["rows"], 30_000);
    assert!(folder.assay(&["profile", "big.csv"]).stdout.contains("~ marks an estimate"));
}

#[test]
fn the_history_keeps_profiles_under_todays_masks_until_they_are_pruned() {
    let folder = Folder::with(&[("people.csv", PEOPLE), ("assay.yaml", PROJECT)]);
    let recorded = || folder.assay(&["profile", "--table", "people", "--recorded", "5"]).exits(0).stdout;
    folder.assay(&["profile", "--table", "people", "--no-history"]).exits(0);
    assert_eq!(recorded(), "No profile has been recorded.\n");
    folder.assay(&["profile", "--table", "people"]).exits(0);
    assert!(recorded().contains("b@example.org"));

    folder.write("assay.yaml", format!("{PROJECT}    columns: {{email: {{sensitive: true}}}}\n"));
    assert!(!folder.assay(&["profile", "--table", "people"]).exits(0).stdout.contains("example"));
    assert_eq!((recorded().matches("sensitive").count(), recorded().contains("example")), (2, false));
    std::thread::sleep(std::time::Duration::from_secs(1));
    folder.assay(&["prune", "--evidence", "1s"]).exits(0);
    assert_eq!(recorded(), "No profile has been recorded.\n");
}
