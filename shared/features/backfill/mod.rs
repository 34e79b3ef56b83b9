//! Logs for the sessions that no hook saw: one by hand, all by a sweep, and the same on every machine.
//!
//! A transcript becomes a log through the hooks' own fold, turn by turn and by id, so whatever is
//! recovered twice is stored once.

mod past_session;
mod project_cache;
pub mod prose;
mod rebuild;
pub(crate) mod renumber;
pub mod review;
mod scope;
pub mod select;
mod services;
pub mod sweep;

pub use past_session::{Facts, PastSession, State};
pub use project_cache::ProjectCache;
pub use rebuild::Rebuilt;
