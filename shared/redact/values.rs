//! Tells a secret's value from code, prose and placeholders.

use std::ops::Range;

use super::scan::{LOOK, among, byte, ends, holds, is_token, rest, run, starts};

/// The longest quoted value that is read to its closing quote.
const MAX_QUOTED: usize = 4096;

pub struct Value<'a> {
    /// Without the quotes.
    pub span: Range<usize>,
    /// The value's start, which is enough to judge it by.
    pub bytes: &'a [u8],
    pub quoted: bool,
    /// A bare word that a bracket or a quote goes on from, as in `argv[1]` or `get("x")`.
    pub is_call: bool,
    in_url: bool,
}

impl<'a> Value<'a> {
    /// The quoted string or bare word at `at`. In a URL's query, `&` ends it.
    pub fn at(text: &'a [u8], at: usize, in_url: bool) -> Option<Self> {
        let escaped = byte(text, at) == b'\\';
        let quote_at = at + usize::from(escaped);
        let quote = byte(text, quote_at);
        let opens = matches!(quote, b'"' | b'\'' | b'`');
        let start = if opens { quote_at + 1 } else { at };
        let closed = opens.then(|| closing_quote(text, start, quote, escaped)).flatten();
        let end = closed.unwrap_or_else(|| bare_end(text, start, LOOK, in_url));
        let bytes = text.get(start..end.min(start + LOOK)).filter(|bytes| !bytes.is_empty())?;
        let is_call =
            bytes.iter().any(|byte| b"([".contains(byte)) && b")]\"'".contains(&byte(text, end));
        Some(Self { span: start..end, bytes, quoted: closed.is_some(), is_call, in_url })
    }

    /// A value whose bounds are already known.
    pub fn literal(text: &'a [u8], span: Range<usize>) -> Self {
        Self { bytes: &text[span.clone()], span, quoted: true, is_call: false, in_url: false }
    }

    /// The whole value, however long.
    pub fn whole(self, text: &[u8]) -> Range<usize> {
        let Range { start, end } = self.span;
        start..if self.quoted { end } else { bare_end(text, start, usize::MAX, self.in_url) }
    }
}

fn closing_quote(text: &[u8], start: usize, quote: u8, escaped: bool) -> Option<usize> {
    let mut at = start;
    while at < start + MAX_QUOTED {
        match byte(text, at) {
            b'\n' => return None,
            b'\\' if escaped && byte(text, at + 1) == quote => return Some(at),
            b'\\' if byte(text, at + 1) != b'\n' => at += 2,
            found if found == quote => return Some(at),
            _ => at += 1,
        }
    }
    None
}

fn bare_end(text: &[u8], start: usize, limit: usize, in_url: bool) -> usize {
    let ends_word = |(at, found): &(usize, &u8)| match **found {
        b'"' | b'\'' | b'`' | b';' | b'\\' | ..=b' ' => true,
        b'&' => in_url || starts_next_field(rest(text, start + at + 1)),
        b',' => matches!(byte(text, start + at + 1), b'"' | b'\'' | ..=b' '),
        // Chinese and Japanese prose follows a value with no space; an accent belongs to it.
        0xE2..=0xEF => true,
        _ => false,
    };
    let mut word = rest(text, start).iter().take(limit).enumerate();
    let length = word.find(ends_word).map_or(rest(text, start).len().min(limit), |(at, _)| at);
    let word = rest(text, start).get(..length).unwrap_or_default();
    start + length - word.iter().rev().take_while(|byte| b".:)]}".contains(byte)).count()
}

/// What follows an `&` is a second one, or a form's next field.
fn starts_next_field(after: &[u8]) -> bool {
    let name = run(after, 0, 32, |byte| byte.is_ascii_lowercase() || byte == b'_');
    starts(after, "&") || name >= 3 && byte(after, name) == b'='
}

/// A variable, a template, a mark, or something that only stands for a secret.
pub fn is_placeholder(value: &[u8]) -> bool {
    const OPENINGS: &str = "{ < [ ( %s %( %v #{ your my_ my- insert replace enter_ enter- env: op:// \u{2022} \u{2026}";
    const PARTS: &str = "redacted placeholder xxxx *** ... \u{2026} ${ {{ $( _here -here";
    let name_after = |at| run(value, at, LOOK, |byte| is_token(byte) || b":./".contains(&byte));
    let variable = match byte(value, 0) {
        b'$' => {
            name_after(1) == value.len()
                || byte(value, name_after(1)) == b'$'
                    && !byte(value, 1).is_ascii_digit()
                    && name_after(1) > 1
        }
        b'%' => ends(value, "%"),
        _ => false,
    };
    variable
        || value.iter().all(|byte| matches!(byte, b'x' | b'X') || byte.is_ascii_punctuation())
        || OPENINGS.split(' ').any(|opening| starts(value, opening) && !is_own_word(value, opening))
        || PARTS.split(' ').any(|part| holds(value, part))
}

