//! The sections of a file.

use super::labels::Labels;
use super::token::Kind;
use super::{Parser, abridge};
use crate::error::{Result, TOO_LARGE};
use crate::limits::MAX_ERRORS;
use crate::{Analyzer, DqdlError, Ruleset, build};

const SECTIONS: [&str; 5] = ["Metadata", "DataSources", "DefaultLabels", "Rules", "Analyzers"];
const ORDER: &str = "the order is Metadata, DataSources, variables, DefaultLabels, Rules, Analyzers; each comes once";

impl Parser<'_> {
    pub(super) fn ruleset(&mut self) -> Result<Ruleset> {
        if self.section("Metadata")? {
            self.dictionary("Metadata", &["Version"])?;
        }
        if self.section("DataSources")? {
            self.dictionary("DataSources", &["Primary", "AdditionalDataSources"])?;
        }
        while self.at_variable() {
            self.define_variable()?;
        }
        let defaults = if self.section("DefaultLabels")? { self.labels()? } else { Labels::new() };
        let rules = self.items("Rules", |parser| parser.rule(&defaults))?;
        let analyzers = self.items("Analyzers", Self::analyzer)?;
        if self.peek().kind != Kind::End {
            return Err(self.out_of_place(rules.is_some() || analyzers.is_some()));
        }
        let (rules, analyzers) = (rules.unwrap_or_default(), analyzers.unwrap_or_default());
        if rules.is_empty() && analyzers.is_empty() && self.errors.is_empty() {
            return Err(DqdlError::invalid(&self.span_from(0), "the ruleset has no rule and no analyzer")
                .help("write them as `Rules = [ RowCount > 0 ]`"));
        }
        Ok(Ruleset { rules, analyzers, warnings: std::mem::take(&mut self.warnings) })
    }

    fn section(&mut self, name: &str) -> Result<bool> {
        if self.accept(name) { self.expect("=").map(|()| true) } else { Ok(false) }
    }

    /// A misspelt section looks like a variable until its value starts, and is better reported as a section.
    fn at_variable(&self) -> bool {
        let name = self.peek();
        let holds_strings = || {
            self.ahead(2).kind == Kind::String
                || self.ahead(3).kind == Kind::String && !self.ahead(4).is("=") && self.ahead(2).is("[")
        };
        name.kind == Kind::Word
            && self.ahead(1).is("=")
            && !SECTIONS.contains(&name.text)
            && (holds_strings() || assay_sql::did_you_mean(name.text, SECTIONS).is_none())
    }

    fn out_of_place(&self, after_the_lists: bool) -> DqdlError {
        let found = self.peek();
        let is_misspelt = assay_sql::did_you_mean(found.text, SECTIONS).is_some_and(|close| close != found.text);
        if self.ahead(1).is("=") && found.kind == Kind::Word && !is_misspelt {
            DqdlError::syntax(&found.span, format!("{} is out of place here", found.describe())).help(ORDER)
        } else if after_the_lists {
            self.expected("the end of the file").suggest(found.text, SECTIONS)
        } else {
            self.expected("a section such as `Rules = [ … ]`").suggest(found.text, SECTIONS)
        }
    }

    /// These two sections describe a Glue job, so they are checked and then dropped.
    fn dictionary(&mut self, section: &str, keys: &[&str]) -> Result<()> {
        let mut seen = Vec::new();
        let entries = self.list(["{", "}"], |parser| {
            let written = parser.string("a key in quotes")?;
            let key = written.value();
            if !keys.contains(&key.as_str()) {
                let message = format!("`{section}` has no key `{}`", abridge(&key));
                return Err(
                    DqdlError::invalid(&written.span, message).help(format!("it takes `{}`", keys.join("` and `")))
                );
            }
            if seen.contains(&key) {
                return Err(DqdlError::invalid(&written.span, format!("the key `{key}` is given twice")));
            }
            parser.expect(":")?;
            if key == "AdditionalDataSources" {
                parser.list(["[", "]"], |parser| parser.string("a string"))?;
            } else {
                parser.string("a string")?;
            }
            seen.push(key);
            Ok(())
        });
        entries.map(drop)
    }

    /// A list of rules or analyzers, if the section is there. A faulty item is noted and left out.
    fn items<T>(&mut self, section: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Option<Vec<T>>> {
        if !self.section(section)? {
            return Ok(None);
        }
        self.expect("[")?;
        let mut items = Vec::new();
        let mut more = !self.accept("]");
        while more {
            let start = self.place;
            match item(self).and_then(|found| Ok((found, self.comma("]")?))) {
                Ok((found, another)) => {
                    items.push(found);
                    more = another;
                }
                Err(error) => {
                    let go_on = error.code != TOO_LARGE && self.errors.len() + 1 < MAX_ERRORS;
                    let Some(another) = go_on.then(|| self.skip_item(start)).flatten() else { return Err(error) };
                    self.errors.push(error);
                    more = another;
                }
            }
        }
        Ok(Some(items))
    }

    /// Moves past the item at `start` and tells whether another follows, unless its brackets leave that unclear.
    fn skip_item(&mut self, start: usize) -> Option<bool> {
        self.place = start;
        let mut open = Vec::new();
        loop {
            match self.advance().text {
                "" => return None,
                "," if open.is_empty() => return Some(!self.accept("]")),
                "]" if open.is_empty() => {
                    return (self.peek().kind == Kind::End || self.peek().is("Analyzers")).then_some(false);
                }
                "(" => open.push(")"),
                "[" => open.push("]"),
                close @ (")" | "]") if open.pop() != Some(close) => return None,
                _ => {}
            }
        }
    }

    fn analyzer(&mut self) -> Result<Analyzer> {
        let statement = self.statement("an analyzer, such as `Completeness`")?;
        let metrics = build::analyzer(&statement)?;
        Ok(Analyzer { name: statement.text, metrics })
    }
}
