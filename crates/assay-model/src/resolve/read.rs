//! Where a table is read from and written to, and how.

use encoding_rs::Encoding;

use super::{Resolver, declared};
use crate::yaml::At;
use crate::{Diagnostic, ReadOptions};

impl Resolver<'_> {
    /// `read` over the project's defaults, key by key.
    pub(super) fn read_options(&mut self, read: Option<declared::Read>) -> ReadOptions {
        let (read, defaults) = (read.unwrap_or_default(), self.defaults.read.clone());
        ReadOptions {
            format: read.format.or(defaults.format),
            delimiter: read.delimiter.and_then(|text| self.delimiter(&text)).or(defaults.delimiter),
            decimal: read.decimal.and_then(|text| self.decimal_mark(&text)).or(defaults.decimal),
            encoding: read.encoding.map(|label| self.encoding(label)).or(defaults.encoding),
            nulls: read.nulls.unwrap_or(defaults.nulls),
            skip: read.skip.unwrap_or(defaults.skip),
            sheet: read.sheet.or(defaults.sheet),
        }
    }

    fn delimiter(&mut self, text: &At<String>) -> Option<char> {
        match text.value.as_bytes() {
            // What `'\t'` gives in single quotes.
            b"\\t" => Some('\t'),
            &[byte] if !b"\"\r\n".contains(&byte) => Some(byte.into()),
            _ => {
                let message = "`delimiter` should be one ASCII character, and neither a quote nor a line end";
                let help = "write it in quotes, such as \";\" or \"\\t\"";
                self.documents.report(text.node, Diagnostic::error("invalid-value", message).with_help(help));
                None
            }
        }
    }

    fn decimal_mark(&mut self, text: &At<String>) -> Option<char> {
        let mark = text.value.parse().ok().filter(|mark| matches!(mark, '.' | ','));
        if mark.is_none() {
            self.error(text.node, "invalid-value", "`decimal` should be \".\" or \",\"");
        }
        mark
    }

    fn encoding(&mut self, At { node, value: label }: At<String>) -> String {
        const COMMON: [&str; 8] =
            ["utf-8", "utf-16", "utf-16be", "windows-1252", "latin1", "iso-8859-15", "shift_jis", "gbk"];
        if Encoding::for_label_no_replacement(label.as_bytes()).is_none() {
            let mistake = Diagnostic::error("unknown-encoding", format!("unknown encoding `{label}`"));
            self.documents.report(node, mistake.suggest(&label, COMMON));
        }
        label
    }

    /// A source or destination, [expanded](Self::expand).
    pub(super) fn location(&mut self, text: &At<String>) -> String {
        if text.value.trim().is_empty() {
            self.error(text.node, "invalid-value", "this path is empty");
        }
        self.expand(text)
    }

    /// A text with each `${NAME}` replaced from the environment.
    pub(super) fn expand(&mut self, At { node, value: text }: &At<String>) -> String {
        let (mut expanded, mut done) = (String::new(), 0);
        while let Some(start) = text[done..].find("${").map(|at| done + at) {
            expanded += &text[done..start];
            let Some(name) = text[start + 2..].split_once('}').map(|(name, _)| name) else {
                let mistake = Diagnostic::error("invalid-value", "this `${` is never closed");
                self.documents.report_within(*node, Some(start..start + 2), mistake);
                return expanded;
            };
            done = start + name.len() + 3;
            // An empty value would turn `${DROP}/orders` into a path from the root.
            match self.files.env(name).filter(|value| !value.is_empty()) {
                Some(value) => expanded += &value,
                None => {
                    let message = format!("the environment variable `{name}` is not set, or is empty");
                    self.documents.report_within(
                        *node,
                        Some(start..done),
                        Diagnostic::error("unset-variable", message),
                    );
                }
            }
        }
        expanded + &text[done..]
    }
}
