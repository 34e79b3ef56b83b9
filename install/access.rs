//! What each client must allow for the skills to run unasked, with its sandbox on or off.
//!
//! Invariant: a sandbox is opened for the drafts folder and nothing else. Saving commands get out
//! through [`wrapup::features::relay`].

use std::collections::BTreeSet;
use std::path::PathBuf;

use toml_edit::{Array, value};
use wrapup::base::client::Client;
use wrapup::{Env, Result};

use super::plan::is_registered;
use super::skills::Skill;
use super::target::{Scope, Target};
use super::toml_list::TomlList;

pub const DRAFTS: &str = "~/.wrapup/drafts";
pub const CLAUDE_WRITABLE: &str = "/sandbox/filesystem/allowWrite";
/// The briefing offers these in any turn, outside a skill.
const BRIEFING_COMMANDS: [&str; 3] = ["branch", "show", "tasks"];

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
        let temporary = serde_json::Value::from(env.gemini_dir().join("tmp").to_string_lossy());
        let temporary = regex::escape(temporary.to_string().trim_matches('"'));
        let draft = [&temporary, r"[\w-]+", r"\.wrapup", "drafts", r"[\w.-]+"].join(r"[/\\]+");
        let skills = Vec::from_iter(self.skills.iter().copied()).join("|");
        let commands = self.commands.iter().map(|command| format!("wrapup {command}"));
        let rules = [
            ("run_shell_command", "commandPrefix", value(Array::from_iter(commands))),
            ("activate_skill", "argsPattern", value(format!(r#"\x00"name":"({skills})""#))),
            ("write_file", "argsPattern", value(format!(r#"\x00"file_path":"{draft}""#))),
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

/// The list of writable folders that Codex keeps outside its hooks file. Only the user's is
/// edited, since a project's would replace it.
pub fn sandbox_list(env: &Env, client: Client) -> Result<Option<TomlList>> {
    let keys = &["sandbox_workspace_write", "writable_roots"];
    let read = || TomlList::read(env.codex_dir().join("config.toml"), keys);
    (client == Client::Codex).then(read).transpose()
}

pub fn gemini_policy_file(env: &Env, target: &Target) -> Option<PathBuf> {
    let applies = target.client == Client::Gemini && target.scope == Scope::User;
    applies.then(|| env.gemini_dir().join("policies").join("wrapup.toml"))
}

/// What the skills still lack after a project's install, since only the user's files can give it.
pub fn left_to_user_scope(env: &Env, target: &Target) -> Result<Option<String>> {
    let user = Target::new(env, target.client, Scope::User)?;
    let lack = match target.client {
        _ if target.scope == Scope::User || is_registered(&user) => return Ok(None),
        Client::Claude => return Ok(None),
        Client::Codex => "open codex's sandbox, so a skill cannot save from it",
        Client::Gemini => "grant gemini's permissions, so it asks at each step of a skill",
    };
    let install = user.invocation("install");
    Ok(Some(format!("a project's settings do not {lack}. `{install}` does")))
}
