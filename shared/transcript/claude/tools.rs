//! Claude Code's tools, and what their results say.

use super::{Block, Detail, Wire, typed};
use crate::transcript::event::{Returned, Status, Tool, Wants};
use crate::transcript::json::{Any, Raw, wire};

const REFUSAL: &str = "The user doesn't want to";
const FEEDBACK_MARKS: [&str; 2] = ["the user said:", "following reason for the rejection:"];
const NOT_RUN: [&str; 7] = [
    "<tool_use_error>",
    "This command requires approval",
    "This Bash command contains multiple operations",
    "Claude requested permissions",
    "Permission to use",
    "Permission for this",
    "PreToolUse:",
];
const IN_BACKGROUND: [&str; 2] =
    ["Command running in background", "Command was manually background"];

wire!(Input, "snake_case" {
    file_path, notebook_path, command, plan, skill, todos, subject, status, url,
    task_id = "taskId",
});

pub fn call(name: &str, input: Raw) -> Tool {
    let input = || input.object::<Input>();
    match name {
        "Write" | "Edit" | "MultiEdit" | "NotebookEdit" => {
            let input = input();
            let path = input.file_path.or(input.notebook_path).some();
            Tool::Edit { paths: path.into_iter().collect(), dir: None }
        }
        "Bash" | "PowerShell" => {
            Tool::Shell { command: input().command.string(), powershell: name != "Bash", dir: None }
        }
        "AskUserQuestion" => Tool::Question(Vec::new()),
        "ExitPlanMode" | "exit_plan_mode" => Tool::Plan(input().plan.string()),
        "Skill" | "SlashCommand" => {
            let input = input();
            let command = input.skill.or(input.command).text();
            let name = command.split_whitespace().next().unwrap_or_default();
            Tool::Skill(name.trim_start_matches('/').to_owned())
        }
        "TodoWrite" => Tool::task_list(input().todos, "content"),
        "TaskCreate" => Tool::TaskCreate(input().subject.string()),
        "TaskUpdate" => {
            let input = input();
            let id = input.task_id.scalar().unwrap_or_default();
            Tool::TaskUpdate { id, text: input.subject.some(), status: input.status.some() }
        }
        "WebFetch" => Tool::Fetch(input().url.string()),
        "Task" | "Agent" => Tool::Subagent,
        _ => Tool::named(name),
    }
}

pub fn result(wire: &Wire, block: &Block, wants: Wants) -> Returned {
    let id = block.tool_use_id.string();
    let failed = block.is_error.is_true();
    if !failed && !wants(&id) {
        return Returned { id, ..Returned::default() };
    }
    let output = block.content.prose();
    let detail = match &wire.tool_use_result {
        Any::Object(detail) => detail,
        _ => &Detail::default(),
    };
    let starts = |start: &str| output.starts_with(start);
    let status = if failed && starts(REFUSAL) {
        Status::Refused(feedback(&output))
    } else if detail.interrupted.is_true() || failed && output.contains("[Request interrupted by") {
        Status::Stopped
    } else if failed && (wire.tool_denial_kind.is_present() || NOT_RUN.into_iter().any(starts)) {
        Status::NotRun
    } else if failed {
        Status::Failed
    } else if detail.background_task_id.is_present() || IN_BACKGROUND.into_iter().any(starts) {
        Status::Background
    } else {
        Status::Ok
    };
    let answers = detail.answers.entries().into_iter();
    let task = output.strip_prefix("Task #").and_then(|rest| rest.split_once(" created"));
    Returned {
        id,
        status,
        answers: answers.map(|(question, answer)| (question.string(), answer.prose())).collect(),
        plan: detail.plan.some(),
        plan_file: detail.file_path.some(),
        task: task.map(|(id, _)| id.to_owned()),
        agent: detail.agent_id.some(),
        output,
    }
}

fn feedback(refusal: &str) -> Option<String> {
    let (_, said) = FEEDBACK_MARKS.iter().find_map(|mark| refusal.split_once(mark))?;
    let said = typed::without_injected(said.into());
    let said = said.split("\n\nNote: The user's next message").next()?.trim();
    (!said.is_empty() && !said.starts_with("The user wants to clarify")).then(|| said.to_owned())
}
