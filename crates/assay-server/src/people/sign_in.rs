//! Set-up, sign-in and sign-out.

use assay_store::{Db, sql};
use chrono::{TimeDelta, Utc};
use cookie::{Cookie, SameSite};
use serde_json::json;

use super::credentials::{NewCredential, SESSION, SESSION_COOKIE, SETUP, digest, end_sessions};
use super::shapes::{AuthState, ChangePassword, Me, SetUp, SignIn};
use super::{Role, accounts};
use crate::http::{Call, Done, Error, Nothing, Result, Visit, WithCookie};
use crate::{App, audit};

const SESSION_LIFETIME: TimeDelta = TimeDelta::days(7);
const LINK_LIFETIME: TimeDelta = TimeDelta::days(1);

/// The secret of a new set-up link, if one is needed or was asked for.
pub(crate) async fn setup_secret(app: &App) -> Result<Option<String>> {
    if is_set_up(app).await? && !app.config.new_admin {
        return Ok(None);
    }
    let link = NewCredential { kind: SETUP, user: None, name: "", lifetime: Some(LINK_LIFETIME) };
    Ok(Some(link.issue(&mut app.store.db()).await?.0))
}

async fn is_set_up(app: &App) -> Result<bool> {
    Ok(app.store.db().optional(sql!("SELECT id FROM users WHERE role = 'admin' LIMIT 1")).await?.is_some())
}

pub(super) async fn state(visit: Visit, _: Nothing, _: Nothing) -> Result<AuthState> {
    Ok(AuthState { set_up: is_set_up(&visit.app).await?, me: visit.me.map(|me| Me { name: me.name, role: me.role }) })
}

pub(super) async fn set_up(visit: Visit, _: Nothing, body: SetUp) -> Result<WithCookie<Me>> {
    let app = &visit.app;
    app.door.knock("", Some(visit.address))?;
    let hash = app.door.hash(body.password).await?;
    let mut db = app.store.write().await?;
    let spend = "DELETE FROM credentials WHERE digest = $1 AND kind = $2 AND expires_at > $3";
    if db.run(sql!(spend, digest(&body.token), SETUP, Utc::now())).await? == 0 {
        return Err(Error::forbidden("this set-up link has been used, has expired, or is not this server's"));
    }
    db.run(sql!("DELETE FROM credentials WHERE kind = $1", SETUP)).await?;
    let row = accounts::insert(&mut db, "setup", &body.name, Role::Admin, &hash).await?;
    let (id, name) = (row.get("id")?, row.get("name")?);
    start_session(app, db, id, Me { name, role: Role::Admin }).await
}

pub(super) async fn sign_in(visit: Visit, _: Nothing, body: SignIn) -> Result<WithCookie<Me>> {
    let (app, name) = (&visit.app, body.name.trim().to_lowercase());
    app.door.knock(&name, Some(visit.address))?;
    let user = app.store.db().optional(sql!("SELECT * FROM users WHERE name = $1 AND disabled = 0", name)).await?;
    let hash = user.as_ref().and_then(|user| user.get("password").ok());
    let is_right = app.door.verify(body.password, hash).await?;
    let user = user.filter(|_| is_right).ok_or_else(|| Error::unauthenticated("the name or the password is wrong"))?;
    start_session(app, app.store.write().await?, user.get("id")?, Me { name, role: user.word("role")? }).await
}

async fn start_session(app: &App, mut db: Db, user: i64, me: Me) -> Result<WithCookie<Me>> {
    let session = NewCredential { kind: SESSION, user: Some(user), name: "", lifetime: Some(SESSION_LIFETIME) };
    let (secret, _) = session.issue(&mut db).await?;
    audit::record(&mut db, &me.name, "user.sign-in", &me.name, json!({})).await?;
    db.commit().await?;
    Ok(WithCookie(me, cookie(app, secret, SESSION_LIFETIME)))
}

fn cookie(app: &App, secret: String, lifetime: TimeDelta) -> Cookie<'static> {
    Cookie::build((SESSION_COOKIE, secret))
        .path("/")
        .http_only(true)
        .same_site(SameSite::Strict)
        .secure(app.url.starts_with("https:"))
        .max_age(cookie::time::Duration::seconds(lifetime.num_seconds()))
        .build()
}

pub(super) async fn sign_out(call: Call, _: Nothing, _: Nothing) -> Result<WithCookie<Done>> {
    call.app.store.db().run(sql!("DELETE FROM credentials WHERE id = $1", call.me.session)).await?;
    Ok(WithCookie(Done, cookie(&call.app, String::new(), TimeDelta::zero())))
}

pub(super) async fn change_password(Call { app, me }: Call, _: Nothing, body: ChangePassword) -> Result<Done> {
    app.door.knock(&me.name, None)?;
    let hash = app.store.db().one(sql!("SELECT password FROM users WHERE id = $1", me.id)).await?.get("password")?;
    if !app.door.verify(body.current, hash).await? {
        return Err(Error::forbidden("the current password is wrong"));
    }
    let hash = app.door.hash(body.new).await?;
    let mut db = app.store.write().await?;
    db.run(sql!("UPDATE users SET password = $1 WHERE id = $2", hash, me.id)).await?;
    end_sessions(&mut db, me.id, me.session).await?;
    audit::record(&mut db, &me.name, "user.password", &me.name, json!({})).await?;
    db.commit().await?;
    Ok(Done)
}
