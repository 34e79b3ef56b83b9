//! Reads a value, and tells a secret from code, prose, ids and placeholders.

use std::ops::Range;

use super::words::{ahead, is_listed, is_token, parts, run};

/// How much of a bare value is judged, which keeps the time linear on any input.
const JUDGED: usize = 256;

pub(super) struct Value<'a> {
    start: usize,
    /// Without its quotes.
    pub text: &'a str,
    pub is_quoted: bool,
}

impl<'a> Value<'a> {
    /// The quoted string or the bare word at `at`.
    pub(crate) fn at(text: &'a str, at: usize) -> Option<Self> {
        let quote = quote_at(text, at);
        let start = at + quote.map_or(0, str::len);
        let quoted = quote.and_then(|quote| quoted(&text[start..], quote));
        let value = quoted.unwrap_or_else(|| bare(ahead(text, start, JUDGED)));
        (!value.is_empty()).then_some(Self { start, text: value, is_quoted: quoted.is_some() })
    }

    /// The words from this one on, where they reach the end of their line, sentence or string.
    pub(crate) fn with_next_words(self, text: &'a str) -> Option<Self> {
        if self.is_quoted {
            return Some(self);
        }
        let near = ahead(text, self.start, JUDGED);
        let is_part = |sign: char| sign.is_alphanumeric() || " -!@$%&".contains(sign);
        let (words, after) = near.split_at(near.find(|sign| !is_part(sign)).unwrap_or(near.len()));
        let next = after.trim_start_matches(['.', ',', ';']).chars().next();
        next.is_none_or(|next| next <= ' ' || "#\"`\\".contains(next))
            .then_some(Self { text: words.trim_end(), ..self })
    }

    /// Where the judged part ends.
    pub(crate) fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// All of it, however long.
    pub(crate) fn span(&self, text: &str) -> Range<usize> {
        self.start..if self.is_quoted {
            self.end()
        } else {
            self.start + bare(&text[self.start..]).len()
        }
    }
}

/// The quote that opens here; within another string it is escaped. A quote after a further
/// backslash opens nothing, or a run of them would each be searched to the line's end.
pub(super) fn quote_at(text: &str, at: usize) -> Option<&'static str> {
    ["\"", "'", "`", "\\\"", "\\'"]
        .into_iter()
        .find(|quote| text[at..].starts_with(quote))
        .filter(|_| !text[..at].ends_with('\\'))
}

/// What comes before the closing quote on this line.
pub(super) fn quoted<'a>(rest: &'a str, quote: &str) -> Option<&'a str> {
    let (bytes, mut at) = (rest.as_bytes(), 0);
    while !bytes.get(at..)?.starts_with(quote.as_bytes()) {
        at += if *bytes.get(at).filter(|byte| **byte != b'\n')? == b'\\' { 2 } else { 1 };
    }
    Some(&rest[..at])
}

fn bare(rest: &str) -> &str {
    let ends = |&(at, sign): &(usize, char)| {
        let after = &rest[at + sign.len_utf8()..];
        let name = run(after, 0, 32, |byte| byte.is_ascii_alphabetic() || b"_ ".contains(&byte));
        let is_last = after.chars().next().is_none_or(|next| next <= ' ' || "\"'&".contains(next));
        match sign {
            // From U+2000 on come punctuation and the scripts that have no spaces.
            '"' | '\'' | '`' | '\\' | ..=' ' | '\u{2000}'.. => true,
            ';' | '&' | ',' => is_last || name >= 3 && after[name..].starts_with('='),
            '<' => after.starts_with('/'),
            _ => false,
        }
    };
    let is_sign = |(_, sign): &(usize, char)| !sign.is_ascii_alphanumeric();
    let end = rest.char_indices().filter(is_sign).find(ends).map_or(rest.len(), |(at, _)| at);
    rest[..end].trim_end_matches("**").trim_end_matches(['.', ':', ')', ']', '}'])
}

/// A variable, a template, a mark, or something that only stands for a secret.
pub(super) fn is_placeholder(value: &str) -> bool {
    const OPENINGS: &str = "{ < [ ( %s %( %v #{ env: op:// \u{2022} \u{2026}";
    const WORDY_OPENINGS: &str = "your my_ my- insert replace enter_ enter- dummy example";
    const PARTS: &str = "redacted placeholder xxxx *** ... \u{2026} ${ {{ $( _here -here";
    let lower = value.to_lowercase();
    let begins = |list: &str| list.split(' ').any(|opening| lower.starts_with(opening));
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        !name.starts_with(|first: char| first.is_ascii_digit() && name.len() > 1)
            && name.bytes().all(|byte| is_token(byte) || b":./$".contains(&byte))
    });
    is_variable
        || value.starts_with('%') && value.ends_with('%')
        || lower.bytes().all(|byte| byte == b'x' || byte.is_ascii_punctuation())
        || begins(OPENINGS)
        || begins(WORDY_OPENINGS) && !has_digit(value)
        || PARTS.split(' ').any(|part| lower.contains(part))
}

