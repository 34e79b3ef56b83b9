//! What a client sends a hook, in any of the three dialects, and what that means.

use std::collections::HashMap;
use std::path::Path;

use serde_json::Value;
use serde_json::value::RawValue;

use crate::base::client::Client;
use crate::facts::model::Ending;
use crate::features::relay::ToolCall;
use crate::session::Identity;
use crate::session::start::Source;
use crate::store::state::process::Process;
use crate::transcript::{mend_surrogates, reply_without_markup};
use crate::{Env, Error, Result};

/// One call of a hook.
#[derive(Debug)]
pub struct Call {
    pub identity: Identity,
    pub source: Source,
    pub ending: Ending,
    /// The turn's closing reply, which the transcript often lacks as yet.
    pub reply: Option<String>,
    /// This turn was forced by a Stop hook.
    pub is_forced: bool,
    /// The call follows a shell command, and not a turn.
    pub tool: Option<ToolCall>,
    client_pid: Option<u32>,
}

impl Call {
    /// Gives nothing for a call that names no session, as another editor's may not.
    pub(super) fn parse(env: &Env, client: Client, bytes: &[u8]) -> Result<Option<Self>> {
        let text = String::from_utf8_lossy(bytes);
        let text = mend_surrogates(text.trim_start_matches('\u{FEFF}').trim());
        if text.is_empty() {
            return Ok(None);
        }
        // Field by field, so that one of an unexpected type costs only itself.
        let fields: HashMap<String, &RawValue> = serde_json::from_str(&text).map_err(|error| {
            Error::failed(format!("its input is not a JSON object: {error}"), "")
        })?;
        let field = |name: &str| {
            serde_json::from_str::<String>(fields.get(name)?.get())
                .ok()
                .filter(|text| !text.trim().is_empty())
        };
        let Some(session_id) = field("session_id") else { return Ok(None) };
        // Claude Code's variables are inherited by any other client that is started from it.
        let claude = (client == Client::Claude).then_some(env);
        let source = match field("source").as_deref() {
            None | Some("startup") => Source::Startup,
            Some("clear") => Source::Clear,
            Some("compact") => Source::Compact,
            Some(_) => Source::Resume,
        };
        let event = field("hook_event_name").unwrap_or_default();
        let ending = match event.as_str() {
            "Interrupt" => Ending::Interrupted,
            "StopFailure" => Ending::ApiError,
            _ => Ending::Finished,
        };
        let folder = claude
            .and_then(|env| env.var("CLAUDE_PROJECT_DIR"))
            .map(str::to_owned)
            .or_else(|| field("cwd"))
            .unwrap_or_default();
        Ok(Some(Self {
            identity: Identity {
                session_id,
                client,
                transcript: field("transcript_path").map(|path| env.resolve(Path::new(&path))),
                folder: env.resolve(Path::new(&folder)),
                attended: !claude.is_some_and(Env::claude_is_unattended),
                is_new: false,
            },
            source,
            ending,
            reply: field("last_assistant_message")
                .or_else(|| field("prompt_response"))
                .map(|it| if client == Client::Codex { reply_without_markup(&it) } else { it })
                .filter(|_| ending == Ending::Finished),
            is_forced: fields.get("stop_hook_active").is_some_and(|value| value.get() == "true"),
            tool: matches!(event.as_str(), "PostToolUse" | "AfterTool").then(|| {
                let json = |name: &str| fields.get(name).map_or("", |raw| raw.get());
                let input: Value = serde_json::from_str(json("tool_input")).unwrap_or_default();
                let text = |key: &str| input[key].as_str().unwrap_or_default().to_owned();
                let output = json("tool_response").to_owned();
                ToolCall { line: text("command"), folder: text("dir_path").into(), output }
            }),
            client_pid: claude.and_then(Env::claude_pid),
        }))
    }

    /// The client process that made this call.
    pub fn owner(&self) -> Option<Process> {
        match self.identity.client {
            Client::Claude => Process::with_pid(self.client_pid?),
            Client::Codex | Client::Gemini => Process::caller(),
        }
    }

    /// The same as [`Self::owner`]'s pid, and cheaper where the client gives it.
    pub fn owner_pid(&self) -> Option<u32> {
        self.client_pid.or_else(|| Some(self.owner()?.pid))
    }
}
