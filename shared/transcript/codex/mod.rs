//! Codex CLI's rollout files: `{timestamp, type, payload}` rows, or bare payloads in early versions.
//!
//! Messages with the user's role include injected instructions, so prompts come from the events.

mod calls;
pub(super) mod files;
mod messages;
mod script;
mod script_run;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use super::event::{Closing, Event, Row, Sender, Time};
use super::json::{Any, Raw};
use crate::base::hash;
use crate::base::text::among;
use calls::Calls;
pub(super) use calls::HARMLESS_TOOLS;
pub(crate) use messages::reply_without_markup;

/// How many prompts back an edit of an earlier prompt is traced.
const REMEMBERED_PROMPTS: usize = 24;
/// A fork's copy of its parent is written at once, with the time of the copying.
const COPYING_TIME: TimeDelta = TimeDelta::seconds(1);
/// The kinds of row, event and item that hold nothing for a log, or repeat another row.
const IGNORED: &str = "compacted world_state token_usage_record dynamic_tools_updated \
    security_risk_score realtime_item inter_agent_communication_metadata token_count reasoning \
    agent_reasoning agent_reasoning_raw_content thread_settings_applied context_compacted \
    item_started web_search_call web_search_end tool_search_call tool_search_output compaction \
    ghost_snapshot image_generation_call image_generation_end view_image_tool_call \
    mcp_tool_call_end exited_review_mode Reasoning WebSearch ImageView ImageGeneration \
    ContextCompaction McpToolCall CollabAgentToolCall SubAgentActivity HookPrompt Plan Sleep \
    collab_agent_spawn_end collab_waiting_end collab_close_end sub_agent_activity";

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Envelope<'a> {
    timestamp: Raw<'a>,
    /// The row's number in its thread, which goes on from file to file.
    ordinal: Raw<'a>,
    r#type: Raw<'a>,
    payload: Any<Payload<'a>>,
}

/// The fields of every kind of payload, and of the item inside an `item_completed` event.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Payload<'a> {
    r#type: Raw<'a>,
    id: Raw<'a>,
    cwd: Raw<'a>,
    git: Raw<'a>,
    source: Raw<'a>,
    cli_version: Raw<'a>,
    forked_from_id: Raw<'a>,
    /// The place in another file that this one goes on from.
    history_base: Raw<'a>,

    turn_id: Raw<'a>,
    turn_attribution: Raw<'a>,
    num_turns: Raw<'a>,
    thread_name: Raw<'a>,
    goal: Raw<'a>,
    user_facing_hint: Raw<'a>,
    error: Raw<'a>,
    item: Any<Box<Payload<'a>>>,

    role: Raw<'a>,
    phase: Raw<'a>,
    content: Raw<'a>,
    message: Raw<'a>,
    images: Raw<'a>,
    local_images: Raw<'a>,

    call_id: Raw<'a>,
    name: Raw<'a>,
    namespace: Raw<'a>,
    arguments: Raw<'a>,
    input: Raw<'a>,
    action: Raw<'a>,
    output: Raw<'a>,
    command: Raw<'a>,
    changes: Raw<'a>,
    status: Raw<'a>,
    success: Raw<'a>,
    exit_code: Raw<'a>,
    aggregated_output: Raw<'a>,
}

/// What must be remembered from one row to the next.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Memory {
    /// How many rows of the present file were read.
    rows: u64,
    turn: Turn,
    /// The ordinals of the latest prompts.
    prompts: Vec<i64>,
    /// Set while the rows are a fork's copy of its parent.
    copy: Option<ParentCopy>,
    #[serde(flatten)]
    calls: Calls,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
enum Turn {
    #[default]
    None,
    Started,
    /// The model has spoken in a turn with no prompt.
    Unprompted,
    /// It has its prompt, so another one steers it.
    Prompted,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct ParentCopy {
    forked_at: Time,
    copied_at: Time,
    /// The copied turns have ids that tell their time.
    has_timed_ids: bool,
}

impl ParentCopy {
    fn is_over_at(&mut self, payload: &Payload, at: Option<Time>) -> bool {
        match files::time_of_id(payload.turn_id.word()) {
            Some(began) => {
                self.has_timed_ids = true;
                began >= self.forked_at
            }
            None => !self.has_timed_ids && at > Some(self.copied_at + COPYING_TIME),
        }
    }
}

impl Memory {
    /// The next row is the first of another file of the same thread.
    pub(crate) fn next_file(&mut self) {
        *self = Self { prompts: std::mem::take(&mut self.prompts), ..Self::default() };
    }

    pub(crate) fn parse(&mut self, json: &str, rows: &mut Vec<Row>) -> serde_json::Result<()> {
        let envelope: Envelope = serde_json::from_str(json)?;
        let (payload, bare) = match envelope.payload {
            Any::Object(payload) => (payload, false),
            _ => (Raw(json).object(), true),
        };
        self.rows += 1;
        let at = envelope.timestamp.time();
        self.copy.take_if(|copy| copy.is_over_at(&payload, at));
        if self.copy.is_some() {
            return Ok(());
        }
        // Rows have no ids, so their place and their first bytes stand in.
        let start = &json.as_bytes()[..json.len().min(256)];
        let id = hash::prefix([start, &self.rows.to_le_bytes()].concat(), 24);
        let mut row = Row { id: Some(id), at, ..Row::default() };
        match envelope.r#type.word() {
            "session_meta" | "" if payload.id.is_present() => self.header(&payload, &mut row),
            "turn_context" => row.cwd = payload.cwd.some(),
            "event_msg" => row.events = self.event(&payload),
            "message" if payload.role.word() == "user" => messages::bare_user(&payload, &mut row),
            "inter_agent_communication" => {
                row.events.extend(self.cue(Sender::Peer, payload.content))
            }
            "" => {}
            kind if bare || kind == "response_item" => row.events = self.item(&payload),
            kind => row.events.extend(unknown(kind)),
        }
        if matches!(row.events[..], [Event::Prompt(_) | Event::Image]) {
            self.prompts.extend(envelope.ordinal.number());
            self.prompts.drain(..self.prompts.len().saturating_sub(REMEMBERED_PROMPTS));
        }
        rows.push(row);
        Ok(())
    }

