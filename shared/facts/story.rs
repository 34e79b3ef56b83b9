//! The session so far, and how each event moves it on.

use serde::{Deserialize, Serialize};

use super::calls::Call;
use super::checks::Checks;
use super::draft::{Draft, Saving, Wrap};
use super::model::{DecisionKind, Ending, Request, RequestKind, Standing, Time, Turn};
use super::places::Places;
use super::rules::{self, Rules};
use super::speech::{Promise, Said};
use super::tasks::Tasks;
use super::title::Titles;
use super::{keep_last, references, wording};
use crate::base::{hash, text};
use crate::transcript::Listener;
use crate::transcript::event::{Author, Closing, Event, Row, SHELL_INPUT, Tool};

/// How far back a rewind or a repeated row is recognised.
const RECENT_REQUESTS: usize = 24;
const MAX_QUEUED: usize = 16;
/// How much of a reply is searched for the option that the next request picks.
const ANSWERED_CHARS: usize = 4000;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Story {
    /// As of the turns that have closed; [`Self::standing`] adds the rest.
    pub(super) standing: Standing,
    pub(super) draft: Option<Draft>,
    pub(super) calls: Vec<Call>,
    pub(super) titles: Titles,
    pub(super) places: Places,
    pub(super) tasks: Tasks,
    pub(super) checks: Checks,
    /// The time of the row being read, or of the last one that had a time.
    pub(super) now: Time,
    rev: u64,
    queue: Vec<Option<String>>,
    /// The latest requests, as turn id and a hash of the parent row's id.
    requests: Vec<(String, Option<String>)>,
    /// Turns that were taken back, until the next request is told of them.
    rewound: Vec<String>,
    /// Rows are being repeated, up to this time.
    repeating_until: Option<Time>,
    /// A hook's word on a turn whose first row is not on disk yet.
    early: Option<Promise>,
    /// The last reply, kept while commands stand between it and the next request.
    last_reply: Option<String>,
    last_reply_row: Option<String>,
    /// The session was saved, and nothing but housekeeping followed.
    wrapped: bool,
}

/// A story that is being told rows.
pub struct Telling<'a> {
    pub story: &'a mut Story,
    pub rules: &'a Rules,
    pub sink: &'a mut dyn FnMut(Turn),
    pub checkout_of: fn(&str) -> Option<String>,
}

impl Story {
    pub fn open_turn(&self) -> Option<Turn> {
        let mut turn = self.draft.as_ref()?.present();
        self.add_unfinished(&mut turn);
        turn.tasks.extend(self.tasks.going_stale());
        Some(turn)
    }

    pub fn standing(&self) -> Standing {
        let (mut standing, mut titles) = (self.standing.clone(), self.titles.clone());
        if let Some(draft) = &self.draft {
            count_turn(draft, &mut standing, &mut titles);
            standing.changed |= self.has_unfinished_change();
        }
        standing.title = titles.best(standing.branch.as_deref());
        standing.checkout = self.places.latest_checkout();
        self.checks.describe(&mut standing);
        standing
    }

    pub fn end_turn(&mut self, ending: Ending, reply: Option<String>) {
        let before = self.open_turn();
        self.early = None;
        self.promise(Promise { ending, reply });
        self.revise_since(before);
    }

    pub fn mark_wrapped(&mut self) {
        let (before, seen) = (self.open_turn(), self.is_saving());
        self.wrapped = true;
        if let Some(draft) = &mut self.draft
            && (seen || !draft.speech.is_over())
            && draft.wrap != Wrap::Yes
        {
            draft.speech.pause();
            draft.near_wrapup = true;
            draft.wrap = if seen { Wrap::Yes } else { Wrap::Announced { worked_since: false } };
        }
        self.revise_since(before);
    }

    fn promise(&mut self, promise: Promise) {
        let Some(draft) = &mut self.draft else {
            self.early = Some(promise).filter(|promise| promise.reply.is_some());
            return;
        };
        draft.settle_wrap();
        if draft.is_muted() {
            return draft.speech.end(Ending::Finished);
        }
        self.early = draft.speech.promise(promise);
        draft.answered |= self.early.is_none() && !draft.speech.texts().0.is_empty();
    }

