//! What differs between clients and scopes: files, event names and time-outs.

use std::path::PathBuf;

use serde::Serialize;
use wrapup::base::client::Client;
use wrapup::store::Checkout;
use wrapup::{Env, Error, Result};

use super::programs::{self, Form, Hook};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// Every project of yours
    User,
    /// This project, for everyone who clones it
    Project,
    /// This project, for you alone
    Local,
}

type Version = [u32; 3];

pub struct Event {
    pub name: &'static str,
    pub hook: Hook,
    /// In the client's own unit.
    pub timeout: u32,
    /// The first client version known to have it. An older one greets it with a dialog.
    pub since: Option<Version>,
    /// The matcher of an event that follows a tool call.
    pub tools: Option<&'static str>,
}

const fn event(name: &'static str, hook: Hook, timeout: u32) -> Event {
    Event { name, hook, timeout, since: None, tools: None }
}

/// The event on which a save from inside a sandbox is carried out.
const fn after_shell(name: &'static str, tools: &'static str, timeout: u32) -> Event {
    Event { tools: Some(tools), ..event(name, Hook::Stop, timeout) }
}

const CLAUDE_EVENTS: &[Event] = &[
    event("SessionStart", Hook::Start, 10),
    event("Stop", Hook::Stop, 10),
    Event { since: Some([2, 1, 78]), ..event("StopFailure", Hook::Stop, 10) },
    Event { since: Some([2, 1, 358]), ..event("Interrupt", Hook::Stop, 10) },
    event("SessionEnd", Hook::End, 10),
    after_shell("PostToolUse", "Bash|PowerShell", 60),
];
/// Codex allows SessionEnd three seconds at most.
const CODEX_EVENTS: &[Event] = &[
    event("SessionStart", Hook::Start, 10),
    event("Stop", Hook::Stop, 10),
    event("SessionEnd", Hook::End, 3),
    after_shell("PostToolUse", "Bash", 60),
];
const GEMINI_EVENTS: &[Event] = &[
    event("SessionStart", Hook::Start, 10_000),
    event("AfterAgent", Hook::Stop, 10_000),
    event("SessionEnd", Hook::End, 10_000),
    after_shell("AfterTool", "run_shell_command", 60_000),
];
/// The first Claude Code that can run a hook without a shell.
const EXEC_FORM_SINCE: Version = [2, 1, 139];

/// One settings file of one client.
#[derive(Debug, Clone, Serialize)]
pub struct Target {
    pub client: Client,
    pub scope: Scope,
    pub settings: PathBuf,
    pub skills: PathBuf,
}

impl Target {
    pub fn new(env: &Env, client: Client, scope: Scope) -> Result<Self> {
        let checkout = checkout(env);
        let folder = match (scope, client) {
            (Scope::User, Client::Claude) => env.claude_dir(),
            (Scope::User, Client::Codex) => env.codex_dir(),
            (Scope::User, Client::Gemini) => env.gemini_dir(),
            _ => checkout.join(format!(".{}", client.name())),
        };
        let file = match (scope, client) {
            (Scope::Local, Client::Claude) => "settings.local.json",
            (Scope::Local, _) => {
                let what = format!("{} has no local settings", client.name());
                return Err(Error::usage(what, "use --scope user or --scope project"));
            }
            (_, Client::Codex) => "hooks.json",
            _ => "settings.json",
        };
        // Codex and Gemini both read `.agents/skills`, and would each see two copies otherwise.
        let skills = match (scope, client) {
            (_, Client::Claude) => folder.join("skills"),
            (Scope::User, Client::Gemini) => folder.with_file_name(".agents").join("skills"),
            (Scope::User, _) => env.home.join(".agents").join("skills"),
            _ => checkout.join(".agents").join("skills"),
        };
        Ok(Self { client, scope, settings: folder.join(file), skills })
    }

    /// Every settings file that applies here, each once.
    pub fn all(env: &Env) -> Vec<Self> {
        let mut targets: Vec<Self> = Vec::new();
        for client in Client::ALL {
            for scope in [Scope::User, Scope::Project, Scope::Local] {
                let is_new = |new: &Self| targets.iter().all(|old| old.settings != new.settings);
                let target = Self::new(env, client, scope).ok().filter(is_new);
                targets.extend(target);
            }
        }
        targets
    }

    pub fn events(&self) -> &'static [Event] {
        match self.client {
            Client::Claude => CLAUDE_EVENTS,
            Client::Codex => CODEX_EVENTS,
            Client::Gemini => GEMINI_EVENTS,
        }
    }

    /// The version of the client on PATH, asked only where an event depends on it.
    pub fn client_version(&self, env: &Env) -> Option<Version> {
        self.events().iter().find(|event| event.since.is_some())?;
        let printed = programs::version_of(&programs::on_path(env, self.client.name())?)?;
        let mut numbers =
            printed.split(|c: char| !c.is_ascii_digit()).filter_map(|n| n.parse().ok());
        Some([numbers.next()?, numbers.next()?, numbers.next()?])
    }

    /// The program to register. A project's settings go to other machines, so they name no folder.
    pub fn program(&self, env: &Env, hook: Hook) -> Result<PathBuf> {
        let portable =
            self.scope == Scope::Project && programs::on_path(env, hook.program()).is_some();
        if portable { Ok(hook.program().into()) } else { hook.stable_path(env) }
    }

    /// How the client must start a hook. On Windows, Claude Code's shell is Git Bash or PowerShell,
    /// and no quoting suits both.
    pub fn form(&self, version: Option<Version>) -> Form {
        let has_exec_form = version.is_none_or(|version| version >= EXEC_FORM_SINCE);
        match self.client {
            _ if !cfg!(windows) => Form::Posix,
            Client::Claude if has_exec_form => Form::Exec,
            Client::Claude => Form::Posix,
            Client::Codex | Client::Gemini => Form::PowerShell,
        }
    }

    /// The command line that acts on this target, such as `wrapup install --scope local`.
    pub fn invocation(&self, verb: &str) -> String {
        let client = match self.client {
            Client::Claude => String::new(),
            other => format!(" --client {}", other.name()),
        };
        let scope = match self.scope {
            Scope::User => "",
            Scope::Project => " --scope project",
            Scope::Local => " --scope local",
        };
        format!("wrapup {verb}{client}{scope}")
    }
}

/// The top of this worktree, which is where a client looks for a project's settings.
fn checkout(env: &Env) -> PathBuf {
    Checkout::find(&env.cwd).map_or_else(|| env.cwd.clone(), |checkout| checkout.root)
}
