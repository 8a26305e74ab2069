//! Publishing rejected rows once they pass.

use assay_core::Replayed;
use assay_model::definition::WrittenProject;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::shapes::{ReplayRequest, ReplayResult, StillFailing};
use crate::audit;
use crate::http::{Call, Error, Result};
use crate::registry::{Draft, TablePath};
use crate::worker::{Context, Task};

const CORRECTIONS: &str = "corrections.csv";

pub(super) async fn replay(call: Call, path: TablePath, body: ReplayRequest) -> Result<ReplayResult> {
    let project = call.app.registry().await?.compose(&call.me, Draft::table(&path.table))?.written;
    let task = Replay { project, table: path.table.clone(), corrections: body.corrections, by: call.me.name.clone() };
    // It goes on if the caller hangs up, so that no rows are published without an entry in the audit log.
    let replayed = call.app.clone().tasks.spawn(async move {
        let result = call.app.workers.call(task).await?;
        let details = json!({"rows": result.rows, "published": result.published, "rejected": result.rejected});
        audit::record(&mut call.app.store.db(), &call.me.name, "table.replay", &path.table, details).await?;
        Ok(result)
    });
    replayed.await.map_err(|_| Error::unavailable("the replay was cut short; it is safe to repeat"))?
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Replay {
    project: WrittenProject,
    table: String,
    corrections: Option<String>,
    by: String,
}

impl Task for Replay {
    const NAME: &'static str = "replay";
    type Output = ReplayResult;

    fn run(self, context: &Context) -> std::result::Result<ReplayResult, assay_core::Error> {
        use assay_core::Error::{Io, Usage};
        let (project, options) = (context.project(&self.project)?, context.options().table(self.table).by(self.by));
        let Some(corrections) = self.corrections else {
            return assay_core::replay(&project, None, &options).map(result);
        };

        let unwritable = |error| Io(format!("cannot keep the corrections: {error}"));
        let folder = tempfile::tempdir().map_err(unwritable)?;
        let path = folder.path().join(CORRECTIONS);
        std::fs::write(&path, corrections).map_err(unwritable)?;
        match assay_core::replay_named(&project, Some((CORRECTIONS.to_owned(), &path)), &options) {
            // A file that can't be read is the sender's mistake.
            Err(Io(why) | Usage(why)) if why.contains(CORRECTIONS) => {
                Err(Usage(why.replace(&path.display().to_string(), CORRECTIONS)))
            }
            other => other.map(result),
        }
    }
}

fn result(replayed: Replayed) -> ReplayResult {
    let failing = replayed.still_failing.into_iter();
    ReplayResult {
        rows: replayed.rows,
        published: replayed.published,
        already_published: replayed.already_published,
        repeated: replayed.repeated,
        filtered: replayed.filtered,
        rejected: replayed.rejected,
        still_failing: failing.map(|row| StillFailing { row: row.row, load: row.load, checks: row.checks }).collect(),
        closed_violations: replayed.closed_violations,
        skipped_checks: replayed.skipped_checks,
    }
}
