//! The read-only guard: an allow-list over the whole syntax tree.
//!
//! Functions have their own allow-list, in [`crate::dialect`], and tables theirs, in [`crate::references`].

use std::ops::ControlFlow;

use sqlparser::ast::*;

use crate::error::{excerpt, flow, outcome};
use crate::limits::{Depth, MAX_DEPTH};
use crate::{SqlError, tree, walk};

/// Refuses all but a plain query of bounded depth. On the way it balances chains of `AND` and `OR`.
pub(crate) fn check(query: &mut Query) -> Result<(), SqlError> {
    outcome(VisitMut::visit(query, &mut Guard { depth: Depth::up_to(MAX_DEPTH) }))
}

struct Guard {
    depth: Depth,
}

impl VisitorMut for Guard {
    type Break = SqlError;

    fn pre_visit_statement(&mut self, statement: &mut Statement) -> ControlFlow<SqlError> {
        let verb = match statement {
            Statement::Insert(_) => "`INSERT`",
            Statement::Update(_) => "`UPDATE`",
            Statement::Delete(_) => "`DELETE`",
            _ => "a statement that writes",
        };
        ControlFlow::Break(SqlError::not_read_only(verb))
    }

    fn pre_visit_query(&mut self, query: &mut Query) -> ControlFlow<SqlError> {
        self.depth.pre_visit_query(query)?;
        flow(check_query(query))
    }

    fn post_visit_query(&mut self, query: &mut Query) -> ControlFlow<SqlError> {
        self.depth.post_visit_query(query)
    }

    fn pre_visit_select(&mut self, select: &mut Select) -> ControlFlow<SqlError> {
        self.depth.pre_visit_select(select)?;
        flow(check_select(select))
    }

    fn post_visit_select(&mut self, select: &mut Select) -> ControlFlow<SqlError> {
        self.depth.post_visit_select(select)
    }

    fn pre_visit_table_factor(&mut self, table: &mut TableFactor) -> ControlFlow<SqlError> {
        flow(check_table(table))
    }

    fn pre_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<SqlError> {
        balance(expr);
        self.depth.pre_visit_expr(expr)
    }

    // Checked on the way out, when the expression is known to be shallow enough to print.
    fn post_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<SqlError> {
        self.depth.post_visit_expr(expr)?;
        flow(check_expr(expr))
    }
}

/// The parser leans a chain to the left, one level for each term.
fn balance(expr: &mut Expr) {
    let Expr::BinaryOp { op: chained @ (BinaryOperator::And | BinaryOperator::Or), .. } = expr else { return };
    let chained = chained.clone();
    let mut terms = Vec::new();
    let mut pending = vec![tree::take(expr)];
    while let Some(next) = pending.pop() {
        match next {
            Expr::BinaryOp { left, op, right } if op == chained => pending.extend([*right, *left]),
            term => terms.push(term),
        }
    }
    *expr = tree::balanced(terms, &chained);
}

/// Refuses the first of these clauses that is present.
fn none_of(clauses: &[(bool, &str)]) -> Result<(), SqlError> {
    clauses.iter().find(|(present, _)| *present).map_or(Ok(()), |(_, name)| Err(SqlError::unsupported(name)))
}

