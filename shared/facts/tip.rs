//! The session's own commits at the tip of its branch, to know which a reset or an amend drops.
//!
//! Invariant: once HEAD may have moved in any other way, they are forgotten, so that no commit is
//! called dropped on a guess. The person may commit between two turns, so they outlast their turn
//! only if a reset then shows that HEAD has gone below them.

use serde::{Deserialize, Serialize};

use super::commits::Made;
use super::keep_last;
use super::model::Commit;
use crate::shell::GitStep;

const MAX_COMMITS: usize = 20;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tip {
    checkout: String,
    turn: String,
    /// Oldest first.
    commits: Vec<Commit>,
}

impl Tip {
    /// Follows one command's steps, and gives the commits that they dropped.
    pub(crate) fn follow(
        &mut self,
        (checkout, turn): (&str, &str),
        steps: &[GitStep],
        made: &Made,
        failed: bool,
    ) -> Vec<Commit> {
        if steps.is_empty() && made.commits.is_empty() {
            return Vec::new();
        }
        let top = made.head.as_ref().zip(self.commits.last());
        let is_below = top.is_some_and(|(head, top)| head.subject != top.subject);
        if self.checkout != checkout || self.turn != turn && !is_below {
            self.commits.clear();
        }
        (self.checkout, self.turn) = (checkout.to_owned(), turn.to_owned());
        let (mut new, mut dropped) = (made.commits.iter().cloned(), Vec::new());
        for step in steps {
            match step {
                GitStep::Commit { amends, .. } if made.worked => match new.next() {
                    Some(commit) => {
                        dropped.extend(self.commits.pop_if(|_| *amends));
                        self.commits.push(commit);
                    }
                    None if *amends => {}
                    None => self.commits.clear(),
                },
                GitStep::Rewind(count) if !failed => {
                    dropped.extend(self.commits.drain(self.commits.len().saturating_sub(*count)..));
                }
                GitStep::Rewind(_) | GitStep::MoveBranch => self.commits.clear(),
                _ => {}
            }
        }
        // Those of a merge or a cherry-pick, which have no step of their own.
        self.commits.extend(new);
        keep_last(&mut self.commits, MAX_COMMITS);
        dropped.retain(|old| !self.commits.iter().any(|kept| kept.covers(old)));
        dropped
    }
}
