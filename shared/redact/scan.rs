//! Small steps over bytes. Offsets may lie past the end; no step panics.

pub type Span = std::ops::Range<usize>;

/// How far a reader looks before it decides. A cue that fails costs no more than this, which
/// keeps hostile input linear; only a secret that is taken is followed to its end.
pub const LOOK: usize = 256;

pub fn byte(text: &[u8], at: usize) -> u8 {
    text.get(at).copied().unwrap_or(b'\n')
}

pub fn before(text: &[u8], at: usize) -> u8 {
    byte(text, at.wrapping_sub(1))
}

pub fn rest(text: &[u8], at: usize) -> &[u8] {
    text.get(at..).unwrap_or_default()
}

/// The end of the run of wanted bytes from `at`, of at most `limit` bytes.
pub fn run(text: &[u8], at: usize, limit: usize, wanted: impl Fn(u8) -> bool) -> usize {
    at + rest(text, at).iter().take(limit).take_while(|byte| wanted(**byte)).count()
}

/// The start of the run of wanted bytes that ends at `at`, of at most `limit` bytes.
pub fn run_back(text: &[u8], at: usize, limit: usize, wanted: impl Fn(u8) -> bool) -> usize {
    let earlier = text.get(..at).unwrap_or_default();
    at - earlier.iter().rev().take(limit).take_while(|byte| wanted(**byte)).count()
}

pub fn skip_blanks(text: &[u8], at: usize) -> usize {
    run(text, at, 40, is_blank)
}

pub fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

pub fn is_token(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

pub fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}

pub fn starts(text: &[u8], prefix: &str) -> bool {
    // The first bytes mostly differ, which this finds out sooner than a comparison of slices.
    text.len() >= prefix.len() && prefix.bytes().zip(text).all(|(a, b)| a.eq_ignore_ascii_case(b))
}

pub fn ends(text: &[u8], suffix: &str) -> bool {
    text.len() >= suffix.len() && starts(&text[text.len() - suffix.len()..], suffix)
}

pub fn holds(text: &[u8], part: &str) -> bool {
    text.windows(part.len()).any(|window| starts(window, part))
}

/// The text equals one of the space-separated words, in any case.
pub fn among(text: &[u8], words: &str) -> bool {
    words.as_bytes().split(|byte| *byte == b' ').any(|word| text.eq_ignore_ascii_case(word))
}
