//! The Markdown of checkpoints, logs and snapshots. Nothing here touches a file.
//!
//! A [`Document`] is frontmatter, a preamble and sections of [`Item`]s. Any text parses, and
//! rendering keeps every line that is not blank, so people may edit these files freely.
//!
//! Only this module knows the wording and the keys. Each part has its reader beside its writer, and
//! callers get typed values: [`LoggedTurn`], [`LoggedState`], [`Frontmatter`]'s methods.

mod achieved;
pub mod body;
mod checks;
mod command;
mod commit;
mod consumed;
mod decision;
mod ending;
pub mod escape;
pub mod evidence;
mod frontmatter;
mod header;
mod heading;
mod item;
mod key_sets;
mod merge;
pub mod note;
mod parse;
mod plain;
mod prose;
mod question;
mod quote;
mod remarks;
mod removed;
#[cfg(test)]
mod round_trip;
mod searchable;
pub mod session_log;
pub mod state;
mod syntax;
pub mod task;
#[cfg(test)]
mod tests;
mod turn;

use std::fmt;

pub use achieved::{opening, report_of, write_commits};
pub use checks::{LoggedCheck, Paths};
pub use command::LoggedCommand;
pub use decision::LoggedDecision;
pub use frontmatter::{FileKind, Frontmatter, SnapshotKeys};
pub use heading::Heading;
pub use item::{Item, Kind, Mark, Shape, without_marks};
pub use parse::check_limits;
pub use plain::{plain_line, plain_text};
pub(crate) use prose::STANDING_SIGNS;
pub use prose::{LoggedNote, may_hold_notes_or_tasks};
pub use question::Question;
pub use removed::{keep_removed_out, without_removed};
pub use searchable::{body_and_day, fold_label, is_fold_tag};
pub use session_log::Status;
pub use state::LoggedState;
pub use task::Task;
pub use turn::LoggedTurn;

/// The version stamped into everything that wrapup stores. A higher one is left untouched.
pub const FORMAT: u32 = 1;

/// An empty comment, which keeps an item from reading as a part of the one before it.
const BOUNDARY: &str = "<!-- -->";

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Document {
    pub front: Frontmatter,
    /// What stands before the first section: markers, the title, the header.
    pub preamble: Vec<Item>,
    pub sections: Vec<Section>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Section {
    /// The heading as written.
    pub name: String,
    pub known: Option<Heading>,
    /// Paragraphs and bullets.
    pub loose: Vec<Item>,
    /// What follows them under `###` headings, such as turns.
    pub blocks: Vec<Item>,
}

impl Section {
    fn named(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            known: Heading::recognize(name),
            loose: Vec::new(),
            blocks: Vec::new(),
        }
    }

    pub fn items(&self) -> impl DoubleEndedIterator<Item = &Item> {
        self.loose.iter().chain(&self.blocks)
    }

    fn push(&mut self, item: Item) {
        if item.shape() == Shape::Block { &mut self.blocks } else { &mut self.loose }.push(item);
    }

    fn is_empty(&self) -> bool {
        self.loose.is_empty() && self.blocks.is_empty()
    }

    /// The same for every spelling of one section.
    fn key(&self) -> Result<Heading, String> {
        self.known.ok_or_else(|| self.name.to_lowercase())
    }
}

impl Document {
    /// Parses text that has LF line ends.
    pub fn parse(text: &str) -> Self {
        parse::document(text)
    }

    /// The items under a heading, in any of its spellings.
    pub fn items(&self, heading: Heading) -> impl DoubleEndedIterator<Item = &Item> {
        self.sections
            .iter()
            .filter(move |section| section.known == Some(heading))
            .flat_map(Section::items)
    }

    pub fn all_items(&self) -> impl DoubleEndedIterator<Item = &Item> {
        self.sections.iter().flat_map(Section::items)
    }

    pub fn turns(&self) -> impl DoubleEndedIterator<Item = &Item> {
        self.all_items().filter(|item| item.kind() == Some(Kind::Turn))
    }

    /// Adds an item at the end of its section, without looking for a repeat.
    pub fn push(&mut self, heading: Heading, item: Item) {
        let at = self.place_section(heading.title(), Some(heading));
        self.sections[at].push(item);
    }

    fn items_mut(&mut self) -> impl Iterator<Item = &mut Item> {
        self.sections.iter_mut().flat_map(|it| it.loose.iter_mut().chain(&mut it.blocks))
    }

    /// Keeps only some of the paragraphs and bullets under a heading.
    fn retain(&mut self, heading: Heading, keep: impl Fn(&Item) -> bool) {
        let sections = self.sections.iter_mut().filter(|section| section.known == Some(heading));
        sections.for_each(|section| section.loose.retain(&keep));
    }

    /// The index of a section, which is added in its usual place if it is missing.
    fn place_section(&mut self, name: &str, known: Option<Heading>) -> usize {
        let same = |section: &Section| {
            section.known == known
                && (known.is_some() || section.name.to_lowercase() == name.to_lowercase())
        };
        self.sections.iter().position(same).unwrap_or_else(|| {
            let follows = |section: &Section| match (section.known, known) {
                (Some(other), Some(new)) => other > new,
                (Some(other), None) => other.is_evidence(),
                (None, new) => new.is_some_and(|new| !new.is_evidence()),
            };
            let at = self.sections.iter().position(follows).unwrap_or(self.sections.len());
            let name = known.map_or(name, |known| known.title()).to_owned();
            self.sections
                .insert(at, Section { name, known, loose: Vec::new(), blocks: Vec::new() });
            at
        })
    }

    /// The format that wrote this, if wrapup did.
    pub fn format(&self) -> Option<u32> {
        self.front.format()
    }

    /// Whether there is anything to keep: an item, or a heading of somebody's own.
    pub fn has_content(&self) -> bool {
        !self.preamble.is_empty()
            || self.sections.iter().any(|section| !section.is_empty() || section.known.is_none())
    }

    /// The body for a person or a model to read: no frontmatter and no marker comments.
    pub fn readable(&self) -> String {
        let mut text = String::new();
        self.write_body(&mut text, false);
        text
    }

    /// The whole file, as [`fmt::Display`] shows it.
    pub(crate) fn markdown(&self) -> String {
        let mut text = self.front.to_string();
        self.write_body(&mut text, true);
        text
    }

    fn write_body(&self, out: &mut String, marks: bool) {
        write_items(out, self.preamble.iter(), marks);
        for section in
            self.sections.iter().filter(|section| !section.is_empty() || section.known.is_none())
        {
            if !out.is_empty() {
                out.push('\n');
            }
            out.extend(["## ", &section.name, "\n"]);
            write_items(out, section.items(), marks);
        }
    }
}

impl fmt::Display for Document {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.markdown())
    }
}

fn write_items<'a>(out: &mut String, items: impl Iterator<Item = &'a Item>, marks: bool) {
    let mut previous: Option<(&Item, Shape)> = None;
    for item in items {
        let shape = item.shape();
        let in_list = shape == Shape::Bullet && matches!(previous, Some((_, Shape::Bullet)));
        if !in_list && !out.is_empty() {
            out.push('\n');
        }
        if marks
            && previous
                .is_some_and(|(before, shape)| parse::continues(before, shape, item.first_line()))
        {
            out.extend([BOUNDARY, "\n"]);
        }
        item.write(out, marks);
        previous = Some((item, shape));
    }
}
