//! A whole transcript at once, for recovery.

use std::path::Path;

use serde::Serialize;

use super::builder::Builder;
use super::model::{
    Command, Commit, DecisionKind, Ending, Outcome, Reference, RequestKind, SessionState, Task,
    TaskStatus, Time, Turn,
};
use super::timeline::Timeline;
use super::{Rules, add_once};
use crate::base::client::Client;
use crate::base::hash;
use crate::kept_out::{Filter, FilterState, KeptOut};
use crate::transcript;
use crate::{Error, Result};

#[derive(Debug)]
pub struct FullRead {
    pub client: Client,
    /// Housekeeping turns too.
    pub turns: Vec<Turn>,
    pub state: SessionState,
    pub open_tasks: Vec<Task>,
    /// Lines that were damaged or too long.
    pub unreadable_lines: u32,
    /// The cause for each subagent's file that could not be read.
    pub missed: Vec<Error>,
}

/// Reads a transcript of any client, however it was saved.
pub fn read_full(path: &Path, rules: &Rules) -> Result<FullRead> {
    let (mut timeline, mut turns) = (Timeline::default(), Vec::new());
    let sink = &mut |turn| turns.push(turn);
    let mut builder = Builder::new(&mut timeline, rules, sink, transcript::checkout_of);
    let markers = rules.markers.as_ref();
    let kept_out =
        &markers.map_or(Ok(KeptOut::default()), |markers| markers.of_transcript(path))?;
    let mut filtered = FilterState::default();
    let filter = &mut Filter { kept_out, state: &mut filtered, listener: &mut builder };
    let (client, progress) = transcript::read_all(path, filter)?;
    let missed = builder.missed;
    if filtered.is_private {
        (timeline, turns) = (Timeline::default(), Vec::new());
    }
    turns.extend(timeline.open_turn());
    let unreadable_lines = progress.unreadable_lines.saturating_add(progress.oversize_lines);
    let (state, open_tasks) = (timeline.state(), timeline.tasks.open());
    Ok(FullRead { client, turns, state, open_tasks, unreadable_lines, missed })
}

/// A session's facts as flat lists: what `recover --json` prints.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Summary {
    pub session_id: Option<String>,
    pub token: Option<String>,
    pub client: Client,
    pub title: Option<String>,
    pub cwd: Option<String>,
    pub branch: Option<String>,
    pub started: Option<Time>,
    pub ended: Option<Time>,
    pub ending: Option<&'static str>,
    pub prompts: Vec<String>,
    pub slash_commands: Vec<String>,
    pub shell_inputs: Vec<String>,
    pub answers: Vec<Answer>,
    /// What the person typed when refusing a call.
    pub feedback: Vec<String>,
    /// The titles of the approved plans.
    pub plans: Vec<String>,
    pub last_reply: Option<String>,
    /// Sorted, as recorded, plan and memory files included.
    pub files_changed: Vec<String>,
    pub commands: Vec<Run>,
    pub commits: Vec<Commit>,
    /// Those of `commits` that a reset or an amend took off the branch.
    pub dropped_commits: Vec<Commit>,
    pub pull_requests: Vec<String>,
    pub open_todos: Vec<Todo>,
    pub urls: Vec<String>,
    pub tickets: Vec<String>,
    pub servers: Vec<String>,
    pub unreadable_lines: u32,
}

#[derive(Debug, Clone, Serialize)]
pub struct Answer {
    pub question: String,
    pub answer: String,
}

#[derive(Debug, Clone, Serialize)]
pub struct Run {
    pub command: String,
    pub outcome: &'static str,
    pub result: String,
}

#[derive(Debug, Clone, Serialize)]
pub struct Todo {
    pub text: String,
    pub status: TaskStatus,
}

impl FullRead {
    pub fn summary(&self) -> Summary {
        let state = &self.state;
        let todo = |task: &Task| Todo { text: task.text.clone(), status: task.status };
        let mut summary = Summary {
            session_id: state.session_id.clone(),
            token: state.session_id.as_deref().map(hash::token),
            client: self.client,
            title: state.title.clone(),
            cwd: state.cwd.clone(),
            branch: state.branch.clone(),
            started: state.started,
            ended: state.ended,
            open_todos: self.open_tasks.iter().map(todo).collect(),
            unreadable_lines: self.unreadable_lines,
            ..Summary::default()
        };
        for turn in &self.turns {
            summary.add_words(turn);
            summary.add_deeds(turn);
        }
        for list in [&mut summary.files_changed, &mut summary.urls, &mut summary.tickets] {
            list.sort();
            list.dedup();
        }
        summary
    }
}

impl Summary {
    fn add_words(&mut self, turn: &Turn) {
        let text = turn.request.text.clone();
        match turn.request.kind {
            RequestKind::Typed | RequestKind::Pasted => {
                self.prompts.push([&[text], &turn.pastes[..]].concat().join("\n\n"));
            }
            RequestKind::SlashCommand => self.slash_commands.push(text),
            RequestKind::ShellInput => self.shell_inputs.extend(text.get(1..).map(str::to_owned)),
            _ => {}
        }
        self.prompts.extend(turn.follow_ups.iter().cloned());
        for decision in &turn.decisions {
            match decision.kind.clone() {
                DecisionKind::Answer { question, answer } => {
                    self.answers.push(Answer { question, answer });
                }
                DecisionKind::PlanApproved { title, .. } => self.plans.push(title),
                DecisionKind::Refusal { said, .. } => self.feedback.extend(said),
                DecisionKind::Choice { .. } => {}
            }
        }
        if !turn.housekeeping {
            self.ending = Some(ending_name(turn.ending));
            self.last_reply = turn.replies.last().cloned().or(self.last_reply.take());
        }
    }

    fn add_deeds(&mut self, turn: &Turn) {
        let files = turn.files.iter().map(|file| &file.path);
        self.files_changed.extend(files.chain(&turn.side_files).cloned());
        self.commands.extend(turn.commands.iter().map(run));
        self.dropped_commits.retain(|old| !turn.commits.iter().any(|new| new.covers(old)));
        self.dropped_commits.extend(turn.dropped_commits.iter().cloned());
        for commit in turn.commits.iter().chain(&turn.trial_commits) {
            add_once(&mut self.commits, commit.clone());
        }
        turn.pull_requests.iter().for_each(|url| add_once(&mut self.pull_requests, url.clone()));
        for reference in turn.references.iter().cloned() {
            match reference {
                Reference::Url(url) => self.urls.push(url),
                Reference::Ticket(id) => self.tickets.push(id),
                Reference::Server(host) => add_once(&mut self.servers, host),
                Reference::Plan(_) | Reference::Memory(_) => {}
            }
        }
    }
}

fn run(command: &Command) -> Run {
    let outcome = match command.outcome {
        Outcome::Passed => "passed",
        Outcome::Done => "done",
        Outcome::Ran => "ran",
        Outcome::Failed => "failed",
        Outcome::Unfinished => "unfinished",
    };
    Run { command: command.text.clone(), outcome, result: command.result.clone() }
}

fn ending_name(ending: Ending) -> &'static str {
    match ending {
        Ending::Finished => "finished",
        Ending::Awaiting => "awaiting",
        Ending::Interrupted => "interrupted",
        Ending::ApiError => "api_error",
        Ending::Wrapped => "wrapped",
        Ending::CutOff => "cut_off",
    }
}
