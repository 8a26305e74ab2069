use std::os::unix::fs::PermissionsExt;

use assay_store::{Location, RunFilter, Store, StoreError};

use crate::support::{day, execute, record};
use assay_testing::postgres::{self, PASSWORD};

on_both!(first_starts_at_once_make_one_store, a_newer_store_is_refused_and_left_alone);

async fn first_starts_at_once_make_one_store(location: Location) {
    let start = |number| {
        let location = location.clone();
        tokio::spawn(async move {
            let store = Store::open(&location).await.unwrap();
            record(&store, &format!("run{number}"), day(1), 0).await;
            store.close().await;
            store.id().to_owned()
        })
    };
    let starts: Vec<_> = (0..8).map(start).collect();
    let store = Store::open(&location).await.unwrap();
    for start in starts {
        assert_eq!(start.await.unwrap(), store.id());
    }
    assert_eq!(store.runs(&RunFilter { limit: 100, ..RunFilter::default() }).await.unwrap().len(), 8);
}

async fn a_newer_store_is_refused_and_left_alone(location: Location) {
    Store::open(&location).await.unwrap().close().await;
    execute(&location, "UPDATE assay_store SET version = 99").await;
    for _ in 0..2 {
        let error = Store::open(&location).await.unwrap_err();
        assert!(matches!(error, StoreError::Newer(99)), "{error}");
        assert!(error.to_string().contains("upgrade Assay"));
    }
}

#[tokio::test]
async fn a_sqlite_store_is_private() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(&Location::Sqlite(folder.path().join("history.sqlite"))).await.unwrap();
    record(&store, "a", day(1), 1).await;
    let modes: Vec<_> = folder
        .path()
        .read_dir()
        .unwrap()
        .map(|file| file.unwrap().metadata().unwrap().permissions().mode() & 0o777)
        .collect();
    assert_eq!(modes, [0o600; 3], "the database, its log and the log's index");
}

#[tokio::test]
async fn a_file_that_is_no_database_is_refused_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let (file, text) = (folder.path().join("orders.csv"), "id,amount\n1,2\n".repeat(100));
    std::fs::write(&file, &text).unwrap();
    let error = Store::open(&Location::Sqlite(file.clone())).await.unwrap_err();
    assert!(error.to_string().contains("not a database"), "{error}");
    assert_eq!(std::fs::read_to_string(file).unwrap(), text);
}

#[tokio::test]
async fn a_refused_password_is_not_shown() {
    let location: Location = postgres::new_database().replace(PASSWORD, "wrong-secret").parse().unwrap();
    let error = Store::open(&location).await.unwrap_err();
    let said = format!("{error} {error:?} {location} {location:?}");
    assert!(said.contains("password authentication failed") && !said.contains("wrong-secret"), "{said}");
}

#[test]
fn no_address_shows_its_password() {
    for address in [
        "postgres://me:secret@127.0.0.1/shop",
        "postgres://127.0.0.1/shop?password=secret",
        "postgres://me:x/secret@127.0.0.1/shop",
        "postgres://me:12/secret@127.0.0.1/shop",
        "postgres://me:/secret@127.0.0.1/shop",
        "postgres://me:a@b/secret@127.0.0.1/shop",
        "mysql://me:secret@127.0.0.1/shop",
        "host=127.0.0.1 password=secret",
    ] {
        let said = address.parse::<Location>().map_or_else(|error| error.to_string(), |location| location.to_string());
        assert!(!said.contains("secret"), "{said}");
    }
}
