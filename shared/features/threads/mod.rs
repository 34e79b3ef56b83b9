//! Work that spans sessions, and the habit of closing it.
//!
//! A thread is the snapshots of one slug in `pause/`. Every change to that folder is made under
//! the threads' lock, which may be taken under a session's lock and never the other way round.

pub mod closing;
mod compose;
pub mod finalize;
mod half_closed;
pub mod overview;
pub mod pause;
pub mod resume;
pub(crate) mod since;
mod slug;
pub mod stats;
mod thread;

pub use slug::Slug;
pub use thread::{Snapshot, Thread, snapshots};
