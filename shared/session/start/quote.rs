//! Stored text as it may stand in the model's context.

use crate::base::text::{head, one_line, printable};

/// At most `max` characters, on one line. The first cut only spares work on a huge text.
pub(crate) fn short(text: &str, max: usize) -> String {
    head(&one_line(&printable(&head(text, max * 4))), max).into_owned()
}

/// Text on one line and in quotes, where it can open no tag of the client's.
pub(crate) fn quoted(text: &str, max: usize) -> String {
    format!("\"{}\"", short(text, max).replace("</", "<∕").replace("<system", "‹system"))
}
