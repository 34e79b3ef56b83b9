//! What leaves the machine after a sweep: the push and the alert.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use super::ledger::{LedgerEntry, Verdict};
use super::publish::{self, Publisher};
use super::{Repository, Sweep};
use crate::Result;
use crate::base::files;
use crate::base::text::count;
use crate::features::backfill::services::webhook::{self, Alert, AlertLog};

impl Sweep<'_> {
    /// Pushes the logs that wait for it, from this run or an earlier one.
    pub(super) fn publish(&mut self) -> Result<()> {
        let mut roots = HashMap::<PathBuf, Option<PathBuf>>::new();
        let mut waiting = BTreeMap::<Option<PathBuf>, Vec<(PathBuf, LedgerEntry)>>::new();
        for entry in self.ledger.pending() {
            let Some(log) = entry.log.clone().filter(|log| self.must_push(log)) else { continue };
            let folder = files::parent_of(&log);
            if !roots.contains_key(folder) {
                roots.insert(folder.to_owned(), publish::repository_of(folder)?);
            }
            waiting.entry(roots[folder].clone()).or_default().push((log, entry));
        }
        for (root, entries) in waiting {
            match root {
                Some(root) => self.publish_in(&root, entries)?,
                None => {
                    entries.into_iter().try_for_each(|(_, entry)| self.record(delivered(entry)))?
                }
            }
        }
        Ok(())
    }

    fn publish_in(&mut self, root: &Path, entries: Vec<(PathBuf, LedgerEntry)>) -> Result<()> {
        let logs: Vec<_> = entries.iter().map(|(log, _)| files::landing_place(log)).collect();
        let mut publisher = Publisher::new(root, &logs);
        let state = publisher.publish().map_err(|why| {
            let waiting = count(logs.len(), "log");
            self.report
                .warnings
                .push(format!("{}: {waiting} not pushed yet: {why}", self.env.display(root)));
        });
        for ((log, mut entry), real) in entries.into_iter().zip(&logs) {
            let moved =
                publisher.moved.get(real).map(|copy| log.with_file_name(files::name_of(copy)));
            if let Some(moved) = &moved {
                entry.log = Some(moved.clone());
                self.report.note_move(&log, moved);
            }
            if state.is_ok() || moved.is_some() {
                self.record(if state.is_ok() { delivered(entry) } else { entry })?;
            }
        }
        self.report.repositories.push(Repository {
            root: root.to_owned(),
            logs: logs.len(),
            state: state.ok(),
        });
        Ok(())
    }

    pub(super) fn alert(&mut self) {
        let report = &mut self.report;
        if !self.options.alert || report.recovered.is_empty() {
            return;
        }
        let mut headline = format!("wrapup recovered {}", count(report.recovered.len(), "session"));
        if report.repositories.iter().any(|repository| repository.state.is_none()) {
            headline += " (not all pushed yet)";
        }
        let logs = report.recovered.iter().map(|session| AlertLog {
            title: session.title.clone().unwrap_or_else(|| "Untitled".to_owned()),
            path: session.log.as_deref().map(|log| self.env.display(log)).unwrap_or_default(),
        });
        match webhook::send(&self.config.sweep, &Alert { headline, logs: logs.collect() }) {
            Ok(sent) => report.alerted = sent,
            Err(error) => report.warnings.push(error.to_string()),
        }
    }
}

fn delivered(entry: LedgerEntry) -> LedgerEntry {
    LedgerEntry { pending: false, verdict: entry.verdict.or(Some(Verdict::Recovered)), ..entry }
}
