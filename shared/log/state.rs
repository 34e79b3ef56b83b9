//! Where a session stands: the items of kind `state`, which each later turn replaces.

use super::escape::{self, Headings, code, inline};
use super::evidence::{outcome_word, push_result};
use super::turn::{Size, clock};
use super::{Document, Heading, Item, Kind, Mark};
use crate::base::text::{head, one_line, tail};
use crate::facts::model::{Check, Ending, Outcome, SessionState, Turn};

const PATHS_SHOWN: usize = 4;
const FAILURES_SHOWN: usize = 8;
const NOTICE_BYTES: usize = 200;
/// With the sentence above it, the quote keeps the section within 25 lines.
const WHOLE_REPLY: Size = Size { lines: 18, chars: 1800 };
const REPLY_START: Size = Size { lines: 10, chars: 1100 };
const REPLY_END: Size = Size { lines: 5, chars: 600 };

/// Each ending with its name in a mark, and the words for it.
const ENDINGS: [(Ending, &str, &str); 6] = [
    (Ending::Finished, "finished", "Finished."),
    (Ending::Awaiting, "awaiting", "Awaiting your answer."),
    (Ending::Interrupted, "interrupted", "Interrupted."),
    (Ending::ApiError, "error", "Stopped by an API error."),
    (Ending::Wrapped, "wrapped", "Finished, and wrapped up."),
    (Ending::CutOff, "cut-off", "Cut off before a closing reply."),
];

/// The state after `last`, the latest turn worth showing.
pub fn of_session(standing: &SessionState, last: &Turn) -> Document {
    let state =
        |text: String| Item::generated(text, Mark { rev: last.rev, ..Mark::of(Kind::State) });
    let (_, name, words) =
        ENDINGS.into_iter().find(|(ending, ..)| *ending == last.ending).unwrap_or(ENDINGS[0]);
    let mut stopped = state(where_it_stopped(words, standing, last));
    stopped.mark.iter_mut().for_each(|mark| mark.end = Some(name.to_owned()));

    let mut document = Document::default();
    document.push(Heading::WhereItStopped, stopped);
    for failing in standing.failing.iter().rev().take(FAILURES_SHOWN).rev() {
        let mut text = format!("- ❌ {} still fails", code(&failing.text));
        push_result(&mut text, failing);
        document.push(Heading::Outcomes, state(text));
    }
    let asked = last
        .replies
        .last()
        .filter(|_| last.ending == Ending::Awaiting)
        .and_then(|reply| final_question(reply));
    asked.into_iter().for_each(|question| {
        document.push(Heading::Questions, state(format!("- {}", inline(&question))))
    });
    document
}

/// What a state item of What Worked / Didn't Work says is failing, as Markdown.
pub fn failure(item: &Item) -> Option<&str> {
    (item.kind() == Some(Kind::State)).then(|| item.content().trim_start_matches("❌ "))
}

fn where_it_stopped(ending: &str, standing: &SessionState, last: &Turn) -> String {
    let mut sentences = vec![ending.to_owned()];
    let unanswered = last.replies.is_empty() && last.ending != Ending::Wrapped;
    if unanswered && !last.request.text.is_empty() {
        sentences.push(format!(
            "The last request was “{}”.",
            inline(&head(&one_line(&head(&last.request.text, 800)), 160))
        ));
    }
    sentences
        .extend(standing.checks.chunk_by(|a, b| a.changed_since == b.changed_since).map(checks));
    if !standing.uncommitted.is_empty() {
        let label = if standing.branch.is_some() { "Not committed" } else { "Changed" };
        sentences.push(format!("{label}: {}.", some_paths(&standing.uncommitted)));
    }
    // After a background task's notice, the last reply may only acknowledge it.
    let is_mere_notice =
        |reply: &&String| last.ending != Ending::Awaiting && reply.len() < NOTICE_BYTES;
    let reply = last.replies.iter().rev().take(3).find(|reply| !is_mere_notice(reply));
    let said = reply.or(last.replies.last()).or(last.last_words.as_ref()).map(|said| excerpt(said));
    sentences.join(" ") + &said.map(|quote| format!("\n\n{quote}")).unwrap_or_default()
}

