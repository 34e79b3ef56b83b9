//! Which file a fold writes: a log that the session has, or a new one under the day's next number.
//!
//! In a repository this must not get in git's way. Git refuses to switch branches over a changed
//! file, and to merge two different files of one name.

use std::path::PathBuf;
use std::time::Duration;

use chrono::NaiveDate;

use super::{Fold, Inventory, can_extend};
use crate::Result;
use crate::base::git::Git;
use crate::log::Status;
use crate::store::names::LogName;
use crate::store::state::numbers;
use crate::store::{Checkout, LogIndex, Stored};

const GIT_LIMIT: Duration = Duration::from_millis(500);

impl Fold<'_> {
    /// The log to add to. One that git tracks changes only when the user wraps up.
    pub(super) fn existing_log<'s>(&self, inventory: &'s Inventory) -> Option<&'s Stored> {
        let log = inventory.logs.iter().rfind(|log| can_extend(&log.document, self.token))?;
        let is_tracked = |checkout: Checkout| {
            let listed = ["ls-files", "--", &log.path.to_string_lossy()];
            Git::new(&checkout.root, GIT_LIMIT).read(&listed).is_ok_and(|it| !it.is_empty())
        };
        let is_ordered = self.closing.status == Status::Wrapped;
        (is_ordered || !self.code_checkout().is_some_and(is_tracked)).then_some(log)
    }

    /// Takes the day's next number. Where another branch or clone may take it too, the name also
    /// has the session's token.
    pub(super) fn new_log(&self, index: &LogIndex, date: NaiveDate) -> Result<(LogName, PathBuf)> {
        let space = self.space;
        // Today's other logs may be on another branch, or in a stash.
        let used = self.checkout().map_or(0, |_| numbers::highest(space.env, &space.project, date));
        let name = index.take_number(&space.store, date, used)?;
        // A sweep that commits its logs renumbers them as it pushes.
        let is_renumbered = self.closing.scope.is_some() && space.config.sweep.commit;
        let may_clash = self.code_checkout().is_some_and(|checkout| {
            let git = Git::new(&checkout.root, GIT_LIMIT);
            (!is_renumbered && checkout.has_remote())
                || checkout.branch().is_none_or(|branch| !git.is_default_branch(&branch))
        });
        let file_name = if may_clash { name.with_token(self.token) } else { name.to_string() };
        Ok((name, space.store.month_dir(date).join(file_name)))
    }

    pub(super) fn note_published(&self, name: LogName) {
        if name.date == self.space.env.today() && self.checkout().is_some() {
            // It is a hint.
            let _ = numbers::note(self.space.env, &self.space.project, name);
        }
    }

    fn checkout(&self) -> Option<Checkout> {
        self.space.project.checkout_of_store().filter(|_| !self.space.is_scoped())
    }

    /// A vault keeps OneBrain's names and its one log for a session.
    fn code_checkout(&self) -> Option<Checkout> {
        self.checkout().filter(|_| self.space.config.vault.is_none())
    }
}
