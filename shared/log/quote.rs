//! Long text as a block quote: folded after its start, or cut down to its start and its end.

use super::escape::{self, Headings, inline};
use crate::base::text::{count, head};

/// A quote longer than this shows its start, with the rest folded away.
const FOLD_AFTER: Size = Size { lines: 18, chars: 1600 };
const SHOWN_OF_FOLDED: Size = Size { lines: 10, chars: 900 };
/// An excerpt keeps Where It Stopped within 25 lines.
const UNCUT_EXCERPT: Size = Size { lines: 18, chars: 1800 };
const EXCERPT_START: Size = Size { lines: 10, chars: 1100 };
const EXCERPT_END: Size = Size { lines: 5, chars: 600 };

#[derive(Clone, Copy)]
struct Size {
    lines: usize,
    chars: usize,
}

impl Size {
    /// How many of the pieces fit.
    fn fitting<'a>(self, pieces: impl Iterator<Item = &'a String>) -> usize {
        let (mut lines, mut chars) = (0, 0);
        let fits = |piece: &&String| {
            lines += piece.lines().count().max(1);
            chars += piece.chars().count();
            lines <= self.lines && chars <= self.chars
        };
        pieces.take_while(fits).count()
    }

    /// How many pieces to show: up to a blank line if one is near, and never part of a table.
    fn cut(self, pieces: &[String]) -> usize {
        let fitting = self.fitting(pieces.iter());
        let blank = pieces[..fitting].iter().rposition(String::is_empty);
        blank.filter(|at| at * 2 >= fitting).or(table_around(pieces, fitting)).unwrap_or(fitting)
    }
}

/// Where the table starts that has a row at `at`.
fn table_around(pieces: &[String], at: usize) -> Option<usize> {
    let is_delimiter_row = |piece: &String| {
        piece.contains('|') && piece.contains('-') && piece.chars().all(|c| "|-:> \t".contains(c))
    };
    let block = pieces.get(..=at)?.iter().rposition(String::is_empty).map_or(0, |blank| blank + 1);
    let delimiter = block + pieces[block..=at].iter().position(is_delimiter_row)?;
    Some(delimiter.saturating_sub(1))
}

/// All of a text, with what follows its start inside `<details>` if it is long.
pub(super) fn folded(text: &str, headings: Headings) -> String {
    let pieces = escape::pieces(text, headings);
    if FOLD_AFTER.fitting(pieces.iter()) == pieces.len() {
        return escape::quote(&pieces);
    }
    let (start, rest) = pieces.split_at(SHOWN_OF_FOLDED.cut(&pieces));
    let lines = rest.iter().map(|piece| piece.split('\n').count()).sum();
    let fold = details(&count(lines, "more line"), &escape::quote(rest));
    if start.is_empty() { fold } else { format!("{}\n\n{fold}", escape::quote(start)) }
}

pub(super) fn details(summary: &str, markdown: &str) -> String {
    format!("<details><summary>{summary}</summary>\n\n{markdown}\n\n</details>")
}

/// A reply: all of it if it is short, else its start and its end.
pub(super) fn excerpt(reply: &str) -> String {
    let pieces = escape::pieces(reply, Headings::Bold);
    if UNCUT_EXCERPT.fitting(pieces.iter()) == pieces.len() {
        return escape::quote(&pieces);
    }
    let (start, rest) = pieces.split_at(EXCERPT_START.cut(&pieces));
    let from = rest.len() - EXCERPT_END.fitting(rest.iter().rev());
    let end = match rest[from..].iter().position(String::is_empty) {
        Some(blank) => &rest[from + blank + 1..],
        None if table_around(rest, from).is_some() => &[],
        None => &rest[from..],
    };
    let mut shown = match start {
        [] if table_around(&pieces, 1).is_some() => Vec::new(),
        [] => vec![inline(&head(reply, EXCERPT_START.chars))],
        start => start.to_vec(),
    };
    if shown.last().is_some_and(|piece| !piece.is_empty()) {
        shown.push(String::new());
    }
    shown.push("…".to_owned());
    shown.extend((!end.is_empty()).then(String::new));
    escape::quote(&[&shown, end].concat())
}
