use assay_engine::{Options, Plan, Tuning};
use assay_model::Status;
use fastrand::Rng;

use crate::data::{self, KeyKind, Row};
use crate::oracle;
use crate::support::{Marked, evidence, judge};

#[test]
fn every_plan_agrees_with_the_oracle_on_small_tables() {
    (0..24).for_each(|seed| agree(seed, 0..60, 0b11 << 62));
}

#[test]
fn every_plan_agrees_with_the_oracle_across_batches() {
    // With these bits alone, dozens of keys share each hash.
    (100..102).for_each(|seed| agree(seed, 9_000..12_000, 0xff << 56));
}

fn agree(seed: u64, sizes: std::ops::Range<usize>, colliding_mask: u64) {
    let rng = &mut Rng::with_seed(seed);
    let folder = tempfile::tempdir().unwrap();
    let count = rng.usize(sizes);
    let (keys, kinds) = (count as i64 / rng.i64(1..4) + 1, [KeyKind::random(rng), KeyKind::random(rng)]);
    let (is_unique, reference_is_unique, reference_count) =
        (rng.u8(..4) == 0, rng.bool(), rng.usize(0..=keys as usize));
    let (rows, reference) =
        (data::rows(rng, count, keys, is_unique), data::rows(rng, reference_count, keys, reference_is_unique));
    let sources =
        [("main", &rows), ("ref", &reference)].map(|(name, rows)| data::write(rng, folder.path(), name, rows, kinds));

    let (checks, expected) = random_checks(rng, &rows, &reference);
    let project = format!(
        "version: 1\ntables:\n  main:\n    source: {}\n    key: [k]\n{checks}  ref: {{source: {}}}\nrules:{}",
        sources[0],
        sources[1],
        oracle::CUSTOM_RULES
    );
    let starved =
        Tuning { cache_bytes: 0, evidence_bytes: rng.usize(..20_000), hash_mask: colliding_mask, ..Tuning::default() };
    let spilled =
        Tuning { text_bytes: 0, lookup_bytes: rng.usize(..2) * count * 100, bucket_bytes: count * 50, ..starved };
    let ways = [
        (Plan::Plain, Tuning::default()),
        (Plan::Tuned, Tuning::default()),
        (Plan::Tuned, starved),
        (if seed.is_multiple_of(4) { Plan::Plain } else { Plan::Tuned }, spilled),
    ];
    let results = ways.map(|(plan, tuning)| {
        let context = format!("seed {seed}, {kinds:?}, {plan:?}, {tuning:?}\n{project}");
        let judged = judge(folder.path(), &project, &Options { plan, tuning, ..Options::default() });
        let (report, judged) = (judged.report, judged.rows.expect(&context));
        let marked = Marked::of(&judged, report.checks.len());
        for (place, check) in report.checks.iter().enumerate() {
            assert_ne!(check.status, Status::Error, "{}: {}\n{context}", check.name, check.message);
            assert!(marked.failed[place] == expected.failed[place], "the failed rows of {}\n{context}", check.name);
            assert!(marked.unknown[place] == expected.unknown[place], "the unknown rows of {}\n{context}", check.name);
            assert_eq!(
                [check.failed, check.unknown],
                [&expected.failed, &expected.unknown].map(|rows| rows[place].len() as u64)
            );
        }
        assert!(marked == expected, "accepted and rejected rows\n{context}");

        let counts = report.rows.unwrap();
        assert_eq!(
            (counts.accepted, counts.rejected),
            (expected.accepted.len() as u64, expected.rejected.len() as u64)
        );
        assert_eq!([counts.staged, counts.filtered + counts.accepted + counts.rejected], [count as u64; 2]);

        let records = evidence(&judged);
        let mut recorded = vec![Vec::new(); report.checks.len()];
        records.iter().for_each(|&(check, row, _)| recorded[check].push(row as usize - 1));
        assert!(recorded == expected.failed, "the violations\n{context}");
        (report, records)
    });
    for (report, records) in &results[1..] {
        assert_eq!(*report, results[0].0, "seed {seed}");
        assert!(*records == results[0].1, "the evidence differs under seed {seed}");
    }
}

/// A table's filter and one check of every kind, with what they should do.
fn random_checks(rng: &mut Rng, rows: &[Row], reference: &[Row]) -> (String, Marked) {
    let (filter, keeps) = oracle::filter(rng);
    let mut yaml = filter.map(|filter| format!("    filter: \"{filter}\"\n")).unwrap_or_default() + "    checks:\n";
    let kept: Vec<_> = (0..rows.len()).filter(|&place| keeps(&rows[place])).collect();
    let (mut expected, mut is_rejected) = (Marked::default(), vec![false; rows.len()]);
    for kind in 0..oracle::KINDS {
        let ((filter, applies), nulls_fail, rejects) = (oracle::filter(rng), rng.u8(..4) == 0, rng.u8(..6) == 0);
        let evaluated: Vec<_> = kept.iter().copied().filter(|&place| applies(&rows[place])).collect();
        let (check, verdicts) =
            oracle::rule(kind, rng, &Vec::from_iter(evaluated.iter().map(|&place| rows[place])), reference);
        let filter = filter.map(|filter| format!(", filter: \"{filter}\"")).unwrap_or_default();
        let (nulls, gate) = (if nulls_fail { "fail" } else { "skip" }, if rejects { "reject" } else { "warn" });
        yaml += &format!("      - {{{check}, nulls: {nulls}, gate: {gate}{filter}}}\n");

        let with_verdict = |wanted: Option<bool>| {
            let judged =
                evaluated.iter().zip(&verdicts).filter(|(_, verdict)| verdict.or(nulls_fail.then_some(true)) == wanted);
            judged.map(|(&place, _)| place).collect::<Vec<_>>()
        };
        expected.failed.push_mut(with_verdict(Some(true))).iter().for_each(|&place| is_rejected[place] |= rejects);
        expected.unknown.push(with_verdict(None));
    }
    (expected.rejected, expected.accepted) = kept.into_iter().partition(|&place| is_rejected[place]);
    (yaml, expected)
}
