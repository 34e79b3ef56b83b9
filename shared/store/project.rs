//! Which project a folder belongs to, and where that project's store is.
//!
//! Each project has a folder in the data folder, with a `project.json` that lists the paths and
//! origins that lead to it. That folder is also the store, until `wrapup init` adopts another.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Checkout, Store};
use crate::base::error::{if_present, if_readable};
use crate::base::files::{self, MAX_CONFIG_BYTES};
use crate::base::hash;
use crate::log::FORMAT;
use crate::{Env, Error, Result};

const RECORD_FILE: &str = "project.json";

#[derive(Debug, Clone)]
pub struct Project {
    /// The name of its folder in the data folder.
    pub id: String,
    /// The primary checkout, or outside git the folder itself.
    pub root: PathBuf,
    /// Its private folder in the data folder.
    pub home: PathBuf,
    record: Record,
    /// `project.json` does not yet say all that `record` does.
    unsaved: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Record {
    format: u32,
    paths: Vec<PathBuf>,
    origins: Vec<String>,
    /// The adopted store: relative to the root, or an absolute path that the user named.
    #[serde(skip_serializing_if = "Option::is_none")]
    logs: Option<PathBuf>,
}

impl Project {
    /// The project that `folder` belongs to. This writes nothing: see [`Self::register`].
    pub fn find(env: &Env, folder: &Path) -> Result<Self> {
        let folder = files::landing_place(&env.resolve(folder));
        let checkout = Checkout::find(&folder);
        let origin = checkout.as_ref().and_then(Checkout::origin).map(|url| normalize_origin(&url));
        let root = checkout.map_or(folder, |checkout| checkout.primary);
        let by_path = folder_name(&files::name_of(&root), &path_key(&root));
        let by_origin = origin
            .as_ref()
            .map(|origin| folder_name(origin.rsplit('/').next().unwrap_or_default(), origin));
        let lists_root = |project: &Self| {
            project.record.paths.iter().any(|path| path_key(path) == path_key(&root))
        };

        let mut known = None;
        for id in by_origin.iter().chain([&by_path]) {
            if known.is_none() {
                known = Some(Self::open(env, id, &root)?).filter(lists_root);
            }
        }
        let known = match known {
            Some(project) => Some(project),
            None => Self::search(env, &root, origin.as_ref(), lists_root)?,
        };
        let mut project = match known {
            Some(project) if lists_root(&project) || origin.is_some() => Self { root, ..project },
            Some(enclosing) => return Ok(enclosing),
            None => Self::open(env, &by_origin.unwrap_or(by_path), &root)?,
        };
        project.learn(origin);
        Ok(project)
    }

    /// Like [`Self::find`], but a folder outside git that has no project of its own takes the
    /// nearest one above it. Sessions do not, or one started in `~/code` would claim all below it.
    pub fn around(env: &Env, folder: &Path) -> Result<Self> {
        let own = Self::find(env, folder)?;
        if own.home.exists() || own.root.join(".git").exists() {
            return Ok(own);
        }
        let encloses = |project: &Self| {
            own.root.starts_with(&project.root) && !env.home.starts_with(&project.root)
        };
        let above = Self::all(env)?.into_iter().filter(encloses);
        Ok(above.max_by_key(|project| project.root.as_os_str().len()).unwrap_or(own))
    }

    fn search(
        env: &Env,
        root: &Path,
        origin: Option<&String>,
        lists_root: impl Fn(&Self) -> bool,
    ) -> Result<Option<Self>> {
        let all = Self::all(env)?;
        let same_origin = || {
            all.iter().find(|project| {
                origin.is_some_and(|origin| project.record.origins.contains(origin))
            })
        };
        // A worktree that was removed, or a subfolder of a vault that is no repository.
        let encloses = |project: &&Self| {
            let is_gone = !root.exists() && project.root.join(".git").exists();
            root.starts_with(&project.root)
                && (is_gone || (project.is_adopted() && !root.join(".git").exists()))
        };
        let enclosing =
            || all.iter().filter(encloses).max_by_key(|project| project.root.as_os_str().len());
        Ok(all
            .iter()
            .find(|project| lists_root(project))
            .or_else(same_origin)
            .or_else(enclosing)
            .cloned())
    }

