//! The question that a reply ends with, as a bullet of Open Questions, and that bullet read back.

use serde::Serialize;

use super::escape::{inline, unescape};
use super::plain_line;
use super::syntax::bullet_content;
use crate::base::text::{among, head, tail};
use crate::facts::cues;

const QUESTION_CHARS: usize = 400;
const OPTION_CHARS: usize = 160;
const MAX_OPTIONS: usize = 8;
/// "Which do you prefer?" points at options above it; "Shall I commit?" does not.
const CHOOSING: &str = "which prefer preference option options approach";
const OFFERING: &str = "options ways approaches choices alternatives either could can";

/// Both parts are plain text on one line.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Question {
    pub text: String,
    /// The choices that came with it, each with its number or letter if it had one.
    pub options: Vec<String>,
}

impl Question {
    /// The question that a reply ends with, if it ends with one.
    pub fn closing(reply: &str) -> Option<Self> {
        let (before, rest) = reply.split_at(cues::closing_question(reply)?);
        let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
        let asking = plain_line(bullet_content(line.trim()).unwrap_or(line.trim()));
        let mut text = asking_sentences(&asking).to_owned();
        let mut options = listed(after.lines());
        if options.is_empty() && option_in(line).is_some() {
            // The question is the last entry of a list, which a line such as "Shall I:" may open.
            let (opening, entries) = list_ending(&reply[..reply.len() - after.len()]);
            if opening.ends_with([':', '?']) {
                (text, options) = (asking_sentences(&opening).to_owned(), entries);
            }
        } else if options.is_empty() && has_word(&text, CHOOSING) {
            options = options_above(before);
        }
        options.truncate(MAX_OPTIONS);
        Some(Self { text: tail(&text, QUESTION_CHARS).into_owned(), options })
    }

    pub(super) fn bullet(&self) -> String {
        let options = self.options.iter().map(|option| format!("\n  - {}", inline(option)));
        format!("- {}{}", inline(&self.text), String::from_iter(options))
    }

    /// Reads what follows a bullet's sign.
    pub(super) fn read(content: &str) -> Self {
        let mut lines = content.lines().map(str::trim);
        let text = unescape(lines.next().unwrap_or_default());
        Self { text, options: lines.filter_map(bullet_content).map(unescape).collect() }
    }

    /// The question and its options on one line.
    pub fn line(&self) -> String {
        match self.options.as_slice() {
            [] => self.text.clone(),
            options => format!("{} {}", self.text, options.join("; ")),
        }
    }
}

/// A line from the start of its first question, or else its last sentence.
fn asking_sentences(line: &str) -> &str {
    let (mut in_code, mut start) = (false, 0);
    for (at, c) in line.char_indices() {
        let next = at + c.len_utf8();
        let ends_word = line[next..].chars().next().is_none_or(|c| " )".contains(c));
        match c {
            '`' => in_code = !in_code,
            _ if in_code => {}
            '？' => break,
            '?' if ends_word => break,
            '.' | '!' if line[next..].starts_with(' ') => start = next + 1,
            '。' if next < line.len() => start = next,
            _ => {}
        }
    }
    &line[start..]
}

fn has_word(text: &str, words: &str) -> bool {
    let text = text.to_lowercase();
    text.split(|c: char| !c.is_alphabetic()).any(|word| among(word, words))
}

/// The lines that call themselves options, or else a last list that is introduced as a choice.
fn options_above(text: &str) -> Vec<String> {
    let named = text.lines().filter(|line| is_named_option(line)).filter_map(option_in);
    match (named.collect::<Vec<_>>(), list_ending(text)) {
        (named, _) if named.len() > 1 => named,
        (_, (opening, entries)) if has_word(&opening, OFFERING) => entries,
        _ => Vec::new(),
    }
}

/// The line that opens the list with which a text ends, and the list's entries.
fn list_ending(text: &str) -> (String, Vec<String>) {
    let mut entries = listed(text.lines().rev());
    entries.reverse();
    (text.lines().rfind(|line| !is_in_list(line)).map(plain_line).unwrap_or_default(), entries)
}

/// The top-level entries of the list that these lines start with.
fn listed<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<String> {
    lines.take_while(|line| is_in_list(line)).filter_map(option_in).collect()
}

fn is_in_list(line: &str) -> bool {
    line.trim().is_empty() || line.starts_with("  ") || option_in(line).is_some()
}

fn option_in(line: &str) -> Option<String> {
    let is_option = bullet_content(line).is_some() || is_named_option(line);
    is_option.then(|| head(plain_line(line).trim_start_matches("- "), OPTION_CHARS).into_owned())
}

/// "B) Use Redis", "**Option 2:** Use Redis".
fn is_named_option(line: &str) -> bool {
    match line.trim_start_matches(['#', '*', '(', '-', ' ']).as_bytes() {
        [b'A'..=b'H' | b'a'..=b'h', b')' | b'.', b' ' | b'*', ..] => true,
        line => matches!(line.strip_prefix(b"Option "), Some([_, b':' | b' ' | b'*' | b')', ..])),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_question_keeps_the_options_that_it_offers() {
        for (reply, expected) in [
            (
                "Done. Which store?\n\n1. **Redis**\n   fast\n2. Disk",
                "Which store? 1. Redis; 2. Disk",
            ),
            (
                "Two ways:\n\n- Redis\n- Disk\n\nWhich do you prefer?",
                "Which do you prefer? Redis; Disk",
            ),
            ("It works. Shall I:\nA) push, or\nB) wait?", "Shall I: A) push, or; B) wait?"),
            ("I changed:\n\n- a.rs\n- b.rs\n\nAll pass. Shall I commit?", "Shall I commit?"),
            (
                "## Option 1: Merge\n## Option 2: Keep\nWhy:\n1. It is short\n\nWhich option?",
                "Which option? Option 1: Merge; Option 2: Keep",
            ),
            ("My reasons:\n1. It is short\n\nWhich do you prefer?", "Which do you prefer?"),
            ("It is `a. b ? c : d`. Is that right?", "Is that right?"),
        ] {
            let question = Question::closing(reply).unwrap();
            assert_eq!(question.line(), expected);
            assert_eq!(Question::read(&question.bullet()[2..]), question);
        }
        assert_eq!(Question::closing("It is now `ok ? value : 0`. Next, run it."), None);
    }
}
