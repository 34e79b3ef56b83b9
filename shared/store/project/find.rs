//! Which project a folder belongs to.
//!
//! A working copy stays with its project through a move and through a new origin. A copy that is
//! new joins the project whose copies have its origin now; an origin of the past attracts nobody.
//! A copy whose origin comes to differ from its project's other copies leaves for another project.
//! Finding writes nothing, and `features::projects` moves such a copy's sessions after it.

use std::collections::BTreeSet;
use std::path::Path;

use super::member::{Member, is_same_path, path_key};
use super::record::Record;
use super::{Project, Sighting, origin};
use crate::base::{files, hash};
use crate::store::checkout::GitDir;
use crate::store::{Checkout, LogIndex};
use crate::{Env, Result};

/// A member that one project lists, although it belongs to another now.
pub(crate) struct Stray {
    pub from: Project,
    pub member: Member,
    pub to: Project,
}

impl Project {
    /// The project that `folder` belongs to. This writes nothing: see [`Self::register`].
    pub fn find(env: &Env, folder: &Path) -> Result<Self> {
        Finder::new(env)?.find(folder)
    }

    /// Like [`Self::find`], but a folder outside git that has no project of its own takes the
    /// nearest one above it. Sessions do not, or one started in `~/code` would claim all below it.
    pub fn around(env: &Env, folder: &Path) -> Result<Self> {
        let finder = Finder::new(env)?;
        let own = finder.find(folder)?;
        if own.home.exists() || own.root.join(".git").exists() {
            return Ok(own);
        }
        Ok(finder.above(&own.root, |_| true).unwrap_or(own))
    }

    /// A stray among the projects that have to do with `folder`.
    pub(crate) fn first_stray(env: &Env, folder: &Path) -> Result<Option<Stray>> {
        let finder = Finder::new(env)?;
        let here = finder.find(folder)?;
        let before = here.sighting.as_ref().and_then(|sighting| sighting.before.as_ref());
        let is_here =
            |member: &Member| is_same_path(&member.path, &here.root) || Some(member) == before;
        for from in &finder.all {
            let members = from.members();
            if from.id != here.id && !members.iter().any(is_here) {
                continue;
            }
            for member in members {
                let to = match member.now(env)? {
                    Some(now) => finder.of_copy(&member.path, now)?,
                    None if Some(member) == before => here.clone(),
                    None => continue,
                };
                if to.id != from.id {
                    return Ok(Some(Stray { from: from.at(&to.root), member: member.clone(), to }));
                }
            }
        }
        Ok(None)
    }

    /// A new project for this one's working copy, which the user wants apart.
    pub(crate) fn successor(&self, env: &Env) -> Result<Option<Self>> {
        let Some(Sighting { now, before }) = self.sighting.clone() else { return Ok(None) };
        let mut project = Finder::new(env)?.successor(self, &now)?;
        project.record.apart = true;
        project.sighting = Some(Sighting { now: Member::pin(now), before });
        Ok(Some(project))
    }

    /// The tokens of sessions that name this project's folder, but that another project holds.
    pub(crate) fn sessions_elsewhere(&self, env: &Env) -> Result<BTreeSet<String>> {
        let mut tokens = self.record.moved_out.clone();
        for other in Self::all(env)? {
            let store = other.store();
            if other.id != self.id && other.record.has_had(&self.root) {
                tokens.extend(LogIndex::scan(&store)?.tokens());
                tokens.extend(store.checkpoints()?.into_iter().map(|file| file.name.token));
                tokens.extend(files::names_in(&store.forgotten_marker(""))?);
            }
        }
        Ok(tokens)
    }