fn check_query(query: &Query) -> Result<(), SqlError> {
    // No `..` here or below: a clause that the parser learns must be judged before this compiles again.
    let Query {
        with,
        body: _,
        order_by,
        limit_clause,
        fetch,
        locks,
        for_clause,
        settings,
        format_clause,
        pipe_operators,
    } = query;
    if let Some(lock) = locks.first() {
        return Err(SqlError::not_read_only(format_args!("`FOR {}`, which locks rows,", lock.lock_type)));
    }
    if let Some(with) = with.as_ref().filter(|with| with.recursive) {
        let error = SqlError::new("recursive-query", "`WITH RECURSIVE` is not allowed: it might never end");
        return Err(error.with_help("join the table to itself once for each level").at(with.with_token.0.span));
    }
    let mut pending = vec![&*query.body];
    while let Some(body) = pending.pop() {
        match body {
            SetExpr::SetOperation { left, right, .. } => pending.extend([&**left, &**right]),
            SetExpr::Table(_) => return Err(SqlError::unsupported("`TABLE` in place of `SELECT`")),
            _ => {}
        }
    }
    let limit_by = matches!(limit_clause, Some(LimitClause::LimitOffset { limit_by, .. }) if !limit_by.is_empty());
    none_of(&[
        (with.iter().flat_map(|with| &with.cte_tables).any(|cte| cte.from.is_some()), "`FROM` after a `WITH` query"),
        (order_by.as_ref().is_some_and(|order| order.interpolate.is_some()), "`INTERPOLATE`"),
        (limit_by, "`LIMIT BY`"),
        (fetch.as_ref().is_some_and(|fetch| fetch.percent || fetch.with_ties), "`FETCH` with `PERCENT` or `TIES`"),
        (for_clause.is_some(), "`FOR XML` or `FOR JSON`"),
        (settings.is_some(), "`SETTINGS`"),
        (format_clause.is_some(), "`FORMAT`"),
        (!pipe_operators.is_empty(), "`|>`"),
    ])
}

fn check_select(select: &mut Select) -> Result<(), SqlError> {
    let Select {
        select_token,
        optimizer_hints: _,
        distinct: _,
        select_modifiers,
        top,
        top_before_distinct: _,
        projection,
        exclude,
        into,
        from,
        lateral_views,
        prewhere,
        selection: _,
        connect_by,
        group_by,
        cluster_by,
        distribute_by,
        sort_by,
        having: _,
        named_window: _,
        qualify: _,
        window_before_qualify: _,
        value_table_mode,
        flavor,
    } = select;
    if let Some(into) = into {
        let span = tree::span_of(&tree::name_parts(&into.name));
        return Err(SqlError::not_read_only("`SELECT … INTO`, which creates a table,").at(span));
    }
    let (GroupByExpr::All(modifiers) | GroupByExpr::Expressions(_, modifiers)) = group_by;
    none_of(&[
        (select_modifiers.is_some() || value_table_mode.is_some(), "this kind of `SELECT`"),
        (*flavor != SelectFlavor::Standard, "`FROM` before `SELECT`"),
        (top.as_ref().is_some_and(|top| top.percent || top.with_ties), "`TOP` with `PERCENT` or `TIES`"),
        (!projection.iter().all(is_plain_item) || exclude.is_some(), "this kind of output column"),
        (!lateral_views.is_empty(), "`LATERAL VIEW`"),
        (prewhere.is_some(), "`PREWHERE`"),
        (!connect_by.is_empty(), "`CONNECT BY`"),
        (!modifiers.is_empty(), "`WITH ROLLUP` or `WITH CUBE`"),
        (cluster_by.len() + distribute_by.len() + sort_by.len() > 0, "`CLUSTER BY`, `DISTRIBUTE BY` or `SORT BY`"),
    ])
    .and_then(|()| from.iter_mut().try_for_each(check_joins))
    .map_err(|error| error.at(select_token.0.span))
}

fn is_plain_item(item: &SelectItem) -> bool {
    match item {
        SelectItem::UnnamedExpr(_) | SelectItem::ExprWithAlias { .. } => true,
        SelectItem::Wildcard(options)
        | SelectItem::QualifiedWildcard(SelectItemQualifiedWildcardKind::ObjectName(_), options) => {
            options.opt_ilike.is_none()
                && options.opt_replace.is_none()
                && options.opt_rename.is_none()
                && options.opt_alias.is_none()
        }
        _ => false,
    }
}

fn check_joins(from: &mut TableWithJoins) -> Result<(), SqlError> {
    from.joins.iter_mut().try_for_each(|join| {
        let applies = matches!(join.join_operator, JoinOperator::CrossApply | JoinOperator::OuterApply);
        let known = applies || walk::join_constraint(&mut join.join_operator).is_some();
        none_of(&[(join.global || !known, "this kind of join")])
    })
}