    fn revise_since(&mut self, before: Option<Turn>) {
        if self.open_turn() != before {
            self.revise();
        }
    }

    fn revise(&mut self) {
        self.rev = (self.rev + 1).max(self.now.timestamp_millis().try_into().unwrap_or(0));
        if let Some(draft) = &mut self.draft {
            draft.turn.rev = self.rev;
        }
    }

    /// The open turn, which [`Telling::make_room`] has made sure of.
    pub(super) fn draft(&mut self) -> &mut Draft {
        self.draft.get_or_insert_default()
    }

    fn rewind_to(&mut self, index: Option<usize>) {
        let taken = self.requests.drain(index.unwrap_or(self.requests.len())..);
        self.rewound.extend(taken.map(|(id, _)| id));
    }
}

fn count_turn(draft: &Draft, standing: &mut Standing, titles: &mut Titles) {
    if draft.is_housekeeping() {
        return;
    }
    standing.started.get_or_insert(draft.turn.at);
    standing.ended = standing.ended.max(Some(draft.last_at));
    standing.changed |= draft.turn.changed;
    if draft.saving != Saving::No && draft.answered {
        standing.saved_by_skill = true;
    } else if draft.turn.changed {
        standing.saved_by_skill = false;
    }
    if !draft.own_skill {
        titles.offer_request(&draft.turn.request);
    }
}

fn turn_id(row_id: &str) -> String {
    hash::prefix(row_id, 12)
}

impl Listener for Telling<'_> {
    fn wants(&self, call: &str) -> bool {
        self.story.calls.iter().any(|pending| pending.id == call && pending.needs_output())
    }

    fn hear(&mut self, mut row: Row) {
        let main = row.author == Author::Main;
        if main && self.is_repeat(&row) {
            return;
        }
        self.story.now = row.at.unwrap_or(self.story.now);
        if let Some(cwd) = &row.cwd {
            self.story.places.enter(cwd, main, self.rules, self.checkout_of);
        }
        let mut changed = false;
        for event in std::mem::take(&mut row.events) {
            changed |= if main { self.apply(event, &row) } else { self.delegated(event, &row) };
        }
        if changed {
            self.story.revise();
        }
        if main {
            self.note_row(row);
        }
    }
}

