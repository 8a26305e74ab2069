//! What follows a backslash.

use super::translate::{Atom, Translated, Translator};

pub(super) enum Escape {
    Character(char),
    /// A class in brackets, which may also stand inside another.
    Class(String),
    Other(Atom),
}

/// Java's POSIX classes: the name, its members, and its members under `(?U)` or as `IsName`.
const POSIX: [(&str, &str, &str); 13] = [
    ("Lower", "a-z", r"\p{Lowercase}"),
    ("Upper", "A-Z", r"\p{Uppercase}"),
    ("ASCII", r"\x00-\x7F", r"\x00-\x7F"),
    ("Alpha", "a-zA-Z", r"\p{Alphabetic}"),
    ("Digit", "0-9", r"\p{Nd}"),
    ("Alnum", "a-zA-Z0-9", r"\p{Alphabetic}\p{Nd}"),
    ("Punct", r"\x21-\x2F\x3A-\x40\x5B-\x60\x7B-\x7E", r"\p{P}"),
    ("Graph", r"\x21-\x7E", r"[^\s\p{Cc}\p{Cn}]"),
    ("Print", r"\x20-\x7E", r"[^\s\p{Cc}\p{Cn}]\p{Zs}"),
    ("Blank", r"\x20\t", r"\p{Zs}\t"),
    ("Cntrl", r"\x00-\x1F\x7F", r"\p{Cc}"),
    ("XDigit", "0-9a-fA-F", r"\p{Nd}\p{Hex_Digit}"),
    ("Space", r"\x20\t-\r", r"\s"),
];

/// The properties named after methods of `java.lang.Character`.
const JAVA: [(&str, &str); 7] = [
    ("javaLowerCase", r"\p{Lowercase}"),
    ("javaUpperCase", r"\p{Uppercase}"),
    ("javaAlphabetic", r"\p{Alphabetic}"),
    ("javaLetter", r"\p{L}"),
    ("javaDigit", r"\p{Nd}"),
    ("javaLetterOrDigit", r"\p{L}\p{Nd}"),
    ("javaWhitespace", r"\t-\r\x1C-\x1F[\p{Z}&&[^\xA0\x{2007}\x{202F}]]"),
];

/// A character, spelt so that it means itself inside a class and outside.
pub(super) fn literal(character: char) -> String {
    if character.is_ascii_alphanumeric() { character.to_string() } else { format!(r"\x{{{:X}}}", u32::from(character)) }
}

impl Translator {
    pub(super) fn escape(&mut self) -> Translated<Escape> {
        let letter = self.rest.next().ok_or("it ends in a backslash")?;
        let class =
            |members: &str| Escape::Class(format!("[{}{members}]", if letter.is_uppercase() { "^" } else { "" }));
        let place = |text: &str| Escape::Other(Atom::place(text));
        let unicode = self.flags.unicode_classes;
        Ok(match letter {
            'd' | 'D' => class(if unicode { r"\d" } else { "0-9" }),
            'w' | 'W' => class(if unicode { r"\w" } else { "a-zA-Z0-9_" }),
            's' | 'S' => class(if unicode { r"\s" } else { r"\x20\t-\r" }),
            'h' | 'H' => class(r"\t\p{Zs}\x{180E}"),
            'v' | 'V' => class(r"\n-\r\x{85}\x{2028}\x{2029}"),
            'p' | 'P' => class(&self.property()?),
            'A' | 'G' => place(r"\A"),
            'z' | 'b' | 'B' => place(&format!(r"\{letter}")),
            'Z' => place(&self.line_end(false)),
            'R' => Escape::Other(Atom::text(r"(?:\r\n|[\n-\r\x{85}\x{2028}\x{2029}])")),
            '1'..='9' | 'k' => Escape::Other(self.back_reference(letter)?),
            _ => Escape::Character(self.escaped_character(letter)?),
        })
    }

