//! How one table stands, as the store has it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Instant;

use assay_model::{CheckReport, Gate, GateState, Level, Report, Status, TableReport};
use assay_store::{Db, StoreError, sql};
use chrono::{DateTime, Days, NaiveDate, TimeDelta, Utc};

use super::shapes::{FailingCheck, Health, LatestRun};
use crate::http::Result;

pub(super) const MOST_DAYS: u32 = 90;
pub(super) const NEWEST_BLOCKED: usize = 10;
const WORST_CHECKS: usize = 5;
/// How far another machine's clock may be ahead. A run dated later than that would hide all those before it.
const CLOCK_SKEW: TimeDelta = TimeDelta::seconds(60);
/// The runs that say how the table `$1` stands, up to the time `$2`.
const TELLING: &str =
    "FROM run_tables t JOIN runs r ON r.number = t.run WHERE t.name = $1 AND t.started_at <= $2 AND r.is_partial = 0";

#[derive(Clone, Default)]
pub(crate) struct Standing {
    /// Its row of `table_news`, and that row's revision.
    pub number: i64,
    pub revision: i64,
    pub health: Health,
    pub reasons: Vec<String>,
    pub failed_job: Option<i64>,
    pub latest: Option<LatestRun>,
    /// When the latest run was seen to be committing its destinations.
    pub unfinished_since: Option<Instant>,
    /// Those of the latest run.
    pub checks: Vec<CheckState>,
    pub days: BTreeMap<NaiveDate, Day>,
    /// The newest blocked loads.
    pub blocked: Vec<RunPlace>,
    /// Counts of all its runs, partial ones too.
    pub runs: u64,
    pub blocked_runs: u64,
}

#[derive(Clone)]
pub(crate) struct CheckState {
    pub result: FailingCheck,
    pub level: Level,
    pub score: Option<f64>,
    pub blocks: bool,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Day {
    pub score: Option<f64>,
    pub runs: u64,
    pub blocked: u64,
    pub staged: u64,
    pub rejected: u64,
}

/// Where a table's part of a run is stored. They sort by time.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct RunPlace {
    pub started_at: DateTime<Utc>,
    run: i64,
    place: i64,
}

impl RunPlace {
    fn read(row: &assay_store::Row) -> Result<Self> {
        Ok(Self { started_at: row.get("started_at")?, run: row.get("run")?, place: row.get("place")? })
    }

    /// The table's report, and the rest of the run's. `None` if it has just been pruned.
    pub(super) async fn report(self, db: &mut Db) -> Result<Option<(TableReport, Report)>> {
        let Some(row) = db.optional(sql!("SELECT report FROM reports WHERE run = $1", self.run)).await? else {
            return Ok(None);
        };
        let mut run: Report = row.json("report")?;
        let table = std::mem::take(&mut run.tables).into_iter().nth(self.place as usize);
        Ok(Some((table.ok_or_else(|| StoreError::Damaged("a run lacks a table".into()))?, run)))
    }
}

impl Health {
    /// `is_sound` is whether the run as a whole finished without an error.
    pub(super) fn of(table: &TableReport, is_sound: bool) -> Self {
        let is_broken = |check: &CheckReport| check.status == Status::Error && check.gate != Gate::Warn;
        match table.gate {
            _ if !is_sound || table.error.is_some() || table.checks.iter().any(is_broken) => Self::Error,
            GateState::Blocked => Self::Blocked,
            GateState::Open if table.checks.iter().any(|check| check.status != Status::Pass) => Self::Failing,
            GateState::Open => Self::Passing,
        }
    }
}

impl Standing {
    pub(super) async fn read(db: &mut Db, table: &str, number: i64, revision: i64) -> Result<Self> {
        let mut standing = Self { number, revision, ..Self::default() };
        let until = Utc::now() + CLOCK_SKEW;
        standing.read_latest(db, table, until).await?;
        standing.read_last_job(db, table).await?;
        standing.read_counts(db, table, until).await?;
        Ok(standing)
    }

    /// The checks that failed or could not be evaluated, the gravest first.
    pub(crate) fn failing(&self) -> Vec<&CheckState> {
        let mut failing: Vec<_> = self.checks.iter().filter(|check| check.result.status != Status::Pass).collect();
        failing.sort_by_key(|check| Reverse((check.blocks, check.result.severity, check.result.failed)));
        failing
    }

