//! The open turn, which can be shown at any moment.

use serde::{Deserialize, Serialize};

use super::model::{Decision, DecisionKind, Ending, Outcome, Reference, RequestKind, Time, Turn};
use super::replies::Replies;
use super::{add_once, cues, learnt, rules};
use crate::shell;

/// A turn that outgrows these goes on in a new one, so that nothing is dropped from it.
const MAX_ITEMS: usize = 400;
const MAX_BYTES: usize = 1 << 20;
const MAX_REASON_CHARS: usize = 300;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct OpenTurn {
    pub turn: Turn,
    #[serde(rename = "speech")]
    pub replies: Replies,
    pub last_at: Time,
    /// The model said or did something.
    pub answered: bool,
    /// The turn changed or checked something.
    pub worked: bool,
    /// The request calls one of wrapup's skills.
    pub own_skill: bool,
    /// The model used wrapup, or a wrap-up came just before.
    pub near_wrapup: bool,
    /// The model is answering wrapup's Stop hook.
    pub aside: bool,
    /// The call that the person rejected without words, until the model calls another.
    pub awaits_reason: Option<String>,
    pub wrap: Wrap,
    pub saving: Saving,
    /// Follow-ups known from one of their two rows so far: a hash, and whether from the queue.
    pub unpaired: Vec<(String, bool)>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Wrap {
    #[default]
    No,
    /// `save` told us itself. Until its call is seen, the rows that land are from before it.
    Announced {
        worked_since: bool,
    },
    Yes,
}

/// How the turn saved the session without wrapup.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Saving {
    #[default]
    No,
    /// It wrote a log. Commands after that, such as committing it, are part of the saving.
    Log,
    /// It runs a saving skill, and all that follows is that skill's doing.
    Skill,
}

impl OpenTurn {
    /// What the model says now is wrapup's business, and no reply.
    pub(crate) fn is_muted(&self) -> bool {
        self.aside || self.wrap == Wrap::Yes
    }

    pub(crate) fn note_work(&mut self) {
        (self.worked, self.aside) = (true, false);
        self.wrap = match self.wrap {
            Wrap::Announced { .. } => Wrap::Announced { worked_since: true },
            _ => Wrap::No,
        };
    }

    /// The model has stopped, so a save whose call never showed was run from outside the turn.
    pub(crate) fn settle_wrap(&mut self) {
        if let Wrap::Announced { worked_since } = self.wrap {
            self.wrap = if worked_since { Wrap::No } else { Wrap::Yes };
        }
    }

    pub(crate) fn decide(&mut self, kind: DecisionKind) {
        self.turn.decisions.push(Decision { at: self.last_at, kind });
    }

    /// The rejected call that the person stopped this turn at. Their next words may say why.
    pub(crate) fn unexplained_refusal(&self) -> Option<String> {
        let was_stopped = matches!(self.replies.ending(), None | Some(Ending::Interrupted));
        self.awaits_reason.clone().filter(|_| was_stopped)
    }

    /// Takes this turn's request as the reason for a refusal, if it can be one.
    pub(crate) fn explain_refusal(&mut self, what: String) {
        let request = &self.turn.request;
        if request.kind == RequestKind::Typed && cues::may_be_reason(&request.text) {
            let said = Some(rules::shortened(&request.text, MAX_REASON_CHARS));
            self.decide(DecisionKind::Refusal { what, said });
        }
    }

    pub(crate) fn refer(&mut self, references: impl IntoIterator<Item = Reference>) {
        references.into_iter().for_each(|reference| add_once(&mut self.turn.references, reference));
    }

    pub(crate) fn is_command(&self) -> bool {
        matches!(self.turn.request.kind, RequestKind::SlashCommand | RequestKind::ShellInput)
    }

    /// The rows say that the model has dealt with this turn, and nothing has woken it since.
    pub(crate) fn is_idle(&self) -> bool {
        self.replies.has_stopped() && (self.answered || !self.is_command())
    }

    pub(crate) fn is_housekeeping(&self) -> bool {
        let turn = &self.turn;
        if self.worked || !turn.follow_ups.is_empty() {
            return false;
        }
        let only_wrapup = match turn.request.kind {
            RequestKind::Typed => self.near_wrapup && cues::is_goodbye(&turn.request.text),
            RequestKind::Unprompted => self.wrap != Wrap::No,
            _ => self.own_skill,
        };
        let unanswered = self.is_command() || turn.request.kind == RequestKind::Unprompted;
        only_wrapup && turn.tasks.is_empty() || unanswered && !self.answered
    }

    pub(crate) fn is_full(&self) -> bool {
        let turn = &self.turn;
        let (reply_bytes, replies) = self.replies.size();
        let lists = [
            turn.files.len(),
            turn.commands.len(),
            turn.commits.len(),
            turn.trial_commits.len(),
            turn.tasks.len(),
            turn.rejected.len(),
        ];
        let others = turn.references.len() + turn.decisions.len() + turn.follow_ups.len();
        let decided = turn.decisions.iter().map(|decision| match &decision.kind {
            DecisionKind::PlanApproved { plan: text, .. }
            | DecisionKind::Answer { answer: text, .. }
            | DecisionKind::Refusal { said: Some(text), .. } => text.len(),
            _ => 0,
        });
        let bytes: usize =
            turn.follow_ups.iter().chain(&turn.pastes).map(String::len).chain(decided).sum();
        lists.iter().sum::<usize>() + others + replies > MAX_ITEMS
            || bytes + reply_bytes > MAX_BYTES
    }

    /// The turn as it stands, were it to end now.
    pub(crate) fn into_turn(self) -> Turn {
        let (housekeeping, spoken_ending) = (self.is_housekeeping(), self.replies.ending());
        let (replies, last_words) = self.replies.into_texts();
        let asks = replies.last().is_some_and(|reply| cues::ends_in_question(reply));
        let ending = match spoken_ending {
            _ if self.wrap != Wrap::No => Ending::Wrapped,
            Some(Ending::Finished) if asks => Ending::Awaiting,
            ending => ending.unwrap_or(Ending::CutOff),
        };
        let mut turn = Turn { replies, last_words, ending, housekeeping, ..self.turn };
        let last_explained = turn.last_words.as_deref().and_then(learnt::explanation);
        turn.explanations.retain(|text| Some(text) != last_explained.as_ref());
        if !turn.files.is_empty() || !turn.commits.is_empty() {
            turn.commands.retain(|it| it.outcome != Outcome::Done || !shell::is_chore(&it.text));
        }
        turn
    }
}