    fn escaped_character(&mut self, letter: char) -> Translated<char> {
        let code = match letter {
            't' => Some(0x09),
            'n' => Some(0x0A),
            'f' => Some(0x0C),
            'r' => Some(0x0D),
            'a' => Some(0x07),
            'e' => Some(0x1B),
            'c' => self.rest.next().map(|control| u32::from(control) ^ 0x40),
            '0' => {
                let most = if matches!(self.rest.peek(), Some('0'..='3')) { 3 } else { 2 };
                let digits: String = (0..most).map_while(|_| self.rest.next_if(|next| next.is_digit(8))).collect();
                u32::from_str_radix(&digits, 8).ok()
            }
            'x' if self.accept('{') => {
                u32::from_str_radix(&self.take_while(char::is_ascii_hexdigit), 16).ok().filter(|_| self.accept('}'))
            }
            'x' => self.hexadecimal(2),
            'u' => self.utf16(),
            _ if letter.is_ascii_alphabetic() => return Err(format!(r"`\{letter}` is not a supported escape")),
            _ => Some(letter.into()),
        };
        code.and_then(char::from_u32)
            .ok_or_else(|| format!(r"a `\{letter}` is not followed by the code of a character"))
    }

    fn hexadecimal(&mut self, digits: usize) -> Option<u32> {
        (0..digits).try_fold(0, |code, _| Some(code * 16 + self.rest.next()?.to_digit(16)?))
    }

    /// The digits of one `\u`, or of two that make a surrogate pair.
    fn utf16(&mut self) -> Option<u32> {
        let mut units = vec![self.hexadecimal(4)? as u16];
        if (0xD800..0xDC00).contains(&units[0]) && self.accept('\\') && self.accept('u') {
            units.push(self.hexadecimal(4)? as u16);
        }
        char::decode_utf16(units).next()?.ok().map(u32::from)
    }

    fn back_reference(&mut self, first: char) -> Translated<Atom> {
        let group = match first.to_digit(10) {
            Some(digit) => {
                // Further digits belong to the number only while it names a group.
                let mut group = digit as usize;
                while let Some(longer) = self
                    .rest
                    .peek()
                    .and_then(|next| next.to_digit(10))
                    .map(|digit| group * 10 + digit as usize)
                    .filter(|longer| *longer <= self.groups.len())
                {
                    group = longer;
                    self.rest.next();
                }
                group
            }
            None if self.accept('<') => {
                let name = Some(self.group_name()?);
                1 + self.groups.iter().position(|group| *group == name).ok_or(r"`\k` names no earlier group")?
            }
            None => return Err(r"`\k` must be followed by `<name>`".to_owned()),
        };
        Ok(Atom::text(format!(r"(?{}:\{group})", if self.flags.ignore_case { "i" } else { "" })))
    }

    /// The members of the property named after `\p`.
    fn property(&mut self) -> Translated<String> {
        let name = if self.accept('{') {
            let name = self.take_while(|next| next.is_ascii_alphanumeric() || "_=- ".contains(*next));
            self.accept('}').then_some(name)
        } else {
            self.rest.next_if(char::is_ascii_alphabetic).map(String::from)
        };
        let name = name.ok_or(r"`\p` must be followed by a property, as in `\p{Alpha}`")?;
        if name.starts_with("In") || name.starts_with("block=") || name.starts_with("blk=") {
            return Err(format!(
                r"Unicode blocks like `{name}` are not supported; use a script like `\p{{IsGreek}}`, or a range"
            ));
        }
        let unprefixed = name.strip_prefix("Is");
        let unicode = self.flags.unicode_classes || unprefixed.is_some();
        let name = match unprefixed.unwrap_or(&name) {
            "Lower" | "Upper" if self.flags.ignore_case && !unicode => "Alpha",
            "Lower" | "Upper" | "Lowercase" | "Uppercase" | "javaLowerCase" | "javaUpperCase"
                if self.flags.ignore_case =>
            {
                "Cased"
            }
            "Ll" | "Lu" | "Lt" if self.flags.ignore_case => "LC",
            name => name,
        };
        let posix =
            POSIX.iter().find(|(known, ..)| *known == name).map(|(_, ascii, wide)| if unicode { wide } else { ascii });
        let known = posix.or_else(|| JAVA.iter().find(|(known, _)| *known == name).map(|(_, members)| members));
        Ok(known.map_or_else(|| format!(r"\p{{{name}}}"), |members| (*members).to_owned()))
    }
}
