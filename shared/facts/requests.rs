//! What the person asked: requests, what they answer, follow-ups, the queue and rewinds.

use serde::{Deserialize, Serialize};

use super::model::{DecisionKind, Time};
use super::open_turn::OpenTurn;
use super::{cues, keep_last};
use crate::base::{hash, text};
use crate::transcript::event::{Event, Row, Sender};

/// How far back a rewind or a repeated row is recognised.
const RECENT_REQUESTS: usize = 24;
const MAX_QUEUED: usize = 16;
/// How much of a reply is searched for the option that the next request picks.
const ANSWERED_CHARS: usize = 4000;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Requests {
    /// `None` stands for an entry that no person typed.
    queue: Vec<Option<String>>,
    /// The latest prompts, as turn id and a hash of the parent row's id.
    recent: Vec<(String, Option<String>)>,
    /// Turns that were taken back, until the next prompt lists them.
    rewound: Vec<String>,
    /// Rows are being repeated, up to this time.
    repeating_until: Option<Time>,
    /// Kept while commands stand between it and the next prompt.
    last_reply: Option<String>,
    pub cue: Option<Cue>,
    /// The latest goal, which Codex names only in the first of the turns that work on it.
    goal: String,
}

/// What becomes the next turn's request, should the model answer it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cue {
    pub sender: Sender,
    pub text: String,
}

pub(crate) fn turn_id(row_id: &str) -> String {
    hash::prefix(row_id, 12)
}

/// The id of the turn that a row opens, if it is a prompt and nothing else.
pub(crate) fn prompt_id(row: &Row) -> Option<String> {
    row.id
        .as_deref()
        .filter(|_| matches!(row.events[..], [Event::Prompt(_) | Event::Image]))
        .map(turn_id)
}

impl Requests {
    pub(crate) fn note_reply(&mut self, reply: Option<&String>) {
        self.last_reply = reply.map(|reply| text::tail(reply, ANSWERED_CHARS).into_owned());
    }

    /// One request may take several rows, of which one names its sender and another has its text.
    pub(crate) fn add_cue(&mut self, mut new: Cue) {
        match new.sender {
            Sender::Goal if new.text.is_empty() => new.text.clone_from(&self.goal),
            Sender::Goal => self.goal.clone_from(&new.text),
            _ => {}
        }
        let Some(cue) = &mut self.cue else { return self.cue = Some(new) };
        if cue.text.is_empty() || new.sender.is_known() && !new.text.is_empty() {
            cue.text = new.text;
        }
        if new.sender.is_known() {
            cue.sender = new.sender;
        }
    }

    pub(crate) fn forget_last(&mut self) {
        self.recent.pop();
    }

    pub(crate) fn enqueue(&mut self, text: Option<String>) {
        self.queue.push(text);
        keep_last(&mut self.queue, MAX_QUEUED);
    }

    /// An entry that is not named is the oldest that a person typed, else the oldest.
    pub(crate) fn dequeue(&mut self, named: Option<String>) -> Option<String> {
        let queue = &mut self.queue;
        let index = match &named {
            Some(_) => queue.iter().position(|entry| *entry == named),
            None => queue.iter().position(Option::is_some).or((!queue.is_empty()).then_some(0)),
        };
        named.or(index.and_then(|index| queue.remove(index)))
    }

    pub(crate) fn withdraw_queue(&mut self) {
        self.queue.clear();
    }

    pub(crate) fn rewind_to(&mut self, row_id: &str) {
        self.rewind(self.position(&turn_id(row_id)));
    }

    pub(crate) fn rewind_by(&mut self, count: usize) {
        self.rewind(Some(self.recent.len().saturating_sub(count)));
    }

    fn rewind(&mut self, from: Option<usize>) {
        let taken = self.recent.drain(from.unwrap_or(self.recent.len())..);
        self.rewound.splice(..0, taken.map(|(id, _)| id));
    }

    fn position(&self, turn_id: &str) -> Option<usize> {
        self.recent.iter().position(|(seen, _)| seen == turn_id)
    }

    /// Some clients write earlier rows again on resuming. That starts with a prompt already seen.
    pub(crate) fn is_repeat(&mut self, row: &Row, prompt_id: Option<&str>, now: Time) -> bool {
        if prompt_id.is_some_and(|id| self.position(id).is_some()) {
            self.repeating_until.get_or_insert(now);
        }
        self.repeating_until.take_if(|until| row.at > Some(*until));
        self.repeating_until.is_some() && row.at.is_some()
    }

    /// Records which turns a new prompt replaces, or else which reply it answers.
    pub(crate) fn place(&mut self, current: &mut OpenTurn, parent: Option<&str>) {
        let parent = parent.map(|parent| hash::prefix(parent, 8));
        let shares_parent = |(_, seen): &(_, Option<String>)| seen.is_some() && *seen == parent;
        self.rewind(self.recent.iter().position(shares_parent));
        self.recent.push((current.turn.id.clone(), parent));
        keep_last(&mut self.recent, RECENT_REQUESTS);
        current.turn.replaces = std::mem::take(&mut self.rewound);
        let Some(reply) = self.last_reply.take().filter(|_| current.turn.replaces.is_empty())
        else {
            return;
        };
        if cues::leans_on_reply(&current.turn.request.text) {
            current.turn.in_reply_to = Some(cues::end_of(&reply));
            if let Some(option) = cues::chosen_option(&current.turn.request.text, &reply) {
                current.decide(DecisionKind::Choice { option });
            }
        }
    }
}
