//! Reports for people and for other programs.

mod history;
mod html;
mod insight;
mod junit;
mod notes;
mod page;
mod rejects;
mod rule_tests;
mod rules;
mod text;
mod wording;

pub use history::{pruned, runs, stored_run, table_history};
pub use html::html;
pub use insight::{chores, draft, drift, marked, profile, started, suggestions};
pub use junit::junit;
pub use rejects::{rejects, replayed};
pub use rule_tests::tested;
pub use rules::{rule, rule_list};
pub use text::text;
pub use wording::printable;

use anstyle::{AnsiColor, Style};
use assay_model::Report;

/// The report as one JSON document.
pub fn json(report: &Report) -> String {
    format!("{:#}\n", serde_json::json!(report))
}

/// Writes text for a terminal, with or without ANSI styles.
#[derive(Clone, Copy)]
struct Pen {
    colour: bool,
}

impl Pen {
    /// Everything goes through here, so that no text of a user's can steer the terminal.
    fn paint(self, style: Style, text: &str) -> String {
        let text = printable(text);
        if self.colour && !style.is_plain() { format!("{style}{text}{style:#}") } else { text.into_owned() }
    }
}

const PLAIN: Style = Style::new();
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const RED: Style = AnsiColor::Red.on_default().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
const GREEN: Style = AnsiColor::Green.on_default().bold();
