//! Plays Claude Code's part: writes a transcript, calls the hooks, and can be killed.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use chrono::{SecondsFormat, TimeDelta};
use serde_json::{Value, json};

use super::{CommandOutput, Sandbox, read};

pub struct Session<'a> {
    home: &'a Sandbox,
    pub id: String,
    pub token: String,
    pub cwd: PathBuf,
    pub transcript: PathBuf,
    pub branch: String,
    pub attended: bool,
    /// What SessionStart last printed.
    pub greeting: Value,
    /// A real process, so that its death is real too.
    client: Child,
    rows: u32,
    last_row: Option<String>,
    last_reply: Option<String>,
}

impl Sandbox {
    /// A session in the project for which no hook has run yet.
    pub fn session(&self, id: &str) -> Session<'_> {
        self.session_in(id, self.project.clone())
    }

    /// The id, once it has an empty transcript: a command refuses a session that nothing knows.
    pub fn known<'id>(&self, id: &'id str) -> &'id str {
        self.session(id).append("");
        id
    }

    pub fn session_in(&self, id: &str, cwd: PathBuf) -> Session<'_> {
        let slug = cwd.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        Session {
            home: self,
            id: id.to_owned(),
            token: wrapup::base::hash::token(id),
            transcript: self.claude_dir.join("projects").join(slug).join(format!("{id}.jsonl")),
            cwd,
            branch: "main".to_owned(),
            attended: true,
            greeting: Value::Null,
            client: idle_process(self),
            rows: 0,
            last_row: None,
            last_reply: None,
        }
    }

    pub fn start_session(&self, id: &str) -> Session<'_> {
        let mut session = self.session(id);
        session.start_hook("startup");
        session
    }
}

/// A process that lives until its standard input closes.
fn idle_process(home: &Sandbox) -> Child {
    let mut command = home.command(if cfg!(windows) { "cmd" } else { "cat" });
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        self.kill();
    }
}

