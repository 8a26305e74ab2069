//! What the routes of sign-in, people, grants and tokens take and give.

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Each role may do all that those before it may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Role {
    Viewer,
    Author,
    Approver,
    Admin,
}

/// Whether anybody can sign in yet, and who has.
#[derive(Serialize, JsonSchema)]
pub(crate) struct AuthState {
    /// False until the first admin has used the set-up link.
    pub set_up: bool,
    pub me: Option<Me>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Me {
    pub name: String,
    pub role: Role,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SetUp {
    /// What follows the `#` of the link that the server printed.
    pub token: String,
    pub name: String,
    #[schemars(length(min = 10, max = 256))]
    pub password: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SignIn {
    pub name: String,
    pub password: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ChangePassword {
    pub current: String,
    #[schemars(length(min = 10, max = 256))]
    pub new: String,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct User {
    pub name: String,
    pub role: Role,
    /// A disabled account's sessions and tokens don't work.
    pub disabled: bool,
    /// Whether it is the identity that runs the tables. It has grants, and can't sign in.
    pub service: bool,
    pub created_at: DateTime<Utc>,
    pub revision: i64,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct NewUser {
    /// Letters, digits and `. _ - @ +`. Letter case is ignored.
    #[schemars(length(min = 1, max = 100))]
    pub name: String,
    pub role: Role,
    #[schemars(length(min = 10, max = 256))]
    pub password: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct EditUser {
    /// The revision that was edited.
    pub revision: i64,
    pub role: Role,
    pub disabled: bool,
    /// A new password, which ends the person's sessions.
    #[schemars(length(min = 10, max = 256))]
    pub password: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct UserPath {
    pub user: String,
}

/// Leave to read some tables.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Grant {
    pub id: i64,
    pub user: String,
    pub pattern: String,
    pub granted_by: String,
    pub granted_at: DateTime<Utc>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct NewGrant {
    pub user: String,
    /// A table's name, `catalog.schema.*`, `catalog.*` or `*`.
    pub pattern: String,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct GrantsQuery {
    /// Only this person's. Whoever is not an admin sees just their own.
    pub user: Option<String>,
    pub limit: Option<u32>,
    pub offset: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct GrantPath {
    pub grant: i64,
}

/// An API token. It acts as its owner.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Token {
    pub id: i64,
    pub user: String,
    pub name: String,
    pub created_at: DateTime<Utc>,
    pub expires_at: Option<DateTime<Utc>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct NewToken {
    /// What it is for.
    #[schemars(length(min = 1, max = 100))]
    pub name: String,
    /// How long it works. By default, until it is revoked.
    #[schemars(range(min = 1, max = 3650))]
    pub days: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct IssuedToken {
    pub token: Token,
    /// Goes after `Authorization: Bearer`. It is shown this once.
    pub secret: String,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct TokenPath {
    pub token: i64,
}
