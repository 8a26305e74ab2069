//! What a case cannot show of DQDL: earlier runs, analyzers' figures, and tables of many batches.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::support::Folder;

const PROJECT: &str =
    "version: 1\ntables:\n  t: {source: t*.csv, dqdl: rules.dqdl, columns: {pay: {sensitive: true}}}\n";

fn folder(rules: &str) -> Folder {
    Folder::with(&[("assay.yaml", PROJECT), ("rules.dqdl", rules)])
}

/// The table's report.
fn check(folder: &Folder, flags: &[&str]) -> Value {
    folder.assay(&[&["check", "--format", "json"], flags].concat()).json()["tables"][0].take()
}

/// Checks a table whose column `v` counts from 1 to `rows`.
fn check_rows(folder: &Folder, rows: u32, flags: &[&str]) -> Value {
    folder.write("t.csv", (1..=rows).fold("v,pay\n".to_owned(), |text, v| format!("{text}{v},73519\n")));
    check(folder, flags)
}

fn each<'a>(table: &'a Value, field: &str) -> Vec<&'a str> {
    table["checks"].as_array().unwrap().iter().map(|check| check[field].as_str().unwrap()).collect()
}

fn metrics(table: &Value) -> Value {
    let metrics = table["metrics"].as_array().unwrap().iter();
    metrics.map(|metric| (metric["name"].as_str().unwrap(), metric["value"].clone())).collect()
}

#[test]
fn last_reads_earlier_runs_newest_first() {
    let folder = folder("Rules = [RowCount > avg(last(2)) * 0.8, RowCount >= last(), RowCount != index(last(3), 2)]");
    let first = check_rows(&folder, 10, &[]);
    assert_eq!(each(&first, "status"), ["pass"; 3]);
    assert_eq!(each(&first, "message")[0], "the count of rows is 10, and there is no history to compare it with");

    assert_eq!(each(&check_rows(&folder, 20, &[]), "status"), ["pass"; 3]);

    let third = check_rows(&folder, 12, &[]);
    assert_eq!(each(&third, "status"), ["fail", "fail", "pass"]);
    assert_eq!(each(&third, "message")[0], "the count of rows is 12, expected > 12 from 2 earlier runs");
    assert!(each(&third, "message")[2].contains("no history beyond 2 earlier runs"), "{third}");

    // The run that failed counts too.
    let fourth = check_rows(&folder, 10, &[]);
    let expected = ["> 12.8 from 2 earlier runs", ">= 12 from 1 earlier run", "!= 10 from 3 earlier runs"];
    assert_eq!(each(&fourth, "message"), expected.map(|text| format!("the count of rows is 10, expected {text}")));
    assert_eq!(each(&fourth, "status"), ["fail"; 3]);
}

#[test]
fn no_history_neither_reads_nor_writes() {
    let folder = folder("Rules = [RowCount = last()]");
    check_rows(&folder, 3, &[]);
    assert_eq!(each(&check_rows(&folder, 9, &["--no-history"]), "status"), ["pass"]);
    assert_eq!(each(&check_rows(&folder, 9, &[]), "status"), ["fail"]);
}

#[test]
fn a_metric_is_known_by_what_it_measures() {
    let folder = folder(
        r#"Rules = [(Sum v > 0 where "v > 1") or (RowCount > 0), ColumnValues v < 3 with threshold > 0]
           Analyzers = [Mean of "v"]"#,
    );
    check_rows(&folder, 3, &[]);
    folder.write(
        "rules.dqdl",
        r#"Rules = [
             Sum "v" = last() where "v > 1" labels=["a"="b"], Mean v = last(), ColumnValues v < 3 with threshold >= last(),
             Sum v = last(), Sum v = last() where "v > 2", ColumnValues v < 2 with threshold >= last()
           ]"#,
    );
    let table = check_rows(&folder, 4, &[]);
    assert_eq!(each(&table, "status"), ["fail", "fail", "fail", "pass", "pass", "pass"]);
    assert!(each(&table, "message")[3..].iter().all(|message| message.contains("no history")), "{table}");
}

#[test]
fn a_run_without_a_metric_fails_and_leaves_no_value() {
    let folder = folder("Rules = [Mean v >= last()]");
    assert_eq!(each(&check_rows(&folder, 0, &[]), "status"), ["fail"]);
    check_rows(&folder, 5, &[]);
    check_rows(&folder, 0, &[]);
    assert_eq!(each(&check_rows(&folder, 1, &[]), "message"), ["the mean of v is 1, expected >= 3 from 1 earlier run"]);
}

