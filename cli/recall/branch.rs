//! `wrapup branch`

use std::process::ExitCode;

use wrapup::Result;
use wrapup::base::text::count;
use wrapup::features::recall::Origin;
use wrapup::features::recall::branch::{self, Branch};
use wrapup::session::Workspace;

use super::layout::{self, short};
use crate::Context;
use crate::branch::named_or_current;
use crate::output::{FAINT, NOTICE, STRONG, styled, warn};

/// With so many entries in each list, the whole fits one screen.
const SHOWN: usize = 5;
const LINE_CHARS: usize = 110;

#[derive(clap::Args)]
pub struct Args {
    /// The branch [default: the one that is checked out]
    name: Option<String>,
}

pub fn run(args: &Args, Context { env, out }: &Context) -> Result<ExitCode> {
    let name = named_or_current(env, args.name.as_deref())?;
    let branch = branch::of(&Workspace::here(env)?, &name)?;
    branch.warnings.iter().for_each(warn);
    out.report(&branch, |branch| {
        let sessions = count(branch.sessions.len(), "session");
        say!("{} {}", styled(STRONG, &branch.name), styled(FAINT, format_args!("· {sessions}")));
        branch.goal.iter().for_each(|goal| say!("Goal: {}", short(goal, 3 * LINE_CHARS)));
        branch
            .pull_requests
            .iter()
            .take(2)
            .for_each(|url| say!("Pull request: {}", short(url, 200)));
        section("Sessions", branch.sessions.iter().map(session));
        section("Decisions", branch.decisions.iter().map(|text| short(text, LINE_CHARS)));
        let commits = branch.commits.iter().map(|it| format!("{} {}", it.sha, it.subject));
        section("Commits", commits.map(|commit| short(&commit, LINE_CHARS)));
        section("Now", now(branch).iter().map(|line| short(line, 2 * LINE_CHARS)));
        section("Open", open(branch).into_iter());
    })
}

fn section(title: &str, lines: impl ExactSizeIterator<Item = String>) {
    let more = lines.len().saturating_sub(SHOWN);
    if lines.len() > 0 {
        say!("\n{}", styled(STRONG, title));
    }
    lines.take(SHOWN).for_each(|line| say!("  {line}"));
    if more > 0 {
        say!("  {}", styled(FAINT, format_args!("and {more} more (--json has all)")));
    }
}

fn session(session: &Origin) -> String {
    let token = short(session.token.as_deref().unwrap_or_default(), 16);
    let state = session.state.map_or("", |state| state.name());
    let (date, title) = (layout::date(session.date), layout::title(session));
    format!("{date}  {}  {title}  {}", styled(FAINT, token), styled(FAINT, state))
}

fn now(branch: &Branch) -> Vec<String> {
    let now = &branch.now;
    let mut lines =
        Vec::from_iter(now.branch.as_ref().map(|fate| format!("The branch is {fate}.")));
    lines.extend(branch.ending.map(|ending| format!("The latest session: {ending}.")));
    if !now.commits.is_empty() {
        lines.push(format!("{} since the latest session.", count(now.commits.len(), "commit")));
    }
    lines.extend(now.uncommitted.as_deref().map(|paths| match paths {
        [] => "The working tree is clean.".to_owned(),
        paths => format!("Not committed ({}): {}", paths.len(), paths.join(", ")),
    }));
    lines
}

fn open(branch: &Branch) -> Vec<String> {
    let question =
        branch.question.iter().map(|it| short(&format!("Asked: {}", it.line()), 2 * LINE_CHARS));
    let since = if branch.now.changed_since.is_empty() { "" } else { "; files have changed since" };
    let failing =
        branch.failing.iter().map(|it| format!("`{}` failed{since}", short(&it.text, 70)));
    let tasks = branch.tasks.iter();
    let tasks = tasks
        .map(|task| format!("{}  {}", styled(NOTICE, &task.id), short(&task.text, LINE_CHARS)));
    question.chain(failing).chain(tasks).collect()
}
