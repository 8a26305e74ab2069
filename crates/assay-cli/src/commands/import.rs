//! `assay import`

use std::path::PathBuf;

use assay_core::Error;
use assay_core::render::printable;
use serde_json::json;

use super::TextOrJson;

#[derive(clap::Args)]
pub struct Args {
    /// dbt's property files, such as schema.yml, or contracts in the Open Data Contract Standard v3
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Where the tables are: a path with {table} in it, or a database's URL [default: data/{table}.csv]
    #[arg(long)]
    source: Option<String>,
    /// The project file to write. It must not exist
    #[arg(long, value_name = "FILE", default_value = "assay.yaml")]
    out: PathBuf,
    /// The form of the output
    #[arg(long, value_enum, default_value = "text")]
    format: TextOrJson,
}

pub fn run(args: Args) -> Result<u8, Error> {
    let imported = assay_core::import(&args.files, args.source.as_deref(), &args.out)?;
    let text = |_| {
        let notes = imported.notes.iter().map(|note| format!("  {}\n", printable(&note.to_string())));
        let (out, checks, tables) = (args.out.display(), imported.checks, imported.tables);
        format!("Wrote {out} (tables: {tables}, checks: {checks}).\n{}", notes.collect::<String>())
    };
    args.format.print(text, json!(imported)).map(|()| 0)
}
