//! How each row moves the timeline on.

use super::Rules;
mod calls;
mod commands;
mod requests;

use super::model::{Ending, Request, RequestKind, Turn};
use super::open_turn::{OpenTurn, Saving, Wrap};
use super::replies::Said;
use super::requests::{prompt_id, turn_id};
use super::timeline::Timeline;
use crate::Error;
use crate::transcript::Listener;
use crate::transcript::event::{Author, Closing, Event, Row, SHELL_INPUT, Tool};

/// Applies rows to a timeline.
pub(crate) struct Builder<'a> {
    pub timeline: &'a mut Timeline,
    pub rules: &'a Rules,
    /// The row being heard is the main thread's.
    pub main: bool,
    /// Why some subagents' rows were not heard.
    pub missed: Vec<Error>,
    /// Of the row being heard, so that it is hashed once.
    prompt_id: Option<String>,
    sink: &'a mut dyn FnMut(Turn),
    checkout_of: fn(&str) -> Option<String>,
}

impl Listener for Builder<'_> {
    fn miss(&mut self, cause: Error) {
        self.missed.push(cause);
    }

    fn hear(&mut self, mut row: Row) {
        let main = row.author == Author::Main;
        self.main = main;
        self.prompt_id = prompt_id(&row);
        if main
            && self.timeline.requests.is_repeat(&row, self.prompt_id.as_deref(), self.timeline.now)
        {
            return;
        }
        self.timeline.now = row.at.unwrap_or(self.timeline.now);
        if let Some(cwd) = &row.cwd {
            self.timeline.places.enter(cwd, main, self.rules, self.checkout_of);
        }
        let mut changed = false;
        for event in std::mem::take(&mut row.events) {
            changed |= if main { self.apply(event, &row) } else { self.delegated(event, &row) };
        }
        if changed {
            self.timeline.revise();
        }
        if main {
            self.note_row(row);
        }
    }
}

impl<'a> Builder<'a> {
    /// `checkout_of` finds the checkout around a folder, which is all that is asked of the disk.
    pub(crate) fn new(
        timeline: &'a mut Timeline,
        rules: &'a Rules,
        sink: &'a mut dyn FnMut(Turn),
        checkout_of: fn(&str) -> Option<String>,
    ) -> Self {
        Self { timeline, rules, main: true, missed: Vec::new(), prompt_id: None, sink, checkout_of }
    }

    /// A turn that can take more, with its clock moved on.
    pub(super) fn make_room(&mut self, row: &Row) -> &mut OpenTurn {
        if self.timeline.current.as_ref().is_none_or(OpenTurn::is_full) {
            if let Some(full) = &mut self.timeline.current {
                full.replies.end(Ending::Finished);
                self.timeline.revise();
            }
            self.open(Request::default(), row);
        }
        let now = self.timeline.now;
        let current = self.timeline.current();
        current.last_at = current.last_at.max(now);
        current
    }

    pub(super) fn open(&mut self, request: Request, row: &Row) {
        let id = self.prompt_id.take().or_else(|| row.id.as_deref().map(turn_id));
        self.timeline.open(request, id).into_iter().for_each(&mut *self.sink);
    }

    fn note_row(&mut self, row: Row) {
        let state = &mut self.timeline.state;
        state.session_id = row.session_id.or(state.session_id.take());
        state.root = state.root.take().or_else(|| row.id.clone());
        state.through = row.id.or(state.through.take());
        if state.cwd.is_none() {
            state.cwd = row.cwd.as_ref().map(|cwd| self.rules.name(cwd));
        }
        if let Some(branch) = row.branch.as_ref().filter(|_| row.branch != state.branch) {
            state.branch = Some(self.rules.name(branch)).filter(|branch| branch != "HEAD");
        }
        state.unattended = row.unattended.unwrap_or(state.unattended);
    }

    /// Only a subagent's tool calls count. Returns whether the open turn may have changed.
    fn delegated(&mut self, event: Event, row: &Row) -> bool {
        match event {
            Event::Called { id, tool } => {
                self.called(id, tool, row);
                false
            }
            Event::Returned(returned) => self.returned(returned, row),
            Event::BackgroundEnded(end) => self.ended_in_background(end, row),
            _ => false,
        }
    }

