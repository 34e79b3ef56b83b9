//! What a person should know about a proposed lesson before approving it.
//!
//! Invariant: a caution never stops anything. The judgment is the person's.

use std::collections::HashSet;

use super::imports::imports;
use super::learnings::{FILE_NAME, Learnings};
use super::proposal::{Addition, Proposal};
use super::workspace::Workspace;
use crate::base::git;

/// The share of three-letter runs that two lessons have in common when they resemble each other.
const RESEMBLANCE: f64 = 0.6;

pub(super) struct Cautions {
    earlier: Vec<EarlierLesson>,
}

/// A lesson that the file has, or once had.
struct EarlierLesson {
    id: String,
    lesson: String,
    /// The latest commit whose diff shows it, if it is gone.
    removed_near: Option<String>,
}

impl Cautions {
    pub(crate) fn gather(workspace: &Workspace, base: &Learnings, proposal: &Proposal) -> Self {
        let staying = base.lessons.values().filter(|old| !proposal.remove.contains(&old.id));
        let staying = staying.map(|old| EarlierLesson {
            id: old.id.clone(),
            lesson: old.lesson.clone(),
            removed_near: None,
        });
        let is_gone = |old: &EarlierLesson| {
            base.lessons.get(&old.id).is_none_or(|now| now.lesson != old.lesson)
        };
        Self { earlier: staying.chain(history(workspace).into_iter().filter(is_gone)).collect() }
    }

    pub(crate) fn about(&self, new: &Addition) -> Vec<String> {
        let mut named = HashSet::new();
        let alike = self.earlier.iter().filter(|old| {
            (old.id == new.id || resembles(&old.lesson, &new.lesson)) && named.insert(&old.id)
        });
        let mut cautions: Vec<String> = alike
            .map(|EarlierLesson { id, removed_near, .. }| match removed_near {
                Some(commit) => format!("resembles {id}, which was removed (git show {commit})"),
                None => format!("resembles the present lesson {id}"),
            })
            .collect();
        for path in imports(&new.to_lesson("").to_string()) {
            cautions.push(format!("would import the file @{path}; put that in backticks"));
        }
        let texts = new.texts().map(|(_, text)| text).concat();
        if let Some(code) = texts.chars().find(is_invisible).map(u32::from) {
            cautions.push(format!("holds the invisible character U+{code:04X}"));
        }
        cautions.into_iter().map(|caution| format!("{} {caution}", new.id)).collect()
    }
}

/// Whether a model reads what a terminal does not show. Joiners are left out: scripts need them.
fn is_invisible(c: &char) -> bool {
    matches!(c, '\u{200B}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{2069}' | '\u{FEFF}')
        || ('\u{E0000}'..='\u{E01EF}').contains(c)
}

/// Compares runs of letters and not words, so that it works without spaces and across word forms.
fn resembles(one: &str, other: &str) -> bool {
    let runs = |text: &str| {
        let letters: Vec<char> =
            text.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect();
        letters.windows(3).map(<[char]>::to_vec).collect::<HashSet<_>>()
    };
    let (ours, theirs) = (runs(one), runs(other));
    let shared = 2 * ours.intersection(&theirs).count();
    one == other || shared as f64 > RESEMBLANCE * (ours.len() + theirs.len()) as f64
}

/// Every lesson in the file's last 200 commits, newest first. Without git there are none.
fn history(workspace: &Workspace) -> Vec<EarlierLesson> {
    let log = "log -200 --format=%x00%h --patch --text --unified=5 --no-color --no-ext-diff \
               --no-textconv --no-show-signature --";
    let mut command = git::command(workspace.root());
    // A partial clone would otherwise fetch the old versions that it lacks.
    command.env("GIT_ALLOW_PROTOCOL", "").args(log.split(' ')).arg(FILE_NAME);
    let log = git::output_of(&mut command).unwrap_or_default();
    let mut found = Vec::new();
    for (commit, patch) in log.split('\0').filter_map(|entry| entry.split_once('\n')) {
        for side in ['-', '+'] {
            let mut id = "";
            for line in patch.lines().filter_map(|line| line.strip_prefix([side, ' '])) {
                id = line.strip_prefix("## ").unwrap_or(id);
                if let Some(lesson) = line.strip_prefix("Lesson: ").filter(|_| !id.is_empty()) {
                    let removed_near = Some(commit.to_owned());
                    found.push(EarlierLesson {
                        id: id.to_owned(),
                        lesson: lesson.to_owned(),
                        removed_near,
                    });
                }
            }
        }
    }
    found
}
