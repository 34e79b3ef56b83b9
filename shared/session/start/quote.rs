//! Stored text as it may stand in the model's context: on one line, and opening no tag of the
//! client's.

use crate::base::text::{head, one_line, printable, tail};

const PATH_CHARS: usize = 60;

/// At most `max` characters. The first cut only spares work on a huge text.
pub(crate) fn short(text: &str, max: usize) -> String {
    let line = one_line(&printable(&head(text, max * 4)));
    head(&line, max).replace("</", "<∕").replace("<system", "‹system")
}

pub(crate) fn quoted(text: &str, max: usize) -> String {
    format!("\"{}\"", short(text, max))
}

/// A long path loses its start, since its end names the file.
pub(crate) fn path(path: &str) -> String {
    short(&tail(path, PATH_CHARS), PATH_CHARS)
}
