//! JSON strings: where one ends, and what it says.

use std::borrow::Cow;

use crate::base::marks::{self, BLOCK};
use crate::base::text::has_byte;

/// The offset after the closing quote of the string whose opening quote is at `start`.
#[inline(always)]
pub fn end_of(json: &[u8], start: usize) -> Option<usize> {
    let quotes = marks::in_block_at(json, start + 1, b'"');
    let quote = start + 1 + quotes.trailing_zeros() as usize;
    if quotes != 0 && json[quote - 1] != b'\\' { Some(quote + 1) } else { end_of_long(json, quote) }
}

/// The same for a string that does not end before `at`.
#[inline(never)]
fn end_of_long(json: &[u8], mut at: usize) -> Option<usize> {
    loop {
        let quote = marks::first_bare(json, at, b'"', b'\\')?;
        at = quote + 1;
        if json[..quote].iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 0 {
            return Some(at);
        }
    }
}

/// The text between a string's quotes. Half a surrogate pair is U+FFFD, and an unknown escape stays.
#[inline]
pub fn unescape(escaped: &str) -> Cow<'_, str> {
    if has_byte(escaped, |byte| byte == b'\\') {
        Cow::Owned(with_meanings(escaped))
    } else {
        Cow::Borrowed(escaped)
    }
}

#[inline(never)]
fn with_meanings(escaped: &str) -> String {
    let (mut text, mut read) = (String::with_capacity(escaped.len() + BLOCK), 0);
    for at in marks::positions(escaped.as_bytes(), b'\\') {
        // This is the second half of an escape.
        let Some(plain) = at.checked_sub(read) else { continue };
        // Escapes come every few words, and a copy of a fixed length needs no call.
        match escaped.get(read..read + BLOCK).filter(|_| plain <= BLOCK) {
            Some(block) => {
                text.push_str(block);
                text.truncate(text.len() - BLOCK + plain);
            }
            None => text.push_str(&escaped[read..at]),
        }
        read = if escaped.as_bytes().get(at + 1) == Some(&b'n') {
            text.push('\n');
            at + 2
        } else {
            let (meaning, length) = escape_at(escaped, at);
            text.push(meaning);
            at + length
        };
    }
    text + &escaped[read..]
}

/// What the escape at `at` stands for, and its length.
#[inline]
fn escape_at(json: &str, at: usize) -> (char, usize) {
    match json.as_bytes().get(at + 1) {
        Some(b'n') => ('\n', 2),
        Some(b't') => ('\t', 2),
        Some(b'r') => ('\r', 2),
        Some(b'b') => ('\x08', 2),
        Some(b'f') => ('\x0C', 2),
        Some(sign @ (b'"' | b'\\' | b'/')) => (char::from(*sign), 2),
        _ => match char::decode_utf16(
            [at, at + 6].map(|at| unit(json, at)).into_iter().map_while(|unit| unit),
        )
        .next()
        {
            Some(Ok(meaning)) => (meaning, 6 * meaning.len_utf16()),
            Some(Err(_)) => (char::REPLACEMENT_CHARACTER, 6),
            None => ('\\', 1),
        },
    }
}

/// The number in a `\uXXXX` at `at`.
fn unit(json: &str, at: usize) -> Option<u16> {
    u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok()
}

/// The JSON with U+FFFD for each half of a surrogate pair that lacks its other half.
pub fn mend_surrogates(json: &str) -> Cow<'_, str> {
    let (mut mended, mut next) = (Cow::Borrowed(json), 0);
    for at in memchr::memchr_iter(b'\\', json.as_bytes()) {
        if at >= next {
            let (meaning, length) = escape_at(json, at);
            if meaning == char::REPLACEMENT_CHARACTER {
                mended.to_mut().replace_range(at + 2..at + length, "fffd");
            }
            next = at + length;
        }
    }
    mended
}
