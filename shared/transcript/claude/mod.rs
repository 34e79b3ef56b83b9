//! Claude Code's transcript. Rows are chosen by their `type`: others repeat the same texts.

mod background;
mod delivered;
mod tools;
mod typed;

use serde::Deserialize;

use super::event::{Author, Closing, Event, Row, Sender};
use super::json::{Any, Raw};
pub(super) use tools::HARMLESS_TOOLS;

/// A row. An attachment uses the same names for its fields.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
struct Wire<'a> {
    r#type: Raw<'a>,
    subtype: Raw<'a>,
    uuid: Raw<'a>,
    parent_uuid: Raw<'a>,
    timestamp: Raw<'a>,
    session_id: Raw<'a>,
    cwd: Raw<'a>,
    git_branch: Raw<'a>,
    version: Raw<'a>,
    entrypoint: Raw<'a>,
    /// A subagent wrote it.
    is_sidechain: Raw<'a>,

    message: Any<Message<'a>>,
    tool_use_result: Any<tools::Detail<'a>>,
    tool_denial_kind: Raw<'a>,
    /// The model reads it, and the person never sees it.
    is_meta: Raw<'a>,
    is_compact_summary: Raw<'a>,
    is_api_error_message: Raw<'a>,
    is_aborted_mid_stream: Raw<'a>,
    /// Who sent a user row. Each of these came with a later version, and may be missing.
    origin: Raw<'a>,
    prompt_source: Raw<'a>,
    turn_origin: Raw<'a>,
    scheduled_task_id: Raw<'a>,

    attachment: Any<Box<Wire<'a>>>,
    prompt: Raw<'a>,
    command_mode: Raw<'a>,
    hook_event: Raw<'a>,
    blocking_error: Raw<'a>,
    data: Any<Relay<'a>>,
    content: Raw<'a>,
    operation: Raw<'a>,
    ai_title: Raw<'a>,
    custom_title: Raw<'a>,
    summary: Raw<'a>,
    leaf_uuid: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Message<'a> {
    id: Raw<'a>,
    model: Raw<'a>,
    content: Any<Block<'a>>,
    stop_reason: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Block<'a> {
    r#type: Raw<'a>,
    text: Raw<'a>,
    id: Raw<'a>,
    name: Raw<'a>,
    input: Raw<'a>,
    tool_use_id: Raw<'a>,
    content: Raw<'a>,
    is_error: Raw<'a>,
}

/// The data of a `progress` row.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
struct Relay<'a> {
    r#type: Raw<'a>,
    agent_id: Raw<'a>,
    message: Any<Box<Wire<'a>>>,
}

impl<'a> Message<'a> {
    fn blocks(&self, kind: &str) -> impl Iterator<Item = &Block<'a>> {
        let blocks = self.content.parts().iter().filter_map(Any::object);
        blocks.filter(move |block| block.r#type.word() == kind)
    }

    fn texts(&self) -> Vec<String> {
        self.content.parts().iter().filter_map(text_of).collect()
    }
}

fn text_of(part: &Any<Block>) -> Option<String> {
    match part {
        Any::Text(text) => Some(text.clone()),
        Any::Object(block) if block.r#type.word() == "text" => block.text.some(),
        _ => None,
    }
}

pub(super) fn parse(json: &str, rows: &mut Vec<Row>) -> serde_json::Result<()> {
    let wire: Wire = serde_json::from_str(json)?;
    let mut row = Row {
        id: wire.uuid.some(),
        parent: wire.parent_uuid.some(),
        at: wire.timestamp.time(),
        version: wire.version.some(),
        author: if wire.is_sidechain.is_true() { Author::Subagent } else { Author::Main },
        ..Row::default()
    };
    match wire.r#type.word() {
        "user" | "assistant" => {
            row.session_id = wire.session_id.some();
            row.cwd = wire.cwd.some();
            row.branch = wire.git_branch.some();
            row.unattended = wire.entrypoint.some().map(|name| name.starts_with("sdk"));
            row.events = conversation(&wire, &row.author);
        }
        "progress" => rows.extend(relayed(&wire)),
        "attachment" => {
            row.events.extend(wire.attachment.object().iter().flat_map(|it| attachment(it)))
        }
        "system" => row.events.extend(system(&wire)),
        "queue-operation" => row.events.extend(queue_operation(&wire)),
        "custom-title" => row.events.extend(wire.custom_title.some().map(Event::CustomTitle)),
        "ai-title" => row.events.extend(wire.ai_title.some().map(Event::ClientTitle)),
        "summary" => {
            let summary = wire.leaf_uuid.some().zip(wire.summary.some());
            row.events.extend(summary.map(|(about, text)| Event::Summary { about, text }));
        }
        // Only the rows of the conversation itself are chained by id. The rest is bookkeeping.
        kind if row.id.is_some() && wire.parent_uuid != Raw::default() => {
            let text = wire.message.object().map(|message| message.texts().join("\n"));
            let text = text.unwrap_or_else(|| wire.prompt.or(wire.content).prose());
            let cue = Event::Cue { sender: Sender::Unknown, text: delivered::body(&text) };
            row.events = vec![Event::Unknown(kind.to_owned()), cue];
        }
        _ => {}
    }
    if row.id.is_some() || !row.events.is_empty() {
        rows.push(row);
    }
    Ok(())
}

