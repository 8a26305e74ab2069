//! Accounts. One is disabled and never removed, so that its name in the audit log keeps its meaning.

use assay_store::{Db, Row, Word, sql};
use chrono::Utc;
use serde_json::json;

use super::credentials::end_sessions;
use super::shapes::{EditUser, NewUser, User, UserPath};
use super::{Role, SERVICE};
use crate::audit;
use crate::http::{Call, Error, Nothing, Page, PageQuery, Paging, Result};

/// The history and the audit log use these for what no person did.
const RESERVED: [&str; 4] = ["demo", "import", "schedule", "setup"];

pub(super) async fn list(call: Call, query: PageQuery, _: Nothing) -> Result<Page<User>> {
    Paging::new(query.limit, query.offset)?.query(&call.app, sql!("users"), "name", user).await
}

pub(super) async fn add(call: Call, _: Nothing, body: NewUser) -> Result<User> {
    let hash = call.app.door.hash(body.password).await?;
    let mut db = call.app.store.write().await?;
    let row = insert(&mut db, &call.me.name, &body.name, body.role, &hash).await?;
    db.commit().await?;
    user(&row)
}

pub(super) async fn insert(db: &mut Db, actor: &str, name: &str, role: Role, hash: &str) -> Result<Row> {
    let name = name.trim().to_lowercase();
    let is_allowed = |c: char| c.is_alphanumeric() || "._-@+".contains(c);
    if name.chars().count() > 100 || !name.starts_with(char::is_alphanumeric) || !name.chars().all(is_allowed) {
        return Err(Error::invalid(
            "a name has up to 100 letters, digits and `. _ - @ +`, and starts with a letter or digit",
        ));
    }
    let insert = sql!(
        "INSERT INTO users (name, role, password, disabled, created_at, revision) VALUES ($1, $2, $3, 0, $4, 1) \
         ON CONFLICT (name) DO NOTHING RETURNING *",
        name,
        Word(role),
        hash,
        Utc::now(),
    );
    let row = db.optional(insert).await?.filter(|_| !RESERVED.contains(&name.as_str()));
    let row = row.ok_or_else(|| Error::conflict(format!("the name `{name}` is taken")))?;
    audit::record(db, actor, "user.add", &name, json!({"role": role})).await?;
    Ok(row)
}

pub(super) async fn edit(Call { app, me }: Call, path: UserPath, body: EditUser) -> Result<User> {
    let person = app.person(&path.user).await?;
    if person.name == SERVICE {
        return Err(Error::conflict("the service has only its grants to change"));
    }
    if person.id == me.id && (body.role != Role::Admin || body.disabled) {
        return Err(Error::conflict("an admin can't demote or disable themselves; ask another admin"));
    }
    let hash = match body.password {
        Some(password) => Some(app.door.hash(password).await?),
        None => None,
    };
    let update = sql!(
        "UPDATE users SET role = $1, disabled = $2, password = COALESCE($3, password), revision = revision + 1 \
         WHERE id = $4 AND revision = $5 RETURNING *",
        Word(body.role),
        body.disabled,
        hash,
        person.id,
        body.revision,
    );
    let mut db = app.store.write().await?;
    let row = db.optional(update).await?.ok_or_else(|| Error::changed("the account"))?;
    if hash.is_some() || body.disabled {
        end_sessions(&mut db, person.id, me.session).await?;
    }
    let details = json!({"role": body.role, "disabled": body.disabled, "new_password": hash.is_some()});
    audit::record(&mut db, &me.name, "user.edit", &person.name, details).await?;
    db.commit().await?;
    user(&row)
}

fn user(row: &Row) -> Result<User> {
    let name: String = row.get("name")?;
    Ok(User {
        service: name == SERVICE,
        name,
        role: row.word("role")?,
        disabled: row.get("disabled")?,
        created_at: row.get("created_at")?,
        revision: row.get("revision")?,
    })
}
