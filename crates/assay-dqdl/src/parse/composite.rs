//! Top-level rules: statements joined by `and` and `or`.

use super::Parser;
use super::labels::{LabelClause, Labels};
use crate::error::Result;
use crate::limits::MAX_OPERANDS;
use crate::{DqdlError, Rule, Test, build};

struct Labelled {
    test: Test,
    labels: Option<LabelClause>,
}

impl Parser<'_> {
    pub(super) fn rule(&mut self, defaults: &Labels) -> Result<Rule> {
        let (start, before) = (self.place, self.statements);
        let Labelled { test, labels } = self.alternatives()?;
        if self.statements - before > MAX_OPERANDS {
            let message = format!("a composite has at most {MAX_OPERANDS} operands");
            return Err(DqdlError::too_large(&self.tokens[start].span, message));
        }
        let labels = labels.map_or_else(|| Ok(defaults.clone()), |own| own.over(defaults))?;
        Ok(Rule { name: self.text_from(start), labels, test })
    }

    fn alternatives(&mut self) -> Result<Labelled> {
        self.joined("or", Test::Any, |parser| parser.joined("and", Test::All, Self::operand_rule))
    }

    fn joined(
        &mut self,
        word: &str,
        join: fn(Vec<Test>) -> Test,
        mut operand: impl FnMut(&mut Self) -> Result<Labelled>,
    ) -> Result<Labelled> {
        let first = operand(self)?;
        if !self.peek().is(word) {
            return Ok(first);
        }
        let mut operands = vec![first];
        while self.accept(word) {
            operands.push(operand(self)?);
        }
        for clause in operands.iter().filter_map(|operand| operand.labels.as_ref()) {
            let message = "these labels follow an operand, so the check does not get them";
            self.warnings.push(DqdlError::new("dqdl-unused-labels", &clause.span, message).help(WRAP));
        }
        Ok(Labelled { test: join(operands.into_iter().map(|operand| operand.test).collect()), labels: None })
    }

    fn operand_rule(&mut self) -> Result<Labelled> {
        if !self.peek().is("(") {
            let statement = self.statement("a rule, such as `RowCount > 0`")?;
            let assertion = build::assertion(&statement, &mut self.warnings)?;
            return Ok(Labelled { test: Test::One(Box::new(assertion)), labels: statement.labels });
        }
        let follows_an_operand = ["and", "or"].iter().any(|word| self.tokens[self.place - 1].is(word));
        let mut inside = self.parenthesized(Self::alternatives)?;
        let next = self.peek();
        if next.is("labels") {
            if follows_an_operand {
                return Err(
                    DqdlError::syntax(&next.span, "`labels` cannot follow the last operand of a composite").help(WRAP)
                );
            }
            if inside.labels.replace(self.label_clause()?).is_some() {
                return Err(DqdlError::invalid(&next.span, "`labels` is given twice"));
            }
        } else if next.is("where") || next.is("with") {
            let message = format!("{} cannot follow parentheses", next.describe());
            return Err(
                DqdlError::syntax(&next.span, message).help("write it inside them, on each rule that it is for")
            );
        }
        Ok(inside)
    }
}

const WRAP: &str = "wrap the whole composite in parentheses: `((A) and (B)) labels=[…]`";
