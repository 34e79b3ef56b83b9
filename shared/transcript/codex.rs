//! Codex CLI's rollout files: `{timestamp, type, payload}` rows, or bare payloads in early versions.
//!
//! Messages with the user's role include injected instructions, so prompts come from the events.

use serde::{Deserialize, Serialize};

use super::event::{Closing, Event, Returned, Row, Status, Tool};
use super::json::Raw;
use crate::base::hash;

const REMEMBERED_CALLS: usize = 16;
const PATCH_VERBS: [&str; 4] =
    ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Envelope<'a> {
    timestamp: Raw<'a>,
    r#type: Raw<'a>,
    payload: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Payload<'a> {
    r#type: Raw<'a>,
    id: Raw<'a>,
    cwd: Raw<'a>,
    git: Raw<'a>,
    source: Raw<'a>,
    role: Raw<'a>,
    content: Raw<'a>,
    phase: Raw<'a>,
    message: Raw<'a>,
    item: Raw<'a>,
    name: Raw<'a>,
    namespace: Raw<'a>,
    arguments: Raw<'a>,
    input: Raw<'a>,
    action: Raw<'a>,
    call_id: Raw<'a>,
    output: Raw<'a>,
    num_turns: Raw<'a>,
    thread_name: Raw<'a>,
    error: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Item<'a> {
    r#type: Raw<'a>,
    id: Raw<'a>,
    content: Raw<'a>,
    command: Raw<'a>,
    cwd: Raw<'a>,
    status: Raw<'a>,
    aggregated_output: Raw<'a>,
    exit_code: Raw<'a>,
    changes: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Arguments<'a> {
    cmd: Raw<'a>,
    command: Raw<'a>,
    workdir: Raw<'a>,
    input: Raw<'a>,
    plan: Raw<'a>,
    session_id: Raw<'a>,
    questions: Raw<'a>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    rows: u64,
    turn: Turn,
    /// The latest direct calls. Work that a script called for is known from its event alone.
    direct: Vec<String>,
    /// Commands that outlived their call: the process's number and the call's id.
    running: Vec<(i64, String)>,
    /// Calls that poll such a command: their own id and the command's.
    polls: Vec<(String, String)>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
enum Turn {
    #[default]
    None,
    Started,
    /// It has its prompt, so another one steers it.
    Prompted,
}

