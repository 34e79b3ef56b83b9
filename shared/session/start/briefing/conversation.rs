//! A session's conversation, fitted to a number of characters.
//!
//! Quotes are let in by [`Need`], each at the least length that is worth reading. What room is left
//! lengthens them all alike. So a long session loses whole quotes, and none becomes a stub.

use std::cmp::Reverse;

use super::excerpt::{cut, prose};
use super::length;
use crate::base::text::{count, one_line, tail};
use crate::facts::model::{DecisionKind, RequestKind};
use crate::log::{Document, LoggedTurn, Question};
use crate::session::start::quote::{quoted, short};

/// The goal is in one of the first requests: often the second, after a question to warm up.
const OPENING_TURNS: usize = 2;
/// No room would hold more.
const LATEST_TURNS: usize = 50;
const LATEST_REPLIES: usize = 12;
/// The room for the lines that stand for turns left out.
const GAP_CHARS: usize = 40;
/// By how many percent a quote may grow, the most first.
const GROWTH: [usize; 12] = [300, 250, 200, 160, 130, 100, 80, 60, 40, 25, 10, 0];

/// Why a successor needs a quote, the best reason first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    /// The last request, and what came of it.
    Ending,
    /// The opening requests.
    Goal,
    /// What the last turn built on, or did on its way.
    Context,
    /// The user answered a question, or turned something down and said why.
    Decision,
    /// Any message may hold an instruction, and few are marked as one.
    UserWords,
    /// The reply to a turn that changed something.
    Outcome,
    Background,
}

/// The least length of a quote, and how many percent of it come from the text's end.
#[derive(Clone, Copy)]
struct Size(usize, usize);

const MESSAGE: Size = Size(170, 30);
const KEY_REQUEST: Size = Size(230, 30);
const REPLY: Size = Size(120, 0);
const RECENT_REPLY: Size = Size(200, 35);
/// Its end has the question, and the options.
const LAST_REPLY: Size = Size(480, 50);

struct Quote {
    /// The turn's place in the session.
    turn: usize,
    need: Need,
    label: String,
    /// On one line. Empty where the label says all.
    text: String,
    size: Size,
}

impl Quote {
    fn line(&self, growth: usize) -> String {
        let Size(least, end_percent) = self.size;
        let max = least + least * growth / 100;
        match self.text.as_str() {
            "" => self.label.clone(),
            text => format!("{}: {}", self.label, quoted(&cut(text, max, end_percent), max)),
        }
    }
}

/// The lines, oldest first, in at most `room` characters.
pub(super) fn fitted(log: &Document, room: usize) -> Vec<String> {
    let quotes = quotes(log);
    let mut by_need: Vec<usize> = (0..quotes.len()).collect();
    by_need.sort_by_key(|at| (quotes[*at].need, Reverse(quotes[*at].turn)));
    let mut is_in = vec![false; quotes.len()];
    let shown = |is_in: &[bool], growth| {
        lines(quotes.iter().zip(is_in).filter_map(|(quote, is_in)| is_in.then_some(quote)), growth)
    };
    let mut left = room.saturating_sub(GAP_CHARS);
    for group in by_need.chunk_by(|a, b| quotes[*a].need == quotes[*b].need) {
        for &at in group {
            let quote = &quotes[at];
            let has_request =
                quotes.iter().zip(&is_in).any(|(it, is_in)| *is_in && it.turn == quote.turn);
            if quote.need >= Need::Outcome && !has_request {
                continue;
            }
            match left.checked_sub(length(&[quote.line(0)])) {
                Some(rest) => (left, is_in[at]) = (rest, true),
                // An older message would be misread without the ones that follow it.
                None if quote.need == Need::UserWords => break,
                None => {}
            }
        }
    }
    let mut tries = GROWTH.into_iter().map(|growth| shown(&is_in, growth));
    tries.find(|lines| length(lines) <= room).unwrap_or_else(|| {
        let mut lines = shown(&is_in, 0);
        while length(&lines) > room {
            lines.remove(0);
        }
        lines
    })
}

fn lines<'q>(quotes: impl Iterator<Item = &'q Quote>, growth: usize) -> Vec<String> {
    let (mut lines, mut next_turn) = (Vec::new(), 0);
    for quote in quotes {
        if quote.turn > next_turn {
            lines.push(format!("({} left out)", count(quote.turn - next_turn, "turn")));
        }
        lines.push(quote.line(growth));
        next_turn = quote.turn + 1;
    }
    lines
}

