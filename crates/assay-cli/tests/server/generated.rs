use std::path::Path;

use crate::support::Site;

#[test]
fn the_openapi_document_is_current() {
    let served = Site::with(&[]).serve().anonymous().page("/api/openapi.json").text;
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../schema/openapi.json");
    if std::env::var_os("ASSAY_GENERATE").is_some() {
        std::fs::write(&file, &served).unwrap();
    }
    assert!(std::fs::read_to_string(file).unwrap() == served, "schema/openapi.json is stale: run scripts/generate");
}
