//! A tool call that waits for its result.

use serde::{Deserialize, Serialize};

use super::commands::ShellCall;
use super::model::Time;
use super::places::{self, Kind, Places};
use super::tasks::TaskChange;
use super::{cues, rules};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Call {
    pub id: String,
    pub at: Time,
    pub main: bool,
    pub action: Action,
}

/// What a call does if it succeeds.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Action {
    Edit(Vec<String>),
    Shell(Box<ShellCall>),
    Question(Vec<(String, String)>),
    Plan(String),
    Skill(String),
    Tasks(TaskChange),
    Fetch(String),
    Subagent,
    /// It changes something in an outside service.
    Service(String),
    Other(String),
}

impl Call {
    /// A subagent, or a command in the background, works on while the person asks the next thing.
    pub(crate) fn outlives_turn(&self) -> bool {
        !self.main || matches!(&self.action, Action::Shell(shell) if shell.running.is_some())
    }

    pub(crate) fn unfinished_shell(&self) -> Option<&ShellCall> {
        match &self.action {
            Action::Shell(shell) if !self.outlives_turn() && shell.is_notable() => Some(shell),
            _ => None,
        }
    }
}

impl Action {
    pub(crate) fn is_wrapups(&self) -> bool {
        match self {
            Self::Edit(paths) => paths.iter().all(|path| places::kind(path) == Kind::Draft),
            Self::Shell(shell) => shell.analysis.wrapup.is_some() && !shell.is_notable(),
            Self::Skill(name) => rules::is_own_skill(name),
            _ => false,
        }
    }

    pub(crate) fn is_work(&self) -> bool {
        match self {
            Self::Edit(paths) => paths.iter().any(|path| places::kind(path) == Kind::Work),
            Self::Shell(shell) => shell.is_notable(),
            action => matches!(action, Self::Service(_)),
        }
    }

    pub(crate) fn describe(&self, places: &Places) -> String {
        match self {
            Self::Edit(paths) => {
                let shown: Vec<_> = paths.iter().map(|path| places.shown(path).0).collect();
                format!("editing {}", shown.join(", "))
            }
            Self::Shell(shell) => format!("running {}", shell.analysis.display),
            Self::Question(_) => "a question".to_owned(),
            Self::Plan(plan) => match cues::heading(plan) {
                Some(title) => format!("the plan \"{title}\""),
                None => "the plan".to_owned(),
            },
            Self::Skill(name) => format!("the skill {name}"),
            Self::Tasks(_) => "changing the task list".to_owned(),
            Self::Fetch(url) => format!("fetching {url}"),
            Self::Subagent => "starting a subagent".to_owned(),
            Self::Service(name) | Self::Other(name) => format!("using {name}"),
        }
    }
}
