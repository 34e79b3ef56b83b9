//! What each client must allow for the skills to run unasked, with its sandbox on or off.
//!
//! Invariant: a sandbox is opened for the drafts folder and nothing else. Saving commands get out
//! through [`wrapup::features::relay`].

use std::collections::BTreeSet;
use std::path::PathBuf;

use toml_edit::{Array, value};
use wrapup::base::client::Client;
use wrapup::{Env, Result};

use super::skills::Skill;
use super::target::{Scope, Target};
use super::toml_list::TomlList;

pub const DRAFTS: &str = "~/.wrapup/drafts";
/// The briefing offers these in any turn, outside a skill.
const BRIEFING_COMMANDS: [&str; 3] = ["branch", "show", "tasks"];
/// Gemini ignores a sandbox file without them. These are its defaults.
const GEMINI_SANDBOX_MODES: &str = "\
[modes]
plan = { network = false, readonly = true, approvedTools = [] }
default = { network = false, readonly = false, approvedTools = [] }
accepting_edits = { network = false, readonly = false, approvedTools = [] }
";

/// What the model may use without a question.
#[derive(Default)]
pub struct Grants {
    skills: BTreeSet<&'static str>,
    /// Subcommands of `wrapup`, never all of it.
    commands: BTreeSet<String>,
}

impl Grants {
    /// A skill that only the user may invoke carries its own grant, for its own turn.
    pub fn for_skills(skills: impl IntoIterator<Item = Skill>) -> Self {
        let mut grants = Self::default();
        grants.commands.extend(BRIEFING_COMMANDS.map(str::to_owned));
        for skill in skills.into_iter().filter(|skill| !skill.is_for_the_user_only()) {
            grants.skills.insert(skill.name);
            grants.commands.extend(skill.commands("Bash").map(str::to_owned));
        }
        grants
    }

    pub fn claude_rules(&self) -> BTreeSet<String> {
        let for_each_shell =
            |command| ["Bash", "PowerShell"].map(|tool| format!("{tool}(wrapup {command}:*)"));
        let skills = self.skills.iter().map(|name| format!("Skill({name})"));
        let drafts = (!self.skills.is_empty()).then(|| format!("Edit({DRAFTS}/**)"));
        self.commands.iter().flat_map(for_each_shell).chain(skills).chain(drafts).collect()
    }

    pub fn gemini_policy(&self, env: &Env) -> String {
        // Gemini matches a pattern against the arguments as JSON, with a NUL before each key.
        let folder = serde_json::Value::from(env.drafts_dir().join("").to_string_lossy());
        let folder = regex::escape(folder.to_string().trim_matches('"'));
        let skills = Vec::from_iter(self.skills.iter().copied()).join("|");
        let commands = self.commands.iter().map(|command| format!("wrapup {command}"));
        let rules = [
            ("run_shell_command", "commandPrefix", value(Array::from_iter(commands))),
            ("activate_skill", "argsPattern", value(format!(r#"\x00"name":"({skills})""#))),
            ("write_file", "argsPattern", value(format!(r#"\x00"file_path":"{folder}[\w.-]+""#))),
        ];
        // With the lowest priority, so that any rule of the user's wins.
        let rules = rules.map(|(tool, key, condition)| {
            format!(
                "\n[[rule]]\ntoolName = \"{tool}\"\n{key} = {condition}\ndecision = \"allow\"\n\
                 priority = 0\nmodes = [\"default\", \"autoEdit\"]\n"
            )
        });
        format!("# Written by `wrapup install`, which replaces it.\n{}", rules.concat())
    }
}

/// The list in the settings file that gets [`DRAFTS`].
pub fn settings_list(client: Client) -> Option<&'static str> {
    match client {
        Client::Claude => Some("/sandbox/filesystem/allowWrite"),
        Client::Codex => None,
        // Its file tools refuse any path outside the workspace.
        Client::Gemini => Some("/context/includeDirectories"),
    }
}

/// The list of writable folders that a client keeps outside its settings file. It is the user's
/// alone: in a project, Gemini reads none, and Codex's would replace the user's.
pub fn sandbox_list(env: &Env, client: Client) -> Result<Option<TomlList>> {
    let list = match client {
        Client::Claude => return Ok(None),
        Client::Codex => {
            let keys = &["sandbox_workspace_write", "writable_roots"];
            TomlList::read(env.codex_dir().join("config.toml"), keys, "")
        }
        Client::Gemini => {
            // GEMINI_CLI_HOME does not move this one file.
            let file = env.home.join(".gemini").join("policies").join("sandbox.toml");
            TomlList::read(file, &["commands", "wrapup", "allowed_paths"], GEMINI_SANDBOX_MODES)
        }
    };
    list.map(Some)
}

pub fn gemini_policy_file(env: &Env, target: &Target) -> Option<PathBuf> {
    let applies = target.client == Client::Gemini && target.scope == Scope::User;
    applies.then(|| env.gemini_dir().join("policies").join("wrapup.toml"))
}
