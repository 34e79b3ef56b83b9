//! The transcript rows with which each client records an act.

use chrono::SecondsFormat;
use serde_json::{Value, json};
use wrapup::base::client::Client;

use super::Session;

pub enum Act {
    Prompt(&'static str),
    /// A shell command, and what it printed.
    Run(&'static str, &'static str),
    /// A file in the project.
    Edit(&'static str),
    Reply(&'static str),
}

pub fn of(session: &Session<'_>, act: &Act) -> Vec<Value> {
    let id = format!("{}-{}", session.id, session.rows);
    let mut rows = match session.stage.target.client {
        Client::Claude => claude(session, &id, act),
        Client::Codex => codex(session, &id, act),
        Client::Gemini => gemini(session, &id, act),
    };
    for row in &mut rows {
        row["timestamp"] = session.now.to_utc().to_rfc3339_opts(SecondsFormat::Millis, true).into();
    }
    rows
}

fn claude(session: &Session<'_>, id: &str, act: &Act) -> Vec<Value> {
    let project = &session.stage.project;
    let row = |role: &str, content: Value, stop_reason: Option<&str>| {
        json!({
            "type": role, "uuid": format!("{id}-{role}"), "sessionId": session.id, "entrypoint": "cli",
            "cwd": project.to_string_lossy(), "gitBranch": "main",
            "message": {"id": id, "role": role, "content": content, "stop_reason": stop_reason},
        })
    };
    let tool = |name: &str, input: Value, output: &str| {
        let call = json!([{"type": "tool_use", "id": id, "name": name, "input": input}]);
        let result = json!([{"type": "tool_result", "tool_use_id": id, "content": output}]);
        vec![row("assistant", call, Some("tool_use")), row("user", result, None)]
    };
    match act {
        Act::Prompt(text) => vec![row("user", json!(text), None)],
        Act::Run(command, output) => tool("Bash", json!({"command": command}), output),
        Act::Edit(file) => {
            tool("Edit", json!({"file_path": project.join(file).to_string_lossy()}), "Updated.")
        }
        Act::Reply(text) => {
            vec![row("assistant", json!([{"type": "text", "text": text}]), Some("end_turn"))]
        }
    }
}

fn codex(session: &Session<'_>, id: &str, act: &Act) -> Vec<Value> {
    let row = |kind: &str, payload: Value| json!({"type": kind, "payload": payload});
    let shell = |command: &str, output: &str| {
        let arguments = json!({"cmd": command}).to_string();
        let output = format!("Process exited with code 0\nOutput:\n{output}");
        vec![
            row(
                "response_item",
                json!({"type": "function_call", "call_id": id, "name": "exec_command", "arguments": arguments}),
            ),
            row(
                "response_item",
                json!({"type": "function_call_output", "call_id": id, "output": output}),
            ),
        ]
    };
    let message = |event: &str, role: &str, kind: &str, text: &str| {
        vec![
            row(
                "response_item",
                json!({"type": "message", "role": role, "content": [{"type": kind, "text": text}]}),
            ),
            row("event_msg", json!({"type": event, "message": text})),
        ]
    };
    let rows = match act {
        Act::Prompt(text) => message("user_message", "user", "input_text", text),
        Act::Run(command, output) => shell(command, output),
        Act::Edit(file) => shell(&format!("echo edited > {file}"), ""),
        Act::Reply(text) => message("agent_message", "assistant", "output_text", text),
    };
    let header = row(
        "session_meta",
        json!({"id": session.id, "cwd": session.stage.project.to_string_lossy()}),
    );
    (session.rows == 0).then_some(header).into_iter().chain(rows).collect()
}

fn gemini(session: &Session<'_>, id: &str, act: &Act) -> Vec<Value> {
    let shell = |command: &str, output: &str| {
        let result =
            json!([{"functionResponse": {"response": {"output": format!("Output: {output}")}}}]);
        let call = json!({"id": id, "name": "run_shell_command", "args": {"command": command}, "status": "success", "result": result});
        json!({"id": id, "type": "gemini", "content": "", "toolCalls": [call]})
    };
    let row = match act {
        Act::Prompt(text) => json!({"id": id, "type": "user", "content": [{"text": text}]}),
        Act::Run(command, output) => shell(command, output),
        Act::Edit(file) => shell(&format!("echo edited > {file}"), ""),
        Act::Reply(text) => json!({"id": id, "type": "gemini", "content": text}),
    };
    let header = json!({"sessionId": session.id, "projectHash": "0", "kind": "main"});
    (session.rows == 0).then_some(header).into_iter().chain([row]).collect()
}
