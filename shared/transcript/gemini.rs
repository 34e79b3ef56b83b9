//! Gemini CLI's chat files: a header, messages and patches, or in older versions one document.
//!
//! A message is written again under the same id as it grows, so only what is new in it is told.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::event::{Closing, Event, Returned, Row, Status, Tool, slash_command};
use super::json::Raw;
use crate::base::{files, hash};

const REMEMBERED_MESSAGES: usize = 6;
/// How the texts begin that the client sends in the user's name.
const INJECTED: [&str; 5] =
    ["wrapup session token:", "<session_context>", "<state_snapshot>", "<scratchpad>", "System: "];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
struct Wire<'a> {
    id: Raw<'a>,
    timestamp: Raw<'a>,
    r#type: Raw<'a>,
    content: Raw<'a>,
    display_content: Raw<'a>,
    tool_calls: Raw<'a>,
    session_id: Raw<'a>,
    start_time: Raw<'a>,
    kind: Raw<'a>,
    summary: Raw<'a>,
    messages: Raw<'a>,
    #[serde(rename = "$set")]
    set: Raw<'a>,
    #[serde(rename = "$rewindTo")]
    rewind_to: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
struct Call<'a> {
    id: Raw<'a>,
    name: Raw<'a>,
    args: Raw<'a>,
    result: Raw<'a>,
    status: Raw<'a>,
    display_name: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Arguments<'a> {
    file_path: Raw<'a>,
    command: Raw<'a>,
    dir_path: Raw<'a>,
    directory: Raw<'a>,
    todos: Raw<'a>,
    name: Raw<'a>,
    questions: Raw<'a>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    /// A request was read. From then on a list of messages only restates or compresses them.
    begun: bool,
    recent: Vec<Told>,
}

/// How much of a message was told.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
struct Told {
    id: String,
    text_len: usize,
    called: usize,
    returned: Vec<usize>,
}

/// The folder that the session ran in, which the client notes beside `chats/`.
pub fn project_root(transcript: &Path) -> Option<String> {
    let note = transcript.parent()?.parent()?.join(".project_root");
    let root = files::read_text(&note, 4096).ok()?;
    Some(root.trim().to_owned()).filter(|root| !root.is_empty())
}

impl Memory {
    pub fn parse(&mut self, json: &str, rows: &mut Vec<Row>) -> serde_json::Result<()> {
        let wire: Wire = serde_json::from_str(json)?;
        if wire.id.is_present() {
            rows.push(self.message(&wire, json));
            return Ok(());
        }
        let patch: Wire = wire.set.object();
        let title = patch.summary.or(wire.summary).some().map(Event::ClientTitle);
        let events = title.into_iter().chain(wire.rewind_to.some().map(Event::RewoundTo));
        rows.push(Row {
            id: wire.session_id.some(),
            at: wire.start_time.time(),
            session_id: patch.session_id.or(wire.session_id).some(),
            unattended: wire.kind.is_present().then(|| wire.kind.word() == "subagent"),
            events: events.collect(),
            ..Row::default()
        });
        if !self.begun {
            for message in patch.messages.or(wire.messages).items() {
                rows.push(self.message(&message.object(), message.0));
            }
        }
        Ok(())
    }

    fn message(&mut self, wire: &Wire, json: &str) -> Row {
        let id = wire.id.string();
        let short_id = hash::prefix(&id, 8);
        let known = self.recent.iter().position(|told| told.id == short_id);
        let mut told = match known {
            Some(index) => self.recent.remove(index),
            None => Told { id: short_id, ..Told::default() },
        };
        let events = match wire.r#type.word() {
            "gemini" => model(wire, &mut told),
            _ if known.is_some() => Vec::new(),
            "user" => user(wire).into_iter().collect(),
            "error" => vec![Event::ApiError],
            "info" if wire.content.0.contains("Request cancelled") => vec![Event::Interrupted],
            _ => Vec::new(),
        };
        self.begun |= events.iter().any(|event| matches!(event, Event::Prompt(_)));
        self.recent.push(told);
        self.recent.drain(..self.recent.len().saturating_sub(REMEMBERED_MESSAGES));
        let id = if known.is_some() { format!("{id}+{}", json.len()) } else { id };
        Row { id: Some(id), at: wire.timestamp.time(), events, ..Row::default() }
    }
}

