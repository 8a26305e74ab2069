//! Read grants.

use assay_store::{Db, Row, sql};
use chrono::Utc;
use serde_json::json;

use super::shapes::{Grant, GrantPath, GrantsQuery, NewGrant};
use super::{Patterns, Person, Role, SERVICE};
use crate::audit;
use crate::http::{Call, Done, Error, Nothing, Page, Paging, Result};

const GRANTS: &str = "(SELECT g.*, u.name FROM grants g JOIN users u ON u.id = g.user_id) named";

pub(super) async fn list(call: Call, query: GrantsQuery, _: Nothing) -> Result<Page<Grant>> {
    let user = if call.me.role == Role::Admin { query.user.unwrap_or_default() } else { call.me.name };
    let source = sql!(format!("{GRANTS} WHERE ($1 = '' OR name = $1)"), user.to_lowercase());
    Paging::new(query.limit, query.offset)?.query(&call.app, source, "name, pattern", read).await
}

pub(super) async fn add(call: Call, _: Nothing, body: NewGrant) -> Result<Grant> {
    Patterns::validate(&body.pattern)?;
    let person = call.app.person(&body.user).await?;
    let mut db = call.app.store.write().await?;
    grant(&mut db, &call.me.name, &person, &body.pattern).await?;
    let find = format!("SELECT * FROM {GRANTS} WHERE user_id = $1 AND pattern = $2");
    let row = db.one(sql!(find, person.id, body.pattern.to_lowercase())).await?;
    db.commit().await?;
    read(&row)
}

/// It does nothing if the grant is there already.
pub(crate) async fn grant(db: &mut Db, actor: &str, to: &Person, pattern: &str) -> Result<()> {
    let insert =
        "INSERT INTO grants (user_id, pattern, granted_by, granted_at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING";
    if db.run(sql!(insert, to.id, pattern.to_lowercase(), actor, Utc::now())).await? > 0 {
        audit::record(db, actor, "grant.add", &to.name, json!({"pattern": pattern})).await?;
    }
    Ok(())
}

pub(super) async fn revoke(Call { app, me }: Call, path: GrantPath, _: Nothing) -> Result<Done> {
    let row = app.store.db().optional(sql!(format!("SELECT * FROM {GRANTS} WHERE id = $1"), path.grant)).await?;
    let grant = read(&row.ok_or_else(|| Error::not_found("there is no such grant"))?)?;
    if grant.user == SERVICE {
        let (mut service, registry) = (app.person(SERVICE).await?, app.registry().await?);
        service.grants.remove(&grant.pattern);
        let mut scheduled = registry.tables.values().filter(|table| table.schedule.is_some());
        scheduled.try_for_each(|table| registry.require_service_grants(&service, &table.name, &me))?;
    }
    let mut db = app.store.write().await?;
    db.run(sql!("DELETE FROM grants WHERE id = $1", grant.id)).await?;
    audit::record(&mut db, &me.name, "grant.revoke", &grant.user, json!({"pattern": grant.pattern})).await?;
    db.commit().await?;
    Ok(Done)
}

fn read(row: &Row) -> Result<Grant> {
    Ok(Grant {
        id: row.get("id")?,
        user: row.get("name")?,
        pattern: row.get("pattern")?,
        granted_by: row.get("granted_by")?,
        granted_at: row.get("granted_at")?,
    })
}
