//! Damaged rulesets never panic the parser, and every span can be shown.

const VALID: &str = r#"Metadata = { "Version": "1.0" }
DataSources = { "Primary": "orders", "AdditionalDataSources": ["ref"] }
states = ["open", "päid"] key = "id" # variables
DefaultLabels = ["team"="sales"]
Rules = [
  ColumnValues "state" in $states where "total > 0 and note <> \"é\"" labels=["tier"="1"] with threshold >= 0.95,
  (IsUnique $key) and ((RowCount > avg(last(5)) * 0.8) or (Mean of total not between -5 and index(last(2), 1))),
  ColumnValues a matches "(?i)(?<n>[\p{Alpha}&&[^é]]++)\Q.\E\k<n>{1,2}\u00e9$",
  ColumnValues a between "2026-01-31" and (now() - 3 days), DataFreshness a in [2 hours, NULL],
  ColumnDataType a = "DECIMAL(4,2)", CustomSql "select id from primary", Dataset.ref.SchemaMatch,
  ReferentialIntegrity "a,`b`" "ref.{x,y}", DatasetMatch ref "a->b" "c", AggregateMatch "sum(a)" "avg(ref.b)"
]
Analyzers = [ Completeness "email", AllStatistics "total" ]"#;

#[test]
fn no_damage_panics_the_parser() {
    let original: Vec<char> = VALID.chars().collect();
    let mut random = fastrand::Rng::with_seed(5);
    let (mut accepted, mut refused) = (0, 0);
    for _ in 0..1500 {
        let mut damaged = original.clone();
        for _ in 0..random.usize(1..4) {
            let place = random.usize(..damaged.len());
            let end = damaged.len().min(place + random.usize(..6));
            let patch = original.iter().skip(random.usize(..original.len())).take(random.usize(..6)).copied();
            let stray = (random.u8(..8) == 0).then(|| random.char(..));
            damaged.splice(place..end, patch.chain(stray));
        }
        let text: String = damaged.into_iter().collect();
        let findings = match assay_dqdl::parse(&text) {
            Ok(ruleset) => {
                accepted += 1;
                ruleset.warnings
            }
            Err(errors) => {
                refused += 1;
                assert!(!errors.is_empty(), "{text}");
                errors
            }
        };
        assert!(findings.iter().all(|finding| text.get(finding.span.clone()).is_some()), "{text}");
    }
    assert!(accepted > 50 && refused > 50, "{accepted} accepted and {refused} refused");
}
