//! Who is asking, and what they may do.

mod accounts;
mod credentials;
mod door;
mod grants;
mod person;
mod shapes;
mod sign_in;
mod tokens;

use axum::http::Method;

pub(crate) use credentials::SESSION_COOKIE;
pub(crate) use door::Door;
pub(crate) use grants::grant;
pub(crate) use person::{Patterns, Person, SERVICE};
pub(crate) use shapes::Role;
pub(crate) use sign_in::setup_secret;

use crate::http::Routes;
use Role::{Admin, Viewer};

pub(crate) fn routes(routes: &mut Routes) {
    routes.open(Method::GET, "/auth/state", "Say whether the server is set up, and who is signed in", sign_in::state);
    routes.open(Method::POST, "/auth/setup", "Make an admin with the one-time link, and sign in", sign_in::set_up);
    routes.open(Method::POST, "/auth/sign-in", "Start a session", sign_in::sign_in);
    routes.post("/auth/sign-out", Viewer, "End this session", sign_in::sign_out);
    routes.post(
        "/auth/password",
        Viewer,
        "Change one's password, and end one's other sessions",
        sign_in::change_password,
    );
    routes.get("/users", Admin, "List accounts", accounts::list);
    routes.post("/users", Admin, "Add an account", accounts::add);
    routes.put("/users/{user}", Admin, "Change an account's role or password, or disable it", accounts::edit);
    routes.get("/grants", Viewer, "List read grants", grants::list);
    routes.post("/grants", Admin, "Let an account read tables", grants::add);
    routes.delete("/grants/{grant}", Admin, "Revoke a grant", grants::revoke);
    routes.get("/tokens", Viewer, "List one's API tokens; for an admin, everybody's", tokens::list);
    routes.post("/tokens", Viewer, "Make an API token", tokens::issue);
    routes.delete("/tokens/{token}", Viewer, "Revoke an API token", tokens::revoke);
}
