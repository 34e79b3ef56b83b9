//! A decision as a bullet of Key Decisions, and that bullet read back.

use chrono::{DateTime, Local, NaiveTime};

use super::escape::{bold, code, inline, split_code, unescape};
use super::turn::clock;
use super::{Document, Heading, Item, Kind, Mark, body, plain_line};
use crate::facts::model::{Decision, DecisionKind};

const ANSWER: &str = "your answer, ";
const CHOICE: &str = "your choice, ";
const APPROVED: &str = "Approved the plan ";
const REFUSED: &str = "Refused ";
/// What follows one of these in the name of a call is code.
const VERBS: [&str; 3] = ["editing", "running", "fetching"];

#[derive(Debug, Clone, PartialEq)]
pub struct LoggedDecision {
    /// The whole entry as plain text, without the time that wrapup adds.
    pub text: String,
    /// What the person did. None for a note, or a decision that someone wrote down. An approved
    /// plan has only its title here; its text is in the turn.
    pub kind: Option<DecisionKind>,
    /// The id of the turn in which it was made.
    pub turn: Option<String>,
}

pub(super) fn write(decision: &Decision, turn: &str) -> Item {
    let (words, whose) = match &decision.kind {
        DecisionKind::Answer { question, answer } => {
            (format!("{} {}", inline(question), bold(answer)), ANSWER)
        }
        DecisionKind::Choice { option } => (inline(option), CHOICE),
        DecisionKind::PlanApproved { title, .. } => (format!("{APPROVED}{}", bold(title)), ""),
        DecisionKind::Refusal { what, said } => {
            let said = said.as_ref().map(|said| format!(": “{}”", inline(said)));
            (format!("{REFUSED}{}{}", write_call(what), said.unwrap_or_default()), "")
        }
    };
    let mark = Mark { id: Some(turn.to_owned()), ..Mark::of(Kind::Decision) };
    Item { text: format!("- {words} ({whose}{})", clock(decision.at)), mark: Some(mark) }
}

/// A decision as [`write`] words it: its kind, its words, and the time of day.
fn read(content: &str) -> Option<(DecisionKind, &str, NaiveTime)> {
    let (words, remark) = content.trim_end().strip_suffix(')')?.rsplit_once(" (")?;
    let (whose, time) = remark.split_at_checked(remark.len().checked_sub("09:12".len())?)?;
    let kind = match whose {
        ANSWER => {
            let (question, answer) = words.strip_suffix("**")?.rsplit_once(" **")?;
            DecisionKind::Answer { question: unescape(question), answer: unescape(answer) }
        }
        CHOICE => DecisionKind::Choice { option: unescape(words) },
        "" => match words.strip_prefix(APPROVED) {
            Some(title) => {
                let title = unescape(title.strip_prefix("**")?.strip_suffix("**")?);
                DecisionKind::PlanApproved { title, plan: String::new() }
            }
            None => read_refusal(words.strip_prefix(REFUSED)?),
        },
        _ => return None,
    };
    Some((kind, words, NaiveTime::parse_from_str(time, "%H:%M").ok()?))
}

/// What a decision quotes from the turn before its own: the option that `request` chooses, or the
/// call whose refusal it explains.
pub(super) fn repeated(kind: &DecisionKind, request: &str) -> Option<String> {
    match kind {
        DecisionKind::Choice { option } => Some(inline(option)),
        DecisionKind::Refusal { what, said: Some(said) }
            if request.starts_with(said.trim_end_matches('…')) =>
        {
            Some(write_call(what).split_once(' ')?.1.to_owned())
        }
        _ => None,
    }
}

pub(super) fn write_call(what: &str) -> String {
    match what.split_once(' ') {
        Some((verb, subject)) if VERBS.contains(&verb) => {
            format!("{verb} {}", code(subject))
        }
        _ => inline(what),
    }
}

/// The call that a text starts with, and the rest from `end` on.
pub(super) fn read_call<'a>(words: &'a str, end: &str) -> (String, &'a str) {
    let (verb, rest) = words.split_once(' ').unwrap_or_default();
    match split_code(rest).filter(|_| VERBS.contains(&verb)) {
        Some((subject, rest)) => (format!("{verb} {subject}"), rest),
        None => {
            let (what, rest) = words.split_at(words.find(end).unwrap_or(words.len()));
            (unescape(what), rest)
        }
    }
}

fn read_refusal(words: &str) -> DecisionKind {
    let (what, rest) = read_call(words, ": “");
    let said = rest.strip_prefix(": “").and_then(|said| said.strip_suffix('”')).map(unescape);
    DecisionKind::Refusal { what, said }
}

impl Document {
    /// Every entry of Key Decisions, oldest first.
    pub fn decisions(&self) -> impl DoubleEndedIterator<Item = LoggedDecision> {
        let entries = self.items(Heading::Decisions).filter(|item| !body::says_none(item));
        entries.map(|item| {
            let is_ours = matches!(item.kind(), None | Some(Kind::Decision));
            let Some((kind, words, time)) = read(item.content()).filter(|_| is_ours) else {
                return LoggedDecision { text: plain_line(item.content()), kind: None, turn: None };
            };
            let turn = item.id().or_else(|| self.turn_running_at(time)).map(str::to_owned);
            LoggedDecision { text: plain_line(words), kind: Some(kind), turn }
        })
    }

    /// For a decision without a mark: the turn that began last before this time of day.
    fn turn_running_at(&self, time: NaiveTime) -> Option<&str> {
        let minutes_before = |start: DateTime<Local>| {
            (time - start.time() + chrono::TimeDelta::seconds(59)).num_seconds().rem_euclid(86_400)
                / 60
        };
        self.turns().min_by_key(|turn| turn.at().map_or(i64::MAX, minutes_before))?.id()
    }
}