/// Anything that is written in a secret's place without being one.
pub(super) fn is_stand_in(value: &str) -> bool {
    const WORDS: &str = "true false null none nil undefined yes no on off string str text bytes \
        bool boolean int integer number any unknown object required optional empty unset missing \
        hidden masked value password passwd pass pwd pw secret token key todo tbd prompt stdin ask \
        env varchar char invalid incorrect same unchanged enabled disabled u8 u16 u32 u64 u128 i32 \
        i64 int32 int64 uint32 uint64 base64 sha256 sha512 argon2 argon2id pbkdf2 bcrypt oauth2 \
        aes256 ed25519 utf-8 n/a";
    let is_constant = value.contains('_') && is_upper_case(value) && !looks_generated(value, 8);
    let is_path = value.starts_with('/') && !value.split('/').any(|part| looks_generated(part, 12));
    is_placeholder(value)
        || is_listed(value, WORDS)
        || is_constant
        || is_path
        || ["./", "../", "~/", "http://", "https://"].iter().any(|root| value.starts_with(root))
}

/// A call, an index, a flag, or a member such as `config.db.password`.
pub(super) fn is_expression(value: &str) -> bool {
    let name = run(value, 0, JUDGED, |byte| is_token(byte) || b".:&*@?!/".contains(&byte));
    let is_word = |part: &str| !looks_generated(part, 12) && !part.starts_with(char::is_numeric);
    let is_member = name == value.len()
        && (value.contains('.') || value.contains("::"))
        && value.split(['.', ':']).all(is_word);
    is_member
        || value[name..].starts_with(['(', '[', '<', '{']) && value[..name].split('.').all(is_word)
        || value.starts_with(['&', '*', '=', '>', '|', '-', '!', '+'])
}

/// A name made of words, such as `x25519_new_key`, or a small hexadecimal number.
pub(super) fn is_identifier(value: &str) -> bool {
    let parts = || value.split(['_', '.', '-', '/', ':']);
    let is_word =
        |part: &&str| part.len() >= 3 && part.bytes().all(|byte| byte.is_ascii_alphabetic());
    parts().filter(is_word).count() >= 2 && !parts().any(|part| looks_generated(part, 12))
        || value.starts_with("0x") && value.len() <= 10
}

/// Words in `CamelCase` with at most a version's digit, such as `ResetFlowV2`.
pub(super) fn is_type_name(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && count(value, u8::is_ascii_digit) <= 1
        && parts(value).filter(|part| part.len() >= 4).count() >= 2
}

/// Two of its parts are small words, as in a path or a cache key, whatever the others are.
pub(super) fn has_words(value: &str) -> bool {
    let is_word =
        |part: &&str| part.len() >= 4 && count(part, u8::is_ascii_lowercase) == part.len();
    value.split(['-', '/']).filter(is_word).count() >= 2
}

pub(super) fn is_upper_case(name: &str) -> bool {
    count(name, u8::is_ascii_uppercase) > 0 && count(name, u8::is_ascii_lowercase) == 0
}

pub(super) fn has_digit(value: &str) -> bool {
    count(value, u8::is_ascii_digit) > 0
}

fn count(value: &str, class: fn(&u8) -> bool) -> usize {
    value.bytes().filter(class).count()
}

/// Of capitals, small letters, digits and the signs that passwords have, how many kinds it mixes.
pub(super) fn variety(value: &str) -> usize {
    let inside = value.strip_suffix('!').filter(|_| !has_digit(value)).unwrap_or(value);
    let is_sign = |byte: &u8| b"!@#$%^&*".contains(byte);
    let classes: [fn(&u8) -> bool; 4] =
        [u8::is_ascii_uppercase, u8::is_ascii_lowercase, u8::is_ascii_digit, is_sign];
    classes.into_iter().filter(|class| count(inside, *class) > 0).count()
}

/// No word of any language: it has digits or signs among its letters, or cannot be pronounced.
pub(super) fn is_no_word(value: &str) -> bool {
    let letters = count(value, u8::is_ascii_alphabetic);
    let is_gibberish = letters == value.len()
        && letters >= 10
        && count(&value[1..], u8::is_ascii_uppercase) == 0
        && value.split(['a', 'e', 'i', 'o', 'u', 'y']).any(|consonants| consonants.len() >= 5);
    let is_mixed = letters > 0 && variety(&value.to_ascii_lowercase()) >= 2;
    value.len() >= 6 && (is_mixed || is_gibberish || looks_generated(value, 12))
}

/// Long, and not made of words: digits lie among the letters, or the case keeps changing.
pub(super) fn looks_generated(value: &str, min: usize) -> bool {
    let pairs = |test: fn(u8, u8) -> bool| {
        value.as_bytes().windows(2).filter(|two| test(two[0], two[1])).count()
    };
    let digit_edges = || {
        pairs(|a, b| {
            a.is_ascii_digit() && b.is_ascii_alphabetic()
                || a.is_ascii_alphabetic() && b.is_ascii_digit()
        })
    };
    let is_mixed = || {
        pairs(|a, b| a.is_ascii_lowercase() && b.is_ascii_uppercase()) >= 3
            && count(value, u8::is_ascii_uppercase) * 8 >= value.len() * 3
    };
    value.len() >= min && (digit_edges() >= 3 || is_mixed())
}
