//! Streams a client's transcript as events.
//!
//! One module knows each client's format; everything after [`event`] is the same for all. Nothing
//! here redacts, so no state that is stored holds a transcript's text.

mod claude;
mod codex;
pub mod event;
mod find;
mod folders;
mod format;
mod gemini;
mod json;
mod lines;
mod listener;
mod stream;
mod subagents;

pub(crate) use find::all_readable;
pub use find::{Found, all, checkout_of, locate};
pub(crate) use json::mend_surrogates;
pub use listener::{Listener, Progress};
pub(crate) use stream::opening_or_fail;
pub use stream::{Opening, Position, offset_after_row, opening, read_all};
