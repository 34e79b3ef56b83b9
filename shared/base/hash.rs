//! SHA-256 in the spellings that wrapup's formats use.

use sha2::{Digest, Sha256};

/// All 64 lowercase hex digits.
pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    prefix(bytes, 64)
}

/// The first `digits` hex digits.
pub fn prefix(bytes: impl AsRef<[u8]>, digits: usize) -> String {
    const DIGITS: &[u8; 16] = b"0123456789abcdef";
    let (digest, digits) = (Sha256::digest(bytes), digits.min(64));
    let digit = |at: usize| DIGITS[usize::from(digest[at / 2] >> (4 - at % 2 * 4) & 15)];
    String::from_utf8((0..digits).map(digit).collect()).unwrap_or_default()
}

/// The name under which a session's files are kept.
pub fn token(session_id: &str) -> String {
    prefix(session_id, 16)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_token_is_the_one_onebrain_makes() {
        assert_eq!(super::token("same-session-id"), "958f9d9b674d9298");
    }
}
