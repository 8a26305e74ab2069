use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use croner::Cron;
use croner::parser::{CronParser, Seconds};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::is_default;

/// When a server runs a table.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Schedule {
    /// Minute, hour, day of the month, month and day of the week, as in `30 6 * * 1-5`. Seconds may come first.
    pub cron: String,
    /// An IANA time zone, such as Europe/Berlin. By default UTC.
    #[serde(default = "utc")]
    pub time_zone: String,
    /// Whether the run also publishes and quarantines, as `assay run` does.
    #[serde(default, skip_serializing_if = "is_default")]
    pub publish: bool,
}

fn utc() -> String {
    "UTC".to_owned()
}

impl Schedule {
    /// Its first time after `time`, or what is wrong with it.
    pub fn next_after(&self, time: DateTime<Utc>) -> Result<DateTime<Utc>, String> {
        let (cron, zone) = self.parse()?;
        let next = cron.find_next_occurrence(&time.with_timezone(&zone), false);
        next.map(|next| next.to_utc()).map_err(|_| format!("`{}` names a time that never comes", self.cron))
    }

    fn parse(&self) -> Result<(Cron, Tz), String> {
        let Self { cron, time_zone, .. } = self;
        let parsed = CronParser::builder().seconds(Seconds::Optional).build().parse(cron);
        let zone = time_zone.parse().map_err(|_| format!("`{time_zone}` is not a time zone such as Europe/Berlin"));
        Ok((parsed.map_err(|error| format!("`{cron}` is not a cron schedule: {error}"))?, zone?))
    }
}
