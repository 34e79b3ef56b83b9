//! Codex's tool calls and their results. The model calls a tool directly, or from a script.

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};

use super::Payload;
use super::script_run::Script;
use crate::transcript::event::{Event, Returned, Status, Tool};
use crate::transcript::json::Raw;

/// The tools that change nothing that a log tells of, or whose work has rows of its own.
pub(in crate::transcript) const HARMLESS_TOOLS: &str = "exec wait view_image read_file list_dir \
    grep_files tool_search sleep list_mcp_resources list_mcp_resource_templates read_mcp_resource \
    request_permissions list_agent_models list_agents send_input send_message followup_task \
    wait_agent resume_agent close_agent interrupt_agent create_goal get_goal update_goal";
const REMEMBERED_CALLS: usize = 16;
const PATCH_VERBS: [&str; 4] =
    ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Arguments<'a> {
    cmd: Raw<'a>,
    command: Raw<'a>,
    workdir: Raw<'a>,
    input: Raw<'a>,
    plan: Raw<'a>,
    cell_id: Raw<'a>,
    session_id: Raw<'a>,
    questions: Raw<'a>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Calls {
    /// The latest direct calls, whose events only repeat them.
    direct: Vec<String>,
    /// Commands that outlived their call: the process's number and the call's id.
    running: Vec<(i64, String)>,
    /// Calls that poll such a command: their own id and the command's.
    polls: Vec<(String, String)>,
    scripts: Vec<Script>,
}

impl Calls {
    pub(crate) fn called(&mut self, payload: &Payload) -> Vec<Event> {
        let (id, name) = (payload.call_id.string(), payload.name.word());
        if !id.is_empty() && name != "write_stdin" {
            remember(&mut self.direct, id.clone());
        }
        let tool = match (payload.r#type.word(), name) {
            ("custom_tool_call", "exec") => {
                let (script, events) = Script::start(id, &payload.input.string());
                remember(&mut self.scripts, script);
                return events;
            }
            ("custom_tool_call", "apply_patch") => Some(patch(&payload.input.string(), None)),
            ("custom_tool_call", name) => Some(Tool::named(name)),
            ("local_shell_call", _) => {
                let dir = payload.action.get("working_directory").some();
                Some(shell(payload.action.get("command"), dir))
            }
            _ => self.call(&id, payload, &Raw(&payload.arguments.string()).object()),
        };
        Vec::from_iter(tool.map(|tool| Event::Called { id, tool }))
    }

    pub(crate) fn returned(&mut self, payload: &Payload) -> Vec<Event> {
        let id = payload.call_id.string();
        let script = self.scripts.iter_mut().find(|script| script.awaits == id);
        let mut events = script.map(|script| script.report(payload.output)).unwrap_or_default();
        self.scripts.retain(|script| !script.is_over());
        events.push(Event::Returned(self.result(id, payload.output)));
        events
    }

    /// An event that tells of a finished command or patch. For a script's, it is the best record.
    pub(crate) fn completed(&mut self, item: &Payload) -> Vec<Event> {
        let id = item.id.or(item.call_id).string();
        let mut events = Vec::new();
        if self.running.iter().any(|(_, call)| *call == id) {
            self.running.retain(|(_, call)| *call != id);
            self.polls.retain(|(_, call)| *call != id);
        } else if self.direct.contains(&id) || item.source.word() == "user_shell" {
            return events;
        } else if item.changes.is_present() {
            let moved = |change: Raw| change.get("move_path").some();
            let changes = item.changes.entries().into_iter();
            let paths = changes.flat_map(|(path, change)| [Some(path), moved(change)]).flatten();
            let tool = Tool::Edit { paths: paths.collect(), dir: None };
            events.push(Event::Called { id: id.clone(), tool });
        } else {
            events.extend(self.scripts.iter_mut().flat_map(Script::withdraw_commands));
            let tool = shell(item.command, Some(folder(&item.cwd.string())));
            events.push(Event::Called { id: id.clone(), tool });
        }
        let status = match item.status.word() {
            "declined" => Status::Refused(None),
            "failed" => Status::Failed,
            _ if item.success == Raw("false") => Status::Failed,
            _ if item.exit_code.number().is_some_and(|code| code != 0) => Status::Failed,
            _ => Status::Ok,
        };
        let output = item.aggregated_output.string();
        events.push(Event::Returned(Returned { id, status, output, ..Returned::default() }));
        events
    }

    fn call(&mut self, id: &str, payload: &Payload, arguments: &Arguments) -> Option<Tool> {
        Some(match payload.name.word() {
            "exec_command" | "shell" | "shell_command" | "container.exec" => {
                shell(arguments.cmd.or(arguments.command), arguments.workdir.some())
            }
            "apply_patch" => patch(&arguments.input.string(), None),
            "update_plan" => Tool::task_list(arguments.plan, "step"),
            "request_user_input" => Tool::Question(questions(arguments.questions)),
            "spawn_agent" => Tool::Subagent,
            "wait" => {
                let cell = arguments.cell_id.scalar();
                let script = self.scripts.iter_mut().find(|it| cell.is_some() && it.cell == cell);
                id.clone_into(&mut script?.awaits);
                return None;
            }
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

    fn result(&mut self, id: String, raw: Raw) -> Returned {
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
        Returned { id, status, output, answers, ..Returned::default() }
    }
}

fn remember<T>(list: &mut Vec<T>, item: T) {
    list.push(item);
    list.drain(..list.len().saturating_sub(REMEMBERED_CALLS));
}

fn number_after(header: &str, label: &str) -> Option<i64> {
    header.lines().take(8).find_map(|line| line.strip_prefix(label)?.trim().parse().ok())
}

/// The path in a `file://` address.
fn folder(address: &str) -> String {
    let Some(encoded) = address.strip_prefix("file://") else { return address.to_owned() };
    let path = percent_decode_str(encoded).decode_utf8_lossy();
    let has_drive = path.starts_with('/') && path.get(2..3) == Some(":");
    path[usize::from(has_drive)..].to_owned()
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
        _ => (shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default(), false),
    };
    if command.starts_with("apply_patch") {
        return patch(&command, dir.as_deref());
    }
    Tool::Shell { command, powershell, dir }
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
    let answer = |(id, answer): (String, Raw)| {
        let parts = answer.get("answers").strings().into_iter();
        Returned::answer(id, parts.map(|part| part.trim_start_matches("user_note: ").to_owned()))
    };
    given.filter_map(answer).collect()
}
