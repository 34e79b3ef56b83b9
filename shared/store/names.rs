//! File names. Only a name that parses whole counts, so a backup or a conflict copy never does.

use std::fmt;

use chrono::NaiveDate;

use crate::base::{copies, hash};

/// Ends the name of a file that was moved aside to be deleted. It still counts as that file.
pub(super) const ASIDE_SUFFIX: &str = ".aside";

/// So many digits of a token may follow a log's number.
const TAG_DIGITS: usize = 8;

/// `YYYY-MM-DD-{token}-checkpoint-NN.md`
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct CheckpointName {
    pub date: NaiveDate,
    pub number: u32,
    pub token: String,
}

/// `YYYY-MM-DD-session-NN.md`, perhaps with the start of a token after the number.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct LogName {
    pub date: NaiveDate,
    pub number: u32,
}

/// The date, the middle and the number of `DATE-{middle}-{kind}-NN.md`. The middle may be empty.
pub fn split<'a>(file_name: &'a str, kind: &str) -> Option<(NaiveDate, &'a str, u32)> {
    let stem = strip_suffix_any_case(original(file_name), ".md")?;
    let (rest, digits) = stem.rsplit_once('-')?;
    let number =
        digits.parse().ok().filter(|_| digits.bytes().all(|byte| byte.is_ascii_digit()))?;
    let (date, middle) =
        strip_suffix_any_case(rest, kind)?.strip_suffix('-')?.split_at_checked(10)?;
    let middle = if middle.is_empty() { middle } else { middle.strip_prefix('-')? };
    Some((date.parse().ok()?, middle, number))
}

/// The name that a file had before it was moved aside.
pub fn original(file_name: &str) -> &str {
    file_name
        .strip_suffix(ASIDE_SUFFIX)
        .and_then(|rest| rest.rsplit_once('.'))
        .map_or(file_name, |(name, _)| name)
}

pub fn is_token(text: &str) -> bool {
    text.len() == 16 && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

/// So many digits of a token are the same for all of a day's logs of notes.
pub(crate) const DAY_DIGITS: usize = 12;

/// The token of the first log that holds a day's notes from outside any session.
pub(crate) fn first_day_token(date: NaiveDate) -> String {
    hash::token(&format!("wrapup notes of {date}"))
}

/// Whether the log with this token and date holds a day's notes, and so is no session.
pub fn is_days_log(token: &str, date: NaiveDate) -> bool {
    token.starts_with(&first_day_token(date)[..DAY_DIGITS])
}

/// Whether a file among its `siblings` is Markdown, and no copy made by an editor or a sync tool.
pub fn is_document(file_name: &str, siblings: &[String]) -> bool {
    if LogName::parse(file_name).is_some() {
        return !file_name.ends_with(ASIDE_SUFFIX);
    }
    let Some(stem) = strip_suffix_any_case(file_name, ".md") else { return false };
    let exists = |name: &str| siblings.iter().any(|sibling| sibling == name);
    // Beside a log, any longer name is a copy, whatever the computer is called.
    let extends_a_log = |(at, _): (usize, &str)| {
        let name = format!("{}.md", &stem[..at]);
        LogName::parse(&name).is_some() && exists(&name)
    };
    !copies::is_copy(file_name) && !stem.match_indices([' ', '-', '.', '_']).any(extends_a_log)
}

fn strip_suffix_any_case<'a>(text: &'a str, suffix: &str) -> Option<&'a str> {
    let (rest, end) = text.split_at_checked(text.len().checked_sub(suffix.len())?)?;
    end.eq_ignore_ascii_case(suffix).then_some(rest)
}

impl CheckpointName {
    pub fn parse(file_name: &str) -> Option<Self> {
        let (date, token, number) = split(file_name, "checkpoint")?;
        token.bytes().all(|byte| byte.is_ascii_alphanumeric()).then(|| Self {
            date,
            number,
            token: token.to_owned(),
        })
    }
}

impl fmt::Display for CheckpointName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}-{}-checkpoint-{:02}.md", self.date, self.token, self.number)
    }
}

impl LogName {
    pub fn parse(file_name: &str) -> Option<Self> {
        let without_token = || {
            let (rest, end) = strip_suffix_any_case(file_name, ".md")?.rsplit_once('-')?;
            let is_token = end.len() == TAG_DIGITS && end.bytes().all(|it| it.is_ascii_hexdigit());
            is_token.then(|| format!("{rest}.md"))
        };
        let plain = |name: &str| {
            let (date, middle, number) = split(name, "session")?;
            middle.is_empty().then_some(Self { date, number })
        };
        plain(file_name).or_else(|| plain(&without_token()?))
    }

    /// A file name that no other session's log has, on any branch.
    pub(crate) fn with_token(self, token: &str) -> String {
        let tag = token.get(..TAG_DIGITS).filter(|_| is_token(token));
        let tag = tag.map_or_else(|| hash::prefix(token, TAG_DIGITS), str::to_owned);
        format!("{}-session-{:02}-{tag}.md", self.date, self.number)
    }
}

impl fmt::Display for LogName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}-session-{:02}.md", self.date, self.number)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn old_and_empty_tokens_parse_and_numbers_sort_as_numbers() {
        let token = |name| CheckpointName::parse(name).map(|name| name.token);
        assert_eq!(token("2026-02-11-k3x9qa-checkpoint-01.md").as_deref(), Some("k3x9qa"));
        assert_eq!(token("2026-02-11--checkpoint-01.md").as_deref(), Some(""));
        assert_eq!(token("2026-02-11-abc-Checkpoint-01.MD.1.aside").as_deref(), Some("abc"));
        assert!(
            LogName::parse("2026-02-11-session-100.md")
                > LogName::parse("2026-02-11-session-99.md")
        );
    }

    #[test]
    fn copies_are_not_the_real_thing() {
        let siblings = ["2026-02-11-session-01.md".to_owned()];
        for ending in
            [".md~", ".md.bak", " 2.md", " (1).md", "-LAPTOP.md", ".sync-conflict-20260211-1-A.md"]
        {
            assert_eq!(
                CheckpointName::parse(&format!("2026-02-11-abc-checkpoint-01{ending}")),
                None
            );
            assert!(!is_document(&format!("2026-02-11-session-01{ending}"), &siblings), "{ending}");
        }
        assert!(is_document("2026-02-11-session-02 login work.md", &siblings));
    }
}
