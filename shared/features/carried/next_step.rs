//! The one next step: of those that a wrap-up, a pause and a handoff gave, the newest.

use chrono::{DateTime, Local};

use crate::log::{Document, Heading, Item, Kind, Task, body};

#[derive(Debug, Clone, PartialEq)]
pub struct Step {
    /// Plain text.
    pub text: String,
    pub at: Option<DateTime<Local>>,
    /// What gave it, such as "the handoff tide_cache".
    pub origin: String,
}

impl Step {
    /// Of steps with one time, the last.
    pub fn newest(steps: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        steps.into_iter().flatten().max_by_key(|step| step.at)
    }

    /// The first task of a session's latest summary, of those that are still open.
    pub fn of_wrap_up(session: &Document, is_open: impl Fn(Task<'_>) -> bool) -> Option<Self> {
        let is_given = |item: &&Item| item.kind() == Some(Kind::Wrap) && !body::says_none(item);
        let open = session.items(Heading::Actions).filter(is_given).filter_map(|item| {
            let task = Task::parse(&item.text).filter(|task| task.is_open() && is_open(*task))?;
            Some(Self { text: task.plain_text(), at: item.at(), origin: "a wrap-up".to_owned() })
        });
        Self::newest(open.rev().map(Some))
    }
}
