//! Destinations, apart from any run.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use arrow::array::AsArray;
use arrow::buffer::BooleanBuffer;
use arrow::datatypes::DataType;
use assay_io::convert::widen;
use assay_io::write::{Batch, Columns, Destination, Ledger, Output, Placement, Readers, WriteError, fill, load_id};
use assay_io::{LoadOptions, Source, Table};
use assay_model::{ColumnSettings, ColumnType, SourceSpec};
use tempfile::TempDir;

fn spec(root: &Path, location: &str) -> SourceSpec {
    SourceSpec { location: location.into(), root: root.into(), ..SourceSpec::default() }
}

fn open(root: &Path, location: &str, types: &[(&str, ColumnType)]) -> Table {
    let declare =
        |&(name, to): &(&str, _)| (name.into(), ColumnSettings { column_type: Some(to), ..Default::default() });
    let source = Source::open(&spec(root, location), &types.iter().map(declare).collect()).unwrap();
    let all: Vec<_> = (0..source.names().len()).collect();
    source.load(&all, &LoadOptions::default()).unwrap()
}

/// Appends all of a CSV text as the load `name`.
fn append_typed(root: &Path, to: &str, name: &str, csv: &str, types: &[(&str, ColumnType)]) -> Result<(), WriteError> {
    fs::write(root.join("in.csv"), csv).unwrap();
    let table = open(root, "in.csv", types);
    let locked = Destination::new(root, to).unwrap().lock(&|| false)?;
    let contents = locked.contents()?;
    let columns = Columns::accepted(&table, locked.destination(), contents.schema.as_ref())?;
    let mut writer = locked.stage(columns.schema([]), Placement::Append(&contents), Readers::Usual)?;
    let pick =
        |batch: Batch| columns.take(batch.cells, &BooleanBuffer::new_set(batch.cells[0].values().len())).map(Some);
    fill(&table, &|_| true, vec![Output { writer: &mut writer, pick: &pick }], &|| false)?;
    let mut ledger = Ledger::default();
    ledger.add(name, &(1..=table.rows()).collect());
    let staged = writer.finish(Some(&ledger))?;
    assert_eq!(staged.rows(), table.rows());
    staged.commit()
}

fn append(root: &Path, to: &str, name: &str, csv: &str) {
    append_typed(root, to, name, csv, &[]).unwrap();
}

fn first_column(root: &Path, location: &str) -> (DataType, Vec<String>) {
    let table = open(root, location, &[]);
    let batches = (0..table.parts().len()).flat_map(|part| table.read(part, &[0]).unwrap());
    let texts = batches.flat_map(|cells| {
        let text = widen(&cells.unwrap()[0].text());
        text.as_string_view().iter().map(|text| text.unwrap_or("NULL").to_owned()).collect::<Vec<_>>()
    });
    (table.column(0).unwrap().data_type.clone(), texts.collect())
}

fn loads(root: &Path, to: &str) -> Vec<&'static str> {
    let ledger = Destination::new(root, to).unwrap().lock(&|| false).unwrap().contents().unwrap().ledger;
    ["a", "b", "c"].into_iter().filter(|load| ledger.rows(load).is_some()).collect()
}

#[test]
fn rows_keep_their_order_across_threads_and_appends() {
    let numbers = |range: std::ops::Range<u32>| range.map(|number| number.to_string()).collect::<Vec<_>>();
    for to in ["out.parquet", "out.csv", "out.tsv", "out/"] {
        let root = TempDir::new().unwrap();
        append(root.path(), to, "a", &format!("n\n{}\n", numbers(0..5).join("\n")));
        append(root.path(), to, "b", &format!("n\n{}\n", numbers(5..350_000).join("\n")));
        assert!(first_column(root.path(), to).1 == numbers(0..350_000), "{to}");
        assert_eq!(loads(root.path(), to), ["a", "b"]);
    }
}

#[test]
fn csv_keeps_text_as_it_arrived_and_aligns_columns_by_name() {
    let root = TempDir::new().unwrap();
    append(root.path(), "out.csv", "a", "price,note\n1.50,\"a,\"\"b\"\"\nc\"\n2.5,\n");
    append(root.path(), "out.csv", "b", "Note,price\n=1+1,007\n");
    let written = fs::read_to_string(root.path().join("out.csv")).unwrap();
    assert_eq!(written, "price,note\n1.50,\"a,\"\"b\"\"\nc\"\n2.5,\n007,=1+1\n");
}

#[test]
fn a_published_type_widens_only_when_it_must() {
    let root = TempDir::new().unwrap();
    let root = root.path();
    append(root, "out.parquet", "a", "n,other\n12,x\n");
    append(root, "out.parquet", "b", "n,other\n,x\n");
    append(root, "out.parquet", "b", "n,other\n13.0,x\n");
    assert_eq!(first_column(root, "out.parquet"), (DataType::Int64, ["12", "NULL", "13"].map(String::from).into()));
    append(root, "out.parquet", "c", "n,other\n12.75,7\n");
    assert_eq!(first_column(root, "out.parquet").1, ["12.00", "NULL", "13.00", "12.75"]);
    assert_eq!(loads(root, "out.parquet"), ["a", "b", "c"]);
}

#[test]
fn a_value_that_the_published_type_would_change_is_refused_until_a_type_is_declared() {
    let root = TempDir::new().unwrap();
    let root = root.path();
    append(root, "out.parquet", "a", "zip\n12345\n");
    let error = append_typed(root, "out.parquet", "b", "zip\n01234\n", &[]).unwrap_err().to_string();
    assert!(error.contains("out.parquet") && error.contains("`zip`") && !error.contains("1234"), "{error}");
    assert_eq!(fs::read_dir(root).unwrap().count(), 2, "no hidden file stays");
    append_typed(root, "out.parquet", "b", "zip\n01234\n", &[("zip", ColumnType::String)]).unwrap();
    assert_eq!(first_column(root, "out.parquet").1, ["12345", "01234"]);
}

