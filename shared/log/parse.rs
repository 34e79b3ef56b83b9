//! Splits Markdown into sections and items by its lines, so that the text itself is never
//! re-rendered. A fence left open is closed, lest it swallow what is merged in after it.

use std::borrow::Cow;
use std::path::Path;

use super::item::shape_of;
use super::syntax::Fences;
use super::{BOUNDARY, Document, Frontmatter, Item, Mark, Section, Shape, heading};
use crate::{Error, Result};

/// Memory grows with the items, and a merge's time with the square of the sections.
const MAX_LINES: usize = 1_000_000;
const MAX_SECTIONS: usize = 2000;

/// Refuses a text from `path` that is past the limits on its parts.
pub fn check_limits(path: &Path, text: &str) -> Result<()> {
    let bytes = text.as_bytes();
    let passed = if memchr::memchr_iter(b'\n', bytes).count() > MAX_LINES {
        format!("{MAX_LINES} lines")
    } else if memchr::memmem::find_iter(bytes, "\n## ").count() > MAX_SECTIONS {
        format!("{MAX_SECTIONS} sections")
    } else {
        return Ok(());
    };
    Err(Error::bad_file(path, format!("it is past the limit of {passed}"), "split or shorten it"))
}

pub(super) fn document(text: &str) -> Document {
    let (front, body) = Frontmatter::split(text);
    let mut parser =
        Parser { document: Document { front, ..Document::default() }, ..Parser::default() };
    let mut fences = Fences::default();
    for line in body.split_terminator('\n').map(|line| line.strip_suffix('\r').unwrap_or(line)) {
        if fences.inside(line) {
            parser.extend(line);
        } else {
            parser.line(line);
        }
    }
    if let Some(fence) = fences.open {
        parser.extend(&fence.closing_line());
    }
    parser.finish_item();
    parser.document
}

/// Whether a line belongs to the item before it, even across a blank line.
pub(super) fn continues(item: &Item, shape: Shape, line: &str) -> bool {
    match (shape, heading::split(line)) {
        (Shape::Block, Some((level @ 3.., _))) => level > 3 && !item.text.starts_with("####"),
        (Shape::Block, _) => true,
        (Shape::Prose, _) if item.mark.is_some() && line.starts_with('>') => true,
        _ => line.starts_with([' ', '\t']),
    }
}

/// A mark that an edit left without its item is indented, lest it pass for another's once merged.
fn disarmed(line: &str) -> Cow<'_, str> {
    if Mark::parse(line).is_some() { format!(" {line}").into() } else { line.into() }
}

#[derive(Default)]
struct Parser {
    document: Document,
    item: Option<(Item, Shape)>,
    /// Blank lines since the item's last line.
    blanks: usize,
    /// The item has only its first paragraph so far, so a mark may follow.
    in_first_paragraph: bool,
}

impl Parser {
    fn line(&mut self, line: &str) {
        if line.trim_end().is_empty() {
            self.blanks += 1;
        } else if let Some((2, name)) = heading::split(line) {
            self.finish_item();
            self.document.sections.push(Section::named(name));
        } else if line.trim_end() == BOUNDARY {
            self.finish_item();
        } else if self.take_mark(line) {
            self.in_first_paragraph = false;
        } else if self.belongs_to_item(line) {
            self.extend(&disarmed(line));
        } else {
            self.start_item(&disarmed(line));
        }
    }

    fn take_mark(&mut self, line: &str) -> bool {
        match &mut self.item {
            Some((item, shape))
                if self.in_first_paragraph && item.mark.is_none() && *shape != Shape::Bullet =>
            {
                item.mark = Mark::parse(line);
                item.mark.is_some()
            }
            _ => false,
        }
    }

    fn belongs_to_item(&self, line: &str) -> bool {
        let Some((item, shape)) = &self.item else { return false };
        continues(item, *shape, line) || (self.blanks == 0 && shape_of(line) == Shape::Prose)
    }

    fn start_item(&mut self, line: &str) {
        self.finish_item();
        let (text, mark) = Mark::split_off(line);
        self.item = Some((Item { text: text.to_owned(), mark }, shape_of(text)));
        (self.blanks, self.in_first_paragraph) = (0, true);
    }

    fn extend(&mut self, line: &str) {
        let Some((item, shape)) = &mut self.item else { return self.start_item(line) };
        self.in_first_paragraph &= self.blanks == 0 && *shape == Shape::Prose;
        item.text.extend(std::iter::repeat_n('\n', std::mem::take(&mut self.blanks) + 1));
        item.text.push_str(line);
    }

    fn finish_item(&mut self) {
        let Some((item, _)) = self.item.take() else { return };
        match self.document.sections.last_mut() {
            Some(section) => section.push(item),
            None => self.document.preamble.push(item),
        }
    }
}
