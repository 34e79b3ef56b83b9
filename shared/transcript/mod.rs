//! Streams a client's transcript as events.
//!
//! One module knows each client's format; everything after [`event`] is the same for all. Nothing
//! here redacts, so no state that is stored holds a transcript's text.

mod claude;
mod codex;
mod drift;
pub mod event;
mod find;
mod folders;
mod format;
mod gemini;
mod json;
mod lines;
mod listener;
mod markup;
mod mentions;
mod opening;
mod source;
mod stream;
mod subagents;

pub(crate) use codex::reply_without_markup;
pub use drift::Survey;
pub use find::{Found, all, checkout_of, locate};
pub(crate) use json::mend_surrogates;
pub use listener::{Listener, Progress};
pub(crate) use mentions::times_of_rows_with;
pub use opening::{Opening, offset_after_row, opening};
pub use stream::{Position, read_all};
