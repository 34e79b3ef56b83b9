//! Drops a session in whose transcript the user typed `/private`.
//!
//! Its turns go at once. What the features keep of it is pending until the next start or end.

use super::{Session, stored_turns};
use crate::base::files;
use crate::kept_out::{Marker, Markers};
use crate::store::state::recent::Recent;
use crate::store::state::sessions::Record;
use crate::{Error, Result};

const IS_PRIVATE: &str = "this session is private, so nothing of it is stored";

/// What stops the work on a session that has turned out to be private.
pub(super) fn refusal() -> Error {
    Error::Hold(IS_PRIVATE.to_owned())
}

pub fn is_private(error: &Error) -> bool {
    matches!(error, Error::Hold(cause) if cause == IS_PRIVATE)
}

pub(super) fn discard(session: &mut Session<'_>) -> Result<()> {
    (session.listed, session.progress) = (false, None);
    let Session { space, record, lock, .. } = &*session;
    let (session_id, transcript) = (record.session_id.clone(), record.transcript.clone());
    let marker = Marker { session_id, transcript, ..Marker::default() };
    Markers::new(space.env).forget(&record.token, marker, &space.project.root)?;
    let mut paths = stored_turns::with_index(session, |index| Ok(index.logs_of(&record.token)))?;
    if !paths.is_empty() {
        // Before the log goes, or a sync would take it for lost and bring it back.
        space.mark_forgotten(&record.token, "")?;
    }
    paths.extend(session.checkpoints()?.into_iter().map(|file| file.path));
    paths.iter().try_for_each(|path| files::discard(path))?;
    Record::unlist(space.env, lock, &record.token)?;
    Recent::forget(space.env, &space.project)
}
