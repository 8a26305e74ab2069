//! The report as one page that needs no network and no script.

use assay_model::{CheckReport, Gate, Report, Status, TableReport, Why, counted, grouped};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::notes::{self, Tone};
use super::{printable, wording};

const STYLE: &str = include_str!("report.css");

/// The report as a self-contained HTML page.
pub fn html(report: &Report) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { "Assay: " (wording::verdict(report).to_lowercase()) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                header class=(report.gate) {
                    p.brand { "Assay" }
                    h1 { (wording::verdict(report)) }
                    p { (wording::tally(report)) }
                    p.quiet { "Run " code { (report.run_id) } " at " (report.started_at.format("%Y-%m-%d %H:%M:%S UTC")) }
                    @for error in &report.errors { (note(Tone::Bad, "error", error)) }
                    @if report.tables.len() > 1 {
                        nav {
                            @for (place, table) in report.tables.iter().enumerate() {
                                a class={"badge " (table.gate)} href={"#table-" (place)} {
                                    (printable(&table.name)) ": " (table.gate)
                                }
                            }
                        }
                    }
                }
                main { @for (place, report) in report.tables.iter().enumerate() { (table(place, report)) } }
            }
        }
    };
    page.into_string() + "\n"
}

fn table(place: usize, table: &TableReport) -> Markup {
    let passes: Vec<_> = table.checks.iter().filter(|check| check.status == Status::Pass).collect();
    let problems = if table.rows.is_some() { wording::problems(table) } else { Vec::new() };
    html! {
        section id={"table-" (place)} {
            h2 { (printable(&table.name)) " " span class={"badge " (table.gate)} { (table.gate) } }
            (figures(table))
            @for note in notes::of_table(table) { (self::note(note.tone, note.label, &note.text)) }
            @for layer in problems.chunk_by(|a, b| a.layer == b.layer) {
                h3 { (layer[0].layer) }
                @for check in layer { (problem(table, check)) }
            }
            @if !passes.is_empty() {
                details open[problems.is_empty()] { summary { (counted(passes.len() as u64, "check")) " passed" } (passed(&passes)) }
            }
            @if !table.metrics.is_empty() {
                details open {
                    summary { "Metrics" }
                    table { @for metric in &table.metrics {
                        tr { td { code { (printable(&metric.name)) } } td.number { (wording::metric(metric.value)) } }
                    } }
                }
            }
            @if !table.sources.is_empty() {
                details {
                    summary { (counted(table.sources.len() as u64, "file")) " read" }
                    table { @for file in &table.sources {
                        tr {
                            td { code { (printable(&file.path)) } }
                            td.number { (counted(file.rows, "row")) }
                            td.number { (counted(file.bytes, "byte")) }
                        }
                    } }
                }
            }
        }
    }
}

fn note(tone: Tone, label: &str, text: &str) -> Markup {
    let class = match tone {
        Tone::Good => "open",
        Tone::Caution => "warn",
        Tone::Bad => "blocked",
    };
    html! { p class={"note " (class)} { b { (label) ": " } (printable(text)) } }
}

fn figures(table: &TableReport) -> Markup {
    let Some(rows) = &table.rows else { return html! {} };
    let parts = [("accepted", rows.accepted), ("rejected", rows.rejected), ("filtered", rows.filtered)];
    html! {
        dl.figures {
            div { dt { "score" } dd { (wording::score(table.score)) } }
            @if let Some(share) = wording::accepted_share(rows) { div { dt { "accepted share" } dd { (share) } } }
            div { dt { "rows" } dd { (grouped(rows.staged)) } }
            @for (name, count) in parts { div { dt { i class=(name) {} (name) } dd { (grouped(count)) } } }
        }
        div.split aria-hidden="true" {
            @for (name, count) in parts { @if count > 0 { span class=(name) style={"flex-grow:" (count)} {} } }
        }
    }
}

fn problem(table: &TableReport, check: &CheckReport) -> Markup {
    let tone = if check.gate == Gate::Warn { "warn" } else { "blocked" };
    html! {
        article class=(tone) {
            h4 { span class={"badge " (tone)} { (check.status) } " " code { (printable(&check.name)) } }
            p.quiet { (printable(&wording::settings(check))) }
            @if let Some(description) = &check.description { p.quiet { @for line in description.lines() { (printable(line)) " " } } }
            p.message { (printable(&check.message)) }
            @if let Some(rates) = wording::rates(check) { p { (rates) } }
            @if let Some(certainty) = notes::certainty(check) { p.quiet { (certainty) } }
            @if let Some(why) = &check.why { (evidence(table, check, why)) }
        }
    }
}

fn evidence(table: &TableReport, check: &CheckReport, why: &Why) -> Markup {
    html! {
        div.evidence {
            @if let Some(heading) = wording::why_heading(check, why) {
                table {
                    caption { (printable(&heading)) }
                    @for bad in &why.commonest {
                        tr { td.place { (counted(bad.rows, "row")) } td { code { (printable(&wording::bad_value(bad))) } } }
                    }
                }
            }
            @if !why.samples.is_empty() {
                table {
                    caption { "Sample rows" }
                    @for sample in &why.samples {
                        tr {
                            td.place { (printable(&wording::sample_place(table, sample))) }
                            td { code { (printable(&wording::sample_values(sample))) } }
                        }
                    }
                }
            }
        }
    }
}

fn passed(checks: &[&CheckReport]) -> Markup {
    html! {
        table {
            tr { th { "check" } th.number { "pass rate" } th.number { "unknown" } th.number { "needs" } th { "result" } }
            @for check in checks {
                tr {
                    td { code { (printable(&check.name)) } }
                    @for figure in [wording::pass_rate(check), wording::unknown_rate(check), wording::bar(check)] {
                        td.number { (figure.as_deref().unwrap_or("–")) }
                    }
                    td {
                        (printable(&check.message))
                        @if let Some(certainty) = notes::certainty(check) { p.quiet { (certainty) } }
                    }
                }
            }
        }
    }
}
