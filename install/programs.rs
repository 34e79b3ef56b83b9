//! The three hook programs: where they are, and how a settings file spells them.

use std::env::consts::EXE_SUFFIX;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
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

    /// The hook that a program is, by its file name.
    pub fn of_program(program: &str) -> Option<Self> {
        let name = program.rsplit(['/', '\\']).next()?.to_ascii_lowercase();
        let name = name.strip_suffix(".exe").unwrap_or(&name);
        Self::ALL.into_iter().find(|hook| hook.program() == name)
    }
}

/// How a client starts a hook's command.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// With no shell: the command is the program, and the entry has `args`.
    Exec,
    Posix,
    PowerShell,
}

impl Form {
    pub fn command(self, program: &Path, client: Client) -> String {
        let path = program.to_string_lossy().replace(MAIN_SEPARATOR, "/");
        let word = match self {
            Self::Posix if !is_plain(&path) => {
                shlex::try_quote(&path).map_or_else(|_| path.clone(), String::from)
            }
            Self::PowerShell if !is_plain(&path) => format!("& '{}'", path.replace('\'', "''")),
            _ => path,
        };
        if client == Client::Claude { word } else { format!("{word} --client {}", client.name()) }
    }
}

/// Whether every shell takes the word as it is.
fn is_plain(word: &str) -> bool {
    word.chars().all(|c| c.is_alphanumeric() || "/:._-+".contains(c))
}

/// The program that a shell command runs, if it does nothing more.
///
/// Entries are known by their command, because Claude Code drops keys that it does not know.
pub fn program_in(command: &str) -> Option<String> {
    let command = command.trim();
    let word = match command.rsplit_once(" --client ") {
        Some((word, client)) if Client::from_name(client).is_some() => word,
        _ => command,
    };
    if let Some(quoted) = word.strip_prefix("& '").and_then(|rest| rest.strip_suffix('\'')) {
        return (!quoted.replace("''", "").contains('\'')).then(|| quoted.replace("''", "'"));
    }
    if !word.contains(['\'', '"']) {
        let is_one_word = !word.contains(|c: char| c.is_whitespace() || ";&|<>".contains(c));
        return is_one_word.then(|| word.to_owned());
    }
    let [program] = shlex::split(word)?.try_into().ok()?;
    Some(program)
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
    fn each_form_spells_a_path_that_is_read_back() {
        let path = "C:/Users/D'Arcy Lee/bin/wrapup-stop.exe";
        assert_eq!(Form::Exec.command(Path::new(path), Client::Claude), path);
        let powershell = Form::PowerShell.command(Path::new(path), Client::Gemini);
        assert_eq!(powershell, "& 'C:/Users/D''Arcy Lee/bin/wrapup-stop.exe' --client gemini");
        let posix = Form::Posix.command(Path::new(path), Client::Codex);
        for command in [&powershell, &posix, r"'C:/Users/D'\''Arcy Lee/bin/wrapup-stop.exe'"] {
            assert_eq!(program_in(command).as_deref(), Some(path));
        }
        assert_eq!(Hook::of_program(path), Some(Hook::Stop));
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
            assert_eq!(program_in(command).and_then(|it| Hook::of_program(&it)), None, "{command}");
        }
    }
}
