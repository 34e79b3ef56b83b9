//! A long random string is a secret, unless it is a hash or an id.
//!
//! Hashes and most ids have one letter case, so only mixed case counts. The rest say what they are.

use std::ops::Range;

use super::values::has_words;
use super::words::{is_listed, is_token, line_before, parts, runs};

const MIN_LENGTH: usize = 32;
/// Longer than any key is data, such as an image.
const MAX_LENGTH: usize = 512;
const HARMLESS: &str = "id ids uuid guid hash sha md checksum digest integrity etag nonce cursor \
    fingerprint commit rev revision version public pub pk ssh rsa ed ecdsa nistp address wallet \
    cid certificate cert base toolu srvtoolu msg req call resp chatcmpl trace";

/// The random strings in a run of the characters that keys are made of.
pub(super) fn find(text: &str, within: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let is_part = |byte| is_token(byte) || byte == b'+' || byte == b'/';
    let long = runs(&text[within.clone()], is_part).filter(|run| run.len() >= MIN_LENGTH);
    long.filter_map(move |run| {
        let start = within.start + run.start;
        // A string's `\n` is no part of it.
        let span = start + usize::from(text[..start].ends_with('\\'))..within.start + run.end;
        let (value, after) = (&text[span.clone()], &text[span.end..]);
        let is_secret = value.len() <= MAX_LENGTH
            && is_random(value)
            && !is_labelled_harmless(line_before(text, span.start), value)
            && !is_in_certificate(text, span.start);
        let padding = after.bytes().take(2).take_while(|byte| *byte == b'=').count();
        is_secret.then_some(span.start..span.end + padding)
    })
}

/// Capitals, small letters and digits keep alternating, and few letters form words, in
/// `CamelCase` or otherwise.
fn is_random(value: &str) -> bool {
    let class = |byte: &u8| (byte.is_ascii_uppercase(), byte.is_ascii_lowercase());
    let stretches = || value.as_bytes().chunk_by(|a, b| class(a) == class(b));
    let share = |count: usize| count * 100 / value.len();
    let letters = |test: fn(&u8) -> bool| share(value.bytes().filter(test).count());
    let words = stretches().filter(|word| word.len() >= 4 && word[0].is_ascii_alphabetic());
    let is_hump = |three: &&[u8]| {
        three[0].is_ascii_uppercase() && three[1..].iter().all(u8::is_ascii_lowercase)
    };
    let humps = share(value.as_bytes().windows(3).filter(is_hump).count());
    letters(u8::is_ascii_uppercase) >= 15
        && humps * 5 < letters(u8::is_ascii_uppercase) * 3
        && !has_words(value)
        && letters(u8::is_ascii_lowercase) >= 15
        && letters(|byte| b"_-/".contains(byte)) <= 12
        && share(stretches().count()) >= 42
        && share(words.map(<[u8]>::len).sum()) <= 50
}

/// By the word before it, by its own prefix, or by being part of a URL or a path.
fn is_labelled_harmless(before: &str, value: &str) -> bool {
    let glued = before.rsplit([' ', '"', '\'', '(', '`']).next().unwrap_or_default();
    let label = before.trim_end_matches(|sign: char| !sign.is_alphanumeric());
    let label = label.rsplit(|sign: char| !is_token(sign as u8)).next().unwrap_or_default();
    let prefix = value.split(['_', '-']).next().filter(|prefix| prefix.len() <= 8);
    let is_located = (glued.contains('/') || glued.ends_with(':')) && !glued.ends_with('=')
        || value.starts_with('/') && value.matches('/').count() > 2;
    is_located
        || label == "h1"
        || parts(label)
            .chain(prefix.into_iter().flat_map(parts))
            .any(|word| is_listed(word, HARMLESS))
}

/// Between the lines of a PEM block. A private one has a rule of its own.
fn is_in_certificate(text: &str, at: usize) -> bool {
    let near = &text[text.ceil_char_boundary(at.saturating_sub(4096))..at];
    near.rfind("-----BEGIN ").is_some_and(|begin| {
        !near[begin..].contains("-----END ") && !near[begin..].contains("PRIVATE")
    })
}
