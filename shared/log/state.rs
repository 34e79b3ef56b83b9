//! Where a session stands: the items of kind `state`, which each later turn replaces, and those
//! items read back.

use chrono::NaiveTime;
use serde::Serialize;

use super::command::{read_result, write_result};
use super::escape::{self, code, inline, split_code};
use super::turn::clock;
use super::{Document, Heading, Item, Kind, LoggedCommand, Mark, Question, quote};
use crate::base::text::{head, one_line};
use crate::facts::model::{Check, Ending, Outcome, SessionState, Turn};

const PATHS_SHOWN: usize = 4;
const FAILURES_SHOWN: usize = 8;
const NOTICE_BYTES: usize = 200;

const LAST_REQUEST: &str = "The last request was “";
const NOT_COMMITTED: &str = "Not committed: ";
/// Outside a repository.
const CHANGED: &str = "Changed: ";
const FAILING: &str = "❌ ";
const STILL_FAILS: &str = " still fails";

/// Where a session stood when its log was last written. It may no longer hold.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct LoggedState {
    /// None where wrapup did not write the document.
    pub ending: Option<Ending>,
    pub question: Option<Question>,
    /// The latest test, lint and build.
    pub checks: Vec<LoggedCheck>,
    /// The commands whose last run failed.
    pub failing: Vec<LoggedCommand>,
    pub uncommitted: Paths,
    /// Git said what is uncommitted. Otherwise it is inferred from the transcript.
    pub from_git: bool,
    /// The hash of the commit that was checked out at the close, if git was asked.
    pub commit: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct LoggedCheck {
    pub command: String,
    pub outcome: Outcome,
    pub at: NaiveTime,
    /// The files that changed after it ran.
    pub changed_since: Paths,
}

/// The start of a list of paths.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Paths {
    pub named: Vec<String>,
    /// How many more there were.
    pub more: usize,
}

impl Paths {
    pub fn is_empty(&self) -> bool {
        self.named.is_empty()
    }

    /// "`a`, `b` and 3 more".
    fn write(paths: &[String]) -> String {
        let named: Vec<String> = paths.iter().take(PATHS_SHOWN).map(|path| code(path)).collect();
        match paths.len() - named.len() {
            0 => named.join(", "),
            more => format!("{} and {more} more", named.join(", ")),
        }
    }

    /// The list that a text starts with, and the rest.
    fn read(mut text: &str) -> (Self, &str) {
        let mut paths = Self::default();
        while let Some((path, rest)) = split_code(text) {
            paths.named.push(path.to_owned());
            text = rest.strip_prefix(", ").unwrap_or(rest);
        }
        if let Some((more, rest)) = text.strip_prefix(" and ").and_then(|it| it.split_once(" more"))
        {
            (paths.more, text) = (more.parse().unwrap_or(0), rest);
        }
        (paths, text)
    }
}

/// The state after `last`, the latest turn worth showing.
pub fn of_session(now: &SessionState, last: &Turn) -> Document {
    let state =
        |text: String| Item::generated(text, Mark { rev: last.rev, ..Mark::of(Kind::State) });
    let mut stopped = state(where_it_stopped(now, last));
    stopped.mark.iter_mut().for_each(|mark| mark.end = Some(last.ending.name().to_owned()));

    let mut document = Document::default();
    document.push(Heading::WhereItStopped, stopped);
    for failing in now.failing.iter().rev().take(FAILURES_SHOWN).rev() {
        let (command, result) = (code(&failing.text), write_result(&failing.result));
        document
            .push(Heading::Outcomes, state(format!("- {FAILING}{command}{STILL_FAILS}{result}")));
    }
    let reply = last.replies.last().filter(|_| last.ending == Ending::Awaiting);
    if let Some(question) = reply.and_then(|reply| Question::closing(reply)) {
        document.push(Heading::Questions, state(question.bullet()));
    }
    document
}

fn read_failing(item: &Item) -> Option<LoggedCommand> {
    let (text, rest) = split_code(item.content().strip_prefix(FAILING)?)?;
    let (result, _) = read_result(rest.strip_prefix(STILL_FAILS)?);
    let (text, result) = (text.to_owned(), result.to_owned());
    Some(LoggedCommand { text, outcome: Outcome::Failed, result, runs: 1 })
}

