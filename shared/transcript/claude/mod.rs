//! Claude Code's transcript. Rows are chosen by their `type`: others repeat the same texts.

mod tools;
mod typed;

use super::event::{Author, Closing, Event, Row, Wants};
use super::json::{Any, Fields, Malformed, Parts, Raw, wire};
use super::rows::Rows;

/// Large rows that hold nothing for us, and can be told by their first bytes.
const BULK: [&str; 3] = ["api-request", "file-history", "call-started"];

// First the keys of a message's row, in the order that the client writes them.
wire!(Wire, "camelCase" {
    parent_uuid, is_sidechain, _prompt = "promptId", r#type, message: Any<'a, Message<'a>>,
    _request = "requestId", uuid, timestamp, tool_use_result: Any<'a, Detail<'a>>,
    _source = "sourceToolAssistantUUID", _user = "userType", entrypoint, cwd, session_id,
    _version = "version", git_branch, _slug = "slug",
    subtype, is_meta, is_compact_summary, is_api_error_message, is_aborted_mid_stream, origin,
    attachment, data, content, operation, tool_denial_kind, ai_title, custom_title, summary, leaf_uuid,
});
wire!(Message, "snake_case" {
    model, id, _type = "type", _role = "role", content: Parts<'a, Block<'a>>, stop_reason,
    _sequence = "stop_sequence", _usage = "usage",
});
wire!(Block, "snake_case" { tool_use_id, r#type, text, id, name, input, content, is_error });
wire!(Detail, "camelCase" { answers, plan, file_path, agent_id, background_task_id, interrupted });
wire!(Attachment, "camelCase" { r#type, prompt, command_mode, origin, hook_event });
wire!(Relay, "camelCase" { r#type, agent_id, message });

pub fn parse(json: &str, wants: Wants, rows: &mut Rows) -> Result<(), Malformed> {
    if is_bulk(json) {
        return Ok(());
    }
    let mut wire = Wire::default();
    wire.fill(json)?;
    let is_talk = matches!(wire.r#type.word(), "user" | "assistant");
    if wire.r#type.is("progress")
        && let Some(row) = relayed(&wire, wants)
    {
        rows.push(row);
    }
    let Row { id, parent, at, session_id, cwd, branch, unattended, author, events } =
        rows.add_used();
    let of_talk = |field| if is_talk { field } else { Raw::default() };
    wire.uuid.store_in(id);
    wire.parent_uuid.store_in(parent);
    of_talk(wire.session_id).keep_in(session_id);
    of_talk(wire.cwd).keep_in(cwd);
    of_talk(wire.git_branch).keep_in(branch);
    *at = wire.timestamp.time();
    *unattended = of_talk(wire.entrypoint).is_present().then(|| is_unattended(wire.entrypoint));
    *author = if wire.is_sidechain.is_true() { Author::Subagent } else { Author::Main };
    if is_talk {
        add_conversation(&wire, wants, events);
    } else {
        events.extend(bookkeeping(&wire));
    }
    if id.is_none() && events.is_empty() {
        rows.take_back();
    }
    Ok(())
}

fn is_bulk(json: &str) -> bool {
    let kind = json.strip_prefix("{\"type\":\"").unwrap_or_default();
    BULK.iter().any(|bulk| kind.starts_with(bulk))
        && json.ends_with('}')
        && memchr::memmem::find(json.as_bytes(), b"{\"parentUuid\":").is_none()
}

fn is_unattended(entrypoint: Raw) -> bool {
    entrypoint.word().starts_with("sdk")
}

fn add_conversation(wire: &Wire, wants: Wants, events: &mut Vec<Event>) {
    match &wire.message {
        Any::Object(message) if wire.r#type.is("user") => user(wire, message, wants, events),
        Any::Object(message) => assistant(wire, message, events),
        _ => {}
    }
}

fn text_of<'a>(part: &'a Any<Block>) -> Option<std::borrow::Cow<'a, str>> {
    match part {
        Any::Text(text) => Some(text.text()),
        Any::Object(block) if block.r#type.is("text") => Some(block.text.text()),
        _ => None,
    }
}

fn user(wire: &Wire, message: &Message, wants: Wants, events: &mut Vec<Event>) {
    for part in message.content.iter() {
        if let Any::Object(block) = part
            && block.r#type.is("tool_result")
        {
            events.push(Event::Returned(tools::result(wire, block, wants)));
        }
    }
    if wire.is_compact_summary.is_true() || wire.is_sidechain.is_true() {
        return;
    }
    let texts = message.content.iter().filter_map(text_of);
    if wire.is_meta.is_true() || !is_human(wire.origin) {
        let notified = !is_human(wire.origin) && events.is_empty();
        let woken = texts.filter_map(|text| typed::wake_up(&text)).next();
        events.extend(woken.or(notified.then_some(Event::Woken { by_wrapup: false })));
    } else {
        typed::add_events(texts, events);
    }
}

fn is_human(origin: Raw) -> bool {
    matches!(origin.get("kind").word(), "" | "human")
}

fn assistant(wire: &Wire, message: &Message, events: &mut Vec<Event>) {
    if wire.is_api_error_message.is_true() {
        return events.push(Event::ApiError);
    }
    if message.model.is("<synthetic>") {
        return;
    }
    let closing = match message.stop_reason.word() {
        _ if wire.is_aborted_mid_stream.is_true() => Closing::No,
        "tool_use" | "pause_turn" => Closing::No,
        "end_turn" | "stop_sequence" | "refusal" => Closing::Yes,
        _ => Closing::Unknown,
    };
    let event = |part: &Any<Block>| match part {
        Any::Object(block) if block.r#type.is("tool_use") => {
            let tool = tools::call(&block.name.text(), block.input);
            Some(Event::Called { id: block.id.string(), tool })
        }
        _ => {
            let text = text_of(part).filter(|text| text.trim() != "(no content)")?.into_owned();
            Some(Event::Said { message: message.id.or(wire.uuid).string(), text, closing })
        }
    };
    events.extend(message.content.iter().filter_map(event));
}

/// A subagent's row inside a `progress` row, which for some versions is the only copy.
fn relayed(wire: &Wire, wants: Wants) -> Option<Row> {
    memchr::memmem::find(wire.data.0.as_bytes(), b"\"agent_progress\"")?;
    let relay: Relay = wire.data.object();
    let mut inner: Wire = relay.message.object();
    inner.is_sidechain = Raw("true");
    relay.r#type.is("agent_progress").then_some(())?;
    let mut row = Row {
        id: inner.uuid.some(),
        at: wire.timestamp.time(),
        cwd: wire.cwd.some(),
        author: Author::Relayed(relay.agent_id.string()),
        ..Row::default()
    };
    add_conversation(&inner, wants, &mut row.events);
    Some(row)
}

fn bookkeeping(wire: &Wire) -> Option<Event> {
    match wire.r#type.word() {
        "system" => {
            let ends = matches!(wire.subtype.word(), "turn_duration" | "stop_hook_summary");
            ends.then_some(Event::Ended)
        }
        "attachment" => attachment(wire.attachment),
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

fn attachment(raw: Raw) -> Option<Event> {
    // Most are large listings, which name their type first.
    let kind = raw.0.strip_prefix("{\"type\":\"");
    if kind.is_some_and(|kind| !kind.starts_with("queued_command") && !kind.starts_with("hook_")) {
        return None;
    }
    let attachment: Attachment = raw.object();
    match attachment.r#type.word() {
        "queued_command"
            if matches!(attachment.command_mode.word(), "" | "prompt")
                && is_human(attachment.origin) =>
        {
            typed::queued(&attachment.prompt.prose()).map(Event::FollowUp)
        }
        "hook_additional_context" | "hook_blocking_error" if attachment.hook_event.is("Stop") => {
            Some(Event::hook_feedback(raw.0))
        }
        _ => None,
    }
}