/// `my-S3cret` is somebody's password, though `my-token` is nobody's.
fn is_own_word(value: &[u8], opening: &str) -> bool {
    opening.starts_with(char::is_alphabetic)
        && !opening.contains(':')
        && value.iter().any(u8::is_ascii_digit)
}

/// Anything that is written in a secret's place without being one.
pub fn is_stand_in(value: &[u8]) -> bool {
    is_placeholder(value) || is_plain_word(value) || is_constant(value)
}

/// A name or a label, such as `new_password` or "Enter the key".
pub fn names_a_secret(value: &[u8]) -> bool {
    value.iter().all(|byte| byte.is_ascii_alphabetic() || b" _-.:".contains(byte))
        && ["password", "token", "key"].iter().any(|word| holds(value, word))
}

/// A word that names a type, a setting or the secret itself.
fn is_plain_word(value: &[u8]) -> bool {
    const WORDS: &str = "true false null none nil undefined yes no on off string str text bytes \
        bool boolean int integer number any unknown object required optional empty unset missing \
        hidden masked value example password passwd pass pwd pw secret token key todo tbd prompt \
        stdin ask env varchar char invalid incorrect same unchanged u8 u16 u32 u64 u128 i32 i64 \
        int32 int64 uint32 uint64 base64 sha256 argon2 bcrypt utf-8 n/a";
    among(value, WORDS)
}

/// A call, an index, a path, a URL or a member such as `config.db.password`.
pub fn is_expression(value: &[u8]) -> bool {
    let name = run(value, 0, LOOK, |byte| is_token(byte) || b".:&*@?!".contains(&byte));
    let is_member = name == value.len()
        && (value.contains(&b'.') || holds(value, "::"))
        && value
            .split(|byte| b".:".contains(byte))
            .all(|part| !looks_random(part, 12) && !byte(part, 0).is_ascii_digit());
    is_member
        || matches!(byte(value, name), b'(' | b'[' | b'<' | b'{')
            && !looks_random(&value[..name], 12)
        || matches!(byte(value, 0), b'&' | b'*' | b'=' | b'>' | b'|' | b'-')
        || is_location(value)
}

/// A name made of words, such as `x25519_new_key`, or a small hexadecimal number.
pub fn is_identifier(value: &[u8]) -> bool {
    let parts = || value.split(|byte| b"_.".contains(byte));
    let words = parts().filter(|part| part.len() >= 3 && part.iter().all(u8::is_ascii_alphabetic));
    words.count() >= 2 && !parts().any(|part| looks_random(part, 12))
        || starts(value, "0x") && value.len() <= 10
}

pub fn is_location(value: &[u8]) -> bool {
    let is_rooted =
        starts(value, "/") && !value.split(|byte| *byte == b'/').any(|part| looks_random(part, 12));
    is_rooted || ["./", "../", "~/", "http://", "https://"].iter().any(|root| starts(value, root))
}

/// An environment variable's name, such as `DB_PASSWORD`.
pub fn is_constant(value: &[u8]) -> bool {
    value.contains(&b'_') && is_upper_case(value) && !looks_random(value, 8)
}

pub fn is_upper_case(name: &[u8]) -> bool {
    name.iter().any(u8::is_ascii_uppercase) && !name.iter().any(u8::is_ascii_lowercase)
}

pub fn has_digit(value: &[u8]) -> bool {
    value.iter().any(u8::is_ascii_digit)
}

pub fn has_letter(value: &[u8]) -> bool {
    value.iter().any(u8::is_ascii_alphabetic)
}

/// Long, and not made of words: digits lie among the letters, or the case keeps changing.
pub fn looks_random(value: &[u8], min: usize) -> bool {
    let pairs =
        |test: fn(u8, u8) -> bool| value.windows(2).filter(|two| test(two[0], two[1])).count();
    let digit_edges = pairs(|a, b| {
        a.is_ascii_alphanumeric()
            && b.is_ascii_alphanumeric()
            && a.is_ascii_digit() != b.is_ascii_digit()
    });
    let humps = pairs(|a, b| a.is_ascii_lowercase() && b.is_ascii_uppercase());
    let digits = value.iter().filter(|byte| byte.is_ascii_digit()).count();
    let capitals = value.iter().filter(|byte| byte.is_ascii_uppercase()).count();
    let is_mixed = humps >= 3 && capitals * 8 >= value.len() * 3;
    value.len() >= min && (digit_edges >= 3 || has_letter(value) && digits >= 5 || is_mixed)
}
