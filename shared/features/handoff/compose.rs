//! The text of one entry: a header that says where the work is, and a body. Pure.

use std::path::Path;

use super::git_state::GitState;
use super::plan::Plan;
use crate::base::text::one_line;
use crate::log::escape::{self, Headings, bold, code, inline};
use crate::log::{Document, Heading};

/// How many items of each kind an entry without a body lists. The session's log has them all.
const LISTED: usize = 8;

pub(crate) fn path(path: &Path) -> String {
    code(&path.to_string_lossy())
}

pub(crate) fn worktree_step(worktree: &Path) -> String {
    format!("EnterWorktree path={} before any file edit", worktree.display())
}

pub(crate) fn header(plan: Option<&Plan>, session: Option<&str>, git: Option<&GitState>) -> String {
    let mut fields = Vec::new();
    fields.extend(plan.map(|plan| ("Plan", path(&plan.path))));
    fields.push(("Session", inline(session.unwrap_or("none"))));
    if let Some(git) = git {
        let branch = inline(git.branch.as_deref().unwrap_or("detached"));
        let status = git.status.as_ref().map_or_else(
            || "unknown".to_owned(),
            |(commit, dirty)| format!("{commit}, {dirty} uncommitted file(s)"),
        );
        fields.push(("Git", format!("{branch} @ {status}")));
        if let Some(worktree) = &git.worktree {
            fields.push(("Worktree", path(worktree)));
            fields.push(("Branch", branch));
            fields.push(("Primary", path(&git.primary)));
            fields.push(("Resume", inline(&worktree_step(worktree))));
        }
    }
    fields.iter().map(|(name, value)| format!("**{name}**: {value}\n")).collect()
}

/// A body that someone wrote, as Markdown that stays in its place.
pub(crate) fn escaped(text: &str) -> Vec<String> {
    // The label is the document's only top-level heading.
    let demote = |piece: String| if piece.starts_with("# ") { format!("#{piece}") } else { piece };
    escape::pieces(text, Headings::Keep).into_iter().map(demote).collect()
}

/// The pieces of a body, joined, with the plan first under Related.
pub(crate) fn with_plan(pieces: &[String], plan: Option<&Plan>) -> String {
    let mut pieces = pieces.to_vec();
    if let Some(plan) = plan {
        let is_related = |piece: &String| {
            let name = piece.trim_matches(|c: char| !c.is_alphanumeric());
            piece.starts_with('#') && name.eq_ignore_ascii_case("related")
        };
        let heading = pieces.iter().position(is_related).unwrap_or_else(|| {
            pieces.extend(["", "## Related", ""].map(str::to_owned));
            pieces.len() - 2
        });
        let mut related = pieces.split_off(heading + 1);
        let (line, name) = (format!("- Plan: {}", path(&plan.path)), plan.path.to_string_lossy());
        related.retain(|piece| piece.replace('`', "") != format!("- Plan: {name}"));
        related.insert(usize::from(related.first().is_some_and(String::is_empty)), line);
        pieces.extend(related);
    }
    pieces.join("\n").trim_matches('\n').to_owned()
}

/// What stands in for a body: the plan's and the session's own facts.
pub(crate) fn facts(plan: Option<&Plan>, session: &Document) -> Vec<String> {
    let contents = |heading| session.items(heading).map(|item| one_line(item.content()));
    let asked = session.logged_turns().map(|turn| turn.title);
    let mut completed = latest(asked.map(|text| format!("Asked: {}", inline(&text))));
    let commits =
        session.commits().map(|it| format!("Committed {} {}", code(&it.sha), inline(&it.subject)));
    completed.extend(latest(commits));
    let files = latest(session.files_changed().map(code));
    completed.extend((!files.is_empty()).then(|| format!("Changed {}", files.join(", "))));
    completed.extend(session.checks_and_changes().map(|state| inline(&state)));

    let mut next: Vec<_> =
        plan.iter().flat_map(|plan| &plan.unchecked).map(|item| format!("[ ] {item}")).collect();
    for task in session.open_tasks().map(|task| format!("[ ] {}", task.text)) {
        if !next.contains(&task) {
            next.push(task);
        }
    }
    next.extend(latest(contents(Heading::Questions)));

    let kept = |text: &String| text.starts_with("Memory ") || text.starts_with("Pull request ");
    let sections = [
        ("Completed", completed),
        ("Decisions", latest(contents(Heading::Decisions))),
        ("Next", next),
        ("Related", contents(Heading::References).filter(kept).collect()),
    ];
    let title = plan.and_then(|plan| plan.title.as_deref());
    let mut text = match title {
        Some(title) => format!("Saved without a body, while following the plan {}.\n", bold(title)),
        None => "Saved without a body.\n".to_owned(),
    };
    for (name, items) in sections.iter().filter(|(_, items)| !items.is_empty()) {
        text += &format!("\n## {name}\n\n");
        text.extend(items.iter().map(|item| format!("- {item}\n")));
    }
    text.lines().map(str::to_owned).collect()
}

fn latest(items: impl Iterator<Item = String>) -> Vec<String> {
    let mut items: Vec<_> = items.collect();
    let earlier = items.len().saturating_sub(LISTED);
    items.splice(
        ..earlier,
        (earlier > 0).then(|| format!("({earlier} earlier in the session's log)")),
    );
    items
}
