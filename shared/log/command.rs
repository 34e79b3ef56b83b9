//! A command with its outcome as a bullet, and that bullet read back.

use serde::Serialize;

use super::escape::{code, split_code};
use super::{Document, Heading, Item};
use crate::facts::model::{Command, Outcome};

const OUTCOMES: [(Outcome, &str); 5] = [
    (Outcome::Passed, "passed"),
    (Outcome::Done, "done"),
    (Outcome::Ran, "ran"),
    (Outcome::Failed, "failed"),
    (Outcome::Unfinished, "no result"),
];

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct LoggedCommand {
    pub text: String,
    /// Of its latest run.
    pub outcome: Outcome,
    /// A summary line or the first diagnostic; may be empty.
    pub result: String,
    pub runs: u32,
}

impl Outcome {
    /// "passed", "no result".
    pub fn word(self) -> &'static str {
        OUTCOMES.iter().find(|(known, _)| *known == self).map_or("", |(_, word)| word)
    }

    /// The outcome that a text starts with, and the rest.
    pub(super) fn split_off(text: &str) -> Option<(Self, &str)> {
        OUTCOMES.iter().find_map(|(outcome, word)| Some((*outcome, text.strip_prefix(word)?)))
    }
}

/// "`cargo test` ×3 → passed: `12 passed`".
pub(super) fn write(command: &Command) -> String {
    let runs = if command.runs > 1 { format!(" ×{}", command.runs) } else { String::new() };
    let result = write_result(&command.result);
    format!("{}{runs} → {}{result}", code(&command.text), command.outcome.word())
}

/// The command that a bullet's content starts with, and whatever someone wrote after it.
fn read(content: &str) -> Option<(LoggedCommand, &str)> {
    let (text, rest) = split_code(content)?;
    let (runs, rest) = rest.split_once(" → ")?;
    let runs = if runs.is_empty() { 1 } else { runs.strip_prefix(" ×")?.parse().ok()? };
    let (outcome, rest) = Outcome::split_off(rest)?;
    let (result, rest) = read_result(rest);
    Some((LoggedCommand { text: text.to_owned(), outcome, result: result.to_owned(), runs }, rest))
}

pub(super) fn write_result(result: &str) -> String {
    if result.is_empty() { String::new() } else { format!(": {}", code(result)) }
}

pub(super) fn read_result(text: &str) -> (&str, &str) {
    text.strip_prefix(": ").and_then(split_code).unwrap_or(("", text))
}

/// The command of a bullet that is exactly as wrapup writes one, so that a later run may replace it.
pub(super) fn replaceable(item: &Item) -> Option<String> {
    let (command, rest) = read(item.text.strip_prefix("- ").filter(|_| item.mark.is_none())?)?;
    rest.trim().is_empty().then_some(command.text)
}

impl Document {
    /// Each command once, in order of first run.
    pub fn commands(&self) -> impl DoubleEndedIterator<Item = LoggedCommand> {
        self.items(Heading::Commands).filter_map(|item| Some(read(item.content())?.0))
    }
}
