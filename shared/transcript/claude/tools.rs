//! Claude Code's tools, and what their results say.

use serde::Deserialize;

use super::{Block, Wire, typed};
use crate::transcript::event::{Returned, Status, Tool};
use crate::transcript::json::{Any, Raw};

/// The tools that change nothing that a log tells of.
pub(in crate::transcript) const HARMLESS_TOOLS: &str = "Read Glob Grep LS LSP NotebookRead WebSearch \
    ToolSearch TodoRead TaskGet TaskList TaskOutput TaskStop BashOutput KillShell KillBash Monitor \
    EnterPlanMode EnterWorktree ExitWorktree CronCreate CronDelete CronList ScheduleWakeup Sleep \
    RemoteTrigger PushNotification ReadNotifications SendMessage SendUserMessage ListAgents \
    TeamCreate TeamDelete Workflow ProposeGoal ProposeSkills ReportFindings StructuredOutput \
    Artifact Projects ShowOnboardingRolePicker OfferChromeSetup RefreshMcpTools \
    ListMcpResourcesTool ReadMcpResourceTool ReadMcpResourceDirTool";
/// The key of an answer that is about no one question.
const ALL_QUESTIONS: &str = "";
/// What stands in for the answer to a question where no option was picked.
const NO_ANSWER: [&str; 3] = ["[No preference]", "(notes only)", "(no option selected)"];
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

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Input<'a> {
    file_path: Raw<'a>,
    notebook_path: Raw<'a>,
    command: Raw<'a>,
    plan: Raw<'a>,
    skill: Raw<'a>,
    todos: Raw<'a>,
    subject: Raw<'a>,
    status: Raw<'a>,
    url: Raw<'a>,
    questions: Raw<'a>,
    #[serde(rename = "taskId")]
    task_id: Raw<'a>,
}

/// A row's `toolUseResult`: what the client noted about a result, and did not send to the model.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
pub(super) struct Detail<'a> {
    answers: Raw<'a>,
    annotations: Raw<'a>,
    /// What the person typed in place of any answer.
    response: Raw<'a>,
    plan: Raw<'a>,
    file_path: Raw<'a>,
    agent_id: Raw<'a>,
    interrupted: Raw<'a>,
    background_task_id: Raw<'a>,
    /// With `timeout_ms`, the id of a monitor.
    task_id: Raw<'a>,
    timeout_ms: Raw<'a>,
    persisted_output_path: Raw<'a>,
    git_operation: Raw<'a>,
    bash_edit_diff: Raw<'a>,
    /// The rest describe a background task that the model polled or stopped.
    pub task: Any<Box<Detail<'a>>>,
    #[serde(rename = "task_id")]
    pub polled_id: Raw<'a>,
    #[serde(alias = "shell_id")]
    pub shell_id: Raw<'a>,
    pub status: Raw<'a>,
    pub message: Raw<'a>,
    pub exit_code: Raw<'a>,
    pub output: Raw<'a>,
    pub stdout: Raw<'a>,
    pub stderr: Raw<'a>,
}

pub(crate) fn call(name: &str, input: Raw) -> Tool {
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
        "Monitor" => match input().command.some() {
            Some(command) => Tool::Shell { command, powershell: false, dir: None },
            None => Tool::named(name),
        },
        "AskUserQuestion" => {
            let questions = input().questions.items();
            let texts: Vec<_> = questions.iter().map(|it| it.get("question").string()).collect();
            Tool::Question(vec![(ALL_QUESTIONS.to_owned(), texts.join(" "))])
        }
        "ExitPlanMode" | "exit_plan_mode" => Tool::Plan(input().plan.string()),
        "Skill" | "SlashCommand" => {
            let input = input();
            let command = input.skill.or(input.command).string();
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

pub(crate) fn result(wire: &Wire, block: &Block) -> Returned {
    let id = block.tool_use_id.string();
    let failed = block.is_error.is_true();
    let output = block.content.prose();
    let detail = match &wire.tool_use_result {
        Any::Object(detail) => detail,
        _ => &Detail::default(),
    };
    let monitor = detail.timeout_ms.is_present().then(|| detail.task_id.some()).flatten();
    let background = detail.background_task_id.some().or(monitor);
    let starts = |start: &str| output.starts_with(start);
    let status = if failed && starts(REFUSAL) {
        Status::Refused(feedback(&output))
    } else if detail.interrupted.is_true() || failed && output.contains("[Request interrupted by") {
        Status::Stopped
    } else if failed && (wire.tool_denial_kind.is_present() || NOT_RUN.into_iter().any(starts)) {
        Status::NotRun
    } else if failed {
        Status::Failed
    } else if background.is_some() || IN_BACKGROUND.into_iter().any(starts) {
        Status::Background
    } else {
        Status::Ok
    };
    let task = output.strip_prefix("Task #").and_then(|rest| rest.split_once(" created"));
    let pull_request = detail.git_operation.get("pr");
    let created = pull_request.get("action").word() == "created";
    Returned {
        id,
        background,
        stored_output: detail.persisted_output_path.some().or_else(|| stored_output(&output)),
        commit: detail.git_operation.get("commit").get("sha").some(),
        pull_request: pull_request.get("url").some().filter(|_| created),
        changed_files: changed_files(detail.bash_edit_diff),
        deleted_files: detail.bash_edit_diff.get("deletedFiles").strings(),
        status,
        answers: answers(detail),
        plan: detail.plan.some(),
        plan_file: detail.file_path.some(),
        task: task.map(|(id, _)| id.to_owned()),
        agent: detail.agent_id.some(),
        output,
    }
}

/// Each question that was not skipped, with the choice and the notes on it.
fn answers(detail: &Detail) -> Vec<(String, String)> {
    let mut questions = detail.answers.entries();
    for (question, _) in detail.annotations.entries() {
        if questions.iter().all(|(answered, _)| *answered != question) {
            questions.push((question, Raw::default()));
        }
    }
    questions.push((ALL_QUESTIONS.to_owned(), detail.response));
    let answer = |(question, choice): (String, Raw)| {
        let annotation = detail.annotations.get(&question);
        let is_skipped = annotation.get("unanswered").is_present();
        let choice = Some(choice.prose()).filter(|it| !is_skipped && !NO_ANSWER.contains(&&**it));
        let parts = choice.into_iter().chain(annotation.get("notes").some());
        Returned::answer(question, parts.map(|part| typed::unwrapped(&part)))
    };
    questions.into_iter().filter_map(answer).collect()
}

/// Older versions name the file only in the text for the model.
fn stored_output(output: &str) -> Option<String> {
    let notice = output.strip_prefix("<persisted-output>\n")?.lines().next()?;
    Some(notice.split_once("saved to: ")?.1.to_owned())
}

/// `files` holds the first few with their diffs, and `changedFiles` the names of more.
fn changed_files(diff: Raw) -> Vec<String> {
    let names = diff.get("changedFiles").strings();
    if !names.is_empty() {
        return names;
    }
    diff.get("files").items().into_iter().filter_map(|file| file.get("filePath").some()).collect()
}

fn feedback(refusal: &str) -> Option<String> {
    let (_, said) = FEEDBACK_MARKS.iter().find_map(|mark| refusal.split_once(mark))?;
    let said = typed::unwrapped(said);
    let said = said.split("\n\nNote: The user's next message").next()?.trim();
    (!said.is_empty() && !said.starts_with("The user wants to clarify")).then(|| said.to_owned())
}
