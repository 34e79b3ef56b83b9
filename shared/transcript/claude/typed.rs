//! Tells what a person typed from what Claude Code wrote in their name.

use std::borrow::Cow;

use crate::transcript::event::{Event, Returned, SHELL_INPUT, Status, slash_command};

const INTERRUPTION: &str = "[Request interrupted by user";
const CARRIED_PLAN: &str = "Implement the following plan:";
const PLAN_FOOTER: &str = "If you need specific details from before exiting plan mode";
const INJECTED_TAGS: [&str; 5] = [
    "system-reminder",
    "ide_opened_file",
    "ide_selection",
    "session-start-hook",
    "user-prompt-submit-hook",
];
const NOTIFICATIONS: [&str; 5] = [
    "<task-notification",
    "<bash-notification",
    "<agent-notification",
    "<teammate-message",
    "{\"task_id\"",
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
pub fn add_events<'a>(texts: impl Iterator<Item = Cow<'a, str>>, events: &mut Vec<Event>) {
    let beside_result = !events.is_empty();
    let mut typed = String::new();
    for text in texts {
        let text = trimmed(without_injected(text));
        if text.starts_with(INTERRUPTION) {
            events.push(Event::Interrupted);
        } else if typed.is_empty() {
            typed = text;
        } else if !text.is_empty() {
            typed.extend(["\n", &text]);
        }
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
pub fn queued(text: &str) -> Option<String> {
    match classify(trimmed(without_injected(text.into())))? {
        Event::Prompt(text) if slash_command(&text).is_none() => Some(text),
        _ => None,
    }
}

pub fn wake_up(text: &str) -> Option<Event> {
    if text.starts_with("Stop hook feedback:") {
        return Some(Event::hook_feedback(text));
    }
    let notified = NOTIFICATIONS.iter().any(|start| text.starts_with(start));
    notified.then_some(Event::Woken { by_wrapup: false })
}

fn classify(text: String) -> Option<Event> {
    let first = text.as_bytes().first();
    let starts = |start: &str| start.as_bytes().first() == first && text.starts_with(start);
    if let Some(event) = wake_up(&text) {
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
    } else if starts("<command-name>") || starts("<command-message>") {
        let name = tag("command-name", &text).trim_start_matches('/').to_owned();
        Some(Event::SlashCommand { name, args: tag("command-args", &text).to_owned() })
    } else if starts("<bash-input>") {
        Some(Event::ShellInput(tag("bash-input", &text).to_owned()))
    } else if starts("<bash-std") {
        let output = format!("{}\n{}", tag("bash-stdout", &text), tag("bash-stderr", &text));
        let (id, status) = (SHELL_INPUT.to_owned(), Status::Unknown);
        Some(Event::Returned(Returned { id, status, output, ..Returned::default() }))
    } else {
        Some(Event::Prompt(text))
    }
}

pub(super) fn tag<'a>(name: &str, text: &'a str) -> &'a str {
    let after = text.split_once(&format!("<{name}>")).map_or("", |(_, after)| after);
    after.split_once(&format!("</{name}>")).map_or("", |(inside, _)| inside.trim())
}

/// In place, since a pasted text may run to megabytes.
fn trimmed(text: Cow<'_, str>) -> String {
    let mut text = text.into_owned();
    text.truncate(text.trim_end().len());
    text.drain(..text.len() - text.trim_start().len());
    text
}

pub fn without_injected(mut text: Cow<'_, str>) -> Cow<'_, str> {
    if !text.contains("</") {
        return text;
    }
    for name in INJECTED_TAGS {
        let (open, close) = (format!("<{name}>"), format!("</{name}>"));
        let (mut kept, mut rest) = (String::new(), &*text);
        while let Some((before, inside)) = rest.split_once(&open)
            && let Some((_, after)) = inside.split_once(&close)
        {
            kept.push_str(before);
            rest = after;
        }
        if rest.len() < text.len() {
            text = Cow::Owned(kept + rest);
        }
    }
    text
}
