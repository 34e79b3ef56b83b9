//! Handoffs: one running record for a piece of work, in the store and in each memory.
//!
//! The store holds the original. One lock covers every write on this machine, since projects can
//! share a memory.

pub mod browse;
mod compose;
mod forget;
mod git_state;
pub mod history;
pub mod label;
pub(crate) mod latest;
pub mod memories;
mod places;
mod plan;
mod record;
pub mod reindex;
pub mod reload;
pub mod save;
mod work;

pub use forget::forget;
pub(crate) use forget::{holders, with_every_memory};

use crate::base::{files, hash};
use crate::session::Session;
use crate::session::Workspace;
use crate::store::state::sessions::Record;
use crate::store::{Lock, LockWait};
use crate::{Env, Result};

/// The lock to hold while changing any labelled document.
pub fn lock(env: &Env) -> Result<Lock> {
    Lock::named(env, "labelled checkpoints", LockWait::Command)
}

/// The project here. Outside git, a subfolder of the running session's project is that project.
pub fn workspace(env: &Env) -> Result<Workspace<'_>> {
    let record = Session::current_id(env).and_then(|id| Record::read(env, &hash::token(id)));
    let encloses = |record: &Record| {
        files::landing_place(&env.cwd).starts_with(&record.project_root)
            && Workspace::checkout_of(&env.cwd).is_none()
    };
    match record.filter(encloses) {
        Some(record) => Workspace::at(env, &record.project_root),
        None => Workspace::here(env),
    }
}