    /// The other projects that might be this one, each with the reason to think so.
    pub fn relatives(&self, env: &Env) -> Result<Vec<(Self, &'static str)>> {
        let Some(Sighting { now, .. }) = &self.sighting else { return Ok(Vec::new()) };
        let origins: Vec<_> = self.record.origins.iter().chain(&now.origin).collect();
        let reason = |other: &Self| {
            let is_namesake =
                |theirs: &String| origins.iter().any(|own| origin::is_namesake(own, theirs));
            if other.record.has_had(&self.root) {
                Some("it was at this path")
            } else if other.record.origins.iter().any(is_namesake) {
                Some("they have had a like origin")
            } else {
                let is_copy = |member: &Member| member.shares_history(now);
                other.members().iter().any(is_copy).then_some("one is a copy of the other")
            }
        };
        let others = Self::all(env)?.into_iter().filter(|other| other.id != self.id);
        Ok(others.filter_map(|other| reason(&other).map(|reason| (other, reason))).collect())
    }
}

struct Finder<'a> {
    env: &'a Env,
    all: Vec<Project>,
}

impl<'a> Finder<'a> {
    fn new(env: &'a Env) -> Result<Self> {
        Ok(Self { env, all: Project::all(env)? })
    }

    fn find(&self, folder: &Path) -> Result<Project> {
        let folder = files::landing_place(&self.env.resolve(folder));
        // A repository of dotfiles is not the project of everything in the home folder.
        let checkout = Checkout::find(&folder)
            .filter(|checkout| checkout.root == folder || !self.holds_home(&checkout.root));
        let root = checkout.as_ref().map_or(&folder, |checkout| &checkout.primary);
        let Some(mut now) = Member::at(self.env, root)? else { return self.of_lost_folder(root) };
        let worktree = checkout.iter().map(|checkout| &checkout.root);
        let outside = worktree.filter(|top| !top.starts_with(root));
        now.other_paths.extend(outside.map(|top| top.to_string_lossy().as_ref().into()));
        let project = self.of_copy(root, now)?;
        let is_loose = checkout.is_none() && project.record.is_empty();
        // A subfolder of a vault that is no repository.
        Ok(is_loose.then(|| self.above(root, Project::is_adopted)).flatten().unwrap_or(project))
    }

    fn of_copy(&self, root: &Path, now: Member) -> Result<Project> {
        let listed = self.listing(&now)?;
        let project = match listed {
            Some((own, before)) if before.pinned || before.origin == now.origin => own.clone(),
            Some((own, before)) => self.after_new_origin(own, before, &now)?,
            None if GitDir::lacks_origin_remote(root)? => self.unused(root, None)?,
            None => match self.with_origin(now.origin.as_ref(), |_| true)? {
                Some(project) => project.clone(),
                None => self.unused(root, now.origin.as_deref())?,
            },
        };
        let before = listed.map(|(_, before)| before.clone());
        Ok(Project { sighting: Some(Sighting { now, before }), ..project.at(root) })
    }

    /// The project that lists this copy, and its entry there.
    fn listing(&self, now: &Member) -> Result<Option<(&Project, &Member)>> {
        let entries = || {
            let projects = self.all.iter();
            projects.flat_map(|project| project.members().iter().map(move |it| (project, it)))
        };
        // While its sessions are being moved, two projects list it.
        let newest_first = |(project, member): &(&Project, &Member)| {
            (!member.pinned, member.origin != now.origin, project.has_guessed_members)
        };
        if let Some(entry) = entries().filter(|(_, it)| it.is_still(now)).min_by_key(newest_first) {
            return Ok(Some(entry));
        }
        for (project, member) in entries() {
            if member.has_moved_to(self.env, now)? {
                return Ok(Some((project, member)));
            }
        }
        Ok(None)
    }

    fn after_new_origin(&self, own: &Project, before: &Member, now: &Member) -> Result<Project> {
        let may_merge =
            |other: &Project| other.id != own.id && own.may_merge() && other.may_merge();
        if let Some(other) = self.with_origin(now.origin.as_ref(), may_merge)? {
            return Ok(other.clone());
        }
        for other in own.members().iter().filter(|other| *other != before) {
            if other.current_origin(self.env)? != now.origin {
                return self.successor(own, now);
            }
        }
        Ok(own.clone())
    }

