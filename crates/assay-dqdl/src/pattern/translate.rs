//! The structure of a Java pattern: groups, flags, anchors and repetition.
//!
//! Flags are applied here and never passed on, because Java gives them other meanings: `(?i)` is ASCII alone, and
//! `.`, `^` and `$` know five line ends.

use std::iter::Peekable;
use std::vec::IntoIter;

use super::Extent;
use super::escape::{Escape, literal};
use crate::limits::MAX_DEPTH;

/// The error is the reason, to follow "the pattern is invalid: ".
pub(super) type Translated<T> = Result<T, String>;

const LINE_ENDS: &str = r"\n\r\x{85}\x{2028}\x{2029}";

#[derive(Clone, Copy, Default)]
pub(super) struct Flags {
    pub ignore_case: bool,
    pub unicode_case: bool,
    pub unicode_classes: bool,
    dot_all: bool,
    multiline: bool,
    unix_lines: bool,
    comments: bool,
}

pub(super) struct Translator {
    pub rest: Peekable<IntoIter<char>>,
    pub flags: Flags,
    /// The name, if any, of each capturing group opened so far.
    pub groups: Vec<Option<String>>,
    extent: Extent,
}

pub(super) fn translate(source: &str, extent: Extent) -> Translated<String> {
    let rest = unquote(source).into_iter().peekable();
    let mut translator = Translator { rest, flags: Flags::default(), groups: Vec::new(), extent };
    let body = translator.sequence(0)?;
    if translator.rest.next().is_some() {
        return Err("a `)` closes nothing".to_owned());
    }
    Ok(if extent == Extent::Whole { format!(r"\A(?:{body})\z") } else { body })
}

/// Spells out what stands between `\Q` and `\E`, as Java does before it reads anything else.
fn unquote(source: &str) -> Vec<char> {
    let mut plain = Vec::new();
    let mut rest = source.chars();
    while let Some(character) = rest.next() {
        if character != '\\' {
            plain.push(character);
        } else if let Some(quoted) = rest.as_str().strip_prefix('Q') {
            let (quoted, after) = quoted.split_once(r"\E").unwrap_or((quoted, ""));
            for character in quoted.chars() {
                plain.extend(format!(r"\x{{{:X}}}", u32::from(character)).chars());
            }
            rest = after.chars();
        } else {
            plain.extend(std::iter::once(character).chain(rest.next()));
        }
    }
    plain
}

impl Translator {
    /// The next character that counts: under `(?x)`, white space and comments don't.
    pub fn peek(&mut self) -> Option<char> {
        while let Some(skipped) = self.rest.next_if(|next| self.flags.comments && " \t\n\x0B\x0C\r#".contains(*next)) {
            while skipped == '#' && self.rest.next_if(|next| !matches!(next, '\n' | '\r')).is_some() {}
        }
        self.rest.peek().copied()
    }

    pub fn accept(&mut self, wanted: char) -> bool {
        self.peek() == Some(wanted) && self.rest.next().is_some()
    }

    pub fn take_while(&mut self, wanted: impl Fn(&char) -> bool) -> String {
        std::iter::from_fn(|| self.rest.next_if(&wanted)).collect()
    }

    /// Everything up to the `)` that closes the current group.
    fn sequence(&mut self, depth: usize) -> Translated<String> {
        let mut out = String::new();
        while let Some(character) = self.peek().filter(|next| *next != ')') {
            self.rest.next();
            let atom = match character {
                '|' => {
                    out.push('|');
                    continue;
                }
                '(' => match self.group(depth + 1)? {
                    Some(group) => group,
                    None => continue,
                },
                '[' => self.class()?,
                '.' if self.flags.dot_all => Atom::text("(?s:.)"),
                '.' if self.flags.unix_lines => Atom::text(r"[^\n]"),
                '.' => Atom::text(format!("[^{LINE_ENDS}]")),
                '^' => Atom::place(self.line_start()),
                // Spelling out a closing `$` would push the commonest patterns onto the backtracking engine.
                '$' if self.extent == Extent::Whole && depth == 0 && matches!(self.peek(), None | Some('|')) => {
                    continue;
                }
                '$' => Atom::place(self.line_end(self.flags.multiline)),
                '*' | '+' | '?' | '{' => return Err(format!("`{character}` has nothing to repeat")),
                '\\' => match self.escape()? {
                    Escape::Character(character) => self.character(character),
                    Escape::Class(class) => Atom::text(class),
                    Escape::Other(atom) => atom,
                },
                _ => self.character(character),
            };
            match self.repetition()? {
                Some((0, _)) if atom.is_place => out += &format!("(?:{}|)", atom.text),
                Some((_, repetition)) if !atom.is_place => out += &(atom.text + &repetition),
                _ => out += &atom.text,
            }
        }
        Ok(out)
    }