/// One sentence for checks after which the same files changed.
fn checks(checks: &[Check]) -> String {
    let told = |Check { command, .. }: &Check| {
        let outcome = match command.outcome {
            Outcome::Unfinished => "had no result",
            outcome => outcome_word(outcome),
        };
        format!("{} {outcome} at {}", code(&head(&command.text, 70)), clock(command.at))
    };
    let since = checks.first().map(|check| &check.changed_since).filter(|paths| !paths.is_empty());
    let them = if checks.len() == 1 { "it" } else { "them" };
    let since = since.map(|paths| format!("; {} changed after {them}", some_paths(paths)));
    format!(
        "{}{}.",
        checks.iter().map(told).collect::<Vec<_>>().join(", "),
        since.unwrap_or_default()
    )
}

fn some_paths(paths: &[String]) -> String {
    let shown: Vec<String> = paths.iter().take(PATHS_SHOWN).map(|path| code(path)).collect();
    match paths.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// A reply as a quote: whole if it is short, else its start and its end.
fn excerpt(reply: &str) -> String {
    let pieces = escape::pieces(reply, Headings::Bold);
    if WHOLE_REPLY.fitting(pieces.iter()) == pieces.len() {
        return escape::quote(&pieces);
    }
    let (start, rest) = pieces.split_at(REPLY_START.fitting(pieces.iter()));
    let end = &rest[rest.len() - REPLY_END.fitting(rest.iter().rev())..];
    // Cut at blank lines where there are any, so that no list or table is shown in part.
    let start = &start
        [..start.iter().rposition(String::is_empty).filter(|at| *at > 1).unwrap_or(start.len())];
    let end = &end[end.iter().position(String::is_empty).map_or(0, |at| at + 1)..];
    let first = if start.is_empty() {
        vec![inline(&head(reply, REPLY_START.chars))]
    } else {
        start.to_vec()
    };
    let gap = ["", "…", ""].map(str::to_owned);
    escape::quote(&[&first[..], &gap[..if end.is_empty() { 2 } else { 3 }], end].concat())
}

/// The question that a reply ends with, if it ends with one.
pub fn final_question(reply: &str) -> Option<String> {
    let asks = |line: &&str| {
        line.trim_end_matches(['*', '_', ')', '"', ' ']).ends_with(['?', '？'])
            || line.contains("? ")
    };
    let line = reply.lines().rev().filter(|line| !line.trim().is_empty()).take(6).find(asks)?;
    let (first, last) = (line.find(['?', '？'])?, line.rfind(['?', '？'])?);
    let sentence_start = [". ", "! ", "。"]
        .iter()
        .filter_map(|end| Some(line[..first].rfind(end)? + end.len()))
        .max();
    let question = &line[sentence_start.unwrap_or(0)..line.ceil_char_boundary(last + 1)];
    let question =
        super::syntax::bullet_content(question.trim()).unwrap_or(question).replace("**", "");
    Some(tail(question.trim(), 400).into_owned())
}

impl Document {
    /// How the session's last turn ended, where wrapup recorded it.
    pub fn ending(&self) -> Option<Ending> {
        let name = self
            .items(Heading::WhereItStopped)
            .find_map(|item| item.mark.as_ref()?.end.as_deref())?;
        ENDINGS.iter().find(|(_, known, _)| *known == name).map(|(ending, ..)| *ending)
    }

    /// What Where It Stopped says of checks and uncommitted files, as plain text.
    pub fn checks_and_changes(&self) -> Option<String> {
        let line = self.items(Heading::WhereItStopped).next_back()?.text.lines().next()?;
        let rest = ENDINGS
            .iter()
            .find_map(|(.., words)| line.strip_prefix(words))
            .unwrap_or(line)
            .trim_start();
        let rest =
            if rest.starts_with("The last request") { rest.rsplit_once("”.")?.1 } else { rest };
        Some(escape::unescape(rest.trim())).filter(|text| !text.is_empty())
    }
}
