//! Whether a wrap-up's summary says enough. It is advice: a thin one is saved all the same.

use serde::Serialize;

use crate::log::{Document, Heading, Item, Kind, body};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    WhatHappened,
    NextSteps,
    OpenLoops,
}

impl Part {
    /// The section in which to say it.
    pub fn heading(self) -> Heading {
        match self {
            Self::WhatHappened => Heading::WorkedOn,
            Self::NextSteps => Heading::Actions,
            Self::OpenLoops => Heading::Questions,
        }
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::WhatHappened => "what happened",
            Self::NextSteps => "what comes next",
            Self::OpenLoops => "which loops are open",
        }
    }

    fn said_under(heading: Heading) -> Option<Self> {
        match heading {
            Heading::WorkedOn | Heading::WhereIStopped | Heading::WhereItStopped => {
                Some(Self::WhatHappened)
            }
            Heading::Actions | Heading::ResumeWith => Some(Self::NextSteps),
            Heading::Questions => Some(Self::OpenLoops),
            _ => None,
        }
    }
}

/// The parts that no summary item of these documents has.
pub fn missing<'a>(documents: impl IntoIterator<Item = &'a Document>) -> Vec<Part> {
    let mut said = Vec::new();
    for section in documents.into_iter().flat_map(|document| &document.sections) {
        for item in section.items().filter(|item| item.kind() == Some(Kind::Wrap)) {
            let part = section.known.and_then(Part::said_under);
            said.extend(part.filter(|part| *part != Part::WhatHappened || tells_something(item)));
            said.extend(labelled_in(item));
        }
    }
    let all = [Part::WhatHappened, Part::NextSteps, Part::OpenLoops];
    all.into_iter().filter(|part| !said.contains(part)).collect()
}

/// The failing checks and open tasks of a log whose new `summary` says "None" of what is open, and
/// names nothing.
pub fn still_open(summary: &Document, log: &Document) -> Vec<String> {
    let said = summary.items(Heading::Actions).chain(summary.items(Heading::Questions));
    let (none, named): (Vec<_>, Vec<_>) = said.partition(|item| body::says_none(item));
    if none.is_empty() || !named.is_empty() {
        return Vec::new();
    }
    let failing = log.state().failing.into_iter().map(|it| format!("`{}` still fails", it.text));
    failing.chain(log.open_tasks().map(|task| task.plain_text())).collect()
}

/// "None" answers the other two parts, but not this one; nor does a title alone.
fn tells_something(item: &Item) -> bool {
    let text = item.content();
    let is_title = text.strip_prefix("**").and_then(|rest| rest.split_once("**"));
    !body::says_none(item) && is_title.is_none_or(|(_, rest)| !rest.trim().is_empty())
}

/// Prose may say it with a label: "Next: ship it. Open loops: none."
fn labelled_in(item: &Item) -> impl Iterator<Item = Part> {
    item.text
        .split(['\n', '.', ';'])
        .filter_map(|sentence| Part::said_under(Heading::recognize(sentence.split_once(':')?.0)?))
}
