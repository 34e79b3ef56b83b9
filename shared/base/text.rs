//! Shortening and disarming text. Every cut falls on a character boundary and is marked.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// The text on one line, with each run of white space as one space.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A backtick before `=` starts a Dataview query in Obsidian.
pub fn no_dataview(text: String) -> String {
    if text.contains("`=") { text.replace("`=", "` =") } else { text }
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
    if !text.contains(steers) {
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

/// Whether the word is in a list of words that spaces or line ends separate.
pub(crate) fn among(word: &str, list: &str) -> bool {
    let mut listed = list.as_bytes().split(u8::is_ascii_whitespace);
    !word.is_empty() && list.contains(word) && listed.any(|listed| listed == word.as_bytes())
}

/// "1 turn", "2 turns".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "just now", "2 h ago".
pub fn ago(minutes: i64) -> String {
    if minutes < 1 { "just now".to_owned() } else { format!("{} ago", age(minutes)) }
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
    fn terminal_escapes_become_visible() {
        assert_eq!(printable("a\x1b[2J\r\nb\u{202E}\t"), "a␛[2J\nb\u{FFFD}\t");
    }
}
