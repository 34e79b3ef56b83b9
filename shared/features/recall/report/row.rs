//! A session as the page lists it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use chrono::{DateTime, Local, NaiveDate};
use serde::Serialize;

use super::{markdown, marks};
use crate::base::hash;
use crate::base::text::{canonical, count, head, one_line, printable};
use crate::features::continuation;
use crate::features::recall::progress::Unfinished;
use crate::log::{Document, Item, Kind};
use crate::session::catalog::{Listed, State};
use crate::store::names::{self, LogName};

const LINE_CHARS: usize = 200;

#[derive(Serialize)]
pub(crate) struct Row {
    /// Its name in the page's address, which stays the same from one report to the next.
    id: String,
    title: String,
    project: String,
    pub branch: Option<String>,
    state: State,
    marks: Vec<&'static str>,
    unfinished: bool,
    pub in_progress: bool,
    /// What it left to do, in a line.
    next: Option<String>,
    /// Every day on which it was active, with the last time on that day.
    days: BTreeMap<NaiveDate, String>,
    pub turns: usize,
    commits: usize,
    /// What commands call it, quoted for a shell.
    name: String,
    #[serde(skip)]
    pub path: Option<PathBuf>,
    /// None if the page has no room for it.
    pub html: Option<String>,
    #[serde(skip)]
    pub token: Option<String>,
    #[serde(skip)]
    pub continued_from: Option<String>,
    #[serde(skip)]
    pub recency: (Option<NaiveDate>, Option<DateTime<Local>>, Option<LogName>),
}

impl Row {
    /// Only an open session gets its text now, since it has no file to read it from later.
    pub(crate) fn of(session: Listed) -> Self {
        let (log, state) = (&session.document, session.document.state());
        let unfinished = Unfinished::of(&session);
        let task = log
            .open_tasks()
            .find(|task| !task.stale)
            .map(|task| format!("To do: {}", task.plain_text()));
        let failing = state.failing.last().map(|command| format!("Failed: {}", command.text));
        let is_marked = matches!(session.state, State::Wrapped | State::Unverified);
        let marks = [
            unfinished.map(Unfinished::label),
            failing.as_ref().map(|_| marks::FAILING),
            task.as_ref().map(|_| marks::OPEN_TASKS),
            is_marked.then(|| session.state.name()),
        ];
        let is_open = matches!(session.state, State::Running | State::Orphaned);
        let file_id = || hash::prefix(format!("{:?}", session.path), 16);
        let uncommitted =
            Some(&state.uncommitted).filter(|paths| state.from_git && !paths.is_empty());
        let uncommitted = uncommitted.map(|paths| {
            format!("Ended with {} not committed", count(paths.named.len() + paths.more, "file"))
        });
        let cut_short = log.logged_turns().next_back().filter(|turn| turn.ending.is_cut_short());
        let request = cut_short.map(|turn| format!("Last request: {}", turn.title));
        let next = state
            .question
            .map(|question| question.text)
            .or(request)
            .or(failing)
            .or(task)
            .or(uncommitted);
        // Another tool's tokens repeat, and so does that of a session with several logs.
        let is_unique = |token: &&String| names::is_token(token) && !log.front.is_later_part();
        let token = session.token.as_ref().filter(is_unique);
        Self {
            id: token.cloned().unwrap_or_else(file_id),
            title: line(session.title.as_deref().unwrap_or("(untitled)")),
            branch: session.branch.as_deref().map(line),
            state: session.state,
            marks: marks.into_iter().flatten().collect(),
            unfinished: unfinished.is_some(),
            in_progress: false,
            next: next.as_deref().map(line),
            days: active_days(&session),
            turns: session.turns,
            commits: log.commits().count(),
            name: continuation::shell_word(&continuation::name_of(&session)),
            continued_from: log.front.continued_from(),
            recency: session.recency(),
            html: is_open.then(|| html_of(session.document)),
            project: session.project,
            path: session.path,
            token: session.token,
        }
    }

    pub(crate) fn has_work_left(&self) -> bool {
        self.unfinished || self.next.is_some()
    }

    pub(crate) fn mark_continued(&mut self) {
        self.marks.splice(..usize::from(self.unfinished), [marks::CONTINUED]);
        (self.unfinished, self.next) = (false, None);
    }

    pub(crate) fn first_day(&self) -> Option<NaiveDate> {
        self.days.keys().next().copied()
    }
}

fn line(text: &str) -> String {
    head(&one_line(&printable(&canonical(text))), LINE_CHARS).into_owned()
}

fn active_days(session: &Listed) -> BTreeMap<NaiveDate, String> {
    let mut times: Vec<_> =
        session.document.turns().filter_map(Item::at).chain(session.ended).collect();
    times.sort();
    let timed = times.iter().map(|time| (time.date_naive(), time.format("%H:%M").to_string()));
    session.recency().0.map(|day| (day, String::new())).into_iter().chain(timed).collect()
}

/// The log without its title and header, which the page shows in its own way.
pub(crate) fn html_of(mut log: Document) -> String {
    log.set_unverified(false);
    let is_shown = |item: &Item| item.kind() == Some(Kind::Header) && item.is_pristine();
    log.preamble.retain(|item| !item.is_title() && !is_shown(item));
    markdown::to_html(&printable(&canonical(&log.readable())))
}
