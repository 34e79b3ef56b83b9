//! Passwords that only a command's program makes one, such as the word after `mysql -p`.
//!
//! The text is often no whole command, so its words are read loosely and not parsed.

use std::collections::HashMap;
use std::ops::Range;

use super::named::{is_given_password, is_prose};
use super::values::{Value, is_stand_in, looks_generated, quote_at, quoted};
use super::words::{ahead, is_listed, line_before, run, skip};

/// How far from its program, its last flag or its last string a command is taken to go on.
const REACH: usize = 400;

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Glued,
    Apart,
    Either,
    /// Only as the first argument, since the rest belong to another program.
    First,
    /// Only once a user has been named.
    WithUser,
    /// After a user's name and this sign.
    Login(char),
}

/// The flags by which a program takes a password.
fn flags_of(program: &str) -> Option<(&'static [&'static str], Style)> {
    Some(match program {
        "mysql" | "mysqldump" | "mysqladmin" | "mysqlimport" | "mysqlcheck" | "mysqlshow"
        | "mysqlbinlog" | "mysqlsh" | "mariadb" | "mariadb-dump" | "mariadb-admin" | "7z"
        | "7za" | "rar" | "unrar" => (&["-p"], Style::Glued),
        "openssl" => (&["pass:"], Style::Glued),
        "sshpass" => (&["-p"], Style::First),
        "login" | "twine" | "cypher-shell" | "mongosh" | "mongodump" | "mongorestore"
        | "mongoexport" | "mongoimport" => (&["-p"], Style::Apart),
        "mongo" => (&["-p"], Style::WithUser),
        "sqlcmd" | "bcp" | "mosquitto_pub" | "mosquitto_sub" | "ipmitool" => {
            (&["-P"], Style::Either)
        }
        "zip" | "unzip" => (&["-P"], Style::Apart),
        "ssh-keygen" => (&["-P", "-N"], Style::Apart),
        "redis-cli" | "redis-benchmark" | "valkey-cli" => (&["-a"], Style::Apart),
        "ldapsearch" | "ldapadd" | "ldapmodify" | "ldapdelete" | "ldapwhoami" => {
            (&["-w"], Style::Apart)
        }
        "secret" => (&["-b", "--body"], Style::Apart),
        "curl" => (&["--user", "-u"], Style::Login(':')),
        "http" | "https" | "xh" => (&["-a", "--auth"], Style::Login(':')),
        "smbclient" | "rpcclient" => (&["-U"], Style::Login('%')),
        _ => return None,
    })
}

/// The passwords in the command whose program is the word at `name`. `read` has how far each
/// program's commands were read: a long stretch is not read twice, which keeps the time linear.
pub(super) fn find<'a>(
    text: &'a str,
    name: Range<usize>,
    read: &mut HashMap<&'a str, usize>,
) -> Vec<Range<usize>> {
    let program = text[name.clone()].trim_start_matches('-');
    if program == "echo" {
        return Vec::from_iter(piped(text, name.end));
    }
    let (mut found, mut has_user) = (Vec::new(), false);
    let Some((flags, style)) = flags_of(program) else { return found };
    let Some(mut at) = arguments_start(text, name) else { return found };
    let read_to = read.entry(program).or_default();
    let (mut limit, is_unread) = (at + REACH, at >= *read_to);
    while let Some(word) = next_word(text, at).filter(|word| word.start < limit) {
        at = word.end;
        let password = flags.iter().find_map(|flag| password(text, word.clone(), flag, style));
        found.extend(password.filter(|_| has_user || style != Style::WithUser));
        let word = &text[word];
        if is_unread && (word.starts_with('-') || word.ends_with(['"', '\''])) {
            limit = at + REACH;
        }
        has_user |= is_listed(word, "-u --username --host admin");
        if style == Style::First {
            break;
        }
    }
    *read_to = at.max(*read_to);
    found
}

/// Nothing where the program's name is part of a path, a string or an option.
fn arguments_start(text: &str, name: Range<usize>) -> Option<usize> {
    let (before, after) = (line_before(text, name.start), &text[name.end..]);
    if after.starts_with(".exe") {
        return Some(skip(text, name.end + 4, "\""));
    }
    let is_path = before.ends_with(['/', '.', '='])
        && !["bin/", " ./"].iter().any(|folder| before.ends_with(folder))
        && before.trim_start().contains([' ', '=']);
    (after.starts_with([' ', '\t']) && !is_path && !before.ends_with("name ")).then_some(name.end)
}