    fn learn(&mut self, origin: Option<String>) {
        if !self.record.paths.iter().any(|path| path_key(path) == path_key(&self.root)) {
            // JSON cannot hold a path that is not Unicode; such a project is found by its folder's name.
            self.record.paths.push(self.root.to_string_lossy().into_owned().into());
            self.unsaved = true;
        }
        if let Some(origin) = origin.filter(|origin| !self.record.origins.contains(origin)) {
            self.record.origins.push(origin);
            self.unsaved = true;
        }
    }

    /// A project that was found before.
    pub fn open(env: &Env, id: &str, root: &Path) -> Result<Self> {
        let home = env.stores_dir.join(id);
        let path = home.join(RECORD_FILE);
        let text = if_present(files::read_text(&path, MAX_CONFIG_BYTES))?;
        // A damaged record is rebuilt, since refusing it would stop capture.
        let record: Record =
            text.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
        if record.format > FORMAT {
            return Err(Error::newer_format(&path, record.format));
        }
        let mut project =
            Self { id: id.to_owned(), root: root.to_owned(), home, record, unsaved: false };
        project.unsaved = project.record.paths.is_empty();
        Ok(project)
    }

    /// Every project that this version can read, each at the newest of its paths that exists.
    pub fn all(env: &Env) -> Result<Vec<Self>> {
        Self::each(env)?
            .into_iter()
            .filter_map(|project| if_readable(project).transpose())
            .collect()
    }

    /// The project that a command was run in, or with `all` every project.
    pub(crate) fn one_or_all(env: &Env, all: bool) -> Result<Vec<Self>> {
        if all { Self::all(env) } else { Ok(vec![Self::around(env, &env.cwd)?]) }
    }

    fn each(env: &Env) -> Result<Vec<Result<Self>>> {
        let mut ids = files::names_in(&env.stores_dir)?;
        ids.sort();
        let at_latest_path = |project: Self| {
            let paths = &project.record.paths;
            let root = paths.iter().rfind(|path| path.is_dir()).or(paths.last())?.clone();
            Some(Self { root, ..project })
        };
        let open = |id: &String| Self::open(env, id, Path::new("")).map(at_latest_path).transpose();
        Ok(ids.iter().filter_map(open).collect())
    }

    /// Records what leads to this project. Call it before writing to the store.
    pub fn register(&mut self) -> Result<()> {
        if self.unsaved {
            self.learn(None);
            self.record.format = FORMAT;
            let json = serde_json::to_string_pretty(&self.record)
                .map_err(|error| Error::failed(error.to_string(), ""))?;
            let (path, bytes) = (self.home.join(RECORD_FILE), (json + "\n").into_bytes());
            // Each session of a sweep has its own copy of the project.
            if !files::read(&path, MAX_CONFIG_BYTES).is_ok_and(|there| there == bytes) {
                files::write(&path, &bytes)?;
            }
            self.unsaved = false;
        }
        Ok(())
    }

    /// What people call it.
    pub fn name(&self) -> String {
        files::name_of(&self.root)
    }

    pub fn is_adopted(&self) -> bool {
        self.record.logs.is_some()
    }

    /// Makes `logs` the store from now on.
    pub fn adopt(&mut self, logs: &Path) -> Result<()> {
        self.record.logs = Some(logs.strip_prefix(&self.root).unwrap_or(logs).to_owned());
        self.unsaved = true;
        self.register()
    }

    /// The adopted store, unless it cannot be trusted now; else the one in the data folder.
    pub fn store(&self) -> Store {
        let adopted =
            self.record.logs.as_ref().filter(|logs| logs.is_absolute() || self.keeps_inside(logs));
        Store { root: adopted.map_or_else(|| self.home.clone(), |logs| self.root.join(logs)) }
    }

