//! A table's column, and the forms in which an expression can read it.

use arrow::datatypes::DataType;
use assay_io::ColumnInfo;
use assay_model::ColumnType;
use datafusion::logical_expr::{Expr, ident};

use crate::values::{TEXT, Term};

/// The name of a row's place in its table, from 0.
pub(crate) const ROW_ID: &str = "⟨row⟩";

pub(crate) fn row_id() -> Term {
    Term::new(ident(ROW_ID), DataType::Int64)
}

/// One form of a column.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Facet {
    /// Typed; NULL where a value fails its declared type.
    Value,
    /// The text of each value.
    Text,
    /// The text of whatever arrived, even if it fails the declared type.
    Original,
    /// Whether anything arrived.
    Arrived,
}

impl Facet {
    pub const DERIVED: [Self; 3] = [Self::Text, Self::Original, Self::Arrived];

    /// What follows a column's name in the name of this form.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::Value => "",
            Self::Text => "⟨text⟩",
            Self::Original => "⟨original⟩",
            Self::Arrived => "⟨arrived⟩",
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct TableColumn {
    pub index: usize,
    pub info: ColumnInfo,
    pub from_text_file: bool,
}

impl TableColumn {
    pub fn name(&self) -> &str {
        &self.info.name
    }

    pub fn value(&self) -> Term {
        let is_spelled = self.from_text_file && self.info.data_type != TEXT;
        Term {
            spelling: is_spelled.then(|| self.facet(Facet::Text)),
            decimal_comma: self.info.decimal_comma,
            ..Term::new(self.facet(Facet::Value), self.info.data_type.clone())
        }
    }

    /// The text of whatever arrived, even if it fails the declared type.
    pub fn original(&self) -> Term {
        let text = self.value().text();
        if self.can_be_invalid() { Term { expr: self.facet(Facet::Original), ..text } } else { text }
    }

    /// Never NULL.
    pub fn arrived(&self) -> Expr {
        if self.can_be_invalid() { self.facet(Facet::Arrived) } else { self.facet(Facet::Value).is_not_null() }
    }

    /// Whether a value arrived and fails the declared type; `None` if none can.
    pub fn invalid(&self) -> Option<Expr> {
        self.can_be_invalid().then(|| self.arrived().and(self.facet(Facet::Value).is_null()))
    }

    fn can_be_invalid(&self) -> bool {
        self.info.declared.is_some_and(|declared| declared != ColumnType::String)
    }

    fn facet(&self, facet: Facet) -> Expr {
        ident(format!("{}{}", self.info.name, facet.suffix()))
    }
}
