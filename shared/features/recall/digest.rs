//! A stand-up note: by project, what was done, what was shipped, and what is open.

use std::fmt::Write;

use serde::Serialize;

use super::{Commit, Origin, Period, day_of, days_of, flatten, sessions_where, tasks};
use crate::Result;
use crate::base::text::head;
use crate::log::escape::{bold, code, inline};
use crate::log::turn::Told;
use crate::log::{Document, Heading, Item, Kind, body, state};
use crate::session::Workspace;
use crate::session::catalog::Listed;

const SUMMARY_CHARS: usize = 240;

#[derive(Debug, Serialize)]
pub struct Digest {
    #[serde(flatten)]
    pub period: Period,
    pub projects: Vec<Project>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Default, Serialize)]
pub struct Project {
    pub name: String,
    /// The oldest first.
    pub done: Vec<Done>,
    pub commits: Vec<Commit>,
    pub pull_requests: Vec<String>,
    pub tasks: Vec<String>,
    /// The questions and the failing checks that each branch was left with.
    pub questions: Vec<String>,
    pub failing: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Done {
    #[serde(flatten)]
    pub session: Origin,
    /// The wrap-up's summary, else the start of the last reply.
    pub summary: String,
}

pub fn digest(spaces: &[Workspace<'_>], period: Period) -> Result<Digest> {
    let mut digest = Digest { period, projects: Vec::new(), warnings: Vec::new() };
    for space in spaces {
        let listing = sessions_where(space, |_| true, |session| is_active(session, period))?;
        digest.warnings.extend(listing.warnings);
        if !listing.sessions.is_empty() {
            digest.projects.push(project(space, &listing.sessions, period));
        }
    }
    Ok(digest)
}

fn is_active(session: &Listed, period: Period) -> bool {
    let mut days = session.document.all_items().filter_map(day_of);
    let days_open = days_of(&session.document, session.date);
    // A session that was resumed after the period may have slept through it.
    let ended_in_it = period.holds(days_open.map(|(_, last)| last));
    ended_in_it || days.any(|day| period.holds(Some(day)))
}

/// `sessions` come newest first.
fn project(space: &Workspace<'_>, sessions: &[Listed], period: Period) -> Project {
    let mut project = Project { name: space.project.name(), ..Project::default() };
    project.tasks = tasks::open_in(space, sessions).into_iter().map(|task| task.text).collect();
    for (at, session) in sessions.iter().enumerate().rev() {
        let log = &session.document;
        let is_inside = |turn: &&Item| day_of(turn).is_none_or(|day| period.holds(Some(day)));
        let (inside, outside): (Vec<&Item>, Vec<&Item>) = log.turns().partition(is_inside);
        let is_outside = |text: &str| {
            let says = |turn: &&Item| turn.text.lines().last().is_some_and(|l| l.contains(text));
            outside.iter().any(says) && !inside.iter().any(says)
        };
        let commits = log.commits().filter(|commit| !is_outside(&commit.sha));
        add_new(
            &mut project.commits,
            commits.map(|it| Commit { sha: it.sha, subject: it.subject }),
        );
        let opened = log.pull_requests().filter(|url| !is_outside(url));
        add_new(&mut project.pull_requests, opened);
        project.done.push(Done { session: Origin::of(session), summary: summary(log, &inside) });

        // What a session was left with is dealt with by the next one on its branch.
        let is_latest = sessions[..at].iter().all(|newer| newer.branch != session.branch);
        let stands = |item: &&Item| is_latest || item.kind() != Some(Kind::State);
        let questions = log.items(Heading::Questions).filter(stands);
        let questions = questions.filter(|item| !body::says_none(item));
        add_new(&mut project.questions, questions.map(|item| flatten(item.content())));
        let failing = log.items(Heading::Outcomes).filter(stands).filter_map(state::failure);
        add_new(&mut project.failing, failing.map(flatten));
    }
    project
}

fn add_new<T: PartialEq>(list: &mut Vec<T>, more: impl Iterator<Item = T>) {
    for entry in more {
        if !list.contains(&entry) {
            list.push(entry);
        }
    }
}

/// What someone wrote of the session, else its reply, else its notes.
fn summary(log: &Document, turns: &[&Item]) -> String {
    let written = |is_wanted: fn(Option<Kind>) -> bool| {
        let items = log.items(Heading::WorkedOn).filter(|item| is_wanted(item.kind()));
        let texts: Vec<String> = items.map(|item| flatten(item.content())).collect();
        (!texts.is_empty()).then(|| head(&texts.join(" "), SUMMARY_CHARS).into_owned())
    };
    written(|kind| matches!(kind, None | Some(Kind::Wrap)))
        .or_else(|| telling_reply(turns))
        .or_else(|| written(|kind| !matches!(kind, Some(Kind::Turn | Kind::Draft))))
        .unwrap_or_default()
}

/// "Pushed." tells nothing: the reply to the last change does.
fn telling_reply(turns: &[&Item]) -> Option<String> {
    let told = turns.iter().map(|turn| Told::of(turn));
    let told: Vec<Told> = told.filter(|turn| !turn.reply.is_empty()).collect();
    let last = told.iter().rfind(|turn| !turn.files.is_empty()).or(told.last())?;
    Some(opening(&last.reply))
}

/// A reply's first paragraphs, as many as it takes to say something.
fn opening(reply: &str) -> String {
    const ENOUGH_CHARS: usize = 60;
    let mut text = String::new();
    for paragraph in reply.split("```").next().unwrap_or_default().split("\n\n") {
        if text.chars().count() < ENOUGH_CHARS || text.ends_with(':') {
            text = flatten(&format!("{text}\n{paragraph}"));
        }
    }
    head(text.trim_end_matches(':'), SUMMARY_CHARS).into_owned()
}

impl Digest {
    pub fn markdown(&self) -> String {
        let ends = [("since", self.period.since), ("until", self.period.until)];
        let ends = ends.map(|(word, day)| {
            day.map(|day| day.format(&format!(" {word} %a %b %-d, %Y")).to_string())
        });
        let mut text = format!("# Work{}\n", String::from_iter(ends.into_iter().flatten()));
        if self.projects.is_empty() {
            text.push_str("\nNo sessions.\n");
        }
        for project in &self.projects {
            let _ = write!(text, "\n## {}\n", inline(&project.name));
            let commits = project.commits.iter();
            let commits = commits.map(|c| format!("{} {}", code(&c.sha), inline(&c.subject)));
            let tasks = project.tasks.iter().map(|task| format!("[ ] {}", inline(task)));
            let unsettled = project.failing.iter().chain(&project.questions);
            let lists: [(&str, Vec<String>); 4] = [
                ("Done", project.done.iter().map(Done::bullet).collect()),
                ("Commits", commits.collect()),
                ("Pull requests", project.pull_requests.iter().map(|url| inline(url)).collect()),
                ("Open", tasks.chain(unsettled.map(|text| inline(text))).collect()),
            ];
            for (name, bullets) in lists.iter().filter(|(_, bullets)| !bullets.is_empty()) {
                let _ = write!(text, "\n### {name}\n\n- {}\n", bullets.join("\n- "));
            }
        }
        text
    }
}

impl Done {
    fn bullet(&self) -> String {
        let title = self.session.title.as_deref().unwrap_or("Untitled");
        let mut remarks = Vec::from_iter(self.session.branch.as_deref().map(code));
        remarks.extend(
            self.session
                .state
                .filter(|state| state.is_provisional())
                .map(|state| state.name().to_owned()),
        );
        let remarks =
            if remarks.is_empty() { String::new() } else { format!(" ({})", remarks.join(", ")) };
        // Another tool's log has no title but the start of its summary.
        match self.summary.as_str() {
            "" => format!("{}{remarks}", bold(title)),
            summary if summary.starts_with(title.trim_end_matches('…')) => {
                inline(summary) + &remarks
            }
            summary => format!("{}{remarks}: {}", bold(title), inline(summary)),
        }
    }
}
