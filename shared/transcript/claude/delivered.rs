//! The user rows that no person at this client wrote: timers, goals, channels, other agents and
//! the client's own notices.

use super::{Wire, typed};
use crate::transcript::event::{Event, Sender};
use crate::transcript::markup;

const WOKEN: Event = Event::Woken { by_wrapup: false };
/// How the texts begin that ask for nothing new, and only set the model going again.
const NOTICES: [&str; 4] =
    ["<task-notification", "<bash-notification", "<agent-notification", "{\"task_id\""];
const GOAL: &str = "A session-scoped Stop hook is now active with condition: \"";
/// How the paragraphs begin that the client adds below a message, to say how far to trust it.
const ADVICE: [&str; 5] = [
    "This came from ",
    "This is from another ",
    "This is how Claude Code ",
    "IMPORTANT: This is NOT from your user",
    "Address this before completing",
];

/// Whether a row, or a queued message, says that someone other than the person wrote it.
pub(super) fn is_foreign(wire: &Wire) -> bool {
    match wire.origin.get("kind").word() {
        "human" => false,
        "" => wire.prompt_source.word() == "system" || is_scheduled(wire),
        _ => true,
    }
}

fn is_scheduled(wire: &Wire) -> bool {
    wire.scheduled_task_id.is_present()
        || wire.turn_origin.word() == "scheduled"
        || wire.origin.get("subkind").word() == "scheduled-trigger"
}

/// What a row that the person did not write amounts to.
pub(super) fn event(wire: &Wire, text: &str) -> Event {
    let from = |sender| Event::Delivered { sender, text: body(text) };
    let by_wording = by_wording(text);
    match (wire.origin.get("kind").word(), wire.origin.get("subkind").word()) {
        _ if is_scheduled(wire) => from(Sender::Timer),
        // A subagent of this session reports back.
        _ if wire.origin.get("senderTaskId").is_present() => WOKEN,
        (_, "peer-send-message" | "projects-relay" | "session-inbox") => from(Sender::Peer),
        (_, "external-event") => from(Sender::Channel),
        ("peer" | "coordinator", _) => by_wording.unwrap_or_else(|| from(Sender::Peer)),
        ("channel" | "plugin" | "slack-ping" | "voice-call", _) => from(Sender::Channel),
        ("task-notification" | "auto-continuation" | "observer" | "observer-activity", _) => {
            by_wording.unwrap_or(WOKEN)
        }
        _ if text.starts_with("Continue from where you left off") => WOKEN,
        _ => by_wording.unwrap_or_else(|| Event::Cue { sender: Sender::Unknown, text: body(text) }),
    }
}

/// The same from the text alone, for the rows and versions that name no origin.
pub(super) fn by_wording(text: &str) -> Option<Event> {
    let from = |sender| Some(Event::Delivered { sender, text: body(text) });
    if text.starts_with("Stop hook feedback:") {
        return Some(Event::hook_feedback(text));
    }
    if NOTICES.iter().any(|start| text.starts_with(start)) {
        return Some(WOKEN);
    }
    if let Some((goal, _)) = text.strip_prefix(GOAL).and_then(|rest| rest.rsplit_once("\". ")) {
        return Some(Event::Delivered { sender: Sender::Goal, text: typed::unwrapped(goal) });
    }
    let element = markup::first_element(without_preamble(text))?;
    // Teammates exchange their idle and shutdown notices as JSON.
    let is_notice = element.body.starts_with("{\"type\"");
    let is_lead = element.attributes.contains("teammate_id=\"team-lead\"");
    match element.name {
        "teammate-message" if is_lead && !is_notice => from(Sender::Peer),
        // The model asked for it, on behalf of the open request.
        "teammate-message" | "agent-message" => Some(WOKEN),
        "cross-session-message" if is_notice => Some(WOKEN),
        "cross-session-message" | "coordinator-task" => from(Sender::Peer),
        "channel" if element.attributes.contains("source=") => from(Sender::Channel),
        "webhook-payload" | "github-webhook-activity" => from(Sender::Channel),
        "scheduled-task" => from(Sender::Timer),
        _ => None,
    }
}

/// The message itself, without what the client put around it.
pub(super) fn body(text: &str) -> String {
    if let Some((name, args)) = typed::command(text) {
        return format!("/{name} {args}");
    }
    let text = typed::unwrapped(text);
    let text = without_preamble(&text);
    let advice = ADVICE.iter().filter_map(|start| text.rfind(&format!("\n\n{start}"))).min();
    markup::unwrap(&text[..advice.unwrap_or(text.len())])
}

/// Drops a first line such as "Another Claude session sent a message:".
fn without_preamble(text: &str) -> &str {
    let is_preamble = |line: &str| {
        line.ends_with(':')
            && (line.contains(" sent a message") || line.starts_with("A message arrived from "))
    };
    text.split_once('\n').filter(|(line, _)| is_preamble(line)).map_or(text, |(_, rest)| rest)
}
