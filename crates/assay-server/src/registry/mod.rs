//! Rules and tables, their versions, and the way from a draft to a check in force.
//!
//! Reads go to a [`Snapshot`] in memory. A [`Change`] is worked out on a copy of one, and is stored only if the registry
//! has not moved meanwhile; so the same code that approves a version also shows what approving it would do.

mod change;
mod compose;
mod connections;
mod export;
mod governance;
mod impact;
mod in_force;
mod lifecycle;
mod load;
mod push;
mod reviews;
mod rules;
mod save;
mod shapes;
mod snapshot;
mod standalone;
mod table_checks;
mod tables;
mod versions;

use change::Change;
pub(crate) use compose::{Composed, Draft};
pub(crate) use load::Snapshots;
pub(crate) use push::import;
pub(crate) use shapes::TablePath;
pub use shapes::{Export, Push, PushTarget, Pushed, PushedVersion, SubjectKind, VersionStatus};
pub(crate) use snapshot::{RegisteredTable, Snapshot};
pub(crate) use standalone::DRAFT;

use crate::http::Routes;
use crate::people::Role::{Admin, Approver, Author, Viewer};

pub(crate) fn routes(routes: &mut Routes) {
    routes.get("/settings", Viewer, "Show the organisation's defaults", governance::policy);
    routes.put("/settings", Admin, "Set the organisation's defaults", governance::set_policy);
    routes.get("/tags", Viewer, "List the governed tags", governance::tags);
    routes.put("/tags/{tag}", Admin, "Define or change a tag", governance::set_tag);
    routes.delete("/tags/{tag}", Admin, "Remove a tag that nothing uses", governance::remove_tag);

    routes.get("/builtins", Viewer, "List the built-in rules", rules::builtins);
    routes.get("/rules", Viewer, "List rules", rules::list);
    routes.post("/rules", Author, "Add a rule, as a draft", rules::add);
    routes.get("/rules/{rule}", Viewer, "Show a rule", rules::show);
    routes.get("/rules/{rule}/versions/{version}", Viewer, "Show a version of a rule", rules::version);
    routes.get("/rules/{rule}/uses", Viewer, "List the checks that use a rule", rules::uses);
    routes.put("/rules/{rule}/draft", Author, "Save a rule's draft, or start its next version", rules::edit);
    routes.delete("/rules/{rule}/draft", Author, "Discard a rule's draft", rules::discard);
    routes.post("/rules/{rule}/submit", Author, "Submit a rule's draft for review", rules::submit);
    routes.post("/rules/{rule}/retire", Approver, "Retire a rule that no table lists", rules::retire);

    routes.get("/tables", Viewer, "List tables", tables::list);
    routes.post("/tables", Admin, "Register a table", tables::add);
    routes.get("/tables/{table}", Viewer, "Show a table", tables::show);
    routes.delete("/tables/{table}", Admin, "Remove a table that nothing reads", tables::remove);
    routes.put("/tables/{table}/connection", Admin, "Set a table's source and destinations", tables::set_connection);
    routes.put("/tables/{table}/schedule", Author, "Set a table's schedule", tables::set_schedule);
    routes.get("/tables/{table}/checks", Viewer, "List a table's checks in force", table_checks::list);
    routes.get("/tables/{table}/thresholds", Viewer, "List thresholds with their dates", table_checks::thresholds);
    routes.get(
        "/tables/{table}/versions/{version}",
        Viewer,
        "Show a version of a table's checks",
        table_checks::version,
    );
    routes.put("/tables/{table}/draft", Author, "Save the draft of a table's checks", table_checks::edit);
    routes.delete("/tables/{table}/draft", Author, "Discard the draft of a table's checks", table_checks::discard);
    routes.post("/tables/{table}/submit", Author, "Submit a table's draft for review", table_checks::submit);
    routes.post(
        "/tables/{table}/preview",
        Author,
        "List the checks that a definition would make",
        table_checks::preview,
    );

    routes.get("/reviews", Viewer, "List versions by their status", reviews::list);
    routes.get("/reviews/{kind}/{name}/{version}", Viewer, "Show what a version would change", reviews::show);
    routes.post(
        "/reviews/{kind}/{name}/{version}/impact",
        Author,
        "Judge the data with and without it",
        impact::measure,
    );
    routes.post("/reviews/{kind}/{name}/{version}/approve", Approver, "Approve a version", reviews::approve);
    routes.post("/reviews/{kind}/{name}/{version}/send-back", Approver, "Send a version back", reviews::send_back);

    routes.post_large("/push", Author, "Take rules and tables from a project", push::push);
    routes.get("/export", Viewer, "Give what is in force as a project", export::export);
}
