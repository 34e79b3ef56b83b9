//! Will the client call the hooks, once each, and are the programs there?

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Map, Value};
use wrapup::base::client::Client;
use wrapup::base::files::{self, MAX_CONFIG_BYTES};
use wrapup::{Env, VERSION};

use super::{Finding, Fix, sandbox};
use crate::install::plan::Plan;
use crate::install::programs::{self, Hook};
use crate::install::settings::Settings;
use crate::install::target::{Scope, Target};

pub(super) type File = (Target, Settings);

/// Also gives the settings files that have the hooks or enable the plugin.
pub fn examine(env: &Env) -> (Vec<Finding>, Vec<Target>) {
    let (mut findings, mut files) = (Vec::new(), Vec::new());
    for target in Target::all(env) {
        match Settings::read(&target) {
            Ok(settings) => files.push((target, settings)),
            // Another client's broken file matters only if wrapup is in it.
            Err(error) if target.client == Client::Claude || mentions_wrapup(&target.settings) => {
                findings.push(Finding::of_error("settings", &error));
            }
            Err(_) => {}
        }
    }
    for client in Client::ALL {
        let own: Vec<_> = files.iter().filter(|(target, _)| target.client == client).collect();
        findings.extend(examine_client(env, client, &own));
    }
    if findings.is_empty() {
        let fix = Target::new(env, Client::Claude, Scope::User).ok().map(Fix::Install);
        let finding =
            Finding::problem("hooks", "not registered with any client", "run `wrapup install`");
        findings.push(Finding { fix, ..finding });
    }
    files.retain(|file| file.1.has_hooks(&file.0) || plugin_is_enabled(&[file]));
    (findings, files.into_iter().map(|(target, _)| target).collect())
}

fn mentions_wrapup(file: &Path) -> bool {
    files::read_text(file, MAX_CONFIG_BYTES).is_ok_and(|text| text.contains(Hook::Stop.program()))
}

fn examine_client(env: &Env, client: Client, files: &[&File]) -> Vec<Finding> {
    let mut findings = Vec::new();
    let registered: Vec<_> =
        files.iter().filter(|(target, settings)| settings.has_hooks(target)).collect();
    for (target, settings) in &registered {
        findings.push(check_events(env, target, settings));
        findings.extend(check_programs(env, target, settings));
        findings.extend(check_skills(env, target));
    }
    let plugin = plugin_is_enabled(files);
    if plugin {
        findings.push(check_plugin(env));
    }
    match registered.last() {
        None if !plugin => return findings,
        Some((last, _)) if plugin || registered.len() > 1 => {
            let places = registered.iter().map(|(target, _)| env.display(&target.settings));
            let places: Vec<_> = places.chain(plugin.then(|| "the plugin".to_owned())).collect();
            let message = format!(
                "registered more than once: {}. Nothing is doubled, but each hook may run twice",
                places.join(" and ")
            );
            findings.push(Finding::warning(
                "hooks",
                message,
                format!("run `{}`", last.invocation("uninstall")),
            ));
        }
        _ => {}
    }
    findings.extend(check_switches(env, client, files));
    let confined = sandbox::examine(env, client, files);
    findings.extend(confined.unwrap_or_else(|error| vec![Finding::of_error("sandbox", &error)]));
    findings
}

fn reinstall(check: &'static str, message: String, target: &Target) -> Finding {
    Finding::problem(check, message, format!("run `{}`", target.invocation("install")))
        .fixed_by(Fix::Install(target.clone()))
}

fn check_events(env: &Env, target: &Target, settings: &Settings) -> Finding {
    let (mut present, mut faults) = (Vec::new(), Vec::new());
    for event in target.events() {
        let name = event.name;
        match settings.entries(event).as_slice() {
            // Capture works without these.
            [] if event.since.is_some() || event.tools.is_some() => {}
            [] => faults.push(format!("{name} is missing")),
            [entry] if entry.hook != event.hook => {
                faults.push(format!("{name} runs {}", entry.hook.program()))
            }
            [entry] if entry.narrowed => faults.push(format!("{name} has a matcher")),
            [_] => present.push(name),
            several => faults.push(format!("{name} is there {} times", several.len())),
        }
    }
    let file = env.display(&target.settings);
    if faults.is_empty() {
        Finding::ok("hooks", format!("{file}: {}", present.join(", ")))
    } else {
        reinstall("hooks", format!("{file}: {}", faults.join("; ")), target)
    }
}

