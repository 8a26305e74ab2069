//! dbt's property files, such as `schema.yml`.

use assay_model::Gate;
use serde_json::{Map, Value, json};

use super::{Candidate, Carried, Import, items, sql_name, sql_value, text, threshold_allowing};

const KINDS: [&str; 4] = ["models", "seeds", "snapshots", "sources"];
/// Settings that don't bear on a test's verdict.
const HARMLESS: [&str; 11] = [
    "alias",
    "database",
    "description",
    "enabled",
    "limit",
    "meta",
    "quote",
    "schema",
    "store_failures",
    "store_failures_as",
    "tags",
];

pub(super) fn read(file: &Value, import: &mut Import) -> Result<(), String> {
    if KINDS.iter().all(|kind| items(&file[kind]).is_empty()) {
        return Err("it has neither dbt's `models`, `seeds`, `snapshots` or `sources`, nor `kind: DataContract`".into());
    }
    let name_of = |entry: &Value| text(&entry["name"]).ok_or("one of its entries has no `name`");
    for model in KINDS[..3].iter().flat_map(|kind| items(&file[kind])) {
        let name = name_of(model)?;
        table(import, model, &name, &text(&model["config"]["alias"]).unwrap_or_else(|| name.clone()))?;
    }
    for source in items(&file["sources"]) {
        let source_name = name_of(source)?;
        for entry in items(&source["tables"]) {
            let name = name_of(entry)?;
            let schema = text(&source["schema"]).unwrap_or_else(|| source_name.clone());
            let stored_as = format!("{schema}.{}", text(&entry["identifier"]).unwrap_or_else(|| name.clone()));
            let name = format!("{source_name}.{name}");
            table(import, entry, &name, &stored_as)?;
            freshness(import, &name, [entry, source]);
        }
    }
    for test in items(&file["unit_tests"]) {
        import.note(format!("unit test {}", name_of(test)?), false, "it tests a model's SQL, and not its data");
    }
    Ok(())
}

fn table(import: &mut Import, entry: &Value, name: &str, stored_as: &str) -> Result<(), String> {
    import.table(name, stored_as, None).description = text(&entry["description"]).filter(|it| !it.contains("{{"));
    let columns = items(&entry["columns"]).iter().map(|column| Some((Some(text(&column["name"])?), column)));
    let columns = columns.collect::<Option<Vec<_>>>().ok_or_else(|| format!("a column of `{name}` has no `name`"))?;
    for (column, holder) in [(None, entry)].into_iter().chain(columns) {
        let place = column.as_ref().map_or(name.to_owned(), |column| format!("{name}.{column}"));
        for test in items(&holder["data_tests"]).iter().chain(items(&holder["tests"])) {
            let mut test = Test::of(test, column.as_deref());
            let place = format!("{place}, {}", test.kind);
            if test.settings.get("enabled") == Some(&false.into()) {
                import.note(place, false, "it is disabled");
                continue;
            }
            let carried = test.carry().map(|candidate| test.configure(candidate, &place, import));
            import.add(name, place, carried);
        }
        for key in ["constraints", "versions"].into_iter().filter(|key| !items(&holder[key]).is_empty()) {
            import.note(format!("{place}, {key}"), false, "only tests are imported");
        }
    }
    Ok(())
}

/// A table's setting wins over its source's.
fn freshness(import: &mut Import, table: &str, holders: [&Value; 2]) {
    let setting =
        |key| holders.iter().find_map(|holder| holder["config"].get(key).or(holder.get(key))).unwrap_or(&Value::Null);
    for (key, gate) in [("error_after", Gate::Block), ("warn_after", Gate::Warn)] {
        let Some(limit) = setting("freshness").get(key).filter(|limit| !limit.is_null()) else { continue };
        let age = text(&limit["count"]).zip(limit["period"].as_str().and_then(|period| period.get(..1)));
        let is_name = |column: &String| column.chars().all(|c| c.is_alphanumeric() || c == '_');
        let carried = text(setting("loaded_at_field")).filter(is_name).zip(age).map(|(column, (count, unit))| {
            let mut candidate =
                Candidate::builtin("freshness", json!({"column": column, "age": format!("{count}{unit}")}));
            (candidate.check.gate, candidate.check.filter) = (Some(gate), text(&setting("freshness")["filter"]));
            candidate
        });
        let why = "it needs a count, a period, and a plain column in `loaded_at_field`";
        import.add(table, format!("{table}, freshness {key}"), carried.ok_or_else(|| why.to_owned()));
    }
}

