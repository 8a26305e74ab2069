//! Text to tokens, with slots as words and one spelling for each kind of literal.

use std::ops::Range;

use indexmap::IndexSet;
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Location, Span, Token, TokenWithSpan, Tokenizer, Word};

use super::grammar::{Grammar, operator};
use crate::limits::{MAX_BYTES, MAX_TOKENS, too_large};
use crate::{Dialect, SqlError, tree};

/// The tokens of one statement, without white space or comments.
pub(super) struct Tokens {
    pub(super) list: Vec<TokenWithSpan>,
    /// In order of first use, with `input_view`.
    pub(super) slots: IndexSet<String>,
}

/// Spans are kept as byte offsets on "line 1", so that any part of the tree can place an error without the text.
fn span_at(bytes: Range<usize>) -> Span {
    Span::new(Location::new(1, bytes.start as u64 + 1), Location::new(1, bytes.end as u64 + 1))
}

pub(crate) fn bytes_of(span: Span) -> Option<Range<usize>> {
    Some((span.start.column as usize).checked_sub(1)?..(span.end.column as usize).checked_sub(1)?)
}

/// Turns the tokenizer's lines and columns, which only ever move forward, into byte offsets.
struct Cursor<'a> {
    text: &'a str,
    offset: usize,
    location: Location,
}

impl<'a> Cursor<'a> {
    fn new(text: &'a str) -> Self {
        Self { text, offset: 0, location: Location::new(1, 1) }
    }

    fn advance_to(&mut self, target: Location) -> usize {
        while self.location < target
            && let Some(c) = self.text[self.offset..].chars().next()
        {
            self.offset += c.len_utf8();
            let Location { line, column } = self.location;
            self.location = if c == '\n' { Location::new(line + 1, 1) } else { Location::new(line, column + 1) };
        }
        self.offset
    }
}

pub(super) fn tokenize(text: &str, dialect: Dialect) -> Result<Tokens, SqlError> {
    if text.len() > MAX_BYTES {
        return Err(too_large(format_args!("it has over {MAX_BYTES} bytes")));
    }
    let mut cursor = Cursor::new(text);
    let grammar = Grammar::new(dialect, 0);
    // Spark's escapes are not the ones that the tokenizer knows.
    let mut tokenizer = Tokenizer::new(&grammar, text).with_unescape(dialect != Dialect::Spark);
    let mut raw = tokenizer.tokenize_with_location().map_err(|error| {
        let start = cursor.advance_to(error.location);
        SqlError::new("sql-syntax", format!("the SQL doesn't parse: {}", error.message)).at(span_at(start..text.len()))
    })?;
    raw.retain(|token| !matches!(token.token, Token::Whitespace(_)));
    if raw.len() > MAX_TOKENS {
        return Err(too_large(format_args!("it has over {MAX_TOKENS} tokens")));
    }
    for token in &mut raw {
        token.span = span_at(cursor.advance_to(token.span.start)..cursor.advance_to(token.span.end));
    }

    let mut tokens = Tokens { list: Vec::with_capacity(raw.len()), slots: IndexSet::new() };
    let mut rest = one_statement(&raw)?;
    while !rest.is_empty() {
        let (used, token) = next_token(rest, dialect)?;
        tokens.push(token, rest[0].span.union(&rest[used - 1].span));
        rest = &rest[used..];
    }
    Ok(tokens)
}

impl Tokens {
    fn push(&mut self, token: Token, span: Span) {
        let slot = match &token {
            Token::Word(word) if word.quote_style.is_none() => tree::braced_name(&word.value),
            _ => None,
        };
        let is_bare_list = slot.is_some() && self.list.last().map(keyword) == Some(Keyword::IN);
        self.slots.extend(slot.map(str::to_owned));
        let tokens = if is_bare_list { vec![Token::LParen, token, Token::RParen] } else { vec![token] };
        self.list.extend(tokens.into_iter().map(|token| TokenWithSpan::new(token, span)));
    }
}

pub(super) fn keyword(token: &TokenWithSpan) -> Keyword {
    match &token.token {
        Token::Word(word) => word.keyword,
        _ => Keyword::NoKeyword,
    }
}

fn one_statement(tokens: &[TokenWithSpan]) -> Result<&[TokenWithSpan], SqlError> {
    let mut statements = tokens.split(|token| token.token == Token::SemiColon).filter(|tokens| !tokens.is_empty());
    let first = statements.next().ok_or_else(|| SqlError::new("empty-sql", "the SQL is empty"))?;
    match statements.next() {
        None => Ok(first),
        Some(second) => {
            let message = "a second statement is not allowed: SQL must be one read-only query";
            Err(SqlError::new("second-statement", message).at(second[0].span))
        }
    }
}

fn plain_word(value: String, quote_style: Option<char>) -> Token {
    Token::Word(Word { value, quote_style, keyword: Keyword::NoKeyword })
}

