//! The webhooks' routes.

use assay_store::{Db, Json, Row, sql};
use chrono::Utc;
use serde_json::json;

use super::shapes::{
    Alert, AlertDelivery, AlertDeliveryState, AlertEvent, DeliveriesQuery, EditWebhook, Webhook, WebhookPath,
    WebhookSettings, WebhookTest,
};
use super::target::Target;
use crate::audit;
use crate::http::{Call, Done, Error, Nothing, Page, PageQuery, Paging, Result};
use crate::results::Health;

const MOST_WEBHOOKS: u64 = 100;

pub(super) async fn list(call: Call, query: PageQuery, _: Nothing) -> Result<Page<Webhook>> {
    let mut page =
        Paging::new(query.limit, query.offset)?.query(&call.app, sql!("webhooks"), "number", webhook).await?;
    for webhook in &mut page.items {
        let last = sql!("SELECT * FROM deliveries WHERE webhook = $1 ORDER BY number DESC LIMIT 1", webhook.id);
        webhook.last_delivery = call.app.store.db().optional(last).await?.as_ref().map(delivery).transpose()?;
    }
    Ok(page)
}

pub(super) async fn add(call: Call, _: Nothing, settings: WebhookSettings) -> Result<Webhook> {
    settings.validate().map_err(Error::invalid)?;
    let insert = "INSERT INTO webhooks (settings) SELECT $1 WHERE (SELECT COUNT(*) FROM webhooks) < $2 RETURNING *";
    let mut db = call.app.store.write().await?;
    let row = db.optional(sql!(insert, Json(&settings), MOST_WEBHOOKS)).await?;
    let row = row.ok_or_else(|| Error::conflict(format!("there can be {MOST_WEBHOOKS} webhooks")))?;
    conclude(&call, db, "webhook.add", webhook(&row)?).await
}

pub(super) async fn edit(call: Call, path: WebhookPath, body: EditWebhook) -> Result<Webhook> {
    body.settings.validate().map_err(Error::invalid)?;
    find(&call, path.webhook).await?;
    let update =
        "UPDATE webhooks SET settings = $1, revision = revision + 1 WHERE number = $2 AND revision = $3 RETURNING *";
    let mut db = call.app.store.write().await?;
    let row = db.optional(sql!(update, Json(&body.settings), path.webhook, body.revision)).await?;
    conclude(&call, db, "webhook.edit", webhook(&row.ok_or_else(|| Error::changed("the webhook"))?)?).await
}

pub(super) async fn remove(call: Call, path: WebhookPath, _: Nothing) -> Result<Done> {
    let webhook = find(&call, path.webhook).await?;
    let mut db = call.app.store.write().await?;
    db.run(sql!("DELETE FROM webhooks WHERE number = $1", webhook.id)).await?;
    conclude(&call, db, "webhook.remove", webhook).await.map(|_| Done)
}

pub(super) async fn test(call: Call, path: WebhookPath, _: Nothing) -> Result<WebhookTest> {
    let alert = Alert {
        id: uuid::Uuid::now_v7().to_string(),
        event: AlertEvent::Test,
        at: Utc::now(),
        table: "example".to_owned(),
        owner: None,
        health: Health::Passing,
        previous_health: Health::Passing,
        reasons: Vec::new(),
        run_id: None,
        score: None,
        checks: Vec::new(),
        more_checks: 0,
        link: call.app.url.clone(),
    };
    let error = Target::send(&find(&call, path.webhook).await?.settings, &alert).await.err();
    Ok(WebhookTest { delivered: error.is_none(), error })
}

pub(super) async fn deliveries(call: Call, query: DeliveriesQuery, _: Nothing) -> Result<Page<AlertDelivery>> {
    let source = sql!("deliveries WHERE webhook = $1", find(&call, query.webhook).await?.id);
    Paging::new(query.limit, query.offset)?.query(&call.app, source, "number DESC", delivery).await
}

async fn conclude(call: &Call, mut db: Db, action: &str, webhook: Webhook) -> Result<Webhook> {
    audit::record(&mut db, &call.me.name, action, &webhook.settings.name, json!(webhook.settings)).await?;
    db.commit().await?;
    Ok(webhook)
}

async fn find(call: &Call, id: i64) -> Result<Webhook> {
    let row = call.app.store.db().optional(sql!("SELECT * FROM webhooks WHERE number = $1", id)).await?;
    webhook(&row.ok_or_else(|| Error::not_found(format!("there is no webhook {id}")))?)
}

fn webhook(row: &Row) -> Result<Webhook> {
    let settings = row.json("settings")?;
    let problem = Target::of(&settings).err();
    Ok(Webhook { id: row.get("number")?, revision: row.get("revision")?, settings, problem, last_delivery: None })
}

fn delivery(row: &Row) -> Result<AlertDelivery> {
    let state = row.word("state")?;
    Ok(AlertDelivery {
        alert: row.json("alert")?,
        state,
        attempts: row.get("attempts")?,
        next_attempt_at: (state == AlertDeliveryState::Pending).then_some(row.get("due_at")?),
        error: row.get("error")?,
    })
}
