//! `assay ai`, against an endpoint whose answers are set. bench/local-model tries a real one.

use assay_testing::model::{Answer, ScriptedModel, completion};
use serde_json::{Value, json};

use crate::support::{ASSAY, Finished, Folder, repository};

const KEY: &str = "a-secret-key";
const ORDERS: &str = "id,amount,status,pin_hint,email\n1,5,paid,hush,a@example.org\n2,-3,paid,hush,a@example.org\n3,7,open,hush,b@example.org\n";
const PROJECT: &str = r#"
version: 1
tables:
  orders: {source: orders.csv, columns: {pin_hint: {sensitive: true}}}
rules:
  capped: {owner: ana, params: {most: 6}, sql: "{{amount}} <= {{most}}", tests: [{valid: [{amount: 4.25}]}]}
"#;

fn ask(model: &ScriptedModel, arguments: &[&str]) -> Finished {
    let folder = Folder::with(&[("assay.yaml", PROJECT), ("orders.csv", ORDERS)]);
    let settings = [
        ("ASSAY_AI_URL", model.url.as_str()),
        ("ASSAY_AI_MODEL", "tiny"),
        ("ASSAY_AI_KEY", KEY),
        ("NO_PROXY", "127.0.0.1"),
    ];
    let done = Finished::of(folder.command(ASSAY).args(arguments).args(["--format", "json"]).envs(settings));
    assert_eq!(std::fs::read_to_string(folder.path("assay.yaml")).unwrap(), PROJECT);
    assert!(!done.stdout.contains(KEY) && !done.stderr.contains(KEY), "{done:?}");
    done
}

fn draft(model: &ScriptedModel, more: &[&str]) -> Finished {
    ask(model, &[&["ai", "draft", "Amounts are positive.", "--table", "orders"], more].concat())
}

#[test]
fn it_is_off_until_it_is_set_up() {
    let folder = Folder::with(&[]);
    let done = Finished::of(folder.command(ASSAY).args(["ai", "evaluate"]).env_remove("ASSAY_AI_URL"));
    assert!(done.exits(2).stderr.contains("no language model is set up"));
}

#[test]
fn mistakes_go_back_until_a_rule_runs_and_no_value_goes_with_them() {
    let fenced = r#"Sure [1]! ```json {"name": "Not Null", "sql": "{{amount}} > 0", "threshold": 0} ```"#;
    let model = ScriptedModel::start([
        Answer::rule("a", "DELETE FROM orders"),
        Answer::rule("a", "{{amont}} > 0"),
        Answer::rule("a", "CAST({{status}} AS integer) > 0"),
        Answer::Says(fenced.into()),
    ]);
    let found = draft(&model, &[]).exits(0).json();
    assert_eq!((&found["name"], &found["rule"]), (&json!("drafted_not_null"), &json!({"sql": "{{amount}} > 0"})));
    assert_eq!((&found["trial"]["failed"], found["repairs"].as_array().unwrap().len()), (&json!(1), 3));
    let last = model.requests().pop().unwrap();
    assert!(last.starts_with("POST /v1/chat/completions") && last.contains(&format!("Bearer {KEY}")), "{last}");
    assert!(last.contains("amount: integer") && last.contains("`amont`"), "{last}");
    assert!(!["paid", "hush", "example.org", "-3"].iter().any(|value| last.contains(value)), "{last}");
}

#[test]
fn values_are_sent_when_allowed_but_never_those_that_are_or_seem_sensitive() {
    let model = ScriptedModel::start([Answer::rule("a", "{{amount}} > 0")]);
    draft(&model, &["--send-values"]).exits(0);
    let sent = &model.requests()[0];
    assert!(sent.contains("paid") && sent.contains("from -3 to 7"), "{sent}");
    assert!(!sent.contains("hush") && !sent.contains("example.org"), "{sent}");
}

