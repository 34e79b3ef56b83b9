//! Words a snapshot from a session's facts. Nothing here touches a file.
//!
//! A snapshot holds no turn and no state item: when the thread closes, those of its last session
//! alone must say where the work stands.

use std::collections::HashMap;

use chrono::{DateTime, Local};

use super::since;
use super::thread::{History, section, time_of};
use crate::base::text::one_line;
use crate::facts::model::Ending;
use crate::features::carried::next_step::Step;
use crate::log::escape::{code, inline};
use crate::log::task::Task;
use crate::log::{Document, Heading, Item, Kind, LoggedCommand, LoggedTurn, body, plain_line};

/// OneBrain knows an automatic snapshot by these words.
const AUTOMATIC: &str = "Auto-finalized at session end.";
const UNLESS_DONE: &str = "Unless it is done by now: ";
const GO_ON_FROM: &str = "Go on from";
const REQUESTS_LISTED: usize = 10;
const FILES_LISTED: usize = 20;

pub(super) struct Composer<'a> {
    /// All that is stored of the session; empty outside one.
    pub session: &'a Document,
    pub token: Option<&'a str>,
    pub history: &'a History,
}

impl Composer<'_> {
    /// The short snapshot of a session that is closing. It has the session's decisions, so that the
    /// log that closes the thread has them too.
    pub(crate) fn automatic(&self, step: String) -> Document {
        let is_open = |ending: &Ending| ending.is_cut_short() || *ending == Ending::Awaiting;
        let how = self.session.ending().filter(is_open).map(Ending::sentence);
        let mut snapshot = self.open_items();
        let stopped = format!("{AUTOMATIC} {}", self.where_i_stopped(how));
        snapshot.push(Heading::WhereIStopped, Item::plain(stopped));
        snapshot.push(Heading::ResumeWith, Item::plain(step));
        self.copy(Heading::Decisions, usize::MAX, &mut snapshot);
        self.linked(snapshot)
    }

    /// What a closing session leaves to do: the step of its wrap-up or its `handoff`, unless it
    /// worked on after that.
    pub(crate) fn step_at_close(&self, handoff: Option<Step>) -> String {
        let given = Step::newest([handoff, Step::of_wrap_up(self.session, |_| true)]);
        let given = given.filter(|step| {
            step.at >= self.last_snapshot_time() && !since::moved_on(self.session, step.at)
        });
        let given = given.map(|step| inline(&step.text));
        given.or_else(|| self.unfinished_request()).unwrap_or_else(|| self.next_step())
    }

    /// The snapshot that someone asked for: their body, completed from the facts, or the facts alone.
    pub(crate) fn manual(&self, body: Option<Document>) -> Document {
        let given_step = body.as_ref().and_then(|body| first_open_task(body.all_items()));
        let mut snapshot = Document::default();
        snapshot.merge(match body {
            Some(body) => [self.task_changes(|task| !task.is_open()), body],
            None => [self.open_items(), self.story()],
        });
        if section(&snapshot, Heading::WhereIStopped).is_none() {
            snapshot.push(Heading::WhereIStopped, Item::plain(self.where_i_stopped(None)));
        }
        if section(&snapshot, Heading::ResumeWith).is_none() {
            let step = given_step.unwrap_or_else(|| self.next_step());
            snapshot.push(Heading::ResumeWith, Item::plain(step));
        }
        self.linked(snapshot)
    }

    /// A link goes by token, since a log has no number until it is published, and may get another.
    fn linked(&self, mut snapshot: Document) -> Document {
        if let Some(token) = self.token {
            let link = format!("- Session log: {}", code(&format!("wrapup show {token}")));
            snapshot.push(Heading::References, Item::plain(link));
        }
        snapshot
    }

    fn where_i_stopped(&self, how: Option<&str>) -> String {
        let Some(turn) = self.session.logged_turns().next_back() else {
            return "No request is on record.".to_owned();
        };
        let when = turn.at.map(|at| at.format(" (%b %-d, %H:%M)").to_string());
        let mut sentences = vec![format!(
            "The last request{} was {}.",
            when.unwrap_or_default(),
            request_of(&turn)
        )];
        sentences.extend(how.map(str::to_owned));
        sentences.extend(self.session.checks_and_changes().map(|text| inline(&text)));
        sentences.join(" ")
    }

    /// When the session last left a snapshot of this thread.
    fn last_snapshot_time(&self) -> Option<DateTime<Local>> {
        self.history.latest_of(self.token).and_then(time_of)
    }

    fn new_turns(&self) -> impl DoubleEndedIterator<Item = LoggedTurn> {
        since::turns(self.session, self.last_snapshot_time())
    }

    pub(crate) fn standing_step(&self) -> Option<String> {
        step_of(&self.history.snapshots.last()?.document)
    }

    fn unfinished_request(&self) -> Option<String> {
        let turn = self.new_turns().next_back()?;
        let is_unfinished = self.session.ending()?.is_cut_short();
        is_unfinished.then(|| format!("Finish the request {}.", request_of(&turn)))
    }

    /// The first thing to do. A step that was set before stands until the work has moved on.
    fn next_step(&self) -> String {
        let state = self.session.state();
        let question = || {
            let asked = self.new_turns().next_back().and(state.question.as_ref())?;
            Some(format!("Answer the question “{}”", inline(&asked.line())))
        };
        let standing_step = || {
            self.standing_step()
                .filter(|_| !since::moved_on(self.session, self.last_snapshot_time()))
        };
        let failing = || {
            let LoggedCommand { text, result, .. } = state.failing.last()?;
            let cause =
                if result.is_empty() { String::new() } else { format!(": {}", code(result)) };
            Some(format!("Fix this: {} still fails{cause}", code(text)))
        };
        let earlier_step = || {
            let step = step_of(&self.history.latest_manual()?.document)?;
            // That names no step, only the request that was then the last.
            let step = Some(step).filter(|step| !step.starts_with(&format!("{GO_ON_FROM} “")))?;
            Some(format!("{UNLESS_DONE}{}", one_line(step.lines().next()?)))
        };
        question()
            .or_else(standing_step)
            .or_else(failing)
            .or_else(|| first_open_task(self.task_changes(|task| task.is_open()).all_items()))
            .or_else(earlier_step)
            .or_else(|| first_open_task(self.open_items().all_items()))
            .or_else(|| {
                Some(format!(
                    "{GO_ON_FROM} {}.",
                    request_of(&self.session.logged_turns().next_back()?)
                ))
            })
            .unwrap_or_else(|| "Choose the first step.".to_owned())
    }

    /// The session's tasks that are `wanted`, of those that are open or that close one of the thread's.
    fn task_changes(&self, wanted: impl Fn(Task<'_>) -> bool) -> Document {
        let thread = self.history.merged();
        let open_in_thread: HashMap<String, bool> =
            tasks(&thread).map(|task| (task.identity(), task.is_open())).collect();
        let mut changes = Document::default();
        for task in tasks(self.session).filter(|task| wanted(*task)) {
            if open_in_thread.get(&task.identity()).copied().unwrap_or(task.is_open()) {
                changes.push(Heading::Actions, bullet(task));
            }
        }
        changes
    }

    /// The thread's open tasks as the session leaves them, and the session's open questions.
    fn open_items(&self) -> Document {
        let mut open = Document::default();
        for task in tasks(&self.history.merged()).filter(|task| task.is_open()) {
            open.push(Heading::Actions, bullet(task));
        }
        self.copy(Heading::Questions, usize::MAX, &mut open);
        open.merge([self.task_changes(|_| true)]);
        open
    }

    fn story(&self) -> Document {
        let mut story = Document::default();
        let turns: Vec<_> = self.new_turns().collect();
        for turn in &turns[turns.len().saturating_sub(REQUESTS_LISTED)..] {
            story.push(Heading::WorkedOn, Item::plain(format!("- Asked: {}", request_of(turn))));
        }
        for heading in [Heading::WorkedOn, Heading::Decisions, Heading::Insights] {
            self.copy(heading, usize::MAX, &mut story);
        }
        self.copy(Heading::Files, FILES_LISTED, &mut story);
        story
    }

    /// Copies the last `most` items of a section, other than turns and states.
    fn copy(&self, heading: Heading, most: usize, into: &mut Document) {
        let is_content = |item: &&Item| {
            !matches!(item.kind(), Some(Kind::Turn | Kind::State | Kind::Draft))
                && !body::says_none(item)
        };
        let items: Vec<&Item> = self.session.items(heading).filter(is_content).collect();
        for item in &items[items.len().saturating_sub(most)..] {
            into.push(heading, Item::plain(&item.text));
        }
    }
}

