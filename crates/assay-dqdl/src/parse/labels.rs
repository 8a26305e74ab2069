//! Lists of labels.

use indexmap::IndexMap;

use super::{Parser, abridge};
use crate::error::Result;
use crate::limits::{MAX_LABEL_KEY, MAX_LABEL_VALUE, MAX_LABELS};
use crate::{DqdlError, Span};

pub(super) type Labels = IndexMap<String, String>;

/// A `labels=[…]` clause.
#[derive(Debug, Clone)]
pub(crate) struct LabelClause {
    pub labels: Labels,
    pub span: Span,
}

impl LabelClause {
    pub(super) fn over(self, defaults: &Labels) -> Result<Labels> {
        let mut merged = defaults.clone();
        merged.extend(self.labels);
        within_limit(merged, &self.span)
    }
}

fn within_limit(labels: Labels, span: &Span) -> Result<Labels> {
    if labels.len() > MAX_LABELS {
        let message =
            format!("a check has at most {MAX_LABELS} labels, defaults included, but these make {}", labels.len());
        return Err(DqdlError::invalid(span, message));
    }
    Ok(labels)
}

impl Parser<'_> {
    pub(super) fn label_clause(&mut self) -> Result<LabelClause> {
        let span = self.advance().span.clone();
        self.expect("=")?;
        Ok(LabelClause { labels: self.labels()?, span })
    }

    pub(super) fn labels(&mut self) -> Result<Labels> {
        let start = self.place;
        let mut labels = Labels::new();
        self.list(["[", "]"], |parser| {
            let span = &parser.peek().span;
            let key = parser.label_text("key", MAX_LABEL_KEY)?;
            if labels.contains_key(&key) {
                return Err(DqdlError::invalid(span, format!("the label `{}` is given twice", abridge(&key))));
            }
            parser.expect("=")?;
            labels.insert(key, parser.label_text("value", MAX_LABEL_VALUE)?);
            Ok(())
        })?;
        within_limit(labels, &self.span_from(start))
    }

    fn label_text(&mut self, part: &str, longest: usize) -> Result<String> {
        let written = self.string(&format!("a label's {part} in quotes"))?;
        let text = written.value();
        let length = text.chars().count();
        if !(1..=longest).contains(&length) {
            let message = format!("a label's {part} has 1 to {longest} characters, but this has {length}");
            return Err(DqdlError::invalid(&written.span, message));
        }
        Ok(text)
    }
}
