//! What a session did. Every text here is verbatim from the transcript, and already redacted.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

pub type Time = DateTime<Utc>;

/// One request and all that followed it, up to the next request.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Turn {
    /// Twelve hex digits derived from the row that opened the turn, so a fork shares it.
    pub id: String,
    pub at: Time,
    /// When the turn before this one began, so that a change of day can be shown.
    pub previous_at: Option<Time>,
    /// Grows with every change to the turn, and is higher in every later turn: the time of the
    /// last row that changed it in milliseconds, raised where the clock stood still or went back.
    pub rev: u64,
    pub request: Request,
    /// The end of the reply that a very short request answers.
    pub in_reply_to: Option<String>,
    /// What the person pasted beside the words of the request.
    pub pastes: Vec<String>,
    /// What the person typed while the turn ran.
    pub follow_ups: Vec<String>,
    /// The closing reply; more than one when a notification woke the model again.
    pub replies: Vec<String>,
    /// The last mid-turn text of a turn that has no closing reply.
    pub last_words: Option<String>,
    pub ending: Ending,
    pub decisions: Vec<Decision>,
    /// The calls that the person turned down without words, such as "editing src/a.rs".
    pub rejected: Vec<String>,
    /// Each changed file once, in order of first change.
    pub files: Vec<ChangedFile>,
    /// Each command that changed or checked something once, with its latest outcome.
    pub commands: Vec<Command>,
    pub commits: Vec<Commit>,
    /// The commits, of this turn or an earlier one, that a reset or an amend took off the branch.
    pub dropped_commits: Vec<Commit>,
    pub pull_requests: Vec<String>,
    pub references: Vec<Reference>,
    /// The tasks whose state this turn changed, going stale included.
    pub tasks: Vec<Task>,
    /// The turn changed something: a file, the repository, a server, an outside service.
    pub changed: bool,
    /// Nothing for a log: a command with no model response, one of wrapup's own skills with no
    /// other work, or a goodbye after a wrap-up.
    pub housekeeping: bool,
    /// The ids of the turns that the person took back, by rewinding, before they asked this.
    pub replaces: Vec<String>,
    /// The plan and memory files that the turn wrote. Each is among the references too.
    pub side_files: Vec<String>,
    /// Commits made in a temporary folder, to try something out.
    pub trial_commits: Vec<Commit>,
    /// What the model explained between its tool calls, in order. Bounded.
    pub explanations: Vec<String>,
    /// The errors that commands met, and how they went away. Bounded.
    pub failures: Vec<Failure>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub kind: RequestKind,
    /// A command reads `/name args`, and a shell input `!command`.
    pub text: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum RequestKind {
    Typed,
    /// The person pasted a text and typed nothing; the text is that paste.
    Pasted,
    /// The person sent an image and typed nothing; the text is empty.
    Image,
    SlashCommand,
    ShellInput,
    /// The client opened the session with an approved plan; the text is that plan.
    CarriedPlan,
    /// A timer sent a stored prompt.
    Scheduled,
    /// The client set the model to work on a standing goal.
    Goal,
    /// It came through a chat app, a webhook or a plugin.
    Channel,
    /// Another session or agent sent it.
    Peer,
    /// A row of an unknown kind, which the model answered.
    Unrecognized,
    /// Work that no request in this transcript began.
    #[default]
    Unprompted,
}

