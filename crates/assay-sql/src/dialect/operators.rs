//! Rewriting expressions that have syntax of their own.

use sqlparser::ast::*;

use super::Rewriter;
use crate::parse::operator;
use crate::{Dialect, SqlError, tree};

impl Rewriter {
    /// Rewrites one expression, whose parts have been rewritten.
    pub(super) fn expr(&mut self, expr: Expr) -> Result<Expr, SqlError> {
        let tsql = self.dialect == Dialect::Tsql;
        Ok(match expr {
            Expr::Function(function) => self.function(function)?,
            Expr::BinaryOp { left, op, right } => self.binary(*left, op, *right)?,
            Expr::UnaryOp { op: UnaryOperator::BangNot, expr } => tree::negated_if(true, *expr),
            Expr::UnaryOp { op: UnaryOperator::BitwiseNot, expr } => self.expand("(-1 - $1)", vec![*expr])?,
            Expr::RLike { negated, expr, pattern, .. } => {
                tree::negated_if(negated, self.expand("assay_regexp_like($1::text, regex($2))", vec![*expr, *pattern])?)
            }
            Expr::Like { negated, expr, pattern, escape_char, .. } if self.needs_own_like(&pattern, &escape_char) => {
                let escape = escape_char.map_or_else(|| tree::text(""), Expr::Value);
                let args = vec![*expr, *pattern, escape, tree::boolean(tsql)];
                tree::negated_if(negated, self.expand("(assay_like_position($1::text, $2::text, $3, $4) > 0)", args)?)
            }
            Expr::Cast { kind, expr, data_type, .. } => {
                self.cast(*expr, data_type, matches!(kind, CastKind::TryCast | CastKind::SafeCast), None)?
            }
            Expr::Convert { is_try, expr, data_type: Some(data_type), styles, .. } => {
                self.cast(*expr, data_type, is_try, styles.first())?
            }
            Expr::TypedString(typed) => tree::cast(
                Expr::Value(typed.value),
                super::casts::engine_type(typed.data_type, self.dialect)?,
                CastKind::Cast,
            ),
            Expr::Extract { field, expr, .. } => {
                let field = tree::text(field.to_string().trim_matches('\'').to_lowercase());
                self.named_call("date_part", vec![field, *expr])?
            }
            Expr::Substring { expr, substring_from, substring_for, .. } => {
                let start = substring_from.map_or_else(|| tree::number(1), |start| *start);
                self.named_call(
                    "substring",
                    [*expr, start].into_iter().chain(substring_for.map(|length| *length)).collect(),
                )?
            }
            Expr::Trim { trim_where, trim_what, mut expr, mut trim_characters } => {
                // Spark puts the characters first.
                if let (Dialect::Spark, Some([text])) = (self.dialect, trim_characters.as_deref_mut()) {
                    std::mem::swap(text, &mut *expr);
                }
                let name = match trim_where {
                    Some(TrimWhereField::Leading) => "ltrim",
                    Some(TrimWhereField::Trailing) => "rtrim",
                    Some(TrimWhereField::Both) | None => "btrim",
                };
                let characters = trim_what.map(|what| *what).into_iter().chain(trim_characters.into_iter().flatten());
                tree::call(name, [self.expand("$1::text", vec![*expr])?].into_iter().chain(characters))
            }
            Expr::Position { expr, r#in } => self.expand("strpos($2::text, $1::text)", vec![*expr, *r#in])?,
            Expr::CompoundFieldAccess { root, access_chain } => self.access(*root, access_chain)?,
            other => other,
        })
    }

    /// The engine's `LIKE` has no character classes, and its escape character is always the backslash.
    fn needs_own_like(&self, pattern: &Expr, escape: &Option<ValueWithSpan>) -> bool {
        let is_plain = tree::as_text(pattern).is_some_and(|pattern| !pattern.contains(['[', '\\']));
        escape.is_some() || self.dialect == Dialect::Tsql && !is_plain
    }

    fn binary(&mut self, left: Expr, op: BinaryOperator, right: Expr) -> Result<Expr, SqlError> {
        use BinaryOperator::*;
        if matches!(op, PGRegexMatch | PGRegexIMatch | PGRegexNotMatch | PGRegexNotIMatch) {
            tree::as_text(&right).map(super::compile_java_regex).transpose().map_err(|error| error.at(right.span()))?;
        }
        let recipe = match (&op, self.dialect) {
            (Spaceship, _) => "($1 IS NOT DISTINCT FROM $2)",
            (Custom(name), _) if name == operator::NOT_DISTINCT => "($1 IS NOT DISTINCT FROM $2)",
            (Custom(name), _) if name == operator::DISTINCT => "($1 IS DISTINCT FROM $2)",
            (Custom(name), _) if name == operator::POWER => "power($1::double, $2::double)",
            (Custom(name), _) if name == operator::DIV => "assay_truncate(assay_int_divide($1, $2))::bigint",
            (DuckIntegerDivide, _) | (Divide, Dialect::Tsql) => "assay_int_divide($1, $2)",
            (Plus, Dialect::Tsql) => "assay_plus($1, $2)",
            (Xor, _) => "($1 <> $2)",
            (PGStartsWith, _) => "starts_with($1::text, $2::text)",
            (
                Plus | Minus | Multiply | Divide | Modulo | StringConcat | Gt | Lt | GtEq | LtEq | Eq | NotEq | And
                | Or | BitwiseOr | BitwiseAnd | BitwiseXor | PGBitwiseShiftLeft | PGBitwiseShiftRight | PGRegexMatch
                | PGRegexIMatch | PGRegexNotMatch | PGRegexNotIMatch | PGLikeMatch | PGILikeMatch | PGNotLikeMatch
                | PGNotILikeMatch,
                _,
            ) => return Ok(tree::binary(left, op, right)),
            _ => {
                return Err(
                    SqlError::unsupported(format_args!("the operator `{op}`")).at(left.span().union(&right.span()))
                );
            }
        };
        self.expand(recipe, vec![left, right])
    }

    /// `t.tags[1].name`: the parser leaves the qualified name at its start in pieces.
    fn access(&mut self, root: Expr, chain: Vec<AccessExpr>) -> Result<Expr, SqlError> {
        if chain.len() > crate::limits::MAX_NESTING {
            return Err(crate::limits::too_deep());
        }
        chain.into_iter().try_fold(root, |value, access| match (value, access) {
            (Expr::Identifier(first), AccessExpr::Dot(Expr::Identifier(next))) => {
                Ok(Expr::CompoundIdentifier(vec![first, next]))
            }
            (Expr::CompoundIdentifier(mut parts), AccessExpr::Dot(Expr::Identifier(next))) => {
                parts.push(next);
                Ok(Expr::CompoundIdentifier(parts))
            }
            (value, AccessExpr::Dot(Expr::Identifier(field))) => {
                Ok(tree::call("get_field", [value, tree::text(field.value)]))
            }
            (value, AccessExpr::Subscript(Subscript::Index { index })) => {
                let recipe = match self.dialect {
                    _ if tree::as_text(&index).is_some() => "get_field($1, $2)",
                    Dialect::Spark => "array_element($1, $2 + 1)",
                    _ => "array_element($1, $2)",
                };
                self.expand(recipe, vec![value, index])
            }
            _ => Err(SqlError::unsupported("a slice")),
        })
    }
}
