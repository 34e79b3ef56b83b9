//! The question that a reply ends with, as a bullet of Open Questions, and that bullet read back.

use serde::Serialize;

use super::escape::{inline, unescape};
use super::plain_line;
use super::syntax::bullet_content;
use crate::base::text::{head, tail};
use crate::facts::cues;

const QUESTION_CHARS: usize = 400;
const OPTION_CHARS: usize = 160;
const MAX_OPTIONS: usize = 8;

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
        let mut options = listed(after.lines());
        let is_listed = option_in(line).is_some();
        let line = plain_line(bullet_content(line.trim()).unwrap_or(line.trim()));
        let mut text = asking_sentences(&line).to_owned();
        if options.is_empty() && (is_listed || asks_for_a_choice(&text)) {
            // The question may itself be the last of a list that a line such as "Shall I:" opens.
            let list = if is_listed { &reply[..reply.len() - after.len()] } else { before };
            options = listed(list.lines().rev());
            options.reverse();
            let opening = list.lines().rev().find(|line| !is_in_list(line));
            match opening.map(plain_line).filter(|line| line.ends_with([':', '?'])) {
                Some(opening) if is_listed => text = asking_sentences(&opening).to_owned(),
                _ if is_listed => options.clear(),
                _ => {}
            }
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

/// "Which do you prefer?" points at the list above it; "Shall I commit?" does not.
fn asks_for_a_choice(question: &str) -> bool {
    let question = question.to_lowercase();
    let mut words = question.split(|c: char| !c.is_alphabetic());
    words.any(|word| ["which", "prefer", "preference", "option", "options"].contains(&word))
}

/// The top-level entries of the list that these lines start with.
fn listed<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<String> {
    let options = lines.take_while(|line| is_in_list(line)).filter_map(option_in);
    options.map(|option| head(&option, OPTION_CHARS).into_owned()).collect()
}

fn is_in_list(line: &str) -> bool {
    line.trim().is_empty() || line.starts_with("  ") || option_in(line).is_some()
}

fn option_in(line: &str) -> Option<String> {
    let named = line.trim_start_matches(['*', '(']);
    let is_lettered =
        matches!(named.as_bytes(), [b'A'..=b'H' | b'a'..=b'h', b')' | b'.', b' ' | b'*', ..]);
    let is_option = bullet_content(line).is_some() || is_lettered || named.starts_with("Option ");
    is_option.then(|| plain_line(line).trim_start_matches("- ").to_owned())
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
            ("It is `a. b ? c : d`. Is that right?", "Is that right?"),
        ] {
            let question = Question::closing(reply).unwrap();
            assert_eq!(question.line(), expected);
            assert_eq!(Question::read(&question.bullet()[2..]), question);
        }
        assert_eq!(Question::closing("It is now `ok ? value : 0`. Next, run it."), None);
    }
}
