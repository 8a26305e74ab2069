//! Text to tokens.

use winnow::LocatingSlice;
use winnow::combinator::{alt, opt, repeat};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::{any, one_of, take_till, take_while};

use crate::error::Result;
use crate::{DqdlError, Span};

type Input<'a> = LocatingSlice<&'a str>;
type Lexed<T> = winnow::Result<T, EmptyError>;

/// The only words that may also be written in capitals.
const EITHER_CASE: [&str; 6] = ["and", "or", "of", "null", "empty", "whitespaces_only"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Word,
    /// Without its sign, which only the grammar can tell from a subtraction.
    Number,
    String,
    Variable,
    /// Any other character, so that the grammar can say what it expected there.
    Symbol,
    End,
}

#[derive(Debug, Clone)]
pub(crate) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
}

impl Token<'_> {
    /// Whether it is this keyword or symbol.
    pub fn is(&self, wanted: &str) -> bool {
        let in_capitals = || self.text.bytes().eq(wanted.bytes().map(|byte| byte.to_ascii_uppercase()));
        self.text == wanted || (in_capitals() && EITHER_CASE.contains(&wanted))
    }

    /// How a message refers to it.
    pub fn describe(&self) -> String {
        match self.kind {
            Kind::End => "the end of the file".to_owned(),
            _ => format!("`{}`", abridge(self.text)),
        }
    }
}

/// The start of `text`, on one line.
pub(crate) fn abridge(text: &str) -> String {
    const SHOWN: usize = 60;
    let mut shown = String::new();
    for character in text.chars().take(SHOWN) {
        match character {
            '"' | '\'' | '\\' => shown.push(character),
            _ => shown.extend(character.escape_debug()),
        }
    }
    if text.chars().nth(SHOWN).is_some() { shown + "…" } else { shown }
}

/// The tokens of `text`, the last of which is [`Kind::End`].
pub(super) fn tokenize(text: &str) -> Result<Vec<Token<'_>>> {
    let mut input = LocatingSlice::new(text);
    let mut tokens: Vec<Token> = Vec::new();
    while let Ok(((), (kind, span))) = (gap, token.with_span()).parse_next(&mut input) {
        let token = Token { kind, text: &text[span.clone()], span };
        if token.is("\"") {
            return Err(unclosed(&tokens, &token));
        }
        tokens.push(token);
    }
    let end = tokens.last().map_or(0, |last| last.span.end);
    tokens.push(Token { kind: Kind::End, text: "", span: end..end });
    Ok(tokens)
}

/// One missing quote pairs all the later ones wrongly, so the last to open is seldom the one at fault.
fn unclosed(before: &[Token], quote: &Token) -> DqdlError {
    let runs_into_a_word =
        |string: &Token, next: &Token| next.kind != Kind::Symbol && next.span.start == string.span.end;
    let suspect = before.windows(2).find(|pair| pair[0].kind == Kind::String && runs_into_a_word(&pair[0], &pair[1]));
    let start = suspect.map_or(quote, |pair| &pair[0]).span.start;
    DqdlError::syntax(&(start..start + 1), "a string is never closed: expected another `\"`")
        .help("inside a string, write a quote as `\\\"`, and a last backslash as `\\\\`")
}

fn gap(input: &mut Input) -> Lexed<()> {
    let space = take_while(1.., |character: char| character.is_whitespace() || character == '\u{feff}');
    let comment = ('#', take_till(0.., ['\n', '\r']));
    repeat(0.., alt((space.void(), comment.void()))).parse_next(input)
}

fn token(input: &mut Input) -> Lexed<Kind> {
    let inside = repeat::<_, _, (), _, _>(0.., alt((take_till(1.., ['"', '\\']).void(), ('\\', any).void())));
    alt((
        word.map(|word| if is_number(word) { Kind::Number } else { Kind::Word }),
        ('$', word).value(Kind::Variable),
        ('"', inside, '"').value(Kind::String),
        (one_of(['<', '>', '!']), opt('=')).value(Kind::Symbol),
        any.value(Kind::Symbol),
    ))
    .parse_next(input)
}

fn word<'a>(input: &mut Input<'a>) -> Lexed<&'a str> {
    take_while(1.., |character: char| character.is_alphanumeric() || matches!(character, '_' | '.')).parse_next(input)
}

fn is_number(word: &str) -> bool {
    word.splitn(2, '.').all(|part| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit()))
}
