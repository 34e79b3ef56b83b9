//! Secrets that span lines: private keys, and what the user marked private.

use std::ops::Range;

use memchr::{memchr_iter, memmem};

use super::scan::{before, byte, holds, is_base64, rest, run, starts};
use super::values::looks_random;

pub const BEGIN: &str = "-----BEGIN ";
pub const OPEN: &str = "<private>";
const CLOSE: &str = "</private>";
const DASHES: &str = "-----";

/// From the tag to its match, or to the end. An escaped or quoted tag is only a mention.
pub fn private_span(text: &[u8], tag: Range<usize>) -> Option<Range<usize>> {
    let is_mention = |at: usize| before(text, at) == b'`' && byte(text, at + OPEN.len()) == b'`';
    if before(text, tag.start) == b'\\' || is_mention(tag.start) {
        return None;
    }
    let mut depth = 1;
    for at in memchr_iter(b'<', rest(text, tag.end)).map(|at| tag.end + at) {
        if starts(&text[at..], OPEN) && !is_mention(at) {
            depth += 1;
        } else if starts(&text[at..], CLOSE) {
            depth -= 1;
            if depth == 0 {
                return Some(tag.start..at + CLOSE.len());
            }
        }
    }
    Some(tag.start..text.len())
}

/// A PEM, OpenSSH or PGP private key. A header with no key after it is only a mention.
pub fn private_key(text: &[u8], begin: Range<usize>) -> Option<Range<usize>> {
    let body = label_end(text, begin.end)?;
    let next_dashes = memmem::find(rest(text, body), DASHES.as_bytes()).map(|at| body + at);
    let footer = next_dashes.filter(|at| starts(&text[*at..], "-----END "));
    if let Some(footer) = footer
        && let Some(end) = label_end(text, footer + "-----END ".len())
        && is_key_body(&text[body..footer])
    {
        return Some(begin.start..end);
    }
    unterminated_end(text, body).map(|end| begin.start..end)
}

/// The end of `RSA PRIVATE KEY-----`.
fn label_end(text: &[u8], at: usize) -> Option<usize> {
    let end = run(text, at, 40, |byte| byte.is_ascii_alphanumeric() || byte == b' ');
    (holds(text.get(at..end)?, "PRIVATE KEY") && starts(rest(text, end), DASHES))
        .then_some(end + DASHES.len())
}

/// Mostly key material, whatever quoting or line numbers surround it, or too short to be prose.
fn is_key_body(body: &[u8]) -> bool {
    let words = || body.split(|byte| !is_base64(*byte)).filter(|word| !word.is_empty());
    let material: usize = words().filter(|word| word.len() >= 16).map(<[u8]>::len).sum();
    material * 3 >= body.len() && material > 0
        || words().count() <= 4 && words().any(|word| word.len() >= 8)
}

/// The end of the last line of key material, for a key that was cut short.
fn unterminated_end(text: &[u8], body: usize) -> Option<usize> {
    let mut end = None;
    let mut at = body;
    loop {
        let start = skip_line_break(text, at);
        let is_header = ["Proc-Type:", "DEK-Info:", "Version:", "Comment:"]
            .iter()
            .any(|header| starts(rest(text, start), header));
        if is_header && end.is_none() && start - body < 256 {
            at = run(text, start, 128, |byte| byte != b'\n' && byte != b'\\');
            continue;
        }
        at = run(text, start, usize::MAX, is_base64);
        let word = text.get(start..at).unwrap_or_default();
        if word.len() >= 20 || looks_random(word, 8) || starts(word, "MII") {
            end = Some(at);
            continue;
        }
        let is_last_line = end.is_some_and(|end| !text[end..start].ends_with(b"\n\n"))
            && !word.is_empty()
            && b"\r\n\\\"'".contains(&byte(text, at));
        return if is_last_line { Some(at) } else { end };
    }
}

/// Past white space, Markdown's `> ` and a string's `\n`.
fn skip_line_break(text: &[u8], mut at: usize) -> usize {
    loop {
        match (text.get(at), byte(text, at + 1)) {
            (Some(b' ' | b'\t' | b'\r' | b'\n' | b'>'), _) | (Some(b'\\'), b'\\') => at += 1,
            (Some(b'\\'), b'n' | b'r') => at += 2,
            _ => return at,
        }
    }
}