    fn header(&mut self, payload: &Payload, row: &mut Row) {
        row.cwd = payload.cwd.some();
        row.branch = payload.git.get("branch").some();
        if self.rows > 1 {
            return;
        }
        row.session_id = payload.id.some();
        row.version = payload.cli_version.some();
        let is_subagent = payload.source.get("subagent").is_present();
        row.unattended = Some(payload.source.word() == "exec" || is_subagent);
        if let Some(end) = payload.history_base.get("end_ordinal_exclusive").number() {
            let kept = self.prompts.partition_point(|ordinal| *ordinal < end);
            row.events.push(Event::RewoundBy(self.prompts.split_off(kept).len()));
        } else if payload.forked_from_id.is_present() {
            self.copy = row.at.map(|copied_at| {
                let forked_at = files::time_of_id(payload.id.word()).unwrap_or(copied_at);
                ParentCopy { forked_at, copied_at, has_timed_ids: false }
            });
        }
    }

    fn event(&mut self, payload: &Payload) -> Vec<Event> {
        let completed = payload.item.object().filter(|_| payload.r#type.word() == "item_completed");
        let payload = completed.map_or(payload, Box::as_ref);
        let event = match payload.r#type.word() {
            "task_started" | "turn_started" => {
                self.turn = Turn::Started;
                let for_goal = payload.turn_attribution.get("turn_trigger").word() == "goal";
                self.cue(if for_goal { Sender::Goal } else { Sender::Unknown }, Raw::default())
            }
            kind @ ("task_complete" | "turn_complete" | "turn_aborted") => {
                self.turn = Turn::None;
                Some(match kind {
                    "turn_aborted" => Event::Interrupted,
                    _ if payload.error.is_present() => Event::ApiError,
                    _ => Event::Ended,
                })
            }
            "user_message" | "UserMessage" => messages::request(payload).map(|it| self.steer(it)),
            "agent_message" | "AgentMessage" => {
                if self.turn == Turn::Started {
                    self.turn = Turn::Unprompted;
                }
                None
            }
            "entered_review_mode" | "EnteredReviewMode" => {
                let args = payload.user_facing_hint.string();
                Some(Event::SlashCommand { name: "review".to_owned(), args })
            }
            "thread_goal_updated" => {
                let starts =
                    self.turn == Turn::None && payload.goal.get("status").word() == "active";
                let text = payload.goal.get("objective").string();
                starts.then_some(Event::Cue { sender: Sender::Goal, text })
            }
            "CommandExecution" | "exec_command_end" | "FileChange" | "patch_apply_end" => {
                return self.calls.completed(payload);
            }
            "error" => Some(Event::ApiError),
            "thread_rolled_back" => {
                payload.num_turns.number().and_then(|n| n.try_into().ok()).map(Event::RewoundBy)
            }
            "thread_name_updated" => payload.thread_name.some().map(Event::CustomTitle),
            kind => unknown(kind),
        };
        event.into_iter().collect()
    }

    /// A second prompt in one turn is a follow-up.
    fn steer(&mut self, request: Event) -> Event {
        let was_prompted = self.turn == Turn::Prompted;
        if self.turn != Turn::None {
            self.turn = Turn::Prompted;
        }
        match request {
            Event::Prompt(text) if was_prompted => Event::FollowUp(text),
            Event::Image if was_prompted => Event::FollowUp("[Image]".to_owned()),
            request => request,
        }
    }

    /// What may be the request of a turn that has none so far.
    fn cue(&self, sender: Sender, text: Raw) -> Option<Event> {
        matches!(self.turn, Turn::None | Turn::Started)
            .then(|| Event::Cue { sender, text: text.prose() })
    }

    fn item(&mut self, payload: &Payload) -> Vec<Event> {
        match (payload.r#type.word(), payload.role.word()) {
            ("message", "assistant") => self.said(payload).into_iter().collect(),
            ("message", "user") => {
                messages::injected(&payload.content.prose(), self.turn == Turn::Started)
            }
            ("message", _) => Vec::new(),
            ("function_call_output", _) if payload.name.word() == "goal_objective" => {
                self.cue(Sender::Goal, payload.output).into_iter().collect()
            }
            ("function_call" | "custom_tool_call" | "local_shell_call", _) => {
                if self.turn == Turn::Started {
                    self.turn = Turn::Unprompted;
                }
                self.calls.called(payload)
            }
            ("function_call_output" | "custom_tool_call_output", _) => self.calls.returned(payload),
            (kind, _) => unknown(kind).into_iter().collect(),
        }
    }

    fn said(&self, payload: &Payload) -> Option<Event> {
        let closing = match payload.phase.word() {
            "final_answer" => Closing::Yes,
            "commentary" => Closing::No,
            // The summary that `/compact` asks for has a turn of its own, and no event shows it.
            _ if self.turn == Turn::Started => return None,
            _ => Closing::Unknown,
        };
        let text = reply_without_markup(&payload.content.prose());
        Some(Event::Said { message: self.rows.to_string(), text, closing })
    }
}

fn unknown(kind: &str) -> Option<Event> {
    (!among(kind, IGNORED)).then(|| Event::Unknown(kind.to_owned()))
}
