//! Secrets that are known by the name or the flag that they are given to.
//!
//! Each reader takes the text and the span of its cue, and gives the secret's span.

use super::scan::{
    LOOK, Span, among, before, byte, ends, holds, is_blank, is_token, rest, run, run_back,
    skip_blanks, starts,
};
use super::values::{
    Value, has_digit, has_letter, is_expression, is_identifier, is_location, is_stand_in,
    is_upper_case, looks_random, names_a_secret,
};

/// How much a name says about its value.
#[derive(Clone, Copy, PartialEq)]
enum Holds {
    /// Chosen by a person, so it may be any word.
    Password,
    /// Made by a machine, though code uses the same names for other things.
    Token,
    /// Usually no secret: only a long random value counts.
    Key,
}

fn classify(name: &[u8]) -> Option<Holds> {
    // Most colons follow no such name, and its last letter says so.
    if !b"dsetnylhg".contains(&name.last()?.to_ascii_lowercase()) {
        return None;
    }
    let ends_in = |suffixes: &[&str]| suffixes.iter().any(|suffix| ends(name, suffix));
    if ends_in(&["password", "passwd", "passphrase", "_pass", "_pwd", "sshpass", "requirepass"])
        || matches!(name, b"Pwd" | b"PASS")
    {
        Some(Holds::Password)
    } else if ends_in(&["secret", "token", "credential", "credentials", "_auth", "_pat"]) {
        Some(Holds::Token)
    } else if ends_in(&["key", "key_base", "key-data"]) {
        classify_key(name)
    } else {
        (among(name, "sig pass pwd auth") || ends_in(&["-signature"])).then_some(Holds::Key)
    }
}

fn classify_key(name: &[u8]) -> Option<Holds> {
    const SECRET: [&str; 14] = [
        "api",
        "secret",
        "access",
        "private",
        "auth",
        "encryption",
        "signing",
        "master",
        "account",
        "license",
        "subscription",
        "client",
        "service",
        "preshared",
    ];
    const PUBLIC: [&str; 7] =
        ["pub", "cache", "primary", "foreign", "idempotency", "gpg", "object"];
    if PUBLIC.iter().any(|word| holds(name, word)) {
        None
    } else if SECRET.iter().any(|word| holds(name, word)) {
        Some(Holds::Token)
    } else {
        is_upper_case(name).then_some(Holds::Key)
    }
}

/// `NAME=value`, `name: value`, `"name": "value"`, `name := value`, `'name' => 'value'`.
pub fn assignment(text: &[u8], sign: Span) -> Option<Span> {
    let name_end = run_back(text, run_back(text, sign.start, 40, is_blank), 3, |byte| {
        b"\"'`\\]*".contains(&byte)
    });
    let name_start = run_back(text, name_end, 64, is_token);
    let name = &text[name_start..name_end];
    let in_url = matches!(before(text, name_start), b'?' | b'&');
    let holds = classify(name).or((in_url && name == b"key").then_some(Holds::Key))?;
    let is_colon = text[sign.start] == b':';
    let sign_end = match (is_colon, byte(text, sign.end)) {
        (true, b':') | (false, b'=') => return None,
        // Go's test runner.
        (true, _) if name == b"PASS" => return None,
        (true, b'=') | (false, b'>') => sign.end + 1,
        (true, b'*') if starts(rest(text, sign.end), "** ") => sign.end + 2,
        _ => sign.end,
    };
    let value_at = skip_blanks(text, sign_end);
    let tight = name_end == sign.start && value_at == sign.end;
    let is_empty_variable = !is_colon && name_end == sign.start && value_at > sign_end;
    // In `"Password:" + name` the quote closes the label's own string.
    let closes_label = tight
        && b"\"'`".contains(&byte(text, value_at))
        && b" ,)+\n".contains(&byte(text, value_at + 1));
    let value = Value::at(text, value_at, in_url).filter(|_| !closes_label)?;
    if is_empty_variable && !value.quoted && !looks_random(value.bytes, 8) {
        return None;
    }
    let next = byte(text, value.span.end);
    let is_literal = if is_colon {
        let indent = run_back(text, name_start, 40, |byte| b" \t->".contains(&byte));
        !tight
            && before(text, indent) == b'\n'
            && matches!(next, b'\n' | b'\r')
            && (is_upper_case(name) || !byte(value.bytes, 0).is_ascii_uppercase())
    } else {
        tight
            && (is_upper_case(name)
                || !matches!(next, b',' | b')') && before(text, name_start) != b'.')
    };
    is_secret(holds, name, &value, is_literal).then(|| value.whole(text))
}

