//! A turn's facts as the items of each section, and the bullets of evidence read back.

use std::fmt::Write;

use super::escape::{self, bold, code, inline, push_code};
use super::turn::{clock, push_commit, split_commit};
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
    add_turn(&mut document, facts);
    document
}

/// Adds the items of [`of_turn`] without looking for repeats, and gives the bytes of their texts.
pub(crate) fn add_turn(document: &mut Document, facts: &Turn) -> usize {
    const USUAL_BULLET: usize = 88;
    let mut bytes = 0;
    let mut add = |heading: Heading, item: Item| {
        bytes += item.text.len();
        document.push(heading, item);
    };
    add(Heading::WorkedOn, turn::render(facts));
    facts.tasks.iter().for_each(|state| add(Heading::Actions, task::render(state)));
    let mut bullet = |heading: Heading, label: &str, push_rest: &dyn Fn(&mut String)| {
        let mut text = String::with_capacity(USUAL_BULLET);
        text.extend(["- ", label]);
        push_rest(&mut text);
        add(heading, Item::plain(text));
    };
    for made in &facts.decisions {
        bullet(Heading::Decisions, "", &|out| out.push_str(&decision(made)));
    }
    for file in &facts.files {
        bullet(Heading::Files, "", &|out| push_code(out, &file.shown));
    }
    for run in &facts.commands {
        bullet(Heading::Commands, "", &|out| push_command(out, run));
    }
    for commit in &facts.commits {
        bullet(Heading::References, COMMIT, &|out| push_commit(out, commit));
    }
    for url in &facts.pull_requests {
        bullet(Heading::References, PULL_REQUEST, &|out| out.push_str(&inline(url)));
    }
    for reference in &facts.references {
        match reference {
            Reference::Plan(path) => bullet(Heading::References, PLAN, &|out| push_code(out, path)),
            Reference::Memory(path) => {
                bullet(Heading::References, "Memory ", &|out| push_code(out, path));
            }
            Reference::Url(text) | Reference::Ticket(text) => {
                bullet(Heading::References, "", &|out| out.push_str(&inline(text)));
            }
            Reference::Server(host) => bullet(Heading::Servers, "", &|out| push_code(out, host)),
        }
    }
    bytes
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
fn push_command(out: &mut String, command: &Command) {
    push_code(out, &command.text);
    if command.runs > 1 {
        let _ = write!(out, " ×{}", command.runs);
    }
    out.extend([" → ", outcome_word(command.outcome)]);
    push_result(out, command);
}

pub(super) fn push_result(out: &mut String, command: &Command) {
    if !command.result.is_empty() {
        out.push_str(": ");
        push_code(out, &command.result);
    }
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
