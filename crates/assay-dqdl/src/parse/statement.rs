//! One rule or analyzer as written: its type, parameters, condition and clauses.

use super::labels::LabelClause;
use super::token::{Kind, Token};
use super::{Condition, Parser};
use crate::build::RuleType;
use crate::error::Result;
use crate::limits::MAX_RULES;
use crate::quoted::Quoted;
use crate::{DqdlError, Span};

/// The words that end a rule's parameters.
const KEYWORDS: [&str; 8] = ["between", "in", "not", "matches", "where", "with", "and", "or"];

/// What the grammar allows for every type. The number of parameters is already known to suit this one.
pub(crate) struct Statement {
    pub rule_type: &'static RuleType,
    pub type_span: Span,
    pub text: String,
    pub parameters: Vec<Quoted>,
    pub condition: Option<Condition>,
    pub filter: Option<Clause<Quoted>>,
    pub threshold: Option<Clause<Condition>>,
    pub format: Option<Clause<Quoted>>,
    pub labels: Option<LabelClause>,
    /// The first token after the parameters, if the statement goes on.
    pub after_parameters: Option<Span>,
}

pub(crate) struct Clause<T> {
    pub keyword: Span,
    pub value: T,
}

fn set_once<T>(clause: &mut Option<Clause<T>>, keyword: &Token, value: T) -> Result<()> {
    match clause.replace(Clause { keyword: keyword.span.clone(), value }) {
        Some(_) => Err(given_twice(keyword)),
        None => Ok(()),
    }
}

fn given_twice(keyword: &Token) -> DqdlError {
    DqdlError::invalid(&keyword.span, format!("{} is given twice", keyword.describe()))
}

impl Parser<'_> {
    pub(super) fn statement(&mut self, expected: &str) -> Result<Statement> {
        let start = self.place;
        if self.peek().kind != Kind::Word {
            return Err(self.expected(expected));
        }
        let word = self.advance();
        self.statements += 1;
        if self.statements > MAX_RULES {
            let message = format!("a ruleset has at most {MAX_RULES} rules and analyzers");
            return Err(DqdlError::too_large(&word.span, message));
        }
        let (rule_type, reference) = RuleType::named(word.text, &word.span)?;
        let parameters = self.parameters(rule_type, word, reference)?;
        let after_parameters = self.place;
        let mut statement = Statement {
            rule_type,
            type_span: word.span.clone(),
            text: String::new(),
            parameters,
            condition: if self.at_condition() { Some(self.condition()?) } else { None },
            filter: None,
            threshold: None,
            format: None,
            labels: None,
            after_parameters: None,
        };
        while self.clause(&mut statement)? {}
        if self.at_condition() && statement.condition.is_none() {
            return Err(self
                .expected("the end of the rule")
                .help("the condition comes before `where`, `labels` and `with`"));
        }
        statement.text = self.text_from(start);
        statement.after_parameters =
            (self.place > after_parameters).then(|| self.tokens[after_parameters].span.clone());
        Ok(statement)
    }

    fn parameters(&mut self, rule_type: &RuleType, word: &Token, reference: Option<Quoted>) -> Result<Vec<Quoted>> {
        let start = self.place;
        let mut parameters = Vec::from_iter(reference);
        loop {
            let is_full = parameters.len() == *rule_type.parameters.end();
            if self.peek().is("and") {
                let next = self.ahead(1);
                let starts_a_rule = next.is("(")
                    || (RuleType::is_named(next.text) && (is_full || self.is_parameter(2) || self.place == start));
                if starts_a_rule && self.place == start {
                    break;
                } else if starts_a_rule {
                    return Err(DqdlError::syntax(
                        &self.peek().span,
                        "after a parameter, `and` brings in another parameter",
                    )
                    .help("to join rules, put each in parentheses: `(IsComplete \"a\") and (IsUnique \"a\")`"));
                }
            }
            // With nothing to introduce, `of` is a column's name.
            if (self.peek().is("of") || self.peek().is("and")) && self.is_parameter(1) {
                self.advance();
            }
            if !self.is_parameter(0) {
                break;
            }
            let token = self.peek();
            let lacks_a_comma = RuleType::is_named(token.text) && !self.tokens[self.place - 1].is("and");
            if is_full && lacks_a_comma {
                return Err(self.expected("`,` before the next rule"));
            } else if is_full {
                let error = DqdlError::invalid(
                    &token.span,
                    format!("{} is one parameter too many for `{}`", token.describe(), rule_type.name),
                );
                return Err(error.help(rule_type.usage()).suggest(token.text, KEYWORDS));
            } else if lacks_a_comma && !parameters.is_empty() {
                let message = format!("{} is read as a column's name here", token.describe());
                self.warnings.push(
                    DqdlError::new("dqdl-missing-comma", &token.span, message)
                        .help("if it starts a rule, put a comma before it; if not, quote it"),
                );
            }
            parameters.push(match token.kind {
                Kind::Word | Kind::Number => Quoted::new(self.advance().text, &token.span),
                _ => self.string("a parameter")?,
            });
        }
        if parameters.len() < *rule_type.parameters.start() {
            let error = self.expected(&format!("a parameter of {}", word.describe()));
            return Err(if error.help.is_some() { error } else { error.help(rule_type.usage()) });
        }
        Ok(parameters)
    }

    fn is_parameter(&self, distance: usize) -> bool {
        let token = self.ahead(distance);
        let starts_labels = token.is("labels") && self.ahead(distance + 1).is("=") && self.ahead(distance + 2).is("[");
        !matches!(token.kind, Kind::Symbol | Kind::End) && !starts_labels && !KEYWORDS.iter().any(|word| token.is(word))
    }

    /// Reads one `where`, `labels` or `with`, if one comes next.
    fn clause(&mut self, statement: &mut Statement) -> Result<bool> {
        let keyword = self.peek();
        if self.accept("where") {
            set_once(&mut statement.filter, keyword, self.string("SQL in double quotes")?)?;
        } else if keyword.is("labels") {
            if statement.labels.replace(self.label_clause()?).is_some() {
                return Err(given_twice(keyword));
            }
        } else if self.accept("with") {
            self.tag(statement)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn tag(&mut self, statement: &mut Statement) -> Result<()> {
        if self.peek().kind != Kind::Word {
            return Err(self.expected("`threshold` or a tag's name"));
        }
        let name = self.advance();
        if name.is("threshold") {
            return set_once(&mut statement.threshold, name, self.condition()?);
        }
        let meaningful = ["threshold", "format"];
        self.expect("=").map_err(|error| error.suggest(name.text, meaningful))?;
        if name.is("format") {
            return set_once(&mut statement.format, name, self.string("a date format in quotes")?);
        }
        if let Some(close) = assay_sql::did_you_mean(name.text, meaningful) {
            let warning =
                DqdlError::new("dqdl-ignored-tag", &name.span, format!("the tag {} is ignored", name.describe()));
            self.warnings.push(warning.help(format!("did you mean `{close}`?")));
        }
        if self.signed_number().is_none() {
            self.string("a string or a number")?;
        }
        Ok(())
    }
}
