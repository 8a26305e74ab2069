//! The reject table and replays, for a terminal.

use assay_model::{SampleRow, counted, grouped};

use super::page::Page;
use super::{BOLD, DIM, GREEN, PLAIN, RED, wording};
use crate::{Reject, Rejects, Replayed};

/// How many of the rows that still fail are shown.
const SHOWN_ROWS: usize = 20;

/// Violations, under their runs.
pub fn rejects(found: &Rejects, colour: bool) -> String {
    let mut page = Page::new(colour);
    for run in found.rejects.chunk_by(|a, b| a.run_id == b.run_id) {
        page.line(0, &[(BOLD, &format!("Run {}", run[0].run_id))]);
        page.grid(2, &["id", "table", "file", "row", "check", "values", "disposition"], run.iter().map(cells));
        page.blank();
    }
    let shown = found.rejects.len() as u64;
    let part = if shown < found.total { format!("; {} shown", grouped(shown)) } else { String::new() };
    page.plain(0, &format!("{}{part}.", counted(found.total, "violation")));
    page.text
}

fn cells(reject: &Reject) -> Vec<String> {
    let (key, values) = (reject.key.clone().unwrap_or_default(), reject.values.clone().unwrap_or_default());
    let values = wording::sample_values(&SampleRow::new(0, key, values, reject.detail.clone()));
    let disposition = match (&reject.decided_by, &reject.reason) {
        (Some(by), Some(reason)) => format!("{} by {by}: {reason}", reject.disposition),
        _ => reject.disposition.to_string(),
    };
    let (file, row) = (reject.file.clone().unwrap_or("-".into()), reject.row.map_or("-".into(), |row| row.to_string()));
    vec![reject.id.to_string(), reject.table.clone(), file, row, reject.check.clone(), values, disposition]
}

/// What came of a replay.
pub fn replayed(replayed: &Replayed, colour: bool) -> String {
    let mut page = Page::new(colour);
    page.line(0, &[(BOLD, &replayed.table), (PLAIN, &format!("  {} replayed", counted(replayed.rows, "row")))]);
    page.line(2, &[(GREEN, &format!("{} appended to {}", grouped(replayed.published), replayed.to))]);
    let others = [
        (PLAIN, replayed.already_published, "there already"),
        (PLAIN, replayed.repeated, "passed over, as repeats of an earlier row"),
        (PLAIN, replayed.filtered, "left out by the table's filter"),
        (RED, replayed.rejected, "still rejected"),
    ];
    for (style, count, what) in others.into_iter().filter(|(_, count, _)| *count > 0) {
        page.line(2, &[(style, &format!("{} {what}", grouped(count)))]);
    }
    for row in replayed.still_failing.iter().take(SHOWN_ROWS) {
        page.line(4, &[(DIM, &format!("source row {}  ", row.row)), (PLAIN, &row.checks.join(", "))]);
    }
    if replayed.rejected > SHOWN_ROWS as u64 {
        page.line(4, &[(DIM, &format!("and {} more", grouped(replayed.rejected - SHOWN_ROWS as u64)))]);
    }
    page.plain(2, &format!("{} closed", counted(replayed.closed_violations, "violation")));
    if replayed.is_temporary && replayed.published > 0 {
        page.plain(2, "hint: the next `assay run` replaces these rows; correct the source too, or use `mode: append`");
    }
    if !replayed.skipped_checks.is_empty() {
        page.line(2, &[(DIM, &format!("not run, as they judge a whole load: {}", replayed.skipped_checks.join(", ")))]);
    }
    page.text
}