fn quotes(log: &Document) -> Vec<Quote> {
    let total = log.turns().count();
    let mut unread = log.logged_turns();
    let mut turns: Vec<(usize, LoggedTurn)> = (0..OPENING_TURNS).zip(unread.by_ref()).collect();
    turns.extend((0..total).rev().take(LATEST_TURNS).zip(unread.rev()));
    turns.sort_by_key(|(place, _)| *place);
    // What the user took back by rewinding no longer holds.
    let rewound: Vec<_> =
        turns.iter().map(|(at, turn)| at.saturating_sub(turn.rewound)..*at).collect();
    turns.retain(|(place, _)| !rewound.iter().any(|range| range.contains(place)));

    let ends_unanswered = turns.last().is_some_and(|(_, last)| last.replies.is_empty());
    let mut quotes = Vec::new();
    for (index, (place, turn)) in turns.iter().enumerate() {
        let age = turns.len() - 1 - index;
        let mut add = |need, label: &str, text: String, size| {
            quotes.push(Quote { turn: *place, need, label: label.to_owned(), text, size });
        };
        let words = if age == 0 { Need::Context } else { Need::UserWords };
        let (need, size) = match (age, index) {
            (0, _) => (Need::Ending, KEY_REQUEST),
            (_, 0) => (Need::Goal, KEY_REQUEST),
            (_, ..OPENING_TURNS) => (Need::Goal, MESSAGE),
            (1, _) => (Need::Context, MESSAGE),
            _ => (Need::UserWords, MESSAGE),
        };
        if let Some((label, text)) = request(turn, age > 0) {
            add(need, &label, text, size);
        }
        turn.follow_ups.iter().for_each(|said| add(words, "User added", one_line(said), MESSAGE));
        let decisions = turn.decisions.iter().filter_map(|decision| decision.kind.as_ref());
        let (stops, others): (Vec<_>, Vec<_>) =
            decisions.partition(|kind| matches!(kind, DecisionKind::Refusal { said: None, .. }));
        others
            .into_iter()
            .map(decision)
            .for_each(|(label, text)| add(words.min(Need::Decision), &label, text, MESSAGE));

        let (need, size) = match age {
            0 => (Need::Ending, LAST_REPLY),
            // The last request is then all that the reply before it has led to.
            1 if ends_unanswered => (Need::Context, Size(300, 40)),
            1 => (Need::Context, RECENT_REPLY),
            _ if turn.files.is_empty() && turn.commits.is_empty() => (Need::Background, REPLY),
            _ => (Need::Outcome, REPLY),
        };
        if let Some((label, text)) = (age < LATEST_REPLIES).then(|| reply(turn)).flatten() {
            add(need, label, text, size);
        }
        // A refusal without words stops the turn. It matters until later turns have overtaken it.
        for (label, text) in stops.into_iter().filter(|_| age <= 1).map(decision) {
            add(if age == 0 { Need::Ending } else { words }, &label, text, MESSAGE);
        }
    }
    quotes
}

/// A short answer such as "yes" comes with its question, unless the reply before shows that.
pub(super) fn request(turn: &LoggedTurn, with_question: bool) -> Option<(String, String)> {
    let text = &turn.request.text;
    let label = match turn.request.kind {
        RequestKind::Unprompted => return None,
        RequestKind::CarriedPlan => return Some(("User approved the plan".into(), prose(text))),
        RequestKind::Typed | RequestKind::SlashCommand | RequestKind::ShellInput => "User",
        RequestKind::Pasted => "User pasted",
        RequestKind::Image => "User sent an image",
        RequestKind::Scheduled => "A timer",
        RequestKind::Goal => "The session's goal",
        RequestKind::Channel | RequestKind::Peer | RequestKind::Unrecognized => {
            "A message, not from the user"
        }
    };
    let has_chosen =
        turn.decisions.iter().any(|it| matches!(it.kind, Some(DecisionKind::Choice { .. })));
    let asked = turn.in_reply_to.as_deref().filter(|_| with_question && !has_chosen);
    let label = match asked.and_then(Question::closing).filter(|it| it.text.ends_with(['?', '？']))
    {
        Some(asked) => format!("{label}, asked {}", quoted(&tail(&asked.text, 90), 90)),
        None => label.to_owned(),
    };
    Some((label, one_line(text)))
}

fn decision(kind: &DecisionKind) -> (String, String) {
    let (label, text) = match kind {
        DecisionKind::Answer { question, answer } => {
            (format!("User, asked {}", quoted(question, 110)), answer.as_str())
        }
        DecisionKind::Choice { option } => ("User chose".to_owned(), option.as_str()),
        DecisionKind::PlanApproved { title, .. } => {
            ("User approved the plan".into(), title.as_str())
        }
        DecisionKind::Refusal { what, said } => {
            let what = match what.strip_prefix("editing ") {
                Some(path) => format!("editing {}", tail(path, 70)),
                None => what.clone(),
            };
            (format!("User rejected {}", short(&what, 90)), said.as_deref().unwrap_or_default())
        }
    };
    (label, one_line(text))
}

/// After a background task's notice, the last reply may only acknowledge it, so the fullest of the
/// last few is put before it.
pub(super) fn reply(turn: &LoggedTurn) -> Option<(&'static str, String)> {
    let Some(last) = turn.replies.last() else {
        return Some(("Agent, in mid-turn", prose(turn.last_words.as_ref()?)));
    };
    let fuller = turn.replies.iter().rev().take(3).filter(|reply| reply.len() > last.len());
    let said = fuller.max_by_key(|reply| reply.len()).into_iter().chain([last]);
    Some(("Agent", said.map(|reply| prose(reply)).collect::<Vec<_>>().join(" … ")))
}
