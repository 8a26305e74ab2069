//! Writing and trying drafts, as the person who writes them. Nothing here is recorded.

mod analyze;
mod columns;
mod shapes;
mod tasks;
mod trial;

pub(crate) use columns::{KnownColumns, columns_of};
pub(crate) use shapes::TryRule;
pub(crate) use tasks::{Look, RunTests, TryCheck, TryChecks};
pub(crate) use trial::{MOST_ROWS, run_tests, try_rule};

use crate::http::Routes;
use crate::people::Role::{Author, Viewer};

pub(crate) fn routes(routes: &mut Routes) {
    routes.get("/tables/{table}/columns", Viewer, "List a table's columns", columns::list);
    routes.get("/tables/{table}/sample", Viewer, "Show a table's first rows", columns::sample);
    routes.post("/tables/{table}/try", Author, "Judge a sample by a draft of the table's checks", trial::table);
    routes.get("/authoring/sql", Viewer, "List the functions that SQL may call", analyze::words);
    routes.post("/authoring/analyze", Author, "Find a rule's mistakes without judging rows", analyze::analyze);
    routes.post("/authoring/try", Author, "Judge a sample by a rule", trial::rule);
    routes.post("/authoring/test", Author, "Run a rule's tests", trial::tests);
}
