//! What can be quoted of a session's turns, and how much a successor needs each quote.

use super::excerpt::{cut, prose};
use super::quote::{quoted, short};
use crate::base::text::{one_line, tail};
use crate::facts::model::{DecisionKind, Ending, RequestKind};
use crate::log::{Document, LoggedTurn, Question};

/// The goal is in one of the first requests: often the second, after a question to warm up.
const OPENING_TURNS: usize = 2;
/// No room would hold more.
const LATEST_TURNS: usize = 50;
const LATEST_REPLIES: usize = 12;
const LATEST_EXPLANATIONS: usize = 5;
const LATEST_REJECTIONS: usize = 2;
/// A shorter request only points at something, such as a ticket or what was pasted with it.
const POINTER_CHARS: usize = 60;
/// A shorter last reply leaves the state of the work to the reply before it.
const BRIEF_REPLY_CHARS: usize = 200;

const IN_MID_TURN: &str = "Agent, in mid-turn";

/// Why a successor needs a quote, the best reason first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Need {
    /// The last request, and what came of it.
    Ending,
    /// The opening requests.
    Goal,
    /// What the last turn built on.
    Context,
    /// The user answered a question, or turned something down and said why.
    Decision,
    /// Any message may hold an instruction, and few are marked as one.
    UserWords,
    /// What a turn that changed something says it did.
    Outcome,
    Background,
}

/// The usual length of a quote, and how much of that comes from the text's end.
#[derive(Clone, Copy)]
struct Size {
    chars: usize,
    end_percent: usize,
}

const MESSAGE: Size = Size { chars: 170, end_percent: 30 };
const KEY_REQUEST: Size = Size { chars: 230, end_percent: 30 };
/// A plan opens with its aim, and ends in routine.
const PLAN: Size = Size { chars: 260, end_percent: 0 };
const REPLY: Size = Size { chars: 120, end_percent: 0 };
const RECENT_REPLY: Size = Size { chars: 200, end_percent: 35 };
const KEY_REPLY: Size = Size { chars: 300, end_percent: 40 };
/// Its end has the question, and the options.
const LAST_REPLY: Size = Size { chars: 480, end_percent: 50 };

pub(super) struct Quote {
    /// The turn's place in the session.
    pub turn: usize,
    pub need: Need,
    label: String,
    /// On one line. Empty where the label says all.
    text: String,
    size: Size,
}

impl Quote {
    /// The quote at so many percent of its usual length.
    pub(crate) fn line(&self, scale: usize) -> String {
        let max = self.size.chars * scale / 100;
        match self.text.as_str() {
            "" => self.label.clone(),
            text => {
                format!("{}: {}", self.label, quoted(&cut(text, max, self.size.end_percent), max))
            }
        }
    }
}

/// A turn, and where it stands among those that count.
struct Placed<'a> {
    turn: &'a LoggedTurn,
    place: usize,
    /// How many turns come before it, and after it.
    before: usize,
    after: usize,
}

/// Oldest first.
pub(super) fn of(log: &Document) -> Vec<Quote> {
    let total = log.turns().count();
    let mut unread = log.logged_turns();
    let mut turns: Vec<(usize, LoggedTurn)> = (0..OPENING_TURNS).zip(unread.by_ref()).collect();
    turns.extend((0..total).rev().take(LATEST_TURNS).zip(unread.rev()));
    turns.sort_by_key(|(place, _)| *place);
    // What the user took back by rewinding no longer holds.
    let rewound: Vec<_> =
        turns.iter().map(|(at, turn)| at.saturating_sub(turn.rewound)..*at).collect();
    turns.retain(|(place, _)| !rewound.iter().any(|range| range.contains(place)));
    let retyped = turns.windows(2).filter(|pair| is_retyped(&pair[0].1, &pair[1].1));
    let retyped: Vec<usize> = retyped.map(|pair| pair[0].0).collect();
    turns.retain(|(place, _)| !retyped.contains(place));
    // Those two kinds are not missed, so they leave no gap.
    let dropped: Vec<usize> = rewound.into_iter().flatten().chain(retyped).collect();
    for (place, _) in &mut turns {
        *place -= (0..*place).filter(|earlier| dropped.contains(earlier)).count();
    }

    let ends_briefly = turns.last().is_some_and(|(_, last)| last.reply().len() < BRIEF_REPLY_CHARS);
    let mut quotes = Vec::new();
    for (before, (place, turn)) in turns.iter().enumerate() {
        let placed = Placed { turn, place: *place, before, after: turns.len() - 1 - before };
        quotes.extend(placed.user_words());
        quotes.extend(placed.agent_words(ends_briefly));
        quotes.extend(placed.rejections());
    }
    quotes
}

