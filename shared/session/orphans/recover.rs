//! Folds each orphan into a log of its own, and accounts for every checkpoint that stays.

use std::path::PathBuf;

use serde::Serialize;

use super::{Group, Verdict, age_minutes, judge, survey};
use crate::session::fold::{Closing, Folded, Inventory, Reason, Unwritten};
use crate::session::{BeforeFold, Closed, ReadLimit, Session, Workspace};
use crate::store::state::sessions::Record;
use crate::store::{CheckpointFile, Lock, LockWait, LogIndex, names};
use crate::{Env, Error, Result};

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub dry_run: bool,
    pub recovered: Vec<Recovered>,
    /// Each checkpoint that is still on disk, the gravest reason first.
    pub skipped: Vec<Skipped>,
    /// How many checkpoints were in a log already, and were only deleted.
    pub swept: usize,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Recovered {
    pub log: PathBuf,
    pub checkpoints: Vec<PathBuf>,
    pub token: String,
    pub title: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Skipped {
    pub path: PathBuf,
    /// By modification time; -1 when that is unreadable or in the future.
    pub age_minutes: i64,
    pub reason: Reason,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Options<'a> {
    pub dry_run: bool,
    /// The token of the session that asks, which is no orphan whatever its files say.
    pub own_token: Option<&'a str>,
    /// Recover at most so many, the oldest first.
    pub max: Option<usize>,
}

impl Report {
    /// Whether something went wrong, as opposed to being left alone on purpose.
    pub fn has_failures(&self) -> bool {
        self.skipped
            .iter()
            .any(|file| matches!(file.reason, Reason::DeleteFailed | Reason::LogRemoved))
    }

    fn skip(&mut self, env: &Env, path: PathBuf, reason: Reason) {
        self.skipped.push(Skipped {
            age_minutes: age_minutes(env, &path).unwrap_or(-1),
            path,
            reason,
        });
    }

    /// Accounts for what another fold left, in place of what a survey made of those files.
    pub fn take_over(&mut self, env: &Env, left: Vec<(PathBuf, Reason)>) {
        self.skipped.retain(|file| left.iter().all(|(path, _)| *path != file.path));
        left.into_iter().for_each(|(path, reason)| self.skip(env, path, reason));
        self.sort();
    }

    fn sort(&mut self) {
        self.skipped.sort_by(|a, b| (a.reason, &a.path).cmp(&(b.reason, &b.path)));
    }

    fn add(&mut self, env: &Env, token: &str, folded: Folded) {
        if let Some((log, document)) = folded.log.zip(folded.published) {
            self.recovered.push(Recovered {
                log,
                checkpoints: folded.consumed,
                token: token.to_owned(),
                title: document.title(),
            });
        }
        folded.left.into_iter().for_each(|(path, reason)| self.skip(env, path, reason));
        self.swept += folded.swept;
        self.warnings.extend(folded.warnings);
    }
}

/// Recovers every orphan of a project. `progress` is told how many of how many are done.
pub fn recover(
    space: &Workspace<'_>,
    options: Options<'_>,
    before_fold: BeforeFold,
    progress: &mut dyn FnMut(usize, usize),
) -> Result<Report> {
    let mut report = Report { dry_run: options.dry_run, ..Report::default() };
    let mut groups = survey(space, &Record::all(space.env)?)?;
    groups
        .iter_mut()
        .filter(|group| Some(group.token.as_str()) == options.own_token)
        .for_each(|own| own.verdict = Verdict::Alive);
    groups.retain(|group| {
        (group.verdict == Verdict::Orphan || !group.files.is_empty())
            && !space.is_forgotten(&group.token)
    });
    if groups.is_empty() {
        return Ok(report);
    }
    let index = space.log_index()?;
    let (mut orphans, others): (Vec<Group>, Vec<Group>) =
        groups.into_iter().partition(|group| group.verdict == Verdict::Orphan);
    orphans.truncate(options.max.unwrap_or(usize::MAX));
    for (done, group) in orphans.iter().enumerate() {
        if !options.dry_run {
            progress(done, orphans.len());
        }
        if !names::is_token(&group.token) {
            let token = if group.token.is_empty() {
                "an empty token".to_owned()
            } else {
                format!("the old-style token {}", group.token)
            };
            report
                .warnings
                .push(format!("checkpoints with {token} may come from more than one session"));
        }
        if let Err(error) = recover_group(space, &index, group, before_fold, &mut report) {
            let reason = if matches!(error, Error::Busy(_)) {
                Reason::ConcurrentDuringRecovery
            } else {
                Reason::LogRemoved
            };
            group
                .files
                .iter()
                .filter(|file| file.path.exists())
                .for_each(|file| report.skip(space.env, file.path.clone(), reason));
            report.warnings.push(error.to_string());
        }
    }
    others.iter().for_each(|group| account_for(space, &index, group, &mut report));
    report.sort();
    Ok(report)
}

fn recover_group(
    space: &Workspace<'_>,
    index: &LogIndex,
    group: &Group,
    before_fold: BeforeFold,
    report: &mut Report,
) -> Result<()> {
    let wait = if report.dry_run { LockWait::Reader } else { LockWait::Command };
    let mut session = Session::of_token(space, &group.token, wait)?;
    session.share_index(index);
    // The verdict is from before the lock was held.
    let files = session.checkpoints()?;
    if files.is_empty() && !group.files.is_empty() {
        return Ok(());
    }
    if judge(space, session.record.liveness(), &files) != Verdict::Orphan {
        files
            .into_iter()
            .for_each(|file| report.skip(space.env, file.path, Reason::ConcurrentDuringRecovery));
    } else if report.dry_run {
        report.add(space.env, &group.token, rehearse(&mut session, index, &files)?);
    } else {
        session.recall_identity()?;
        if let Closed::Folded(folded) = session.close(ReadLimit::All, before_fold)? {
            report.add(space.env, &group.token, *folded);
        }
    }
    Ok(())
}

/// What closing the session would give.
fn rehearse(
    session: &mut Session<'_>,
    index: &LogIndex,
    files: &[CheckpointFile],
) -> Result<Folded> {
    let stored_turns = session.stored()?.turns().count();
    let preview = session.preview()?;
    // A close would first put the turns that no hook saw into a checkpoint.
    let unseen =
        preview.turns().nth(stored_turns).map(|turn| turn.mark.as_ref().and_then(|it| it.at));
    let mut unwritten = Vec::new();
    if let Some(at) = unseen {
        let day = at.map_or(session.space.env.today(), |at| at.date_naive());
        let file = session.space.store.next_checkpoint(session.token(), day)?;
        unwritten.push(Unwritten::new(file.path, preview, Vec::new()));
    }
    session.new_fold(Closing::new(session.closing_status())).rehearse(index, files, unwritten)
}

/// Gives each file of a group that is left alone its reason.
fn account_for(space: &Workspace<'_>, index: &LogIndex, group: &Group, report: &mut Report) {
    let paths = || group.files.iter().map(|file| file.path.clone());
    let wait = if report.dry_run { LockWait::Reader } else { LockWait::None };
    let lock = Lock::session(space.env, &group.token, wait);
    let inventory =
        lock.and_then(|lock| Inventory::new(&lock, index.logs_of(&group.token), paths())).ok();
    for path in paths().filter(|path| path.symlink_metadata().is_ok()) {
        let reason = match &inventory {
            Some(inventory)
                if inventory.unreadable.iter().any(|(unreadable, _)| *unreadable == path) =>
            {
                Reason::Unread
            }
            Some(inventory) if inventory.preserved.contains(&path) => Reason::AlreadyRecovered,
            _ if group.verdict == Verdict::AgeUnknown => Reason::AgeUnknown,
            _ => Reason::Active,
        };
        report.skip(space.env, path, reason);
    }
}
