use std::ops::Range;

use assay_sql::Literal;

use crate::value::is_number;

/// A scalar as it was spelt. Whoever reads it decides whether it is a number or text.
pub(crate) struct Scalar {
    pub text: String,
    /// Written without quotes or a block marker.
    pub plain: bool,
}

impl Scalar {
    /// Whether nothing at all was written.
    pub fn is_absent(&self) -> bool {
        self.plain && self.text.is_empty()
    }

    pub fn is_null(&self) -> bool {
        self.plain && matches!(self.text.as_str(), "" | "~" | "null" | "Null" | "NULL")
    }

    /// Its value by YAML 1.2, except that `0x1F` and `.inf` stay text: in data they are codes more often than numbers.
    pub fn literal(&self) -> Literal {
        match self.text.as_str() {
            text if !self.plain => Literal::Text(text.to_owned()),
            _ if self.is_null() => Literal::Null,
            "true" | "True" | "TRUE" => Literal::Boolean(true),
            "false" | "False" | "FALSE" => Literal::Boolean(false),
            text if is_number(text) => Literal::Number(text.to_owned()),
            text => Literal::Text(text.to_owned()),
        }
    }

    /// Where the bytes `part` of the text stand in `source`, the scalar as the file has it.
    ///
    /// Quotes, indentation and folding only add characters or change white space, so the text's other characters occur
    /// in the source in order.
    pub(super) fn locate(&self, source: &str, part: Range<usize>) -> Option<Range<usize>> {
        let opening_quote = usize::from(!self.plain && source.starts_with(['"', '\'']));
        let mut written = source.char_indices().skip(opening_quote);
        let (mut start, mut end) = (None, 0);
        for (at, wanted) in self.text.char_indices().filter(|(_, c)| !c.is_whitespace()) {
            if at >= part.end && start.is_some() {
                break;
            }
            let (place, _) = written.find(|&(_, c)| c == wanted)?;
            start = start.or((at >= part.start).then_some(place));
            end = place + wanted.len_utf8();
        }
        Some(start.unwrap_or(end)..end)
    }
}
