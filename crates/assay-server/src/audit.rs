//! Who changed what. The database refuses to change or remove an entry.

use assay_store::{Db, Json, Row, sql};
use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::http::{Call, Nothing, Page, Paging, Result, Routes};
use crate::people::Role;

pub(crate) fn routes(routes: &mut Routes) {
    routes.get("/audit", Role::Admin, "List the audit log, newest first", list);
}

/// Give it the transaction that makes the change, so that neither lasts without the other.
pub(crate) async fn record(db: &mut Db, actor: &str, action: &str, subject: &str, details: Value) -> Result<()> {
    let insert = "INSERT INTO audit (at, actor, action, subject, details) VALUES ($1, $2, $3, $4, $5)";
    db.run(sql!(insert, Utc::now(), actor, action, subject, Json(details))).await?;
    Ok(())
}

#[derive(Deserialize, JsonSchema)]
struct AuditQuery {
    /// Only entries with this in their actor, action or subject.
    search: Option<String>,
    limit: Option<u32>,
    offset: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
struct AuditEntry {
    id: i64,
    at: DateTime<Utc>,
    actor: String,
    /// Such as `rule.approve`.
    action: String,
    subject: String,
    details: Value,
}

async fn list(call: Call, query: AuditQuery, _: Nothing) -> Result<Page<AuditEntry>> {
    const TEXT: &str = "lower(actor || ' ' || action || ' ' || subject)";
    let paging = Paging::new(query.limit, query.offset)?;
    // Unlike LIKE, this gives no character a meaning.
    let found = format!("audit WHERE ($1 = '' OR replace({TEXT}, lower($1), '') <> {TEXT})");
    let search = query.search.unwrap_or_default();
    paging.query(&call.app, sql!(found, search.trim()), "id DESC", entry).await
}

fn entry(row: &Row) -> Result<AuditEntry> {
    Ok(AuditEntry {
        id: row.get("id")?,
        at: row.get("at")?,
        actor: row.get("actor")?,
        action: row.get("action")?,
        subject: row.get("subject")?,
        details: row.json("details")?,
    })
}
