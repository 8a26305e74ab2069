//! The syntax of each dialect, as sqlparser asks for it.

use std::any::TypeId;
use std::cell::Cell;

use sqlparser::ast::Expr;
use sqlparser::dialect::{GenericDialect, Precedence};
use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::Token;

use crate::Dialect;

/// Operators that are handed to the parser as one token, because it gives their own spelling the wrong precedence.
pub(crate) mod operator {
    pub(crate) const DISTINCT: &str = "IS DISTINCT FROM";
    pub(crate) const NOT_DISTINCT: &str = "IS NOT DISTINCT FROM";
    pub(crate) const DIV: &str = "DIV";
    pub(crate) const POWER: &str = "^";
}

#[derive(Debug)]
pub(super) struct Grammar {
    dialect: Dialect,
    /// How many more terms the parser may start on. It backtracks, which some nestings make exponential.
    attempts: Cell<usize>,
}

impl Grammar {
    pub(super) fn new(dialect: Dialect, tokens: usize) -> Self {
        Self { dialect, attempts: Cell::new(2_000 + 8 * tokens) }
    }

    pub(super) fn gave_up(&self) -> bool {
        self.attempts.get() == 0
    }
}

macro_rules! supported {
    ($($feature:ident),* $(,)?) => { $(fn $feature(&self) -> bool { true })* };
}

impl sqlparser::dialect::Dialect for Grammar {
    // Some syntax, such as `//` and raw strings, is switched on by the dialect's type and not by a method.
    fn dialect(&self) -> TypeId {
        TypeId::of::<GenericDialect>()
    }

    fn is_delimited_identifier_start(&self, c: char) -> bool {
        match self.dialect {
            Dialect::Standard => matches!(c, '"' | '`'),
            Dialect::Spark => c == '`',
            Dialect::Tsql => matches!(c, '"' | '['),
        }
    }

    fn is_identifier_start(&self, c: char) -> bool {
        c.is_alphabetic() || matches!(c, '_' | '@')
    }

    fn is_identifier_part(&self, c: char) -> bool {
        c.is_alphanumeric() || matches!(c, '_' | '$' | '#' | '@')
    }

    fn is_reserved_for_identifier(&self, keyword: Keyword) -> bool {
        matches!(keyword, Keyword::EXISTS | Keyword::CASE | Keyword::NOT | Keyword::CAST | Keyword::TRY_CAST)
    }

    fn parse_prefix(&self, parser: &mut Parser) -> Option<Result<Expr, ParserError>> {
        self.attempts.set(self.attempts.get().saturating_sub(1));
        if self.gave_up() {
            return Some(Err(ParserError::RecursionLimitExceeded));
        }
        // The parser would take these for columns, and then blame the word after them.
        let next = parser.peek_token_ref();
        use Keyword::{AND, FROM, JOIN, OR, SELECT, THEN, WHERE};
        matches!(&next.token, Token::Word(word) if [AND, FROM, JOIN, OR, SELECT, THEN, WHERE].contains(&word.keyword))
            .then(|| parser.expected_ref("an expression", next))
    }

    fn get_next_precedence(&self, parser: &Parser) -> Option<Result<u8, ParserError>> {
        let precedence = match &parser.peek_token_ref().token {
            Token::CustomBinaryOperator(name) if name == operator::DIV => self.prec_value(Precedence::MulDivModOp),
            Token::CustomBinaryOperator(name) if name == operator::POWER => self.prec_value(Precedence::AtTz),
            Token::CustomBinaryOperator(_) => self.prec_value(Precedence::Is),
            Token::StringConcat => self.prec_value(Precedence::PlusMinus) - 1,
            _ => return None,
        };
        Some(Ok(precedence))
    }

    fn supports_string_literal_backslash_escape(&self) -> bool {
        self.dialect == Dialect::Spark
    }

    fn supports_bang_not_operator(&self) -> bool {
        self.dialect == Dialect::Spark
    }

    fn supports_string_escape_constant(&self) -> bool {
        self.dialect == Dialect::Standard
    }

    fn convert_type_before_value(&self) -> bool {
        self.dialect == Dialect::Tsql
    }

    fn supports_try_convert(&self) -> bool {
        self.dialect == Dialect::Tsql
    }

    supported!(
        allow_extract_custom,
        allow_extract_single_quotes,
        supports_bitwise_shift_operators,
        supports_comma_separated_trim,
        supports_filter_during_aggregation,
        supports_group_by_expr,
        supports_group_by_with_modifier,
        supports_left_associative_joins_without_parens,
        supports_nested_comments,
        supports_numeric_literal_underscores,
        supports_parens_around_table_factor,
        supports_projection_trailing_commas,
        supports_select_wildcard_except,
        supports_select_wildcard_exclude,
        supports_values_as_table_factor,
        supports_window_clause_named_window_reference,
        supports_window_function_null_treatment_arg,
    );
}
