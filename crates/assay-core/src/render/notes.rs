//! What a report says about a table besides its checks.

use assay_model::{Certainty, CheckReport, Delivery, DeliveryStatus, TableReport, counted, grouped};

/// How a note should strike its reader.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tone {
    Good,
    Caution,
    Bad,
}

pub(super) struct Note {
    pub tone: Tone,
    pub label: &'static str,
    pub text: String,
}

/// Why a table is blocked, where its rows went, and what to try.
pub(super) fn of_table(table: &TableReport) -> Vec<Note> {
    let each = |tone, label, texts: &[String]| -> Vec<_> {
        texts.iter().map(|text| Note { tone, label, text: text.clone() }).collect()
    };
    let mut notes = Vec::from_iter(sample(table));
    notes.extend(each(Tone::Bad, "blocked", &reasons(table)));
    notes.extend(each(Tone::Bad, "error", table.error.as_slice()));
    notes.extend(table.publish.iter().map(|to| delivery("publish", to)));
    notes.extend(table.quarantine.iter().map(|to| delivery("quarantine", to)));
    notes.extend(each(Tone::Caution, "hint", &table.hints));
    notes
}

/// The reasons start with one for each check that blocks. Many of those become one, as the checks are listed anyway.
fn reasons(table: &TableReport) -> Vec<String> {
    const MOST_NAMED: usize = 3;
    let blocking = table.checks.iter().filter(|check| check.blocks()).count();
    match table.reasons.get(blocking..) {
        Some(others) if blocking > MOST_NAMED && table.rows.is_some() => {
            [&[format!("by {} below", counted(blocking as u64, "check"))], others].concat()
        }
        _ => table.reasons.clone(),
    }
}

fn sample(table: &TableReport) -> Option<Note> {
    let (judged, all) = (table.rows?.staged, table.sampled_from?);
    let text = format!("{} of {} judged; the figures are of those alone", grouped(judged), counted(all, "row"));
    Some(Note { tone: Tone::Caution, label: "sample", text })
}

fn delivery(label: &'static str, Delivery { to, status, rows, already_published, .. }: &Delivery) -> Note {
    let (tone, mut text) = match status {
        DeliveryStatus::Written => (Tone::Good, format!("{} written to {to}", counted(*rows, "row"))),
        DeliveryStatus::Unchanged => (Tone::Good, format!("nothing new for {to}")),
        DeliveryStatus::Held => (Tone::Caution, format!("{to} is left as it was")),
        DeliveryStatus::Pending => (Tone::Caution, format!("the run stopped as {to} was about to change")),
    };
    if *already_published > 0 {
        text += &format!("; it had {} already", counted(*already_published, "row"));
    }
    Note { tone, label, text }
}

/// How far a verdict on a sample holds.
pub(super) fn certainty(check: &CheckReport) -> Option<&'static str> {
    Some(match check.certainty? {
        Certainty::Settled => "settled: the other rows can't change this",
        Certainty::Estimate => "an estimate: the other rows may differ",
        Certainty::Unsettled => "unsettled: a sample can't decide this check",
    })
}
