//! Applies today's patterns to what is stored already, at the user's order.
//!
//! Invariant: a session's files change together under its lock, and in the same way, so that the
//! fold still sees one turn where it saw one before. After a kill, running it again finishes.

mod scrub;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;
use serde_json::Value;

use super::stored_files;
use crate::base::files::{self, MAX_DOCUMENT_BYTES};
use crate::config::Config;
use crate::features::drafts;
use crate::features::handoff;
use crate::features::handoff::browse::Found;
use crate::features::handoff::history::History;
use crate::features::threads;
use crate::log::session_log::Consumed;
use crate::redact::{MARK, Redactor};
use crate::session::Workspace;
use crate::store::names::{self, CheckpointName};
use crate::store::state::errors;
use crate::store::state::recent::Recent;
use crate::store::state::sessions::Record;
use crate::store::{Lock, LockWait, Project, Stored, proof};
use crate::{Env, Error, Result};
use scrub::Sums;
pub use scrub::file as redacted;

/// A fold may move a secret into a new log between the survey and the lock.
const MAX_ROUNDS: usize = 3;

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub dry_run: bool,
    /// How many files were read.
    pub checked: usize,
    pub changed: Vec<Changed>,
    /// The open sessions whose place in their transcript held a secret, and is found afresh.
    pub states_reset: Vec<String>,
    /// Each names a file, or a pattern, that may have left a secret in place.
    pub failures: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Changed {
    pub path: PathBuf,
    pub secrets: usize,
}

/// What redacting one document would do.
struct Surveyed {
    token: String,
    /// Its `consumed:` entry now and afterwards, if it has a secret.
    entries: Option<(Consumed, Consumed)>,
    sums: Sums,
    /// The slugs of the snapshots that it has consumed.
    threads: Vec<String>,
}

struct Run<'a> {
    env: &'a Env,
    redactor: Redactor,
    report: Report,
}

/// In every project, and in this machine's state.
pub fn redact(env: &Env, dry_run: bool) -> Result<Report> {
    let config = Config::load(env, None)?;
    if !config.redact.enabled {
        let hint = "remove `enabled = false` from `[redact]`; `wrapup config` names the file";
        return Err(Error::failed("your config turns redaction off", hint));
    }
    let redactor = Redactor::new(&config.redact);
    let failures = config.problems;
    let mut run = Run { env, redactor, report: Report { dry_run, failures, ..Report::default() } };
    // First, or the next Stop would write the old text again.
    for token in Record::tokens(env).map_err(|error| run.note(Err(error))).unwrap_or_default() {
        let outcome = run.session_state(&token);
        run.note(outcome);
    }
    for space in super::with_every_store(env, Project::all(env)?, true)? {
        let outcome = run.store(&space);
        run.note(outcome);
    }
    let error_log = Some(errors::path(env)).filter(|path| path.is_file());
    for path in drafts::all(env)?.into_iter().chain(error_log) {
        let outcome = run.rewrite_text(&path, |text, redactor| Ok(redactor.redact(text).into()));
        run.note(outcome);
    }
    if !dry_run {
        run.note(super::report::discard_all(env));
    }
    let mut seen = std::collections::HashSet::new();
    run.report.failures.retain(|failure| seen.insert(failure.clone()));
    Ok(run.report)
}

