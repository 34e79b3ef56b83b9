//! Registers the sweep with the system's scheduler: on sign-in, then every four hours.
//!
//! Each change is first a list of [`Step`]s, so a dry run shows exactly what a real one does.
//! No scheduler reads the shell's profile: a job names its program and its variables in full.

mod cron;
mod launchd;
mod step;
mod systemd;
mod windows;

use std::collections::HashSet;
use std::path::Path;

use serde::Serialize;
use wrapup::{Env, Error, Result};

pub use step::Step;

/// The variables that decide which files and programs a sweep finds.
const PLACES: [&str; 8] = [
    "WRAPUP_HOME",
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "GEMINI_CLI_HOME",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_STATE_HOME",
    "GIT_CONFIG_GLOBAL",
];
const HOURS: [u32; 6] = [0, 4, 8, 12, 16, 20];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Scheduler {
    Systemd,
    Cron,
    Launchd,
    /// The Windows Task Scheduler
    Schtasks,
}

pub struct Job {
    /// The program's absolute path, then its arguments.
    command: Vec<String>,
    vars: Vec<(&'static str, String)>,
}

impl Job {
    pub fn sweep(env: &Env, program: &Path, max: usize) -> Result<Self> {
        let mut command = vec![program.display().to_string()];
        command.extend(["sweep", "--all", "--max", &max.to_string()].map(String::from));
        let places = PLACES
            .iter()
            .filter_map(|name| Some((*name, env.path_var(name)?.display().to_string())));
        let others = [
            ("PATH", search_path(env)),
            ("OLLAMA_HOST", env.var("OLLAMA_HOST").map(str::to_owned)),
        ];
        let others = others.into_iter().filter_map(|(name, value)| Some((name, value?)));
        let job = Self { command, vars: places.chain(others).collect() };
        let mut words = job.command.iter().chain(job.vars.iter().map(|(_, value)| value));
        match words.find(|word| word.contains(char::is_control)) {
            Some(word) => Err(unschedulable(word, "a control character")),
            None => Ok(job),
        }
    }
}

/// The folders that hold git and its helpers. A whole PATH could pass cron's limit for a line.
fn search_path(env: &Env) -> Option<String> {
    let mut folders: Vec<_> = std::env::split_paths(env.var("PATH")?).collect();
    let has_tool =
        |folder: &Path| ["git", "git-lfs", "ssh"].iter().any(|tool| folder.join(tool).is_file());
    folders.retain(|folder| folder.is_absolute() && has_tool(folder));
    folders.extend(["/usr/bin", "/bin"].map(Into::into));
    let mut seen = HashSet::new();
    folders.retain(|folder| seen.insert(folder.clone()));
    std::env::join_paths(folders).ok()?.into_string().ok()
}

fn unschedulable(word: &str, what: &str) -> Error {
    Error::failed(format!("{word:?} holds {what}, which a schedule cannot"), "use a plainer path")
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Absent,
    /// Its files are there, but the scheduler does not run it.
    Inactive,
    Active,
}

impl State {
    fn of_files(present: bool, running: impl FnOnce() -> bool) -> Self {
        match present {
            false => Self::Absent,
            true if running() => Self::Active,
            true => Self::Inactive,
        }
    }
}

impl Scheduler {
    /// The schedulers that this platform may have, the preferred one first.
    pub fn of_platform() -> &'static [Self] {
        if cfg!(windows) {
            &[Self::Schtasks]
        } else if cfg!(target_os = "macos") {
            &[Self::Launchd]
        } else {
            &[Self::Systemd, Self::Cron]
        }
    }

    /// Containers, WSL and `su` shells often have systemd's programs but no user manager.
    pub fn detect() -> Self {
        match Self::of_platform()[0] {
            Self::Systemd if !systemd::has_user_manager() => Self::Cron,
            preferred => preferred,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Systemd => "a systemd user timer",
            Self::Cron => "cron",
            Self::Launchd => "launchd",
            Self::Schtasks => "the Task Scheduler",
        }
    }

    pub fn state(self, env: &Env) -> Result<State> {
        match self {
            Self::Systemd => Ok(systemd::state(env)),
            Self::Cron => cron::state(),
            Self::Launchd => launchd::state(env),
            Self::Schtasks => Ok(windows::state()),
        }
    }

    /// No steps, when the job is already registered just so.
    pub fn install(self, env: &Env, job: &Job) -> Result<Vec<Step>> {
        let steps = match self {
            Self::Systemd => systemd::install(env, job),
            Self::Cron => cron::install(job)?,
            Self::Launchd => launchd::install(env, job)?,
            Self::Schtasks => windows::install(env, job)?,
        };
        let writes_alike = steps.iter().filter_map(Step::is_written).reduce(|a, b| a && b);
        let current = writes_alike == Some(true) && self.state(env)? == State::Active;
        Ok(if current { Vec::new() } else { steps })
    }

    pub fn remove(self, env: &Env) -> Result<Vec<Step>> {
        match self {
            _ if self.state(env)? == State::Absent => Ok(Vec::new()),
            Self::Systemd => Ok(systemd::remove(env)),
            Self::Cron => cron::remove(),
            Self::Launchd => launchd::remove(env),
            Self::Schtasks => Ok(windows::remove(env)),
        }
    }
}

fn xml(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
