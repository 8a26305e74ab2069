//! The built-ins' documentation, taken from their declarations.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde::Serialize;
use serde_json::Value;

use super::KINDS;
use crate::{Level, RuleBody, to_yaml};

/// What a rule does and takes.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct RuleDoc {
    /// What checks call it.
    pub name: String,
    /// Whether it is built in, and not defined by a project.
    pub builtin: bool,
    /// How it is scored.
    pub level: Level,
    /// Its first paragraph, on one line.
    pub summary: String,
    /// The keys of its `with`.
    pub arguments: Vec<ArgumentDoc>,
    /// The rest, in Markdown with second-level headings.
    pub details: String,
}

/// One key of a rule's `with`.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct ArgumentDoc {
    /// The key.
    pub name: String,
    /// Whether a check must give it.
    pub required: bool,
    /// What it means.
    pub description: String,
}

impl From<&crate::Rule> for RuleDoc {
    fn from(rule: &crate::Rule) -> Self {
        let argument = |slot: &String| ArgumentDoc {
            name: slot.clone(),
            required: false,
            description: match (rule.params.get(slot), rule.tags.get(slot)) {
                (Some(default), _) => format!("A value. By default {default}."),
                (None, Some(tag)) => format!("A column. The rule applies itself to those tagged `{tag}`."),
                (None, None) => "A column. By default, the one of this name.".to_owned(),
            },
        };
        let owner = rule.owner.as_ref().map(|owner| format!(", owner {owner}")).unwrap_or_default();
        let (version, severity, gate, threshold) = (&rule.version, rule.severity, rule.gate, &rule.threshold);
        let body = match &rule.body {
            RuleBody::Sql(template) => format!("## SQL\n```sql\n{}\n```", template.text().trim_end()),
            RuleBody::Builtin(it) => format!("## Built in: {}\n```yaml\n{}```", it.name(), to_yaml(it.arguments())),
        };
        Self {
            name: rule.name.clone(),
            builtin: false,
            level: rule.level(),
            summary: rule.description.as_deref().unwrap_or_default().trim().replace('\n', " "),
            arguments: rule.slots().iter().map(argument).collect(),
            details: format!(
                "## Settings\nVersion {version}, severity {severity}, gate {gate}, threshold {threshold}{owner}.\n\n{body}"
            ),
        }
    }
}

/// Every built-in rule, row-level ones first.
pub fn catalogue() -> Vec<RuleDoc> {
    let description = |schema: &Value| schema["description"].as_str().unwrap_or_default().to_owned();
    let mut generator = SchemaGenerator::default();
    KINDS
        .iter()
        .map(|kind| {
            let schema = (kind.schema)(&mut generator).to_value();
            let text = description(&schema);
            let (summary, details) = text.split_once("\n\n").unwrap_or((&text, ""));
            let argument = |(name, property): (&String, &Value)| ArgumentDoc {
                name: name.clone(),
                required: schema["required"].as_array().is_some_and(|keys| keys.iter().any(|key| key == name)),
                description: description(property),
            };
            RuleDoc {
                name: kind.name.to_owned(),
                builtin: true,
                level: kind.level,
                summary: summary.replace('\n', " "),
                arguments: schema["properties"].as_object().into_iter().flatten().map(argument).collect(),
                details: details.to_owned(),
            }
        })
        .collect()
}

/// The JSON Schema of a built-in's `with`, with no references to resolve.
pub fn arguments_schema(name: &str) -> Option<Value> {
    let mut generator = SchemaSettings::default().with(|it| it.inline_subschemas = true).into_generator();
    KINDS.iter().find(|kind| kind.name == name).map(|kind| (kind.schema)(&mut generator).to_value())
}

/// The reference page of the built-in rules, in Markdown.
pub fn reference_page() -> String {
    let rules = catalogue();
    let mut page = "# Built-in rules\n\n\
        <!-- Generated from crates/assay-model/src/builtin by scripts/generate. -->\n\n\
        `assay rules NAME` prints the same entries. A row-level check scores its pass rate, and a dataset-level check\n\
        scores 1 or 0: see [scores and gates](scores-and-gates.md).\n\n\
        | rule | level | what it does |\n| --- | --- | --- |\n"
        .to_owned();
    for RuleDoc { name, level, summary, .. } in &rules {
        page += &format!("| [`{name}`](#{name}) | {level} | {summary} |\n");
    }
    for RuleDoc { name, summary, arguments, details, .. } in &rules {
        page += &format!("\n## {name}\n\n{summary}\n\n| `with` | | meaning |\n| --- | --- | --- |\n");
        for ArgumentDoc { name, required, description } in arguments {
            page += &format!("| `{name}` | {} | {description} |\n", if *required { "required" } else { "optional" });
        }
        page += "\n";
        for line in details.lines() {
            page += &line.strip_prefix("## ").map_or_else(|| format!("{line}\n"), |title| format!("**{title}.**\n"));
        }
    }
    page
}
