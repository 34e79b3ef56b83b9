//! A secret-sounding name near a value that looks like one.
//!
//! The plainer it is that the value is given to the name, the more ordinary the value may look.

use std::ops::Range;

use super::MARK;
use super::names::{ABOUT, Holds, classify, names_a_secret};
use super::values::{
    Value, has_digit, has_words, is_expression, is_identifier, is_no_word, is_stand_in,
    is_type_name, is_upper_case, looks_generated, quote_at, variety,
};
use super::words::{ahead, is_listed, is_token, line_before, parts, run, runs, skip};

/// What may close a name before its sign.
const CLOSERS: &str = "\"'`\\]*?";
const BLANKS: &str = " \t";
const SIGNS: [&str; 8] = [":=", "=>", "?=", ":**", "=", ":", "：", "＝"];
const SCHEMES: &str = "bearer basic token bot apikey api-key key negotiate ntlm oauth ssws";
const PROSE: &str = "flag flags option options argument arg parameter switch is was and or to for \
    with in if when the instead on as that which will can must should does has takes of by from \
    a an at be not it this your are too only never here via used using minimum characters";
/// How many words may lie between a name and its value in prose.
const NEARBY: usize = 6;

/// Where a value stands.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// `NAME=value`, where even `a.b` is plain text.
    Variable,
    /// In quotes, in YAML or after a flag, where a word is no variable's name.
    Literal,
    /// After a sign in code or prose.
    Expression,
}

/// The secret that belongs to the word at `name`, if that is a secret's name.
pub(super) fn find(text: &str, name: Range<usize>) -> Option<Range<usize>> {
    let word = &text[name.clone()];
    if word.eq_ignore_ascii_case("identified") || word.ends_with("-SecureString") {
        let by = ahead(text, name.end, 3).eq_ignore_ascii_case(" by");
        let value = Value::at(text, skip(text, name.end + if by { 3 } else { 0 }, BLANKS))?;
        return (value.is_quoted && is_given_password(&value)).then(|| value.span(text));
    }
    let holds = classify(word)?;
    if word.eq_ignore_ascii_case("cookie") || word.ends_with("-Cookie") {
        return cookies(text, name.end);
    }
    if holds == Holds::Password
        && let Some(words) = passphrase(text, name.clone())
    {
        return Some(words);
    }
    let found = match given(text, name.clone()).or_else(|| given(text, paired(text, name.end)?)) {
        Some((value, place)) if is_secret(holds, &value, place) => value,
        Some((value, _)) if value.text.starts_with(MARK.trim_end_matches(']')) => return None,
        _ => nearby(text, name.end, holds)?,
    };
    // wrapup's own name for a session opens nothing.
    let is_session = found.text.len() == 16
        && found.text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
        && is_listed(word.trim_start_matches('-'), "token session_token session-token");
    (!is_session).then(|| found.span(text))
}

/// Several words that are given to a password's name, and do not read like a sentence. A name that
/// asks for a phrase takes more: `NAME=word` is otherwise followed by a command, and "is" by prose.
fn passphrase(text: &str, name: Range<usize>) -> Option<Range<usize>> {
    let is_phrase = text[name.clone()].to_ascii_lowercase().ends_with("phrase");
    let sign_at = skip(text, skip(text, name.end, "*\"'"), BLANKS);
    let of_phrase = ["=", "is "].into_iter().filter(|_| is_phrase);
    let mut signs = [":** ", ": ", "= "].into_iter().chain(of_phrase);
    let sign = signs.find(|sign| text[sign_at..].starts_with(sign))?;
    let value = Value::at(text, skip(text, sign_at + sign.len(), BLANKS))?.with_next_words(text)?;
    let is_ordinary = |word: &&str| {
        is_listed(word, PROSE) || is_stand_in(word) || names_a_secret(word) || word.starts_with('-')
    };
    let words: Vec<&str> = value.text.split_whitespace().collect();
    let ordinary = words.iter().copied().filter(is_ordinary).count();
    // Three plain words are more often a remark: "password: needs better validation".
    let is_plainly_given = value.is_quoted || sign == "=" || is_no_word(words.first()?);
    // "Wrong password: …" is a message, and "password: stored …" a description.
    let is_field = !line_before(text, name.start).contains(char::is_alphabetic)
        && !words.first()?.ends_with("ed");
    let fits = words.len() >= if is_plainly_given { 3 } else { 4 }
        && match is_phrase {
            true => ordinary * 4 <= words.len(),
            false => ordinary == 0 && is_field && is_given_password(&value),
        };
    fits.then(|| value.end() - value.text.len()..value.end())
}

