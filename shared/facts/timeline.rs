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
use super::title::Titles;
use super::uncommitted::Uncommitted;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Timeline {
    /// As of the turns that have closed; [`Self::standing`] adds the rest.
    pub(super) standing: SessionState,
    pub(super) draft: Option<OpenTurn>,
    pub(super) calls: Vec<Call>,
    pub(super) titles: Titles,
    pub(super) places: Places,
    pub(super) tasks: Tasks,
    pub(super) checks: Checks,
    pub(super) uncommitted: Uncommitted,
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
    pub fn open_turn(&self) -> Option<Turn> {
        Some(self.turn_of(self.draft.clone()?))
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

    fn turn_of(&self, draft: OpenTurn) -> Turn {
        let mut turn = draft.into_turn();
        self.add_unfinished(&mut turn);
        turn.tasks.extend(self.tasks.going_stale());
        turn
    }

    pub fn standing(&self) -> SessionState {
        let (mut standing, mut titles) = (self.standing.clone(), self.titles.clone());
        if let Some(draft) = &self.draft {
            count_turn(draft, &mut standing, &mut titles);
            standing.changed |= self.has_unfinished_change();
        }
        standing.unattended &= !standing.is_conversation();
        standing.title = titles.best(standing.branch.as_deref());
        standing.checkout = self.places.latest_checkout();
        self.checks.describe(&mut standing);
        standing.uncommitted = self.uncommitted.shown(&self.places);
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

    pub(super) fn promise(&mut self, promise: Promise) {
        let Some(draft) = &mut self.draft else {
            self.early = Some(promise).filter(|promise| promise.reply.is_some());
            return;
        };
        draft.settle_wrap();
        if draft.is_muted() {
            return draft.speech.end(Ending::Finished);
        }
        self.early = draft.speech.promise(promise);
        draft.answered |= self.early.is_none() && !draft.speech.clone().into_texts().0.is_empty();
    }

    fn revise_since(&mut self, before: Option<Turn>) {
        if self.open_turn() != before {
            self.revise();
        }
    }

    pub(super) fn revise(&mut self) {
        self.rev = (self.rev + 1).max(self.now.timestamp_millis().try_into().unwrap_or(0));
        if let Some(draft) = &mut self.draft {
            draft.turn.rev = self.rev;
        }
    }

    /// The open turn, which `Builder::make_room` has made sure of.
    pub(super) fn draft(&mut self) -> &mut OpenTurn {
        self.draft.get_or_insert_default()
    }

    /// Opens the next turn, and returns the one that this closes.
    pub(super) fn open(&mut self, request: Request, id: Option<String>) -> Option<Turn> {
        let closed = self.draft.take().map(|draft| self.close(draft));
        let unnamed = || format!("{:?} {} {}", self.standing.through, self.now, request.text);
        let id = id.unwrap_or_else(|| requests::turn_id(&unnamed()));
        let previous_at = closed.as_ref().map(|turn| turn.at);
        let turn = Turn { id, at: self.now, previous_at, request, ..Turn::default() };
        let (last_at, near_wrapup) = (self.now, self.wrapped);
        self.draft = Some(OpenTurn { turn, last_at, near_wrapup, ..OpenTurn::default() });
        closed
    }

    fn close(&mut self, draft: OpenTurn) -> Turn {
        count_turn(&draft, &mut self.standing, &mut self.titles);
        self.wrapped = draft.wrap != Wrap::No || self.wrapped && !draft.worked;
        let answered = draft.answered;
        let turn = self.turn_of(draft);
        self.standing.changed |= turn.changed;
        if !turn.housekeeping {
            self.tasks.next_turn();
            self.requests.note_reply(turn.replies.last());
        } else if answered {
            self.requests.note_reply(None);
        }
        turn
    }
}

fn count_turn(draft: &OpenTurn, standing: &mut SessionState, titles: &mut Titles) {
    if draft.is_housekeeping() {
        return;
    }
    standing.started.get_or_insert(draft.turn.at);
    standing.ended = standing.ended.max(Some(draft.last_at));
    standing.changed |= draft.turn.changed;
    let kind = draft.turn.request.kind;
    standing.typed_turns += u32::from(kind.is_prompt() || kind == RequestKind::SlashCommand);
    if draft.saving != Saving::No && draft.answered {
        standing.saved_by_skill = true;
    } else if draft.turn.changed {
        standing.saved_by_skill = false;
    }
    if !draft.own_skill {
        titles.offer_request(&draft.turn.request, draft.turn.pastes.first());
    }
}
