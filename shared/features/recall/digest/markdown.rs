//! Words a digest, in as much detail as fits two screens. Pure.

use std::cmp::Reverse;

use super::{Branch, Digest, Done};
use crate::base::text::{count, head};
use crate::log::Paths;
use crate::log::escape::{bold, code, inline};

/// Two screens, and the width at which their lines are taken to wrap.
const LINES: usize = 100;
const COLUMNS: usize = 100;

/// How much is shown of each branch.
#[derive(Clone, Copy)]
struct Detail {
    sessions: usize,
    /// Without room for a summary, a branch is one bullet.
    summary_chars: usize,
    commits: usize,
    open_items: usize,
}

const DETAILS: [Detail; 5] = [
    Detail { sessions: 20, summary_chars: 240, commits: 10, open_items: 10 },
    Detail { sessions: 6, summary_chars: 120, commits: 4, open_items: 4 },
    Detail { sessions: 3, summary_chars: 100, commits: 2, open_items: 2 },
    Detail { sessions: 3, summary_chars: 0, commits: 0, open_items: 2 },
    Detail { sessions: 1, summary_chars: 0, commits: 0, open_items: 1 },
];

impl Digest {
    pub fn markdown(&self) -> String {
        let lines = |text: &str| -> usize {
            text.lines().map(|line| line.chars().count().div_ceil(COLUMNS).max(1)).sum()
        };
        let mut text = String::new();
        for detail in DETAILS {
            text = self.with(detail);
            if lines(&text) <= LINES {
                break;
            }
        }
        text
    }

    fn with(&self, detail: Detail) -> String {
        let mut text = "# Work".to_owned();
        for (word, day) in [("since", self.period.since), ("until", self.period.until)] {
            text.extend(day.map(|day| format!(" {word} {}", day.format("%a %b %-d, %Y"))));
        }
        text.push_str(if self.projects.is_empty() { "\n\nNo sessions.\n" } else { "\n" });
        for project in &self.projects {
            text += &format!("\n## {}\n", inline(&project.name));
            text.push_str(if detail.summary_chars == 0 { "\n" } else { "" });
            for branch in &project.branches {
                text += &branch.markdown(detail);
            }
        }
        text
    }
}

impl Branch {
    fn markdown(&self, detail: Detail) -> String {
        let (heading, done) = (self.heading(), self.done(detail));
        let rest = [self.shipped(detail), self.open(detail)].concat();
        if detail.summary_chars > 0 {
            format!("\n### {heading}\n- {}\n", [done, rest].concat().join("\n- "))
        } else {
            let rest = String::from_iter(rest.iter().map(|entry| format!("  - {entry}\n")));
            format!("- {heading}: {}\n{rest}", done.join("; "))
        }
    }

    fn heading(&self) -> String {
        let mut parts = vec![self.name.as_deref().map_or("No branch".to_owned(), code)];
        parts.push(count(self.work.done.len(), "session"));
        parts.extend(
            (!self.work.commits.is_empty()).then(|| count(self.work.commits.len(), "commit")),
        );
        parts.extend(self.fate.as_ref().map(|fate| inline(&fate.to_string())));
        parts.join(" · ")
    }

    /// The sessions that did most, oldest first.
    fn done(&self, detail: Detail) -> Vec<String> {
        let mut shown: Vec<(usize, &Done)> = self.work.done.iter().enumerate().collect();
        shown.sort_by_key(|(at, done)| Reverse((done.weight, *at)));
        shown.truncate(detail.sessions);
        shown.sort_by_key(|(at, _)| *at);
        let mut entries: Vec<String> = shown.iter().map(|(_, done)| done.entry(detail)).collect();
        entries.extend(more(self.work.done.len() - shown.len()));
        entries
    }

    fn shipped(&self, detail: Detail) -> Vec<String> {
        let (commits, urls) = (&self.work.commits, &self.work.pull_requests);
        let mut subjects: Vec<String> = commits.iter().map(|it| inline(&it.subject)).collect();
        subjects.dedup();
        let left_out = subjects.drain(detail.commits.min(subjects.len())..).count();
        let committed = (!subjects.is_empty()).then(|| {
            subjects.extend(more(left_out));
            format!("Committed: {}", subjects.join("; "))
        });
        let opened = (!urls.is_empty()).then(|| format!("Opened {}", inline(&urls.join(" and "))));
        committed.into_iter().chain(opened).collect()
    }

    fn open(&self, detail: Detail) -> Vec<String> {
        let cut = |text: &String| inline(&head(text, detail.summary_chars.max(80)));
        let since = (self.commits_since > 0)
            .then(|| format!(" ({} since)", count(self.commits_since, "commit")));
        let since = since.unwrap_or_default();
        let uncommitted = Some(Paths::of(&self.uncommitted)).filter(|paths| !paths.is_empty());
        let mut items =
            Vec::from_iter(uncommitted.map(|it| format!("Not committed: {}", it.markdown())));
        items.extend(self.work.questions.iter().map(|it| format!("Asked{since}: {}", cut(it))));
        let commands =
            self.work.failing.iter().map(|it| it.split_once(": `").map_or(&**it, |it| it.0));
        items.extend(commands.map(|failed| format!("At the last run{since}: {}", inline(failed))));
        items.extend(self.work.tasks.iter().map(|task| format!("[ ] {}", cut(task))));
        let left_out = items.drain(detail.open_items.min(items.len())..).count();
        if let Some(last) = items.last_mut().filter(|_| left_out > 0) {
            *last += &format!(" (and {left_out} more open)");
        }
        items
    }
}

impl Done {
    fn entry(&self, detail: Detail) -> String {
        let title = self.session.title.as_deref().unwrap_or("Untitled");
        let state = self.session.state.filter(|state| state.is_provisional());
        let remark = state.map(|state| format!(" ({})", state.name())).unwrap_or_default();
        let summary = || inline(&head(&self.summary, detail.summary_chars));
        if detail.summary_chars == 0 {
            inline(title)
        } else if self.summary.is_empty() {
            bold(title) + &remark
        } else if self.summary.starts_with(title.trim_end_matches('…')) {
            // Another tool's log has no title but the start of its summary.
            summary() + &remark
        } else {
            format!("{}{remark}: {}", bold(title), summary())
        }
    }
}

fn more(number: usize) -> Option<String> {
    (number > 0).then(|| format!("and {number} more"))
}
