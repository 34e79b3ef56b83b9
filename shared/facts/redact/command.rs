//! Secrets behind a flag such as `-p`, which only the command's program makes a password.
//!
//! The text is often no whole command, so it is read backwards from the flag and not parsed.

use super::assigned::is_given_password;
use super::scan::{LOOK, Span, among, before, byte, ends, holds, is_blank, skip_blanks, starts};
use super::values::{Value, is_placeholder, is_stand_in, looks_random};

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
    (!is_stand_in(password)).then(|| start..value.whole(text).end)
}

/// Whether a flag here, or on the next line, may belong to a program on an earlier line.
pub fn may_span_lines_at(text: &[u8], at: usize) -> bool {
    let is_user_flag = || ["-u", "--user"].iter().any(|flag| starts(&text[at..], flag));
    is_blank(before(text, at)) && is_user_flag() || is_continuation(&text[at..])
}

/// `mysql -pvalue`, `sshpass -p value`, `docker login -p value`, `redis-cli -a value`.
pub fn short_flag(text: &[u8], flag: Span) -> Option<Span> {
    if !is_blank(before(text, flag.start)) {
        return None;
    }
    let command = command_before(text, flag.start);
    let at = skip_blanks(text, flag.end);
    let takes_password = match (text[flag.end - 1], at > flag.end) {
        (b'a', spaced) => spaced && holds(command, "redis-cli "),
        (_, false) => command
            .split(|byte| b" `(\"'".contains(byte))
            .any(|word| among(word, "mysql mysqldump mysqladmin mariadb sshpass")),
        (_, true) => {
            ends(command, "sshpass ")
                || ["docker login ", "podman login ", "az login ", "oc login ", "mongosh "]
                    .iter()
                    .any(|program| holds(command, program))
        }
    };
    let value = takes_password.then(|| Value::at(text, at, false)).flatten()?;
    (is_given_password(&value) && !is_another_flag(command, value.bytes)).then(|| value.whole(text))
}

/// `mysql` may also name a container or a file: `docker run -p3306:3306`, `find -print`.
fn is_another_flag(command: &[u8], after_p: &[u8]) -> bool {
    let is_of_address = |part: &[u8]| {
        part.len() <= 5 && part.iter().all(u8::is_ascii_digit) || among(part, "tcp udp")
    };
    holds(command, "docker run") && after_p.split(|byte| b":./-".contains(byte)).all(is_of_address)
        || among(after_p, "rint rint0 rintf rune erm ath")
}

/// The near part of the command that precedes `at`.
fn command_before(text: &[u8], at: usize) -> &[u8] {
    let near = &text[at.saturating_sub(LOOK)..at];
    let is_line_end = |at: usize| near[at] == b'\n' && !is_continued(&near[..=at]);
    let line = &near[(0..near.len()).rfind(|at| is_line_end(*at)).map_or(0, |at| at + 1)..];
    let mut start = line.len();
    while let Some(at) = start.checked_sub(1) {
        start = match (before(line, at), line[at]) {
            (_, b'"' | b'\'') if is_blank(byte(line, start)) => opening_quote(line, at),
            (b'\\', _) | (b'>', b'&') => at,
            (_, b'|' | b';' | b'&') => break,
            _ => at,
        };
    }
    &line[start..]
}

/// Where the quote that closes at `closing` opened, or `closing` if it did not.
fn opening_quote(line: &[u8], closing: usize) -> usize {
    let quote = |at: usize| (before(line, at) == b'\\', line[at]);
    (0..closing).rfind(|at| quote(*at) == quote(closing)).unwrap_or(closing)
}

const CONTINUATIONS: [&str; 2] = ["\\\n", "\\\r\n"];

fn is_continuation(text: &[u8]) -> bool {
    CONTINUATIONS.iter().any(|continuation| starts(text, continuation))
}

fn is_continued(line: &[u8]) -> bool {
    CONTINUATIONS.iter().any(|continuation| ends(line, continuation))
}
