//! A contract in the Open Data Contract Standard, version 3: its objects, properties and relationships.

use serde_json::{Value, json};

use super::{Candidate, Carried, Import, TABLE, items, odcs_quality, sql_name, sql_value, text};

const SECRET_CLASSES: [&str; 5] = ["confidential", "pii", "restricted", "secret", "sensitive"];

pub(super) fn read(contract: &Value, import: &mut Import) -> Result<(), String> {
    let version = text(&contract["apiVersion"]).unwrap_or_default();
    if !version.trim_start_matches('v').starts_with("3.") {
        return Err(format!("its `apiVersion` is `{version}`, and Assay reads version 3"));
    }
    let objects = items(&contract["schema"]);
    if objects.is_empty() {
        return Err("it has no `schema`".into());
    }
    let location = location(contract, objects.len());
    if location.is_none() && import.source.is_none() && !items(&contract["servers"]).is_empty() {
        import.note("servers".into(), false, "only a path to each object's files is imported; use --source");
    }
    for object in objects {
        let table = text(&object["name"]).ok_or("an object of its `schema` has no `name`")?;
        import.table(&table, &stored_name(object).unwrap_or_default(), location.as_deref()).description =
            text(&object["description"]);
        Object { contract, table: &table, has_no_timestamps: version.contains("3.0.") }.read(object, import)?;
    }
    for promise in items(&contract["slaProperties"]) {
        import.note(
            format!("slaProperties, {}", text(&promise["property"]).unwrap_or_default()),
            false,
            "it is no test of the data",
        );
    }
    Ok(())
}

fn location(contract: &Value, objects: usize) -> Option<String> {
    let [server] = items(&contract["servers"]) else { return None };
    let path =
        text(&server["path"]).or(text(&server["location"]))?.replace("{object}", TABLE).replace("{model}", TABLE);
    (objects == 1 || path.contains(TABLE)).then_some(path)
}

fn stored_name(element: &Value) -> Option<String> {
    text(&element["physicalName"]).or(text(&element["name"]))
}

struct Object<'a> {
    contract: &'a Value,
    table: &'a str,
    /// Version 3.0 calls them dates.
    has_no_timestamps: bool,
}

