//! A request opens a turn, and a follow-up joins the open one.

use super::Telling;
use crate::base::hash;
use crate::facts::calls::Call;
use crate::facts::draft::{Draft, Saving, Wrap};
use crate::facts::model::{Request, RequestKind};
use crate::facts::rules::{self, Rules};
use crate::facts::{references, wording};
use crate::transcript::event::Row;

impl Telling<'_> {
    pub(super) fn request(&mut self, kind: RequestKind, text: &str, row: &Row) {
        self.open(Request { kind, text: self.rules.prose(text) }, row);
        let story = &mut *self.story;
        story.calls.retain(Call::outlives_turn);
        let draft = story.draft.get_or_insert_default();
        draft.refer(references::in_text(&draft.turn.request.text, self.rules));
        if !draft.is_command() {
            story.requests.place(draft, row.parent.as_deref());
        }
        if let Some(name) = wording::skill_called(text) {
            note_skill(draft, name, self.rules);
        }
        if let Some(early) = story.early.take_if(|_| !draft.is_command() || draft.own_skill) {
            story.promise(early);
        }
    }

    /// One follow-up may be recorded twice: as it leaves the queue, and as an attachment.
    /// Returns whether it is new.
    pub(super) fn follow_up(&mut self, text: String, from_queue: bool, row: &Row) -> bool {
        let twin = (hash::prefix(&text, 8), !from_queue);
        if let Some(draft) = &mut self.story.draft
            && let Some(index) = draft.unpaired.iter().position(|seen| *seen == twin)
        {
            draft.unpaired.remove(index);
            return false;
        }
        let references = references::in_text(&text, self.rules);
        let draft = self.make_room(row);
        draft.unpaired.push((twin.0, from_queue));
        draft.refer(references);
        if draft.is_muted() && !wording::is_goodbye(&text) {
            (draft.aside, draft.wrap) = (false, Wrap::No);
        }
        draft.turn.follow_ups.push(text);
        true
    }
}

fn note_skill(draft: &mut Draft, name: &str, rules: &Rules) {
    draft.own_skill = rules::is_own_skill(name);
    if rules.is_saving_skill(name) {
        draft.saving = Saving::Skill;
    }
    if rules.is_writing_skill(name) {
        draft.note_work();
        draft.turn.changed = true;
    }
}