/// The value that some syntax gives to the name.
fn given(text: &str, name: Range<usize>) -> Option<(Value<'_>, Place)> {
    let (word, before) = (&text[name.clone()], line_before(text, name.start));
    let closed = skip(text, name.end, CLOSERS);
    let sign_at = skip(text, closed, BLANKS);
    let rest = &text[sign_at..];
    let Some(sign) = SIGNS.into_iter().find(|sign| rest.starts_with(sign)) else {
        // `<name>value<`, `("name", "value")`, `name "value"`, `--name value`, `ENV NAME value`.
        let at = skip(text, sign_at + usize::from(rest.starts_with(['>', ','])), BLANKS);
        let value = Value::at(text, at)?;
        let is_string = value.is_quoted && !text[at..].starts_with('`');
        let is_given = match rest.as_bytes()[0] {
            b'>' => text[value.end()..].starts_with("</"),
            b',' => {
                is_string
                    && closed > name.end
                    && before.trim_end_matches(is_in_quotes).ends_with('(')
            }
            _ if closed > name.end || at == closed => false,
            _ if word.starts_with('-') || before == "ENV " => !is_prose(&value),
            _ => is_string,
        };
        return is_given.then_some((value, Place::Literal));
    };
    let sign_end = sign_at + sign.len();
    // A comparison, a path such as `Token::Word`, or a test runner's verdict.
    if text[sign_end..].starts_with(['=', ':']) || sign == ":" && word == "PASS" {
        return None;
    }
    let is_tight = sign_at == name.end && skip(text, sign_end, BLANKS) == sign_end;
    let at = value_start(text, sign_end, sign == ":");
    // In `"Password:" + name` the quote closes the label's own string.
    let closes_label = is_tight
        && quote_at(text, at)
            .is_some_and(|quote| text[at + quote.len()..].starts_with([' ', ',', ')', '+']));
    let value = Value::at(text, at).filter(|_| !closes_label)?;
    let after = &text[value.end()..];
    let has_line_to_itself = before.bytes().all(|byte| {
        b" \t->".contains(&byte) || is_token(byte) && before.ends_with('.') || byte == b'.'
    }) && (after.is_empty()
        || after.starts_with(['\r', '\n'])
        || after.trim_start_matches(' ').starts_with('#'));
    let place = match sign {
        "=" if is_tight && is_upper_case(word) => Place::Variable,
        _ if value.is_quoted || is_after_scheme(text, at) => Place::Literal,
        "=" if is_tight && !after.starts_with([',', ')']) => Place::Literal,
        ":" | "：" if has_line_to_itself && !is_tight => Place::Literal,
        _ => Place::Expression,
    };
    Some((value, place))
}

fn is_in_quotes(sign: char) -> bool {
    is_token(sign as u8) || "\"'#. ".contains(sign)
}

/// Past a type (`: str = `), YAML's sign for a block, and HTTP's scheme.
fn value_start(text: &str, sign_end: usize, is_colon: bool) -> usize {
    let mut at = skip(text, sign_end, BLANKS);
    let type_end = run(text, at, 40, |byte| is_token(byte) || b" &'.[]<>|?".contains(&byte));
    if is_colon
        && type_end > at
        && text[type_end..].starts_with("= ")
        && text[..type_end].ends_with(' ')
    {
        at = type_end + 2;
    } else if is_colon && text[at..].starts_with(['|', '>']) {
        at = skip(text, at + 1, "-+ \t\r\n");
    }
    let scheme_at = at + quote_at(text, at).map_or(0, str::len);
    let scheme_end = run(text, scheme_at, 16, is_token);
    let has_scheme =
        is_listed(&text[scheme_at..scheme_end], SCHEMES) && text[scheme_end..].starts_with(' ');
    if has_scheme { scheme_end + 1 } else { at }
}