fn check_programs(env: &Env, target: &Target, settings: &Settings) -> Vec<Finding> {
    let entries = target.events().iter().flat_map(|event| settings.entries(event));
    let programs: BTreeSet<_> = entries.map(|entry| entry.program).collect();
    let faults = programs.iter().filter_map(|program| fault_of(env, program));
    let findings: Vec<_> = faults.map(|fault| reinstall("programs", fault, target)).collect();
    if findings.is_empty() {
        vec![Finding::ok("programs", format!("all run, and are version {VERSION}"))]
    } else {
        findings
    }
}

fn fault_of(env: &Env, program: &str) -> Option<String> {
    let path = if program.contains(['/', '\\']) {
        Some(env.resolve(Path::new(&program.replacen("$HOME", "~", 1))))
            .filter(|path| path.exists())
    } else {
        programs::on_path(env, program)
    };
    let Some(path) = path else { return Some(format!("{program} is missing")) };
    match programs::version_of(&path).as_deref().and_then(|printed| printed.split_once(' ')) {
        Some((_, VERSION)) => None,
        Some((_, other)) => Some(format!("{program} is version {other}, but wrapup is {VERSION}")),
        None => Some(format!("{program} does not run")),
    }
}

fn check_skills(env: &Env, target: &Target) -> Option<Finding> {
    let stale = Plan::install(env, target.clone()).ok()?.skills_written;
    let finding =
        reinstall("skills", format!("missing or out of date: {}", stale.join(", ")), target);
    (!stale.is_empty()).then_some(Finding { status: super::Status::Warning, ..finding })
}

/// The value in force, and its file: a later scope overrides an earlier one.
pub(super) fn in_force<'a, T: serde::de::DeserializeOwned>(
    files: &[&'a File],
    pointer: &str,
) -> Option<(T, &'a Path)> {
    files.iter().rev().find_map(|(target, settings)| {
        Some((settings.json.get(pointer)?, target.settings.as_path()))
    })
}

pub(super) fn plugin_is_enabled(files: &[&File]) -> bool {
    let plugins =
        files.iter().filter_map(|(_, settings)| settings.json.get::<Map<_, _>>("/enabledPlugins"));
    let merged: Map<String, Value> = plugins.flatten().collect();
    merged.iter().any(|(name, enabled)| name.starts_with("wrapup@") && *enabled == true)
}

fn check_plugin(env: &Env) -> Finding {
    match Hook::ALL.iter().find_map(|hook| fault_of(env, hook.program())) {
        None => Finding::ok("hooks", "the plugin is enabled, and its programs are on PATH"),
        Some(fault) => Finding::problem(
            "programs",
            format!("for the plugin, {fault}"),
            "put this version's four programs on PATH",
        ),
    }
}

fn check_switches(env: &Env, client: Client, files: &[&File]) -> Vec<Finding> {
    let switched_off = |key: &str, file: &Path| {
        Finding::problem(
            "hooks",
            format!("turned off by `{key}` in {}", env.display(file)),
            "remove that setting",
        )
    };
    let is_set = |key: &str, off: Value| {
        let (value, file) = in_force::<Value>(files, &format!("/{}", key.replace('.', "/")))?;
        (value == off).then(|| switched_off(key, file))
    };
    let found = match client {
        Client::Claude => {
            vec![is_set("disableAllHooks", true.into()), is_set("env.WRAPUP_DISABLE", "1".into())]
        }
        Client::Gemini => vec![is_set("hooksConfig.enabled", false.into())],
        Client::Codex => {
            let file = env.codex_dir().join("config.toml");
            let table = files::read_text(&file, MAX_CONFIG_BYTES)
                .ok()
                .and_then(|text| text.parse::<toml::Table>().ok());
            let enabled = table.and_then(|table| table.get("features")?.get("hooks")?.as_bool());
            vec![(enabled == Some(false)).then(|| switched_off("features.hooks", &file))]
        }
    };
    found.into_iter().flatten().collect()
}
