//! Building and taking apart syntax trees.

use sqlparser::ast::helpers::attached_token::AttachedToken;
use sqlparser::ast::*;

use crate::{Literal, SqlError};

pub(crate) fn quoted(name: impl Into<String>) -> Ident {
    Ident::with_quote('"', name)
}

/// A slot is an unquoted identifier that keeps its braces, which no text can be tokenised into.
pub(crate) fn slot(name: &str) -> Ident {
    Ident::new(format!("{{{{{name}}}}}"))
}

/// The name inside `{{name}}` or `{{ name }}`.
pub fn braced_name(text: &str) -> Option<&str> {
    let name = text.strip_prefix("{{")?.strip_suffix("}}")?.trim();
    is_slot_name(name).then_some(name)
}

pub(crate) fn is_slot_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_alphabetic() || c == '_') && name.chars().all(|c| c.is_alphanumeric() || c == '_')
}

pub(crate) fn slot_name(ident: &Ident) -> Option<&str> {
    braced_name(&ident.value).filter(|_| ident.quote_style.is_none())
}

pub(crate) fn is_input_view(ident: &Ident) -> bool {
    ident.quote_style.is_none() && ident.value == crate::INPUT_VIEW
}

pub(crate) fn name_parts(name: &ObjectName) -> Vec<Ident> {
    name.0.iter().filter_map(ObjectNamePart::as_ident).cloned().collect()
}

pub(crate) fn dotted(parts: &[Ident]) -> String {
    parts.iter().map(|part| part.value.as_str()).collect::<Vec<_>>().join(".")
}

pub(crate) fn span_of(parts: &[Ident]) -> sqlparser::tokenizer::Span {
    sqlparser::tokenizer::Span::union_iter(parts.iter().map(|part| part.span))
}

pub(crate) fn text(value: impl Into<String>) -> Expr {
    Expr::value(Value::SingleQuotedString(value.into()))
}

pub(crate) fn number(value: impl ToString) -> Expr {
    Expr::value(Value::Number(value.to_string(), false))
}

pub(crate) fn boolean(value: bool) -> Expr {
    Expr::value(Value::Boolean(value))
}

pub(crate) fn literal(value: &Literal) -> Result<Expr, SqlError> {
    Ok(match value {
        Literal::Null => Expr::value(Value::Null),
        Literal::Boolean(value) => boolean(*value),
        Literal::Text(value) => text(value),
        Literal::List(items) => {
            Expr::Array(Array { elem: items.iter().map(literal).collect::<Result<_, _>>()?, named: false })
        }
        Literal::Number(written) => {
            let digits = written.strip_prefix(['+', '-']).unwrap_or(written);
            if !digits.starts_with(|c: char| c.is_ascii_digit() || c == '.') || digits.parse::<f64>().is_err() {
                return Err(SqlError::new("invalid-value", format!("`{written}` is not a number that SQL can spell")));
            }
            if written.starts_with('-') { unary(UnaryOperator::Minus, number(digits)) } else { number(digits) }
        }
    })
}

/// Moves an expression out of its place.
pub(crate) fn take(expr: &mut Expr) -> Expr {
    std::mem::replace(expr, Expr::value(Value::Null))
}

/// Parenthesises an operation, so that the tree prints as it means.
pub(crate) fn operand(expr: Expr) -> Expr {
    use Expr::*;
    match expr {
        Identifier(_) | CompoundIdentifier(_) | Value(_) | Function(_) | Nested(_) | Cast { .. } => expr,
        _ => Nested(Box::new(expr)),
    }
}

pub(crate) fn unparenthesised(mut expr: &Expr) -> &Expr {
    while let Expr::Nested(inner) = expr {
        expr = inner;
    }
    expr
}

pub(crate) fn as_text(expr: &Expr) -> Option<&str> {
    match unparenthesised(expr) {
        Expr::Value(ValueWithSpan { value: Value::SingleQuotedString(text), .. }) => Some(text),
        _ => None,
    }
}

pub(crate) fn as_count(expr: &Expr) -> Option<usize> {
    match expr {
        Expr::Value(ValueWithSpan { value: Value::Number(digits, _), .. }) => digits.parse().ok(),
        _ => None,
    }
}

pub(crate) fn unary(op: UnaryOperator, expr: Expr) -> Expr {
    Expr::UnaryOp { op, expr: Box::new(operand(expr)) }
}