/// Whether the user stopped a turn before anything happened, and sent the request again, corrected.
fn is_retyped(turn: &LoggedTurn, next: &LoggedTurn) -> bool {
    let words: Vec<&str> = turn.request.text.split_whitespace().take(100).collect();
    let changed = words.iter().filter(|word| !next.request.text.contains(*word)).count();
    let had_effect = reply(turn).is_some() || !turn.files.is_empty() || !turn.commits.is_empty();
    let says_more =
        !turn.follow_ups.is_empty() || !turn.decisions.is_empty() || !turn.rejected.is_empty();
    turn.ending == Ending::Interrupted && !had_effect && !says_more && changed * 8 < words.len()
}

impl Placed<'_> {
    fn quote(&self, need: Need, size: Size, (label, text): (impl Into<String>, String)) -> Quote {
        Quote { turn: self.place, need, label: label.into(), text, size }
    }

    fn is_pointer(&self) -> bool {
        self.turn.request.text.chars().count() < POINTER_CHARS
    }

    fn user_words(&self) -> Vec<Quote> {
        let (need, size) = match (self.before, self.after) {
            (_, 0) => (Need::Ending, KEY_REQUEST),
            (0, _) => (Need::Goal, KEY_REQUEST),
            (..OPENING_TURNS, _) => (Need::Goal, MESSAGE),
            (_, 1) => (Need::Context, MESSAGE),
            _ => (Need::UserWords, MESSAGE),
        };
        let size = if self.turn.request.kind == RequestKind::CarriedPlan { PLAN } else { size };
        // The reply before the last request is quoted with its end, and so with its question.
        let request = request(self.turn, self.after > 0).map(|it| self.quote(need, size, it));
        let of_paste = if self.is_pointer() { need.max(Need::Context) } else { Need::Background };
        let pastes = self.turn.pastes.first().map(|it| ("User pasted", one_line(it)));
        let pastes = pastes.map(|paste| self.quote(of_paste, MESSAGE, paste));

        let need = if self.after == 0 { Need::Context } else { Need::UserWords };
        let added = self.turn.follow_ups.iter().map(|said| ("User added", one_line(said)));
        let added = added.map(|said| self.quote(need, MESSAGE, said));
        let decisions = self.decisions().filter(|kind| wordless_refusal(kind).is_none());
        let decisions = decisions
            .map(|kind| self.quote(need.min(Need::Decision), MESSAGE, decision(kind, self.turn)));
        request.into_iter().chain(pastes).chain(added).chain(decisions).collect()
    }

    fn agent_words(&self, ends_briefly: bool) -> Vec<Quote> {
        let turn = self.turn;
        let (need, size) = match self.after {
            0 => (Need::Ending, LAST_REPLY),
            1 if ends_briefly => (Need::Context, KEY_REPLY),
            1 => (Need::Context, RECENT_REPLY),
            // "Look at ticket 108" states no goal, so its reply has to.
            _ if self.before == 0 && self.is_pointer() => (Need::Decision, REPLY),
            LATEST_REPLIES.. => return Vec::new(),
            _ if turn.files.is_empty() && turn.commits.is_empty() => (Need::Background, REPLY),
            _ => (Need::Outcome, REPLY),
        };
        let reply = reply(turn);
        // A last turn without a closing reply has only these to say how far it got.
        let is_cut_short = self.after == 0 && turn.replies.is_empty();
        let on_the_way = turn.explanations.iter().filter(|_| is_cut_short).map(|said| prose(said));
        let is_repeated = |said: &String| {
            let start: String = said.chars().take(POINTER_CHARS).collect();
            reply.as_ref().is_some_and(|(_, last)| last.starts_with(&start))
        };
        let on_the_way =
            on_the_way.rev().filter(|said| !is_repeated(said)).take(LATEST_EXPLANATIONS);
        let mut quotes: Vec<Quote> =
            on_the_way.map(|said| self.quote(Need::Outcome, REPLY, (IN_MID_TURN, said))).collect();
        quotes.reverse();
        let silence = (self.after == 0).then(|| ("No reply is recorded.", String::new()));
        quotes.extend(reply.or(silence).map(|reply| self.quote(need, size, reply)));
        quotes
    }

    /// A refusal without words stops the turn. It matters until later turns have overtaken it.
    fn rejections(&self) -> Vec<Quote> {
        let need = match self.after {
            0 => Need::Ending,
            1 => Need::UserWords,
            _ => return Vec::new(),
        };
        let all: Vec<&String> =
            self.decisions().filter_map(wordless_refusal).chain(&self.turn.rejected).collect();
        let latest = &all[all.len().saturating_sub(LATEST_REJECTIONS)..];
        latest
            .iter()
            .map(|what| self.quote(need, MESSAGE, (rejected(what), String::new())))
            .collect()
    }

    fn decisions(&self) -> impl Iterator<Item = &DecisionKind> {
        self.turn.decisions.iter().filter_map(|decision| decision.kind.as_ref())
    }
}

