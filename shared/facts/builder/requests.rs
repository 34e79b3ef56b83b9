//! A request opens a turn, and a follow-up joins the open one.

use super::Builder;
use crate::base::hash;
use crate::facts::calls::Call;
use crate::facts::model::{Request, RequestKind};
use crate::facts::open_turn::{OpenTurn, Saving, Wrap};
use crate::facts::rules::{self, Rules};
use crate::facts::{cues, references};
use crate::transcript::event::Row;

impl Builder<'_> {
    pub(super) fn request(&mut self, kind: RequestKind, text: &str, row: &Row) {
        self.open(Request { kind, text: self.rules.prose(text) }, row);
        let timeline = &mut *self.timeline;
        timeline.calls.retain(Call::outlives_turn);
        let draft = timeline.draft.get_or_insert_default();
        draft.refer(references::in_text(&draft.turn.request.text, self.rules));
        if !draft.is_command() {
            timeline.requests.place(draft, row.parent.as_deref());
        }
        if let Some(name) = cues::skill_called(text) {
            note_skill(draft, name, self.rules);
        }
        if let Some(early) = timeline.early.take_if(|_| !draft.is_command() || draft.own_skill) {
            timeline.promise(early);
        }
    }

    /// One follow-up may be recorded twice: as it leaves the queue, and as an attachment.
    /// Returns whether it is new.
    pub(super) fn follow_up(&mut self, text: String, from_queue: bool, row: &Row) -> bool {
        let twin = (hash::prefix(&text, 8), !from_queue);
        if let Some(draft) = &mut self.timeline.draft
            && let Some(index) = draft.unpaired.iter().position(|seen| *seen == twin)
        {
            draft.unpaired.remove(index);
            return false;
        }
        let references = references::in_text(&text, self.rules);
        let draft = self.make_room(row);
        draft.unpaired.push((twin.0, from_queue));
        draft.refer(references);
        if draft.is_muted() && !cues::is_goodbye(&text) {
            (draft.aside, draft.wrap) = (false, Wrap::No);
        }
        draft.turn.follow_ups.push(text);
        true
    }
}

fn note_skill(draft: &mut OpenTurn, name: &str, rules: &Rules) {
    draft.own_skill = rules::is_own_skill(name);
    if rules.is_saving_skill(name) {
        draft.saving = Saving::Skill;
    }
    if rules.is_writing_skill(name) {
        draft.note_work();
        draft.turn.changed = true;
    }
}
