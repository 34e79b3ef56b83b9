//! `wrapup continue`: gets back into any session, in any client.
//!
//! [`choose`] finds the session and [`Launch`] says how to start the client. Where that is a new
//! session, a ticket tells its start hook to give the model the old one at length.
//!
//! Invariant: a log chooses no program, no flag and no folder outside its project.

pub mod choose;
mod expiring;
mod launch;
mod record;
mod start;
mod ticket;

pub use expiring::Expiring;
pub use launch::Launch;
pub(crate) use start::add_to_start;

use crate::session::catalog::Listed;
use crate::store::names;

/// What commands call a session. Another tool's token may stand for several, so its log's path does.
pub(crate) fn name_of(session: &Listed) -> String {
    let path = session.path.as_ref().map(|path| path.to_string_lossy().into_owned());
    let token = session.token.clone();
    token.clone().filter(|token| names::is_token(token)).or(path).or(token).unwrap_or_default()
}

/// One word of a command that is shown, to be pasted into a POSIX shell.
pub(crate) fn shell_word(text: &str) -> String {
    shlex::try_quote(&crate::base::text::printable(text)).unwrap_or_default().into_owned()
}