impl Memory {
    pub fn parse(&mut self, json: &str, rows: &mut Vec<Row>) -> serde_json::Result<()> {
        let envelope: Envelope = serde_json::from_str(json)?;
        let bare = !envelope.payload.is_present();
        let payload: Payload = envelope.payload.or(Raw(json)).object();
        self.rows += 1;
        // Rows have no ids, so their place and their first bytes stand in.
        let start = &json.as_bytes()[..json.len().min(256)];
        let id = hash::prefix([start, &self.rows.to_le_bytes()].concat(), 24);
        let mut row = Row { id: Some(id), at: envelope.timestamp.time(), ..Row::default() };
        match envelope.r#type.word() {
            "session_meta" | "" if payload.id.is_present() => {
                // A fork repeats its parent's header after its own.
                row.session_id = payload.id.some().filter(|_| self.rows == 1);
                row.cwd = payload.cwd.some();
                row.branch = payload.git.get("branch").some();
                let delegated = payload.source.get("subagent").is_present();
                row.unattended = Some(payload.source.word() == "exec" || delegated);
            }
            "turn_context" => row.cwd = payload.cwd.some(),
            "event_msg" if payload.item.is_present() => row.events = self.completed(&payload),
            "event_msg" => row.events.extend(self.event(&payload)),
            "message" if payload.role.word() == "user" => bare_user(&payload, &mut row),
            kind if bare || kind == "response_item" => row.events.extend(self.item(&payload)),
            _ => {}
        }
        rows.push(row);
        Ok(())
    }

    fn event(&mut self, payload: &Payload) -> Option<Event> {
        let kind = payload.r#type.string();
        match &*kind {
            "task_started" | "turn_started" => self.turn = Turn::Started,
            "task_complete" | "turn_complete" | "turn_aborted" => self.turn = Turn::None,
            _ => {}
        }
        match &*kind {
            "user_message" => self.typed(payload.message.string()),

            "task_complete" | "turn_complete" if payload.error.is_present() => {
                Some(Event::ApiError)
            }
            "task_complete" | "turn_complete" => Some(Event::Ended),
            "turn_aborted" => Some(Event::Interrupted),
            "error" => Some(Event::ApiError),
            "thread_rolled_back" => {
                payload.num_turns.number().and_then(|n| n.try_into().ok()).map(Event::RewoundBy)
            }
            "thread_name_updated" => payload.thread_name.some().map(Event::CustomTitle),
            _ => None,
        }
    }

    fn completed(&mut self, payload: &Payload) -> Vec<Event> {
        let item: Item = payload.item.object();
        let id = item.id.string();
        let tool = match item.r#type.word() {
            _ if payload.r#type.word() != "item_completed" => return Vec::new(),
            _ if self.running.iter().any(|(_, call)| *call == id) => None,
            _ if self.direct.contains(&id) => return Vec::new(),
            "UserMessage" => return self.typed(item.content.prose()).into_iter().collect(),
            "CommandExecution" => Some(shell(item.command, Some(folder(&item.cwd.string())))),
            "FileChange" => {
                let paths = item.changes.entries().into_iter().map(|(path, _)| path);
                Some(Tool::Edit { paths: paths.collect(), dir: None })
            }
            _ => return Vec::new(),
        };
        self.running.retain(|(_, call)| *call != id);
        self.polls.retain(|(_, call)| *call != id);
        let status = match item.status.word() {
            "declined" => Status::Refused(None),
            "failed" => Status::Failed,
            _ if item.exit_code.number().is_some_and(|code| code != 0) => Status::Failed,
            _ => Status::Ok,
        };
        let called = tool.map(|tool| Event::Called { id: id.clone(), tool });
        let output = item.aggregated_output.string();
        let returned = Returned { id, status, output, ..Returned::default() };
        called.into_iter().chain([Event::Returned(returned)]).collect()
    }

    fn typed(&mut self, text: String) -> Option<Event> {
        // The editor extension puts its context first.
        let text = match text.split_once("## My request for Codex:") {
            Some((_, request)) => request.to_owned(),
            None => text,
        };
        if text.trim().is_empty() {
            return None;
        }
        match self.turn {
            Turn::Prompted => return Some(Event::FollowUp(text)),
            Turn::Started => self.turn = Turn::Prompted,
            Turn::None => {}
        }
        Some(Event::Prompt(text))
    }

    fn item(&mut self, payload: &Payload) -> Option<Event> {
        let (id, kind) = (payload.call_id.string(), payload.r#type.string());
        if kind.ends_with("_call") && !id.is_empty() && payload.name.word() != "write_stdin" {
            remember(&mut self.direct, id.clone());
        }
        match &*kind {
            "message" => message(payload, self.rows),
            "function_call" => {
                let arguments = payload.arguments.string();
                let tool = self.call(&id, payload, &Raw(&arguments).object())?;
                Some(Event::Called { id, tool })
            }
            "local_shell_call" => Some(Event::Called {
                id,
                tool: shell(
                    payload.action.get("command"),
                    payload.action.get("working_directory").some(),
                ),
            }),
            "custom_tool_call" => {
                let tool = match payload.name.word() {
                    "apply_patch" => patch(&payload.input.string(), None),
                    name => Tool::named(name),
                };
                Some(Event::Called { id, tool })
            }
            "function_call_output" | "custom_tool_call_output" => {
                self.result(id, payload.output).map(Event::Returned)
            }
            _ => None,
        }
    }

    fn call(&mut self, id: &str, payload: &Payload, arguments: &Arguments) -> Option<Tool> {
        Some(match payload.name.word() {
            "exec_command" | "shell" | "shell_command" | "container.exec" => {
                shell(arguments.cmd.or(arguments.command), arguments.workdir.some())
            }
            "apply_patch" => patch(&arguments.input.string(), None),
            "update_plan" => Tool::task_list(arguments.plan, "step"),
            "request_user_input" => Tool::Question(questions(arguments.questions)),
            "write_stdin" => {
                let process = arguments.session_id.number()?;
                let (_, command) = self.running.iter().find(|(number, _)| *number == process)?;
                remember(&mut self.polls, (id.to_owned(), command.clone()));
                return None;
            }
            name => match payload.namespace.string().strip_prefix("mcp__") {
                Some(server) => Tool::named(&format!("mcp__{}__{name}", server.trim_matches('_'))),
                None => Tool::named(name),
            },
        })
    }

    fn result(&mut self, id: String, raw: Raw) -> Option<Returned> {
        let poll = self.polls.iter().position(|(poll, _)| *poll == id);
        let id = poll.map_or(id, |index| self.polls.remove(index).1);
        let text = raw.get("content").or(raw).prose();
        let inner = Raw(&text);
        let answers = answers(inner);
        let (header, output, code) = match inner.get("metadata").get("exit_code").number() {
            Some(code) => ("", inner.get("output").string(), Some(code)),
            None => {
                let (header, output) = text.split_once("\nOutput:\n").unwrap_or((&text, &text));
                let code = number_after(header, "Process exited with code ");
                (header, output.to_owned(), code.or_else(|| number_after(header, "Exit code: ")))
            }
        };
        self.running.retain(|(_, call)| *call != id);
        let process = number_after(header, "Process running with session ID ");
        let start = &header[..header.floor_char_boundary(200)];
        let status = match (process, code) {
            (Some(process), _) => {
                remember(&mut self.running, (process, id.clone()));
                Status::Running
            }
            (_, Some(0)) => Status::Ok,
            (_, Some(_)) => Status::Failed,
            _ if start.contains("rejected by user") => Status::Refused(None),
            _ if start.contains("aborted") => Status::Stopped,
            _ if start.contains("failed") || start.contains("rejected") => Status::NotRun,
            _ => Status::Ok,
        };
        Some(Returned { id, status, output, answers, ..Returned::default() })
    }
}

