//! Carries a saving command out of a client's sandbox.
//!
//! A sandboxed command may write only to the drafts folder. It leaves a request there, and the
//! session's next hook, which runs outside, has `wrapup` do the work. Opening the stores instead
//! would let any sandboxed command plant links there, for the hooks to write through.
//!
//! Invariant: any sandboxed command can write a request, so nothing in one is trusted. The hook
//! chooses the program, the environment and the project, and `wrapup` checks the arguments.

use std::env::consts::EXE_SUFFIX;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::error::{IoContext, if_present};
use crate::base::files::{self, MAX_DOCUMENT_BYTES};
use crate::base::{hash, process};
use crate::session::Identity;
use crate::store::Checkout;
use crate::{Env, Error, Result};

const FORMAT: u32 = 1;
const FILE_PREFIX: &str = "request-";
/// Holds the session's token for a command that a hook runs from a request.
const RELAYED: &str = "WRAPUP_RELAYED";
const TIME_LIMIT: Duration = Duration::from_secs(50);

#[derive(Serialize, Deserialize)]
struct Request {
    format: u32,
    cwd: PathBuf,
    args: Vec<String>,
    /// Read inside the sandbox, so that a request cannot name a file that the sandbox hides.
    body: String,
}

/// Whether this process is kept from writing wrapup's own files.
pub fn is_confined(env: &Env) -> bool {
    let nearest = env.state_dir.ancestors().find(|folder| folder.exists());
    let refusal = nearest.and_then(|folder| tempfile::tempfile_in(folder).err());
    refusal.is_some_and(|error| {
        matches!(error.kind(), ErrorKind::ReadOnlyFilesystem | ErrorKind::PermissionDenied)
    })
}

/// The token of the session whose hook runs this command from a request.
pub fn relayed_for(env: &Env) -> Option<&str> {
    env.var(RELAYED)
}

/// Leaves a request, and gives the words that the command must print for a hook to know it by.
pub fn leave(env: &Env, token: Option<&str>, args: &[String], body: String) -> Result<String> {
    let request = Request { format: FORMAT, cwd: env.cwd.clone(), args: args.to_vec(), body };
    let json = serde_json::to_vec(&request)
        .map_err(|error| Error::failed(format!("cannot write the request: {error}"), ""))?;
    // Names sort in the order of the commands.
    let mut serial = env.now.timestamp_micros();
    loop {
        let id = format!("{serial}-{}", token.unwrap_or("any"));
        if files::write_new(&file_of(env, &id), &json)? {
            return Ok(mention_of(&id));
        }
        serial += 1;
    }
}

/// The id of each request that no hook has taken, oldest first.
pub fn waiting(env: &Env) -> Result<Vec<String>> {
    let names = files::names_in(&env.drafts_dir())?;
    let id = |name: &String| Some(name.strip_prefix(FILE_PREFIX)?.strip_suffix(".json")?.into());
    let mut ids: Vec<String> = names.iter().filter_map(id).collect();
    ids.sort();
    Ok(ids)
}

pub fn file_of(env: &Env, id: &str) -> PathBuf {
    env.drafts_dir().join(format!("{FILE_PREFIX}{id}.json"))
}

fn mention_of(id: &str) -> String {
    format!("request {id}")
}

/// Runs the requests that name this session, or that its last tool call printed, and gives each
/// one's report.
pub fn carry_out(env: &Env, session: &Identity, tool_output: &str) -> Result<Vec<Result<String>>> {
    let token = hash::token(&session.session_id);
    let is_due = |id: &&String| id.ends_with(&token) || tool_output.contains(&mention_of(id));
    let ids = waiting(env)?;
    let taken = ids.iter().filter(is_due).filter_map(|id| take(&file_of(env, id)).transpose());
    Ok(taken.map(|request| run(&request?, session, &token)).collect())
}

/// Of two hooks that race for a request, only one can delete it. The draft stays until it is saved.
fn take(file: &Path) -> Result<Option<Request>> {
    let Some(bytes) = if_present(files::read(file, 2 * MAX_DOCUMENT_BYTES))? else {
        return Ok(None);
    };
    let request = serde_json::from_slice::<Request>(&bytes)
        .map_err(|_| Error::bad_file(file, "it is not a request", "delete it"))?;
    if request.format > FORMAT {
        return Err(Error::newer_format(file, request.format));
    }
    #[expect(clippy::disallowed_methods, reason = "the caller must know who deleted it")]
    let deleted = std::fs::remove_file(file).at("delete", file);
    Ok(if_present(deleted)?.map(|()| request))
}

fn run(request: &Request, session: &Identity, token: &str) -> Result<String> {
    let own = std::env::current_exe().at("find", Path::new("wrapup"))?;
    let mut command = Command::new(own.with_file_name(format!("wrapup{EXE_SUFFIX}")));
    command.args(&request.args).current_dir(folder_for(request, session)).env(RELAYED, token);
    for name in session.client.tool_call_variables() {
        command.env(name, &session.session_id);
    }
    let output = process::run(&mut command, request.body.as_bytes(), TIME_LIMIT)?;
    let printed = [output.stdout, output.stderr].concat();
    let report = String::from_utf8_lossy(&printed).trim_end().to_owned();
    if output.status.success() { Ok(report) } else { Err(Error::failed(report, "")) }
}

/// Where the command was typed, if that is in a checkout of the session's own repository.
fn folder_for(request: &Request, session: &Identity) -> PathBuf {
    let repository = |folder| Some(Checkout::find(&files::real_path(folder).ok()?)?.primary);
    match repository(&request.cwd) {
        Some(asked) if Some(&asked) == repository(&session.folder).as_ref() => request.cwd.clone(),
        _ => session.folder.clone(),
    }
}
