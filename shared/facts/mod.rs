//! Turns a transcript's events into what happened, turn by turn. Text is redacted as it enters.
//!
//! Invariant: the facts depend on the rows alone, not on how the reading was cut into pieces.

mod calls;
mod checks;
mod commands;
mod cursor;
mod draft;
pub mod model;
mod output;
mod phrasing;
mod places;
pub mod redact;
mod references;
mod requests;
mod rules;
pub mod shell;
mod speech;
mod story;
mod tasks;
mod telling;
mod title;
mod whole;
mod wording;

pub use crate::transcript::Progress;
pub use cursor::Cursor;
pub use rules::Rules;
pub(crate) use whole::read_readable;
pub use whole::{Summary, Whole, read_whole};

/// Tells the user of a subagent's file that could not be read.
pub(crate) fn without_subagent(cause: &crate::Error) -> String {
    format!("a subagent's work is left out: {cause}")
}

/// Adds an item that the list does not have yet.
fn add_once<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}

fn keep_last<T>(list: &mut Vec<T>, count: usize) {
    if list.len() > count {
        list.drain(..list.len() - count);
    }
}
