//! A turn's facts as the items of each section, and the bullets of evidence read back.

use super::escape::{self, bold, code, inline};
use super::turn::{clock, split_commit};
use super::{Document, Heading, Item, task, turn};
use crate::facts::model::{Command, Decision, DecisionKind, Outcome, Reference, Turn};

const COMMIT: &str = "Commit ";
const PULL_REQUEST: &str = "Pull request ";
const PLAN: &str = "Plan ";
const OUTCOMES: [(Outcome, &str); 5] = [
    (Outcome::Passed, "passed"),
    (Outcome::Done, "done"),
    (Outcome::Ran, "ran"),
    (Outcome::Failed, "failed"),
    (Outcome::Unfinished, "no result"),
];

/// All that one turn adds to a checkpoint.
pub fn of_turn(facts: &Turn) -> Document {
    let mut document = Document::default();
    document.push(Heading::WorkedOn, turn::render(facts));
    facts.tasks.iter().for_each(|state| document.push(Heading::Actions, task::render(state)));
    let mut bullet = |heading: Heading, text: String| {
        document.push(heading, Item::plain(["- ", &text].concat()))
    };
    facts.decisions.iter().for_each(|made| bullet(Heading::Decisions, decision(made)));
    facts.files.iter().for_each(|file| bullet(Heading::Files, code(&file.shown)));
    facts.commands.iter().for_each(|run| bullet(Heading::Commands, command(run)));
    for commit in &facts.commits {
        bullet(
            Heading::References,
            format!("{COMMIT}{} {}", code(&commit.sha), inline(&commit.subject)),
        );
    }
    facts
        .pull_requests
        .iter()
        .for_each(|url| bullet(Heading::References, format!("{PULL_REQUEST}{}", inline(url))));
    for reference in &facts.references {
        match reference {
            Reference::Plan(path) => bullet(Heading::References, format!("{PLAN}{}", code(path))),
            Reference::Memory(path) => {
                bullet(Heading::References, format!("Memory {}", code(path)))
            }
            Reference::Url(text) | Reference::Ticket(text) => {
                bullet(Heading::References, inline(text))
            }
            Reference::Server(host) => bullet(Heading::Servers, code(host)),
        }
    }
    document
}

fn decision(decision: &Decision) -> String {
    let at = clock(decision.at);
    match &decision.kind {
        DecisionKind::Answer { question, answer } => {
            format!("{} {} (your answer, {at})", inline(question), bold(answer))
        }
        DecisionKind::Choice { option } => format!("{} (your choice, {at})", inline(option)),
        DecisionKind::PlanApproved { title, .. } => {
            format!("Approved the plan {} ({at})", bold(title))
        }
        DecisionKind::Refusal { what, said: None } => format!("Refused {} ({at})", refused(what)),
        DecisionKind::Refusal { what, said: Some(said) } => {
            format!("Refused {}: “{}” ({at})", refused(what), inline(said))
        }
    }
}

fn refused(what: &str) -> String {
    match what.split_once(' ') {
        Some((verb @ ("editing" | "running" | "fetching"), subject)) => {
            format!("{verb} {}", code(subject))
        }
        _ => inline(what),
    }
}

pub(super) fn outcome_word(outcome: Outcome) -> &'static str {
    OUTCOMES.iter().find(|(known, _)| *known == outcome).map_or("", |(_, word)| word)
}

/// "`cargo test` ×3 → passed: `12 passed`".
fn command(command: &Command) -> String {
    let runs = if command.runs > 1 { format!(" ×{}", command.runs) } else { String::new() };
    format!("{}{runs} → {}{}", code(&command.text), outcome_word(command.outcome), result(command))
}

pub(super) fn result(command: &Command) -> String {
    if command.result.is_empty() { String::new() } else { format!(": {}", code(&command.result)) }
}

/// The command of a bullet that is exactly as wrapup writes one, so that a later run may replace it.
pub(super) fn command_of(item: &Item) -> Option<&str> {
    let (command, rest) =
        escape::split_code(item.text.strip_prefix("- ").filter(|_| item.mark.is_none())?)?;
    let rest = rest
        .strip_prefix(" ×")
        .map_or(rest, |runs| runs.trim_start_matches(|c: char| c.is_ascii_digit()));
    let rest = rest.strip_prefix(" → ")?;
    let rest = OUTCOMES.iter().find_map(|(_, word)| rest.strip_prefix(word))?;
    let rest =
        rest.strip_prefix(": ").and_then(escape::split_code).map_or(rest, |(_, after)| after);
    rest.trim().is_empty().then_some(command)
}

impl Document {
    pub fn files_changed(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.items(Heading::Files)
            .map(Item::content)
            .map(|text| escape::split_code(text).map_or(text, |(path, _)| path))
    }

    /// The hash and subject of each commit made.
    pub fn commits(&self) -> impl DoubleEndedIterator<Item = (String, String)> {
        self.references(COMMIT).filter_map(split_commit)
    }

    pub fn pull_requests(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.references(PULL_REQUEST)
    }

    /// The plan files that the session wrote or followed.
    pub fn plans(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.references(PLAN).filter_map(|text| Some(escape::split_code(text)?.0))
    }

    pub fn open_tasks(&self) -> impl Iterator<Item = task::Task<'_>> {
        task::tasks_in(self.items(Heading::Actions)).filter(|task| task.is_open())
    }

    fn references(&self, label: &'static str) -> impl DoubleEndedIterator<Item = &str> {
        self.items(Heading::References).filter_map(move |item| item.content().strip_prefix(label))
    }
}