/// A generic test. Its arguments and settings are taken as they are used, so those that remain were not understood.
struct Test {
    kind: String,
    column: Option<String>,
    settings: Map<String, Value>,
}

impl Test {
    fn of(test: &Value, column: Option<&str>) -> Self {
        let (kind, body) = match test.as_object() {
            Some(entries) if entries.contains_key("test_name") => (text(&test["test_name"]), test),
            Some(entries) => entries.iter().next().map_or((None, test), |(kind, body)| (Some(kind.clone()), body)),
            None => (text(test), &Value::Null),
        };
        let levels = [body, &body["arguments"], &body["config"]].into_iter().filter_map(Value::as_object);
        let mut settings: Map<_, _> = levels.flat_map(Map::clone).collect();
        settings.retain(|key, _| !["arguments", "config", "test_name"].contains(&key.as_str()));
        let column = settings.remove("column_name").and_then(|name| text(&name)).or(column.map(str::to_owned));
        Self { kind: kind.unwrap_or_default(), column, settings }
    }

    fn take(&mut self, key: &str) -> Value {
        self.settings.remove(key).unwrap_or_default()
    }

    fn carry(&mut self) -> Carried {
        let column = self.column.clone().filter(|name| !name.contains(['(', '|', '\'']));
        let column = column.ok_or_else(|| "it needs one plain column".to_owned());
        let kind = self.kind.clone();
        let candidate = match kind.strip_prefix("dbt_utils.").unwrap_or(&kind) {
            "not_null" => Candidate::builtin("not_null", json!({"column": column?})),
            "unique" => Candidate::builtin("unique", json!({"columns": [column?]})),
            "accepted_values" => {
                Candidate::builtin("in_list", json!({"column": column?, "values": self.take("values")}))
            }
            "not_accepted_values" => {
                Candidate::builtin("not_in_list", json!({"column": column?, "values": self.take("values")}))
            }
            "relationships" => {
                let (table, field) = (relation(&self.take("to"))?, self.take("field"));
                Candidate::builtin("foreign_key", json!({"columns": [column?], "table": table, "references": [field]}))
            }
            "unique_combination_of_columns" => {
                Candidate::builtin("unique", json!({"columns": self.take("combination_of_columns")}))
            }
            "equal_rowcount" => {
                Candidate::builtin("row_count_match", json!({"table": relation(&self.take("compare_model"))?}))
            }
            "not_empty_string" => {
                let column = sql_name(&column?);
                let value = if self.take("trim_whitespace") == false { column } else { format!("TRIM({column})") };
                Candidate::predicate("not_empty", format!("{value} <> ''"))
            }
            "not_null_proportion" => {
                let least = text(&self.take("at_least"))
                    .and_then(|share| share.parse::<f64>().ok())
                    .ok_or("it needs `at_least`")?;
                let mut candidate = Candidate::builtin("not_null", json!({"column": column?}));
                candidate.check.threshold = Some(threshold_allowing(100.0 - least * 100.0)?);
                candidate
            }
            "accepted_range" => self.range(&column?)?,
            "expression_is_true" => {
                let expression = text(&self.take("expression")).ok_or("it needs `expression`")?;
                Candidate::predicate(
                    "expression",
                    column.map_or(expression.clone(), |it| format!("{} {expression}", sql_name(&it))),
                )
            }
            _ => return Err("Assay has no counterpart that means the same".into()),
        };
        let filter = text(&self.take("where"));
        let sql = candidate.rule.iter().filter_map(|rule| rule.sql.as_ref());
        if sql
            .chain(&filter)
            .chain([&json!(candidate.check.with.values().collect::<Vec<_>>()).to_string()])
            .any(|it| has_jinja(it))
        {
            return Err("it uses Jinja, which only dbt can expand".into());
        }
        let is_understood =
            |key: &&String| HARMLESS.iter().chain(&["error_if", "name", "severity", "warn_if"]).any(|it| it == key);
        match self.settings.keys().find(|key| !is_understood(key)) {
            Some(key) => Err(format!("Assay has nothing for its `{key}`")),
            None => Ok(Candidate {
                check: assay_model::definition::CheckDefinition { filter, ..candidate.check },
                ..candidate
            }),
        }
    }

