//! Steps through text by words. Every offset that these return lies between two characters.

use std::ops::Range;

pub(super) fn is_token(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

/// The end of the run of wanted ASCII bytes from `at`, of at most `limit`.
pub(super) fn run(text: &str, at: usize, limit: usize, wanted: impl Fn(u8) -> bool) -> usize {
    let bytes = text.as_bytes()[at..].iter().take(limit);
    at + bytes.take_while(|byte| byte.is_ascii() && wanted(**byte)).count()
}

/// Past up to 40 of these ASCII signs.
pub(super) fn skip(text: &str, at: usize, signs: &str) -> usize {
    run(text, at, 40, |byte| signs.as_bytes().contains(&byte))
}

/// Each longest run of wanted bytes. `wanted` must treat all that are not ASCII alike.
pub(super) fn runs(text: &str, wanted: impl Fn(u8) -> bool) -> impl Iterator<Item = Range<usize>> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        let start = at + bytes[at..].iter().position(|byte| wanted(*byte))?;
        at = start + bytes[start..].iter().take_while(|byte| wanted(**byte)).count();
        Some(start..at)
    })
}

/// The names and words of a text. A stretch of Chinese, Japanese or Korean is one word.
pub(super) fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let letter_at = move |at: usize| match *text.as_bytes().get(at)? {
        byte @ ..0x80 => is_token(byte).then_some(char::from(byte)),
        _ => text.get(at..)?.chars().next().filter(|sign| sign.is_alphanumeric()),
    };
    let mut at = 0;
    std::iter::from_fn(move || {
        let is_escape = |at: usize| matches!(text.as_bytes()[..=at], [.., b'\\', b'n' | b't']);
        let start = (at..text.len()).find(|at| letter_at(*at).is_some() && !is_escape(*at))?;
        let is_wide = letter_at(start)? >= '\u{2000}';
        at = start;
        while let Some(letter) = letter_at(at).filter(|sign| (*sign >= '\u{2000}') == is_wide) {
            at += letter.len_utf8();
        }
        Some(start..at)
    })
}

/// A string's `\n` and a URL's `%3D` end a word, though they end in a letter.
pub(super) fn begins_word(text: &str, at: usize) -> bool {
    match text.as_bytes()[..at] {
        [.., b'\\', _] | [.., b'%', _, _] | [] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
    }
}

/// What stands before `at` on its line, as far as 80 bytes back.
pub(super) fn line_before(text: &str, at: usize) -> &str {
    let near = &text[text.ceil_char_boundary(at.saturating_sub(80))..at];
    near.rsplit('\n').next().unwrap_or(near)
}

/// At most `limit` bytes from `at`.
pub(super) fn ahead(text: &str, at: usize, limit: usize) -> &str {
    &text[at..text.floor_char_boundary(at.saturating_add(limit))]
}

/// The words of a name in any style: `DB_PASSWORD`, `apiKey2`, `x-api-key`, `HTTPBasicAuth`.
pub(super) fn parts(name: &str) -> impl Iterator<Item = &str> {
    let (bytes, mut at) = (name.as_bytes(), 0);
    std::iter::from_fn(move || {
        let start = at + bytes[at..].iter().position(u8::is_ascii_alphabetic)?;
        at = run(name, start, usize::MAX, |byte| byte.is_ascii_uppercase());
        if at - start <= 1 {
            at = run(name, at, usize::MAX, |byte| byte.is_ascii_lowercase());
        } else if bytes.get(at).is_some_and(u8::is_ascii_lowercase) {
            at -= 1;
        }
        Some(&name[start..at])
    })
}

/// The word equals one of the space-separated words, in any letter case.
pub(super) fn is_listed(word: &str, list: &str) -> bool {
    list.as_bytes().split(|byte| *byte == b' ').any(|it| it.eq_ignore_ascii_case(word.as_bytes()))
}
