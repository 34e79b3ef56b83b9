//! Plays made-up sessions through the real hook commands, as a client would.
//!
//! Invariant: the hooks see only a scratch home, which is gone afterwards.

pub mod demo;
mod rows;
pub mod self_test;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use chrono::{DateTime, Local, TimeDelta};
use serde::Serialize;
use serde_json::{Value, json};
use wrapup::base::client::Client;
use wrapup::base::error::IoContext;
use wrapup::base::files::{self, MAX_DOCUMENT_BYTES};
use wrapup::{Env, Error, Result};

use super::programs::{self, Form, Hook};
use super::target::Target;
use rows::Act;

struct Stage<'a> {
    env: &'a Env,
    target: &'a Target,
    home: tempfile::TempDir,
    project: PathBuf,
}

struct Session<'a> {
    stage: &'a Stage<'a>,
    id: &'static str,
    transcript: PathBuf,
    /// Stands in for the client, so that its death is real.
    process: Child,
    now: DateTime<Local>,
    rows: usize,
    greeting: Greeting,
}

/// What SessionStart printed.
#[derive(Default, Clone, Serialize)]
pub struct Greeting {
    pub briefing: String,
    pub banner: String,
}

impl<'a> Stage<'a> {
    fn new(env: &'a Env, target: &'a Target) -> Result<Self> {
        let home = tempfile::Builder::new()
            .prefix("wrapup-")
            .tempdir()
            .at("write to", &std::env::temp_dir())?;
        let project = files::real_path(home.path()).at("find", home.path())?.join("shop");
        // Without it, a repository around the temporary folder would be taken for the project.
        files::write_hint(&project.join(".git").join("HEAD"), b"ref: refs/heads/main\n")?;
        Ok(Self { env, target, home, project })
    }

    fn start(&self, id: &'static str, minutes_ago: i64) -> Result<Session<'_>> {
        let (shell, args) =
            if cfg!(windows) { ("cmd", &[][..]) } else { ("/bin/sh", &["-c", "read line"][..]) };
        let mut idle = Command::new(shell);
        let process = idle
            .args(args)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .spawn()
            .at("run", Path::new(shell))?;
        let transcript = self.home.path().join(format!("{id}.jsonl"));
        let now = self.env.now - TimeDelta::minutes(minutes_ago);
        let mut session = Session {
            stage: self,
            id,
            transcript,
            process,
            now,
            rows: 0,
            greeting: Greeting::default(),
        };
        let printed = session.hook(Hook::Start, json!({"source": "startup"}))?;
        let text = |pointer| {
            printed.pointer(pointer).and_then(Value::as_str).unwrap_or_default().to_owned()
        };
        session.greeting = Greeting {
            briefing: text("/hookSpecificOutput/additionalContext"),
            banner: text("/systemMessage"),
        };
        Ok(session)
    }

    /// The text of each `checkpoint` or `session` file, in order of name.
    fn documents(&self, kind: &str) -> Vec<String> {
        let mut found = files::all_under(&self.home.path().join("stores")).unwrap_or_default();
        let is_wanted = |name: String| name.contains(&format!("-{kind}-")) && name.ends_with(".md");
        found.retain(|path| is_wanted(files::name_of(path)));
        found.iter().filter_map(|path| files::read_text(path, MAX_DOCUMENT_BYTES).ok()).collect()
    }

    /// The registered command. On Windows the client's shell may be absent, so none is used.
    fn command(&self, hook: Hook) -> Result<Command> {
        let (program, client) = (self.target.program(self.env, hook)?, self.target.client);
        let mut command;
        if cfg!(windows) {
            command = Command::new(program);
            command.args(["--client", client.name()]);
        } else {
            command = Command::new("/bin/sh");
            command.args(["-c", &Form::Posix.command(&program, client)]);
        }
        let kept = ["PATH", "SystemRoot", "TZ"].map(|name| Some((name, self.env.var(name)?)));
        let homes = ["HOME", "USERPROFILE", "WRAPUP_HOME"].map(|name| (name, self.home.path()));
        command.env_clear().envs(kept.into_iter().flatten()).envs(homes).current_dir(&self.project);
        Ok(command)
    }
}

impl Session<'_> {
    /// Writes the acts to the transcript, a minute apart. A reply ends the turn, with its hook.
    fn play(&mut self, acts: &[Act]) -> Result<()> {
        for act in acts {
            self.now += TimeDelta::minutes(1);
            let lines: String = rows::of(self, act).iter().map(|row| format!("{row}\n")).collect();
            self.rows += 1;
            let mut file =
                files::open_private(&self.transcript, std::fs::File::options().append(true))?;
            file.write_all(lines.as_bytes()).at("write", &self.transcript)?;
            if let Act::Reply(reply) = act {
                let key = if self.stage.target.client == Client::Gemini {
                    "prompt_response"
                } else {
                    "last_assistant_message"
                };
                self.hook(Hook::Stop, json!({key: reply}))?;
            }
        }
        Ok(())
    }

    fn exit(self) -> Result<()> {
        self.hook(Hook::End, json!({"reason": "other"})).map(drop)
    }

    fn hook(&self, hook: Hook, mut payload: Value) -> Result<Value> {
        let event = self.stage.target.events().iter().find(|event| event.hook == hook);
        payload["hook_event_name"] = event.map(|event| event.name).into();
        payload["session_id"] = self.id.into();
        payload["transcript_path"] = self.transcript.to_string_lossy().into();
        payload["cwd"] = self.stage.project.to_string_lossy().into();
        let mut command = self.stage.command(hook)?;
        command
            .env("WRAPUP_NOW", self.now.to_rfc3339())
            .env("CLAUDE_PID", self.process.id().to_string());
        let output = programs::run(&mut command, &payload.to_string())?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            let what = format!("{} ended with {}: {}", hook.program(), output.status, said.trim());
            return Err(Error::failed(what, programs::REINSTALL));
        }
        Ok(serde_json::from_slice(&output.stdout).unwrap_or_default())
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        // It also ends by itself once its input closes.
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