#[test]
fn a_number_never_becomes_a_date_or_a_boolean() {
    for (first, second) in [("2026-01-31", "46035"), ("46035", "2026-01-31"), ("true", "1")] {
        let root = TempDir::new().unwrap();
        append(root.path(), "out.parquet", "a", &format!("x\n{first}\n"));
        let refused = append_typed(root.path(), "out.parquet", "b", &format!("x\n{second}\n"), &[]);
        assert!(refused.unwrap_err().to_string().contains("can't hold"), "{second} after {first}");
    }
}

#[test]
fn other_columns_are_refused() {
    let root = TempDir::new().unwrap();
    append(root.path(), "out.csv", "a", "id,name\n1,x\n");
    let error = append_typed(root.path(), "out.csv", "b", "id,title\n2,y\n", &[]).unwrap_err().to_string();
    assert!(error.ends_with("they lack `name` and add `title`"), "{error}");
}

#[test]
fn a_csv_ledger_follows_what_happens_to_its_file() {
    let root = TempDir::new().unwrap();
    let (root, file) = (root.path(), root.path().join("out.csv"));
    append(root, "out.csv", "a", "n\n1\n");
    append(root, "out.csv", "b", "n\n2\n");
    let after = |text: &str| fs::write(&file, text).map(|()| loads(root, "out.csv")).unwrap();
    assert_eq!(after("n\n1\n"), ["a"], "as when a run dies between the ledger's commit and the file's");
    assert_eq!(after("n\n1\n2\n"), ["a", "b"]);
    assert_eq!(after("n\n"), [""; 0]);
    assert_eq!(after("n\n2"), ["a", "b"], "an edit doesn't make loads new again");
    append(root, "out.csv", "c", "n\n3\n");
    assert_eq!(fs::read_to_string(&file).unwrap(), "n\n2\n3\n");
    fs::remove_file(&file).unwrap();
    assert_eq!(loads(root, "out.csv"), [""; 0]);
}

#[test]
fn a_link_is_written_through_and_permissions_stay() {
    let root = TempDir::new().unwrap();
    let real = root.path().join("real.csv");
    fs::write(&real, "n\n1\n").unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real.csv", root.path().join("out.csv")).unwrap();
    append(root.path(), "out.csv", "a", "n\n2\n");
    assert_eq!(fs::read_to_string(&real).unwrap(), "n\n1\n2\n");
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_second_writer_waits_and_can_be_cancelled() {
    let root = TempDir::new().unwrap();
    let destination = Destination::new(root.path(), "out.parquet").unwrap();
    let held = destination.lock(&|| false).unwrap();
    assert!(matches!(destination.lock(&|| true), Err(WriteError::Cancelled)));
    drop(held);
    destination.lock(&|| true).unwrap();
}

#[test]
fn a_source_is_recognised_through_links_globs_and_folders() {
    let root = TempDir::new().unwrap();
    let root = root.path();
    fs::create_dir(root.join("in")).unwrap();
    fs::write(root.join("in/a.csv"), "n\n1\n").unwrap();
    fs::write(root.join("elsewhere.csv"), "n\n1\n").unwrap();
    fs::hard_link(root.join("in/a.csv"), root.join("hard.csv")).unwrap();
    for (target, link) in
        [("in", "alias"), ("in/a.csv", "soft.csv"), ("../elsewhere.csv", "in/b.csv"), ("in/new.csv", "dangling.csv")]
    {
        symlink(target, root.join(link)).unwrap();
    }
    for (source, to, is_read) in [
        ("in/a.csv", "./in/../in/a.csv", true),
        ("in/a.csv", "alias/a.csv", true),
        ("in/a.csv", "soft.csv", true),
        ("soft.csv", "hard.csv", true),
        ("in/a.csv", "in/", true),
        ("in", "in/deep/new.parquet", true),
        ("in", "elsewhere.csv", true),
        ("in", "dangling.csv", true),
        ("alias/*.csv", "in/new.csv", true),
        ("**/*.parquet", "out/", true),
        ("i*", "in/new.csv", true),
        ("not-yet.csv", "not-yet.csv", true),
        ("in/*.csv", "in/new.parquet", false),
        ("in/*.csv", "in/clean/new.csv", false),
        ("in", "inbox/new.csv", false),
        ("in/a.csv", "in/c.csv", false),
    ] {
        assert_eq!(Destination::new(root, to).unwrap().is_read_by(&spec(root, source)), is_read, "{source} and {to}");
    }
}

#[test]
fn a_load_is_named_by_its_content_and_its_partition() {
    let root = TempDir::new().unwrap();
    for file in ["flat/a.csv", "flat/b.csv", "hive/day=1/a.csv", "hive/day=2/a.csv"] {
        fs::create_dir_all(root.path().join(file).parent().unwrap()).unwrap();
        fs::write(root.path().join(file), "n\n1\n").unwrap();
    }
    let ids = |folder| [0, 1].map(|file| load_id(&open(root.path(), folder, &[]), file, None).unwrap());
    assert_eq!(ids("flat"), ["6ff2d84956e507dade83da732a88aa6fa02712d03af8c515633f674de9fd42bd"; 2]);
    assert_ne!(ids("hive")[0], ids("hive")[1]);
}
