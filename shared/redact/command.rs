//! Secrets that only the command's program makes a password, such as the word after `-p`.
//!
//! The text is often no whole command, so it is read backwards from the flag and not parsed.

use super::assigned::{follows_a_flag_in_prose, is_given_password};
use super::scan::{
    LOOK, Span, among, before, byte, ends, holds, is_blank, rest, run, skip_blanks, starts,
};
use super::values::{Value, is_placeholder, is_stand_in, looks_random};
use crate::base::marks;

/// Where a password stands beside its flag.
#[derive(Clone, Copy)]
enum Place {
    Glued,
    Apart,
    Either,
    /// After a user's name and this sign.
    AfterUser(u8),
}
use Place::{AfterUser, Apart, Either, Glued};

/// Flags, and the programs to which they give a password. A comma separates the programs.
#[rustfmt::skip]
const FLAGS: &[(&[&str], Place, &str)] = &[
    (&["-p"], Glued, "mysql,mysqldump,mysqladmin,mysqlimport,mysqlcheck,mysqlshow,mysqlbinlog,mysqlsh,mariadb,mariadb-dump,mariadb-admin,sshpass,7z,7za,rar,unrar"),
    (&["-p"], Apart, "docker login,podman login,registry login,az login,oc login,cf login,twine upload,mongo -u,mongo --username,mongo --host,mongo admin,mongosh,mongodump,mongorestore,mongoexport,mongoimport,cypher-shell"),
    (&["-P"], Either, "sqlcmd,bcp,mosquitto_pub,mosquitto_sub,ipmitool"),
    (&["-P"], Apart, "zip,unzip,ssh-keygen"),
    (&["-N"], Apart, "ssh-keygen"),
    (&["-a", "--pass"], Apart, "redis-cli,redis-benchmark,valkey-cli"),
    (&["-w"], Apart, "ldapsearch,ldapadd,ldapmodify,ldapdelete,ldapwhoami"),
    (&["-b", "--body"], Apart, "gh secret set"),
    (&["-storepass", "-keypass", "-srcstorepass", "-deststorepass"], Apart, "keytool,jarsigner"),
    (&["-pass pass:", "-passin pass:", "-passout pass:", "-password pass:"], Glued, "openssl"),
    (&["-a", "--auth"], AfterUser(b':'), "http,https,xh"),
    (&["-U"], AfterUser(b'%'), "smbclient,rpcclient"),
];

/// Programs whose names also end other words and paths.
const AMBIGUOUS: &str = "mysql mariadb zip rar 7z bcp xh http https";

/// What marks a command that reads a password from its input.
const READERS: [&str; 4] = ["--password-stdin", "--with-token", "chpasswd", "gh secret set"];

/// The password after one of [`FLAGS`]. The cue is the flag's dash and the blank before it.
pub fn password_flag(text: &[u8], cue: Span) -> Option<Span> {
    let flag_start = cue.end - 1;
    FLAGS.iter().find_map(|(flags, place, programs)| {
        let flag = flags.iter().find(|flag| text[flag_start..].starts_with(flag.as_bytes()))?;
        let flag_end = flag_start + flag.len();
        let at = skip_blanks(text, flag_end);
        if matches!((place, at > flag_end), (Glued, true) | (Apart | AfterUser(_), false))
            // sshpass takes it apart too, but any later `-p` is for the program that it runs.
            && !(*flag == "-p" && ends(&text[..cue.start], "sshpass"))
        {
            return None;
        }
        let command = &command_before(text, flag_start).to_ascii_lowercase();
        programs.split(',').find(|program| names(command, program))?;
        let value = Value::at(text, at, false)?;
        match place {
            AfterUser(sign) => after_user(text, value, *sign),
            Glued if at == flag_end && is_another_flag(command, value.bytes) => None,
            Apart | Either if at > flag_end && !value.quoted && follows_a_flag_in_prose(&value) => {
                None
            }
            _ => is_given_password(&value).then(|| value.whole(text)),
        }
    })
}

/// `curl -u name:password`, also as the last of several letters.
pub fn user_flag(text: &[u8], cue: Span) -> Option<Span> {
    let dash = cue.end - 1;
    let letters_end = run(text, cue.end, 8, |byte| byte.is_ascii_alphabetic());
    let (flag_end, command) = match user_flag_at(text, dash) {
        Some(flag) => (dash + flag.len(), &text[dash.saturating_sub(LOOK)..dash]),
        None if text[letters_end - 1] == b'u' => (letters_end, command_before(text, dash)),
        None => return None,
    };
    let at = skip_blanks(text, flag_end + usize::from(byte(text, flag_end) == b'='));
    let is_curl = holds(command, "curl ") || holds(command, "curl.exe ");
    after_user(text, Value::at(text, at, false).filter(|_| is_curl)?, b':')
}

fn user_flag_at(text: &[u8], at: usize) -> Option<&'static str> {
    ["-u", "--user"].into_iter().find(|flag| text[at..].starts_with(flag.as_bytes()))
}

/// The password in `name:password`, or a key that is given as the name.
fn after_user(text: &[u8], value: Value, sign: u8) -> Option<Span> {
    let (user, rest) = value.bytes.split_at(value.bytes.iter().position(|byte| *byte == sign)?);
    let (password, user_end) = (&rest[1..], value.span.start + user.len());
    if starts(password, "//") || user.iter().chain(password).all(u8::is_ascii_digit) {
        return None;
    }
    if password.is_empty() {
        return (looks_random(user, 16) && !is_placeholder(user))
            .then_some(value.span.start..user_end);
    }
    (!is_stand_in(password)).then(|| user_end + 1..value.whole(text).end)
}