/// The released format has these among the decisions.
fn wordless_refusal(kind: &DecisionKind) -> Option<&String> {
    match kind {
        DecisionKind::Refusal { what, said: None } => Some(what),
        _ => None,
    }
}

fn rejected(what: &str) -> String {
    match what.strip_prefix("editing ") {
        Some(path) => format!("User rejected editing {}", super::quote::path(path)),
        None => format!("User rejected {}", short(what, 90)),
    }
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
    let asked = question(turn).filter(|_| with_question && !has_chosen);
    let label = asked.map_or(label.to_owned(), |asked| format!("{label}, asked {asked}"));
    Some((label, one_line(text)))
}

/// The question that a turn's request answers, quoted.
fn question(turn: &LoggedTurn) -> Option<String> {
    let asked = Question::closing(turn.in_reply_to.as_deref()?)?.text;
    asked.ends_with(['?', '？']).then(|| quoted(&tail(&asked, 90), 90))
}

fn decision(kind: &DecisionKind, turn: &LoggedTurn) -> (String, String) {
    let (label, text) = match kind {
        DecisionKind::Answer { question, answer } => {
            (format!("User, asked {}", quoted(question, 110)), answer.as_str())
        }
        DecisionKind::Choice { option } => {
            let asked = question(turn).map(|asked| format!(", asked {asked},"));
            (format!("User{} chose", asked.unwrap_or_default()), option.as_str())
        }
        DecisionKind::PlanApproved { title, .. } => {
            ("User approved the plan".into(), title.as_str())
        }
        DecisionKind::Refusal { what, said } => {
            (rejected(what), said.as_deref().unwrap_or_default())
        }
    };
    (label, one_line(text))
}

/// After a background task's notice, the last reply may only acknowledge it, so the fullest of the
/// last few is put before it.
pub(super) fn reply(turn: &LoggedTurn) -> Option<(&'static str, String)> {
    let Some(last) = turn.replies.last() else {
        return Some((IN_MID_TURN, prose(turn.last_words.as_ref()?)));
    };
    let fuller = turn.replies.iter().rev().take(3).filter(|reply| reply.len() > last.len());
    let said = fuller.max_by_key(|reply| reply.len()).into_iter().chain([last]);
    Some(("Agent", said.map(|reply| prose(reply)).collect::<Vec<_>>().join(" … ")))
}
