//! JSON strings: where one ends, and what it says.

use std::borrow::Cow;

const WORD: usize = 8;
const BLOCK: usize = 64;

/// The offset after the closing quote of the string whose opening quote is at `start`.
#[inline]
pub fn end_of(json: &[u8], start: usize) -> Option<usize> {
    let mut at = start + 1;
    // Most strings are keys and ids, which end before a block would pay off.
    let mut words_until = at + BLOCK;
    while let Some(word) = json.get(at..).and_then(<[u8]>::first_chunk) {
        if let Some(quote) = position(word, b'"') {
            at += quote + 1;
            if json[at - 2] != b'\\' || !is_escaped(json, at - 1) {
                return Some(at);
            }
        } else {
            at += WORD;
        }
        if at >= words_until {
            at = after_blocks(json, at);
            words_until = at + BLOCK;
        }
    }
    (at..json.len()).find(|at| json[*at] == b'"' && !is_escaped(json, *at)).map(|quote| quote + 1)
}

/// The start of the first block that may end the string.
fn after_blocks(json: &[u8], mut at: usize) -> usize {
    while json.get(at - 2..).and_then(<[u8]>::first_chunk).is_some_and(goes_on) {
        at += BLOCK;
    }
    at
}

/// Looks at all bytes of a word at once.
#[inline]
fn position(word: &[u8; WORD], byte: u8) -> Option<usize> {
    const ONES: u64 = u64::from_le_bytes([1; WORD]);
    let zeroed = u64::from_le_bytes(*word) ^ (ONES * u64::from(byte));
    let hits = zeroed.wrapping_sub(ONES) & !zeroed & (ONES << 7);
    (hits != 0).then(|| hits.trailing_zeros() as usize / 8)
}

fn is_escaped(json: &[u8], at: usize) -> bool {
    json[..at].iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 1
}

/// Whether each quote of a block, given with the two bytes before it, follows a lone backslash.
/// It has no branch, so that the compiler makes vector instructions of it.
#[inline]
fn goes_on(bytes: &[u8; BLOCK + 2]) -> bool {
    let may_close =
        |at: usize| (bytes[at + 2] == b'"') & ((bytes[at + 1] != b'\\') | (bytes[at] == b'\\'));
    !(0..BLOCK).fold(false, |any, at| any | may_close(at))
}

/// The text between a string's quotes. Half a surrogate pair is U+FFFD, and an unknown escape stays.
pub fn unescape(escaped: &str) -> Cow<'_, str> {
    if !escaped.as_bytes().contains(&b'\\') {
        return Cow::Borrowed(escaped);
    }
    let (bytes, mut text, mut at) = (escaped.as_bytes(), Vec::with_capacity(escaped.len()), 0);
    while at < bytes.len() {
        // Escapes come every few words, too often for a search and a copy of each stretch to pay.
        if let Some(word) = bytes[at..].first_chunk() {
            text.extend_from_slice(word);
            let Some(plain) = position(word, b'\\') else {
                at += WORD;
                continue;
            };
            text.truncate(text.len() - WORD + plain);
            at += plain;
        }
        if bytes[at] != b'\\' {
            text.push(bytes[at]);
            at += 1;
            continue;
        }
        let (meaning, length) = escape_at(escaped, at);
        match meaning {
            '\0'..='\x7F' => text.push(meaning as u8),
            _ => text.extend(meaning.encode_utf8(&mut [0; 4]).bytes()),
        }
        at += length;
    }
    Cow::Owned(String::from_utf8(text).unwrap_or_default())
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