/// `echo password | sudo -S …`.
pub fn piped(text: &[u8], echo: Span) -> Option<Span> {
    let has_flag = ["-n ", "-e "].iter().any(|flag| starts(rest(text, echo.end), flag));
    let at = skip_gap(text, echo.end + if has_flag { 3 } else { 0 }, false);
    let value = Value::at(text, at, false)?;
    let pipe = skip_gap(text, value.span.end + usize::from(value.quoted), false);
    if byte(text, pipe) != b'|' {
        return None;
    }
    let near = &text[echo.start.saturating_sub(LOOK)..echo.start];
    let is_table_row = last_line(near).trim_ascii_start().starts_with(b"|");
    let reader = command_from(text, skip_gap(text, pipe + 1, !is_table_row));
    if !READERS.iter().any(|mark| holds(&reader, mark)) && !is_sudo_that_asks(&reader) {
        return None;
    }
    if holds(&reader, "chpasswd") && value.bytes.contains(&b':') {
        return after_user(text, value, b':');
    }
    is_given_password(&value).then(|| value.whole(text))
}

/// Steps over blanks and continued line ends. After a pipe, also over comments and any line end.
fn skip_gap(text: &[u8], mut at: usize, after_pipe: bool) -> usize {
    let end = text.len().min(at + LOOK);
    while at < end {
        at = match text[at] {
            b'#' if after_pipe => skip_comment(text, at),
            b'\r' | b'\n' if after_pipe => at + 1,
            other if is_blank(other) || joins_lines(text, at) => at + 1,
            _ => break,
        };
    }
    at
}

fn skip_comment(text: &[u8], at: usize) -> usize {
    match byte(text, at) {
        b'#' => run(text, at, LOOK, |byte| !b"\r\n".contains(&byte)),
        _ => at,
    }
}

/// Part of a continued line end, or the `> ` that a shell shows before the next line.
fn joins_lines(text: &[u8], at: usize) -> bool {
    is_within_continuation(text, at) || before(text, at) == b'\n' && starts(&text[at..], "> ")
}

/// The near part of the command that begins at `at`, with blanks for what joins its lines.
fn command_from(text: &[u8], at: usize) -> Vec<u8> {
    let shown = |at| if joins_lines(text, at) { b' ' } else { text[at] };
    (at..text.len()).take(LOOK).map(shown).take_while(|byte| !b"|;&\n".contains(byte)).collect()
}

/// Whether `-S` is among the flags of a sudo. The case counts: `sudo -s` reads commands.
fn is_sudo_that_asks(command: &[u8]) -> bool {
    let asks = |mut at: usize| {
        while is_blank(byte(command, at)) && byte(command, skip_blanks(command, at)) == b'-' {
            let start = skip_blanks(command, at) + 1;
            at = run(command, start, LOOK, |byte| !is_blank(byte));
            let flag = &command[start..at];
            let valued = flag.iter().position(|letter| b"-CDRTUghprtu".contains(letter));
            if flag[..valued.unwrap_or(flag.len())].contains(&b'S') || starts(flag, "-stdin") {
                return true;
            }
            if valued == flag.len().checked_sub(1) || among(flag, "-user -group -prompt") {
                at = end_of_word(command, skip_blanks(command, at));
            }
        }
        false
    };
    memchr::memmem::find_iter(command, b"sudo").any(|at| asks(at + "sudo".len()))
}

fn end_of_word(text: &[u8], at: usize) -> usize {
    let quote = Some(byte(text, at)).filter(|first| b"'\"".contains(first));
    let closing = quote.map_or(at, |quote| run(text, at + 1, LOOK, |byte| byte != quote));
    run(text, closing, LOOK, |byte| !is_blank(byte))
}

fn last_line(text: &[u8]) -> &[u8] {
    &text[memchr::memrchr2(b'\r', b'\n', text).map_or(0, |at| at + 1)..]
}

/// Whether the program is a word of the lower-case command, with or without a folder and `.exe`.
fn names(command: &[u8], program: &str) -> bool {
    let is_edge = |byte| b" \t\n`(\"'".contains(&byte);
    let initials = marks::positions(command, program.as_bytes()[0]);
    initials.filter(|at| starts(&command[*at..], program)).any(|at| {
        let (lead, after) = (&command[..at], &command[at + program.len()..]);
        let is_first_word = !lead.trim_ascii_start().iter().any(|byte| b" =".contains(byte));
        let is_begun = is_edge(before(command, at))
            || is_first_word
            || ["bin/", "bin\\", "\\n"].iter().any(|end| ends(lead, end))
            || !among(program.as_bytes(), AMBIGUOUS);
        starts(after, ".exe") || is_begun && is_edge(byte(after, 0))
    })
}

/// A program's name may also be a container's or a file's: `docker run -p3306:3306`, `find -print`.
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

fn is_within_continuation(text: &[u8], at: usize) -> bool {
    let covers = |continuation: &&str| {
        let first = at.saturating_sub(continuation.len() - 1);
        (first..=at).any(|start| starts(&text[start..], continuation))
    };
    CONTINUATIONS.iter().any(covers)
}

fn is_continued(line: &[u8]) -> bool {
    CONTINUATIONS.iter().any(|continuation| ends(line, continuation))
}
