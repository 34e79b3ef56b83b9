//! The lines under a log's header that say how it came about.

use super::escape::{code, code_list};
use super::{Document, Item};

impl Document {
    pub fn remark_closed_thread(&mut self, slug: &str) {
        let slug = code(slug);
        self.add_remark(format!(
            "Closes the thread {slug}. Each section has its snapshots oldest first."
        ));
    }

    /// Makes this a later part of a session whose logs of these names could not be added to.
    pub fn follow_logs(&mut self, token: &str, names: &[String]) {
        self.front.raw.set_text("continues", token);
        self.add_remark(format!(
            "Earlier parts of session {} are in {}.",
            code(token),
            code_list(names)
        ));
    }

    /// Says that a checkpoint could not be read, or takes that back.
    pub fn set_left_out(&mut self, name: &str, is_left_out: bool) {
        let remark = format!(
            "Not included, because it could not be read: {}. The file is kept.",
            code(name)
        );
        if is_left_out {
            self.add_remark(remark);
        } else {
            self.preamble.retain(|item| item.text != remark);
        }
    }

    fn add_remark(&mut self, text: String) {
        if self.preamble.iter().all(|item| item.text != text) {
            self.preamble.push(Item::plain(text));
        }
    }
}
