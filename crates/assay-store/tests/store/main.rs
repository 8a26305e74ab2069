//! One suite for both databases: each test runs on a new SQLite file, and on a new database of a real PostgreSQL.

/// Declares tests that take a new, empty store's location.
macro_rules! on_both {
    ($($test:ident),* $(,)?) => {
        mod on_sqlite {
            $(#[tokio::test(flavor = "multi_thread")]
            async fn $test() {
                let folder = tempfile::tempdir().unwrap();
                super::$test(assay_store::Location::Sqlite(folder.path().join("a b?#%/history.sqlite"))).await
            })*
        }
        mod on_postgres {
            $(#[tokio::test(flavor = "multi_thread")]
            async fn $test() {
                super::$test(assay_testing::postgres::new_database().parse().unwrap()).await
            })*
        }
    };
}

mod decisions;
mod opening;
mod runs;
mod support;