fn is_after_scheme(text: &str, at: usize) -> bool {
    let before = line_before(text, at).trim_end();
    is_listed(before.rsplit([' ', '"', '\'', ':']).next().unwrap_or_default(), "basic bearer")
}

/// The field that holds the value, where the name is itself a value: `name: X` and then `value: Y`.
fn paired(text: &str, name_end: usize) -> Option<Range<usize>> {
    let near = ahead(text, name_end, 120);
    let near = near.split(['}', '>', '.']).next()?;
    let words =
        runs(near, is_token).take(8).take_while(|word| !is_listed(&near[word.clone()], "name key"));
    let mut words = words.map(|word| name_end + word.start..name_end + word.end);
    let is_name_closed = near.starts_with(['"', '\'', '\r', '\n', ',']) || near.starts_with(" --");
    words
        .find(|word| is_listed(&text[word.clone()], "value default ParameterValue --value"))
        .filter(|_| is_name_closed)
}

/// Prose names flags too.
pub(super) fn is_prose(value: &Value) -> bool {
    !value.is_quoted && is_listed(value.text, PROSE)
}

/// For a place that takes nothing but a password.
pub(super) fn is_given_password(value: &Value) -> bool {
    is_secret(Holds::Password, value, Place::Literal)
}

fn is_secret(holds: Holds, value: &Value, place: Place) -> bool {
    let text = value.text;
    let is_code = !value.is_quoted
        && match place {
            Place::Variable => {
                is_expression(text) && (text.contains(['(', '[']) || names_a_secret(text))
            }
            Place::Literal => is_expression(text),
            Place::Expression => is_expression(text) || is_identifier(text),
        };
    if text.len() < 3 || is_code || is_stand_in(text) {
        return false;
    }
    let spaces = text.matches(' ').count();
    let is_letters = text.bytes().all(|byte| byte.is_ascii_alphabetic());
    match (holds, place) {
        (Holds::Password, Place::Variable) => true,
        // A passphrase, unless it reads like a label or a message.
        (Holds::Password, _) if spaces > 0 => {
            !text.split(' ').any(|word| {
                is_listed(word, "is be not the a to at your please") || names_a_secret(word)
            }) && (text.starts_with(char::is_lowercase) || has_digit(text))
        }
        _ if spaces > 0 => false,
        (Holds::Password, Place::Literal) => {
            !names_a_secret(text) && !text.starts_with(|sign| sign >= '\u{2000}')
        }
        (Holds::Password | Holds::Hint, _) => {
            is_no_word(text) && (holds == Holds::Password || !is_identifier(text))
        }
        _ if !text.contains(char::is_alphabetic) => false,
        (Holds::Token, Place::Variable) => text.len() >= 6 && (is_letters || !names_a_secret(text)),
        (Holds::Token, Place::Literal) => {
            text.len() >= 8 && is_no_word(text)
                || text.len() >= 12 && is_letters && !names_a_secret(text) && variety(text) == 1
        }
        (Holds::Token, Place::Expression) => looks_generated(text, 10) || variety(text) == 4,
        (Holds::Key, _) => looks_generated(text, 16) && !is_identifier(text) && !has_words(text),
    }
}

