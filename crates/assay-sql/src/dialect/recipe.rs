//! Rewrites that are written as SQL.
//!
//! In a recipe, `$1` is the first argument, and `$0` all of them. `$1::text` and the like leave the conversion to the
//! engine. Four markers take a constant and translate it: `unit($1)`, `letters($1)` for a Java or .NET date format,
//! `template($1)` for a PostgreSQL one, and `regex($1)`, which only checks a pattern if it is a constant.

use sqlparser::ast::*;
use sqlparser::dialect::GenericDialect;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Tokenizer;

use super::{Rewriter, Slots, casts, compile_java_regex, formats};
use crate::error::{excerpt, flow, outcome};
use crate::{SqlError, tree};

/// Function names, set apart by spaces, and the SQL that a call to any of them becomes.
pub(super) type Recipe = (&'static str, &'static str);

/// How many arguments a recipe takes; `None` for any number.
pub(super) fn arity(sql: &str) -> Option<usize> {
    (!sql.contains("$0")).then(|| (1..=9).rfind(|place| sql.contains(&format!("${place}"))).unwrap_or(0))
}

fn placeholder(expr: &Expr) -> Option<usize> {
    match expr {
        Expr::Value(ValueWithSpan { value: Value::Placeholder(name), .. }) => name.strip_prefix('$')?.parse().ok(),
        _ => None,
    }
}

/// Parses with no spans, which would point into the wrong text.
fn parse(sql: &str) -> Result<Expr, SqlError> {
    let broken =
        |error: &dyn std::fmt::Display| SqlError::new("internal", format!("the rewrite `{sql}` is broken: {error}"));
    let tokens = Tokenizer::new(&GenericDialect, sql).tokenize().map_err(|error| broken(&error))?;
    Parser::new(&GenericDialect).with_tokens(tokens).parse_expr().map_err(|error| broken(&error))
}

impl Rewriter {
    pub(super) fn expand(&mut self, sql: &str, args: Vec<Expr>) -> Result<Expr, SqlError> {
        self.expand_call(sql, args, None)
    }

    /// Fills in a recipe. Each aggregate in it takes the `DISTINCT`, `FILTER` and `OVER` of `call`.
    pub(super) fn expand_call(
        &mut self,
        sql: &str,
        mut args: Vec<Expr>,
        call: Option<&Function>,
    ) -> Result<Expr, SqlError> {
        let mut expr = parse(sql)?;
        let mut uses: Vec<_> = (0..=args.len()).map(|place| sql.matches(&format!("${place}")).count()).collect();
        // A visitor that works on the way out doesn't enter what it has just put in.
        outcome(visit_expressions_mut(&mut expr, |expr| {
            let mut step = || {
                match (placeholder(expr), &mut *expr) {
                    (Some(place @ 1..), _) => {
                        uses[place] -= 1;
                        let arg = &mut args[place - 1];
                        *expr =
                            tree::operand(if uses[place] == 0 { tree::take(arg) } else { self.budget.copy(arg)? });
                    }
                    (_, Expr::Cast { kind, data_type, .. }) => {
                        *kind = if *kind == CastKind::DoubleColon { CastKind::Cast } else { kind.clone() };
                        if let DataType::Timestamp(..) = data_type {
                            *data_type = casts::TIMESTAMP;
                        }
                    }
                    (_, Expr::Function(function)) => {
                        if let Some(translated) = self.fill_call(function, &mut args, call)? {
                            *expr = translated;
                        }
                    }
                    _ => {}
                }
                Ok(())
            };
            flow(step())
        }))?;
        Ok(expr)
    }

    /// Completes a call in a recipe, or gives what stands in for it if it is a marker.
    fn fill_call(
        &mut self,
        function: &mut Function,
        args: &mut Vec<Expr>,
        call: Option<&Function>,
    ) -> Result<Option<Expr>, SqlError> {
        let name = tree::function_name(function);
        let call = call.filter(|_| super::functions::takes_many_rows(&name));
        let FunctionArguments::List(list) = &mut function.args else { return Ok(None) };
        if let Some(call) = call {
            if let FunctionArguments::List(written) = &call.args {
                list.duplicate_treatment = list.duplicate_treatment.or(written.duplicate_treatment);
                list.clauses.extend(self.budget.copy(&written.clauses)?);
            }
            function.filter = self.budget.copy(&call.filter)?.or(function.filter.take());
            function.over = self.budget.copy(&call.over)?;
            function.null_treatment = call.null_treatment.or(function.null_treatment);
        }
        let Some(FunctionArg::Unnamed(FunctionArgExpr::Expr(last))) = list.args.last_mut() else { return Ok(None) };
        if placeholder(last) == Some(0) {
            list.args.pop();
            list.args.extend(args.drain(..).map(|arg| FunctionArg::Unnamed(FunctionArgExpr::Expr(arg))));
            return Ok(None);
        }
        let constant = match (name.as_str(), &*last) {
            ("regex", _) => {
                tree::as_text(last).map(compile_java_regex).transpose().map_err(|error| error.at(last.span()))?;
                return Ok(Some(tree::take(last)));
            }
            ("unit" | "letters" | "template", Expr::Identifier(word)) => match tree::slot_name(word) {
                Some(_) if self.slots == Slots::Unfilled => return Ok(Some(tree::take(last))),
                None if name == "unit" => Some(word.value.as_str()),
                _ => None,
            },
            ("unit" | "letters" | "template", _) => tree::as_text(last),
            _ => return Ok(None),
        };
        let translated = match (name.as_str(), constant) {
            (_, None) => {
                let message = format!("`{}` must be constant text, as it is a date format or a unit", excerpt(&last));
                Err(SqlError::new("not-constant", message))
            }
            ("unit", Some(unit)) => formats::unit(unit, self.dialect),
            ("letters", Some(format)) => formats::letters_to_strftime(format, self.dialect),
            (_, Some(format)) => formats::postgres_to_strftime(format),
        };
        translated.map(|text| Some(tree::text(text))).map_err(|error| error.at(last.span()))
    }
}