#[test]
fn repairs_are_bounded() {
    let answers = ["TRUE", "{{id}} IN (SELECT id FROM read_csv('orders.csv'))", "{{id}} > 0; DROP TABLE orders"];
    let answers = answers.map(|sql| Answer::rule("a", sql)).into_iter();
    let model = ScriptedModel::start(answers.chain([Answer::Says("No idea.".into()), Answer::rule("a", "{{id}} > 0")]));
    assert!(draft(&model, &[]).exits(3).stderr.contains("no rule that runs in 4 answers"));
    assert_eq!(model.requests().len(), 4);
}

#[test]
fn an_improved_rule_keeps_its_settings_and_its_tests_stay_at_home() {
    let model = ScriptedModel::start([Answer::rule("other", "{{amount}} BETWEEN 0 AND {{most}}")]);
    let found = draft(&model, &["--improve", "capped"]).exits(0).json();
    assert_eq!(
        (&found["name"], &found["rule"]["owner"], &found["trial"]["failed"]),
        (&json!("capped"), &json!("ana"), &json!(2))
    );
    assert_eq!(found["rule"]["tests"].as_array().unwrap().len(), 1);
    assert!(model.requests()[0].contains("{{amount}} <= {{most}}") && !model.requests()[0].contains("4.25"));
}

#[test]
fn an_endpoints_faults_get_clear_messages() {
    let faults = [
        (Answer::Silence, "no answer within 2 s"),
        (Answer::Raw("429 Slow\r\nretry-after: 7", String::new()), "(429); try again in 7 s"),
        (Answer::Raw("401 No", json!({"error": KEY}).to_string()), "is its key right?"),
        (Answer::Raw("500 Oops", json!({"error": {"message": format!("bad {KEY}")}}).to_string()), "Error: bad ***"),
        (Answer::Raw("307 Moved\r\nlocation: /elsewhere", String::new()), "answered 307"),
        (Answer::Raw("200 OK", completion("{\"sql\": \"", "length").to_string()), "cut off"),
        (Answer::Raw("200 OK", "<html>".into()), "no chat completion"),
        (Answer::Raw("200 OK", " ".repeat(2 << 20)), "larger than 1 MiB"),
    ];
    for (answer, words) in faults {
        let seconds = if matches!(answer, Answer::Silence) { "2" } else { "120" };
        let said = draft(&ScriptedModel::start([answer]), &["--ai-timeout", seconds]).exits(3).stderr;
        assert!(said.contains(words), "{said}");
    }
}

#[test]
fn a_models_ideas_join_the_suggestions_if_they_run() {
    let ideas = json!([{"name": "small", "sql": "{{amount}} < 100"}, {"name": "broken", "sql": "{{nope}} > 0"}, {"name": "inverted", "sql": "{{amount}} > 100"}]);
    let model = ScriptedModel::start([Answer::Says(ideas.to_string()), Answer::Raw("429 Slow", String::new())]);
    let suggest = || ask(&model, &["suggest", "--table", "orders", "--ai"]).exits(0).json();
    let found = suggest();
    let last = found["checks"].as_array().unwrap().last().unwrap();
    assert_eq!(
        (&last["kind"], &last["check"]["rule"], &last["rule"]["sql"]),
        (&json!("ai"), &json!("small"), &ideas[0]["sql"])
    );
    assert_eq!(found["notes"].as_array().unwrap().len(), 2);
    assert!(suggest()["notes"][0].as_str().unwrap().contains("429"));
}

#[test]
fn the_evaluation_tells_right_rules_from_wrong_ones() {
    let exam = std::fs::read_to_string(repository("crates/assay-core/src/insight/evaluation.json")).unwrap();
    let exam: Value = serde_json::from_str(&exam).unwrap();
    let questions = exam["questions"].as_array().unwrap();
    let right = |sql: &dyn Fn(&Value) -> &str| {
        let model = ScriptedModel::start(questions.iter().map(|question| Answer::rule("a", sql(question))));
        ask(&model, &["ai", "evaluate"]).exits(0).json()["right"].clone()
    };
    assert_eq!(right(&|question| question["sql"].as_str().unwrap()), 12);
    let lenient = "SELECT count(*) < 0 AS condition FROM {{input_view}}";
    assert_eq!(right(&|question| if question["level"] == "row" { "{{id}} > 0" } else { lenient }), 0);
}