fn conversation(wire: &Wire, author: &Author) -> Vec<Event> {
    match wire.message.object() {
        Some(message) if wire.r#type.word() == "user" => user(wire, message, author),
        Some(message) => assistant(wire, message),
        None => vec![Event::Unknown(format!("{} without a message", wire.r#type.word()))],
    }
}

fn user(wire: &Wire, message: &Message, author: &Author) -> Vec<Event> {
    let results = message.blocks("tool_result").map(|block| tools::result(wire, block));
    let mut events: Vec<_> = results.map(Event::Returned).collect();
    let has_results = !events.is_empty();
    let texts = message.texts();
    if wire.is_compact_summary.is_true() || *author != Author::Main {
        // Nobody asked anything.
    } else if !wire.is_meta.is_true() && !delivered::is_foreign(wire) {
        typed::add_events(&texts, message.blocks("image").next().is_some(), &mut events);
        if events.is_empty() {
            events.extend(unknown_blocks(message));
            events.extend((!events.is_empty()).then(Event::silent_cue));
        }
    } else if !has_results {
        events.push(delivered::event(wire, texts.join("\n").trim()));
    }
    events.extend(texts.iter().flat_map(|text| background::notices(text)));
    events.extend(wire.tool_use_result.object().and_then(background::polled));
    events
}

fn assistant(wire: &Wire, message: &Message) -> Vec<Event> {
    if wire.is_api_error_message.is_true() {
        return vec![Event::ApiError];
    }
    if message.model.word() == "<synthetic>" {
        return Vec::new();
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
            let text = text_of(part).filter(|text| text.trim() != "(no content)")?;
            Some(Event::Said { message: message.id.or(wire.uuid).string(), text, closing })
        }
    };
    message.content.parts().iter().filter_map(event).chain(unknown_blocks(message)).collect()
}

fn unknown_blocks(message: &Message) -> impl Iterator<Item = Event> {
    const KNOWN: [&str; 6] =
        ["text", "image", "thinking", "redacted_thinking", "tool_use", "tool_result"];
    let kinds = message.content.parts().iter().filter_map(Any::object).map(|it| it.r#type.word());
    kinds.filter(|kind| !KNOWN.contains(kind)).map(|kind| Event::Unknown(format!("{kind} block")))
}

/// A subagent's row inside a `progress` row, which for some versions is the only copy.
fn relayed(wire: &Wire) -> Option<Row> {
    let relay = wire.data.object().filter(|relay| relay.r#type.word() == "agent_progress")?;
    let (inner, author) = (relay.message.object()?, Author::Relayed(relay.agent_id.string()));
    Some(Row {
        id: inner.uuid.some(),
        at: wire.timestamp.time(),
        cwd: wire.cwd.some(),
        events: conversation(inner, &author),
        author,
        ..Row::default()
    })
}

fn system(wire: &Wire) -> Option<Event> {
    match wire.subtype.word() {
        "turn_duration" | "stop_hook_summary" => Some(Event::Ended),
        "scheduled_task_fire" => {
            Some(Event::Cue { sender: Sender::Timer, text: wire.prompt.string() })
        }
        _ => None,
    }
}

fn queue_operation(wire: &Wire) -> Option<Event> {
    let text = typed::queued(&wire.content.prose());
    match wire.operation.word() {
        "enqueue" => Some(Event::Enqueued(text)),
        "popAll" => Some(Event::QueueWithdrawn),
        "dequeue" => Some(Event::Dequeued { absorbed: false, text }),
        // It may name an entry that no person typed.
        "remove" => {
            Some(Event::Dequeued { absorbed: text.is_some() || !wire.content.is_present(), text })
        }
        _ => None,
    }
}

fn attachment(wire: &Wire) -> Vec<Event> {
    match wire.r#type.word() {
        "queued_command" => {
            let text = wire.prompt.prose();
            background::notices(&text).chain(absorbed(wire, &text)).collect()
        }
        "hook_additional_context" | "hook_blocking_error" if wire.hook_event.word() == "Stop" => {
            vec![Event::hook_feedback(wire.blocking_error.or(wire.content).0)]
        }
        _ => Vec::new(),
    }
}

/// A message that the client gave to the model in mid-turn.
fn absorbed(wire: &Wire, text: &str) -> Vec<Event> {
    let is_prompt = matches!(wire.command_mode.word(), "" | "prompt");
    let is_own = is_prompt && !wire.is_meta.is_true() && !delivered::is_foreign(wire);
    if let Some(text) = typed::queued(text).filter(|_| is_own) {
        return vec![Event::FollowUp(text)];
    }
    let is_image = |part: &Raw| part.get("type").word() == "image";
    if is_own && wire.prompt.items().iter().any(is_image) {
        return vec![Event::FollowUp("[Image]".to_owned())];
    }
    let mut events = Vec::from_iter(typed::queued(text).map(Event::NotTyped));
    if let request @ Event::Delivered { .. } = delivered::event(wire, text.trim()) {
        // The model goes on under the new request, so the open turn was not cut off.
        events.extend([Event::Ended, request]);
    }
    events
}
