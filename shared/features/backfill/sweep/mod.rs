//! Recovers every orphan without being watched, then commits, syncs and alerts.
//!
//! A transcript that the ledger has settled costs one `stat`. One session's failure stops no other,
//! and a sweep that is killed leaves the next one enough to finish.

mod deliver;
mod ledger;
mod publish;
mod report;
mod survey;
mod transcripts;
mod verdicts;

use std::collections::HashSet;
use std::path::Path;

pub use publish::Published;
pub use report::{Failed, LastRun, Recovered, Report, Repository, Skipped, Source};

use super::prose::Author;
use super::{ProjectCache, review, select};
use crate::base::hash;
use crate::config::Config;
use crate::features::sync;
use crate::features::threads::finalize;
use crate::session::Session;
use crate::session::Workspace;
use crate::session::orphans;
use crate::store::{Lock, LockWait, Project, Store};
use crate::{Env, Error, Result, transcript};
use ledger::{Ledger, LedgerEntry};

#[derive(Debug, Clone, Copy)]
pub struct Options {
    /// Every project, not only this one.
    pub all: bool,
    pub dry_run: bool,
    pub idle_minutes: u32,
    pub max: Option<usize>,
    pub commit: bool,
    pub alert: bool,
}

/// Is told the name of a stage, and how many of how many steps are done.
pub type Progress<'a> = &'a (dyn Fn(&'static str, usize, usize) + Sync);

struct Sweep<'a> {
    env: &'a Env,
    config: Config,
    options: Options,
    projects: &'a ProjectCache<'a>,
    ledger: Ledger,
    progress: Progress<'a>,
    report: Report,
    /// The tokens of transcripts that were left to the recovery of their checkpoints.
    with_checkpoints: HashSet<String>,
}

pub fn run(env: &Env, options: Options, progress: Progress) -> Result<Report> {
    let lock =
        (!options.dry_run).then(|| Lock::named(env, "the sweep", LockWait::None)).transpose();
    let _lock = lock.map_err(|error| match error {
        Error::Busy(_) => Error::Hold("another sweep is running".to_owned()),
        other => other,
    })?;
    let (config, projects) = (Config::load(env, None)?, ProjectCache::new(env));
    let mut sweep = Sweep {
        env,
        options,
        progress,
        projects: &projects,
        ledger: load_ledger(env, &config)?,
        report: Report {
            dry_run: options.dry_run,
            warnings: config.problems.clone(),
            ..Report::default()
        },
        config,
        with_checkpoints: HashSet::new(),
    };
    let mut missed = Vec::new();
    let found = transcript::all(env, &mut missed);
    sweep.report.warnings.extend(missed.iter().map(select::unseen));
    let transcripts = found.len();
    let candidates = sweep.survey(found)?;
    sweep.recover_transcripts(&candidates)?;
    sweep.recover_checkpoints()?;
    if !options.dry_run {
        sweep.draft();
        sweep.publish()?;
        sweep.sync();
        sweep.alert();
        sweep.ledger.tidy(transcripts)?;
        LastRun::save(env, &sweep.report)?;
    }
    Ok(sweep.report)
}

fn load_ledger(env: &Env, config: &Config) -> Result<Ledger> {
    let rules = (crate::VERSION, &config.recover.writing_commands, &config.recover.saving_skills);
    Ledger::load(env, hash::prefix(format!("{rules:?}"), 8))
}

/// How many transcripts have neither a log nor a verdict: the most that `sweep --all` would
/// recover. No transcript is opened.
pub fn rescuable(env: &Env) -> usize {
    let ledger = Config::load(env, None).and_then(|config| load_ledger(env, &config)).ok();
    let is_settled = |found: &transcript::Found| {
        found.len == 0 || ledger.as_ref().is_some_and(|ledger| ledger.settled(found).is_some())
    };
    let unsettled =
        transcript::all(env, &mut Vec::new()).into_iter().filter(|found| !is_settled(found));
    let mut tokens: HashSet<_> = unsettled.map(|found| hash::token(&found.session_id)).collect();
    for space in Workspace::one_or_all(env, true).unwrap_or_default() {
        if !tokens.is_empty() {
            let index = space.log_index().unwrap_or_default();
            tokens.retain(|token| index.logs_of(token).is_empty() && !space.is_forgotten(token));
        }
    }
    tokens.len()
}

impl Sweep<'_> {
    fn record(&mut self, entry: LedgerEntry) -> Result<()> {
        if self.options.dry_run { Ok(()) } else { self.ledger.record(entry) }
    }

    /// How many more sessions this run may recover.
    fn room(&self) -> usize {
        let taken = self.report.recovered.len();
        self.options.max.map_or(usize::MAX, |max| max.saturating_sub(taken))
    }

    /// A default store is synced instead, even when the home folder happens to be a repository.
    fn must_push(&self, log: &Path) -> bool {
        self.options.commit && self.config.sweep.commit && !log.starts_with(&self.env.stores_dir)
    }

    fn recover_checkpoints(&mut self) -> Result<()> {
        let own_token = Session::current_id(self.env).map(hash::token);
        for project in Project::one_or_all(self.env, self.options.all)? {
            let store = project.store();
            let options = orphans::Options {
                dry_run: self.options.dry_run,
                own_token: own_token.as_deref(),
                max: Some(self.room()),
            };
            let progress = self.progress;
            let tell = &mut |done, total| progress("Checkpoints", done, total);
            let space = Workspace::of(self.env, project);
            match space
                .and_then(|space| orphans::recover(&space, options, finalize::before_fold, tell))
            {
                Ok(report) => self.take_orphans(&store, report)?,
                Err(error) => self.report.fail(&store.root, &error),
            }
        }
        self.report.skipped.active += self.with_checkpoints.len();
        Ok(())
    }

    fn take_orphans(&mut self, store: &Store, report: orphans::Report) -> Result<()> {
        if report.has_failures() {
            self.report.fail(
                &store.checkpoint_dir(),
                &"some checkpoints were kept; see `wrapup recover --orphans`",
            );
        }
        self.report.warnings.extend(report.warnings);
        for orphans::Recovered { log, token, title, .. } in report.recovered {
            self.with_checkpoints.remove(&token);
            if self.must_push(&log) {
                self.record(LedgerEntry {
                    pending: true,
                    log: Some(log.clone()),
                    ..LedgerEntry::new(&log)
                })?;
            }
            self.report.recovered.push(Recovered {
                log: Some(log),
                title,
                token,
                source: Source::Checkpoints,
                unverified: false,
            });
        }
        Ok(())
    }

    fn draft(&mut self) {
        let rebuilt = self.report.recovered.iter().filter(|session| session.unverified);
        let logs: Vec<_> = rebuilt.filter_map(|session| session.log.clone()).collect();
        let Some(author) = Author::configured(self.env, &self.config) else { return };
        for (done, log) in logs.iter().enumerate() {
            (self.progress)("Drafts", done, logs.len());
            let problem = review::draft_rebuilt(self.env, &author, log);
            self.report
                .warnings
                .extend(problem.filter(|problem| !self.report.warnings.contains(problem)));
        }
    }

    fn sync(&mut self) {
        if !self.options.commit || !sync::is_set_up(self.env) {
            return;
        }
        match sync::sync(self.env, None) {
            Ok(synced) => {
                synced
                    .renumbered
                    .iter()
                    .for_each(|moved| self.report.note_move(&moved.from, &moved.to));
                self.report.sync = Some(synced);
            }
            Err(error) => self.report.warnings.push(format!("not synced: {error}")),
        }
    }
}
