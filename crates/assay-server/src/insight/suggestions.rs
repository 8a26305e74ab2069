//! Checks to propose for a table, from the tables and rules that the person may see.

use assay_insight::suggest::{Suggestions, likeliest_references};

use super::shapes::SuggestionRequest;
use super::{Suggest, ai};
use crate::authoring::columns_of;
use crate::http::{Call, Result};
use crate::registry::{Draft, TablePath};

pub(super) async fn make(call: Call, TablePath { table }: TablePath, body: SuggestionRequest) -> Result<Suggestions> {
    let (registry, me) = (call.app.registry().await?, &call.me);
    let in_force = &registry.table(me, &table)?.in_force;
    let assistant = if body.ai { Some(ai::assistant(&call).await?) } else { None };
    let sees_checks = in_force.reads.iter().all(|read| me.may_read(read));
    let draft = if sees_checks { Draft::table(&table) } else { Draft::table(&table).bare() };
    let mut project = registry.compose(me, draft)?.written;
    let connection = &mut project.tables[&table].connection;
    (connection.publish, connection.quarantine) = (None, None);

    let columns: Vec<_> = columns_of(&call, &registry, &table).await?.iter().map(|it| it.name.clone()).collect();
    let (others, note) = likeliest_references(&table, &columns, registry.tables_of(me).map(|it| it.name.as_str()));
    let others = others.into_iter().filter(|name| !project.tables.contains_key(*name));
    let others = others.map(|name| Ok((name.to_owned(), registry.reference(me, name)?))).collect::<Result<_>>()?;
    let rules = registry.rules.iter().filter_map(|(name, rule)| Some((name, rule.approved()?)));
    let rules =
        rules.filter(|(_, version)| me.may_see(version)).map(|(name, it)| (name.clone(), (*it.definition).clone()));

    let mut found =
        call.app.workers.call(Suggest { project, table: table.clone(), others, rules: rules.collect() }).await?;
    found.notes.extend(note);
    if !sees_checks {
        found.notes.push("its checks read a table that you may not, so some of these may be among them".into());
    }
    if let Some(assistant) = assistant {
        let brief =
            ai::brief(&call, &assistant, &table, found.linked_tables(assay_insight::ai::MOST_REFERENCES)).await?;
        let existing = in_force.checks.iter().map(|check| check.name.clone()).collect();
        let try_rule = |rule| ai::outcome(&call, &table, rule);
        assay_insight::ai::suggest(&assistant.model, &brief, existing, &mut found, try_rule).await?;
    }
    Ok(found)
}