    async fn read_latest(&mut self, db: &mut Db, table: &str, until: DateTime<Utc>) -> Result<()> {
        let newest = format!(
            "SELECT t.run, t.place, t.started_at, r.exit_code {TELLING} ORDER BY t.started_at DESC, t.run DESC LIMIT 1"
        );
        let Some(row) = db.optional(sql!(newest, table, until)).await? else { return Ok(()) };
        let Some((report, run)) = RunPlace::read(&row)?.report(db).await? else { return Ok(()) };
        let is_finished = row.get::<Option<i64>>("exit_code")?.is_some();
        self.health = Health::of(&report, is_finished && run.errors.is_empty());
        self.unfinished_since = (!is_finished).then(Instant::now);
        self.reasons = report.reasons;
        self.reasons.extend((!is_finished).then(|| "its run has not finished".to_owned()));
        self.reasons.extend((!run.errors.is_empty()).then(|| "its run could not write all of its output".to_owned()));
        self.checks = report.checks.into_iter().map(CheckState::of).collect();
        let failing = self.failing();
        self.latest = Some(LatestRun {
            run_id: run.run_id,
            started_at: run.started_at,
            gate: report.gate,
            score: report.score,
            rows: report.rows,
            checks: self.checks.len() as u64,
            failing: failing.len() as u64,
            worst: failing.iter().take(WORST_CHECKS).map(|check| check.result.clone()).collect(),
        });
        Ok(())
    }

    async fn read_last_job(&mut self, db: &mut Db, table: &str) -> Result<()> {
        let last = "SELECT number, state, finished_at, error FROM jobs \
                    WHERE table_name = $1 AND state NOT IN ('queued', 'running', 'cancelled') ORDER BY number DESC LIMIT 1";
        let Some(job) = db.optional(sql!(last, table)).await? else { return Ok(()) };
        let is_since = Some(job.get("finished_at")?) >= self.latest.as_ref().map(|run| run.started_at);
        if job.get::<String>("state")? != "done" && is_since {
            let error: String = job.get("error")?;
            self.reasons = vec![format!("its last job gave no result: {}", error.lines().next().unwrap_or_default())];
            (self.health, self.failed_job) = (Health::Error, Some(job.get("number")?));
        }
        Ok(())
    }

    async fn read_counts(&mut self, db: &mut Db, table: &str, until: DateTime<Utc>) -> Result<()> {
        const COUNTS: &str = "COUNT(*) AS runs, COUNT(CASE WHEN t.gate = 'blocked' THEN 1 END) AS blocked";
        let all = db.one(sql!(format!("SELECT {COUNTS} FROM run_tables t WHERE t.name = $1"), table)).await?;
        (self.runs, self.blocked_runs) = (all.get("runs")?, all.get("blocked")?);

        let since = until - Days::new(u64::from(MOST_DAYS) + 1);
        let days = format!(
            "SELECT MIN(t.started_at) AS day, AVG(t.score) AS score, {COUNTS}, \
             CAST(COALESCE(SUM(t.staged), 0) AS BIGINT) AS staged, CAST(COALESCE(SUM(t.rejected), 0) AS BIGINT) AS rejected \
             {TELLING} AND t.started_at >= $3 GROUP BY t.started_at / 86400000000"
        );
        for row in db.all(sql!(days, table, until, since)).await? {
            let day = Day {
                score: row.get("score")?,
                runs: row.get("runs")?,
                blocked: row.get("blocked")?,
                staged: row.get("staged")?,
                rejected: row.get("rejected")?,
            };
            self.days.insert(row.get::<DateTime<Utc>>("day")?.date_naive(), day);
        }
        if self.blocked_runs > 0 {
            let blocked = format!(
                "SELECT t.run, t.place, t.started_at {TELLING} AND t.started_at >= $3 AND t.gate = 'blocked' \
                 ORDER BY t.started_at DESC LIMIT {NEWEST_BLOCKED}"
            );
            let rows = db.all(sql!(blocked, table, until, since)).await?;
            self.blocked = rows.iter().map(RunPlace::read).collect::<Result<_>>()?;
        }
        Ok(())
    }
}

impl CheckState {
    fn of(check: CheckReport) -> Self {
        let blocks = check.blocks();
        let CheckReport { name, rule, rule_version, owner, severity, gate, status, evaluated, failed, .. } = check;
        let result = FailingCheck { name, rule, rule_version, owner, severity, gate, status, evaluated, failed };
        Self { result, level: check.level, score: check.score, blocks }
    }
}
