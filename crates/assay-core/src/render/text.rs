//! The report for a terminal.

use anstyle::Style;
use assay_model::{
    BadValue, Certainty, CheckReport, Gate, GateState, Layer, Level, Report, Status, TableReport, counted, grouped,
};

use super::notes::{self, Tone};
use super::page::Page;
use super::{BOLD, DIM, GREEN, PLAIN, RED, YELLOW, wording};

/// Longer names don't push the other passed checks' figures to the right.
const NAME_WIDTH: usize = 44;
/// Of the lines under a check's name.
const DETAIL_INDENT: usize = 9;
/// Below the commonest bad values, sample rows only show where to look.
const SAMPLES_BESIDE_VALUES: usize = 3;

/// The report as text, failures first. With `colour`, it holds ANSI styles.
pub fn text(report: &Report, colour: bool) -> String {
    let mut page = Page::new(colour);
    for table in &report.tables {
        page.table(table);
        page.blank();
    }
    for error in &report.errors {
        page.line(0, &[(RED, "error:"), (PLAIN, " "), (PLAIN, error)]);
    }
    page.line(
        0,
        &[(gate_style(report.gate), wording::verdict(report)), (PLAIN, &format!(". {}.", wording::tally(report)))],
    );
    page.line(0, &[(DIM, &format!("Run {} at {}", report.run_id, report.started_at.format("%Y-%m-%d %H:%M:%S UTC")))]);
    page.text
}

/// What is known of a check besides its name, as plain lines.
pub(super) fn details(table: &TableReport, check: &CheckReport) -> String {
    let mut page = Page::new(false);
    page.details(0, table, check);
    page.text
}

pub(super) fn gate_style(gate: GateState) -> Style {
    if gate == GateState::Open { GREEN } else { RED }
}

impl Page {
    fn table(&mut self, table: &TableReport) {
        let gate = table.gate.as_str().to_uppercase();
        self.line(0, &[(BOLD, &table.name), (PLAIN, "  "), (gate_style(table.gate), &gate)]);
        if let Some(rows) = &table.rows {
            let filtered =
                if rows.filtered > 0 { format!("{} filtered, ", grouped(rows.filtered)) } else { String::new() };
            let (staged, accepted, rejected) =
                (counted(rows.staged, "row"), grouped(rows.accepted), grouped(rows.rejected));
            self.line(2, &[(PLAIN, &format!("{staged}: {filtered}{accepted} accepted, {rejected} rejected"))]);
            let accepted = wording::accepted_share(rows).map(|share| format!(", {share} of checked rows accepted"));
            self.line(2, &[(PLAIN, &format!("score {}{}", wording::score(table.score), accepted.unwrap_or_default()))]);
        }
        for note in notes::of_table(table) {
            let style = match note.tone {
                Tone::Good => GREEN,
                Tone::Caution => YELLOW,
                Tone::Bad => RED,
            };
            self.line(2, &[(style, &format!("{}:", note.label)), (PLAIN, " "), (PLAIN, &note.text)]);
        }
        // Every check of an unreadable table would only repeat the error.
        if table.rows.is_some() {
            self.problems(table);
            self.passes(table);
            self.metrics(table);
        }
    }

    fn problems(&mut self, table: &TableReport) {
        for layer in wording::problems(table).chunk_by(|a, b| a.layer == b.layer) {
            self.heading(layer[0].layer.as_str());
            for (place, check) in layer.iter().enumerate() {
                if place > 0 {
                    self.blank();
                }
                let style = if check.gate == Gate::Warn { YELLOW } else { RED };
                let status = format!("{:<5}", check.status.as_str().to_uppercase());
                let settings = format!("  {}", wording::settings(check));
                self.line(2, &[(style, &status), (PLAIN, "  "), (BOLD, &check.name), (DIM, &settings)]);
                self.details(DETAIL_INDENT, table, check);
            }
        }
    }

    fn details(&mut self, indent: usize, table: &TableReport, check: &CheckReport) {
        for line in check.description.iter().flat_map(|description| description.lines()) {
            self.line(indent, &[(DIM, line)]);
        }
        self.line(indent, &[(PLAIN, &check.message)]);
        if let Some(rates) = wording::rates(check) {
            self.line(indent, &[(PLAIN, &rates)]);
        }
        if let Some(certainty) = notes::certainty(check) {
            self.line(indent, &[(DIM, certainty)]);
        }
        let Some(why) = &check.why else { return };
        let heading = wording::why_heading(check, why);
        if let Some(heading) = &heading {
            self.commonest(indent, heading, &why.commonest);
        }
        let samples = why.samples.iter().take(if heading.is_some() { SAMPLES_BESIDE_VALUES } else { usize::MAX });
        let places: Vec<_> = samples.map(|sample| wording::sample_place(table, sample)).collect();
        let width = widest(&places);
        for (place, sample) in places.iter().zip(&why.samples) {
            self.line(indent, &[(DIM, &format!("{place:<width$}  ")), (PLAIN, &wording::sample_values(sample))]);
        }
    }

    fn commonest(&mut self, indent: usize, heading: &str, values: &[BadValue]) {
        if let [only] = values {
            return self.plain(indent, &format!("{heading}: {}", wording::bad_value(only)));
        }
        self.plain(indent, &format!("{heading}:"));
        let width = values.iter().map(|bad| grouped(bad.rows).len()).max().unwrap_or(0);
        for bad in values {
            let count = format!("{:>width$} × ", grouped(bad.rows));
            self.line(indent + 2, &[(DIM, &count), (PLAIN, &wording::bad_value(bad))]);
        }
    }

    fn passes(&mut self, table: &TableReport) {
        let passes: Vec<_> = table.checks.iter().filter(|check| check.status == Status::Pass).collect();
        if !passes.is_empty() {
            self.heading("passed");
        }
        let width = widest(passes.iter().map(|check| &check.name));
        for check in passes {
            let judged_none = check.unknown == check.evaluated;
            let is_of_table =
                check.level == Level::Dataset && (check.observed.is_some() || check.layer == Layer::Structure);
            let (first, second) = match wording::rates(check) {
                Some(rates) if !is_of_table || check.failed + check.unknown > 0 => {
                    (rates, (check.failed > 0 || judged_none || check.observed.is_some()).then_some(&check.message))
                }
                _ => (check.message.clone(), None),
            };
            let name = format!("{:<width$}  ", check.name);
            let style = if judged_none || check.certainty == Some(Certainty::Unsettled) { YELLOW } else { GREEN };
            let certainty = check.certainty.map(|certainty| format!(" ({certainty})")).unwrap_or_default();
            self.line(2, &[(style, "PASS "), (PLAIN, "  "), (PLAIN, &name), (DIM, &first), (DIM, &certainty)]);
            if let Some(message) = second {
                self.line(DETAIL_INDENT + 2, &[(PLAIN, message)]);
            }
        }
    }

    fn metrics(&mut self, table: &TableReport) {
        if !table.metrics.is_empty() {
            self.heading("metrics");
        }
        let width = widest(table.metrics.iter().map(|metric| &metric.name));
        for metric in &table.metrics {
            self.line(2, &[(PLAIN, &format!("{:<width$}  {}", metric.name, wording::metric(metric.value)))]);
        }
    }
}

fn widest<'a>(names: impl IntoIterator<Item = &'a String>) -> usize {
    names.into_iter().map(|name| name.chars().count()).filter(|&width| width <= NAME_WIDTH).max().unwrap_or(0)
}
