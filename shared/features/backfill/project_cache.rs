//! Each project and each store's logs, looked up once for a run over many sessions.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use crate::base::locked;
use crate::facts::Rules;
use crate::session::Workspace;
use crate::store::state::recent::{Recent, RecentLog};
use crate::store::{LogIndex, Project, Store};
use crate::transcript::{self, Opening};
use crate::{Env, Result};

pub struct ProjectCache<'a> {
    pub env: &'a Env,
    by_folder: Memo<CachedProject<'a>>,
    indexes: Memo<LogIndex>,
}

/// A project, with the rules by which its transcripts are read.
pub(crate) struct CachedProject<'a> {
    pub space: Workspace<'a>,
    pub rules: Rules,
    /// The user keeps the folder that led here out of wrapup.
    pub excluded: bool,
    /// The tokens of sessions that began in its folder, but that another project holds.
    pub elsewhere: BTreeSet<String>,
    /// The project again, which remembers that it has been registered.
    registered: Mutex<Project>,
    /// New logs that the project's list of recent ones lacks so far.
    unnoted: Mutex<Vec<RecentLog>>,
}

struct Memo<T>(Mutex<HashMap<PathBuf, Arc<T>>>);

impl<T> Memo<T> {
    fn get(&self, key: &Path, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let mut known = locked(&self.0);
        if let Some(value) = known.get(key) {
            return Ok(value.clone());
        }
        Ok(known.entry(key.to_owned()).insert_entry(Arc::new(make()?)).get().clone())
    }
}

impl<'a> ProjectCache<'a> {
    pub fn new(env: &'a Env) -> Self {
        Self { env, by_folder: Memo(Mutex::default()), indexes: Memo(Mutex::default()) }
    }

    pub(super) fn at(&self, folder: &Path) -> Result<Arc<CachedProject<'a>>> {
        self.by_folder.get(folder, || {
            let space = Workspace::of(self.env, Project::find(self.env, folder)?)?;
            let registered = Mutex::new(space.project.clone());
            let (rules, excluded) = (space.rules(), space.excludes(folder));
            let elsewhere = space.project.sessions_elsewhere(self.env)?;
            Ok(CachedProject {
                rules,
                excluded,
                elsewhere,
                registered,
                space,
                unnoted: Mutex::default(),
            })
        })
    }

    pub(super) fn index(&self, store: &Store) -> Result<Arc<LogIndex>> {
        self.indexes.get(&store.root, || LogIndex::scan(store))
    }

    pub(super) fn note_recent(&self) {
        locked(&self.by_folder.0).values().for_each(|project| project.note_recent());
    }

    /// Whether two folders are in one project.
    pub(super) fn same_project(&self, one: &Path, other: &Path) -> bool {
        let id = |folder| self.at(folder).ok().map(|project| project.space.project.id.clone());
        id(one).is_some_and(|one| Some(one) == id(other))
    }
}

impl<'a> CachedProject<'a> {
    /// The workspace to write in. Its project is registered once, not once for each session.
    pub(crate) fn for_writing(&self) -> Result<Workspace<'a>> {
        let mut project = locked(&self.registered);
        project.register()?;
        Ok(Workspace { project: project.clone(), ..self.space.clone() })
    }

    /// A log waits only if the list would mend itself, should this run be killed.
    pub(super) fn note_soon(&self, log: RecentLog) {
        let can_wait = log.is_found_by_name();
        locked(&self.unnoted).push(log);
        if !can_wait {
            self.note_recent();
        }
    }

    /// Rewrites the list of recent logs once, not once for each session.
    pub(super) fn note_recent(&self) {
        let mut logs = std::mem::take(&mut *locked(&self.unnoted));
        // Noting a log that changed meanwhile would undo a `forget` or a `redact`.
        logs.retain(RecentLog::is_current);
        if !logs.is_empty() {
            // The list is only a hint.
            let _ = self.note_or_drop_list(&logs);
        }
    }

    /// `forget` and `redact` change a log and then drop the list. One that ran during this write
    /// dropped it too early, which a second look at the logs tells.
    fn note_or_drop_list(&self, logs: &[RecentLog]) -> Result<()> {
        let Workspace { env, project, .. } = &self.space;
        Recent::note_all(env, project, logs.to_vec())?;
        if logs.iter().all(RecentLog::is_current) { Ok(()) } else { Recent::forget(env, project) }
    }

    /// The logs folder that the user gave a scope, if any.
    pub(crate) fn store_of_scope(&self, scope: &str) -> Option<Store> {
        let mut stores = self.space.scope_stores();
        stores.find(|(name, _)| name.to_lowercase() == scope.to_lowercase()).map(|(_, store)| store)
    }

    /// Every store that may hold one of the project's sessions, its own first.
    pub(crate) fn stores(&self) -> impl Iterator<Item = Store> {
        std::iter::once(self.space.store.clone())
            .chain(self.space.scope_stores().map(|(_, store)| store))
    }
}

