//! Shortening and disarming text. Every cut falls on a character boundary and is marked.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

use super::marks;

/// The text on one line, with each run of white space as one space.
pub fn one_line(text: &str) -> String {
    on_one_line(text.into()).into_owned()
}

/// Like [`one_line`], and hands back a text that is one already.
pub(crate) fn on_one_line(text: Cow<'_, str>) -> Cow<'_, str> {
    if is_one_line(&text) {
        return text;
    }
    let mut line = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        line.push_str(if line.is_empty() { "" } else { " " });
        line.push_str(word);
    }
    line.into()
}

fn is_one_line(text: &str) -> bool {
    // The first bytes, in UTF-8, of all white space but the plain space.
    let may_be_space = |byte| (byte < b' ') | (byte == 0xC2) | (0xE1..=0xE3).contains(&byte);
    text.trim_ascii().len() == text.len()
        && marks::pairs(text.as_bytes(), *b"  ").next().is_none()
        && !(has_byte(text, may_be_space) && text.contains(|c: char| c != ' ' && c.is_whitespace()))
}

/// Looks at sixteen bytes at a time, which the compiler makes one step if `is_it` has no branch.
#[inline(always)]
pub(crate) fn has_byte(text: &str, is_it: impl Fn(u8) -> bool) -> bool {
    let Some(last) = text.as_bytes().last_chunk::<16>() else { return text.bytes().any(is_it) };
    let has = |bytes: &[u8; 16]| bytes.iter().fold(false, |any, byte| any | is_it(*byte));
    has(last) || text.as_bytes().as_chunks().0.iter().any(has)
}

/// Like `text.trim()`, and quicker where both ends are visible ASCII.
#[inline(always)]
pub(crate) fn trim(text: &str) -> &str {
    let text = trim_end(text);
    if text.as_bytes().first().is_none_or(u8::is_ascii_graphic) { text } else { text.trim_start() }
}

#[inline(always)]
pub(crate) fn trim_end(text: &str) -> &str {
    if text.as_bytes().last().is_none_or(u8::is_ascii_graphic) { text } else { text.trim_end() }
}

/// One spelling for texts that look alike: accents composed, and no-break spaces as spaces.
pub fn canonical(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return Cow::Borrowed(text);
    }
    text.nfc().map(|c| if matches!(c, '\u{A0}' | '\u{202F}') { ' ' } else { c }).collect()
}

/// At most `max` characters from the start, ending in `…` when cut, at a word where one is near.
pub fn head(text: &str, max: usize) -> Cow<'_, str> {
    if text.len() <= max || text.chars().nth(max).is_none() {
        return Cow::Borrowed(text);
    }
    let end = text.char_indices().nth(max.saturating_sub(1)).map_or(0, |(at, _)| at);
    let word_end = text[..end].rfind(' ').filter(|at| end - at < 20 && *at > end / 2);
    Cow::Owned(format!("{}…", text[..word_end.unwrap_or(end)].trim_end()))
}

/// At most `max` characters from the end, starting with `…` when cut.
pub fn tail(text: &str, max: usize) -> Cow<'_, str> {
    if text.len() <= max || text.chars().nth_back(max).is_none() {
        return Cow::Borrowed(text);
    }
    let kept = text.char_indices().rev().take(max.saturating_sub(1)).last();
    let rest = &text[kept.map_or(text.len(), |(at, _)| at)..];
    let word_start = rest.find(' ').filter(|at| *at < 20 && *at < rest.len() / 2);
    Cow::Owned(format!("…{}", rest[word_start.unwrap_or(0)..].trim_start()))
}

/// The text with LF line ends and a visible stand-in for whatever could steer a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers = |c: char| {
        (c.is_control() && c != '\n' && c != '\t')
            || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{2028}' | '\u{2029}')
    };
    // The first bytes, in UTF-8, of the characters above.
    let may_steer = |byte: u8| {
        (byte < b' ') & (byte != b'\n') | (byte == 0x7F) | (byte == 0xC2) | (byte == 0xE2)
    };
    if !has_byte(text, may_steer) || !text.contains(steers) {
        return Cow::Borrowed(text);
    }
    let stand_in = |c: char| match c {
        '\r' | '\u{2028}' | '\u{2029}' => '\n',
        _ if !steers(c) => c,
        '\0'..='\x1F' => char::from_u32(0x2400 + u32::from(c)).unwrap_or('\u{FFFD}'),
        _ => '\u{FFFD}',
    };
    Cow::Owned(text.replace("\r\n", "\n").chars().map(stand_in).collect())
}

/// Whether a character is of a script in which spaces do not set words apart: Thai, Lao, Burmese,
/// Khmer, Chinese, Japanese, and Korean, whose particles join their word.
pub fn is_unspaced(c: char) -> bool {
    matches!(c,
        '\u{0E00}'..='\u{0EFF}'
        | '\u{1000}'..='\u{109F}'
        | '\u{1780}'..='\u{17FF}'
        | '\u{3040}'..='\u{9FFF}'
        | '\u{AC00}'..='\u{D7AF}'
        | '\u{F900}'..='\u{FAFF}'
        | '\u{20000}'..='\u{323AF}')
}

/// "1 turn", "2 turns".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "5 min", "2 h", "3 days".
pub fn age(minutes: i64) -> String {
    match minutes {
        ..90 => format!("{} min", minutes.max(0)),
        90..2880 => format!("{} h", (minutes + 30) / 60),
        _ => format!("{} days", minutes / 1440),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_fall_between_characters_and_are_marked() {
        assert_eq!(head("日本語のテキスト", 4), "日本語…");
        assert_eq!(head("日本語の", 4), "日本語の");
        assert_eq!(tail("日本語のテキスト", 4), "…キスト");
        assert_eq!(head("keep whole words together", 19), "keep whole words…");
    }

    #[test]
    fn trimming_takes_any_white_space() {
        for text in ["", " ", "a", " a", "a\u{A0}", "\u{3000}é\t", "é a é"] {
            assert_eq!((trim(text), trim_end(text)), (text.trim(), text.trim_end()));
        }
    }

    #[test]
    fn a_double_space_is_closed_up_wherever_it_falls() {
        for length in 1..140 {
            let word = "x".repeat(length);
            assert_eq!(one_line(&format!("{word}  y")), format!("{word} y"));
        }
    }

    #[test]
    fn terminal_escapes_become_visible() {
        assert_eq!(printable("a\x1b[2J\r\nb\u{202E}\t"), "a␛[2J\nb\u{FFFD}\t");
    }
}