fn request_of(turn: &LoggedTurn) -> String {
    format!("“{}”", inline(&turn.title))
}

fn tasks(document: &Document) -> impl Iterator<Item = Task<'_>> {
    document.tasks().filter(|task| !body::says_none(&bullet(*task)))
}

fn bullet(task: Task<'_>) -> Item {
    Item::plain(task.to_string())
}

/// A snapshot's Resume With. Where that is a task which has been ticked since, its next open one.
pub(super) fn step_of(snapshot: &Document) -> Option<String> {
    let step = section(snapshot, Heading::ResumeWith)?;
    let words = |text: &str| plain_line(text.lines().next().unwrap_or_default());
    let named = words(step.strip_prefix(UNLESS_DONE).unwrap_or(&step));
    let is_ticked = tasks(snapshot).any(|task| !task.is_open() && words(task.text) == named);
    if is_ticked { first_open_task(snapshot.items(Heading::Actions)) } else { Some(step) }
}

fn first_open_task<'i>(items: impl Iterator<Item = &'i Item>) -> Option<String> {
    let mut all =
        items.filter(|item| !body::says_none(item)).filter_map(|item| Task::parse(&item.text));
    let task = all.find(|task| task.is_open() && !task.stale)?;
    Some(task.text.lines().next()?.to_owned())
}