    /// Whether a store at this relative path stays in the project. A clone can bring any link.
    pub fn keeps_inside(&self, logs: &Path) -> bool {
        let logs = files::landing_place(&self.root.join(logs));
        let inside = |folder: PathBuf| {
            !folder.is_symlink() || files::landing_place(&folder).starts_with(&self.root)
        };
        let numbered_in = |folder: &PathBuf| {
            let mut names = files::names_in(folder).unwrap_or_default();
            names.retain(|name| name.bytes().all(|byte| byte.is_ascii_digit()));
            names.iter().map(|name| folder.join(name)).collect::<Vec<_>>()
        };
        let years = numbered_in(&Store { root: logs.clone() }.session_dir());
        let months: Vec<_> = years.iter().flat_map(numbered_in).collect();
        // Only a project that is known to be gone gives its store up, not one on a failing disk.
        !matches!(self.root.try_exists(), Ok(false))
            && logs.starts_with(&self.root)
            && Store::FOLDERS
                .map(|name| logs.join(name))
                .into_iter()
                .chain(years)
                .chain(months)
                .all(inside)
    }

    /// Refuses a file of a store in the project that a link leads out of it, as a clone's may.
    pub(crate) fn require_inside(&self, file: &Path) -> Result<()> {
        let is_in_project =
            |logs: &PathBuf| logs.is_relative() && file.starts_with(self.root.join(logs));
        if self.record.logs.as_ref().is_some_and(is_in_project)
            && !files::landing_place(file).starts_with(&self.root)
        {
            let cause = "a link leads from it out of the project, so it was left alone";
            return Err(Error::bad_file(file, cause, "remove the link"));
        }
        Ok(())
    }
}

/// One spelling for the ways of writing a remote, without credentials: `host/owner/name`.
pub fn normalize_origin(url: &str) -> String {
    let url = url.trim().replace('\\', "/");
    let (host, path) = match url.split_once("://") {
        Some((_, rest)) => rest.split_once('/').unwrap_or((rest, "")),
        None => url
            .split_once(':')
            .filter(|(host, _)| host.len() > 1 && !host.contains('/'))
            .unwrap_or(("", &url)),
    };
    let host = host.rsplit('@').next().unwrap_or_default().split(':').next().unwrap_or_default();
    let path = path.split('?').next().unwrap_or_default().trim_matches('/');
    let origin = format!("{host}/{}", path.strip_suffix(".git").unwrap_or(path));
    if host.is_empty() { origin } else { origin.to_lowercase() }
}

fn path_key(path: &Path) -> String {
    comparable(&path.to_string_lossy(), cfg!(windows))
}

fn comparable(path: &str, windows: bool) -> String {
    if windows { path.to_lowercase().replace('\\', "/") } else { path.to_owned() }
}

/// A readable name, made unique by a hash of what identifies the project.
fn folder_name(name: &str, identity: &str) -> String {
    let readable: String =
        name.chars().map(|c| if c.is_alphanumeric() { c } else { '-' }).take(40).collect();
    let readable =
        Some(readable.trim_matches('-')).filter(|name| !name.is_empty()).unwrap_or("project");
    format!("{readable}-{}", hash::prefix(identity, 10))
}

#[cfg(test)]
mod tests {
    use super::{comparable, normalize_origin};

    #[test]
    fn a_path_in_another_case_is_the_same_project_only_on_windows() {
        assert_eq!(comparable(r"D:\Work\App", true), comparable("d:/work/app", true));
        assert_ne!(comparable("/work/App", false), comparable("/work/app", false));
    }

    #[test]
    fn spellings_of_one_remote_are_one_origin() {
        for url in [
            "git@Example.com:Ana/tides.git",
            "https://ana:pw@example.com/ana/tides/",
            "ssh://git@example.com:22/ana/tides.git",
        ] {
            assert_eq!(normalize_origin(url), "example.com/ana/tides");
        }
        assert_eq!(normalize_origin("file:///srv/tides.git"), normalize_origin("/srv/tides"));
    }
}
