//! How to start a client on a session: which program, in which folder, resumed or afresh.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::choose::Candidate;
use super::ticket::Ticket;
use super::{name_of, shell_word};
use crate::base::client::Client;
use crate::base::{files, hash};
use crate::session::Workspace;
use crate::session::catalog::{Listed, State};
use crate::store::Project;
use crate::store::state::process::Liveness;
use crate::store::state::sessions::Record;
use crate::{Env, Error, Result, transcript};

#[derive(Debug, Serialize)]
pub struct Launch {
    /// The old session's token, or the path of another tool's log.
    pub session: String,
    pub title: Option<String>,
    pub client: Client,
    pub folder: PathBuf,
    /// The program and its arguments. No shell sees them.
    pub command: Vec<String>,
    /// Why this is a new session and not the client's own resume.
    pub new_because: Option<String>,
    /// What the user should know before going on.
    pub warnings: Vec<String>,
}

impl Launch {
    /// `client` is the one that was asked for, if any.
    pub fn of(
        Candidate { space, session, .. }: &Candidate<'_>,
        client: Option<Client>,
    ) -> Result<Self> {
        let (env, log) = (space.env, &session.document);
        let own_client = log.front.client();
        let client = client.unwrap_or(own_client);
        let record = session.token.as_deref().and_then(|token| Record::read(env, token));
        let mut warnings = Vec::from_iter(check_open(session, record.as_ref(), client)?);

        let id = log.front.session_id().filter(|id| Some(hash::token(id)) == session.token);
        let hinted = record.and_then(|record| record.transcript);
        let transcript =
            id.and_then(|id| transcript::locate(env, own_client, &id, hinted.as_deref()));
        let (folder, missing) = folder_of(space, session, transcript.as_deref())?;
        let resume = log.resume_command().and_then(|command| shlex::split(&command));
        let new_because = if client != own_client {
            Some(format!("it was a {} session", own_client.name()))
        } else if transcript.is_none() || resume.is_none() {
            Some(format!("{} has no transcript of it on this machine", client.name()))
        } else if missing.is_some() && client == Client::Gemini {
            Some("gemini resumes a session only in its own folder".to_owned())
        } else {
            None
        };
        if new_because.is_some() && space.excludes(&folder) {
            let what = format!(
                "{} is excluded, so a new session there is given nothing",
                env.display(&folder)
            );
            return Err(Error::failed(what, "see `exclude` in `wrapup config`"));
        }
        let shown = env.display(&folder);
        warnings.extend(missing.map(|gone| {
            format!("its folder {gone} is not here in this project, so it starts in {shown}")
        }));
        let branch = Workspace::checkout_of(&folder).and_then(|checkout| checkout.branch());
        if let Some((then, now)) = session.branch.as_ref().zip(branch).filter(|(a, b)| *a != b) {
            warnings.push(format!("it was on branch {then}, and {shown} is on {now} now"));
        }
        let command = match resume.filter(|_| new_because.is_none()) {
            Some(resume) => resume,
            // Its shared daemon would run the start hook with another window's variables.
            None if client == Client::Codex => vec![client.name().into(), "--no-daemon".into()],
            None => vec![client.name().into()],
        };
        let (title, session) = (session.title.clone(), name_of(session));
        Ok(Self { session, title, client, folder, command, new_because, warnings })
    }

    /// The same as a line for a POSIX shell.
    pub fn command_line(&self) -> String {
        format!("cd {} && {}", shell_word(&self.folder.to_string_lossy()), self.command.join(" "))
    }

    /// Has the start hook give the old session to a new one. It holds while this process lives,
    /// for a client that is started with the variable returned.
    pub fn prepare(&self, env: &Env) -> Result<Option<(&'static str, String)>> {
        let issue = || Ticket::issue(env, self.client, &self.folder, &self.session);
        self.new_because.is_some().then(issue).transpose()
    }
}

/// Two clients on one transcript would talk past each other. Another client only reads the log.
fn check_open(session: &Listed, record: Option<&Record>, client: Client) -> Result<Option<String>> {
    let owners = record.iter().flat_map(|record| &record.owners);
    let own_client = session.document.front.client();
    let Some(owner) = owners.into_iter().find(|owner| owner.liveness() == Liveness::Alive) else {
        let doubt = "it may still be open, on another machine or in a container";
        return Ok((session.state == State::Running).then(|| doubt.to_owned()));
    };
    let open =
        format!("this session is still open in {} (process {})", own_client.name(), owner.pid);
    if client == own_client {
        let hint = "go back to that window or close it; `--in` takes the work to another client";
        return Err(Error::failed(open, hint));
    }
    Ok(Some(open))
}

/// Where to start, and the session's own folder if that cannot be used.
fn folder_of(
    space: &Workspace<'_>,
    session: &Listed,
    transcript: Option<&Path>,
) -> Result<(PathBuf, Option<String>)> {
    let env = space.env;
    let usable = |folder: &Path| {
        // A log must not be able to send us to a network share.
        let is_local = folder.is_absolute() && !folder.to_string_lossy().starts_with(r"\\");
        let real = is_local.then(|| files::real_path(folder).ok()).flatten()?;
        let is_ours = Project::around(env, &real).is_ok_and(|it| it.id == space.project.id);
        (real.is_dir() && is_ours).then_some(real)
    };
    let root_of = |folder: &Path| Workspace::checkout_of(folder).map(|checkout| checkout.root);
    let checkout = session.document.front.checkout().map(PathBuf::from);
    let began_in =
        transcript.and_then(|path| transcript::opening(path).ok()?).and_then(|opening| opening.cwd);
    // A session may have begun in a subfolder, and may have moved on to a worktree.
    let began_in =
        began_in.map(PathBuf::from).filter(|it| checkout.is_none() || root_of(it) == checkout);
    let own = began_in.or(checkout);
    if let Some(folder) = own.as_deref().and_then(usable) {
        return Ok((folder, None));
    }
    let fallback = root_of(&env.cwd).and_then(|here| usable(&here));
    match fallback.or_else(|| usable(&space.project.root)) {
        Some(folder) => Ok((folder, own.map(|folder| env.display(&folder)))),
        None => Err(Error::failed(
            format!("the project's folder {} is gone", env.display(&space.project.root)),
            "restore it, or run this in a new clone of the repository",
        )),
    }
}
