//! Claude Code's transcript. Rows are chosen by their `type`: others repeat the same texts.

mod background;
mod tools;
mod typed;

use std::borrow::Cow;

use serde::Deserialize;

use super::event::{Author, Closing, Event, Row};
use super::json::{Any, Raw};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
struct Wire<'a> {
    parent_uuid: Raw<'a>,
    is_sidechain: Raw<'a>,
    r#type: Raw<'a>,
    message: Any<Message<'a>>,
    uuid: Raw<'a>,
    timestamp: Raw<'a>,
    tool_use_result: Any<tools::Detail<'a>>,
    entrypoint: Raw<'a>,
    cwd: Raw<'a>,
    session_id: Raw<'a>,
    git_branch: Raw<'a>,
    subtype: Raw<'a>,
    is_meta: Raw<'a>,
    is_compact_summary: Raw<'a>,
    is_api_error_message: Raw<'a>,
    is_aborted_mid_stream: Raw<'a>,
    origin: Raw<'a>,
    attachment: Any<Attachment<'a>>,
    data: Any<Relay<'a>>,
    content: Raw<'a>,
    operation: Raw<'a>,
    tool_denial_kind: Raw<'a>,
    ai_title: Raw<'a>,
    custom_title: Raw<'a>,
    summary: Raw<'a>,
    leaf_uuid: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Message<'a> {
    model: Raw<'a>,
    id: Raw<'a>,
    content: Any<Block<'a>>,
    stop_reason: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Block<'a> {
    tool_use_id: Raw<'a>,
    r#type: Raw<'a>,
    text: Raw<'a>,
    id: Raw<'a>,
    name: Raw<'a>,
    input: Raw<'a>,
    content: Raw<'a>,
    is_error: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
struct Attachment<'a> {
    r#type: Raw<'a>,
    prompt: Raw<'a>,
    command_mode: Raw<'a>,
    origin: Raw<'a>,
    hook_event: Raw<'a>,
    content: Raw<'a>,
    blocking_error: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
struct Relay<'a> {
    r#type: Raw<'a>,
    agent_id: Raw<'a>,
    message: Raw<'a>,
}

pub fn parse(json: &str, rows: &mut Vec<Row>) -> serde_json::Result<()> {
    let wire: Wire = serde_json::from_str(json)?;
    let mut row = Row {
        id: wire.uuid.some(),
        parent: wire.parent_uuid.some(),
        at: wire.timestamp.time(),
        author: if wire.is_sidechain.is_true() { Author::Subagent } else { Author::Main },
        ..Row::default()
    };
    match wire.r#type.word() {
        "user" | "assistant" => {
            row.session_id = wire.session_id.some();
            row.cwd = wire.cwd.some();
            row.branch = wire.git_branch.some();
            row.unattended = wire.entrypoint.is_present().then(|| is_unattended(wire.entrypoint));
            add_conversation(&wire, &mut row.events);
        }
        "progress" => rows.extend(relayed(&wire)),
        "attachment" => {
            row.events.extend(wire.attachment.object().into_iter().flat_map(attachment))
        }
        _ => row.events.extend(bookkeeping(&wire)),
    }
    if row.id.is_some() || !row.events.is_empty() {
        rows.push(row);
    }
    Ok(())
}

fn is_unattended(entrypoint: Raw) -> bool {
    entrypoint.word().starts_with("sdk")
}

fn add_conversation(wire: &Wire, events: &mut Vec<Event>) {
    match &wire.message {
        Any::Object(message) if wire.r#type.word() == "user" => user(wire, message, events),
        Any::Object(message) => assistant(wire, message, events),
        _ => {}
    }
}

fn text_of<'a>(part: &'a Any<Block>) -> Option<Cow<'a, str>> {
    match part {
        Any::Text(text) => Some(text.into()),
        Any::Object(block) if block.r#type.word() == "text" => Some(block.text.string().into()),
        _ => None,
    }
}

