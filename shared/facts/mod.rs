//! Turns a transcript's events into what happened, turn by turn. Text is redacted as it enters.
//!
//! Invariant: the facts depend on the rows alone, not on how the reading was cut into pieces.
//! The one addition is output that the client stored in a file, while that file lasts.

mod builder;
mod calls;
mod checks;
mod commands;
mod commits;
pub(crate) mod cues;
mod cursor;
mod full_read;
mod learnt;
pub mod model;
mod open_turn;
mod output;
mod places;
mod references;
mod replies;
mod requests;
mod rules;
mod tasks;
mod timeline;
mod tip;
mod title;
mod uncommitted;

pub use crate::transcript::Progress;
pub use cursor::Cursor;
pub use full_read::{FullRead, Summary, read_full};
pub use rules::Rules;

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
