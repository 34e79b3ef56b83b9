//! Credentials in HTTP headers and URLs.

use super::scan::{
    LOOK, Span, among, before, byte, ends, is_base64, is_token, rest, run, run_back, skip_blanks,
    starts,
};
use super::values::{
    has_digit, is_constant, is_placeholder, is_stand_in, is_upper_case, looks_random,
};

/// `Authorization: Basic value`, in a header, in JSON or in code.
pub fn authorization(text: &[u8], name: Span) -> Option<Span> {
    let scheme_at = run(text, name.end, 12, |byte| b"\"'`\\]:=, ".contains(&byte));
    if !text[name.end..scheme_at].iter().any(|byte| b":=,".contains(byte)) {
        return None;
    }
    let scheme_end = run(text, scheme_at, 16, is_token);
    let has_scheme = among(
        &text[scheme_at..scheme_end],
        "bearer basic token bot apikey api-key key negotiate ntlm oauth ssws",
    );
    let start = if has_scheme { skip_blanks(text, scheme_end) } else { scheme_at };
    // OAuth 1 lists named fields, which are judged one by one.
    if starts(rest(text, start), "realm=") || starts(rest(text, start), "oauth_") {
        return None;
    }
    credential(text, start, |value| looks_random(value, 12) || has_scheme && is_no_word(value))
}

/// Unlike the "tokens" of "Authorization: Bearer tokens are checked".
fn is_no_word(value: &[u8]) -> bool {
    let capitals = value.iter().filter(|byte| byte.is_ascii_uppercase()).count();
    let is_odd = has_digit(value) || ends(value, "=") || capitals >= 3 && !is_upper_case(value);
    value.len() >= 16 || value.len() >= 6 && is_odd
}

/// `Bearer value` with no header's name before it.
pub fn bearer(text: &[u8], word: Span) -> Option<Span> {
    credential(text, word.end, |value| looks_random(value, 16))
}

fn credential(text: &[u8], start: usize, is_secret: impl Fn(&[u8]) -> bool) -> Option<Span> {
    let end = |limit| {
        let end = run(text, start, limit, |byte| is_base64(byte) || b"_-.~:|%".contains(&byte));
        run_back(text, end, end - start, |byte| b".:".contains(&byte))
    };
    let value = text.get(start..end(LOOK))?;
    (is_secret(value) && !is_placeholder(value) && !is_constant(value))
        .then(|| start..end(usize::MAX))
}

/// `Cookie: name=value; …`, when a value is random.
pub fn cookie(text: &[u8], name: Span) -> Option<Span> {
    let start = skip_blanks(text, name.end);
    let end =
        |limit| run(text, start, limit, |byte| byte.is_ascii() && !b"\"'`\\\r\n[".contains(&byte));
    let pairs = text.get(start..end(LOOK))?;
    let first = pairs.split(|byte| *byte == b' ').next()?;
    let is_secret = first.contains(&b'=')
        && pairs.split(|byte| b"=; ".contains(byte)).any(|part| looks_random(part, 16));
    is_secret.then(|| {
        // The header ends with the first pair that no semicolon follows.
        let mut at = start;
        loop {
            at = run(text, at, usize::MAX, |byte| {
                byte.is_ascii_graphic() && !b"\"'`\\".contains(&byte)
            });
            if before(text, at) != b';' || byte(text, at) != b' ' {
                return start..at;
            }
            at += 1;
        }
    })
}

/// `scheme://name:password@host`, or a token in the name's place.
pub fn url_credential(text: &[u8], slashes: Span) -> Option<Span> {
    let start = slashes.end;
    let end = run(text, start, 8 * LOOK, |byte| byte > b' ' && !b"/\"'`<>\\,".contains(&byte));
    let at_sign = text[start..end].iter().rposition(|byte| *byte == b'@')?;
    let login = &text[start..start + at_sign];
    let (user, password) = match login.iter().position(|byte| *byte == b':') {
        Some(colon) => (&login[..colon], &login[colon + 1..]),
        None => (login, &[][..]),
    };
    if user.iter().any(|byte| b"?#".contains(byte)) {
        return None;
    }
    if password.is_empty() || password == b"x-oauth-basic" {
        return (looks_random(user, 20) && !is_placeholder(user))
            .then(|| start..start + user.len());
    }
    (!is_stand_in(password)).then(|| start + user.len() + 1..start + at_sign)
}
