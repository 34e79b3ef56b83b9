//! Can the skills save from inside a client's sandbox, and is no more open than that needs?

use std::path::{Path, PathBuf};

use serde_json::Value;
use toml_edit::Item;
use wrapup::base::client::Client;
use wrapup::base::{files, text};
use wrapup::features::relay;
use wrapup::{Env, Result};

use super::registration::{File, in_force, plugin_is_enabled};
use super::{Finding, Fix};
use crate::install::access::{self, DRAFTS};
use crate::install::target::{Scope, Target};

const CHECK: &str = "sandbox";

/// `files` are the settings of one client that runs the hooks.
pub fn examine(env: &Env, client: Client, files: &[&File]) -> Result<Vec<Finding>> {
    let name = client.name();
    let is_on = |pointer| in_force::<Value>(files, pointer).is_some_and(|(on, _)| on != false);
    if client == Client::Gemini && is_on("/tools/sandbox") {
        let message = "`tools.sandbox` confines all of gemini, so its hooks cannot keep a session";
        let remedy = "use `security.toolSandboxing` instead, which confines only its commands";
        return Ok(vec![Finding::problem(CHECK, message, remedy)]);
    }
    if client == Client::Gemini && is_on("/security/toolSandboxing") {
        let message = "with `security.toolSandboxing`, gemini's skills can read but not save";
        return Ok(vec![Finding::warning(CHECK, message, "turn it off to use them")]);
    }
    let list = access::sandbox_list(env, client)?;
    let mode = list.as_ref().and_then(|list| list.get(&["sandbox_mode"])).and_then(Item::as_str);
    let is_confined = match client {
        Client::Claude => is_on("/sandbox/enabled"),
        Client::Codex => mode != Some("danger-full-access"),
        Client::Gemini => false,
    };
    if !is_confined {
        return Ok(Vec::new());
    }
    let in_settings =
        |(_, settings): &&File| settings.json.get::<Vec<String>>(access::settings_list(client)?);
    let opened: Vec<String> = match &list {
        Some(list) => list.entries().into_iter().map(str::to_owned).collect(),
        None => files.iter().filter_map(in_settings).flatten().collect(),
    };
    let real = |path: &Path| files::landing_place(&env.resolve(path));
    let opened: Vec<PathBuf> = opened.iter().map(|folder| real(Path::new(folder))).collect();
    let is_open = |path: &Path| opened.iter().any(|folder| real(path).starts_with(folder));

    let mut findings = vec![if mode == Some("read-only") {
        let message = "codex may write nothing, so a skill must ask you each time it saves";
        Finding::warning(CHECK, message, "set `sandbox_mode = \"workspace-write\"`")
    } else if !is_open(&env.drafts_dir()) || !env.drafts_dir().is_dir() {
        cannot_save(env, client, files, &format!("may not write to {DRAFTS}"))?
    } else if !has_hook_after_tools(files) {
        cannot_save(env, client, files, "has no hook after a command")?
    } else {
        Finding::ok(CHECK, format!("{name}'s skills save through {DRAFTS}"))
    }];
    let program = std::env::current_exe().unwrap_or_default();
    let sensitive = [&env.config_file, &env.stores_dir, &env.state_dir, &program];
    findings.extend(sensitive.into_iter().find(|path| is_open(path)).map(|path| {
        let message = format!(
            "{name}'s sandbox may write to {}, and through that a command could get out",
            env.display(path)
        );
        Finding::warning(CHECK, message, format!("close it: wrapup needs only {DRAFTS}"))
    }));
    Ok(findings)
}

fn has_hook_after_tools(files: &[&File]) -> bool {
    let is_in = |(target, settings): &&File| {
        let mut events = target.events().iter().filter(|event| event.tools.is_some());
        events.any(|event| !settings.entries(event).is_empty())
    };
    files.iter().any(is_in) || plugin_is_enabled(files)
}

fn cannot_save(env: &Env, client: Client, files: &[&File], cause: &str) -> Result<Finding> {
    let message = format!("skills cannot save, since {}'s sandbox {cause}", client.name());
    // Only Claude Code takes all that is needed from a project's settings.
    let registered = files.iter().find(|(target, settings)| settings.has_hooks(target));
    let can_mend = |target: &&Target| client == Client::Claude || target.scope == Scope::User;
    Ok(match registered.map(|(target, _)| target).filter(can_mend) {
        Some(target) => {
            Finding::warning(CHECK, message, format!("run `{}`", target.invocation("install")))
                .fixed_by(Fix::Install(target.clone()))
        }
        None => {
            let install = Target::new(env, client, Scope::User)?.invocation("install");
            Finding::warning(CHECK, message, format!("run `{install}`"))
        }
    })
}

/// Requests stay only when no hook ran after the command, nor at the session's end.
pub fn check_requests(env: &Env) -> Option<Finding> {
    let waiting = relay::waiting(env).ok()?;
    let oldest = env.display(&relay::file_of(env, waiting.first()?));
    let message = format!("no hook carried out {}", text::count(waiting.len(), "sandboxed save"));
    let remedy = format!("resume that session, or take the text from {oldest} and delete it");
    Some(Finding::warning(CHECK, message, remedy))
}
