//! Brings a store to this release's schema. A released migration never changes: add another.

use sqlx::{AssertSqlSafe, Executor};

use crate::{Store, StoreError};

const MIGRATIONS: &[&str] = &[
    include_str!("../migrations/001_runs.sql"),
    include_str!("../migrations/002_registry.sql"),
    include_str!("../migrations/003_schedules.sql"),
    include_str!("../migrations/004_profiles.sql"),
];

/// The newest schema that this release reads and writes.
pub const SCHEMA_VERSION: i64 = MIGRATIONS.len() as i64;

const SQLITE_APPEND_ONLY: &str = "
    CREATE TRIGGER audit_keeps_values BEFORE UPDATE ON audit BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
    CREATE TRIGGER audit_keeps_rows BEFORE DELETE ON audit BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;";
const POSTGRES_APPEND_ONLY: &str = "
    CREATE FUNCTION audit_is_append_only() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN RAISE EXCEPTION ''the audit log is append-only''; END';
    CREATE TRIGGER audit_keeps_rows BEFORE UPDATE OR DELETE OR TRUNCATE ON audit EXECUTE FUNCTION audit_is_append_only();";

const READ_VERSION: &str = "SELECT version, id FROM assay_store";

/// Applies what is missing, in one transaction, and returns the store's id.
pub(crate) async fn to_current(store: &Store) -> Result<String, StoreError> {
    // The usual start takes no write lock. Any error here comes up again below.
    if let Ok((SCHEMA_VERSION, id)) = sqlx::query_as(READ_VERSION).fetch_one(&store.pool).await {
        return Ok(id);
    }
    let mut transaction = store.begin_writing().await?;
    let serial = if store.is_sqlite {
        "INTEGER PRIMARY KEY AUTOINCREMENT"
    } else {
        // The key is "assay" in ASCII.
        transaction.execute("SELECT 1 FROM pg_advisory_xact_lock(418565087609)").await?;
        "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY"
    };
    let append_only = if store.is_sqlite { SQLITE_APPEND_ONLY } else { POSTGRES_APPEND_ONLY };
    transaction.execute("CREATE TABLE IF NOT EXISTS assay_store (version BIGINT NOT NULL, id TEXT NOT NULL)").await?;
    let found: Option<(i64, String)> = sqlx::query_as(READ_VERSION).fetch_optional(&mut *transaction).await?;
    let (version, id) = found.unwrap_or_else(|| (0, uuid::Uuid::new_v4().simple().to_string()));
    if version > SCHEMA_VERSION {
        return Err(StoreError::Newer(version));
    }
    for migration in MIGRATIONS.iter().skip(version as usize) {
        let migration = migration.replace("{serial}", serial).replace("{append_only audit}", append_only);
        transaction.execute(AssertSqlSafe(migration)).await?;
    }
    transaction.execute("DELETE FROM assay_store").await?;
    let update = sqlx::query("INSERT INTO assay_store (version, id) VALUES ($1, $2)");
    update.bind(SCHEMA_VERSION).bind(&id).execute(&mut *transaction).await?;
    transaction.commit().await?;
    Ok(id)
}
