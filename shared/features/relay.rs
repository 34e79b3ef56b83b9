//! Carries a saving command out of a client's sandbox.
//!
//! A sandboxed command may write only to the drafts folder. It leaves a request there, and the
//! session's next hook, which runs outside, has `wrapup` do the work. Opening the stores instead
//! would let any sandboxed command plant links there, for the hooks to write through.
//!
//! Gemini's sandbox can be opened for no folder. There the command prints a checksum of its
//! request, and the hook rebuilds the request from the command line that the model typed.
//!
//! Invariant: any sandboxed command can write a request, so nothing in one is trusted. The hook
//! chooses the program, the environment and the project, and `wrapup` checks the arguments.

use std::env::consts::EXE_SUFFIX;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::client::Client;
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
const CHECKSUM_LABEL: &str = "wrapup-request:";
const CHECKSUM_DIGITS: usize = 16;
const TIME_LIMIT: Duration = Duration::from_secs(50);

#[derive(Serialize, Deserialize)]
struct Request {
    format: u32,
    cwd: PathBuf,
    args: Vec<String>,
    /// Read inside the sandbox, so that a request cannot name a file that the sandbox hides.
    body: String,
}

/// A shell command that a client has run.
#[derive(Debug, Default)]
pub struct ToolCall {
    pub line: String,
    /// Where it ran, relative to the session's folder.
    pub folder: PathBuf,
    /// What it printed, as JSON.
    pub output: String,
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
pub fn leave(env: &Env, token: Option<&str>, args: &[String], body: &str) -> Result<String> {
    let (args, body) = (args.to_vec(), body.to_owned());
    let request = Request { format: FORMAT, cwd: env.cwd.clone(), args, body };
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

/// The words that a command must print for the hook to run its command line again.
pub fn checksum(env: &Env, args: &[String], body: &str) -> String {
    // The hook sees the words before the shell has expanded `~`.
    let args = args.join("\0").replace(&*env.home.to_string_lossy(), "~");
    format!("{CHECKSUM_LABEL}{}", hash::prefix([&args, body].join("\0"), CHECKSUM_DIGITS))
}

/// The value of a flag among the words before a `--`, after which all is text.
pub fn value_of<'a>(args: &'a [String], flag: &str) -> Option<&'a str> {
    let options = || args.iter().map(String::as_str).take_while(|word| *word != "--");
    let joined = options().find_map(|word| word.strip_prefix(flag)?.strip_prefix('='));
    joined.or_else(|| options().skip_while(|word| *word != flag).nth(1))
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
pub fn carry_out(env: &Env, session: &Identity, call: &ToolCall) -> Result<Vec<Result<String>>> {
    let token = hash::token(&session.session_id);
    let is_due = |id: &&String| id.ends_with(&token) || call.output.contains(&mention_of(id));
    let ids = waiting(env)?;
    let taken = ids.iter().filter(is_due).filter_map(|id| take(&file_of(env, id)).transpose());
    let requests = taken.chain(as_typed(env, session, call));
    Ok(requests.map(|request| run(&request?, session, &token)).collect())
}

/// Printed text chooses no argument, so a file or a web page cannot make a request. The checksum
/// shows that the shell read the line as we do, and that the sandbox let it read the body.
fn as_typed(env: &Env, session: &Identity, call: &ToolCall) -> Option<Result<Request>> {
    let printed = call.output.get(call.output.find(CHECKSUM_LABEL)?..)?;
    let digits = printed[CHECKSUM_LABEL.len()..].bytes().take_while(u8::is_ascii_hexdigit).count();
    if digits != CHECKSUM_DIGITS || !call.line.contains("wrapup ") {
        return None;
    }
    let rebuild = || {
        let words = shlex::split(&call.line)?;
        let (program, args) = words.split_first()?;
        let mut there = env.clone();
        there.cwd = session.folder.join(&call.folder);
        let read = |file| files::read_text(&there.resolve(Path::new(file)), MAX_DOCUMENT_BYTES);
        let body = value_of(args, "--body").map(read).transpose().ok()?.unwrap_or_default();
        let is_proved = Path::new(program).file_stem()? == "wrapup"
            && printed.starts_with(&checksum(env, args, &body));
        is_proved.then(|| Request { format: FORMAT, cwd: there.cwd, args: args.to_vec(), body })
    };
    let refusal = "nothing was saved. In this sandbox, run `wrapup` alone, with no pipe, variable \
                   or second command, and name a file after --body";
    (session.client == Client::Gemini).then(|| rebuild().ok_or_else(|| Error::failed(refusal, "")))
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