#[test]
fn a_sensitive_figure_is_not_kept_and_cannot_pass_for_want_of_a_history() {
    let folder =
        folder("Rules = [Mean pay > 0, Mean pay >= last(), Completeness pay >= last()] Analyzers = [ColumnValues pay]");
    let table = check_rows(&folder, 1, &[]);
    assert_eq!(each(&table, "status"), ["pass", "error", "pass"]);
    assert_eq!(
        metrics(&table),
        json!({r#"Mean "pay""#: null, r#"Completeness "pay""#: 1.0, r#"Minimum "pay""#: null, r#"Maximum "pay""#: null})
    );
}

#[test]
fn analyzers_report_their_figures() {
    let folder = folder(
        "Analyzers = [AllStatistics v, ColumnValues word, ColumnValues day, DataFreshness day, Entropy word, Mean nope]",
    );
    folder.write("t.csv", "v,word,day,pay\n-1.5,née,1970-01-02,\n20,née,1970-01-03,\n20,,,\n,,,\n");
    let table = check(&folder, &["--now", "1970-01-03T00:01:00Z"]);
    let expected = json!({
        "RowCount": 4.0, r#"Completeness "v""#: 0.75, r#"Uniqueness "v""#: 1.0 / 3.0,
        r#"Minimum "v""#: -1.5, r#"Maximum "v""#: 20.0, r#"MinimumLength "v""#: 0.0, r#"MaximumLength "v""#: 4.0,
        r#"Minimum "word""#: null, r#"Maximum "word""#: null, r#"Entropy "word""#: 0.0,
        r#"Minimum "day""#: 86_400.0, r#"Maximum "day""#: 172_800.0,
        r#"MinimumAge "day""#: 60.0, r#"MaximumAge "day""#: 86_460.0,
    });
    assert_eq!(metrics(&table), expected);
    assert_eq!((&table["gate"], &table["checks"]), (&json!("open"), &json!([])));
    assert!(table["hints"].to_string().contains("nope"), "{table}");
}

#[test]
fn twenty_metric_rules_share_one_scan_whatever_their_wheres() {
    let types = [
        "Sum",
        "Mean",
        "Variance",
        "StandardDeviation",
        "Skewness",
        "Kurtosis",
        "Range",
        "InterquartileRange",
        "ZerosCount",
        "DistinctValuesCount",
    ];
    let rules = types.iter().zip(0..).map(|(name, n)| format!(r#"{name} v > 0, {name} pay > 0 where "v > {n}""#));
    let folder = folder(&format!("Rules = [{}]", Vec::from_iter(rules).join(", ")));
    assert!(!each(&check_rows(&folder, 20, &[]), "status").contains(&"error"));
    let plan = folder.assay(&["explain"]).exits(0).stdout;
    assert_eq!((plan.matches("TableScan").count(), plan.matches("lookup").count()), (1, 0), "{plan}");
}

#[test]
fn statistics_over_many_batches_are_those_of_the_formulas() {
    let types = ["Sum", "Mean", "Variance", "Skewness", "Kurtosis", "Range", "InterquartileRange", "Entropy"];
    let rules = types.map(|name| format!(r#"{name} x != 0 where "y > 10""#)).join(", ");
    let folder = folder(&format!(r#"Rules = [{rules}, ColumnCorrelation x y != 0 where "y > 10"]"#));
    let (mut random, mut kept) = (fastrand::Rng::with_seed(5), Vec::new());
    // Each file has its own mean and spread, so that pooling them matters.
    for file in 1..=3 {
        let mut text = "x,y\n".to_owned();
        for _ in 0..9000 {
            let y = random.i32(0..100);
            let x = (random.u8(..10) > 0).then(|| file * 500 + y * random.i32(0..file * 5));
            writeln!(text, "{},{y}", x.map_or(String::new(), |x| format!("{x}e0"))).unwrap();
            kept.extend(x.filter(|_| y > 10).map(|x| (f64::from(x), f64::from(y))));
        }
        folder.write(&format!("t{file}.csv"), text);
    }
    kept.sort_by(|a, b| a.0.total_cmp(&b.0));
    let total = |term: &dyn Fn(f64, f64) -> f64| kept.iter().map(|&(x, y)| term(x, y)).sum::<f64>();
    let m = kept.len() as f64;
    let (mean, mean_y) = (total(&|x, _| x) / m, total(&|_, y| y) / m);
    let moment = |power| total(&|x, _| (x - mean).powi(power));
    let quantile = |q: f64| {
        let place = (m - 1.0) * q;
        kept[place as usize].0 * (1.0 - place.fract()) + kept[place.ceil() as usize].0 * place.fract()
    };
    let shares = kept.chunk_by(|a, b| a.0 == b.0).map(|copies| copies.len() as f64 / m);
    let expected = [
        total(&|x, _| x),
        mean,
        moment(2) / m,
        m.sqrt() * moment(3) / moment(2).powf(1.5),
        m * moment(4) / moment(2).powi(2) - 3.0,
        quantile(1.0) - quantile(0.0),
        quantile(0.75) - quantile(0.25),
        -shares.map(|share| share * share.ln()).sum::<f64>(),
        total(&|x, y| (x - mean) * (y - mean_y)) / (moment(2) * total(&|_, y| (y - mean_y).powi(2))).sqrt(),
    ];
    let [tuned, plain] = ["tuned", "plain"].map(|plan| check(&folder, &["--no-history", "--plan", plan]));
    assert_eq!(tuned["metrics"], plain["metrics"]);
    for (place, expected) in expected.into_iter().enumerate() {
        let check = &tuned["checks"][place];
        assert!(
            (check["observed"].as_f64().unwrap() / expected - 1.0).abs() < 1e-9,
            "{check} should observe {expected}"
        );
    }
}

#[test]
fn an_operand_that_breaks_in_a_late_batch_is_an_error_of_its_rule() {
    let row = |n| format!("{},{},1\n", if n % 2 == 0 { "" } else { "1" }, if n == 8500 { "x" } else { "9" });
    let rows = format!("a,b,c\n{}", (0..9000).map(row).collect::<String>());
    let rules = r#"Rules = [ (IsComplete "a" where "b > 5") and (IsComplete "c") ]"#;
    let folder = Folder::with(&[("t.csv", &rows), ("r.dqdl", rules)]);
    assert_eq!(folder.json("check t.csv --dqdl r.dqdl --no-history", 3)["tables"][0]["checks"][0]["status"], "error");
}

#[test]
fn a_bound_that_divides_by_zero_is_not_met() {
    let rules = "Rules = [ RowCount < 1000 / std(last(5)) ]";
    let folder = Folder::with(&[("t.csv", "id\n1\n"), ("r.dqdl", rules)]);
    let exits = [(); 3].map(|()| folder.assay(&["check", "t.csv", "--dqdl", "r.dqdl"]).exit);
    assert_eq!((exits[0], exits[2]), (Some(0), Some(1)));
}
