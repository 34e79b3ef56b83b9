//! Secrets that span lines: private keys, and what the user marked private.

use std::ops::Range;

use super::values::looks_generated;
use super::words::{ahead, run, skip};

const OPEN: &str = "<private>";
const CLOSE: &str = "</private>";
const BEGIN: &str = "-----BEGIN ";
const DASHES: &str = "-----";

/// Each `<private>` span that is closed, and where the first that is never closed begins. An escaped
/// or quoted tag is only a mention.
pub(super) fn private_spans(text: &str) -> (Vec<Range<usize>>, Option<usize>) {
    let (mut spans, mut open) = (Vec::new(), Vec::new());
    for at in memchr::memchr_iter(b'<', text.as_bytes()) {
        let is = |tag: &str| ahead(text, at, tag.len()).eq_ignore_ascii_case(tag);
        if is(OPEN) {
            let is_quoted = text[..at].ends_with('`') && text[at + OPEN.len()..].starts_with('`');
            open.extend((!is_quoted && !text[..at].ends_with('\\')).then_some(at));
        } else if is(CLOSE) {
            spans.extend(open.pop().map(|start| start..at + CLOSE.len()));
        }
    }
    (spans, open.first().copied())
}

/// PEM, OpenSSH and PGP private keys. A header with no key after it is only a mention.
pub(super) fn private_keys(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices(BEGIN).filter_map(|(start, _)| {
        let body = label_end(text, start + BEGIN.len())?;
        let next = text[body..].find(DASHES).map(|at| body + at);
        let whole = next
            .filter(|at| text[*at..].starts_with("-----END ") && is_key_body(&text[body..*at]))
            .and_then(|footer| label_end(text, footer + "-----END ".len()));
        whole.or_else(|| unterminated_end(text, body)).map(|end| start..end)
    })
}

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}

/// The end of `RSA PRIVATE KEY-----`.
fn label_end(text: &str, at: usize) -> Option<usize> {
    let end = run(text, at, 40, |byte| byte.is_ascii_alphanumeric() || byte == b' ');
    (text[at..end].contains("PRIVATE KEY") && text[end..].starts_with(DASHES))
        .then_some(end + DASHES.len())
}

/// Mostly key material, whatever quoting or line numbers surround it, or too short to be prose.
fn is_key_body(body: &str) -> bool {
    let words = || body.as_bytes().split(|byte| !is_base64(*byte)).filter(|word| !word.is_empty());
    let material: usize = words().filter(|word| word.len() >= 16).map(<[u8]>::len).sum();
    material * 3 >= body.len() && material > 0
        || words().count() <= 4 && words().any(|word| word.len() >= 8)
}

/// The end of the last line of key material, for a key that was cut short.
fn unterminated_end(text: &str, body: usize) -> Option<usize> {
    let (mut end, mut at) = (None, body);
    loop {
        // Past white space, Markdown's `> ` and a string's `\n`.
        let mut start = skip(text, at, " \t\r\n>\\");
        start +=
            usize::from(text[..start].ends_with('\\') && text[start..].starts_with(['n', 'r']));
        let is_header = ["Proc-Type:", "DEK-Info:", "Version:", "Comment:"]
            .iter()
            .any(|header| text[start..].starts_with(header));
        if is_header && end.is_none() && start - body < 256 {
            at = run(text, start, 128, |byte| byte != b'\n' && byte != b'\\');
            continue;
        }
        at = run(text, start, usize::MAX, is_base64);
        let word = &text[start..at];
        if word.len() >= 20 || looks_generated(word, 8) || word.starts_with("MII") {
            end = Some(at);
        } else if !word.is_empty() || !text[..start].ends_with("\\r") {
            let is_last_line = end.is_some_and(|end| !text[end..start].ends_with("\n\n"))
                && !word.is_empty()
                && text[at..].chars().next().is_none_or(|next| "\r\n\\\"'".contains(next));
            return if is_last_line { Some(at) } else { end };
        }
    }
}
