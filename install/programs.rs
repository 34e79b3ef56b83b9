//! The three hook programs: where they are, and how a settings file spells them.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::Duration;

use wrapup::base::client::Client;
use wrapup::base::error::IoContext;
use wrapup::base::files;
use wrapup::{Env, Error, Result};

pub const REINSTALL: &str = "install the package again, so that all four programs are together";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hook {
    Start,
    Stop,
    End,
}

impl Hook {
    pub const ALL: [Self; 3] = [Self::Start, Self::Stop, Self::End];

    pub fn program(self) -> &'static str {
        match self {
            Self::Start => "wrapup-session-start",
            Self::Stop => "wrapup-stop",
            Self::End => "wrapup-session-end",
        }
    }

    /// The program of this install, by a path that an upgrade leaves in place.
    ///
    /// Package managers keep a versioned folder and link to it, so a link is preferred.
    pub fn stable_path(self, env: &Env) -> Result<PathBuf> {
        let name = format!("{}{EXE_SUFFIX}", self.program());
        let own = std::env::current_exe().and_then(|own| files::real_path(&own));
        let beside = own.at("find", Path::new("wrapup"))?.with_file_name(&name);
        let Ok(real) = files::real_path(&beside) else {
            return Err(Error::failed(format!("{} is missing", beside.display()), REINSTALL));
        };
        let called_as = std::env::args_os()
            .next()
            .map(PathBuf::from)
            .filter(|path| path.components().count() > 1);
        let called_in =
            called_as.and_then(|path| std::path::absolute(files::parent_of(&path)).ok());
        let mut candidates = search_path(env).chain(called_in).map(|folder| folder.join(&name));
        let is_link =
            |path: &PathBuf| *path != beside && files::real_path(path).is_ok_and(|to| to == real);
        Ok(candidates.find(is_link).unwrap_or(beside))
    }

    /// The hook and the program in a command, if it is one of ours and nothing more.
    ///
    /// Entries are known by their command, because Claude Code drops keys that it does not know.
    pub fn in_command(command: &str) -> Option<(Self, String)> {
        let command = command.trim();
        let program = match command.rsplit_once(" --client ") {
            Some((program, client)) if Client::from_name(client).is_some() => program,
            _ => command,
        };
        let program = unquote(program)?;
        let name = program.rsplit(['/', '\\']).next()?.to_ascii_lowercase();
        let name = name.strip_suffix(".exe").unwrap_or(&name);
        Some((Self::ALL.into_iter().find(|hook| hook.program() == name)?, program))
    }
}

/// The command with which `client` runs a hook program.
pub fn command_line(program: &Path, client: Client) -> String {
    let word = quote(&program.to_string_lossy(), client, cfg!(windows));
    if client == Client::Claude { word } else { format!("{word} --client {}", client.name()) }
}

/// On Windows, Claude Code runs hooks in Git Bash and the others in PowerShell.
fn quote(path: &str, client: Client, windows: bool) -> String {
    let path = if windows { path.replace('\\', "/") } else { path.to_owned() };
    if path.chars().all(|c| c.is_alphanumeric() || "/:._-+".contains(c)) {
        path
    } else if windows && client != Client::Claude {
        format!("& '{}'", path.replace('\'', "''"))
    } else {
        format!("'{}'", path.replace('\'', r"'\''"))
    }
}

/// The one shell word that the text is, or `None` if it is more than that.
fn unquote(text: &str) -> Option<String> {
    let inside =
        |text: &str, mark: char| Some(text.strip_prefix(mark)?.strip_suffix(mark)?.to_owned());
    let single = |text: &str, escaped: &str| {
        let word = inside(text, '\'').filter(|word| !word.replace(escaped, "").contains('\''))?;
        Some(word.replace(escaped, "'"))
    };
    if let Some(call) = text.strip_prefix("& ") {
        return single(call, "''");
    }
    let is_plain = !text.contains(|c: char| c.is_whitespace() || "'\";&|<>".contains(c));
    single(text, r"'\''")
        .or_else(|| inside(text, '"').filter(|word| !word.contains('"')))
        .or_else(|| is_plain.then(|| text.to_owned()))
}

/// The folders on PATH that do not depend on the current one, each with its drive on Windows.
fn search_path(env: &Env) -> impl Iterator<Item = PathBuf> {
    std::env::split_paths(env.var("PATH").unwrap_or_default())
        .filter(|folder| folder.has_root())
        .filter_map(|folder| std::path::absolute(folder).ok())
}

pub fn on_path(env: &Env, name: &str) -> Option<PathBuf> {
    let suffixes: &[&str] = if cfg!(windows) { &[".exe", ".cmd"] } else { &[""] };
    search_path(env)
        .flat_map(|folder| {
            suffixes.iter().map(move |suffix| folder.join(format!("{name}{suffix}")))
        })
        .find(|path| path.is_file())
}

/// What `program --version` prints, if it runs.
pub fn version_of(program: &Path) -> Option<String> {
    let output = run(Command::new(program).arg("--version"), "").ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// Runs a program that should answer at once.
pub fn run(command: &mut Command, input: &str) -> Result<Output> {
    wrapup::base::process::run(command, input.as_bytes(), Duration::from_secs(20))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_paths_get_forward_slashes_and_the_right_shells_quotes() {
        let path = r"C:\Users\D'Arcy Lee\bin\wrapup-stop.exe";
        let bash = r"'C:/Users/D'\''Arcy Lee/bin/wrapup-stop.exe'";
        let powershell = "& 'C:/Users/D''Arcy Lee/bin/wrapup-stop.exe'";
        assert_eq!(quote(path, Client::Claude, true), bash);
        assert_eq!(quote(path, Client::Gemini, true), powershell);
        for command in [bash, &format!("{powershell} --client gemini")] {
            assert_eq!(Hook::in_command(command), Some((Hook::Stop, path.replace('\\', "/"))));
        }
    }

    #[test]
    fn a_users_command_that_mentions_wrapup_is_not_ours() {
        for command in [
            "/opt/wrapup/notify.sh",
            "my-wrapup-stop",
            "wrapup-stop && say done",
            "say done;/bin/wrapup-stop",
            "'say' '/bin/wrapup-stop'",
            "wrapup-stop --client codex | tee log",
        ] {
            assert_eq!(Hook::in_command(command), None, "{command}");
        }
    }
}
