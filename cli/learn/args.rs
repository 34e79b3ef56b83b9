//! The arguments that the `learn` commands share.

use std::path::{Path, PathBuf};

use wrapup::base::files::landing_place;
use wrapup::features::learn::{Export, Workspace};
use wrapup::session::Session;
use wrapup::{Env, Error, Result};

use crate::input::SessionArg;

#[derive(clap::Args)]
pub struct ProjectArg {
    /// The folder of Learnings.md [default: the top of this checkout]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
}

impl ProjectArg {
    pub fn open(&self, env: &Env) -> Result<Workspace> {
        Workspace::open(env, self.project.as_deref())
    }
}

#[derive(clap::Args)]
pub struct EvidenceArgs {
    #[command(flatten)]
    project: ProjectArg,
    /// The plain-text file that /export wrote
    #[arg(long, value_name = "FILE")]
    export: PathBuf,
    /// The folder that the export must lie in
    #[arg(long, value_name = "DIR")]
    allowed_root: PathBuf,
}

impl EvidenceArgs {
    pub fn open(&self, env: &Env) -> Result<(Workspace, Export)> {
        let workspace = self.project.open(env)?;
        Ok((workspace, Export::read(&env.resolve(&self.export), &env.resolve(&self.allowed_root))?))
    }

    /// The command for the next step, ready to paste into a terminal in any folder.
    pub fn next_command(
        &self,
        env: &Env,
        workspace: &Workspace,
        step: &str,
        files: &[(&str, &Path)],
    ) -> String {
        let root = workspace.root();
        let [export, allowed_root] =
            [&self.export, &self.allowed_root].map(|path| landing_place(&env.resolve(path)));
        let evidence =
            [("--project", root), ("--export", &export), ("--allowed-root", &allowed_root)];
        let mut command = format!("wrapup -C {} learn {step}", quoted(env, root));
        for (flag, path) in evidence.iter().chain(files) {
            let short = path
                .strip_prefix(root)
                .map_or(path.to_path_buf(), |rest| Path::new(".").join(rest));
            command += &format!(" {flag} {}", quoted(env, &short));
        }
        command
    }
}

/// A path as one word for a POSIX shell or PowerShell. wrapup expands a quoted `~` itself.
fn quoted(env: &Env, path: &Path) -> String {
    let text = env.display(path);
    if text.chars().all(|c| c.is_alphanumeric() || "~/._-".contains(c)) {
        return text;
    }
    format!("'{}'", text.replace('\'', if cfg!(windows) { "''" } else { r"'\''" }))
}

/// The session named, else the one that runs this command. wrapup need not have captured it.
pub fn session_id(session: &SessionArg, env: &Env) -> Result<String> {
    let id = session.given().or_else(|| Session::current_id(env));
    id.map(str::to_owned).ok_or_else(|| Error::usage("no session was named", "pass --session ID"))
}