    fn with_origin(
        &self,
        origin: Option<&String>,
        is_wanted: impl Fn(&Project) -> bool,
    ) -> Result<Option<&Project>> {
        let mut found = Vec::new();
        for project in self.all.iter().filter(|it| origin.is_some() && is_wanted(it)) {
            let mut has_it = project.record.members.is_none() && project.record.origin() == origin;
            for member in project.members() {
                let is_source = Some(&origin::of_path(self.env, &member.path)) == origin;
                has_it |= (member.current_origin(self.env)?.as_ref() == origin
                    && !GitDir::lacks_origin_remote(&member.path)?)
                    || (is_source && member.now(self.env)?.is_some());
            }
            found.extend(has_it.then_some(project));
        }
        Ok(found.into_iter().min_by_key(|project| project.record.apart))
    }

    /// An old transcript may name a place from before a move, or a worktree that was removed.
    fn of_lost_folder(&self, folder: &Path) -> Result<Project> {
        let lists_it = |project: &&Project| {
            let mut paths = project.members().iter().flat_map(Member::paths);
            paths.any(|path| is_same_path(path, folder))
        };
        let mut claims: Vec<_> = self.all.iter().filter(lists_it).collect();
        if claims.is_empty() {
            claims.extend(self.all.iter().filter(|project| project.record.has_had(folder)));
        }
        // Of several that were there in turn, none is taken, unless one was made for such sessions.
        let unplaced = || claims.iter().find(|project| project.record.origins.is_empty());
        if let Some(project) = claims.first().filter(|_| claims.len() == 1).or_else(unplaced) {
            return Ok((*project).clone());
        }
        let encloses = |it: &Project| it.is_adopted() || it.root.join(".git").exists();
        self.above(folder, encloses).map_or_else(|| self.unused(folder, None), Ok)
    }

    fn above(&self, folder: &Path, is_wanted: impl Fn(&Project) -> bool) -> Option<Project> {
        let encloses = |project: &&Project| {
            folder.starts_with(&project.root)
                && !self.holds_home(&project.root)
                && is_wanted(project)
        };
        let others = self.all.iter().filter(|project| project.root != folder);
        others.filter(encloses).max_by_key(|project| project.root.as_os_str().len()).cloned()
    }

    fn holds_home(&self, folder: &Path) -> bool {
        files::landing_place(&self.env.home).starts_with(folder)
    }

    /// A new project for a copy that leaves `own`. Logs that lie inside the copy stay there.
    fn successor(&self, own: &Project, now: &Member) -> Result<Project> {
        let mut project = self.unused(&now.path, now.origin.as_deref())?;
        project.record.logs = own.record.logs.clone().filter(|logs| logs.is_relative());
        project.record.origins.extend(now.origin.as_ref().and(own.record.origin()).cloned());
        Ok(project)
    }

    /// A project that does not exist yet. Other machines give it the same name, as a rule.
    fn unused(&self, root: &Path, origin: Option<&str>) -> Result<Project> {
        let mut identity = origin.map_or_else(|| path_key(root), str::to_owned);
        let name = origin.map_or_else(|| files::name_of(root), |it| files::name_of(Path::new(it)));
        let name: String =
            name.chars().map(|c| if c.is_alphanumeric() { c } else { '-' }).take(40).collect();
        let name = Some(name.trim_matches('-')).filter(|it| !it.is_empty()).unwrap_or("project");
        loop {
            let id = format!("{name}-{}", hash::prefix(&identity, 10));
            let record = Record::read(&self.env.stores_dir.join(&id))?;
            // Another process may have registered this very project since they were listed.
            let is_new = record.joined.is_none() && self.all.iter().all(|known| known.id != id);
            if record.is_empty() || is_new {
                return Ok(Project::new(self.env, &id, root, record));
            }
            identity.push('+');
        }
    }
}
