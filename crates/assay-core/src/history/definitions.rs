//! What the history keeps of a table besides its report. This is a stored format.

use std::collections::BTreeMap;

use assay_model::{Project, TableReport};
use assay_store::{NewCheck, NewSource, NewTable, SourceColumn};
use serde_json::json;

use crate::violations::Tally;

pub(super) fn describe(project: &Project, report: &TableReport, tally: &Tally, loads: &[String]) -> NewTable {
    let table = &project.tables[&report.name];
    let by_name: std::collections::HashMap<_, _> = table.checks.iter().map(|check| (&check.name, check)).collect();
    let checks = report.checks.iter().zip(&tally.by_check).map(|(reported, &violations)| {
        let definition = by_name.get(&reported.name).map(|check| {
            json!({
                "definition": check.definition,
                "filter": check.filter.as_ref().map(|filter| filter.text()),
                "nulls": check.nulls,
                "reads": masks(project, check.references.iter().chain([&table.name])),
            })
        });
        NewCheck { definition: definition.unwrap_or_default(), violations }
    });
    let sources = (0..report.sources.len()).map(|file| {
        let counts = tally.by_file.range((file, 0)..(file + 1, 0));
        NewSource {
            digest: loads.get(file).cloned(),
            violations: counts.map(|(&(_, check), &count)| (report.checks[check].name.clone(), count)).collect(),
        }
    });
    // The source's location is left out, as a URL can hold a password. Its files are recorded.
    let definition = json!({
        "key": table.key,
        "filter": table.filter.as_ref().map(|filter| filter.text()),
        "columns": table.columns,
        "max_rejected": table.max_rejected,
        "publish_mode": table.publish.as_ref().map(|publish| publish.mode),
    });
    NewTable { definition, columns: None, checks: checks.collect(), sources: sources.collect() }
}

/// A source's columns. Text has no sizes of number, so a load with only whole amounts is of the same type as any.
pub(crate) fn source_columns(table: &assay_io::Table) -> Vec<SourceColumn> {
    let column = |(place, name): (usize, &String)| {
        let column_type = table.column(place).filter(|info| !info.all_null).map(|info| match &info.data_type {
            found if info.inferred && found.is_numeric() => "number".to_owned(),
            found => assay_io::convert::type_name(found),
        });
        SourceColumn { name: name.clone(), column_type }
    };
    table.names().iter().enumerate().map(column).collect()
}

/// Each table with its sensitive columns, from which a later reader can tell what a check's figures may give away.
fn masks<'a>(project: &'a Project, tables: impl Iterator<Item = &'a String>) -> BTreeMap<&'a String, Vec<&'a String>> {
    let sensitive = |name: &String| {
        let columns = project.tables.get(name).into_iter().flat_map(|table| &table.columns);
        columns.filter(|(_, settings)| settings.sensitive).map(|(column, _)| column).collect()
    };
    tables.map(|name| (name, sensitive(name))).collect()
}