impl Session<'_> {
    /// Appends bytes to the transcript as they are.
    pub fn append(&self, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.transcript.parent().unwrap()).unwrap();
        let mut file =
            std::fs::File::options().create(true).append(true).open(&self.transcript).unwrap();
        file.write_all(bytes.as_ref()).unwrap();
        file.set_modified(self.home.now().into()).unwrap();
    }

    /// Appends a row with the usual fields added. Each row takes a second.
    pub fn row(&mut self, fields: Value) {
        self.home.pass(TimeDelta::seconds(1));
        self.rows += 1;
        let uuid = format!("{}-{:06}", self.token, self.rows);
        let mut row = json!({
            "parentUuid": self.last_row.replace(uuid.clone()), "uuid": uuid, "isSidechain": false,
            "timestamp": self.home.now().to_rfc3339_opts(SecondsFormat::Millis, true),
            "cwd": self.cwd, "sessionId": self.id, "gitBranch": self.branch, "version": "2.1.358",
            "entrypoint": if self.attended { "cli" } else { "sdk-cli" },
        });
        row.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self.append(format!("{row}\n"));
    }

    pub fn user_says(&mut self, text: &str) {
        self.last_reply = None;
        self.row(json!({"type": "user", "message": {"role": "user", "content": text}}));
    }

    pub fn user_runs_command(&mut self, name: &str, args: &str) {
        self.user_says(&format!(
            "<command-message>{name}</command-message>\n<command-name>/{name}</command-name>\n<command-args>{args}</command-args>"
        ));
    }

    fn assistant(&mut self, block: Value, stop_reason: &str) {
        let id = format!("msg_{}_{}", self.token, self.rows);
        let message = json!({"id": id, "role": "assistant", "model": "claude", "content": [block], "stop_reason": stop_reason});
        self.row(json!({"type": "assistant", "message": message}));
    }

    pub fn claude_says(&mut self, text: &str) {
        self.last_reply = Some(text.to_owned());
        self.assistant(json!({"type": "text", "text": text}), "end_turn");
    }

    /// A tool call that has no result yet. Returns its id.
    pub fn claude_starts(&mut self, tool: &str, input: Value) -> String {
        let id = format!("toolu_{}_{}", self.token, self.rows);
        self.assistant(
            json!({"type": "tool_use", "id": id, "name": tool, "input": input}),
            "tool_use",
        );
        id
    }

    pub fn tool_returns(&mut self, id: &str, output: &str, ok: bool, detail: Value) {
        let block =
            json!({"type": "tool_result", "tool_use_id": id, "content": output, "is_error": !ok});
        self.row(json!({"type": "user", "message": {"role": "user", "content": [block]}, "toolUseResult": detail}));
    }

    pub fn claude_uses(&mut self, tool: &str, input: Value, output: &str, ok: bool) {
        let id = self.claude_starts(tool, input);
        self.tool_returns(&id, output, ok, json!({}));
    }

    pub fn claude_edits(&mut self, path: &str) {
        let input = json!({"file_path": self.cwd.join(path), "old_string": "a", "new_string": "b"});
        self.claude_uses("Edit", input, "The file has been updated.", true);
    }

    pub fn claude_runs(&mut self, command: &str, output: &str, ok: bool) {
        self.claude_uses("Bash", json!({"command": command}), output, ok);
    }

    /// Sets the task list, as pairs of text and status.
    pub fn claude_plans(&mut self, tasks: &[(&str, &str)]) {
        let todos: Vec<_> =
            tasks.iter().map(|(text, status)| json!({"content": text, "status": status})).collect();
        self.claude_uses("TodoWrite", json!({"todos": todos}), "Todos have been modified.", true);
    }

    /// A whole turn that changes nothing, with its Stop.
    pub fn chat(&mut self, prompt: &str, reply: &str) {
        self.user_says(prompt);
        self.claude_says(reply);
        self.stop_hook();
    }

    /// A whole turn that edits one file, with its Stop.
    pub fn work(&mut self, prompt: &str, file: &str, reply: &str) {
        self.user_says(prompt);
        self.claude_edits(file);
        self.claude_says(reply);
        self.stop_hook();
    }

    /// A program with the variables that the client gives to hooks and to Bash.
    pub fn command(&self, program: &str) -> Command {
        let mut command = self.home.command(program);
        command
            .env("CLAUDE_CODE_SESSION_ID", &self.id)
            .env("CLAUDE_PID", self.client.id().to_string());
        command
            .env("CLAUDE_CODE_SESSION_ATTENDED", if self.attended { "1" } else { "0" })
            .env("CLAUDECODE", "1");
        if self.cwd.is_dir() {
            command.current_dir(&self.cwd);
        }
        command
    }

    /// Runs `wrapup` as the model would: the call and its result land in the transcript.
    pub fn wrapup(&mut self, args: &[&str], input: &str) -> CommandOutput {
        let id =
            self.claude_starts("Bash", json!({"command": format!("wrapup {}", args.join(" "))}));
        let ran = CommandOutput::of(self.command("wrapup").args(args), input);
        self.tool_returns(&id, &ran.stdout, ran.code == 0, json!({}));
        ran
    }

    pub fn payload(&self, event: &str, fields: Value) -> String {
        let mut payload = json!({"hook_event_name": event, "session_id": self.id, "transcript_path": self.transcript, "cwd": self.cwd});
        payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        payload.to_string()
    }

    /// Runs a hook, checks that it kept the protocol, and returns what it printed.
    #[track_caller]
    pub fn hook(&self, program: &str, event: &str, fields: Value) -> Value {
        let ran = CommandOutput::of(
            self.command(program).env("CLAUDE_PROJECT_DIR", &self.cwd),
            self.payload(event, fields),
        );
        assert_eq!((ran.code, ran.stderr.as_str()), (0, ""));
        if ran.stdout.is_empty() { Value::Null } else { ran.json() }
    }

    pub fn start_hook(&mut self, source: &str) {
        self.greeting =
            self.hook("wrapup-session-start", "SessionStart", json!({"source": source}));
    }

    pub fn stop_hook(&self) -> Value {
        self.hook(
            "wrapup-stop",
            "Stop",
            json!({"stop_hook_active": false, "last_assistant_message": self.last_reply}),
        )
    }

    pub fn end_hook(&self, reason: &str) {
        self.hook("wrapup-session-end", "SessionEnd", json!({"reason": reason}));
    }

    pub fn exit(&mut self) {
        self.end_hook("prompt_input_exit");
        self.kill();
    }

    /// The client dies, and SessionEnd never runs.
    pub fn kill(&mut self) {
        let _ = self.client.kill();
        self.client.wait().unwrap();
    }

    /// A new client process takes the session up again.
    pub fn resume(&mut self) {
        self.kill();
        self.client = idle_process(self.home);
        self.start_hook("resume");
    }

    /// `/clear`: the same client process goes on under a new id.
    pub fn clear(&mut self, new_id: &str) {
        self.end_hook("clear");
        self.switch_to(new_id);
        self.start_hook("clear");
    }

    /// The client moves to a new, empty session, and no hook runs.
    pub fn switch_to(&mut self, new_id: &str) {
        (self.id, self.token) = (new_id.to_owned(), wrapup::base::hash::token(new_id));
        self.transcript.set_file_name(format!("{new_id}.jsonl"));
        (self.last_row, self.last_reply) = (None, None);
    }

    /// What SessionStart told the model.
    pub fn context(&self) -> &str {
        self.greeting["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default()
    }

    /// What SessionStart showed the user, after the line that says it was briefed.
    pub fn banner(&self) -> &str {
        self.all_shown()[self.briefed_line().len()..].trim_start()
    }

    /// The line that tells the user of the briefing, or nothing.
    pub fn briefed_line(&self) -> &str {
        let is_it = |line: &&str| {
            line.starts_with("wrapup: picking up ") || line.starts_with("wrapup: last worked on ")
        };
        self.all_shown().lines().next().filter(is_it).unwrap_or_default()
    }

    fn all_shown(&self) -> &str {
        self.greeting["systemMessage"].as_str().unwrap_or_default()
    }

    /// The text of this session's checkpoints.
    pub fn checkpoint_text(&self) -> String {
        let own = self
            .home
            .checkpoints()
            .into_iter()
            .filter(|path| path.to_string_lossy().contains(&self.token));
        own.map(|path| read(&path)).collect()
    }

    /// The text of this session's one log.
    #[track_caller]
    pub fn log(&self) -> String {
        let key = format!("session_token: {}", self.token);
        let mut logs: Vec<_> = self
            .home
            .logs()
            .iter()
            .map(|path| read(path))
            .filter(|log| log.contains(&key))
            .collect();
        assert_eq!(logs.len(), 1, "{logs:#?}");
        logs.remove(0)
    }
}
