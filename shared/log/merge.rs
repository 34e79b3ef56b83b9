//! Merges documents, and checks that one holds another.
//!
//! Invariant: what a person or a model wrote is never dropped unless it is a repeat. Only text
//! that wrapup generated, and nobody has edited, gives way to a later version of itself.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use super::item::significant_lines;
use super::task::{self, Task};
use super::{Document, Heading, Item, Kind, Section, Shape, command, evidence, removed};

/// What makes two items of one section the same item.
#[derive(PartialEq, Eq, Hash)]
enum Identity<'a> {
    Turn(&'a str),
    Task(String),
    Command(String),
    /// By its subject, since a quiet commit gets its hash only at the close.
    Commit(String),
    Text(String),
}

fn identity(section: Option<Heading>, item: &Item) -> Identity<'_> {
    if let (Some(Kind::Turn), Some(id)) = (item.kind(), item.id()) {
        Identity::Turn(id)
    } else if let Some((task, _)) = task_of(item) {
        Identity::Task(task.identity())
    } else if let Some(command) =
        (section == Some(Heading::Commands)).then(|| command::replaceable(item)).flatten()
    {
        Identity::Command(command)
    } else if let Some(listed) = evidence::Listed::read(item) {
        Identity::Commit(listed.commit.subject)
    } else {
        Identity::Text(wording(item))
    }
}

/// A task's own line, and the details that are indented under it.
fn task_of(item: &Item) -> Option<(Task<'_>, String)> {
    let line = item.first_line();
    Some((Task::parse(line)?, significant_lines(&item.text[line.len()..])))
}

fn wording(item: &Item) -> String {
    significant_lines(item.content())
}

fn is_replaceable_state(item: &Item) -> bool {
    item.kind() == Some(Kind::State) && item.is_pristine()
}

impl Document {
    /// The revision of the state that this document describes, if it describes one.
    pub fn state_rev(&self) -> Option<u64> {
        self.all_items().filter(|item| item.kind() == Some(Kind::State)).map(Item::rev).max()
    }

    /// Merges in the content of some documents, oldest first. Frontmatter is not touched.
    pub fn merge(&mut self, sources: impl IntoIterator<Item = Self>) {
        let mut sources: Vec<Self> =
            sources.into_iter().map(Self::with_preamble_as_content).collect();
        let revs = std::iter::once(self.state_rev()).chain(sources.iter().map(Self::state_rev));
        let (latest, _) = revs.enumerate().max_by_key(|(_, rev)| *rev).unwrap_or_default();
        for (index, document) in std::iter::once(&mut *self).chain(&mut sources).enumerate() {
            if index != latest {
                document.retire_state();
            }
        }
        let placed: HashSet<String> =
            self.turns().filter_map(Item::id).map(str::to_owned).collect();
        let mut indexes: HashMap<Result<Heading, String>, Index> = HashMap::new();
        for source in sources.into_iter().flat_map(|source| source.sections) {
            let at = self.place_section(&source.name, source.known);
            let target = &mut self.sections[at];
            target.blocks.reserve(source.blocks.len());
            let index = indexes.entry(target.key()).or_insert_with(|| Index::of(target));
            source.loose.into_iter().chain(source.blocks).for_each(|item| index.add(target, item));
        }
        // A state comes last, so that where it stands does not depend on how often it was replaced.
        for section in &mut self.sections {
            section.loose.sort_by_key(|item| item.kind() == Some(Kind::State));
            put_in_order(&mut section.blocks, &placed);
        }
    }

    /// Drops a state that a later one replaces. What someone edited stays, as their own text.
    fn retire_state(&mut self) {
        for section in &mut self.sections {
            section.loose.retain(|item| !is_replaceable_state(item));
            section
                .loose
                .iter_mut()
                .filter(|item| item.kind() == Some(Kind::State))
                .for_each(Item::disown);
        }
    }

    /// Text above a source's first section belongs to its story.
    fn with_preamble_as_content(mut self) -> Self {
        if !self.preamble.is_empty() {
            let mut story = Section::named(Heading::WorkedOn.title());
            std::mem::take(&mut self.preamble).into_iter().for_each(|item| story.push(item));
            self.sections.insert(0, story);
        }
        self
    }

