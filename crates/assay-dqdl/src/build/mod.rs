//! From what the grammar allows to what each rule type means, refusing everything else.

mod analyzer;
mod conditions;
mod identity;
mod metric;
mod parameters;
mod types;

pub(crate) use analyzer::analyzer;
pub(crate) use types::RuleType;

use crate::error::Result;
use crate::parse::Statement;
use crate::{Assertion, DqdlError, Expression, Measure, NumberCondition, Span};
use types::{Family, Takes};

/// The rule that a statement makes.
pub(crate) fn assertion(statement: &Statement, warnings: &mut Vec<DqdlError>) -> Result<Assertion> {
    let Statement { rule_type, condition, threshold, .. } = statement;
    if rule_type.family == Family::AllStatistics {
        return Err(statement
            .misuse(&statement.type_span, "is an analyzer, not a rule")
            .help("move it to `Analyzers = [ … ]`"));
    }
    if let (Takes::Nothing, Some(condition)) = (rule_type.takes, condition) {
        return Err(statement.misuse(&condition.span, "takes no condition"));
    }
    if rule_type.takes == Takes::OnMetric {
        statement.required_condition()?;
    }
    let metric = metric::of_rule(statement)?;
    if let (Some(filter), None) = (&statement.filter, metric.measure.filter()) {
        return Err(statement.misuse(&filter.keyword, "takes no `where`"));
    }
    if let Some(format) = statement.format.as_ref().filter(|_| rule_type.family != Family::DataType) {
        return Err(statement
            .misuse(&format.keyword, "takes no `format`")
            .help("only `ColumnDataType … = \"DATE\"` does"));
    }
    let judges_rows = rule_type.takes == Takes::OnRows || matches!(metric.measure, Measure::SqlRows(_));
    let condition = match (threshold, condition) {
        (Some(threshold), _) if judges_rows => {
            let on_share = conditions::on_metric(&threshold.value)?;
            warnings.extend(percent_warning(&on_share, &threshold.value.span));
            on_share
        }
        (Some(threshold), _) => {
            let takers =
                "only ColumnValues, ColumnLength, ColumnDataType, DataFreshness and CustomSql without a condition do";
            return Err(statement.misuse(&threshold.keyword, "takes no `with threshold` here").help(takers));
        }
        (None, Some(condition)) if !judges_rows => conditions::on_metric(condition)?,
        (None, _) => NumberCondition::equals_one(),
    };
    Ok(Assertion { type_name: rule_type.name, text: statement.text.clone(), metric, condition })
}

fn percent_warning(threshold: &NumberCondition, span: &Span) -> Option<DqdlError> {
    let is_percent = |operand: &&Expression| matches!(operand, Expression::Literal(value, _) if *value >= 2.0);
    threshold.operands().iter().any(is_percent).then(|| {
        DqdlError::new("dqdl-threshold-range", span, "a threshold is compared with a share from 0 to 1")
            .help("write 95% as `0.95`")
    })
}

impl Statement {
    fn misuse(&self, span: &Span, complaint: &str) -> DqdlError {
        DqdlError::invalid(span, format!("`{}` {complaint}", self.rule_type.name)).help(self.rule_type.usage())
    }

    fn required_condition(&self) -> Result<&crate::parse::Condition> {
        self.condition.as_ref().ok_or_else(|| self.misuse(&self.type_span, "needs a condition after its parameters"))
    }
}
