//! Delta tables that other writers made.

use std::fs;

use serde_json::{Value, json};

use super::{assert_has, error, project, python, report, rows_of, set_tables, unchecked};
use crate::support::Folder;

fn sorted_rows(folder: &Folder, source: Value) -> Vec<String> {
    let mut lines: Vec<_> = rows_of(folder, source).lines().map(String::from).collect();
    lines[1..].sort();
    lines
}

#[test]
fn every_version_reads_as_it_was_written() {
    let folder = project(json!({}));
    python(&folder, "
from decimal import Decimal
rows = pa.table({'id': [1, 2, 3], 'region': ['north', 'a/b c%', None], 'total': [Decimal('1.50')] * 3})
write_deltalake('a table', rows, partition_by=['region'])
DeltaTable('a table').delete('id = 1')
more = pa.table({'id': [4], 'region': ['north'], 'total': [Decimal('2.25')], 'address': [{'city': 'Oslo'}]})
write_deltalake('a table', more, mode='append', schema_mode='merge')
DeltaTable('a table').create_checkpoint()
DeltaTable('a table').update({'total': '9.99'}, predicate='id = 2')
write_deltalake('a table', pa.table({'code': ['x'], 'region': ['south']}), mode='overwrite', schema_mode='overwrite', partition_by=['region'])");
    let at = |version: i32| sorted_rows(&folder, json!({"url": "a table", "version": version}));
    assert_eq!(at(0), ["id,region,total", "1,north,1.50", "2,a/b c%,1.50", "3,,1.50"]);
    assert_eq!(at(1), ["id,region,total", "2,a/b c%,1.50", "3,,1.50"]);
    assert_eq!(at(-1), ["id,total,region,address.city", "2,9.99,a/b c%,", "3,1.50,,", "4,2.25,north,Oslo"]);
    assert_eq!(sorted_rows(&folder, json!("a table/")), ["code,region", "x,south"]);

    let checks = json!([
        {"rule": "row_count_match", "with": {"table": "before"}},
        {"rule": "not_null", "each": ["region"]},
    ]);
    let version = |version| json!({"url": "a table", "version": version});
    set_tables(&folder, json!({"t": {"source": version(1), "checks": checks}, "before": {"source": version(0)}}));
    let table = &report(&folder, "check", 1)["tables"][0];
    assert_eq!((&table["checks"][0]["status"], &table["checks"][1]["failed"]), (&json!("fail"), &json!(1)));
    assert_eq!(table["sources"][0]["path"], "a table@v1");

    let failure = |source| {
        set_tables(&folder, json!({"t": unchecked(source)}));
        error(&folder, "check")
    };
    assert_has(&failure(version(5)), &["no version 5", "the latest is 4"]);
    assert_has(&failure(json!("a table/*/*.parquet")), &["deleted rows"]);
    assert_has(&failure(json!({"url": "rows.csv", "version": 0})), &["no Delta table"]);
}

#[test]
fn deletion_vectors_and_renamed_columns_are_obeyed() {
    let folder = project(json!({}));
    // `deltalake` writes neither, so the log is made here as Delta's protocol lays it down.
    python(
        &folder,
        r#"
import json, os, struct, zlib
os.makedirs('t/_delta_log')
pa.parquet.write_table(pa.table({'col-1': range(20_000)}), 't/a.parquet')
deleted = [0, 8192, 19_999]
bitmap = struct.pack('<IQI', 1681511377, 1, 0) + struct.pack('<IIHHI3H', 12346, 1, 0, 2, 16, *deleted)
open('t/deleted.bin', 'wb').write(b'\x01' + struct.pack('>I', len(bitmap)) + bitmap + struct.pack('>I', zlib.crc32(bitmap)))
vector = {'storageType': 'p', 'pathOrInlineDv': 'file://' + os.path.abspath('t/deleted.bin'), 'offset': 1, 'sizeInBytes': len(bitmap), 'cardinality': 3}
mapping = {'delta.columnMapping.id': 1, 'delta.columnMapping.physicalName': 'col-1'}
schema = {'type': 'struct', 'fields': [{'name': 'id', 'type': 'long', 'nullable': True, 'metadata': mapping}]}
features = ['deletionVectors', 'columnMapping']
actions = [
    {'protocol': {'minReaderVersion': 3, 'minWriterVersion': 7, 'readerFeatures': features, 'writerFeatures': features}},
    {'metaData': {'id': 't', 'format': {'provider': 'parquet', 'options': {}}, 'schemaString': json.dumps(schema), 'partitionColumns': [],
        'configuration': {'delta.columnMapping.mode': 'name', 'delta.columnMapping.maxColumnId': '1'}}},
    {'add': {'path': 'a.parquet', 'partitionValues': {}, 'size': os.path.getsize('t/a.parquet'), 'modificationTime': 0,
        'dataChange': True, 'stats': '{"numRecords": 20000}', 'deletionVector': vector}},
]
open(f't/_delta_log/{0:020}.json', 'w').write('\n'.join(map(json.dumps, actions)))"#,
    );
    let live = (0..20_000).filter(|id| ![0, 8192, 19_999].contains(id)).map(|id| format!("{id}\n"));
    assert!(rows_of(&folder, json!("t")) == "id\n".to_owned() + &live.collect::<String>());
}

#[test]
fn a_missing_or_damaged_file_is_exit_3_even_when_no_column_is_read() {
    let folder = project(json!({"t": unchecked(json!("t"))}));
    python(&folder, "write_deltalake('t', pa.table({'id': [1, 2]}))");
    assert_eq!(report(&folder, "check", 0)["tables"][0]["rows"]["staged"], 2);
    let mut paths = fs::read_dir(folder.path("t")).unwrap().map(|entry| entry.unwrap().path());
    let file = paths.find(|path| path.is_file()).unwrap();
    fs::write(&file, "PAR1").unwrap();
    assert_has(&error(&folder, "check"), &["t@v0", "can't be read"]);
    fs::remove_file(&file).unwrap();
    assert_has(&error(&folder, "check"), &["t@v0", "can't be read"]);
    folder.write("t/_delta_log/00000000000000000001.json", "{\"add\": ");
    error(&folder, "check");
}
