//! A request opens a turn, and a follow-up joins the open one.

use super::Builder;
use crate::base::hash;
use crate::facts::calls::Call;
use crate::facts::model::{Request, RequestKind};
use crate::facts::open_turn::{OpenTurn, Saving, Wrap};
use crate::facts::requests::Cue;
use crate::facts::rules::{self, Rules};
use crate::facts::{cues, references};
use crate::transcript::event::{PASTE_END, PASTE_START, Row, Sender};

/// More pastes than this in one prompt stay among its words.
const MAX_PASTES: usize = 16;

impl Builder<'_> {
    pub(super) fn request(&mut self, kind: RequestKind, text: &str, row: &Row) {
        let (request, pastes) = match self.words_and_pastes(text) {
            (words, mut pastes) if words.is_empty() && !pastes.is_empty() => {
                (Request { kind: RequestKind::Pasted, text: pastes.remove(0) }, pastes)
            }
            (text, pastes) => (Request { kind, text }, pastes),
        };
        let refusal = self.timeline.current.as_ref().and_then(OpenTurn::unexplained_refusal);
        self.open(request, row);
        refusal.into_iter().for_each(|what| self.timeline.current().explain_refusal(what));
        let timeline = &mut *self.timeline;
        timeline.requests.cue = None;
        timeline.calls.retain(Call::outlives_turn);
        let current = timeline.current.get_or_insert_default();
        current.refer(references::in_text(&current.turn.request.text, self.rules));
        current.turn.pastes = pastes;
        if current.turn.request.kind.is_prompt() {
            timeline.requests.place(current, row.parent.as_deref());
        }
        if let Some(name) = cues::skill_called(text) {
            note_skill(current, name, self.rules);
        }
        if let Some(early) = timeline.early.take_if(|_| !current.is_command() || current.own_skill)
        {
            timeline.promise(early);
        }
    }

    pub(super) fn delivered(&mut self, sender: Sender, text: &str, row: &Row) {
        let kind = match sender {
            Sender::Timer => RequestKind::Scheduled,
            Sender::Goal => RequestKind::Goal,
            Sender::Channel => RequestKind::Channel,
            Sender::Peer => RequestKind::Peer,
            Sender::Unknown => RequestKind::Unrecognized,
        };
        self.request(kind, text, row);
    }

    /// Keeps a row that may turn out to be a request. Within a turn, or after a command that the
    /// model has yet to answer, a row from an unknown sender is only more context.
    pub(super) fn cued(&mut self, sender: Sender, text: &str) {
        let is_idle = self.timeline.current.as_ref().is_none_or(OpenTurn::is_idle);
        if sender.is_known() || is_idle {
            self.timeline.requests.add_cue(Cue { sender, text: self.rules.prose(text) });
        }
    }

    /// The model speaks or acts, so what cued it was a request.
    pub(super) fn answer_cue(&mut self, row: &Row) {
        if let Some(Cue { sender, text }) = self.timeline.requests.cue.take() {
            self.delivered(sender, &text, row);
        }
    }

    /// A prompt redacted as a whole, and then parted into what was typed and what was pasted.
    fn words_and_pastes(&self, text: &str) -> (String, Vec<String>) {
        if !text.contains(PASTE_START) {
            return (self.rules.typed(text), Vec::new());
        }
        let redacted = self.rules.redactor.redact_typed(text);
        let mut parts = redacted.splitn(MAX_PASTES + 1, PASTE_START);
        let (mut words, mut pastes) = (Vec::from_iter(parts.next()), Vec::new());
        for part in parts {
            let (paste, typed) = part.split_once(PASTE_END).unwrap_or((part, ""));
            pastes.push(rules::capped(paste.trim_matches(['\r', '\n']).trim_end()));
            words.push(typed);
        }
        pastes.retain(|paste| !paste.is_empty());
        let words: Vec<_> = words.into_iter().map(str::trim).filter(|it| !it.is_empty()).collect();
        (rules::capped(&words.join(" … ").replace([PASTE_START, PASTE_END], "")), pastes)
    }

    /// One follow-up may be recorded twice: as it leaves the queue, and as an attachment.
    /// Returns whether it is new.
    pub(super) fn follow_up(&mut self, text: &str, from_queue: bool, row: &Row) -> bool {
        let (mut text, mut pastes) = self.words_and_pastes(text);
        if text.is_empty() && !pastes.is_empty() {
            text = pastes.remove(0);
        }
        let twin = (hash::prefix(&text, 8), !from_queue);
        if let Some(current) = &mut self.timeline.current
            && let Some(index) = current.unpaired.iter().position(|seen| *seen == twin)
        {
            current.unpaired.remove(index);
            return false;
        }
        let references = references::in_text(&text, self.rules);
        let current = self.make_room(row);
        current.unpaired.push((twin.0, from_queue));
        current.refer(references);
        if current.is_muted() && !cues::is_goodbye(&text) {
            (current.aside, current.wrap) = (false, Wrap::No);
        }
        current.turn.follow_ups.push(text);
        current.turn.pastes.append(&mut pastes);
        true
    }

    /// The queue does not say who wrote a text, so it passed for a follow-up until now.
    pub(super) fn not_typed(&mut self, text: &str) -> bool {
        let text = self.rules.typed(text);
        let Some(current) = &mut self.timeline.current else { return false };
        let queued = (hash::prefix(&text, 8), true);
        let Some(index) = current.unpaired.iter().position(|seen| *seen == queued) else {
            return false;
        };
        current.unpaired.remove(index);
        current.turn.follow_ups.retain(|follow_up| *follow_up != text);
        true
    }

    /// The open turn's request was the client's own text.
    pub(super) fn retract(&mut self) -> bool {
        let is_fresh =
            |current: &&mut OpenTurn| !current.answered && current.turn.request.kind.is_prompt();
        let Some(current) = self.timeline.current.as_mut().filter(is_fresh) else { return false };
        current.turn.request = Request::default();
        current.turn.references.clear();
        self.timeline.requests.forget_last();
        true
    }
}

fn note_skill(current: &mut OpenTurn, name: &str, rules: &Rules) {
    current.own_skill = rules::is_own_skill(name);
    if rules.is_saving_skill(name) {
        current.saving = Saving::Skill;
    }
    if rules.is_writing_skill(name) {
        current.note_work();
        current.turn.changed = true;
    }
}
