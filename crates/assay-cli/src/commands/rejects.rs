//! `assay rejects`

use std::path::PathBuf;

use assay_core::render::{self, printable};
use assay_core::{Disposition, Error, RejectQuery};
use serde_json::json;

use super::history::HistoryArgs;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    history: HistoryArgs,
    /// List at most this many
    #[arg(long, value_name = "N", default_value_t = 50, conflicts_with_all = ["export", "set"])]
    limit: usize,
    /// Write them all to this .jsonl, .csv or .parquet file
    #[arg(long, value_name = "FILE", conflicts_with = "set")]
    export: Option<PathBuf>,
    /// Give them all this disposition: open, accepted, fixed or discarded
    #[arg(long, value_name = "DISPOSITION", requires = "reason")]
    set: Option<Disposition>,
    /// Why, for --set
    #[arg(long, value_name = "TEXT", requires = "set")]
    reason: Option<String>,
    /// Who decided, for --set [default: your user name]
    #[arg(long, value_name = "NAME", requires = "set")]
    by: Option<String>,
    #[command(flatten)]
    filter: Filter,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Which violations")]
struct Filter {
    /// Those of this run: its id, the start of one, or `last`
    #[arg(long, default_value = "last")]
    run: String,
    /// Those of every run whose evidence is still kept
    #[arg(long, conflicts_with = "run")]
    all_runs: bool,
    /// Only this table's
    #[arg(long, value_name = "NAME")]
    table: Option<String>,
    /// Only this check's, or this rule's
    #[arg(long, value_name = "NAME")]
    check: Option<String>,
    /// Only those in this source file
    #[arg(long, value_name = "PATH")]
    file: Option<String>,
    /// Only those in these rows of their file
    #[arg(long = "row", value_name = "N", value_delimiter = ',')]
    rows: Vec<u64>,
    /// Only those with this value in the table's key; repeat it for several columns
    #[arg(long, value_name = "COLUMN=VALUE", value_parser = key_value)]
    key: Vec<(String, String)>,
    /// Only those with these ids
    #[arg(long = "id", value_name = "N", value_delimiter = ',')]
    ids: Vec<u64>,
    /// Only those that are open, accepted, fixed or discarded
    #[arg(long)]
    disposition: Option<Disposition>,
}

pub fn run(args: Args) -> Result<u8, Error> {
    let (history, query, format) = (args.history.open()?, args.filter.query(), args.history.format);
    let violations = |count| assay_core::counted(count, "violation");
    if let Some(path) = &args.export {
        let count = history.export_rejects(&query, path)?;
        let text = format!("Wrote {} to {}.\n", violations(count), printable(&path.to_string_lossy()));
        format.print(|_| text, json!({"exported": count}))?;
    } else if let Some((disposition, reason)) = args.set.zip(args.reason) {
        let count = history.set_disposition(&query, disposition, &reason, args.by.as_deref())?;
        let text = format!("Marked {} as {disposition}.\n", violations(count));
        format.print(|_| text, json!({"decided": count, "disposition": disposition}))?;
    } else {
        let found = history.rejects(&query, args.limit)?;
        format.print(|colour| render::rejects(&found, colour), json!(found))?;
    }
    Ok(0)
}

impl Filter {
    fn query(self) -> RejectQuery {
        let query =
            if self.all_runs { RejectQuery::default().all_runs() } else { RejectQuery::default().run(self.run) };
        let query = self.table.into_iter().fold(query, RejectQuery::table);
        let query = self.check.into_iter().fold(query, RejectQuery::check);
        let query = self.file.into_iter().fold(query, RejectQuery::file);
        let query = self.rows.into_iter().fold(query, RejectQuery::row);
        let query = self.key.into_iter().fold(query, |query, (column, value)| query.key(column, value));
        let query = self.ids.into_iter().fold(query, RejectQuery::id);
        self.disposition.into_iter().fold(query, RejectQuery::disposition)
    }
}

fn key_value(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(column, value)| (column.into(), value.into())).ok_or("write it as order_id=1042")
}