impl Run<'_> {
    fn note(&mut self, outcome: Result<()>) {
        let failure = outcome.err().filter(|error| !error.is_not_found());
        self.report.failures.extend(failure.map(|error| error.to_string()));
    }

    fn lock(&self, token: &str) -> Result<Option<Lock>> {
        (!self.report.dry_run)
            .then(|| Lock::session(self.env, token, LockWait::Command))
            .transpose()
    }

    /// A cursor holds the latest turn. Without it the next hook reads the transcript again, under
    /// today's patterns, and doubles nothing.
    fn session_state(&mut self, token: &str) -> Result<()> {
        let lock = self.lock(token)?;
        Record::check_readable(self.env, token)?;
        let Some((mut record, progress)) = Record::read_with_progress(self.env, token)? else {
            return Ok(());
        };
        let mut has_secret = self.has_secret(&serde_json::to_value(progress).unwrap_or_default());
        for spare in record.spare_notes.values_mut() {
            if let Some(clean) = redacted(spare.as_bytes(), false, &self.redactor) {
                (*spare, has_secret) = (String::from_utf8_lossy(&clean).into_owned(), true);
            }
        }
        if has_secret {
            lock.map(|lock| record.save(self.env, &lock, None)).transpose()?;
            self.report.states_reset.push(token.to_owned());
        }
        Ok(())
    }

    fn has_secret(&self, value: &Value) -> bool {
        match value {
            Value::String(text) => self.redactor.redact(text) != *text,
            Value::Array(values) => values.iter().any(|value| self.has_secret(value)),
            Value::Object(fields) => fields
                .iter()
                .any(|(key, value)| self.redactor.redact(key) != *key || self.has_secret(value)),
            _ => false,
        }
    }

    fn store(&mut self, space: &Workspace<'_>) -> Result<()> {
        let is_markdown = |path: &PathBuf| {
            let name = files::name_of(path).to_lowercase();
            (name.contains(".md") && !name.ends_with(".swp") && !name.starts_with("._"))
                || name.ends_with(".wrapup-tmp")
        };
        let (before, labelled_dir) = (self.report.changed.len(), space.store.labelled_dir());
        for round in 0..MAX_ROUNDS {
            let mut paths = stored_files(&space.store)?;
            paths.retain(|path| is_markdown(path) && *path != space.store.thread_pointer());
            paths.retain(|path| {
                space.project.require_inside(path).map_err(|error| self.note(Err(error))).is_ok()
            });
            let (labelled, documents): (Vec<_>, Vec<_>) =
                paths.into_iter().partition(|path| path.starts_with(&labelled_dir));
            if round == 0 {
                self.report.checked += documents.len();
                self.check_names(space, &labelled)?;
                self.labelled(space, labelled)?;
            }
            let changed = self.report.changed.len();
            self.documents(&documents, &space.store.session_dir());
            if self.report.dry_run || self.report.changed.len() == changed {
                break;
            }
        }
        let is_stale = !self.report.dry_run && self.report.changed.len() > before;
        if is_stale { Recent::forget(self.env, &space.project) } else { Ok(()) }
    }

    /// A thread or a label may be named after a prompt. A name also stands in other files, in
    /// memories and on other machines, so it is only reported.
    fn check_names(&mut self, space: &Workspace<'_>, labelled: &[PathBuf]) -> Result<()> {
        for snapshot in threads::snapshots(&space.store)? {
            let remedy = "rename it, and change its `task_slug` and `_active.md` to match";
            self.check_name(snapshot.slug.as_str(), &snapshot.path, "its name", remedy);
        }
        for path in labelled {
            let remedy = "rename it and its copies in memories, and change their titles to match";
            let label = path.file_stem().unwrap_or_default().to_string_lossy();
            self.check_name(&label, path, "its name", remedy);
        }
        Ok(())
    }

    fn check_name(&mut self, name: &str, path: &Path, what: &str, remedy: &str) {
        if self.redactor.matches_name(name) {
            let cause = format!("{what} matches a pattern, and names are not redacted; {remedy}");
            self.note(Err(Error::bad_file(path, cause, "")));
        }
    }

    /// The store's `paths`, and the copies that wrapup keeps in memories.
    fn labelled(&mut self, space: &Workspace<'_>, mut paths: Vec<PathBuf>) -> Result<()> {
        let _lock = (!self.report.dry_run).then(|| handoff::lock(self.env)).transpose()?;
        let Found { documents: mut copies, problems } =
            Found::with_copies(&handoff::with_every_memory(space));
        problems.into_iter().for_each(|problem| self.note(Err(problem)));
        copies.retain(|copy| copy.history.entries.iter().any(|entry| entry.id.is_some()));
        paths.extend(copies.into_iter().map(|copy| copy.path));
        paths.sort();
        paths.dedup();
        for path in &paths {
            let outcome = self.rewrite_text(path, |text, redactor| {
                let original = History::parse(text);
                let mut history = original.clone();
                scrub::history(&mut history, redactor);
                match original.newer_format() {
                    Some(format) => Err(Error::newer_format(path, format)),
                    None => Ok(if history == original { text.into() } else { history.render() }),
                }
            });
            self.note(outcome);
        }
        Ok(())
    }

    fn rewrite_text(
        &mut self,
        path: &Path,
        clean: impl Fn(&str, &Redactor) -> Result<String>,
    ) -> Result<()> {
        self.report.checked += 1;
        let (text, encoding) = files::decode(path, &files::read(path, MAX_DOCUMENT_BYTES)?)?;
        let clean = clean(&text, &self.redactor)?;
        if clean == text {
            Ok(())
        } else {
            self.save(path, &text, &clean, &encoding.encode(&clean))
        }
    }

    fn save(&mut self, path: &Path, before: &str, after: &str, bytes: &[u8]) -> Result<()> {
        if !self.report.dry_run {
            files::write(path, bytes)?;
        }
        let secrets = after.matches(MARK).count().saturating_sub(before.matches(MARK).count());
        self.report.changed.push(Changed { path: path.to_owned(), secrets });
        Ok(())
    }

    fn documents(&mut self, paths: &[PathBuf], logs: &Path) {
        let surveys: Vec<_> = paths.par_iter().map(|path| self.survey(path)).collect();
        let (mut renamed, mut sums) = (HashMap::new(), Sums::new());
        let mut sessions: BTreeMap<String, (bool, Vec<&PathBuf>)> = BTreeMap::new();
        for (path, survey) in paths.iter().zip(surveys) {
            let outcome = survey.map(|survey| {
                for slug in &survey.threads {
                    self.check_name(slug, path, "the thread that it closed", "edit it out");
                }
                let (has_secret, paths) = sessions.entry(survey.token).or_default();
                *has_secret |= survey.entries.is_some();
                paths.push(path);
                renamed.extend(survey.entries);
                sums.extend(survey.sums);
            });
            self.note(outcome);
        }
        for (token, (_, mut paths)) in
            sessions.into_iter().filter(|(_, (has_secret, _))| *has_secret)
        {
            // A log must vouch for a leftover's new bytes before the leftover has them.
            paths.sort_by_key(|path| !path.starts_with(logs));
            let outcome = self.lock(&token).map(|_lock| {
                for path in paths {
                    let outcome = self.document(path, &renamed, &sums);
                    self.note(outcome);
                }
            });
            self.note(outcome);
        }
    }

    fn survey(&self, path: &Path) -> Result<Surveyed> {
        let Stored { document: original, encoding, bytes, .. } = Stored::read_own(path)?;
        let (mut document, mut sums) = (original.clone(), Sums::new());
        scrub::document(&mut document, &self.redactor, &mut sums);
        let named = CheckpointName::parse(&files::name_of(path)).map(|name| name.token);
        let entries = (document != original).then(|| {
            let after = encoding.encode(&document.to_string());
            (proof::entry_for(path, &bytes), proof::entry_for(path, &after))
        });
        let token = named.or_else(|| original.front.token()).unwrap_or_default();
        let slug = |entry: &Consumed| Some(names::split(&entry.file, "pause")?.1.to_owned());
        let threads = original.consumed().unwrap_or_default().iter().filter_map(slug).collect();
        Ok(Surveyed { token, entries, sums, threads })
    }

    fn document(
        &mut self,
        path: &Path,
        renamed: &HashMap<Consumed, Consumed>,
        sums: &Sums,
    ) -> Result<()> {
        let Stored { document: original, encoding, .. } = Stored::read_own(path)?;
        let mut document = original.clone();
        scrub::document(&mut document, &self.redactor, &mut Sums::new());
        scrub::follow_sums(&mut document, sums);
        if let Ok(listed) = document.consumed() {
            let new = listed.iter().filter_map(|entry| renamed.get(entry));
            let new: Vec<Consumed> = new.filter(|new| !listed.contains(new)).cloned().collect();
            if !new.is_empty() {
                document.set_consumed(&[listed, new].concat());
            }
        }
        if document == original {
            return Ok(());
        }
        let text = document.to_string();
        if !scrub::reads_as(&text, &document) {
            let cause = "redacting it would break its structure, so it was left as it is";
            return Err(Error::bad_file(path, cause, ""));
        }
        self.save(path, &original.to_string(), &text, &encoding.encode(&text))
    }
}
