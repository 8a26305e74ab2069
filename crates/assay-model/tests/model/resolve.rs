//! Valid projects, and what they resolve to.

use std::path::Path;

use assay_model::{Binding, Body, Builtin, Gate, Limit, Literal, Project, Severity, Table};

use crate::support::{Memory, check, load, table, valid};

fn names(table: &Table) -> Vec<&str> {
    table.checks.iter().map(|check| check.name.as_str()).collect()
}

#[test]
fn scalars_keep_their_spelling() {
    let Body::Builtin(Builtin::InList(rule)) =
        check("rule: in_list, with: {column: 010, values: [007, 0.060, 1e3, NO, on, '7', 0x1F, true, 2026-01-31]}")
            .body
    else {
        panic!("not in_list")
    };
    assert_eq!(rule.column, "010");
    assert_eq!(
        Literal::List(rule.values).to_string(),
        "(007, 0.060, 1e3, 'NO', 'on', '7', '0x1F', true, '2026-01-31')"
    );
    assert_eq!(table("read: {nulls: [null, NULL, ~, -999, '']}").source.read.nulls, ["null", "NULL", "~", "-999", ""]);
}

#[test]
fn names_are_unique_and_given_ones_win() {
    let table = table(
        "columns: {a: {type: integer}}, checks: [
          {rule: row_count, with: {min: 1}}, {rule: row_count, with: {min: 2}}, {rule: is_null, each: a, name: 'row_count#2'},
          {rule: not_null, with: {column: a}, name: row_count}, {rule: unique, each: [a, [a, b]]},
          {rule: compare, with: {column: a, op: '<', other: b}}]",
    );
    let expected = [
        "row_count#2",
        "row_count#3",
        "row_count#2(a)",
        "row_count",
        "unique(a)",
        "unique(a,b)",
        "compare(a,b)",
        "type(a)",
    ];
    assert_eq!(names(&table), expected);
}

#[test]
fn a_check_wins_over_its_rule_and_the_rule_over_defaults() {
    let project = valid(
        "version: 1
defaults: {threshold: 70, gate: warn, severity: low, read: {delimiter: ';', nulls: NA}}
tables:
  t:
    source: ${DROP}/t.csv
    read: {nulls: []}
    checks: [{rule: not_null, each: a}, {rule: positive}, {rule: positive, max_failed: 3, gate: block, owner: me}]
rules:
  positive: {sql: '{{x}} > 0', threshold: 80, severity: high, owner: us}",
    );
    let table = &project.tables["t"];
    let settings: Vec<_> =
        table.checks.iter().map(|c| (c.bar.limit.clone(), c.gate, c.severity, c.owner.as_deref())).collect();
    let expected = [
        (Limit::Threshold(70.into()), Gate::Warn, Severity::Low, None),
        (Limit::Threshold(80.into()), Gate::Warn, Severity::High, Some("us")),
        (Limit::MaxFailed(3), Gate::Block, Severity::High, Some("me")),
    ];
    assert_eq!(settings, expected);
    assert_eq!((table.source.read.delimiter, table.source.read.nulls.len()), (Some(';'), 0));
    assert_eq!(table.source.location, "/drop/${NOT_AGAIN}/t.csv");
}

#[test]
fn tagged_rules_take_each_combination_of_different_columns() {
    let project = valid(
        "version: 1
tables:
  t: {source: t.csv, columns: {a: {tags: [start]}, b: {tags: [start, end], type: date}, c: {tags: end}}}
rules:
  ordered: {sql: '{{first}} <= {{last}}', tags: {first: start, last: end}}
  unused: {sql: '{{x}} > 0', tags: {x: money}}",
    );
    assert_eq!(names(&project.tables["t"]), ["ordered(a,b)", "ordered(a,c)", "ordered(b,c)", "type(b)"]);
}

