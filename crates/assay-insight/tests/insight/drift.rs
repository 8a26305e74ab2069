use assay_insight::drift::{DriftKind, drift};
use assay_model::Status;
use assay_store::{PastCheck, PastRun};
use chrono::{DateTime, TimeDelta};
use fastrand::Rng;

const SERIES: u64 = 50;
const RUNS: usize = 100;

/// A steady history.
struct Kind {
    name: &'static str,
    rows: fn(usize) -> f64,
    rate: fn(usize) -> f64,
    /// How much both vary from day to day, besides chance.
    noise: f64,
}

const KINDS: [Kind; 5] = [
    Kind { name: "flat", rows: |_| 10_000.0, rate: |_| 0.01, noise: 0.03 },
    Kind {
        name: "weekly",
        rows: |day| weekend(day, 10_000.0, 3000.0),
        rate: |day| weekend(day, 0.01, 0.04),
        noise: 0.03,
    },
    Kind { name: "growing", rows: |day| 10_000.0 * 1.02_f64.powi(day as i32), rate: |_| 0.01, noise: 0.03 },
    Kind { name: "noisy", rows: |_| 10_000.0, rate: |_| 0.01, noise: 0.2 },
    Kind { name: "small", rows: |_| 50.0, rate: |_| 0.02, noise: 0.03 },
];

fn weekend(day: usize, usual: f64, then: f64) -> f64 {
    if day % 7 >= 5 { then } else { usual }
}

fn normal(random: &mut Rng) -> f64 {
    (0..12).map(|_| random.f64()).sum::<f64>() - 6.0
}

/// A count with this mean, as chance gives it.
fn poisson(mean: f64, random: &mut Rng) -> u64 {
    if mean > 100.0 {
        return (mean + mean.sqrt() * normal(random)) as u64;
    }
    let mut elapsed = 0.0;
    std::iter::repeat_with(|| random.f64())
        .take_while(|draw| {
            elapsed -= draw.ln();
            elapsed < mean
        })
        .count() as u64
}

/// Daily runs that start up to an hour late. `change` gives each day's factors on the rows and on the rate.
fn history(kind: &Kind, seed: u64, days: usize, change: impl Fn(usize) -> (f64, f64)) -> Vec<PastRun> {
    let random = &mut Rng::with_seed(seed);
    let run = |day: usize| {
        let [rows, rate] = [(kind.rows)(day) * change(day).0, (kind.rate)(day) * change(day).1]
            .map(|it| it * (kind.noise * normal(random)).exp());
        let rows = poisson(rows, random);
        let failed = poisson(rows as f64 * rate, random);
        let (name, digest) = ("c".into(), String::new());
        let check = PastCheck { name, digest, status: Status::Pass, evaluated: rows, failed, violations: failed };
        let at = DateTime::UNIX_EPOCH + TimeDelta::days(day as i64) + TimeDelta::minutes(random.i64(0..60));
        PastRun { run_id: day.to_string(), at, rows, checks: vec![check], ..PastRun::default() }
    };
    (0..days).map(run).collect()
}

fn flagged(runs: &[PastRun], newest: usize) -> Vec<(usize, DriftKind)> {
    drift("t", runs, newest).into_iter().map(|it| (it.run_id.parse().unwrap(), it.kind)).collect()
}

/// With `--nocapture`, this prints the figures in docs/drift.md.
#[test]
fn steady_series_raise_few_alarms_and_sudden_changes_are_found() {
    for kind in &KINDS {
        let alarms: usize =
            (0..SERIES).map(|seed| flagged(&history(kind, seed, RUNS, |_| (1.0, 1.0)), RUNS).len()).sum();
        let found = |factors: (f64, f64), wanted: DriftKind| {
            let is_found = |seed: &u64| {
                let last = 28 + *seed as usize % 7;
                let runs = history(kind, *seed, last + 1, |day| if day == last { factors } else { (1.0, 1.0) });
                flagged(&runs, 1).contains(&(last, wanted))
            };
            (0..SERIES).filter(is_found).count()
        };
        let (halved, tripled) = (found((0.5, 1.0), DriftKind::RowCount), found((1.0, 3.0), DriftKind::FailureRate));
        let (name, runs) = (kind.name, SERIES as usize * RUNS);
        println!(
            "{name}: {alarms} false alarms in {runs} runs; of {SERIES}, {halved} halved counts and {tripled} tripled rates found"
        );
        assert!(alarms * 500 <= runs, "{name}");
        assert!(["noisy", "small"].contains(&name) || halved.min(tripled) >= 45, "{name}");
    }
}

#[test]
fn a_weekday_with_a_weekends_rows_is_a_change() {
    let runs = history(&KINDS[1], 1, 31, |day| (if day == 30 { 0.3 } else { 1.0 }, 1.0));
    assert_eq!(flagged(&runs, 31), [(30, DriftKind::RowCount)]);
}

#[test]
fn a_spike_and_a_lasting_shift_are_each_flagged_once() {
    for kind in &KINDS[..3] {
        for until in [31, 60] {
            let runs = history(kind, 2, 60, |day| (if (30..until).contains(&day) { 3.0 } else { 1.0 }, 1.0));
            assert_eq!(flagged(&runs, 60), [(30, DriftKind::RowCount)], "{} until {until}", kind.name);
        }
    }
}

#[test]
fn an_edited_check_starts_afresh() {
    let mut runs = history(&KINDS[0], 3, 30, |day| (1.0, if day == 29 { 10.0 } else { 1.0 }));
    assert_eq!(flagged(&runs, 1), [(29, DriftKind::FailureRate)]);
    runs[29].checks[0].digest = "edited".into();
    assert_eq!(flagged(&runs, 1), []);
}
