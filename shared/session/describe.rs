//! The keys and the state that describe a session in its checkpoints and its log.

use std::path::Path;

use chrono::Local;

use super::Session;
use crate::base::hash;
use crate::facts::FullRead;
use crate::facts::model::{SessionState, Turn};
use crate::log::session_log::Status;
use crate::log::{Document, Frontmatter, evidence, state};
use crate::store::Checkout;
use crate::store::state::sessions::StoredTurns;

impl Session<'_> {
    /// The keys that say whose files these are.
    pub(super) fn facts_front(&self, root: Option<&str>, stored: &StoredTurns) -> Frontmatter {
        let mut front = self.identity_front();
        root.into_iter().for_each(|root| front.set_root(root));
        stored.parent.iter().for_each(|parent| front.set_forked_from(parent));
        front
    }

    pub(super) fn identity_front(&self) -> Frontmatter {
        let mut front = Frontmatter::default();
        if let Some(id) = &self.record.session_id {
            front.set_session(self.record.client, id);
        }
        front.set_unattended(!self.record.attended);
        self.record.continued_from.iter().for_each(|token| front.set_continued_from(token));
        front
    }
}

/// A transcript's facts as the log that they would make.
pub fn document_of(read: &FullRead, session_id: &str) -> Document {
    let turns: Vec<&Turn> = read.turns.iter().filter(|turn| !turn.housekeeping).collect();
    let date = read.state.started.unwrap_or_default().with_timezone(&Local).date_naive();
    let mut front = Frontmatter::default();
    front.set_session(read.client, session_id);
    front.set_changed(read.state.changed);
    let state = turns.last().map(|last| state_of(&front, &read.state, last));
    let mut log = Document::new_log(&hash::token(session_id), date, Status::Recovered);
    log.set_number(date, 1);
    log.absorb(turns.iter().map(|turn| evidence::of_turn(turn)).chain(state).collect());
    log.tidy_actions();
    log
}

pub(super) fn state_of(identity: &Frontmatter, now: &SessionState, last: &Turn) -> Document {
    let mut state = Document { front: identity.clone(), ..state::of_session(now, last) };
    describe(&mut state.front, now);
    if let Some(started) = now.started {
        state.front.set_started(started.with_timezone(&Local));
    }
    state
}

/// Writes down what the session is about, and how far it has been captured.
pub(super) fn describe(front: &mut Frontmatter, now: &SessionState) {
    front.describe(now, now.checkout.as_deref().is_some_and(is_worktree));
}

/// Of a checkout that has been removed, only the name can tell.
fn is_worktree(root: &str) -> bool {
    match Checkout::at(Path::new(root)) {
        Some(checkout) => checkout.is_worktree(),
        None => root.contains("worktree") && !Path::new(root).exists(),
    }
}
