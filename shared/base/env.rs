//! The clock, the environment and wrapup's own paths, read once at the edge and passed in.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use chrono::{DateTime, Local, NaiveDate};

use super::client::Client;
use super::error::{Error, Result};

#[derive(Debug, Clone)]
pub struct Env {
    pub now: DateTime<Local>,
    /// The folder that a command acts in: the current one, or `-C DIR`.
    pub cwd: PathBuf,
    pub home: PathBuf,
    pub config_file: PathBuf,
    /// Holds each project's default store.
    pub stores_dir: PathBuf,
    /// Machine-local hints. Deleting it costs time, never content.
    pub state_dir: PathBuf,
    vars: HashMap<OsString, OsString>,
}

impl Env {
    pub fn from_process() -> Result<Self> {
        // A session's folder may have been deleted under it; hooks go by their payload then.
        let cwd = std::env::current_dir().unwrap_or_default();
        Self::new(std::env::vars_os().collect(), cwd)
    }

    pub fn new(vars: HashMap<OsString, OsString>, cwd: PathBuf) -> Result<Self> {
        let var = |name: &str| lookup(&vars, name);
        // `directories` ignores the environment on Windows, where the clients follow it.
        let home = var(if cfg!(windows) { "USERPROFILE" } else { "HOME" })
            .map(PathBuf::from)
            .or_else(|| Some(directories::BaseDirs::new()?.home_dir().to_owned()))
            .ok_or_else(no_home)?;
        let (config_dir, data_dir, state_dir) = match var("WRAPUP_HOME") {
            Some(root) => {
                let root = cwd.join(expand_home(&home, Path::new(root)));
                (root.clone(), root.clone(), root.join("state"))
            }
            None => platform_dirs().ok_or_else(no_home)?,
        };
        let fixed_clock = var("WRAPUP_NOW")
            .and_then(|text| DateTime::parse_from_rfc3339(text.to_str()?).ok())
            .map(|time| time.with_timezone(&Local));
        Ok(Self {
            now: fixed_clock.unwrap_or_else(Local::now),
            cwd,
            home,
            config_file: config_dir.join("config.toml"),
            stores_dir: data_dir.join("stores"),
            state_dir,
            vars,
        })
    }

    /// A variable's text; an empty one counts as unset.
    pub fn var(&self, name: &str) -> Option<&str> {
        lookup(&self.vars, name)?.to_str()
    }

    /// A variable that names a file or folder, made absolute.
    pub fn path_var(&self, name: &str) -> Option<PathBuf> {
        Some(self.resolve(Path::new(lookup(&self.vars, name)?)))
    }

    /// Makes a path that the user gave absolute, expanding a leading `~`.
    pub fn resolve(&self, path: &Path) -> PathBuf {
        self.cwd.join(expand_home(&self.home, path))
    }

    pub fn today(&self) -> NaiveDate {
        self.now.date_naive()
    }

    pub fn hooks_disabled(&self) -> bool {
        self.var("WRAPUP_DISABLE").is_some_and(|value| !matches!(value, "0" | "false"))
    }

    /// The variable which shows that a model of one of these clients runs this command.
    pub fn tool_call_of(&self, clients: &[Client]) -> Option<&'static str> {
        let mut names = clients.iter().flat_map(|client| client.tool_call_variables());
        names.find(|name| self.var(name).is_some()).copied()
    }

    /// The session that a client's variables name. A client started from another inherits its.
    pub fn session_of(&self, client: Client) -> Option<&str> {
        self.var(client.session_variable()?)
    }

    /// The Claude Code process that runs this hook or command.
    pub fn claude_pid(&self) -> Option<u32> {
        self.var("CLAUDE_PID")?.trim().parse().ok().filter(|pid| *pid > 0)
    }

    /// Whether Claude Code runs with nobody watching, as under `-p`.
    pub fn claude_is_unattended(&self) -> bool {
        self.var("CLAUDE_CODE_SESSION_ATTENDED") == Some("0")
    }

    /// Claude Code's own folder.
    pub fn claude_dir(&self) -> PathBuf {
        self.path_var("CLAUDE_CONFIG_DIR").unwrap_or_else(|| self.home.join(".claude"))
    }

    pub fn codex_dir(&self) -> PathBuf {
        self.path_var("CODEX_HOME").unwrap_or_else(|| self.home.join(".codex"))
    }

    pub fn gemini_dir(&self) -> PathBuf {
        self.path_var("GEMINI_CLI_HOME").unwrap_or_else(|| self.home.clone()).join(".gemini")
    }

    /// Where skills have the model write a body. Fixed, because a skill's grant must name it.
    pub fn drafts_dir(&self) -> PathBuf {
        self.home.join(".wrapup").join("drafts")
    }

    /// A path for people to read, with the home folder as `~`.
    pub fn display(&self, path: &Path) -> String {
        match path.strip_prefix(&self.home) {
            Ok(rest) if !cfg!(windows) => Path::new("~").join(rest).display().to_string(),
            _ => path.display().to_string(),
        }
    }
}

fn lookup<'a>(vars: &'a HashMap<OsString, OsString>, name: &str) -> Option<&'a OsString> {
    let any_case = || {
        let mut entries = vars.iter().filter(|_| cfg!(windows));
        entries.find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    };
    vars.get(std::ffi::OsStr::new(name)).or_else(any_case).filter(|value| !value.is_empty())
}

fn expand_home(home: &Path, path: &Path) -> PathBuf {
    path.strip_prefix("~").map_or_else(|_| path.to_owned(), |rest| home.join(rest))
}

fn platform_dirs() -> Option<(PathBuf, PathBuf, PathBuf)> {
    let dirs = directories::ProjectDirs::from("", "", "wrapup")?;
    let state =
        dirs.state_dir().map_or_else(|| dirs.data_local_dir().join("state"), Path::to_owned);
    Some((dirs.config_dir().to_owned(), dirs.data_dir().to_owned(), state))
}

fn no_home() -> Error {
    Error::failed("cannot find your home folder", "set HOME")
}
