//! What a transcript's rows say, in no client's terms.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::json::Raw;

pub type Time = DateTime<Utc>;

#[derive(Debug, Clone, Default)]
pub struct Row {
    pub id: Option<String>,
    /// The row that this one follows. Two requests with one parent reveal a rewind.
    pub parent: Option<String>,
    pub at: Option<Time>,
    pub session_id: Option<String>,
    pub cwd: Option<String>,
    pub branch: Option<String>,
    pub unattended: Option<bool>,
    /// The client's version.
    pub version: Option<String>,
    pub author: Author,
    pub events: Vec<Event>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Author {
    #[default]
    Main,
    Subagent,
    /// A copy, in the main file, of a row of the subagent with this id.
    Relayed(String),
}

#[derive(Debug, Clone)]
#[expect(clippy::large_enum_variant, reason = "a row has few events, and none is stored")]
pub enum Event {
    /// What the person sent. Each paste in it stands between [`PASTE_START`] and [`PASTE_END`].
    Prompt(String),
    /// The person sent an image, and no words.
    Image,
    /// A request that the person did not type into this client.
    Delivered {
        sender: Sender,
        text: String,
    },
    /// A row that is a request only if it sets the model going after its turn had ended.
    Cue {
        sender: Sender,
        text: String,
    },
    /// A row, or a part of one, of a kind that this reader does not know.
    Unknown(String),
    SlashCommand {
        name: String,
        args: String,
    },
    /// The person ran a shell command. Its result is a [`Returned`] for [`SHELL_INPUT`].
    ShellInput(String),
    CarriedPlan(String),
    /// The last prompt turns out to be the client's own text.
    Retracted,
    /// The model wrote the plan that it will propose, or replaced the part `old` of it.
    PlanEdited {
        old: Option<String>,
        new: String,
    },
    /// Typed while the turn ran.
    FollowUp(String),
    /// Text joined the client's queue; `None` when no person typed it.
    Enqueued(Option<String>),
    /// Text left the queue: into the running turn, or else to come as a row of its own.
    Dequeued {
        absorbed: bool,
        text: Option<String>,
    },
    /// The text that last left the queue turns out not to be the person's.
    NotTyped(String),
    QueueWithdrawn,
    /// The model spoke. One message may come in several parts.
    Said {
        message: String,
        text: String,
        closing: Closing,
    },
    Called {
        id: String,
        tool: Tool,
    },
    Returned(Returned),
    BackgroundEnded(BackgroundEnd),
    /// The client set the model going again, with no request.
    Woken {
        by_wrapup: bool,
    },
    Ended,
    Interrupted,
    ApiError,
    /// The request in this row, and all after it, were taken back.
    RewoundTo(String),
    /// That many of the latest requests were taken back.
    RewoundBy(usize),
    CustomTitle(String),
    ClientTitle(String),
    /// A title for the session that holds the row `about`, which is often another session.
    Summary {
        about: String,
        text: String,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sender {
    Timer,
    Goal,
    /// A chat app, a webhook or a plugin.
    Channel,
    /// Another session or agent.
    Peer,
    Unknown,
}

impl Sender {
    pub fn is_known(self) -> bool {
        self != Self::Unknown
    }
}

/// Noncharacters, which Unicode keeps out of interchanged text for uses such as this. A paste stays
/// inside its prompt until that is redacted, since a `<private>` typed before it covers it too.
pub const PASTE_START: char = '\u{FDD0}';
pub const PASTE_END: char = '\u{FDD1}';

/// The call id of a command that the person ran.
pub const SHELL_INPUT: &str = "!";

/// Whether a text ends the model's turn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Closing {
    Yes,
    No,
    Unknown,
}

#[derive(Debug, Clone)]
pub enum Tool {
    Edit {
        paths: Vec<String>,
        dir: Option<String>,
    },
    Shell {
        command: String,
        powershell: bool,
        dir: Option<String>,
    },
    /// Pairs of key and question, where the answers come under keys.
    Question(Vec<(String, String)>),
    Plan(String),
    Skill(String),
    /// The whole task list, as pairs of text and status.
    TaskList(Vec<(String, String)>),
    TaskCreate(String),
    TaskUpdate {
        id: String,
        text: Option<String>,
        status: Option<String>,
    },
    Fetch(String),
    Subagent,
    Mcp {
        server: String,
        name: String,
    },
    Other(String),
}

#[derive(Debug, Clone, Default)]
pub struct Returned {
    pub id: String,
    pub status: Status,
    pub output: String,
    /// Pairs of question and answer.
    pub answers: Vec<(String, String)>,
    /// The plan as approved, and the file that holds it.
    pub plan: Option<String>,
    pub plan_file: Option<String>,
    /// The id of the task that the call made.
    pub task: Option<String>,
    /// The id of the subagent that did the work.
    pub agent: Option<String>,
    /// The id under which the command goes on in the background, until a [`BackgroundEnd`].
    pub background: Option<String>,
    /// The file that holds all of the output, when `output` is only its start.
    pub stored_output: Option<String>,
    /// The hash of the commit that the client saw the command make.
    pub commit: Option<String>,
    /// The address of the pull request that the client saw the command open.
    pub pull_request: Option<String>,
    /// The files that the client saw the command change, as absolute paths.
    pub changed_files: Vec<String>,
    /// Those of them that it deleted.
    pub deleted_files: Vec<String>,
}

/// Work that ran in the background has ended. One end may be reported more than once.
#[derive(Debug, Clone)]
pub struct BackgroundEnd {
    /// Matches [`Returned::background`].
    pub task: String,
    /// The call that started it, which older clients do not name.
    pub call: Option<String>,
    /// `Ok`, `Failed` or `Stopped`.
    pub status: Status,
    /// Empty unless the model asked for it.
    pub output: String,
    /// The temporary file that the output went to.
    pub stored_output: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Status {
    #[default]
    Ok,
    Failed,
    /// It ran, and the transcript has no exit status.
    Unknown,
    /// It goes on in the background.
    Background,
    /// It still runs, and another result will follow.
    Running,
    /// The person stopped it half-way.
    Stopped,
    /// The client turned it down by itself.
    NotRun,
    /// The person turned it down, perhaps with words.
    Refused(Option<String>),
}

impl Event {
    /// Something that the model may answer, with no text to show for it.
    pub(super) fn silent_cue() -> Self {
        Self::Cue { sender: Sender::Unknown, text: String::new() }
    }

