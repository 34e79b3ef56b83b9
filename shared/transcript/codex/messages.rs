//! The texts of Codex's messages, without what the CLI, the app or the editor added.

use super::Payload;
use crate::transcript::event::{Event, Returned, Row, SHELL_INPUT, Sender, Status};
use crate::transcript::markup::{self, inside};

/// The editor extension and the app put their context above one of these.
const REQUEST_HEADINGS: [&str; 2] = ["## My request for Codex:", "## My request:"];

/// What a `user_message` event or a `UserMessage` item asks.
pub(super) fn request(payload: &Payload) -> Option<Event> {
    let text = payload.message.or(payload.content).prose();
    let below = REQUEST_HEADINGS.iter().find_map(|heading| text.split_once(heading));
    let text = below.map_or(&*text, |(_, request)| request).trim();
    let has_image = !payload.images.items().is_empty()
        || !payload.local_images.items().is_empty()
        || payload.content.items().iter().any(|part| part.get("type").word().ends_with("image"));
    let delivered = |sender, name| {
        let body = Some(inside(name, text)).filter(|body| !body.is_empty());
        let text = body.map_or_else(|| markup::unwrap(text), str::to_owned);
        Some(Event::Delivered { sender, text })
    };
    match markup::first_element(text).map(|element| element.name) {
        Some("heartbeat") => delivered(Sender::Timer, "instructions"),
        Some("codex_delegation") => delivered(Sender::Peer, "input"),
        Some("realtime_delegation") => delivered(Sender::Channel, "input"),
        Some("subagent_notification") => Some(Event::Woken { by_wrapup: false }),
        _ if has_image && markup::names_only_images(text) => Some(Event::Image),
        _ => (!text.is_empty()).then(|| Event::Prompt(text.to_owned())),
    }
}

/// A message with the user's role. One that the person typed has an event too, which comes next.
pub(super) fn injected(text: &str, awaits_request: bool) -> Vec<Event> {
    let cue = |sender, text: &str| Event::Cue { sender, text: text.to_owned() };
    let Some(element) = markup::first_element(text) else {
        let may_ask = awaits_request && !text.starts_with("# AGENTS.md");
        return Vec::from_iter(may_ask.then(|| cue(Sender::Unknown, text)));
    };
    let is_goal = element.name == "goal_context" || element.attributes == "source=\"goal\"";
    match element.name {
        "hook_prompt" => vec![Event::hook_feedback(text)],
        "subagent_notification" => vec![Event::Woken { by_wrapup: false }],
        "user_shell_command" => shell_input(text),
        _ if is_goal && awaits_request => {
            let names = ["objective", "untrusted_objective"];
            vec![cue(Sender::Goal, &names.map(|name| inside(name, text)).concat())]
        }
        _ => Vec::new(),
    }
}

fn shell_input(text: &str) -> Vec<Event> {
    let result = inside("result", text);
    let status = if result.starts_with("Exit code: 0\n") { Status::Ok } else { Status::Failed };
    let output = result.split_once("Output:").map_or("", |(_, output)| output).to_owned();
    let returned = Returned { id: SHELL_INPUT.to_owned(), status, output, ..Returned::default() };
    let command = Event::ShellInput(inside("command", text).to_owned());
    vec![command, Event::Returned(returned), Event::Ended]
}

/// Early versions have no events, so their prompts are the user messages that are not injected.
pub(super) fn bare_user(payload: &Payload, row: &mut Row) {
    let text = payload.content.prose();
    if text.starts_with("<environment_context>") {
        row.cwd = Some(inside("cwd", &text).to_owned()).filter(|cwd| !cwd.is_empty());
    } else if !text.starts_with("<user_instructions>") && !text.trim().is_empty() {
        row.events.push(Event::Prompt(text));
    }
}

/// A reply as the person saw it. A line like `::git-stage{cwd="…"}` is an order to the app.
pub(crate) fn reply_without_markup(reply: &str) -> String {
    let reply = markup::without(&["oai-mem-citation"], reply);
    let (mut shown, mut in_fence) = (String::new(), false);
    for line in reply.split_inclusive('\n') {
        in_fence ^= line.trim_start().starts_with("```");
        match directive(line.trim()) {
            _ if in_fence => shown += line,
            // A review's finding is shown beside the code, so its words stay.
            Some(("code-comment", attributes)) => {
                let [title, body] = ["title", "body"].map(|name| attribute(name, attributes));
                shown += &format!("- {title}: {body}\n");
            }
            Some(_) => {}
            None if matches!(line.trim(), "<proposed_plan>" | "</proposed_plan>") => {}
            None => shown += line,
        }
    }
    shown
}

/// The name and the attributes in `::name{attributes}`.
fn directive(line: &str) -> Option<(&str, &str)> {
    let (name, attributes) = line.strip_prefix("::")?.strip_suffix('}')?.split_once('{')?;
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_lowercase() || c == '-');
    is_name.then_some((name, attributes))
}

fn attribute(name: &str, attributes: &str) -> String {
    let value = attributes.split_once(&format!("{name}=")).map_or("", |(_, value)| value);
    let mut strings = serde_json::Deserializer::from_str(value).into_iter::<String>();
    strings.next().and_then(Result::ok).unwrap_or_default()
}