/// Where and when a session began. One that names no folder of this system is filed under its
/// transcript's own.
pub(crate) fn beginning(transcript: &Path) -> (PathBuf, Option<transcript::event::Time>) {
    let Opening { cwd, at, .. } =
        transcript::opening(transcript).ok().flatten().unwrap_or_default();
    let folder = cwd.map(PathBuf::from).filter(|folder| folder.is_absolute());
    (folder.unwrap_or_else(|| crate::base::files::parent_of(transcript).to_owned()), at)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::log::Document;

    fn written_log(path: &Path, day: &str) -> RecentLog {
        let text = format!("---\ndate: {day}\n---\n");
        std::fs::write(path, &text).unwrap();
        RecentLog::of(path, &Document::parse(&text))
    }

    #[test]
    fn a_log_that_ended_after_the_day_in_its_name_is_noted_at_once() {
        let dir = tempfile::tempdir().unwrap();
        let env = crate::scratch_env(dir.path());
        let project = ProjectCache::new(&env).at(dir.path()).unwrap();
        let noted_after = |name: &str, day: &str| {
            project.note_soon(written_log(&dir.path().join(name), day));
            Recent::hints(&env, &project.space.project).entries.len()
        };
        assert_eq!(noted_after("2026-03-01-session-01.md", "2026-03-01"), 0);
        assert_eq!(noted_after("2026-01-05-session-01.md", "2026-01-05"), 0);
        assert_eq!(noted_after("2026-01-05-session-01.md", "2026-06-01"), 2);
    }

    #[test]
    fn a_log_that_was_forgotten_or_redacted_while_it_waited_is_not_noted() {
        let dir = tempfile::tempdir().unwrap();
        let env = crate::scratch_env(dir.path());
        let project = ProjectCache::new(&env).at(dir.path()).unwrap();
        let [kept, forgotten, redacted] =
            [1, 2, 3].map(|number| dir.path().join(format!("2026-03-01-session-0{number}.md")));
        for path in [&kept, &forgotten, &redacted] {
            project.note_soon(written_log(path, "2026-03-01"));
        }
        crate::base::files::discard(&forgotten).unwrap();
        let file = std::fs::File::create(&redacted).unwrap();
        file.set_modified(std::time::UNIX_EPOCH).unwrap();

        project.note_recent();
        let noted = Recent::hints(&env, &project.space.project).entries;
        assert_eq!(noted.into_iter().map(|entry| entry.path).collect::<Vec<_>>(), [kept]);
    }

    #[test]
    fn a_log_that_is_forgotten_while_the_list_is_written_does_not_stay_on_it() {
        let dir = tempfile::tempdir().unwrap();
        let env = crate::scratch_env(dir.path());
        let project = ProjectCache::new(&env).at(dir.path()).unwrap();
        let path = dir.path().join("2026-03-01-session-01.md");
        let logs = [written_log(&path, "2026-03-01")];
        let noted = || {
            project.note_or_drop_list(&logs).unwrap();
            Recent::hints(&env, &project.space.project).entries.len()
        };
        assert_eq!(noted(), 1);
        crate::base::files::discard(&path).unwrap();
        assert_eq!(noted(), 0);
    }
}
