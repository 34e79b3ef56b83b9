//! Finds what the store already has of a session, so that a lost cursor doubles nothing.

use std::path::{Path, PathBuf};

use chrono::{Days, Local};

use super::Session;
use crate::facts::model::Turn;
use crate::log::{Document, evidence};
use crate::store::state::recent::Recent;
use crate::store::state::sessions::StoredTurns;
use crate::store::{LogIndex, Stored};
use crate::{Result, transcript};

impl Session<'_> {
    /// Runs `task` with an index that has this session's logs, reading as few as that takes.
    pub(super) fn with_index<T>(&self, task: impl FnOnce(&LogIndex) -> Result<T>) -> Result<T> {
        if let Some(index) = self.index {
            return task(index);
        }
        let (env, store, record) = (self.space.env, &self.space.store, &self.record);
        if record.listed_at_birth && record.log.is_none() {
            // A kill may have come between publishing a log and noting it. The days to either
            // side allow for a change of time zone.
            let born = record.listed_at.with_timezone(&Local).date_naive();
            let (first, last) =
                (born.min(env.today()) - Days::new(1), born.max(env.today()) + Days::new(1));
            return task(&LogIndex::of(&store.logs_between(first, last)?)?);
        }
        let recent = Recent::hints(env, &self.space.project).entries.into_iter().rev();
        let hinted: Vec<PathBuf> = recent
            .filter(|entry| entry.token == record.token)
            .map(|entry| entry.path)
            .chain(record.log.clone())
            .collect();
        let index = LogIndex::of(
            &hinted.into_iter().filter(|path| path.starts_with(&store.root)).collect::<Vec<_>>(),
        )?;
        let takes_more = |path: &PathBuf| {
            Stored::read(path)
                .is_ok_and(|log| crate::session::fold::can_extend(&log.document, &record.token))
        };
        if index.logs_of(&record.token).iter().any(takes_more) {
            task(&index)
        } else {
            task(&self.space.log_index()?)
        }
    }

    /// The session's logs, then its checkpoints. Files that cannot be read are left out.
    pub(super) fn own_documents(&self, index: &LogIndex) -> Result<(Vec<Document>, Vec<Document>)> {
        let checkpoints = self.checkpoints()?.into_iter().map(|file| file.path);
        Ok((read_all(index.logs_of(self.token()))?, read_all(checkpoints)?))
    }

    /// What is stored of the transcript at `path`, whose first row is `root`.
    pub(super) fn known(&self, path: &Path, root: Option<&str>) -> Result<StoredTurns> {
        if self.record.listed_at_birth && self.record.captured_at.is_none() {
            return Ok(StoredTurns::default());
        }
        self.with_index(|index| {
            let (logs, checkpoints) = self.own_documents(index)?;
            let own = [logs, checkpoints].concat();
            let latest = own
                .iter()
                .filter(|document| document.front.has("through"))
                .max_by_key(|document| document.state_rev());
            let through = latest.and_then(|document| document.front.get("through"));
            let until =
                through.map(|row| transcript::offset_after_row(path, &row)).transpose()?.flatten();
            let mut known = StoredTurns { until: until.unwrap_or(0), ..StoredTurns::default() };
            for relative in
                root.map(|root| self.relatives(index, root)).transpose()?.unwrap_or_default()
            {
                // Whatever a fork shares with its parent is the parent's, in any revision.
                known.turns.extend(
                    relative.turns().filter_map(|turn| {
                        Some((turn.id()?.to_owned(), (u64::MAX, String::new())))
                    }),
                );
                known.parent = known
                    .parent
                    .or_else(|| relative.front.get("session_token").filter(|_| own.is_empty()));
            }
            for turn in own.iter().flat_map(Document::turns) {
                let Some((id, mark)) = turn.id().zip(turn.mark.as_ref()) else { continue };
                known.turns.insert(id.to_owned(), (mark.rev, mark.sum.clone().unwrap_or_default()));
            }
            Ok(known)
        })
    }

    /// The documents of other sessions whose transcripts begin with the same row.
    fn relatives(&self, index: &LogIndex, root: &str) -> Result<Vec<Document>> {
        let others = self
            .space
            .store
            .checkpoints()?
            .into_iter()
            .filter(|file| file.name.token != self.record.token);
        let mut last_token = None;
        let mut related = false;
        // One checkpoint of each session tells whether its others are worth reading.
        let mut others: Vec<_> = others.collect();
        others.sort_by(|a, b| a.name.token.cmp(&b.name.token));
        others.retain(|file| {
            if last_token.replace(file.name.token.clone()).as_ref() != Some(&file.name.token) {
                related = Stored::read(&file.path)
                    .is_ok_and(|read| read.document.front.get("root").as_deref() == Some(root));
            }
            related
        });
        let mut documents = read_all(
            index.logs_with_root(root).into_iter().chain(others.into_iter().map(|file| file.path)),
        )?;
        documents.retain(|document| {
            document.front.get("session_token").as_deref() != Some(self.token())
        });
        Ok(documents)
    }
}

fn read_all(paths: impl IntoIterator<Item = PathBuf>) -> Result<Vec<Document>> {
    Ok(Stored::read_all(paths)?.into_iter().map(|file| file.document).collect())
}

impl StoredTurns {
    /// Whether the store has this turn as it is now.
    pub(super) fn has(&self, turn: &Turn) -> bool {
        let sum = || evidence::of_turn(turn).turns().find_map(|item| item.mark.clone()?.sum);
        self.turns
            .get(&turn.id)
            .is_some_and(|(rev, stored)| *rev >= turn.rev || Some(stored) == sum().as_ref())
    }
}
