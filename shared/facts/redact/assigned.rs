//! Secrets that are known by what they are given to: a name, a flag, a header or a URL.
//!
//! Each reader takes the text and the span of its cue, and gives the secret's span.

use std::ops::Range;

use super::scan::{
    LOOK, among, before, byte, ends, holds, is_base64, is_blank, is_token, line_before, rest, run,
    run_back, skip_blanks, starts,
};
use super::values::{
    Value, has_digit, is_constant, is_expression, is_location, is_placeholder, is_plain_word,
    is_upper_case, looks_random,
};

type Span = Range<usize>;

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
    if ends_in(&["password", "passwd", "passphrase", "_pass", "_pwd", "sshpass"]) || name == b"Pwd"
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
            && !byte(value.bytes, 0).is_ascii_uppercase()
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
    if bytes.len() < 3
        || is_placeholder(bytes)
        || is_plain_word(bytes)
        || is_constant(bytes)
        || is_location(bytes)
    {
        return false;
    }
    let is_env = is_literal && is_upper_case(name);
    if !value.quoted && is_expression(bytes) && !(is_env && has_digit(bytes))
        || is_session_token(name, bytes)
    {
        return false;
    }
    let has_space = bytes.contains(&b' ');
    let names_itself = !has_digit(bytes)
        && ["password", "token", "key"].iter().any(|word| super::scan::holds(bytes, word));
    match holds {
        Holds::Password if has_space => {
            !names_itself && bytes[0].is_ascii_lowercase()
                || has_digit(bytes) && bytes.iter().filter(|byte| **byte == b' ').count() < 3
        }
        Holds::Password if value.quoted || is_literal => is_env || !names_itself,
        Holds::Password => {
            bytes.len() >= 6
                && (has_digit(bytes)
                    || bytes[1..bytes.len() - 1].iter().any(|byte| b"!@#$%^".contains(byte)))
        }
        _ if has_space => false,
        Holds::Token if is_env => {
            bytes.len() >= 6
                && bytes.iter().any(u8::is_ascii_alphabetic)
                && (has_digit(bytes) || !names_itself)
        }
        Holds::Token if value.quoted || is_literal => {
            bytes.len() >= 8 && has_digit(bytes) && bytes.iter().any(u8::is_ascii_alphabetic)
                || looks_random(bytes, 16)
                || bytes.len() >= 20 && bytes.iter().all(u8::is_ascii_alphabetic) && !names_itself
        }
        Holds::Token => looks_random(bytes, 10),
        Holds::Key => looks_random(bytes, 16),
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
    const PROSE: &str = "flag flags option options argument arg parameter switch is was and or to for with in if when the instead on as that which will can must should does has takes";
    let is_literal = !among(value.bytes, PROSE);
    is_secret(holds, name, &value, is_literal).then(|| value.whole(text))
}

/// `curl -u name:password`.
pub fn user_flag(text: &[u8], flag: Span) -> Option<Span> {
    let at = skip_blanks(text, flag.end + usize::from(byte(text, flag.end) == b'='));
    if !is_blank(before(text, flag.start)) {
        return None;
    }
    let value = Value::at(text, at, false)?;
    let colon = value.bytes.iter().position(|byte| *byte == b':')?;
    let (user, password) = (&value.bytes[..colon], &value.bytes[colon + 1..]);
    let command = &text[flag.start.saturating_sub(LOOK)..flag.start];
    if !holds(command, "curl ")
        || starts(password, "//")
        || password.iter().all(u8::is_ascii_digit) && user.iter().all(u8::is_ascii_digit)
    {
        return None;
    }
    if password.is_empty() {
        return (looks_random(user, 16) && !is_placeholder(user))
            .then(|| value.span.start..value.span.start + colon);
    }
    let start = value.span.start + colon + 1;
    let is_secret = !is_placeholder(password) && !is_plain_word(password) && !is_constant(password);
    is_secret.then(|| start..value.whole(text).end)
}

/// `mysql -pvalue`, `sshpass -p value`, `docker login -p value`, `redis-cli -a value`.
pub fn short_flag(text: &[u8], flag: Span) -> Option<Span> {
    if !is_blank(before(text, flag.start)) {
        return None;
    }
    let line = line_before(text, flag.start);
    let command = line.rsplit(|byte| b"|;&".contains(byte)).next()?;
    let at = skip_blanks(text, flag.end);
    let takes_password = match (text[flag.end - 1], at > flag.end) {
        (b'a', spaced) => spaced && holds(command, "redis-cli "),
        (_, false) => {
            command
                .split(|byte| b" `(".contains(byte))
                .any(|word| among(word, "mysql mysqldump mysqladmin mariadb sshpass"))
                && !holds(command, "docker run")
                && !holds(command, "find ")
        }
        (_, true) => {
            ends(command, "sshpass ")
                || ["docker login ", "podman login ", "az login ", "oc login ", "mongosh "]
                    .iter()
                    .any(|program| holds(command, program))
        }
    };
    let value = Value::at(text, at, false).filter(|_| takes_password)?;
    is_secret(Holds::Password, b"", &value, true).then(|| value.whole(text))
}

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
    credential(text, start, |value| {
        looks_random(value, 12)
            || has_scheme
                && value.len() >= 6
                && (has_digit(value)
                    || ends(value, "=")
                    || value.len() >= 16
                    || value[1..].iter().filter(|byte| byte.is_ascii_uppercase()).count() >= 3
                        && !is_upper_case(value))
    })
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
    let is_secret = !is_placeholder(password) && !is_plain_word(password) && !is_constant(password);
    is_secret.then(|| start + user.len() + 1..start + at_sign)
}

/// "The password is hunter2", "my API key is …".
pub fn said(text: &[u8], verb: Span) -> Option<Span> {
    let name_end = verb.start.checked_sub(1)?;
    let name = &text[run_back(text, name_end, 64, is_token)..name_end];
    let holds = classify(name).or(ends(&text[..name_end], "api key").then_some(Holds::Token))?;
    let value = Value::at(text, verb.end, false)?;
    let is_odd = if holds == Holds::Password {
        has_digit(value.bytes) && !value.bytes.contains(&b'-')
    } else {
        looks_random(value.bytes, 16)
    };
    (is_odd && is_secret(holds, name, &value, false)).then(|| value.whole(text))
}
