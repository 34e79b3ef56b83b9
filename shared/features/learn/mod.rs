//! Reviewed learnings: lessons reach `Learnings.md` only with evidence and approval.
//!
//! Invariant: [`apply`] is the only writer of lessons, and it validates without judging. Every
//! refusal is an [`Error::Hold`] that changed nothing. No hook calls anything here.

mod apply;
mod cautions;
mod checks;
mod export;
mod imports;
mod init;
mod learnings;
mod proposal;
mod propose;
mod review;
mod workspace;

use std::fmt::Display;
use std::path::Path;

use crate::{Error, Result};
pub use apply::{Applied, apply};
pub use checks::{Check, Listing, Observation, Outcome, Record, check, list};
pub use export::{DEFAULT_INDEX, Export, Indexed, inspect};
pub use init::{Initialised, init};
pub use learnings::{FILE_NAME, Lesson};
pub use propose::{Proposed, propose};
pub use review::{Change, Review, Reviewed, require_person};
pub use workspace::Workspace;

/// The most that `Learnings.md`, a proposal or an approval may hold.
const MAX_FILE_BYTES: u64 = 24 << 10;

/// Any error as the hold that the gate owes its caller.
pub fn hold(error: Error) -> Error {
    match error.hint() {
        Some(hint) => Error::Hold(format!("{error}; {hint}")),
        None => Error::Hold(error.to_string()),
    }
}

fn hold_file(path: &Path, cause: impl Display) -> Error {
    Error::Hold(format!("{}: {cause}", path.display()))
}

/// Holds with `cause` unless `condition` is met.
fn require(condition: bool, cause: impl Display) -> Result<()> {
    if condition { Ok(()) } else { Err(Error::Hold(cause.to_string())) }
}
