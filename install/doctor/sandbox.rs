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
    if client == Client::Gemini {
        return Ok(Vec::from_iter(examine_gemini(env, files)?));
    }
    let list = access::sandbox_list(env, client)?;
    let mode = list.as_ref().and_then(|list| list.get(&["sandbox_mode"])).and_then(Item::as_str);
    let is_confined = match &list {
        Some(_) => mode != Some("danger-full-access"),
        None => is_on(files, "/sandbox/enabled"),
    };
    if !is_confined {
        return Ok(Vec::new());
    }
    let in_settings =
        |(_, settings): &&File| settings.json.get::<Vec<String>>(access::CLAUDE_WRITABLE);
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

/// No folder is opened for Gemini: its saving commands need only the hook.
fn examine_gemini(env: &Env, files: &[&File]) -> Result<Option<Finding>> {
    let confined_by = match env.var("GEMINI_SANDBOX") {
        Some(value) => (!matches!(value, "0" | "false")).then_some("GEMINI_SANDBOX"),
        None => is_on(files, "/tools/sandbox").then_some("`tools.sandbox`"),
    };
    Ok(if let Some(switch) = confined_by {
        let message = format!("{switch} confines all of gemini, so no hook can keep a session");
        let remedy = "use `security.toolSandboxing` instead, which confines only its commands";
        Some(Finding::problem(CHECK, message, remedy))
    } else if !is_on(files, "/security/toolSandboxing") {
        None
    } else if has_hook_after_tools(files) {
        Some(Finding::ok(CHECK, "gemini's skills save through the hook after a command"))
    } else {
        Some(cannot_save(env, Client::Gemini, files, "has no hook after a command")?)
    })
}

/// A switch may also be a program's name, or an object with `enabled`.
fn is_on(files: &[&File], pointer: &str) -> bool {
    in_force::<Value>(files, pointer).is_some_and(|(value, _)| match value {
        Value::String(program) => !matches!(&*program, "" | "0" | "false"),
        _ => value == true || value["enabled"] == true,
    })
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
    // Codex's sandbox is opened only in the user's settings.
    let registered = files.iter().find(|(target, settings)| settings.has_hooks(target));
    let can_mend = |target: &&Target| client != Client::Codex || target.scope == Scope::User;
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
