//! The visual builder's tree, built into a syntax tree.

mod tree;

use std::ops::ControlFlow;

use indexmap::IndexSet;
use sqlparser::ast::{self, BinaryOperator, Expr, FunctionArgExpr, Ident, SelectItem, TableFactor, Value, VisitMut};

pub use self::tree::{Aggregate, Comparison, Condition, Operand, Test};
use crate::limits::{MAX_NESTING, too_deep};
use crate::names::loosely_equal;
use crate::shape::CONDITION;
use crate::template::Draft;
use crate::{Dialect, INPUT_VIEW, Join, Literal, Shape, SqlError, Template, join, tree as syntax};

pub(crate) fn rule(condition: &Condition) -> Result<Template, SqlError> {
    let mut builder = Builder { joins: &condition.joins, ..Builder::default() };
    let valid = builder.logic(&condition.all, &condition.any, &condition.not, 0)?;
    let valid = valid.ok_or_else(|| invalid("a `condition` needs one of `all`, `any` and `not`"))?;
    builder.slots.extend(condition.joins.iter().flat_map(Join::slots).map(str::to_owned));
    let joins = join::combine(&condition.joins, Vec::new())?;
    if condition.group_by.is_empty() && !builder.aggregates {
        let text = [printed(&valid)].into_iter().chain(joins.iter().map(printed)).collect::<Vec<_>>().join("\n");
        return Draft::predicate(valid, joins, builder.slots).finish(&text, Dialect::Standard);
    }

    // A slot outside an aggregate may be a parameter, which only binding can tell.
    let mut columns = builder.bare.iter().filter(|operand| operand.column.is_some());
    if let Some(loose) = columns.find(|operand| !condition.group_by.contains(operand)) {
        let name = loose.column.as_deref().unwrap_or_default();
        return Err(invalid(format!(
            "`{name}` has many values in a group: give it an `aggregate`, or add it to `group_by`"
        )));
    }
    let (mut keys, mut merge_on) = (Vec::new(), Vec::new());
    for key in &condition.group_by {
        if key.from.is_some() || key.aggregate.is_some() {
            return Err(invalid("`group_by` takes plain columns or slots of the monitored table"));
        }
        keys.push(builder.operand(key)?);
        merge_on.extend(key.column.clone().or_else(|| key.slot.clone()));
    }
    let fails = SelectItem::ExprWithAlias { expr: syntax::negated_if(true, valid), alias: Ident::new(CONDITION) };
    let outputs = keys.iter().cloned().map(SelectItem::UnnamedExpr).chain([fails]).collect();
    let shape = if keys.is_empty() { Shape::DatasetQuery } else { Shape::RowQuery };
    let query = syntax::select_from_view(outputs, joins, keys);
    let text = printed(&query);
    Draft { shape, query, slots: builder.slots, merge_on }.finish(&text, Dialect::Standard)
}

pub(crate) fn filter(test: &Test) -> Result<Template, SqlError> {
    let mut builder = Builder::default();
    let keep = builder.test(test, 0)?;
    let text = printed(&keep);
    Draft::predicate(keep, Vec::new(), builder.slots).finish(&text, Dialect::Standard)
}

fn invalid(message: impl Into<String>) -> SqlError {
    SqlError::new("invalid-condition", message)
}

#[derive(Default)]
struct Builder<'a> {
    joins: &'a [Join],
    slots: IndexSet<String>,
    aggregates: bool,
    /// The operands that aren't aggregated.
    bare: Vec<Operand>,
}

