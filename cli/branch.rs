//! `--branch`, for the commands that can keep to one.

use wrapup::session::Workspace;
use wrapup::{Env, Error, Result};

#[derive(clap::Args)]
pub struct BranchFilter {
    /// Only the sessions on this branch [without a name: the one that is checked out]
    #[arg(long, value_name = "NAME")]
    branch: Option<Option<String>>,
}

impl BranchFilter {
    /// The branch that was asked for, if one was.
    pub fn name(&self, env: &Env) -> Result<Option<String>> {
        self.branch.as_ref().map(|name| named_or_current(env, name.as_deref())).transpose()
    }
}

pub fn named_or_current(env: &Env, name: Option<&str>) -> Result<String> {
    let current = || Workspace::checkout_of(&env.cwd)?.branch();
    let missing = || Error::usage("no branch is checked out here", "give the branch's name");
    name.map(str::to_owned).or_else(current).ok_or_else(missing)
}