    fn character(&self, character: char) -> Atom {
        Atom::text(match self.flags {
            Flags { ignore_case: true, unicode_case: true, .. } => format!("(?i:{})", literal(character)),
            Flags { ignore_case: true, .. } if character.is_ascii_alphabetic() => {
                format!("[{}{}]", character.to_ascii_lowercase(), character.to_ascii_uppercase())
            }
            _ => literal(character),
        })
    }

    fn line_start(&self) -> String {
        match self.flags {
            Flags { multiline: false, .. } => r"\A".to_owned(),
            Flags { unix_lines: true, .. } => r"(?:\A|(?<=\n))(?!\z)".to_owned(),
            _ => format!(r"(?:\A|(?<=[{LINE_ENDS}])(?!(?<=\r)\n))(?!\z)"),
        }
    }

    pub fn line_end(&self, multiline: bool) -> String {
        let end = if multiline { "" } else { r"\z" };
        if self.flags.unix_lines {
            format!(r"(?=\z|\n{end})")
        } else {
            format!(r"(?=\z|(?!(?<=\r)\n)(?:\r\n|[{LINE_ENDS}]){end})")
        }
    }

    /// A quantifier, with the least count that it allows.
    fn repetition(&mut self) -> Translated<Option<(u32, String)>> {
        let (least, mut text) = if let Some(symbol) = ['*', '+', '?'].into_iter().find(|symbol| self.accept(*symbol)) {
            (u32::from(symbol == '+'), symbol.to_string())
        } else if self.accept('{') {
            let malformed =
                || "a `{` must start a count like `{2}` or `{2,5}`; write `\\{` for the character".to_owned();
            let least: u32 = self.take_while(char::is_ascii_digit).parse().map_err(|_| malformed())?;
            let most = if self.accept(',') { self.take_while(char::is_ascii_digit) } else { least.to_string() };
            if !self.accept('}') || !(most.is_empty() || most.parse().is_ok_and(|most: u32| least <= most)) {
                return Err(malformed());
            }
            (least, format!("{{{least},{most}}}"))
        } else {
            return Ok(None);
        };
        text.extend(['?', '+'].into_iter().find(|manner| self.accept(*manner)));
        Ok(Some((least, text)))
    }

    /// What follows a `(`. Flags on their own give nothing, and last until the enclosing group ends.
    fn group(&mut self, depth: usize) -> Translated<Option<Atom>> {
        if depth > MAX_DEPTH {
            return Err(format!("its groups nest more than {MAX_DEPTH} deep"));
        }
        let outer = self.flags;
        let opening = if !self.accept('?') {
            self.groups.push(None);
            "(".to_owned()
        } else if let Some(kind) = ['=', '!', '>'].into_iter().find(|kind| self.accept(*kind)) {
            format!("(?{kind}")
        } else if !self.accept('<') {
            self.set_flags();
            if self.accept(')') {
                return Ok(None);
            } else if !self.accept(':') {
                return Err("`(?` starts no kind of group that Java has".to_owned());
            }
            "(?:".to_owned()
        } else if let Some(kind) = ['=', '!'].into_iter().find(|kind| self.accept(*kind)) {
            format!("(?<{kind}")
        } else {
            let name = Some(self.group_name()?);
            if self.groups.contains(&name) {
                return Err("two groups have the same name".to_owned());
            }
            self.groups.push(name);
            "(".to_owned()
        };
        let body = self.sequence(depth)?;
        if !self.accept(')') {
            return Err("a `(` is never closed".to_owned());
        }
        self.flags = outer;
        let is_place = opening.ends_with(['=', '!']) || (body.is_empty() && opening != "(");
        Ok(Some(Atom { text: format!("{opening}{body})"), is_place }))
    }

    /// A name and the `>` after it.
    pub fn group_name(&mut self) -> Translated<String> {
        let name = self.take_while(char::is_ascii_alphanumeric);
        if name.starts_with(|first: char| first.is_ascii_alphabetic()) && self.accept('>') {
            Ok(name)
        } else {
            Err("a group's name is a letter, then letters and digits".to_owned())
        }
    }

    fn set_flags(&mut self) {
        let mut on = true;
        for flag in self.take_while(|flag| "idmsuxU-".contains(*flag)).chars() {
            match flag {
                'i' => self.flags.ignore_case = on,
                'd' => self.flags.unix_lines = on,
                'm' => self.flags.multiline = on,
                's' => self.flags.dot_all = on,
                'u' => self.flags.unicode_case = on,
                'x' => self.flags.comments = on,
                'U' => (self.flags.unicode_classes, self.flags.unicode_case) = (on, on),
                _ => on = false,
            }
        }
    }
}

/// Something that a quantifier may follow.
pub(super) struct Atom {
    text: String,
    /// It matches a place and no characters. Java lets such a thing repeat, and `fancy-regex` doesn't.
    is_place: bool,
}

impl Atom {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_place: false }
    }

    pub fn place(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_place: true }
    }
}