fn user(wire: &Wire, message: &Message, events: &mut Vec<Event>) {
    for part in message.content.parts().iter() {
        if let Any::Object(block) = part
            && block.r#type.word() == "tool_result"
        {
            events.push(Event::Returned(tools::result(wire, block)));
            events.extend(wire.tool_use_result.object().and_then(background::polled));
        }
    }
    if wire.is_compact_summary.is_true() || wire.is_sidechain.is_true() {
        return;
    }
    let texts: Vec<_> = message.content.parts().iter().filter_map(text_of).collect();
    let notices: Vec<_> = texts.iter().flat_map(|text| background::notices(text)).collect();
    let texts = texts.into_iter();
    if wire.is_meta.is_true() || !is_human(wire.origin) {
        let notified = !is_human(wire.origin) && events.is_empty();
        let woken = texts.filter_map(|text| typed::wake_up(&text)).next();
        events.extend(woken.or(notified.then_some(Event::Woken { by_wrapup: false })));
    } else {
        typed::add_events(texts, events);
    }
    events.extend(notices);
}

fn is_human(origin: Raw) -> bool {
    matches!(origin.get("kind").word(), "" | "human")
}

fn assistant(wire: &Wire, message: &Message, events: &mut Vec<Event>) {
    if wire.is_api_error_message.is_true() {
        return events.push(Event::ApiError);
    }
    if message.model.word() == "<synthetic>" {
        return;
    }
    let closing = match message.stop_reason.word() {
        _ if wire.is_aborted_mid_stream.is_true() => Closing::No,
        "tool_use" | "pause_turn" => Closing::No,
        "end_turn" | "stop_sequence" | "refusal" => Closing::Yes,
        _ => Closing::Unknown,
    };
    let event = |part: &Any<Block>| match part {
        Any::Object(block) if block.r#type.word() == "tool_use" => {
            let tool = tools::call(&block.name.string(), block.input);
            Some(Event::Called { id: block.id.string(), tool })
        }
        _ => {
            let text = text_of(part).filter(|text| text.trim() != "(no content)")?.into_owned();
            Some(Event::Said { message: message.id.or(wire.uuid).string(), text, closing })
        }
    };
    events.extend(message.content.parts().iter().filter_map(event));
}

/// A subagent's row inside a `progress` row, which for some versions is the only copy.
fn relayed(wire: &Wire) -> Option<Row> {
    let relay = wire.data.object().filter(|relay| relay.r#type.word() == "agent_progress")?;
    let mut inner: Wire = relay.message.object();
    inner.is_sidechain = Raw("true");
    let mut row = Row {
        id: inner.uuid.some(),
        at: wire.timestamp.time(),
        cwd: wire.cwd.some(),
        author: Author::Relayed(relay.agent_id.string()),
        ..Row::default()
    };
    add_conversation(&inner, &mut row.events);
    Some(row)
}

fn bookkeeping(wire: &Wire) -> Option<Event> {
    match wire.r#type.word() {
        "system" => {
            let ends = matches!(wire.subtype.word(), "turn_duration" | "stop_hook_summary");
            ends.then_some(Event::Ended)
        }
        "queue-operation" => {
            let text = typed::queued(&wire.content.prose());
            match wire.operation.word() {
                "enqueue" => Some(Event::Enqueued(text)),
                "popAll" => Some(Event::QueueWithdrawn),
                "dequeue" => Some(Event::Dequeued { absorbed: false, text }),
                // It may name an entry that no person typed.
                "remove" => {
                    let absorbed = text.is_some() || !wire.content.is_present();
                    Some(Event::Dequeued { absorbed, text })
                }
                _ => None,
            }
        }
        "custom-title" => wire.custom_title.some().map(Event::CustomTitle),
        "ai-title" => wire.ai_title.some().map(Event::ClientTitle),
        "summary" => {
            Some(Event::Summary { about: wire.leaf_uuid.some()?, text: wire.summary.some()? })
        }
        _ => None,
    }
}

fn attachment(attachment: &Attachment) -> Vec<Event> {
    match attachment.r#type.word() {
        "queued_command" => {
            let text = attachment.prompt.prose();
            let is_typed = matches!(attachment.command_mode.word(), "" | "prompt")
                && is_human(attachment.origin);
            let follow_up = typed::queued(&text).filter(|_| is_typed).map(Event::FollowUp);
            background::notices(&text).chain(follow_up).collect()
        }
        "hook_additional_context" | "hook_blocking_error"
            if attachment.hook_event.word() == "Stop" =>
        {
            vec![Event::hook_feedback(attachment.blocking_error.or(attachment.content).0)]
        }
        _ => Vec::new(),
    }
}
