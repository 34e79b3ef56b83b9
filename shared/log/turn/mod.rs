//! One turn as a `###` block, and that block read back.

mod activity;
mod details;
mod request;

use chrono::{DateTime, Local};

use super::escape::{Headings, inline, unescape};
use super::item::whole_seconds;
use super::{Document, Item, Kind, LoggedDecision, Mark, Question, Task, quote};
use crate::facts::cues;
use crate::facts::model::{
    Commit, DecisionKind, Ending, Failure, Request, RequestKind, Time, Turn,
};

/// The labels of a turn's quotes. A reply that comes first needs none.
const ANSWERING: &str = "**In reply to:**";
pub(super) const ASKED: &str = "**You:**";
/// For a request that somebody or something else sent.
const SENT: &str = "**Request:**";
const PASTED: &str = "**You pasted:**";
const ADDED: &str = "**You added:**";
const PLAN: &str = "**Approved plan:**";
const REPLY: &str = "**Reply:**";
const LAST_WORDS: &str = "**Last said, in mid-turn:**";
const LABELS: [&str; 8] = [ANSWERING, ASKED, SENT, PASTED, ADDED, PLAN, REPLY, LAST_WORDS];

/// A turn as its log has it. What the person said is as they typed it; what the model said is
/// Markdown, for [`super::plain_text`].
#[derive(Debug, Clone, Default, PartialEq)]
pub struct LoggedTurn {
    pub id: String,
    pub at: Option<DateTime<Local>>,
    /// The words of the heading: a short request, the start of a long one, or a plan's name.
    pub title: String,
    pub request: Request,
    /// The question or the offer that a very short request answers.
    pub in_reply_to: Option<String>,
    /// What the person pasted beside the words of the request.
    pub pastes: Vec<String>,
    pub follow_ups: Vec<String>,
    /// The plans that the person approved during the turn.
    pub plans: Vec<String>,
    pub replies: Vec<String>,
    /// The last mid-turn text of a turn that has no closing reply.
    pub last_words: Option<String>,
    pub ending: Ending,
    /// Answers, choices, approvals and refusals. Only [`Document::logged_turns`] fills it.
    pub decisions: Vec<LoggedDecision>,
    pub files: Vec<String>,
    pub commits: Vec<Commit>,
    pub pull_requests: Vec<String>,
    /// How many turns before this one the person took back.
    pub rewound: usize,
    /// The calls that the person rejected without a word, such as "editing src/a.rs".
    pub rejected: Vec<String>,
    /// What the model explained between its tool calls, each on one line.
    pub explanations: Vec<String>,
    pub failures: Vec<Failure>,
}

pub(super) fn write(turn: &Turn) -> Item {
    let title = request::title(&turn.request);
    let at = turn.at.with_timezone(&Local);
    let is_new_day = turn
        .previous_at
        .is_some_and(|previous| previous.with_timezone(&Local).date_naive() != at.date_naive());
    let time = at.format(if is_new_day { "%b %-d, %H:%M" } else { "%H:%M" });
    let mut paragraphs = vec![format!("### {time} {}", inline(&title))];
    paragraphs.extend(request::origin_line(turn.request.kind).map(str::to_owned));
    for (index, (label, said)) in quotes(turn, &title).into_iter().enumerate() {
        paragraphs.extend((index > 0 || label != REPLY).then(|| label.to_owned()));
        let is_typed = [ASKED, SENT, PASTED, ADDED].contains(&label);
        let headings = if is_typed { Headings::Literal } else { Headings::Bold };
        paragraphs.push(quote::folded(said, headings));
    }
    paragraphs.extend(activity::write(turn));
    paragraphs.extend(details::write(turn));
    let last_reply = turn.replies.last().map_or("", String::as_str);
    let shows_in_text = turn.ending.is_cut_short() || turn.ending == implied_ending(last_reply);
    let end = (!shows_in_text).then_some(turn.ending);
    let mark = Mark {
        id: Some(turn.id.clone()),
        at: Some(whole_seconds(at)),
        rev: turn.rev,
        end: end.map(|ending| ending.name().to_owned()),
        ..Mark::of(Kind::Turn)
    };
    Item::generated(paragraphs.join("\n\n"), mark)
}

/// What a turn quotes, in order, with the labels.
fn quotes<'a>(turn: &'a Turn, title: &str) -> Vec<(&'static str, &'a str)> {
    let mut quotes = Vec::from_iter(answered(turn).map(|said| (ANSWERING, said)));
    let Request { kind, text } = &turn.request;
    if *kind == RequestKind::CarriedPlan {
        quotes.push((PLAN, text));
    } else if request::needs_quote(&turn.request, title) {
        let is_own = *kind == RequestKind::Pasted || request::origin_line(*kind).is_none();
        quotes.push((if is_own { ASKED } else { SENT }, text));
    }
    quotes.extend(turn.pastes.iter().map(|pasted| (PASTED, pasted.as_str())));
    quotes.extend(turn.follow_ups.iter().map(|said| (ADDED, said.as_str())));
    quotes.extend(turn.decisions.iter().filter_map(|decision| match &decision.kind {
        DecisionKind::PlanApproved { plan, .. } if !plan.is_empty() => Some((PLAN, plan.as_str())),
        _ => None,
    }));
    quotes.extend(turn.replies.iter().map(|reply| (REPLY, reply.as_str())));
    quotes.extend(turn.last_words.as_deref().map(|said| (LAST_WORDS, said)));
    quotes
}

