//! Where a session stands: the items of kind `state`, which each later turn replaces, and those
//! items read back.

use super::checks::{self, LoggedCheck, Paths};
use super::command::{read_result, write_result};
use super::escape::{code, inline, split_code, unescape};
use super::{Document, Heading, Item, Kind, LoggedCommand, Mark, Question, evidence, quote};
use crate::base::text::{head, one_line};
use crate::facts::model::{Command, Ending, Outcome, Repository, SessionState, Turn};

const FAILURES_SHOWN: usize = 8;
const NOTICE_BYTES: usize = 200;

const LAST_REQUEST: &str = "The last request was “";
const FAILING: &str = "❌ ";
const STILL_FAILS: &str = " still fails";
const NOT_RUN_AGAIN: &str = " failed, and was not run again";

/// Where a session stood when its log was last written. It may no longer hold.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct LoggedState {
    /// None where wrapup did not write the document.
    pub ending: Option<Ending>,
    pub question: Option<Question>,
    /// The latest test, lint and build.
    pub checks: Vec<LoggedCheck>,
    /// The commands that failed, with nothing changed since.
    pub failing: Vec<LoggedCommand>,
    /// The commands that failed before further edits, and were not run again.
    pub not_run_again: Vec<LoggedCommand>,
    pub uncommitted: Paths,
    /// Git said what is uncommitted. Otherwise it is inferred from the transcript.
    pub from_git: bool,
    /// The hash of the commit that was checked out at the close, if git was asked.
    pub commit: Option<String>,
}

fn state_item(text: String, rev: u64) -> Item {
    Item::generated(text, Mark { rev, ..Mark::of(Kind::State) })
}

/// The state after `last`, the latest turn worth showing.
pub fn of_session(now: &SessionState, last: &Turn) -> Document {
    let mut document = Document::default();
    let mut ending = state_item(write_ending(last), last.rev);
    ending.mark.iter_mut().for_each(|mark| mark.end = Some(last.ending.name().to_owned()));
    document.push(Heading::WhereItStopped, ending);

    let mut add = |heading, text: String| {
        if !text.is_empty() {
            document.push(heading, state_item(text, last.rev));
        }
    };
    add(Heading::WhereItStopped, checks::write_checks(&now.checks));
    add(Heading::WhereItStopped, checks::write_inferred(now));
    for (commands, verdict) in [(&now.not_run_again, NOT_RUN_AGAIN), (&now.failing, STILL_FAILS)] {
        for command in &commands[commands.len().saturating_sub(FAILURES_SHOWN)..] {
            add(Heading::Outcomes, write_failed(command, verdict));
        }
    }
    let reply = last.replies.last().filter(|_| last.ending == Ending::Awaiting);
    if let Some(question) = reply.and_then(|reply| Question::closing(reply)) {
        add(Heading::Questions, question.bullet());
    }
    document
}

fn write_failed(command: &Command, verdict: &str) -> String {
    format!("- {FAILING}{}{verdict}{}", code(&command.text), write_result(&command.result))
}

fn read_failed(item: &Item, verdict: &str) -> Option<LoggedCommand> {
    let (text, rest) = split_code(item.content().strip_prefix(FAILING)?)?;
    let (result, _) = read_result(rest.strip_prefix(verdict)?);
    let (text, result) = (text.to_owned(), result.to_owned());
    Some(LoggedCommand { text, outcome: Outcome::Failed, result, runs: 1 })
}

/// How the last turn ended, and what the model said then.
fn write_ending(last: &Turn) -> String {
    let mut text = last.ending.sentence().to_owned();
    let unanswered = last.replies.is_empty() && last.ending != Ending::Wrapped;
    if unanswered && !last.request.text.is_empty() {
        let request = inline(&head(&one_line(&head(&last.request.text, 800)), 160));
        text += &format!(" {LAST_REQUEST}{request}”.");
    }
    // After a background task's notice, the last reply may only acknowledge it.
    let is_mere_notice =
        |reply: &&String| last.ending != Ending::Awaiting && reply.len() < NOTICE_BYTES;
    let reply = last.replies.iter().rev().take(3).find(|reply| !is_mere_notice(reply));
    if let Some(said) = reply.or(last.replies.last()).or(last.last_words.as_ref()) {
        text += &format!("\n\n{}", quote::excerpt(said));
    }
    text
}

/// What an item of Where It Stopped says of checks and commits. An earlier wrapup wrote that in
/// the same line as the ending.
fn evidence_in(item: &Item) -> Option<&str> {
    let line = item.first_line();
    let rest = Ending::all().find_map(|ending| line.strip_prefix(ending.sentence()));
    let rest = rest.unwrap_or(line).trim_start();
    let rest = if rest.starts_with(LAST_REQUEST) { rest.rsplit_once("”.")?.1 } else { rest };
    Some(rest.trim()).filter(|rest| !rest.is_empty())
}

impl Document {
    /// How the session's last turn ended, where wrapup recorded it.
    pub fn ending(&self) -> Option<Ending> {
        self.items(Heading::WhereItStopped).find_map(Item::ending)
    }

    pub fn state(&self) -> LoggedState {
        let failed = |verdict| {
            let items = self.state_items(Heading::Outcomes);
            items.filter_map(|item| read_failed(item, verdict)).collect()
        };
        let question = self.state_items(Heading::Questions).next();
        let mut state = LoggedState {
            ending: self.ending(),
            question: question.map(|item| Question::read(item.content())),
            failing: failed(STILL_FAILS),
            not_run_again: failed(NOT_RUN_AGAIN),
            ..LoggedState::default()
        };
        for text in self.state_items(Heading::WhereItStopped).filter_map(evidence_in) {
            checks::read(text, &mut state);
        }
        state
    }

    /// What Where It Stopped says of checks and uncommitted files, as sentences for a person.
    pub fn checks_and_changes(&self) -> Option<String> {
        let texts: Vec<_> =
            self.state_items(Heading::WhereItStopped).filter_map(evidence_in).collect();
        (!texts.is_empty()).then(|| unescape(&texts.join(" ")))
    }

    /// Records git's answer at a close, in place of what was inferred and of an earlier answer.
    pub fn set_repository(&mut self, git: &Repository) {
        if let Some(rev) = self.state_rev() {
            self.retain(Heading::WhereItStopped, |item| {
                let is_ours = item.kind() == Some(Kind::State) && item.is_pristine();
                !(is_ours && checks::is_about_commits(&item.text))
            });
            self.push(Heading::WhereItStopped, state_item(checks::write_repository(git), rev));
        }
        self.merge([evidence::of_repository(git)]);
    }

    /// The lines of Where It Stopped that quote the last request and the last reply.
    pub(super) fn quoted_in_state(&self) -> impl Iterator<Item = &str> {
        let lines = self.state_items(Heading::WhereItStopped).flat_map(|item| item.text.lines());
        lines.filter_map(|line| {
            line.strip_prefix('>').or_else(|| Some(line.split_once(LAST_REQUEST)?.1))
        })
    }

    pub(super) fn state_items(&self, heading: Heading) -> impl DoubleEndedIterator<Item = &Item> {
        self.items(heading).filter(|item| item.kind() == Some(Kind::State))
    }
}
