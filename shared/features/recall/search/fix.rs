//! The failed command that printed what was searched for, and what made it pass. Pure.

use serde::Serialize;

use super::folded::Folded;
use super::query::Query;
use crate::log::{Document, Heading, Item, Kind, LoggedTurn, Section};

/// A line with less of the query than this only shares some words with it.
const LEAST_SHARE: f32 = 0.6;
const LEAST_REMARK_SHARE: f32 = 0.3;
const IN_ANY_ERROR: [&str; 5] = ["error", "fail", "failed", "test", "warning"];
/// A shorter query asks for an error only if nothing else in the turn has its words.
const PASTED_WORDS: usize = 3;

#[derive(Debug, PartialEq, Serialize)]
pub struct Fix {
    pub command: String,
    /// The line of its output that matched.
    pub error: String,
    /// The files that changed before it next passed. None if the session did not see it pass.
    pub passed_after: Option<Vec<String>>,
    /// All that the turn changed, before or after the error.
    pub turn_changed: Vec<String>,
    /// The model's remark, in a turn with that error, that has most of the line's words.
    pub remark: Option<String>,
}

impl Fix {
    /// For a match in a turn, or in the list of commands, which repeats a line of a turn's error.
    pub(super) fn of(
        log: &Document,
        section: Option<&Section>,
        item: &Item,
        query: &Query,
    ) -> Option<Self> {
        match (item.kind(), section.and_then(|section| section.known)) {
            (Some(Kind::Turn), _) => Self::in_turn(log, item, query),
            (_, Some(Heading::Commands | Heading::Outcomes))
                if query.words().count() >= PASTED_WORDS =>
            {
                log.turns().find_map(|turn| Self::in_turn(log, turn, query))
            }
            _ => None,
        }
    }

    fn in_turn(log: &Document, item: &Item, query: &Query) -> Option<Self> {
        let turn = LoggedTurn::read(item);
        let lines = turn
            .failures
            .iter()
            .enumerate()
            .flat_map(|(at, failure)| failure.diagnostics.iter().map(move |line| (at, line)));
        let (at, error) = best(lines, |(_, line)| share(query, line), LEAST_SHARE)?;
        let story = [turn.request.text.as_str(), &turn.replies.join("\n")].join("\n");
        if query.words().count() < PASTED_WORDS && share(query, &story) >= share(query, error) {
            return None;
        }
        let command = turn.failures[at].command.clone();

        let later = log.turns().skip_while(|other| other.id() != item.id());
        let mut failures = later.flat_map(|item| LoggedTurn::read(item).failures).skip(at);
        let passed_after =
            failures.find_map(|it| it.passed_after.filter(|_| it.command == command));
        Some(Self {
            command,
            error: error.clone(),
            passed_after,
            turn_changed: turn.files.clone(),
            remark: remark_on(log, error),
        })
    }
}

fn remark_on(log: &Document, error: &String) -> Option<String> {
    let is_telling = |word: &&str| {
        let is_common = IN_ANY_ERROR.iter().any(|common| common.eq_ignore_ascii_case(word));
        word.len() > 2 && !word.starts_with(char::is_numeric) && !is_common
    };
    let words = error.split(|c: char| !c.is_alphanumeric() && c != '_').filter(is_telling);
    let words = Query::any_of(words)?;
    let met_it = |turn: &LoggedTurn| turn.failures.iter().any(|it| it.diagnostics.contains(error));
    let turns = log.turns().map(LoggedTurn::read).filter(met_it);
    best(turns.flat_map(|turn| turn.explanations), |said| share(&words, said), LEAST_REMARK_SHARE)
}

/// The first of those with the highest score, if that is at least `least`.
fn best<T>(all: impl Iterator<Item = T>, score: impl Fn(&T) -> f32, least: f32) -> Option<T> {
    let scored = all.map(|it| (score(&it), it)).filter(|(score, _)| *score >= least);
    scored.min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, it)| it)
}

/// How many of the query's terms a text has, from 0 to 1.
fn share(query: &Query, text: &str) -> f32 {
    let frequencies = query.frequencies(text.as_bytes(), &Folded::of(text.as_bytes()));
    frequencies.iter().map(|found| found.min(1.0)).sum::<f32>() / frequencies.len() as f32
}
