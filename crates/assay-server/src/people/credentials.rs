//! Sessions, API tokens and set-up links. The store has only their digests.

use assay_store::{Db, Row, sql};
use axum::http::HeaderMap;
use axum::http::header::{AUTHORIZATION, COOKIE};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use chrono::{TimeDelta, Utc};
use cookie::Cookie;
use sha2::{Digest, Sha256};

use super::Person;
use crate::App;
use crate::http::{Error, Result};

pub(crate) const SESSION_COOKIE: &str = "assay_session";
pub(super) const SESSION: &str = "session";
pub(super) const TOKEN: &str = "token";
pub(super) const SETUP: &str = "setup";

pub(super) struct NewCredential<'a> {
    pub kind: &'static str,
    pub user: Option<i64>,
    pub name: &'a str,
    pub lifetime: Option<TimeDelta>,
}

impl NewCredential<'_> {
    /// Gives its secret and its row.
    pub(super) async fn issue(self, db: &mut Db) -> Result<(String, Row)> {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes).map_err(Error::internal)?;
        // The prefix lets a scanner find one that has leaked.
        let (secret, now) = (format!("assay_{}", BASE64_URL_SAFE_NO_PAD.encode(bytes)), Utc::now());
        db.run(sql!("DELETE FROM credentials WHERE expires_at < $1 AND kind <> $2", now, TOKEN)).await?;
        let insert = sql!(
            "INSERT INTO credentials (digest, kind, user_id, name, created_at, expires_at) \
             VALUES ($1, $2, $3, $4, $5, $6) RETURNING *",
            digest(&secret),
            self.kind,
            self.user,
            self.name,
            now,
            self.lifetime.map(|lifetime| now + lifetime),
        );
        Ok((secret, db.one(insert).await?))
    }
}

pub(super) fn digest(secret: &str) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(secret))
}

/// Ends an account's sessions, but for `kept`.
pub(super) async fn end_sessions(db: &mut Db, user: i64, kept: Option<i64>) -> Result<()> {
    let delete = "DELETE FROM credentials WHERE user_id = $1 AND kind = $2 AND id <> $3";
    db.run(sql!(delete, user, SESSION, kept.unwrap_or(0))).await?;
    Ok(())
}

impl App {
    /// Whose token or cookie a request has, if it is still good.
    pub(crate) async fn identify(&self, headers: &HeaderMap) -> Result<Option<Person>> {
        let Some((kind, secret)) = presented(headers) else { return Ok(None) };
        let find = sql!(
            "SELECT u.*, c.id AS credential FROM credentials c JOIN users u ON u.id = c.user_id \
             WHERE c.digest = $1 AND c.kind = $2 AND u.disabled = 0 AND (c.expires_at IS NULL OR c.expires_at > $3)",
            digest(&secret),
            kind,
            Utc::now(),
        );
        let Some(row) = self.store.db().optional(find).await? else { return Ok(None) };
        let session = (kind == SESSION).then_some(row.get("credential")?);
        Ok(Some(Person { session, ..self.with_grants(row).await? }))
    }
}

fn presented(headers: &HeaderMap) -> Option<(&'static str, String)> {
    let authorization = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    if let Some((_, token)) = authorization.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) {
        return Some((TOKEN, token.trim().to_owned()));
    }
    let lines = headers.get_all(COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
    let cookie = lines.flat_map(Cookie::split_parse).flatten().find(|cookie| cookie.name() == SESSION_COOKIE)?;
    Some((SESSION, cookie.value().to_owned()))
}