fn where_it_stopped(now: &SessionState, last: &Turn) -> String {
    let mut sentences = vec![last.ending.sentence().to_owned()];
    let unanswered = last.replies.is_empty() && last.ending != Ending::Wrapped;
    if unanswered && !last.request.text.is_empty() {
        let request = inline(&head(&one_line(&head(&last.request.text, 800)), 160));
        sentences.push(format!("{LAST_REQUEST}{request}”."));
    }
    sentences
        .extend(now.checks.chunk_by(|a, b| a.changed_since == b.changed_since).map(write_checks));
    if !now.uncommitted.is_empty() {
        let label = if now.branch.is_some() { NOT_COMMITTED } else { CHANGED };
        sentences.push(format!("{label}{}.", Paths::write(&now.uncommitted)));
    }
    // After a background task's notice, the last reply may only acknowledge it.
    let is_mere_notice =
        |reply: &&String| last.ending != Ending::Awaiting && reply.len() < NOTICE_BYTES;
    let reply = last.replies.iter().rev().take(3).find(|reply| !is_mere_notice(reply));
    let said = reply.or(last.replies.last()).or(last.last_words.as_ref());
    sentences.join(" ")
        + &said.map(|said| format!("\n\n{}", quote::excerpt(said))).unwrap_or_default()
}

/// One sentence for checks after which the same files changed.
fn write_checks(checks: &[Check]) -> String {
    let one = |Check { command, .. }: &Check| {
        let had = if command.outcome == Outcome::Unfinished { "had " } else { "" };
        let (text, outcome) = (code(&head(&command.text, 70)), command.outcome.word());
        format!("{text} {had}{outcome} at {}", clock(command.at))
    };
    let since = checks.first().map(|check| &check.changed_since).filter(|paths| !paths.is_empty());
    let them = if checks.len() == 1 { "it" } else { "them" };
    let since = since.map(|paths| format!("; {} changed after {them}", Paths::write(paths)));
    format!(
        "{}{}.",
        checks.iter().map(one).collect::<Vec<_>>().join(", "),
        since.unwrap_or_default()
    )
}

/// The checks of the sentence that a text starts with, and the rest.
fn read_checks(mut text: &str) -> Option<(Vec<LoggedCheck>, &str)> {
    let mut checks = Vec::new();
    while let Some((command, rest)) = split_code(text) {
        let (outcome, rest) = Outcome::split_off(rest.trim_start().trim_start_matches("had "))?;
        let (at, rest) = NaiveTime::parse_and_remainder(rest, " at %H:%M").ok()?;
        let changed_since = Paths::default();
        checks.push(LoggedCheck { command: command.to_owned(), outcome, at, changed_since });
        text = rest.strip_prefix(", ").unwrap_or(rest);
    }
    if let Some((paths, rest)) = text.strip_prefix("; ").map(Paths::read) {
        checks.iter_mut().for_each(|check| check.changed_since = paths.clone());
        text = rest;
    }
    Some((checks, text.split_once('.')?.1.trim_start())).filter(|(checks, _)| !checks.is_empty())
}

impl Document {
    /// How the session's last turn ended, where wrapup recorded it.
    pub fn ending(&self) -> Option<Ending> {
        self.items(Heading::WhereItStopped).find_map(Item::ending)
    }

    pub fn state(&self) -> LoggedState {
        let mut state = LoggedState {
            ending: self.ending(),
            question: self
                .state_items(Heading::Questions)
                .next()
                .map(|it| Question::read(it.content())),
            failing: self.state_items(Heading::Outcomes).filter_map(read_failing).collect(),
            ..LoggedState::default()
        };
        let mut text = self.evidence_sentences().unwrap_or_default();
        while let Some((checks, rest)) = read_checks(text) {
            state.checks.extend(checks);
            text = rest;
        }
        if let Some(paths) = text.strip_prefix(NOT_COMMITTED).or(text.strip_prefix(CHANGED)) {
            state.uncommitted = Paths::read(paths).0;
        }
        state
    }

    fn state_items(&self, heading: Heading) -> impl DoubleEndedIterator<Item = &Item> {
        self.items(heading).filter(|item| item.kind() == Some(Kind::State))
    }

    fn evidence_sentences(&self) -> Option<&str> {
        let line = self.items(Heading::WhereItStopped).next_back()?.text.lines().next()?;
        let rest = Ending::all().find_map(|ending| line.strip_prefix(ending.sentence()));
        let rest = rest.unwrap_or(line).trim_start();
        Some(if rest.starts_with(LAST_REQUEST) { rest.rsplit_once("”.")?.1 } else { rest }.trim())
    }

    /// What Where It Stopped says of checks and uncommitted files, as sentences for a person.
    pub fn checks_and_changes(&self) -> Option<String> {
        self.evidence_sentences().map(escape::unescape).filter(|text| !text.is_empty())
    }
}

/// Superseded by [`LoggedState::failing`].
pub fn failure(item: &Item) -> Option<&str> {
    (item.kind() == Some(Kind::State)).then(|| item.content().trim_start_matches(FAILING))
}

/// Superseded by [`Question::closing`].
pub fn final_question(reply: &str) -> Option<String> {
    Question::closing(reply).map(|question| question.line())
}