fn remember<T>(list: &mut Vec<T>, item: T) {
    list.push(item);
    list.drain(..list.len().saturating_sub(REMEMBERED_CALLS));
}

fn number_after(header: &str, label: &str) -> Option<i64> {
    header.lines().take(8).find_map(|line| line.strip_prefix(label)?.trim().parse().ok())
}

fn message(payload: &Payload, row: u64) -> Option<Event> {
    match payload.role.word() {
        "assistant" => {
            let closing = match payload.phase.word() {
                "final_answer" => Closing::Yes,
                "commentary" => Closing::No,
                _ => Closing::Unknown,
            };
            Some(Event::Said { message: row.to_string(), text: payload.content.prose(), closing })
        }
        "user" if payload.content.0.contains("<hook_prompt") => {
            Some(Event::hook_feedback(payload.content.0))
        }
        _ => None,
    }
}

/// Early versions have no events, so their prompts are the user messages that are not injected.
fn bare_user(payload: &Payload, row: &mut Row) {
    let text = payload.content.prose();
    if text.starts_with("<environment_context>") {
        let cwd = text.split_once("<cwd>").and_then(|(_, rest)| rest.split_once("</cwd>"));
        row.cwd = cwd.map(|(cwd, _)| cwd.to_owned());
    } else if !text.starts_with("<user_instructions>") && !text.trim().is_empty() {
        row.events.push(Event::Prompt(text));
    }
}

/// The path in a `file://` address.
fn folder(address: &str) -> String {
    let Some(encoded) = address.strip_prefix("file://") else { return address.to_owned() };
    let mut parts = encoded.split('%');
    let mut path = parts.next().unwrap_or_default().as_bytes().to_vec();
    for (digits, rest) in parts.filter_map(|part| part.split_at_checked(2)) {
        path.extend(u8::from_str_radix(digits, 16).into_iter().chain(rest.bytes()));
    }
    let has_drive = path.get(2) == Some(&b':');
    String::from_utf8_lossy(&path[usize::from(has_drive)..]).into_owned()
}

fn shell(given: Raw, dir: Option<String>) -> Tool {
    let words: Vec<String> = given.items().into_iter().map(Raw::string).collect();

    let is_powershell = |program: &str| program.contains("powershell") || program.contains("pwsh");
    let (command, powershell) = match &words[..] {
        [] => (given.string(), cfg!(windows)),
        [program, text] if program == "apply_patch" => return patch(text, dir.as_deref()),
        [program, .., flag, script] if matches!(flag.as_str(), "-c" | "-lc" | "-Command") => {
            (script.clone(), is_powershell(program))
        }
        _ => (words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" "), false),
    };
    if command.starts_with("apply_patch") {
        return patch(&command, dir.as_deref());
    }
    Tool::Shell { command, powershell, dir }
}

fn quoted(word: &str) -> String {
    let plain = word.chars().all(|c| c.is_alphanumeric() || "-_./=:@+,".contains(c));
    if plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

fn patch(text: &str, dir: Option<&str>) -> Tool {
    let path = |line: &str| {
        let path = PATCH_VERBS.iter().find_map(|verb| line.strip_prefix(verb))?.trim();
        Some(path.to_owned())
    };
    Tool::Edit { paths: text.lines().filter_map(path).collect(), dir: dir.map(str::to_owned) }
}

fn questions(list: Raw) -> Vec<(String, String)> {
    let pair = |item: Raw| (item.get("id").string(), item.get("question").string());
    list.items().into_iter().map(pair).collect()
}

fn answers(output: Raw) -> Vec<(String, String)> {
    let given = output.get("answers").entries().into_iter();
    given.map(|(id, answer)| (id, answer.get("answers").prose())).collect()
}