fn password(text: &str, word: Range<usize>, flag: &str, style: Style) -> Option<Range<usize>> {
    let given = &text[word.clone()];
    // `curl -sSu`.
    let is_last_letter = flag == "-u"
        && given.strip_prefix('-').is_some_and(|letters| {
            letters.ends_with('u') && letters.bytes().all(|byte| byte.is_ascii_alphabetic())
        });
    let glued = if is_last_letter { "" } else { given.strip_prefix(flag)? };
    let value = match (glued.is_empty(), style) {
        (true, Style::Glued) | (false, Style::Apart | Style::WithUser) => return None,
        (true, _) => Value::at(text, next_word(text, word.end)?.start)?,
        (false, _) => Value::at(text, skip(text, word.start + flag.len(), "="))?,
    };
    match style {
        Style::Login(sign) => after_user(text, &value, sign),
        _ if style != Style::First && glued.is_empty() && is_prose(&value) => None,
        _ => is_given_password(&value).then(|| value.span(text)),
    }
}

/// The password in `name:password`, or a key that is given as the name.
fn after_user(text: &str, value: &Value, sign: char) -> Option<Range<usize>> {
    let span = value.span(text);
    let (user, password) = value.text.split_once(sign).unwrap_or((value.text, ""));
    if password.is_empty() {
        return looks_generated(user, 16).then_some(span.start..span.start + user.len());
    }
    (!is_stand_in(password)).then_some(span.start + user.len() + 1..span.end)
}

/// `echo password | sudo -S …`.
fn piped(text: &str, echo_end: usize) -> Option<Range<usize>> {
    let mut word = next_word(text, echo_end)?;
    if is_listed(&text[word.clone()], "-n -e") {
        word = next_word(text, word.end)?;
    }
    let mut at = skip_gap(text, word.end);
    at += text[at..].strip_prefix('|').map(|_| 1)?;
    let is_table_row = line_before(text, echo_end).trim_start().starts_with('|');
    // The reader may follow comments and empty lines.
    for _ in 0..if is_table_row { 0 } else { 8 } {
        at = skip(text, at, " \t\r\n");
        if text[at..].starts_with('#') {
            at += ahead(text, at, REACH).find('\n')?;
        }
    }
    let words = std::iter::successors(next_word(text, at), |word| next_word(text, word.end));
    let reader: Vec<&str> = words.take(16).map(|word| &text[word]).collect();
    let value = Value::at(text, word.start)?;
    if reader.contains(&"chpasswd") {
        return after_user(text, &value, ':');
    }
    let asks = reader.iter().any(|word| is_listed(word, "--password-stdin --with-token secret"));
    ((asks || is_sudo_that_asks(&reader)) && is_given_password(&value)).then(|| value.span(text))
}

/// Whether `-S` is among the flags of a sudo. The case counts: `sudo -s` reads commands.
fn is_sudo_that_asks(words: &[&str]) -> bool {
    let (mut in_flags, mut is_value) = (false, false);
    words.iter().any(|word| {
        let word = word.trim_matches('"');
        let flag = word.strip_prefix('-').filter(|_| in_flags && !is_value);
        let valued = flag.and_then(|flag| flag.find(['-', 'C', 'D', 'g', 'h', 'p', 'u', 'U']));
        let asks = flag.is_some_and(|flag| {
            flag[..valued.unwrap_or(flag.len())].contains('S') || flag == "-stdin"
        });
        in_flags = flag.is_some() || is_value || word.ends_with("sudo");
        is_value = flag.is_some_and(|flag| valued.is_some() && valued == flag.len().checked_sub(1));
        asks || word.starts_with("sudo -S") || word.starts_with("sudo --stdin")
    })
}

/// The next word of this command, with any quotes in it.
fn next_word(text: &str, from: usize) -> Option<Range<usize>> {
    let start = skip_gap(text, from);
    let mut at = start;
    while let Some(sign) = text[at..].chars().next().filter(|_| at - start < 4096) {
        at += match (quote_at(text, at), sign) {
            // It closes a string that the command lies in.
            (Some(quote), _) if text[at + quote.len()..].starts_with([';', ' ', ',']) => break,
            (Some(quote), _) => match quoted(&text[at + quote.len()..], quote) {
                Some(inside) => inside.len() + 2 * quote.len(),
                None => break,
            },
            (_, '&') if text[..at].ends_with(['>', '\\']) => 1,
            (_, '\\') if text[at + 1..].starts_with(['n', '\r', '\n']) => break,
            (_, ..=' ' | '|' | ';' | '&') => break,
            _ => sign.len_utf8(),
        };
    }
    (at > start).then_some(start..at)
}

/// Past blanks, and past line ends that a backslash or the next line's flag shows to go on.
fn skip_gap(text: &str, mut at: usize) -> usize {
    for _ in 0..4 {
        at = skip(text, at, " \t");
        let is_continued = text[at..].starts_with("\\\n") || text[at..].starts_with("\\\r\n");
        let line = run(text, at + usize::from(is_continued), 2, |byte| b"\r\n".contains(&byte));
        // A shell shows `> ` before a further line.
        let next = skip(text, line, " \t>");
        let is_flag = line > at && text[next..].starts_with('-') && !text[next..].starts_with("- ");
        if !is_continued && !is_flag {
            break;
        }
        at = next;
    }
    at
}
