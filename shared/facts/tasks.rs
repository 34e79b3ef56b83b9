//! The model's task list: whole lists that replace each other, or tasks changed one by one.

use serde::{Deserialize, Serialize};

use super::Rules;
use super::model::{Task, TaskStatus};

const MAX_TASKS: usize = 100;
/// After this many turns an untouched task may no longer be meant.
const STALE_TURNS: u32 = 8;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum TaskChange {
    List(Vec<(String, TaskStatus)>),
    Create(String),
    Update { id: String, text: Option<String>, status: Option<TaskStatus> },
}

impl TaskChange {
    pub(crate) fn list(tasks: &[(String, String)], rules: &Rules) -> Self {
        let tasks = tasks.iter().take(MAX_TASKS);
        Self::List(tasks.map(|(text, status)| (rules.name(text), status_named(status))).collect())
    }

    pub(crate) fn create(text: &str, rules: &Rules) -> Self {
        Self::Create(rules.name(text))
    }

    pub(crate) fn update(
        id: &str,
        text: Option<&str>,
        status: Option<&str>,
        rules: &Rules,
    ) -> Self {
        let text = text.map(|text| rules.name(text));
        Self::Update { id: rules.name(id), text, status: status.map(status_named) }
    }
}

fn status_named(name: &str) -> TaskStatus {
    match name {
        "in_progress" => TaskStatus::InProgress,
        "completed" => TaskStatus::Completed,
        "deleted" | "cancelled" => TaskStatus::Dropped,
        _ => TaskStatus::Pending,
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Tasks {
    entries: Vec<TrackedTask>,
    /// How many turns have closed, housekeeping aside.
    turn: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct TrackedTask {
    /// The tasks of a whole list have none.
    id: Option<String>,
    text: String,
    status: TaskStatus,
    touched: u32,
}

impl TrackedTask {
    fn is_open(&self) -> bool {
        matches!(self.status, TaskStatus::Pending | TaskStatus::InProgress)
    }

    fn task(&self, stale: bool) -> Task {
        Task { text: self.text.clone(), status: self.status, stale, is_repeat: true }
    }
}

impl Tasks {
    pub(crate) fn next_turn(&mut self) {
        self.turn += 1;
    }

    /// The tasks that go stale in the open turn.
    pub(crate) fn going_stale(&self) -> impl Iterator<Item = Task> {
        let due =
            |entry: &&TrackedTask| entry.is_open() && self.turn == entry.touched + STALE_TURNS;
        self.entries.iter().filter(due).map(|entry| entry.task(true))
    }

    pub(crate) fn open(&self) -> Vec<Task> {
        let mut open: Vec<_> = self.entries.iter().filter(|entry| entry.is_open()).collect();
        open.sort_by_key(|entry| entry.id.is_some());
        open.iter().map(|entry| entry.task(self.turn >= entry.touched + STALE_TURNS)).collect()
    }

    /// `made` is the id that the client gave to a new task.
    pub(crate) fn apply(
        &mut self,
        change: TaskChange,
        made: Option<String>,
        changed: &mut Vec<Task>,
    ) {
        let touched = self.turn;
        match change {
            TaskChange::List(list) => self.replace_list(list, changed),
            TaskChange::Create(text) if made.is_some() => {
                report(changed, &text, TaskStatus::Pending, false);
                self.entries.retain(|entry| entry.id != made);
                self.entries.push(TrackedTask {
                    id: made,
                    text,
                    status: TaskStatus::Pending,
                    touched,
                });
            }
            TaskChange::Create(_) => {}
            TaskChange::Update { id, text, status } => {
                let id = Some(id);
                let Some(entry) = self.entries.iter_mut().find(|entry| entry.id == id) else {
                    return;
                };
                let reworded = text.filter(|text| *text != entry.text);
                let is_repeat = reworded.is_none();
                if let Some(text) = reworded {
                    let old = std::mem::replace(&mut entry.text, text);
                    report(changed, &old, TaskStatus::Dropped, true);
                }
                (entry.status, entry.touched) = (status.unwrap_or(entry.status), touched);
                report(changed, &entry.text, entry.status, is_repeat);
            }
        }
        while self.entries.len() > MAX_TASKS {
            self.entries
                .remove(self.entries.iter().position(|entry| !entry.is_open()).unwrap_or(0));
        }
    }

    fn replace_list(&mut self, list: Vec<(String, TaskStatus)>, changed: &mut Vec<Task>) {
        let old: Vec<_> = self.entries.extract_if(.., |entry| entry.id.is_none()).collect();
        for entry in old.iter().filter(|entry| entry.is_open()) {
            if !list.iter().any(|(text, _)| *text == entry.text) {
                report(changed, &entry.text, TaskStatus::Dropped, true);
            }
        }
        for (text, status) in list {
            let same = old.iter().find(|entry| entry.text == text && entry.status == status);
            if same.is_none() {
                report(changed, &text, status, old.iter().any(|entry| entry.text == text));
            }
            let touched = same.map_or(self.turn, |entry| entry.touched);
            self.entries.push(TrackedTask { id: None, text, status, touched });
        }
    }
}

fn report(changed: &mut Vec<Task>, text: &str, status: TaskStatus, is_repeat: bool) {
    match changed.iter_mut().find(|task| task.text == text) {
        Some(task) => task.status = status,
        None => changed.push(Task { text: text.to_owned(), status, stale: false, is_repeat }),
    }
}
