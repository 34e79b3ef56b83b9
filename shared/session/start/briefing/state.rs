//! What a session left behind, and what git says of that now.

use std::path::Path;

use super::excerpt::cut;
use super::list::List;
use super::quote::{quoted, short};
use crate::base::text::{count, one_line};
use crate::facts::model::{Commit, Outcome};
use crate::log::{Document, Heading, Kind};
use crate::log::{LoggedCheck, LoggedState};
use crate::session::state_now::{MAX_COMMITS, StateNow};

/// What people and models wrote down on purpose. The summary takes up to half of `room`.
pub(super) fn written(log: &Document, now: &StateNow, room: usize) -> Vec<List> {
    let max = (room / 2).max(100);
    let summary = log.summary().map(|summary| quoted(&cut(&one_line(&summary), max, 0), max));
    // Standing notes have a line of their own, until they are retired.
    let notes = log.notes().rev().filter(|note| {
        !matches!(note.kind, Kind::Remember | Kind::Methodology)
            && !matches!(
                note.heading,
                Some(Heading::Actions | Heading::Decisions | Heading::Questions)
            )
    });
    let each = |heading| log.written_under(heading).rev().map(|text| quoted(&text, 140));
    let decisions = log.decisions().rev().filter(|decision| decision.kind.is_none());
    vec![
        List::new("Summary: ", 1, summary),
        List::new("Decided: ", 3, decisions.map(|decision| quoted(&decision.text, 140))),
        List::new("Open questions: ", 2, each(Heading::Questions).filter(|_| !now.is_settled)),
        List::new("Notes: ", 3, notes.map(|note| quoted(&note.text, 160))),
    ]
}

/// Git's answer. It comes first in the room, since it overrules the rest.
pub(super) fn now(log: &Document, now: &StateNow) -> Vec<List> {
    let commits = match now.commits.len() {
        MAX_COMMITS.. => format!("At least {MAX_COMMITS} commits since then: "),
        number => format!("{} since then: ", count(number, "commit")),
    };
    let fate = now.branch.as_ref().zip(log.front.branch()).map(|(fate, branch)| {
        let settled = if now.is_settled { ", which settles what it left open" } else { "" };
        format!("Branch {} is now {}{settled}.", short(&branch, 60), short(&fate.to_string(), 80))
    });
    let is_clean = now.uncommitted.as_ref().is_some_and(Vec::is_empty);
    vec![
        List::sentence(fate),
        List::new(&commits, 3, now.commits.iter().map(commit)),
        List::of_paths("Not committed now: ", 5, now.uncommitted.iter().flatten()),
        List::sentence(is_clean.then(|| "The working tree is clean now.".to_owned())),
    ]
}

/// What the log has of checks, commits and files.
pub(super) fn recorded(log: &Document, now: &StateNow) -> Vec<List> {
    let state = log.state();
    let failed = state.failing.len() + state.not_run_again.len();
    let is_listed = |path: &&str| now.left_uncommitted.iter().any(|left| left == path);
    let mut changed: Vec<&str> = log.files_changed().rev().filter(|it| !is_listed(it)).collect();
    changed.sort_by_key(|path| Path::new(path).has_root());
    // Git also tells of commits that the user or another session made meanwhile.
    let made: Vec<Commit> = log.logged_turns().flat_map(|turn| turn.commits).collect();
    let is_own = |it: &Commit| made.iter().any(|own| own.subject == it.subject);
    let (own, others): (Vec<_>, Vec<_>) = log.commits().rev().partition(is_own);
    vec![
        pull_requests(log),
        List::new("Checks back then: ", 2, checks(&state, now).into_iter().take(2.max(failed))),
        List::sentence(changed_after_checks(&state, now)),
        List::new("Plan file: ", 1, log.plans().next_back().map(|path| short(path, 160))),
        List::new("It committed: ", 2, own.iter().map(commit)),
        List::new("Committed while it ran: ", 2, others.iter().map(commit)),
        List::of_paths("It changed: ", 4, changed),
    ]
}

pub(super) fn pull_requests(log: &Document) -> List {
    List::new("Pull request: ", 2, log.pull_requests().rev().map(|url| short(&url, 120)))
}

fn commit(commit: &Commit) -> String {
    quoted(&commit.subject, 72)
}

fn checks(state: &LoggedState, now: &StateNow) -> Vec<String> {
    if now.is_settled {
        return Vec::new();
    }
    let failing = state.failing.iter().rev().map(|failing| (failing, ""));
    let unsure = state.not_run_again.iter().rev().map(|it| (it, ", and was not run again"));
    let failed: Vec<_> = failing.chain(unsure).collect();
    let is_other = |check: &&LoggedCheck| {
        let start = check.command.trim_end_matches('…');
        check.outcome != Outcome::Failed || !failed.iter().any(|(it, _)| it.text.starts_with(start))
    };
    let failing = failed.iter().map(|(command, since)| {
        let result = Some(&command.result).filter(|result| !result.is_empty());
        let result = result.map(|result| format!(": {}", quoted(result, 110)));
        format!("`{}` failed{since}{}", short(&command.text, 70), result.unwrap_or_default())
    });
    let others = state.checks.iter().filter(is_other).map(|check| {
        let had = if check.outcome == Outcome::Unfinished { "had " } else { "" };
        format!("`{}` {had}{}", short(&check.command, 50), check.outcome.word())
    });
    failing.chain(others).collect()
}

/// The files that no check has seen as they are.
fn changed_after_checks(state: &LoggedState, now: &StateNow) -> Option<String> {
    let last = state
        .checks
        .iter()
        .min_by_key(|check| check.changed_since.named.len() + check.changed_since.more);
    let last = last.filter(|_| !now.is_settled)?;
    let later = now.changed_since.iter().filter(|path| !last.changed_since.named.contains(path));
    let paths = last.changed_since.named.iter().chain(later);
    List::of_paths("Changed after the last check: ", 2, paths).fitted(&mut 200)
}