    /// Returns whether the open turn may have changed.
    fn apply(&mut self, event: Event, row: &Row) -> bool {
        match event {
            Event::Prompt(text) => self.request(RequestKind::Typed, &text, row),
            Event::Image => self.request(RequestKind::Image, "", row),
            Event::Delivered { sender, text } => self.delivered(sender, &text, row),
            Event::Retracted => return self.retract(),
            Event::NotTyped(text) => return self.not_typed(&text),
            Event::CarriedPlan(plan) => self.request(RequestKind::CarriedPlan, &plan, row),
            Event::SlashCommand { name, args } => {
                self.request(RequestKind::SlashCommand, &format!("/{name} {args}"), row);
            }
            Event::ShellInput(command) => {
                self.request(RequestKind::ShellInput, &format!("!{command}"), row);
                let tool = Tool::Shell { command, powershell: false, dir: None };
                self.called(SHELL_INPUT.to_owned(), tool, row);
            }
            Event::FollowUp(text) => return self.follow_up(&text, false, row),
            Event::Dequeued { absorbed, text } => {
                let text = self.timeline.requests.dequeue(text.map(|text| self.rules.typed(&text)));
                return text
                    .filter(|_| absorbed)
                    .is_some_and(|text| self.follow_up(&text, true, row));
            }
            Event::Said { message, text, closing } => {
                self.answer_cue(row);
                return self.said(Said { message, text: self.rules.prose(&text), closing }, row);
            }
            Event::Called { id, mut tool } => {
                if let Tool::Plan(plan) = &mut tool
                    && plan.is_empty()
                {
                    plan.clone_from(&self.timeline.plan);
                }
                self.answer_cue(row);
                self.make_room(row).answered = true;
                self.called(id, tool, row);
            }
            Event::Returned(returned) => return self.returned(returned, row),
            Event::BackgroundEnded(end) => return self.ended_in_background(end, row),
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
        let (timeline, rules) = (&mut *self.timeline, self.rules);
        match event {
            Event::Enqueued(text) => timeline.requests.enqueue(text.map(|text| rules.typed(&text))),
            Event::Cue { sender, text } => self.cued(sender, &text),
            Event::PlanEdited { old: None, new } => timeline.plan = rules.prose(&new),
            Event::PlanEdited { old: Some(old), new } => {
                timeline.plan = rules.prose(&timeline.plan.replacen(&old, &new, 1));
            }
            Event::QueueWithdrawn => timeline.requests.withdraw_queue(),
            Event::RewoundTo(row) => timeline.requests.rewind_to(&row),
            Event::RewoundBy(count) => timeline.requests.rewind_by(count),
            Event::CustomTitle(title) => timeline.titles.set_custom(&rules.prose(&title)),
            Event::ClientTitle(title) => timeline.titles.set_client(&rules.prose(&title)),
            Event::Summary { about, text }
                if [&timeline.state.through, &timeline.last_reply_row]
                    .iter()
                    .any(|row| row.as_ref() == Some(&about)) =>
            {
                timeline.titles.set_client(&rules.prose(&text));
            }
            _ => {}
        }
    }

    fn said(&mut self, mut said: Said, row: &Row) -> bool {
        if said.text.is_empty() || self.timeline.current.as_ref().is_some_and(OpenTurn::is_muted) {
            return false;
        }
        // The rows have caught up, and an early word must not stray into a later turn.
        self.timeline.early.take_if(|_| said.closing != Closing::No);
        self.timeline.last_reply_row.clone_from(&row.id);
        let current = self.make_room(row);
        current.answered = true;
        if said.closing == Closing::Yes {
            current.settle_wrap();
        }
        if current.wrap != Wrap::No {
            said.closing = Closing::No;
        }
        !current.is_muted() && current.replies.say(said)
    }

    fn woken(&mut self, by_wrapup: bool) -> bool {
        self.timeline.requests.cue = None;
        let before = self.timeline.open_turn();
        let Some(current) = &mut self.timeline.current else { return false };
        if current.is_command() && !current.answered && !current.worked {
            // What follows is no answer to that command.
            (current.turn.request, current.saving) = (Request::default(), Saving::No);
        }
        current.replies.wake();
        current.aside = by_wrapup;
        if let Some(early) = self.timeline.early.take() {
            self.timeline.promise(early);
        }
        self.timeline.open_turn() != before
    }

    fn ended(&mut self, ending: Ending) -> bool {
        let Some(current) = &mut self.timeline.current else { return false };
        let before = (current.replies.ending(), current.wrap);
        current.settle_wrap();
        current.replies.end(if current.is_muted() { Ending::Finished } else { ending });
        (current.replies.ending(), current.wrap) != before
    }
}
