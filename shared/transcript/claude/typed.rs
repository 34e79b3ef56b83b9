//! The user rows that a person's own action wrote: prompts, commands and interruptions.

use super::delivered;
use crate::transcript::event::{
    Event, PASTE_END, PASTE_START, Returned, SHELL_INPUT, Status, slash_command,
};
use crate::transcript::markup::{self, inside};

const INTERRUPTION: &str = "[Request interrupted by user";
const CARRIED_PLAN: &str = "Implement the following plan:";
const PLAN_FOOTER: &str = "If you need specific details from before exiting plan mode";
/// Elements that the client, a hook or an editor adds to a prompt.
const INJECTED_TAGS: [&str; 10] = [
    "system-reminder",
    "system_instruction",
    "ide_opened_file",
    "ide_selection",
    "ide_diagnostics",
    "new-diagnostics",
    "launch-selected-element",
    "mobile-simulator-selected-element",
    "session-start-hook",
    "user-prompt-submit-hook",
];
const NOISE: [&str; 7] = [
    "<local-command-",
    "<user-prompt-submit-hook",
    "<session-start-hook",
    "Caveat: The messages below",
    "Unknown skill:",
    "Unknown slash command:",
    "This session is being continued from a previous conversation",
];

/// Adds the events of a user row's texts to those of its tool results.
pub(super) fn add_events(texts: &[String], has_image: bool, events: &mut Vec<Event>) {
    let beside_result = !events.is_empty();
    let mut typed = Vec::new();
    for text in texts.iter().map(|text| without_injected(text)) {
        if text.starts_with(INTERRUPTION) {
            events.push(Event::Interrupted);
        } else if !text.is_empty() {
            typed.push(text);
        }
    }
    let typed = typed.join("\n");
    if has_image && !beside_result && markup::names_only_images(&typed) {
        return events.push(Event::Image);
    }
    let still_running = beside_result && !matches!(events.last(), Some(Event::Interrupted));
    match classify(typed) {
        Some(Event::Prompt(text)) if still_running => events.push(Event::FollowUp(text)),
        Some(Event::Woken { .. }) if still_running => {}
        Some(event @ Event::Returned(_)) => events.extend([event, Event::Ended]),
        event => events.extend(event),
    }
}

/// The text of a queued message, if a person typed it for the model.
pub(super) fn queued(text: &str) -> Option<String> {
    match classify(without_injected(text))? {
        Event::Prompt(text) if slash_command(&text).is_none() => Some(text),
        _ => None,
    }
}

fn classify(text: String) -> Option<Event> {
    let starts = |start: &str| text.starts_with(start);
    if let Some(event) = delivered::by_wording(&text) {
        Some(event)
    } else if starts("Operation stopped by hook:") {
        Some(Event::Interrupted)
    } else if starts("<local-command-std") {
        Some(Event::Ended)
    } else if text.is_empty() || NOISE.into_iter().any(starts) {
        None
    } else if let Some(plan) = text.strip_prefix(CARRIED_PLAN) {
        let plan = plan.rsplit_once(PLAN_FOOTER).map_or(plan, |(plan, _)| plan);
        Some(Event::CarriedPlan(plan.to_owned()))
    } else if let Some((name, args)) = command(&text) {
        Some(Event::SlashCommand { name: name.to_owned(), args: with_pastes_marked(args) })
    } else if starts("<user-memory-input>") {
        Some(Event::Prompt(inside("user-memory-input", &text).to_owned()))
    } else if starts("<bash-input>") {
        Some(Event::ShellInput(unwrapped(inside("bash-input", &text))))
    } else if starts("<bash-") {
        Some(Event::Returned(shell_output(&text)))
    } else {
        Some(Event::Prompt(with_pastes_marked(&text)))
    }
}

/// The name and the arguments of a `/command`, as the client records one.
pub(super) fn command(text: &str) -> Option<(&str, &str)> {
    let is_command = text.starts_with("<command-name>") || text.starts_with("<command-message>");
    let name = || inside("command-name", text).trim_start_matches('/');
    is_command.then(|| (name(), inside("command-args", text)))
}

fn shell_output(text: &str) -> Returned {
    let output = format!("{}\n{}", inside("bash-stdout", text), inside("bash-stderr", text));
    let status = match inside("bash-exit-code", text) {
        "" => Status::Unknown,
        "0" => Status::Ok,
        _ => Status::Failed,
    };
    Returned { id: SHELL_INPUT.to_owned(), status, output, ..Returned::default() }
}

pub(super) fn without_injected(text: &str) -> String {
    markup::without(&INJECTED_TAGS, text).trim().to_owned()
}

/// What the person wrote, with each paste in its place.
pub(super) fn unwrapped(text: &str) -> String {
    with_pastes_marked(&without_injected(text)).replace([PASTE_START, PASTE_END], "")
}

/// A paste stands between `<pasted_content id="0a1b">` and a closing tag that repeats the id, so
/// that a paste may itself hold such tags.
fn with_pastes_marked(text: &str) -> String {
    let (mut marked, mut rest) = (String::new(), text);
    while let Some((before, tag)) = rest.split_once("<pasted_content id=\"")
        && let Some((id, tag)) = tag.split_once('"')
        && let Some((_, after_tag)) = tag.split_once('>')
        && let Some((paste, after)) =
            after_tag.split_once(&format!("</pasted_content id=\"{id}\">"))
    {
        marked += &format!("{before}{PASTE_START}{paste}{PASTE_END}");
        rest = after;
    }
    marked + rest
}
