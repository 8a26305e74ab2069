//! Profiles, suggestions, a language model's drafts, drift and upkeep. Only profiles are recorded.

mod ai;
mod profiles;
mod shapes;
mod suggestions;
mod tasks;
mod upkeep;

pub(crate) use tasks::{DescribeTables, Suggest, TakeProfile};
pub(crate) use upkeep::{KnownChores, KnownDrift};

use crate::http::Routes;
use crate::people::Role::{Admin, Author, Viewer};

pub(crate) fn routes(routes: &mut Routes) {
    routes.get("/tables/{table}/profile", Viewer, "List a table's recorded profiles, newest first", profiles::list);
    routes.post("/tables/{table}/profile", Author, "Profile a table, and record that", profiles::take);
    routes.post("/tables/{table}/suggestions", Author, "Propose checks for a table", suggestions::make);
    routes.get("/ai", Viewer, "Say whether a language model is set up", ai::state);
    routes.post("/ai/draft", Author, "Have the language model write or improve a rule", ai::draft);
    routes.get("/settings/ai", Admin, "Show the language model's settings", ai::settings);
    routes.put("/settings/ai", Admin, "Set up the language model", ai::set);
    routes.get("/drift", Viewer, "List sudden changes, newest first", upkeep::drift);
    routes.get("/upkeep", Viewer, "List the rules and checks that want attention, gravest first", upkeep::chores);
}