    /// A bound that is text is SQL, such as another column.
    fn range(&mut self, column: &str) -> Carried {
        let (min, max, is_inclusive) =
            (self.take("min_value"), self.take("max_value"), self.take("inclusive") != false);
        if is_inclusive && !min.is_string() && !max.is_string() {
            return Ok(Candidate::builtin("in_range", json!({"column": column, "min": min, "max": max})));
        }
        let bounds =
            [(">", &min), ("<", &max)].into_iter().filter(|(_, bound)| !bound.is_null()).map(|(sign, bound)| {
                let bound = bound.as_str().map_or_else(|| sql_value(bound), |sql| Ok(sql.to_owned()))?;
                Ok(format!("{} {sign}{} {bound}", sql_name(column), if is_inclusive { "=" } else { "" }))
            });
        Ok(Candidate::predicate("range", bounds.collect::<Result<Vec<_>, String>>()?.join(" AND ")))
    }

    fn configure(&mut self, mut candidate: Candidate, place: &str, import: &mut Import) -> Candidate {
        let check = &mut candidate.check;
        (check.name, check.description) = (text(&self.take("name")), text(&self.take("description")));
        let severity = text(&self.take("severity")).unwrap_or("error".into()).to_lowercase();
        check.gate = (severity == "warn").then_some(Gate::Warn);
        if !["warn", "error"].contains(&severity.as_str()) {
            import.note(place.into(), true, "its `severity` could not be read, so it blocks");
        }
        let Some(limit) = text(&self.take(if check.gate.is_some() { "warn_if" } else { "error_if" })) else {
            return candidate;
        };
        let limit = limit.replace(' ', "");
        let count = |prefix| limit.strip_prefix(prefix)?.parse::<u64>().ok();
        let most = count(">").or_else(|| count(">=")?.checked_sub(1)).or(count("!=").filter(|count| *count == 0));
        match most.filter(|_| check.threshold.is_none()) {
            None => import.note(place.into(), true, format!("`{limit}` could not be carried over, so it is stricter")),
            Some(0) => {}
            Some(most) => {
                check.max_failed = Some(most);
                if check.gate.is_none() && self.settings.contains_key("warn_if") {
                    import.note(place.into(), true, format!("nothing warns of {most} failing rows or fewer"));
                }
                if ["unique", "in_list", "not_in_list"].contains(&check.rule.as_str()) {
                    import.note(
                        place.into(),
                        true,
                        format!("`{limit}` now counts rows, where dbt counts different values"),
                    );
                }
            }
        }
        candidate
    }
}

fn has_jinja(text: &str) -> bool {
    text.contains("{{") || text.contains("{%")
}

/// The table in `ref('orders')`, `ref('package', 'orders')` or `source('shop', 'orders')`.
fn relation(value: &Value) -> Result<String, String> {
    let call = value.as_str().unwrap_or_default().trim_matches(['{', '}', ' ']);
    let names: Vec<_> = call.split(['\'', '"']).skip(1).step_by(2).collect();
    match (call.split('(').next().map(str::trim), names.as_slice()) {
        (Some("ref"), [name] | [_, name]) if !call.contains('=') => Ok((*name).to_owned()),
        (Some("source"), [source, name]) => Ok(format!("{source}.{name}")),
        _ => Err(format!("{value} is not a plain `ref` or `source`")),
    }
}
