//! The marks on the page's rows, and what each means.

use serde::Serialize;

use crate::facts::model::Ending;
use crate::features::recall::progress::Unfinished::{self, Ended, NotClosed, Running};
use crate::session::catalog::State;

pub(crate) const FAILING: &str = "failing";
pub(crate) const OPEN_TASKS: &str = "open tasks";
pub(crate) const CONTINUED: &str = "continued";

#[derive(Serialize)]
pub(crate) struct Mark {
    name: &'static str,
    /// The class that colours it.
    tone: &'static str,
    meaning: &'static str,
}

/// In the order of the page's filters.
pub(crate) fn legend() -> Vec<Mark> {
    let mark = |name, tone, meaning| Mark { name, tone, meaning };
    let stopped = |why: Unfinished, meaning| mark(why.label(), "attention", meaning);
    vec![
        mark("unfinished", "attention", "Running, not closed, cut short or awaiting an answer."),
        mark(Running.label(), "active", "It was still open when this page was written."),
        stopped(NotClosed, "No hook saw it end, as after a crash. Its turns were kept."),
        stopped(Ended(Ending::Awaiting), "The last reply asked you something."),
        stopped(Ended(Ending::CutOff), "The last request has no closing reply."),
        stopped(Ended(Ending::Interrupted), "You stopped the last turn."),
        stopped(Ended(Ending::ApiError), "The last turn ended in an error of the model's service."),
        mark(FAILING, "attention", "The last run of a test, a lint or a build failed."),
        mark(OPEN_TASKS, "active", "Its log has action items that are not ticked."),
        mark(CONTINUED, "good", "A later session took it up, through wrapup continue."),
        mark(State::Wrapped.name(), "good", "It was closed on purpose, with a summary."),
        mark(
            State::Unverified.name(),
            "plain",
            "Rebuilt afterwards from the client's transcript, and not yet read by a person. \
             “wrapup verify” removes the mark.",
        ),
    ]
}
