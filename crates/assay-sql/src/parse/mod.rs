//! Text to a syntax tree.

mod grammar;
mod tokens;

use indexmap::IndexSet;
use sqlparser::ast::{Expr, Join, Query};
use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Token, TokenWithSpan};

use self::grammar::Grammar;
pub(crate) use self::grammar::operator;
pub(crate) use self::tokens::bytes_of;
use self::tokens::{Tokens, keyword};
use crate::error::excerpt;
use crate::limits::{MAX_DEPTH, MAX_NESTING, too_deep};
use crate::{Dialect, SqlError};

/// Words that open a statement other than a query. Each may also be a column, so they count only if parsing fails.
const STATEMENT_VERBS: &str = "alter analyze attach backup begin call checkpoint commit copy create deallocate declare \
    delete describe detach drop exec execute explain export grant import insert install load lock merge optimize pragma \
    prepare refresh replace reset restore revoke rollback set show truncate unload update use vacuum";

/// The parser's own limit doesn't cover types, which nest as in `ARRAY<ARRAY<…>>` and `MAP(MAP(…))`.
fn nests_too_deeply(tokens: &[TokenWithSpan]) -> bool {
    let (mut parentheses, mut angles) = (0usize, 0);
    tokens.windows(2).any(|pair| {
        match (keyword(&pair[0]), &pair[1].token) {
            (_, Token::LParen) => parentheses += 1,
            (_, Token::RParen) => parentheses = parentheses.saturating_sub(1),
            (Keyword::ARRAY | Keyword::STRUCT | Keyword::MAP, Token::Lt) => angles += 1,
            _ => {}
        }
        parentheses.max(angles) > MAX_DEPTH
    })
}

/// One statement, tokenised.
pub(crate) struct Source<'a> {
    text: &'a str,
    dialect: Dialect,
    tokens: Tokens,
}

impl<'a> Source<'a> {
    pub(crate) fn new(text: &'a str, dialect: Dialect) -> Result<Self, SqlError> {
        let tokens = tokens::tokenize(text, dialect)?;
        if nests_too_deeply(&tokens.list) {
            return Err(too_deep());
        }
        Ok(Self { text, dialect, tokens })
    }

    /// The slots in order of first use, with `input_view`.
    pub(crate) fn slots(&self) -> &IndexSet<String> {
        &self.tokens.slots
    }

    pub(crate) fn starts_as_query(&self) -> bool {
        self.tokens.list.first().is_some_and(|first| matches!(keyword(first), Keyword::SELECT | Keyword::WITH))
    }

    pub(crate) fn query(&self) -> Result<Query, SqlError> {
        self.other_statement().map_or(Ok(()), Err)?;
        self.parse(self.tokens.list.clone(), |parser| parser.parse_query().map(|query| *query))
    }

    /// An expression, and the joins that follow it.
    pub(crate) fn predicate(&self) -> Result<(Expr, Vec<Join>), SqlError> {
        let (expr, end) = self.parse(self.tokens.list.clone(), |parser| {
            let expr = parser.parse_expr()?;
            let end = parser.index();
            use Keyword::{CROSS, FULL, INNER, JOIN, LEFT, NATURAL, OUTER, RIGHT};
            if [CROSS, FULL, INNER, JOIN, LEFT, NATURAL, OUTER, RIGHT].contains(&keyword(parser.peek_token_ref())) {
                while parser.next_token().token != Token::EOF {}
            }
            Ok((expr, end))
        })?;
        // Joins only parse after a table, and an alias keeps `OUTER` from being taken for one.
        let table = ["t", "t"].map(|word| TokenWithSpan::wrap(Token::make_word(word, None)));
        let from = table.into_iter().chain(self.tokens.list.iter().skip(end).cloned()).collect();
        Ok((expr, self.parse(from, |parser| parser.parse_table_and_joins())?.joins))
    }

    /// Parses all of `tokens`.
    fn parse<T>(
        &self,
        tokens: Vec<TokenWithSpan>,
        rule: impl FnOnce(&mut Parser) -> Result<T, ParserError>,
    ) -> Result<T, SqlError> {
        let grammar = Grammar::new(self.dialect, tokens.len());
        // The outermost query and its terms take a few levels themselves.
        let mut parser = Parser::new(&grammar).with_recursion_limit(MAX_NESTING + 4).with_tokens_with_locations(tokens);
        let parsed = rule(&mut parser).and_then(|tree| match parser.peek_token_ref() {
            next if next.token == Token::EOF => Ok(tree),
            next => parser.expected_ref("the end of the SQL", next),
        });
        match parsed {
            _ if grammar.gave_up() => Err(too_deep()),
            Ok(tree) => Ok(tree),
            Err(ParserError::RecursionLimitExceeded) => Err(too_deep()),
            Err(ParserError::ParserError(message) | ParserError::TokenizerError(message)) => {
                Err(self.other_statement().unwrap_or_else(|| self.syntax_error(&message)))
            }
        }
    }

    fn other_statement(&self) -> Option<SqlError> {
        let mut tokens = self.tokens.list.iter().skip_while(|token| token.token == Token::LParen);
        let first = tokens.next()?;
        let Token::Word(verb) = &first.token else { return None };
        let is_verb = verb.quote_style.is_none()
            && STATEMENT_VERBS.split(' ').any(|known| verb.value.eq_ignore_ascii_case(known));
        let has_object = match tokens.next().map(|next| &next.token) {
            Some(Token::LParen) => verb.keyword != Keyword::REPLACE,
            None | Some(Token::Word(_) | Token::SingleQuotedString(_)) => true,
            Some(_) => false,
        };
        (is_verb && has_object)
            .then(|| SqlError::not_read_only(format_args!("`{}`", verb.value.to_uppercase())).at(first.span))
    }

    /// The parser's errors are text alone, ending in the place of the token at fault.
    fn syntax_error(&self, message: &str) -> SqlError {
        let (message, column) = message.rsplit_once(" at Line: 1, Column: ").unwrap_or((message, ""));
        let culprit = self.tokens.list.iter().find(|token| column.parse() == Ok(token.span.start.column));
        let found = match culprit.and_then(|token| self.text.get(bytes_of(token.span)?)) {
            Some(word) => format!("`{}`", excerpt(word)),
            None => "the end of the SQL".to_owned(),
        };
        let reason = match message.strip_prefix("Expected: ").and_then(|rest| rest.split_once(", found")) {
            Some((expected, _)) => format!("expected {}, found {found}", excerpt(expected)),
            None => excerpt(message),
        };
        let error = SqlError::new("sql-syntax", format!("the SQL doesn't parse: {reason}"));
        let error = match culprit.map(keyword) {
            Some(Keyword::WHERE) if !self.starts_as_query() => {
                error.with_help("a predicate has no `WHERE`: put that in the check's `filter`")
            }
            _ => error,
        };
        match culprit.or(self.tokens.list.last()) {
            Some(token) => error.at(token.span),
            None => error,
        }
    }
}
