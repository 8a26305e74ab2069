//! `rows: accepted` makes one table wait for another's verdicts, so it must not lead round in a circle.

use std::collections::HashMap;

use super::Resolver;
use crate::Diagnostic;
use crate::yaml::NodeId;

/// A check of `table` that needs the accepted rows of `on`.
pub(super) struct Wait {
    pub table: String,
    pub on: String,
    pub node: NodeId,
}

impl Resolver<'_> {
    pub(super) fn refuse_cycles(&mut self) {
        let mut waits: HashMap<&str, Vec<&Wait>> = HashMap::new();
        for wait in self.waits.iter().rev() {
            waits.entry(&wait.table).or_default().push(wait);
        }
        // Depth first, without recursion. Each wait is followed once.
        for start in &self.waits {
            let mut path = indexmap::indexset![start.table.as_str()];
            while let Some(table) = path.last() {
                let Some(wait) = waits.get_mut(table).and_then(Vec::pop) else {
                    path.pop();
                    continue;
                };
                if let (place, false) = path.insert_full(&wait.on) {
                    let circle: Vec<_> = path.iter().skip(place).copied().chain([wait.on.as_str()]).collect();
                    let message = format!("`rows: accepted` leads round in a cycle: {}", circle.join(" -> "));
                    let help =
                        "a table's accepted rows are known only after its checks; let one of these use `rows: all`";
                    self.documents.report(wait.node, Diagnostic::error("accepted-cycle", message).with_help(help));
                }
            }
        }
    }
}
