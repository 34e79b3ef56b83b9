//! What the recall commands show alike.

use std::io::IsTerminal;
use std::ops::Range;

use anstyle::AnsiColor;
use chrono::NaiveDate;
use unicode_width::UnicodeWidthStr;
use wrapup::base::text::{head, one_line};
use wrapup::features::recall::Origin;

use crate::output::{plain, styled};

const COLUMNS: usize = 80;

pub fn short(text: &str, max: usize) -> String {
    head(&one_line(&plain(text)), max).into_owned()
}

pub fn date(date: Option<NaiveDate>) -> String {
    let text = date.map_or_else(|| "undated".to_owned(), |date| date.to_string());
    styled(AnsiColor::Cyan.on_default(), text)
}

pub fn title(session: &Origin) -> String {
    short(session.title.as_deref().unwrap_or("(untitled)"), 66)
}

/// A name that `wrapup show` takes.
pub fn name(session: &Origin) -> Option<String> {
    let file = || Some(session.path.as_ref()?.file_stem()?.to_string_lossy().into_owned());
    session.token.clone().or_else(file)
}

/// The project, the branch, a state worth knowing of, and the session's name.
pub fn whereabouts(session: &Origin, with_project: bool) -> Vec<String> {
    let parts = [
        with_project.then(|| session.project.clone()),
        session.branch.clone(),
        session.state.filter(|state| state.is_provisional()).map(|state| state.name().to_owned()),
        name(session),
    ];
    parts.into_iter().flatten().map(|part| short(&part, 40)).collect()
}

/// Where to break one line of text for a terminal. For a pipe it stays whole.
pub fn lines(text: &str, indent: usize) -> Vec<Range<usize>> {
    let room = if std::io::stdout().is_terminal() { COLUMNS - indent } else { usize::MAX };
    let (mut lines, mut start, mut end, mut width) = (Vec::new(), 0, 0, 0);
    for word in text.split_inclusive(' ') {
        if width > 0 && width + word.trim_end().width() > room {
            lines.push(start..end - 1);
            (start, width) = (end, 0);
        }
        (end, width) = (end + word.len(), width + word.width());
    }
    lines.push(start..end);
    lines
}
