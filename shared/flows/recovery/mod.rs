//! Logs for the sessions that no hook saw: one by hand, all by a sweep, and the same on every machine.
//!
//! A transcript becomes a log through the hooks' own fold, turn by turn and by id, so whatever is
//! recovered twice is stored once.

mod past;
pub mod prose;
mod rebuild;
mod renumber;
pub mod review;
mod scope;
pub mod select;
mod shelves;
pub mod sweep;
pub mod sync;

pub use past::{Facts, Past, State};
pub use rebuild::Rebuilt;
pub use shelves::Shelves;
