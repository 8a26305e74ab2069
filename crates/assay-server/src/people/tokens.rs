//! API tokens.

use assay_store::{Row, Sql, sql};
use chrono::TimeDelta;
use serde_json::json;

use super::credentials::{NewCredential, TOKEN};
use super::shapes::{IssuedToken, NewToken, Token, TokenPath};
use super::{Person, Role};
use crate::audit;
use crate::http::{Call, Done, Error, Nothing, Page, PageQuery, Paging, Result};

/// The tokens that the person may see and revoke.
fn tokens_of(person: &Person) -> Sql {
    sql!(
        "(SELECT c.*, u.name AS owner FROM credentials c JOIN users u ON u.id = c.user_id) named \
         WHERE kind = $1 AND ($2 = 1 OR user_id = $3)",
        TOKEN,
        person.role == Role::Admin,
        person.id,
    )
}

pub(super) async fn list(call: Call, query: PageQuery, _: Nothing) -> Result<Page<Token>> {
    let read = |row: &Row| token(row, row.get("owner")?);
    Paging::new(query.limit, query.offset)?.query(&call.app, tokens_of(&call.me), "id DESC", read).await
}

pub(super) async fn issue(Call { app, me }: Call, _: Nothing, body: NewToken) -> Result<IssuedToken> {
    if !(1..=100).contains(&body.name.trim().chars().count())
        || body.days.is_some_and(|days| !(1..=3650).contains(&days))
    {
        return Err(Error::invalid("a token's name has 1 to 100 characters, and it lasts for 1 to 3,650 days"));
    }
    let lifetime = body.days.map(|days| TimeDelta::days(days.into()));
    let mut db = app.store.write().await?;
    let (secret, row) =
        NewCredential { kind: TOKEN, user: Some(me.id), name: body.name.trim(), lifetime }.issue(&mut db).await?;
    let token = token(&row, me.name.clone())?;
    audit::record(&mut db, &me.name, "token.add", &me.name, json!({"token": token.id, "name": token.name})).await?;
    db.commit().await?;
    Ok(IssuedToken { token, secret })
}

pub(super) async fn revoke(Call { app, me }: Call, path: TokenPath, _: Nothing) -> Result<Done> {
    let mut db = app.store.write().await?;
    let row = db.optional(tokens_of(&me).within("SELECT * FROM", "AND id = $4").bind(&path.token)).await?;
    let owner: String = row.ok_or_else(|| Error::not_found("there is no such token"))?.get("owner")?;
    db.run(sql!("DELETE FROM credentials WHERE id = $1", path.token)).await?;
    audit::record(&mut db, &me.name, "token.revoke", &owner, json!({"token": path.token})).await?;
    db.commit().await?;
    Ok(Done)
}

fn token(row: &Row, user: String) -> Result<Token> {
    Ok(Token {
        id: row.get("id")?,
        user,
        name: row.get("name")?,
        created_at: row.get("created_at")?,
        expires_at: row.get("expires_at")?,
    })
}
