//! Gemini's tools, and what their results say.

use serde::Deserialize;

use crate::transcript::event::{Event, Returned, Status, Tool};
use crate::transcript::json::Raw;

/// The tools that change nothing that a log tells of.
pub(in crate::transcript) const HARMLESS_TOOLS: &str = "read_file read_many_files list_directory \
    glob grep_search search_file_content google_web_search web_fetch get_internal_docs save_memory \
    enter_plan_mode update_topic complete_task read_mcp_resource list_mcp_resources \
    list_background_processes read_background_output tracker_get_task tracker_list_tasks \
    tracker_add_dependency tracker_visualize";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
pub(super) struct Call<'a> {
    pub id: Raw<'a>,
    name: Raw<'a>,
    args: Raw<'a>,
    result: Raw<'a>,
    status: Raw<'a>,
    display_name: Raw<'a>,
    agent_id: Raw<'a>,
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
    content: Raw<'a>,
    old_string: Raw<'a>,
    new_string: Raw<'a>,
    id: Raw<'a>,
    title: Raw<'a>,
    status: Raw<'a>,
    url: Raw<'a>,
}

pub(super) fn tool(call: &Call) -> Tool {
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
        "tracker_create_task" => Tool::TaskCreate(arguments.title.string()),
        "tracker_update_task" => {
            let status = arguments.status.some().map(|it| it.replace("closed", "completed"));
            Tool::TaskUpdate { id: arguments.id.string(), text: arguments.title.some(), status }
        }
        // The plan is in a file, and `plan_edit` has followed it.
        "exit_plan_mode" => Tool::Plan(String::new()),
        "web_fetch" if arguments.url.is_present() => Tool::Fetch(arguments.url.string()),
        "invoke_agent" | "delegate_to_agent" | "codebase_investigator" | "generalist" => {
            Tool::Subagent
        }
        _ if call.agent_id.is_present() => Tool::Subagent,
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

pub(super) fn result(id: String, call: &Call) -> Option<Returned> {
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
        "success" if text.starts_with("Plan rejected.") => {
            Status::Refused(between(&text, "User feedback: ", "\n\nThe plan is stored at"))
        }
        "success" if text.starts_with("User cancelled the plan") => Status::Refused(None),
        "success" => Status::Ok,
        "error" => Status::NotRun,
        "cancelled" if text.contains("User denied") || text.contains("did not allow") => {
            Status::Refused(None)
        }
        "cancelled" => Status::Stopped,
        _ => return None,
    };
    let answers = Raw(&text).get("answers").entries().into_iter();
    let answers = answers.filter_map(|(index, it)| Returned::answer(index, it.some().into_iter()));
    let output = text.split_once("Output: ").map_or(&*text, |(_, output)| output);
    let trailers = ["\n</untrusted_context>", "\nExit Code: ", "\nProcess Group PGID: "];
    let end = trailers.iter().filter_map(|trailer| output.rfind(trailer)).min();
    let output = output[..end.unwrap_or(output.len())].trim_start_matches("(empty)").to_owned();
    Some(Returned {
        id,
        status,
        output,
        answers: answers.collect(),
        plan_file: between(&text, "implementation plan is stored at: ", "\n"),
        task: between(&text, "Created task ", ":"),
        ..Returned::default()
    })
}

/// The change that a call made to a plan, which Gemini keeps in a `plans` folder of its own.
pub(super) fn plan_edit(call: &Call) -> Option<Event> {
    let arguments: Arguments = call.args.object();
    let path = arguments.file_path.string().replace('\\', "/");
    let is_plan = path.contains(".gemini/") && path.contains("/plans/");
    let new = arguments.content.or(arguments.new_string);
    (is_plan && new.is_present() && call.status.word() == "success")
        .then(|| Event::PlanEdited { old: arguments.old_string.some(), new: new.string() })
}

fn between(text: &str, start: &str, end: &str) -> Option<String> {
    Some(text.split_once(start)?.1.split(end).next()?.to_owned())
}