/// The token that the start of `rest` stands for, and how many it replaces.
fn next_token(rest: &[TokenWithSpan], dialect: Dialect) -> Result<(usize, Token), SqlError> {
    let starts_with = |words: &[Keyword]| rest.iter().map(keyword).take(words.len()).eq(words.iter().copied());
    let custom = |name: &str| Token::CustomBinaryOperator(name.to_owned());
    let spark = dialect == Dialect::Spark;
    let token = match &rest[0].token {
        Token::LBrace => return Ok((5, slot(rest)?)),
        _ if starts_with(&[Keyword::IS, Keyword::DISTINCT, Keyword::FROM]) => {
            return Ok((3, custom(operator::DISTINCT)));
        }
        _ if starts_with(&[Keyword::IS, Keyword::NOT, Keyword::DISTINCT, Keyword::FROM]) => {
            return Ok((4, custom(operator::NOT_DISTINCT)));
        }
        Token::Caret if dialect == Dialect::Standard => custom(operator::POWER),
        Token::Word(word) => match (word.keyword, word.quote_style, tree::braced_name(&word.value)) {
            (_, Some(_), Some(name)) => plain_word(tree::slot(name).value, None),
            (_, Some(quote), None) if spark => plain_word(word.value.replace("``", "`"), Some(quote)),
            (Keyword::DIV, ..) if spark && rest.len() > 1 => custom(operator::DIV),
            // These are likelier to be columns than what the parser makes of them.
            (Keyword::USER | Keyword::DIV, ..) => plain_word(word.value.clone(), None),
            (Keyword::INTERVAL, ..) if !rest.get(1).is_some_and(may_start_interval) => {
                plain_word(word.value.clone(), None)
            }
            (Keyword::TOP, ..) if dialect != Dialect::Tsql => plain_word(word.value.clone(), None),
            _ => rest[0].token.clone(),
        },
        Token::Number(digits, _) => {
            let typed = spark && rest.get(1).is_some_and(|next| is_type_suffix(&rest[0], next));
            return Ok((1 + usize::from(typed), Token::Number(digits.replace('_', ""), false)));
        }
        Token::SingleQuotedString(text) if spark => Token::SingleQuotedString(unescape_spark(text, '\'')),
        Token::DoubleQuotedString(text) => Token::SingleQuotedString(unescape_spark(text, '"')),
        Token::DollarQuotedString(text) => Token::SingleQuotedString(text.value.clone()),
        Token::NationalStringLiteral(text)
        | Token::EscapedStringLiteral(text)
        | Token::SingleQuotedRawStringLiteral(text)
        | Token::DoubleQuotedRawStringLiteral(text) => Token::SingleQuotedString(text.clone()),
        other => other.clone(),
    };
    Ok((1, token))
}

fn slot(rest: &[TokenWithSpan]) -> Result<Token, SqlError> {
    let tokens: Vec<_> = rest.iter().take(5).map(|token| &token.token).collect();
    match tokens[..] {
        [Token::LBrace, Token::LBrace, Token::Word(name), Token::RBrace, Token::RBrace]
            if name.quote_style.is_none() && tree::is_slot_name(&name.value) =>
        {
            Ok(plain_word(tree::slot(&name.value).value, None))
        }
        _ => Err(SqlError::new("malformed-slot", "this `{` doesn't open a slot")
            .with_help("a slot is a name of letters, digits and `_` in double braces, such as `{{unit_price}}`")
            .at(rest[0].span)),
    }
}

fn may_start_interval(next: &TokenWithSpan) -> bool {
    matches!(
        next.token,
        Token::Number(..)
            | Token::SingleQuotedString(_)
            | Token::DoubleQuotedString(_)
            | Token::Minus
            | Token::LParen
            | Token::LBrace
    )
}

/// Spark writes `1.5D` and `10BD`. The engine types numbers by their value.
fn is_type_suffix(number: &TokenWithSpan, next: &TokenWithSpan) -> bool {
    let suffix = matches!(&next.token, Token::Word(word) if ["d", "f", "bd", "l", "s", "y"].contains(&&*word.value.to_lowercase()));
    suffix && number.span.end == next.span.start
}

fn unescape_spark(raw: &str, quote: char) -> String {
    let mut text = String::with_capacity(raw.len());
    let mut chars = raw.chars();
    while let Some(c) = chars.next() {
        if c != '\\' {
            text.push(c);
            if c == quote {
                chars.next();
            }
            continue;
        }
        let code = chars.as_str().strip_prefix('u').and_then(|rest| u32::from_str_radix(rest.get(..4)?, 16).ok());
        if let Some(c) = code.and_then(char::from_u32) {
            text.push(c);
            chars.nth(4);
            continue;
        }
        match chars.next() {
            Some('0') => text.push('\0'),
            Some('b') => text.push('\u{8}'),
            Some('n') => text.push('\n'),
            Some('r') => text.push('\r'),
            Some('t') => text.push('\t'),
            Some('Z') => text.push('\u{1a}'),
            // LIKE still needs these two.
            Some(wildcard @ ('%' | '_')) => text.extend(['\\', wildcard]),
            other => text.extend(other),
        }
    }
    text
}
