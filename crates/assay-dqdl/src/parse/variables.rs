//! Variables, and the strings that they stand for.

use std::collections::BTreeMap;

use super::token::{Kind, Token};
use super::{Parser, abridge};
use crate::DqdlError;
use crate::error::Result;
use crate::limits::MAX_EXPANDED_BYTES;
use crate::quoted::Quoted;

#[derive(Default)]
pub(super) struct Variables<'a> {
    defined: BTreeMap<&'a str, Variable>,
    expanded_bytes: usize,
}

struct Variable {
    value: Value,
    bytes: usize,
}

enum Value {
    One(Quoted),
    List(Vec<Quoted>),
}

impl Variables<'_> {
    fn expand(&mut self, token: &Token) -> Result<&Value> {
        let name = &token.text[1..];
        let Some(variable) = self.defined.get(name) else {
            return Err(DqdlError::invalid(&token.span, format!("the variable {} is not defined", token.describe()))
                .help(format!("define it before the rules: `{} = \"…\"`", abridge(name)))
                .suggest(name, self.defined.keys().copied()));
        };
        self.expanded_bytes += variable.bytes;
        if self.expanded_bytes > MAX_EXPANDED_BYTES {
            let message = format!("the uses of variables stand for more than {MAX_EXPANDED_BYTES} bytes in all");
            return Err(DqdlError::too_large(&token.span, message));
        }
        Ok(&variable.value)
    }
}

impl Parser<'_> {
    pub(super) fn define_variable(&mut self) -> Result<()> {
        let name = self.advance();
        self.expect("=")?;
        let start = self.place;
        let value = if self.peek().is("[") {
            Value::List(self.list(["[", "]"], |parser| parser.definition("a string"))?)
        } else {
            Value::One(self.definition("a string or a list of strings")?)
        };
        let variable = Variable { value, bytes: self.span_from(start).len() };
        if self.variables.defined.insert(name.text, variable).is_some() {
            return Err(DqdlError::invalid(&name.span, format!("the variable {} is defined twice", name.describe())));
        }
        if name.text.starts_with(['_', '.']) {
            let message = format!("a variable's name cannot start with `_` or `.`, as {} does", name.describe());
            return Err(DqdlError::invalid(&name.span, message));
        }
        Ok(())
    }

    fn definition(&mut self, expected: &str) -> Result<Quoted> {
        if self.peek().kind == Kind::Variable {
            return Err(self.expected(expected).help("a variable cannot refer to another"));
        }
        self.string(expected)
    }

    /// A string, or a variable that holds one.
    pub(super) fn string(&mut self, expected: &str) -> Result<Quoted> {
        let token = self.peek();
        match token.kind {
            Kind::String => Ok(Quoted::new(self.advance().text, &token.span)),
            Kind::Variable => {
                self.advance();
                match self.variables.expand(token)? {
                    Value::One(string) => Ok(string.clone()),
                    Value::List(_) => {
                        let message = format!("expected one string, but {} is a list", token.describe());
                        Err(DqdlError::invalid(&token.span, message).help("a list can only follow `in` or `not in`"))
                    }
                }
            }
            _ => Err(self.expected(expected)),
        }
    }

    /// The strings of the variable that comes next.
    pub(super) fn list_variable(&mut self) -> Result<Vec<Quoted>> {
        let token = self.advance();
        match self.variables.expand(token)? {
            Value::List(strings) => Ok(strings.clone()),
            Value::One(_) => {
                let message = format!("expected a list, but {} is one string", token.describe());
                Err(DqdlError::invalid(&token.span, message).help(format!("write `in [{}]`", abridge(token.text))))
            }
        }
    }
}
