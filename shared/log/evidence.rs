//! A turn's facts as the items of each section, and the lists of files and references read back.

use std::fmt;

use super::escape::{code, inline, split_code, unescape};
use super::{Document, Heading, Item, Kind, Mark, command, commit, decision, task, turn};
use crate::facts::model::{Commit, Reference, Repository, Turn};

const COMMIT: &str = "Commit ";
const DROPPED: &str = "Dropped commit ";
const PULL_REQUEST: &str = "Pull request ";
const PLAN: &str = "Plan ";
const MEMORY: &str = "Memory ";

/// All that one turn adds to a checkpoint.
pub fn of_turn(facts: &Turn) -> Document {
    let mut document = Document::default();
    add_turn(&mut document, facts);
    document
}

/// Adds the items of [`of_turn`] without looking for repeats, and gives the bytes of their texts.
pub(crate) fn add_turn(document: &mut Document, facts: &Turn) -> usize {
    let mut bytes = 0;
    let mut add = |heading: Heading, item: Item| {
        bytes += item.text.len();
        document.push(heading, item);
    };
    add(Heading::WorkedOn, turn::write(facts));
    for todo in &facts.tasks {
        let mark = todo.is_repeat.then(|| Mark::of(Kind::Repeat));
        add(Heading::Actions, Item { text: task::write(todo), mark });
    }
    for made in &facts.decisions {
        add(Heading::Decisions, decision::write(made, &facts.id));
    }
    let mut bullet = |heading, label: &str, text: String| {
        add(heading, Item::plain(format!("- {label}{text}")));
    };
    facts.files.iter().for_each(|file| bullet(Heading::Files, "", code(&file.shown)));
    facts.commands.iter().for_each(|run| bullet(Heading::Commands, "", command::write(run)));
    for text in commit_bullets(&facts.commits, &facts.dropped_commits) {
        bullet(Heading::References, "", text);
    }
    for url in &facts.pull_requests {
        bullet(Heading::References, PULL_REQUEST, inline(url));
    }
    for reference in &facts.references {
        match reference {
            Reference::Plan(path) => bullet(Heading::References, PLAN, code(path)),
            Reference::Memory(path) => bullet(Heading::References, MEMORY, code(path)),
            Reference::Url(text) | Reference::Ticket(text) => {
                bullet(Heading::References, "", inline(text));
            }
            Reference::Server(host) => bullet(Heading::Servers, "", code(host)),
        }
    }
    bytes
}

/// The files and commits that git knows of. A merge leaves out those that a turn has listed.
pub(super) fn of_repository(git: &Repository) -> Document {
    let mut document = Document::default();
    for path in &git.changed {
        document.push(Heading::Files, Item::plain(format!("- {}", code(path))));
    }
    for text in commit_bullets(&git.commits, &git.dropped_commits) {
        document.push(Heading::References, Item::plain(format!("- {text}")));
    }
    document
}

/// The dropped ones come first, since a commit that stays may have the subject of one.
fn commit_bullets(made: &[Commit], dropped: &[Commit]) -> Vec<String> {
    let kept = made.iter().filter(|made| !dropped.iter().any(|gone| made.covers(gone)));
    let dropped = dropped.iter().map(|gone| Listed { commit: gone.clone(), is_dropped: true });
    let kept = kept.map(|made| Listed { commit: made.clone(), is_dropped: false });
    dropped.chain(kept).map(|listed| listed.to_string()).collect()
}

/// A commit under References.
#[derive(PartialEq)]
pub(super) struct Listed {
    pub commit: Commit,
    pub is_dropped: bool,
}

impl Listed {
    /// None too if someone has added lines to the bullet.
    pub(super) fn read(item: &Item) -> Option<Self> {
        let line = Some(item.content()).filter(|text| !text.contains('\n'))?;
        let dropped = line.strip_prefix(DROPPED);
        let commit = commit::read(dropped.or(line.strip_prefix(COMMIT))?)?;
        Some(Self { commit, is_dropped: dropped.is_some() })
    }
}

impl fmt::Display for Listed {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let label = if self.is_dropped { DROPPED } else { COMMIT };
        write!(out, "{label}{}", commit::write(&self.commit))
    }
}

impl Document {
    pub fn files_changed(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.items(Heading::Files)
            .map(Item::content)
            .map(|text| split_code(text).map_or(text, |(path, _)| path))
    }

    /// Without those that were dropped.
    pub fn commits(&self) -> impl DoubleEndedIterator<Item = Commit> {
        self.references(COMMIT).filter_map(commit::read)
    }

    pub fn pull_requests(&self) -> impl DoubleEndedIterator<Item = String> {
        self.references(PULL_REQUEST).map(unescape)
    }

    /// The plan files that the session wrote or followed.
    pub fn plans(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.references(PLAN).filter_map(|text| Some(split_code(text)?.0))
    }

    /// The memory files that the session wrote.
    pub fn memories(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.references(MEMORY).filter_map(|text| Some(split_code(text)?.0))
    }

    fn references(&self, label: &'static str) -> impl DoubleEndedIterator<Item = &str> {
        self.items(Heading::References).filter_map(move |item| item.content().strip_prefix(label))
    }
}