/// The question or the offer that a very short request answers. Any other reply's end would only
/// repeat what stands just above.
fn answered(turn: &Turn) -> Option<&str> {
    let chose =
        turn.decisions.iter().any(|decision| matches!(decision.kind, DecisionKind::Choice { .. }));
    turn.in_reply_to.as_deref().filter(|said| chose || said.contains(['?', '？']))
}

/// The paragraph of a turn's block that quotes the turn before it; empty if there is none.
pub(super) fn quoted_question(block: &str) -> &str {
    block.split("\n\n").skip_while(|paragraph| *paragraph != ANSWERING).nth(1).unwrap_or_default()
}

/// The to-dos that the model ticked or dropped in a turn.
pub(super) fn closed_todos(block: &str) -> impl Iterator<Item = Task<'_>> {
    details::split(block).1.lines().filter_map(Task::parse).filter(|task| !task.is_open())
}

pub(super) fn clock(time: Time) -> String {
    time.with_timezone(&Local).format("%H:%M").to_string()
}

/// A turn's heading without its `###` and its time.
pub(super) fn after_time(heading: &str) -> &str {
    match heading.split_once(':').and_then(|(_, rest)| rest.split_at_checked(2)) {
        Some((minutes, words)) if minutes.parse::<u8>().is_ok() => words.trim_start(),
        _ => heading.trim_start_matches('#').trim_start(),
    }
}

impl LoggedTurn {
    /// Reads an item of kind [`Kind::Turn`].
    pub fn read(item: &Item) -> Self {
        let (story, fold) = details::split(&item.text);
        let mut lines = story.lines().map(str::trim_end);
        let mut turn = Self {
            id: item.id().unwrap_or_default().to_owned(),
            at: item.at(),
            title: unescape(after_time(lines.next().unwrap_or_default())),
            ending: Ending::Finished,
            ..Self::default()
        };
        let mut origin = None;
        let mut quotes = vec![(REPLY, String::new())];
        for line in lines.filter(|line| !line.is_empty()) {
            if let Some(label) = LABELS.into_iter().find(|label| *label == line) {
                quotes.push((label, String::new()));
            } else if let Some((quoted, (_, said))) = line.strip_prefix('>').zip(quotes.last_mut())
            {
                said.extend([quoted.strip_prefix(' ').unwrap_or(quoted), "\n"]);
            } else {
                origin = origin.or(request::origin_in(line));
                activity::read(line, &mut turn);
            }
        }
        details::read(fold, &mut turn);
        let mut asked = None;
        for (label, said) in quotes.into_iter().filter(|(_, said)| !said.is_empty()) {
            let said = unescape(said.trim_matches('\n'));
            match label {
                ANSWERING => turn.in_reply_to = Some(said),
                ASKED | SENT => asked = Some(said),
                PASTED => turn.pastes.push(said),
                ADDED => turn.follow_ups.push(said),
                PLAN => turn.plans.push(said),
                LAST_WORDS => turn.last_words = Some(said),
                _ => turn.replies.push(said),
            }
        }
        turn.request = request::read(&turn.title, asked, &mut turn.plans);
        turn.request.kind = origin.unwrap_or(turn.request.kind);
        if let Some(ending) = item.ending() {
            turn.ending = ending;
        } else if !turn.ending.is_cut_short() {
            turn.ending = implied_ending(turn.reply());
        }
        turn
    }

    /// The last closing reply; empty if there was none.
    pub fn reply(&self) -> &str {
        self.replies.last().map_or("", String::as_str)
    }

    /// The question that the turn left the person with.
    pub fn question(&self) -> Option<Question> {
        Question::closing(self.reply()).filter(|_| self.ending == Ending::Awaiting)
    }
}

fn implied_ending(last_reply: &str) -> Ending {
    if cues::ends_in_question(last_reply) { Ending::Awaiting } else { Ending::Finished }
}

impl Document {
    /// The turns, oldest first. Each is read when it is asked for, so the last one is cheap.
    pub fn logged_turns(&self) -> impl DoubleEndedIterator<Item = LoggedTurn> {
        let decisions: Vec<LoggedDecision> = self.decisions().collect();
        self.turns().map(move |item| {
            let own = decisions.iter().filter(|decision| decision.turn.as_deref() == item.id());
            LoggedTurn { decisions: own.cloned().collect(), ..LoggedTurn::read(item) }
        })
    }
}
