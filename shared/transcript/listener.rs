//! Who hears a transcript's rows, and what a reading reports.

use std::io::{self, Read};

use super::event::Row;
use super::format::Format;
use super::lines::{Line, Lines};
use crate::Error;

pub trait Listener {
    fn hear(&mut self, row: Row);

    /// A subagent's file could not be read, and the rows came without its own.
    fn miss(&mut self, _cause: Error) {}
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Progress {
    /// No whole line is left, in the transcript or in a subagent's file.
    pub at_end: bool,
    pub unreadable_lines: u32,
    pub oversize_lines: u32,
}

impl Progress {
    /// Adds the next line's rows to `rows`, and counts the line if it is lost. Returns whether there
    /// was a line.
    pub(super) fn read(
        &mut self,
        lines: &mut Lines<impl Read>,
        format: &mut Format,
        rows: &mut Vec<Row>,
    ) -> io::Result<bool> {
        let Some(line) = lines.next()? else { return Ok(false) };
        match line {
            Line::Complete(line) if format.read(line, rows) => {}
            Line::Complete(_) => self.unreadable_lines = self.unreadable_lines.saturating_add(1),
            Line::Oversize => self.oversize_lines += 1,
        }
        lines.release();
        Ok(true)
    }
}