pub(crate) fn negated_if(negated: bool, expr: Expr) -> Expr {
    if negated { unary(UnaryOperator::Not, expr) } else { expr }
}

pub(crate) fn binary(left: Expr, op: BinaryOperator, right: Expr) -> Expr {
    Expr::BinaryOp { left: Box::new(left), op, right: Box::new(right) }
}

/// Joins terms by `AND` or `OR`, in order, as a tree of the least depth.
pub(crate) fn balanced(mut terms: Vec<Expr>, op: &BinaryOperator) -> Expr {
    if terms.len() < 2 {
        return terms.pop().unwrap_or_else(|| boolean(*op == BinaryOperator::And));
    }
    let right = terms.split_off(terms.len().div_ceil(2));
    binary(balanced(terms, op), op.clone(), balanced(right, op))
}

pub(crate) fn cast(expr: Expr, data_type: DataType, kind: CastKind) -> Expr {
    Expr::Cast { kind, expr: Box::new(expr), data_type, array: false, format: None }
}

pub(crate) fn function(name: &str, args: impl IntoIterator<Item = FunctionArgExpr>, distinct: bool) -> Expr {
    Expr::Function(Function {
        name: Ident::new(name).into(),
        uses_odbc_syntax: false,
        parameters: FunctionArguments::None,
        args: FunctionArguments::List(FunctionArgumentList {
            duplicate_treatment: distinct.then_some(DuplicateTreatment::Distinct),
            args: args.into_iter().map(FunctionArg::Unnamed).collect(),
            clauses: Vec::new(),
        }),
        filter: None,
        null_treatment: None,
        over: None,
        within_group: Vec::new(),
    })
}

pub(crate) fn call(name: &str, args: impl IntoIterator<Item = Expr>) -> Expr {
    function(name, args.into_iter().map(FunctionArgExpr::Expr), false)
}

pub(crate) fn function_name(function: &Function) -> String {
    dotted(&name_parts(&function.name)).to_lowercase()
}

pub(crate) fn alias(name: Ident) -> TableAlias {
    TableAlias { explicit: true, name, columns: Vec::new(), at: None }
}

pub(crate) fn table(name: Vec<Ident>, alias: Option<TableAlias>) -> TableFactor {
    TableFactor::Table {
        name: name.into(),
        alias,
        args: None,
        with_hints: Vec::new(),
        version: None,
        with_ordinality: false,
        partitions: Vec::new(),
        json_path: None,
        sample: None,
        index_hints: Vec::new(),
    }
}

pub(crate) fn query(body: SetExpr) -> Query {
    Query {
        with: None,
        body: Box::new(body),
        order_by: None,
        limit_clause: None,
        fetch: None,
        locks: Vec::new(),
        for_clause: None,
        settings: None,
        format_clause: None,
        pipe_operators: Vec::new(),
    }
}

/// `SELECT projection FROM {{input_view}} joins GROUP BY group_by`.
pub(crate) fn select_from_view(projection: Vec<SelectItem>, joins: Vec<Join>, group_by: Vec<Expr>) -> Query {
    query(SetExpr::Select(Box::new(Select {
        select_token: AttachedToken::empty(),
        optimizer_hints: Vec::new(),
        distinct: None,
        select_modifiers: None,
        top: None,
        top_before_distinct: false,
        projection,
        exclude: None,
        into: None,
        from: vec![TableWithJoins { relation: table(vec![Ident::new(crate::INPUT_VIEW)], None), joins }],
        lateral_views: Vec::new(),
        prewhere: None,
        selection: None,
        connect_by: Vec::new(),
        group_by: GroupByExpr::Expressions(group_by, Vec::new()),
        cluster_by: Vec::new(),
        distribute_by: Vec::new(),
        sort_by: Vec::new(),
        having: None,
        named_window: Vec::new(),
        qualify: None,
        window_before_qualify: false,
        value_table_mode: None,
        flavor: SelectFlavor::Standard,
    })))
}

/// The `SELECT` that names a query's output columns.
pub(crate) fn first_select(query: &Query) -> Option<&Select> {
    let mut body = &*query.body;
    loop {
        body = match body {
            SetExpr::Select(select) => return Some(select),
            SetExpr::Query(inner) => &inner.body,
            SetExpr::SetOperation { left, .. } => left,
            _ => return None,
        };
    }
}