    /// A Stop hook sent the model back to work with this text.
    pub(super) fn hook_feedback(text: &str) -> Self {
        let marks = ["wrapup note", "wrapup: ", "wrapup-stop", ".wrapup/drafts"];
        Self::Woken { by_wrapup: marks.iter().any(|mark| text.contains(mark)) }
    }
}

impl Returned {
    /// A question with the choice and the notes that answer it. `None` if it was skipped.
    pub(super) fn answer(
        question: String,
        parts: impl Iterator<Item = String>,
    ) -> Option<(String, String)> {
        let parts: Vec<_> = parts.filter(|part| !part.trim().is_empty()).collect();
        (!parts.is_empty()).then(|| (question, parts.join(" — ")))
    }
}

impl Tool {
    /// A list of objects, each with a `status` and its text under `key`.
    pub(super) fn task_list(list: Raw, key: &str) -> Self {
        let task = |item: Raw| Some((item.get(key).some()?, item.get("status").string()));
        Self::TaskList(list.items().into_iter().filter_map(task).collect())
    }

    /// A tool of which only the name is known.
    pub(super) fn named(name: &str) -> Self {
        match name.strip_prefix("mcp__").and_then(|rest| rest.split_once("__")) {
            Some((server, name)) => Self::Mcp { server: server.to_owned(), name: name.to_owned() },
            None => Self::Other(name.to_owned()),
        }
    }
}

/// The name and arguments of a text such as `/review 12`, but not of one that starts with a path.
pub(super) fn slash_command(text: &str) -> Option<(&str, &str)> {
    let rest = text.strip_prefix('/')?;
    let (name, args) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
    let in_name = |c: char| c.is_alphanumeric() || matches!(c, '_' | ':' | '-');
    (!name.is_empty() && name.chars().all(in_name)).then_some((name, args))
}
