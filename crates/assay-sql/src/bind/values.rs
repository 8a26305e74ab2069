//! Slots that are bound to values become literals.

use indexmap::IndexMap;
use sqlparser::ast::{Expr, Query, VisitMut, VisitorMut};

use crate::error::{flow, outcome};
use crate::{Binding, Literal, SqlError, tree};

pub(super) fn fill(query: &mut Query, slots: &IndexMap<String, Binding>) -> Result<(), SqlError> {
    outcome(query.visit(&mut Filler { slots }))
}

struct Filler<'a> {
    slots: &'a IndexMap<String, Binding>,
}

impl Filler<'_> {
    fn value_of(&self, expr: &Expr) -> Option<&Literal> {
        let Expr::Identifier(ident) = expr else { return None };
        match self.slots.get(tree::slot_name(ident)?)? {
            Binding::Value(value) => Some(value),
            Binding::Column(_) => None,
        }
    }

    fn fill(&self, expr: &mut Expr) -> Result<(), SqlError> {
        if let Some(value) = self.value_of(expr) {
            *expr = tree::literal(value)?;
        } else if let Expr::InList { list, negated, .. } = expr {
            for item in std::mem::take(list) {
                match self.value_of(&item) {
                    Some(Literal::List(values)) => {
                        // A NULL in the list would make every other value unknown, and so never fail.
                        let values = values.iter().filter(|value| **value != Literal::Null);
                        list.extend(values.map(tree::literal).collect::<Result<Vec<_>, _>>()?)
                    }
                    _ => list.push(item),
                }
            }
            if list.is_empty() {
                *expr = tree::boolean(*negated);
            }
        }
        Ok(())
    }
}

impl VisitorMut for Filler<'_> {
    type Break = SqlError;

    fn pre_visit_expr(&mut self, expr: &mut Expr) -> std::ops::ControlFlow<SqlError> {
        flow(self.fill(expr))
    }
}