impl Telling<'_> {
    /// Some clients write earlier rows again on resuming. That starts with a request already seen.
    fn is_repeat(&mut self, row: &Row) -> bool {
        let story = &mut *self.story;
        if let (Some(id), [Event::Prompt(_)]) = (&row.id, &row.events[..]) {
            let id = turn_id(id);
            if story.requests.iter().any(|(seen, _)| *seen == id) {
                story.repeating_until = story.repeating_until.or(Some(story.now));
            }
        }
        story.repeating_until.take_if(|until| row.at > Some(*until));
        story.repeating_until.is_some() && row.at.is_some()
    }

    fn note_row(&mut self, row: Row) {
        let standing = &mut self.story.standing;
        if row.session_id.is_some() {
            standing.session_id = row.session_id;
        }
        if row.id.is_some() {
            standing.root = standing.root.take().or_else(|| row.id.clone());
            standing.through = row.id;
        }
        if standing.cwd.is_none() {
            standing.cwd = row.cwd.map(|cwd| self.rules.name(&cwd));
        }
        if let Some(branch) = row.branch.filter(|branch| Some(branch) != standing.branch.as_ref()) {
            standing.branch = Some(self.rules.name(&branch)).filter(|branch| branch != "HEAD");
        }
        standing.unattended = row.unattended.unwrap_or(standing.unattended);
    }

    /// Of a subagent only the deeds count. Returns whether the open turn may have changed.
    fn delegated(&mut self, event: Event, row: &Row) -> bool {
        match event {
            Event::Called { id, tool } => {
                self.called(id, tool, row);
                false
            }
            Event::Returned(returned) => self.returned(returned, row),
            _ => false,
        }
    }

    /// Returns whether the open turn may have changed.
    fn apply(&mut self, event: Event, row: &Row) -> bool {
        match event {
            Event::Prompt(text) => self.request(RequestKind::Typed, &text, row),
            Event::CarriedPlan(plan) => self.request(RequestKind::CarriedPlan, &plan, row),
            Event::SlashCommand { name, args } => {
                self.request(RequestKind::SlashCommand, &format!("/{name} {args}"), row);
            }
            Event::ShellInput(command) => {
                self.request(RequestKind::ShellInput, &format!("!{command}"), row);
                let tool = Tool::Shell { command, powershell: false, dir: None };
                self.called(SHELL_INPUT.to_owned(), tool, row);
            }
            Event::FollowUp(text) => return self.follow_up(self.rules.prose(&text), false, row),
            Event::Dequeued { absorbed, text } => return self.dequeued(absorbed, text, row),
            Event::Said { message, text, closing } => {
                return self.said(Said { message, text: self.rules.prose(&text), closing }, row);
            }
            Event::Called { id, tool } => {
                self.make_room(row).answered = true;
                self.called(id, tool, row);
            }
            Event::Returned(returned) => return self.returned(returned, row),
            Event::Woken { by_wrapup } => return self.woken(by_wrapup),
            Event::Ended => return self.ended(Ending::Finished),
            Event::Interrupted => return self.ended(Ending::Interrupted),
            Event::ApiError => return self.ended(Ending::ApiError),
            event => {
                self.note_aside(event);
                return false;
            }
        }
        true
    }

    /// The events that belong to no turn.
    fn note_aside(&mut self, event: Event) {
        let (story, rules) = (&mut *self.story, self.rules);
        match event {
            Event::Enqueued(text) => {
                story.queue.push(text.map(|text| rules.prose(&text)));
                keep_last(&mut story.queue, MAX_QUEUED);
            }
            Event::QueueWithdrawn => story.queue.clear(),
            Event::RewoundTo(row) => {
                let id = turn_id(&row);
                story.rewind_to(story.requests.iter().position(|(seen, _)| *seen == id));
            }
            Event::RewoundBy(count) => {
                story.rewind_to(Some(story.requests.len().saturating_sub(count)));
            }
            Event::CustomTitle(title) => story.titles.set_custom(&rules.prose(&title)),
            Event::ClientTitle(title) => story.titles.set_client(&rules.prose(&title)),
            Event::Summary { about, text }
                if [&story.standing.through, &story.last_reply_row]
                    .iter()
                    .any(|row| row.as_ref() == Some(&about)) =>
            {
                story.titles.set_client(&rules.prose(&text));
            }
            _ => {}
        }
    }

    fn request(&mut self, kind: RequestKind, text: &str, row: &Row) {
        let request = Request { kind, text: self.rules.prose(text) };
        let references = references::in_text(&request.text, self.rules);
        self.open(request, row);
        let story = &mut *self.story;
        story.calls.retain(Call::outlives_turn);
        let parent = row.parent.as_ref().map(|parent| hash::prefix(parent, 8));
        let sibling = story.requests.iter().position(|(_, seen)| seen.is_some() && *seen == parent);
        story.rewind_to(sibling);
        let draft = story.draft.get_or_insert_default();
        story.requests.push((draft.turn.id.clone(), parent));
        keep_last(&mut story.requests, RECENT_REQUESTS);
        draft.refer(references);
        if !draft.is_command() {
            draft.turn.replaces = std::mem::take(&mut story.rewound);
            let answered = story.last_reply.take().filter(|_| draft.turn.replaces.is_empty());
            if let Some(reply) = answered.filter(|_| wording::is_short(&draft.turn.request.text)) {
                draft.turn.in_reply_to = Some(wording::end_of(&reply));
                let option = wording::chosen_option(&draft.turn.request.text, &reply);
                option.into_iter().for_each(|option| draft.decide(DecisionKind::Choice { option }));
            }
        }
        keep_last(&mut story.rewound, RECENT_REQUESTS);
        if let Some(name) = wording::skill_called(text).filter(|_| kind != RequestKind::CarriedPlan)
        {
            draft.own_skill = rules::is_own_skill(name);
            if self.rules.is_saving_skill(name) {
                draft.saving = Saving::Skill;
            }
            if self.rules.is_writing_skill(name) {
                draft.note_work();
                draft.turn.changed = true;
            }
        }
        if let Some(early) = story.early.take_if(|_| !draft.is_command() || draft.own_skill) {
            story.promise(early);
        }
    }

    /// Closes the open turn and opens the next.
    fn open(&mut self, request: Request, row: &Row) {
        let story = &mut *self.story;
        let closed = story.open_turn();
        let previous_at = closed.as_ref().map(|turn| turn.at);
        if let (Some(turn), Some(draft)) = (closed, story.draft.take()) {
            count_turn(&draft, &mut story.standing, &mut story.titles);
            story.standing.changed |= turn.changed;
            story.wrapped = draft.wrap != Wrap::No || story.wrapped && !draft.worked;
            if !turn.housekeeping {
                story.tasks.next_turn();
            }
            if draft.answered || !turn.housekeeping {
                let reply = turn.replies.last().filter(|_| !turn.housekeeping);
                story.last_reply =
                    reply.map(|reply| text::tail(reply, ANSWERED_CHARS).into_owned());
            }
            (self.sink)(turn);
        }
        let unnamed = || format!("{:?} {} {}", story.standing.through, story.now, request.text);
        let id = turn_id(&row.id.clone().unwrap_or_else(unnamed));
        let turn = Turn { id, at: story.now, previous_at, request, ..Turn::default() };
        let (last_at, near_wrapup) = (story.now, story.wrapped);
        story.draft = Some(Draft { turn, last_at, near_wrapup, ..Draft::default() });
    }

    /// A turn that can take more, with its clock moved on.
    pub(super) fn make_room(&mut self, row: &Row) -> &mut Draft {
        if self.story.draft.as_ref().is_none_or(Draft::is_full) {
            if let Some(full) = &mut self.story.draft {
                full.speech.end(Ending::Finished);
                self.story.revise();
            }
            self.open(Request::default(), row);
        }
        let now = self.story.now;
        let draft = self.story.draft();
        draft.last_at = draft.last_at.max(now);
        draft
    }

    fn dequeued(&mut self, absorbed: bool, text: Option<String>, row: &Row) -> bool {
        let (queue, named) = (&mut self.story.queue, text.map(|text| self.rules.prose(&text)));
        // An entry that is not named is the oldest that a person typed, else the oldest.
        let index = match &named {
            Some(_) => queue.iter().position(|entry| *entry == named),
            None => queue.iter().position(Option::is_some).or((!queue.is_empty()).then_some(0)),
        };
        let entry = index.and_then(|index| queue.remove(index));
        named.or(entry).filter(|_| absorbed).is_some_and(|text| self.follow_up(text, true, row))
    }

    /// One follow-up may be recorded twice: as it leaves the queue, and as an attachment.
    fn follow_up(&mut self, text: String, from_queue: bool, row: &Row) -> bool {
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

    fn said(&mut self, mut said: Said, row: &Row) -> bool {
        if said.text.is_empty() || self.story.draft.as_ref().is_some_and(Draft::is_muted) {
            return false;
        }
        self.story.early.take_if(|early| early.is_kept_by(&said.text));
        self.story.last_reply_row.clone_from(&row.id);
        let draft = self.make_room(row);
        draft.answered = true;
        if said.closing == Closing::Yes {
            draft.settle_wrap();
        }
        if draft.wrap != Wrap::No {
            said.closing = Closing::No;
        }
        !draft.is_muted() && draft.speech.say(said)
    }

    fn woken(&mut self, by_wrapup: bool) -> bool {
        let before = self.story.open_turn();
        let Some(draft) = &mut self.story.draft else { return false };
        if draft.is_command() && !draft.answered && !draft.worked {
            // What follows is no answer to that command.
            (draft.turn.request, draft.saving) = (Request::default(), Saving::No);
        }
        draft.speech.wake();
        draft.aside = by_wrapup;
        if let Some(early) = self.story.early.take() {
            self.story.promise(early);
        }
        self.story.open_turn() != before
    }

    fn ended(&mut self, ending: Ending) -> bool {
        let Some(draft) = &mut self.story.draft else { return false };
        let before = (draft.speech.ending(), draft.wrap);
        draft.settle_wrap();
        draft.speech.end(if draft.is_muted() { Ending::Finished } else { ending });
        (draft.speech.ending(), draft.wrap) != before
    }
}
