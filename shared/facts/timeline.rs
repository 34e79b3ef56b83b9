//! The session so far: what is remembered of it, and how it looks at any moment.

use serde::{Deserialize, Serialize};

use super::calls::{Action, Call};
use super::checks::Checks;
use super::model::{Ending, Request, RequestKind, SessionState, Time, Turn};
use super::open_turn::{OpenTurn, Saving, Wrap};
use super::places::Places;
use super::replies::Promise;
use super::requests::{self, Requests};
use super::tasks::Tasks;
use super::tip::Tip;
use super::title::Titles;
use super::uncommitted::Uncommitted;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Timeline {
    /// As of the turns that have closed; [`Self::state`] adds the rest.
    #[serde(rename = "standing")]
    pub(super) state: SessionState,
    #[serde(rename = "draft")]
    pub(super) current: Option<OpenTurn>,
    pub(super) calls: Vec<Call>,
    pub(super) titles: Titles,
    pub(super) places: Places,
    pub(super) tasks: Tasks,
    pub(super) checks: Checks,
    pub(super) uncommitted: Uncommitted,
    pub(super) tip: Tip,
    /// The time of the row being read, or of the last one that had a time.
    pub(super) now: Time,
    rev: u64,
    pub(super) requests: Requests,
    /// A hook's word on a turn whose first row is not on disk yet.
    pub(super) early: Option<Promise>,
    /// The plan that the model is writing in a file, for a client whose proposal names only the file.
    pub(super) plan: String,
    pub(super) last_reply_row: Option<String>,
    /// The session was saved, and no work followed.
    wrapped: bool,
}

impl Timeline {
    pub(crate) fn open_turn(&self) -> Option<Turn> {
        Some(self.turn_of(self.current.clone()?))
    }

    /// Adds what the calls with no result say.
    fn add_unfinished(&self, turn: &mut Turn) {
        for call in &self.calls {
            if let Some(shell) = call.unfinished_shell() {
                shell.add_unfinished(call.at, &self.checks, turn);
            }
            if matches!(call.action, Action::Question(_) | Action::Plan(_))
                && call.main
                && turn.ending == Ending::CutOff
            {
                turn.ending = Ending::Awaiting;
            }
        }
    }

    fn has_unfinished_change(&self) -> bool {
        self.calls.iter().filter_map(Call::unfinished_shell).any(|shell| shell.analysis.changes)
    }

    /// A `wrapup save` was called and has not returned.
    fn is_saving(&self) -> bool {
        self.calls.iter().any(|call| matches!(&call.action, Action::Shell(shell) if shell.saves))
    }

    fn turn_of(&self, current: OpenTurn) -> Turn {
        let mut turn = current.into_turn();
        self.add_unfinished(&mut turn);
        turn.tasks.extend(self.tasks.going_stale());
        turn
    }

    pub(crate) fn state(&self) -> SessionState {
        let (mut state, mut titles) = (self.state.clone(), self.titles.clone());
        if let Some(current) = &self.current {
            count_turn(current, &mut state, &mut titles);
            state.changed |= self.has_unfinished_change();
        }
        state.unattended &= !state.is_conversation();
        state.title = titles.best(state.branch.as_deref());
        state.checkout = self.places.latest_checkout();
        self.checks.describe(&mut state);
        state.uncommitted = self.uncommitted.shown(&self.places);
        state
    }

    pub(crate) fn end_turn(&mut self, ending: Ending, reply: Option<String>) {
        let before = self.open_turn();
        self.early = None;
        self.promise(Promise { ending, reply });
        self.revise_since(before);
    }

    pub(crate) fn mark_wrapped(&mut self) {
        let (before, seen) = (self.open_turn(), self.is_saving());
        self.wrapped = true;
        if let Some(current) = &mut self.current
            && (seen || !current.replies.is_over())
            && current.wrap != Wrap::Yes
        {
            current.replies.pause();
            current.near_wrapup = true;
            current.wrap = if seen { Wrap::Yes } else { Wrap::Announced { worked_since: false } };
        }
        self.revise_since(before);
    }

    pub(super) fn promise(&mut self, promise: Promise) {
        let Some(current) = &mut self.current else {
            self.early = Some(promise).filter(|promise| promise.reply.is_some());
            return;
        };
        current.settle_wrap();
        if current.is_muted() {
            return current.replies.end(Ending::Finished);
        }
        self.early = current.replies.promise(promise);
        current.answered |=
            self.early.is_none() && !current.replies.clone().into_texts().0.is_empty();
    }

    fn revise_since(&mut self, before: Option<Turn>) {
        if self.open_turn() != before {
            self.revise();
        }
    }

    pub(super) fn revise(&mut self) {
        self.rev = (self.rev + 1).max(self.now.timestamp_millis().try_into().unwrap_or(0));
        if let Some(current) = &mut self.current {
            current.turn.rev = self.rev;
        }
    }

    /// The open turn, which `Builder::make_room` has made sure of.
    pub(super) fn current(&mut self) -> &mut OpenTurn {
        self.current.get_or_insert_default()
    }

    /// Opens the next turn, and returns the one that this closes.
    pub(super) fn open(&mut self, request: Request, id: Option<String>) -> Option<Turn> {
        let closed = self.current.take().map(|current| self.close(current));
        let unnamed = || format!("{:?} {} {}", self.state.through, self.now, request.text);
        let id = id.unwrap_or_else(|| requests::turn_id(&unnamed()));
        let previous_at = closed.as_ref().map(|turn| turn.at);
        let turn = Turn { id, at: self.now, previous_at, request, ..Turn::default() };
        let (last_at, near_wrapup) = (self.now, self.wrapped);
        self.current = Some(OpenTurn { turn, last_at, near_wrapup, ..OpenTurn::default() });
        closed
    }

    fn close(&mut self, current: OpenTurn) -> Turn {
        count_turn(&current, &mut self.state, &mut self.titles);
        self.wrapped = current.wrap != Wrap::No || self.wrapped && !current.worked;
        let answered = current.answered;
        let turn = self.turn_of(current);
        self.state.changed |= turn.changed;
        if !turn.housekeeping {
            self.tasks.next_turn();
            self.requests.note_reply(turn.replies.last());
        } else if answered {
            self.requests.note_reply(None);
        }
        turn
    }
}

fn count_turn(current: &OpenTurn, state: &mut SessionState, titles: &mut Titles) {
    if current.is_housekeeping() {
        return;
    }
    state.started.get_or_insert(current.turn.at);
    state.ended = state.ended.max(Some(current.last_at));
    state.changed |= current.turn.changed;
    let kind = current.turn.request.kind;
    state.typed_turns += u32::from(kind.is_prompt() || kind == RequestKind::SlashCommand);
    if current.saving != Saving::No && current.answered {
        state.saved_by_skill = true;
    } else if current.turn.changed {
        state.saved_by_skill = false;
    }
    if !current.own_skill {
        titles.offer_request(&current.turn.request, current.turn.pastes.first());
    }
}
