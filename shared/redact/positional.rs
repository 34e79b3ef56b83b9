//! Passwords that no name is given to, but that stand in the place after a user.

use std::ops::Range;

use super::named::is_given_password;
use super::values::{Value, is_no_word};
use super::words::{ahead, is_listed, is_token, line_before, parts, run, skip};

const TAKES_A_LOGIN: &str = "login auth authenticate signin credential credentials password";
/// Other calls take the names of roles and services, which are plain words too.
const TAKES_A_PLAIN_WORD: &str = "login auth authenticate signin sign_in changepassword \
    change_password setpassword set_password";
const USERS: &str = "user username name login email account";
const MAX_ARGUMENTS: usize = 4;

/// The passwords in `login(user, "…")` or `auth=("ann", "…")`.
pub(super) fn arguments(text: &str, name: Range<usize>) -> Vec<Range<usize>> {
    let (mut found, mut at) = (Vec::new(), skip(text, name.end, " =:>\"'"));
    if !text[at..].starts_with(['(', '[']) || text[name.end..at] == *" " {
        return found;
    }
    let name = text[name].to_ascii_lowercase();
    if !TAKES_A_LOGIN.split(' ').any(|ending| name.ends_with(ending)) {
        return found;
    }
    let takes_words = text[at..].starts_with('(') && is_listed(&name, TAKES_A_PLAIN_WORD);
    let mut follows_user = false;
    for index in 0..MAX_ARGUMENTS {
        let start = skip(text, at + 1, " \t\r\n");
        if let Some(value) = Value::at(text, start).filter(|value| value.is_quoted) {
            let fits = follows_user && takes_words
                || index > 0
                    && is_no_word(value.text)
                    && !is_path_or_rule(value.text)
                    && (follows_user || !value.text.contains('@'));
            found.extend((fits && is_given_password(&value)).then(|| value.span(text)));
            follows_user |= value.text.contains('@') || is_listed(&name, "login auth");
            at = skip(text, value.end(), "\\\"'`");
        } else {
            at = run(text, start, 80, |byte| is_token(byte) || b".$".contains(&byte));
            follows_user = parts(&text[start..at]).any(|part| is_listed(part, USERS));
        }
        if !text[at..].starts_with(',') {
            break;
        }
    }
    found
}

/// `src/login2.ts`, or a validator's `max:255`.
fn is_path_or_rule(value: &str) -> bool {
    value.contains(['/', ':']) && !value.contains(char::is_uppercase)
}

/// The last field of `host:port:database:user:password`, as in `.pgpass`, given its first colon.
pub(super) fn last_field(text: &str, colon: usize) -> Option<Range<usize>> {
    let port_end = run(text, colon + 1, 6, |byte| byte.is_ascii_digit() || byte == b'*');
    let port = &text[colon + 1..port_end];
    if port != "*" && !(4..=5).contains(&port.len()) {
        return None;
    }
    let is_apart = |sign: char| sign <= ' ' || "\"'`".contains(sign);
    let host = line_before(text, colon).rsplit(is_apart).next()?.rsplit("\\n").next()?;
    let rest = ahead(text, port_end, 512).split(is_apart).next()?.split("\\n").next()?;
    let fields: Vec<&str> = rest.trim_end_matches(['\\', '.', ',']).splitn(4, ':').collect();
    let ["", database, user, password] = fields[..] else { return None };
    let is_name = |field: &str| {
        field == "*"
            || field.starts_with(|first: char| first.is_alphabetic() || first == '_')
                && field.bytes().all(|byte| is_token(byte) || b".@".contains(&byte))
    };
    let start = port_end + database.len() + user.len() + 3;
    // A line number or a cache key looks the same, so a plain word counts only after a usual port.
    let is_entry = !host.is_empty()
        && !host.contains([':', '/'])
        && is_name(database)
        && is_name(user)
        && !password.replace("\\:", "").contains(':')
        && (port == "*" || port.starts_with("543") || is_no_word(password))
        && is_given_password(&Value::at(text, start)?);
    is_entry.then_some(start..start + password.len())
}
