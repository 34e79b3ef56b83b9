//! Asks git where a session leaves its checkout, and adds the answer to its checkpoints.
//!
//! Invariant: git is asked only at the moment that the session ends or saves. Later, as after a
//! crash, the checkout may have moved on, and the log says only what the transcript shows.

use std::path::Path;
use std::time::Duration;

use super::Session;
use crate::Result;
use crate::base::files;
use crate::base::git::{self, Git};
use crate::facts::model::{Commit, Repository, SessionState, Time};
use crate::log::Document;
use crate::redact::Redactor;
use crate::store::state::process::Liveness;
use crate::store::state::recent::Recent;
use crate::store::state::sessions::Record;
use crate::store::{Checkout, Store, Stored};

/// Claude Code gives SessionEnd 1.5 s, and the fold comes after this.
const TIME_LIMIT: Duration = Duration::from_millis(900);
const MAX_FILES: usize = 100;
/// A generator may write any number of files, and each costs a look at its time.
const MAX_EXAMINED: usize = 5000;

/// Git's answers, not yet redacted.
struct Answers {
    status: git::Status,
    head: Option<git::Commit>,
    made: git::MadeHere,
}

impl Session<'_> {
    /// Does nothing if git gives no answer, or if no turn has been captured since the last fold.
    pub fn record_repository(&mut self) -> Result<()> {
        let Some(state) = self.state() else { return Ok(()) };
        let checkout = state.checkout.as_deref().and_then(|root| Checkout::at(Path::new(root)));
        let (Some(Checkout { root, .. }), Some(started)) = (checkout, state.started) else {
            return Ok(());
        };
        let Some(mut checkpoint) = self.checkpoint_with_state()? else { return Ok(()) };
        // A resumed session did not run between its sittings.
        let since = if self.record.greeted.is_some() { self.record.listed_at } else { started };
        let Some(mut answers) = ask(&root, since) else { return Ok(()) };
        self.keep_own_commits(&mut answers.made.kept, &checkpoint.document);
        let repository = self.describe_repository(answers, &root, &state, since);
        checkpoint.document.set_repository(&repository);
        if let Some(progress) = &self.progress {
            let mut gone = repository.dropped_commits;
            gone.retain(|old| repository.commits.iter().all(|kept| kept.subject != old.subject));
            let title = progress.cursor.title_without(&gone);
            checkpoint.document.front.set_title(title);
        }
        // Its time tells when the session last did something, which a thread compares with a pause.
        let worked_at = files::modified(&checkpoint.path);
        checkpoint.save()?;
        let file = std::fs::File::options().write(true).open(&checkpoint.path);
        worked_at
            .zip(file.ok())
            .iter()
            .for_each(|(at, file)| drop(file.set_modified((*at).into())));
        Ok(())
    }

    fn checkpoint_with_state(&self) -> Result<Option<Stored>> {
        let newest_first = self.checkpoints()?.into_iter().rev();
        let mut readable = newest_first.filter_map(|file| Stored::read_own(&file.path).ok());
        Ok(readable.find(|stored| stored.document.state_rev().is_some()))
    }

    /// Git's times are whole seconds, so the commit that the session found tells more exactly
    /// where its own begin. One that the transcript names without a hash is its own in any case.
    fn keep_own_commits(&self, commits: &mut Vec<git::Commit>, checkpoint: &Document) {
        let found = commits.iter().position(|it| Some(&it.sha) == self.record.first_head.as_ref());
        let own = commits.split_off(found.map_or(0, |at| at + 1));
        commits.retain(|made| {
            checkpoint.commits().any(|it| it.sha.is_empty() && it.subject == made.subject)
        });
        commits.extend(own);
    }

    fn describe_repository(
        &self,
        Answers { status, head, made }: Answers,
        root: &Path,
        state: &SessionState,
        since: Time,
    ) -> Repository {
        let (store, now) = (&self.space.store, self.space.env.now);
        let own_folders = Store::FOLDERS.map(|folder| store.root.join(folder));
        let mut uncommitted = status.uncommitted;
        uncommitted.retain(|file| !own_folders.iter().any(|own| root.join(file).starts_with(own)));
        let uncommitted_count = uncommitted.len();

        // What changed beside a session that only talked and read is someone else's work.
        let acted = state.changed || state.ran_commands;
        let [commits, dropped] = [made.kept, made.dropped].map(|mut commits| {
            commits.retain(|commit| acted && commit.at <= now);
            commits
        });
        let is_recent = |file: &String| {
            let modified = files::modified(&root.join(file));
            acted && modified.is_some_and(|at| since <= at && at <= now)
        };
        uncommitted.sort_by_key(|file| !state.uncommitted.contains(file));
        uncommitted.truncate(MAX_EXAMINED);
        let (changed, earlier): (Vec<_>, Vec<_>) = uncommitted
            .into_iter()
            .partition(|file| state.uncommitted.contains(file) || is_recent(file));

        let redactor = Redactor::new(&self.space.config.redact);
        let shown = |files: &[String]| -> Vec<String> {
            let allowed = files.iter().take(MAX_FILES);
            let allowed = allowed.filter(|file| !self.space.excludes(&root.join(file)));
            allowed.map(|file| redactor.redact(file).into_owned()).collect()
        };
        let commit = |commit: &git::Commit| Commit {
            sha: commit.short_sha().to_owned(),
            subject: redactor.redact(&commit.subject).into_owned(),
        };
        Repository {
            head: head.as_ref().map(commit),
            shared: !(commits.is_empty() && changed.is_empty()) && self.shared(root, since),
            commits: commits.iter().map(commit).collect(),
            dropped_commits: dropped.iter().map(commit).collect(),
            uncommitted: shown(&[&changed[..], &earlier].concat()),
            uncommitted_count,
            changed: shown(&changed),
        }
    }

    /// Whether another session was open in the checkout at some time since `since`.
    fn shared(&self, root: &Path, since: Time) -> bool {
        let env = self.space.env;
        // A session that has not finished a turn has not said where it works.
        let may_be_here = |checkout: Option<&str>| checkout.is_none_or(|it| Path::new(it) == root);
        let open = Record::all(env).unwrap_or_default().into_iter().filter(|other| {
            other.token != self.token()
                && other.project_id == self.record.project_id
                && (other.captured_at >= Some(since) || other.liveness() == Liveness::Alive)
        });
        let mut open =
            open.filter_map(|other| Record::read_with_progress(env, &other.token).ok()?);
        let closed = Recent::hints(env, &self.space.project).entries;
        open.any(|(_, progress)| {
            may_be_here(progress.and_then(|it| it.cursor.state().checkout).as_deref())
        }) || closed.iter().any(|log| {
            log.token != self.token()
                && log.ended > since.timestamp()
                && may_be_here(log.checkout.as_deref())
        })
    }
}

/// The three questions run side by side. Without the status there is no answer.
fn ask(root: &Path, since: Time) -> Option<Answers> {
    let git = Git::new(root, TIME_LIMIT);
    std::thread::scope(|scope| {
        let head = std::thread::Builder::new().spawn_scoped(scope, || git.head()).ok()?;
        let commits = || git.commits_made_here(since);
        let commits = std::thread::Builder::new().spawn_scoped(scope, commits).ok()?;
        let status = git.status()?;
        let (head, commits) = (head.join().ok()?, commits.join().ok()?);
        // Before the first commit, having no head is the answer.
        let is_answered = head.is_some() == status.head.is_some();
        is_answered.then(|| Answers { status, head, made: commits.unwrap_or_default() })
    })
}
