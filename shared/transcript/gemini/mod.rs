//! Gemini CLI's chat files: a header, messages and patches, or in older versions one document.
//!
//! A message is written again under the same id as it grows, so only what is new in it is reported.

mod tools;

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::event::{Closing, Event, Returned, Row, SHELL_INPUT, Sender, Status, slash_command};
use super::folders::Listing;
use super::json::Raw;
use super::markup::{self, inside};
use crate::base::{files, hash};
pub(super) use tools::HARMLESS_TOOLS;

const REMEMBERED_MESSAGES: usize = 6;
/// How the texts begin that the client sends in the user's name.
const INJECTED: [&str; 3] = ["wrapup session token:", "<session_context>", "System: "];
/// The answer that the client writes for the model after the summary of a compression.
const SUMMARY_TAKEN: &str = "Got it. Thanks for the additional context!";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
struct Wire<'a> {
    id: Raw<'a>,
    timestamp: Raw<'a>,
    r#type: Raw<'a>,
    content: Raw<'a>,
    display_content: Raw<'a>,
    tool_calls: Raw<'a>,
    model: Raw<'a>,
    session_id: Raw<'a>,
    start_time: Raw<'a>,
    kind: Raw<'a>,
    summary: Raw<'a>,
    messages: Raw<'a>,
    #[serde(rename = "$set")]
    set: Raw<'a>,
    #[serde(rename = "$patch")]
    patch: Raw<'a>,
    #[serde(rename = "$rewindTo")]
    rewind_to: Raw<'a>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Memory {
    /// A request was read. From then on a list of messages only restates or compresses them.
    begun: bool,
    /// A compression is writing the messages that it keeps again, under new ids.
    repeating: bool,
    recent: Vec<Reported>,
}

/// How much of a message was reported.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
struct Reported {
    id: String,
    text_len: usize,
    called: usize,
    returned: Vec<usize>,
}

/// The folder that the session ran in, which the client notes beside `chats/`.
pub(super) fn project_root(transcript: &Path) -> Option<String> {
    let note = transcript.parent()?.parent()?.join(".project_root");
    let root = files::read_text(&note, 4096).ok()?;
    Some(root.trim().to_owned()).filter(|root| !root.is_empty())
}

/// A subagent's file lies in a folder named after the session, whose first eight characters end
/// the transcript's name.
pub(super) fn subagent_files(transcript: &Path) -> Listing {
    let stem = transcript.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
    let mut listing = Listing::default();
    if let Some((_, id)) = stem.rsplit_once('-').filter(|(_, id)| id.len() == 8) {
        for entry in listing.entries(files::parent_of(transcript)) {
            if entry.file_name().to_string_lossy().starts_with(id) {
                listing.walk(&entry.path(), 0..=0, &|name| name.ends_with(".jsonl"));
            }
        }
    }
    listing
}

impl Memory {
    pub(crate) fn parse(&mut self, json: &str, rows: &mut Vec<Row>) -> serde_json::Result<()> {
        let wire: Wire = serde_json::from_str(json)?;
        if wire.id.is_present() && !wire.patch.is_present() {
            rows.push(self.message(&wire, json));
            return Ok(());
        }
        let patch: Wire = wire.set.object();
        self.repeating &= !wire.patch.or(patch.messages).is_present();
        let title = patch.summary.or(wire.summary).some().map(Event::ClientTitle);
        let events = title.into_iter().chain(wire.rewind_to.some().map(Event::RewoundTo));
        rows.push(Row {
            id: wire.session_id.some(),
            at: wire.start_time.time(),
            session_id: patch.session_id.or(wire.session_id).some(),
            unattended: wire.kind.is_present().then(|| wire.kind.word() == "subagent"),
            events: events.collect(),
            ..Row::default()
        });
        if !self.begun {
            for message in patch.messages.or(wire.messages).items() {
                rows.push(self.message(&message.object(), message.0));
            }
        }
        Ok(())
    }