    /// The first item of the sources that this document does not hold, in any version.
    pub fn first_missing<'a>(
        &self,
        sources: impl IntoIterator<Item = &'a Self>,
    ) -> Option<&'a Item> {
        let changed = sources
            .into_iter()
            .filter(|source| !(source.preamble.is_empty() && self.holds_verbatim(source)));
        self.first_not_held(changed.flat_map(|source| {
            source.preamble.iter().map(|item| (None, item)).chain(source.placed_items())
        }))
    }

    /// The first item in the sections of `written` that this reading of it does not hold.
    pub(crate) fn first_lost<'a>(&self, written: &'a Self) -> Option<&'a Item> {
        (!self.holds_verbatim(written)).then(|| self.first_not_held(written.placed_items()))?
    }

    fn first_not_held<'a>(
        &self,
        items: impl Iterator<Item = (Option<Heading>, &'a Item)>,
    ) -> Option<&'a Item> {
        let mut items = items.peekable();
        items.peek()?;
        let wordings: HashSet<String> = self.all_items().map(wording).collect();
        let mut revs: HashMap<Identity, u64> = HashMap::new();
        for (known, item) in self.placed_items() {
            let rev = revs.entry(identity(known, item)).or_default();
            *rev = item.rev().max(*rev);
        }
        revs.extend(self.closed_todos().map(|task| (Identity::Task(task.identity()), 0)));
        let state_rev = self.state_rev();
        let details: HashSet<String> =
            self.all_items().filter_map(task_of).map(|(_, details)| details).collect();
        let has_details = |item: &Item| {
            task_of(item).is_none_or(|(_, own)| own.is_empty() || details.contains(&own))
        };
        let holds = |known: Option<Heading>, item: &Item| {
            let superseded = || match identity(known, item) {
                _ if is_replaceable_state(item) => state_rev >= Some(item.rev()),
                turn @ Identity::Turn(_) => {
                    item.is_pristine() && revs.get(&turn) >= Some(&item.rev())
                }
                // It is made of the other items.
                _ if item.kind() == Some(Kind::Header) && item.is_pristine() => true,
                // An earlier turn stored it, and only a person can have taken it out.
                _ if item.kind() == Some(Kind::Repeat) => true,
                Identity::Text(_) => self.all_items().any(|own| removed::stands_for(own, item)),
                Identity::Commit(_) => self.all_items().any(|own| covers_commit(own, item)),
                other => revs.contains_key(&other) && has_details(item),
            };
            let has_its_id =
                || item.kind() != Some(Kind::Turn) || revs.contains_key(&identity(known, item));
            (wordings.contains(&wording(item)) && has_its_id()) || superseded()
        };
        items.find(|(known, item)| !holds(*known, item)).map(|(_, item)| item)
    }

    /// Whether the source's sections are all here unchanged and in order, which is quick to see.
    fn holds_verbatim(&self, source: &Self) -> bool {
        let mut own = self.all_items();
        source.all_items().all(|item| own.any(|own| own == item))
    }

    fn placed_items(&self) -> impl Iterator<Item = (Option<Heading>, &Item)> {
        self.sections.iter().flat_map(|section| section.items().map(|item| (section.known, item)))
    }
}

/// Moves a turn that comes late, as after a rollback, to before the turns that followed it. Those
/// that were `placed` already stay as a person may have arranged them.
fn put_in_order(blocks: &mut [Item], placed: &HashSet<String>) {
    let is_turn = |item: &Item| item.kind() == Some(Kind::Turn);
    let mut latest = 0;
    for at in 0..blocks.len() {
        let (turn, rev) = (&blocks[at], blocks[at].rev());
        if !is_turn(turn) {
            continue;
        }
        if rev < latest && turn.id().is_some_and(|id| !placed.contains(id)) {
            let next = blocks.iter().position(|other| is_turn(other) && other.rev() > rev);
            blocks[next.unwrap_or(at)..=at].rotate_right(1);
        }
        latest = latest.max(rev);
    }
}

/// Where each item of a section is, by a hash of its identity.
#[derive(Default)]
struct Index {
    hasher: RandomState,
    /// The hash, whether the item is among the blocks, and its position.
    places: BTreeSet<(u64, bool, usize)>,
}

impl Index {
    fn of(section: &Section) -> Self {
        let mut index = Self::default();
        for (is_block, items) in [(false, &section.loose), (true, &section.blocks)] {
            for (at, item) in
                items.iter().enumerate().filter(|(_, item)| item.kind() != Some(Kind::State))
            {
                let hash = index.hasher.hash_one(identity(section.known, item));
                index.places.insert((hash, is_block, at));
            }
        }
        index
    }

