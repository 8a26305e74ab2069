//! The OpenAPI document, gathered from the routes' own types.

use std::collections::BTreeMap;

use axum::http::Method;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Value, json};

use super::Error;
use super::reply::Reply;
use super::routes::{OWN_PAGE, PREFIX};
use crate::people::{Role, SESSION_COOKIE};

pub(super) struct Operation<'a> {
    pub method: Method,
    pub path: &'a str,
    /// The least role that may call it. `None` if it needs no sign-in.
    pub role: Option<Role>,
    pub summary: &'a str,
}

pub(super) struct Document {
    paths: Value,
    /// A field that a request may leave out is always there in an answer, so the two are described apart.
    requests: SchemaGenerator,
    answers: SchemaGenerator,
}

impl Default for Document {
    fn default() -> Self {
        let settings = SchemaSettings::draft2020_12().with(|it| it.definitions_path = "/components/schemas".into());
        Self { paths: json!({}), requests: settings.clone().into(), answers: settings.for_serialize().into() }
    }
}

impl Document {
    /// Gives the names of the parameters that its query may have.
    pub(super) fn add<P: JsonSchema, B: JsonSchema, R: Reply>(
        &mut self,
        operation: &Operation,
        has_body: bool,
    ) -> Vec<String> {
        let parameters = P::json_schema(&mut self.requests);
        let body = has_body.then(|| self.requests.subschema_for::<B>());
        let answer = R::describe(&mut self.answers);
        self.insert(operation, parameters.to_value(), body, answer)
    }

    fn insert(
        &mut self,
        operation: &Operation,
        fields: Value,
        body: Option<Schema>,
        (status, answer): (&str, Value),
    ) -> Vec<String> {
        let Operation { method, path, role, summary } = operation;
        let method = method.as_str().to_lowercase();
        let words = path.split(['/', '{', '}', '-']).filter(|word| !word.is_empty());
        let id = Vec::from_iter([method.as_str()].into_iter().chain(words)).join("_");
        let is_required = |name: &str| fields["required"].as_array().is_some_and(|names| names.contains(&name.into()));
        let is_in_path = |name: &str| path.contains(&format!("{{{name}}}"));
        let fields = Vec::from_iter(fields["properties"].as_object().into_iter().flatten());
        let parameters = fields.iter().map(|(name, schema)| {
            let place = if is_in_path(name) { "path" } else { "query" };
            json!({"name": name, "in": place, "required": is_required(name), "schema": without_null(schema)})
        });
        let error = json!({"application/json": {"schema": self.answers.subschema_for::<Error>()}});
        let mut entry = json!({
            "operationId": id,
            "summary": summary,
            "tags": [path.split('/').nth(1)],
            "parameters": parameters.collect::<Vec<_>>(),
            "responses": {status: answer, "default": {"description": "A refusal or a failure", "content": error}},
        });
        match role {
            Some(role) => entry["x-role"] = json!(role),
            None => entry["security"] = json!([]),
        }
        if let Some(schema) = body {
            entry["requestBody"] = json!({"required": true, "content": {"application/json": {"schema": schema}}});
        }
        self.paths[format!("{PREFIX}{path}")][method] = entry;
        fields.into_iter().map(|(name, _)| name.clone()).filter(|name| !is_in_path(name)).collect()
    }

    pub(super) fn finish(mut self) -> Value {
        // Where a type goes both ways, the looser description is true of both.
        let schemas = self.answers.take_definitions(true).into_iter().chain(self.requests.take_definitions(true));
        let mut schemas = BTreeMap::from_iter(schemas);
        schemas.insert("Literal".into(), literal());
        let cookie = format!("From sign-in. Every request but a GET also needs the header `{OWN_PAGE}: 1`.");
        json!({
            "openapi": "3.1.0",
            "info": {
                "title": "Assay",
                "version": "1",
                "description": "An operation's `x-role` is the least role that may call it. Lists take `limit` (1 to \
                                500, by default 50) and `offset`.",
            },
            "security": [{"token": []}, {"session": []}],
            "paths": self.paths,
            "components": {
                "securitySchemes": {
                    "token": {"type": "http", "scheme": "bearer"},
                    "session": {"type": "apiKey", "in": "cookie", "name": SESSION_COOKIE, "description": cookie},
                },
                "schemas": schemas,
            },
        })
    }
}

/// Unlike a project file, JSON needs a form for the numbers whose spelling a float would lose.
fn literal() -> Value {
    let exact = json!({"type": "object", "properties": {"number": {"type": "string"}}, "required": ["number"]});
    let plain = json!({"type": ["number", "string", "boolean", "null"]});
    json!({
        "description": "A value, or a list of values. A number such as 1.10 keeps its digits as `{\"number\": \"1.10\"}`.",
        "anyOf": [plain, exact, {"type": "array", "items": {"anyOf": [plain, exact]}}],
    })
}

/// A parameter is left out; it is never null.
fn without_null(schema: &Value) -> Value {
    let mut schema = schema.clone();
    if let Some(kind) = schema["type"].get(0).cloned() {
        schema["type"] = kind;
    }
    if let Some(choices) = schema.get_mut("anyOf").and_then(Value::as_array_mut) {
        choices.retain(|choice| choice["type"] != "null");
    }
    schema
}
