//! A log's last turn can go on, as when a background task ends after a resume. It is then written
//! again from the transcript, which still has any words that a person took out of the log.

use std::path::Path;

use super::{Session, stored_turns};
use crate::base::files;
use crate::facts::Cursor;
use crate::facts::model::Turn;
use crate::kept_out::Markers;
use crate::log::{Document, evidence, without_removed};
use crate::store::{LogIndex, Stored};
use crate::{Result, transcript};

impl Session<'_> {
    /// The items of a turn that began in a log, without those words. None for any other turn.
    ///
    /// A session that a sweep reads has no log on record, so the caller says whether it `has_log`.
    pub(super) fn edited_turn(
        &self,
        path: &Path,
        turn: &Turn,
        has_log: bool,
    ) -> Result<Option<Document>> {
        let began_before = |log: &Path| files::modified(log).is_none_or(|at| turn.at <= at);
        if !self.record.log.as_deref().map_or(has_log, began_before) {
            return Ok(None);
        }
        let read = |index: &LogIndex| Stored::read_all(index.logs_of(self.token()));
        let logs = stored_turns::with_index(self, read)?;
        let logs: Vec<&Document> = logs.iter().map(|log| &log.document).collect();
        let latest = logs.iter().max_by_key(|log| log.state_rev());
        let reaches_it = |log: &&&Document| {
            log.front.ended().is_some_and(|end| turn.at.timestamp() <= end.timestamp())
        };
        let Some(row) = latest.filter(reaches_it).and_then(|log| log.front.through()) else {
            return Ok(None);
        };
        let logged = self.open_turn_after(path, &row)?.filter(|logged| logged.id == turn.id);
        Ok(logged.map(|logged| {
            without_removed(&logs, &evidence::of_turn(&logged), evidence::of_turn(turn))
        }))
    }

    fn open_turn_after(&self, path: &Path, row: &str) -> Result<Option<Turn>> {
        let Some(offset) = transcript::offset_after_row(path, row)? else { return Ok(None) };
        let (rules, kept_out) =
            (self.space.rules(), Markers::new(self.space.env).of_transcript(path)?);
        let (mut cursor, mut at_end) = (Cursor::new(self.record.client), false);
        while cursor.offset() < offset && !at_end {
            at_end = cursor.advance(path, &rules, &kept_out, offset, &mut drop)?.0.at_end;
        }
        Ok(cursor.open_turn())
    }
}
