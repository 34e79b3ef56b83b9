//! Redacts a stored document's words, and never what holds it together. Pure.
//!
//! A pattern could match a token, a hash or a date, so marks and the keys that wrapup goes by
//! are never shown to it.

use std::collections::HashMap;

use crate::base::encoding::Encoding;
use crate::features::handoff::history::History;
use crate::log::escape::map_as_typed;
use crate::log::{Document, FORMAT, Item, Shape, task};
use crate::redact::Redactor;

/// For text that wrapup wrote: its `sum` before, and after.
pub(crate) type Sums = HashMap<String, String>;

pub(crate) fn document(document: &mut Document, redactor: &Redactor, sums: &mut Sums) {
    document.clean_frontmatter(|text| redactor.redact(text).into_owned());
    for item in &mut document.preamble {
        rewrite(item, keeping(&item.text, item.title_length(), redactor), sums);
    }
    for section in &mut document.sections {
        if section.known.is_none() {
            section.name = redactor.redact(&section.name).into_owned();
        }
        for item in section.loose.iter_mut().chain(&mut section.blocks) {
            rewrite(item, keeping(&item.text, sign_length(item), redactor), sums);
        }
    }
}

fn keeping(text: &str, length: usize, redactor: &Redactor) -> String {
    let (kept, rest) = text.split_at(length);
    let clean = |text: &str| redactor.redact(text).into_owned();
    kept.to_owned() + &clean(&map_as_typed(&without_private(rest, redactor), clean))
}

/// A `<private>` span that was stored while redaction was off has its tags escaped. One that a
/// shortened heading leaves open ends with its paragraph.
fn without_private(text: &str, redactor: &Redactor) -> String {
    const OPEN: &str = r"\<private>";
    const CLOSE: &str = "</private>";
    let clean = |part: &str| {
        // With more backslashes it was a mention even as it was typed.
        if part.contains(OPEN) && text.contains(CLOSE) && !part.contains(r"\\<private>") {
            redactor.redact_typed(&part.replace(OPEN, &OPEN[1..]))
        } else {
            part.to_owned()
        }
    };
    let runs_on = |part: &str, after: &str| {
        part.rfind(OPEN) > part.rfind(CLOSE)
            && after.split(OPEN).next().is_some_and(|before_next| before_next.contains(CLOSE))
    };
    let (mut done, mut start) = (String::new(), 0);
    for (at, gap) in text.match_indices("\n\n") {
        if !runs_on(&text[start..at], &text[at..]) {
            done.extend([&clean(&text[start..at]), gap]);
            start = at + gap.len();
        }
    }
    done + &clean(&text[start..])
}

/// How much of its start makes an item a heading, a bullet or a task.
fn sign_length(item: &Item) -> usize {
    let through = |sign: &str| item.text.find(sign).map_or(0, |at| at + sign.len());
    match item.shape() {
        Shape::Block => through(" "),
        Shape::Bullet if task::Task::parse(&item.text).is_some() => through("] "),
        _ => item.text.len() - item.content().len(),
    }
}

fn rewrite(item: &mut Item, text: String, sums: &mut Sums) {
    if text == item.text {
        return;
    }
    let sum = |item: &Item| item.mark.as_ref()?.sum.clone();
    let old = sum(item);
    item.rewrite(text);
    sums.extend(old.zip(sum(item)).filter(|(old, new)| old != new));
}

/// An edited turn is tied by its `sum` to the original in another file, and must stay so.
pub(crate) fn follow_sums(document: &mut Document, sums: &Sums) {
    let items = document.sections.iter_mut().flat_map(|section| &mut section.blocks);
    for mark in items.filter(|item| !item.is_pristine()).filter_map(|item| item.mark.as_mut()) {
        if let Some(new) = mark.sum.as_ref().and_then(|old| sums.get(old)) {
            mark.sum = Some(new.clone());
        }
    }
}

/// An entry's heading and its comment stay as they are.
pub(crate) fn history(history: &mut History, redactor: &Redactor) {
    history.head = redactor.redact(&history.head).into_owned();
    for entry in &mut history.entries {
        entry.text = keeping(&entry.text, entry.frame_length(), redactor);
    }
}

/// Whether a text still reads as the document that it was rendered from.
pub(crate) fn reads_as(text: &str, document: &Document) -> bool {
    let outline = |document: &Document| {
        let items = document.preamble.iter().chain(document.all_items());
        (document.sections.len(), items.filter_map(|item| item.mark.clone()).collect::<Vec<_>>())
    };
    outline(&Document::parse(text)) == outline(document)
}

/// A whole file's bytes redacted, unless they hold no secret or cannot safely be changed.
pub fn file(bytes: &[u8], is_labelled: bool, redactor: &Redactor) -> Option<Vec<u8>> {
    let (text, encoding) = Encoding::decode(bytes).ok()?;
    let clean = if is_labelled {
        let original = History::parse(&text);
        let mut clean = original.clone();
        history(&mut clean, redactor);
        (clean != original && original.newer_format().is_none()).then(|| clean.render())?
    } else {
        let original = Document::parse(&text);
        let mut clean = original.clone();
        document(&mut clean, redactor, &mut Sums::new());
        let is_due = clean != original && original.format().is_none_or(|format| format <= FORMAT);
        is_due.then(|| clean.to_string()).filter(|text| reads_as(text, &clean))?
    };
    Some(encoding.encode(&clean))
}
