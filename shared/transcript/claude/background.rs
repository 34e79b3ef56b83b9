//! How Claude Code reports the end of work that ran in the background.

use super::tools::Detail;
use crate::transcript::event::{BackgroundEnd, Event, Status};
use crate::transcript::markup::inside;

/// The ends that a notification announces. A monitor's events have no status, and end nothing.
pub(super) fn notices(text: &str) -> impl Iterator<Item = Event> {
    let openings = ["<task-notification>", "<bash-notification>"];
    let opening = openings.into_iter().find(|opening| text.trim_start().starts_with(opening));
    opening.into_iter().flat_map(|opening| text.split(opening)).filter_map(notice)
}

fn notice(text: &str) -> Option<Event> {
    let some = |name| Some(inside(name, text).to_owned()).filter(|value| !value.is_empty());
    Some(Event::BackgroundEnded(BackgroundEnd {
        task: some("task-id").or_else(|| some("shell-id"))?,
        call: some("tool-use-id"),
        status: status(inside("status", text), exit_code(inside("summary", text)))?,
        output: String::new(),
        stored_output: some("output-file"),
    }))
}

/// The end that the model learned of by asking for a task's output, or by stopping it.
pub(super) fn polled(detail: &Detail) -> Option<Event> {
    let task = detail.task.object().map_or(detail, Box::as_ref);
    let stopped = detail.message.word().starts_with("Successfully ");
    let word = if stopped { "stopped" } else { task.status.word() };
    Some(Event::BackgroundEnded(BackgroundEnd {
        task: task.polled_id.or(task.shell_id).some()?,
        call: None,
        status: status(word, task.exit_code.number())?,
        output: [task.output.or(task.stdout).string(), task.stderr.string()].join("\n"),
        stored_output: None,
    }))
}

fn status(word: &str, exit_code: Option<i64>) -> Option<Status> {
    match word {
        "completed" if exit_code.is_none_or(|code| code == 0) => Some(Status::Ok),
        "completed" | "failed" => Some(Status::Failed),
        "killed" | "stopped" => Some(Status::Stopped),
        _ => None,
    }
}

/// The number in a summary that ends like `completed (exit code 1)`.
fn exit_code(summary: &str) -> Option<i64> {
    summary.strip_suffix(')')?.rsplit_once("(exit code ")?.1.parse().ok()
}
