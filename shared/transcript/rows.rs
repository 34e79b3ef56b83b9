//! The rows of one line.
//!
//! Rows that were heard stay, so that a later line can use their strings again: allocating those
//! anew cost as much as parsing the line.

use super::event::Row;

#[derive(Default)]
pub struct Rows {
    all: Vec<Row>,
    unheard: usize,
}

impl Rows {
    /// Adds a row with no events. Its other fields are an earlier row's, and must all be set.
    pub fn add_used(&mut self) -> &mut Row {
        if self.unheard == self.all.len() {
            self.all.push(Row::default());
        }
        self.unheard += 1;
        let row = &mut self.all[self.unheard - 1];
        row.events.clear();
        row
    }

    /// Drops the row that was added last.
    pub fn take_back(&mut self) {
        self.unheard -= 1;
    }

    pub fn push(&mut self, row: Row) {
        *self.add_used() = row;
    }

    pub fn unheard(&self) -> &[Row] {
        &self.all[..self.unheard]
    }

    /// Hands out the unheard rows, which count as heard from now on.
    pub fn lend(&mut self) -> &mut [Row] {
        &mut self.all[..std::mem::take(&mut self.unheard)]
    }

    pub fn retain(&mut self, keep: impl FnMut(&Row) -> bool) {
        self.all.truncate(self.unheard);
        self.all.retain(keep);
        self.unheard = self.all.len();
    }
}