/// The first of the next few words that could be nothing but a secret.
fn nearby(text: &str, name_end: usize, holds: Holds) -> Option<Value<'_>> {
    const LINKS: &str = "is was to be as now ist lautet es est è é это";
    const OTHER_THINGS: &str = "commit sha hash uuid version in at from of issue pr";
    let near = ahead(text, name_end, 200);
    let line_end = near.find('\n').unwrap_or(near.len());
    let is_part = |byte: u8| byte.is_ascii_graphic() && !b"\"'`\\".contains(&byte);
    let (mut is_next, mut is_named_else, mut between) = (true, false, 0);
    // "Password reset" is a topic, and a name out of the code may follow it.
    let is_topic = near.split([' ', ':']).nth(1).is_some_and(|word| is_listed(word, ABOUT));
    for word in runs(near, is_part) {
        let start = skip(text, name_end + word.start, "(*:=,").min(name_end + word.end);
        let Some(value) = Value::at(text, start)
            .filter(|value| value.text.len() > 1 && start < name_end + word.end)
        else {
            continue;
        };
        let (word, is_below) = (value.text, word.start > line_end);
        // On a later line only a value that stands alone, right below the name's line, counts.
        let is_alone = line_before(text, start).trim_matches([' ', '>', '`']).is_empty()
            && text[value.end()..].chars().next().is_none_or(|next| "\r\n`".contains(next));
        if word.contains(MARK.trim_end_matches(']')) || between > NEARBY || is_below && !is_alone {
            return None;
        }
        let is_plain = !is_stand_in(word)
            && !is_expression(word)
            && !is_identifier(word)
            && !has_words(word)
            && (is_next || !is_topic || !is_type_name(word))
            && !word.trim_end_matches('=').contains(['=', ':', '(', '<', '>', '|']);
        // One letter case is what hashes and ids have.
        let is_generated = looks_generated(word, 16)
            && (variety(word) >= 3 && !word.contains('/')
                || !is_named_else
                    && between <= 3
                    && (holds > Holds::Hint || is_next && word.len() >= 32));
        let fits = match holds {
            Holds::Password if is_next && !is_below => {
                is_no_word(word) && !word.starts_with(char::is_numeric) && !word.contains('/')
                    || is_generated
            }
            Holds::Password => {
                is_generated || word.len() >= 8 && variety(word) >= 3 && !is_named_else
            }
            Holds::Token => is_generated || word.len() >= 8 && variety(word) == 4,
            Holds::Hint => word.len() >= 8 && variety(word) == 4,
            Holds::Key => is_generated && between <= 3,
        };
        if is_plain && fits && !names_a_secret(word) {
            return Some(value);
        }
        if parts(word).last().is_some_and(|part| is_listed(part, "id")) {
            return None;
        }
        is_next = is_listed(word, LINKS);
        is_named_else |= is_listed(word, OTHER_THINGS);
        between += 1;
    }
    None
}

/// All of `Cookie: name=value; …`, when a value is generated.
fn cookies(text: &str, name_end: usize) -> Option<Range<usize>> {
    let start = skip(text, name_end + text[name_end..].strip_prefix(':').map(|_| 1)?, BLANKS);
    let is_part = |byte: u8| byte.is_ascii_graphic() && !b"\"'`\\[".contains(&byte);
    let mut end = run(text, start, 4096, is_part);
    while end - start < 4096 && text[..end].ends_with(';') && text[end..].starts_with(' ') {
        end = run(text, end + 1, 4096, is_part);
    }
    let pairs = &text[start..end];
    let has_secret = pairs.split(['=', ';']).skip(1).any(|part| looks_generated(part, 16));
    has_secret.then_some(start..end)
}

/// The password in `name:password@host`, or a token in a URL's place for the name.
pub(super) fn login(text: &str, at_sign: usize) -> Option<Range<usize>> {
    let near = &text[text.ceil_char_boundary(at_sign.saturating_sub(2048))..at_sign];
    let word = near.rsplit(|sign: char| sign <= ' ' || "\"'`<>\\,".contains(sign)).next()?;
    // After a host's colon comes a port. Anything else there is a password, even with a slash.
    let has_password = |login: &&str| {
        let start = login.split('/').next().and_then(|start| start.split_once(':'));
        start.is_some_and(|(_, rest)| {
            rest.starts_with(char::is_alphanumeric) && rest.contains(char::is_alphabetic)
        })
    };
    let after_scheme = word.rsplit_once("://").map(|(_, login)| login).filter(has_password);
    let login = after_scheme.or_else(|| word.rsplit('/').next())?;
    let in_url = near[..near.len() - login.len()].ends_with("://");
    let host = &text
        [at_sign + 1..run(text, at_sign + 1, 256, |byte| byte > b' ' && !b"/\"',".contains(&byte))];
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    if host.contains('@') || user.contains(['?', '#']) {
        return None;
    }
    if password.is_empty() || password == "x-oauth-basic" {
        let start = at_sign - login.len();
        return (in_url && looks_generated(user, 20)).then_some(start..start + user.len());
    }
    let is_login = in_url
        || host.starts_with("tcp(")
        || variety(password) >= 3
            && !user.ends_with("mailto")
            && !password.contains(['.', ':'])
            && host.contains('.');
    (is_login && !is_stand_in(password)).then_some(at_sign - password.len()..at_sign)
}
