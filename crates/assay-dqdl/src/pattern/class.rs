//! Character classes in brackets.

use super::escape::{Escape, literal};
use super::translate::{Atom, Translated, Translator};
use crate::limits::MAX_DEPTH;

const UNCLOSED: &str = "a `[` is never closed";

impl Translator {
    /// What follows a `[`.
    pub(super) fn class(&mut self) -> Translated<Atom> {
        let class = self.nested_class(1)?;
        let folds_unicode = self.flags.ignore_case && self.flags.unicode_case;
        Ok(Atom::text(if folds_unicode { format!("(?i:{class})") } else { class }))
    }

    fn nested_class(&mut self, depth: usize) -> Translated<String> {
        if depth > MAX_DEPTH {
            return Err(format!("its classes nest more than {MAX_DEPTH} deep"));
        }
        let opening = if self.rest.next_if_eq(&'^').is_some() { "[^" } else { "[" };
        let mut intersected = Vec::new();
        let mut members = String::new();
        loop {
            let character = self.peek().ok_or(UNCLOSED)?;
            self.rest.next();
            match character {
                // Straight after the opening, `]` stands for itself.
                ']' if !members.is_empty() || !intersected.is_empty() => break,
                '[' => members += &self.nested_class(depth + 1)?,
                '&' if self.accept('&') => intersected.push(std::mem::take(&mut members)),
                '\\' => match self.escape()? {
                    Escape::Character(first) => members += &self.range(first)?,
                    Escape::Class(class) => members += &class,
                    Escape::Other(_) => return Err("a class can hold only characters and other classes".to_owned()),
                },
                first => members += &self.range(first)?,
            }
        }
        intersected.push(members);
        intersected.retain(|members| !members.is_empty());
        Ok(format!("{opening}{}]", intersected.join("&&")))
    }

    /// The character `first`, or the range that starts with it.
    fn range(&mut self, first: char) -> Translated<String> {
        if !self.accept('-') {
            return Ok(self.span(first, first));
        }
        let last = match self.peek().ok_or(UNCLOSED)? {
            ']' | '[' => return Ok(self.span(first, first) + &literal('-')),
            _ if self.accept('\\') => match self.escape()? {
                Escape::Character(last) => Some(last),
                _ => None,
            },
            _ => self.rest.next(),
        };
        match last {
            Some(last) if first <= last => Ok(self.span(first, last)),
            _ => Err("a range must run from one character up to another".to_owned()),
        }
    }

    fn span(&self, first: char, last: char) -> String {
        let spell = |first, last| format!("{}-{}", literal(first), literal(last));
        let mut members = spell(first, last);
        if self.flags.ignore_case {
            for (a, z) in [('a', 'z'), ('A', 'Z')] {
                let (first, last) = (first.max(a), last.min(z));
                let other_case = |letter: char| char::from(letter as u8 ^ 0x20);
                if first <= last {
                    members += &spell(other_case(first), other_case(last));
                }
            }
        }
        members
    }
}