    fn message(&mut self, wire: &Wire, json: &str) -> Row {
        let id = wire.id.string();
        // The model's own messages name it. The client writes the others, as lists of parts.
        let is_synthetic = wire.content.0.starts_with('[') && !wire.model.is_present();
        self.repeating &= !wire.model.is_present();
        let short_id = hash::prefix(&id, 8);
        let known = self.recent.iter().position(|reported| reported.id == short_id);
        let mut reported = match known {
            Some(index) => self.recent.remove(index),
            None => Reported { id: short_id, ..Reported::default() },
        };
        let events = match wire.r#type.word() {
            _ if self.repeating => Vec::new(),
            "user" if is_summary(&wire.content.prose()) => {
                self.repeating = self.begun;
                Vec::new()
            }
            // The model wrote a summary without the tags, and it passed for a prompt.
            "gemini" if is_synthetic && wire.content.prose() == SUMMARY_TAKEN => {
                self.repeating = self.begun;
                vec![Event::Retracted]
            }
            "gemini" if is_synthetic && !wire.tool_calls.is_present() => Vec::new(),
            "gemini" => model(wire, &mut reported),
            _ if known.is_some() => Vec::new(),
            "user" => user(wire),
            "error" => vec![Event::ApiError],
            "info" if wire.content.0.contains("Request cancelled") => vec![Event::Interrupted],
            "info" | "warning" => Vec::new(),
            kind => {
                let cue = Event::Cue { sender: Sender::Unknown, text: wire.content.prose() };
                vec![Event::Unknown(kind.to_owned()), cue]
            }
        };
        self.begun |= events.iter().any(|event| matches!(event, Event::Prompt(_)));
        self.recent.push(reported);
        self.recent.drain(..self.recent.len().saturating_sub(REMEMBERED_MESSAGES));
        let id = if known.is_some() { format!("{id}+{}", json.len()) } else { id };
        Row { id: Some(id), at: wire.timestamp.time(), events, ..Row::default() }
    }
}

fn is_summary(text: &str) -> bool {
    markup::first_element(text).is_some_and(|it| matches!(it.name, "state_snapshot" | "scratchpad"))
}

fn user(wire: &Wire) -> Vec<Event> {
    let content = wire.display_content.or(wire.content);
    let has_part = |key| content.items().iter().any(|part| part.get(key).is_present());
    let text = content.prose();
    let text = text.split("\n--- Content from referenced files ---").next().unwrap_or_default();
    let text = match (text.find("<hook_context>"), text.rfind("</hook_context>")) {
        (Some(start), Some(end)) if start < end => {
            [&text[..start], &text[end + "</hook_context>".len()..]].concat()
        }
        _ => text.to_owned(),
    };
    let text = text.trim();
    let event = if text.starts_with("User steering update:") || text.starts_with("User hints:") {
        Event::FollowUp(inside("user_input", text).to_owned())
    } else if has_part("functionResponse") || INJECTED.iter().any(|it| text.starts_with(it)) {
        return Vec::new();
    } else if let Some(events) = shell_input(text) {
        return events;
    } else if text.starts_with("wrapup: ") {
        Event::hook_feedback(text)
    } else if let Some((name, args)) = slash_command(text) {
        Event::SlashCommand { name: name.to_owned(), args: args.to_owned() }
    } else if !text.is_empty() {
        Event::Prompt(text.to_owned())
    } else if has_part("inlineData") || has_part("fileData") {
        Event::Image
    } else {
        return Vec::new();
    };
    vec![event]
}

/// A command that the person ran in shell mode.
fn shell_input(text: &str) -> Option<Vec<Event>> {
    let text = text.strip_prefix("I ran the following shell command:\n```sh\n")?;
    let (command, output) = text.split_once("\n```\n\nThis produced the following result:\n```")?;
    let (id, output) = (SHELL_INPUT.to_owned(), output.trim_end_matches('`').to_owned());
    let returned = Returned { id, status: Status::Unknown, output, ..Returned::default() };
    Some(vec![Event::ShellInput(command.to_owned()), Event::Returned(returned), Event::Ended])
}

fn model(wire: &Wire, reported: &mut Reported) -> Vec<Event> {
    let mut events = Vec::new();
    let text = wire.content.prose();
    if let Some(new) = text.get(reported.text_len..).filter(|new| !new.trim().is_empty()) {
        let (message, text) = (reported.id.clone(), new.to_owned());
        events.push(Event::Said { message, text, closing: Closing::Unknown });
    }
    reported.text_len = reported.text_len.max(text.len());
    for (index, call) in wire.tool_calls.items().into_iter().enumerate() {
        let call: tools::Call = call.object();
        let id = call.id.some().unwrap_or_else(|| format!("{}-{index}", reported.id));
        if index >= reported.called {
            reported.called = index + 1;
            events.push(Event::Called { id: id.clone(), tool: tools::tool(&call) });
        }
        if !reported.returned.contains(&index)
            && let Some(returned) = tools::result(id, &call)
        {
            reported.returned.push(index);
            events.push(Event::Returned(returned));
            events.extend(tools::plan_edit(&call));
        }
    }
    events
}