impl Object<'_> {
    fn read(&self, object: &Value, import: &mut Import) -> Result<(), String> {
        let (table, mut columns) = (self.table, Vec::new());
        self.leaves(object, "", &mut columns, import)?;
        if !columns.is_empty() {
            let names: Vec<_> = columns.iter().map(|(name, _)| json!({"name": name})).collect();
            import.add(
                table,
                table.into(),
                Ok(Candidate::builtin("has_schema", json!({"columns": names, "extra": "allow"}))),
            );
        }
        let mut key: Vec<_> = columns.iter().filter(|(_, property)| property["primaryKey"] == true).collect();
        key.sort_by_key(|(_, property)| {
            text(&property["primaryKeyPosition"]).and_then(|place| place.parse::<i64>().ok())
        });
        let key: Vec<_> = key.into_iter().map(|(name, _)| name.clone()).collect();
        if !key.is_empty() {
            import.add(
                table,
                format!("{table}, primary key"),
                Ok(Candidate::builtin("unique", json!({"columns": key}))),
            );
        }
        import.project.tables[table].definition.key = key;
        for (column, property) in &columns {
            self.property(column, property, import);
        }
        self.rules(None, object, import);
        Ok(())
    }

    /// The properties that hold values. One within another is named by its path.
    fn leaves<'v>(
        &self,
        holder: &'v Value,
        path: &str,
        found: &mut Vec<(String, &'v Value)>,
        import: &mut Import,
    ) -> Result<(), String> {
        for property in items(&holder["properties"]) {
            let name = path.to_owned()
                + &stored_name(property).ok_or_else(|| format!("a property of `{}` has no `name`", self.table))?;
            let place = |key: &str| format!("{}.{name}, {key}", self.table);
            let is_nested = !items(&property["properties"]).is_empty();
            let (keys, why): (&[&str], _) = match is_nested {
                true => (
                    &["required", "unique", "quality", "relationships", "logicalTypeOptions"],
                    "only its properties are columns",
                ),
                false => (&["items", "map"], "Assay doesn't look inside lists and maps"),
            };
            keys.iter()
                .filter(|key| property.get(key).is_some_and(|it| *it != false))
                .for_each(|key| import.note(place(key), false, why));
            if text(&property["classification"])
                .is_some_and(|class| SECRET_CLASSES.contains(&class.to_lowercase().as_str()))
            {
                import.project.tables[self.table].definition.columns.entry(name.clone()).or_default().sensitive = true;
            }
            if is_nested {
                self.leaves(property, &format!("{name}."), found, import)?
            } else {
                found.push((name, property))
            }
        }
        Ok(())
    }

    fn property(&self, column: &str, property: &Value, import: &mut Import) {
        let mut add = |key: &str, carried| import.add(self.table, format!("{}.{column}, {key}", self.table), carried);
        if property["required"] == true || property["primaryKey"] == true {
            add("required", Ok(Candidate::builtin("not_null", json!({"column": column}))));
        }
        if property["unique"] == true {
            add("unique", Ok(Candidate::builtin("unique", json!({"columns": [column]}))));
        }
        if let Some(entries) = property["enum"].as_array() {
            let values: Vec<_> = entries.iter().map(|entry| entry.get("value").unwrap_or(entry)).collect();
            add("enum", Ok(Candidate::builtin("in_list", json!({"column": column, "values": values}))));
        }
        let options = &property["logicalTypeOptions"];
        let kind = match property["logicalType"].as_str() {
            Some(kind @ ("integer" | "boolean")) => Some(kind),
            Some("number") => Some("float"),
            // Its `format` is listed as left out, and the usual spellings may not be its own.
            _ if options.get("format").is_some() => None,
            Some("date") if self.has_no_timestamps => Some("timestamp"),
            kind => kind.filter(|kind| matches!(*kind, "date" | "timestamp")),
        };
        if let Some(kind) = kind {
            add("logicalType", Ok(Candidate::builtin("convertible", json!({"column": column, "type": kind}))));
        }
        for (key, value) in options.as_object().into_iter().flatten().filter(|(_, value)| **value != false) {
            add(key, option(column, key, value, options));
        }
        self.rules(Some(column), property, import);
    }

    fn rules(&self, column: Option<&str>, element: &Value, import: &mut Import) {
        let place = column.map_or(self.table.to_owned(), |column| format!("{}.{column}", self.table));
        for link in items(&element["relationships"]) {
            // On a property, several targets are several keys. On an object, they are one key of several columns.
            let targets = items(&link["to"]);
            for targets in targets.chunks(if column.is_some() { 1 } else { targets.len().max(1) }) {
                import.add(
                    self.table,
                    format!("{place}, relationship"),
                    self.foreign_key(column, &link["from"], targets),
                );
            }
        }
        for rule in items(&element["quality"]) {
            let name = ["id", "name", "metric", "rule", "type"].into_iter().find_map(|key| text(&rule[key]));
            import.add(
                self.table,
                format!("{place}, quality {}", name.unwrap_or_default()),
                odcs_quality::carry(rule, column),
            );
        }
    }

    fn foreign_key(&self, column: Option<&str>, from: &Value, to: &[Value]) -> Carried {
        let resolve = |references: &[Value]| {
            references.iter().map(|it| self.resolve(it)).collect::<Result<(Vec<_>, Vec<_>), _>>()
        };
        let columns = column
            .map_or_else(|| resolve(items(from)).map(|(_, columns)| columns), |column| Ok(vec![column.to_owned()]))?;
        let (mut tables, references) = resolve(to)?;
        tables.dedup();
        let [table] = tables.as_slice() else { return Err("it doesn't lead to one object".into()) };
        Ok(Candidate::builtin("foreign_key", json!({"columns": columns, "table": table, "references": references})))
    }

    /// The table and column of `orders.id`, or of `schema/ID/properties/ID`.
    fn resolve(&self, reference: &Value) -> Result<(String, String), String> {
        let text_of = reference.as_str().unwrap_or_default().trim_start_matches(['#', '/']);
        let (key, steps): (_, Vec<_>) = match text_of.strip_prefix("schema/") {
            Some(path) => ("id", path.split("/properties/").collect()),
            None => ("name", text_of.split('.').collect()),
        };
        let (mut holder, mut list, mut found) = (self.contract, "schema", Vec::new());
        for step in steps {
            let next = items(&holder[list]).iter().find(|element| text(&element[key]).as_deref() == Some(step));
            (holder, list) = (next.ok_or_else(|| format!("{reference} is not in this contract"))?, "properties");
            found.push(holder);
        }
        let path: Vec<_> = found[1..].iter().filter_map(|property| stored_name(property)).collect();
        Ok((text(&found[0]["name"]).unwrap_or_default(), path.join(".")))
    }
}

/// One of `logicalTypeOptions`.
fn option(column: &str, key: &str, value: &Value, options: &Value) -> Carried {
    let builtin =
        |rule, argument: &str, value: &Value| Ok(Candidate::builtin(rule, json!({"column": column, argument: value})));
    // In version 3.0 these are flags on the plain bounds.
    let beyond = |sign, plain: &str| {
        let bound = sql_value(if *value == true { &options[plain] } else { value })?;
        Ok(Candidate::predicate("bound", format!("{} {sign} {bound}", sql_name(column))))
    };
    match (key, value.as_str()) {
        ("minimum", _) => builtin("in_range", "min", value),
        ("maximum", _) => builtin("in_range", "max", value),
        ("exclusiveMinimum", _) => beyond(">", "minimum"),
        ("exclusiveMaximum", _) => beyond("<", "maximum"),
        ("minLength", _) => builtin("length", "min", value),
        ("maxLength", _) => builtin("length", "max", value),
        ("pattern", _) => builtin("matches", "pattern", value),
        ("multipleOf", _) => {
            Ok(Candidate::predicate("multiple", format!("{} % {} = 0", sql_name(column), sql_value(value)?)))
        }
        ("format", Some("email" | "uuid" | "ipv4" | "ipv6")) => builtin("has_format", "format", value),
        ("format", Some("uri")) => builtin("has_format", "format", &"url".into()),
        _ => Err("Assay has no counterpart that means the same".into()),
    }
}