fn check_table(table: &mut TableFactor) -> Result<(), SqlError> {
    match table {
        TableFactor::Table { name, args: Some(_), .. } | TableFactor::Function { name, .. } => {
            let parts = tree::name_parts(name);
            Err(table_function(&tree::dotted(&parts)).at(tree::span_of(&parts)))
        }
        TableFactor::Table {
            name,
            alias: _,
            args: None,
            with_hints,
            version,
            with_ordinality,
            partitions,
            json_path,
            sample,
            index_hints,
        } => {
            let parts = tree::name_parts(name);
            let span = tree::span_of(&parts);
            if parts.iter().any(|part| part.quote_style == Some('\'')) {
                return Err(crate::references::outside_the_project(&tree::dotted(&parts)).at(span));
            }
            let takes_no_lock =
                |hint: &Expr| matches!(hint, Expr::Identifier(hint) if hint.value.eq_ignore_ascii_case("nolock"));
            if !std::mem::take(with_hints).iter().all(takes_no_lock) {
                return Err(SqlError::not_read_only("a table hint other than `NOLOCK`").at(span));
            }
            let extras = version.is_some() || *with_ordinality || json_path.is_some() || parts.len() != name.0.len();
            none_of(&[
                (sample.is_some(), "`TABLESAMPLE`"),
                (extras || !partitions.is_empty() || !index_hints.is_empty(), "this way of reading a table"),
            ])
            .map_err(|error| error.at(span))
        }
        TableFactor::Derived { sample, lateral: _, subquery: _, alias: _ } => {
            none_of(&[(sample.is_some(), "`TABLESAMPLE`")])
        }
        TableFactor::NestedJoin { table_with_joins, alias } => {
            none_of(&[(alias.is_some(), "an alias for a join in parentheses")])?;
            check_joins(table_with_joins)
        }
        TableFactor::UNNEST { .. } => Err(table_function("UNNEST")),
        TableFactor::OpenJsonTable { .. } => Err(table_function("OPENJSON")),
        TableFactor::Pivot { .. } | TableFactor::Unpivot { .. } => Err(SqlError::unsupported("`PIVOT` or `UNPIVOT`")),
        _ => Err(table_function("TABLE")),
    }
}

fn table_function(name: &str) -> SqlError {
    let message = format!("the table function `{name}` is not allowed: SQL reads only the project's tables");
    SqlError::new("table-function", message).with_help("declare the data under `tables`, and use that name")
}

fn check_expr(expr: &mut Expr) -> Result<(), SqlError> {
    let variable = |name: &str, span| {
        let error =
            SqlError::new("placeholder", format!("`{name}` is a placeholder or a variable, which has no value here"));
        Err(error.with_help("write a `{{slot}}`, and give it a default under `params`").at(span))
    };
    match expr {
        Expr::Value(ValueWithSpan { value: Value::Placeholder(name), span }) => variable(name, *span),
        Expr::Identifier(name) if name.quote_style.is_none() && name.value.starts_with('@') => {
            variable(&name.value, name.span)
        }
        Expr::Value(ValueWithSpan { value, span }) => match value {
            Value::Number(..) | Value::SingleQuotedString(_) | Value::Boolean(_) | Value::Null => Ok(()),
            _ => Err(SqlError::unsupported(format_args!("the literal `{}`", excerpt(value))).at(*span)),
        },
        Expr::Collate { collation, .. } => Err(SqlError::unsupported("`COLLATE`")
            .with_help("text always compares exactly; use `lower` on both sides to ignore case")
            .at(tree::span_of(&tree::name_parts(collation)))),
        _ => match walk::children(expr) {
            Some(_) => Ok(()),
            None => Err(SqlError::unsupported(format_args!("`{}`", excerpt(&expr))).at(expr.span())),
        },
    }
}
