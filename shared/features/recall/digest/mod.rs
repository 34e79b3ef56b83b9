//! A stand-up note: by project and branch, what was done, what was shipped, and what is open.

mod markdown;

use std::time::Duration;

use serde::Serialize;

use super::{Origin, Period, days_of, sessions_where, tasks};
use crate::Result;
use crate::base::text::{head, one_line};
use crate::facts::model::Commit;
use crate::log::{Document, Heading, Item, LoggedTurn, report_of};
use crate::session::Workspace;
use crate::session::catalog::{self, Listed};
use crate::session::state_now::{Fate, GitCheck};

const SUMMARY_CHARS: usize = 240;
/// For each branch.
const GIT_LIMIT: Duration = Duration::from_secs(5);

#[derive(Debug, Serialize)]
pub struct Digest {
    #[serde(flatten)]
    pub period: Period,
    pub projects: Vec<Project>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Project {
    pub name: String,
    /// Of all branches together.
    #[serde(flatten)]
    pub work: Work,
    /// The one that was worked on last comes first.
    pub branches: Vec<Branch>,
}

#[derive(Debug, Default, Serialize)]
pub struct Branch {
    pub name: Option<String>,
    /// Whether git now shows it merged or gone.
    pub fate: Option<Fate>,
    #[serde(flatten)]
    pub work: Work,
    /// The files that its sessions changed, and that git now shows uncommitted.
    pub uncommitted: Vec<String>,
    /// How many commits it has gained since its last session.
    pub commits_since: usize,
}

#[derive(Debug, Default, Serialize)]
pub struct Work {
    /// The oldest first.
    pub done: Vec<Done>,
    pub commits: Vec<Commit>,
    pub pull_requests: Vec<String>,
    pub tasks: Vec<String>,
    /// The questions and the failed commands that no later session or merge has settled.
    pub questions: Vec<String>,
    pub failing: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Done {
    #[serde(flatten)]
    pub session: Origin,
    /// The wrap-up's summary, else the start of the reply to its largest change.
    pub summary: String,
    /// How much it did, by which the sessions to show are chosen.
    #[serde(skip)]
    weight: usize,
}

/// With `branch`, of that branch alone.
pub fn digest(spaces: &[Workspace<'_>], period: Period, branch: Option<&str>) -> Result<Digest> {
    let mut digest = Digest { period, projects: Vec::new(), warnings: Vec::new() };
    // Sessions after the period are read too: they settle what it left open.
    let onwards = Period { until: None, ..period };
    for space in spaces {
        let is_wanted = |session: &Listed| session.is_on(branch) && is_active(session, onwards);
        let listing = sessions_where(space, |_| true, is_wanted)?;
        digest.warnings.extend(listing.warnings);
        let sessions = catalog::joined(space, listing.sessions)?;
        digest.projects.extend(project(space, &sessions, period));
    }
    Ok(digest)
}

fn is_active(session: &Listed, period: Period) -> bool {
    let last_day = days_of(&session.document, session.date).map(|(_, last)| last);
    // A session that was resumed after the period may have slept through it.
    let mut times = session.document.all_items().filter_map(Item::at);
    period.holds(last_day) || times.any(|time| period.holds(Some(time.date_naive())))
}

/// `sessions` come newest first.
fn project(space: &Workspace<'_>, sessions: &[Listed], period: Period) -> Option<Project> {
    let in_period: Vec<&Listed> = sessions.iter().filter(|it| is_active(it, period)).collect();
    let mut names = Vec::new();
    add_new(&mut names, in_period.iter().map(|session| &session.branch));
    let (git, open_tasks) = (GitCheck::new(space, GIT_LIMIT), tasks::open_in(space, sessions));
    let branch = |name: &Option<String>| {
        let own: Vec<&Listed> = in_period.iter().copied().filter(|it| it.branch == *name).collect();
        let mut branch = Branch { name: name.clone(), ..Branch::default() };
        for session in own.iter().rev() {
            branch.work.add_session(session, period);
            let is_its = |task: &&tasks::OpenTask| {
                (&task.session.token, &task.session.path) == (&session.token, &session.path)
            };
            branch.work.tasks.extend(open_tasks.iter().filter(is_its).map(|it| it.text.clone()));
        }
        let latest = sessions.iter().find(|session| session.branch == *name)?;
        branch.check(&git, latest, &own, period);
        Some(branch)
    };
    let branches: Vec<Branch> = names.into_iter().filter_map(branch).collect();
    let mut work = Work::default();
    branches.iter().rev().for_each(|branch| work.add(&branch.work));
    work.done.sort_by_key(|done| {
        let is_it =
            |it: &Listed| (&it.token, &it.path) == (&done.session.token, &done.session.path);
        std::cmp::Reverse(sessions.iter().position(is_it))
    });
    (!branches.is_empty()).then(|| Project { name: space.project.name(), work, branches })
}

impl Branch {
    /// Adds what its latest session left open, as far as git bears that out.
    fn check(&mut self, git: &GitCheck<'_>, latest: &Listed, own: &[&Listed], period: Period) {
        let now = git.state_now(&latest.document);
        let is_ours =
            |path: &String| own.iter().any(|it| it.document.files_changed().any(|own| own == path));
        self.uncommitted = now.uncommitted.into_iter().flatten().filter(is_ours).collect();
        (self.fate, self.commits_since) = (now.branch, now.commits.len());
        let last_day = days_of(&latest.document, latest.date).map(|(_, last)| last);
        if now.is_settled || !period.holds(last_day) {
            return;
        }
        let state = latest.document.state();
        self.work.questions.extend(state.question.map(|question| question.line()));
        self.work.failing.extend(state.failing.iter().map(
            |command| match command.result.as_str() {
                "" => format!("`{}` failed", command.text),
                result => format!("`{}` failed: `{result}`", command.text),
            },
        ));
    }
}

impl Work {
    fn add_session(&mut self, session: &Listed, period: Period) {
        let log = &session.document;
        let is_inside =
            |turn: &LoggedTurn| turn.at.is_none_or(|at| period.holds(Some(at.date_naive())));
        let (inside, outside): (Vec<_>, Vec<_>) =
            log.turns().map(LoggedTurn::read).partition(is_inside);
        // What no turn names, git found at the close.
        let is_in_period = |names: &dyn Fn(&LoggedTurn) -> bool| {
            inside.iter().any(names) || !outside.iter().any(names)
        };
        let made = |commit: &Commit| {
            let is_it =
                |own: &Commit| own.subject == commit.subject && commit.sha.starts_with(&own.sha);
            is_in_period(&|turn| turn.commits.iter().any(is_it))
        };
        let commits: Vec<Commit> = log.commits().filter(made).collect();
        let weight = commits.len() + inside.iter().map(|turn| turn.files.len()).sum::<usize>();
        add_new(&mut self.commits, commits);
        let opened = |url: &String| is_in_period(&|turn| turn.pull_requests.contains(url));
        add_new(&mut self.pull_requests, log.pull_requests().filter(opened));
        add_new(&mut self.questions, log.written_under(Heading::Questions).map(|it| one_line(&it)));
        self.done.push(Done {
            session: Origin::of(session),
            summary: summary(log, &inside),
            weight,
        });
    }

    fn add(&mut self, other: &Self) {
        self.done.extend(other.done.iter().cloned());
        add_new(&mut self.commits, other.commits.iter().cloned());
        add_new(&mut self.pull_requests, other.pull_requests.iter().cloned());
        add_new(&mut self.tasks, other.tasks.iter().cloned());
        add_new(&mut self.questions, other.questions.iter().cloned());
        add_new(&mut self.failing, other.failing.iter().cloned());
    }
}

fn add_new<T: PartialEq>(list: &mut Vec<T>, more: impl IntoIterator<Item = T>) {
    for entry in more {
        if !list.contains(&entry) {
            list.push(entry);
        }
    }
}

/// What someone wrote of the session, else what the model reported, else its notes.
fn summary(log: &Document, turns: &[LoggedTurn]) -> String {
    let notes = || log.written_under(Heading::WorkedOn).collect::<Vec<_>>().join(" ");
    let text = log.summary().or_else(|| report_of(turns)).unwrap_or_else(notes);
    head(&one_line(&text), SUMMARY_CHARS).into_owned()
}