impl RequestKind {
    /// The person wrote it to the model, as opposed to running a command.
    pub fn is_prompt(self) -> bool {
        matches!(self, Self::Typed | Self::Pasted | Self::Image | Self::CarriedPlan)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Finished,
    /// The closing reply ends in a question, or a question tool has no answer.
    Awaiting,
    Interrupted,
    ApiError,
    /// The turn saved the session, and did no work after that. What the model said next is
    /// wrapup's own report, so it is no reply.
    Wrapped,
    /// No ending was seen: the turn still runs, or the client died.
    #[default]
    CutOff,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    pub at: Time,
    pub kind: DecisionKind,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum DecisionKind {
    Answer {
        question: String,
        answer: String,
    },
    /// A short request picked one of the options that the last reply offered.
    Choice {
        option: String,
    },
    PlanApproved {
        title: String,
        plan: String,
    },
    /// `what` names the refused call, such as "editing src/a.rs"; `said` is what the person typed.
    Refusal {
        what: String,
        said: Option<String>,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ChangedFile {
    /// As the transcript recorded it.
    pub path: String,
    /// Relative to its own checkout, where it lies in one.
    pub shown: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Command {
    pub at: Time,
    /// The command on one line, shortened; the same text means the same command.
    pub text: String,
    pub outcome: Outcome,
    /// A summary line or the first real diagnostic; may be empty.
    pub result: String,
    /// How often the session has run it so far.
    pub runs: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    /// A check that is known to have passed.
    Passed,
    /// Any other command that succeeded.
    Done,
    /// It ran, but a pipe or the background hid how it went.
    Ran,
    Failed,
    /// No result was recorded.
    Unfinished,
}

/// What a failed command printed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    /// Spelled as in [`Command::text`].
    pub command: String,
    /// The lines that say what went wrong.
    pub diagnostics: Vec<String>,
    /// Set once the command passes: the shown paths of the files changed in between, if any.
    pub passed_after: Option<Vec<String>>,
    /// It failed in an earlier turn and passed in this one, which repeats its first line.
    #[serde(default)]
    pub is_repeat: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Commit {
    /// Empty for a quiet commit whose hash nothing gave.
    pub sha: String,
    pub subject: String,
}

impl Commit {
    /// Whether both name one commit, and this has at least as much of its hash.
    pub fn covers(&self, other: &Self) -> bool {
        self.subject == other.subject && self.sha.starts_with(&other.sha)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Reference {
    /// A plan file that the session wrote or followed.
    Plan(String),
    /// A memory file that the session wrote.
    Memory(String),
    Url(String),
    /// A ticket number, or an id that matches the user's patterns.
    Ticket(String),
    /// A host or address that a command reached.
    Server(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Task {
    pub text: String,
    pub status: TaskStatus,
    /// Open, and untouched for many turns.
    pub stale: bool,
    /// An earlier turn worded it, and this one only changed its state.
    #[serde(default)]
    pub is_repeat: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TaskStatus {
    Pending,
    InProgress,
    Completed,
    /// Deleted, renamed, or left out of a later list.
    Dropped,
}

/// Where the whole session stands after the rows read so far. Its size is bounded.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionState {
    pub session_id: Option<String>,
    /// The id of the transcript's first row, which a fork shares.
    pub root: Option<String>,
    /// The id of the last row read.
    pub through: Option<String>,
    /// The best title so far.
    pub title: Option<String>,
    /// The folder in which the session began.
    pub cwd: Option<String>,
    /// The checkout that the latest work was in, which shown paths are relative to.
    pub checkout: Option<String>,
    pub branch: Option<String>,
    /// The first and last moments of turns that are not housekeeping.
    pub started: Option<Time>,
    pub ended: Option<Time>,
    /// Some turn ran a command, which may have changed files without naming them.
    pub ran_commands: bool,
    /// Some turn changed something.
    pub changed: bool,
    /// How many turns began with the person's own words.
    pub typed_turns: u32,
    /// The client says that no person attended (`-p`, an SDK), and there was no conversation.
    pub unattended: bool,
    /// The latest test, lint and build, one of each at most.
    pub checks: Vec<Check>,
    /// The checks that failed, with nothing changed since.
    pub failing: Vec<Command>,
    /// The checks that failed before further edits, and were not run again.
    pub not_run_again: Vec<Command>,
    /// Shown paths of the changed files that no commit in the transcript followed.
    pub uncommitted: Vec<String>,
    /// Git's answer at the session's close. It overrules `uncommitted`.
    pub repository: Option<Repository>,
    /// A saving skill ran, or a file went into a logs folder, and no real work followed.
    pub saved_by_skill: bool,
}

impl SessionState {
    /// The person went back and forth with the model, whatever the client says of who attended.
    pub fn is_conversation(&self) -> bool {
        self.typed_turns >= 3
    }

    /// Whether a session that nobody watched, or that is long past, should get a log.
    pub fn is_worth_a_log(&self) -> bool {
        self.changed || self.is_conversation()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub command: Command,
    /// Shown paths of the files that changed after it ran.
    pub changed_since: Vec<String>,
}

/// What git said of the session's checkout when the session closed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Repository {
    /// The commit that the session ends on; `None` before the first commit.
    pub head: Option<Commit>,
    /// The commits made in the checkout while the session ran, oldest first.
    pub commits: Vec<Commit>,
    /// Those that a reset or an amend took off their branch again. They are not in `commits`.
    pub dropped_commits: Vec<Commit>,
    /// Some of the uncommitted files, those in `changed` first.
    pub uncommitted: Vec<String>,
    /// How many files are uncommitted in all.
    pub uncommitted_count: usize,
    /// The uncommitted files that changed while the session ran.
    pub changed: Vec<String>,
    /// Another session ran in the checkout too, so `commits` and `changed` may be its work.
    pub shared: bool,
}
