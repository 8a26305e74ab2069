//! An alert in words, for Slack.

use assay_model::{Status, grouped};
use serde_json::{Value, json};

use super::shapes::{Alert, AlertEvent};
use crate::results::{FailingCheck, Health};

/// Slack refuses a longer section.
const SECTION_CHARACTERS: usize = 3000;

pub(super) fn for_slack(alert: &Alert) -> Value {
    let state = match (alert.event, alert.health) {
        (AlertEvent::Test, _) => "is only a test",
        (AlertEvent::Recovered, _) => "has recovered",
        (_, Health::Blocked) => "is blocked",
        (_, Health::Error) => "could not be checked",
        _ => "is failing",
    };
    let title = format!("{} {state}", alert.table);
    let mut lines: Vec<_> = alert.checks.iter().map(|check| line(check, alert)).collect();
    lines.extend((alert.more_checks > 0).then(|| format!("and {} more", alert.more_checks)));
    if alert.health == Health::Error || lines.is_empty() {
        lines.splice(0..0, alert.reasons.iter().cloned());
    }
    // Names are people's own text. In a plain section they can't mention a channel or pose as a link.
    let details: String = [title.clone()].into_iter().chain(lines).collect::<Vec<_>>().join("\n");
    let details: String = details.chars().take(SECTION_CHARACTERS).collect();
    json!({
        "text": escape(&title),
        "blocks": [
            {"type": "section", "text": {"type": "plain_text", "text": details, "emoji": false}},
            {"type": "section", "text": {"type": "mrkdwn", "text": format!("<{}|Open in Assay>", escape(&alert.link).replace('|', "%7C"))}},
        ],
    })
}

fn line(check: &FailingCheck, alert: &Alert) -> String {
    let outcome = match (alert.event, check.status) {
        (AlertEvent::Recovered, _) => "no longer fails".to_owned(),
        (_, Status::Error) => "could not be evaluated".to_owned(),
        _ => format!("{} of {} rows failed", grouped(check.failed), grouped(check.evaluated)),
    };
    let owner = check.owner.as_ref().map(|owner| format!(", owner {owner}")).unwrap_or_default();
    format!("• {}: {outcome} (rule {} {}, {}{owner})", check.name, check.rule, check.rule_version, check.severity)
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
