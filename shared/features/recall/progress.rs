//! Whether a session left its work unfinished, and why.

use crate::facts::model::Ending;
use crate::session::catalog::{Listed, State};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unfinished {
    Running,
    /// The hooks saw it begin but not end, as after a crash.
    NotClosed,
    /// Its last turn asked a question, or was cut short.
    Ended(Ending),
}

impl Unfinished {
    pub fn of(session: &Listed) -> Option<Self> {
        let is_open = |ending: &Ending| *ending == Ending::Awaiting || ending.is_cut_short();
        match session.state {
            State::Running => Some(Self::Running),
            State::Orphaned => Some(Self::NotClosed),
            State::Recovered if !session.document.front.is_backfilled() => Some(Self::NotClosed),
            _ => session.document.ending().filter(is_open).map(Self::Ended),
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::NotClosed => "not closed",
            Self::Ended(ending) => ending.phrase(),
        }
    }
}
