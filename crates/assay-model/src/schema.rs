//! The project file's JSON Schema, for editors.

use schemars::Schema;
use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use serde_json::{Value, json};

use crate::builtin::KINDS;
use crate::resolve::declared::ProjectFile;

/// The JSON Schema of a project file. It checks the form; [`crate::Project::load`] checks the meaning too.
pub fn json_schema() -> Value {
    let mut generator = SchemaSettings::draft07().into_generator();
    let arguments: Vec<_> = KINDS
        .iter()
        .map(|kind| {
            let mut with = (kind.schema)(&mut generator);
            // `each` may give this key instead.
            if let Some(Value::Array(required)) = with.get_mut("required") {
                required.retain(|key| key.as_str() != kind.each);
            }
            json!({
                "if": {"properties": {"rule": {"const": kind.name}}, "required": ["rule"]},
                "then": {"properties": {"with": with}},
            })
        })
        .collect();
    let mut schema = generator.into_root_schema_for::<ProjectFile>();
    if let Some(check) = schema.pointer_mut("/definitions/Check") {
        check["allOf"] = arguments.into();
        check["properties"]["rule"]["examples"] = KINDS.iter().map(|kind| kind.name).collect();
    }
    RecursiveTransform(accept_lone_name).transform(&mut schema);
    schema.to_value()
}

/// Where a list of names is expected, one name will do.
fn accept_lone_name(schema: &mut Schema) {
    if schema.pointer("/items/type").is_some_and(|items| items == "string" || items[1] == "string") {
        match schema.get_mut("type") {
            Some(Value::Array(types)) if !types.contains(&json!("string")) => types.push(json!("string")),
            Some(only @ Value::String(_)) => *only = json!(["array", "string"]),
            _ => {}
        }
    }
}