impl Builder<'_> {
    fn logic(
        &mut self,
        all: &Option<Vec<Test>>,
        any: &Option<Vec<Test>>,
        not: &Option<Box<Test>>,
        depth: usize,
    ) -> Result<Option<Expr>, SqlError> {
        if depth > MAX_NESTING {
            return Err(too_deep());
        }
        let (tests, op) = match (all, any, not) {
            (None, None, None) => return Ok(None),
            (None, None, Some(test)) => return Ok(Some(syntax::negated_if(true, self.test(test, depth + 1)?))),
            (Some(tests), None, None) => (tests, BinaryOperator::And),
            (None, Some(tests), None) => (tests, BinaryOperator::Or),
            _ => return Err(invalid("`all`, `any` and `not` can't stand side by side: put one inside the other")),
        };
        if tests.is_empty() {
            return Err(invalid("`all` and `any` need at least one comparison"));
        }
        let terms = tests.iter().map(|test| {
            let term = self.test(test, depth + 1)?;
            Ok(if test.op.is_some() { term } else { syntax::operand(term) })
        });
        Ok(Some(syntax::balanced(terms.collect::<Result<_, SqlError>>()?, &op)))
    }

    fn test(&mut self, test: &Test, depth: usize) -> Result<Expr, SqlError> {
        let Test { all, any, not, column, slot, from, aggregate, op, value, other } = test;
        let left = Operand { column: column.clone(), slot: slot.clone(), from: from.clone(), aggregate: *aggregate };
        let compares = left != Operand::default() || op.is_some() || value.is_some() || other.is_some();
        match (self.logic(all, any, not, depth)?, op) {
            (Some(_), _) if compares => Err(invalid("a comparison goes inside `all`, `any` or `not`, not beside it")),
            (Some(logic), _) => Ok(logic),
            (None, None) => Err(invalid("a comparison needs an `op`")),
            (None, Some(op)) => {
                let left = self.operand(&left)?;
                let right = match (value, other) {
                    (Some(_), Some(_)) => return Err(invalid("a comparison takes `value` or `other`, not both")),
                    (Some(Literal::List(items)), None) if items.contains(&Literal::Null) => {
                        return Err(invalid("nothing equals null, so a list can't hold it: use `op: is_null`"));
                    }
                    (Some(Literal::Null), None) => return Err(invalid("nothing equals null: use `op: is_null`")),
                    (Some(value), None) => Some(syntax::literal(value)?),
                    (None, Some(other)) => Some(self.operand(other)?),
                    (None, None) => None,
                };
                compare(left, *op, right)
            }
        }
    }

    fn operand(&mut self, operand: &Operand) -> Result<Expr, SqlError> {
        self.aggregates |= operand.aggregate.is_some();
        let name = match (&operand.column, &operand.slot) {
            (Some(column), None) => syntax::quoted(column),
            (None, Some(slot)) => {
                let name = syntax::braced_name(slot).unwrap_or(slot);
                if !syntax::is_slot_name(name) {
                    return Err(invalid(format!("`{slot}` can't name a slot: use letters, digits and `_`")));
                }
                self.slots.insert(name.to_owned());
                syntax::slot(name)
            }
            (None, None) if operand.aggregate == Some(Aggregate::Count) && operand.from.is_none() => {
                return Ok(syntax::function("count", [FunctionArgExpr::Wildcard], false));
            }
            _ => return Err(invalid("each side of a comparison needs either a `column` or a `slot`")),
        };
        let expr = match &operand.from {
            Some(from) if !self.joins.iter().any(|join| loosely_equal(join.qualifier(), from)) => {
                let near = crate::did_you_mean(from, self.joins.iter().map(Join::qualifier));
                return Err(
                    invalid(format!("`from: {from}` names no join that can be seen from here")).suggesting(near)
                );
            }
            Some(from) => Expr::CompoundIdentifier(vec![syntax::quoted(from), name]),
            None if operand.slot.is_some() || self.joins.is_empty() => Expr::Identifier(name),
            None => Expr::CompoundIdentifier(vec![Ident::new(INPUT_VIEW), name]),
        };
        let function = match operand.aggregate {
            None => {
                self.bare.push(operand.clone());
                return Ok(expr);
            }
            Some(Aggregate::Count | Aggregate::CountDistinct) => "count",
            Some(Aggregate::Sum) => "sum",
            Some(Aggregate::Avg) => "avg",
            Some(Aggregate::Min) => "min",
            Some(Aggregate::Max) => "max",
            Some(Aggregate::Stddev) => "stddev",
            Some(Aggregate::Median) => "median",
        };
        Ok(syntax::function(
            function,
            [FunctionArgExpr::Expr(expr)],
            operand.aggregate == Some(Aggregate::CountDistinct),
        ))
    }
}