/// `is_literal`: the place takes plain text, as a shell or YAML does, so a bare word is no variable.
fn is_secret(holds: Holds, name: &[u8], value: &Value, is_literal: bool) -> bool {
    let bytes = value.bytes;
    let is_env = is_literal && is_upper_case(name);
    let is_text = value.quoted || is_literal;
    let fits = bytes.len() >= 3
        && match holds {
            Holds::Password => is_password(bytes, is_text, is_env),
            _ if bytes.contains(&b' ') || !has_letter(bytes) => false,
            Holds::Token if is_env => {
                bytes.len() >= 6
                    && (!names_a_secret(bytes) || bytes.iter().all(u8::is_ascii_alphabetic))
            }
            Holds::Token if is_text => {
                // A lexer's `token` may be any long word.
                let min_word = if ends(name, "token") { 20 } else { 12 };
                let is_long_word = bytes.len() >= min_word
                    && bytes.iter().all(u8::is_ascii_alphabetic)
                    && !names_a_secret(bytes);
                bytes.len() >= 8 && has_digit(bytes) || is_long_word || looks_random(bytes, 16)
            }
            Holds::Token => looks_random(bytes, 10),
            Holds::Key => looks_random(bytes, 16),
        };
    let is_code = || match (is_text, is_env) {
        // `PASSWORD=a.b` is a shell's plain text, though `PASSWORD=argv[1]` is code.
        (true, true) => is_expression(bytes) && (value.is_call || names_a_secret(bytes)),
        (true, false) => is_expression(bytes),
        (false, _) => {
            is_expression(bytes)
                || value.is_call
                || holds != Holds::Password && is_identifier(bytes)
        }
    };
    fits && (value.quoted || !is_code())
        && !is_stand_in(bytes)
        && !is_location(bytes)
        && !is_session_token(name, bytes)
}

/// For a place that takes nothing but a password.
pub fn is_given_password(value: &Value) -> bool {
    is_secret(Holds::Password, b"", value, true)
}

fn is_password(bytes: &[u8], is_text: bool, is_env: bool) -> bool {
    let spaces = bytes.iter().filter(|byte| **byte == b' ').count();
    if is_env {
        true
    } else if spaces > 0 {
        // A passphrase, unless it reads like a label or a message.
        !names_a_secret(bytes) && bytes[0].is_ascii_lowercase() || has_digit(bytes) && spaces < 3
    } else if is_text {
        !names_a_secret(bytes)
    } else {
        let has_symbol = bytes[1..bytes.len() - 1].iter().any(|byte| b"!@#$%^".contains(byte));
        bytes.len() >= 6 && (has_digit(bytes) || has_symbol)
    }
}

/// wrapup's own name for a session, which opens nothing.
fn is_session_token(name: &[u8], value: &[u8]) -> bool {
    value.len() == 16
        && value.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
        && (among(name, "token --token")
            || ends(name, "session_token")
            || ends(name, "session-token"))
}

/// `--password value`. Prose names flags too, so a plain word counts only inside a command.
pub fn flag(text: &[u8], dashes: Span) -> Option<Span> {
    if is_token(before(text, dashes.start)) {
        return None;
    }
    let name_end = run(text, dashes.end, 64, is_token);
    let name = &text[dashes.start..name_end];
    let holds =
        classify(name).filter(|_| is_blank(byte(text, name_end)) && !starts(name, "--no-"))?;
    let value = Value::at(text, skip_blanks(text, name_end), false)?;
    is_secret(holds, name, &value, !follows_a_flag_in_prose(&value)).then(|| value.whole(text))
}

pub fn follows_a_flag_in_prose(value: &Value) -> bool {
    const PROSE: &str = "flag flags option options argument arg parameter switch is was and or to for with in if when the instead on as that which will can must should does has takes";
    among(value.bytes, PROSE)
}

/// "The password is hunter2", "my API key is …".
pub fn said(text: &[u8], verb: Span) -> Option<Span> {
    let name_end = verb.start.checked_sub(1)?;
    let name = &text[run_back(text, name_end, 64, is_token)..name_end];
    let holds = classify(name).or(ends(&text[..name_end], "api key").then_some(Holds::Token))?;
    in_prose(text, verb.end, holds, name)
}

/// `password hunter2` in a `.netrc` or a sentence, and `aws configure set NAME value`.
pub fn spaced(text: &[u8], name: Span) -> Option<Span> {
    let word = &text[name.start..name.end - 1];
    in_prose(text, name.end, classify(word)?, word)
}

/// Any word may follow a name in prose, so only an odd one counts.
fn in_prose(text: &[u8], at: usize, holds: Holds, name: &[u8]) -> Option<Span> {
    let value = Value::at(text, at, false)?;
    let is_odd = match holds {
        Holds::Password => {
            has_digit(value.bytes)
                && has_letter(value.bytes)
                && !value.bytes.iter().any(|byte| b" =/".contains(byte))
                && (!value.bytes.contains(&b'-') || !value.bytes[0].is_ascii_digit())
        }
        _ => looks_random(value.bytes, 16),
    };
    (is_odd && is_secret(holds, name, &value, false)).then(|| value.whole(text))
}

/// The quoted text after SQL's `IDENTIFIED BY` or PowerShell's `ConvertTo-SecureString`.
pub fn quoted(text: &[u8], keyword: Span) -> Option<Span> {
    let value = Value::at(text, keyword.end, false)
        .filter(|value| value.quoted && byte(text, keyword.end) != b'`')?;
    is_given_password(&value).then_some(value.span)
}

/// `<password>value</password>`.
pub fn element(text: &[u8], closing: Span) -> Option<Span> {
    let name = &text[closing.end..run(text, closing.end, 64, is_token)];
    let holds = classify(name)?;
    let start = run_back(text, closing.start, LOOK, |byte| byte > b' ' && byte != b'>');
    let is_opened = text[..start].strip_suffix(b">").is_some_and(|tag| tag.ends_with(name));
    let value = Value::literal(text, start..closing.start);
    (is_opened && is_secret(holds, name, &value, true)).then_some(value.span)
}
