//! Joins and parts projects: on the user's word, or when a working copy's origin has changed.
//!
//! Invariant: the new project lists a copy before its sessions move, and the old one until they
//! have. So whatever a kill interrupts, [`settle`] or the same command finishes.

pub mod advice;
pub(crate) mod transfer;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::base::files;
use crate::base::text::{self, count};
use crate::session::{Workspace, catalog};
use crate::store::project::Stray;
use crate::store::state::recent::Recent;
use crate::store::state::sessions::Record;
use crate::store::{Checkout, Lock, LockWait, Member, Project, Store};
use crate::{Env, Error, Result};
use transfer::Transfer;

#[derive(Debug, Serialize)]
pub struct Moved {
    /// The ids of the two projects.
    pub from: String,
    pub to: String,
    pub sessions: usize,
}

/// Lets sessions follow the working copies that have changed their project. Returns what the user
/// should hear of that. The caller holds no session's lock.
pub fn settle(env: &Env, folder: &Path) -> Result<Vec<String>> {
    let (mut news, wait) = (Vec::new(), LockWait::Hook);
    if Project::first_stray(env, folder)?.is_some() {
        let _alone = lock(env, wait)?;
        let mut handled = BTreeSet::new();
        while let Some(Stray { mut from, member, mut to }) = Project::first_stray(env, folder)?
            && handled.insert((from.id.clone(), member.path.clone()))
        {
            to.register()?;
            if from.members().len() == 1 && from.may_merge() && to.may_merge() {
                merge(env, &mut from, &mut to, wait)?;
            } else {
                let moved = move_member(env, &mut from, &member, &to, wait)?;
                news.push(format!(
                    "{} has another origin now, so it left project {} with its {}; \
                     to undo that there → wrapup project join {}",
                    env.display(&to.root),
                    moved.from,
                    count(moved.sessions, "session"),
                    moved.from
                ));
            }
        }
    }
    Ok(news)
}

/// What a session's start does about its project. Gives the lines for the banner.
pub(crate) fn at_start(env: &Env, folder: &Path, attended: bool) -> Result<Vec<String>> {
    let mut lines = settle(env, folder)?;
    let mut project = Project::find(env, folder)?;
    bring_home(env, &mut project)?;
    if !attended {
        return Ok(Vec::new());
    }
    // After a parting these would only say the same again.
    let doubts = advice::news(env, &project)?;
    if lines.is_empty() {
        lines = doubts;
    }
    Ok(lines.iter().map(|line| format!("wrapup: {}", text::one_line(line))).collect())
}

/// Fetches what went to the data folder while the adopted store was out of reach, as when the
/// project was renamed under a running session.
fn bring_home(env: &Env, project: &mut Project) -> Result<()> {
    let wait = LockWait::Hook;
    let from = &Store { root: project.home.clone() };
    if project.is_adopted() && !advice::is_mixed(project) && transfer::has_documents(from)? {
        project.register()?;
        if (Transfer { env, from, to: &project.store(), tokens: None, wait }).run()?.moved > 0 {
            Recent::forget(env, project)?;
        }
    }
    Ok(())
}

/// Makes `other`, an id or a folder, part of this project; with `only`, takes just those sessions.
pub fn join(env: &Env, other: &str, only: &[String]) -> Result<Moved> {
    let wait = LockWait::Command;
    let _alone = lock(env, wait)?;
    let (mut to, mut from) = (Project::find(env, &env.cwd)?, named(env, other)?);
    if from.id == to.id {
        return Ok(Moved { from: from.id, to: to.id, sessions: 0 });
    }
    if let Some(restored) = from.restored_as(&to).filter(|_| only.is_empty()) {
        // The logs are in this folder already, so their project is the one that goes on.
        (from, to) = (to, restored);
    }
    if only.is_empty() && from.is_adopted() && from.root.is_dir() && from.store() != to.store() {
        let folder = env.display(&from.store().root);
        let hint = format!("run `wrapup project join {}` there instead", to.id);
        return Err(Error::failed(format!("that project keeps its logs in {folder}"), hint));
    }
    let space = Workspace::of(env, from.clone())?;
    let token = |name: &String| {
        let token = catalog::find(&space, name)?.token;
        token.ok_or_else(|| Error::failed(format!("{name} has no token"), "move that log by hand"))
    };
    let tokens = only.iter().map(token).collect::<Result<BTreeSet<_>>>()?;
    to.register()?;
    if !tokens.is_empty() {
        return move_sessions(env, &from, &to, Some(&tokens), wait);
    }
    let moved = merge(env, &mut from, &mut to, wait)?;
    to.edit(|record| record.members.iter_mut().flatten().for_each(|it| it.pinned = true))?;
    Ok(moved)
}

