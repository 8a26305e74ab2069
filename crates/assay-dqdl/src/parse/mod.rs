//! The grammar: recursive descent over tokens, with a file for each part of the language.
//!
//! Each rule is read into a [`Statement`], which `build` checks against its type at once. After a mistake, reading
//! goes on at the next item of the list.

mod arithmetic;
mod composite;
mod condition;
mod labels;
mod sections;
mod statement;
mod token;
mod variables;

pub(crate) use condition::{Condition, Operand, Predicate};
pub(crate) use statement::Statement;
pub(crate) use token::abridge;

use crate::error::Result;
use crate::limits::{MAX_BYTES, MAX_DEPTH};
use crate::{DqdlError, Ruleset, Span};
use token::{Kind, Token};
use variables::Variables;

/// Reads a ruleset, or gives the mistakes found in it.
pub fn parse(text: &str) -> std::result::Result<Ruleset, Vec<DqdlError>> {
    if text.len() > MAX_BYTES {
        let message = format!("the ruleset has {} bytes, over the limit of {MAX_BYTES}", text.len());
        return Err(vec![DqdlError::too_large(&(0..0), message)]);
    }
    let tokens = token::tokenize(text).map_err(|error| vec![error])?;
    let mut parser = Parser { tokens: &tokens, ..Parser::default() };
    match parser.ruleset() {
        Ok(ruleset) if parser.errors.is_empty() => Ok(ruleset),
        outcome => Err(parser.errors.into_iter().chain(outcome.err()).collect()),
    }
}

#[derive(Default)]
struct Parser<'a> {
    tokens: &'a [Token<'a>],
    place: usize,
    depth: usize,
    statements: usize,
    variables: Variables<'a>,
    /// Mistakes that reading has gone on from.
    errors: Vec<DqdlError>,
    warnings: Vec<DqdlError>,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> &'a Token<'a> {
        self.ahead(0)
    }

    fn ahead(&self, distance: usize) -> &'a Token<'a> {
        &self.tokens[(self.place + distance).min(self.tokens.len() - 1)]
    }

    fn advance(&mut self) -> &'a Token<'a> {
        let token = self.peek();
        self.place += usize::from(token.kind != Kind::End);
        token
    }

    fn accept(&mut self, wanted: &str) -> bool {
        let found = self.peek().is(wanted);
        self.place += usize::from(found);
        found
    }

    fn expect(&mut self, wanted: &str) -> Result<()> {
        if self.accept(wanted) { Ok(()) } else { Err(self.expected(&format!("`{wanted}`"))) }
    }

    fn expected(&self, what: &str) -> DqdlError {
        let found = self.peek();
        let error = DqdlError::syntax(&found.span, format!("expected {what}, found {}", found.describe()));
        match found.text {
            "'" | "`" | "“" | "”" | "‘" | "’" => error.help("strings take straight double quotes"),
            _ => error,
        }
    }

    /// From the token at `start` to the last one read.
    fn span_from(&self, start: usize) -> Span {
        self.tokens[start].span.start..self.tokens[self.place.saturating_sub(1).max(start)].span.end
    }

    /// The tokens read since `start`, with one space for each gap between them.
    fn text_from(&self, start: usize) -> String {
        let mut text = String::new();
        let mut end = self.tokens[start].span.start;
        for token in &self.tokens[start..self.place] {
            if token.span.start > end {
                text.push(' ');
            }
            text.push_str(token.text);
            end = token.span.end;
        }
        text
    }

    /// `( inside )`. All recursion passes through here, so this bounds the stack.
    fn parenthesized<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_DEPTH {
            let message = format!("parentheses nest more than {MAX_DEPTH} deep");
            return Err(DqdlError::too_large(&self.peek().span, message));
        }
        self.expect("(")?;
        self.depth += 1;
        let found = inside(self);
        self.depth -= 1;
        let found = found?;
        self.expect(")")?;
        Ok(found)
    }

    /// One or more items between `open` and `close`, separated by commas.
    fn list<T>(&mut self, [open, close]: [&str; 2], mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.expect(open)?;
        if self.peek().is(close) {
            let message = format!("`{open}{close}` is empty: expected at least one item");
            return Err(DqdlError::syntax(&self.peek().span, message));
        }
        let mut items = vec![item(self)?];
        while self.comma(close)? {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Reads what follows an item, and tells whether another item comes.
    fn comma(&mut self, close: &str) -> Result<bool> {
        if self.peek().is(",") && self.ahead(1).is(close) {
            let message = format!("expected another item after this `,`, found `{close}`");
            return Err(DqdlError::syntax(&self.peek().span, message).help("remove the comma"));
        }
        let more = self.accept(",");
        if more || self.accept(close) { Ok(more) } else { Err(self.expected(&format!("`,` or `{close}`"))) }
    }
}
