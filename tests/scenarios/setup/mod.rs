//! Installing, checking and removing wrapup.

mod doctor;
mod habits;
mod install;
#[cfg(unix)]
mod paths;
mod rehearsal;
mod sandbox;
mod skills;

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Sandbox, read};

fn settings_file(home: &Sandbox) -> PathBuf {
    home.claude_dir.join("settings.json")
}

fn parse(file: &Path) -> Value {
    serde_json::from_str(&read(file)).unwrap()
}

/// Every command that a settings file registers for an event.
fn commands(file: &Path, event: &str) -> Vec<String> {
    let groups = parse(file)["hooks"][event].as_array().cloned().unwrap_or_default();
    let handlers = groups.iter().flat_map(|group| group["hooks"].as_array().unwrap());
    handlers.map(|handler| handler["command"].as_str().unwrap().to_owned()).collect()
}

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Puts a `claude` on PATH that only tells its version.
fn client_of_version(home: &Sandbox, version: &str) {
    let (name, start) = if cfg!(windows) { ("claude.cmd", "@") } else { ("claude", "#!/bin/sh\n") };
    script(
        home,
        &home.home.join("bin").join(name),
        &format!("{start}echo {version} Claude Code\n"),
    );
}

/// Writes a program.
fn script(home: &Sandbox, path: &Path, text: &str) {
    let _written = home.write(path, text);
    #[cfg(unix)]
    std::fs::set_permissions(_written, std::os::unix::fs::PermissionsExt::from_mode(0o755))
        .unwrap();
}
