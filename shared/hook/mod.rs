//! The protocol that the three hooks share.
//!
//! Invariant: a hook exits 0 whatever happens, and prints one JSON object or nothing. A failure
//! goes to the error log, from which the next start tells the user.

mod codex_daemon;
mod handlers;
mod input;
mod payload;
mod switch;

use std::fmt::Display;
use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use serde_json::{Value, json};

pub use handlers::{on_session_end, on_session_start, on_stop};
pub use payload::Call;

use crate::base::client::Client;
use crate::base::text::printable;
use crate::store::state::errors;
use crate::{Env, Error, Result, VERSION};

/// What a hook answers.
#[derive(Debug, Default)]
pub struct Reply {
    /// For the model, at a session's start.
    pub context: Vec<String>,
    /// For the model, after a tool call.
    pub after_tool: Vec<String>,
    /// For the user.
    pub banner: Vec<String>,
    /// Makes the model take one more turn, with this as its prompt.
    pub request: Option<String>,
}

/// The `main` of a hook. Arguments are read by hand, since a parser's exit code 2 would make the
/// client wake the model.
pub fn run(program: &str, handler: fn(&Env, &Call) -> Result<Reply>) -> ExitCode {
    let arguments: Vec<String> = std::env::args_os()
        .skip(1)
        .map(|argument| argument.to_string_lossy().into_owned())
        .collect();
    let output = match arguments.first().map(String::as_str) {
        Some("--version" | "-V") => Some(format!("{program} {VERSION}")),
        Some("--help" | "-h") => Some(format!(
            "A hook that a client runs, with its event as JSON on standard input.\n\n\
             Usage: {program} [--client claude|codex|gemini]\n\nExample:\n  wrapup install    # registers it"
        )),
        _ => {
            let named = |argument: &String| {
                Client::from_name(argument.strip_prefix("--client=").unwrap_or(argument))
            };
            let client = arguments.iter().find_map(named).unwrap_or_default();
            to_json(client, answer(program, client, handler)).map(|json| json.to_string())
        }
    };
    print(output);
    ExitCode::SUCCESS
}

fn print(output: Option<impl Display>) {
    if let Some(output) = output {
        // A client that has stopped listening is no failure of ours.
        let _ = std::io::stdout().write_all(format!("{output}\n").as_bytes());
    }
}

/// The session that a client's status line asks about, if its JSON is on standard input.
pub fn status_line_call(env: &Env) -> Option<Call> {
    let bytes = (!std::io::stdin().is_terminal()).then(input::read_payload)?.ok()?;
    Call::parse(env, Client::Claude, &bytes).ok()?
}

fn answer(program: &str, client: Client, handler: fn(&Env, &Call) -> Result<Reply>) -> Reply {
    let Ok(env) = Env::from_process() else { return Reply::default() };
    exit_quietly_on_panic(program.to_owned(), client, env.clone());
    let work = || {
        Call::parse(&env, client, &input::read_payload()?)?
            .map_or(Ok(Reply::default()), |call| handler(&env, &call))
    };
    match work() {
        Ok(reply) => reply,
        // Whoever holds the lock reads the same transcript, and the next hook catches up.
        Err(Error::Busy(_)) => Reply::default(),
        Err(error) => failed(&env, &format!("{program}: {error}")),
    }
}

/// A release build does not unwind. What a panic leaves on disk is what a kill would leave.
fn exit_quietly_on_panic(program: String, client: Client, env: Env) {
    std::panic::set_hook(Box::new(move |panic| {
        let cause = panic.payload_as_str().unwrap_or("unknown");
        let failure = format!("{program}: internal error: {cause}");
        print(to_json(client, failed(&env, &failure)));
        std::process::exit(0);
    }));
}

fn failed(env: &Env, failure: &str) -> Reply {
    // With no error log, as on a full disk, now is the only time to tell.
    let unrecorded = errors::record(env, failure).is_err();
    Reply {
        banner: Vec::from_iter(unrecorded.then(|| format!("wrapup: {failure} → wrapup doctor"))),
        ..Reply::default()
    }
}

/// Only keys that every client accepts for the event that set them.
fn to_json(client: Client, reply: Reply) -> Option<Value> {
    let mut json = serde_json::Map::new();
    if !reply.banner.is_empty() {
        json.insert("systemMessage".into(), printable(&reply.banner.join("\n")).into());
    }
    let tool_event = if client == Client::Gemini { "AfterTool" } else { "PostToolUse" };
    for (event, lines) in [("SessionStart", reply.context), (tool_event, reply.after_tool)] {
        if !lines.is_empty() {
            let text = printable(&lines.join("\n")).into_owned();
            let context = json!({"hookEventName": event, "additionalContext": text});
            json.insert("hookSpecificOutput".into(), context);
        }
    }
    if let Some(reason) = reply.request {
        json.extend([("decision".into(), "block".into()), ("reason".into(), reason.into())]);
    }
    (!json.is_empty() || client == Client::Gemini).then_some(Value::Object(json))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs itself again, since the panic ends the process.
    #[test]
    fn a_panic_is_recorded_and_the_hook_exits_0() {
        const HOME: &str = "WRAPUP_TEST_PANIC_IN";
        if let Some(dir) = std::env::var_os(HOME) {
            exit_quietly_on_panic("hook".into(), Client::Claude, crate::scratch_env(dir.as_ref()));
            panic!("a bug");
        }
        let dir = tempfile::tempdir().unwrap();
        let mut again = std::process::Command::new(std::env::current_exe().unwrap());
        let output = again.arg("a_panic_is_recorded").env(HOME, dir.path()).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        let failure = errors::unreported(&crate::scratch_env(dir.path())).unwrap();
        assert_eq!(failure.message, "hook: internal error: a bug");
    }
}