/// Gives this working copy a project of its own, with the sessions that worked in it.
pub fn part(env: &Env) -> Result<Moved> {
    let _alone = lock(env, LockWait::Command)?;
    let mut from = Project::find(env, &env.cwd)?;
    let nothing = || Error::failed("this folder has no project yet", "`wrapup project` shows that");
    if !from.home.exists() {
        return Err(nothing());
    }
    if from.record.apart && from.members().len() == 1 {
        return Ok(Moved { from: from.id.clone(), to: from.id, sessions: 0 });
    }
    from.register()?;
    let member = from.members().iter().rfind(|member| member.path == from.root);
    let (member, mut to) = member.cloned().zip(from.successor(env)?).ok_or_else(nothing)?;
    to.register()?;
    move_member(env, &mut from, &member, &to, LockWait::Command)
}

fn lock(env: &Env, wait: LockWait) -> Result<Lock> {
    Lock::named(env, "the list of projects", wait)
}

fn named(env: &Env, name: &str) -> Result<Project> {
    if let Some(project) = Project::with_joined(env)?.into_iter().find(|it| it.id == name) {
        return Project::open(env, &project.id, &project.root);
    }
    let folder = env.resolve(Path::new(name));
    if !folder.is_dir() {
        let hint = "`wrapup project` lists the likely ones, and `wrapup project --all` all";
        return Err(Error::usage(format!("{name} is neither a project's id nor a folder"), hint));
    }
    Project::find(env, &folder)
}

/// Moves all of `from` into `to`, and leaves a record that leads there.
pub(crate) fn merge(
    env: &Env,
    from: &mut Project,
    to: &mut Project,
    wait: LockWait,
) -> Result<Moved> {
    from.register()?;
    let old = from.record.clone();
    to.edit(|record| {
        let own_origin = record.origin().cloned();
        old.paths.iter().for_each(|path| record.add_path(path));
        old.origins.iter().for_each(|origin| record.set_origin(origin));
        for member in old.members() {
            record.admit_unless_listed(member);
        }
        own_origin.iter().for_each(|origin| record.set_origin(origin));
        record.joined = None;
    })?;
    let moved = move_sessions(env, from, to, None, wait)?;
    let members = from.members().to_vec();
    from.dismiss(&members, Some(&to.id))?;
    Ok(moved)
}

pub(crate) fn move_member(
    env: &Env,
    from: &mut Project,
    member: &Member,
    to: &Project,
    wait: LockWait,
) -> Result<Moved> {
    let tokens = sessions_of(env, from, member)?;
    let moved = move_sessions(env, from, to, Some(&tokens), wait)?;
    from.dismiss(std::slice::from_ref(member), None)?;
    Ok(moved)
}

/// The sessions that worked in a member, or in one of its worktrees.
fn sessions_of(env: &Env, project: &Project, member: &Member) -> Result<BTreeSet<String>> {
    let is_its = |folder: PathBuf| {
        let folder = files::landing_place(&folder);
        let primary = Checkout::at(&folder).filter(Checkout::is_worktree).map(|it| it.primary);
        let folder = primary.unwrap_or(folder);
        let paths = project.members().iter().flat_map(Member::paths).chain([&project.root]);
        let nearest =
            paths.filter(|path| folder.starts_with(path)).max_by_key(|it| it.iter().count());
        nearest.is_some_and(|path| *path == project.root || member.paths().any(|own| own == path))
    };
    let mut tokens = BTreeSet::new();
    for path in project.store().own_files()? {
        if let (Some(token), Some(checkout)) = transfer::token_and_checkout(&path)? {
            tokens.extend(is_its(checkout.into()).then_some(token));
        }
    }
    let open = Record::all(env)?.into_iter().filter(|record| record.project_id == project.id);
    tokens.extend(open.filter(|it| is_its(it.project_root.clone())).map(|record| record.token));
    Ok(tokens)
}

/// Without `tokens`, all of them.
fn move_sessions(
    env: &Env,
    from: &Project,
    to: &Project,
    tokens: Option<&BTreeSet<String>>,
    wait: LockWait,
) -> Result<Moved> {
    let (old, new) = (&from.store(), &to.store());
    let mut leaving = BTreeSet::new();
    for path in old.own_files()? {
        let token = transfer::token_and_checkout(&path)?.0;
        leaving.extend(token.filter(|token| tokens.is_none_or(|it| it.contains(token))));
    }
    from.note_moved(&leaving, to)?;
    for open in Record::all(env)? {
        if open.project_id == from.id && tokens.is_none_or(|it| it.contains(&open.token)) {
            redirect(env, &open.token, to, wait)?;
        }
    }
    Transfer { env, from: old, to: new, tokens, wait }.run()?;
    Recent::forget(env, from)?;
    Recent::forget(env, to)?;
    Ok(Moved { from: from.id.clone(), to: to.id.clone(), sessions: leaving.len() })
}

/// Has an open session go on in another project.
fn redirect(env: &Env, token: &str, to: &Project, wait: LockWait) -> Result<()> {
    let lock = Lock::session(env, token, wait)?;
    let Some((mut record, progress)) = Record::read_with_progress(env, token)? else {
        return Ok(());
    };
    record.project_id.clone_from(&to.id);
    if to.members().iter().all(|member| member.path != record.project_root) {
        record.project_root = to.root.to_string_lossy().as_ref().into();
    }
    // Its log may get another name, so it is looked for again.
    (record.log, record.listed_at_birth) = (None, false);
    record.save(env, &lock, progress.as_ref())
}