fn compare(left: Expr, op: Comparison, right: Option<Expr>) -> Result<Expr, SqlError> {
    use Comparison::*;
    let negated = matches!(op, NotIn | NotBetween);
    Ok(match (op, right) {
        (IsNull, None) => Expr::IsNull(Box::new(left)),
        (IsNotNull, None) => Expr::IsNotNull(Box::new(left)),
        (IsNull | IsNotNull, Some(_)) => return Err(invalid("`is_null` and `is_not_null` compare with nothing")),
        (_, None) => return Err(invalid("this comparison needs a `value` or an `other`")),
        (In | NotIn, Some(Expr::Array(list))) if list.elem.is_empty() => {
            return Err(invalid("the list of values is empty"));
        }
        (In | NotIn, Some(Expr::Array(list))) => Expr::InList { expr: Box::new(left), list: list.elem, negated },
        (In | NotIn, Some(one)) => Expr::InList { expr: Box::new(left), list: vec![one], negated },
        (Between | NotBetween, Some(bounds)) => {
            let bounds = if let Expr::Array(bounds) = bounds { bounds.elem } else { Vec::new() };
            let [low, high] =
                <[Expr; 2]>::try_from(bounds).map_err(|_| invalid("`between` needs `value: [low, high]`"))?;
            Expr::Between { expr: Box::new(left), negated, low: Box::new(low), high: Box::new(high) }
        }
        (_, Some(Expr::Array(_))) => return Err(invalid("only `in` and `between` take a list")),
        (Contains, Some(right)) => syntax::call("contains", [left, right]),
        (StartsWith, Some(right)) => syntax::call("starts_with", [left, right]),
        (EndsWith, Some(right)) => syntax::call("ends_with", [left, right]),
        (Matches, Some(right)) => syntax::call("regexp_matches", [left, right]),
        (Eq, Some(right)) => syntax::binary(left, BinaryOperator::Eq, right),
        (NotEq, Some(right)) => syntax::binary(left, BinaryOperator::NotEq, right),
        (Lt, Some(right)) => syntax::binary(left, BinaryOperator::Lt, right),
        (LtEq, Some(right)) => syntax::binary(left, BinaryOperator::LtEq, right),
        (Gt, Some(right)) => syntax::binary(left, BinaryOperator::Gt, right),
        (GtEq, Some(right)) => syntax::binary(left, BinaryOperator::GtEq, right),
    })
}

/// SQL that parses back into `node`. sqlparser prints a quote as it is after a backslash or beside another quote, so
/// every quote is doubled beforehand.
fn printed<T: VisitMut + Clone + ToString>(node: &T) -> String {
    struct DoubleQuotes;

    fn double<'a>(names: impl IntoIterator<Item = &'a mut Ident>) {
        names.into_iter().for_each(|name| name.value = name.value.replace('"', "\"\""));
    }

    impl ast::VisitorMut for DoubleQuotes {
        type Break = ();

        fn pre_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<()> {
            match expr {
                Expr::Identifier(name) => double([name]),
                Expr::CompoundIdentifier(parts) => double(parts),
                Expr::Value(ast::ValueWithSpan { value: Value::SingleQuotedString(text), .. }) => {
                    *text = text.replace('\'', "''")
                }
                _ => {}
            }
            ControlFlow::Continue(())
        }

        fn pre_visit_table_factor(&mut self, table: &mut TableFactor) -> ControlFlow<()> {
            if let TableFactor::Table { name, alias, .. } = table {
                let mut parts = syntax::name_parts(name);
                double(parts.iter_mut().chain(alias.as_mut().map(|alias| &mut alias.name)));
                *name = parts.into();
            }
            ControlFlow::Continue(())
        }
    }

    let mut node = node.clone();
    let _ = node.visit(&mut DoubleQuotes);
    node.to_string()
}