#[test]
fn slots_bind_to_columns_and_params_to_values() {
    let project = valid(
        "version: 1
tables:
  t: {source: t.csv, checks: [{rule: capped, each: [007], with: {cap: 0.10}}]}
rules:
  capped: {sql: '{{x}} <= {{cap}} AND {{x}} NOT IN ({{odd}})', params: {cap: 1, odd: [1, a]}}",
    );
    let Body::Sql { slots, .. } = &project.tables["t"].checks[0].body else { panic!("not SQL") };
    assert_eq!(slots["x"], Binding::Column("007".into()));
    assert_eq!(slots["cap"], Binding::Value(Literal::Number("0.10".into())));
    assert_eq!(
        slots["odd"],
        Binding::Value(Literal::List(vec![Literal::Number("1".into()), Literal::Text("a".into())]))
    );
}

#[test]
fn a_version_follows_the_logic_of_a_rule_alone() {
    let version = |keys: &str| valid(&format!("version: 1\nrules:\n  r: {{{keys}}}")).rules["r"].version.clone();
    let plain = version("sql: '{{x}} > {{n}}', params: {n: 1}");
    assert_eq!(plain, version("params: {n: 1}, owner: me, tests: [{valid: [{x: 2}]}], sql: \"{{x}} > {{n}}\""));
    let range = |with: &str| version(&format!("builtin: in_range, with: {{column: x, {with}}}"));
    assert_eq!(range("min: 1, max: 2"), range("max: 2, min: 1"));
    assert_ne!(plain, version("sql: '{{x}} > {{n}}', params: {n: 2}"));
    assert_ne!(plain, version("sql: '{{x}} >= {{n}}', params: {n: 1}"));
}

#[test]
fn references_take_the_projects_spelling() {
    let check = check("rule: foreign_key, with: {columns: id, table: OTHER}, filter: id IN (SELECT id FROM t)");
    assert_eq!(check.references, ["other", "t"]);
    let Body::Builtin(Builtin::ForeignKey(key)) = check.body else { panic!("not foreign_key") };
    assert_eq!((key.table.as_str(), key.references), ("other", vec!["id".to_owned()]));
}

#[test]
fn anchors_aliases_and_merges_repeat_settings() {
    let table = table("checks: [&a {rule: not_null, each: a, gate: warn}, *a, {<<: *a, each: b}]");
    assert_eq!(names(&table), ["not_null(a)", "not_null(a)#2", "not_null(b)"]);
    assert!(table.checks.iter().all(|check| check.gate == Gate::Warn));
}

#[test]
fn included_files_are_read_once_with_paths_from_the_project() {
    let files: &[(&str, &[u8])] = &[
        (
            "assay.yaml",
            b"version: 1\ninclude: [more/*.yaml, more/a.yaml]\ntables: {t: {source: t.csv, checks: [{rule: r}]}}",
        ),
        ("more/a.yaml", b"include: [assay.yaml]\nrules: {r: {sql: x > 0}}"),
        ("more/b.yaml", b"tables: {u: {source: u.csv}}"),
    ];
    let project = Project::load(Path::new("home/assay.yaml"), &Memory(files)).unwrap();
    assert_eq!(project.tables.keys().collect::<Vec<_>>(), ["t", "u"]);
    assert_eq!(project.tables["u"].source.root, Path::new("home"));
}

#[test]
fn files_read_the_same_however_they_were_saved() {
    let text =
        "version: 1 # größe\r\ntables:\r\n  t:\r\n    source: t.csv\r\n    checks: [{rule: is_null, each: größe}]\r\n";
    let marked = format!("\u{feff}{text}");
    let wide: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), marked.as_bytes(), &wide] {
        assert_eq!(names(&load(bytes).unwrap().tables["t"]), ["is_null(größe)"]);
    }
    let refusal = load(b"version: 1\n# gr\xf6\xdfe\n").unwrap_err().to_string();
    assert!(refusal.contains("line 2 is not UTF-8"), "{refusal}");
}