fn user(wire: &Wire) -> Option<Event> {
    let content = wire.display_content.or(wire.content);
    if content.items().iter().any(|part| part.get("functionResponse").is_present()) {
        return None;
    }
    let text = content.prose();
    let text = text.split("\n--- Content from referenced files ---").next()?;
    let text = match (text.find("<hook_context>"), text.rfind("</hook_context>")) {
        (Some(start), Some(end)) if start < end => {
            [&text[..start], &text[end + "</hook_context>".len()..]].concat()
        }
        _ => text.to_owned(),
    };
    let injected = INJECTED.iter().any(|start| text.trim_start().starts_with(start));
    if text.starts_with("wrapup: ") {
        return Some(Event::hook_feedback(&text));
    }
    if let Some((name, args)) = slash_command(&text) {
        return Some(Event::SlashCommand { name: name.to_owned(), args: args.to_owned() });
    }
    (!injected && !text.trim().is_empty()).then_some(Event::Prompt(text))
}

fn model(wire: &Wire, told: &mut Told) -> Vec<Event> {
    let mut events = Vec::new();
    let text = wire.content.prose();
    if let Some(new) = text.get(told.text_len..).filter(|new| !new.trim().is_empty()) {
        let (message, text) = (told.id.clone(), new.to_owned());
        events.push(Event::Said { message, text, closing: Closing::Unknown });
    }
    told.text_len = told.text_len.max(text.len());
    for (index, call) in wire.tool_calls.items().into_iter().enumerate() {
        let call: Call = call.object();
        let id = call.id.some().unwrap_or_else(|| format!("{}-{index}", told.id));
        if index >= told.called {
            told.called = index + 1;
            events.push(Event::Called { id: id.clone(), tool: tool(&call) });
        }
        if !told.returned.contains(&index)
            && let Some(returned) = result(id, &call)
        {
            told.returned.push(index);
            events.push(Event::Returned(returned));
        }
    }
    events
}

fn tool(call: &Call) -> Tool {
    let arguments: Arguments = call.args.object();
    match call.name.word() {
        "write_file" | "replace" | "edit" => {
            Tool::Edit { paths: arguments.file_path.some().into_iter().collect(), dir: None }
        }
        "run_shell_command" => Tool::Shell {
            command: arguments.command.string(),
            powershell: cfg!(windows),
            dir: arguments.dir_path.or(arguments.directory).some(),
        },
        "write_todos" => Tool::task_list(arguments.todos, "description"),
        "activate_skill" => Tool::Skill(arguments.name.string()),
        "ask_user" => {
            let questions = arguments.questions.items().into_iter().enumerate();
            let pair =
                |(index, item): (usize, Raw)| (index.to_string(), item.get("question").string());
            Tool::Question(questions.map(pair).collect())
        }
        name => {
            // An MCP tool is shown as "name (server MCP Server)".
            let shown = call.display_name.string();
            match shown.strip_suffix(" MCP Server)").and_then(|rest| rest.split_once(" (")) {
                Some((name, server)) => Tool::named(&format!("mcp__{server}__{name}")),
                None => Tool::named(name),
            }
        }
    }
}

fn result(id: String, call: &Call) -> Option<Returned> {
    let first = call.result.items().first().copied().unwrap_or_default();
    let response = first.get("functionResponse").get("response");
    let text = response.get("output").or(response.get("error")).string();
    // The call itself counts as a success whatever the command's exit code.
    let code = text.lines().rev().take(6).find_map(|line| line.strip_prefix("Exit Code: "));
    let status = match call.status.word() {
        "success" | "error" if code.is_some_and(|code| !matches!(code, "0" | "(none)")) => {
            Status::Failed
        }
        "success" if text.contains("moved to background") => Status::Background,
        "success" => Status::Ok,
        "error" => Status::NotRun,
        "cancelled" if text.contains("User denied") || text.contains("did not allow") => {
            Status::Refused(None)
        }
        "cancelled" => Status::Stopped,
        _ => return None,
    };
    let answers = Raw(&text).get("answers").entries().into_iter();
    let answers = answers.map(|(index, answer)| (index, answer.prose())).collect();
    let output = text.split_once("Output: ").map_or(&*text, |(_, output)| output);
    let trailers = ["\n</untrusted_context>", "\nExit Code: ", "\nProcess Group PGID: "];
    let end = trailers.iter().filter_map(|trailer| output.rfind(trailer)).min();
    let output = output[..end.unwrap_or(output.len())].trim_start_matches("(empty)").to_owned();
    Some(Returned { id, status, output, answers, ..Returned::default() })
}