    fn add(&mut self, section: &mut Section, new: Item) {
        if new.kind() == Some(Kind::State) {
            return section.push(new);
        }
        let own = identity(section.known, &new);
        let hash = self.hasher.hash_one(&own);
        let (mut absorbed, mut displaced) = (false, Vec::new());
        for &(_, is_block, at) in self.places.range((hash, false, 0)..(hash, true, usize::MAX)) {
            let old = &mut if is_block { &mut section.blocks } else { &mut section.loose }[at];
            absorbed |= match own {
                // Only the hashes are the same.
                _ if *old != new && identity(section.known, old) != own => false,
                Identity::Turn(_) => {
                    displaced.extend(update_turn(old, &new));
                    true
                }
                Identity::Task(_) => update_task(old, &new),
                Identity::Command(_) => {
                    old.text.clone_from(&new.text);
                    true
                }
                Identity::Commit(_) => update_commit(old, &new),
                // The same words under another kind are a second entry, so that both kinds survive.
                Identity::Text(_) => {
                    new.mark.is_none()
                        || old.mark.get_or_insert_with(|| mark_of(&new)).kind == mark_of(&new).kind
                }
            };
        }
        if !absorbed {
            let is_block = new.shape() == Shape::Block;
            let at = if is_block { section.blocks.len() } else { section.loose.len() };
            self.places.insert((hash, is_block, at));
            section.push(new);
        }
        displaced.into_iter().for_each(|item| self.add(section, item));
    }
}

fn mark_of(item: &Item) -> super::Mark {
    item.mark.clone().unwrap_or_else(|| super::Mark::of(Kind::Other))
}

/// Keeps the later version of a turn, and returns the other one if someone had edited it.
fn update_turn(old: &mut Item, new: &Item) -> Option<Item> {
    let rev = old.rev().max(new.rev());
    let same_origin = mark_of(old).sum == mark_of(new).sum;
    let new_wins = if same_origin { old.is_pristine() } else { new.rev() >= old.rev() };
    let mut loser = if new_wins { std::mem::replace(old, new.clone()) } else { new.clone() };
    old.mark.iter_mut().for_each(|mark| mark.rev = rev);
    if loser.is_pristine() {
        return None;
    }
    if wording(&loser) == wording(old) {
        // These words are now a person's too, and must outlast a later version.
        old.mark.iter_mut().for_each(|mark| mark.sum = mark_of(&loser).sum);
        return None;
    }
    loser.disown();
    Some(loser)
}

/// Whether both bullets name one commit, and the first has at least as much of its hash.
fn covers_commit(longer: &Item, shorter: &Item) -> bool {
    let both = evidence::Listed::read(longer).zip(evidence::Listed::read(shorter));
    both.is_some_and(|(longer, shorter)| longer.commit.covers(&shorter.commit))
}

/// Says whether the bullets name one commit, and keeps its longer hash and its later fate.
fn update_commit(old: &mut Item, new: &Item) -> bool {
    let both = evidence::Listed::read(old).zip(evidence::Listed::read(new));
    let Some((was, now)) = both else { return false };
    // A quiet commit with the subject of a dropped one is a new attempt.
    let is_new_attempt = was.is_dropped && !now.is_dropped && now.commit.sha.is_empty();
    let commit = if now.commit.covers(&was.commit) {
        &now.commit
    } else if was.commit.covers(&now.commit) && !is_new_attempt {
        &was.commit
    } else {
        return false;
    };
    let merged = evidence::Listed { commit: commit.clone(), ..now };
    if merged != was {
        old.text = format!("- {merged}");
    }
    true
}

/// Gives a task its later state. One with another due date or other details is kept beside it.
fn update_task(old: &mut Item, new: &Item) -> bool {
    let (Some((was, had)), Some((now, has))) = (task_of(old), task_of(new)) else { return false };
    let loses_date = was.due().is_some() && was.due() != now.due();
    let loses_details = !had.is_empty() && had != has;
    let only_sign = loses_date || loses_details;
    if only_sign
        && ((now.due().is_some() && now.due() != was.due()) || (!has.is_empty() && has != had))
    {
        if was.is_open() && !now.is_open() {
            old.text = task::with_sign(&old.text, now.sign);
        }
        return false;
    }
    // Going stale is only wrapup's guess, and does not reopen what a person has ticked.
    if was.is_open() || !now.stale {
        old.text = if only_sign { task::with_sign(&old.text, now.sign) } else { new.text.clone() };
    }
    if new.kind() != Some(Kind::Repeat) {
        old.mark.take_if(|mark| mark.kind == Kind::Repeat);
        old.mark = old.mark.take().or_else(|| new.mark.clone());
    }
    true
}
