//! JSON strings: where one ends, and what it says.

use std::borrow::Cow;

use crate::base::marks::{self, BLOCK, WINDOW};

/// The offset after the closing quote of the string whose opening quote is at `start`.
#[inline(always)]
pub fn end_of(json: &[u8], start: usize) -> Option<usize> {
    // Most strings are keys, names and ids.
    let mut at = start + 1;
    while at <= start + BLOCK
        && let Some(window) = json.get(at..).and_then(<[u8]>::first_chunk)
    {
        let quotes = marks::in_window(window, b'"');
        if quotes == 0 {
            at += WINDOW;
            continue;
        }
        at += quotes.trailing_zeros() as usize;
        if json[at - 1] == b'\\' {
            break;
        }
        return Some(at + 1);
    }
    end_of_long(json, at)
}

#[inline(never)]
fn end_of_long(json: &[u8], mut at: usize) -> Option<usize> {
    while at < json.len() {
        match marks::in_block_at(json, at, b'"') {
            0 => at += BLOCK,
            quotes => {
                at += quotes.trailing_zeros() as usize + 1;
                let slashes = json[..at - 1].iter().rev().take_while(|byte| **byte == b'\\');
                if slashes.count() % 2 == 0 {
                    return Some(at);
                }
            }
        }
        at += before_possible_end(json.get(at..)?);
    }
    None
}

/// Passes over the quotes that follow a lone backslash, and so surely close nothing.
#[inline(never)]
fn before_possible_end(json: &[u8]) -> usize {
    // Backslashes may precede the first block, so a quote at its start is never sure.
    let mut before = u64::MAX;
    marks::search(json, [b'"', b'\\'], move |[quotes, slashes]| {
        let after = |gap: usize| slashes << gap | before >> (BLOCK - gap);
        let may_close = quotes & (!after(1) | after(2));
        before = slashes;
        may_close
    })
}

/// The text between a string's quotes. Half a surrogate pair is U+FFFD, and an unknown escape stays.
#[inline]
pub fn unescape(escaped: &str) -> Cow<'_, str> {
    match marks::positions(escaped.as_bytes(), b'\\').next() {
        Some(_) => Cow::Owned(with_meanings(escaped)),
        None => Cow::Borrowed(escaped),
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
